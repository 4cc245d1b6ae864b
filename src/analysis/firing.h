// The search for inputs that fire a trigger from reset, and then show its effect at an output.
#pragma once

#include "analysis/trace.h"

typedef struct {
    const Logic *logic;
    const Controls *controls;
    const Literal *trigger; // it fires when all of these are true
    size_t trigger_count;
    uint32_t reset_cycles; // it does not count before they are over
    bool flushes;          // the data inputs are random during the reset, not 0
    uint64_t seed;
    uint64_t work; // as simulator_work()
} FiringGoal;

// Each leaves a trace whose last cycle is the first in which the trigger holds, or returns false and none.
// The first tries random inputs and shallow model checking; the second is for all that lies deeper.
bool firing_find_near(Trace *trace, const FiringGoal *goal);
bool firing_find_far(Trace *trace, const FiringGoal *goal);

// Whether the trace fires with random values, in place of zeros, for the leaves of a kind: LOGIC_FREE, or
// LOGIC_STATE for the power-up of those without an initial value.
bool firing_is_robust(const Trace *trace, const FiringGoal *goal, LogicKind kind);

// Tries to make an output differ from the design with the trigger held off, by choosing the inputs that the
// trigger does not depend on and by adding cycles. The trace still fires afterwards.
void firing_show_effect(Trace *trace, const FiringGoal *goal);

// A simulator of the whole design whose upper lanes have the trigger held off.
Simulator *firing_new_pair(const FiringGoal *goal, bool is_replay);
// The lanes in which the trigger holds.
void firing_lanes(Lanes *lanes, const FiringGoal *goal, const Lanes *values);
