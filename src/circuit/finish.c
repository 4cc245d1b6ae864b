// Finishes a circuit by building it again, operands first, with each wire replaced by its driver.
//
// A bus whose bits feed one another looks like a loop until its slices are traced to the parts that drive
// them, so slices are traced first. A node that is met again while its operands are still being built lies
// on a loop, and gets a wire to stand in for it.
#include "circuit/build.h"
#include "circuit/rebuild.h"

typedef enum { UNSEEN, OPEN, BUILT } Progress;

typedef struct {
    NodeId node;
    NodeId alias; // the old node that it merely stands for, if any
    uint32_t next_operand;
} Visit;

typedef struct {
    Circuit *old;
    Circuit new;
    IndexArray copies; // by old node; for an open one, the wire that stands in for it, if any
    ARRAY(uint8_t) progress;
    ARRAY(Visit) stack;
    IndexArray unconnected; // old nodes whose copies still lack their operands
    IndexArray operands;
} Finisher;

static NodeId driver_of(const Circuit *circuit, NodeId node) {
    return circuit_op(circuit, node) == OP_WIRE ? circuit_operand(circuit, node, 0) : NO_NODE;
}

// Points each wire straight at the end of its chain. A ring of wires is left without a driver.
static void shorten_wires(Circuit *circuit) {
    uint8_t *progress = NEW(uint8_t, circuit->nodes.count);
    IndexArray chain = {0};
    for (NodeId start = 1; start < circuit->nodes.count; start++) {
        NodeId end = start;
        for (; driver_of(circuit, end) && progress[end] == UNSEEN; end = driver_of(circuit, end)) {
            progress[end] = OPEN;
            array_push(&chain, end);
        }
        if (progress[end] == OPEN)
            circuit_drive(circuit, end, NO_NODE);
        else if (driver_of(circuit, end))
            end = driver_of(circuit, end);
        while (chain.count) {
            NodeId wire = array_pop(&chain);
            progress[wire] = BUILT;
            if (wire != end)
                circuit_drive(circuit, wire, end);
        }
    }
    array_free(&chain);
    free(progress);
}

static NodeId alias_of(Finisher *finisher, NodeId id) {
    Circuit *old = finisher->old;
    Node node = *circuit_node(old, id);
    if (node.op != OP_SLICE)
        return driver_of(old, id);
    NodeId source = driver_of(old, circuit_operand(old, id, 0));
    if (circuit_op(old, source) != OP_CONCAT && circuit_op(old, source) != OP_SLICE)
        return NO_NODE;
    NodeId alias = circuit_slice(old, source, node.data, node.width);
    array_resize(&finisher->copies, old->nodes.count);
    array_resize(&finisher->progress, old->nodes.count);
    return alias;
}

static bool cuts_loops(Op op) {
    return op_is_storage(op) || op == OP_MEMORY || op == OP_BOX;
}

static void open_node(Finisher *finisher, NodeId id) {
    Node node = *circuit_node(finisher->old, id);
    if (finisher->progress.items[id] == OPEN && !finisher->copies.items[id])
        finisher->copies.items[id] = circuit_wire(&finisher->new, node.width);
    if (finisher->progress.items[id] != UNSEEN)
        return;
    if (cuts_loops(node.op)) {
        finisher->copies.items[id] =
            circuit_fresh(&finisher->new, node.op, node.width, node.data, NULL, node.operand_count);
        finisher->progress.items[id] = BUILT;
        array_push(&finisher->unconnected, id);
    } else {
        finisher->progress.items[id] = OPEN;
        array_push(&finisher->stack, {.node = id, .alias = alias_of(finisher, id)});
    }
}

static NodeId build_node(Finisher *finisher, Visit visit) {
    const Circuit *old = finisher->old;
    Node node = *circuit_node(old, visit.node);
    if (visit.alias)
        return finisher->copies.items[visit.alias];
    if (node.op == OP_CONSTANT)
        return circuit_constant(&finisher->new, circuit_constant_bits(old, visit.node), node.width);
    if (node.op == OP_WIRE)
        return circuit_fresh(&finisher->new, OP_UNDRIVEN, node.width, 0, NULL, 0);
    finisher->operands.count = 0;
    for (uint32_t i = 0; i < node.operand_count; i++)
        array_push(&finisher->operands, finisher->copies.items[circuit_operand(old, visit.node, i)]);
    if (op_is_pure(node.op))
        return circuit_like(&finisher->new, node, finisher->operands.items);
    return circuit_fresh(&finisher->new, node.op, node.width, node.data, finisher->operands.items,
                         node.operand_count);
}

static void close_node(Finisher *finisher, Visit visit) {
    NodeId copy = build_node(finisher, visit);
    NodeId stand_in = finisher->copies.items[visit.node];
    if (stand_in == copy) {
        finisher->new.nodes.items[copy].op = OP_UNDRIVEN;
        finisher->new.nodes.items[copy].operand_count = 0;
    } else if (stand_in) {
        circuit_drive(&finisher->new, stand_in, copy);
    }
    finisher->copies.items[visit.node] = copy;
    finisher->progress.items[visit.node] = BUILT;
}

static NodeId copy_of(Finisher *finisher, NodeId root) {
    open_node(finisher, root);
    while (finisher->stack.count) {
        Visit *visit = &array_last(&finisher->stack);
        uint32_t count = visit->alias ? 1 : circuit_node(finisher->old, visit->node)->operand_count;
        if (visit->next_operand == count) {
            close_node(finisher, array_pop(&finisher->stack));
        } else {
            uint32_t index = visit->next_operand++;
            open_node(finisher,
                      visit->alias ? visit->alias : circuit_operand(finisher->old, visit->node, index));
        }
    }
    return finisher->copies.items[root];
}

static void copy_roots(Finisher *finisher) {
    Circuit *old = finisher->old;
    for (size_t i = 0; i < old->ports.count; i++)
        old->ports.items[i].node = copy_of(finisher, old->ports.items[i].node);
    for (size_t i = 0; i < old->pins.count; i++)
        old->pins.items[i].node = copy_of(finisher, old->pins.items[i].node);
    for (size_t i = 0; i < old->signals.count; i++)
        old->signals.items[i].node = copy_of(finisher, old->signals.items[i].node);
    for (size_t i = 0; i < old->branches.count; i++)
        old->branches.items[i].condition = copy_of(finisher, old->branches.items[i].condition);
    for (size_t i = 0; i < old->assignments.count; i++)
        old->assignments.items[i].value = copy_of(finisher, old->assignments.items[i].value);
    for (NodeId id = 1; id < old->nodes.count; id++)
        if (circuit_op(old, id) == OP_BOX)
            copy_of(finisher, id);
    for (size_t i = 0; i < finisher->unconnected.count; i++) {
        NodeId id = finisher->unconnected.items[i];
        for (uint32_t index = 0; index < circuit_node(old, id)->operand_count; index++) {
            NodeId operand = copy_of(finisher, circuit_operand(old, id, index));
            circuit_set_operand(&finisher->new, finisher->copies.items[id], index, operand);
        }
    }
}

static int compare_origins(const void *left, const void *right) {
    const Origin *a = left;
    const Origin *b = right;
    return COMPARE(map_pair(a->node, a->statement), map_pair(b->node, b->statement));
}

static void move_origins(const Finisher *finisher) {
    Circuit *old = finisher->old;
    Origin *origins = old->origins.items;
    size_t kept = 0;
    for (size_t i = 0; i < old->origins.count; i++) {
        NodeId copy = finisher->copies.items[origins[i].node];
        if (circuit_op(&finisher->new, copy) == circuit_op(old, origins[i].node))
            origins[kept++] = (Origin){copy, origins[i].statement};
    }
    old->origins.count = kept;
    array_sort(&old->origins, compare_origins);
    old->origins.count = 0;
    for (size_t i = 0; i < kept; i++)
        if (!old->origins.count || compare_origins(&array_last(&old->origins), &origins[i]) != 0)
            origins[old->origins.count++] = origins[i];
}

static void swap_graphs(Circuit *a, Circuit *b) {
    Circuit kept = *a;
    a->nodes = b->nodes;
    a->operands = b->operands;
    a->constants = b->constants;
    a->equal_nodes = b->equal_nodes;
    b->nodes = kept.nodes;
    b->operands = kept.operands;
    b->constants = kept.constants;
    b->equal_nodes = kept.equal_nodes;
}

void circuit_finish(Circuit *circuit) {
    Finisher finisher = {.old = circuit};
    circuit->statement = 0;
    shorten_wires(circuit);
    circuit_init(&finisher.new, circuit->module);
    map_reserve(&finisher.new.equal_nodes, circuit->equal_nodes.count);
    array_resize(&finisher.copies, circuit->nodes.count);
    array_resize(&finisher.progress, circuit->nodes.count);
    finisher.progress.items[NO_NODE] = BUILT;
    copy_roots(&finisher);
    move_origins(&finisher);
    swap_graphs(circuit, &finisher.new);
    circuit_free(&finisher.new);
    array_free(&finisher.copies);
    array_free(&finisher.progress);
    array_free(&finisher.stack);
    array_free(&finisher.unconnected);
    array_free(&finisher.operands);
}
