// The one circuit form: a word-level graph that RTL and netlists are both lowered to.
//
// Nodes are two-state values of one bit or more, with bit 0 the lowest. Equal logic is one node. Beside the
// graph stand tables that tie it to the source: scopes, signals, gates, statements and their guards.
// build.h makes nodes, rebuild.h flattens and finishes a circuit, and logic.h derives its bits.
//
// Node numbers, and the order of a commutative operator's operands, follow the order of the source:
// nothing that decides a score may depend on them.
#pragma once

#include "base/bits.h"
#include "base/map.h"
#include "base/names.h"
#include "base/source.h"

typedef uint32_t NodeId;
#define NO_NODE ((NodeId)0)

// Operands are as wide as the node unless a width is given.
typedef enum {
    OP_NONE,
    OP_CONSTANT, // see circuit_constant_bits()
    OP_UNKNOWN,  // an X in the source: 0 in simulation, free in proofs
    OP_UNDRIVEN, // a net that nothing drives: likewise
    OP_INPUT,    // data: the port
    OP_BOX,      // (inputs of any width...) all outputs of a black box, free like OP_UNKNOWN; data: the box
    OP_WIRE,     // (driver) a forward reference; in a finished circuit only where a loop closes
    OP_GATE,     // (function) an output of a netlist's gate, never merged with another; data: the gate
    OP_NOT,      // (a)
    OP_AND,      // (a, b); of a commutative operator's operands a constant is the second
    OP_OR,
    OP_XOR,
    OP_ADD,
    OP_MULTIPLY,
    OP_SUBTRACT,
    OP_DIVIDE, // unsigned, and by zero as bits_divide()
    OP_REMAINDER,
    OP_SHIFT_LEFT, // (a, amount of any width)
    OP_SHIFT_RIGHT,
    OP_SHIFT_RIGHT_SIGNED,
    OP_EQUAL,  // (a, b) one bit; & and | reductions are comparisons too
    OP_LESS,   // (a, b) one bit, unsigned
    OP_PARITY, // (a) one bit
    OP_MUX,    // see MuxOperand
    OP_SLICE,  // (a) data: the lowest bit taken
    OP_CONCAT, // (parts, the lowest first...)
    // Storage; see StateOperand.
    OP_REGISTER,       // takes NEXT when CLOCK rises
    OP_LATCH,          // follows NEXT while CLOCK is 1
    OP_EVENT_REGISTER, // takes NEXT when any bit of CLOCK, which has any width, changes
    // Memories. A ROM is one without writes.
    OP_MEMORY,       // (writes, later ones winning...) as wide as a word, but no value; data: the memory
    OP_MEMORY_WRITE, // see WriteOperand; no value
    OP_MEMORY_READ,  // see ReadOperand; asynchronous, and 0 past the end
} Op;

typedef enum { MUX_SELECT, MUX_ZERO, MUX_ONE } MuxOperand;

// While the one-bit RESET is 1 the value is RESET_VALUE, without a clock. INITIAL is a constant. Those three
// may be NO_NODE; storage without INITIAL starts at 0 in simulation and is free in proofs.
typedef enum {
    STATE_NEXT,
    STATE_CLOCK,
    STATE_RESET,
    STATE_RESET_VALUE,
    STATE_INITIAL,
    STATE_OPERANDS
} StateOperand;

// When CLOCK rises, the bits of DATA under MASK are stored. With NO_NODE for CLOCK they are stored all the
// time, as by a latch. ADDRESS has any width and counts from 0; a write past the end does nothing.
typedef enum { WRITE_DATA, WRITE_CLOCK, WRITE_ADDRESS, WRITE_MASK, WRITE_OPERANDS } WriteOperand;
typedef enum { READ_MEMORY, READ_ADDRESS } ReadOperand;

typedef struct {
    Op op;
    uint32_t width;
    uint32_t data;
    uint32_t first_operand, operand_count;
} Node;

// A module instance or a generate block. Scope 0 is the top.
typedef struct {
    uint32_t parent;
    Name name;
    Name module; // NO_NAME for a block
    bool has_index;
    int32_t index; // within a generate loop or an array of instances
    Span span;     // of the instantiation
} Scope;

typedef enum { PORT_INPUT, PORT_OUTPUT } PortDirection;

// An inout pin is an input (what the outside drives) and an output (the pin's value) of the same name.
typedef struct {
    Name name;
    PortDirection direction;
    bool is_inout;
    NodeId node;
    Span span;
} Port;

// A declared net, variable or memory. `left` and `right` are its declared range, [width - 1:0] if it has no
// single one. Several signals may name one node.
typedef struct {
    Name name;
    uint32_t scope;
    NodeId node;
    int32_t left, right;
    Span span;
} Signal;

typedef enum { GATE_LOGIC, GATE_BUFFER, GATE_MUX, GATE_STORAGE, GATE_CONSTANT, GATE_PHYSICAL } GateKind;

// A cell or primitive of a netlist. Inverters are GATE_BUFFER; fill and tap cells are GATE_PHYSICAL.
typedef struct {
    Name name, cell;
    uint32_t scope;
    GateKind kind;
    uint32_t first_pin, pin_count;
    Span span;
} Gate;

// The node of an output is an OP_GATE; that of an input is the bit which drives it.
typedef struct {
    Name name;
    NodeId node;
    float capacitance; // in picofarads; 0 if unknown
    bool is_output;
} Pin;

typedef struct {
    Name name, module;
    uint32_t scope;
    Span span;
} Box;

typedef struct {
    uint32_t depth;
    // Word i starts at bit i * width. NULL without initial contents. Owned by the design, not the circuit,
    // and shared by all instances of a module, so equal pointers mean equal tables.
    const uint64_t *contents;
} Memory;

// An assignment, a port connection, or the head alone of a compound statement: `if (c)`, a case label,
// `always @(...)`. Statement 0 stands for none.
typedef struct {
    Span span;
    uint32_t scope;
    uint32_t parent; // the head that encloses it, or 0
    Span whole;      // with all that a head encloses
} Statement;

// Says that a statement computes a node. Many to many, since equal logic is merged.
typedef struct {
    NodeId node;
    uint32_t statement;
} Origin;

// One arm of an `if` or `case`. It runs when its parent runs and the one-bit `condition` equals `taken`.
// Branch 0 stands for "always".
typedef struct {
    uint32_t parent;
    NodeId condition;
    bool taken;
    uint32_t statement; // the head that holds the condition
} Branch;

// A statement gives `value` to a signal, or to a part of it, under a guard.
typedef struct {
    uint32_t statement, branch, signal;
    NodeId value;
} Assignment;

typedef struct {
    ARRAY(Node) nodes; // node 0 is OP_NONE
    IndexArray operands;
    WordArray constants;
    Map equal_nodes;

    Name module;
    ARRAY(Scope) scopes;
    ARRAY(Port) ports; // in declared order
    ARRAY(Signal) signals;
    ARRAY(Gate) gates;
    ARRAY(Pin) pins;
    ARRAY(Box) boxes;
    ARRAY(Memory) memories;
    ARRAY(Statement) statements;
    ARRAY(Origin) origins; // in a finished circuit, sorted by node and without repeats
    ARRAY(Branch) branches;
    ARRAY(Assignment) assignments;

    uint32_t statement; // while not 0, the origin of each operator and storage node that is asked for
} Circuit;

void circuit_init(Circuit *circuit, Name module);
void circuit_free(Circuit *circuit);

// These pointers last until the next node is made.
static inline const Node *circuit_node(const Circuit *circuit, NodeId node) {
    return &circuit->nodes.items[node];
}

static inline const NodeId *circuit_operands(const Circuit *circuit, NodeId node) {
    return circuit->operands.items + circuit->nodes.items[node].first_operand;
}

static inline const uint64_t *circuit_constant_bits(const Circuit *circuit, NodeId constant) {
    return circuit->constants.items + circuit->nodes.items[constant].data;
}

static inline Op circuit_op(const Circuit *circuit, NodeId node) {
    return circuit->nodes.items[node].op;
}

static inline uint32_t circuit_width(const Circuit *circuit, NodeId node) {
    return circuit->nodes.items[node].width;
}

static inline NodeId circuit_operand(const Circuit *circuit, NodeId node, uint32_t index) {
    return circuit_operands(circuit, node)[index];
}

static inline bool circuit_is_constant(const Circuit *circuit, NodeId node) {
    return circuit_op(circuit, node) == OP_CONSTANT;
}

static inline bool op_is_storage(Op op) {
    return op == OP_REGISTER || op == OP_LATCH || op == OP_EVENT_REGISTER;
}

// Whether the node is a function of its operands alone, and so shared with its equals.
static inline bool op_is_pure(Op op) {
    return (op >= OP_NOT && op <= OP_CONCAT) || op == OP_MEMORY_READ;
}

static inline bool op_is_commutative(Op op) {
    return (op >= OP_AND && op <= OP_MULTIPLY) || op == OP_EQUAL;
}

// Whether the node is a constant of all zeros, or of all ones.
bool circuit_is_zero(const Circuit *circuit, NodeId node);
bool circuit_is_ones(const Circuit *circuit, NodeId node);

// The lowest bit of a concatenation that its operand `part` gives, and the operand that gives `bit`.
uint32_t circuit_part_offset(const Circuit *circuit, NodeId concat, uint32_t part);
uint32_t circuit_part_at(const Circuit *circuit, NodeId concat, uint32_t bit);

// The origins of a node in a finished circuit.
const Origin *circuit_origins(const Circuit *circuit, NodeId node, size_t *count);

// Appends `name` with the scopes above it, as in "core/lane[2]/u7". The top has no part in it.
void circuit_append_path(Text *text, const Circuit *circuit, const Names *names, uint32_t scope, Name name,
                         char separator);
