// Copies a module's circuit into a flat one, folding whatever its constant inputs decide.
#include "circuit/build.h"
#include "circuit/rebuild.h"

static uint32_t moved_data(const Circuit *flat, Node node) {
    switch (node.op) {
    case OP_BOX:
        return node.data + (uint32_t)flat->boxes.count;
    case OP_GATE:
        return node.data + (uint32_t)flat->gates.count;
    case OP_MEMORY:
        return node.data + (uint32_t)flat->memories.count;
    default:
        return node.data;
    }
}

static void copy_nodes(Circuit *flat, const Circuit *body, const NodeId *inputs, NodeId *copies) {
    IndexArray operands = {0};
    for (NodeId id = 1; id < body->nodes.count; id++) {
        Node node = *circuit_node(body, id);
        if (node.op == OP_CONSTANT) {
            copies[id] = circuit_constant(flat, circuit_constant_bits(body, id), node.width);
        } else if (node.op == OP_INPUT) {
            copies[id] = inputs[node.data] ? inputs[node.data] : circuit_wire(flat, node.width);
        } else if (op_is_pure(node.op)) {
            operands.count = 0;
            for (uint32_t i = 0; i < node.operand_count; i++)
                array_push(&operands, copies[circuit_operand(body, id, i)]);
            copies[id] = circuit_like(flat, node, operands.items);
        } else {
            copies[id] =
                circuit_fresh(flat, node.op, node.width, moved_data(flat, node), NULL, node.operand_count);
        }
    }
    array_free(&operands);
    // Only these can refer to later nodes.
    for (NodeId id = 1; id < body->nodes.count; id++) {
        Node node = *circuit_node(body, id);
        for (uint32_t i = 0; !op_is_pure(node.op) && i < node.operand_count; i++)
            circuit_set_operand(flat, copies[id], i, copies[circuit_operand(body, id, i)]);
    }
}

static void copy_scopes(Circuit *flat, const Circuit *body, uint32_t root, IndexArray *copies) {
    copies->count = 0;
    array_push(copies, root);
    for (size_t i = 1; i < body->scopes.count; i++)
        array_push(copies, (uint32_t)(flat->scopes.count + i - 1));
    for (size_t i = 1; i < body->scopes.count; i++) {
        Scope scope = body->scopes.items[i];
        scope.parent = copies->items[scope.parent];
        array_push(&flat->scopes, scope);
    }
}

static void copy_parts(Circuit *flat, const Circuit *body, const Inlined *inlined) {
    for (size_t i = 0; i < body->signals.count; i++) {
        Signal signal = body->signals.items[i];
        signal.scope = inlined->scopes.items[signal.scope];
        signal.node = inlined->nodes.items[signal.node];
        array_push(&flat->signals, signal);
    }
    for (size_t i = 0; i < body->gates.count; i++) {
        Gate gate = body->gates.items[i];
        gate.scope = inlined->scopes.items[gate.scope];
        gate.first_pin += (uint32_t)flat->pins.count;
        array_push(&flat->gates, gate);
    }
    for (size_t i = 0; i < body->pins.count; i++) {
        Pin pin = body->pins.items[i];
        pin.node = inlined->nodes.items[pin.node];
        array_push(&flat->pins, pin);
    }
    for (size_t i = 0; i < body->boxes.count; i++) {
        Box box = body->boxes.items[i];
        box.scope = inlined->scopes.items[box.scope];
        array_push(&flat->boxes, box);
    }
    array_append(&flat->memories, body->memories.items, body->memories.count);
}

// For tables whose entry 0 stands for none.
static uint32_t moved(uint32_t index, uint32_t first) {
    return index ? first + index : 0;
}

static void copy_statements(Circuit *flat, const Circuit *body, const Inlined *inlined) {
    const NodeId *nodes = inlined->nodes.items;
    uint32_t first = inlined->first_statement;
    uint32_t first_branch = (uint32_t)flat->branches.count - 1;
    for (size_t i = 1; i < body->statements.count; i++) {
        Statement statement = body->statements.items[i];
        statement.scope = inlined->scopes.items[statement.scope];
        statement.parent = moved(statement.parent, first);
        array_push(&flat->statements, statement);
    }
    for (size_t i = 0; i < body->origins.count; i++) {
        Origin origin = body->origins.items[i];
        // A node that folded into one of its operands is not computed by this statement any more.
        if (circuit_op(flat, nodes[origin.node]) == circuit_op(body, origin.node))
            array_push(&flat->origins, {nodes[origin.node], moved(origin.statement, first)});
    }
    for (size_t i = 1; i < body->branches.count; i++) {
        Branch branch = body->branches.items[i];
        array_push(&flat->branches, {moved(branch.parent, first_branch), nodes[branch.condition],
                                     branch.taken, moved(branch.statement, first)});
    }
    for (size_t i = 0; i < body->assignments.count; i++) {
        Assignment assignment = body->assignments.items[i];
        array_push(&flat->assignments,
                   {moved(assignment.statement, first), moved(assignment.branch, first_branch),
                    inlined->first_signal + assignment.signal, nodes[assignment.value]});
    }
}

void circuit_inline(Circuit *flat, const Circuit *body, uint32_t scope, const NodeId *inputs,
                    Inlined *inlined) {
    uint32_t statement = flat->statement;
    flat->statement = 0;
    array_resize(&inlined->nodes, body->nodes.count);
    inlined->first_signal = (uint32_t)flat->signals.count;
    inlined->first_statement = (uint32_t)flat->statements.count - 1;
    copy_nodes(flat, body, inputs, inlined->nodes.items);
    copy_scopes(flat, body, scope, &inlined->scopes);
    copy_parts(flat, body, inlined);
    copy_statements(flat, body, inlined);
    flat->statement = statement;
}

void inlined_free(Inlined *inlined) {
    array_free(&inlined->nodes);
    array_free(&inlined->scopes);
}
