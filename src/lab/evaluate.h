// Evaluation: train a model for each fold, judge what it never saw, and count.
//
// Both take a prepared experiment, which must outlive the evaluation, and return NULL or what went wrong.
#pragma once

#include "detect/scan.h"
#include "lab/experiment.h"

#define PROTOCOL_NAMES "family|paper|set|fixed"

// The protocol of one of those names.
Protocol protocol_named(const char *name);

// A count of 0 stands for the protocol's own.
const char *evaluate_by_protocol(Experiment *experiment, uint32_t folds, uint32_t rounds,
                                 Evaluation *evaluation);
// PROTOCOL_FIXED: nothing is trained, and every design is scanned with these options.
const char *evaluate_scan(Experiment *experiment, const ScanOptions *scan, Evaluation *evaluation);
