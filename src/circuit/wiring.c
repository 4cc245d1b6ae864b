// Slices and concatenations, kept in a normal form: neither holds a concatenation, a slice holds no slice,
// and neighbouring parts that could be one are one.
#include "circuit/build.h"
#include "circuit/store.h"

// Bits of a node that is neither a slice nor a concatenation.
typedef struct {
    NodeId node;
    uint32_t offset, width;
} Piece;

typedef ARRAY(Piece) Pieces;

static Piece piece_of(const Circuit *circuit, NodeId node, uint32_t offset, uint32_t width) {
    if (circuit_op(circuit, node) == OP_SLICE)
        return (Piece){circuit_operand(circuit, node, 0), circuit_node(circuit, node)->data + offset, width};
    return (Piece){node, offset, width};
}

static void add_piece(Pieces *pieces, Piece piece) {
    Piece *last = pieces->count ? &array_last(pieces) : NULL;
    if (last && last->node == piece.node && last->offset + last->width == piece.offset)
        last->width += piece.width;
    else
        array_push(pieces, piece);
}

static void add_bits(const Circuit *circuit, Pieces *pieces, NodeId node, uint32_t offset, uint32_t width) {
    if (circuit_op(circuit, node) != OP_CONCAT) {
        add_piece(pieces, piece_of(circuit, node, offset, width));
        return;
    }
    for (uint32_t part = circuit_part_at(circuit, node, offset); width; part++) {
        NodeId operand = circuit_operand(circuit, node, part);
        uint32_t skipped = offset - circuit_part_offset(circuit, node, part);
        uint32_t taken = MIN_OF(width, circuit_width(circuit, operand) - skipped);
        add_piece(pieces, piece_of(circuit, operand, skipped, taken));
        offset += taken;
        width -= taken;
    }
}

static NodeId join_constants(Circuit *circuit, const Piece *pieces, size_t count) {
    uint32_t width = 0;
    for (size_t i = 0; i < count; i++)
        width += pieces[i].width;
    uint64_t *bits = circuit_begin_constant(circuit, bits_words(width));
    for (uint32_t i = 0, offset = 0; i < count; offset += pieces[i++].width)
        bits_copy(bits, offset, circuit_constant_bits(circuit, pieces[i].node), pieces[i].offset,
                  pieces[i].width);
    return circuit_end_constant(circuit, width);
}

static NodeId piece_node(Circuit *circuit, Piece piece) {
    if (piece.width == circuit_width(circuit, piece.node))
        return piece.node;
    if (circuit_is_constant(circuit, piece.node))
        return join_constants(circuit, &piece, 1);
    return circuit_shared(circuit, OP_SLICE, piece.width, piece.offset, &piece.node, 1);
}

// Frees the pieces.
static NodeId join(Circuit *circuit, Pieces *pieces) {
    IndexArray parts = {0};
    uint32_t width = 0;
    for (size_t first = 0, end = 0; first < pieces->count; first = end) {
        while (end < pieces->count && circuit_is_constant(circuit, pieces->items[end].node))
            end++;
        if (end > first)
            array_push(&parts, join_constants(circuit, pieces->items + first, end - first));
        else
            array_push(&parts, piece_node(circuit, pieces->items[end++]));
        width += circuit_width(circuit, array_last(&parts));
    }
    NodeId result = parts.count ? parts.items[0] : NO_NODE;
    if (parts.count > 1)
        result = circuit_shared(circuit, OP_CONCAT, width, 0, parts.items, parts.count);
    array_free(&parts);
    array_free(pieces);
    return result;
}

NodeId circuit_slice(Circuit *circuit, NodeId a, uint32_t offset, uint32_t width) {
    if (!width)
        return NO_NODE;
    if (width == circuit_width(circuit, a))
        return a;
    if (circuit_op(circuit, a) != OP_CONCAT)
        return piece_node(circuit, piece_of(circuit, a, offset, width));
    uint32_t part = circuit_part_at(circuit, a, offset);
    NodeId operand = circuit_operand(circuit, a, part);
    uint32_t skipped = offset - circuit_part_offset(circuit, a, part);
    if (skipped + width <= circuit_width(circuit, operand))
        return piece_node(circuit, piece_of(circuit, operand, skipped, width));
    Pieces pieces = {0};
    add_bits(circuit, &pieces, a, offset, width);
    return join(circuit, &pieces);
}

NodeId circuit_concat(Circuit *circuit, const NodeId *parts, size_t count) {
    if (count == 1)
        return parts[0];
    Pieces pieces = {0};
    for (size_t i = 0; i < count; i++)
        if (parts[i])
            add_bits(circuit, &pieces, parts[i], 0, circuit_width(circuit, parts[i]));
    return join(circuit, &pieces);
}

NodeId circuit_repeat(Circuit *circuit, NodeId a, uint32_t times) {
    Pieces pieces = {0};
    for (uint32_t i = 0; a && i < times; i++)
        add_bits(circuit, &pieces, a, 0, circuit_width(circuit, a));
    return join(circuit, &pieces);
}

NodeId circuit_resize(Circuit *circuit, NodeId a, uint32_t width, bool is_signed) {
    uint32_t present = circuit_width(circuit, a);
    if (width <= present)
        return circuit_slice(circuit, a, 0, width);
    NodeId sign = is_signed ? circuit_slice(circuit, a, present - 1, 1) : NO_NODE;
    NodeId extension = sign && !circuit_is_constant(circuit, sign)
                           ? circuit_repeat(circuit, sign, width - present)
                           : circuit_filled(circuit, circuit_is_ones(circuit, sign), width - present);
    return circuit_concat(circuit, (NodeId[]){a, extension}, 2);
}
