// htscan inject
#include "cli/netlist_makers.h"
#include "lab/rtl_inject.h"

static const Option OPTIONS[] = {
    MAKER_OPTIONS,
    FLAG_OPTION("--harmless", "for each infected variant, make a clean one with a harmless edit too"),
    NETLIST_INJECT_OPTIONS,
    END_OF_OPTIONS,
};

typedef struct {
    bool adds_harmless;
    NetlistInjection netlist;
} Settings;

static const char *write_rtl_variant(Host *host, const RtlVariant *variant, ManifestEntry *entry) {
    size_t count = entry->label == LABEL_TROJAN ? variant->files.marked.count : 0;
    LineRange *lines = ARENA_NEW(&host->arena, LineRange, count);
    for (size_t i = 0; i < count; i++) {
        EditedLines marked = variant->files.marked.items[i];
        lines[i] = (LineRange){marked.path, marked.first, marked.last};
    }
    RtlOriginal original = {variant->design, &variant->options, lines, count, NULL};
    return rtl_mutate(&original, &host->mutation, &host->random, maker_path(host, entry->path), &host->arena,
                      entry);
}

static const char *add_rtl_variant(Host *host, uint32_t number, bool is_infected) {
    RtlVariant variant;
    if (!rtl_inject(&variant, host->design, host->options, is_infected, &host->random))
        return is_infected ? "no place for a Trojan was found; it needs a module with a clock"
                           : "no place for a harmless edit was found";
    ManifestEntry entry = maker_new_entry(host, is_infected ? "t" : "h", number);
    entry.label = is_infected ? LABEL_TROJAN : LABEL_CLEAN;
    entry.kind = is_infected ? variant.kind : NULL;
    entry.twin = is_infected ? host->entry->id : NULL;
    const char *problem = write_rtl_variant(host, &variant, &entry);
    if (!problem)
        maker_add_entry(host, &entry);
    rtl_variant_free(&variant);
    return problem;
}

static const char *inject_rtl(Host *host, const Settings *settings) {
    const char *problem = NULL;
    for (uint32_t number = 0; number < host->count && !problem; number++) {
        problem = add_rtl_variant(host, number, true);
        if (!problem && settings->adds_harmless)
            problem = add_rtl_variant(host, number, false);
    }
    return problem;
}

static const char *inject(Host *host, const void *context) {
    const Settings *settings = context;
    return host->design->level == LEVEL_RTL ? inject_rtl(host, settings)
                                            : netlist_make_infected(host, &settings->netlist);
}

static Status run(Arguments *arguments) {
    Settings settings = {option_given(arguments, "--harmless"), netlist_injection_read(arguments)};
    return maker_run(arguments, &(MakerPlan){inject, &settings, .skips_infected = true});
}

const Command INJECT_COMMAND = {
    .name = "inject",
    .operands = "INPUT...",
    .summary = "make labelled benchmark variants of a design, each with a Trojan",
    .description = "Writes variants of a design that hold a Trojan, and a manifest with the Trojan's lines "
                   "or gates, for training "
                   "and testing detectors. If INPUT is manifests, each design that they do not label as "
                   "infected is a host.",
    .examples = "htscan inject ip/ -o infected --count 20\n"
                "htscan inject s13207.v --trigger counter --payload leak -o counters\n"
                "# With hard negatives, and without telling names\n"
                "htscan inject hosts.tsv --harmless --rewrite rename,reorder -o training",
    .options = OPTIONS,
    .reads_design = true,
    .run = run,
};
