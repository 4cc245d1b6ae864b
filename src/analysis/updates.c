#include "analysis/updates.h"

enum { LARGEST_TREE = 1024, CONDITION_DEPTH = 4, OWN_VALUE_DEPTH = 8, OWN_VALUE_STEPS = 64 };

typedef enum { FROM_SELF = 1, FROM_OTHERS = 2 } BitSource;

NodeId updates_stepped(const Running *running, NodeId sum, NodeId *step) {
    const Circuit *circuit = &running->circuit;
    Op op = circuit_op(circuit, sum);
    for (uint32_t side = 0; side < (op == OP_ADD ? 2U : op == OP_SUBTRACT); side++) {
        NodeId base = running_base(running, circuit_operand(circuit, sum, side));
        *step = circuit_operand(circuit, sum, !side);
        NodeId event = running_base(running, *step);
        bool is_bit = circuit_op(circuit, *step) == OP_CONCAT &&
                      circuit_part_offset(circuit, *step, 1) == 1 && circuit_op(circuit, event) != OP_CONCAT;
        if (circuit_op(circuit, base) == OP_REGISTER && circuit_width(circuit, base) > 1 &&
            (circuit_is_constant(circuit, *step) || is_bit))
            return base;
    }
    return NO_NODE;
}

// Where a small expression takes its bits from. What is too deep or too wide counts as other signals.
static unsigned sources_of(const Circuit *circuit, NodeId id, NodeId self, unsigned depth, unsigned steps) {
    Node node = *circuit_node(circuit, id);
    if (id == self)
        return FROM_SELF;
    if (node.op == OP_CONSTANT)
        return 0;
    if (!op_is_pure(node.op) || !depth || steps < node.operand_count)
        return FROM_OTHERS;
    unsigned sources = 0;
    for (uint32_t i = 0; i < node.operand_count; i++)
        sources |= sources_of(circuit, circuit_operand(circuit, id, i), self, depth - 1,
                              node.op == OP_XOR ? steps : steps / node.operand_count);
    return sources;
}

static void add_leaf(const Running *running, Arms *arms, NodeId leaf, NodeId self) {
    const Circuit *circuit = &running->circuit;
    NodeId step = NO_NODE;
    if (leaf == self) {
        arms->holds = true;
    } else if (self && updates_stepped(running, leaf, &step) == self) {
        arms->counts = true;
    } else {
        unsigned sources =
            self ? sources_of(circuit, leaf, self, OWN_VALUE_DEPTH, OWN_VALUE_STEPS) : FROM_OTHERS;
        bool is_xor = circuit_op(circuit, running_base(running, leaf)) == OP_XOR;
        arms->stirs |= sources == FROM_SELF && is_xor;
        arms->computes |= (sources & FROM_SELF) && (sources != FROM_SELF || !is_xor);
        arms->loads += (sources & FROM_OTHERS) != 0;
    }
}

typedef struct {
    Updates *updates;
    const NodeId *becomes;
    NodeId self;
    Arms arms;
    Map constants;
} TreeWalk;

static void reach(TreeWalk *walk, NodeId node) {
    const Circuit *circuit = &walk->updates->running->circuit;
    if (!circuit_is_constant(circuit, node) && walk->becomes && walk->becomes[node])
        node = walk->becomes[node];
    if (circuit_is_constant(circuit, node))
        map_put(&walk->constants, node, 0);
    else
        vertex_set_add(&walk->updates->tree, node);
}

static void reach_parts(TreeWalk *walk, NodeId concat) {
    const Circuit *circuit = &walk->updates->running->circuit;
    for (uint32_t i = 0; i < circuit_node(circuit, concat)->operand_count; i++) {
        NodeId part = circuit_operand(circuit, concat, i);
        bool is_own =
            circuit_op(circuit, part) == OP_SLICE && circuit_operand(circuit, part, 0) == walk->self;
        bool moves = is_own && circuit_node(circuit, part)->data != circuit_part_offset(circuit, concat, i);
        walk->arms.shifts |= moves;
        if (!moves && !circuit_is_constant(circuit, part))
            reach(walk, part);
    }
}

static void visit(TreeWalk *walk, NodeId id) {
    const Running *running = walk->updates->running;
    Node node = *circuit_node(&running->circuit, id);
    bool is_choice = node.op == OP_MUX || (node.width == 1 && (node.op == OP_AND || node.op == OP_OR));
    // One-bit logic is followed only while it belongs to this tree alone.
    if (is_choice && node.op != OP_MUX && walk->updates->tree.members.count > 1 &&
        graph_neighbours(&running->graph, id, FANOUT).count > 1)
        is_choice = false;
    walk->arms.choices += is_choice;
    if (node.op == OP_CONCAT)
        reach_parts(walk, id);
    else if (is_choice || node.op == OP_SLICE || node.op == OP_WIRE)
        for (uint32_t i = node.op == OP_MUX; i < node.operand_count; i++)
            reach(walk, circuit_operand(&running->circuit, id, i));
    else
        add_leaf(running, &walk->arms, id, walk->self);
}

Arms updates_walk(Updates *updates, NodeId root, NodeId self, const NodeId *becomes) {
    TreeWalk walk = {.updates = updates, .becomes = becomes, .self = self};
    const IndexArray *members = &updates->tree.members;
    vertex_set_clear(&updates->tree);
    reach(&walk, root);
    for (size_t at = 0; at < members->count && members->count <= LARGEST_TREE; at++)
        visit(&walk, members->items[at]);
    walk.arms.constants = (uint32_t)walk.constants.count;
    map_free(&walk.constants);
    if (members->count <= LARGEST_TREE)
        return walk.arms;
    vertex_set_clear(&updates->tree);
    return (Arms){.is_too_large = true};
}

// Widens the tree by the last few levels of its conditions and leaves.
static void add_conditions(Updates *updates) {
    const Running *running = updates->running;
    const IndexArray *members = &updates->tree.members;
    size_t at = 0;
    for (unsigned depth = 0; depth < CONDITION_DEPTH && members->count <= LARGEST_TREE; depth++) {
        for (size_t end = members->count; at < end; at++) {
            Neighbours operands = graph_neighbours(&running->graph, members->items[at], FANIN);
            bool is_operator = op_is_pure(circuit_op(&running->circuit, members->items[at]));
            for (uint32_t i = 0; is_operator && operands.count <= LARGEST_TREE && i < operands.count; i++)
                vertex_set_add(&updates->tree, operands.items[i]);
        }
    }
}

void updates_init(Updates *updates, const Running *running) {
    uint32_t count = running->graph.count;
    *updates = (Updates){.running = running, .arms = NEW(Arms, count)};
    vertex_set_init(&updates->tree, count);
    EdgeArray edges = {0};
    for (NodeId id = 1; id < count; id++) {
        if (circuit_op(&running->circuit, id) != OP_REGISTER)
            continue;
        updates->arms[id] =
            updates_walk(updates, circuit_operand(&running->circuit, id, STATE_NEXT), id, NULL);
        const Arms *arms = &updates->arms[id];
        // Only a register that reads itself needs its conditions looked at again under an assumed value.
        if (arms->holds || arms->counts || arms->shifts || arms->stirs || arms->computes ||
            arms->constants > 1 || circuit_width(&running->circuit, id) == 1)
            add_conditions(updates);
        IndexArray *members = &updates->tree.members;
        indices_sort_unique(members);
        for (size_t i = 0; i < members->count; i++)
            if (op_is_pure(circuit_op(&running->circuit, members->items[i])))
                array_push(&edges, {members->items[i], id});
    }
    graph_init(&updates->inputs, count, edges.items, edges.count);
    array_free(&edges);
}

void updates_free(Updates *updates) {
    graph_free(&updates->inputs);
    vertex_set_free(&updates->tree);
    free(updates->arms);
}
