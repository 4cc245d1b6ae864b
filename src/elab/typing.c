// The self-determined types of expressions (IEEE 1800-2017, 11.6 and 11.8).
#include "elab/select.h"

const Type *type_common(Elaborator *elab, const Type *a, const Type *b) {
    if (a == b)
        return a;
    if (a->form == FORM_REAL || b->form == FORM_REAL)
        return elab->real_type;
    return type_vector(elab, (uint32_t)MAX_OF(a->width, b->width), a->is_signed && b->is_signed);
}

static const Type *checked_vector(Elaborator *elab, uint64_t width, bool is_signed, const SyntaxNode *at) {
    return elab_allows(elab, LIMIT_WIDTH, width, at->span.begin)
               ? type_vector(elab, (uint32_t)width, is_signed)
               : type_bit(elab);
}

const Type *cast_type(Evaluator *evaluator, const SyntaxNode *cast) {
    Elaborator *elab = evaluator->elab;
    const SyntaxNode *target = cast->children[0];
    if (target->kind == SYNTAX_TYPE && target->tag == TYPE_IMPLICIT) {
        const Type *operand = type_of(evaluator, cast->children[1]);
        if (!(target->flags & (SYNTAX_SIGNED | SYNTAX_UNSIGNED)))
            return operand;
        return type_vector(elab, (uint32_t)operand->width, target->flags & SYNTAX_SIGNED);
    }
    const Type *type = type_named_by(elab, evaluator->space, target);
    if (type)
        return type;
    int32_t width = evaluate_integer(evaluator, target);
    if (width < 1)
        elab_fail(elab, cast, "cast to no bits");
    return checked_vector(elab, (uint64_t)MAX_OF(width, 1), type_of(evaluator, cast->children[1])->is_signed,
                          cast);
}

static const Type *operator_type(Evaluator *evaluator, const SyntaxNode *node) {
    Operator operation = node->tag;
    if (node->kind == SYNTAX_UNARY)
        return operation == OPERATOR_ADD || operation == OPERATOR_SUBTRACT || operation == OPERATOR_INVERT
                   ? type_of(evaluator, node->children[0])
                   : type_bit(evaluator->elab);
    if (operation >= OPERATOR_SHIFT_LEFT && operation <= OPERATOR_ARITHMETIC_RIGHT)
        return type_of(evaluator, node->children[0]);
    if (operation > OPERATOR_NOR)
        return type_bit(evaluator->elab);
    const Type *left = type_of(evaluator, node->children[0]);
    const Type *right = type_of(evaluator, node->children[1]);
    return operation == OPERATOR_POWER && right->form != FORM_REAL
               ? left
               : type_common(evaluator->elab, left, right);
}

static const Type *joined_type(Evaluator *evaluator, const SyntaxNode *node) {
    uint64_t width = 0;
    if (node->kind == SYNTAX_REPLICATION) {
        int32_t count = evaluate_integer(evaluator, node->children[0]);
        width = count > 0 ? (uint64_t)count * type_of(evaluator, node->children[1])->width : 0;
    }
    for (uint32_t i = node->kind == SYNTAX_STREAM; node->kind != SYNTAX_REPLICATION && i < node->count; i++)
        width += type_of(evaluator, node->children[i])->width;
    return checked_vector(evaluator->elab, width, false, node);
}

static const Type *conditional_type(Evaluator *evaluator, const SyntaxNode *node) {
    const Type *type = type_of(evaluator, node->children[node->count - 1]);
    for (uint32_t i = 1; i + 1 < node->count; i += 2)
        type = type_common(evaluator->elab, type, type_of(evaluator, node->children[i]));
    return type;
}

static const Type *find_type(Evaluator *evaluator, const SyntaxNode *node) {
    Elaborator *elab = evaluator->elab;
    switch (node->kind) {
    case SYNTAX_NUMBER:
        return literal_of(elab, node)->constant.type;
    case SYNTAX_REAL:
        return elab->real_type;
    case SYNTAX_STRING:
        return checked_vector(elab, 8 * MAX_OF(names_length(&elab->workspace->names, node->name), 1), false,
                              node);
    case SYNTAX_UNARY:
    case SYNTAX_BINARY:
        return operator_type(evaluator, node);
    case SYNTAX_CONDITIONAL:
        return conditional_type(evaluator, node);
    case SYNTAX_INSIDE:
        return type_bit(elab);
    case SYNTAX_PATTERN: // where nothing gives it a type, tools take it for a concatenation
    case SYNTAX_CONCATENATION:
    case SYNTAX_REPLICATION:
    case SYNTAX_STREAM:
        return joined_type(evaluator, node);
    case SYNTAX_CAST:
        return cast_type(evaluator, node);
    case SYNTAX_CALL:
        return call_type(evaluator, node);
    case SYNTAX_SYSTEM_CALL:
        return builtin_type(evaluator, node);
    case SYNTAX_ASSIGN:
        return type_of(evaluator, node->children[0]);
    default:
        elab_fail(elab, node, "%s",
                  node->kind == SYNTAX_UNSUPPORTED ? elab_text(elab, node->name)
                                                   : "expression without a type of its own");
        return type_bit(elab);
    }
}

const Type *declared_type_of(Evaluator *evaluator, const SyntaxNode *node) {
    if (is_reference(node)) {
        Reference reference;
        reference_resolve(evaluator, node, false, &reference);
        return reference.type;
    }
    if (!elab_enter(evaluator->elab, node))
        return type_bit(evaluator->elab);
    const Type *type = find_type(evaluator, node);
    elab_leave(evaluator->elab);
    return type;
}

const Type *type_of(Evaluator *evaluator, const SyntaxNode *node) {
    const Type *type = declared_type_of(evaluator, node);
    bool is_allowed = type->width <= CACHED_VECTOR_WIDTH ||
                      elab_allows(evaluator->elab, LIMIT_WIDTH, type->width, node->span.begin);
    return is_allowed ? type : type_bit(evaluator->elab);
}
