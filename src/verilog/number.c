#include "verilog/number.h"

#include "base/bits.h"

enum { UNSIZED_WIDTH = 32, DECIMAL_CHUNK = 19 };

static bool is_unknown(char digit) {
    return digit == 'x' || digit == 'z' || digit == '?';
}

// Takes as many digits at a time as fit a word.
static void read_decimal(uint64_t *value, size_t words, const char *digits) {
    size_t used = 1;
    while (*digits) {
        uint64_t scale = 1;
        uint64_t carry = 0;
        for (int i = 0; i < DECIMAL_CHUNK && *digits; i++, scale *= 10)
            carry = carry * 10 + (uint64_t)(*digits++ - '0');
        for (size_t i = 0; i < used; i++) {
            __uint128_t product = (__uint128_t)value[i] * scale + carry;
            value[i] = (uint64_t)product;
            carry = (uint64_t)(product >> 64);
        }
        if (carry && used < words)
            value[used++] = carry;
    }
}

// A leading x or z fills the bits above it.
static void read_digits(uint64_t *value, uint64_t *unknown, uint32_t width, const char *digits,
                        unsigned digit_bits) {
    size_t left = strlen(digits);
    for (uint32_t at = 0; at < width && (left || is_unknown(*digits)); at += digit_bits) {
        char digit = digits[left ? --left : 0];
        uint64_t ones = (1U << digit_bits) - 1;
        uint64_t bits = (uint64_t)(digit <= '9' ? digit - '0' : digit - 'a' + 10);
        uint32_t taken = MIN_OF(digit_bits, width - at);
        if (is_unknown(digit)) {
            bits = digit == 'x' ? 0 : ones;
            bits_copy(unknown, at, &ones, 0, taken);
        }
        bits_copy(value, at, &bits, 0, taken);
    }
}

static uint32_t significant_width(const uint64_t *bits, uint32_t width) {
    while (bits && width && !bits_get(bits, width - 1))
        width--;
    return bits ? width : 0;
}

Number number_decode(Arena *arena, const char *text) {
    const char *quote = strchr(text, '\'');
    Number number = {.is_signed = !quote || quote[1] == 's', .is_sized = quote && quote != text};
    const char *base = quote ? quote + 1 + number.is_signed : "d";
    number.is_fill = !strchr("bodh", *base);
    const char *digits = quote ? base + !number.is_fill : text;
    unsigned digit_bits = *base == 'o' ? 3 : *base == 'h' || *base == 'd' ? 4 : 1;
    number.width = number.is_sized  ? (uint32_t)strtoul(text, NULL, 10)
                   : number.is_fill ? 1
                                    : MAX_OF(UNSIZED_WIDTH, (uint32_t)strlen(digits) * digit_bits);

    size_t words = bits_words(number.width);
    uint64_t *value = ARENA_NEW(arena, uint64_t, words);
    uint64_t *unknown = strpbrk(digits, "xz?") ? ARENA_NEW(arena, uint64_t, words) : NULL;
    if (*base == 'd' && !unknown)
        read_decimal(value, words, digits);
    else
        read_digits(value, unknown, number.width, digits, digit_bits);
    bits_trim(value, number.width);

    if (!number.is_sized && number.width > UNSIZED_WIDTH) {
        uint32_t needed =
            MAX_OF(significant_width(value, number.width), significant_width(unknown, number.width));
        // A plain decimal that needs more than 32 bits stays positive.
        number.width = needed <= UNSIZED_WIDTH ? UNSIZED_WIDTH : needed + !quote;
    }
    number.value = value;
    number.unknown = unknown;
    return number;
}
