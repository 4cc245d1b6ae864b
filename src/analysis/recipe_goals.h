// The AND-OR graph behind a recipe: a goal is met by any of its ways, and a way by all of its parts.
#pragma once

#include "analysis/recipe.h"

// Costs are whole numbers, so that sums do not depend on their order.
enum { COST_PER_BIT = 64 };

typedef struct {
    uint32_t goal; // the one that it meets
    uint32_t first_part, part_count;
    uint32_t cost;
    bool has_need;
    Need need;
} Way;

typedef struct {
    const Holding *holding;
    ARRAY(Goal) goals;
    ARRAY(Way) ways; // those of one goal follow each other
    IndexArray parts;
    Map known;
} Goals;

// Goal 0 is that any of the targets differs from its held value. False if the graph grew too large.
bool goals_expand(Goals *goals, const NodeId *targets, size_t count);
void goals_free(Goals *goals);
