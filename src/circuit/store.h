// Puts nodes into a circuit exactly as given. For the files behind build.h, which simplify first.
#pragma once

#include "circuit/circuit.h"

// The node with this operator, width, data and operands, which is made if there is none yet.
// `operands` must not point into the circuit.
NodeId circuit_shared(Circuit *circuit, Op op, uint32_t width, uint32_t data, const NodeId *operands,
                      size_t count);

// Zeroed room for the words of a constant. It may move the other constants, so fetch their bits afterwards,
// and make no node before circuit_end_constant().
uint64_t *circuit_begin_constant(Circuit *circuit, size_t words);
// Makes the constant from the start of that room; the rest of the room was scratch space.
NodeId circuit_end_constant(Circuit *circuit, uint32_t width);
