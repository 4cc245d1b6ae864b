// A hash table from 64-bit keys to 32-bit values. A zeroed Map is empty.
#pragma once

#include "base/hash.h"
#include "base/memory.h"

// The one value that cannot be stored.
#define MAP_ABSENT UINT32_MAX

typedef struct __attribute__((packed, aligned(4))) {
    uint64_t key;
    uint32_t value;
} MapEntry;

// To visit all, walk `capacity` entries and pass over those whose value is MAP_ABSENT.
typedef struct {
    MapEntry *entries;
    size_t count, capacity;
} Map;

static inline uint64_t map_pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

uint32_t map_get(const Map *map, uint64_t key);
void map_put(Map *map, uint64_t key, uint32_t value);
// The value of `key`, which becomes `value` if there was none.
uint32_t map_intern(Map *map, uint64_t key, uint32_t value);
void map_reserve(Map *map, size_t count);
// Empties the map in time proportional to what it held.
void map_clear(Map *map);
void map_free(Map *map);
