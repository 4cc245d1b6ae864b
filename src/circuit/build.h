// Makes the nodes of a circuit. Constants are folded, trivial operations vanish and equal nodes are shared,
// so the result may be an older node with another operator than the one asked for.
#pragma once

#include "circuit/circuit.h"

// `bits` may point into the circuit, and need not be zero above the width.
NodeId circuit_constant(Circuit *circuit, const uint64_t *bits, uint32_t width);
// Zero-extended or cut to the width.
NodeId circuit_number(Circuit *circuit, uint64_t value, uint32_t width);
// Every bit the same.
NodeId circuit_filled(Circuit *circuit, bool bit, uint32_t width);

NodeId circuit_not(Circuit *circuit, NodeId a);
// From OP_AND to OP_LESS.
NodeId circuit_binary(Circuit *circuit, Op op, NodeId a, NodeId b);
// The signed form of OP_LESS, OP_DIVIDE, OP_REMAINDER or OP_SHIFT_RIGHT; other operators have only one form.
NodeId circuit_signed_binary(Circuit *circuit, Op op, NodeId a, NodeId b);
NodeId circuit_negate(Circuit *circuit, NodeId a);
// The |, & and ^ reductions.
NodeId circuit_any(Circuit *circuit, NodeId a);
NodeId circuit_all(Circuit *circuit, NodeId a);
NodeId circuit_parity(Circuit *circuit, NodeId a);
NodeId circuit_mux(Circuit *circuit, NodeId select, NodeId if_zero, NodeId if_one);

// The bits must lie within `a`.
NodeId circuit_slice(Circuit *circuit, NodeId a, uint32_t offset, uint32_t width);
// Lowest part first; NO_NODE parts are passed over, and `parts` may point into the circuit. Nested
// concatenations are flattened, so join many parts in one call, not one by one.
NodeId circuit_concat(Circuit *circuit, const NodeId *parts, size_t count);
NodeId circuit_repeat(Circuit *circuit, NodeId a, uint32_t times);
// Extends or cuts.
NodeId circuit_resize(Circuit *circuit, NodeId a, uint32_t width, bool is_signed);

// A node that is never shared, for OP_UNKNOWN to OP_GATE, storage, OP_MEMORY and OP_MEMORY_WRITE.
// With NULL for `operands` they are all NO_NODE, to be set later.
NodeId circuit_fresh(Circuit *circuit, Op op, uint32_t width, uint32_t data, const NodeId *operands,
                     size_t count);
// For nodes from circuit_fresh() only.
void circuit_set_operand(Circuit *circuit, NodeId node, uint32_t index, NodeId operand);

// A value that may be used before its driver is known. One that never gets a driver ends up OP_UNDRIVEN.
NodeId circuit_wire(Circuit *circuit, uint32_t width);
void circuit_drive(Circuit *circuit, NodeId wire, NodeId driver);

NodeId circuit_add_input(Circuit *circuit, Name name, uint32_t width, Span span);
void circuit_add_output(Circuit *circuit, Name name, NodeId value, Span span);

// A memory without writes; circuit_set_writes() gives it all of them at once.
NodeId circuit_memory(Circuit *circuit, uint32_t width, Memory memory);
void circuit_set_writes(Circuit *circuit, NodeId memory, const NodeId *writes, size_t count);
// `memory` is the OP_MEMORY node itself. A ROM is not folded here, as its writes may be still to come.
NodeId circuit_read(Circuit *circuit, NodeId memory, NodeId address);

// The operator of `model`, from OP_NOT to OP_CONCAT or OP_MEMORY_READ, on other operands.
NodeId circuit_like(Circuit *circuit, Node model, const NodeId *operands);
