// An old and a new design in one array of nodes, and the ways to match their parts without names.
//
// A part is anything but a gate: a bit of a port, a stored bit, a memory, a black box. Its value is a leaf
// for the gates, and its pins are all that it takes in. Once parts are matched, the designs behave alike if
// matched parts have equal pins. So matching may guess as it likes: a wrong guess shows as a difference, and
// cannot hide one.
#pragma once

#include "circuit/logic.h"

typedef enum { SIDE_OLD, SIDE_NEW, SIDES } Side;

typedef enum {
    PART_NONE,
    PART_SHARED,
    PART_INPUT,
    PART_OUTPUT,
    PART_STATE,
    PART_MEMORY,
    PART_READ,
    PART_BOX,
    PART_BOX_BIT
} PartKind;

// The NEXT of a latch says when it holds, so its CLOCK is left out.
enum { STATE_PIN_NEXT, STATE_PIN_CLOCK, STATE_PIN_CLEAR, STATE_PIN_SET };

typedef struct {
    PartKind kind;   // PART_NONE for a gate
    uint32_t label;  // parts with different labels never match
    uint32_t detail; // the width of its word and its place there: a hint for states, and binding for ports
    uint32_t first_pin, pin_count;
    WordBit source;
    uint32_t port; // of an input or output
} PairPart;

#define UNMATCHED UINT32_MAX

// Node 0 is the constant, and UNKNOWN_NODE stands for every undriven net, and every X that synthesis may
// choose. The old nodes follow the shared ones, and the new nodes come last. Gates come after their fan-ins.
enum { UNKNOWN_NODE = 1 };

typedef struct {
    const Logic *logics[SIDES];
    bool is_synthesized; // the new design is a netlist made from the old one's RTL
    ARRAY(LogicNode) nodes;
    ARRAY(PairPart) parts; // by node
    IndexArray pins;
    uint32_t first[SIDES]; // the node that stands for node 0 of that side's logic
    IndexArray members;    // the nodes of all parts but the shared ones, rising
    IndexArray ports;      // the nodes of their bits, in declared order
} Pair;

void pair_init(Pair *pair, const Logic *old_logic, const Logic *new_logic, bool is_synthesized);
void pair_free(Pair *pair);

static inline Side pair_side(const Pair *pair, uint32_t node) {
    return node >= pair->first[SIDE_NEW] ? SIDE_NEW : SIDE_OLD;
}

static inline bool pair_is_gate(const Pair *pair, uint32_t node) {
    return pair->nodes.items[node].kind >= LOGIC_AND;
}

// The fan-ins of a gate, or the pins of a part.
static inline const Literal *pair_inputs(const Pair *pair, uint32_t node, uint32_t *count) {
    bool is_gate = pair_is_gate(pair, node);
    *count = is_gate ? logic_fanin_count(&pair->nodes.items[node]) : pair->parts.items[node].pin_count;
    return is_gate ? pair->nodes.items[node].fanins : pair->pins.items + pair->parts.items[node].first_pin;
}

// 64 patterns at once.
static inline uint64_t pattern_word(const uint64_t *values, Literal literal) {
    return values[literal_node(literal)] ^ -(uint64_t)literal_is_inverted(literal);
}

static inline uint64_t gate_word(const LogicNode *gate, const uint64_t *values) {
    uint64_t a = pattern_word(values, gate->fanins[0]);
    uint64_t b = pattern_word(values, gate->fanins[1]);
    if (gate->kind == LOGIC_MUX)
        return (~a & b) | (a & pattern_word(values, gate->fanins[2]));
    return gate->kind == LOGIC_AND ? a & b : a ^ b;
}

// Random patterns that follow from the key. Of every four words, one has few ones and one has few zeros.
uint64_t random_patterns(uint64_t key, uint64_t word);
// Gives the parts random values, by node, which are the same for parts that are matched.
void pair_draw_values(const Pair *pair, const Literal *images, uint64_t *values, uint64_t word);
// Gives the gates their values, by node, from those of the parts.
void pair_simulate(const Pair *pair, uint64_t *values);
// The nodes that the pins of these parts depend on, rising; it stops at parts and includes them.
IndexArray pair_cone(const Pair *pair, const IndexArray *parts);

// ---- Matching ----

// By node: the old literal that it stands for, or UNMATCHED. A matched old node stands for itself, or for an
// old one before it. At first only the constant and the shared nodes are matched.
Literal *images_new(const Pair *pair);

// Matches each old node with the new one of its colour, where each is the only one. Keeps in `nodes` those
// whose colour is still on both sides, and returns the number of such colours.
size_t match_unique_colours(const Pair *pair, Literal *images, const uint64_t *colours, IndexArray *nodes);
// Matches the first open old node of each colour with the first new one, and so on. Without `colours`, label
// and detail stand for them.
void match_in_order(const Pair *pair, Literal *images, const uint64_t *colours, const IndexArray *nodes);
// Matches states that are proven to keep their first value with that constant. If `is_lenient`, it takes only
// old states, and also those whose first value is left open, as synthesis does.
void match_constants(const Pair *pair, Literal *images, bool is_lenient);
// Matches parts whose pins compute the same from what is matched.
void match_by_function(const Pair *pair, Literal *images);
