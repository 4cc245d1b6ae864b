// A Verilog testbench that drives a trace into the top's ports and watches a trigger.
#pragma once

#include "analysis/trace.h"
#include "emit/probe.h"

// A bit of the design, and the value at which it is active.
typedef struct {
    WordBit bit;
    bool value;
} WatchedBit;

// A variable, or else a flip-flop cell, that the testbench sets at the start of a cycle.
typedef struct {
    uint32_t signal, cycle;
    const char *value; // hexadecimal
    const Gate *cell;
} Deposit;

// An output's value to print, beside the one that it should have had.
typedef struct {
    uint32_t port, cycle;
    const char *expected; // hexadecimal
} ShownOutput;

typedef struct {
    Probes *probes;
    const Controls *controls;
    const Trace *trace;
    const char *heading;    // lines of comment
    StringArray parameters; // NAME=VALUE, for the top
    uint32_t reset_cycles;  // the trigger is watched after them
    bool oscillates;        // in a loop without delay, which an event-driven simulator never leaves
    ARRAY(WatchedBit) trigger;
    ARRAY(Deposit) deposits;
    ARRAY(ShownOutput) outputs;
} Testbench;

// False if the trigger depends on a value that has no name.
bool testbench_write(Text *text, const Testbench *testbench);
