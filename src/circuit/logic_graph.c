#include "circuit/logic_graph.h"

enum { FIRST_TABLE_SIZE = 256 };

void logic_graph_init(LogicGraph *graph) {
    *graph = (LogicGraph){0};
    logic_leaf(graph, LOGIC_CONSTANT);
}

void logic_graph_free(LogicGraph *graph) {
    array_free(&graph->nodes);
    free(graph->table);
    *graph = (LogicGraph){0};
}

Literal logic_leaf(LogicGraph *graph, LogicKind kind) {
    array_push(&graph->nodes, (LogicNode){.kind = kind});
    return literal_of((uint32_t)graph->nodes.count - 1);
}

static size_t first_slot(const LogicGraph *graph, LogicNode node) {
    uint64_t key = ((uint64_t)node.fanins[0] << 32 | node.fanins[1]) * 0x9e3779b97f4a7c15ULL +
                   ((uint64_t)node.fanins[2] << 3 | node.kind) * 0xbf58476d1ce4e5b9ULL;
    return (size_t)(key >> (64 - __builtin_ctzll(graph->table_size)));
}

static void grow_table(LogicGraph *graph) {
    size_t size = FIRST_TABLE_SIZE;
    while (size < 4 * graph->nodes.count)
        size *= 2;
    uint32_t *table = NEW(uint32_t, size);
    free(graph->table);
    graph->table = table;
    graph->table_size = size;
    for (uint32_t index = 0; index < graph->nodes.count; index++) {
        if (graph->nodes.items[index].kind < LOGIC_AND)
            continue;
        size_t slot = first_slot(graph, graph->nodes.items[index]);
        while (table[slot])
            slot = (slot + 1) & (size - 1);
        table[slot] = index;
    }
}

static inline Literal shared(LogicGraph *graph, LogicNode node) {
    if (2 * graph->nodes.count >= graph->table_size)
        grow_table(graph);
    size_t slot = first_slot(graph, node);
    for (; graph->table[slot]; slot = (slot + 1) & (graph->table_size - 1)) {
        const LogicNode *other = &graph->nodes.items[graph->table[slot]];
        if (other->fanins[0] == node.fanins[0] && other->fanins[1] == node.fanins[1] &&
            other->fanins[2] == node.fanins[2] && other->kind == node.kind)
            return literal_of(graph->table[slot]);
    }
    array_push(&graph->nodes, node);
    graph->table[slot] = (uint32_t)graph->nodes.count - 1;
    return literal_of(graph->table[slot]);
}

Literal logic_and(LogicGraph *graph, Literal a, Literal b) {
    Literal low = MIN_OF(a, b);
    Literal high = MAX_OF(a, b);
    if (low == LITERAL_FALSE || low == literal_not(high))
        return LITERAL_FALSE;
    if (low == LITERAL_TRUE || low == high)
        return high;
    return shared(graph, (LogicNode){LOGIC_AND, {low, high}});
}

Literal logic_or(LogicGraph *graph, Literal a, Literal b) {
    return literal_not(logic_and(graph, literal_not(a), literal_not(b)));
}

Literal logic_xor(LogicGraph *graph, Literal a, Literal b) {
    Literal inversion = (a ^ b) & 1;
    Literal low = MIN_OF(a, b) & ~1U;
    Literal high = MAX_OF(a, b) & ~1U;
    if (low == LITERAL_FALSE || low == high)
        return low ^ high ^ inversion;
    return shared(graph, (LogicNode){LOGIC_XOR, {low, high}}) ^ inversion;
}

Literal logic_mux(LogicGraph *graph, Literal select, Literal if_zero, Literal if_one) {
    Literal zero = literal_is_inverted(select) ? if_one : if_zero;
    Literal one = literal_is_inverted(select) ? if_zero : if_one;
    select &= ~1U;
    if (select == LITERAL_FALSE)
        return zero;
    // Within an arm the select is known.
    if (literal_node(zero) == literal_node(select))
        zero &= 1;
    if (literal_node(one) == literal_node(select))
        one = literal_not(one & 1);
    if (zero == one)
        return zero;
    if (zero <= LITERAL_TRUE)
        return logic_and(graph, select, one ^ zero) ^ zero;
    if (one <= LITERAL_TRUE)
        return logic_and(graph, literal_not(select), zero ^ one) ^ one;
    if (zero == literal_not(one))
        return logic_xor(graph, select, zero);
    Literal inversion = zero & 1;
    return shared(graph, (LogicNode){LOGIC_MUX, {select, zero ^ inversion, one ^ inversion}}) ^ inversion;
}

Literal logic_like(LogicGraph *graph, LogicNode model, const Literal *by_node) {
    Literal a = literal_mapped(by_node, model.fanins[0]);
    Literal b = literal_mapped(by_node, model.fanins[1]);
    if (model.kind == LOGIC_AND)
        return logic_and(graph, a, b);
    if (model.kind == LOGIC_XOR)
        return logic_xor(graph, a, b);
    return logic_mux(graph, a, b, literal_mapped(by_node, model.fanins[2]));
}

Literal logic_all(LogicGraph *graph, Literal *literals, size_t count) {
    for (size_t step = 1; step < count; step *= 2)
        for (size_t index = 0; index + step < count; index += 2 * step)
            literals[index] = logic_and(graph, literals[index], literals[index + step]);
    return count ? literals[0] : LITERAL_TRUE;
}
