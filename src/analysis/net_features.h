// The 51 structural features that Hasegawa, Yanagisawa and Togawa (ISCAS 2017) define for a net.
//
// Level 1 on a net's input side is the cell that drives it, and on its output side the cells that read it.
// Walks pass through flip-flops.
#pragma once

#include "analysis/net_graph.h"

enum {
    NET_LEVELS = 5,
    NET_FAR = 100, // the distance to what is further away, or is not there
};

// The names of a feature's levels.
#define BY_LEVEL(name) name "_1", name "_2", name "_3", name "_4", name "_5"

// The first nine are each followed by their values for levels 2 to NET_LEVELS.
typedef enum {
    NET_FAN_IN = 0 * NET_LEVELS, // the input pins of the cells within so many levels on the input side
    NET_IN_FLIP_FLOPS = 1 * NET_LEVELS,
    NET_OUT_FLIP_FLOPS = 2 * NET_LEVELS,
    NET_IN_MULTIPLEXERS = 3 * NET_LEVELS,
    NET_OUT_MULTIPLEXERS = 4 * NET_LEVELS,
    NET_IN_LOOPS = 5 * NET_LEVELS,     // connections that close a loop of so many cells through the driver
    NET_OUT_LOOPS = 6 * NET_LEVELS,    // likewise through the readers
    NET_IN_CONSTANTS = 7 * NET_LEVELS, // input pins that are tied to 0 or 1
    NET_OUT_CONSTANTS = 8 * NET_LEVELS,
    NET_TO_INPUT = 9 * NET_LEVELS, // levels to the nearest primary input
    NET_TO_OUTPUT,
    NET_IN_TO_FLIP_FLOP,
    NET_OUT_TO_FLIP_FLOP,
    NET_IN_TO_MULTIPLEXER,
    NET_OUT_TO_MULTIPLEXER,
    NET_FEATURE_COUNT
} NetFeature;

// What is worked out once for all nets.
typedef struct {
    uint16_t loops[NET_LEVELS];
    uint8_t distances[NET_FEATURE_COUNT - NET_TO_INPUT]; // in cells, this one included
} CellSurroundings;

typedef struct {
    NetGraph graph;
    CellSurroundings *surroundings; // by cell
} NetFeatures;

// Scratch space for one thread. A zeroed one is ready to use.
typedef struct {
    IndexArray marks, queue;
    uint32_t stamp;
} NetWalk;

// The circuit is finished.
void net_features_prepare(NetFeatures *features, const Circuit *circuit);
void net_features_free(NetFeatures *features);

// Fills NET_FEATURE_COUNT values. The work is bounded: a level that would take more than a few thousand
// connections, as behind a reset, adds nothing.
void net_features_of(const NetFeatures *features, uint32_t net, NetWalk *walk, float *row);
void net_walk_free(NetWalk *walk);

// As in Hasegawa's paper: "fan_in_4", "out_nearest_pout".
const char *net_feature_name(NetFeature feature);
