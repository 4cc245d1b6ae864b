// The nodes' storage, and the table that makes equal nodes one.
#include "circuit/store.h"

#include "circuit/build.h"

static NodeId with_origin(Circuit *circuit, NodeId node) {
    Op op = circuit_op(circuit, node);
    if (circuit->statement && op != OP_WIRE && op != OP_SLICE && op != OP_CONCAT)
        array_push(&circuit->origins, {node, circuit->statement});
    return node;
}

static NodeId append_node(Circuit *circuit, Op op, uint32_t width, uint32_t data, const NodeId *operands,
                          size_t count) {
    size_t first = circuit->operands.count;
    if (first + 2 * count > UINT32_MAX)
        memory_exhausted();
    array_push(&circuit->nodes, {op, width, data, (uint32_t)first, (uint32_t)count});
    for (size_t i = 0; i < count; i++)
        array_push(&circuit->operands, operands ? operands[i] : NO_NODE);
    for (uint32_t i = 0, offset = 0; op == OP_CONCAT && i < count; i++) {
        array_push(&circuit->operands, offset);
        offset += circuit_width(circuit, circuit->operands.items[first + i]);
    }
    return (NodeId)circuit->nodes.count - 1;
}

// Nodes with one hash take its successive values, so that a crafted collision cannot merge two of them.
NodeId circuit_shared(Circuit *circuit, Op op, uint32_t width, uint32_t data, const NodeId *operands,
                      size_t count) {
    uint64_t key = hash_mix(op, map_pair(width, data));
    for (size_t i = 0; i < count; i += 2)
        key = hash_mix(key, map_pair(operands[i], i + 1 < count ? operands[i + 1] : 0));
    for (NodeId fresh = (NodeId)circuit->nodes.count;; key++) {
        NodeId id = map_intern(&circuit->equal_nodes, key, fresh);
        if (id == fresh)
            return with_origin(circuit, append_node(circuit, op, width, data, operands, count));
        const Node *node = circuit_node(circuit, id);
        if (node->op == op && node->width == width && node->data == data && node->operand_count == count &&
            memcmp(circuit_operands(circuit, id), operands, count * sizeof *operands) == 0)
            return with_origin(circuit, id);
    }
}

uint64_t *circuit_begin_constant(Circuit *circuit, size_t words) {
    if (circuit->constants.count + words > UINT32_MAX)
        memory_exhausted();
    array_reserve(&circuit->constants, circuit->constants.count + words + 1);
    return memset(circuit->constants.items + circuit->constants.count, 0, (words + 1) * sizeof(uint64_t));
}

NodeId circuit_end_constant(Circuit *circuit, uint32_t width) {
    size_t first = circuit->constants.count;
    uint64_t *bits = circuit->constants.items + first;
    bits_trim(bits, width);
    uint64_t key =
        hash_mix(width, width <= 64 ? bits[0] : hash_bytes(bits, bits_words(width) * sizeof *bits));
    for (NodeId fresh = (NodeId)circuit->nodes.count;; key++) {
        NodeId id = map_intern(&circuit->equal_nodes, key, fresh);
        if (id == fresh) {
            circuit->constants.count += bits_words(width);
            return append_node(circuit, OP_CONSTANT, width, (uint32_t)first, NULL, 0);
        }
        if (circuit_is_constant(circuit, id) && circuit_width(circuit, id) == width &&
            bits_compare(circuit_constant_bits(circuit, id), bits, width) == 0)
            return id;
    }
}

static bool points_into(const void *pointer, const void *items, size_t bytes) {
    return (uintptr_t)pointer - (uintptr_t)items < bytes;
}

NodeId circuit_constant(Circuit *circuit, const uint64_t *bits, uint32_t width) {
    bool is_inside = points_into(bits, circuit->constants.items, circuit->constants.count * sizeof *bits);
    size_t index = is_inside ? (size_t)(bits - circuit->constants.items) : 0;
    uint64_t *room = circuit_begin_constant(circuit, bits_words(width));
    bits_copy(room, 0, is_inside ? circuit->constants.items + index : bits, 0, width);
    return circuit_end_constant(circuit, width);
}

NodeId circuit_number(Circuit *circuit, uint64_t value, uint32_t width) {
    *circuit_begin_constant(circuit, bits_words(width)) = value;
    return circuit_end_constant(circuit, width);
}

NodeId circuit_filled(Circuit *circuit, bool bit, uint32_t width) {
    size_t words = bits_words(width);
    memset(circuit_begin_constant(circuit, words), bit ? 0xff : 0, words * sizeof(uint64_t));
    return circuit_end_constant(circuit, width);
}

NodeId circuit_fresh(Circuit *circuit, Op op, uint32_t width, uint32_t data, const NodeId *operands,
                     size_t count) {
    return with_origin(circuit, append_node(circuit, op, width, data, operands, count));
}

void circuit_set_operand(Circuit *circuit, NodeId node, uint32_t index, NodeId operand) {
    circuit->operands.items[circuit_node(circuit, node)->first_operand + index] = operand;
}

NodeId circuit_wire(Circuit *circuit, uint32_t width) {
    return circuit_fresh(circuit, OP_WIRE, width, 0, NULL, 1);
}

void circuit_drive(Circuit *circuit, NodeId wire, NodeId driver) {
    circuit_set_operand(circuit, wire, 0, driver);
}

NodeId circuit_add_input(Circuit *circuit, Name name, uint32_t width, Span span) {
    NodeId node = circuit_fresh(circuit, OP_INPUT, width, (uint32_t)circuit->ports.count, NULL, 0);
    array_push(&circuit->ports, {.name = name, .direction = PORT_INPUT, .node = node, .span = span});
    return node;
}

void circuit_add_output(Circuit *circuit, Name name, NodeId value, Span span) {
    array_push(&circuit->ports, {.name = name, .direction = PORT_OUTPUT, .node = value, .span = span});
}

NodeId circuit_memory(Circuit *circuit, uint32_t width, Memory memory) {
    array_push(&circuit->memories, memory);
    return circuit_fresh(circuit, OP_MEMORY, width, (uint32_t)circuit->memories.count - 1, NULL, 0);
}

void circuit_set_writes(Circuit *circuit, NodeId memory, const NodeId *writes, size_t count) {
    circuit->nodes.items[memory].first_operand = (uint32_t)circuit->operands.count;
    circuit->nodes.items[memory].operand_count = (uint32_t)count;
    array_append(&circuit->operands, writes, count);
}

NodeId circuit_read(Circuit *circuit, NodeId memory, NodeId address) {
    return circuit_shared(circuit, OP_MEMORY_READ, circuit_width(circuit, memory), 0,
                          (NodeId[]){memory, address}, 2);
}
