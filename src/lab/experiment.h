// What training and evaluation share: the designs, the method, and the samples that it makes of them.
#pragma once

#include "lab/progress.h"
#include "lab/settings.h"

typedef ARRAY(const Sample *) SampleArray;

// Fill the first group in a zeroed Experiment. Functions that can fail return NULL or what went wrong.
typedef struct {
    Workspace workspace; // of the manifests; errors in them are recorded here
    Manifest manifest;
    size_t trainable_entries; // the entries after these are only tested
    LoadOptions load;         // for every design
    Protocol protocol;
    uint64_t seed;
    unsigned jobs;
    Progress progress;

    const Method *method; // NULL under PROTOCOL_FIXED
    Grid grid;

    Arena *arenas; // by entry
    ARRAY(Sample) samples;
    size_t family_count;
} Experiment;

// "auto" stands for the default detector of the level that most designs are at.
const char *experiment_choose_method(Experiment *experiment, const char *name, StringArray settings,
                                     bool wide);
// Reads the designs, and fills `samples`. A design that cannot be used gives a sample with an error. False
// after recording that a file of labels cannot be read.
bool experiment_prepare(Experiment *experiment);
void experiment_free(Experiment *experiment);

static inline Samples samples_of(const SampleArray *array) {
    return (Samples){array->items, array->count};
}

// Fills in the training's seed, jobs and progress, and runs it. The caller frees its curves.
const char *experiment_train(Experiment *experiment, Training *training, ModelFile *model);
// Adds the SHAP values of some of the samples, if the method has any.
void experiment_attribute(const Experiment *experiment, const ModelFile *model, Samples samples,
                          Attributions *attributions);
