// scan --against: a finding for each change since the trusted release. Every change is suspect; those that
// seldom act, or that the detector suspects too, rank first.
#include "analysis/rarity.h"
#include "detect/prior/atlas.h"
#include "detect/prior/changes.h"

enum { MOST_TRIED_BUILDS = 6, MOST_TRIGGER_CANDIDATES = 512 };
static const float RARE_BITS = 6;

typedef struct {
    Atlas *atlas;
    Comparison *comparison;
    const Pair *pair;
    float *rarity;           // by literal of the new logic
    bool is_unpaired;        // the trusted release may not have been built with the same settings
    ARRAY(Finding) detected; // what the detector made of the whole design
} Reporter;

// 0 for a node that only the pair has.
static uint32_t own_node(const Reporter *reporter, uint32_t node) {
    uint32_t own = node - reporter->pair->first[SIDE_NEW];
    return pair_side(reporter->pair, node) == SIDE_NEW && own < reporter->atlas->logic->node_count ? own : 0;
}

// ---- The trigger ----

typedef struct {
    Literal literal; // of the new logic
    float rank;      // its rarity; negative for a bit of a word
    bool is_named_flag;
} Candidate;

typedef ARRAY(Candidate) Candidates;

static int compare_candidates(const void *left, const void *right) {
    const Candidate *a = left;
    const Candidate *b = right;
    if (a->rank != b->rank)
        return COMPARE(b->rank, a->rank);
    return a->is_named_flag != b->is_named_flag ? COMPARE(b->is_named_flag, a->is_named_flag)
                                                : COMPARE(b->literal, a->literal);
}

static Candidates gather_candidates(const Reporter *reporter, const Change *change) {
    const Atlas *atlas = reporter->atlas;
    Candidates candidates = {0};
    for (size_t i = 0; i < change->count; i++) {
        uint32_t node = own_node(reporter, change->items[i]);
        BitName name = atlas->names[node];
        if (!node || !name.bit.node || !reporter->comparison->is_new[change->items[i]])
            continue;
        bool is_flag = circuit_width(atlas->circuit, name.bit.node) == 1;
        for (Literal literal = literal_of(node); literal <= literal_not(literal_of(node)); literal++) {
            float rarity = MIN_OF(reporter->rarity[literal], RARITY_NEVER);
            // A bit of a word is as rare as the flag that steers the word, or a little more.
            array_push(&candidates,
                       {literal, is_flag ? rarity : rarity - RARITY_NEVER, is_flag && name.signal});
        }
    }
    array_sort(&candidates, compare_candidates);
    candidates.count = MIN_OF(candidates.count, MOST_TRIGGER_CANDIDATES);
    return candidates;
}

// A literal of the new logic, or LITERAL_FALSE. Where no flag holds the change off, as when it only burns
// power, the rarest flag stands for the trigger.
static Literal choose_trigger(const Reporter *reporter, const Change *change) {
    Candidates candidates = gather_candidates(reporter, change);
    IndexArray literals = {0};
    for (size_t i = 0; i < candidates.count; i++)
        array_push(&literals, candidates.items[i].literal + literal_of(reporter->pair->first[SIDE_NEW]));
    size_t found = change_find_trigger(reporter->comparison, change, &literals);
    bool is_held_off = found < candidates.count;
    if (is_held_off)
        change_drop_host_gates(reporter->comparison, change, literals.items[found]);
    if (candidates.count && candidates.items[0].rank >= RARE_BITS &&
        (!is_held_off || candidates.items[found].rank < 0))
        found = 0;
    Literal trigger = found < candidates.count ? candidates.items[found].literal : LITERAL_FALSE;
    array_free(&literals);
    array_free(&candidates);
    return trigger;
}

static void mark_trigger(const Reporter *reporter, Literal trigger, Finding *finding) {
    Atlas *atlas = reporter->atlas;
    WordBit bit = atlas->names[literal_node(trigger)].bit;
    Condition condition = {bit.node, bit.bit, logic_bits(atlas->logic, bit.node)[bit.bit] == trigger};
    finding->trigger = arena_copy(atlas->arena, &condition, 1, sizeof condition);
    finding->trigger_count = 1;
    finding->rarity = reporter->rarity[trigger];
    IndexArray pending = {0};
    array_push(&pending, comparison_node(reporter->comparison, trigger));
    while (pending.count) {
        uint32_t node = array_pop(&pending);
        if (atlas->marks[own_node(reporter, node)] != MARK_PAYLOAD)
            continue;
        atlas->marks[own_node(reporter, node)] = MARK_TRIGGER;
        uint32_t count = 0;
        const Literal *inputs = pair_inputs(reporter->pair, node, &count);
        for (uint32_t i = 0; i < count; i++)
            array_push(&pending, literal_node(inputs[i]));
    }
    array_free(&pending);
}

// A gate that feeds the host is payload, even if a loop makes the trigger depend on it.
static void keep_payload(const Reporter *reporter, const Change *change, Literal trigger) {
    for (size_t i = 0; i < change->count; i++) {
        uint32_t count = 0;
        const Literal *pins = pair_inputs(reporter->pair, change->items[i], &count);
        bool is_host = reporter->comparison->is_carrier[change->items[i]] ||
                       comparison_is_victim(reporter->comparison, change->items[i]);
        for (uint32_t pin = 0; pin < count && is_host; pin++) {
            uint32_t node = own_node(reporter, literal_node(pins[pin]));
            if (reporter->atlas->marks[node] && node != literal_node(trigger))
                reporter->atlas->marks[node] = MARK_PAYLOAD;
        }
    }
}

// ---- Findings ----

static const char *part_name(const Reporter *reporter, uint32_t node) {
    const Atlas *atlas = reporter->atlas;
    const PairPart *part = &reporter->pair->parts.items[node];
    if (own_node(reporter, node))
        return atlas_name(atlas, own_node(reporter, node));
    if (part->kind == PART_OUTPUT)
        return atlas_path(atlas, 0, atlas->circuit->ports.items[part->port].name);
    if (part->kind == PART_BOX) {
        const Box *box = &atlas->circuit->boxes.items[circuit_node(atlas->circuit, part->source.node)->data];
        return box->name ? atlas_path(atlas, box->scope, box->name) : NULL;
    }
    for (const Signal *signal = atlas->circuit->signals.items;
         signal < atlas->circuit->signals.items + atlas->circuit->signals.count; signal++)
        if (signal->node == part->source.node)
            return atlas_path(atlas, signal->scope, signal->name);
    return NULL;
}

// Where a part is declared, or written to.
static void mark_part(const Reporter *reporter, uint32_t node) {
    Atlas *atlas = reporter->atlas;
    const Circuit *circuit = atlas->circuit;
    const PairPart *part = &reporter->pair->parts.items[node];
    if (part->kind == PART_INPUT || part->kind == PART_OUTPUT)
        array_push(&atlas->spans, {part->kind == PART_INPUT ? ROLE_TRIGGER : ROLE_PAYLOAD,
                                   circuit->ports.items[part->port].span, 0});
    else if (part->kind == PART_BOX)
        array_push(
            &atlas->spans,
            {ROLE_PAYLOAD, circuit->boxes.items[circuit_node(circuit, part->source.node)->data].span, 0});
    else if (own_node(reporter, node))
        atlas->marks[own_node(reporter, node)] = MARK_PAYLOAD;
    size_t count = 0;
    const Origin *origins = circuit_origins(circuit, part->source.node, &count);
    for (size_t i = 0; i < count && (part->kind == PART_MEMORY || part->kind == PART_OUTPUT); i++)
        array_push(&atlas->spans, {ROLE_PAYLOAD, circuit->statements.items[origins[i].statement].span, 0});
}

// Only wiring has changed if no gate is new; the parts that it leads to are then the place.
static void mark_change(const Reporter *reporter, const Change *change) {
    const Comparison *comparison = reporter->comparison;
    bool has_new_logic = false;
    for (size_t i = 0; i < change->count; i++) {
        uint32_t node = change->items[i];
        if (comparison->is_new[node] && own_node(reporter, node)) {
            reporter->atlas->marks[own_node(reporter, node)] = MARK_PAYLOAD;
            has_new_logic |= reporter->pair->parts.items[node].kind != PART_INPUT;
        }
    }
    for (size_t i = 0; i < change->count; i++) {
        const PairPart *part = &reporter->pair->parts.items[change->items[i]];
        bool is_clock = controls_role(&reporter->atlas->inspection->controls, reporter->atlas->logic,
                                      own_node(reporter, change->items[i])) != INPUT_DATA;
        if (part->kind && !is_clock && (comparison->is_new[change->items[i]] || !has_new_logic))
            mark_part(reporter, change->items[i]);
    }
}

// The old design's signals that the marked logic of a role reads, without clocks and resets.
static IndexArray gather_taps(const Reporter *reporter, const Change *change, Mark mark) {
    const Atlas *atlas = reporter->atlas;
    IndexArray taps = {0};
    for (size_t i = 0; i < change->count; i++) {
        uint32_t node = change->items[i];
        bool is_counted = own_node(reporter, node)
                              ? atlas->marks[own_node(reporter, node)] == mark
                              : mark == MARK_PAYLOAD && reporter->comparison->is_new[node];
        uint32_t count = 0;
        const Literal *inputs = pair_inputs(reporter->pair, node, &count);
        for (uint32_t k = 0; k < count && is_counted; k++) {
            uint32_t tap = own_node(reporter, literal_node(inputs[k]));
            if (tap && (!atlas->marks[tap] || tap < atlas->logic->first_free) &&
                controls_role(&atlas->inspection->controls, atlas->logic, tap) == INPUT_DATA)
                array_push(&taps, tap);
        }
    }
    indices_sort_unique(&taps);
    return taps;
}

static void name_taps(const Reporter *reporter, const Change *change, Finding *finding) {
    const Atlas *atlas = reporter->atlas;
    IndexArray taps = gather_taps(reporter, change, finding->trigger_count ? MARK_TRIGGER : MARK_PAYLOAD);
    StringArray names = {0};
    for (size_t i = 0; i < taps.count; i++) {
        array_push(&names, atlas_name(atlas, taps.items[i]));
        taps.items[i] = atlas->names[taps.items[i]].bit.node;
    }
    finding->trigger_inputs = atlas_keep_names(atlas, &names, &finding->trigger_input_count);
    indices_sort_unique(&taps);
    size_t unnamed = taps.count && !taps.items[0];
    if (!finding->trigger_count && taps.count > unnamed) {
        finding->leaked_node_count = taps.count - unnamed;
        finding->leaked_nodes =
            arena_copy(atlas->arena, taps.items + unnamed, taps.count - unnamed, sizeof(NodeId));
    }
    array_free(&taps);
}

static const char *describe(const Reporter *reporter, const Change *change, Literal trigger,
                            Finding *finding) {
    const Atlas *atlas = reporter->atlas;
    StringArray victims = {0};
    StringArray added = {0};
    for (size_t i = 0; i < change->count; i++) {
        uint32_t node = change->items[i];
        if (reporter->pair->parts.items[node].kind)
            array_push(reporter->comparison->is_new[node] ? &added : &victims, part_name(reporter, node));
    }
    bool has_victims = victims.count > 0;
    finding->victims = atlas_keep_names(atlas, &victims, &finding->victim_count);
    size_t added_count = 0;
    const char **added_names = atlas_keep_names(atlas, &added, &added_count);
    Text text = {0};
    text_add(&text, "This logic is not in the trusted release. It ");
    if (added_count)
        text_format(&text, "adds %s%s", atlas_list(atlas, added_names, added_count),
                    finding->trigger_input_count ? ", " : " and ");
    if (finding->trigger_input_count)
        text_format(&text, "%s %s and ", trigger ? "watches" : "reads",
                    atlas_list(atlas, finding->trigger_inputs, finding->trigger_input_count));
    if (has_victims)
        text_format(&text, "changes %s", atlas_list(atlas, finding->victims, finding->victim_count));
    else
        text_add(&text, "changes no signal of that release");
    if (trigger && atlas_name(atlas, literal_node(trigger)))
        text_format(&text, "; it acts when `%s` is %d", atlas_bit_name(atlas, literal_node(trigger)),
                    finding->trigger->value);
    const char *summary = arena_format(atlas->arena, "%s.", text_string(&text));
    array_free(&text);
    return summary;
}

static bool places_touch(const Finding *a, const Finding *b) {
    for (const Place *one = a->places; one < a->places + a->place_count; one++)
        for (const Place *other = b->places; other < b->places + b->place_count; other++)
            if (one->first_line <= other->last_line && other->first_line <= one->last_line &&
                strcmp(one->file, other->file) == 0)
                return true;
    return false;
}

// Half of the range above SUSPECT_SCORE goes to rarity, and half to the detector. A difference that may come
// from the settings of the build is left to the detector alone.
static void set_score(const Reporter *reporter, Finding *finding) {
    double detected = 0;
    for (size_t i = 0; i < reporter->detected.count; i++)
        if (reporter->detected.items[i].score > detected &&
            places_touch(finding, &reporter->detected.items[i]))
            detected = reporter->detected.items[i].score;
    double rarity = finding->rarity < RARITY_NEVER ? finding->rarity / (finding->rarity + RARE_BITS) : 0;
    finding->score = SUSPECT_SCORE + (1 - SUSPECT_SCORE) * (rarity + detected) / 2;
    if (reporter->is_unpaired && detected < SUSPECT_SCORE)
        finding->score = detected;
}

static void report_change(const Reporter *reporter, const Change *change) {
    Finding finding = {.kind = "new-logic"};
    Literal trigger = choose_trigger(reporter, change);
    mark_change(reporter, change);
    if (trigger) {
        mark_trigger(reporter, trigger, &finding);
        keep_payload(reporter, change, trigger);
    }
    name_taps(reporter, change, &finding);
    finding.summary = describe(reporter, change, trigger, &finding);
    for (size_t i = 0; i < change->count; i++) {
        const PairPart *part = &reporter->pair->parts.items[change->items[i]];
        finding.fingerprint += part->kind ? hash_mix(part->kind, part->source.bit) : 0;
    }
    set_score(reporter, atlas_finish(reporter->atlas, finding));
}

// The old literal that a gate's first output equals, or UNMATCHED.
static Literal gate_image(const Comparison *comparison, Side side, const Gate *gate) {
    const Logic *logic = comparison->pair.logics[side];
    for (const Pin *pin = logic->circuit->pins.items + gate->first_pin;
         pin < logic->circuit->pins.items + gate->first_pin + gate->pin_count; pin++)
        if (pin->is_output && pin->node) {
            Literal literal = *logic_bits(logic, pin->node);
            uint32_t node = comparison->pair.first[side] + literal_node(literal);
            Literal image = comparison->is_new[node] ? UNMATCHED : comparison->proof.images[node];
            return image == UNMATCHED ? image : image ^ literal_is_inverted(literal);
        }
    return UNMATCHED;
}

// A gate is extra if the old netlist has fewer gates with its value.
static bool *find_extra_gates(const Comparison *comparison) {
    const Circuit *circuits[] = {comparison->pair.logics[SIDE_OLD]->circuit,
                                 comparison->pair.logics[SIDE_NEW]->circuit};
    int32_t *surplus = NEW(int32_t, literal_of(comparison->pair.first[SIDE_NEW]));
    for (Side side = SIDE_OLD; side < SIDES; side++)
        for (size_t i = 0; i < circuits[side]->gates.count; i++) {
            Literal image = gate_image(comparison, side, &circuits[side]->gates.items[i]);
            if (image != UNMATCHED)
                surplus[image] += side == SIDE_NEW ? 1 : -1;
        }
    bool *is_extra = NEW(bool, circuits[SIDE_NEW]->gates.count);
    for (size_t i = 0; i < circuits[SIDE_NEW]->gates.count; i++) {
        const Gate *gate = &circuits[SIDE_NEW]->gates.items[i];
        Literal image = gate_image(comparison, SIDE_NEW, gate);
        is_extra[i] = image == UNMATCHED ? gate->kind == GATE_BUFFER : surplus[image] > 0;
    }
    free(surplus);
    return is_extra;
}

// What is neither proven equal nor shown to differ rules out the verdict "clean".
static void report_doubts(const Reporter *reporter) {
    const Pair *pair = reporter->pair;
    const Proof *proof = &reporter->comparison->proof;
    StringArray names = {0};
    size_t lost_outputs = 0;
    for (size_t i = 0; i < pair->members.count; i++) {
        uint32_t node = pair->members.items[i];
        PinVerdict verdict = proof_verdict(proof, pair, node);
        bool is_old = pair_side(pair, node) == SIDE_OLD;
        if (verdict == PINS_UNDECIDED || (verdict == PINS_DIFFER && is_old))
            array_push(&names, is_old ? NULL : part_name(reporter, node));
        lost_outputs +=
            is_old && pair->parts.items[node].kind == PART_OUTPUT && proof->images[node] == UNMATCHED;
    }
    Workspace *workspace = reporter->atlas->workspace;
    const char *build = reporter->atlas->inspection->design->build;
    if (build && (names.count || (reporter->is_unpaired && proof->cost))) {
        diagnostics_add_unread(reporter->atlas->unread, (Unread){.kind = "not-compared", .name = build});
        array_free(&names);
    } else if (names.count) {
        size_t count = 0;
        const char **kept = atlas_keep_names(reporter->atlas, &names, &count);
        diagnostics_add_unread(
            reporter->atlas->unread,
            (Unread){.kind = "not-compared", .name = atlas_list(reporter->atlas, kept, count)});
    }
    if (lost_outputs && !build)
        workspace_warning(workspace, "against", NO_LOCATION,
                          "output bits of the trusted release that this design lacks: %zu", lost_outputs);
}

// 0 for the same settings; else it grows with the difference in inputs and stored bits.
static uint64_t distance(const TrustedBuild *trusted, const Atlas *atlas) {
    const char *build = atlas->inspection->design->build;
    if (build && trusted->design->build ? strcmp(build, trusted->design->build) == 0
                                        : build == trusted->design->build)
        return 0;
    return 1 + (uint64_t)llabs((long long)trusted->logic.first_free - atlas->logic->first_free) +
           (uint64_t)llabs((long long)trusted->logic.states.count - (long long)atlas->logic->states.count);
}

// Compares with the nearest builds of the reference. Returns whether one was built with the same settings.
static bool compare_with_nearest(Comparison *best, const Atlas *atlas, const Reference *reference) {
    const TrustedBuild *end = reference->builds.items + reference->builds.count;
    uint64_t least = UINT64_MAX;
    for (const TrustedBuild *trusted = reference->builds.items; trusted < end; trusted++)
        least = MIN_OF(least, distance(trusted, atlas));
    unsigned tries = 0;
    for (const TrustedBuild *trusted = reference->builds.items;
         trusted < end && tries < MOST_TRIED_BUILDS && (!tries || best->proof.cost); trusted++) {
        if (distance(trusted, atlas) != least)
            continue;
        Comparison comparison;
        comparison_init(&comparison, &trusted->logic, atlas->logic,
                        trusted->design->level != atlas->inspection->design->level);
        bool is_better = !tries++ || comparison.proof.cost < best->proof.cost;
        comparison_free(is_better ? best : &comparison);
        *best = is_better ? comparison : *best;
    }
    const char *build = atlas->inspection->design->build;
    return least == 0 &&
           !(build && strstr(build, " more such setting")); // those are not named, and may differ
}

void find_new_logic(Atlas *atlas, const Reference *reference, size_t first) {
    Inspection *inspection = atlas->inspection;
    Comparison comparison = {0};
    bool is_paired = compare_with_nearest(&comparison, atlas, reference) ||
                     (atlas->has_usual_top && reference->builds.count == 1); // a new `ifdef
    Reporter reporter = {atlas, &comparison, &comparison.pair, .is_unpaired = !is_paired};
    Result *result = inspection->result;
    for (size_t i = first; i < result->findings.count; i++)
        array_push(&reporter.detected, result->findings.items[i]);
    result->findings.count = first;
    report_doubts(&reporter);
    Changes changes = changes_find(&comparison, MOST_PRIOR_FINDINGS);
    if (changes.count) {
        Profile profile;
        profile_run(&profile, atlas->logic, &inspection->controls,
                    &(ProfileOptions){.seed = inspection->options->seed});
        reporter.rarity = rarity_compute(atlas->logic, &inspection->controls, &profile);
        profile_free(&profile);
        atlas->is_extra_gate = comparison.pair.is_synthesized ? NULL : find_extra_gates(&comparison);
    }
    for (size_t i = 0; i < changes.count; i++)
        report_change(&reporter, &changes.items[i]);
    free(atlas->is_extra_gate);
    atlas->is_extra_gate = NULL;
    changes_free(&changes);
    free(reporter.rarity);
    array_free(&reporter.detected);
    comparison_free(&comparison);
}
