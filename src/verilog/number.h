// The value of an integer literal.
#pragma once

#include "base/workspace.h"

// A bit is 0 or 1 where `unknown` is clear; where it is set, the bit is x if `value` is 0 and z if it is 1.
typedef struct {
    uint32_t width; // without a size: 32, or more if the digits need it; 1 for a fill
    bool is_signed, is_sized;
    bool is_fill;            // '0, '1, 'x or 'z, which takes the width of its context
    const uint64_t *value;   // as in base/bits.h
    const uint64_t *unknown; // NULL if there is no x or z
} Number;

// Decodes the name of a SYNTAX_NUMBER, which the parser has checked against LIMIT_WIDTH.
Number number_decode(Arena *arena, const char *text);
