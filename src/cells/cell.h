// What a cell computes, and how an instance of it enters a Circuit.
//
// Library cells, gate primitives, UDPs and BLIF covers all become the same thing: one-bit pins and a short
// straight-line program over them.
#pragma once

#include "circuit/circuit.h"

// Steps 0 and 1 of every cell are the constants. Operands are earlier steps, unless said otherwise.
typedef uint32_t StepId;
enum { STEP_ZERO, STEP_ONE };

typedef enum {
    CELL_CONSTANT,  // (value)
    CELL_PIN,       // (pin)
    CELL_STATE,     // (state)
    CELL_PARAMETER, // (parameter, bit)
    CELL_NOT,
    CELL_AND,
    CELL_OR,
    CELL_XOR,
    CELL_MUX, // (select, if zero, if one)
} CellOp;

typedef struct {
    CellOp op;
    uint32_t operands[3];
} CellStep;

typedef struct {
    Name name;    // NO_NAME for a primitive's; "D[2]" for a bit of a bus
    Name port;    // "D" for that bit, else the same as `name`
    uint32_t bit; // within the port, from the lowest
    bool is_output;
    float capacitance;    // in picofarads; 0 if unknown
    StepId value, enable; // of an output; it floats while `enable` is 0
} CellPin;

// `clear` wins over `preset`. Their steps may come after the state's own.
typedef struct {
    Op op; // a kind of storage
    StepId next, clock, clear, preset;
    bool has_initial;
    StepId initial;
} CellState;

typedef struct {
    Name name;
    uint64_t value;
} CellParameter;

typedef struct {
    Name name;
    GateKind kind;
    bool needs_clock; // its last pin is a clock that no instance connects: see CellInstance
    bool is_weak;     // pullup and pulldown: any other driver of the net wins
    ARRAY(CellPin) pins;
    ARRAY(CellStep) steps;
    ARRAY(CellState) states;
    ARRAY(CellParameter) parameters; // with their defaults
} Cell;

// Supply and well connections are ignored.
typedef enum { TERMINAL_INPUT, TERMINAL_OUTPUT, TERMINAL_IGNORED } TerminalKind;

// What one connection of an instance is to the cell.
typedef struct {
    Name name; // as the instance gives it
    TerminalKind kind;
    uint32_t width, first_pin; // the pins of a bus follow each other from the lowest bit
} CellTerminal;

// A cell, with the connections of an instance in the order written.
typedef struct {
    const Cell *cell;
    uint32_t count;
    CellTerminal terminals[];
} CellBinding;

typedef struct {
    Name name;
    uint32_t scope;
    Span span;
    const CellParameter *parameters; // those that the cell lacks are passed over
    size_t parameter_count;
    NodeId clock; // the design's implicit clock, if the cell needs one
} CellInstance;

// Adds a Gate with all the cell's pins, connected or not, and their logic.
//
// `nodes` has an entry for each terminal, as wide as the terminal. Those of inputs are read, and NO_NODE
// leaves one undriven. Those of outputs are set. A floating output is 0; `enables`, if not NULL, gets for
// each output terminal the node that is 1 while it drives, or NO_NODE if it always does.
void cell_instantiate(Circuit *circuit, const CellBinding *binding, const CellInstance *instance,
                      NodeId *nodes, NodeId *enables);
// Makes an empty circuit one instance of the cell, with a port for each terminal.
void cell_as_circuit(Circuit *circuit, const CellBinding *binding);
void cell_free(Cell *cell);
