// Rewrites the logic of a netlist without changing its function. New gates inherit the part and origin of the
// gate that they replace, so labels follow. Renaming and shuffling are in emit/netlist.h.
#pragma once

#include "emit/netlist.h"

// Rewrites `count` gates drawn at random: from the Trojan's if `only_trojan` and it has any, else from all.
void netlist_rewrite(Netlist *netlist, size_t count, bool only_trojan, Random *random);

// A harmless edit: rewrites gates and doubles flip-flops until it has added this many of each. `gates` counts
// the flip-flops too.
void netlist_pad(Netlist *netlist, size_t gates, size_t flip_flops, Random *random);

// How much the netlist looks infected to the model under attack.
typedef double NetlistScorer(void *context, const Netlist *netlist);

typedef struct {
    uint32_t tries;    // each costs one call of the scorer
    uint32_t rewrites; // in each try
    double goal;       // it stops once the score is below this
    bool only_trojan;
    NetlistScorer *scorer;
    void *context;
} Evasion;

// Greedy: a try is kept if it lowers the score. Returns the final score.
double netlist_evade(Netlist *netlist, const Evasion *evasion, Random *random);
