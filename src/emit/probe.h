// How a testbench can see a value inside the design: by the name of a signal, or computed from named ones.
#pragma once

#include "circuit/logic.h"

#define NO_SIGNAL UINT32_MAX

typedef struct {
    const Logic *logic;
    const Names *names;
    uint32_t *signals; // by word node: the signal that names it best, or NO_SIGNAL
    bool *is_variable; // by signal: a process assigns it, so a testbench may too
    bool *is_declared; // by word node: the testbench has a wire for it
    Map bits;          // from a leaf of the logic to a word node with a name that holds it
} Probes;

void probes_init(Probes *probes, const Logic *logic, const Names *names);
void probes_free(Probes *probes);

// How Verilog spells a binary operator, or NULL for any other.
const char *probe_operator(Op op);

// As in dut.core.lane[2].count
void probe_append_path(Text *text, const Probes *probes, uint32_t innermost, Name name);
void probe_append_signal(Text *text, const Probes *probes, uint32_t signal);
// Declares the wire `n<node>` with the node's value, and those that it needs. False if some value has no
// name.
bool probe_declare(Text *text, Probes *probes, NodeId node);
// The variables that hold any of the states marked in `is_wanted`, which goes by logic node.
IndexArray probe_variables(const Probes *probes, const bool *is_wanted);
// The library cell that holds a state, or NULL.
const Gate *probe_cell(const Probes *probes, uint32_t state);
