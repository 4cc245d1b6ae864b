// Small seeded sequential designs, as plain tables that a test can evaluate by itself or turn into a circuit.
#pragma once

#include "analysis/controls.h"
#include "base/random.h"

// The nets, in this order: clock, reset, data inputs, an X, registers, gates.
enum {
    DESIGN_CLOCK,
    DESIGN_RESET,
    DESIGN_FIRST_INPUT,
    DESIGN_INPUTS = 2,
    DESIGN_UNKNOWN = DESIGN_FIRST_INPUT + DESIGN_INPUTS,
    DESIGN_FIRST_REGISTER,
    DESIGN_REGISTERS = 6,
    DESIGN_FIRST_GATE = DESIGN_FIRST_REGISTER + DESIGN_REGISTERS,
    DESIGN_NETS = DESIGN_FIRST_GATE + 20,
};

typedef enum { RESET_NONE, RESET_SYNCHRONOUS, RESET_ASYNCHRONOUS } ResetStyle;

typedef struct {
    Op op;
    uint32_t operands[3]; // of a register: its next value, then its clock
    ResetStyle reset;
    bool reset_value, has_initial, initial;
} RandomNet;

typedef struct {
    RandomNet nets[DESIGN_NETS];
} RandomDesign;

typedef enum {
    DESIGN_ONE_CLOCK,
    DESIGN_ANY_CLOCK, // latches, events and clocks from logic too
    DESIGN_LOOPS,     // and combinational loops
} DesignStyle;

RandomDesign random_design(Random *random, DesignStyle style);

// A finished circuit with all that is derived from it.
typedef struct {
    Workspace workspace;
    Circuit circuit;
    Logic logic;
    Controls controls;
} Bench;

// Makes nodes and ports in a random order. Each net becomes the signal of its number.
void bench_from_design(Bench *bench, const RandomDesign *design, Random *order);
// For a circuit that the test has built.
void bench_derive(Bench *bench);
void bench_free(Bench *bench);

static inline Literal bench_signal(const Bench *bench, uint32_t signal) {
    return *logic_bits(&bench->logic, bench->circuit.signals.items[signal].node);
}

static inline const Literal *bench_port(const Bench *bench, uint32_t port) {
    return logic_bits(&bench->logic, bench->circuit.ports.items[port].node);
}
