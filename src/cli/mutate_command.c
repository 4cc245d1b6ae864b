// htscan mutate
#include "cli/netlist_makers.h"
#include "lab/entry.h"

static const Option OPTIONS[] = {MAKER_OPTIONS, NETLIST_MUTATE_OPTIONS, END_OF_OPTIONS};

static const char *mutate_rtl(Host *host) {
    const ManifestEntry *known = host->entry;
    RtlOriginal original = {host->design, host->options, known->lines, known->line_count,
                            entry_folder(&host->arena, known)};
    for (uint32_t number = 0; number < host->count; number++) {
        ManifestEntry entry = maker_new_entry(host, "m", number);
        entry.twin = known->twin ? arena_format(&host->arena, "%s~m%u", known->twin, number + 1) : NULL;
        const char *problem = rtl_mutate(&original, &host->mutation, &host->random,
                                         maker_path(host, entry.path), &host->arena, &entry);
        if (problem)
            return problem;
        maker_add_entry(host, &entry);
    }
    return NULL;
}

static const char *mutate(Host *host, const void *settings) {

    return host->design->level == LEVEL_RTL ? mutate_rtl(host) : netlist_make_mutants(host, settings);
}

static Status run(Arguments *arguments) {
    NetlistMutation mutation;
    Status status = netlist_mutation_read(&mutation, arguments)
                        ? maker_run(arguments, &(MakerPlan){mutate, &mutation, .usual_rewrite = "all"})
                        : STATUS_ERROR;
    model_file_free(&mutation.model);
    return status;
}

const Command MUTATE_COMMAND = {
    .name = "mutate",
    .operands = "INPUT...",
    .summary = "rewrite a design without changing its function",
    .description = "Writes variants of a design that do the same in other words, and a manifest of them. If "
                   "INPUT is manifests, "
                   "each design that they list is rewritten, and its Trojan's lines or gates stay labelled.",
    .examples = "htscan mutate ip/ -o variants --count 5\n"
                "htscan mutate infected.v --against netlist -o evasive\n"
                "# Does a detector lean on names, comments or order?\n"
                "htscan mutate designs.tsv --rewrite rename,reorder,strip-comments -o disguised",
    .options = OPTIONS,
    .reads_design = true,
    .run = run,
};
