#include "lab/rewrite/symbols.h"

#include "base/bits.h"
#include "verilog/number.h"

// NOLINTBEGIN(misc-no-recursion): no syntax tree is deeper than LIMIT_NESTING

bool mentions(const SyntaxNode *node, SyntaxKind kind) {
    for (uint32_t i = 0; i < syntax_count(node); i++)
        if (mentions(node->children[i], kind))
            return true;
    return node && node->kind == kind;
}

Name base_name(const SyntaxNode *target) {
    while (target->kind == SYNTAX_INDEX || target->kind == SYNTAX_SLICE || target->kind == SYNTAX_MEMBER)
        target = target->children[0];
    return target->kind == SYNTAX_IDENTIFIER ? target->name : NO_NAME;
}

static void gather_bases(const SyntaxNode *target, IndexArray *names) {
    if (target && base_name(target))
        array_push(names, base_name(target));
    else
        for (uint32_t i = 0; i < syntax_count(target); i++)
            gather_bases(target->children[i], names);
}

void gather_targets(const SyntaxNode *node, IndexArray *names) {
    if (!node)
        return;
    if (node->kind == SYNTAX_ASSIGN || node->kind == SYNTAX_CONTINUOUS_ASSIGN)
        gather_bases(node->children[0], names);
    for (uint32_t i = 0; i < node->count; i++)
        gather_targets(node->children[i], names);
}

static Symbol *symbol_named(Symbols *symbols, Name name) {
    uint32_t index = map_intern(&symbols->by_name, name, (uint32_t)symbols->list.count);
    if (index == symbols->list.count)
        array_push(&symbols->list, {0});
    return &symbols->list.items[index];
}

static void declare(Symbols *symbols, const SyntaxNode *declaration, const SyntaxNode *declarator) {
    Symbol *symbol = symbol_named(symbols, declarator->name);
    const SyntaxNode *type = declaration->children[0];
    unsigned direction = declaration->flags & (SYNTAX_INPUT | SYNTAX_OUTPUT);
    bool completes_port = symbol->declaration && !symbol->direction != !direction;
    bool is_known = type->kind == SYNTAX_TYPE && declaration->tag <= DECLARE_LOCALPARAM &&
                    (!symbol->is_declared || completes_port);
    if (!is_known || !completes_port || !direction) {
        symbol->declaration = is_known ? declaration : NULL;
        symbol->declarator = declarator;
    }
    symbol->type = symbol->type && !type->children[0] ? symbol->type : type;
    symbol->direction |= direction;
    symbol->is_signed |= type->flags & SYNTAX_SIGNED || type->tag > TYPE_BIT;
    symbol->is_declared = true;
}

static void forget_inner_names(Symbols *symbols, const SyntaxNode *node) {
    if (!node)
        return;
    if (node->kind == SYNTAX_DECLARATOR || node->kind == SYNTAX_FUNCTION ||
        (node->kind == SYNTAX_BLOCK && node->name)) {
        symbol_named(symbols, node->name)->declaration = NULL;
        symbol_named(symbols, node->name)->is_declared = true;
    }
    for (uint32_t i = 0; i < node->count; i++)
        forget_inner_names(symbols, node->children[i]);
}

static void count_user(Symbols *symbols, const SyntaxNode *item, const SyntaxNode *node) {
    if (node && node->kind == SYNTAX_IDENTIFIER) {
        Symbol *symbol = symbol_named(symbols, node->name);
        symbol->user_count += symbol->user != item;
        symbol->user = item;
    }
    for (uint32_t i = 0; i < syntax_count(node); i++)
        count_user(symbols, item, node->children[i]);
}

static void count_writers(Symbols *symbols, const SyntaxNode *item) {
    if (!item)
        return;
    if (item->kind != SYNTAX_PROCESS && item->kind != SYNTAX_CONTINUOUS_ASSIGN &&
        item->kind != SYNTAX_FUNCTION) {
        for (uint32_t i = 0; i < item->count; i++)
            count_writers(symbols, item->children[i]);
        return;
    }
    IndexArray targets = {0};
    gather_targets(item, &targets);
    indices_sort_unique(&targets);
    for (size_t i = 0; i < targets.count; i++) {
        Symbol *symbol = symbol_named(symbols, targets.items[i]);
        symbol->writer_count++;
        symbol->process_count += item->kind == SYNTAX_PROCESS && item->tag != PROCESS_INITIAL;
        symbol->writer = item;
    }
    array_free(&targets);
}

static const Symbol *any_symbol(const Symbols *symbols, Name name) {
    uint32_t index = map_get(&symbols->by_name, name);
    return index == MAP_ABSENT ? NULL : &symbols->list.items[index];
}

static bool uses_undeclared_name(const Symbols *symbols, const SyntaxNode *target) {
    IndexArray names = {0};
    gather_bases(target, &names);
    bool is_found = false;
    for (size_t i = 0; i < names.count; i++)
        is_found |= !any_symbol(symbols, names.items[i]) || !any_symbol(symbols, names.items[i])->is_declared;
    array_free(&names);
    return is_found;
}

// NOLINTEND(misc-no-recursion)

bool symbols_allow_moving(const Symbols *symbols, const SyntaxNode *item) {
    if (item->kind == SYNTAX_CONTINUOUS_ASSIGN)
        return !uses_undeclared_name(symbols, item->children[0]);
    bool is_movable = item->kind != SYNTAX_PROCESS || item->tag != PROCESS_INITIAL;
    for (uint32_t i = INSTANCE_FIRST_PORT; i < item->count; i++)
        is_movable &= !uses_undeclared_name(symbols, item->children[i]);
    IndexArray targets = {0};
    gather_targets(item, &targets);
    for (size_t i = 0; i < targets.count; i++) {
        const Symbol *symbol = symbols_find(symbols, targets.items[i]);
        is_movable &= !symbol || symbol->process_count == 1 || symbol->type->tag == TYPE_INTEGER; // of loops
    }
    array_free(&targets);
    return is_movable;
}

static void gather_symbols(Symbols *symbols, const SyntaxNode *module) {
    for (unsigned part = MODULE_PARAMETERS; part <= MODULE_ITEMS; part++)
        for (uint32_t i = 0; i < syntax_count(module->children[part]); i++) {
            const SyntaxNode *item = module->children[part]->children[i];
            bool is_declaration = item->kind == SYNTAX_DECLARATION;
            count_user(symbols, item, item);
            forget_inner_names(symbols, is_declaration ? item->children[0] : item);
            for (uint32_t declarator = 1; is_declaration && declarator < item->count; declarator++)
                declare(symbols, item, item->children[declarator]);
        }
    count_writers(symbols, module->children[MODULE_ITEMS]);
}

// Another build may declare or assign otherwise whatever an `ifdef branch names.
static void forget_conditional_names(Symbols *symbols, const SyntaxNode *module) {
    const Rewriter *rewriter = symbols->rewriter;
    Span span = rewriter_reach(rewriter, module->span);
    int depth = 0;
    for (Location at = span.begin; at < span.end;) {
        Token token = rewriter_next_token(rewriter, at);
        const char *word = token.kind == TOKEN_DIRECTIVE ? names_text(symbols->names, token.name) : "";
        depth +=
            strcmp(word, "ifdef") == 0 || strcmp(word, "ifndef") == 0 || token.kind == TOKEN_TRANSLATE_OFF;
        depth -= depth && (strcmp(word, "endif") == 0 || token.kind == TOKEN_TRANSLATE_ON);
        if (depth && token.kind == TOKEN_IDENTIFIER)
            symbol_named(symbols, token.name)->declaration = NULL;
        at = token.span.end;
    }
}

void rewrite_each_module(Rewriter *rewriter, ModuleRewrite *rewrite) {
    const SyntaxNodes *items = &rewriter->design->syntax.items;
    for (size_t i = 0; i < items->count; i++) {
        const SyntaxNode *module = items->items[i];
        if (module->kind != SYNTAX_MODULE || module->tag != MODULE_PLAIN || module->flags & SYNTAX_FLAT)
            continue;
        Symbols symbols = {rewriter, .names = &rewriter->design->workspace.names};
        gather_symbols(&symbols, module);
        forget_conditional_names(&symbols, module);
        rewrite(rewriter, module, &symbols);
        array_free(&symbols.list);
        map_free(&symbols.by_name);
    }
}

const Symbol *symbols_find(const Symbols *symbols, Name name) {
    const Symbol *symbol = any_symbol(symbols, name);
    return symbol && symbol->declaration ? symbol : NULL;
}

const Symbol *symbols_resolve(const Symbols *symbols, const SyntaxNode *expression) {
    return expression->kind == SYNTAX_IDENTIFIER ? symbols_find(symbols, expression->name) : NULL;
}

bool symbol_is_parameter(const Symbol *symbol) {
    return symbol->declaration->tag == DECLARE_PARAMETER || symbol->declaration->tag == DECLARE_LOCALPARAM;
}

bool symbol_is_vector(const Symbol *symbol) {
    return symbol->declaration->tag <= DECLARE_WIRE && symbol->declaration->children[0]->tag <= TYPE_BIT &&
           syntax_count(symbol->type->children[0]) <= 1 && !symbol->declarator->children[0];
}

bool small_literal(const Symbols *symbols, const SyntaxNode *node, uint32_t *value) {
    if (node->kind != SYNTAX_NUMBER || rewriter_is_from_macro(symbols->rewriter, node->span))
        return false;
    Arena arena = {0};
    Number number = number_decode(&arena, names_text(symbols->names, node->name));
    uint64_t whole =
        number.unknown || number.is_fill ? UINT64_MAX : bits_saturated(number.value, number.width);
    arena_free(&arena);
    *value = (uint32_t)whole;
    return whole <= INT32_MAX;
}

bool ends_with_semicolon(const Rewriter *rewriter, Span span) {
    SourceText text = rewriter_text(rewriter, span);
    return text.length && text.bytes[text.length - 1] == ';';
}
