// Moves a process or a continuous assignment into a module of its own:
//     reg [7:0] q;                           wire [7:0] q;
//     always @(posedge c) q <= d;            helper u (.c(c), .d(d), .q(q));
// The new module follows the old one, and takes the parameters that its ports and its logic need.
#include "lab/rewrite/symbols.h"

typedef struct {
    Rewriter *rewriter;
    const Symbols *symbols;
    Location module_end;
    Map turned_to_nets; // Name -> true
    Map redeclarable;   // a declaration's id -> what can_redeclare() found

    // Of the item at hand. Parameters come after those that they depend on.
    IndexArray parameters, ports;
    Map seen;
} Mover;

static bool is_movable_text(const Mover *mover, const SyntaxNode *node) {
    return !node || span_is_empty(node->span) ||
           !span_is_empty(rewriter_movable(mover->rewriter, node->span));
}

// NOLINTBEGIN(misc-no-recursion): `depth` bounds chains of parameters, and LIMIT_NESTING each expression

enum { DEEPEST_PARAMETER = 16 };

static bool gather_uses(Mover *mover, const SyntaxNode *node, unsigned depth);

static bool use_name(Mover *mover, Name name, unsigned depth) {
    if (map_get(&mover->seen, name) != MAP_ABSENT)
        return true;
    map_put(&mover->seen, name, true);
    const Symbol *symbol = symbols_find(mover->symbols, name);
    if (!symbol || depth > DEEPEST_PARAMETER || !is_movable_text(mover, symbol->type) ||
        !is_movable_text(mover, symbol->type->children[0]) || !gather_uses(mover, symbol->type, depth + 1))
        return false;
    if (symbol_is_parameter(symbol)) {
        const SyntaxNode *value = symbol->declarator->children[1];
        if (!value || symbol->declarator->children[0] || symbol->type->tag > TYPE_INTEGER ||
            !is_movable_text(mover, symbol->declarator) || !gather_uses(mover, value, depth + 1))
            return false;
        array_push(&mover->parameters, name);
        return true;
    }
    array_push(&mover->ports, name);
    return depth == 0 && symbol_is_vector(symbol) && symbol->direction != (SYNTAX_INPUT | SYNTAX_OUTPUT);
}

// False if the node needs anything that cannot be passed to a module.
static bool gather_uses(Mover *mover, const SyntaxNode *node, unsigned depth) {
    if (!node)
        return true;
    if (node->kind == SYNTAX_IDENTIFIER)
        return use_name(mover, node->name, depth);
    bool drives_weakly =
        node->kind == SYNTAX_NUMBER && strchr(names_text(mover->symbols->names, node->name), 'z');
    if (drives_weakly || node->kind == SYNTAX_MEMBER || node->kind == SYNTAX_DISABLE ||
        node->kind == SYNTAX_SKIPPED || node->kind == SYNTAX_UNSUPPORTED ||
        node->kind == SYNTAX_DECLARATION || node->kind == SYNTAX_RELEASE ||
        (node->kind == SYNTAX_ASSIGN && node->flags & SYNTAX_FORCE))
        return false;
    for (uint32_t i = 0; i < node->count; i++)
        if (!gather_uses(mover, node->children[i], depth))
            return false;
    return true;
}

// NOLINTEND(misc-no-recursion)

static bool can_redeclare(Mover *mover, const SyntaxNode *declaration) {
    if (map_get(&mover->redeclarable, declaration->id) == MAP_ABSENT) {
        bool is_able = declaration->tag != DECLARE_VAR && is_movable_text(mover, declaration);
        for (uint32_t part = 0; part < declaration->count; part++)
            is_able &= is_movable_text(mover, declaration->children[part]);
        map_put(&mover->redeclarable, declaration->id, is_able);
    }
    return map_get(&mover->redeclarable, declaration->id);
}

// The item must be the only driver of all that it writes, and their declarations must allow a port to be.
static bool owns_its_targets(Mover *mover, const SyntaxNode *item) {
    IndexArray targets = {0};
    gather_targets(item, &targets);
    bool is_owner =
        targets.count > 0 && (item->kind == SYNTAX_PROCESS || item->children[0]->kind == SYNTAX_IDENTIFIER);
    for (size_t i = 0; i < targets.count && is_owner; i++) {
        const Symbol *symbol = symbols_find(mover->symbols, targets.items[i]);
        const SyntaxNode *initial = symbol->declarator->children[1];
        bool is_temporary = !symbol->direction && symbol->user_count == 1; // a port would make it storage
        is_owner = symbol->writer_count == 1 && !is_temporary && !(symbol->direction & SYNTAX_INPUT) &&
                   (!initial || (initial->kind == SYNTAX_NUMBER && item->kind == SYNTAX_PROCESS)) &&
                   can_redeclare(mover, symbol->declaration);
    }
    array_free(&targets);
    return is_owner;
}

static void write_connections(Rewriter *rewriter, const IndexArray *names) {
    for (size_t i = 0; i < names->count; i++) {
        const char *name = rewriter_spelling(rewriter, names->items[i]);
        patch_write(rewriter, "%s.%s(%s)", i ? ", " : "", name, name);
    }
}

static void write_signed_range(Rewriter *rewriter, const Symbol *symbol) {
    patch_write(rewriter, "%s", symbol->is_signed ? "signed " : "");
    if (symbol->type->children[0]) {
        SourceText range = rewriter_text(rewriter, symbol->type->children[0]->span);
        patch_write(rewriter, "%.*s ", (int)range.length, range.bytes);
    }
}

// Copied as new text, which carries the label of the logic that is moved and not its own.
static void write_unlabelled(Rewriter *rewriter, const SyntaxNode *node) {
    SourceText text = span_is_empty(node->span) ? (SourceText){"", 0} : rewriter_text(rewriter, node->span);
    patch_write(rewriter, "%.*s ", (int)text.length, text.bytes);
}

static void write_module(Mover *mover, const SyntaxNode *item, const char *name) {
    Rewriter *rewriter = mover->rewriter;
    patch_open(rewriter, (Span){mover->module_end, mover->module_end});
    rewriter->anchor = item->span.begin;
    patch_write(rewriter, "\n\nmodule %s ", name);
    for (size_t i = 0; i < mover->parameters.count; i++) {
        const Symbol *symbol = symbols_find(mover->symbols, mover->parameters.items[i]);
        patch_write(rewriter, "%s\n    parameter ", i ? "," : "#(");
        write_unlabelled(rewriter, symbol->type);
        write_unlabelled(rewriter, symbol->declarator);
    }
    patch_write(rewriter, "%s(", mover->parameters.count ? ") " : "");
    for (size_t i = 0; i < mover->ports.count; i++) {
        const Symbol *symbol = symbols_find(mover->symbols, mover->ports.items[i]);
        bool is_variable = symbol->writer == item && item->kind == SYNTAX_PROCESS;
        patch_write(rewriter, "%s\n    %s %s ", i ? "," : "", symbol->writer == item ? "output" : "input",
                    !is_variable                                        ? "wire"
                    : symbol->declaration->children[0]->tag == TYPE_BIT ? "bit"
                                                                        : "reg");
        write_signed_range(rewriter, symbol);
        if (is_variable) {
            write_unlabelled(rewriter, symbol->declarator);
            map_put(&mover->turned_to_nets, mover->ports.items[i], true);
        } else {
            patch_write(rewriter, "%s", rewriter_spelling(rewriter, mover->ports.items[i]));
        }
    }
    patch_write(rewriter, ");\n");
    patch_copy(rewriter, item->span);
    patch_write(rewriter, "\nendmodule\n");
}

static void move_item(Mover *mover, const SyntaxNode *item) {
    Rewriter *rewriter = mover->rewriter;
    mover->parameters.count = mover->ports.count = 0;
    map_clear(&mover->seen);
    Span span = rewriter_movable(rewriter, item->span);
    if (span_is_empty(span) || !gather_uses(mover, item, 0) || !owns_its_targets(mover, item) ||
        !rewriter_picks(rewriter))
        return;
    const char *name = rewriter_fresh_name(rewriter);
    patch_open(rewriter, span);
    patch_write(rewriter, "%s %s", name, mover->parameters.count ? "#(" : "");
    write_connections(rewriter, &mover->parameters);
    patch_write(rewriter, "%s%s (", mover->parameters.count ? ") " : "", rewriter_fresh_name(rewriter));
    write_connections(rewriter, &mover->ports);
    patch_write(rewriter, ");");
    write_module(mover, item, name);
}

// Writes each name's declaration apart, as a net where its process has gone.
static void redeclare(Mover *mover, const SyntaxNode *declaration, bool is_in_header) {
    Rewriter *rewriter = mover->rewriter;
    bool has_net = false;
    for (uint32_t i = 1; i < declaration->count; i++)
        has_net |= map_get(&mover->turned_to_nets, declaration->children[i]->name) != MAP_ABSENT &&
                   symbols_find(mover->symbols, declaration->children[i]->name)->declaration == declaration;
    if (!has_net)
        return;
    patch_open(rewriter, rewriter_reach(rewriter, declaration->span));
    for (uint32_t i = 1; i < declaration->count; i++) {
        const SyntaxNode *declarator = declaration->children[i];
        rewriter->anchor = declarator->span.begin;
        patch_write(rewriter, "%s", declaration->flags & SYNTAX_OUTPUT ? "output " : "");
        if (map_get(&mover->turned_to_nets, declarator->name) == MAP_ABSENT) {
            write_unlabelled(rewriter, declaration->children[0]);
            patch_copy(rewriter, declarator->span);
        } else {
            patch_write(rewriter, "wire ");
            write_signed_range(rewriter, symbols_find(mover->symbols, declarator->name));
            patch_write(rewriter, "%s", rewriter_spelling(rewriter, declarator->name));
        }
        bool is_last = i + 1 == declaration->count;
        patch_write(rewriter, "%s%s", !is_in_header ? ";" : is_last ? "" : ",", is_last ? "" : "\n");
    }
}

static void move_from_module(Rewriter *rewriter, const SyntaxNode *module, const Symbols *symbols) {
    Span span = rewriter_reach(rewriter, module->span);
    SourceText text = rewriter_text(rewriter, span);
    if (span_is_empty(span) || memmem(text.bytes, text.length, "`undef", strlen("`undef")))
        return;
    Mover mover = {rewriter, symbols, .module_end = span.end};
    const SyntaxNode *items = module->children[MODULE_ITEMS];
    for (uint32_t i = 0; i < items->count; i++) {
        const SyntaxNode *item = items->children[i];
        if ((item->kind == SYNTAX_PROCESS && item->tag != PROCESS_INITIAL) ||
            (item->kind == SYNTAX_CONTINUOUS_ASSIGN && !(item->flags & SYNTAX_IN_LIST)))
            move_item(&mover, item);
    }
    for (unsigned part = MODULE_PORTS; part <= MODULE_ITEMS; part++)
        for (uint32_t i = 0; i < syntax_count(module->children[part]); i++)
            if (module->children[part]->children[i]->kind == SYNTAX_DECLARATION)
                redeclare(&mover, module->children[part]->children[i], part == MODULE_PORTS);
    array_free(&mover.parameters);
    array_free(&mover.ports);
    map_free(&mover.seen);
    map_free(&mover.redeclarable);
    map_free(&mover.turned_to_nets);
}

void move_logic(Rewriter *rewriter) {
    rewrite_each_module(rewriter, move_from_module);
}
