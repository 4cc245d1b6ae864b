// Random stimulus in eight styles, one for each word of the lanes: from new values in every cycle to values
// that are held for long, as a slow serial line or an enable needs.
#pragma once

#include "analysis/trace.h"

typedef struct {
    const Logic *logic;
    const Controls *controls;
    const IndexArray *inputs; // those that it drives; resets stay as they are
    const bool *kept;         // by node, or NULL: inputs that one style leaves as they are
    bool is_mirrored;         // the upper half of the lanes repeats the lower
    uint32_t cycles;          // that it is meant to run for, which sets how long values are held
    uint64_t seed;
} Wander;

// Writes the inputs that change in the cycle, and returns the work. The same arguments give the same values.
uint64_t wander_apply(const Wander *wander, uint32_t cycle, Lanes *leaves);
// Makes rows for the first `cycles` cycles of one lane, as they follow the trace's last, and lists them.
IndexArray wander_extract(const Wander *wander, uint32_t lane, uint32_t cycles, Trace *trace);
