// A structurally hashed graph of AND, XOR and MUX nodes with inverted edges.
//
// Constants fold and equal nodes are shared, but nothing is rewritten across nodes: a signal of the source
// keeps the fan-out that it had. Fan-ins always come before the node that uses them.
#pragma once

#include "base/array.h"

// Twice a node's number, plus 1 for its inverse.
typedef uint32_t Literal;
#define LITERAL_FALSE ((Literal)0)
#define LITERAL_TRUE ((Literal)1)

typedef enum {
    LOGIC_CONSTANT, // node 0
    LOGIC_INPUT,    // a bit of an input port
    LOGIC_FREE,     // X, an undriven net or a black box's output: 0 in simulation, free in proofs
    LOGIC_STATE,    // a stored bit
    LOGIC_READ,     // a bit read from a memory that was too large to expand
    LOGIC_AND,
    LOGIC_XOR, // its fan-ins are never inverted
    LOGIC_MUX, // fanins[0] ? fanins[2] : fanins[1]; only fanins[2] may be inverted
} LogicKind;

typedef struct {
    LogicKind kind;
    Literal fanins[3]; // LITERAL_FALSE where unused
} LogicNode;

typedef struct {
    ARRAY(LogicNode) nodes;
    uint32_t *table; // open addressing; 0 is empty
    size_t table_size;
} LogicGraph;

static inline uint32_t literal_node(Literal literal) {
    return literal >> 1;
}

static inline bool literal_is_inverted(Literal literal) {
    return literal & 1;
}

static inline Literal literal_of(uint32_t node) {
    return node << 1;
}

static inline Literal literal_not(Literal literal) {
    return literal ^ 1;
}

// The literal that is true when `literal` has the value.
static inline Literal literal_when(Literal literal, bool value) {
    return literal ^ !value;
}

// Looks the literal up in a table that holds a literal for each node.
static inline Literal literal_mapped(const Literal *by_node, Literal literal) {
    return by_node[literal_node(literal)] ^ (literal & 1);
}

static inline uint32_t logic_fanin_count(const LogicNode *node) {
    if (node->kind < LOGIC_AND)
        return 0;
    return node->kind == LOGIC_MUX ? 3 : 2;
}

void logic_graph_init(LogicGraph *graph);
void logic_graph_free(LogicGraph *graph);

Literal logic_leaf(LogicGraph *graph, LogicKind kind);
Literal logic_and(LogicGraph *graph, Literal a, Literal b);
Literal logic_or(LogicGraph *graph, Literal a, Literal b);
Literal logic_xor(LogicGraph *graph, Literal a, Literal b);
Literal logic_mux(LogicGraph *graph, Literal select, Literal if_zero, Literal if_one);
// An AND, XOR or MUX like `model`, on the literals that `by_node` gives for its fan-ins.
Literal logic_like(LogicGraph *graph, LogicNode model, const Literal *by_node);
// The AND of all, as a balanced tree. Overwrites `literals`.
Literal logic_all(LogicGraph *graph, Literal *literals, size_t count);
