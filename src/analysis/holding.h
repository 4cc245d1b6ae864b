// What is left of a running circuit when one node is held at a constant for ever.
//
// A Trojan is an addition. Hold its trigger off and all of it falls away: flags and counters never leave
// their reset value, the payload passes the host's signal through, what fed the trigger feeds nothing, and
// the host stays whole. Hold off an honest condition, and the design breaks. This computes the difference.
#pragma once

#include "analysis/updates.h"

typedef struct {
    Running *running; // gains the constants that are computed
    const Updates *updates;

    // The outcome of the last holding_apply().
    VertexSet changed; // every node that is constant, bypassed or unused
    NodeId *becomes;   // by node: a constant, the node that it merely passes on, or NO_NODE
    bool *is_unused;   // by node: it no longer reaches a sink

    uint8_t *state_counts; // by state machine: holding_reachable_states() with nothing held
    bool *is_always_stuck; // by register: never leaves its initial value, whatever is held
    NodeId *assumed;       // by node, while one register is tried
    VertexSet touched_registers, observed, searched;
    IndexArray work, operands;
    Map stand_ins; // by width: a node for "some value"
} Holding;

void holding_init(Holding *holding, Running *running, const Updates *updates);
void holding_free(Holding *holding);

// False if more than `most` nodes change; the outcome is then of no use.
bool holding_apply(Holding *holding, NodeId node, NodeId constant, size_t most);

// How many values a register that takes only constants can still reach; 0 if that is not known.
uint32_t holding_reachable_states(Holding *holding, NodeId id);

// The node itself if it did not change.
static inline NodeId holding_value(const Holding *holding, NodeId node) {
    return node < holding->running->graph.count && holding->becomes[node] ? holding->becomes[node] : node;
}

static inline bool holding_changed(const Holding *holding, NodeId node) {
    return node < holding->running->graph.count && vertex_set_has(&holding->changed, node);
}

// A constant now, and none before.
static inline bool holding_froze(const Holding *holding, NodeId node) {
    return holding_changed(holding, node) &&
           circuit_is_constant(&holding->running->circuit, holding->becomes[node]);
}

// It is still needed, but only passes one of its operands on.
static inline bool holding_bypassed(const Holding *holding, NodeId node) {
    return holding_changed(holding, node) && !holding->is_unused[node] && !holding_froze(holding, node);
}
