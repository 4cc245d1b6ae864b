// Makes labelled variants of a netlist: with a Trojan, or with a harmless edit of the same size.
//
// An Injector studies the host once (simulation, a SAT solver that keeps what it learns) and then serves any
// number of variants, on one thread. docs/benchmark-makers.md describes each kind.
#pragma once

#include "emit/netlist.h"

// The host's nets that the trigger watches.
typedef enum {
    WATCH_ANY,
    WATCH_RARE,     // a few nets, each at its rare value
    WATCH_ORDINARY, // many nets of any probability, from all over the host
    WATCH_NEARBY,   // many nets from one to three small neighbourhoods
    WATCH_BUS,      // a port or register, compared with a constant
    WATCH_COUNT
} Watch;

// What turns a match of the watched nets into the trigger.
typedef enum {
    TIMING_ANY,
    TIMING_COMBINATIONAL,
    TIMING_STICKY,   // the first match, for good
    TIMING_DELAYED,  // some of the nets are taken from the cycle before
    TIMING_COUNTER,  // a number of matches
    TIMING_SEQUENCE, // several different matches, in order
    TIMING_COUNT
} Timing;

typedef enum {
    EFFECT_ANY,
    EFFECT_FLIP,
    EFFECT_FORCE,
    EFFECT_LEAK,
    EFFECT_LFSR,
    EFFECT_RING,
    EFFECT_SCAN_ENABLE,
    EFFECT_CLOCK,
    EFFECT_RESET,
    EFFECT_COUNT
} Effect;

// As users type them, in the same order.
#define WATCH_CHOICES "any|rare|ordinary|nearby|bus"
#define TIMING_CHOICES "any|combinational|sticky|delayed|counter|sequence"
#define EFFECT_CHOICES "any|flip|force|leak|lfsr|ring|scan-enable|clock|reset"

// What is zero is drawn at random, from what the host allows.
typedef struct {
    Watch watch;
    Timing timing;
    Effect effect;
    uint32_t taps;     // nets in each match
    double rare_below; // the probability under which a value is rare
} TrojanPlan;

typedef struct Injector Injector;

// The logic must outlive the injector. NULL, with the reason, if the design is no netlist that can be edited.
Injector *injector_new(const Logic *logic, uint64_t seed, const char **reason);
void injector_free(Injector *injector);
// Copy it to start a variant.
const Netlist *injector_host(const Injector *injector);

// Adds a Trojan to `variant`, an unshuffled copy of the host that may hold others already, and fills in the
// plan. Each match is proven possible, with the host's flip-flops free as under full scan. Returns NULL, or
// why the host has no room for such a Trojan; the variant is then unchanged.
const char *injector_add_trojan(Injector *injector, Netlist *variant, TrojanPlan *plan, Random *random);
// Likewise for a known Trojan, which is any design: its inputs are wired to the host's clock, reset and
// buses, and its outputs into the host's logic. Only its own gates are labelled.
// Added ports have no names, so such a variant cannot be written.
const char *injector_graft(Injector *injector, Netlist *variant, const Logic *trojan, bool may_add_ports,
                           Random *random);
// The host with as many gates and flip-flops as `infected` has, and its function unchanged.
Netlist injector_harmless_twin(const Injector *injector, const Netlist *infected, Random *random);
