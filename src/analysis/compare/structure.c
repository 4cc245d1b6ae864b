// Colours each open node by its surroundings, ever wider, and matches colours that are unique on each side.
//
// Added logic spoils the colours that see it: those downstream of where it acts if one looks at what a node
// reads, and those upstream of what it taps if one looks at its readers. So each view is also tried alone,
// and a matched node, whose colour is its image, stops the damage from spreading.
#include "analysis/compare/wiring.h"

enum { COLOURING_WORK = 30 };
static const uint64_t WORK_BUDGET = 4000000000;

typedef enum {
    VIEW_SOURCES = 1,
    VIEW_READERS = 2,
    VIEW_BOTH = VIEW_SOURCES | VIEW_READERS,
    VIEW_MATCHED_READERS = 4, // open readers may be new, and are left out
} View;

typedef struct {
    const Wiring *wiring;
    const Pair *pair;
    Literal *images;
    uint64_t *colours, *sums; // by node
    IndexArray near;          // nodes that are open or read one that is, rising
    IndexArray tied;          // open nodes whose colour is on both sides
    size_t open_count;
    uint64_t work;
} Colourer;

static bool is_open(const Colourer *colourer, uint32_t node) {
    return colourer->images[node] == UNMATCHED;
}

static uint64_t wire_colour(const Colourer *colourer, uint32_t end, Wire wire) {
    uint64_t colour =
        is_open(colourer, end) ? colourer->colours[end] : (uint64_t)literal_node(colourer->images[end]) << 32;
    bool is_inverted = literal_is_inverted(wire.literal);
    if (!is_open(colourer, literal_node(wire.literal)))
        is_inverted ^= literal_is_inverted(colourer->images[literal_node(wire.literal)]);
    return hash_scramble(colour + 2 * (uint64_t)wire.role + is_inverted + 1);
}

static uint64_t sum_of_sources(Colourer *colourer, uint32_t node, bool only_matched) {
    const Wiring *wiring = colourer->wiring;
    uint64_t sum = 0;
    for (uint32_t i = wiring->first[node]; i < wiring->first[node + 1]; i++) {
        uint32_t source = literal_node(wiring->wires.items[i].literal);
        if (!only_matched || !is_open(colourer, source))
            sum += wire_colour(colourer, source, wiring->wires.items[i]);
    }
    colourer->work += wiring->first[node + 1] - wiring->first[node];
    return sum;
}

static void tell_sources(Colourer *colourer, uint32_t node) {
    const Wiring *wiring = colourer->wiring;
    for (uint32_t i = wiring->first[node]; i < wiring->first[node + 1]; i++)
        if (is_open(colourer, literal_node(wiring->wires.items[i].literal)))
            colourer->sums[literal_node(wiring->wires.items[i].literal)] +=
                wire_colour(colourer, node, wiring->wires.items[i]);
    colourer->work += wiring->first[node + 1] - wiring->first[node];
}

static void take_sum(Colourer *colourer, uint32_t node) {
    colourer->colours[node] = hash_mix(colourer->colours[node], colourer->sums[node]);
    colourer->sums[node] = 0;
}

static void take_sums_of_parts(Colourer *colourer) {
    for (size_t i = 0; i < colourer->near.count; i++)
        if (!pair_is_gate(colourer->pair, colourer->near.items[i]))
            take_sum(colourer, colourer->near.items[i]);
}

// Each of these goes through all the gates between one part and the next.
static void spread_from_sources(Colourer *colourer) {
    for (int are_gates = 1; are_gates >= 0; are_gates--)
        for (size_t i = 0; i < colourer->near.count; i++) {
            uint32_t node = colourer->near.items[i];
            if (!is_open(colourer, node) || pair_is_gate(colourer->pair, node) != are_gates)
                continue;
            colourer->sums[node] = sum_of_sources(colourer, node, false);
            if (are_gates)
                take_sum(colourer, node);
        }
    take_sums_of_parts(colourer);
}

static void spread_from_readers(Colourer *colourer, bool only_matched) {
    for (int are_gates = 0; are_gates <= 1; are_gates++)
        for (size_t i = colourer->near.count; i-- > 0;) {
            uint32_t node = colourer->near.items[i];
            if (pair_is_gate(colourer->pair, node) != are_gates)
                continue;
            if (are_gates && only_matched && !colourer->sums[node])
                colourer->colours[node] = hash_scramble(node); // no evidence
            if (are_gates)
                take_sum(colourer, node);
            if (!only_matched || !is_open(colourer, node))
                tell_sources(colourer, node);
        }
    for (size_t i = 0; i < colourer->near.count && only_matched; i++)
        if (!pair_is_gate(colourer->pair, colourer->near.items[i]) &&
            !colourer->sums[colourer->near.items[i]])
            colourer->colours[colourer->near.items[i]] = hash_scramble(colourer->near.items[i]);
    take_sums_of_parts(colourer);
}

static void drop_settled(Colourer *colourer) {
    const Wiring *wiring = colourer->wiring;
    size_t kept = 0;
    colourer->open_count = 0;
    for (size_t i = 0; i < colourer->near.count; i++) {
        uint32_t node = colourer->near.items[i];
        bool is_near = is_open(colourer, node);
        colourer->open_count += is_near;
        for (uint32_t wire = wiring->first[node]; wire < wiring->first[node + 1] && !is_near; wire++)
            is_near = is_open(colourer, literal_node(wiring->wires.items[wire].literal));
        if (is_near)
            colourer->near.items[kept++] = node;
    }
    colourer->work += COLOURING_WORK * colourer->near.count;
    colourer->near.count = kept;
}

static void start_colours(Colourer *colourer, View view) {
    colourer->tied.count = 0;
    for (size_t i = 0; i < colourer->near.count; i++) {
        uint32_t node = colourer->near.items[i];
        const PairPart *part = &colourer->pair->parts.items[node];
        if (!is_open(colourer, node))
            continue;
        uint64_t own =
            part->kind ? map_pair(part->label, part->detail) : colourer->pair->nodes.items[node].kind;
        colourer->colours[node] =
            hash_mix(own, view & VIEW_READERS ? sum_of_sources(colourer, node, true) : 0);
        array_push(&colourer->tied, node);
    }
}

// Widens the surroundings until they tell no more.
static void refine(Colourer *colourer, View view) {
    size_t colours = 0;
    for (bool has_changed = true; has_changed && colourer->tied.count && colourer->work < WORK_BUDGET;) {
        size_t colours_before = colours;
        size_t tied_before = colourer->tied.count;
        if (view & VIEW_SOURCES)
            spread_from_sources(colourer);
        if (view != VIEW_SOURCES)
            spread_from_readers(colourer, view & VIEW_MATCHED_READERS);
        colours = match_unique_colours(colourer->pair, colourer->images, colourer->colours, &colourer->tied);
        drop_settled(colourer);
        has_changed = !(view & VIEW_MATCHED_READERS) &&
                      (colours != colours_before || colourer->tied.count != tied_before);
    }
}

// Pairs the first two parts that are tied, an input if there is one. False if there are none.
static bool break_tie(Colourer *colourer) {
    uint32_t chosen = 0;
    for (size_t i = 0; i < colourer->tied.count && !chosen; i++)
        chosen = pair_is_gate(colourer->pair, colourer->tied.items[i]) ? 0 : colourer->tied.items[i];
    for (size_t i = 0; i < colourer->tied.count && chosen; i++) {
        uint32_t node = colourer->tied.items[i];
        if (pair_side(colourer->pair, node) == SIDE_NEW &&
            colourer->colours[node] == colourer->colours[chosen]) {
            colourer->images[node] = colourer->images[chosen] = literal_of(chosen);
            return true;
        }
    }
    return false;
}

static bool try_view(Colourer *colourer, View view) {
    size_t open_before = colourer->open_count;
    start_colours(colourer, view);
    refine(colourer, view);
    return colourer->open_count < open_before;
}

static bool try_breaking_ties(Colourer *colourer) {
    static const View VIEWS[] = {VIEW_BOTH, VIEW_MATCHED_READERS};
    for (size_t i = 0; i < COUNT_OF(VIEWS); i++)
        if (try_view(colourer, VIEWS[i]) || break_tie(colourer)) {
            drop_settled(colourer);
            return true;
        }
    return false;
}

void match_by_wiring(const Wiring *wiring, Literal *images, bool breaks_ties) {
    static const View VIEWS[] = {VIEW_BOTH, VIEW_SOURCES, VIEW_READERS, VIEW_MATCHED_READERS | VIEW_READERS,
                                 VIEW_MATCHED_READERS};
    size_t count = wiring->pair->nodes.count;
    Colourer colourer = {wiring, wiring->pair, images, NEW(uint64_t, count), .sums = NEW(uint64_t, count)};
    array_append(&colourer.near, wiring->nodes.items, wiring->nodes.count);
    drop_settled(&colourer);
    for (bool has_matched = true; has_matched && colourer.work < WORK_BUDGET;) {
        has_matched = false;
        for (size_t i = 0; i < COUNT_OF(VIEWS) && !has_matched; i++)
            has_matched = try_view(&colourer, VIEWS[i]);
        has_matched = has_matched || (breaks_ties && try_breaking_ties(&colourer));
    }
    array_free(&colourer.near);
    array_free(&colourer.tied);
    free(colourer.colours);
    free(colourer.sums);
}
