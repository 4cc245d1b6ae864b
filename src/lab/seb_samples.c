// The paper's protocol has a row for each host. If the manifests hold any of the hosts that the paper injects
// into, the rows are those, with injected Trojans, and the families that list a single Trojan beside its
// clean twin, as the paper's AES rows do. Otherwise every family is a row, and those without Trojans get
// injected ones.
#include "lab/seb_samples.h"

#include "detect/design_features.h"
#include "lab/netlist_inject.h"
#include "load/design.h"

enum { INJECTION_TRIES = 8 };

typedef enum { PART_NONE, PART_LISTED, PART_INJECTED } PaperPart;

static bool is_paper_host(const Setting *settings, const char *family) {
    size_t length = strlen(family);
    for (const char *at = settings[SEB_PAPER_HOSTS].text; *at; at += strcspn(at, "+"), at += *at == '+')
        if (strncmp(at, family, length) == 0 && (at[length] == '+' || !at[length]))
            return true;
    return false;
}

static PaperPart paper_part(const Preparation *preparation) {
    const ManifestEntry *entry = preparation->entry;
    const ManifestEntry *first_clean = NULL;
    size_t members = 0;
    size_t infected = 0;
    bool has_paper_hosts = false;
    for (size_t i = 0; i < preparation->manifest->entries.count; i++) {
        const ManifestEntry *other = &preparation->manifest->entries.items[i];
        has_paper_hosts |= other->label == LABEL_CLEAN && !other->is_generated &&
                           is_paper_host(preparation->settings, other->family);
        if (strcmp(other->family, entry->family) != 0)
            continue;
        members++;
        infected += other->label == LABEL_TROJAN;
        first_clean = first_clean || other->label != LABEL_CLEAN || other->is_generated ? first_clean : other;
    }
    if (has_paper_hosts ? is_paper_host(preparation->settings, entry->family) : !infected)
        return entry == first_clean ? PART_INJECTED : PART_NONE;
    return !has_paper_hosts || (members == 2 && infected == 1) ? PART_LISTED : PART_NONE;
}

void seb_choose_paper_samples(Samples samples, const Setting *settings, bool *chosen) {
    bool *is_row = NEW(bool, samples.count); // by family
    for (size_t i = 0; i < samples.count; i++)
        is_row[samples.items[i]->family] |=
            samples.items[i]->row || is_paper_host(settings, samples.items[i]->entry->family);
    for (size_t i = 0; i < samples.count; i++)
        chosen[i] = samples.items[i]->row || (samples.items[i]->error && is_row[samples.items[i]->family]);
    free(is_row);
}

// Describes the logic under `count` sets of test vectors, as the samples from `first` on.
static void describe(Preparation *preparation, const Logic *logic, size_t first, size_t count,
                     bool is_infected) {
    DesignFeatures *rows = ARENA_NEW(preparation->arena, DesignFeatures, count);
    Controls controls;
    controls_find(&controls, logic);
    design_features(logic, &controls, random_word(&preparation->random), rows, count);
    controls_free(&controls);
    array_resize(&preparation->samples, first + count);
    for (size_t i = 0; i < count; i++) {
        Sample *sample = &preparation->samples.items[first + i];
        sample->data = &rows[i];
        sample->size = rows[i].values[DESIGN_CELLS];
        sample->is_infected = is_infected;
        sample->is_generated |= first + i > 0;
        sample->row = preparation->protocol == PROTOCOL_PAPER ? preparation->entry->family : NULL;
    }
}

static bool add_variant(Preparation *preparation, CellLibrary *library, const Netlist *netlist, size_t count,
                        bool is_infected) {
    Circuit circuit;
    Logic logic;
    netlist_to_circuit(netlist, preparation->workspace, library, &circuit);
    bool is_derived = logic_derive(&logic, &circuit, preparation->workspace);
    if (is_derived) {
        describe(preparation, &logic, preparation->samples.count, count, is_infected);
        logic_free(&logic);
    }
    circuit_free(&circuit);
    return is_derived;
}

// The paper's Trojans watch rare nets, or in a host that has none, many ordinary ones. A model for other use
// gets all kinds.
static const char *add_trojan(Preparation *preparation, Injector *injector, Netlist *variant) {
    const char *problem = NULL;
    for (int tries = 0; tries < INJECTION_TRIES && (!tries || problem); tries++) {
        Watch paper = tries < INJECTION_TRIES / 2 ? WATCH_RARE : WATCH_ORDINARY;
        TrojanPlan plan = {.watch = preparation->protocol == PROTOCOL_PAPER ? paper : WATCH_ANY};
        problem = injector_add_trojan(injector, variant, &plan, &preparation->random);
    }
    return problem;
}

// As many clean samples as infected ones: the bare host under new test vectors, or a harmless twin of each.
static const char *add_variants(Preparation *preparation, Injector *injector, size_t count) {
    static const char TOO_LARGE[] = "a variant of it passes a limit";
    bool is_matched = strcmp(preparation->settings[SEB_CLEAN].text, "matched") == 0;
    CellLibrary *library = cell_library_new(preparation->workspace);
    const char *problem = NULL;
    size_t made = 0;
    for (; made < count && !problem; made += !problem) {
        Netlist variant = netlist_copy(injector_host(injector));
        problem = add_trojan(preparation, injector, &variant);
        if (!problem && !add_variant(preparation, library, &variant, 1, true))
            problem = TOO_LARGE;
        if (!problem && is_matched) {
            Netlist twin = injector_harmless_twin(injector, &variant, &preparation->random);
            problem = add_variant(preparation, library, &twin, 1, false) ? NULL : TOO_LARGE;
            netlist_free(&twin);
        }
        netlist_free(&variant);
    }
    if (made && !is_matched && !add_variant(preparation, library, injector_host(injector), made, false))
        problem = TOO_LARGE;
    cell_library_free(library);
    return problem;
}

static const char *inject(Preparation *preparation, const Logic *logic, size_t count) {
    const char *problem = NULL;
    Injector *injector = injector_new(logic, random_word(&preparation->random), &problem);
    if (!injector)
        return problem;
    problem = add_variants(preparation, injector, count);
    injector_free(injector);
    return problem;
}

const char *seb_prepare(Preparation *preparation) {
    const Setting *settings = preparation->settings;
    if (strcmp(settings[SEB_CLEAN].text, "bare") != 0 && strcmp(settings[SEB_CLEAN].text, "matched") != 0)
        return "the setting 'clean' is either bare or matched";
    bool is_paper = preparation->protocol == PROTOCOL_PAPER;
    PaperPart part = is_paper ? paper_part(preparation) : PART_LISTED;
    if (part == PART_NONE)
        return NULL;
    Logic logic;
    if (!logic_derive(&logic, &preparation->design->circuit, preparation->workspace))
        return "it passes a limit";
    const char *problem = NULL;
    const Sample listed = preparation->samples.items[0];
    if (part == PART_INJECTED)
        problem = inject(preparation, &logic, (size_t)settings[SEB_PAPER_TROJANS].number);
    else
        describe(preparation, &logic, 0,
                 is_paper && !listed.is_generated ? (size_t)settings[SEB_PAPER_REPEATS].number : 1,
                 listed.is_infected);
    // A host with no room for a Trojan is still a good clean sample.
    if (!is_paper && settings[SEB_TROJANS].number > 0 && !listed.is_infected && !preparation->is_only_tested)
        inject(preparation, &logic, (size_t)settings[SEB_TROJANS].number);
    logic_free(&logic);
    return problem;
}
