#include "verilog/syntax.h"

#include <stdio.h>

static const SyntaxNode *find(const Syntax *syntax, const Map *map, Name name) {
    uint32_t index = map_get(map, name);
    return index == MAP_ABSENT ? NULL : syntax->items.items[index];
}

const SyntaxNode *syntax_definition(const Syntax *syntax, Name name) {
    return find(syntax, &syntax->definitions, name);
}

const SyntaxNode *syntax_package(const Syntax *syntax, Name name) {
    return find(syntax, &syntax->packages, name);
}

static int compare_with_body(const void *module, const void *body) {
    return COMPARE(((const SyntaxNode *)module)->id, ((const FlatBody *)body)->module->id);
}

const FlatBody *syntax_flat_body(const Syntax *syntax, const SyntaxNode *module) {
    if (!(module->flags & SYNTAX_FLAT))
        return NULL;
    return bsearch(module, syntax->flat_bodies.items, syntax->flat_bodies.count, sizeof(FlatBody),
                   compare_with_body);
}

static SyntaxNode *new_node(Arena *arena, SyntaxKind kind, Name name, Span span, uint32_t count) {
    SyntaxNode *node = arena_zeroed(arena, 1, sizeof *node + count * sizeof(SyntaxNode *));
    *node = (SyntaxNode){.kind = (uint8_t)kind, .name = name, .span = span, .count = count};
    return node;
}

static const SyntaxNode *pin_expression(Arena *arena, Names *names, FlatPin pin, Span span) {
    if (!pin.net && pin.index == PIN_OPEN)
        return NULL;
    if (pin.net && pin.index == PIN_WHOLE_NET)
        return new_node(arena, SYNTAX_IDENTIFIER, pin.net, span, 0);
    char text[sizeof "1'b-2147483648"];
    snprintf(text, sizeof text, "%s%d", pin.net ? "" : "1'b", pin.index);
    const SyntaxNode *number = new_node(arena, SYNTAX_NUMBER, names_intern_string(names, text), span, 0);
    if (!pin.net)
        return number;
    SyntaxNode *select = new_node(arena, SYNTAX_INDEX, NO_NAME, span, 2);
    select->children[0] = new_node(arena, SYNTAX_IDENTIFIER, pin.net, span, 0);
    select->children[1] = number;
    return select;
}

const SyntaxNode *syntax_cell_instance(Arena *arena, Names *names, const FlatBody *body,
                                       const FlatCell *cell) {
    SyntaxNode *instance =
        new_node(arena, SYNTAX_INSTANCE, cell->name, cell->span, INSTANCE_FIRST_PORT + cell->pin_count);
    instance->flags = cell->is_gate ? SYNTAX_GATE : 0;
    instance->children[INSTANCE_TYPE] = new_node(arena, SYNTAX_IDENTIFIER, cell->type, cell->span, 0);
    for (uint32_t i = 0; i < cell->pin_count; i++) {
        FlatPin pin = body->pins.items[cell->first_pin + i];
        SyntaxNode *argument = new_node(arena, SYNTAX_ARGUMENT, pin.port, cell->span, 1);
        argument->children[0] = pin_expression(arena, names, pin, cell->span);
        instance->children[INSTANCE_FIRST_PORT + i] = argument;
    }
    return instance;
}

const char *syntax_operator_text(Operator operation) {
    static const char *const TEXTS[OPERATOR_COUNT] = {
        "",    "+",  "-",  "*", "/",  "%",  "**", "&",   "|",   "^",   "~^",
        "~&",  "~|", "~",  "!", "&&", "||", "->", "<->", "<<",  ">>",  "<<<",
        ">>>", "<",  "<=", ">", ">=", "==", "!=", "===", "!==", "==?", "!=?"};
    return TEXTS[operation];
}

void flat_body_free(FlatBody *body) {
    array_free(&body->cells);
    array_free(&body->pins);
    array_free(&body->wires);
}

void syntax_free(Syntax *syntax) {
    for (size_t i = 0; i < syntax->flat_bodies.count; i++)
        flat_body_free(&syntax->flat_bodies.items[i]);
    array_free(&syntax->flat_bodies);
    array_free(&syntax->items);
    map_free(&syntax->definitions);
    map_free(&syntax->packages);
    arena_free(&syntax->arena);
}
