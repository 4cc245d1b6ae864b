#include "analysis/lane_memory.h"

// 64 bits of every lane: first a row for each bit, and after transpose() a word for each lane.
typedef struct {
    Lanes rows[64];
} Block;

enum { ADDRESS_BITS = 32 };

static void transpose(Block *block) {
    uint64_t mask = UINT32_MAX;
    for (unsigned step = 32; step; step /= 2, mask ^= mask << step) {
        for (unsigned row = 0; row < 64; row = (row + step + 1) & ~step) {
            Lanes swapped = ((block->rows[row] >> step) ^ block->rows[row + step]) & mask;
            block->rows[row] ^= swapped << step;
            block->rows[row + step] ^= swapped;
        }
    }
}

static uint64_t lane_word(const Block *block, uint32_t lane) {
    return block->rows[lane % 64][lane / 64];
}

static void gather(Block *block, const Lanes *values, LaneBus bus, uint32_t first) {
    *block = (Block){0};
    for (uint32_t bit = first; bit < bus.count && bit - first < 64; bit++)
        lanes_load(&block->rows[bit - first], values, bus.bits[bit]);
    transpose(block);
}

// The lanes whose address is within the memory, and in `block` the addresses.
static uint32_t addressed_lanes(const LaneMemory *memory, const Lanes *values, const Lanes *lanes,
                                LaneBus address, Block *block, uint16_t *found) {
    Lanes inside = *lanes;
    for (uint32_t bit = ADDRESS_BITS; bit < address.count; bit++) {
        Lanes high;
        lanes_load(&high, values, address.bits[bit]);
        inside &= ~high;
    }
    gather(block, values, address, 0);
    uint32_t count = 0;
    for (uint32_t word = 0; word < LANE_WORDS; word++) {
        for (uint64_t rest = inside[word]; rest; rest &= rest - 1) {
            uint32_t lane = 64 * word + (uint32_t)__builtin_ctzll(rest);
            if (lane_word(block, lane) < memory->shape.depth)
                found[count++] = (uint16_t)lane;
        }
    }
    return count;
}

// Part `part` of a word that the lane has not written.
static uint64_t common_part(const LaneMemory *memory, uint32_t address, uint32_t part) {
    uint32_t place = map_get(&memory->common, address);
    if (place != MAP_ABSENT)
        return memory->words.items[place + part];
    uint64_t value = 0;
    uint32_t width = memory->shape.width;
    if (memory->shape.contents)
        bits_copy(&value, 0, memory->shape.contents, (uint64_t)address * width + 64ULL * part,
                  MIN_OF(64, width - 64 * part));
    return value;
}

bool lane_memory_read(const LaneMemory *memory, Lanes *values, const Lanes *lanes, LaneBus address,
                      LaneBus data) {
    Block addresses;
    uint16_t found[LANE_COUNT];
    uint32_t count = addressed_lanes(memory, values, lanes, address, &addresses, found);
    Lanes changed = {0};
    for (uint32_t part = 0; 64 * part < data.count; part++) {
        Block block = {0};
        for (uint32_t index = 0; index < count; index++) {
            uint32_t lane = found[index];
            uint32_t word = (uint32_t)lane_word(&addresses, lane);
            uint32_t place = map_get(&memory->own, map_pair(lane, word));
            block.rows[lane % 64][lane / 64] =
                place == MAP_ABSENT ? common_part(memory, word, part) : memory->words.items[place + part];
        }
        transpose(&block);
        for (uint32_t bit = 64 * part; bit < data.count && bit / 64 == part; bit++) {
            Lanes *target = &values[literal_node(data.bits[bit])];
            changed |= *target ^ block.rows[bit % 64];
            *target = block.rows[bit % 64];
        }
    }
    return lanes_any(&changed);
}

static uint64_t *own_word(LaneMemory *memory, uint32_t lane, uint32_t address) {
    uint32_t place = map_intern(&memory->own, map_pair(lane, address), (uint32_t)memory->words.count);
    if (place == memory->words.count)
        for (uint32_t part = 0; part < bits_words(memory->shape.width); part++)
            array_push(&memory->words, common_part(memory, address, part));
    return memory->words.items + place;
}

bool lane_memory_write(LaneMemory *memory, const Lanes *values, const Lanes *lanes, LaneBus address,
                       LaneBus data, LaneBus mask) {
    Lanes enabled = {0};
    for (uint32_t bit = 0; bit < mask.count; bit++) {
        Lanes one;
        lanes_load(&one, values, mask.bits[bit]);
        enabled |= one & *lanes;
    }
    if (!lanes_any(&enabled))
        return false;
    Block addresses;
    uint16_t found[LANE_COUNT];
    uint32_t count = addressed_lanes(memory, values, &enabled, address, &addresses, found);
    uint64_t changed = 0;
    for (uint32_t part = 0; 64 * part < data.count; part++) {
        Block words;
        Block masks;
        gather(&words, values, data, 64 * part);
        gather(&masks, values, mask, 64 * part);
        for (uint32_t index = 0; index < count; index++) {
            uint32_t lane = found[index];
            uint64_t *stored = own_word(memory, lane, (uint32_t)lane_word(&addresses, lane)) + part;
            uint64_t flips = (*stored ^ lane_word(&words, lane)) & lane_word(&masks, lane);
            *stored ^= flips;
            changed |= flips;
        }
    }
    return changed != 0;
}

void lane_memory_copy(LaneMemory *memory, const LaneMemory *model) {
    lane_memory_clear(memory);
    for (size_t slot = 0; slot < model->own.capacity; slot++) {
        MapEntry entry = model->own.entries[slot];
        if (entry.value == MAP_ABSENT || entry.key >> 32)
            continue;
        map_put(&memory->common, entry.key, (uint32_t)memory->words.count);
        array_append(&memory->words, model->words.items + entry.value, bits_words(memory->shape.width));
    }
}

void lane_memory_clear(LaneMemory *memory) {
    map_free(&memory->own);
    map_free(&memory->common);
    array_free(&memory->words);
}
