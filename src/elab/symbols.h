// Names and the scopes that hold them.
//
// A scope's names are all declared first, and each gets its type and value when it is first asked for, so
// the order of declarations does not matter.
#pragma once

#include "elab/types.h"

// Bits as in verilog/number.h.
typedef struct {
    const Type *type;
    const uint64_t *value, *unknown;
} Constant;

typedef enum {
    SYMBOL_CONSTANT, // a parameter, an enumeration member, or a genvar within its loop
    SYMBOL_TYPE,
    SYMBOL_SIGNAL,    // a net or static variable
    SYMBOL_LOCAL,     // a variable that lasts for one call or block
    SYMBOL_FUNCTION,  // or task; its type is that of the result
    SYMBOL_BLOCK,     // a generate block
    SYMBOL_LOOP,      // the blocks of a generate loop
    SYMBOL_INSTANCE,  // its type has a bit for each element
    SYMBOL_INTERFACE, // an interface port; likewise
    SYMBOL_MODPORT
} SymbolKind;

typedef enum { UNRESOLVED, RESOLVING, RESOLVED, UNRESOLVABLE } Resolution;

// An expression, or a type, and the scope in which to read it.
typedef struct {
    const SyntaxNode *node;
    Namespace *space;
} Binding;

struct Symbol {
    uint32_t id;
    Name name;
    SymbolKind kind;
    Resolution resolution;
    uint16_t direction; // SYNTAX_INPUT, SYNTAX_OUTPUT, SYNTAX_REF
    bool is_parameter;  // one that an instance may set
    bool is_port;       // of a module
    bool is_undeclared; // read, though not where a net may be left undeclared
                        // Found out by lowering, which starts again if it guessed wrong.
    bool is_memory, is_storage_settled;
    uint32_t net; // valid while that net points back here
    uint32_t signal, port_position;
    Namespace *space;
    Symbol *next; // in its scope
    // NULL for an implicit net. With `output [3:0] q; reg q;` the port's stands second.
    const SyntaxNode *declaration, *declarator, *port_declaration;
    const Type *type;
    union {
        Binding override;       // of an unresolved parameter
        Constant constant;      // of a resolved one
        Failure failure;        // of any unresolvable symbol
        Defparam *defparams;    // aimed at an instance or into it
        const Namespace *model; // what an interface port is connected to
    };
};

typedef enum {
    SPACE_PACKAGE, // or the compilation unit
    SPACE_MODULE,
    SPACE_INTERFACE,
    SPACE_PORT,     // an interface as a port sees it
    SPACE_INSTANCE, // stands for the body of a module instance, and holds no names
    SPACE_GENERATE,
    SPACE_STATIC, // a procedural block
    SPACE_AUTOMATIC
} SpaceKind;

typedef struct Import Import;

struct Namespace {
    uint32_t id;
    SpaceKind kind;
    Namespace *parent; // where a name is looked for next
    Namespace *holder; // the scope above it in the hierarchy, within one body
    const SyntaxNode *node;
    Symbol *first, *last;
    Import *imports;
    Body *body;                 // NULL in packages
    Scope label;                // its name, index and span in the circuit
    uint32_t scope, scope_pass; // its place there, valid in that pass of lowering
    uint32_t generate_count;
    Name key;            // of a module or interface with its parameters
    Defparam *defparams; // from above, for the instances in a module
    Instance *instance;
    Symbol *port; // of SPACE_PORT, with the element that this is
    uint32_t position;
};

Namespace *space_new(Elaborator *elab, SpaceKind kind, Namespace *parent, const SyntaxNode *node);
// Declares what the children of `list`, from `first` on, declare.
void space_declare(Elaborator *elab, Namespace *space, const SyntaxNode *list, uint32_t first);
void space_declare_item(Elaborator *elab, Namespace *space, const SyntaxNode *item);
void space_add_import(Elaborator *elab, Namespace *space, const SyntaxNode *node);
// A module, interface or package with all its own names declared.
Namespace *space_of_definition(Elaborator *elab, SpaceKind kind, const SyntaxNode *definition);
// The scope of a function, a loop or a procedural block, which is `parent` if it needs none.
Namespace *space_inside(Elaborator *elab, Namespace *parent, const SyntaxNode *node);

// An element of a loop, by its index, or of a block, instance or interface port, by its bit. NULL if none.
Namespace *symbol_element(Elaborator *elab, Symbol *symbol, int64_t index);
void symbol_add_element(Elaborator *elab, const Symbol *symbol, int64_t index, const Namespace *element);

// Takes the name over from any symbol that had it.
Symbol *symbol_add(Elaborator *elab, Namespace *space, SymbolKind kind, Name name);
Symbol *symbol_add_implicit_net(Elaborator *elab, Namespace *space, Name name);
void symbol_set_constant(Symbol *symbol, Constant constant);
// In this scope alone, or in all that it sees. NULL if there is none; otherwise not yet resolved.
Symbol *symbol_find(const Elaborator *elab, const Namespace *space, Name name);
Symbol *symbol_lookup(Elaborator *elab, Namespace *space, Name name);
// The same for an IDENTIFIER or SCOPED node.
Symbol *symbol_lookup_node(Elaborator *elab, Namespace *space, const SyntaxNode *node);
Symbol *symbol_first_member(Elaborator *elab, Namespace *space, const SyntaxNode *enumeration);
// False after a failure.
bool symbol_resolve(Elaborator *elab, Symbol *symbol);

static inline bool symbol_is_scope(const Symbol *symbol) {
    return symbol->kind >= SYMBOL_BLOCK;
}

static inline Span symbol_span(const Symbol *symbol) {
    return symbol->declarator ? symbol->declarator->span : (Span){0};
}
