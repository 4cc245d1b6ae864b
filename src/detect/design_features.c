#include "detect/design_features.h"

#include "analysis/switching.h"

const char *const DESIGN_FEATURE_NAMES[DESIGN_FEATURE_COUNT] = {"nets",
                                                                "cells",
                                                                BY_LEVEL("fan_in"),
                                                                BY_LEVEL("in_ff"),
                                                                BY_LEVEL("out_ff"),
                                                                BY_LEVEL("in_mux"),
                                                                BY_LEVEL("out_mux"),
                                                                BY_LEVEL("in_loop"),
                                                                BY_LEVEL("out_loop"),
                                                                BY_LEVEL("in_const"),
                                                                BY_LEVEL("out_const"),
                                                                "in_pin",
                                                                "out_pout",
                                                                "in_ff",
                                                                "out_ff",
                                                                "in_mux",
                                                                "out_mux",
                                                                "rare_switches",
                                                                "dynamic_power"};

typedef enum { OVER_ALL_NETS, OVER_INPUTS, OVER_OUTPUTS } Population;

// The paper counts "in" features from the primary inputs, which is those nets' output side, and the reverse.
// Counts are added up, and distances averaged.
typedef struct {
    NetFeature source;
    Population population;
    const char *meaning;
} Derivation;

static const Derivation DERIVATIONS[] = {
    {NET_FAN_IN, OVER_ALL_NETS, "gate inputs within so many levels before a net"},
    {NET_OUT_FLIP_FLOPS, OVER_INPUTS, "flip-flops within so many levels of an input"},
    {NET_IN_FLIP_FLOPS, OVER_OUTPUTS, "flip-flops within so many levels of an output"},
    {NET_OUT_MULTIPLEXERS, OVER_INPUTS, "multiplexers within so many levels of an input"},
    {NET_IN_MULTIPLEXERS, OVER_OUTPUTS, "multiplexers within so many levels of an output"},
    {NET_IN_LOOPS, OVER_ALL_NETS, "loops of up to so many cells through a net's driver"},
    {NET_OUT_LOOPS, OVER_ALL_NETS, "loops of up to so many cells through a net's readers"},
    {NET_OUT_CONSTANTS, OVER_INPUTS, "tied pins within so many levels of an input"},
    {NET_IN_CONSTANTS, OVER_OUTPUTS, "tied pins within so many levels of an output"},
    {NET_TO_INPUT, OVER_ALL_NETS, "mean levels from a net to the nearest input"},
    {NET_TO_OUTPUT, OVER_ALL_NETS, "mean levels from a net to the nearest output"},
    {NET_OUT_TO_FLIP_FLOP, OVER_INPUTS, "mean levels from an input to the nearest flip-flop"},
    {NET_IN_TO_FLIP_FLOP, OVER_OUTPUTS, "mean levels from an output to the nearest flip-flop"},
    {NET_OUT_TO_MULTIPLEXER, OVER_INPUTS, "mean levels from an input to the nearest multiplexer"},
    {NET_IN_TO_MULTIPLEXER, OVER_OUTPUTS, "mean levels from an output to the nearest multiplexer"},
};

// `slot` counts from DESIGN_STRUCTURE.
static Derivation derivation_of(size_t slot) {
    if (slot >= NET_TO_INPUT)
        return DERIVATIONS[NET_TO_INPUT / NET_LEVELS + slot - NET_TO_INPUT];
    Derivation derivation = DERIVATIONS[slot / NET_LEVELS];
    derivation.source += slot % NET_LEVELS;
    return derivation;
}

const char *design_feature_meaning(size_t feature) {
    switch (feature) {
    case DESIGN_NETS:
        return "nets in the design";
    case DESIGN_CELLS:
        return "cells with a logic function";
    case DESIGN_RARE_SWITCHES:
        return "simulated transitions into a value with a probability under 0.1";
    case DESIGN_DYNAMIC_POWER:
        return "mean change of dynamic power from one vector to the next, in mW";
    default:
        return derivation_of(feature - DESIGN_STRUCTURE).meaning;
    }
}

// The sums are of whole numbers, so their order does not matter.
static void describe_structure(const NetFeatures *features, float *values) {
    const NetGraph *graph = &features->graph;
    double sums[OVER_OUTPUTS + 1][NET_FEATURE_COUNT] = {{0}};
    size_t sizes[OVER_OUTPUTS + 1] = {0};
    NetWalk walk = {0};
    for (uint32_t net = 0; net < graph->nets.count; net++) {
        bool belongs[] = {true, graph->nets.items[net].is_input, graph->nets.items[net].is_output};
        float row[NET_FEATURE_COUNT];
        net_features_of(features, net, &walk, row);
        for (size_t population = 0; population < COUNT_OF(belongs); population++) {
            sizes[population] += belongs[population];
            for (size_t i = 0; belongs[population] && i < NET_FEATURE_COUNT; i++)
                sums[population][i] += row[i];
        }
    }
    net_walk_free(&walk);
    for (size_t slot = 0; slot < NET_FEATURE_COUNT; slot++) {
        Derivation derivation = derivation_of(slot);
        size_t divisor = slot < NET_TO_INPUT ? 1 : MAX_OF(sizes[derivation.population], 1);
        values[DESIGN_STRUCTURE + slot] =
            (float)(sums[derivation.population][derivation.source] / (double)divisor);
    }
    size_t cells = 0;
    for (size_t i = 0; i < graph->cells.count; i++)
        cells += graph->cells.items[i].kind != GATE_PHYSICAL;
    values[DESIGN_NETS] = (float)graph->nets.count;
    values[DESIGN_CELLS] = (float)cells;
}

void design_features(const Logic *logic, const Controls *controls, uint64_t seed, DesignFeatures *rows,
                     size_t count) {
    NetFeatures features;
    net_features_prepare(&features, logic->circuit);
    describe_structure(&features, rows[0].values);
    for (size_t i = 0; i < count; i++) {
        Switching switching = switching_measure(&features.graph, logic, controls, seed + i);
        rows[i] = rows[0];
        rows[i].values[DESIGN_RARE_SWITCHES] = (float)switching.rare_switches;
        rows[i].values[DESIGN_DYNAMIC_POWER] = (float)switching.power_change;
    }
    net_features_free(&features);
}
