// A circuit as cells and the nets between them. Logic that is no gate, as from an `assign`, counts as one
// cell for each operator.
#pragma once

#include "circuit/circuit.h"

#define NO_CELL UINT32_MAX

typedef struct {
    NodeId node;
    uint32_t bit;    // of an input port; the net of an operator is its whole word
    uint32_t driver; // a cell, or NO_CELL for an input or an undriven net
    bool is_input, is_output;
    uint32_t load; // its readers' pins, in tenths of a femtofarad; an unknown one counts as a typical one
} GraphNet;

typedef struct {
    GateKind kind;
    uint32_t pins, constants; // input pins, and those of them that are tied
} GraphCell;

// Lists that lie one after another: those of item i run from first[i] to first[i + 1].
typedef struct {
    uint32_t *first, *items;
} NetLists;

// The first cells are the circuit's gates, in their order.
typedef struct {
    ARRAY(GraphNet) nets;
    ARRAY(GraphCell) cells;
    uint32_t *net_of_node;  // for an OP_GATE node; for OP_INPUT, the net of bit 0
    NetLists readers;       // cells, by net
    NetLists before, after; // cells, by cell
} NetGraph;

// The circuit is finished.
void net_graph_build(NetGraph *graph, const Circuit *circuit);
void net_graph_free(NetGraph *graph);
