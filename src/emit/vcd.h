// A value change dump (IEEE 1364, clause 18) of a simulation, with 100 ns to a cycle.
#pragma once

#include "analysis/simulator.h"

typedef struct {
    const char *scope, *name; // signals of one scope must be neighbours
    const Literal *bits;
    uint32_t width, lane;
    bool is_clock;
} VcdSignal;

typedef struct {
    Text text;
    const VcdSignal *signals;
    size_t count;
    Text last; // the digits of all signals, one after another
} Vcd;

void vcd_begin(Vcd *vcd, const VcdSignal *signals, size_t count);
void vcd_add_cycle(Vcd *vcd, uint32_t cycle, const Lanes *values);
void vcd_free(Vcd *vcd);
