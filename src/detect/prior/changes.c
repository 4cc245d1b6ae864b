#include "detect/prior/changes.h"

#include "analysis/graph.h"

bool comparison_is_victim(const Comparison *comparison, uint32_t node) {
    return pair_side(&comparison->pair, node) == SIDE_NEW &&
           proof_verdict(&comparison->proof, &comparison->pair, node) == PINS_DIFFER;
}

static bool is_changed_logic(const Comparison *comparison, uint32_t node) {
    return comparison->is_new[node] || comparison->is_carrier[node];
}

static void join(EdgeArray *edges, uint32_t a, uint32_t b) {
    array_push(edges, {a, b});
    array_push(edges, {b, a});
}

// A change takes in what it is wired to, and the other bits of its registers and ports.
static EdgeArray gather_joints(const Comparison *comparison, const bool *is_member) {
    const Pair *pair = &comparison->pair;
    EdgeArray edges = {0};
    Map first_bits = {0};
    for (uint32_t node = pair->first[SIDE_NEW]; node < pair->nodes.count; node++) {
        uint32_t count = 0;
        const Literal *inputs = pair_inputs(pair, node, &count);
        const PairPart *part = &pair->parts.items[node];
        for (uint32_t i = 0; i < count && is_member[node]; i++)
            if (is_changed_logic(comparison, literal_node(inputs[i])))
                join(&edges, node, literal_node(inputs[i]));
        if (is_member[node] && part->kind)
            join(&edges, node,
                 map_intern(&first_bits, map_pair(part->kind == PART_OUTPUT, part->source.node), node));
    }
    map_free(&first_bits);
    return edges;
}

static int compare_changes(const void *left, const void *right) {
    const Change *a = left;
    const Change *b = right;
    return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(a->items[0], b->items[0]);
}

Changes changes_find(const Comparison *comparison, size_t most) {
    const Pair *pair = &comparison->pair;
    uint32_t count = (uint32_t)pair->nodes.count;
    bool *is_member = NEW(bool, count);
    for (uint32_t node = pair->first[SIDE_NEW]; node < count; node++)
        is_member[node] = is_changed_logic(comparison, node) || comparison_is_victim(comparison, node);
    EdgeArray edges = gather_joints(comparison, is_member);
    Graph graph;
    graph_init(&graph, count, edges.items, edges.count);
    uint32_t *groups = NEW(uint32_t, count);
    uint32_t *change_of = NEW(uint32_t, graph_groups(&graph, groups)); // 1 + its place
    Changes changes = {0};
    for (uint32_t node = pair->first[SIDE_NEW]; node < count; node++)
        if (is_member[node] && pair->parts.items[node].kind != PART_INPUT && !change_of[groups[node]]) {
            array_push(&changes, {0});
            change_of[groups[node]] = (uint32_t)changes.count;
        }
    for (uint32_t node = pair->first[SIDE_NEW]; node < count; node++)
        if (is_member[node] && change_of[groups[node]])
            array_push(&changes.items[change_of[groups[node]] - 1], node);
    array_sort(&changes, compare_changes);
    while (changes.count > most) {
        Change rest = array_pop(&changes);
        array_append(&changes.items[most - 1], rest.items, rest.count);
        array_free(&rest);
    }
    if (changes.count)
        indices_sort_unique(&array_last(&changes));
    free(change_of);
    free(groups);
    graph_free(&graph);
    array_free(&edges);
    free(is_member);
    return changes;
}

void changes_free(Changes *changes) {
    for (size_t i = 0; i < changes->count; i++)
        array_free(&changes->items[i]);
    array_free(changes);
}

// Simulates the change with a literal made false, or LITERAL_FALSE for none. Returns the lanes that differ.
static uint64_t differing_lanes(const Comparison *comparison, const Change *change, uint64_t *values,
                                Literal held) {
    const Pair *pair = &comparison->pair;
    uint64_t own = values[literal_node(held)];
    values[literal_node(held)] = -(uint64_t)literal_is_inverted(held);
    for (size_t i = 0; i < change->count; i++)
        if (pair_is_gate(pair, change->items[i]) && change->items[i] != literal_node(held))
            values[change->items[i]] = gate_word(&pair->nodes.items[change->items[i]], values);
    uint64_t lanes = 0;
    for (size_t i = 0; i < change->count; i++) {
        const PairPart *part = &pair->parts.items[change->items[i]];
        for (uint32_t pin = 0; pin < part->pin_count; pin++)
            if (comparison->proof.verdicts[part->first_pin + pin] == PINS_DIFFER)
                lanes |= pin_difference(pair, comparison->proof.images, values, change->items[i], pin);
    }
    values[literal_node(held)] = own;
    return lanes;
}

size_t change_find_trigger(const Comparison *comparison, const Change *change, const IndexArray *candidates) {
    const Pair *pair = &comparison->pair;
    const WordArray *patterns = &comparison->proof.patterns;
    uint64_t *values = NEW(uint64_t, pair->nodes.count);
    bool *has_failed = NEW(bool, candidates->count);
    bool has_differed = false;
    for (size_t first = 0; first < patterns->count; first += pair->members.count) {
        for (size_t i = 0; i < pair->members.count; i++)
            values[pair->members.items[i]] = patterns->items[first + i];
        pair_simulate(pair, values);
        if (!differing_lanes(comparison, change, values, LITERAL_FALSE))
            continue;
        has_differed = true;
        for (size_t i = 0; i < candidates->count; i++)
            has_failed[i] =
                has_failed[i] || differing_lanes(comparison, change, values, candidates->items[i]);
    }
    size_t found = has_differed ? 0 : candidates->count;
    while (found < candidates->count && has_failed[found])
        found++;
    free(has_failed);
    free(values);
    return found;
}

// What is known of a node while the trigger is held false.
typedef enum { HELD_VARIES, HELD_FALSE, HELD_TRUE } Held;

static Held held_value(const uint8_t *held, Literal literal) {
    Held value = held[literal_node(literal)];
    return value && literal_is_inverted(literal) ? HELD_FALSE + HELD_TRUE - value : value;
}

static Held held_gate(const uint8_t *held, const LogicNode *gate) {
    Held a = held_value(held, gate->fanins[0]);
    Held b = held_value(held, gate->fanins[1]);
    if (gate->kind == LOGIC_MUX)
        return a ? held_value(held, gate->fanins[a == HELD_TRUE ? 2 : 1]) : HELD_VARIES;
    if (gate->kind == LOGIC_AND && (a == HELD_FALSE || b == HELD_FALSE))
        return HELD_FALSE;
    if (!a || !b)
        return HELD_VARIES;
    return gate->kind == LOGIC_AND || a != b ? HELD_TRUE : HELD_FALSE;
}

void change_drop_host_gates(Comparison *comparison, const Change *change, Literal trigger) {
    const Pair *pair = &comparison->pair;
    uint8_t *held = NEW(uint8_t, pair->nodes.count);
    bool *is_needed = NEW(bool, pair->nodes.count);
    held[literal_node(trigger)] = literal_is_inverted(trigger) ? HELD_TRUE : HELD_FALSE;
    for (const uint32_t *node = change->items; node < change->items + change->count; node++) {
        uint32_t count = 0;
        const Literal *pins = pair_inputs(pair, *node, &count);
        if (pair_is_gate(pair, *node) && !held[*node])
            held[*node] = (uint8_t)held_gate(held, &pair->nodes.items[*node]);
        for (uint32_t pin = 0; pin < count && comparison_is_victim(comparison, *node); pin++)
            is_needed[literal_node(pins[pin])] = true;
    }
    for (size_t i = change->count; i-- > 0;) {
        uint32_t node = change->items[i];
        const LogicNode *gate = &pair->nodes.items[node];
        if (!is_needed[node] || held[node] || !pair_is_gate(pair, node))
            continue;
        Held select = gate->kind == LOGIC_MUX ? held_value(held, gate->fanins[0]) : HELD_VARIES;
        bool is_steered = false;
        for (uint32_t pin = 0; pin < logic_fanin_count(gate); pin++) {
            is_steered |= held[literal_node(gate->fanins[pin])];
            is_needed[literal_node(gate->fanins[pin])] |= !select || pin == (select == HELD_TRUE ? 2 : 1);
        }
        comparison->is_new[node] &= is_steered;
        comparison->is_carrier[node] = !comparison->is_new[node];
    }
    free(held);
    free(is_needed);
}
