// Looks names up, and works out their types and values.
#include "elab/evaluator.h"
#include "elab/instances.h"

struct Import {
    const SyntaxNode *node;
    Import *next;
    bool is_being_searched; // packages may import each other
};

void space_add_import(Elaborator *elab, Namespace *space, const SyntaxNode *node) {
    Import import = {.node = node, .next = space->imports};
    space->imports = arena_copy(&elab->arena, &import, 1, sizeof import);
}

static Namespace *package_named(Elaborator *elab, Name name) {
    const SyntaxNode *package = syntax_package(elab->syntax, name);
    if (!package)
        return strcmp(elab_text(elab, name), "$unit") == 0 ? elab->unit : NULL;
    uint32_t id = map_get(&elab->inner_spaces, map_pair(elab->unit->id, package->id));
    if (id != MAP_ABSENT)
        return elab->spaces.items[id];
    if (!elab_enter(elab, package))
        return NULL;
    Namespace *space = space_of_definition(elab, SPACE_PACKAGE, package);
    elab_leave(elab);
    return space;
}

Symbol *symbol_find(const Elaborator *elab, const Namespace *space, Name name) {
    uint32_t id = space->first ? map_get(&elab->symbol_index, map_pair(space->id, name)) : MAP_ABSENT;
    return id == MAP_ABSENT ? NULL : elab->symbols.items[id];
}

static Symbol *find_or_import(Elaborator *elab, const Namespace *space, Name name);

static Symbol *import_through(Elaborator *elab, Import *import, Name name) {
    const Namespace *package = import->is_being_searched ? NULL : package_named(elab, import->node->name);
    if (!package || !elab_enter(elab, import->node))
        return NULL;
    import->is_being_searched = true;
    Symbol *symbol = find_or_import(elab, package, name);
    import->is_being_searched = false;
    elab_leave(elab);
    return symbol;
}

// A name imported by itself wins over `*`. A package passes on what it imports, with or without `export`.
static Symbol *find_or_import(Elaborator *elab, const Namespace *space, Name name) {
    Symbol *symbol = symbol_find(elab, space, name);
    for (Import *import = space->imports; import && !symbol; import = import->next)
        if (import->node->children[0] && import->node->children[0]->name == name)
            symbol = import_through(elab, import, name);
    for (Import *import = space->imports; import && !symbol; import = import->next)
        if (!import->node->children[0])
            symbol = import_through(elab, import, name);
    return symbol;
}

Symbol *symbol_lookup(Elaborator *elab, Namespace *space, Name name) {
    Symbol *symbol = NULL;
    for (; space && !symbol; space = space->parent)
        symbol = find_or_import(elab, space, name);
    return symbol;
}

Symbol *symbol_lookup_node(Elaborator *elab, Namespace *space, const SyntaxNode *node) {
    if (node->kind == SYNTAX_IDENTIFIER)
        return symbol_lookup(elab, space, node->name);
    const Namespace *package = package_named(elab, node->children[0]->name);
    if (!package)
        elab_fail_undeclared(elab, node, "unknown-package", node->children[0]->name);
    return package ? find_or_import(elab, package, node->name) : NULL;
}

void symbol_add_element(Elaborator *elab, const Symbol *symbol, int64_t index, const Namespace *element) {
    map_put(&elab->elements, map_pair(symbol->id, (uint32_t)index), element->id);
}

Namespace *symbol_element(Elaborator *elab, Symbol *symbol, int64_t index) {
    uint32_t id = map_get(&elab->elements, map_pair(symbol->id, (uint32_t)index));
    if (id != MAP_ABSENT)
        return elab->spaces.items[id];
    if (symbol->kind != SYMBOL_INTERFACE || (uint64_t)index >= symbol->type->width)
        return NULL;
    return interface_port_element(elab, symbol, (uint32_t)index);
}

static bool has_no_width(const SyntaxNode *type) {
    return type->kind == SYNTAX_TYPE && (type->tag == TYPE_IMPLICIT || type->tag == TYPE_STRING) &&
           !type->children[0];
}

static const Type *variable_type(Elaborator *elab, const Symbol *symbol) {
    const Type *type = type_from_syntax(elab, symbol->space, symbol->declaration->children[0]);
    if (symbol->port_declaration) {
        const Type *other = type_from_syntax(elab, symbol->space, symbol->port_declaration->children[0]);
        bool is_signed = type->is_signed || other->is_signed;
        type = type->form == FORM_BIT ? other : type;
        if (is_signed && !type->is_signed)
            type = type->form == FORM_ARRAY ? type_array(elab, type->element, type_bounds(type),
                                                         (Type){.is_signed = true}, symbol->declarator)
                                            : type_vector(elab, (uint32_t)type->width, true);
    }
    return type_with_unpacked(elab, symbol->space, type, symbol->declarator->children[0]);
}

// A parameter without a range or type takes those of its value.
static void resolve_parameter(Elaborator *elab, Symbol *symbol, Binding value) {
    const SyntaxNode *written = symbol->declaration->children[0];
    const Type *type = NULL;
    if (has_no_width(written) && symbol->declarator->children[0])
        type = type_with_unpacked(elab, symbol->space,
                                  written->tag == TYPE_STRING ? elab->string_type : type_integer(elab),
                                  symbol->declarator->children[0]);
    else if (!has_no_width(written))
        type = variable_type(elab, symbol);
    Constant constant = constant_evaluate(elab, value.space, value.node, type);
    if (!type && written->flags & (SYNTAX_SIGNED | SYNTAX_UNSIGNED) && constant.type->form != FORM_REAL)
        constant.type = type_vector(elab, (uint32_t)constant.type->width, written->flags & SYNTAX_SIGNED);
    symbol_set_constant(symbol, constant);
}

static void resolve_valued(Elaborator *elab, Symbol *symbol) {
    Binding value = symbol->override;
    if (!value.node)
        value = (Binding){symbol->declarator->children[1], symbol->space};
    if (!value.node) {
        elab_fail(elab, symbol->declarator, "parameter '%s' without a value", elab_text(elab, symbol->name));
    } else if (symbol->kind == SYMBOL_CONSTANT) {
        resolve_parameter(elab, symbol, value);
    } else {
        symbol->type = type_named_by(elab, value.space, value.node);
        if (!symbol->type)
            elab_fail(elab, value.node, "value of '%s' that is not a type", elab_text(elab, symbol->name));
    }
}

static void resolve(Elaborator *elab, Symbol *symbol) {
    const SyntaxNode *declaration = symbol->declaration;
    if (symbol->kind == SYMBOL_INSTANCE)
        instance_resolve(elab, symbol);
    else if (symbol->kind == SYMBOL_INTERFACE)
        symbol->type =
            type_with_unpacked(elab, symbol->space, type_bit(elab), symbol->declarator->children[0]);
    else if (symbol_is_scope(symbol))
        symbol->type = type_bit(elab);
    else if (symbol->kind == SYMBOL_FUNCTION)
        symbol->type = declaration->children[0]
                           ? type_from_syntax(elab, symbol->space, declaration->children[0])
                           : elab->void_type;
    else if (declaration->kind == SYNTAX_ENUM)
        type_from_syntax(elab, symbol->space, declaration);
    else if (symbol->kind == SYMBOL_SIGNAL || symbol->kind == SYMBOL_LOCAL ||
             declaration->tag == DECLARE_TYPEDEF)
        symbol->type = variable_type(elab, symbol);
    else
        resolve_valued(elab, symbol);
}

// In a long chain of constants, each defined by the one before, going in order keeps the recursion shallow.
enum { DEEP_RESOLUTION = 200 };

static void resolve_earlier(Elaborator *elab, const Symbol *symbol) {
    for (Symbol *earlier = symbol->space->first; earlier != symbol; earlier = earlier->next) {
        if (earlier->kind == SYMBOL_CONSTANT && earlier->resolution == UNRESOLVED) {
            symbol_resolve(elab, earlier);
            elab_take_failure(elab);
        }
    }
}

bool symbol_resolve(Elaborator *elab, Symbol *symbol) {
    if (symbol->resolution == RESOLVED)
        return true;
    const SyntaxNode *at = symbol->declarator;
    if (symbol->resolution == RESOLVING)
        elab_fail(elab, at, "'%s' defined by itself", elab_text(elab, symbol->name));
    else if (symbol->resolution == UNRESOLVABLE && !elab_failed(elab))
        elab->failure = symbol->failure;
    if (!elab_enter(elab, at))
        return false;
    symbol->resolution = RESOLVING;
    if (symbol->kind == SYMBOL_CONSTANT && elab->depth > DEEP_RESOLUTION && !elab->is_catching_up) {
        elab->is_catching_up = true;
        resolve_earlier(elab, symbol);
        elab->is_catching_up = false;
    }
    resolve(elab, symbol);
    elab_leave(elab);
    if (!symbol->type)
        elab_fail(elab, at, "declaration of '%s'", elab_text(elab, symbol->name));
    symbol->resolution = elab_failed(elab) ? UNRESOLVABLE : RESOLVED;
    if (elab_failed(elab))
        symbol->failure = elab->failure;
    return !elab_failed(elab);
}
