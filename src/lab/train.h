// A training run: a grid search if any setting has several values, then one model from all the samples.
#pragma once

#include "lab/experiment.h"

// Takes a prepared experiment, which must outlive the outcome. `resumed` may be NULL. Returns NULL, or what
// went wrong.
const char *train_model(Experiment *experiment, const ModelFile *resumed, ModelFile *model,
                        TrainingOutcome *outcome);
