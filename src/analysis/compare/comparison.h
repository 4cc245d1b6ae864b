// Compares a design with an earlier one by structure and function, and finds the logic that is new.
#pragma once

#include "analysis/compare/proof.h"

// Arrays go by node of the pair.
typedef struct {
    Pair pair;
    Proof proof;
    // A part without a partner, or a gate without one that feeds such a part or a pin that differs. The gates
    // that only carry a difference onwards, as they carried the old value, are not new.
    bool *is_new;
    bool *is_carrier; // those gates
} Comparison;

void comparison_init(Comparison *comparison, const Logic *old_logic, const Logic *new_logic,
                     bool is_synthesized);
void comparison_free(Comparison *comparison);

// A step of comparison_init(): marks as new the added gates that change no value.
void comparison_mark_idle_logic(Comparison *comparison);

// The node of the pair for one of the new design's logic.
static inline uint32_t comparison_node(const Comparison *comparison, Literal literal) {
    return comparison->pair.first[SIDE_NEW] + literal_node(literal);
}
