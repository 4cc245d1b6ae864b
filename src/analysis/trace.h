// The inputs of one run, cycle by cycle. A zeroed Trace is ready once `row_words` is set.
#pragma once

#include "analysis/simulator.h"

// Cycles that repeat, which a testbench can write as a loop.
typedef struct {
    uint32_t first, period, turns;
} TraceLoop;

typedef struct {
    uint32_t row_words;
    WordArray rows;    // a row has a bit for each node below first_free
    IndexArray cycles; // the row of each
    ARRAY(TraceLoop) loops;

    IndexArray preload;     // state literals, a counter's lowest first, that are made true...
    uint32_t preload_cycle; // ...at the start of this cycle
    double skipped_cycles;  // that the counter would have needed to get there
} Trace;

static inline uint64_t *trace_row(const Trace *trace, uint32_t row) {
    return trace->rows.items + (size_t)row * trace->row_words;
}

static inline bool trace_input(const Trace *trace, uint32_t cycle, uint32_t node) {
    return bits_get(trace_row(trace, trace->cycles.items[cycle]), node);
}

// Adds a row, to be changed by the caller, that is a copy of the last cycle's.
uint32_t trace_add_row(Trace *trace);
// Keeps the first `cycles` cycles.
void trace_truncate(Trace *trace, uint32_t cycles);
// Writes a row into all lanes.
void trace_apply_row(const Trace *trace, uint32_t row, const Logic *logic, Lanes *leaves);
// The same for a cycle's row, with the preload if it is due.
void trace_apply(const Trace *trace, uint32_t cycle, const Logic *logic, Lanes *leaves);
void trace_free(Trace *trace);
