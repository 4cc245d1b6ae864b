// A design as the attention method sees it: the items of all its modules in one forest, with the shapes and
// node names of Pyverilog's AST.
//
// Parameters and generate constructs are resolved first, so a branch that is not taken has no nodes. An
// item stands once however many instances or loop turns repeat it, because repeats add no distinct context.
#pragma once

#include "load/design.h"

#define NO_PARENT UINT32_MAX

typedef struct {
    const char *text;
    bool has_head; // its first child governs all the others, as the selector of a `case` does
} AstLabel;

// Leaves are not nodes: a node's token hangs under it, before its children.
typedef struct {
    uint32_t parent;
    Name token;     // NO_NAME if it has none
    Span statement; // the simple statement, declaration, condition or event that it is part of
    uint8_t label;
    bool is_guard; // `statement` decides when others run
} AstNode;

// In preorder, one item after another.
typedef ARRAY(AstNode) FlatAst;

// The design has a hierarchy. Release the result with array_free().
FlatAst flat_ast_build(Design *design);

size_t ast_label_count(void);
const AstLabel *ast_label(size_t label);
