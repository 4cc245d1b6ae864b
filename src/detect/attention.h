// What the attention layer looked at: the three panels of an explanation.
//
// The contexts are the first panel, the subtree the second, and the contexts' places mark the source in
// the third. All of it lives in the result's arena. Strings quote the design, so they are untrusted.
#pragma once

#include "base/source.h"

// One occurrence of a context: the statements, or declarations, that hold its two leaves.
typedef struct {
    Span from, to;
} ContextPlace;

typedef struct {
    const char *from, *to; // the leaves, such as "rst" and "1"
    const char *path;      // node names joined by spaces: "Identifier Sens SensList Always ..."
    float attention;       // its share of the whole, 0 to 1
    const ContextPlace *places;
    size_t place_count;
} AttendedContext;

typedef struct {
    const char *label; // a node name, or the text of a leaf
    uint32_t depth;    // 0 for the root
    bool on_path;      // of the first context
} SubtreeNode;

// A zeroed Attention explains nothing.
typedef struct Attention {
    const AttendedContext *contexts; // by falling attention
    size_t context_count;
    size_t total_contexts;      // how many shared the attention
    const SubtreeNode *subtree; // around the first place of the first context, in preorder; may be empty
    size_t subtree_count;
} Attention;
