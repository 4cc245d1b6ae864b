// No one way of matching suits every delivery, so several are tried, and the proof picks the one that leaves
// the least unexplained.
#include "analysis/compare/comparison.h"

#include "analysis/compare/wiring.h"

enum { MOST_ROUNDS = 24, QUICK_BUDGET = 500000000, BUDGET_PER_NODE = 2000, THOROUGH_FACTOR = 12 };

typedef enum {
    START_PORTS_IN_ORDER, // a rewrite, or the output of synthesis
    START_GATES,          // the same logic, shuffled
    START_PORTS_BY_GATES, // shuffled and partly rewritten
    START_PORTS_BY_PARTS, // shuffled and rewritten
    START_COUNT
} Start;

typedef struct {
    const Pair *pair;
    Wiring gates, parts; // made when first needed
    Literal *given;      // what every matching starts from
    Literal *by_gates;   // the result of START_GATES before it is completed
} Matcher;

static void forget_gates(const Pair *pair, Literal *images) {
    for (uint32_t node = 0; node < pair->nodes.count; node++)
        if (pair_is_gate(pair, node))
            images[node] = UNMATCHED;
}

static void match_by_gates(Matcher *matcher, Literal *images, bool breaks_ties) {
    if (!matcher->gates.first)
        wiring_of_gates(&matcher->gates, matcher->pair);
    match_by_wiring(&matcher->gates, images, breaks_ties);
    forget_gates(matcher->pair, images);
}

static const Wiring *parts_wiring(Matcher *matcher) {
    if (!matcher->parts.first)
        wiring_of_parts(&matcher->parts, matcher->pair);
    return &matcher->parts;
}

// The open parts of the side that has fewer. Old inputs count too, since logic may have been added to any.
static size_t count_open(const Pair *pair, const Literal *images) {
    size_t open[SIDES] = {0};
    for (size_t i = 0; i < pair->members.count; i++)
        open[pair_side(pair, pair->members.items[i])] += images[pair->members.items[i]] == UNMATCHED;
    return MIN_OF(open[SIDE_OLD], open[SIDE_NEW]);
}

typedef enum {
    STEP_FUNCTION,
    STEP_GATES,
    STEP_PARTS,
    STEP_NEIGHBOURS,
    STEP_TIES,
    STEP_PORTS,
    STEP_COUNT
} Step;

// The surest step that gets anywhere, again and again.
static void complete(Matcher *matcher, Literal *images) {
    const Pair *pair = matcher->pair;
    size_t open = count_open(pair, images);
    for (unsigned round = 0, step = 0; open && step < STEP_COUNT && round < MOST_ROUNDS;) {
        if (step == STEP_FUNCTION)
            match_by_function(pair, images);
        else if ((step == STEP_GATES || step == STEP_TIES) && !pair->is_synthesized)
            match_by_gates(matcher, images, step == STEP_TIES);
        else if (step == STEP_PARTS || step == STEP_TIES)
            match_by_wiring(parts_wiring(matcher), images, step == STEP_TIES);
        else if (step == STEP_NEIGHBOURS)
            match_by_neighbours(parts_wiring(matcher), images);
        else if (step == STEP_PORTS)
            match_in_order(pair, images, NULL, &pair->ports);
        size_t left = count_open(pair, images);
        bool starts_again = left < open && step != STEP_FUNCTION;
        round += starts_again;
        step = starts_again ? STEP_FUNCTION : step + 1;
        open = left;
    }
}

static void keep_only_ports(const Pair *pair, Literal *images) {
    for (size_t i = 0; i < pair->members.count; i++)
        if (pair->parts.items[pair->members.items[i]].kind != PART_INPUT &&
            images[pair->members.items[i]] > LITERAL_TRUE)
            images[pair->members.items[i]] = UNMATCHED;
}

static Literal *match_from(Matcher *matcher, Start start) {
    const Pair *pair = matcher->pair;
    Literal *images = memory_copy(matcher->given, pair->nodes.count, sizeof(Literal));
    if (start == START_PORTS_IN_ORDER) {
        match_in_order(pair, images, NULL, &pair->ports);
    } else if (start == START_GATES) {
        match_by_gates(matcher, images, true);
        matcher->by_gates = memory_copy(images, pair->nodes.count, sizeof(Literal));
    } else {
        if (start == START_PORTS_BY_GATES)
            memcpy(images, matcher->by_gates, pair->nodes.count * sizeof(Literal));
        else
            match_by_wiring(parts_wiring(matcher), images, true);
        keep_only_ports(pair, images);
    }
    complete(matcher, images);
    if (pair->is_synthesized)
        match_constants(pair, images, true);
    return images;
}

static uint64_t quick_budget(const Pair *pair) {
    return QUICK_BUDGET + BUDGET_PER_NODE * pair->nodes.count;
}

static void keep_better_proof(Proof *best, const Pair *pair, const Literal *images) {
    Proof proof;
    proof_init(&proof, pair, images, quick_budget(pair));
    if (best->images && proof.cost >= best->cost) {
        proof_free(&proof);
        return;
    }
    proof_free(best);
    *best = proof;
}

// Proofs cost the most, so they go to the most promising matching first.
static void find_best_proof(Matcher *matcher, Proof *best) {
    const Pair *pair = matcher->pair;
    Literal *matchings[START_COUNT] = {0};
    size_t estimates[START_COUNT] = {0};
    bool is_proven[START_COUNT] = {0};
    for (Start start = 0; start < START_COUNT && (!best->images || best->cost); start++) {
        matchings[start] = match_from(matcher, start);
        estimates[start] = proof_estimate(pair, matchings[start]);
        for (Start earlier = 0; earlier < start; earlier++)
            is_proven[start] |=
                memcmp(matchings[start], matchings[earlier], pair->nodes.count * sizeof(Literal)) == 0;
        if (!estimates[start] && !is_proven[start])
            keep_better_proof(best, pair, matchings[start]);
        is_proven[start] |= !estimates[start];
    }
    while (!best->images || best->cost) {
        Start next = START_COUNT;
        for (Start start = 0; start < START_COUNT; start++)
            if (!is_proven[start] && (next == START_COUNT || estimates[start] < estimates[next]))
                next = start;
        if (next == START_COUNT || (best->images && estimates[next] >= best->cost))
            break;
        keep_better_proof(best, pair, matchings[next]);
        is_proven[next] = true;
    }
    for (Start start = 0; start < START_COUNT; start++)
        free(matchings[start]);
}

static void decide_the_rest(Proof *proof, const Pair *pair) {
    Proof quick = *proof;
    forget_gates(pair, quick.images);
    proof_init(proof, pair, quick.images, THOROUGH_FACTOR * quick_budget(pair));
    proof_free(&quick);
}

// ---- The new logic ----

// Whether each matched fan-in of the gate is one of its partner's.
static bool is_wired_alike(const Pair *pair, const Literal *images, uint32_t node) {
    const LogicNode *gate = &pair->nodes.items[node];
    const LogicNode *partner = &pair->nodes.items[literal_node(images[node])];
    for (uint32_t i = 0; i < logic_fanin_count(gate); i++) {
        bool is_found = images[literal_node(gate->fanins[i])] == UNMATCHED;
        for (uint32_t j = 0; j < logic_fanin_count(partner) && !is_found; j++)
            is_found = (i == j || gate->kind != LOGIC_MUX) &&
                       images[literal_node(partner->fanins[j])] != UNMATCHED &&
                       literal_mapped(images, gate->fanins[i]) == literal_mapped(images, partner->fanins[j]);
        if (!is_found)
            return false;
    }
    return true;
}

static void mark_new_logic(Comparison *comparison, Matcher *matcher) {
    const Pair *pair = &comparison->pair;
    const Proof *proof = &comparison->proof;
    bool *is_involved = NEW(bool, pair->nodes.count);
    for (uint32_t node = pair->first[SIDE_NEW]; node < pair->nodes.count; node++) {
        const PairPart *part = &pair->parts.items[node];
        comparison->is_new[node] = part->kind && proof->images[node] == UNMATCHED;
        for (uint32_t pin = part->first_pin; pin < part->first_pin + part->pin_count; pin++)
            is_involved[literal_node(pair->pins.items[pin])] |=
                comparison->is_new[node] || proof->verdicts[pin] == PINS_DIFFER;
    }
    Literal *images = memory_copy(proof->images, pair->nodes.count, sizeof(Literal));
    if (!matcher->gates.first)
        wiring_of_gates(&matcher->gates, pair);
    match_by_wiring(&matcher->gates, images, false);
    for (uint32_t node = (uint32_t)pair->nodes.count; node-- > pair->first[SIDE_NEW];) {
        const LogicNode *gate = &pair->nodes.items[node];
        if (!is_involved[node] || !pair_is_gate(pair, node) || proof->images[node] != UNMATCHED)
            continue;
        comparison->is_carrier[node] = images[node] != UNMATCHED && is_wired_alike(pair, images, node);
        comparison->is_new[node] = !comparison->is_carrier[node];
        for (uint32_t i = 0; i < logic_fanin_count(gate); i++)
            is_involved[literal_node(gate->fanins[i])] = true;
    }
    free(images);
    free(is_involved);
}

void comparison_init(Comparison *comparison, const Logic *old_logic, const Logic *new_logic,
                     bool is_synthesized) {
    *comparison = (Comparison){0};
    pair_init(&comparison->pair, old_logic, new_logic, is_synthesized);
    Matcher matcher = {&comparison->pair, .given = images_new(&comparison->pair)};
    if (is_synthesized)
        match_constants(matcher.pair, matcher.given, false);
    find_best_proof(&matcher, &comparison->proof);
    if (comparison->proof.undecided)
        decide_the_rest(&comparison->proof, &comparison->pair);
    comparison->is_new = NEW(bool, comparison->pair.nodes.count);
    comparison->is_carrier = NEW(bool, comparison->pair.nodes.count);
    if (comparison->proof.cost)
        mark_new_logic(comparison, &matcher);
    if (!is_synthesized && new_logic->circuit->gates.count)
        comparison_mark_idle_logic(comparison);
    wiring_free(&matcher.gates);
    wiring_free(&matcher.parts);
    free(matcher.given);
    free(matcher.by_gates);
}

void comparison_free(Comparison *comparison) {
    pair_free(&comparison->pair);
    proof_free(&comparison->proof);
    free(comparison->is_new);
    free(comparison->is_carrier);
}
