// The measures of what a candidate waits for. Needs are added up for each signal, so that a comparison
// measures the same whether it is written whole, in halves or bit by bit.
#include <math.h>

#include "detect/rtl/measures.h"

// A constant with so many zeros for each one is a limit or an address, not a password.
enum { SPARSENESS = 7 };

typedef struct {
    NodeId signal;
    float bits;
    uint32_t ones, zeros;
    uint64_t covered; // bit positions, modulo 64
} Watch;

typedef ARRAY(Watch) Watches;

static Watch *watch_of(Watches *watches, NodeId signal) {
    for (size_t i = 0; i < watches->count; i++)
        if (watches->items[i].signal == signal)
            return &watches->items[i];
    array_push(watches, {.signal = signal});
    return &array_last(watches);
}

static void add_value(Watches *watches, Need need) {
    Watch *watch = watch_of(watches, need.goal.node);
    watch->bits += need.bits;
    if (need.goal.span)
        return;
    uint32_t ones = bits_count_ones(&need.goal.low, need.goal.width);
    watch->ones += ones;
    watch->zeros += need.goal.width - ones;
    for (uint32_t bit = 0; bit < need.goal.width; bit++)
        watch->covered |= 1ULL << ((need.goal.offset + bit) % 64);
}

static void add_need(const Survey *survey, Watches *watches, Need need, CandidateMeasures *measures) {
    uint64_t low = need.goal.low;
    switch (need.kind) {
    case NEED_VALUE:
        if (need.bits >= 1)
            add_value(watches, need);
        break;
    case NEED_MATCH:
        measures->match_bits += need.bits;
        watch_of(watches, running_base(&survey->running, need.goal.node));
        watch_of(watches, running_base(&survey->running, need.other));
        break;
    case NEED_COUNT:
        measures->count_bits += need.bits;
        if (need.bits > 0 && (!(low & (low - 1)) || !(low & (low + 1))))
            measures->round_count = 1;
        break;
    case NEED_HISTORY:
        if (survey->updates.arms[need.goal.node].stirs || survey->updates.arms[need.goal.node].computes) {
            measures->checksum_bits += need.bits;
            break;
        }
        measures->history_bits += need.bits;
        measures->arbitrary_bits +=
            (float)MIN_OF(bits_count_ones(&low, 64), need.goal.width - bits_count_ones(&low, 64));
        break;
    }
}

static void measure_watch(const Survey *survey, Watch watch, CandidateMeasures *measures) {
    const Circuit *circuit = &survey->running.circuit;
    const uint32_t *uses = survey->uses[watch.signal];
    Arms arms = survey->updates.arms[watch.signal];
    uint32_t width = circuit_width(circuit, watch.signal);
    measures->watched_signals++;
    if (width == 1) {
        measures->flag_bits++;
        return;
    }
    float covered = width > 64 ? (float)width : (float)bits_count_ones(&watch.covered, 64);
    measures->widest_watch = MAX_OF(measures->widest_watch, watch.bits);
    measures->arbitrary_bits += (float)MIN_OF(watch.ones, watch.zeros);
    measures->zero_bits += watch.ones * SPARSENESS <= watch.zeros ? (float)(watch.ones + watch.zeros) : 0;
    measures->checksum_bits += arms.computes && !arms.counts ? watch.bits : 0;
    measures->sequence_length =
        MAX_OF(measures->sequence_length, (float)(watch.ones + watch.zeros) / MAX_OF(covered, 1));
    measures->untested_bits += MAX_OF((float)width - watch.bits, 0);
    measures->other_tests += (float)uses[USE_TESTED] * watch.bits;
    measures->lone_bits += uses[USE_TESTED] ? 0 : watch.bits;
    measures->input_bits += circuit_op(circuit, watch.signal) == OP_INPUT ? watch.bits : 0;
    measures->address_bits += uses[USE_ADDRESS] ? watch.bits : 0;
    if (arms_are_state_machine(arms))
        measures->state_bits += watch.bits;
    else if (arms.counts)
        measures->host_counter_bits += watch.bits;
    else if (uses[USE_DATA])
        measures->data_bits += watch.bits;
}

void measure_trigger(Survey *survey, CandidateMeasures *measures, IndexArray *watched) {
    const Recipe *recipe = survey->recipe;
    Watches watches = {0};
    measures->rarity = recipe->bits;
    measures->stages = (float)recipe->stages;
    for (size_t i = 0; i < recipe->needs.count; i++)
        add_need(survey, &watches, recipe->needs.items[i], measures);
    float bits = 0;
    for (size_t i = 0; i < watches.count; i++) {
        Watch watch = watches.items[i];
        if (circuit_is_constant(&survey->running.circuit, watch.signal))
            continue;
        measure_watch(survey, watch, measures);
        bits += circuit_width(&survey->running.circuit, watch.signal) > 1 ? watch.bits : 0;
        array_push(watched, watch.signal);
    }
    measures->other_tests = roundf(measures->other_tests / MAX_OF(bits, 1));
    array_free(&watches);
}
