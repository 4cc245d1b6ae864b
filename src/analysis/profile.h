// What random simulation shows of each signal: how often it is 1, switches, and is seen.
//
// The design is reset first, and counting starts once the resets are released.
#pragma once

#include "analysis/simulator.h"
#include "base/random.h"

typedef enum {
    STIMULUS_FUNCTIONAL, // resets and scan enables stay off
    STIMULUS_TEST,       // scan enables are random too, so the chains fill with random bits
    STIMULUS_FULL_SCAN,  // as functional, but registers and latches take random values in every cycle
} StimulusMode;

// Zero gives the default of each.
typedef struct {
    uint64_t seed;
    StimulusMode mode;
    uint64_t work;   // as simulator_work(); the default, 2 million, takes about 4 ms
    uint32_t cycles; // the default is what `work` allows, from 16 to 2048
    uint32_t lanes;  // rounded up to a multiple of LANE_COUNT; each multiple can use a thread
    unsigned jobs;
    uint32_t kept_cycles;     // the last cycles of the first LANE_COUNT lanes whose values are kept
    bool wants_observability; // costs about 20 cycles
} ProfileOptions;

typedef struct {
    uint32_t cycles, lanes;
    uint64_t samples;         // cycles * lanes
    uint64_t *ones, *toggles; // by node; the first cycle is compared with the last one of the reset
    // By node, or NULL: the share of samples in which flipping it changes an output, a black box's input,
    // or what is stored next. Paths are traced one by one, so flips that cancel out are not noticed.
    float *observability;
    Lanes *kept; // see profile_values()
    uint32_t kept_cycles, node_count;
} Profile;

void profile_run(Profile *profile, const Logic *logic, const Controls *controls,
                 const ProfileOptions *options);
void profile_free(Profile *profile);

// The samples in which the literal was true.
static inline uint64_t profile_count(const Profile *profile, Literal literal) {
    uint64_t ones = profile->ones[literal_node(literal)];
    return literal_is_inverted(literal) ? profile->samples - ones : ones;
}

static inline double profile_probability(const Profile *profile, Literal literal) {
    return (double)profile_count(profile, literal) / (double)profile->samples;
}

// Changes per cycle.
static inline double profile_activity(const Profile *profile, Literal literal) {
    return (double)profile->toggles[literal_node(literal)] / (double)profile->samples;
}

// The values by node in one of the kept cycles, which follow each other: signatures, for literal_word().
static inline const Lanes *profile_values(const Profile *profile, uint32_t kept_cycle) {
    return profile->kept + (size_t)kept_cycle * profile->node_count;
}

enum { RESET_CYCLES = 3 };

// For callers with a loop of their own: writes one cycle's random inputs into simulator_leaves().
// Resets are active in the first RESET_CYCLES cycles.
void stimulus_apply(Lanes *leaves, const Logic *logic, const Controls *controls, StimulusMode mode,
                    uint32_t cycle, Random *random);
