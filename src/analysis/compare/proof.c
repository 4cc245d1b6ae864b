// SAT sweeping. Both designs are built into one hashed graph over the matched parts. A new gate that is not
// there yet is checked against the old ones that simulate like it, so equal logic merges from the inputs
// forwards and each question stays small. The pins of matched parts are then mostly the same literal.
#include "analysis/compare/proof.h"

#include "analysis/sat.h"
#include "base/random.h"

enum {
    RANDOM_WORDS = 12,
    GATE_CONFLICTS = 300,
    WORK_PER_PIN_CONFLICT = 500000,
    TRIES = 4,
    MOST_KEPT_WORDS = 24,
    QUESTIONS_PER_SOLVER = 200,
    SIMULATION_WORK = 5,
    LANES = 64
};

typedef struct {
    const Pair *pair;
    Proof *proof;
    LogicGraph graph;
    uint32_t old_size; // the nodes of the graph below this are the old design's
    Literal *literals; // by node of the pair: its literal in the graph
    Literal *unknown;  // by old node: when it is X. NULL unless synthesis was free to choose there.
    Sat *sat;
    uint32_t questions;
    uint64_t work, budget; // half of it is kept for the pins
    Random random;

    // By node of the pair.
    uint64_t *values, *signatures; // the latter of the value or its inverse, whichever starts with 0
    bool *phases, *reads_new_part;
    uint32_t *next_alike; // the next old node with the same first signature
    uint32_t *first_alike;
} Prover;

// The pin of the part's image that this one is compared with.
static Literal partner_pin(const Pair *pair, const Literal *images, uint32_t part, uint32_t pin) {
    uint32_t count = 0;
    const Literal *pins = pair_inputs(pair, literal_node(images[part]), &count);
    return pin < count ? pins[pin] : LITERAL_FALSE;
}

// Whether the part is to be compared with its image.
static bool has_partner(const Literal *images, uint32_t part) {
    return images[part] != UNMATCHED && images[part] > LITERAL_TRUE && literal_node(images[part]) != part;
}

static bool is_loose_end(const Pair *pair, const Literal *images, uint32_t part) {
    PartKind kind = pair->parts.items[part].kind;
    return images[part] == UNMATCHED &&
           (pair_side(pair, part) == SIDE_NEW ? kind != PART_INPUT : kind == PART_OUTPUT);
}

// ---- Simulation ----

uint64_t pin_difference(const Pair *pair, const Literal *images, const uint64_t *values, uint32_t part,
                        uint32_t pin) {
    return pattern_word(values, pair->pins.items[pair->parts.items[part].first_pin + pin]) ^
           pattern_word(values, partner_pin(pair, images, part, pin));
}

size_t proof_estimate(const Pair *pair, const Literal *images) {
    uint64_t *values = NEW(uint64_t, pair->nodes.count);
    bool *differs = NEW(bool, pair->members.count);
    for (uint64_t word = 0; word < RANDOM_WORDS; word++) {
        pair_draw_values(pair, images, values, word);
        pair_simulate(pair, values);
        for (size_t i = 0; i < pair->members.count; i++) {
            uint32_t part = pair->members.items[i];
            for (uint32_t pin = 0; pin < pair->parts.items[part].pin_count && has_partner(images, part);
                 pin++)
                differs[i] |= pin_difference(pair, images, values, part, pin) != 0;
        }
    }
    size_t cost = 0;
    for (size_t i = 0; i < pair->members.count; i++)
        cost += differs[i] || is_loose_end(pair, images, pair->members.items[i]);
    free(values);
    free(differs);
    return cost;
}

static void keep_patterns(Prover *prover) {
    const IndexArray *members = &prover->pair->members;
    WordArray *patterns = &prover->proof->patterns;
    for (size_t i = 0; i < members->count && patterns->count < MOST_KEPT_WORDS * members->count; i++)
        array_push(patterns, prover->values[members->items[i]]);
}

// Simulates the values of the parts. Pins that then differ need no question, unless the old one may be X.
static void learn_from_values(Prover *prover) {
    const Pair *pair = prover->pair;
    Proof *proof = prover->proof;
    pair_simulate(pair, prover->values);
    for (uint32_t node = 0; node < pair->nodes.count; node++)
        prover->signatures[node] =
            (prover->signatures[node] ^ prover->signatures[node] >> 32) * 0x9e3779b97f4a7c15ULL +
            (prover->values[node] ^ -(uint64_t)prover->phases[node]);
    bool is_telling = false;
    for (size_t i = 0; i < pair->members.count; i++) {
        uint32_t part = pair->members.items[i];
        for (uint32_t pin = 0; pin < pair->parts.items[part].pin_count && has_partner(proof->images, part);
             pin++) {
            uint8_t *verdict = &proof->verdicts[pair->parts.items[part].first_pin + pin];
            bool may_be_unknown =
                prover->unknown && prover->unknown[literal_node(partner_pin(pair, proof->images, part, pin))];
            if (*verdict == PINS_EQUAL && !may_be_unknown &&
                pin_difference(pair, proof->images, prover->values, part, pin)) {
                *verdict = PINS_DIFFER;
                is_telling = true;
            }
        }
    }
    if (is_telling)
        keep_patterns(prover);
    prover->work += SIMULATION_WORK * (pair->nodes.count + pair->pins.count);
}

// The solver's pattern in the first lane, and in each of the others with a few parts flipped.
static void learn_from_model(Prover *prover) {
    const Pair *pair = prover->pair;
    uint64_t word = random_word(&prover->random);
    for (uint32_t node = 1; node < pair->nodes.count; node++) {
        if (!pair->parts.items[node].kind)
            continue;
        Literal literal = prover->literals[node];
        uint64_t noise = literal <= LITERAL_TRUE ? 0 : hash_mix(literal, word);
        uint64_t flip = noise ? (1ULL << noise % LANES) & ~1ULL : 0;
        bool is_solved = literal <= LITERAL_TRUE || sat_knows(prover->sat, literal_node(literal));
        prover->values[node] = is_solved ? -(uint64_t)sat_value(prover->sat, literal) ^ flip : noise;
    }
    learn_from_values(prover);
}

// ---- Questions ----

// A solver slows down with all that it was asked before, so it is replaced now and then.
static SatAnswer ask(Prover *prover, Literal question, uint32_t conflicts) {
    if (question == LITERAL_FALSE)
        return SAT_IMPOSSIBLE;
    if (++prover->questions % QUESTIONS_PER_SOLVER == 0) {
        sat_free(prover->sat);
        prover->sat = sat_new(&prover->graph);
    }
    uint64_t before = sat_work(prover->sat);
    SatAnswer answer = sat_solve(prover->sat, &question, 1, conflicts);
    prover->work += sat_work(prover->sat) - before;
    if (answer == SAT_POSSIBLE)
        learn_from_model(prover);
    return answer;
}

static void merge_with_old(Prover *prover, uint32_t node) {
    unsigned tries = 0;
    for (uint32_t old = prover->first_alike[node]; old != MAP_ABSENT && tries < TRIES;
         old = prover->next_alike[old]) {
        prover->work++;
        if (prover->signatures[old] != prover->signatures[node])
            continue;
        Literal candidate = prover->literals[old] ^ (prover->phases[old] != prover->phases[node]);
        SatAnswer answer =
            ask(prover, logic_xor(&prover->graph, candidate, prover->literals[node]), GATE_CONFLICTS);
        if (answer == SAT_IMPOSSIBLE)
            prover->literals[node] = candidate;
        tries += answer == SAT_POSSIBLE ? 1 : TRIES;
    }
}

static Literal unknown_of_gate(Prover *prover, const LogicNode *gate) {
    LogicGraph *graph = &prover->graph;
    Literal unknown[3];
    Literal value[3];
    for (size_t i = 0; i < COUNT_OF(unknown); i++) {
        unknown[i] = prover->unknown[literal_node(gate->fanins[i])];
        value[i] = literal_mapped(prover->literals, gate->fanins[i]);
    }
    if (!unknown[0] && !unknown[1] && !unknown[2])
        return LITERAL_FALSE;
    if (gate->kind == LOGIC_XOR)
        return logic_or(graph, unknown[0], unknown[1]);
    if (gate->kind == LOGIC_MUX)
        return logic_or(graph, unknown[0], logic_mux(graph, value[0], unknown[1], unknown[2]));
    return logic_or(graph, logic_and(graph, unknown[0], logic_or(graph, unknown[1], value[1])),
                    logic_and(graph, unknown[1], value[0]));
}

static void build_old(Prover *prover) {
    const Pair *pair = prover->pair;
    const Literal *images = prover->proof->images;
    for (int are_images = 1; are_images >= 0; are_images--)
        for (uint32_t node = 1; node < pair->first[SIDE_NEW]; node++) {
            bool is_image = images[node] == UNMATCHED || images[node] == literal_of(node);
            if (pair->parts.items[node].kind && is_image == are_images)
                prover->literals[node] = is_image ? logic_leaf(&prover->graph, LOGIC_FREE)
                                                  : literal_mapped(prover->literals, images[node]);
        }
    for (uint32_t node = 1; node < pair->first[SIDE_NEW]; node++)
        if (pair_is_gate(pair, node))
            prover->literals[node] = logic_like(&prover->graph, pair->nodes.items[node], prover->literals);
    prover->old_size = (uint32_t)prover->graph.nodes.count;
    if (!pair->is_synthesized)
        return;
    prover->unknown = NEW(Literal, pair->first[SIDE_NEW]);
    prover->unknown[UNKNOWN_NODE] = LITERAL_TRUE;
    for (uint32_t node = 1; node < pair->first[SIDE_NEW]; node++)
        if (pair_is_gate(pair, node))
            prover->unknown[node] = unknown_of_gate(prover, &pair->nodes.items[node]);
}

static void sort_into_classes(Prover *prover) {
    const Pair *pair = prover->pair;
    for (uint64_t word = 0; word < RANDOM_WORDS; word++) {
        pair_draw_values(pair, prover->proof->images, prover->values, word);
        if (word == 0) {
            pair_simulate(pair, prover->values);
            for (uint32_t node = 0; node < pair->nodes.count; node++)
                prover->phases[node] = prover->values[node] & 1;
        }
        learn_from_values(prover);
    }
    Map first_of_class = {0};
    for (uint32_t node = pair->first[SIDE_NEW]; node-- > 0;)
        if (!node || prover->literals[node] > LITERAL_TRUE) {
            prover->next_alike[node] = map_get(&first_of_class, prover->signatures[node]);
            map_put(&first_of_class, prover->signatures[node], node);
        }
    for (uint32_t node = pair->first[SIDE_NEW]; node < pair->nodes.count; node++)
        prover->first_alike[node] = map_get(&first_of_class, prover->signatures[node]);
    map_free(&first_of_class);
}

static void sweep_new(Prover *prover) {
    const Pair *pair = prover->pair;
    const Literal *images = prover->proof->images;
    for (uint32_t node = pair->first[SIDE_NEW]; node < pair->nodes.count; node++)
        if (pair->parts.items[node].kind) {
            prover->reads_new_part[node] = images[node] == UNMATCHED;
            prover->literals[node] = images[node] == UNMATCHED
                                         ? logic_leaf(&prover->graph, LOGIC_FREE)
                                         : literal_mapped(prover->literals, images[node]);
        }
    for (uint32_t node = pair->first[SIDE_NEW]; node < pair->nodes.count; node++) {
        const LogicNode *gate = &pair->nodes.items[node];
        if (!pair_is_gate(pair, node))
            continue;
        prover->literals[node] = logic_like(&prover->graph, *gate, prover->literals);
        if (literal_node(prover->literals[node]) < prover->old_size)
            continue;
        for (uint32_t i = 0; i < logic_fanin_count(gate); i++)
            prover->reads_new_part[node] |= prover->reads_new_part[literal_node(gate->fanins[i])];
        if (!prover->reads_new_part[node] && prover->work < prover->budget / 2)
            merge_with_old(prover, node);
    }
}

static PinVerdict judge_pin(Prover *prover, Literal own, Literal partner) {
    LogicGraph *graph = &prover->graph;
    Literal differs =
        logic_xor(graph, literal_mapped(prover->literals, own), literal_mapped(prover->literals, partner));
    if (prover->unknown)
        differs = logic_and(graph, differs, literal_not(prover->unknown[literal_node(partner)]));
    if (differs != LITERAL_FALSE && prover->work > prover->budget)
        return PINS_UNDECIDED;
    SatAnswer answer = ask(prover, differs, (uint32_t)(prover->budget / WORK_PER_PIN_CONFLICT));
    if (answer == SAT_UNKNOWN)
        return PINS_UNDECIDED;
    return answer == SAT_POSSIBLE ? PINS_DIFFER : PINS_EQUAL;
}

static void judge_parts(Prover *prover) {
    const Pair *pair = prover->pair;
    Proof *proof = prover->proof;
    for (size_t i = 0; i < pair->members.count; i++) {
        uint32_t node = pair->members.items[i];
        const PairPart *part = &pair->parts.items[node];
        for (uint32_t pin = 0; pin < part->pin_count && has_partner(proof->images, node); pin++)
            if (proof->verdicts[part->first_pin + pin] == PINS_EQUAL)
                proof->verdicts[part->first_pin + pin] =
                    (uint8_t)judge_pin(prover, pair->pins.items[part->first_pin + pin],
                                       partner_pin(pair, proof->images, node, pin));
        if (has_partner(proof->images, node) &&
            part->pin_count < pair->parts.items[literal_node(proof->images[node])].pin_count &&
            part->pin_count)
            proof->verdicts[part->first_pin] = PINS_DIFFER;
        proof->cost +=
            is_loose_end(pair, proof->images, node) || proof_verdict(proof, pair, node) != PINS_EQUAL;
        proof->undecided += proof_verdict(proof, pair, node) == PINS_UNDECIDED;
    }
}

// A state that takes in the very same as an old one is a copy of it. Returns whether there was one.
static bool match_copies(Prover *prover) {
    const Pair *pair = prover->pair;
    Literal *images = prover->proof->images;
    Map by_pins = {0};
    bool is_found = false;
    for (int are_matched = 1; are_matched >= 0; are_matched--)
        for (size_t i = 0; i < pair->members.count; i++) {
            uint32_t node = pair->members.items[i];
            const PairPart *part = &pair->parts.items[node];
            if (part->kind <= PART_OUTPUT || (images[node] != UNMATCHED) != are_matched)
                continue;
            uint64_t key = part->label;
            for (uint32_t pin = 0; pin < part->pin_count; pin++)
                key =
                    hash_mix(key, literal_mapped(prover->literals, pair->pins.items[part->first_pin + pin]));
            if (are_matched) {
                map_intern(&by_pins, key, images[node]);
            } else if (map_get(&by_pins, key) != MAP_ABSENT) {
                images[node] = map_get(&by_pins, key);
                is_found = true;
            }
        }
    map_free(&by_pins);
    return is_found;
}

static void set_gate_images(const Prover *prover) {
    const Pair *pair = prover->pair;
    Literal *images = prover->proof->images;
    Literal *old_literals = NEW(Literal, prover->old_size); // by node of the graph
    bool *is_shared = NEW(bool, prover->old_size);
    for (uint32_t node = pair->first[SIDE_NEW]; node-- > 0;)
        if (pair_is_gate(pair, node) || images[node] == literal_of(node) || images[node] == UNMATCHED)
            old_literals[literal_node(prover->literals[node])] =
                literal_of(node) ^ literal_is_inverted(prover->literals[node]);
    for (uint32_t node = (uint32_t)pair->nodes.count; node-- > 0;) {
        uint32_t merged = literal_node(prover->literals[node]);
        if (merged >= prover->old_size)
            continue;
        is_shared[merged] |= pair_side(pair, node) == SIDE_NEW;
        if (pair_is_gate(pair, node) && is_shared[merged])
            images[node] = literal_mapped(old_literals, prover->literals[node]);
    }
    free(old_literals);
    free(is_shared);
}

// False if it matched further parts, and must start again.
static bool prove(Proof *proof, const Pair *pair, uint64_t budget, bool may_match) {
    size_t count = pair->nodes.count;
    Arena arena = {0};
    Prover prover = {pair,
                     proof,
                     .budget = budget,
                     .literals = ARENA_NEW(&arena, Literal, count),
                     .values = ARENA_NEW(&arena, uint64_t, count),
                     .signatures = ARENA_NEW(&arena, uint64_t, count),
                     .phases = ARENA_NEW(&arena, bool, count),
                     .reads_new_part = ARENA_NEW(&arena, bool, count),
                     .next_alike = ARENA_NEW(&arena, uint32_t, count),
                     .first_alike = ARENA_NEW(&arena, uint32_t, count)};
    memset(proof->verdicts, PINS_EQUAL, pair->pins.count);
    proof->patterns.count = 0;
    logic_graph_init(&prover.graph);
    prover.sat = sat_new(&prover.graph);
    build_old(&prover);
    sort_into_classes(&prover);
    sweep_new(&prover);
    bool is_final = !may_match || !match_copies(&prover);
    if (is_final) {
        judge_parts(&prover);
        set_gate_images(&prover);
    }
    sat_free(prover.sat);
    logic_graph_free(&prover.graph);
    free(prover.unknown);
    arena_free(&arena);
    return is_final;
}

void proof_init(Proof *proof, const Pair *pair, const Literal *images, uint64_t budget) {
    enum { MOST_RESTARTS = 4 };
    *proof = (Proof){memory_copy(images, pair->nodes.count, sizeof(Literal)),
                     .verdicts = NEW(uint8_t, pair->pins.count)};
    for (unsigned restarts = 0; !prove(proof, pair, budget, restarts < MOST_RESTARTS);)
        restarts++;
}

void proof_free(Proof *proof) {
    free(proof->images);
    free(proof->verdicts);
    array_free(&proof->patterns);
}

PinVerdict proof_verdict(const Proof *proof, const Pair *pair, uint32_t part) {
    const uint8_t *verdicts = proof->verdicts + pair->parts.items[part].first_pin;
    uint32_t count = pair->parts.items[part].pin_count;
    if (memchr(verdicts, PINS_DIFFER, count))
        return PINS_DIFFER;
    return memchr(verdicts, PINS_UNDECIDED, count) ? PINS_UNDECIDED : PINS_EQUAL;
}
