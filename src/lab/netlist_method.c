// The default netlist detector in the lab. A sample is the facts of a design, and each clean design is also
// learned with injected Trojans, some of them rewritten, and with the user's known Trojans grafted in.
#include <glob.h>

#include "base/file.h"
#include "detect/netlist/gates.h"
#include "lab/netlist_inject.h"
#include "lab/netlist_labels.h"
#include "lab/netlist_mutate.h"
#include "lab/netlist_training.h"
#include "load/design.h"

// A variant holds several Trojans, as measuring its host costs the same for one. Few hosts get more variants.
enum {
    SMALLEST_HOST = 120,
    LARGEST_HOST = 25000,
    LARGEST_GRAFT_HOST = 8000,
    GATES_PER_TROJAN = 500,
    MOST_TROJANS = 6,
    USUAL_HOSTS = 100,
    MOST_EXTRA_FACTOR = 10,
};
static const double REWRITTEN_SHARE = 0.3;

static const SettingInfo SETTINGS[NETLIST_SETTING_COUNT] = {
    [NETLIST_INJECTIONS] = {"injections", "3", 0, 1e3, "infected variants made from each clean design", NULL,
                            true, true},
    [NETLIST_KNOWN_TROJANS] = {"known-trojans", "", 0, 0,
                               "a folder with a Trojan in each .v or .sv file, to be learned too", NULL,
                               false, true},
    [NETLIST_GRAFTS] = {"grafts", "5", 0, 1e3, "variants of each clean design with a known Trojan", NULL,
                        true, true},
    [NETLIST_BOOSTING] = {"boosting", "gradient", 0, 0, "how the gates' trees are added: gradient or shapley",
                          NULL, false, false},
    [NETLIST_TREES] = {"trees", "200", 1, 1e4, "trees that score the gates", "100,200,400", true, false},
    [NETLIST_DEPTH] = {"depth", "7", 1, 12, "levels of those trees", "6,7,8", true, false},
    [NETLIST_FALSE_ALARMS] = {"false-alarms", "0.05", 0, 1,
                              "share of clean designs that the threshold may flag", NULL, false, false},
};

// Labelled vertices that touch are one Trojan.
static void number_trojans(NetlistSample *sample, const bool *labels) {
    const Skeleton *skeleton = &sample->facts.skeleton;
    sample->trojan_of = NEW(uint32_t, skeleton->count);
    memset(sample->trojan_of, 0xFF, skeleton->count * sizeof(uint32_t));
    IndexArray work = {0};
    for (uint32_t start = 0; start < skeleton->count; start++) {
        uint32_t size = 0;
        array_push(&work, start);
        while (work.count) {
            uint32_t vertex = array_pop(&work);
            if (!labels[vertex] || sample->trojan_of[vertex] != NO_TROJAN)
                continue;
            sample->trojan_of[vertex] = (uint32_t)sample->trojan_sizes.count;
            size += skeleton->vertices[vertex].nodes;
            array_append(&work, skeleton_fanins(skeleton, vertex).items,
                         skeleton_fanins(skeleton, vertex).count);
            array_append(&work, skeleton_readers(skeleton, vertex).items,
                         skeleton_readers(skeleton, vertex).count);
        }
        if (size)
            array_push(&sample->trojan_sizes, size);
    }
    array_free(&work);
}

static NetlistSample *sample_new(const Logic *logic, const bool *is_labelled, Random *random) {
    NetlistSample *sample = NEW(NetlistSample, 1);
    Controls controls;
    controls_find(&controls, logic);
    netlist_facts_measure(&sample->facts, logic, &controls, random_word(random), 1);
    GateMap map;
    gate_map_init(&map, logic, &sample->facts.skeleton);
    bool *labels = gate_map_labels(&map, is_labelled);
    number_trojans(sample, labels);
    free(labels);
    gate_map_free(&map);
    controls_free(&controls);
    return sample;
}

static void sample_free(void *data) {
    NetlistSample *sample = data;
    if (!sample)
        return;
    netlist_facts_free(&sample->facts);
    free(sample->trojan_of);
    array_free(&sample->trojan_sizes);
    free(sample);
}

// Takes the netlist. `kind` names the known Trojan in it, if there is one.
static void add_variant(Preparation *preparation, CellLibrary *library, Netlist *variant, const char *kind) {
    bool *is_labelled = NEW(bool, variant->gates.count), is_infected = false;
    for (size_t gate = 0; gate < variant->gates.count; gate++)
        is_infected |= is_labelled[gate] = variant->gates.items[gate].part != PART_HOST;
    Circuit circuit;
    Logic logic = {0};
    netlist_to_circuit(variant, preparation->workspace, library, &circuit);
    if (is_infected && logic_derive(&logic, &circuit, preparation->workspace)) {
        NetlistSample *data = sample_new(&logic, is_labelled, &preparation->random);
        data->is_grafted = kind != NULL;
        array_push(&preparation->samples, (Sample){.data = data,
                                                   .size = (double)variant->gates.count,
                                                   .is_infected = true,
                                                   .is_generated = true,
                                                   .use = USE_TRAINING,
                                                   .kind = kind});
    }
    logic_free(&logic);
    circuit_free(&circuit);
    free(is_labelled);
    netlist_free(variant);
}

static Netlist with_trojans(Injector *injector, Random *random) {
    Netlist variant = netlist_copy(injector_host(injector));
    size_t host_gates = variant.gates.count;
    for (size_t i = MIN_OF(1 + host_gates / GATES_PER_TROJAN, MOST_TROJANS); i > 0; i--)
        injector_add_trojan(injector, &variant, &(TrojanPlan){0}, random);
    if (random_chance(random, REWRITTEN_SHARE)) {
        size_t added = variant.gates.count - host_gates;
        netlist_rewrite(&variant, added / 2, true, random);
        netlist_rewrite(&variant, added, false, random); // so that rewriting is no mark of a Trojan
    }
    return variant;
}

// A host that has no room for the Trojan stays as it is. Returns NULL, or why the file cannot be used.
static const char *graft(Preparation *preparation, Injector *injector, const char *path, Netlist *variant) {
    Design *design = design_load(&(LoadOptions){.inputs = {&path, 1, 1}});
    Logic trojan = {0};
    const char *problem = NULL;
    if (design_failed(design) || !logic_derive(&trojan, &design->circuit, &design->workspace))
        problem = arena_format(preparation->arena,
                               "the known Trojan %s cannot be read: see `htscan stats` of it", path);
    else
        injector_graft(injector, variant, &trojan, true, &preparation->random);
    logic_free(&trojan);
    design_free(design);
    return problem;
}

static const char *add_grafts(Preparation *preparation, Injector *injector, CellLibrary *library,
                              size_t count) {
    const char *folder = preparation->settings[NETLIST_KNOWN_TROJANS].text, *problem = NULL;
    glob_t files = {0};
    if (*folder && glob(arena_format(preparation->arena, "%s/*.{v,sv}", folder), GLOB_BRACE, NULL, &files))
        problem = arena_format(preparation->arena, "known-trojans: there is no .v or .sv file in %s", folder);
    for (size_t i = 0; i < count && files.gl_pathc && !problem; i++) {
        Netlist variant = netlist_copy(injector_host(injector));
        const char *path = files.gl_pathv[random_below(&preparation->random, files.gl_pathc)];
        problem = graft(preparation, injector, path, &variant);
        add_variant(preparation, library, &variant,
                    arena_format(preparation->arena, "%s", path_file_name(path)));
    }
    globfree(&files);
    return problem;
}

static const char *add_variants(Preparation *preparation, const Logic *logic) {
    const char *obstacle;
    Injector *injector = injector_new(logic, random_word(&preparation->random), &obstacle);
    if (!injector)
        return NULL; // it still serves as a clean design
    CellLibrary *library = cell_library_new(preparation->workspace);
    size_t factor = MIN_OF(MAX_OF(USUAL_HOSTS / preparation->manifest->entries.count, 1), MOST_EXTRA_FACTOR);
    for (size_t i = factor * (size_t)preparation->settings[NETLIST_INJECTIONS].number; i > 0; i--) {
        Netlist variant = with_trojans(injector, &preparation->random);
        add_variant(preparation, library, &variant, NULL);
    }
    size_t grafts = logic->node_count > LARGEST_GRAFT_HOST
                        ? 0
                        : factor * (size_t)preparation->settings[NETLIST_GRAFTS].number;
    const char *problem = add_grafts(preparation, injector, library, grafts);
    cell_library_free(library);
    injector_free(injector);
    return problem;
}

static const char *prepare(Preparation *preparation) {
    Sample *listed = &preparation->samples.items[0];
    Logic logic = {0};
    listed->size = (double)preparation->design->circuit.gates.count;
    if (preparation->is_only_tested)
        return NULL;
    if (!logic_derive(&logic, &preparation->design->circuit, preparation->workspace))
        return "it is too large";
    bool *is_labelled =
        gates_named(&preparation->design->circuit, &preparation->workspace->names, listed->truth.gates);
    listed->data = sample_new(&logic, is_labelled, &preparation->random);
    free(is_labelled);
    bool is_host = !listed->is_infected && !preparation->entry->is_generated &&
                   logic.node_count >= SMALLEST_HOST && logic.node_count <= LARGEST_HOST;
    const char *problem = is_host ? add_variants(preparation, &logic) : NULL;
    logic_free(&logic);
    return problem;
}

const Method NETLIST_METHOD = {.name = "netlist",
                               .settings = SETTINGS,
                               .setting_count = NETLIST_SETTING_COUNT,
                               .prepare = prepare,
                               .release = sample_free,
                               .train = netlist_train,
                               .is_judged_by_scan = true};
