// From the operands and INPUT_OPTIONS to a design.
#pragma once

#include "cli/command.h"

// design_load(), with progress, and with an error if -o would replace one of the design's files.
Design *input_load(Arguments *arguments, const LoadOptions *options);

// Loads the design and hands it to `use`, unless it has errors. Then shows its diagnostics, those that `use`
// recorded too, and frees it.
Status input_run(Arguments *arguments, LoadStage stage, Status (*use)(Arguments *arguments, Design *design));
