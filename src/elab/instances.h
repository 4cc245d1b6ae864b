// Instances of modules and interfaces: their parameters, their ports, and the bodies that they share.
#pragma once

#include "elab/select.h"

// One element, if it is of an array of instances.
struct Instance {
    Body *child;          // of a module
    Namespace *interface; // or, of an interface, its scope within the body that holds it
    Scope label;
    uint32_t position, count; // the leftmost element has the highest position
    uint32_t link;            // among the module instances of the lowered body
};

typedef struct {
    Name name;
    bool has_index;
    int32_t index;
} PathStep;

// The rest of a `defparam`'s path, which ends with the parameter.
struct Defparam {
    const PathStep *steps;
    uint32_t step_count;
    Binding value;
    Defparam *next;
};

typedef struct {
    Name name;
    const SyntaxNode *inside; // a DECLARATOR, an expression, or NULL
} ModulePort;

struct PortList {
    uint32_t count;
    ModulePort ports[];
};

const PortList *module_ports(Elaborator *elab, const SyntaxNode *module);
// For each port of the module, the expression that the instance connects to it or NULL. The caller frees it.
const SyntaxNode **instance_connections(Elaborator *elab, Namespace *space, const SyntaxNode *instance,
                                        const SyntaxNode *module);
// NULL for a cell or black box.
const SyntaxNode *instance_definition(const Elaborator *elab, Name type);

// The index, as written, of the element at a bit of an array of single bits.
int32_t index_at(const Type *array, uint32_t position);
// The body of the top, with the options' parameters.
Body *top_body(Elaborator *elab, const SyntaxNode *module);
// Makes the elements of an instance, and finds or starts the body.
void instance_resolve(Elaborator *elab, Symbol *symbol);
Namespace *interface_port_element(Elaborator *elab, Symbol *port, uint32_t position);

// ---- defparams.c ----

void defparam_declare(Elaborator *elab, Namespace *space, const SyntaxNode *item);
// Hands a defparam that starts in this scope to the instance that it goes into.
void defparam_route(Elaborator *elab, Namespace *space, Defparam defparam);
const Defparam *defparams_of_cell(const Elaborator *elab, const Namespace *space, Name instance);

// ---- generate.c ----

// Adds the items that are in force among the children of `list` to the scope's body.
void generate_items(Elaborator *elab, Namespace *space, const SyntaxNode *list);
