#include "analysis/compare/wiring.h"

#include "analysis/graph.h"

enum { MOST_PART_WIRES = 1 << 24, LEAVES_AT_ONCE = 64 };
static const uint64_t MOST_SUPPORT_WORK = 1000000000;

void wiring_of_gates(Wiring *wiring, const Pair *pair) {
    *wiring = (Wiring){pair, .first = NEW(uint32_t, pair->nodes.count + 1)};
    for (uint32_t node = 0; node < pair->nodes.count; node++) {
        uint32_t count = 0;
        const Literal *inputs = pair_inputs(pair, node, &count);
        LogicKind kind = pair->nodes.items[node].kind;
        for (uint32_t i = 0; i < count; i++)
            array_push(&wiring->wires, {inputs[i], kind == LOGIC_AND || kind == LOGIC_XOR ? 0 : i + 1});
        wiring->first[node + 1] = (uint32_t)wiring->wires.count;
        array_push(&wiring->nodes, node);
    }
}

// Adds the edges from up to LEAVES_AT_ONCE parts of one side. `masks` is zero before and after.
static void add_support(const Pair *pair, const uint32_t *leaves, size_t count, uint64_t *masks,
                        EdgeArray *edges) {
    Side side = pair_side(pair, leaves[0]);
    uint32_t end = side == SIDE_OLD ? pair->first[SIDE_NEW] : (uint32_t)pair->nodes.count;
    for (size_t i = 0; i < count; i++)
        masks[leaves[i]] = 1ULL << i;
    for (uint32_t node = leaves[0]; node < end; node++) {
        const Literal *fanins = pair->nodes.items[node].fanins;
        masks[node] |=
            masks[literal_node(fanins[0])] | masks[literal_node(fanins[1])] | masks[literal_node(fanins[2])];
    }
    for (size_t i = 0; i < pair->members.count; i++) {
        uint32_t pin_count = 0;
        const Literal *pins = pair_inputs(pair, pair->members.items[i], &pin_count);
        uint64_t mask = 0;
        for (uint32_t pin = 0; pin < pin_count; pin++)
            mask |= masks[literal_node(pins[pin])];
        for (; mask; mask &= mask - 1)
            array_push(edges, {leaves[__builtin_ctzll(mask)], pair->members.items[i]});
    }
    memset(masks + leaves[0], 0, (end - leaves[0]) * sizeof *masks);
}

void wiring_of_parts(Wiring *wiring, const Pair *pair) {
    *wiring = (Wiring){pair, .first = NEW(uint32_t, pair->nodes.count + 1)};
    const IndexArray *members = &pair->members;
    if (members->count / LEAVES_AT_ONCE * pair->nodes.count > MOST_SUPPORT_WORK)
        return;
    uint64_t *masks = NEW(uint64_t, pair->nodes.count);
    EdgeArray edges = {0};
    for (size_t first = 0, end = 0; first < members->count && edges.count <= MOST_PART_WIRES; first = end) {
        while (end < MIN_OF(members->count, first + LEAVES_AT_ONCE) &&
               pair_side(pair, members->items[end]) == pair_side(pair, members->items[first]))
            end++;
        add_support(pair, members->items + first, end - first, masks, &edges);
    }
    if (edges.count <= MOST_PART_WIRES) {
        Graph graph;
        graph_init(&graph, (uint32_t)pair->nodes.count, edges.items, edges.count);
        for (uint32_t node = 0; node < pair->nodes.count; node++) {
            Neighbours support = graph_neighbours(&graph, node, FANIN);
            for (uint32_t i = 0; i < support.count; i++)
                array_push(&wiring->wires, {literal_of(support.items[i]), support.items[i] == node});
            wiring->first[node + 1] = (uint32_t)wiring->wires.count;
        }
        graph_free(&graph);
        array_append(&wiring->nodes, members->items, members->count);
    }
    array_free(&edges);
    free(masks);
}

void wiring_free(Wiring *wiring) {
    free(wiring->first);
    array_free(&wiring->wires);
    array_free(&wiring->nodes);
}

// ---- Common neighbours ----

enum { LARGEST_CROWD = 256 }; // a neighbour that more open parts share, such as the clock, tells nothing

typedef struct {
    uint64_t neighbour; // its image and direction
    uint32_t node;
} Tie;

typedef ARRAY(Tie) Ties;

typedef struct {
    uint32_t nodes[SIDES];
    double weight;
} Likeness;

typedef struct {
    double weight;
    uint32_t partner; // 0 after a draw
} Best;

static int compare_ties(const void *left, const void *right) {
    const Tie *a = left;
    const Tie *b = right;
    return a->neighbour != b->neighbour ? COMPARE(a->neighbour, b->neighbour) : COMPARE(a->node, b->node);
}

static Ties gather_ties(const Wiring *wiring, const Literal *images) {
    Ties ties = {0};
    for (size_t i = 0; i < wiring->nodes.count; i++) {
        uint32_t reader = wiring->nodes.items[i];
        for (uint32_t wire = wiring->first[reader]; wire < wiring->first[reader + 1]; wire++) {
            uint32_t source = literal_node(wiring->wires.items[wire].literal);
            if (images[reader] == UNMATCHED && images[source] != UNMATCHED)
                array_push(&ties, {map_pair(FANIN, images[source]), reader});
            else if (images[reader] != UNMATCHED && images[source] == UNMATCHED)
                array_push(&ties, {map_pair(FANOUT, images[reader]), source});
        }
    }
    array_sort(&ties, compare_ties);
    return ties;
}

typedef struct {
    ARRAY(Likeness) list;
    Map by_nodes;
    double *totals; // by old node: the weight of all its ties
} Likenesses;

// The ties are those of one neighbour, the old ones first. The fewer share it, the more it counts.
static void add_crowd(Likenesses *likenesses, const Pair *pair, const Tie *ties, size_t count) {
    size_t old_count = 0;
    while (old_count < count && pair_side(pair, ties[old_count].node) == SIDE_OLD)
        likenesses->totals[ties[old_count++].node] += 1.0 / (double)count;
    for (size_t a = 0; a < old_count; a++)
        for (size_t b = old_count; b < count; b++) {
            const PairPart *old_part = &pair->parts.items[ties[a].node];
            const PairPart *new_part = &pair->parts.items[ties[b].node];
            bool is_same_bit = old_part->detail == new_part->detail;
            if (old_part->label != new_part->label || (!is_same_bit && old_part->kind == PART_OUTPUT))
                continue;
            uint32_t place = map_intern(&likenesses->by_nodes, map_pair(ties[a].node, ties[b].node),
                                        (uint32_t)likenesses->list.count);
            if (place == likenesses->list.count)
                array_push(&likenesses->list,
                           {{ties[a].node, ties[b].node}, is_same_bit ? 1.0 / LARGEST_CROWD : 0});
            likenesses->list.items[place].weight += 1.0 / (double)count;
        }
}

void match_by_neighbours(const Wiring *wiring, Literal *images) {
    const Pair *pair = wiring->pair;
    Ties ties = gather_ties(wiring, images);
    Likenesses likenesses = {.totals = NEW(double, pair->nodes.count)};
    for (size_t first = 0, end = 0; first < ties.count && likenesses.list.count < MOST_PART_WIRES;
         first = end) {
        while (end < ties.count && ties.items[end].neighbour == ties.items[first].neighbour)
            end++;
        if (end - first <= LARGEST_CROWD)
            add_crowd(&likenesses, pair, ties.items + first, end - first);
    }
    Best *best = NEW(Best, pair->nodes.count);
    for (const Likeness *like = likenesses.list.items; like < likenesses.list.items + likenesses.list.count;
         like++)
        for (Side side = SIDE_OLD; side < SIDES; side++) {
            Best *own = &best[like->nodes[side]];
            if (like->weight >= own->weight)
                *own = (Best){like->weight, like->weight > own->weight ? like->nodes[!side] : 0};
        }
    for (uint32_t node = 1; node < pair->first[SIDE_NEW]; node++)
        if (best[node].partner && best[best[node].partner].partner == node &&
            2 * best[node].weight >= likenesses.totals[node])
            images[node] = images[best[node].partner] = literal_of(node);
    free(best);
    free(likenesses.totals);
    array_free(&likenesses.list);
    map_free(&likenesses.by_nodes);
    array_free(&ties);
}
