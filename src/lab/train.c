// The search tries each point of the grid on the same quarter of the families, held out, and keeps the one
// with the least cross-entropy.
#include "lab/train.h"

#include <math.h>

#include "base/parallel.h"
#include "lab/folds.h"
#include "lab/judge.h"

enum { SEARCH_FOLDS = 4 };

typedef struct {
    Experiment *experiment;
    const ModelFile *resumed;
    const Fold *fold;
    Trial *trials;
    const char **problems; // by trial
} Search;

static void score_trial(Trial *trial, const DesignOutcome *outcomes, size_t count) {
    const double least_probability = 1e-6;
    for (const DesignOutcome *design = outcomes; design < outcomes + count; design++) {
        double probability = design->is_infected ? design->score : 1 - design->score;
        trial->loss -= log(fmax(probability, least_probability)) / (double)count;
        trial->accuracy += ((design->verdict == VERDICT_TROJAN) == design->is_infected) / (double)count;
    }
}

static void run_trial(void *context, size_t point, unsigned worker) {
    (void)worker;
    const Search *search = context;
    Samples held_out = samples_of(&search->fold->testing);
    Arena arena = {0};
    Training training = {.samples = samples_of(&search->fold->training),
                         .settings = grid_point(&search->experiment->grid, &arena, point),
                         .resumed = search->resumed};
    DesignOutcome *outcomes = ARENA_NEW(&arena, DesignOutcome, held_out.count);
    ModelFile model;
    const char *problem = experiment_train(search->experiment, &training, &model);
    problem = problem ? problem : judge_with_model(search->experiment, &model, held_out, &arena, outcomes);
    search->problems[point] = problem;
    score_trial(&search->trials[point], outcomes, held_out.count);
    curves_free(&training.curves);
    model_file_free(&model);
    arena_free(&arena);
}

static const char *search_grid(Experiment *experiment, const ModelFile *resumed, TrainingOutcome *outcome) {
    size_t points = experiment->grid.points;
    Folds folds = {0};
    folds_by_family(&folds, experiment, SEARCH_FOLDS, 0);
    array_resize(&outcome->trials, points);
    Trial *trials = outcome->trials.items;
    Search search = {experiment, resumed, folds.items, trials,
                     ARENA_NEW(&outcome->arena, const char *, points)};
    progress_begin(&experiment->progress, "searching the grid", 2 * (double)points);
    parallel_for(points, experiment->jobs, run_trial, &search);
    folds_free(&folds);
    for (size_t point = 0; point < points; point++) {
        if (search.problems[point])
            return arena_format(&outcome->arena, "with a quarter of the families held out for the search, %s",
                                search.problems[point]);
        trials[point].settings = grid_point_text(&experiment->grid, &outcome->arena, point, true);
        if (trials[point].loss < trials[outcome->best_trial].loss)
            outcome->best_trial = point;
    }
    return NULL;
}

static SampleArray take_stock(const Experiment *experiment, TrainingOutcome *outcome) {
    SampleArray usable = {0};
    bool *has_sample = NEW(bool, experiment->family_count);
    for (size_t index = 0; index < experiment->samples.count; index++) {
        const Sample *sample = &experiment->samples.items[index];
        if (sample->error)
            array_push(&outcome->skipped, (Skipped){sample->entry->id, sample->error});
        if (sample->error || sample->use == USE_TESTING)
            continue;
        array_push(&usable, sample);
        outcome->infected += sample->is_infected;
        outcome->clean += !sample->is_infected;
        outcome->generated += sample->is_generated;
        outcome->families += !has_sample[sample->family];
        has_sample[sample->family] = true;
    }
    free(has_sample);
    return usable;
}

const char *train_model(Experiment *experiment, const ModelFile *resumed, ModelFile *model,
                        TrainingOutcome *outcome) {
    *model = (ModelFile){0};
    *outcome = (TrainingOutcome){.method = experiment->method->name, .seed = experiment->seed};
    SampleArray usable = take_stock(experiment, outcome);
    const char *problem = experiment->grid.points > 1 ? search_grid(experiment, resumed, outcome) : NULL;
    Training training = {.samples = samples_of(&usable),
                         .settings = grid_point(&experiment->grid, &outcome->arena, outcome->best_trial),
                         .resumed = resumed};
    progress_begin(&experiment->progress, "training", 1);
    problem = problem ? problem : experiment_train(experiment, &training, model);
    if (!problem)
        experiment_attribute(experiment, model, training.samples, &outcome->attributions);
    outcome->settings = grid_point_text(&experiment->grid, &outcome->arena, outcome->best_trial, false);
    outcome->curves = training.curves;
    outcome->model_bytes = model->length;
    outcome->model_checksum = model->checksum;
    array_free(&usable);
    return problem;
}
