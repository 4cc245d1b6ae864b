// What a training run or an evaluation came to. The lab fills these in, and reports are views of them.
//
// Strings may come from a manifest, so reports must escape them. A rate with nothing to count is NaN.
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "detect/result.h"

typedef struct {
    const char *name; // "loss", "held-out accuracy"
    const char *step; // what it runs over: "epoch", "tree"
    ARRAY(float) values;
} Curve;

typedef ARRAY(Curve) Curves;

// SHAP values of some samples, for decision and dependence plots. Empty for a method without trees.
typedef struct {
    const char *const *features;
    size_t columns;
    double base;
    const char *unit;            // as in Waterfall
    ARRAY(float) values;         // row after row
    ARRAY(double) contributions; // likewise
    ARRAY(uint8_t) labels;       // of each row
} Attributions;

// One design under one model.
typedef struct {
    const char *id, *family, *set, *kind; // `kind` may be NULL
    bool is_infected, is_twin, is_generated;
    bool is_counted; // in `overall` and the tables; the others are in `generated`
    uint32_t round, fold;
    const char *error; // why there is no verdict, or NULL
    Verdict verdict;
    bool lacks_modules; // all that was not read is modules that the design does not define
    double score;
    size_t findings; // that count towards the verdict
    bool is_touched; // a finding touches the labelled lines or gates, or none are labelled
    bool has_lines, is_located;
    double coverage; // of the labelled code lines, by the first finding
    bool has_gates;
    double gate_f1;
    bool has_baseline;
    bool size_flags; // the verdict of the size-only baseline
} DesignOutcome;

typedef struct {
    size_t true_positives, false_negatives, false_positives, true_negatives;
    double tpr, tnr, precision, accuracy, f1, balanced_accuracy;
} Confusion;

// docs/training.md defines each.
typedef struct {
    const char *name; // of the set, kind, family or round
    size_t infected, clean, twins, errors;
    Confusion verdicts, size_only;
    double recall, family_recall;
    double false_alarms, twin_false_alarms, incomplete;
    double incomplete_otherwise; // less the designs that lack modules
    double located, coverage, gate_f1, iccad_score;
} Measures;

typedef ARRAY(Measures) MeasuresTable;

// A zeroed Evaluation is empty.
typedef struct {
    Arena arena;
    const char *method, *protocol;
    const char *settings; // "epochs=100 batch=8"
    uint64_t seed;
    uint32_t rounds, folds;
    Measures overall;   // of the designs that the protocol counts
    Measures generated; // of the others
    MeasuresTable by_set, by_kind, by_family, by_round;
    Confusion round_mean;         // the counts are sums, and the rates are means over the rounds
    ARRAY(DesignOutcome) designs; // for precision-recall and calibration, take those with `is_counted`
    Curves curves;                // of the first model trained
    Attributions attributions;    // of the designs held out from it
} Evaluation;

typedef struct {
    const char *settings;  // those that the search varies
    double loss, accuracy; // on the families held out
} Trial;

typedef struct {
    const char *id, *error;
} Skipped;

// A zeroed TrainingOutcome is empty.
typedef struct {
    Arena arena;
    const char *method, *settings;
    uint64_t seed;
    size_t infected, clean, generated, families; // `generated` is part of the first two
    ARRAY(Skipped) skipped;                      // designs that could not be used
    ARRAY(Trial) trials;                         // of a grid search
    size_t best_trial;
    Curves curves;
    Attributions attributions;
    const char *model_path;
    size_t model_bytes;
    uint64_t model_checksum;
} TrainingOutcome;

// Appends to the curve of that name, which is started if need be. The strings are not copied.
void curves_add(Curves *curves, const char *name, const char *step, float value);
void curves_free(Curves *curves);
void attributions_free(Attributions *attributions);
void evaluation_free(Evaluation *evaluation);
void training_outcome_free(TrainingOutcome *outcome);

void evaluation_write_text(Text *text, const Evaluation *evaluation);
void evaluation_write_json(Text *text, const Evaluation *evaluation);
void training_outcome_write_text(Text *text, const TrainingOutcome *outcome);
void training_outcome_write_json(Text *text, const TrainingOutcome *outcome);
