// Gates can be added that change no value: their trigger cannot hold, or nothing reads them. Rewriting leaves
// such gates too, but only among signals that met in the old design. So the sign of an addition is an idle
// gate that depends on a set of parts on which no old gate depends; or, if it is a wide gate of a netlist, no
// idle old gate.
#include "analysis/compare/comparison.h"

enum { SKETCH_LANES = 16, RANDOM_WORDS = 4, SEEN_BOTH = 3, MANY_TAPS = 8 };

// The greatest hash of a set's members, under each of several hash functions. Equal sets have equal sketches.
typedef struct {
    uint16_t lanes[SKETCH_LANES];
} Sketch;

static Sketch *sketch_supports(const Pair *pair, const Literal *images) {
    Sketch *sketches = NEW(Sketch, pair->nodes.count);
    for (uint32_t node = 1; node < pair->nodes.count; node++) {
        const LogicNode *gate = &pair->nodes.items[node];
        uint32_t identity = images[node] == UNMATCHED ? node : literal_node(images[node]);
        for (size_t lane = 0; lane < SKETCH_LANES; lane++) {
            uint16_t *own = &sketches[node].lanes[lane];
            *own = pair->parts.items[node].kind ? (uint16_t)hash_mix(identity, lane) : 0;
            for (uint32_t i = 0; i < logic_fanin_count(gate); i++)
                *own = MAX_OF(*own, sketches[literal_node(gate->fanins[i])].lanes[lane]);
        }
    }
    return sketches;
}

static bool is_constant_gate(const Comparison *comparison, uint32_t node) {
    return pair_is_gate(&comparison->pair, node) && comparison->proof.images[node] <= LITERAL_TRUE;
}

static bool is_own_gate(const Comparison *comparison, uint32_t node) {
    return is_constant_gate(comparison, node) ||
           (pair_is_gate(&comparison->pair, node) && comparison->proof.images[node] == UNMATCHED);
}

// The constant gates that a varying gate or a part reads, and the gates of a netlist that nothing reads.
static IndexArray find_idle_ends(const Comparison *comparison) {
    const Pair *pair = &comparison->pair;
    IndexArray ends = {0};
    bool *is_read = NEW(bool, pair->nodes.count);
    for (uint32_t node = pair->first[SIDE_NEW]; node < pair->nodes.count; node++) {
        uint32_t count = 0;
        const Literal *inputs = pair_inputs(pair, node, &count);
        for (uint32_t i = 0; i < count; i++) {
            is_read[literal_node(inputs[i])] = true;
            if (is_constant_gate(comparison, literal_node(inputs[i])) && !is_constant_gate(comparison, node))
                array_push(&ends, literal_node(inputs[i]));
        }
    }
    const Logic *logic = pair->logics[SIDE_NEW];
    for (const Pin *pin = logic->circuit->pins.items;
         pin < logic->circuit->pins.items + logic->circuit->pins.count; pin++) {
        uint32_t node =
            pin->is_output && pin->node ? comparison_node(comparison, *logic_bits(logic, pin->node)) : 0;
        if (pair_is_gate(pair, node) && !is_read[node])
            array_push(&ends, node);
    }
    free(is_read);
    return ends;
}

static void mark_idle_cones(Comparison *comparison, bool *is_idle) {
    const Pair *pair = &comparison->pair;
    for (uint32_t node = pair->first[SIDE_NEW]; node < pair->nodes.count; node++)
        for (uint32_t i = 0; i < logic_fanin_count(&pair->nodes.items[node]); i++)
            comparison->is_new[node] |= is_idle[literal_node(pair->nodes.items[node].fanins[i])];
    for (uint32_t node = (uint32_t)pair->nodes.count; node-- > pair->first[SIDE_NEW];) {
        comparison->is_new[node] |= is_idle[node];
        for (uint32_t i = 0; is_idle[node] && i < logic_fanin_count(&pair->nodes.items[node]); i++) {
            uint32_t fanin = literal_node(pair->nodes.items[node].fanins[i]);
            is_idle[fanin] |= is_own_gate(comparison, fanin);
        }
    }
}

// By node: whether random patterns never change it, or nothing reads it.
static bool *find_quiet_nodes(const Pair *pair) {
    uint64_t *values = NEW(uint64_t, pair->nodes.count);
    uint8_t *seen = NEW(uint8_t, pair->nodes.count); // a bit for each value
    for (uint64_t word = 0; word < RANDOM_WORDS; word++) {
        for (size_t i = 0; i < pair->members.count; i++)
            values[pair->members.items[i]] = random_patterns(pair->members.items[i], word);
        pair_simulate(pair, values);
        for (uint32_t node = 0; node < pair->nodes.count; node++)
            seen[node] |= (values[node] != 0) + 2 * (~values[node] != 0);
    }
    bool *is_quiet = NEW(bool, pair->nodes.count);
    memset(is_quiet, true, pair->nodes.count);
    for (uint32_t node = 0; node < pair->nodes.count; node++) {
        uint32_t count = 0;
        const Literal *inputs = pair_inputs(pair, node, &count);
        for (uint32_t i = 0; i < count; i++)
            is_quiet[literal_node(inputs[i])] = seen[literal_node(inputs[i])] != SEEN_BOTH;
    }
    free(values);
    free(seen);
    return is_quiet;
}

// By node: the old signals that it gathers through gates that have no old value, up to MANY_TAPS.
static uint8_t *count_taps(const Comparison *comparison) {
    const Pair *pair = &comparison->pair;
    uint8_t *taps = NEW(uint8_t, pair->nodes.count);
    for (uint32_t node = pair->first[SIDE_NEW]; node < pair->nodes.count; node++) {
        const LogicNode *gate = &pair->nodes.items[node];
        taps[node] = !is_own_gate(comparison, node);
        for (uint32_t i = 0; i < logic_fanin_count(gate) && is_own_gate(comparison, node); i++)
            taps[node] = (uint8_t)MIN_OF(taps[node] + taps[literal_node(gate->fanins[i])], MANY_TAPS);
    }
    return taps;
}

void comparison_mark_idle_logic(Comparison *comparison) {
    const Pair *pair = &comparison->pair;
    IndexArray ends = find_idle_ends(comparison);
    if (!ends.count)
        return;
    Sketch *sketches = sketch_supports(pair, comparison->proof.images);
    bool *is_quiet = find_quiet_nodes(pair);
    uint8_t *taps = count_taps(comparison);
    Map old_supports = {0}; // -> whether a quiet gate has it
    for (uint32_t node = 0; node < pair->first[SIDE_NEW]; node++) {
        uint64_t support = hash_bytes(&sketches[node], sizeof(Sketch));
        map_put(&old_supports, support, map_intern(&old_supports, support, false) | is_quiet[node]);
    }
    bool *is_idle = NEW(bool, pair->nodes.count);
    for (const uint32_t *end = ends.items; end < ends.items + ends.count; end++) {
        uint32_t was_quiet = map_get(&old_supports, hash_bytes(&sketches[*end], sizeof(Sketch)));
        bool is_wide = taps[*end] == MANY_TAPS && pair->logics[SIDE_NEW]->circuit->gates.count;
        is_idle[*end] = is_own_gate(comparison, *end) && (was_quiet == MAP_ABSENT || (!was_quiet && is_wide));
    }
    mark_idle_cones(comparison, is_idle);
    free(is_idle);
    free(is_quiet);
    free(taps);
    map_free(&old_supports);
    free(sketches);
    array_free(&ends);
}
