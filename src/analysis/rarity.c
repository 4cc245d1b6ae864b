// A literal that simulation hardly saw gets the larger of two estimates.
//
// Its chance: the product of its fan-ins' chances, as if they were independent. A state that never moved
// counts as a fair coin unless it only delays a signal. That is right for a comparison and for a counter's
// last value.
//
// Its wait: the rarest event that must happen on the easiest way to it, through any number of cycles. That is
// right for a flag which a rare event sets. Waits are settled from the shortest up, as by Dijkstra's
// algorithm.
#include "analysis/rarity.h"

#include <math.h>

#include "analysis/graph.h"

enum {
    TRUSTED_COUNT = 8, // samples
    DELAY_ROUNDS = 4,
};

typedef struct {
    float wait;
    Literal literal;
} Arrival;

typedef struct {
    const Logic *logic;
    const Controls *controls;
    const Profile *profile;
    float *chances, *waits; // by literal, in bits
    ARRAY(Arrival) heap;
    Graph loads; // from a node to the unseen states that take it in
} Estimator;

static bool is_trusted(const Estimator *estimator, Literal literal) {
    return profile_count(estimator->profile, literal) >= TRUSTED_COUNT;
}

static bool is_measured(const Estimator *estimator, uint32_t node) {
    return is_trusted(estimator, literal_of(node)) && is_trusted(estimator, literal_not(literal_of(node)));
}

// The value of an unmeasured node that was hardly seen.
static Literal rare_literal(const Estimator *estimator, uint32_t node) {
    return literal_when(literal_of(node), 2 * estimator->profile->ones[node] < estimator->profile->samples);
}

// Of either of two events that exclude each other.
static float either(float a, float b) {
    float gap = fabsf(a - b);
    return MIN_OF(a, b) - (gap > 24 ? 0 : log2f(1 + exp2f(-gap)));
}

// A literal holds in one of two ways, each a pair of literals that hold together.
static void list_ways(const LogicNode *gate, bool value, Literal ways[2][2]) {
    Literal a = gate->fanins[0];
    Literal b = gate->fanins[1];
    Literal if_one = b;
    Literal if_zero = LITERAL_FALSE;
    if (gate->kind != LOGIC_AND) {
        if_one = gate->kind == LOGIC_XOR ? literal_not(b) : gate->fanins[2];
        if_zero = b;
    }
    ways[0][0] = literal_not(a);
    ways[0][1] = literal_when(if_zero, value);
    ways[1][0] = a;
    ways[1][1] = literal_when(if_one, value);
}

static void compute_gate_chances(Estimator *estimator, uint32_t node) {
    float *chances = estimator->chances;
    for (Literal literal = literal_of(node); literal_node(literal) == node; literal++) {
        Literal ways[2][2];
        list_ways(&estimator->logic->nodes[node], !literal_is_inverted(literal), ways);
        float chance =
            either(chances[ways[0][0]] + chances[ways[0][1]], chances[ways[1][0]] + chances[ways[1][1]]);
        chances[literal] = MIN_OF(MAX_OF(chance, 0), RARITY_NEVER);
    }
}

static void compute_chances(Estimator *estimator, const IndexArray *unmeasured) {
    const Logic *logic = estimator->logic;
    float *chances = estimator->chances;
    for (int round = 0; round < DELAY_ROUNDS; round++) {
        for (size_t index = unmeasured->count; index-- > 0;) {
            uint32_t node = unmeasured->items[index];
            if (node >= logic->first_gate)
                continue;
            Literal rare = rare_literal(estimator, node);
            if (node < logic->first_state &&
                (node >= logic->first_free || estimator->controls->inputs[node].role != INPUT_CLOCK)) {
                // A black box may give anything; X and a reset that is off stay as they are.
                bool is_box = node >= logic->first_free &&
                              circuit_op(logic->circuit, logic->sources[node].node) == OP_BOX;
                chances[rare] = is_box ? 1 : RARITY_NEVER;
                chances[literal_not(rare)] = is_box ? 1 : 0;
            } else if (round && logic->nodes[node].kind == LOGIC_STATE) {
                Literal next = logic_state(logic, node)->next ^ literal_is_inverted(rare);
                chances[rare] = MAX_OF(chances[next], 1);
                chances[literal_not(rare)] = MIN_OF(chances[literal_not(next)], 1);
            } else {
                chances[rare] = chances[literal_not(rare)] = 1;
            }
        }
        for (size_t index = 0; index < unmeasured->count; index++)
            if (unmeasured->items[index] >= logic->first_gate)
                compute_gate_chances(estimator, unmeasured->items[index]);
    }
}

static void offer(Estimator *estimator, Literal literal, float wait) {
    wait = MAX_OF(wait, estimator->chances[literal]);
    if (wait >= estimator->waits[literal])
        return;
    estimator->waits[literal] = wait;
    array_push(&estimator->heap, (Arrival){wait, literal});
    Arrival *heap = estimator->heap.items;
    size_t place = estimator->heap.count - 1;
    for (; place && heap[(place - 1) / 2].wait > wait; place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = (Arrival){wait, literal};
}

static Arrival take_first(Estimator *estimator) {
    Arrival *heap = estimator->heap.items;
    Arrival first = heap[0];
    Arrival last = array_pop(&estimator->heap);
    size_t place = 0;
    for (size_t child = 1; child < estimator->heap.count; place = child, child = 2 * child + 1) {
        child += child + 1 < estimator->heap.count && heap[child + 1].wait < heap[child].wait;
        if (heap[child].wait >= last.wait)
            break;
        heap[place] = heap[child];
    }
    heap[place] = last;
    return first;
}

// The wait for two literals at once.
static float joint_wait(const Estimator *estimator, Literal a, Literal b) {
    float wait = MAX_OF(estimator->waits[a], estimator->waits[b]);
    return MAX_OF(wait, estimator->chances[a] + estimator->chances[b]);
}

static void update(Estimator *estimator, uint32_t node) {
    const Logic *logic = estimator->logic;
    if (is_measured(estimator, node))
        return;
    Literal rare = rare_literal(estimator, node);
    if (node >= logic->first_gate) {
        Literal ways[2][2];
        list_ways(&logic->nodes[node], !literal_is_inverted(rare), ways);
        offer(estimator, rare, joint_wait(estimator, ways[0][0], ways[0][1]));
        offer(estimator, rare, joint_wait(estimator, ways[1][0], ways[1][1]));
    } else if (logic->nodes[node].kind == LOGIC_STATE) {
        const LogicState *state = logic_state(logic, node);
        const float *waits = estimator->waits;
        float clocked = state->kind == STORAGE_REGISTER
                            ? MAX_OF(waits[state->clock], waits[literal_not(state->clock)])
                            : 0;
        offer(estimator, rare, MAX_OF(clocked, waits[state->next ^ literal_is_inverted(rare)]));
        offer(estimator, rare,
              MAX_OF(waits[state->reset], waits[state->reset_value ^ literal_is_inverted(rare)]));
    } else {
        offer(estimator, rare, 0);
    }
}

static void compute_waits(Estimator *estimator, const IndexArray *unmeasured) {
    const Logic *logic = estimator->logic;
    EdgeArray edges = {0};
    for (size_t index = 0; index < unmeasured->count; index++) {
        uint32_t node = unmeasured->items[index];
        estimator->waits[rare_literal(estimator, node)] = RARITY_NEVER;
        if (logic->nodes[node].kind != LOGIC_STATE)
            continue;
        const LogicState *state = logic_state(logic, node);
        Literal inputs[] = {state->next, state->clock, state->reset, state->reset_value};
        for (size_t pin = 0; pin < COUNT_OF(inputs); pin++)
            array_push(&edges, (Edge){literal_node(inputs[pin]), node});
    }
    graph_init(&estimator->loads, logic->node_count, edges.items, edges.count);
    for (size_t index = 0; index < unmeasured->count; index++)
        update(estimator, unmeasured->items[index]);
    while (estimator->heap.count) {
        Arrival arrival = take_first(estimator);
        if (arrival.wait > estimator->waits[arrival.literal])
            continue;
        Neighbours gates;
        gates.items = logic_fanouts(logic, literal_node(arrival.literal), &gates.count);
        Neighbours states = graph_neighbours(&estimator->loads, literal_node(arrival.literal), FANOUT);
        for (uint32_t index = 0; index < gates.count; index++)
            update(estimator, gates.items[index]);
        for (uint32_t index = 0; index < states.count; index++)
            update(estimator, states.items[index]);
    }
    graph_free(&estimator->loads);
    array_free(&edges);
    array_free(&estimator->heap);
}

float *rarity_compute(const Logic *logic, const Controls *controls, const Profile *profile) {
    size_t literal_count = 2 * (size_t)logic->node_count;
    Estimator estimator = {logic, controls, profile, .chances = NEW(float, literal_count),
                           .waits = NEW(float, literal_count)};
    float *waits = estimator.waits;
    waits[LITERAL_FALSE] = estimator.chances[LITERAL_FALSE] = RARITY_NEVER;
    IndexArray unmeasured = {0};
    for (uint32_t node = 1; node < logic->node_count; node++) {
        if (!is_measured(&estimator, node)) {
            array_push(&unmeasured, node);
            continue;
        }
        for (Literal literal = literal_of(node); literal_node(literal) == node; literal++)
            waits[literal] = estimator.chances[literal] =
                -log2f((float)profile_probability(profile, literal));
    }
    compute_chances(&estimator, &unmeasured);
    compute_waits(&estimator, &unmeasured);
    // What was never seen takes at least the cycles that were run, whatever independence suggests.
    for (size_t index = 0; index < unmeasured.count; index++) {
        Literal rare = rare_literal(&estimator, unmeasured.items[index]);
        if (profile_count(profile, rare))
            waits[rare] = -log2f((float)profile_probability(profile, rare));
        else
            waits[rare] = MAX_OF(waits[rare], log2f((float)profile->cycles));
    }
    array_free(&unmeasured);
    free(estimator.chances);
    return waits;
}
