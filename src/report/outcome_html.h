// Self-contained pages for an evaluation and for a training run.
#pragma once

#include "report/outcome.h"

void evaluation_write_html(Text *text, const Evaluation *evaluation);
void training_outcome_write_html(Text *text, const TrainingOutcome *outcome);
