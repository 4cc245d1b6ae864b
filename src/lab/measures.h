// From the outcome of each design to the figures of an evaluation.
#pragma once

#include "report/outcome.h"

// Fills the measures and the tables from `designs`.
void evaluation_measure(Evaluation *evaluation);
