#include "cli/scan_batch.h"

#include <ctype.h>
#include <pthread.h>

#include "base/parallel.h"
#include "cli/output.h"
#include "lab/entry.h"
#include "report/wording.h"

enum { LONGEST_FOLDER_NAME = 100 };

typedef struct {
    size_t row; // in the manifests
    Text line;
    Status status;
    bool is_done;
} Job;

typedef struct {
    const Arguments *arguments;
    const ScanRequest *request;
    Manifest manifest;
    bool is_text, is_streamed;
    ARRAY(Job) jobs;

    pthread_mutex_t lock; // for all below
    size_t done, written;
    Text output;
    bool is_abandoned; // nobody reads the output any more
} Batch;

// The row's number keeps designs apart whose ids differ only in what a file name cannot hold.
static const char *witness_folder(Arena *arena, const char *folder, size_t row, const char *id) {
    char *name = arena_string(arena, id, strnlen(id, LONGEST_FOLDER_NAME));
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("-.", *at))
            *at = '_';
    return arena_format(arena, "%s/%zu-%s", folder, row + 1, name);
}

// `scan` is NULL if the design failed.
static void write_line(const Batch *batch, Job *job, Design *design, const Scan *scan) {
    const char *id = batch->manifest.entries.items[job->row].id;
    Workspace *workspace = &design->workspace;
    if (batch->is_text) {
        terminal_line(&(Terminal){&job->line, false}, STYLE_PLAIN, "%-11s%s: %s",
                      scan ? verdict_name(scan->result.verdict) : "error", id,
                      scan ? verdict_sentence(&workspace->arena, scan) : workspace_first_error(workspace));
        return;
    }
    json_t *line = json_pack("{so}", "id", json_text(id));
    json_object_update_new(line, scan ? scan_json(&(ScanReport){scan, &batch->request->recorded})
                                      : scan_error_json(workspace));
    json_finish(&job->line, line, JSON_COMPACT);
}

static void scan_job(const Batch *batch, Job *job) {
    const ManifestEntry *entry = &batch->manifest.entries.items[job->row];
    LoadOptions load = entry_load_options(entry, &batch->request->load);
    Design *design = design_load(&load);
    ScanOptions options = batch->request->options;
    if (options.witness.folder)
        options.witness.folder =
            witness_folder(&design->workspace.arena, options.witness.folder, job->row, entry->id);
    Scan scan = {0};
    bool is_scanned = !design_failed(design) && scan_design(&scan, design, &options);
    job->status = is_scanned ? verdict_status(scan.result.verdict) : STATUS_ERROR;
    write_line(batch, job, design, is_scanned ? &scan : NULL);
    scan_free(&scan);
    design_free(design);
    load_options_free(&load);
}

static void run_job(void *context, size_t index, unsigned worker) {
    (void)worker;
    Batch *batch = context;
    pthread_mutex_lock(&batch->lock);
    bool is_abandoned = batch->is_abandoned;
    pthread_mutex_unlock(&batch->lock);
    if (is_abandoned)
        return;
    scan_job(batch, &batch->jobs.items[index]);
    pthread_mutex_lock(&batch->lock);
    batch->jobs.items[index].is_done = true;
    for (; batch->written < batch->jobs.count && batch->jobs.items[batch->written].is_done;
         batch->written++) {
        Text *line = &batch->jobs.items[batch->written].line;
        if (batch->is_streamed && !batch->is_abandoned)
            batch->is_abandoned = output_standard(line) != STATUS_DONE;
        text_append(&batch->output, line->items, line->count);
        array_free(line);
    }
    progress_show(batch->arguments, "scanned %zu of %zu designs", ++batch->done, batch->jobs.count);
    pthread_mutex_unlock(&batch->lock);
}

static Status conclude(Arguments *arguments, Batch *batch) {
    size_t counts[STATUS_INCOMPLETE + 1] = {0};
    for (size_t i = 0; i < batch->jobs.count; i++) {
        counts[batch->jobs.items[i].status]++;
        array_free(&batch->jobs.items[i].line);
    }
    if (output_text(arguments, &batch->output) != STATUS_DONE || batch->is_abandoned)
        return STATUS_ERROR;
    if (!option_given(arguments, "--quiet"))
        say("%zu design%s: %zu suspected, %zu clean, %zu incomplete, %zu failed", batch->jobs.count,
            plural(batch->jobs.count), counts[STATUS_TROJAN], counts[STATUS_CLEAN], counts[STATUS_INCOMPLETE],
            counts[STATUS_ERROR]);
    static const Status WORST_FIRST[] = {STATUS_ERROR, STATUS_TROJAN, STATUS_INCOMPLETE};
    for (size_t i = 0; i < COUNT_OF(WORST_FIRST); i++)
        if (counts[WORST_FIRST[i]])
            return WORST_FIRST[i];
    return STATUS_CLEAN;
}

// NULL, or why the command line cannot be a batch.
static const char *check_batch(Arguments *arguments) {
    for (size_t i = 0; i < arguments->operands.count; i++)
        if (!manifest_is_named(arguments->operands.items[i]))
            return "scan takes either manifests or the files of one design, not both";
    if (!option_is(arguments, "--format", "text") && !option_is(arguments, "--format", "json"))
        return "a manifest is scanned to JSON Lines, or to a list with --format text; for other formats scan "
               "one design";
    if (option_given(arguments, "--plot-dir"))
        return "--plot-dir is for a single design, not a manifest";
    if (option_integer(arguments, "--shard") > option_integer(arguments, "--shards"))
        return "--shard counts from 1 to the number that --shards gives";
    if (option_given(arguments, "--shards") && !option_given(arguments, "--shard"))
        return "--shards needs --shard, to say which one to scan";
    return NULL;
}

Status scan_batch(Arguments *arguments, const ScanRequest *request) {
    const char *problem = check_batch(arguments);
    if (problem)
        return fail("%s", problem);
    Workspace workspace = {.limits = common_limits(arguments)};
    Batch batch = {.arguments = arguments,
                   .request = request,
                   .is_text = option_given(arguments, "--format") && option_is(arguments, "--format", "text"),
                   .is_streamed = !option_given(arguments, "--output"),
                   .lock = PTHREAD_MUTEX_INITIALIZER};
    for (size_t i = 0; i < arguments->operands.count; i++)
        manifest_read(&batch.manifest, &workspace, arguments->operands.items[i]);
    Status status = STATUS_ERROR;
    if (show_diagnostics(arguments, &workspace)) {
        size_t shards = option_integer(arguments, "--shards");
        for (size_t row = option_integer(arguments, "--shard") - 1; row < batch.manifest.entries.count;
             row += shards)
            array_push(&batch.jobs, {.row = row});
        parallel_for(batch.jobs.count, request->options.jobs, run_job, &batch);
        status = conclude(arguments, &batch);
    }
    array_free(&batch.jobs);
    manifest_free(&batch.manifest);
    workspace_free(&workspace);
    return status;
}
