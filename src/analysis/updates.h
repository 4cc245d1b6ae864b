// How each register of a running circuit gets its next value: the tree of choices in front of it, and what
// stands at the leaves. That tells counters, state machines, shift registers and data apart.
#pragma once

#include "analysis/running.h"

// What a tree of choices can end in.
typedef struct {
    uint32_t choices;   // multiplexers, and one-bit AND and OR
    uint32_t constants; // distinct ones
    uint32_t loads;     // other signals
    bool holds;         // the register's own value
    bool counts;        // that value plus or minus a step
    bool shifts;        // its own bits, moved
    bool stirs;         // the XOR of its own bits, as in an LFSR
    bool computes;      // any other function of its own value
    bool is_too_large;  // to be looked at; all else is then zero
} Arms;

typedef struct {
    const Running *running;
    Graph inputs; // from each node to the registers whose tree or conditions it is part of
    Arms *arms;   // by register
    VertexSet tree;
} Updates;

void updates_init(Updates *updates, const Running *running);
void updates_free(Updates *updates);

// The arms of any `root`, seen as the next value of `self`, which may be NO_NODE. Where `becomes`, by node,
// names another node, that one is followed. Leaves the nodes that it met in `updates->tree`.
Arms updates_walk(Updates *updates, NodeId root, NodeId self, const NodeId *becomes);

// The register that an OP_ADD or OP_SUBTRACT moves by a constant or by one bit, and that step; or NO_NODE.
NodeId updates_stepped(const Running *running, NodeId sum, NodeId *step);

// Whether it makes its own sequence of values, whatever the data around it.
static inline bool arms_are_generator(Arms arms) {
    return arms.shifts && (arms.stirs || !arms.loads);
}

static inline bool arms_are_state_machine(Arms arms) {
    return arms.constants > 1 && !arms.loads && !arms.counts && !arms.shifts && !arms.computes;
}
