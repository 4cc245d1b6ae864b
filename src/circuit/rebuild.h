// Copies a module's circuit into a flat one, and finishes a circuit for analysis.
#pragma once

#include "circuit/circuit.h"

// Where the parts of a body went.
typedef struct {
    IndexArray nodes;                       // by the body's node
    IndexArray scopes;                      // by the body's scope
    uint32_t first_signal, first_statement; // add the body's own index, which for statements is not 0
} Inlined;

// Copies all of `body`, finished or not, but its ports into `flat`, as the contents of `scope`.
//
// `inputs`, indexed like the body's ports, replaces its OP_INPUT nodes; NO_NODE leaves one undriven. An
// output is inlined->nodes.items[port.node]. Wires without a driver are still wires afterwards, so a
// hierarchy flattens from the top down: a body leaves one for each output of a child, and the caller drives
// it once the child is in. `inlined` starts zeroed and may be used again.
void circuit_inline(Circuit *flat, const Circuit *body, uint32_t scope, const NodeId *inputs,
                    Inlined *inlined);
void inlined_free(Inlined *inlined);

// Resolves wires, bit by bit through slices and concatenations, and folds the constants that this uncovers.
//
// Afterwards operands come before their users, except those of storage, OP_MEMORY, OP_BOX and OP_WIRE. The
// wires that remain close loops, which may be false ones such as c[3:1] = c[2:0] & p. Logic that drives no
// output stays: only nodes that no table leads to are dropped. All earlier node numbers are void.
void circuit_finish(Circuit *circuit);
