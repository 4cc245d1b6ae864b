// What is measured on a candidate. None of it depends on names, order, module borders or the design's size.
#pragma once

#include "detect/rtl/survey.h"

// Name; the way in which it may move the score (1 up, -1 down, 0 either); meaning.
#define RTL_MEASURES(X)                                                                                      \
    X(rarity, 1, "bits of luck or counting needed to act")                                                   \
    X(secrecy, 1,                                                                                            \
      "of those, bits from its own state or from data, not from zero tests or the design's control")         \
    X(damage, -1, "ways in which the design is broken without it")                                           \
    X(stages, 0, "registers between its conditions and its effect")                                          \
    X(watched_signals, 0, "signals that must take certain values")                                           \
    X(widest_watch, 0, "bits asked of one signal")                                                           \
    X(arbitrary_bits, 1, "bits by which its constants differ from all zeros or all ones")                    \
    X(zero_bits, -1, "bits of signals that it tests for zero, or nearly")                                    \
    X(checksum_bits, -1, "bits asked of registers that fold their own value in, as a CRC does")              \
    X(sequence_length, 1, "values that one signal must take in turn")                                        \
    X(input_bits, 0, "bits asked of inputs")                                                                 \
    X(data_bits, 1, "bits asked of signals that carry data")                                                 \
    X(address_bits, 0, "bits asked of memory addresses")                                                     \
    X(state_bits, 0, "bits asked of the design's state machines")                                            \
    X(host_counter_bits, 0, "bits asked of the design's counters")                                           \
    X(flag_bits, 0, "one-bit signals asked for")                                                             \
    X(match_bits, 0, "bits on which two signals must agree")                                                 \
    X(lone_bits, 1, "bits asked of signals that nothing else tests")                                         \
    X(other_tests, 0, "other tests of the watched signals, as in a decoder")                                 \
    X(untested_bits, 0, "bits of the watched signals that it ignores")                                       \
    X(count_bits, 1, "log2 of the steps that its counters must take")                                        \
    X(round_count, 0, "1 if a counter runs to a power of two, or just short of one")                         \
    X(history_bits, 1, "bits that its shift registers must collect")                                         \
    X(own_nodes, 0, "operators that serve nothing else, besides tests and choices")                          \
    X(own_arithmetic, 0, "of those, arithmetic other than counting")                                         \
    X(masked_bits, 1, "bits that it hides under a pseudo-random mask")                                       \
    X(own_xor_bits, 0, "bits of other XOR among its operators")                                              \
    X(own_registers, 0, "registers that serve nothing else")                                                 \
    X(own_sticky, 1, "of those, flags that latch for good")                                                  \
    X(own_counter_bits, 0, "of those, the widest counter")                                                   \
    X(own_cleared_counters, 0, "of those, counters that are cleared or set to a constant")                   \
    X(own_loaded_counters, -1, "of those, counters that the design loads")                                   \
    X(own_states, 0, "states of its own state machines")                                                     \
    X(own_generator_bits, 0, "bits of its own LFSRs and rings")                                              \
    X(own_shift_bits, 0, "bits of its other shift registers")                                                \
    X(own_data_bits, 0, "bits of its registers that store the design's data")                                \
    X(halted_bits, 0, "bits of its registers that stand still until it fires")                               \
    X(own_share, 0, "its share of the design's register bits")                                               \
    X(tapped_flags, 0, "one-bit signals of the design that it reads")                                        \
    X(tapped_words, 0, "wider signals that it reads")                                                        \
    X(tapped_data_bits, 0, "bits that it reads and does not test")                                           \
    X(widest_tapped, 0, "width of the widest of those signals")                                              \
    X(dead_outputs, -1, "outputs that are constant without it")                                              \
    X(dead_output_bits, 0, "the bits of those outputs")                                                      \
    X(idle_input_bits, -1, "input bits that nothing else reads")                                             \
    X(dead_memories, -1, "memories and their ports that are useless without it")                             \
    X(stuck_data_bits, -1, "bits of data registers that never load without it")                              \
    X(spills, 0, "signals that the design reads and that are constant without it")                           \
    X(lost_states, -1, "states that a victim can no longer reach without it")                                \
    X(lost_values, -1, "constants that a victim never takes without it")                                     \
    X(lost_sources, -1, "victims that lose their only source, or stop counting, without it")                 \
    X(sites, 0, "places where it overrides the design")                                                      \
    X(site_bits, 0, "the widest of them")                                                                    \
    X(forces, 0, "share of the overrides that force a constant")                                             \
    X(flips, 1, "share that corrupt the ordinary value")                                                     \
    X(freezes, 0, "share that keep the old value")                                                           \
    X(swaps, 0, "share that put another signal in its place")                                                \
    X(adds_own, 0, "share that put a value of its own making there")                                         \
    X(over_data, 1, "share that override a complete ordinary source")                                        \
    X(over_hold, 0, "share that override a held value")                                                      \
    X(over_constant, 0, "share that override a constant")                                                    \
    X(outermost, 0, "share of the overrides that have the last word")                                        \
    X(sibling_tests, -1, "conditions beside the override that test the same signals")                        \
    X(victim_registers, 0, "registers that it overrides")                                                    \
    X(victim_states, 0, "of those, state machines")                                                          \
    X(victim_counters, 0, "of those, counters")                                                              \
    X(victim_choices, 0, "other conditions in front of them")                                                \
    X(victim_is_watched, 0, "1 if it overrides a signal that it watches")                                    \
    X(source_distance, 1, "steps from the watched signals to the overridden source")                         \
    X(feedback_distance, 0, "steps from the override back to the watched signals")                           \
    X(output_distance, 0, "steps from the override to an output")                                            \
    X(reaches_nothing, 0, "1 if it drives no output at all")                                                 \
    X(always_on, 0, "1 if it has no trigger")                                                                \
    X(repeats, -1, "copies of the same condition in the design")                                             \
    X(attention, 1, "log-odds from attention over its operator paths")

#define MEASURE_FIELD(name, trend, meaning) float name;
typedef struct {
    RTL_MEASURES(MEASURE_FIELD)
} CandidateMeasures;
#undef MEASURE_FIELD

enum { MEASURE_COUNT = sizeof(CandidateMeasures) / sizeof(float) };

typedef union {
    CandidateMeasures named;
    float row[MEASURE_COUNT];
} MeasureRow;

typedef struct {
    const char *name, *meaning;
    int8_t trend;
} MeasureInfo;

const MeasureInfo *measure_info(size_t column);

// Of the candidate in focus: all but `attention`.
MeasureRow measures_take(Survey *survey);

// The parts of that. `watched` holds the signals that the recipe asks values of.
void measure_trigger(Survey *survey, CandidateMeasures *measures, IndexArray *watched);
void measure_payload(Survey *survey, CandidateMeasures *measures, const IndexArray *watched);
