// How far apart some signals lie in a design, if the logic that joins them is thought away.
//
// The bits of a bus or the states of a controller meet again within a few gates. Nets that a Trojan picked
// from all over its host do not, and no rewriting of the Trojan changes that.
#pragma once

#include "analysis/graph.h"

enum { SPREAD_MOST_SOURCES = 64, SPREAD_MOST_RADIUS = 4 };

// Sources that are joined by paths, in either direction, form a cluster.
typedef struct {
    uint32_t sources;
    uint32_t clusters[SPREAD_MOST_RADIUS]; // by paths of up to 2, 4, 6 and 8 edges
    uint32_t largest;                      // the sources in the largest cluster, at the full radius
    uint32_t alone;                        // those that are clusters of their own
    uint32_t hub_clusters;                 // when a near hub, such as a shared enable, joins sources too
} Spread;

// Scratch space for one thread.
typedef struct {
    VertexSet reached;
    ARRAY(uint8_t) sources, distances; // beside its members
} SpreadSearch;

void spread_search_init(SpreadSearch *search, uint32_t vertex_count);
void spread_search_free(SpreadSearch *search);

// Paths avoid `barred`. Of many sources, SPREAD_MOST_SOURCES are taken. The work is bounded.
Spread spread_measure(SpreadSearch *search, const Graph *graph, Neighbours sources, const VertexSet *barred,
                      uint32_t radius);
// After a measurement: the edges from a vertex to the nearest source, or UINT8_MAX if it was not reached.
uint8_t spread_distance(const SpreadSearch *search, uint32_t vertex);
