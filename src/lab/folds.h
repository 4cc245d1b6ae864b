// The protocols: which samples each model is trained on, and which it is tested on.
#pragma once

#include "lab/experiment.h"

typedef struct {
    uint32_t round, number;
    SampleArray training; // never one with an error
    SampleArray testing;
} Fold;

typedef ARRAY(Fold) Folds;

// Appends one round of at most `count` folds, in which each family is tested once and never trained on
// beside its own test.
void folds_by_family(Folds *folds, const Experiment *experiment, uint32_t count, uint32_t round);
// Appends a fold for each set with infected designs. It trains on no family that it tests.
void folds_by_set(Folds *folds, const Experiment *experiment, uint32_t round);
// Appends the rounds of the method's paper, with `count` folds.
void folds_of_paper(Folds *folds, const Experiment *experiment, uint32_t count, uint32_t rounds);
void folds_free(Folds *folds);

// The row of the paper's table that the sample belongs to.
const char *sample_row(const Sample *sample);
