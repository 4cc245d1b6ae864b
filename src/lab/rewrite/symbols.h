// What the rewrites know about the names of one module, from its syntax alone. They must hold for all values
// of its parameters, so a name that could mean two things is simply not known.
#pragma once

#include "lab/rewrite/rewriter.h"

typedef struct {
    // The last declaration, as in `output q; reg q;`. NULL for a name that is not known.
    const SyntaxNode *declaration, *declarator;
    const SyntaxNode *type; // of the declaration that gives the range
    unsigned direction;     // SYNTAX_INPUT, SYNTAX_OUTPUT, both or none
    bool is_declared, is_signed;
    uint32_t writer_count;    // items that assign it
    uint32_t process_count;   // those of them that are processes
    uint32_t user_count;      // items that name it
    const SyntaxNode *user;   // the last that names it
    const SyntaxNode *writer; // the last that assigns it
} Symbol;

typedef struct {
    const Rewriter *rewriter;
    const Names *names;
    ARRAY(Symbol) list;
    Map by_name;
} Symbols;

typedef void ModuleRewrite(Rewriter *rewriter, const SyntaxNode *module, const Symbols *symbols);
void rewrite_each_module(Rewriter *rewriter, ModuleRewrite *rewrite);

// Of a name that is declared once, at the level of the module, with a built-in type. Else NULL.
const Symbol *symbols_find(const Symbols *symbols, Name name);
// The same for an expression that is only such a name.
const Symbol *symbols_resolve(const Symbols *symbols, const SyntaxNode *expression);
// Whether the item's place among the others cannot matter: it declares no net by using it, and shares no
// variable with another process.
bool symbols_allow_moving(const Symbols *symbols, const SyntaxNode *item);

bool symbol_is_parameter(const Symbol *symbol);
// A net or variable of bits, with at most one packed dimension and no unpacked one.
bool symbol_is_vector(const Symbol *symbol);

// The value of a literal below 2^31 that no macro gave.
bool small_literal(const Symbols *symbols, const SyntaxNode *node, uint32_t *value);
// The variable that a select is taken from, or NO_NAME.
Name base_name(const SyntaxNode *target);
// Appends the names that the assignments within a node write to, with repeats.
void gather_targets(const SyntaxNode *node, IndexArray *names);
bool mentions(const SyntaxNode *node, SyntaxKind kind);
bool ends_with_semicolon(const Rewriter *rewriter, Span span);
