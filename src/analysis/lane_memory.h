// A large memory in simulation. Each lane keeps only the words that it has written, so depth costs nothing.
#pragma once

#include "analysis/simulator.h"

// Zero but for `shape`, it holds the initial contents.
typedef struct {
    LogicMemory shape;
    Map own;    // from lane and address to a place in `words`
    Map common; // from address: what all lanes hold unless they wrote it
    WordArray words;
} LaneMemory;

// Literals over a value array.
typedef struct {
    const Literal *bits;
    uint32_t count;
} LaneBus;

// Both act on the lanes in `lanes`, and return whether anything changed.
bool lane_memory_read(const LaneMemory *memory, Lanes *values, const Lanes *lanes, LaneBus address,
                      LaneBus data);
bool lane_memory_write(LaneMemory *memory, const Lanes *values, const Lanes *lanes, LaneBus address,
                       LaneBus data, LaneBus mask);
// Gives every lane what lane 0 holds in `model`, which is no copy itself.
void lane_memory_copy(LaneMemory *memory, const LaneMemory *model);
// Back to the initial contents.
void lane_memory_clear(LaneMemory *memory);
