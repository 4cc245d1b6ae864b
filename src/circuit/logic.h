// The bit-level logic of a finished circuit: a literal for each bit of each word node, dead logic included.
//
// Node numbers are canonical: they follow from the structure alone, so renaming and shuffling gates,
// statements or ports give the same arrays here. Use them freely for tie-breaks, sums and random draws.
// Their order is: the constant, inputs, free bits, states, memory reads, then gates after their fan-ins.
//
// Small memories and ROMs are expanded into states and gates. A loop that is still one bit by bit is cut by
// a state. docs/simulation.md says how states settle.
#pragma once

#include "base/workspace.h"
#include "circuit/circuit.h"
#include "circuit/logic_graph.h"

typedef struct {
    NodeId node;
    uint32_t bit;
} WordBit;

typedef enum {
    STORAGE_REGISTER, // takes `next` when `clock` rises
    // The others follow `next` while `clock` is 1.
    STORAGE_LATCH,   // `next` includes holding the value, so it is the next state at any time
    STORAGE_EVENT,   // `clock` is a pulse, which is over once the circuit has settled
    STORAGE_HISTORY, // the earlier value of a bit that makes such a pulse; not a part of the design
    STORAGE_LOOP,    // the cut in a combinational loop
} StorageKind;

typedef struct {
    StorageKind kind;
    Literal next, clock;
    Literal reset, reset_value; // asynchronous; `reset` is LITERAL_FALSE without one
    bool has_initial, initial;
} LogicState;

// Bits in Logic.pins, the lowest first.
typedef struct {
    uint32_t first, count;
} PinRange;

typedef struct {
    uint32_t memory;
    PinRange address, data; // the data are LOGIC_READ nodes
} LogicRead;

typedef struct {
    uint32_t memory;
    bool is_clocked;
    PinRange clock, address, data, mask; // the clock is one bit, or none
} LogicWrite;

typedef struct {
    NodeId node;
    uint32_t width, depth;
    const uint64_t *contents; // as in Memory
} LogicMemory;

// A zeroed Logic may be freed.
typedef struct {
    const Circuit *circuit;
    LogicGraph graph;       // for sat.h; nothing may be added to it
    const LogicNode *nodes; // those of the graph
    uint32_t node_count;
    uint32_t first_free, first_state, first_read, first_gate; // inputs are the nodes from 1 to first_free

    WordBit *sources;         // by node, below first_gate. In an expanded memory, bit is word * width + bit.
    ARRAY(LogicState) states; // of node first_state onwards
    IndexArray outputs;       // the literals of all output bits, sorted and without repeats
    IndexArray box_inputs;    // likewise, what goes into black boxes
    uint32_t loop_count;

    ARRAY(LogicMemory) memories;
    ARRAY(LogicRead) reads;
    ARRAY(LogicWrite) writes; // for each memory, later ones win
    IndexArray pins;

    uint32_t *first_bit; // by word node
    IndexArray bits;
    uint32_t *first_fanout, *fanouts;
} Logic;

// The circuit must outlive the result. Warns of loops. False after recording that a limit was passed.
bool logic_derive(Logic *logic, const Circuit *circuit, Workspace *workspace);
void logic_free(Logic *logic);

// The literals of a word node, the lowest first. OP_MEMORY and OP_MEMORY_WRITE have none.
static inline const Literal *logic_bits(const Logic *logic, NodeId node) {
    return logic->bits.items + logic->first_bit[node];
}

static inline const Literal *logic_pins(const Logic *logic, PinRange range) {
    return logic->pins.items + range.first;
}

// All that a write port takes in.
static inline PinRange logic_write_pins(const LogicWrite *write) {
    return (PinRange){write->clock.first, write->mask.first + write->mask.count - write->clock.first};
}

// For a LOGIC_STATE node.
static inline const LogicState *logic_state(const Logic *logic, uint32_t node) {
    return &logic->states.items[node - logic->first_state];
}

// The gates that read a node, in rising order. States, memories and outputs are not among them.
static inline const uint32_t *logic_fanouts(const Logic *logic, uint32_t node, uint32_t *count) {
    *count = logic->first_fanout[node + 1] - logic->first_fanout[node];
    return logic->fanouts + logic->first_fanout[node];
}

typedef enum {
    CONE_COMBINATIONAL, // stops at states and memory reads
    CONE_SEQUENTIAL,    // goes on through them, with their clocks and resets
} ConeKind;

// Marks the nodes that the roots depend on, the roots too, in `marks` (by node), and appends them to `cone`
// in rising order. Nodes that are marked already are not entered.
void logic_cone(const Logic *logic, const Literal *roots, size_t root_count, ConeKind kind, bool *marks,
                IndexArray *cone);
// Appends the read ports that give a marked bit, and the write ports of their memories. NULL marks all.
void logic_cone_ports(const Logic *logic, const bool *marks, IndexArray *reads, IndexArray *writes);
