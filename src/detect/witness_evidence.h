// From a trace to what a reader gets. For the files behind witness.h.
#pragma once

#include "analysis/firing.h"
#include "detect/witness.h"
#include "emit/testbench.h"
#include "emit/vcd.h"

typedef struct {
    const Finding *finding;
    Witness *witness;
    Arena *arena;
    FiringGoal goal;
    Probes probes;
    Trace trace;
    Testbench testbench;
    Vcd vcd;
} Evidence;

// Simulates the trace on the whole design, and fills in the witness's cycles, outputs and waves, the VCD, and
// the testbench's preload and outputs. False if the trigger does not fire.
bool evidence_replay(Evidence *evidence);
// Fills in the path of a finding that has no trigger.
void evidence_trace_leak(Evidence *evidence);

const char *evidence_signal_name(const Evidence *evidence, uint32_t signal);
