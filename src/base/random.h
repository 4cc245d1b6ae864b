// Seeded random numbers (SplitMix64). The state is a plain value, so a run can be repeated exactly.
#pragma once

#include <stdbool.h>

#include "base/hash.h"

typedef struct {
    uint64_t state;
} Random;

// Streams of one seed are independent: give each parallel task its own.
static inline Random random_stream(uint64_t seed, uint64_t stream) {
    return (Random){hash_mix(hash_scramble(seed), stream)};
}

static inline uint64_t random_word(Random *random) {
    return hash_scramble(random->state += 0x9e3779b97f4a7c15ULL);
}

// In [0, bound).
static inline uint32_t random_below(Random *random, size_t bound) {
    return (uint32_t)((random_word(random) >> 32) * bound >> 32);
}

// In [low, high].
static inline uint32_t random_between(Random *random, uint32_t low, uint32_t high) {
    return low + random_below(random, (size_t)high - low + 1);
}

// In [0, 1).
static inline double random_unit(Random *random) {
    return (double)(random_word(random) >> 11) * 0x1p-53;
}

static inline bool random_chance(Random *random, double probability) {
    return random_unit(random) < probability;
}

static inline void random_shuffle(Random *random, uint32_t *items, size_t count) {
    for (; count > 1; count--) {
        uint32_t other = random_below(random, count);
        uint32_t item = items[other];
        items[other] = items[count - 1];
        items[count - 1] = item;
    }
}
