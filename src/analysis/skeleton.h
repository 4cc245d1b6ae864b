// The structure of a netlist with its cell library and its spelling taken away.
//
// Buffers, inverters, scan multiplexers and clock and reset trees are gone, and a tree of ANDs or ORs
// whose inner signals nothing else reads is one wide vertex. Vertices are in the logic's canonical
// order: leaves first, then gates after their fan-ins.
#pragma once

#include "analysis/controls.h"
#include "analysis/graph.h"

typedef enum {
    VERTEX_INPUT,
    VERTEX_FREE, // undriven, or from a black box or a memory
    VERTEX_STATE,
    VERTEX_LOOP, // the cut in a combinational loop
    VERTEX_AND,
    VERTEX_XOR,
    VERTEX_MUX, // its first fan-in selects
} VertexKind;

#define NO_VERTEX UINT32_MAX

typedef struct {
    Literal literal; // of the logic; for VERTEX_AND, true when all operands are
    uint32_t nodes;  // how many logic nodes it stands for
    VertexKind kind;
    bool is_output;         // or it goes into a black box or a memory
    bool has_logic_control; // a state whose clock or reset comes from logic
    bool is_control;        // it is such a clock or reset
} Vertex;

typedef struct {
    Vertex *vertices;
    uint32_t count;
    Graph graph;
    Literal *operands; // beside the graph's fan-ins: twice the vertex, plus 1 for its inverse
    // By logic node: the vertex that it is a part of. NO_VERTEX for what was taken away.
    uint32_t *vertex_of;
} Skeleton;

void skeleton_build(Skeleton *skeleton, const Logic *logic, const Controls *controls);
void skeleton_free(Skeleton *skeleton);

static inline Neighbours skeleton_fanins(const Skeleton *skeleton, uint32_t vertex) {
    return graph_neighbours(&skeleton->graph, vertex, FANIN);
}

static inline Neighbours skeleton_readers(const Skeleton *skeleton, uint32_t vertex) {
    return graph_neighbours(&skeleton->graph, vertex, FANOUT);
}

static inline const Literal *skeleton_operands(const Skeleton *skeleton, uint32_t vertex) {
    return skeleton->operands + skeleton->graph.starts[FANIN][vertex];
}

static inline bool vertex_is_gate(const Vertex *vertex) {
    return vertex->kind >= VERTEX_AND;
}

// Inputs and free signals belong to no gate.
static inline bool vertex_is_source(const Vertex *vertex) {
    return vertex->kind <= VERTEX_FREE;
}
