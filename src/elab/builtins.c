// The system functions that synthesis accepts, and the methods of enumerations.
#include <math.h>

#include "circuit/build.h"
#include "elab/evaluator.h"

typedef enum { GIVES_INTEGER, GIVES_BIT, GIVES_SIGNED, GIVES_UNSIGNED, GIVES_64_BITS, GIVES_REAL } Result;

typedef struct {
    const char *name;
    Result result;
    NodeId (*evaluate)(Evaluator *evaluator, const SyntaxNode *call);
} Builtin;

static bool is_named(const Evaluator *evaluator, const SyntaxNode *node, const char *name) {
    return strcmp(elab_text(evaluator->elab, node->name), name) == 0;
}

static NodeId integer(Evaluator *evaluator, int64_t value) {
    return circuit_number(evaluator->circuit, (uint64_t)value, 32);
}

static NodeId same_bits(Evaluator *evaluator, const SyntaxNode *call) {
    return evaluate_self(evaluator, call->children[0]).node;
}

static const Type *argument_type(Evaluator *evaluator, const SyntaxNode *call) {
    const Type *type = type_named_by(evaluator->elab, evaluator->space, call->children[0]);
    return type ? type : declared_type_of(evaluator, call->children[0]);
}

static NodeId count_bits(Evaluator *evaluator, const SyntaxNode *call) {
    return integer(evaluator, (int64_t)argument_type(evaluator, call)->width);
}

static NodeId count_dimensions(Evaluator *evaluator, const SyntaxNode *call) {
    bool counts_packed = is_named(evaluator, call, "$dimensions");
    const Type *type = argument_type(evaluator, call);
    int64_t count = 0;
    for (; type->form == FORM_ARRAY; type = type->element)
        count += counts_packed || type->is_unpacked;
    return integer(evaluator, count + (counts_packed && type->form == FORM_STRUCT && !type->is_unpacked));
}

static NodeId query_dimension(Evaluator *evaluator, const SyntaxNode *call) {
    const Type *type = argument_type(evaluator, call);
    int32_t dimension = call->count > 1 ? evaluate_integer(evaluator, call->children[1]) : 1;
    for (; dimension > 1 && type->form == FORM_ARRAY; dimension--)
        type = type->element;
    Bounds bounds = type->form == FORM_ARRAY ? type_bounds(type) : (Bounds){(int32_t)type->width - 1, 0};
    if (dimension != 1)
        return unknown_node(evaluator->circuit, UNKNOWN_X, 32);
    if (is_named(evaluator, call, "$size"))
        return integer(evaluator, (int64_t)bounds_count(bounds));
    bool descends = bounds.left >= bounds.right;
    if (is_named(evaluator, call, "$increment"))
        return integer(evaluator, descends ? 1 : -1);
    bool wants_left =
        is_named(evaluator, call, "$left") || is_named(evaluator, call, descends ? "$high" : "$low");
    return integer(evaluator, wants_left ? bounds.left : bounds.right);
}

static NodeId ceiling_log(Evaluator *evaluator, const SyntaxNode *call) {
    Circuit *circuit = evaluator->circuit;
    const Type *type = type_of(evaluator, call->children[0]);
    NodeId value = evaluate_as(evaluator, call->children[0],
                               type->form == FORM_REAL ? type_vector(evaluator->elab, 64, false) : type);
    uint32_t width = circuit_width(circuit, value);
    NodeId less_one = circuit_binary(circuit, OP_SUBTRACT, value,
                                     circuit_resize(circuit, circuit_any(circuit, value), width, false));
    if (circuit_is_constant(circuit, less_one)) {
        while (width && !bits_get(circuit_constant_bits(circuit, less_one), width - 1))
            width--;
        return integer(evaluator, width);
    }
    NodeId result = integer(evaluator, 0);
    for (uint32_t bit = 0; bit < width && elab_spend(evaluator->elab, 4, call->span.begin); bit++)
        result = circuit_mux(circuit, circuit_slice(circuit, less_one, bit, 1), result,
                             integer(evaluator, bit + 1));
    return result;
}

static NodeId ones_in(Circuit *circuit, NodeId value) {
    uint32_t width = circuit_width(circuit, value);
    uint32_t sum_width = 32 - (uint32_t)__builtin_clz(width);
    if (circuit_is_constant(circuit, value))
        return circuit_number(circuit, bits_count_ones(circuit_constant_bits(circuit, value), width),
                              sum_width);
    if (width == 1)
        return value;
    NodeId low = ones_in(circuit, circuit_slice(circuit, value, 0, width / 2));
    NodeId high = ones_in(circuit, circuit_slice(circuit, value, width / 2, width - width / 2));
    low = circuit_resize(circuit, low, sum_width, false);
    return circuit_binary(circuit, OP_ADD, low, circuit_resize(circuit, high, sum_width, false));
}

// Also $countbits, whose further arguments say which values count.
static NodeId count_ones(Evaluator *evaluator, const SyntaxNode *call) {
    Circuit *circuit = evaluator->circuit;
    NodeId value = same_bits(evaluator, call);
    bool counts[2] = {false, call->count == 1};
    for (uint32_t i = 1; i < call->count; i++) {
        NodeId wanted = evaluate_as(evaluator, call->children[i], type_bit(evaluator->elab));
        if (circuit_is_constant(circuit, wanted))
            counts[circuit_is_ones(circuit, wanted)] = true;
    }
    uint32_t width = circuit_width(circuit, value);
    if (counts[0] == counts[1] || !elab_spend(evaluator->elab, 4ULL * width, call->span.begin))
        return integer(evaluator, counts[0] ? width : 0);
    return ones_in(circuit, node_without_unknowns(circuit, counts[1] ? value : circuit_not(circuit, value)));
}

static NodeId is_one_hot(Evaluator *evaluator, const SyntaxNode *call) {
    Circuit *circuit = evaluator->circuit;
    NodeId value = same_bits(evaluator, call);
    NodeId less_one = circuit_binary(circuit, OP_SUBTRACT, value,
                                     circuit_number(circuit, 1, circuit_width(circuit, value)));
    NodeId at_most_one =
        circuit_not(circuit, circuit_any(circuit, circuit_binary(circuit, OP_AND, value, less_one)));
    return is_named(evaluator, call, "$onehot0")
               ? at_most_one
               : circuit_binary(circuit, OP_AND, at_most_one, circuit_any(circuit, value));
}

static NodeId is_unknown(Evaluator *evaluator, const SyntaxNode *call) {
    NodeId value = same_bits(evaluator, call);
    return circuit_number(evaluator->circuit, node_without_unknowns(evaluator->circuit, value) != value, 1);
}

static NodeId truncate_real(Evaluator *evaluator, const SyntaxNode *call) {
    return real_to_bits(evaluator->circuit, trunc(evaluate_real(evaluator, call->children[0])), 32);
}

static const Builtin BUILTINS[] = {
    {"$signed", GIVES_SIGNED, same_bits},
    {"$unsigned", GIVES_UNSIGNED, same_bits},
    {"$clog2", GIVES_INTEGER, ceiling_log},
    {"$bits", GIVES_INTEGER, count_bits},
    {"$size", GIVES_INTEGER, query_dimension},
    {"$left", GIVES_INTEGER, query_dimension},
    {"$right", GIVES_INTEGER, query_dimension},
    {"$low", GIVES_INTEGER, query_dimension},
    {"$high", GIVES_INTEGER, query_dimension},
    {"$increment", GIVES_INTEGER, query_dimension},
    {"$dimensions", GIVES_INTEGER, count_dimensions},
    {"$unpacked_dimensions", GIVES_INTEGER, count_dimensions},
    {"$countones", GIVES_INTEGER, count_ones},
    {"$countbits", GIVES_INTEGER, count_ones},
    {"$onehot", GIVES_BIT, is_one_hot},
    {"$onehot0", GIVES_BIT, is_one_hot},
    {"$isunknown", GIVES_BIT, is_unknown},
    {"$rtoi", GIVES_INTEGER, truncate_real},
    {"$realtobits", GIVES_64_BITS, same_bits},
    {"$bitstoreal", GIVES_REAL, same_bits},
};

static const Builtin *builtin_of(Evaluator *evaluator, const SyntaxNode *call) {
    for (size_t i = 0; call->count && i < COUNT_OF(BUILTINS); i++)
        if (is_named(evaluator, call, BUILTINS[i].name))
            return &BUILTINS[i];
    elab_fail(evaluator->elab, call, "%s", elab_text(evaluator->elab, call->name));
    return NULL;
}

const Type *builtin_type(Evaluator *evaluator, const SyntaxNode *call) {
    Elaborator *elab = evaluator->elab;
    if (is_real_function(elab_text(elab, call->name)))
        return elab->real_type;
    const Builtin *builtin = builtin_of(evaluator, call);
    switch (builtin ? builtin->result : GIVES_BIT) {
    case GIVES_INTEGER:
        return type_integer(elab);
    case GIVES_BIT:
        return type_bit(elab);
    case GIVES_64_BITS:
        return type_vector(elab, 64, false);
    case GIVES_REAL:
        return elab->real_type;
    default:
        return type_vector(elab, (uint32_t)type_of(evaluator, call->children[0])->width,
                           builtin->result == GIVES_SIGNED);
    }
}

Value builtin_evaluate(Evaluator *evaluator, const SyntaxNode *call) {
    const Builtin *builtin = builtin_of(evaluator, call);
    const Type *type = builtin_type(evaluator, call);
    if (!builtin || !type->width)
        return (Value){NO_NODE, type};
    return (Value){
        circuit_resize(evaluator->circuit, builtin->evaluate(evaluator, call), (uint32_t)type->width, false),
        type};
}

static NodeId member_node(Evaluator *evaluator, const Type *type, int64_t position) {
    int64_t count = type->member_count;
    return constant_node(evaluator->circuit, type->members[(position % count + count) % count]->constant);
}

Value enum_method(Evaluator *evaluator, const SyntaxNode *method, const SyntaxNode *step, bool wants_value) {
    const Type *type = type_of(evaluator, method->children[0]);
    bool is_first = is_named(evaluator, method, "first");
    bool is_next = is_named(evaluator, method, "next");
    bool is_end = is_first || is_named(evaluator, method, "last");
    if (type->member_count && is_named(evaluator, method, "num"))
        return (Value){integer(evaluator, type->member_count), type_integer(evaluator->elab)};
    if (!type->member_count || !(is_end || is_next || is_named(evaluator, method, "prev")))
        elab_fail(evaluator->elab, method, "method %s()", elab_text(evaluator->elab, method->name));
    if (!wants_value || elab_failed(evaluator->elab) ||
        !elab_spend(evaluator->elab, 4ULL * type->member_count, method->span.begin))
        return (Value){NO_NODE, type};
    NodeId result = member_node(evaluator, type, is_first || !is_end ? 0 : -1);
    if (is_end)
        return (Value){result, type};
    int64_t distance = step ? evaluate_integer(evaluator, step) : 1;
    NodeId present = evaluate_in(evaluator, method->children[0], type);
    for (int64_t i = 0; i < type->member_count; i++) {
        NodeId is_here =
            circuit_binary(evaluator->circuit, OP_EQUAL, present, member_node(evaluator, type, i));
        result = circuit_mux(evaluator->circuit, is_here, result,
                             member_node(evaluator, type, is_next ? i + distance : i - distance));
    }
    return (Value){result, type};
}
