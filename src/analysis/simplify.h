// Finds the plainest local form of each logic node, whatever gates it was spelled with.
//
// Four NANDs become an XOR, an AND-OR pair a MUX, and redundant logic such as a & (a | b) vanishes. Clocks,
// and resets and scan enables that only let a value pass, vanish too: with them goes the difference between
// a synchronous and an asynchronous reset, or between a gated clock and its enable.
#pragma once

#include "analysis/controls.h"

// By node. The fan-ins of a form are nodes that stand for themselves.
typedef struct {
    Literal *equals; // the node's own literal, or an earlier one with the same value
    LogicNode *forms;
    bool *is_inverted; // the node is the inverse of its form
} Simplified;

void simplify_logic(Simplified *simplified, const Logic *logic, const Controls *controls);
void simplified_free(Simplified *simplified);
