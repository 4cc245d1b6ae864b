// Makes types, and reads them from declarations.
#include "elab/types.h"

#include "circuit/build.h"
#include "elab/evaluator.h"

enum { STRING_WIDTH = 8 * 256 };

static Type *add_type(Elaborator *elab, Type model) {
    Type *type = arena_copy(&elab->arena, &model, 1, sizeof model);
    type->id = (uint32_t)elab->types.count;
    array_push(&elab->types, type);
    return type;
}

void types_init(Elaborator *elab) {
    elab->vectors[false][1] = add_type(elab, (Type){.form = FORM_BIT, .width = 1});
    elab->vectors[true][1] = add_type(elab, (Type){.form = FORM_BIT, .width = 1, .is_signed = true});
    elab->void_type = add_type(elab, (Type){.form = FORM_VOID});
    elab->vectors[false][0] = elab->vectors[true][0] = elab->void_type;
    elab->real_type = add_type(elab, (Type){.form = FORM_REAL, .width = 64, .is_signed = true});
    elab->string_type = add_type(elab, (Type){.form = FORM_STRING, .width = STRING_WIDTH});
}

const Type *type_word(const Type *type) {
    while (type_is_unpacked_array(type))
        type = type->element;
    return type;
}

const Field *type_field(const Type *type, Name name) {
    for (uint32_t i = 0; i < type->field_count; i++)
        if (type->fields[i].name == name)
            return &type->fields[i];
    return NULL;
}

static const Type *shared_array(Elaborator *elab, Type model) {
    uint64_t key = hash_mix(map_pair(model.element->id, 2U * model.is_signed + model.is_unpacked),
                            map_pair((uint32_t)model.left, (uint32_t)model.right));
    for (uint32_t fresh = (uint32_t)elab->types.count;; key++) {
        uint32_t id = map_intern(&elab->array_types, key, fresh);
        if (id == fresh)
            return add_type(elab, model);
        const Type *type = elab->types.items[id];
        if (type->element == model.element && type->left == model.left && type->right == model.right &&
            type->is_signed == model.is_signed && type->is_unpacked == model.is_unpacked)
            return type;
    }
}

const Type *type_vector(Elaborator *elab, uint32_t width, bool is_signed) {
    if (width <= CACHED_VECTOR_WIDTH && elab->vectors[is_signed][width])
        return elab->vectors[is_signed][width];
    const Type *type = shared_array(elab, (Type){.form = FORM_ARRAY,
                                                 .is_signed = is_signed,
                                                 .width = width,
                                                 .left = (int32_t)width - 1,
                                                 .element = type_bit(elab)});
    if (width <= CACHED_VECTOR_WIDTH)
        elab->vectors[is_signed][width] = type;
    return type;
}

const Type *type_array(Elaborator *elab, const Type *element, Bounds bounds, Type flavour,
                       const SyntaxNode *at) {
    uint64_t width = 0;
    if (__builtin_mul_overflow(element->width, bounds_count(bounds), &width))
        width = UINT64_MAX;
    if (!element->width)
        elab_fail(elab, at, "array of what has no bits");
    Limit limit = flavour.is_unpacked ? LIMIT_MEMORY_BITS : LIMIT_WIDTH;
    if (elab_failed(elab) || !elab_allows(elab, limit, width, at->span.begin))
        return type_bit(elab);
    return shared_array(elab, (Type){.form = FORM_ARRAY,
                                     .is_signed = flavour.is_signed,
                                     .is_unpacked = flavour.is_unpacked,
                                     .width = width,
                                     .left = bounds.left,
                                     .right = bounds.right,
                                     .element = element});
}

static Bounds bounds_of(Elaborator *elab, Namespace *space, const SyntaxNode *dimension) {
    if (dimension->kind == SYNTAX_RANGE || dimension->kind == SYNTAX_SLICE) {
        const SyntaxNode *const *ends = dimension->children + dimension->count - 2;
        int32_t left = constant_integer(elab, space, ends[0]);
        return (Bounds){left, constant_integer(elab, space, ends[1])};
    }
    if (dimension->kind == SYNTAX_UNSIZED || type_named_by(elab, space, dimension)) {
        elab_fail(elab, dimension, "array without a fixed size");
        return (Bounds){0, 0};
    }
    int32_t size = constant_integer(elab, space, dimension);
    return (Bounds){0, MAX_OF(size, 1) - 1};
}

static const Type *with_dimensions(Elaborator *elab, Namespace *space, const Type *type,
                                   const SyntaxNode *dimensions, Type flavour) {
    elab_allows(elab, LIMIT_NESTING, syntax_count(dimensions), dimensions ? dimensions->span.begin : 0);
    for (uint32_t i = syntax_count(dimensions); i-- > 0;) {
        const SyntaxNode *dimension = dimensions->children[i];
        Type own = {.is_signed = flavour.is_signed && i == 0, .is_unpacked = flavour.is_unpacked};
        type = type_array(elab, type, bounds_of(elab, space, dimension), own, dimension);
    }
    return type;
}

const Type *type_with_unpacked(Elaborator *elab, Namespace *space, const Type *element,
                               const SyntaxNode *dimensions) {
    return with_dimensions(elab, space, element, dimensions, (Type){.is_unpacked = true});
}

static const Type *keyword_type(Elaborator *elab, const SyntaxNode *node) {
    static const uint8_t WIDTHS[] = {[TYPE_BYTE] = 8,     [TYPE_SHORTINT] = 16, [TYPE_INT] = 32,
                                     [TYPE_LONGINT] = 64, [TYPE_INTEGER] = 32,  [TYPE_TIME] = 64};
    bool says_signed = node->flags & SYNTAX_SIGNED;
    if (node->tag <= TYPE_BIT)
        return type_vector(elab, 1, says_signed && !node->children[0]);
    if (node->tag <= TYPE_TIME)
        return type_vector(elab, WIDTHS[node->tag],
                           says_signed || (node->tag != TYPE_TIME && !(node->flags & SYNTAX_UNSIGNED)));
    if (node->tag == TYPE_REAL)
        return elab->real_type;
    return node->tag == TYPE_STRING ? elab->string_type : elab->void_type;
}

static const Type *struct_type(Elaborator *elab, Namespace *space, const SyntaxNode *node) {
    ARRAY(Field) fields = {0};
    for (uint32_t i = 1; i < node->count; i++) {
        const SyntaxNode *declaration = node->children[i];
        const Type *shared = type_from_syntax(elab, space, declaration->children[0]);
        if (!shared->width)
            elab_fail(elab, declaration, "field without bits");
        for (uint32_t j = 1; j < declaration->count && !elab_failed(elab); j++) {
            const SyntaxNode *declarator = declaration->children[j];
            array_push(&fields, {declarator->name,
                                 type_with_unpacked(elab, space, shared, declarator->children[0]), 0});
        }
    }
    uint64_t width = 0;
    for (size_t i = fields.count; i-- > 0;) {
        fields.items[i].offset = node->flags & SYNTAX_UNION ? 0 : width;
        width = MAX_OF(width, fields.items[i].offset + fields.items[i].type->width);
    }
    const Type *type = type_bit(elab);
    if (!elab_failed(elab) && elab_allows(elab, LIMIT_WIDTH, width, node->span.begin))
        type = add_type(elab,
                        (Type){.form = FORM_STRUCT,
                               .is_signed = node->flags & SYNTAX_SIGNED,
                               .is_unpacked = !(node->flags & SYNTAX_PACKED),
                               .width = width,
                               .fields = arena_copy(&elab->arena, fields.items, fields.count, sizeof(Field)),
                               .field_count = (uint32_t)fields.count});
    array_free(&fields);
    return type;
}

// Gives the members their values too. They were declared one after the other.
static const Type *enum_type(Elaborator *elab, Namespace *space, const SyntaxNode *node) {
    const Type *base =
        node->children[1] ? type_from_syntax(elab, space, node->children[1]) : type_integer(elab);
    if (!base->width)
        elab_fail(elab, node, "enumeration without bits");
    if (elab_failed(elab))
        return type_bit(elab);
    Type *type = add_type(elab, *base);
    Circuit *scratch = &elab->scratch;
    ARRAY(Symbol *) members = {0};
    NodeId value = circuit_filled(scratch, true, (uint32_t)type->width);
    for (Symbol *member = symbol_first_member(elab, space, node);
         member && member->declaration == node && !elab_failed(elab); member = member->next) {
        const SyntaxNode *given = member->declarator->children[1];
        if (given && (!members.count || array_last(&members)->declarator != member->declarator))
            value = constant_node(scratch, constant_evaluate(elab, space, given, base));
        else
            value = circuit_binary(scratch, OP_ADD, value, circuit_number(scratch, 1, (uint32_t)type->width));
        symbol_set_constant(member, constant_from_node(elab, value, type));
        array_push(&members, member);
    }
    type->members =
        (Symbol **)arena_copy(&elab->arena, (void *)members.items, members.count, sizeof(Symbol *));
    type->member_count = (uint32_t)members.count;
    array_free(&members);
    return type;
}

// A structure or enumeration is one type, however many names are declared with it.
static const Type *declared_type(Elaborator *elab, Namespace *space, const SyntaxNode *node) {
    uint64_t key = map_pair(space->id, node->id);
    uint32_t id = map_get(&elab->declared_types, key);
    if (id != MAP_ABSENT)
        return elab->types.items[id];
    const Type *type =
        node->kind == SYNTAX_ENUM ? enum_type(elab, space, node) : struct_type(elab, space, node);
    if (!elab_failed(elab))
        map_put(&elab->declared_types, key, type->id);
    return type;
}

static const Type *base_type(Elaborator *elab, Namespace *space, const SyntaxNode *node) {
    if (node->kind == SYNTAX_TYPE)
        return keyword_type(elab, node);
    if (node->kind == SYNTAX_ENUM || node->kind == SYNTAX_STRUCT)
        return declared_type(elab, space, node);
    const SyntaxNode *name = node->children[1];
    const Type *type = type_named_by(elab, space, name);
    if (type)
        return type;
    Evaluator evaluator = constant_evaluator(elab, space, NULL);
    type = declared_type_of(&evaluator, name);
    if (node->kind != SYNTAX_TYPE_OF)
        elab_fail(elab, node, "'%s' is not a type", elab_text(elab, name->name));
    return type;
}

const Type *type_from_syntax(Elaborator *elab, Namespace *space, const SyntaxNode *node) {
    if (!syntax_is_type(node))
        elab_fail(elab, node, "%s", node->kind == SYNTAX_UNSUPPORTED ? elab_text(elab, node->name) : "type");
    if (!elab_enter(elab, node))
        return type_bit(elab);
    Type flavour = {.is_signed = node->kind == SYNTAX_TYPE && node->flags & SYNTAX_SIGNED};
    const Type *type = with_dimensions(elab, space, base_type(elab, space, node), node->children[0], flavour);
    elab_leave(elab);
    return type;
}

const Type *type_named_by(Elaborator *elab, Namespace *space, const SyntaxNode *node) {
    if (syntax_is_type(node))
        return type_from_syntax(elab, space, node);
    if (node->kind == SYNTAX_SLICE && node->tag == SLICE_RANGE) {
        const Type *element = type_named_by(elab, space, node->children[0]);
        return element ? type_array(elab, element, bounds_of(elab, space, node), (Type){0}, node) : NULL;
    }
    if (node->kind != SYNTAX_IDENTIFIER && node->kind != SYNTAX_SCOPED && node->kind != SYNTAX_MEMBER)
        return NULL;
    const Symbol *symbol = symbol_named_by(elab, space, node);
    return symbol && symbol->kind == SYMBOL_TYPE ? symbol->type : NULL;
}
