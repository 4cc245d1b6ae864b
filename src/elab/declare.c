// Makes scopes, and enters into them what declarations name.
#include "elab/evaluator.h"

enum { DIRECTIONS = SYNTAX_INPUT | SYNTAX_OUTPUT | SYNTAX_REF };

Namespace *space_new(Elaborator *elab, SpaceKind kind, Namespace *parent, const SyntaxNode *node) {
    Namespace *space = ARENA_NEW(&elab->arena, Namespace, 1);
    *space = (Namespace){.id = (uint32_t)elab->spaces.count,
                         .kind = kind,
                         .parent = parent,
                         .holder = parent,
                         .node = node,
                         .body = parent ? parent->body : NULL,
                         .label.span = node ? node->span : (Span){0}};
    array_push(&elab->spaces, space);
    return space;
}

Symbol *symbol_add(Elaborator *elab, Namespace *space, SymbolKind kind, Name name) {
    Symbol *symbol = ARENA_NEW(&elab->arena, Symbol, 1);
    *symbol = (Symbol){.id = (uint32_t)elab->symbols.count, .name = name, .kind = kind, .space = space};
    array_push(&elab->symbols, symbol);
    if (name)
        map_put(&elab->symbol_index, map_pair(space->id, name), symbol->id);
    *(space->last ? &space->last->next : &space->first) = symbol;
    space->last = symbol;
    return symbol;
}

Symbol *symbol_add_implicit_net(Elaborator *elab, Namespace *space, Name name) {
    Symbol *symbol = symbol_add(elab, space, SYMBOL_SIGNAL, name);
    symbol->type = type_bit(elab);
    symbol->resolution = RESOLVED;
    return symbol;
}

void symbol_set_constant(Symbol *symbol, Constant constant) {
    symbol->constant = constant;
    symbol->type = constant.type;
    symbol->resolution = RESOLVED;
}

static Symbol *add_declared(Elaborator *elab, Namespace *space, SymbolKind kind,
                            const SyntaxNode *declaration, const SyntaxNode *declarator) {
    Symbol *symbol = symbol_add(elab, space, kind, declarator->name);
    symbol->declaration = declaration;
    symbol->declarator = declarator;
    return symbol;
}

// `state[2]` declares state0 and state1.
static void declare_numbered_members(Elaborator *elab, Namespace *space, const SyntaxNode *enumeration,
                                     const SyntaxNode *declarator) {
    const Type *range = type_with_unpacked(elab, space, type_bit(elab), declarator->children[0]);
    Text text = {0};
    for (int64_t i = 0; !elab_failed(elab) && i < (int64_t)range->width; i++) {
        text.count = 0;
        text_format(&text, "%s%lld", elab_text(elab, declarator->name),
                    (long long)(range->left + (range->left < range->right ? i : -i)));
        Symbol *member = symbol_add(elab, space, SYMBOL_CONSTANT,
                                    names_intern(&elab->workspace->names, text.items, text.count));
        member->declaration = enumeration;
        member->declarator = declarator;
        elab_allows(elab, LIMIT_GENERATE_STEPS, ++elab->generate_steps, declarator->span.begin);
    }
    array_free(&text);
    elab_report_failure(elab);
}

static void declare_members(Elaborator *elab, Namespace *space, const SyntaxNode *type) {
    for (uint32_t i = 1; type && type->kind == SYNTAX_STRUCT && i < type->count; i++)
        declare_members(elab, space, type->children[i]->children[0]);
    for (uint32_t i = 2; type && type->kind == SYNTAX_ENUM && i < type->count; i++) {
        if (type->children[i]->children[0])
            declare_numbered_members(elab, space, type, type->children[i]);
        else
            add_declared(elab, space, SYMBOL_CONSTANT, type, type->children[i]);
    }
}

Symbol *symbol_first_member(Elaborator *elab, Namespace *space, const SyntaxNode *enumeration) {
    Symbol *member = enumeration->count > 2 ? symbol_find(elab, space, enumeration->children[2]->name) : NULL;
    if (member && member->declaration == enumeration)
        return member;
    for (member = space->first; member && member->declaration != enumeration;)
        member = member->next;
    return member;
}

static bool is_interface_type(Elaborator *elab, Namespace *space, const SyntaxNode *type) {
    if (type->kind != SYNTAX_NAMED_TYPE)
        return type->kind == SYNTAX_TYPE && type->tag == TYPE_INTERFACE;
    const SyntaxNode *name = type->children[1];
    name = name->kind == SYNTAX_MEMBER ? name->children[0] : name;
    const SyntaxNode *definition =
        name->kind == SYNTAX_IDENTIFIER ? syntax_definition(elab->syntax, name->name) : NULL;
    return definition && definition->tag == MODULE_INTERFACE && !symbol_lookup(elab, space, name->name);
}

static SymbolKind kind_declared(Elaborator *elab, Namespace *space, const SyntaxNode *declaration) {
    const SyntaxNode *type = declaration->children[0];
    if (declaration->tag == DECLARE_TYPEDEF || (type->kind == SYNTAX_TYPE && type->tag == TYPE_TYPE))
        return SYMBOL_TYPE;
    if (declaration->tag == DECLARE_PARAMETER || declaration->tag == DECLARE_LOCALPARAM)
        return SYMBOL_CONSTANT;
    if (declaration->flags & SYNTAX_CONST && space->kind == SPACE_PACKAGE)
        return SYMBOL_CONSTANT;
    if (space->kind == SPACE_AUTOMATIC ||
        (space->kind == SPACE_STATIC && declaration->flags & SYNTAX_AUTOMATIC))
        return SYMBOL_LOCAL;
    return is_interface_type(elab, space, type) ? SYMBOL_INTERFACE : SYMBOL_SIGNAL;
}

// A port may be declared twice: with its direction, and as a net or variable.
static void declare_again(Symbol *symbol, const SyntaxNode *declaration, const SyntaxNode *declarator) {
    symbol->direction |= declaration->flags & DIRECTIONS;
    if (declaration->flags & DIRECTIONS) {
        symbol->port_declaration = declaration;
        return;
    }
    if (!symbol->port_declaration)
        symbol->port_declaration = symbol->declaration;
    symbol->declaration = declaration;
    symbol->declarator = declarator;
}

static void declare_names(Elaborator *elab, Namespace *space, const SyntaxNode *declaration) {
    if (declaration->tag == DECLARE_GENVAR)
        return;
    declare_members(elab, space, declaration->children[0]);
    SymbolKind kind = kind_declared(elab, space, declaration);
    elab_spend(elab, (uint64_t)declaration->count * WORK_PER_STEP / 4, declaration->span.begin);
    for (uint32_t i = 1; i < declaration->count; i++) {
        const SyntaxNode *declarator = declaration->children[i];
        Symbol *symbol = symbol_find(elab, space, declarator->name);
        if (symbol && symbol->kind == kind && (kind == SYMBOL_SIGNAL || kind == SYMBOL_LOCAL)) {
            declare_again(symbol, declaration, declarator);
            continue;
        }
        if (kind == SYMBOL_TYPE)
            declare_members(elab, space, declarator->children[1]);
        symbol = add_declared(elab, space, kind, declaration, declarator);
        symbol->direction = declaration->flags & DIRECTIONS;
        symbol->is_parameter = declaration->tag == DECLARE_PARAMETER;
    }
}

void space_declare_item(Elaborator *elab, Namespace *space, const SyntaxNode *item) {
    if (item->kind == SYNTAX_DECLARATION)
        declare_names(elab, space, item);
    else if (item->kind == SYNTAX_IMPORT)
        space_add_import(elab, space, item);
    else if (item->kind == SYNTAX_FUNCTION)
        add_declared(elab, space, SYMBOL_FUNCTION, item, item);
    else if (item->kind == SYNTAX_MODPORT)
        add_declared(elab, space, SYMBOL_MODPORT, item, item);
    else if (item->kind == SYNTAX_INSTANCE &&
             syntax_definition(elab->syntax, item->children[INSTANCE_TYPE]->name) && item->name &&
             !symbol_find(elab, space, item->name))
        add_declared(elab, space, SYMBOL_INSTANCE, item, item);
}

void space_declare(Elaborator *elab, Namespace *space, const SyntaxNode *list, uint32_t first) {
    for (uint32_t i = first; i < syntax_count(list); i++)
        space_declare_item(elab, space, list->children[i]);
}

Namespace *space_of_definition(Elaborator *elab, SpaceKind kind, const SyntaxNode *definition) {
    Namespace *space = space_new(elab, kind, elab->unit, definition);
    space->holder = NULL;
    if (kind == SPACE_PACKAGE) // before its items, which may name it
        map_put(&elab->inner_spaces, map_pair(elab->unit->id, definition->id), space->id);
    for (uint32_t part = MODULE_IMPORTS; part <= MODULE_ITEMS; part++)
        space_declare(elab, space, definition->children[part], 0);
    return space;
}

static bool needs_scope(const SyntaxNode *node) {
    if (node->kind == SYNTAX_FOR)
        return node->children[0] && needs_scope(node->children[0]);
    if (node->kind != SYNTAX_BLOCK && node->kind != SYNTAX_LIST)
        return true;
    for (uint32_t i = 0; i < node->count; i++)
        if (node->children[i]->kind == SYNTAX_DECLARATION || node->children[i]->kind == SYNTAX_IMPORT)
            return true;
    return false;
}

static void add_local(Elaborator *elab, Namespace *space, const SyntaxNode *named, const Type *type) {
    Symbol *symbol = add_declared(elab, space, SYMBOL_LOCAL, NULL, named);
    symbol->type = type;
    symbol->resolution = RESOLVED;
}

Namespace *space_inside(Elaborator *elab, Namespace *parent, const SyntaxNode *node) {
    if (!needs_scope(node))
        return parent;
    uint32_t fresh = (uint32_t)elab->spaces.count;
    uint32_t id = map_intern(&elab->inner_spaces, map_pair(parent->id, node->id), fresh);
    if (id != fresh)
        return elab->spaces.items[id];
    bool is_static = node->kind == SYNTAX_BLOCK && (parent->kind != SPACE_AUTOMATIC);
    Namespace *space = space_new(elab, is_static ? SPACE_STATIC : SPACE_AUTOMATIC, parent, node);
    space->label.name = node->name;
    if (node->kind == SYNTAX_FUNCTION) {
        const Type *result = symbol_find(elab, parent, node->name)->type;
        if (result && result->width)
            add_local(elab, space, node, result);
        space_declare(elab, space, node->children[1], 0);
        space_declare(elab, space, node->children[2], 0);
    } else if (node->kind == SYNTAX_FOREACH) {
        for (uint32_t i = 2; i < node->count; i++)
            add_local(elab, space, node->children[i], type_integer(elab));
    } else {
        space_declare(elab, space, node->kind == SYNTAX_FOR ? node->children[0] : node, 0);
    }
    return space;
}
