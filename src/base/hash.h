// 64-bit hashes that are the same on every machine, so that models and waivers may store them.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <xxhash.h>

static inline uint64_t hash_bytes(const void *bytes, size_t length) {
    return XXH3_64bits(bytes, length);
}

static inline uint64_t hash_string(const char *string) {
    return hash_bytes(string, strlen(string));
}

// A bijection in which each input bit moves every output bit (the SplitMix64 finaliser).
static inline uint64_t hash_scramble(uint64_t value) {
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9ULL;
    value = (value ^ (value >> 27)) * 0x94d049bb133111ebULL;
    return value ^ (value >> 31);
}

// Order matters. To hash a set, add up hash_scramble() of its members.
static inline uint64_t hash_mix(uint64_t hash, uint64_t value) {
    return hash_scramble(hash * 0x9e3779b97f4a7c15ULL + value + 0x632be59bd9b4e019ULL);
}
