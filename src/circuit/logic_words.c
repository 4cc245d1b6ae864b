#include "circuit/logic_words.h"

#include <string.h>

static Literal extended_bit(LiteralWord word, uint32_t bit) {
    return bit < word.width ? word.bits[bit] : LITERAL_FALSE;
}

Literal words_add(LogicGraph *graph, Literal *sum, const Literal *a, const Literal *b, uint32_t width,
                  bool subtracts) {
    Literal carry = subtracts;
    for (uint32_t bit = 0; bit < width; bit++) {
        Literal left = a[bit];
        Literal right = b[bit] ^ subtracts;
        Literal differ = logic_xor(graph, left, right);
        sum[bit] = logic_xor(graph, differ, carry);
        if (carry == LITERAL_FALSE)
            carry = logic_and(graph, left, right);
        else if (carry == LITERAL_TRUE)
            carry = logic_or(graph, left, right);
        else
            carry = logic_mux(graph, differ, logic_and(graph, left, right), carry);
    }
    return carry;
}

// Each product a[i] * b[j] is first added to its mirror image a[j] * b[i], which keeps the graph symmetric.
void words_multiply(LogicGraph *graph, Literal *product, const Literal *a, const Literal *b, uint32_t width) {
    for (uint32_t bit = 0; bit < width; bit++)
        product[bit] = bit % 2 ? LITERAL_FALSE : logic_and(graph, a[bit / 2], b[bit / 2]);
    Literal *row = NEW(Literal, 2 * (size_t)width);
    Literal *mirror = row + width;
    for (uint32_t low = 0; 2 * low + 1 < width; low++) {
        if (a[low] == LITERAL_FALSE && b[low] == LITERAL_FALSE)
            continue;
        uint32_t offset = 2 * low + 1;
        uint32_t length = width - offset;
        for (uint32_t bit = 0; bit < length; bit++) {
            row[bit] = logic_and(graph, a[low], b[low + 1 + bit]);
            mirror[bit] = logic_and(graph, b[low], a[low + 1 + bit]);
        }
        words_add(graph, row, row, mirror, length, false);
        words_add(graph, product + offset, product + offset, row, length, false);
    }
    free(row);
}

// Restoring division. After k steps the remainder has k bits, so only those take part in the subtraction.
void words_divide(LogicGraph *graph, Literal *quotient, Literal *remainder, const Literal *a,
                  const Literal *b, uint32_t width) {
    Literal *difference = NEW(Literal, 2 * (size_t)width + 1);
    Literal *exceeds = difference + width; // [k]: the divisor needs more than k bits
    for (uint32_t bit = width; bit-- > 0;)
        exceeds[bit] = logic_or(graph, exceeds[bit + 1], b[bit]);
    for (uint32_t length = 1; length <= width; length++) {
        memmove(remainder + 1, remainder, (length - 1) * sizeof *remainder);
        remainder[0] = a[width - length];
        Literal fits = words_add(graph, difference, remainder, b, length, true);
        fits = logic_and(graph, fits, literal_not(exceeds[length]));
        for (uint32_t bit = 0; bit < length; bit++)
            remainder[bit] = logic_mux(graph, fits, remainder[bit], difference[bit]);
        quotient[width - length] = fits;
    }
    free(difference);
}

Literal words_any_from(LogicGraph *graph, LiteralWord word, uint32_t first) {
    Literal any = LITERAL_FALSE;
    for (uint32_t bit = first; bit < word.width; bit++)
        any = logic_or(graph, any, word.bits[bit]);
    return any;
}

void words_shift(LogicGraph *graph, Literal *result, LiteralWord value, LiteralWord amount, bool is_left,
                 Literal fill) {
    uint32_t width = value.width;
    uint32_t stages = MIN_OF(words_address_width(width), amount.width);
    memcpy(result, value.bits, width * sizeof *result);
    for (uint32_t stage = 0; stage < stages; stage++) {
        uint32_t distance = 1U << stage;
        for (uint32_t step = 0; step < width; step++) {
            uint32_t bit = is_left ? width - 1 - step : step;
            uint32_t from = is_left ? bit - distance : bit + distance;
            result[bit] =
                logic_mux(graph, amount.bits[stage], result[bit], from < width ? result[from] : fill);
        }
    }
    Literal too_far = words_any_from(graph, amount, stages);
    for (uint32_t bit = 0; bit < width; bit++)
        result[bit] = logic_mux(graph, too_far, result[bit], fill);
}

Literal words_equal(LogicGraph *graph, LiteralWord a, LiteralWord b) {
    enum { ON_STACK = 64 };
    Literal few[ON_STACK];
    uint32_t width = MAX_OF(a.width, b.width);
    Literal *same = width <= ON_STACK ? few : NEW(Literal, width);
    for (uint32_t bit = 0; bit < width; bit++)
        same[bit] = literal_not(logic_xor(graph, extended_bit(a, bit), extended_bit(b, bit)));
    Literal equal = logic_all(graph, same, width);
    if (same != few)
        free(same);
    return equal;
}

Literal words_equal_number(LogicGraph *graph, LiteralWord word, uint32_t number) {
    Literal bits[32];
    uint32_t width = 0;
    for (; number; number >>= 1)
        bits[width++] = number & 1;
    return words_equal(graph, word, (LiteralWord){bits, width});
}

Literal words_less(LogicGraph *graph, const Literal *a, const Literal *b, uint32_t width) {
    Literal less = LITERAL_FALSE;
    for (uint32_t bit = 0; bit < width; bit++) {
        if (less == LITERAL_FALSE)
            less = logic_and(graph, literal_not(a[bit]), b[bit]);
        else
            less = logic_mux(graph, logic_xor(graph, a[bit], b[bit]), less, b[bit]);
    }
    return less;
}

void words_select(LogicGraph *graph, Literal *result, const Literal *table, uint32_t width, uint32_t depth,
                  LiteralWord address) {
    uint32_t levels = words_address_width(depth);
    Literal inside = literal_not(words_any_from(graph, address, levels));
    Literal *column = NEW(Literal, (size_t)depth + 1);
    for (uint32_t bit = 0; bit < width; bit++) {
        for (size_t word = 0; word < depth; word++)
            column[word] = table[word * width + bit];
        size_t count = depth;
        for (uint32_t level = 0; level < levels; level++) {
            column[count] = LITERAL_FALSE;
            count = (count + 1) / 2;
            for (size_t pair = 0; pair < count; pair++)
                column[pair] =
                    logic_mux(graph, extended_bit(address, level), column[2 * pair], column[2 * pair + 1]);
        }
        result[bit] = logic_and(graph, inside, column[0]);
    }
    free(column);
}
