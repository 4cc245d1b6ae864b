// Variables that the function does not need are dropped. Two that act only through one gate become that gate.
// What is left when no such pair remains is split on the variable that simplifies it most, as by a
// multiplexer.
#include "cells/truth.h"

#include "cells/cell_build.h"

static size_t entry_count(const Truth *truth) {
    return (size_t)1 << truth->count;
}

// Whether the variable matters among the entries whose index has `value` under `mask`.
static bool matters(const Truth *truth, uint32_t variable, size_t mask, size_t value) {
    size_t bit = (size_t)1 << variable;
    for (size_t index = 0; index < entry_count(truth); index++)
        if ((index & (mask | bit)) == value && truth->entries[index] + truth->entries[index | bit] == 1)
            return true;
    return false;
}

// Keeps the entries in which the variable has `value`. `to` may be `from`.
static void cofactor(Truth *to, const Truth *from, uint32_t variable, bool value) {
    size_t low = ((size_t)1 << variable) - 1;
    uint32_t count = from->count - 1;
    for (size_t index = 0; index < (size_t)1 << count; index++)
        to->entries[index] = from->entries[(index & low) | (index & ~low) << 1 | (size_t)value << variable];
    for (uint32_t i = 0; i < count; i++)
        to->variables[i] = from->variables[i + (i >= variable)];
    to->count = count;
}

static void drop_needless_variables(Truth *truth) {
    for (uint32_t variable = truth->count; variable--;) {
        if (matters(truth, variable, 0, 0))
            continue;
        for (size_t index = 0; index < entry_count(truth); index++)
            if (truth->entries[index] == TRUTH_ANY)
                truth->entries[index] = truth->entries[index ^ (size_t)1 << variable];
        cofactor(truth, truth, variable, false);
    }
    for (size_t index = 0; index < entry_count(truth); index++)
        truth->entries[index] = truth->entries[index] == 1;
}

// The gate through which variables `a` and `b` act, as a four-bit table that is 0 when both are 0. 0 if none.
static unsigned gate_between(const Truth *truth, uint32_t a, uint32_t b) {
    size_t offsets[4] = {0, (size_t)1 << a, (size_t)1 << b, (size_t)1 << a | (size_t)1 << b};
    unsigned gate = 0;
    for (size_t index = 0; index < entry_count(truth); index++) {
        if (index & offsets[3])
            continue;
        unsigned here = 0;
        for (unsigned corner = 1; corner < 4; corner++)
            here |= (unsigned)(truth->entries[index | offsets[corner]] != truth->entries[index]) << corner;
        if (here && gate && here != gate)
            return 0;
        gate |= here;
    }
    return gate;
}

static StepId gate_step(Cell *cell, unsigned gate, StepId a, StepId b) {
    switch (gate) {
    case 0x2:
        return cell_binary(cell, CELL_AND, a, cell_not(cell, b));
    case 0x4:
        return cell_binary(cell, CELL_AND, cell_not(cell, a), b);
    case 0x6:
        return cell_binary(cell, CELL_XOR, a, b);
    case 0x8:
        return cell_binary(cell, CELL_AND, a, b);
    default:
        return cell_binary(cell, CELL_OR, a, b);
    }
}

// The gate takes the place of variable `a`.
static void merge(Cell *cell, Truth *truth, uint32_t a, uint32_t b, unsigned gate) {
    size_t both = (size_t)1 << a | (size_t)1 << b;
    unsigned corner = (unsigned)__builtin_ctz(gate);
    size_t where_one = (size_t)(corner & 1) << a | (size_t)(corner >> 1) << b;
    for (size_t index = 0; index < entry_count(truth); index++)
        if (!(index & both))
            truth->entries[index | (size_t)1 << a] = truth->entries[index | where_one];
    truth->variables[a] = gate_step(cell, gate, truth->variables[a], truth->variables[b]);
    cofactor(truth, truth, b, false);
}

// A sweep merges each variable at most once, which keeps wide gates balanced.
static bool merge_pairs(Cell *cell, Truth *truth) {
    uint32_t before = truth->count;
    for (uint32_t a = 0; a < truth->count; a++) {
        for (uint32_t b = a + 1; b < truth->count; b++) {
            unsigned gate = gate_between(truth, a, b);
            if (gate) {
                merge(cell, truth, a, b, gate);
                break;
            }
        }
    }
    return truth->count < before;
}

static uint32_t best_select(const Truth *truth) {
    uint32_t best = 0;
    uint32_t fewest = UINT32_MAX;
    for (uint32_t select = 0; select < truth->count; select++) {
        size_t bit = (size_t)1 << select;
        uint32_t needed = 0;
        for (uint32_t other = 0; other < truth->count; other++)
            if (other != select)
                needed += (uint32_t)matters(truth, other, bit, 0) + matters(truth, other, bit, bit);
        if (needed <= fewest) {
            best = select;
            fewest = needed;
        }
    }
    return best;
}

// Recurses once for each variable.
StepId truth_synthesize(Cell *cell, Truth *truth) {
    drop_needless_variables(truth);
    while (merge_pairs(cell, truth))
        continue;
    if (truth->count == 0)
        return truth->entries[0] ? STEP_ONE : STEP_ZERO;
    if (truth->count == 1)
        return truth->entries[0] ? cell_not(cell, truth->variables[0]) : truth->variables[0];
    uint32_t select = best_select(truth);
    StepId arms[2];
    for (int side = 0; side < 2; side++) {
        Truth half;
        cofactor(&half, truth, select, side);
        arms[side] = truth_synthesize(cell, &half);
    }
    return cell_mux(cell, truth->variables[select], arms[0], arms[1]);
}
