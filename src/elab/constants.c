// Constants, and their x and z bits, on the way into and out of circuits.
#include "circuit/build.h"
#include "elab/evaluator.h"
#include "verilog/number.h"

// Beyond any index, and small enough to multiply by a width.
static const int64_t LARGEST_INTEGER = (int64_t)1 << 33;

const Literal *literal_of(Elaborator *elab, const SyntaxNode *number) {
    uint32_t index = map_intern(&elab->literal_of_text, number->name, (uint32_t)elab->literals.count);
    if (index == elab->literals.count) {
        Number decoded = number_decode(&elab->arena, elab_text(elab, number->name));
        Literal literal = {
            {type_vector(elab, decoded.width, decoded.is_signed), decoded.value, decoded.unknown},
            decoded.is_fill ||
                (!decoded.is_sized && decoded.unknown && bits_get(decoded.unknown, decoded.width - 1))};
        elab->has_z |= strpbrk(elab_text(elab, number->name), "z?") != NULL;
        array_push(&elab->literals, arena_copy(&elab->arena, &literal, 1, sizeof literal));
    }
    return elab->literals.items[index];
}

Evaluator constant_evaluator(Elaborator *elab, Namespace *space, Frame *frame) {
    if (frame)
        frame->circuit = &elab->scratch;
    return (Evaluator){.elab = elab, .circuit = &elab->scratch, .space = space, .frame = frame};
}

Constant constant_evaluate(Elaborator *elab, Namespace *space, const SyntaxNode *node, const Type *type) {
    Frame frame = {0};
    Evaluator evaluator = constant_evaluator(elab, space, &frame);
    type = type ? type : type_of(&evaluator, node);
    if (!type->width)
        elab_fail(elab, node, "constant without bits");
    if (!type->width || !elab_allows(elab, LIMIT_WIDTH, type->width, node->span.begin))
        type = type_bit(elab);
    Constant constant = constant_from_node(elab, evaluate_as(&evaluator, node, type), type);
    frame_free(&frame);
    return constant;
}

int32_t constant_integer(Elaborator *elab, Namespace *space, const SyntaxNode *node) {
    Frame frame = {0};
    Evaluator evaluator = constant_evaluator(elab, space, &frame);
    int32_t value = evaluate_integer(&evaluator, node);
    frame_free(&frame);
    return value;
}

NodeId unknown_node(Circuit *circuit, UnknownKind kind, uint32_t width) {
    return width ? circuit_fresh(circuit, OP_UNKNOWN, width, kind, NULL, 0) : NO_NODE;
}

NodeId constant_node(Circuit *circuit, Constant constant) {
    uint32_t width = (uint32_t)constant.type->width;
    NodeId known = circuit_constant(circuit, constant.value, width);
    if (!constant.unknown)
        return known;
    IndexArray parts = {0};
    for (uint32_t first = 0, end = 0; first < width; first = end) {
        bool is_unknown = bits_get(constant.unknown, first);
        bool is_z = bits_get(constant.value, first);
        while (end < width && bits_get(constant.unknown, end) == is_unknown &&
               (!is_unknown || bits_get(constant.value, end) == is_z))
            end++;
        array_push(&parts, is_unknown ? unknown_node(circuit, is_z ? UNKNOWN_Z : UNKNOWN_X, end - first)
                                      : circuit_slice(circuit, known, first, end - first));
    }
    NodeId node = circuit_concat(circuit, parts.items, parts.count);
    array_free(&parts);
    return node;
}

static uint32_t part_count(const Circuit *circuit, NodeId node) {
    return circuit_op(circuit, node) == OP_CONCAT ? circuit_node(circuit, node)->operand_count : 1;
}

static NodeId part_of(const Circuit *circuit, NodeId node, uint32_t index) {
    return circuit_op(circuit, node) == OP_CONCAT ? circuit_operand(circuit, node, index) : node;
}

// The OP_UNKNOWN that a part is, or is cut from; NULL if none.
static const Node *unknown_behind(const Circuit *circuit, NodeId part) {
    const Node *node = circuit_node(
        circuit, circuit_op(circuit, part) == OP_SLICE ? circuit_operand(circuit, part, 0) : part);
    return node->op == OP_UNKNOWN ? node : NULL;
}

Constant constant_from_node(Elaborator *elab, NodeId node, const Type *type) {
    const Circuit *circuit = &elab->scratch;
    size_t words = bits_words(type->width);
    uint64_t *value = ARENA_NEW(&elab->arena, uint64_t, words);
    uint64_t *unknown = circuit_is_constant(circuit, node) ? NULL : ARENA_NEW(&elab->arena, uint64_t, words);
    for (uint32_t i = 0, offset = 0; i < part_count(circuit, node); i++) {
        NodeId part = part_of(circuit, node, i);
        uint32_t width = circuit_width(circuit, part);
        const Node *source = unknown_behind(circuit, part);
        if (circuit_is_constant(circuit, part))
            bits_copy(value, offset, circuit_constant_bits(circuit, part), 0, width);
        for (uint32_t bit = 0; unknown && !circuit_is_constant(circuit, part) && bit < width; bit++) {
            bits_set(unknown, offset + bit, true);
            bits_set(value, offset + bit, source && source->data == UNKNOWN_Z);
        }
        offset += width;
    }
    return (Constant){type, value, unknown};
}

bool node_is_literal(const Circuit *circuit, NodeId node) {
    for (uint32_t i = 0; i < part_count(circuit, node); i++)
        if (!circuit_is_constant(circuit, part_of(circuit, node, i)) &&
            !unknown_behind(circuit, part_of(circuit, node, i)))
            return false;
    return true;
}

NodeId node_without_unknowns(Circuit *circuit, NodeId node) {
    if (circuit_is_constant(circuit, node))
        return node;
    IndexArray parts = {0};
    for (uint32_t i = 0; i < part_count(circuit, node); i++) {
        NodeId part = part_of(circuit, node, i);
        array_push(&parts, unknown_behind(circuit, part)
                               ? circuit_filled(circuit, false, circuit_width(circuit, part))
                               : part);
    }
    node = circuit_concat(circuit, parts.items, parts.count);
    array_free(&parts);
    return node;
}

int64_t node_integer(const Circuit *circuit, NodeId constant, bool is_signed) {
    const uint64_t *bits = circuit_constant_bits(circuit, constant);
    uint32_t width = circuit_width(circuit, constant);
    if (!is_signed || !bits_get(bits, width - 1))
        return (int64_t)MIN_OF(bits_saturated(bits, width), (uint64_t)LARGEST_INTEGER);
    int64_t low = (int64_t)(width < 64 ? bits[0] | UINT64_MAX << width : bits[0]);
    bool fits = low < 0 && (width <= 64 || bits_count_ones(bits + 1, width - 64) == width - 64);
    return fits ? MAX_OF(low, -LARGEST_INTEGER) : -LARGEST_INTEGER;
}

// Finds the part of `node` that holds the bit `offset`, and returns how many of its bits lie from there on.
static uint32_t rest_of_part(const Circuit *circuit, NodeId node, uint32_t offset, NodeId *part) {
    bool is_concat = circuit_op(circuit, node) == OP_CONCAT;
    uint32_t index = is_concat ? circuit_part_at(circuit, node, offset) : 0;
    *part = part_of(circuit, node, index);
    return (is_concat ? circuit_part_offset(circuit, node, index) : 0) + circuit_width(circuit, *part) -
           offset;
}

static bool is_wildcard(const Node *unknown, Wildcards wildcards) {
    return unknown && (wildcards == WILDCARD_XZ || (wildcards == WILDCARD_Z && unknown->data == UNKNOWN_Z));
}

NodeId node_matches(Circuit *circuit, NodeId a, NodeId b, Wildcards wildcards) {
    if (circuit_is_constant(circuit, b) && circuit_op(circuit, a) != OP_CONCAT && !unknown_behind(circuit, a))
        return circuit_binary(circuit, OP_EQUAL, a, b);
    IndexArray left = {0};
    IndexArray right = {0};
    bool differs = false;
    for (uint32_t offset = 0, width = 0; offset < circuit_width(circuit, a) && !differs; offset += width) {
        NodeId parts[2];
        width = rest_of_part(circuit, a, offset, &parts[0]);
        uint32_t other_width = rest_of_part(circuit, b, offset, &parts[1]);
        width = MIN_OF(width, other_width);
        const Node *x = unknown_behind(circuit, parts[0]);
        const Node *y = unknown_behind(circuit, parts[1]);
        if (is_wildcard(x, wildcards) || is_wildcard(y, wildcards))
            continue;
        if (x || y) {
            differs = !x || !y || x->data != y->data;
            continue;
        }
        array_push(&left, circuit_slice(circuit, a, offset, width));
        array_push(&right, circuit_slice(circuit, b, offset, width));
    }
    NodeId result = circuit_number(circuit, !differs, 1);
    if (!differs && left.count) {
        a = circuit_concat(circuit, left.items, left.count);
        result = circuit_binary(circuit, OP_EQUAL, a, circuit_concat(circuit, right.items, right.count));
    }
    array_free(&left);
    array_free(&right);
    return result;
}
