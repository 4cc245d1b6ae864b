// Copies a draft depth first, in the order of its ranks. An edge back to a node that is still open closes a
// loop, and is cut there; since the ranks are canonical, so are the cuts.
#include "circuit/logic_draft.h"

#define UNSEEN UINT32_MAX
#define OPEN (UINT32_MAX - 1)

typedef struct {
    const Draft *from;
    Draft to;
    bool simplifies; // whether equal nodes and constants may have come to light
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
        map_put(&copier->cuts, node, draft_add_leaf(&copier->to, LOGIC_STATE, cut));
    }
    return map_get(&copier->cuts, node) ^ literal_is_inverted(fanin);
}

static Literal copy_gate(Copier *copier, const LogicNode *node) {
    Literal fanins[3] = {0};
    for (uint32_t pin = 0; pin < logic_fanin_count(node); pin++)
        fanins[pin] = copied_fanin(copier, node->fanins[pin]);
    if (copier->simplifies)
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

static void renumber(Draft *draft, bool simplifies) {
    size_t count = draft->graph.nodes.count;
    free(draft->graph.table);
    draft->graph.table = NULL;
    bool *live = find_live(draft);
    IndexArray ranked = draft_rank(draft, live);
    free(live);
    Copier copier = {.from = draft,
                     .to.logic = draft->logic,
                     .simplifies = simplifies,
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

void draft_order(Draft *draft) {
    if (draft->has_wires) {
        resolve_wires(draft);
        renumber(draft, true);
    }
    renumber(draft, false);
}
