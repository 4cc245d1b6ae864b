#include "base/map.h"

enum { SMALLEST_CAPACITY = 16 };

static MapEntry *find(const Map *map, uint64_t key) {
    size_t mask = map->capacity - 1;
    size_t slot = hash_scramble(key) & mask;
    while (map->entries[slot].value != MAP_ABSENT && map->entries[slot].key != key)
        slot = (slot + 1) & mask;
    return &map->entries[slot];
}

static bool has_room(size_t capacity, size_t count) {
    return count * 3 <= capacity * 2;
}

void map_reserve(Map *map, size_t count) {
    if (has_room(map->capacity, count))
        return;
    Map grown = {.count = map->count, .capacity = SMALLEST_CAPACITY};
    while (!has_room(grown.capacity, count))
        grown.capacity *= 2;
    grown.entries = memory_resize(NULL, grown.capacity, sizeof(MapEntry));
    memset(grown.entries, 0xff, grown.capacity * sizeof(MapEntry));
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].value != MAP_ABSENT)
            *find(&grown, map->entries[i].key) = map->entries[i];
    free(map->entries);
    *map = grown;
}

uint32_t map_get(const Map *map, uint64_t key) {
    return map->count ? find(map, key)->value : MAP_ABSENT;
}

static MapEntry *find_or_add(Map *map, uint64_t key, uint32_t value) {
    map_reserve(map, map->count + 1);
    MapEntry *entry = find(map, key);
    if (entry->value == MAP_ABSENT) {
        *entry = (MapEntry){key, value};
        map->count++;
    }
    return entry;
}

void map_put(Map *map, uint64_t key, uint32_t value) {
    find_or_add(map, key, value)->value = value;
}

uint32_t map_intern(Map *map, uint64_t key, uint32_t value) {
    return find_or_add(map, key, value)->value;
}

void map_clear(Map *map) {
    if (map->capacity > (map->count + SMALLEST_CAPACITY) * 16)
        map_free(map);
    else if (map->count)
        memset(map->entries, 0xff, map->capacity * sizeof(MapEntry));
    map->count = 0;
}

void map_free(Map *map) {
    free(map->entries);
    *map = (Map){0};
}
