#include "cli/maker.h"

#include <ctype.h>
#include <dirent.h>

#include "base/file.h"
#include "base/parallel.h"
#include "cli/output.h"
#include "lab/entry.h"
#include "report/terminal.h"

enum { LONGEST_FOLDER_NAME = 100 };

typedef struct {
    Host host;
    const char *problem;
} Job;

typedef struct {
    const Arguments *arguments;
    const MakerPlan *plan;
    LoadOptions options;
    bool is_batch;
    ARRAY(Job) jobs;
} Run;

ManifestEntry maker_new_entry(Host *host, const char *tag, uint32_t number) {
    return (ManifestEntry){.id = arena_format(&host->arena, "%s~%s%u", host->entry->id, tag, number + 1),
                           .path = arena_format(&host->arena, "%s-%s%u", host->folder_name, tag, number + 1),
                           .label = host->entry->label,
                           .family = host->entry->family,
                           .set = host->entry->set,
                           .kind = host->entry->kind,
                           .is_generated = true};
}

const char *maker_path(Host *host, const char *path) {
    return path_join(&host->arena, host->output, path);
}

void maker_add_entry(Host *host, const ManifestEntry *entry) {
    manifest_append_row(&host->rows, entry);
    host->made++;
}

static void name_host(Host *host, const ManifestEntry *entry, size_t row, bool is_batch) {
    char *name = arena_string(&host->arena, entry->id, strnlen(entry->id, LONGEST_FOLDER_NAME));
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '-')
            *at = '_';
    host->entry = entry;
    host->folder_name = is_batch ? arena_format(&host->arena, "%zu-%s", row + 1, name) : name;
    host->random = random_stream(host->random.state, hash_string(entry->id));
}

static void run_job(void *context, size_t index, unsigned worker) {
    (void)worker;
    Run *run = context;
    Job *job = &run->jobs.items[index];
    Host *host = &job->host;
    progress_show(run->arguments, "design %zu of %zu", index + 1, run->jobs.count);
    LoadOptions options = run->is_batch ? entry_load_options(host->entry, &run->options) : run->options;
    host->options = &options;
    host->design = design_load(&options);
    if (design_failed(host->design)) {
        job->problem = workspace_first_error(&host->design->workspace);
    } else {
        const char *top = names_text(&host->design->workspace.names, host->design->top);
        const ManifestEntry alone = {.id = top, .path = "", .family = top, .set = "generated"};
        name_host(host, run->is_batch ? host->entry : &alone, index, run->is_batch);
        job->problem = run->plan->make(host, run->plan->settings);
    }
    if (job->problem)
        job->problem = arena_format(&host->arena, "%s%s%s", run->is_batch ? host->entry->id : "",
                                    run->is_batch ? ": " : "", job->problem);
    host->entry = NULL;
    host->options = NULL;
    design_free(host->design);
    if (run->is_batch)
        load_options_free(&options);
}

// Files left from an earlier run would be read as parts of the new variants.
static bool holds_files(const char *path) {
    DIR *folder = opendir(path);
    bool is_found = false;
    for (const struct dirent *entry = folder ? readdir(folder) : NULL; entry && !is_found;
         entry = readdir(folder))
        is_found = strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    if (folder)
        closedir(folder);
    return is_found;
}

// What all hosts have in common. False after saying what is wrong.
static bool read_settings(Arguments *arguments, const MakerPlan *plan, Host *host) {
    *host = (Host){.count = (uint32_t)option_integer(arguments, "--count"),
                   .mutation.share = option_real(arguments, "--share"),
                   .random = {common_seed(arguments)},
                   .output = option_text(arguments, "--output")};
    StringArray lists = option_list(arguments, "--rewrite");
    if (!lists.count && plan->usual_rewrite)
        rtl_mutation_add(&host->mutation, plan->usual_rewrite);
    for (size_t list = 0; list < lists.count; list++) {
        StringArray names = split_words(&arguments->arena, lists.items[list], ',');
        for (size_t i = 0; i < names.count; i++)
            if (!rtl_mutation_add(&host->mutation, names.items[i]))
                return !fail("--rewrite has no '%s'; it takes all, " RTL_REWRITE_NAMES, names.items[i]);
    }
    if (!host->output)
        return !fail("name a folder for the variants with -o DIR");
    if (holds_files(host->output))
        return !fail("%s is not empty; name a new folder with -o", host->output);
    return true;
}

static Status write_manifest(Arguments *arguments, const Run *run, const char *folder) {
    Text text = {0};
    manifest_append_header(&text);
    size_t made = 0;
    size_t failed = 0;
    for (const Job *job = run->jobs.items; job < run->jobs.items + run->jobs.count; job++) {
        text_append(&text, job->host.rows.items, job->host.rows.count);
        made += job->host.made;
        failed += job->problem != NULL;
        if (job->problem)
            fail("%s", job->problem);
    }
    const char *path = path_join(&arguments->arena, folder, "manifest.tsv");
    if (!made) {
        array_free(&text);
        return failed ? STATUS_ERROR : fail("the manifest lists no design to start from");
    }
    Status status = output_file(path, &text);
    if (status == STATUS_DONE && option_is(arguments, "--format", "json")) {
        json_finish(&text,
                    json_pack("{so,sI,sI}", "manifest", json_text(path), "variants", (json_int_t)made,
                              "failed", (json_int_t)failed),
                    JSON_INDENT(2));
        status = output_standard(&text);
    } else if (status == STATUS_DONE && !option_given(arguments, "--quiet")) {
        say("%zu variant%s, listed in %s", made, plural(made), path);
    }
    return failed ? STATUS_ERROR : status;
}

Status maker_run(Arguments *arguments, const MakerPlan *plan) {
    size_t manifests = 0;
    for (size_t i = 0; i < arguments->operands.count; i++)
        manifests += manifest_is_named(arguments->operands.items[i]);
    if (manifests && manifests < arguments->operands.count)
        return fail("name either manifests or the files of one design, not both");
    Host common;
    if (!read_settings(arguments, plan, &common))
        return STATUS_ERROR;
    Run run = {arguments, plan, input_load_options(arguments), .is_batch = manifests > 0};
    Workspace workspace = {.limits = common_limits(arguments)};
    Manifest manifest = {0};
    for (size_t i = 0; i < manifests; i++)
        manifest_read(&manifest, &workspace, arguments->operands.items[i]);
    for (size_t row = 0; row < (manifests ? manifest.entries.count : 1); row++) {
        common.entry = manifests ? &manifest.entries.items[row] : NULL;
        if (!common.entry || !plan->skips_infected || common.entry->label != LABEL_TROJAN)
            array_push(&run.jobs, {.host = common});
    }
    Status status = STATUS_ERROR;
    if (show_diagnostics(arguments, &workspace)) {
        parallel_for(run.jobs.count, common_jobs(arguments), run_job, &run);
        status = write_manifest(arguments, &run, common.output);
    }
    for (size_t i = 0; i < run.jobs.count; i++) {
        array_free(&run.jobs.items[i].host.rows);
        arena_free(&run.jobs.items[i].host.arena);
    }
    array_free(&run.jobs);
    load_options_free(&run.options);
    manifest_free(&manifest);
    workspace_free(&workspace);
    return status;
}
