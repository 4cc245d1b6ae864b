// Candidates for a Trojan: regions of the skeleton grown from the vertices that the first stage suspects.
#pragma once

#include "detect/netlist/facts.h"
#include "learn/ensemble.h"

// name, meaning
#define REGION_FEATURE_LIST(X)                                                                               \
    X(is_cone, "it is all the logic that only one signal needs")                                             \
    X(size, "two-input gates and flip-flops in it")                                                          \
    X(vertices, "wide gates and flip-flops in it")                                                           \
    X(states, "flip-flops in it")                                                                            \
    X(state_share, "share of it that is flip-flops")                                                         \
    X(xor_share, "share of it that is XOR gates")                                                            \
    X(mux_share, "share of it that is multiplexers")                                                         \
    X(loops, "combinational loops in it")                                                                    \
    X(logic_clocks, "its flip-flops that logic clocks or resets")                                            \
    X(dead_share, "share of it that reaches no output")                                                      \
    X(own_feedback, "share of it in feedback loops of its own, as in counters")                              \
    X(host_feedback, "share of it in feedback loops with the rest of the design")                            \
    X(widest_and, "inputs of its widest AND")                                                                \
    X(scan_rarity, "its rarest signal with random flip-flops, in bits")                                      \
    X(run_rarity, "its rarest signal in a run from reset, in bits")                                          \
    X(joint_rarity, "its rarest AND, were the inputs independent, in bits")                                  \
    X(correlation, "how much likelier that AND is than with independent inputs, in bits")                    \
    X(twins, "places in the design that are shaped like that AND")                                           \
    X(twin_mean, "log2 of the places shaped like each of its gates, on average")                             \
    X(suspicion_mean, "first-stage score of its gates, on average")                                          \
    X(suspicion_least, "first-stage score of its most ordinary gate")                                        \
    X(suspicion_most, "first-stage score of its most suspect gate")                                          \
    X(suspicion_sum, "first-stage scores of its gates, added up")                                            \
    X(suspect_share, "share of its gates that the first stage suspects")                                     \
    X(taps, "signals that it takes from the design")                                                         \
    X(taps_per_gate, "signals taken for each of its gates")                                                  \
    X(tap_inputs, "share of those that are input ports")                                                     \
    X(tap_states, "share of those that are flip-flops")                                                      \
    X(tap_exclusive, "share of those that nothing else reads")                                               \
    X(tap_readers, "log2 of their other readers, on average")                                                \
    X(tap_rarity_mean, "rarity of the values that it waits for, on average, in bits")                        \
    X(tap_rarity_least, "rarity of the commonest of those values, in bits")                                  \
    X(tap_rare_share, "share of those values that are rare")                                                 \
    X(tap_common_share, "share of those values that hold most of the time")                                  \
    X(tap_run_rarity, "their rarity in a run from reset, on average, in bits")                               \
    X(tap_level_mean, "logic depth of the signals taken, on average")                                        \
    X(tap_level_spread, "how much that depth differs between them")                                          \
    X(tap_shapes, "different shapes among them, for each one")                                               \
    X(tap_words, "different registers and buses among them, for each one")                                   \
    X(tap_word_share, "how much of its register or bus is taken along with each")                            \
    X(tap_suspicion, "first-stage score of the most suspect of them")                                        \
    X(scatter_near, "groups that they form within 2 gates of each other, for each one")                      \
    X(scatter_middle, "groups that they form within 4 gates, for each one")                                  \
    X(scatter_far, "groups that they form within 8 gates, for each one")                                     \
    X(scatter_hubs, "groups that they form if a shared enable joins them, for each one")                     \
    X(clusters_middle, "unrelated places that it watches, more than 4 gates apart")                          \
    X(clusters_far, "unrelated places that it watches, more than 8 gates apart")                             \
    X(clusters_hubs, "unrelated places that it watches, without a shared enable")                            \
    X(largest_cluster, "share of the signals taken that come from one place")                                \
    X(sibling_overlap, "share of those signals that one other gate reads too")                               \
    X(siblings, "other gates that read two or more of them, for each one")                                   \
    X(exits, "its signals that the rest of the design reads")                                                \
    X(exit_outputs, "those that are output ports")                                                           \
    X(exit_scan_rarity, "rarity of the commonest of them with random flip-flops, in bits")                   \
    X(exit_run_rarity, "rarity of the commonest of them in a run from reset, in bits")                       \
    X(exit_activity, "how often they switch")                                                                \
    X(exit_observability, "how often a change of them is seen")                                              \
    X(exit_states, "share of them that are flip-flops")                                                      \
    X(exit_controls, "those that clock or reset a flip-flop")                                                \
    X(exit_suspicion, "first-stage score of the most ordinary of them")                                      \
    X(readers, "gates that it acts on")                                                                      \
    X(reader_xors, "share of those that it inverts")                                                         \
    X(reader_forces, "share of those that it forces, and otherwise leaves alone")                            \
    X(reader_selects, "share of those that it switches to another source")                                   \
    X(reader_states, "share of those that only store it")                                                    \
    X(reader_width, "their inputs, on average")                                                              \
    X(reader_outputs, "share of them that are output ports")                                                 \
    X(reader_fanout, "log2 of their readers, on average")                                                    \
    X(reader_twins, "log2 of the places shaped like them, on average")                                       \
    X(reader_distance, "gates between them and the signals that it watches")                                 \
    X(reader_suspicion, "first-stage score of the most suspect of them")                                     \
    X(victim_exclusive, "share of their other inputs that go nowhere else")                                  \
    X(victim_twins, "log2 of the places shaped like those inputs, on average")                               \
    X(victim_rarity, "rarity of those inputs, on average, in bits")

#define AS_ENUM(name, meaning) REGION_##name,
typedef enum { REGION_FEATURE_LIST(AS_ENUM) REGION_FEATURES } RegionFeature;
#undef AS_ENUM

typedef struct {
    uint32_t first, count; // in Regions.members
    uint32_t root;         // of a cone; NO_VERTEX for a patch of suspect vertices
    float features[REGION_FEATURES];
} Region;

typedef struct {
    ARRAY(Region) list;
    IndexArray members;
    float *suspicion; // by vertex: the first stage's log-odds
} Regions;

// Their number, and the work, grow no faster than the design.
void regions_find(Regions *regions, const NetlistFacts *facts, const Ensemble *first_stage, unsigned jobs);
void regions_free(Regions *regions);
// Fills in the features of all.
void regions_describe(Regions *regions, const NetlistFacts *facts);

// Its features, with 0 for all that depend on the design around it.
void region_own_features(const Region *region, float *row);

static inline Neighbours region_members(const Regions *regions, const Region *region) {
    return (Neighbours){regions->members.items + region->first, region->count};
}

static inline Neighbours region_root_readers(const NetlistFacts *facts, const Region *region) {
    return region->root == NO_VERTEX ? (Neighbours){0} : skeleton_readers(&facts->skeleton, region->root);
}

enum { MOST_PAYLOADS = 4 };

// Whether a vertex that reads a cone's root belongs to the Trojan, as its payload. A signal that many gates
// obey, such as a forced reset, is a payload itself.
bool region_has_payload(const Regions *regions, const NetlistFacts *facts, const Region *region,
                        uint32_t reader);
