// What the injector knows of its host, shared by the files that build triggers, payloads and grafts.
#pragma once

#include "analysis/graph.h"
#include "analysis/profile.h"
#include "analysis/sat.h"
#include "lab/netlist_inject.h"
#include "lab/splice.h"

typedef struct {
    uint32_t first, count; // in `bus_nets`
    bool is_port;
} Bus;

struct Injector {
    const Logic *logic;
    Netlist host;
    IndexArray literals; // by net
    Graph graph;         // of nets
    Controls controls;
    Profile profile; // under full scan
    Sat *sat;
    IndexArray signals; // the nets that carry data: no constants, clocks, resets or scan enables
    IndexArray stored;  // those that flip-flops drive
    IndexArray flip_flops;
    ARRAY(Bus) buses; // input ports and registers
    IndexArray bus_nets;
    Net reset, scan_enable; // input ports, or NET_ZERO
};

static inline uint32_t random_item(Random *random, const IndexArray *items) {
    return items->items[random_below(random, items->count)];
}

// The literal of a wire on one of the host's nets.
static inline Literal host_literal(const Injector *injector, Wire wire) {
    return injector->literals.items[literal_node(wire)] ^ (wire & 1);
}

// The wire that is true while a reset or scan enable is active.
Wire host_control(const Injector *injector, Net net);
// Starts an addition to `variant`, on the clock and reset of one of the host's flip-flops.
Splice host_splice(const Injector *injector, Netlist *variant, Random *random);
// Appends up to `count` nets that matter and that the wires in `sources` do not depend on within a cycle.
// They come from `preferred` while that has any, which may be NULL.
void host_choose_victims(const Injector *injector, const Netlist *variant, const IndexArray *sources,
                         const IndexArray *preferred, size_t count, Random *random, IndexArray *victims);

// Appends wires that can all be true at once, and seldom are. False if it finds none. `earlier` is the first
// match of a sequence, or NULL.
bool trigger_choose_match(Injector *injector, const TrojanPlan *plan, const IndexArray *earlier,
                          Random *random, IndexArray *wires);
// `matches` has one entry, or several for TIMING_SEQUENCE.
Wire trigger_build(Splice *splice, Timing timing, IndexArray *matches, size_t count);

bool payload_is_possible(const Injector *injector, Effect effect);
// `sources` holds the wires that the trigger reads, and may grow. False if there is no victim.
bool payload_build(const Injector *injector, Splice *splice, Effect effect, Wire trigger,
                   IndexArray *sources);
