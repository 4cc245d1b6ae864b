#include "lab/experiment.h"

#include <unistd.h>

#include "base/file.h"
#include "base/parallel.h"
#include "lab/entry.h"

static Level usual_level(const Experiment *experiment) {
    enum { POLLED = 7 };
    size_t count = experiment->manifest.entries.count;
    size_t polled = MIN_OF(count, POLLED);
    int lead = 0;
    for (size_t poll = 0; poll < polled && abs(lead) <= (int)(polled - poll); poll++) {
        LoadOptions options =
            entry_load_options(&experiment->manifest.entries.items[poll * count / polled], &experiment->load);
        Design *design = design_load(&options);
        if (!design_failed(design))
            lead += design->level == LEVEL_NETLIST ? 1 : -1;
        design_free(design);
        load_options_free(&options);
    }
    return lead > 0 ? LEVEL_NETLIST : LEVEL_RTL;
}

const char *experiment_choose_method(Experiment *experiment, const char *name, StringArray settings,
                                     bool wide) {
    Arena *arena = &experiment->workspace.arena;
    if (strcmp(name, "auto") == 0)
        name = usual_level(experiment) == LEVEL_NETLIST ? "netlist" : "rtl";
    experiment->method = method_named(name);
    if (!experiment->method)
        return arena_format(arena, "there is no method '%s'", name);
    return grid_parse(&experiment->grid, arena, experiment->method, settings, wide);
}

// A mistyped label would turn a hit into a miss without a word, so labels are checked before any work.
static Truth read_truth(const ManifestEntry *entry, Workspace *workspace) {
    const char *folder = entry->line_count ? entry_folder(&workspace->arena, entry) : NULL;
    for (size_t index = 0; index < entry->line_count && access(entry->path, F_OK) == 0; index++) {
        const char *path = path_join(&workspace->arena, folder, entry->lines[index].file);
        if (access(path, R_OK) != 0)
            workspace_error(workspace, "manifest", entry->location,
                            "trojan_lines names %s, which cannot be read", path);
    }
    StringArray gates = {0};
    manifest_read_gates(entry, workspace, &gates);
    return (Truth){entry->lines, entry->line_count, strings_keep(&workspace->arena, &gates)};
}

typedef struct {
    Experiment *experiment;
    Preparation *preparations; // by entry
} Batch;

static void prepare_design(void *context, size_t index, unsigned worker) {
    (void)worker;
    Experiment *experiment = ((const Batch *)context)->experiment;
    Preparation *preparation = &((const Batch *)context)->preparations[index];
    LoadOptions options = entry_load_options(preparation->entry, &experiment->load);
    options.stage = experiment->method->needs_only_syntax ? LOAD_HIERARCHY : LOAD_CIRCUIT;
    Design *design = design_load(&options);
    preparation->design = design;
    preparation->options = &options;
    preparation->workspace = &design->workspace;
    preparation->samples.items[0].has_unread = design->workspace.diagnostics.unread.count > 0;
    const char *error = design_failed(design) ? "it has errors" : experiment->method->prepare(preparation);
    if (error)
        preparation->samples.items[0].error =
            arena_format(preparation->arena, "%s",
                         design_failed(design) ? workspace_first_error(&design->workspace) : error);
    preparation->options = NULL;
    design_free(design);
    load_options_free(&options);
    progress_advance(&experiment->progress, 1);
}

static void collect_samples(Experiment *experiment, Preparation *preparations) {
    Map families = {0};
    for (size_t index = 0; index < experiment->manifest.entries.count; index++) {
        Preparation *preparation = &preparations[index];
        uint32_t family =
            map_intern(&families, hash_string(preparation->entry->family), (uint32_t)families.count);
        for (uint32_t number = 0; number < preparation->samples.count; number++) {
            Sample sample = preparation->samples.items[number];
            sample.entry = preparation->entry;
            sample.family = family;
            sample.number = number;
            sample.use = index < experiment->trainable_entries ? sample.use : USE_TESTING;
            array_push(&experiment->samples, sample);
        }
        array_free(&preparation->samples);
    }
    experiment->family_count = families.count;
    map_free(&families);
}

bool experiment_prepare(Experiment *experiment) {
    size_t count = experiment->manifest.entries.count;
    Workspace *workspace = &experiment->workspace;
    const Setting *settings = experiment->method ? grid_point(&experiment->grid, &workspace->arena, 0) : NULL;
    Preparation *preparations = NEW(Preparation, count);
    experiment->arenas = NEW(Arena, count);
    for (size_t index = 0; index < count; index++) {
        const ManifestEntry *entry = &experiment->manifest.entries.items[index];
        preparations[index] = (Preparation){.manifest = &experiment->manifest,
                                            .entry = entry,
                                            .settings = settings,
                                            .protocol = experiment->protocol,
                                            .is_only_tested = index >= experiment->trainable_entries,
                                            .random = random_stream(experiment->seed, hash_string(entry->id)),
                                            .arena = &experiment->arenas[index]};
        array_push(&preparations[index].samples, (Sample){.is_infected = entry->label == LABEL_TROJAN,
                                                          .is_generated = entry->is_generated,
                                                          .truth = read_truth(entry, workspace),
                                                          .kind = entry->kind});
    }
    bool has_labels = !diagnostics_failed(&workspace->diagnostics);
    if (has_labels && experiment->method) {
        progress_begin(&experiment->progress, "reading the designs", (double)count);
        parallel_for(count, experiment->jobs, prepare_design, &(Batch){experiment, preparations});
    }
    collect_samples(experiment, preparations);
    free(preparations);
    return has_labels;
}

void experiment_free(Experiment *experiment) {
    for (size_t index = 0; index < experiment->samples.count; index++)
        if (experiment->samples.items[index].data && experiment->method->release)
            experiment->method->release(experiment->samples.items[index].data);
    for (size_t index = 0; experiment->arenas && index < experiment->manifest.entries.count; index++)
        arena_free(&experiment->arenas[index]);
    free(experiment->arenas);
    array_free(&experiment->samples);
    manifest_free(&experiment->manifest);
    load_options_free(&experiment->load);
    workspace_free(&experiment->workspace);
}

const char *experiment_train(Experiment *experiment, Training *training, ModelFile *model) {
    size_t infected = 0;
    for (size_t index = 0; index < training->samples.count; index++)
        infected += training->samples.items[index]->is_infected;
    *model = (ModelFile){0};
    if (infected == 0 || infected == training->samples.count)
        return infected ? "there is no clean design to train on" : "there is no infected design to train on";
    training->seed += experiment->seed;
    training->jobs = experiment->jobs;
    training->progress = &experiment->progress;
    const char *problem = experiment->method->train(training);
    training_advance(training, 1);
    if (problem)
        model_writer_free(&training->writer);
    else
        *model = model_writer_finish(&training->writer, experiment->method->name);
    return problem;
}

void experiment_attribute(const Experiment *experiment, const ModelFile *model, Samples samples,
                          Attributions *attributions) {
    const Method *method = experiment->method;
    void *opened = NULL;
    if (!method->attribute || !samples.count || method->open(model, &opened))
        return;
    method->attribute(opened, samples, attributions);
    if (method->close)
        method->close(opened);
}
