// All that the netlist detector measures on a design. It refers to neither the circuit nor its names, so
// training keeps the facts of thousands of designs and lets the designs go.
#pragma once

#include "analysis/skeleton.h"

enum { VERTEX_FEATURES = 120 };

// Rarities are in bits, by value. Under "scan" every flip-flop is random in each cycle; a "run" starts at
// reset.
typedef struct {
    float scan_rarity[2], run_rarity[2];
    float joint_rarity; // of an AND under scan, if its operands were independent
    float activity, observability;
    uint32_t level; // gates since the last input or state
    uint32_t group; // strongly connected
    uint32_t group_size;
    uint32_t shape; // a hash of the kinds of vertex around it
    uint32_t twins; // vertices of that shape, itself included
    uint32_t word;  // a vertex that stands for the register or bus that it seems to be a bit of
    uint32_t word_width;
    bool is_live; // it can affect an output
} VertexFacts;

typedef struct {
    Skeleton skeleton;
    Ownership ownership;
    VertexFacts *vertices;
    uint8_t *features; // VERTEX_FEATURES for each vertex
} NetlistFacts;

void netlist_facts_measure(NetlistFacts *facts, const Logic *logic, const Controls *controls, uint64_t seed,
                           unsigned jobs);
void netlist_facts_free(NetlistFacts *facts);

// Fills `features` from the other facts.
void netlist_features_compute(NetlistFacts *facts, unsigned jobs);
// The features of `count` vertices as rows for the trees.
void netlist_features_rows(const NetlistFacts *facts, uint32_t first, size_t count, float *rows);

static inline float rarer(const float *rarity) {
    return MAX_OF(rarity[0], rarity[1]);
}

// Of an operand's being true.
static inline float operand_scan_rarity(const NetlistFacts *facts, Literal operand) {
    return facts->vertices[literal_node(operand)].scan_rarity[!literal_is_inverted(operand)];
}

static inline float operand_run_rarity(const NetlistFacts *facts, Literal operand) {
    return facts->vertices[literal_node(operand)].run_rarity[!literal_is_inverted(operand)];
}
