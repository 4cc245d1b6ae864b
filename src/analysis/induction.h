// Proofs that a condition can never hold once a design has been reset.
#pragma once

#include "analysis/controls.h"

// True if an inductive invariant was found, within `work` as simulator_work() counts it, under which the
// literals are never all true.
//
// The proof assumes only that the resets are active for the first RESET_CYCLES cycles. Unreset state, large
// memories, X, undriven nets and black boxes may be anything, clocks may tick in any order, and glitches
// count.
bool induction_refutes(const Logic *logic, const Controls *controls, const Literal *literals, size_t count,
                       uint64_t work);
