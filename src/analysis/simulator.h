// Two-state sequential simulation of 512 independent copies of a circuit, one in each bit of a vector.
//
// A cycle is: set the inputs, simulator_sample(), read the values, simulator_tick().
// For random stimulus and statistics see profile.h, which drives this.
#pragma once

#include "analysis/controls.h"
#include "base/random.h"

enum { LANE_WORDS = 8, LANE_COUNT = 64 * LANE_WORDS };

// One bit for each lane. Operators such as & and ~ work on it, and [] gives a word.
typedef uint64_t Lanes __attribute__((vector_size(8 * LANE_WORDS)));

typedef struct {
    const bool *cone; // by node: only these are simulated (a CONE_SEQUENTIAL); NULL for all
    // These are made true in the upper half of the lanes, for all that read them.
    const Literal *forced;
    size_t forced_count;
    bool is_replay; // only lanes 0 and LANE_COUNT / 2 will be read, which saves time on memories
} SimulatorOptions;

typedef struct Simulator Simulator;

// Starts from the initial values, with all inputs 0. `options` may be NULL.
Simulator *simulator_new(const Logic *logic, const Controls *controls, const SimulatorOptions *options);
void simulator_free(Simulator *simulator);
void simulator_restart(Simulator *simulator);

// By node, below first_gate: write inputs here, and states to preload them. Leave the clocks alone.
Lanes *simulator_leaves(Simulator *simulator);
// Lets the circuit settle with the clocks low. The result, by node, lasts until the next call.
// `counts` is NULL, or without forced literals room for a number for each node, zeroed at first.
const Lanes *simulator_sample(Simulator *simulator, uint64_t *counts);
// Adds, by node, its ones and its changes from sample to sample, and empties `counts`, which overflow after
// 2^23 samples.
void simulator_take_counts(const Simulator *simulator, uint64_t *counts, uint64_t *ones, uint64_t *toggles);
// The clocks rise and fall. Call it once after each sample, before changing any input.
void simulator_tick(Simulator *simulator);

// Gives every lane the state that lane 0 has in `model`, a simulator of the same cone.
void simulator_copy(Simulator *simulator, const Simulator *model);
// Whether some loop has failed to settle since the start.
bool simulator_has_oscillated(const Simulator *simulator);
// Node evaluations so far, or their equivalent; one takes a nanosecond or two.
uint64_t simulator_work(const Simulator *simulator);

// One lane's value of a word of literals, with a digit for every four bits.
void lane_append_hex(Text *text, const Lanes *values, const Literal *bits, uint32_t width, uint32_t lane);

static inline bool lanes_get(const Lanes *lanes, uint32_t lane) {
    return (*lanes)[lane / 64] >> (lane % 64) & 1;
}

static inline void lanes_fill(Lanes *lanes, bool value) {
    *lanes = (Lanes){0} - (uint64_t)value;
}

static inline bool lanes_any(const Lanes *lanes) {
    uint64_t any = 0;
    for (int word = 0; word < LANE_WORDS; word++)
        any |= (*lanes)[word];
    return any != 0;
}

// LANE_COUNT if there is none.
static inline uint32_t lanes_first(const Lanes *lanes) {
    for (uint32_t word = 0; word < LANE_WORDS; word++)
        if ((*lanes)[word])
            return 64 * word + (uint32_t)__builtin_ctzll((*lanes)[word]);
    return LANE_COUNT;
}

static inline void lanes_randomise(Lanes *lanes, Random *random) {
    for (int word = 0; word < LANE_WORDS; word++)
        (*lanes)[word] = random_word(random);
}

static inline uint32_t lanes_count(const Lanes *lanes) {
    uint32_t count = 0;
    for (int word = 0; word < LANE_WORDS; word++)
        count += (uint32_t)__builtin_popcountll((*lanes)[word]);
    return count;
}

static inline void lanes_load(Lanes *lanes, const Lanes *values, Literal literal) {
    *lanes = values[literal_node(literal)] ^ -(uint64_t)literal_is_inverted(literal);
}

// 64 lanes of a literal.
static inline uint64_t literal_word(const Lanes *values, Literal literal, uint32_t word) {
    return values[literal_node(literal)][word] ^ -(uint64_t)literal_is_inverted(literal);
}

static inline bool literal_in_lane(const Lanes *values, Literal literal, uint32_t lane) {
    return lanes_get(&values[literal_node(literal)], lane) != literal_is_inverted(literal);
}
