// From a syntax tree to a hierarchy of bodies, and from that to a flat circuit.
//
// A body is a module with one set of parameters: it is elaborated once and lowered once, however many
// instances it has. Errors, warnings and what could not be read go to the workspace.
#pragma once

#include "cells/library.h"
#include "verilog/syntax.h"

typedef struct {
    Name name;
    const SyntaxNode *value;
} TopParameter;

// All but `top` and `cells` may be left zero. What it points to must outlive the hierarchy.
typedef struct {
    Name top;
    CellLibrary *cells;
    const TopParameter *parameters;
    size_t parameter_count;
    const Name *black_boxes; // modules that the user vouches for: not entered, and not reported as unread
    size_t black_box_count;
    // Opens the file of a $readmemh or $readmemb call. NULL if there is none, which is reported as unread.
    const Source *(*open_data)(void *context, const char *path, Span call);
    void *context;
} ElabOptions;

typedef struct Body Body;
typedef struct Namespace Namespace;
typedef struct Instance Instance;

// An item that is in force: never a generate construct. One in a generate loop stands once for each turn,
// and an array of instances once for each element. The items of an interface instance stand here too.
typedef struct {
    const SyntaxNode *node;
    const Body *child; // of an instance of a module; NULL for cells, black boxes and all other items
    Namespace *space;
    Instance *instance;
} LiveItem;

// The port and parameter declarations of the module's header are not among the items, nor are those records
// of its FlatBody that are cells.
struct Body {
    const SyntaxNode *module;
    uint32_t index; // in Hierarchy.bodies
    ARRAY(LiveItem) items;
    uint64_t instance_count; // of modules, itself and all below it
    Namespace *space;
};

typedef struct Elaborator Elaborator;

typedef struct Hierarchy {
    const Body *top;
    ARRAY(Body *) bodies; // each after all that it instantiates
    Elaborator *elaborator;
} Hierarchy;

// Resolves parameters, generate constructs and instances. NULL after an error.
Hierarchy *hierarchy_elaborate(Workspace *workspace, const Syntax *syntax, const ElabOptions *options);
// Initialises `circuit`, which the caller frees in any case, and leaves it flat and finished. False after an
// error. The contents of its memories live as long as the workspace.
bool hierarchy_lower(Hierarchy *hierarchy, Circuit *circuit);
// Takes NULL too.
void hierarchy_free(Hierarchy *hierarchy);
