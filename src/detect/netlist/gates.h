// The way back from vertices of the skeleton to the gates of the netlist.
#pragma once

#include "detect/netlist/regions.h"

typedef struct {
    const Logic *logic;
    const Skeleton *skeleton;
    Graph wiring; // of gates
    // By gate: the vertex that it computes. NO_VERTEX for a buffer or inverter, for the inside of an XOR or a
    // multiplexer that is spelled with several gates, and for redundant logic.
    uint32_t *vertex_of;
    uint32_t *first_of_vertex, *next_of_vertex; // lists of gates, ended by NO_VERTEX
    bool *is_inner;                             // a part of a wide vertex, but not its last gate
    bool *drives_port;
} GateMap;

void gate_map_init(GateMap *map, const Logic *logic, const Skeleton *skeleton);
void gate_map_free(GateMap *map);

// The gate whose output is this one-bit node, or NO_VERTEX.
uint32_t gate_driving(const Circuit *circuit, NodeId node);

// Whether nothing but the set reads the gate.
bool gate_serves_only(const GateMap *map, uint32_t gate, const VertexSet *gates);

// Fills the empty `gates` with those of the region, and then those of its payload. Returns where the latter
// start.
size_t gate_map_region(const GateMap *map, const NetlistFacts *facts, const Regions *regions,
                       const Region *region, VertexSet *gates);
// By vertex, whether it belongs to the labelled gates. For the caller to free().
bool *gate_map_labels(const GateMap *map, const bool *is_labelled);
