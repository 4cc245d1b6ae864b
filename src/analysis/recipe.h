// The cheapest way to make held-off logic act: which values the rest of the design must show it, and how
// far its counters must run. That is computed, because simulation never meets one value in 2^128.
//
// Only the logic that fell away under a Holding is looked into. Signals of the remaining design count as
// uniformly random, so a recipe's rarity is the suspect's own and does not grow with the design around it.
#pragma once

#include "analysis/holding.h"

typedef enum {
    NEED_VALUE,   // bits of a signal lie in a range
    NEED_MATCH,   // two signals are equal
    NEED_COUNT,   // one of the suspect's counters runs to `low`
    NEED_HISTORY, // one of the suspect's shift registers collects `low`
} NeedKind;

// The bits `width` wide at `offset`, less `low`, are at most `span`; the subtraction wraps.
typedef struct {
    NodeId node;
    uint32_t offset, width;
    uint64_t low, span;
} Goal;

typedef struct {
    NeedKind kind;
    Goal goal;
    NodeId other;  // for NEED_MATCH
    float bits;    // -log2 of its chance, or log2 of the steps to count
    uint32_t lead; // registers between it and the effect: a need with more must be met earlier
} Need;

typedef struct {
    ARRAY(Need) needs;
    float bits;      // in all
    uint32_t stages; // the most registers that a need passes on its way
    bool is_possible;
} Recipe;

typedef struct RecipeSolver RecipeSolver;

RecipeSolver *recipe_solver_new(const Holding *holding);
void recipe_solver_free(RecipeSolver *solver);

// What makes any one of the changed nodes `targets` differ from its held value. Valid until the next call.
const Recipe *recipe_solve(RecipeSolver *solver, const NodeId *targets, size_t count);
