// A flat netlist of Verilog primitives and flip-flops that can be edited, for the benchmark makers.
//
// It belongs to no cell library and has no names but those of its ports, so whatever is added to it cannot be
// told from the host by its cell types, and once shuffled, not by its place.
#pragma once

#include "base/random.h"
#include "cells/library.h"
#include "circuit/logic.h"

typedef uint32_t Net;
enum { NET_ZERO, NET_ONE };
#define NO_GATE UINT32_MAX

// Up to PRIMITIVE_XNOR, an odd kind is the inverse of the one before it.
typedef enum {
    PRIMITIVE_BUF,
    PRIMITIVE_NOT,
    PRIMITIVE_AND,
    PRIMITIVE_NAND,
    PRIMITIVE_OR,
    PRIMITIVE_NOR,
    PRIMITIVE_XOR,
    PRIMITIVE_XNOR,
    PRIMITIVE_FLIP_FLOP, // the inputs of these two are in the order of StoragePin
    PRIMITIVE_LATCH,
} Primitive;

// Clear and preset act while they are 0.
typedef enum { STORAGE_DATA, STORAGE_CLOCK, STORAGE_CLEAR, STORAGE_PRESET, STORAGE_PINS } StoragePin;

typedef enum { PART_HOST, PART_TRIGGER, PART_PAYLOAD } Part;

typedef struct {
    Primitive kind;
    Part part;
    Net output;
    uint32_t first_input, input_count;
    uint32_t origin; // the gate of the imported circuit that it stands for, or NO_GATE
} NetlistGate;

typedef struct {
    Name name;
    PortDirection direction;
    int32_t left, right;
    uint32_t first_bit, width; // in `port_bits`, the lowest first
} NetlistPort;

// A zeroed Netlist may be freed. Names are those of the workspace that the circuit was read with.
typedef struct {
    Name module;
    ARRAY(NetlistGate) gates;
    ARRAY(NetlistPort) ports;
    IndexArray inputs, port_bits;
    IndexArray drivers; // by net: its gate, or NO_GATE for constants, input ports and undriven nets
    Part part;          // of the gates that are added next
    uint32_t origin;    // likewise
} Netlist;

// A simple cell becomes one primitive, and a complex one several; fill and tap cells are left out. If
// `literals` is not NULL it gets the literal of each net. Returns NULL, or why the design has no such form.
const char *netlist_import(Netlist *netlist, const Logic *logic, IndexArray *literals);
Netlist netlist_copy(const Netlist *netlist);
void netlist_free(Netlist *netlist);

static inline Net *netlist_inputs(const Netlist *netlist, uint32_t gate) {
    return netlist->inputs.items + netlist->gates.items[gate].first_input;
}

static inline bool primitive_is_storage(Primitive kind) {
    return kind >= PRIMITIVE_FLIP_FLOP;
}

static inline Primitive primitive_inverse(Primitive kind) {
    return (Primitive)(kind ^ 1);
}

Net netlist_new_net(Netlist *netlist);
// Gives `output` a gate; one that it has already is replaced. `inputs` may not point into the netlist.
void netlist_drive(Netlist *netlist, Net output, Primitive kind, const Net *inputs, size_t count);
// A new gate on a new net.
Net netlist_add(Netlist *netlist, Primitive kind, const Net *inputs, size_t count);
Net netlist_not(Netlist *netlist, Net a);
Net netlist_binary(Netlist *netlist, Primitive kind, Net a, Net b);

// Output ports, and the gates before `gate_limit`, read `replacement` in place of `net`.
void netlist_divert(Netlist *netlist, Net net, Net replacement, uint32_t gate_limit);
// Puts the gates, and the inputs of those that have two, in a random order.
void netlist_shuffle(Netlist *netlist, Random *random);

// Initialises and finishes `circuit`, whose gates are the netlist's, in order and without names.
void netlist_to_circuit(const Netlist *netlist, Workspace *workspace, CellLibrary *library, Circuit *circuit);
// One module. Flip-flops are the ICCAD 2025 contest's `dff`, and latches are Yosys's `$_DLATCHSR_PNN_`.
// `trojan_gates`, if not NULL, gets the instance names of all but PART_HOST, one a line.
void netlist_write_verilog(const Netlist *netlist, const Names *names, Text *verilog, Text *trojan_gates);
// Verilog modules for those two cells, for other tools.
void netlist_write_storage_models(Text *verilog);
