// What differs between the two designs of a pair, once its parts are matched.
#pragma once

#include "analysis/compare/pair.h"

typedef enum { PINS_EQUAL, PINS_DIFFER, PINS_UNDECIDED } PinVerdict;

// A zeroed Proof may be freed.
typedef struct {
    // As for matching, with gates too: a new gate has an image if it equals an old one, and an old gate if
    // some new one equals it.
    Literal *images;
    uint8_t *verdicts; // PinVerdict, by pin of a matched part
    size_t cost;       // parts that are new, differ or are undecided, and outputs that are gone
    size_t undecided;  // parts
    // Values of all parts in which pins differ: for each 64 patterns, a word for each of the pair's members.
    WordArray patterns;
} Proof;

// A lower bound of the cost, from random patterns.
size_t proof_estimate(const Pair *pair, const Literal *images);
// `budget` is in the unit of sat_work().
void proof_init(Proof *proof, const Pair *pair, const Literal *images, uint64_t budget);
void proof_free(Proof *proof);

// The worst verdict on the pins of a matched part.
PinVerdict proof_verdict(const Proof *proof, const Pair *pair, uint32_t part);
// The patterns in which a pin of a matched part differs from its partner's.
uint64_t pin_difference(const Pair *pair, const Literal *images, const uint64_t *values, uint32_t part,
                        uint32_t pin);
