// Symbolic simulation: the simulator's cycle, with literals of a growing graph for values.
//
// Only what is asked for is evaluated, and constants fold, so a cycle with known inputs adds few nodes.
#pragma once

#include "analysis/simulator.h"

typedef struct {
    const Logic *logic;
    const Controls *controls;
    LogicGraph *graph;
    // By node, below first_gate: states may be written before the first cycle. All start as 0.
    Literal *leaves;
    // The values are the simulator's unless this holds: settling is cut short after a few steps.
    Literal is_unsettled;
    // A large memory gives what was written since the start, else 0. With this set it gives anything.
    bool frees_memories;

    // The rest is private.
    uint64_t work;
    IndexArray states, reads, writes, clocks; // those in the cone
    Literal *values, *staged;
    uint32_t *stamps, stamp;          // values[node] is good while stamps[node] == stamp
    Literal *befores, *write_befores; // each clock in the step before
    IndexArray history;               // memory writes: the port, then its enable, address, data and mask
    IndexArray pending;
    Map forced;
    bool has_started;
} Unroller;

// `cone` is a CONE_SEQUENTIAL. `forced` are made true for all that read them.
void unroller_init(Unroller *unroller, LogicGraph *graph, const Logic *logic, const Controls *controls,
                   const bool *cone, const Literal *forced, size_t forced_count);
void unroller_free(Unroller *unroller);

// As simulator_work(), with the whole graph counted.
uint64_t unroller_work(const Unroller *unroller);

// Takes the inputs and states of one lane of a simulator, in place of the zeros.
void unroller_load(Unroller *unroller, const Lanes *leaves, uint32_t lane);

// Gives the input nodes their values and settles, as simulator_sample() does.
void unroller_set_inputs(Unroller *unroller, const IndexArray *inputs, const Literal *values);
void unroller_tick(Unroller *unroller);
// What a literal of the logic is now.
Literal unroller_value(Unroller *unroller, Literal literal);
// Whether all of them are true now.
Literal unroller_all(Unroller *unroller, const Literal *literals, size_t count);
