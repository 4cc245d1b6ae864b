#include "lab/evaluate.h"

#include <math.h>

#include "base/parallel.h"
#include "lab/folds.h"
#include "lab/judge.h"
#include "lab/measures.h"

enum { USUAL_FOLDS = 4 };

static const char *const PROTOCOLS[] = {[PROTOCOL_PAPER] = "paper",
                                        [PROTOCOL_FAMILY] = "family",
                                        [PROTOCOL_SET] = "set",
                                        [PROTOCOL_FIXED] = "fixed"};

Protocol protocol_named(const char *name) {
    for (Protocol protocol = PROTOCOL_PAPER; protocol < COUNT_OF(PROTOCOLS); protocol++)
        if (strcmp(name, PROTOCOLS[protocol]) == 0)
            return protocol;
    return PROTOCOL_NONE;
}

// The size-only baseline: all designs above one size, or all below it, are called infected.
typedef struct {
    double size;
    bool flags_larger;
} SizeRule;

static int compare_sizes(const void *left, const void *right) {
    return COMPARE((*(const Sample *const *)left)->size, (*(const Sample *const *)right)->size);
}

// The rule with the best balanced accuracy on the samples, which are of both classes.
static SizeRule fit_size_rule(Samples samples) {
    SampleArray sorted = {0};
    array_append(&sorted, (const void *)samples.items, samples.count);
    array_sort(&sorted, compare_sizes);
    size_t totals[2] = {0};
    size_t below[2] = {0};
    for (size_t index = 0; index < sorted.count; index++)
        totals[sorted.items[index]->is_infected]++;
    SizeRule rule = {INFINITY, true};
    double best = 0;
    for (size_t index = 0; index + 1 < sorted.count; index++) {
        below[sorted.items[index]->is_infected]++;
        double gain =
            (double)below[false] / (double)totals[false] - (double)below[true] / (double)totals[true];
        if (sorted.items[index]->size < sorted.items[index + 1]->size && fabs(gain) > best) {
            best = fabs(gain);
            rule = (SizeRule){(sorted.items[index]->size + sorted.items[index + 1]->size) / 2, gain > 0};
        }
    }
    array_free(&sorted);
    return rule;
}

typedef struct {
    Arena arena;
    DesignOutcome *outcomes;
    const char *problem;
} FoldResult;

typedef struct {
    Experiment *experiment;
    Evaluation *evaluation;
    const Setting *settings;
    Folds folds;
    FoldResult *results;
} Run;

static void complete_outcomes(const Fold *fold, DesignOutcome *outcomes) {
    SizeRule rule = fit_size_rule(samples_of(&fold->training));
    for (size_t index = 0; index < fold->testing.count; index++) {
        const Sample *sample = fold->testing.items[index];
        outcomes[index].round = fold->round;
        outcomes[index].fold = fold->number;
        outcomes[index].has_baseline = true;
        outcomes[index].size_flags =
            sample->error ? !sample->is_infected : (sample->size > rule.size) == rule.flags_larger;
    }
}

// The first model also gives the curves and the attributions.
static void run_fold(void *context, size_t index, unsigned worker) {
    (void)worker;
    const Run *run = context;
    const Fold *fold = &run->folds.items[index];
    FoldResult *result = &run->results[index];
    SampleArray shown = {0};
    for (size_t at = 0; index == 0 && at < fold->testing.count; at++)
        if (!fold->testing.items[at]->error)
            array_push(&shown, fold->testing.items[at]);
    Training training = {.samples = samples_of(&fold->training),
                         .held_out = samples_of(&shown),
                         .settings = run->settings,
                         .seed = index};
    ModelFile model;
    result->problem = experiment_train(run->experiment, &training, &model);
    if (!result->problem)
        result->problem = judge_with_model(run->experiment, &model, samples_of(&fold->testing),
                                           &result->arena, result->outcomes);
    if (!result->problem) {
        complete_outcomes(fold, result->outcomes);
        experiment_attribute(run->experiment, &model, training.held_out, &run->evaluation->attributions);
    }
    if (index == 0)
        run->evaluation->curves = training.curves;
    else
        curves_free(&training.curves);
    model_file_free(&model);
    array_free(&shown);
}

// Before any model is trained, so that a manifest that is too small fails at once.
static const char *check_folds(const Run *run) {
    static const char *const ADVICE[] = {
        [PROTOCOL_PAPER] = "list more designs, or use --protocol family",
        [PROTOCOL_FAMILY] = "list designs of more families",
        [PROTOCOL_SET] = "name the designs' sources in a 'set' column, or use --protocol family"};
    const char *advice = ADVICE[run->experiment->protocol];
    for (const Fold *fold = run->folds.items; fold < run->folds.items + run->folds.count; fold++) {
        size_t infected = 0;
        for (size_t index = 0; index < fold->training.count; index++)
            infected += fold->training.items[index]->is_infected;
        if (infected == 0 || infected == fold->training.count)
            return arena_format(&run->evaluation->arena,
                                "no %s design is left to train on when '%s' is held out; %s",
                                infected ? "clean" : "infected",
                                fold->testing.count ? fold->testing.items[0]->entry->id : "none", advice);
    }
    return run->folds.count ? NULL : "the protocol takes none of these designs";
}

static const char *plan_folds(Run *run, uint32_t folds, uint32_t rounds) {
    const Experiment *experiment = run->experiment;
    const PaperProtocol *paper = &experiment->method->paper;
    Evaluation *evaluation = run->evaluation;
    bool is_paper = experiment->protocol == PROTOCOL_PAPER;
    // A method without a paper of its own is split at random, as the papers do.
    uint32_t own_folds = is_paper && paper->folds ? paper->folds : USUAL_FOLDS;
    uint32_t paper_rounds = paper->rounds ? paper->rounds : own_folds;
    uint32_t own_rounds = is_paper ? paper_rounds : 1;
    evaluation->folds = folds ? folds : own_folds;
    evaluation->rounds = rounds ? rounds : own_rounds;
    if (is_paper)
        folds_of_paper(&run->folds, experiment, evaluation->folds, evaluation->rounds);
    for (uint32_t round = 0; !is_paper && round < evaluation->rounds; round++) {
        if (experiment->protocol == PROTOCOL_SET)
            folds_by_set(&run->folds, experiment, round);
        else
            folds_by_family(&run->folds, experiment, evaluation->folds, round);
    }
    if (!is_paper)
        evaluation->folds = (uint32_t)(run->folds.count / evaluation->rounds);
    return check_folds(run);
}

static const char *kept(Arena *arena, const char *string) {
    return string ? arena_format(arena, "%s", string) : NULL;
}

static const char *run_folds(Run *run) {
    Evaluation *evaluation = run->evaluation;
    size_t total = 0;
    for (size_t index = 0; index < run->folds.count; index++)
        total += run->folds.items[index].testing.count;
    array_resize(&evaluation->designs, total);
    run->results = NEW(FoldResult, run->folds.count);
    for (size_t index = 0, first = 0; index < run->folds.count;
         first += run->folds.items[index++].testing.count)
        run->results[index].outcomes = evaluation->designs.items + first;
    progress_begin(&run->experiment->progress, "training and testing", 2 * (double)run->folds.count);
    parallel_for(run->folds.count, run->experiment->jobs, run_fold, run);
    for (DesignOutcome *design = evaluation->designs.items; design < evaluation->designs.items + total;
         design++) {
        design->id = kept(&evaluation->arena, design->id);
        design->error = kept(&evaluation->arena, design->error);
    }
    const char *problem = NULL;
    for (size_t index = 0; index < run->folds.count; index++) {
        problem = problem ? problem : run->results[index].problem;
        arena_free(&run->results[index].arena);
    }
    free(run->results);
    return problem;
}

const char *evaluate_by_protocol(Experiment *experiment, uint32_t folds, uint32_t rounds,
                                 Evaluation *evaluation) {
    *evaluation = (Evaluation){.method = experiment->method->name,
                               .protocol = PROTOCOLS[experiment->protocol],
                               .seed = experiment->seed};
    evaluation->settings = grid_point_text(&experiment->grid, &evaluation->arena, 0, false);
    Run run = {experiment, evaluation, grid_point(&experiment->grid, &evaluation->arena, 0), {0}, NULL};
    const char *problem = plan_folds(&run, folds, rounds);
    problem = problem ? problem : run_folds(&run);
    folds_free(&run.folds);
    if (!problem)
        evaluation_measure(evaluation);
    return problem;
}

const char *evaluate_scan(Experiment *experiment, const ScanOptions *scan, Evaluation *evaluation) {
    *evaluation = (Evaluation){.method = scan->method,
                               .protocol = PROTOCOLS[PROTOCOL_FIXED],
                               .settings = "",
                               .seed = experiment->seed,
                               .rounds = 1,
                               .folds = 1};
    SampleArray all = {0};
    for (size_t index = 0; index < experiment->samples.count; index++)
        array_push(&all, &experiment->samples.items[index]);
    array_resize(&evaluation->designs, all.count);
    progress_begin(&experiment->progress, "scanning", 1);
    const char *problem =
        judge_samples(experiment, scan, samples_of(&all), &evaluation->arena, evaluation->designs.items);
    array_free(&all);
    if (!problem)
        evaluation_measure(evaluation);
    return problem;
}
