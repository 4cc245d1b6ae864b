// Where values can go, bit by bit and over any number of cycles.
#pragma once

#include "analysis/graph.h"
#include "analysis/simplify.h"

// The vertices are the logic's nodes, and then one for each word node, which memories and black boxes use.
// With `plain`, resets and scan enables are off, and gates have their plainest forms. With `only_copies`,
// what merely steers a value is left out: selects, clocks and addresses.
void flow_init(Graph *flow, const Logic *logic, const Simplified *plain, bool only_copies);

static inline uint32_t flow_word_vertex(const Logic *logic, NodeId word) {
    return logic->node_count + word;
}
