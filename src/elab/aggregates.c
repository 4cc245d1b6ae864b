// Values that are put together from parts: concatenations, streams and assignment patterns.
#include "circuit/build.h"
#include "elab/select.h"

// Frees the parts, which are listed from the highest.
static NodeId join_from_left(Circuit *circuit, IndexArray *parts) {
    for (size_t i = 0; i < parts->count / 2; i++) {
        NodeId part = parts->items[i];
        parts->items[i] = parts->items[parts->count - 1 - i];
        parts->items[parts->count - 1 - i] = part;
    }
    NodeId value = circuit_concat(circuit, parts->items, parts->count);
    array_free(parts);
    return value;
}

static NodeId repeated(Evaluator *evaluator, NodeId value, uint64_t count, const SyntaxNode *at) {
    Circuit *circuit = evaluator->circuit;
    uint64_t width = count * circuit_width(circuit, value);
    if (!width || !elab_allows(evaluator->elab, LIMIT_WIDTH, width, at->span.begin))
        return NO_NODE;
    if (circuit_is_zero(circuit, value) || circuit_is_ones(circuit, value))
        return circuit_filled(circuit, circuit_is_ones(circuit, value), (uint32_t)width);
    uint64_t pieces =
        count *
        MAX_OF(circuit_op(circuit, value) == OP_CONCAT ? circuit_node(circuit, value)->operand_count : 1, 1);
    return elab_spend(evaluator->elab, pieces / 2, at->span.begin)
               ? circuit_repeat(circuit, value, (uint32_t)count)
               : NO_NODE;
}

NodeId stream_reorder(Evaluator *evaluator, const SyntaxNode *stream, NodeId bits, bool unpacks) {
    if (stream->tag != OPERATOR_SHIFT_LEFT || !bits)
        return bits;
    const SyntaxNode *given = stream->children[0];
    const Type *type =
        given ? type_named_by(evaluator->elab, evaluator->space, given) : type_bit(evaluator->elab);
    int64_t size = type ? (int64_t)type->width : evaluate_integer(evaluator, given);
    uint32_t width = circuit_width(evaluator->circuit, bits);
    if (size < 1)
        elab_fail(evaluator->elab, stream, "stream with slices of no bits");
    if (size < 1 || !elab_spend(evaluator->elab, width / (uint64_t)size, stream->span.begin))
        return bits;
    IndexArray parts = {0};
    for (uint32_t offset = 0, taken = 0; offset < width; offset += taken) {
        bool is_short = unpacks && !offset && width % size;
        taken = (uint32_t)MIN_OF(is_short ? width % size : size, width - offset);
        array_push(&parts, circuit_slice(evaluator->circuit, bits, offset, taken));
    }
    return join_from_left(evaluator->circuit, &parts);
}

NodeId evaluate_concatenation(Evaluator *evaluator, const SyntaxNode *node) {
    if (node->kind == SYNTAX_REPLICATION) {
        int32_t count = evaluate_integer(evaluator, node->children[0]);
        return count > 0 ? repeated(evaluator, evaluate_concatenation(evaluator, node->children[1]),
                                    (uint64_t)count, node)
                         : NO_NODE;
    }
    IndexArray parts = {0};
    for (uint32_t i = node->kind == SYNTAX_STREAM; i < node->count; i++) {
        const Type *type = type_of(evaluator, node->children[i]);
        if (type->width)
            array_push(&parts, evaluate_in(evaluator, node->children[i], type));
    }
    NodeId value = join_from_left(evaluator->circuit, &parts);
    return node->kind == SYNTAX_STREAM ? stream_reorder(evaluator, node, value, false) : value;
}

static uint64_t member_count(const Type *type) {
    if (type->form == FORM_STRUCT)
        return type->field_count;
    return type->form == FORM_ARRAY ? bounds_count(type_bounds(type)) : 1;
}

// Members are counted from the left.
static const Type *member_type(const Type *type, uint64_t position) {
    if (type->form == FORM_STRUCT)
        return type->fields[position].type;
    return type->form == FORM_ARRAY ? type->element : type;
}

static void fill_in_order(Evaluator *evaluator, const SyntaxNode *node, const Type *type,
                          IndexArray *members) {
    const SyntaxNode *list = node;
    int64_t count = node->count;
    if (node->kind == SYNTAX_PATTERN && node->flags & SYNTAX_REPEATS) {
        list = node->children[0]->children[1];
        count = (int64_t)list->count * evaluate_integer(evaluator, node->children[0]->children[0]);
    }
    if (count != (int64_t)members->count)
        elab_fail(evaluator->elab, node, "pattern with %lld values for %zu places", (long long)count,
                  members->count);
    for (size_t i = 0; i < members->count && !elab_failed(evaluator->elab); i++)
        members->items[i] = evaluate_as(evaluator, list->children[i % list->count], member_type(type, i));
}

// The position that a key names; -1 for `default` and for a type.
static int64_t keyed_position(Evaluator *evaluator, const SyntaxNode *key, const Type *type) {
    const Field *field = key && key->kind == SYNTAX_IDENTIFIER ? type_field(type, key->name) : NULL;
    if (field)
        return field - type->fields;
    if (!key || type_named_by(evaluator->elab, evaluator->space, key))
        return -1;
    int64_t index = evaluate_integer(evaluator, key);
    int64_t position = type->left < type->right ? index - type->left : type->left - index;
    if (type->form == FORM_ARRAY && position >= 0 && position < (int64_t)member_count(type))
        return position;
    elab_fail(evaluator->elab, key, "pattern key that names no member");
    return -1;
}

// The values of a pattern's type keys and `default`.
typedef struct {
    const Type *type;
    const SyntaxNode *value;
} Fallback;

typedef ARRAY(Fallback) Fallbacks;

static NodeId fallback_value(Evaluator *evaluator, const Fallbacks *fallbacks, const Type *type,
                             const SyntaxNode *at) {
    const SyntaxNode *otherwise = NULL;
    bool has_type_keys = false;
    for (size_t i = fallbacks->count; i-- > 0;) {
        Fallback fallback = fallbacks->items[i];
        if (fallback.type == type)
            return evaluate_as(evaluator, fallback.value, type);
        has_type_keys |= fallback.type != NULL;
        otherwise = fallback.type ? otherwise : fallback.value;
    }
    bool descends = type->is_unpacked || (type->form == FORM_STRUCT && has_type_keys);
    if (otherwise &&
        (!descends || otherwise->kind == SYNTAX_PATTERN || type_of(evaluator, otherwise) == type))
        return evaluate_as(evaluator, otherwise, type);
    if (!descends)
        elab_fail(evaluator->elab, at, "pattern that leaves a member out");
    if (!elab_enter(evaluator->elab, at))
        return NO_NODE;
    IndexArray parts = {0};
    if (type->form == FORM_ARRAY)
        array_push(&parts, repeated(evaluator, fallback_value(evaluator, fallbacks, type->element, at),
                                    member_count(type), at));
    for (uint32_t i = 0; i < type->field_count; i++)
        array_push(&parts, fallback_value(evaluator, fallbacks, type->fields[i].type, at));
    elab_leave(evaluator->elab);
    return join_from_left(evaluator->circuit, &parts);
}

static void fill_by_keys(Evaluator *evaluator, const SyntaxNode *node, const Type *type,
                         IndexArray *members) {
    Fallbacks fallbacks = {0};
    for (uint32_t i = 0; i < node->count && node->children[i]->kind == SYNTAX_PATTERN_KEY; i++) {
        const SyntaxNode *key = node->children[i]->children[0];
        const SyntaxNode *value = node->children[i]->children[1];
        int64_t position = keyed_position(evaluator, key, type);
        if (position >= 0)
            members->items[position] = evaluate_as(evaluator, value, member_type(type, (uint64_t)position));
        else
            array_push(&fallbacks,
                       {key ? type_named_by(evaluator->elab, evaluator->space, key) : NULL, value});
    }
    NodeId element = NO_NODE; // the same for all elements of an array
    for (size_t i = 0; i < members->count && !elab_failed(evaluator->elab); i++) {
        if (members->items[i])
            continue;
        if (!element || type->form == FORM_STRUCT)
            element = fallback_value(evaluator, &fallbacks, member_type(type, i), node);
        members->items[i] = element;
    }
    array_free(&fallbacks);
}

// Each part is an element, or an array of them.
static void join_elements(Evaluator *evaluator, const SyntaxNode *node, const Type *type,
                          IndexArray *members) {
    members->count = 0;
    for (uint32_t i = 0; i < node->count; i++) {
        const SyntaxNode *part = node->children[i];
        bool is_array = is_reference(part) && type_is_unpacked_array(type_of(evaluator, part));
        array_push(members, is_array ? evaluate_self(evaluator, part).node
                                     : evaluate_as(evaluator, part, type->element));
    }
}

NodeId evaluate_pattern(Evaluator *evaluator, const SyntaxNode *node, const Type *type) {
    Elaborator *elab = evaluator->elab;
    uint32_t width = (uint32_t)MAX_OF(type->width, 1);
    if (!elab_spend(elab, member_count(type), node->span.begin) || !elab_enter(elab, node))
        return unknown_node(evaluator->circuit, UNKNOWN_X, width);
    IndexArray members = {0};
    array_resize(&members, member_count(type));
    if (node->kind == SYNTAX_CONCATENATION)
        join_elements(evaluator, node, type, &members);
    else if (node->count && node->children[0]->kind == SYNTAX_PATTERN_KEY)
        fill_by_keys(evaluator, node, type, &members);
    else
        fill_in_order(evaluator, node, type, &members);
    elab_leave(elab);
    NodeId value = join_from_left(evaluator->circuit, &members);
    if (circuit_width(evaluator->circuit, value) == width)
        return value;
    elab_fail(elab, node, "pattern of another size than its target");
    return unknown_node(evaluator->circuit, UNKNOWN_X, width);
}
