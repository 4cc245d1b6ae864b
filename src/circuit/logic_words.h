// Operators on words of literals, the lowest bit first. Results may not overlap an operand unless stated.
//
// A commutative operator gives the same graph for either order of its operands, which follows the source.
#pragma once

#include "circuit/logic_graph.h"

typedef struct {
    const Literal *bits;
    uint32_t width;
} LiteralWord;

// a + b, or a - b; returns the carry, which for a subtraction says a >= b. `sum` may be `a`.
Literal words_add(LogicGraph *graph, Literal *sum, const Literal *a, const Literal *b, uint32_t width,
                  bool subtracts);
void words_multiply(LogicGraph *graph, Literal *product, const Literal *a, const Literal *b, uint32_t width);
// As bits_divide().
void words_divide(LogicGraph *graph, Literal *quotient, Literal *remainder, const Literal *a,
                  const Literal *b, uint32_t width);
void words_shift(LogicGraph *graph, Literal *result, LiteralWord value, LiteralWord amount, bool is_left,
                 Literal fill);
// The narrower word is extended with zeros.
Literal words_equal(LogicGraph *graph, LiteralWord a, LiteralWord b);
Literal words_equal_number(LogicGraph *graph, LiteralWord word, uint32_t number);
Literal words_less(LogicGraph *graph, const Literal *a, const Literal *b, uint32_t width);
// The word at `address` in a table of `depth` words, or 0 past its end.
void words_select(LogicGraph *graph, Literal *result, const Literal *table, uint32_t width, uint32_t depth,
                  LiteralWord address);

// The address bits that tell `depth` words apart.
static inline uint32_t words_address_width(uint32_t depth) {
    return depth > 1 ? 32 - (uint32_t)__builtin_clz(depth - 1) : 0;
}

// Whether any bit from `first` upwards is set.
Literal words_any_from(LogicGraph *graph, LiteralWord word, uint32_t first);
