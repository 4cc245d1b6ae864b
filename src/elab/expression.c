// Turns expressions into nodes. The width and signedness of the context are pushed down to the operands,
// which are extended there (IEEE 1800-2017, 11.8.2).
#include "circuit/build.h"
#include "elab/select.h"

// The context for an operator whose low bits depend on the high bits of its operands.
static Context in_full(Context context) {
    return (Context){context.width, context.width, context.is_signed};
}

NodeId apply_assumptions(const Evaluator *evaluator, NodeId node) {
    for (size_t i = 0; i < evaluator->assumption_count; i++)
        if (evaluator->assumptions[i].node == node)
            return evaluator->assumptions[i].value;
    return node;
}

static NodeId evaluate_number(Evaluator *evaluator, const SyntaxNode *node, Context context) {
    const Literal *literal = literal_of(evaluator->elab, node);
    Constant constant = literal->constant;
    if (literal->fills && constant.unknown && constant.type->width == 1)
        return unknown_node(evaluator->circuit, constant.value[0] ? UNKNOWN_Z : UNKNOWN_X, context.kept);
    if (!constant.unknown && context.kept <= constant.type->width)
        return circuit_constant(evaluator->circuit, constant.value, context.kept);
    return circuit_resize(evaluator->circuit, constant_node(evaluator->circuit, constant), context.kept,
                          context.is_signed || literal->fills);
}

static NodeId evaluate_string(Evaluator *evaluator, const SyntaxNode *node) {
    const char *text = elab_text(evaluator->elab, node->name);
    size_t length = names_length(&evaluator->elab->workspace->names, node->name);
    uint64_t *bits = NEW(uint64_t, length / 8 + 1);
    for (size_t i = 0; i < length; i++)
        bits[i / 8] |= (uint64_t)(unsigned char)text[length - 1 - i] << (i % 8 * 8);
    NodeId value = circuit_constant(evaluator->circuit, bits, 8 * (uint32_t)MAX_OF(length, 1));
    free(bits);
    return value;
}

static NodeId reduce(Circuit *circuit, Operator operation, NodeId operand) {
    NodeId result = NO_NODE;
    if (operation == OPERATOR_AND || operation == OPERATOR_NAND)
        result = circuit_all(circuit, operand);
    else if (operation == OPERATOR_OR || operation == OPERATOR_NOR)
        result = circuit_any(circuit, operand);
    else
        result = circuit_parity(circuit, operand);
    return operation >= OPERATOR_XNOR ? circuit_not(circuit, result) : result;
}

static NodeId evaluate_unary(Evaluator *evaluator, const SyntaxNode *node, Context context) {
    Circuit *circuit = evaluator->circuit;
    const SyntaxNode *operand = node->children[0];
    switch (node->tag) {
    case OPERATOR_ADD:
        return evaluate(evaluator, operand, context);
    case OPERATOR_SUBTRACT:
        return circuit_negate(circuit, evaluate(evaluator, operand, context));
    case OPERATOR_INVERT:
        return circuit_not(circuit, evaluate(evaluator, operand, context));
    case OPERATOR_LOGICAL_NOT:
        return circuit_not(circuit, evaluate_condition(evaluator, operand));
    default:
        return reduce(circuit, node->tag, evaluate_self(evaluator, operand).node);
    }
}

static NodeId evaluate_logical(Evaluator *evaluator, const SyntaxNode *node) {
    Circuit *circuit = evaluator->circuit;
    NodeId left = evaluate_condition(evaluator, node->children[0]);
    if (node->tag == OPERATOR_IMPLIES)
        left = circuit_not(circuit, left);
    if (node->tag == OPERATOR_EQUIVALENT)
        return circuit_binary(circuit, OP_EQUAL, left, evaluate_condition(evaluator, node->children[1]));
    bool is_and = node->tag == OPERATOR_LOGICAL_AND;
    if (is_and ? circuit_is_zero(circuit, left) : circuit_is_ones(circuit, left))
        return left;
    return circuit_binary(circuit, is_and ? OP_AND : OP_OR, left,
                          evaluate_condition(evaluator, node->children[1]));
}

static NodeId less(Circuit *circuit, const Type *type, NodeId a, NodeId b) {
    return (type->is_signed ? circuit_signed_binary : circuit_binary)(circuit, OP_LESS, a, b);
}

static NodeId compare(Circuit *circuit, Operator operation, const Type *type, NodeId a, NodeId b) {
    switch (operation) {
    case OPERATOR_LESS:
        return less(circuit, type, a, b);
    case OPERATOR_GREATER:
        return less(circuit, type, b, a);
    case OPERATOR_LESS_EQUAL:
        return circuit_not(circuit, less(circuit, type, b, a));
    case OPERATOR_GREATER_EQUAL:
        return circuit_not(circuit, less(circuit, type, a, b));
    case OPERATOR_EQUAL:
        return circuit_binary(circuit, OP_EQUAL, a, b);
    case OPERATOR_CASE_EQUAL:
        return node_matches(circuit, a, b, WILDCARD_NONE);
    case OPERATOR_WILDCARD_EQUAL:
        return node_matches(circuit, a, b, WILDCARD_XZ);
    default: // each inequality follows its equality
        return circuit_not(circuit, compare(circuit, operation - 1, type, a, b));
    }
}

static NodeId evaluate_comparison(Evaluator *evaluator, const SyntaxNode *node) {
    const SyntaxNode *left = node->children[0];
    const SyntaxNode *right = node->children[1];
    if (syntax_is_type(left) && syntax_is_type(right)) {
        const Type *type = type_from_syntax(evaluator->elab, evaluator->space, left);
        bool are_equal = type == type_from_syntax(evaluator->elab, evaluator->space, right);
        return circuit_number(evaluator->circuit,
                              are_equal == (node->tag == OPERATOR_EQUAL || node->tag == OPERATOR_CASE_EQUAL),
                              1);
    }
    const Type *type = type_of(evaluator, left->kind == SYNTAX_PATTERN ? right : left);
    if (left->kind != SYNTAX_PATTERN && right->kind != SYNTAX_PATTERN)
        type = type_common(evaluator->elab, type, type_of(evaluator, right));
    if (type->form == FORM_REAL)
        return compare_reals(evaluator, node);
    NodeId a = evaluate_in(evaluator, left, type);
    return compare(evaluator->circuit, node->tag, type, a, evaluate_in(evaluator, right, type));
}

static NodeId evaluate_shift(Evaluator *evaluator, const SyntaxNode *node, Context context) {
    bool goes_left = node->tag == OPERATOR_SHIFT_LEFT || node->tag == OPERATOR_ARITHMETIC_LEFT;
    NodeId value = evaluate(evaluator, node->children[0], goes_left ? context : in_full(context));
    Op op =
        node->tag == OPERATOR_ARITHMETIC_RIGHT && context.is_signed ? OP_SHIFT_RIGHT_SIGNED : OP_SHIFT_RIGHT;
    return circuit_binary(evaluator->circuit, goes_left ? OP_SHIFT_LEFT : op, value,
                          evaluate_self(evaluator, node->children[1]).node);
}

// Wide constants are multiplied word by word, and divided bit by bit.
static bool afford(Evaluator *evaluator, const SyntaxNode *node, Op op, uint32_t width) {
    uint64_t words = bits_words(width);
    return elab_spend(evaluator->elab, words * (op == OP_MULTIPLY ? words : width) / 16, node->span.begin);
}

static NodeId power_by_squaring(Evaluator *evaluator, const SyntaxNode *node, NodeId base, NodeId exponent) {
    Circuit *circuit = evaluator->circuit;
    uint32_t width = circuit_width(circuit, base);
    NodeId result = circuit_number(circuit, 1, width);
    if (base == circuit_number(circuit, 2, width))
        return circuit_binary(circuit, OP_SHIFT_LEFT, result, exponent);
    for (uint32_t rest = circuit_width(circuit, exponent); !circuit_is_zero(circuit, exponent); rest--) {
        if (!afford(evaluator, node, OP_MULTIPLY, 2 * width) ||
            !elab_spend(evaluator->elab, 4 + rest / 64, node->span.begin))
            break;
        NodeId product = circuit_binary(circuit, OP_MULTIPLY, result, base);
        result = circuit_mux(circuit, circuit_slice(circuit, exponent, 0, 1), result, product);
        if (rest == 1)
            break;
        exponent = circuit_slice(circuit, exponent, 1, rest - 1);
        base = circuit_binary(circuit, OP_MULTIPLY, base, base);
    }
    return result;
}

// With a negative exponent only the bases 1 and -1 give other than 0, and for those the sign is no matter.
static NodeId evaluate_power(Evaluator *evaluator, const SyntaxNode *node, Context context) {
    Circuit *circuit = evaluator->circuit;
    NodeId base = evaluate(evaluator, node->children[0], in_full(context));
    Value exponent = evaluate_self(evaluator, node->children[1]);
    NodeId result = power_by_squaring(evaluator, node, base, exponent.node);
    NodeId is_negative = circuit_slice(circuit, exponent.node, circuit_width(circuit, exponent.node) - 1, 1);
    if (!exponent.type->is_signed || circuit_is_zero(circuit, is_negative))
        return result;
    NodeId is_unit = circuit_binary(circuit, OP_EQUAL, base, circuit_number(circuit, 1, context.width));
    if (context.is_signed)
        is_unit = circuit_binary(circuit, OP_OR, is_unit, circuit_all(circuit, base));
    NodeId vanishes = circuit_binary(circuit, OP_AND, is_negative, circuit_not(circuit, is_unit));
    return circuit_mux(circuit, vanishes, result, circuit_filled(circuit, false, context.width));
}

static NodeId evaluate_binary(Evaluator *evaluator, const SyntaxNode *node, Context context) {
    static const Op OPS[] = {[OPERATOR_ADD] = OP_ADD,
                             [OPERATOR_SUBTRACT] = OP_SUBTRACT,
                             [OPERATOR_MULTIPLY] = OP_MULTIPLY,
                             [OPERATOR_DIVIDE] = OP_DIVIDE,
                             [OPERATOR_MODULO] = OP_REMAINDER,
                             [OPERATOR_AND] = OP_AND,
                             [OPERATOR_OR] = OP_OR,
                             [OPERATOR_XOR] = OP_XOR,
                             [OPERATOR_XNOR] = OP_XOR,
                             [OPERATOR_NAND] = OP_AND,
                             [OPERATOR_NOR] = OP_OR};
    if (node->tag >= OPERATOR_LESS)
        return evaluate_comparison(evaluator, node);
    if (node->tag >= OPERATOR_SHIFT_LEFT)
        return evaluate_shift(evaluator, node, context);
    if (node->tag >= OPERATOR_LOGICAL_AND)
        return evaluate_logical(evaluator, node);
    if (node->tag == OPERATOR_POWER)
        return evaluate_power(evaluator, node, context);
    Op op = OPS[node->tag];
    bool divides = op == OP_DIVIDE || op == OP_REMAINDER;
    context = divides ? in_full(context) : context;
    NodeId a = evaluate(evaluator, node->children[0], context);
    NodeId b = evaluate(evaluator, node->children[1], context);
    if ((divides || op == OP_MULTIPLY) && !afford(evaluator, node, op, context.kept))
        return a;
    NodeId result =
        (context.is_signed ? circuit_signed_binary : circuit_binary)(evaluator->circuit, op, a, b);
    return node->tag >= OPERATOR_XNOR ? circuit_not(evaluator->circuit, result) : result;
}

// The values are evaluated as assignments to `type` if there is one, and else in the context.
static NodeId evaluate_conditional(Evaluator *evaluator, const SyntaxNode *node, Context context,
                                   const Type *type) {
    Circuit *circuit = evaluator->circuit;
    IndexArray pairs = {0};
    NodeId result = NO_NODE;
    for (uint32_t i = 0; !result; i += 2) {
        bool is_last = i + 1 == node->count;
        NodeId condition = is_last ? NO_NODE : evaluate_condition(evaluator, node->children[i]);
        if (!is_last && circuit_is_zero(circuit, condition))
            continue;
        const SyntaxNode *arm = node->children[is_last ? i : i + 1];
        NodeId value = type ? evaluate_as(evaluator, arm, type) : evaluate(evaluator, arm, context);
        if (is_last || circuit_is_constant(circuit, condition))
            result = value;
        else
            array_append(&pairs, ((NodeId[]){condition, value}), 2);
    }
    for (size_t i = pairs.count; i > 0; i -= 2)
        result = circuit_mux(circuit, pairs.items[i - 2], result, pairs.items[i - 1]);
    array_free(&pairs);
    return result;
}

static bool is_unbounded(const Evaluator *evaluator, const SyntaxNode *node) {
    return node->kind == SYNTAX_IDENTIFIER && strcmp(elab_text(evaluator->elab, node->name), "$") == 0;
}

const Type *type_with_labels(Evaluator *evaluator, const Type *type, const SyntaxNode *holder) {
    for (uint32_t i = holder->kind != SYNTAX_RANGE; i < holder->count; i++) {
        const SyntaxNode *label = holder->children[i];
        if (label->kind == SYNTAX_RANGE)
            type = type_with_labels(evaluator, type, label);
        else if (!is_unbounded(evaluator, label))
            type = type_common(evaluator->elab, type, type_word(type_of(evaluator, label)));
    }
    if (type->form == FORM_REAL || !type->width)
        elab_fail(evaluator->elab, holder, "choice among values that are not integers");
    return type->width ? type : type_bit(evaluator->elab);
}

static NodeId within_range(Evaluator *evaluator, Value selector, const SyntaxNode *range) {
    Circuit *circuit = evaluator->circuit;
    NodeId result = circuit_number(circuit, 1, 1);
    for (uint32_t end = 0; end < 2; end++) {
        if (is_unbounded(evaluator, range->children[end]))
            continue;
        NodeId bound = evaluate_in(evaluator, range->children[end], selector.type);
        result = circuit_binary(circuit, OP_AND, result,
                                compare(circuit, end ? OPERATOR_LESS_EQUAL : OPERATOR_GREATER_EQUAL,
                                        selector.type, selector.node, bound));
    }
    return result;
}

static NodeId within_array(Evaluator *evaluator, Value selector, const SyntaxNode *label) {
    Circuit *circuit = evaluator->circuit;
    Value array = evaluate_self(evaluator, label);
    uint32_t width = (uint32_t)type_word(array.type)->width;
    NodeId result = circuit_number(circuit, 0, 1);
    for (uint32_t offset = 0; offset < array.type->width && elab_spend(evaluator->elab, 4, label->span.begin);
         offset += width) {
        NodeId word = circuit_resize(circuit, circuit_slice(circuit, array.node, offset, width),
                                     (uint32_t)selector.type->width, selector.type->is_signed);
        result =
            circuit_binary(circuit, OP_OR, result, node_matches(circuit, selector.node, word, WILDCARD_XZ));
    }
    return result;
}

NodeId evaluate_labels(Evaluator *evaluator, Value selector, const SyntaxNode *holder, Wildcards wildcards) {
    Circuit *circuit = evaluator->circuit;
    NodeId result = circuit_number(circuit, 0, 1);
    for (uint32_t i = 1; i < holder->count; i++) {
        const SyntaxNode *label = holder->children[i];
        NodeId matches = NO_NODE;
        if (label->kind == SYNTAX_RANGE)
            matches = within_range(evaluator, selector, label);
        else if (wildcards == WILDCARD_XZ && type_is_unpacked_array(type_of(evaluator, label)))
            matches = within_array(evaluator, selector, label);
        else
            matches =
                node_matches(circuit, selector.node, evaluate_in(evaluator, label, selector.type), wildcards);
        result = circuit_binary(circuit, OP_OR, result, matches);
    }
    return result;
}

static NodeId evaluate_inside(Evaluator *evaluator, const SyntaxNode *node) {
    const Type *type = type_with_labels(evaluator, type_of(evaluator, node->children[0]), node);
    return evaluate_labels(evaluator, (Value){evaluate_in(evaluator, node->children[0], type), type}, node,
                           WILDCARD_XZ);
}

// An operand whose value owes nothing to its context. NO_NODE if it has no bits, or after a failure.
static NodeId evaluate_primary(Evaluator *evaluator, const SyntaxNode *node) {
    switch (node->kind) {
    case SYNTAX_STRING:
        return evaluate_string(evaluator, node);
    case SYNTAX_INSIDE:
        return evaluate_inside(evaluator, node);
    case SYNTAX_PATTERN:
    case SYNTAX_CONCATENATION:
    case SYNTAX_REPLICATION:
    case SYNTAX_STREAM:
        return evaluate_concatenation(evaluator, node);
    case SYNTAX_CAST:
        return evaluate_as(evaluator, node->children[1], type_of(evaluator, node));
    case SYNTAX_CALL:
        return call_evaluate(evaluator, node).node;
    case SYNTAX_SYSTEM_CALL:
        return builtin_evaluate(evaluator, node).node;
    case SYNTAX_ASSIGN:
        return assign_evaluate(evaluator, node).node;
    default:
        if (is_reference(node))
            return read_reference(evaluator, node).node;
        elab_fail(evaluator->elab, node, "expression without an integer value");
        return NO_NODE;
    }
}

NodeId evaluate(Evaluator *evaluator, const SyntaxNode *node, Context context) {
    Elaborator *elab = evaluator->elab;
    context.kept = MAX_OF(context.kept, 1);
    context.width = MAX_OF(context.width, 1);
    if (!elab_spend(elab, context.width / 128, node->span.begin) || !elab_enter(elab, node))
        return unknown_node(evaluator->circuit, UNKNOWN_X, context.kept);
    NodeId value = NO_NODE;
    bool extends_sign = false;
    if (node->kind == SYNTAX_NUMBER) {
        value = evaluate_number(evaluator, node, context);
    } else if (node->kind == SYNTAX_UNARY) {
        value = evaluate_unary(evaluator, node, context);
    } else if (node->kind == SYNTAX_BINARY) {
        value = evaluate_binary(evaluator, node, context);
    } else if (node->kind == SYNTAX_CONDITIONAL) {
        value = evaluate_conditional(evaluator, node, context, NULL);
    } else {
        value = evaluate_primary(evaluator, node);
        extends_sign = context.is_signed;
    }
    elab_leave(elab);
    if (!value)
        return circuit_filled(evaluator->circuit, false, context.kept);
    if (circuit_width(evaluator->circuit, value) == context.kept)
        return value;
    if (extends_sign)
        elab_spend(elab, context.kept / 16, node->span.begin);
    return circuit_resize(evaluator->circuit, value, context.kept, extends_sign);
}

NodeId evaluate_in(Evaluator *evaluator, const SyntaxNode *node, const Type *type) {
    if (node->kind == SYNTAX_PATTERN || type->form == FORM_REAL)
        return evaluate_as(evaluator, node, type);
    return evaluate(evaluator, node,
                    (Context){(uint32_t)type->width, (uint32_t)type->width, type->is_signed});
}

Value evaluate_self(Evaluator *evaluator, const SyntaxNode *node) {
    const Type *type = type_of(evaluator, node);
    type = type->width ? type : type_bit(evaluator->elab);
    if (type->form == FORM_REAL)
        return (Value){real_node(evaluator->circuit, evaluate_real(evaluator, node)), type};
    return (Value){
        evaluate(evaluator, node, (Context){(uint32_t)type->width, (uint32_t)type->width, type->is_signed}),
        type};
}

static bool needs_target_type(const SyntaxNode *node) {
    for (uint32_t i = 1; node->kind == SYNTAX_CONDITIONAL && i < node->count; i++)
        if (needs_target_type(node->children[i]))
            return true;
    return node->kind == SYNTAX_PATTERN;
}

// A stream fills its target from the left.
static NodeId evaluate_stream(Evaluator *evaluator, const SyntaxNode *node, uint32_t width) {
    Circuit *circuit = evaluator->circuit;
    NodeId bits = evaluate_self(evaluator, node).node;
    uint32_t present = circuit_width(circuit, bits);
    if (present >= width)
        return circuit_slice(circuit, bits, present - width, width);
    return circuit_concat(circuit, (NodeId[]){circuit_filled(circuit, false, width - present), bits}, 2);
}

NodeId evaluate_as(Evaluator *evaluator, const SyntaxNode *node, const Type *type) {
    uint32_t width = (uint32_t)MAX_OF(type->width, 1);
    if (type->form == FORM_REAL)
        return real_node(evaluator->circuit, evaluate_real(evaluator, node));
    if (node->kind == SYNTAX_PATTERN || (node->kind == SYNTAX_CONCATENATION && type_is_unpacked_array(type)))
        return evaluate_pattern(evaluator, node, type);
    if (needs_target_type(node))
        return evaluate_conditional(evaluator, node, (Context){0}, type);
    if (node->kind == SYNTAX_STREAM)
        return evaluate_stream(evaluator, node, width);
    const Type *own = type_of(evaluator, node);
    if (own->form == FORM_REAL)
        return real_to_bits(evaluator->circuit, evaluate_real(evaluator, node), width);
    return evaluate(evaluator, node, (Context){MAX_OF(width, (uint32_t)own->width), width, own->is_signed});
}

NodeId evaluate_condition(Evaluator *evaluator, const SyntaxNode *node) {
    NodeId value = evaluate_self(evaluator, node).node;
    // A constant with x in it counts as false unless it has a 1.
    if (node_is_literal(evaluator->circuit, value))
        value = node_without_unknowns(evaluator->circuit, value);
    return apply_assumptions(evaluator, circuit_any(evaluator->circuit, value));
}

int32_t evaluate_integer(Evaluator *evaluator, const SyntaxNode *node) {
    if (node->kind == SYNTAX_NUMBER) {
        Constant literal = literal_of(evaluator->elab, node)->constant;
        if (literal.type->width == 32 && !literal.unknown)
            return (int32_t)literal.value[0];
    }
    Value value = evaluate_self(evaluator, node);
    if (value.type->form == FORM_REAL)
        value = (Value){evaluate_as(evaluator, node, type_integer(evaluator->elab)),
                        type_integer(evaluator->elab)};
    if (!circuit_is_constant(evaluator->circuit, value.node))
        elab_fail(evaluator->elab, node, "variable or x where a constant is needed");
    if (elab_failed(evaluator->elab))
        return 0;
    // Tools read an unsigned 32-bit `WIDTH - 1` that has wrapped as -1.
    int64_t number =
        node_integer(evaluator->circuit, value.node, value.type->is_signed || value.type->width >= 32);
    return (int32_t)MAX_OF(MIN_OF(number, INT32_MAX), INT32_MIN);
}

NodeId evaluate_assigned(Evaluator *evaluator, const SyntaxNode *assign, const Type *type) {
    if (assign->tag == OPERATOR_NONE)
        return evaluate_as(evaluator, assign->children[1], type);
    // An ASSIGN has the operator and the children of the BINARY that it stands for.
    SyntaxNode *binary = memory_copy(assign, 1, sizeof *assign + 2 * sizeof(SyntaxNode *));
    binary->kind = SYNTAX_BINARY;
    NodeId value = evaluate_as(evaluator, binary, type);
    free(binary);
    return value;
}
