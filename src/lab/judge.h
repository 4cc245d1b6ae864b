// Tries a model on samples.
#pragma once

#include "detect/scan.h"
#include "lab/experiment.h"

// Fills an outcome for each sample, but for its round, fold and baseline. Their strings go to `arena`, or
// belong to the experiment. Advances the progress by 1. Returns NULL, or why the model cannot be used.
const char *judge_samples(Experiment *experiment, const ScanOptions *scan, Samples samples, Arena *arena,
                          DesignOutcome *outcomes);
// The same with a model of the experiment's method.
const char *judge_with_model(Experiment *experiment, const ModelFile *model, Samples samples, Arena *arena,
                             DesignOutcome *outcomes);
