// Copies a draft depth first, in the order of its ranks. An edge back to a node that is still open closes a
// loop, and is cut there; since the ranks are canonical, so are the cuts.
#include "circuit/logic_draft.h"

#define UNSEEN UINT32_MAX
#define OPEN (UINT32_MAX - 1)

typedef enum {
    PASS_UNTANGLE, // simplifies what the wires hid, and leaves wires only in true loops; needs no ranks
    PASS_CUT,      // cuts those loops with states
    PASS_NUMBER,   // only renumbers
} Pass;

enum { CLOSING_ROUNDS = 16 };

typedef struct {
    const Draft *from;
    Draft to;
    Pass pass;
    uint32_t *rank;
    Literal *copies;
    Map cuts; // from a node to the state that stands for it within its loop
    IndexArray stack;
} Copier;

static void map_state(LogicState *state, const Literal *by_node) {
    state->next = literal_mapped(by_node, state->next);
    state->clock = literal_mapped(by_node, state->clock);
    state->reset = literal_mapped(by_node, state->reset);
    state->reset_value = literal_mapped(by_node, state->reset_value);
}

static void map_literals(IndexArray *literals, const Literal *by_node) {
    for (size_t index = 0; index < literals->count; index++)
        literals->items[index] = literal_mapped(by_node, literals->items[index]);
}

static bool is_wire(const Draft *draft, uint32_t node) {
    return draft->graph.nodes.items[node].kind == LOGIC_FREE && draft_leaf(draft, node)->is_wire;
}

// Follows a chain of wires to its driver. A ring of wires and inverters becomes a state.
static void resolve_chain(Draft *draft, uint32_t wire, Literal *drivers, IndexArray *chain) {
    for (; drivers[wire] == UNSEEN; wire = literal_node(draft_leaf(draft, wire)->state.next)) {
        drivers[wire] = OPEN;
        array_push(chain, wire);
    }
    if (drivers[wire] == OPEN) {
        DraftLeaf *ring = draft_leaf(draft, wire);
        *ring = (DraftLeaf){.state = {.kind = STORAGE_LOOP, .next = ring->state.next, .clock = LITERAL_TRUE}};
        draft->graph.nodes.items[wire].kind = LOGIC_STATE;
        drivers[wire] = literal_of(wire);
    }
    while (chain->count) {
        wire = array_pop(chain);
        if (drivers[wire] == OPEN)
            drivers[wire] = literal_mapped(drivers, draft_leaf(draft, wire)->state.next);
    }
}

static void resolve_wires(Draft *draft) {
    size_t count = draft->graph.nodes.count;
    Literal *drivers = NEW(Literal, count);
    for (uint32_t node = 0; node < count; node++)
        drivers[node] = is_wire(draft, node) ? UNSEEN : literal_of(node);
    IndexArray chain = {0};
    for (uint32_t node = 0; node < count; node++)
        resolve_chain(draft, node, drivers, &chain);
    for (LogicNode *node = draft->graph.nodes.items; node < draft->graph.nodes.items + count; node++)
        for (uint32_t pin = 0; pin < logic_fanin_count(node); pin++)
            node->fanins[pin] = literal_mapped(drivers, node->fanins[pin]);
    for (size_t leaf = 0; leaf < draft->leaves.count; leaf++)
        map_state(&draft->leaves.items[leaf].state, drivers);
    map_literals(&draft->logic->bits, drivers);
    map_literals(&draft->logic->pins, drivers);
    array_free(&chain);
    free(drivers);
}

static void reach(bool *live, IndexArray *pending, Literal literal) {
    if (!live[literal_node(literal)]) {
        live[literal_node(literal)] = true;
        array_push(pending, literal_node(literal));
    }
}

// What some word node needs. Operators leave unused nodes behind, such as an adder's last carry.
static bool *find_live(const Draft *draft) {
    bool *live = NEW(bool, draft->graph.nodes.count);
    IndexArray pending = {0};
    for (size_t index = 0; index < draft->logic->bits.count; index++) {
        reach(live, &pending, draft->logic->bits.items[index]);
        while (pending.count) {
            uint32_t reached = array_pop(&pending);
            const LogicNode *node = &draft->graph.nodes.items[reached];
            for (uint32_t pin = 0; pin < logic_fanin_count(node); pin++)
                reach(live, &pending, node->fanins[pin]);
            if (node->kind == LOGIC_STATE) {
                const LogicState *state = &draft_leaf(draft, reached)->state;
                reach(live, &pending, state->next);
                reach(live, &pending, state->clock);
            }
        }
    }
    array_free(&pending);
    return live;
}

static Literal copied_fanin(Copier *copier, Literal fanin) {
    uint32_t node = literal_node(fanin);
    if (copier->copies[node] != OPEN)
        return literal_mapped(copier->copies, fanin);
    if (map_get(&copier->cuts, node) == MAP_ABSENT) {
        // Like all states, it is given its literals from the old draft, to be mapped at the end.
        DraftLeaf cut = {.state = {.kind = STORAGE_LOOP, .next = literal_of(node), .clock = LITERAL_TRUE}};
        cut.is_wire = copier->to.has_wires = copier->pass == PASS_UNTANGLE;
        map_put(&copier->cuts, node,
                draft_add_leaf(&copier->to, cut.is_wire ? LOGIC_FREE : LOGIC_STATE, cut));
    }
    return map_get(&copier->cuts, node) ^ literal_is_inverted(fanin);
}

static Literal copy_gate(Copier *copier, const LogicNode *node) {
    Literal fanins[3] = {0};
    for (uint32_t pin = 0; pin < logic_fanin_count(node); pin++)
        fanins[pin] = copied_fanin(copier, node->fanins[pin]);
    if (copier->pass != PASS_NUMBER)
        return logic_like(&copier->to.graph,
                          (LogicNode){node->kind, {literal_of(0), literal_of(1), literal_of(2)}}, fanins);
    LogicNode copy = {node->kind, {fanins[0], fanins[1], fanins[2]}};
    if (node->kind != LOGIC_MUX && fanins[0] > fanins[1])
        copy = (LogicNode){node->kind, {fanins[1], fanins[0]}};
    array_push(&copier->to.graph.nodes, copy);
    return literal_of((uint32_t)copier->to.graph.nodes.count - 1);
}

static void copy_cone(Copier *copier, Literal root) {
    if (copier->copies[literal_node(root)] != UNSEEN)
        return;
    array_push(&copier->stack, literal_node(root));
    while (copier->stack.count) {
        uint32_t top = array_last(&copier->stack);
        const LogicNode *node = &copier->from->graph.nodes.items[top];
        copier->copies[top] = OPEN;
        uint32_t first = 0;
        for (uint32_t pin = 0; pin < logic_fanin_count(node); pin++) {
            uint32_t fanin = literal_node(node->fanins[pin]);
            if (copier->copies[fanin] == UNSEEN && (!first || copier->rank[fanin] < copier->rank[first]))
                first = fanin;
        }
        if (first) {
            array_push(&copier->stack, first);
        } else {
            copier->copies[top] = copy_gate(copier, node);
            copier->stack.count--;
        }
    }
}

static void copy_nodes(Copier *copier, const IndexArray *ranked) {
    const Draft *from = copier->from;
    IndexArray leaves = {0};
    for (uint32_t rank = 0; rank < ranked->count; rank++) {
        copier->rank[ranked->items[rank]] = rank;
        if (from->graph.nodes.items[ranked->items[rank]].kind < LOGIC_AND)
            array_push(&leaves, ranked->items[rank]);
    }
    for (LogicKind kind = LOGIC_INPUT; kind < LOGIC_AND; kind++)
        for (size_t index = 0; index < leaves.count; index++)
            if (from->graph.nodes.items[leaves.items[index]].kind == kind)
                copier->copies[leaves.items[index]] =
                    draft_add_leaf(&copier->to, kind, *draft_leaf(from, leaves.items[index]));
    // Whole cones first, so that a gate lies near those that read it.
    for (size_t index = 0; index < leaves.count; index++)
        copy_cone(copier, draft_leaf(from, leaves.items[index])->state.next);
    for (size_t rank = 0; rank < ranked->count; rank++)
        copy_cone(copier, literal_of(ranked->items[rank]));
    array_free(&leaves);
}

static void forget_table(LogicGraph *graph) {
    free(graph->table);
    graph->table = NULL;
    graph->table_size = 0;
}

static void renumber(Draft *draft, Pass pass) {
    size_t count = draft->graph.nodes.count;
    forget_table(&draft->graph);
    bool *live = find_live(draft);
    IndexArray ranked = pass == PASS_UNTANGLE ? (IndexArray){0} : draft_rank(draft, live, pass == PASS_CUT);
    for (uint32_t node = 1; pass == PASS_UNTANGLE && node < count; node++)
        if (live[node])
            array_push(&ranked, node);
    free(live);
    Copier copier = {.from = draft,
                     .to.logic = draft->logic,
                     .pass = pass,
                     .rank = NEW(uint32_t, count),
                     .copies = NEW(Literal, count)};
    for (size_t node = 1; node < count; node++)
        copier.copies[node] = UNSEEN;
    logic_graph_init(&copier.to.graph);
    array_reserve(&copier.to.graph.nodes, ranked.count + 1);
    copy_nodes(&copier, &ranked);
    for (size_t leaf = 0; leaf < copier.to.leaves.count; leaf++)
        map_state(&copier.to.leaves.items[leaf].state, copier.copies);
    map_literals(&draft->logic->bits, copier.copies);
    map_literals(&draft->logic->pins, copier.copies);
    logic_graph_free(&draft->graph);
    array_free(&draft->leaves);
    *draft = copier.to;
    array_free(&ranked);
    array_free(&copier.stack);
    map_free(&copier.cuts);
    free(copier.rank);
    free(copier.copies);
}

// Where a wire stood hides different equal nodes in different source orders. So every gate is turned into a
// wire to a fresh copy of itself, which is simplified and shared. Returns how many that changed.
static size_t close_loops(Draft *draft) {
    LogicGraph *graph = &draft->graph;
    uint32_t count = (uint32_t)graph->nodes.count;
    bool *live = find_live(draft);
    LogicNode *gates = memory_copy(graph->nodes.items, count, sizeof *gates);
    Literal *same = NEW(Literal, count);
    for (uint32_t node = 0; node < count; node++) {
        same[node] = literal_of(node);
        if (gates[node].kind >= LOGIC_AND) {
            graph->nodes.items[node] = (LogicNode){LOGIC_FREE, {0, 0, (uint32_t)draft->leaves.count}};
            array_push(&draft->leaves, (DraftLeaf){.is_wire = true});
        }
    }
    forget_table(graph);
    size_t changes = 0;
    for (uint32_t node = 0; node < count; node++) {
        if (!live[node] || gates[node].kind < LOGIC_AND)
            continue;
        size_t before = graph->nodes.count;
        draft_leaf(draft, node)->state.next = logic_like(graph, gates[node], same);
        changes += graph->nodes.count == before || array_last(&graph->nodes).kind != gates[node].kind;
    }
    free(same);
    free(gates);
    free(live);
    resolve_wires(draft);
    return changes;
}

void draft_order(Draft *draft) {
    if (draft->has_wires) {
        resolve_wires(draft);
        renumber(draft, PASS_UNTANGLE);
    }
    if (draft->has_wires) {
        resolve_wires(draft);
        for (int round = 0; round < CLOSING_ROUNDS && close_loops(draft); round++) {
        }
        renumber(draft, PASS_CUT);
    }
    renumber(draft, PASS_NUMBER);
}
