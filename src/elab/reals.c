// Real numbers, which designs use to work out parameters. Only constants can be real.
#include <math.h>

#include "circuit/build.h"
#include "elab/select.h"

typedef struct {
    const char *name;
    double (*of_one)(double);
    double (*of_two)(double, double);
} RealFunction;

static double unchanged(double value) {
    return value;
}

static const RealFunction FUNCTIONS[] = {
    {"$itor", unchanged, NULL}, {"$ln", log, NULL},      {"$log10", log10, NULL}, {"$exp", exp, NULL},
    {"$sqrt", sqrt, NULL},      {"$floor", floor, NULL}, {"$ceil", ceil, NULL},   {"$sin", sin, NULL},
    {"$cos", cos, NULL},        {"$tan", tan, NULL},     {"$asin", asin, NULL},   {"$acos", acos, NULL},
    {"$atan", atan, NULL},      {"$sinh", sinh, NULL},   {"$cosh", cosh, NULL},   {"$tanh", tanh, NULL},
    {"$asinh", asinh, NULL},    {"$acosh", acosh, NULL}, {"$atanh", atanh, NULL}, {"$pow", NULL, pow},
    {"$atan2", NULL, atan2},    {"$hypot", NULL, hypot},
};

static const RealFunction *function_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++)
        if (strcmp(FUNCTIONS[i].name, name) == 0)
            return &FUNCTIONS[i];
    return NULL;
}

bool is_real_function(const char *name) {
    return function_named(name) != NULL;
}

typedef union {
    double real;
    uint64_t bits;
} RealBits;

NodeId real_node(Circuit *circuit, double value) {
    return circuit_number(circuit, (RealBits){.real = value}.bits, 64);
}

NodeId real_to_bits(Circuit *circuit, double value, uint32_t width) {
    int exponent = 0;
    double fraction = frexp(isfinite(value) ? fabs(round(value)) : 0, &exponent);
    int shift = MAX_OF(exponent - 53, 0);
    NodeId digits = circuit_number(circuit, (uint64_t)ldexp(fraction, exponent - shift), width);
    NodeId magnitude =
        circuit_binary(circuit, OP_SHIFT_LEFT, digits, circuit_number(circuit, (uint64_t)shift, 32));
    return value < 0 ? circuit_negate(circuit, magnitude) : magnitude;
}

static double to_real(Evaluator *evaluator, Value value, const SyntaxNode *at) {
    Circuit *circuit = evaluator->circuit;
    if (!circuit_is_constant(circuit, value.node)) {
        elab_fail(evaluator->elab, at, "real number that is not constant");
        return 0;
    }
    if (value.type->form == FORM_REAL)
        return (RealBits){.bits = circuit_constant_bits(circuit, value.node)[0]}.real;
    uint32_t width = circuit_width(circuit, value.node);
    bool is_negative =
        value.type->is_signed && bits_get(circuit_constant_bits(circuit, value.node), width - 1);
    NodeId magnitude = is_negative ? circuit_negate(circuit, value.node) : value.node;
    double real = 0;
    for (size_t i = bits_words(width); i-- > 0;)
        real = ldexp(real, 64) + (double)circuit_constant_bits(circuit, magnitude)[i];
    return is_negative ? -real : real;
}

static double real_operation(Evaluator *evaluator, const SyntaxNode *node) {
    double a = node->kind == SYNTAX_UNARY ? 0 : evaluate_real(evaluator, node->children[0]);
    double b = evaluate_real(evaluator, node->children[node->count - 1]);
    switch (node->tag) {
    case OPERATOR_ADD:
        return a + b;
    case OPERATOR_SUBTRACT:
        return a - b;
    case OPERATOR_MULTIPLY:
        return a * b;
    case OPERATOR_DIVIDE:
        return a / b;
    case OPERATOR_MODULO:
        return fmod(a, b);
    case OPERATOR_POWER:
        return pow(a, b);
    default:
        elab_fail(evaluator->elab, node, "'%s' on a real number", syntax_operator_text(node->tag));
        return 0;
    }
}

static double real_system_call(Evaluator *evaluator, const SyntaxNode *node) {
    const RealFunction *function = function_named(elab_text(evaluator->elab, node->name));
    if (!function) // $bitstoreal
        return to_real(evaluator, builtin_evaluate(evaluator, node), node);
    if (node->count != (function->of_one ? 1 : 2)) {
        elab_fail(evaluator->elab, node, "%s with %u arguments", function->name, node->count);
        return 0;
    }
    double first = evaluate_real(evaluator, node->children[0]);
    return function->of_one ? function->of_one(first)
                            : function->of_two(first, evaluate_real(evaluator, node->children[1]));
}

static double real_conditional(Evaluator *evaluator, const SyntaxNode *node) {
    for (uint32_t i = 0; i + 1 < node->count; i += 2)
        if (to_real(evaluator,
                    (Value){evaluate_condition(evaluator, node->children[i]), type_bit(evaluator->elab)},
                    node) != 0)
            return evaluate_real(evaluator, node->children[i + 1]);
    return evaluate_real(evaluator, node->children[node->count - 1]);
}

double evaluate_real(Evaluator *evaluator, const SyntaxNode *node) {
    const Type *type = type_of(evaluator, node);
    if (!elab_enter(evaluator->elab, node))
        return 0;
    double value = 0;
    if (type->form != FORM_REAL)
        value = to_real(evaluator, evaluate_self(evaluator, node), node);
    else if (node->kind == SYNTAX_REAL)
        value = strtod(elab_text(evaluator->elab, node->name), NULL);
    else if (node->kind == SYNTAX_UNARY || node->kind == SYNTAX_BINARY)
        value = real_operation(evaluator, node);
    else if (node->kind == SYNTAX_CONDITIONAL)
        value = real_conditional(evaluator, node);
    else if (node->kind == SYNTAX_SYSTEM_CALL)
        value = real_system_call(evaluator, node);
    else
        value = to_real(evaluator, (Value){evaluate(evaluator, node, (Context){64, 64, true}), type}, node);
    elab_leave(evaluator->elab);
    return value;
}

NodeId compare_reals(Evaluator *evaluator, const SyntaxNode *comparison) {
    double a = evaluate_real(evaluator, comparison->children[0]);
    double b = evaluate_real(evaluator, comparison->children[1]);
    const bool results[] = {a<b, a <= b, a> b, a >= b, a == b, a != b, a == b, a != b, a == b, a != b};
    return circuit_number(evaluator->circuit, results[comparison->tag - OPERATOR_LESS], 1);
}
