// From the operands and INPUT_OPTIONS to a design.
#pragma once

#include "cli/command.h"

// Loads the design and hands it to `use`, unless it has errors. Then shows its diagnostics, those that `use`
// recorded too, and frees it.
Status input_run(Arguments *arguments, LoadStage stage, Status (*use)(Arguments *arguments, Design *design));
