// A variant is NAME.v, with NAME.gates beside it if it is infected. Its gates are always renamed and
// shuffled.
#include "cli/netlist_makers.h"

#include "base/file.h"
#include "cli/output.h"
#include "lab/netlist_labels.h"
#include "lab/netlist_mutate.h"

enum { REWRITES_PER_TRY = 2 };

static bool asks_for(const Host *host, const char *rewrite) {
    RtlMutation wanted = {0};
    rtl_mutation_add(&wanted, rewrite);
    return (host->mutation.rewrites & wanted.rewrites) == wanted.rewrites;
}

static const char *write_text(Host *host, const char *path, Text *text) {
    int error = file_write(maker_path(host, path), text->items, text->count);
    array_free(text);
    return error ? arena_format(&host->arena, "cannot write %s: %s", maker_path(host, path),
                                file_error_text(error))
                 : NULL;
}

static const char *write_storage_models(Host *host) {
    int error = file_make_folder(host->output);
    if (error)
        return arena_format(&host->arena, "cannot make %s: %s", host->output, file_error_text(error));
    Text models = {0};
    netlist_write_storage_models(&models);
    return write_text(host, "flip-flops.v", &models);
}

// Takes the netlist.
static const char *write_variant(Host *host, Netlist *netlist, ManifestEntry entry, bool lists_gates) {
    Names *names = &host->design->workspace.names;
    for (size_t i = 0; i < netlist->ports.count && asks_for(host, "rename-ports"); i++)
        netlist->ports.items[i].name = names_intern_string(names, arena_format(&host->arena, "p%zu", i));
    netlist_shuffle(netlist, &host->random);
    Text verilog = {0}, gates = {0};
    netlist_write_verilog(netlist, names, &verilog, lists_gates ? &gates : NULL);
    netlist_free(netlist);
    entry.gates_path = gates.count ? arena_format(&host->arena, "%s.gates", entry.path) : NULL;
    entry.path = arena_format(&host->arena, "%s.v", entry.path);
    const char *problem = host->made ? NULL : write_storage_models(host);
    problem = problem ? problem : write_text(host, entry.path, &verilog);
    if (!problem && entry.gates_path)
        problem = write_text(host, entry.gates_path, &gates);
    if (!problem)
        maker_add_entry(host, &entry);
    array_free(&verilog);
    array_free(&gates);
    return problem;
}

static void rewrite_logic(Host *host, Netlist *netlist) {
    if (asks_for(host, "all"))
        netlist_rewrite(netlist, (size_t)(host->mutation.share * (double)netlist->gates.count), false,
                        &host->random);
}

static const char *derive(Host *host, Design *design, Logic *logic) {
    if (!design_failed(design) && logic_derive(logic, &design->circuit, &design->workspace))
        return NULL;
    return arena_format(&host->arena, "%s", workspace_first_error(&design->workspace));
}

NetlistInjection netlist_injection_read(Arguments *arguments) {
    return (NetlistInjection){.plan = {.watch = option_choice(arguments, "--watch"),
                                       .timing = option_choice(arguments, "--trigger"),
                                       .effect = option_choice(arguments, "--payload"),
                                       .taps = (uint32_t)option_integer(arguments, "--taps"),
                                       .rare_below = option_real(arguments, "--rare-below")},
                              .known_trojan = option_text(arguments, "--known-trojan"),
                              .adds_harmless = option_given(arguments, "--harmless")};
}

static const char *kind_of(Host *host, const TrojanPlan *plan) {
    Arena *arena = &host->arena;
    return arena_format(arena, "%s/%s/%s", split_words(arena, WATCH_CHOICES, '|').items[plan->watch],
                        split_words(arena, TIMING_CHOICES, '|').items[plan->timing],
                        split_words(arena, EFFECT_CHOICES, '|').items[plan->effect]);
}

static const char *add_infected(Host *host, Injector *injector, const NetlistInjection *injection,
                                const Logic *known, uint32_t number) {
    Netlist variant = netlist_copy(injector_host(injector)), twin = {0};
    TrojanPlan plan = injection->plan;
    const char *problem = known ? injector_graft(injector, &variant, known, false, &host->random)
                                : injector_add_trojan(injector, &variant, &plan, &host->random);
    if (!problem) {
        if (injection->adds_harmless)
            twin = injector_harmless_twin(injector, &variant, &host->random);
        ManifestEntry entry = maker_new_entry(host, "t", number);
        entry.label = LABEL_TROJAN;
        entry.kind = known ? "known" : kind_of(host, &plan);
        entry.twin = host->entry->id;
        rewrite_logic(host, &variant);
        problem = write_variant(host, &variant, entry, true);
    }
    if (!problem && injection->adds_harmless) {
        ManifestEntry entry = maker_new_entry(host, "h", number);
        entry.label = LABEL_CLEAN;
        rewrite_logic(host, &twin);
        problem = write_variant(host, &twin, entry, false);
    }
    netlist_free(&variant);
    netlist_free(&twin);
    return problem;
}

const char *netlist_make_infected(Host *host, const NetlistInjection *injection) {
    Logic logic = {0}, known = {0};
    const char *path = injection->known_trojan;
    Design *trojan = path ? design_load(&(LoadOptions){.inputs = {&path, 1, 1},
                                                       .liberty_files = host->options->liberty_files})
                          : NULL;
    const char *problem = trojan ? derive(host, trojan, &known) : NULL;
    problem = problem ? problem : derive(host, host->design, &logic);
    Injector *injector = problem ? NULL : injector_new(&logic, random_word(&host->random), &problem);
    for (uint32_t number = 0; number < host->count && !problem; number++)
        problem = add_infected(host, injector, injection, trojan ? &known : NULL, number);
    injector_free(injector);
    logic_free(&logic);
    logic_free(&known);
    if (trojan)
        design_free(trojan);
    return problem;
}

bool netlist_mutation_read(NetlistMutation *mutation, Arguments *arguments) {
    const char *target = option_text(arguments, "--against");
    *mutation = (NetlistMutation){.target = {.seed = common_seed(arguments), .jobs = 1}};
    if (!target)
        return true;
    mutation->tries = (uint32_t)option_integer(arguments, "--tries");
    if (strcmp(target, "netlist") == 0 || strcmp(target, "seb") == 0) {
        mutation->target.method = target;
        return true;
    }
    mutation->target.models = &mutation->model;
    mutation->target.model_count = 1;
    const char *problem = model_file_load(&mutation->model, target);
    return !problem || !fail("cannot use %s: %s", target, problem);
}

typedef struct {
    Host *host;
    const ScanOptions *options;
    const char *problem;
} Target;

// The variant goes through its text, so the score is that of the file that will be written.
static double scan_variant(void *context, const Netlist *netlist) {
    Target *target = context;
    Text verilog = {0};
    netlist_write_verilog(netlist, &target->host->design->workspace.names, &verilog, NULL);
    Replacement file = {"variant.v", {verilog.items, verilog.count}};
    LoadOptions options = {
        .replacements = &file, .replacement_count = 1, .limits = target->host->options->limits};
    Design *design = design_load(&options);
    Scan scan = {0};
    if (design_failed(design) || !scan_design(&scan, design, target->options))
        target->problem = arena_format(&target->host->arena, "%s", workspace_first_error(&design->workspace));
    double score = scan.result.score;
    scan_free(&scan);
    design_free(design);
    array_free(&verilog);
    return score;
}

static void mark_gates(Host *host, Netlist *netlist, Strings names) {
    bool *is_named = gates_named(&host->design->circuit, &host->design->workspace.names, names);
    for (size_t i = 0; i < netlist->gates.count; i++)
        if (netlist->gates.items[i].origin != NO_GATE && is_named[netlist->gates.items[i].origin])
            netlist->gates.items[i].part = PART_TRIGGER;
    free(is_named);
}

// Without labels, the rewrites aim at the gates that the model suspects.
static void mark_suspects(Host *host, Netlist *netlist, const ScanOptions *options) {
    Scan scan = {0};
    if (scan_design(&scan, host->design, options))
        for (size_t i = 0; i < scan.listed; i++)
            mark_gates(host, netlist,
                       (Strings){scan.result.findings.items[i].gate_names,
                                 scan.result.findings.items[i].gate_count});
    scan_free(&scan);
}

static const char *add_mutant(Host *host, const Netlist *original, const NetlistMutation *mutation,
                              uint32_t number) {
    Netlist variant = netlist_copy(original);
    Target target = {.host = host, .options = &mutation->target};
    Evasion evasion = {mutation->tries, REWRITES_PER_TRY, SUSPECT_SCORE, true, scan_variant, &target};
    if (mutation->tries)
        netlist_evade(&variant, &evasion, &host->random);
    else
        rewrite_logic(host, &variant);
    const ManifestEntry *known = host->entry;
    ManifestEntry entry = maker_new_entry(host, "m", number);
    entry.twin = known->twin ? arena_format(&host->arena, "%s~m%u", known->twin, number + 1) : NULL;
    const char *problem =
        target.problem ? target.problem : write_variant(host, &variant, entry, known->gates_path);
    netlist_free(&variant);
    return problem;
}

const char *netlist_make_mutants(Host *host, const NetlistMutation *mutation) {
    Logic logic = {0};
    Netlist original = {0};
    StringArray labels = {0};
    const char *problem = derive(host, host->design, &logic);
    problem = problem ? problem : netlist_import(&original, &logic, NULL);
    if (!problem && !manifest_read_gates(host->entry, &host->design->workspace, &labels))
        problem = workspace_first_error(&host->design->workspace);
    if (!problem && (labels.count || !mutation->tries))
        mark_gates(host, &original, (Strings){labels.items, labels.count});
    else if (!problem)
        mark_suspects(host, &original, &mutation->target);
    for (uint32_t number = 0; number < host->count && !problem; number++)
        problem = add_mutant(host, &original, mutation, number);
    array_free(&labels);
    netlist_free(&original);
    logic_free(&logic);
    return problem;
}
