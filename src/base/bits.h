// Two-state numbers of any width, as 64-bit words with the lowest first.
//
// Bits above the width are zero, in arguments and results. Results wrap, and may not overlap an argument.
#pragma once

#include "base/text.h"

static inline size_t bits_words(uint64_t width) {
    return (width + 63) / 64;
}

static inline bool bits_get(const uint64_t *bits, uint64_t index) {
    return bits[index / 64] >> (index % 64) & 1;
}

static inline void bits_set(uint64_t *bits, uint64_t index, bool value) {
    bits[index / 64] = (bits[index / 64] & ~(1ULL << (index % 64))) | (uint64_t)value << (index % 64);
}

// Clears what lies above the width in the last word.
static inline void bits_trim(uint64_t *bits, uint32_t width) {
    if (width % 64)
        bits[width / 64] &= (1ULL << (width % 64)) - 1;
}

// Copies `width` bits and leaves the rest of `to` alone.
void bits_copy(uint64_t *to, uint64_t to_offset, const uint64_t *from, uint64_t from_offset, uint64_t width);
uint32_t bits_count_ones(const uint64_t *bits, uint32_t width);
// The value, or UINT64_MAX if it does not fit.
uint64_t bits_saturated(const uint64_t *bits, uint32_t width);
int bits_compare(const uint64_t *a, const uint64_t *b, uint32_t width);

void bits_add(uint64_t *sum, const uint64_t *a, const uint64_t *b, uint32_t width);
void bits_subtract(uint64_t *difference, const uint64_t *a, const uint64_t *b, uint32_t width);
void bits_multiply(uint64_t *product, const uint64_t *a, const uint64_t *b, uint32_t width);
// Unsigned. Division by zero gives all ones and leaves `a` as the remainder, as a restoring divider does.
void bits_divide(uint64_t *quotient, uint64_t *remainder, const uint64_t *a, const uint64_t *b,
                 uint32_t width);

// One lower-case digit for every four bits.
void bits_append_hex(Text *text, const uint64_t *bits, uint32_t width);
