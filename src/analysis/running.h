// An RTL circuit as it runs: out of reset, and on one clock.
//
// Styles of writing that mean the same become the same graph here. All storage is an OP_REGISTER with
// STATE_NEXT and a constant STATE_INITIAL, the value that reset leaves; if reset loads data, that is its
// STATE_RESET_VALUE. Latch enables, clock gates and resets
// that logic drives become multiplexers in front of it. One-bit multiplexers with a constant arm become
// AND and OR, and arithmetic is only as wide as its result.
#pragma once

#include "analysis/graph.h"
#include "circuit/circuit.h"

#define UNOBSERVED UINT32_MAX

// The nodes whose shortest way to a sink passes a node are numbered in one run, which starts with its own.
typedef struct {
    uint32_t first, count;
} WayRange;

// Arrays go by node. Analyses may add constants to the circuit; those have no entry in them.
typedef struct {
    const Circuit *source;
    Circuit circuit;
    Graph graph; // leaves out constants, and nodes that feed neither storage nor a sink
    Graph links; // from a node of the source to the nodes that it makes here
    NodeId *seen_outside, *seen_by_storage; // by node of the source: its value here, with reset free and off

    bool *is_sink;        // an output, or the input of a black box
    uint32_t *hops;       // edges to the nearest sink, or UNOBSERVED
    NodeId *towards_sink; // the first of those
    WayRange *ways;
    uint64_t *shape; // a hash of the logic a few levels back, free of names and order
    size_t register_bits;
} Running;

// `source` is finished, and must outlive the result.
void running_init(Running *running, const Circuit *source);
void running_free(Running *running);

static inline bool running_is_used(const Running *running, NodeId node) {
    return running->is_sink[node] || graph_neighbours(&running->graph, node, FANOUT).count ||
           circuit_op(&running->circuit, node) == OP_REGISTER;
}

static inline bool op_is_wiring(Op op) {
    return op == OP_SLICE || op == OP_CONCAT || op == OP_WIRE;
}

// What a node selects from, looking through slices, inverters and zero extension.
NodeId running_base(const Running *running, NodeId id);
