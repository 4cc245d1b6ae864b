// Proofs that a condition can never hold once a design has been reset.
#pragma once

#include "analysis/controls.h"

typedef enum {
    // Only that the resets are active for the first RESET_CYCLES cycles. Unreset state, large memories, X,
    // undriven nets and black boxes may be anything, clocks may tick in any order, and glitches count.
    ASSUME_RESET,
    // Also the simulator's zeros, and that the literals are looked at with the clocks low. This is no proof
    // about
    // the design, but it shows that a search would be in vain.
    ASSUME_SIMULATION,
} Assumption;

// True if an inductive invariant was found, within `work` as simulator_work() counts it, under which the
// literals are never all true.
bool induction_refutes(const Logic *logic, const Controls *controls, const Literal *literals, size_t count,
                       Assumption assumption, uint64_t work);
