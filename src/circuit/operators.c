// Logic and arithmetic nodes. The rules here fold constants and remove trivial operations, and stop short
// of anything that would blur a comparison, a counter or a guard.
#include "circuit/build.h"
#include "circuit/store.h"

static uint64_t fold_word(Op op, uint64_t a, uint64_t b) {
    if (op == OP_AND)
        return a & b;
    return op == OP_OR ? a | b : a ^ b;
}

static NodeId fold(Circuit *circuit, Op op, NodeId left, NodeId right) {
    uint32_t width = circuit_width(circuit, left);
    size_t words = bits_words(width);
    uint64_t *result = circuit_begin_constant(circuit, 2 * words);
    const uint64_t *a = circuit_constant_bits(circuit, left);
    const uint64_t *b = circuit_constant_bits(circuit, right);
    switch (op) {
    case OP_ADD:
        bits_add(result, a, b, width);
        break;
    case OP_SUBTRACT:
        bits_subtract(result, a, b, width);
        break;
    case OP_MULTIPLY:
        bits_multiply(result, a, b, width);
        break;
    case OP_DIVIDE:
        bits_divide(result, result + words, a, b, width);
        break;
    case OP_REMAINDER:
        bits_divide(result + words, result, a, b, width);
        break;
    case OP_EQUAL:
        return circuit_number(circuit, left == right, 1);
    case OP_LESS:
        return circuit_number(circuit, bits_compare(a, b, width) < 0, 1);
    default:
        for (size_t i = 0; i < words; i++)
            result[i] = fold_word(op, a[i], b[i]);
    }
    return circuit_end_constant(circuit, width);
}

NodeId circuit_not(Circuit *circuit, NodeId a) {
    if (circuit_is_constant(circuit, a))
        return fold(circuit, OP_XOR, a, circuit_filled(circuit, true, circuit_width(circuit, a)));
    if (circuit_op(circuit, a) == OP_NOT)
        return circuit_operand(circuit, a, 0);
    return circuit_shared(circuit, OP_NOT, circuit_width(circuit, a), 0, &a, 1);
}

static uint64_t constant_value(const Circuit *circuit, NodeId constant) {
    return bits_saturated(circuit_constant_bits(circuit, constant), circuit_width(circuit, constant));
}

// The width without the constant zeros on top, and at least 1.
static uint32_t significant_width(const Circuit *circuit, NodeId node) {
    uint32_t below = 0;
    if (circuit_op(circuit, node) == OP_CONCAT) {
        uint32_t top = circuit_node(circuit, node)->operand_count - 1;
        below = circuit_part_offset(circuit, node, top);
        node = circuit_operand(circuit, node, top);
    }
    uint32_t width = circuit_width(circuit, node);
    while (circuit_is_constant(circuit, node) && width &&
           !bits_get(circuit_constant_bits(circuit, node), width - 1))
        width--;
    return MAX_OF(below + width, 1);
}

static NodeId shift(Circuit *circuit, Op op, NodeId a, NodeId amount) {
    uint32_t width = circuit_width(circuit, a);
    if (circuit_is_zero(circuit, a))
        return a;
    if (!circuit_is_constant(circuit, amount)) {
        amount = circuit_slice(circuit, amount, 0, significant_width(circuit, amount));
        return circuit_shared(circuit, op, width, 0, (NodeId[]){a, amount}, 2);
    }
    bool is_signed = op == OP_SHIFT_RIGHT_SIGNED;
    uint32_t distance = (uint32_t)MIN_OF(constant_value(circuit, amount), width - is_signed);
    if (!distance)
        return a;
    if (distance == width)
        return circuit_filled(circuit, false, width);
    if (op != OP_SHIFT_LEFT)
        return circuit_resize(circuit, circuit_slice(circuit, a, distance, width - distance), width,
                              is_signed);
    NodeId zeros = circuit_filled(circuit, false, distance);
    return circuit_concat(circuit, (NodeId[]){zeros, circuit_slice(circuit, a, 0, width - distance)}, 2);
}

// Verilog widens `count == 5` to 32 bits; this narrows it again.
static NodeId compare(Circuit *circuit, Op op, NodeId a, NodeId b) {
    if (a == b)
        return circuit_number(circuit, op == OP_EQUAL, 1);
    uint32_t left = significant_width(circuit, a);
    uint32_t right = significant_width(circuit, b);
    if (circuit_is_constant(circuit, b) && right > left)
        return circuit_number(circuit, op == OP_LESS, 1);
    if (circuit_is_constant(circuit, a) && left > right)
        return circuit_number(circuit, 0, 1);
    a = circuit_slice(circuit, a, 0, MAX_OF(left, right));
    b = circuit_slice(circuit, b, 0, MAX_OF(left, right));
    if (op == OP_LESS && (circuit_is_zero(circuit, b) || circuit_is_ones(circuit, a)))
        return circuit_number(circuit, 0, 1);
    if (op == OP_EQUAL && circuit_width(circuit, b) == 1 && circuit_is_constant(circuit, b))
        return circuit_is_zero(circuit, b) ? circuit_not(circuit, a) : a;
    return circuit_shared(circuit, op, 1, 0, (NodeId[]){a, b}, 2);
}

// NO_NODE if no rule applies.
static NodeId with_constant(Circuit *circuit, Op op, NodeId a, NodeId constant) {
    uint32_t width = circuit_width(circuit, a);
    uint32_t ones = bits_count_ones(circuit_constant_bits(circuit, constant), width);
    if (!ones && op != OP_DIVIDE)
        return op == OP_AND || op == OP_MULTIPLY ? constant : a;
    if (ones == width && op == OP_XOR)
        return circuit_not(circuit, a);
    if (ones == width && (op == OP_AND || op == OP_OR))
        return op == OP_AND ? a : constant;
    if (ones != 1 || (op != OP_MULTIPLY && op != OP_DIVIDE && op != OP_REMAINDER))
        return NO_NODE;
    uint32_t power = significant_width(circuit, constant) - 1;
    if (op != OP_REMAINDER)
        return shift(circuit, op == OP_MULTIPLY ? OP_SHIFT_LEFT : OP_SHIFT_RIGHT, a,
                     circuit_number(circuit, power, 32));
    return power ? circuit_resize(circuit, circuit_slice(circuit, a, 0, power), width, false)
                 : circuit_filled(circuit, false, width);
}

NodeId circuit_binary(Circuit *circuit, Op op, NodeId a, NodeId b) {
    if (op >= OP_SHIFT_LEFT && op <= OP_SHIFT_RIGHT_SIGNED)
        return shift(circuit, op, a, b);
    if (circuit_is_constant(circuit, a) && circuit_is_constant(circuit, b))
        return fold(circuit, op, a, b);
    if (op_is_commutative(op) && !circuit_is_constant(circuit, b) &&
        (circuit_is_constant(circuit, a) || a > b)) {
        NodeId first = b;
        b = a;
        a = first;
    }
    if (op == OP_EQUAL || op == OP_LESS)
        return compare(circuit, op, a, b);
    if (a == b && (op == OP_AND || op == OP_OR))
        return a;
    if (a == b && (op == OP_XOR || op == OP_SUBTRACT))
        return circuit_filled(circuit, false, circuit_width(circuit, a));
    NodeId simpler = circuit_is_constant(circuit, b) ? with_constant(circuit, op, a, b) : NO_NODE;
    return simpler ? simpler : circuit_shared(circuit, op, circuit_width(circuit, a), 0, (NodeId[]){a, b}, 2);
}

NodeId circuit_negate(Circuit *circuit, NodeId a) {
    return circuit_binary(circuit, OP_SUBTRACT, circuit_filled(circuit, false, circuit_width(circuit, a)), a);
}

static NodeId sign_of(Circuit *circuit, NodeId a) {
    return circuit_slice(circuit, a, circuit_width(circuit, a) - 1, 1);
}

static NodeId negate_if(Circuit *circuit, NodeId condition, NodeId a) {
    return circuit_is_zero(circuit, condition)
               ? a
               : circuit_mux(circuit, condition, a, circuit_negate(circuit, a));
}

// Maps signed order onto unsigned order.
static NodeId with_sign_flipped(Circuit *circuit, NodeId a) {
    NodeId low = circuit_slice(circuit, a, 0, circuit_width(circuit, a) - 1);
    return circuit_concat(circuit, (NodeId[]){low, circuit_not(circuit, sign_of(circuit, a))}, 2);
}

NodeId circuit_signed_binary(Circuit *circuit, Op op, NodeId a, NodeId b) {
    if (op != OP_LESS && op != OP_DIVIDE && op != OP_REMAINDER)
        return circuit_binary(circuit, op == OP_SHIFT_RIGHT ? OP_SHIFT_RIGHT_SIGNED : op, a, b);
    NodeId a_sign = sign_of(circuit, a);
    NodeId b_sign = sign_of(circuit, b);
    if (circuit_is_zero(circuit, a_sign) && circuit_is_zero(circuit, b_sign))
        return circuit_binary(circuit, op, a, b);
    a = op == OP_LESS ? with_sign_flipped(circuit, a) : negate_if(circuit, a_sign, a);
    b = op == OP_LESS ? with_sign_flipped(circuit, b) : negate_if(circuit, b_sign, b);
    NodeId result = circuit_binary(circuit, op, a, b);
    if (op == OP_LESS)
        return result;
    return negate_if(circuit, op == OP_DIVIDE ? circuit_binary(circuit, OP_XOR, a_sign, b_sign) : a_sign,
                     result);
}

NodeId circuit_any(Circuit *circuit, NodeId a) {
    if (circuit_width(circuit, a) == 1)
        return a;
    NodeId zero = circuit_filled(circuit, false, circuit_width(circuit, a));
    return circuit_not(circuit, circuit_binary(circuit, OP_EQUAL, a, zero));
}

NodeId circuit_all(Circuit *circuit, NodeId a) {
    return circuit_binary(circuit, OP_EQUAL, a, circuit_filled(circuit, true, circuit_width(circuit, a)));
}

NodeId circuit_parity(Circuit *circuit, NodeId a) {
    uint32_t width = circuit_width(circuit, a);
    if (circuit_is_constant(circuit, a))
        return circuit_number(circuit, bits_count_ones(circuit_constant_bits(circuit, a), width), 1);
    return width == 1 ? a : circuit_shared(circuit, OP_PARITY, 1, 0, &a, 1);
}

// What an arm of a mux is worth, given that the same select chose that arm.
static NodeId within_arm(const Circuit *circuit, NodeId arm, NodeId select, MuxOperand side) {
    bool repeats = circuit_op(circuit, arm) == OP_MUX && circuit_operand(circuit, arm, MUX_SELECT) == select;
    return repeats ? circuit_operand(circuit, arm, side) : arm;
}

NodeId circuit_mux(Circuit *circuit, NodeId select, NodeId if_zero, NodeId if_one) {
    if (circuit_is_constant(circuit, select))
        return circuit_is_zero(circuit, select) ? if_zero : if_one;
    bool inverted = circuit_op(circuit, select) == OP_NOT;
    select = inverted ? circuit_operand(circuit, select, 0) : select;
    NodeId low = within_arm(circuit, inverted ? if_one : if_zero, select, MUX_ZERO);
    NodeId high = within_arm(circuit, inverted ? if_zero : if_one, select, MUX_ONE);
    uint32_t width = circuit_width(circuit, low);
    if (low == high)
        return low;
    if (width == 1 && circuit_is_constant(circuit, low) && circuit_is_constant(circuit, high))
        return circuit_is_zero(circuit, low) ? select : circuit_not(circuit, select);
    return circuit_shared(circuit, OP_MUX, width, 0, (NodeId[]){select, low, high}, 3);
}

NodeId circuit_like(Circuit *circuit, Node model, const NodeId *operands) {
    switch (model.op) {
    case OP_NOT:
        return circuit_not(circuit, operands[0]);
    case OP_PARITY:
        return circuit_parity(circuit, operands[0]);
    case OP_MUX:
        return circuit_mux(circuit, operands[MUX_SELECT], operands[MUX_ZERO], operands[MUX_ONE]);
    case OP_SLICE:
        return circuit_slice(circuit, operands[0], model.data, model.width);
    case OP_CONCAT:
        return circuit_concat(circuit, operands, model.operand_count);
    case OP_MEMORY_READ:
        return circuit_read(circuit, operands[READ_MEMORY], operands[READ_ADDRESS]);
    default:
        return circuit_binary(circuit, model.op, operands[0], operands[1]);
    }
}
