#include "lab/judge.h"

#include "base/parallel.h"
#include "lab/entry.h"
#include "lab/folds.h"
#include "lab/grade.h"

typedef struct {
    Experiment *experiment;
    const ScanOptions *scan;
    void *opened;
    Samples samples;
    DesignOutcome *outcomes;
    char **errors; // by sample
} Court;

// The papers count the verdict alone.
static void grade(const Court *court, size_t index, const Result *result) {
    grade_verdict(&court->outcomes[index], result);
    if (court->experiment->protocol != PROTOCOL_PAPER)
        grade_places(&court->outcomes[index], result, court->samples.items[index]);
}

static bool lacks_only_modules(const Diagnostics *diagnostics) {
    for (size_t index = 0; index < diagnostics->unread.count; index++)
        if (strcmp(diagnostics->unread.items[index].kind, "unknown-module") != 0)
            return false;
    return diagnostics->unread.count > 0;
}

static void judge_by_scan(const Court *court, size_t index) {
    LoadOptions options = entry_load_options(court->samples.items[index]->entry, &court->experiment->load);
    options.stage = scan_load_stage(court->scan);
    Design *design = design_load(&options);
    Scan scan = {0};
    if (!design_failed(design) && scan_design(&scan, design, court->scan)) {
        grade(court, index, &scan.result);
        court->outcomes[index].lacks_modules = lacks_only_modules(&design->workspace.diagnostics);
    } else {
        grade(court, index, &(Result){0});
        court->errors[index] = memory_string(workspace_first_error(&design->workspace));
    }
    scan_free(&scan);
    design_free(design);
    load_options_free(&options);
}

static void judge_prepared(const Court *court, size_t index) {
    const Sample *sample = court->samples.items[index];
    Result result = {0};
    if (sample->error)
        court->errors[index] = memory_string(sample->error);
    else
        court->experiment->method->judge(court->opened, sample, &result);
    result_conclude(&result, sample->has_unread);
    grade(court, index, &result);
    result_free(&result);
}

static void judge_one(void *context, size_t index, unsigned worker) {
    (void)worker;
    const Court *court = context;
    Experiment *experiment = court->experiment;
    const Method *method = experiment->method;
    bool can_judge = method && method->judge;
    bool prefers_scan = !can_judge || (method->is_judged_by_scan && experiment->protocol != PROTOCOL_PAPER);
    if (prefers_scan && court->samples.items[index]->number == 0)
        judge_by_scan(court, index);
    else if (can_judge)
        judge_prepared(court, index);
    progress_advance(&experiment->progress, 1 / (double)court->samples.count);
}

static DesignOutcome describe(const Experiment *experiment, const Sample *sample, Arena *arena) {
    const ManifestEntry *entry = sample->entry;
    bool is_paper = experiment->protocol == PROTOCOL_PAPER;
    return (DesignOutcome){.id = sample->number ? arena_format(arena, "%s#%u", entry->id, sample->number)
                                                : entry->id,
                           .family = is_paper ? sample_row(sample) : entry->family,
                           .set = entry->set,
                           .kind = sample->kind,
                           .is_infected = sample->is_infected,
                           .is_twin = entry->is_twin && !sample->is_infected,
                           .is_generated = sample->is_generated,
                           .is_counted = is_paper || !sample->is_generated};
}

const char *judge_samples(Experiment *experiment, const ScanOptions *scan, Samples samples, Arena *arena,
                          DesignOutcome *outcomes) {
    const Method *method = experiment->method;
    Court court = {.experiment = experiment, .scan = scan, .samples = samples, .outcomes = outcomes};
    const char *problem = method && method->open ? method->open(scan->models, &court.opened) : NULL;
    if (problem)
        return problem;
    court.errors = NEW(char *, samples.count);
    for (size_t index = 0; index < samples.count; index++)
        outcomes[index] = describe(experiment, samples.items[index], arena);
    parallel_for(samples.count, experiment->jobs, judge_one, &court);
    for (size_t index = 0; index < samples.count; index++) {
        if (court.errors[index])
            outcomes[index].error = arena_format(arena, "%s", court.errors[index]);
        free(court.errors[index]);
    }
    free((void *)court.errors);
    if (court.opened && method->close)
        method->close(court.opened);
    return NULL;
}

const char *judge_with_model(Experiment *experiment, const ModelFile *model, Samples samples, Arena *arena,
                             DesignOutcome *outcomes) {
    ScanOptions scan = {
        .method = model->method, .models = model, .model_count = 1, .seed = experiment->seed, .jobs = 1};
    return judge_samples(experiment, &scan, samples, arena, outcomes);
}
