// Builds new logic into a netlist from wires, which may be inverted or constant.
//
// Constants fold and inverters are made only where a gate needs them. Gate kinds and the shapes of trees are
// drawn at random, so equal functions come out in many forms.
#pragma once

#include "emit/netlist.h"

// Twice a net, plus 1 for its inverse, so the functions of Literal apply. 0 and 1 are the constants.
typedef Literal Wire;

typedef struct {
    Netlist *netlist;
    Random *random;
    uint32_t first_gate; // of those that this splice adds
    uint32_t widest;     // the most inputs of a gate
    Wire clock;          // LITERAL_FALSE if the host has none
    Wire reset;          // true while active
    bool resets_at_once; // not at the clock's edge
    Map inverters;       // by net
} Splice;

static inline Wire wire_of(Net net) {
    return net <= NET_ONE ? net : literal_of(net);
}

void splice_free(Splice *splice);

Net splice_net(Splice *splice, Wire wire);
// Overwrites `wires`.
Wire splice_all(Splice *splice, Wire *wires, size_t count);
Wire splice_and(Splice *splice, Wire a, Wire b);
Wire splice_or(Splice *splice, Wire a, Wire b);
Wire splice_xor(Splice *splice, Wire a, Wire b);
Wire splice_mux(Splice *splice, Wire select, Wire if_zero, Wire if_one);

// A value that splice_store() will keep; until then it may already be read.
Wire splice_state(Splice *splice);
// Takes `next` when `clock` rises, and 0 at the host's reset.
void splice_store(Splice *splice, Wire state, Wire next, Wire clock);
// All that read `victim` before this splice now read `value`.
void splice_override(Splice *splice, Net victim, Wire value);
