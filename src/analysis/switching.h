// The two dynamic features of Pan and Mishra: how often nets take a rare value, and how the power moves.
#pragma once

#include "analysis/controls.h"
#include "analysis/net_graph.h"

typedef struct {
    double rare_switches; // transitions of a net into a value whose probability is under 0.1
    // How much the load that switches differs from one vector to the next, on average. In milliwatts at 1 V
    // and 1 GHz.
    double power_change;
} Switching;

// Applies seeded random vectors to the inputs and registers, then tops them up, as MERO does, with vectors
// that are bred to switch the rare nets that have not yet switched several times.
Switching switching_measure(const NetGraph *graph, const Logic *logic, const Controls *controls,
                            uint64_t seed);
