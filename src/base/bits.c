#include "base/bits.h"

#include <string.h>

void bits_copy(uint64_t *to, uint64_t to_offset, const uint64_t *from, uint64_t from_offset, uint64_t width) {
    while (width) {
        uint64_t step = 64 - MAX_OF(to_offset % 64, from_offset % 64);
        step = MIN_OF(step, width);
        uint64_t mask = UINT64_MAX >> (64 - step);
        uint64_t piece = from[from_offset / 64] >> (from_offset % 64) & mask;
        uint64_t *word = &to[to_offset / 64];
        *word = (*word & ~(mask << (to_offset % 64))) | piece << (to_offset % 64);
        to_offset += step;
        from_offset += step;
        width -= step;
    }
}

uint32_t bits_count_ones(const uint64_t *bits, uint32_t width) {
    uint32_t ones = 0;
    for (size_t i = 0; i < bits_words(width); i++)
        ones += (uint32_t)__builtin_popcountll(bits[i]);
    return ones;
}

uint64_t bits_saturated(const uint64_t *bits, uint32_t width) {
    for (size_t i = 1; i < bits_words(width); i++)
        if (bits[i])
            return UINT64_MAX;
    return width ? bits[0] : 0;
}

int bits_compare(const uint64_t *a, const uint64_t *b, uint32_t width) {
    for (size_t i = bits_words(width); i--;)
        if (a[i] != b[i])
            return COMPARE(a[i], b[i]);
    return 0;
}

// a + b, or a + ~b + 1. Reads each word before it writes it, so the result may be `a`.
static void add_or_subtract(uint64_t *result, const uint64_t *a, const uint64_t *b, uint32_t width,
                            bool subtract) {
    __uint128_t carry = subtract;
    for (size_t i = 0; i < bits_words(width); i++) {
        carry += (__uint128_t)a[i] + (subtract ? ~b[i] : b[i]);
        result[i] = (uint64_t)carry;
        carry >>= 64;
    }
    bits_trim(result, width);
}

void bits_add(uint64_t *sum, const uint64_t *a, const uint64_t *b, uint32_t width) {
    add_or_subtract(sum, a, b, width, false);
}

void bits_subtract(uint64_t *difference, const uint64_t *a, const uint64_t *b, uint32_t width) {
    add_or_subtract(difference, a, b, width, true);
}

void bits_multiply(uint64_t *product, const uint64_t *a, const uint64_t *b, uint32_t width) {
    size_t words = bits_words(width);
    memset(product, 0, words * sizeof *product);
    for (size_t i = 0; i < words; i++) {
        __uint128_t carry = 0;
        for (size_t j = 0; a[i] && i + j < words; j++) {
            carry += (__uint128_t)a[i] * b[j] + product[i + j];
            product[i + j] = (uint64_t)carry;
            carry >>= 64;
        }
    }
    bits_trim(product, width);
}

void bits_divide(uint64_t *quotient, uint64_t *remainder, const uint64_t *a, const uint64_t *b,
                 uint32_t width) {
    size_t words = bits_words(width);
    if (words == 1 && b[0]) {
        quotient[0] = a[0] / b[0];
        remainder[0] = a[0] % b[0];
        return;
    }
    memset(quotient, 0, words * sizeof *quotient);
    memset(remainder, 0, words * sizeof *remainder);
    // The remainder never exceeds the bits of `a` taken so far, so doubling it cannot overflow.
    for (uint32_t bit = width; bit--;) {
        add_or_subtract(remainder, remainder, remainder, width, false);
        remainder[0] |= bits_get(a, bit);
        if (bits_compare(remainder, b, width) >= 0) {
            add_or_subtract(remainder, remainder, b, width, true);
            bits_set(quotient, bit, true);
        }
    }
}

void bits_append_hex(Text *text, const uint64_t *bits, uint32_t width) {
    for (uint32_t digit = (width + 3) / 4; digit--;)
        array_push(text, "0123456789abcdef"[bits[digit / 16] >> (digit % 16 * 4) & 0xf]);
}
