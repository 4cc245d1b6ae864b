#include "analysis/wander.h"

// An input of a lane is fixed with probability 2^-fixing, or never for 0.
typedef struct {
    uint32_t period;  // cycles between changes, or 0 if...
    uint32_t changes; // ...there are this many in all
    uint32_t fixing;
    bool keeps; // fixed inputs keep their earlier value; else they get one random value
} Style;

static const Style STYLES[LANE_WORDS] = {
    {.period = 1},
    {.period = 1, .fixing = 1},
    {.period = 4, .fixing = 2},
    {.period = 1, .fixing = 1, .keeps = true},
    {.period = 2, .fixing = 3},
    {.period = 16},
    {.changes = 96, .fixing = 3},
    {.changes = 16},
};

enum { INPUT_WORK = 3, SCANNING_WORD = 2 };

// Of that word, those that shift all the time, which brings what the chains hold to an output.
static const uint64_t SHIFTING_LANES = 0xffff;

static uint64_t fixed_lanes(const Wander *wander, Style style, uint32_t node, uint64_t key) {
    if (style.keeps && wander->kept)
        return -(uint64_t)wander->kept[node];
    uint64_t fixed = style.fixing ? UINT64_MAX : 0;
    for (uint32_t draw = 0; draw < style.fixing; draw++)
        fixed &= hash_mix(key, UINT64_MAX - draw);
    return fixed;
}

static uint64_t apply_word(const Wander *wander, uint32_t cycle, uint32_t word, Lanes *leaves) {
    Style style = STYLES[word];
    if (cycle % (style.period ? style.period : wander->cycles / style.changes + 1))
        return 0;
    for (size_t index = 0; index < wander->inputs->count; index++) {
        uint32_t node = wander->inputs->items[index];
        InputControl input = wander->controls->inputs[node];
        if (input.role != INPUT_DATA && !(input.role == INPUT_SCAN_ENABLE && word == SCANNING_WORD))
            continue;
        uint64_t key = hash_mix(wander->seed, map_pair(node, word));
        uint64_t fixed = cycle || style.keeps ? fixed_lanes(wander, style, node, key) : 0;
        leaves[node][word] = (leaves[node][word] & fixed) | (hash_mix(key, cycle) & ~fixed);
        if (input.role == INPUT_SCAN_ENABLE)
            leaves[node][word] =
                input.active ? leaves[node][word] | SHIFTING_LANES : leaves[node][word] & ~SHIFTING_LANES;
        if (wander->is_mirrored)
            leaves[node][word + LANE_WORDS / 2] = leaves[node][word];
    }
    return INPUT_WORK * wander->inputs->count;
}

uint64_t wander_apply(const Wander *wander, uint32_t cycle, Lanes *leaves) {
    uint64_t work = 0;
    for (uint32_t word = 0; word < (wander->is_mirrored ? LANE_WORDS / 2 : LANE_WORDS); word++)
        work += apply_word(wander, cycle, word, leaves);
    return work;
}

IndexArray wander_extract(const Wander *wander, uint32_t lane, uint32_t cycles, Trace *trace) {
    IndexArray rows = {0};
    Lanes *leaves = memory_aligned(wander->logic->first_free, sizeof(Lanes));
    for (uint32_t node = 1; node < wander->logic->first_free; node++)
        lanes_fill(&leaves[node], trace_input(trace, (uint32_t)trace->cycles.count - 1, node));
    uint32_t row = array_last(&trace->cycles);
    for (uint32_t cycle = 0; cycle < cycles; cycle++) {
        if (apply_word(wander, cycle, lane / 64, leaves)) {
            row = trace_add_row(trace);
            for (size_t index = 0; index < wander->inputs->count; index++)
                bits_set(trace_row(trace, row), wander->inputs->items[index],
                         lanes_get(&leaves[wander->inputs->items[index]], lane));
        }
        array_push(&rows, row);
    }
    free(leaves);
    return rows;
}
