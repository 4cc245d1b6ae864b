// Gates can be added to a netlist that change no value: their trigger cannot hold, their effect is masked, or
// nothing reads them. Rewriting also leaves gates that the old design lacks, but those read what the old
// gates in their place read. So the sign of an addition is a patch of gates that gathers several foreign
// signals.
#include "analysis/compare/comparison.h"
#include "analysis/graph.h"

enum {
    FEWEST_FOREIGN_TAPS = 6,
    MOST_TRACKED_TAPS = 64,
    LARGEST_PATCH = 256,
    NEAR_GATES = 256,
    NEAR_GATES_PER_PATCH_GATE = 4
};

typedef struct {
    Comparison *comparison;
    const Pair *pair;
    const Literal *images;
    bool *has_lost_reader; // by old node: a gate read it that the new design lacks
    VertexSet patch;       // gates without an old value, and the signals that they tap
    VertexSet near;
    uint64_t *foreign_taps; // by node of the patch: a bit for each that it depends on
} Finder;

// It has no old value, or is constant.
static bool is_patch_gate(const Finder *finder, uint32_t node) {
    return pair_is_gate(finder->pair, node) &&
           (finder->images[node] == UNMATCHED || finder->images[node] <= LITERAL_TRUE);
}

static uint32_t old_node_of(const Finder *finder, uint32_t node) {
    return finder->images[node] == UNMATCHED ? node : literal_node(finder->images[node]);
}

static void add_fanins(const Finder *finder, VertexSet *set, uint32_t node) {
    const LogicNode *gate = &finder->pair->nodes.items[node];
    for (uint32_t i = 0; i < logic_fanin_count(gate); i++)
        vertex_set_add(set, literal_node(gate->fanins[i]));
}

static bool may_be_foreign(const Finder *finder, uint32_t node) {
    return !is_patch_gate(finder, node) && !finder->has_lost_reader[old_node_of(finder, node)];
}

// Gathers the patch below a gate. False if it is too large, or too plainly a rewrite.
static bool gather_patch(Finder *finder, uint32_t root) {
    const IndexArray *members = &finder->patch.members;
    vertex_set_clear(&finder->patch);
    add_fanins(finder, &finder->patch, root);
    size_t suspects = 0;
    for (size_t next = 0; next < members->count && next < LARGEST_PATCH; next++) {
        suspects += may_be_foreign(finder, members->items[next]);
        if (is_patch_gate(finder, members->items[next]))
            add_fanins(finder, &finder->patch, members->items[next]);
    }
    return suspects >= FEWEST_FOREIGN_TAPS && members->count <= LARGEST_PATCH;
}

static void gather_near_gates(Finder *finder, uint32_t root) {
    const IndexArray *members = &finder->near.members;
    size_t most = NEAR_GATES + NEAR_GATES_PER_PATCH_GATE * finder->patch.members.count;
    vertex_set_clear(&finder->near);
    if (finder->images[root] != UNMATCHED)
        vertex_set_add(&finder->near, old_node_of(finder, root));
    for (size_t next = 0; next < members->count && members->count < most; next++) {
        vertex_set_add(&finder->near, old_node_of(finder, members->items[next]));
        add_fanins(finder, &finder->near, members->items[next]);
    }
}

// The gate of the patch that joins the foreign taps, or 0. Sorts the patch.
static uint32_t find_joint(Finder *finder) {
    IndexArray *members = &finder->patch.members;
    indices_sort_unique(members);
    uint32_t taps = 0;
    uint32_t joint = 0;
    int most = FEWEST_FOREIGN_TAPS - 1;
    for (const uint32_t *node = members->items; node < members->items + members->count; node++) {
        const LogicNode *gate = &finder->pair->nodes.items[*node];
        bool is_foreign =
            may_be_foreign(finder, *node) && !vertex_set_has(&finder->near, old_node_of(finder, *node));
        uint64_t *own = &finder->foreign_taps[*node];
        *own = is_foreign ? 1ULL << taps++ % MOST_TRACKED_TAPS : 0;
        bool narrows_joint = false;
        for (uint32_t i = 0; i < logic_fanin_count(gate) && is_patch_gate(finder, *node); i++) {
            *own |= finder->foreign_taps[literal_node(gate->fanins[i])];
            narrows_joint |= joint && gate->kind == LOGIC_AND && gate->fanins[i] == literal_of(joint);
        }
        if (__builtin_popcountll(*own) > most || narrows_joint) {
            most = MAX_OF(most, __builtin_popcountll(*own));
            joint = *node;
        }
    }
    return joint;
}

static void mark_if_it_reads(const Finder *finder, uint32_t node, uint32_t joint) {
    const LogicNode *gate = &finder->pair->nodes.items[node];
    for (uint32_t i = 0; i < logic_fanin_count(gate); i++)
        finder->comparison->is_new[node] |= literal_node(gate->fanins[i]) == joint;
}

// Marks the joint with its part of the patch, and its readers.
static void examine(Finder *finder, uint32_t root) {
    if (!gather_patch(finder, root))
        return;
    gather_near_gates(finder, root);
    uint32_t joint = find_joint(finder);
    if (!joint)
        return;
    const IndexArray *members = &finder->patch.members;
    mark_if_it_reads(finder, root, joint);
    for (size_t i = 0; i < members->count; i++)
        mark_if_it_reads(finder, members->items[i], joint);
    vertex_set_clear(&finder->patch);
    vertex_set_add(&finder->patch, joint);
    for (size_t next = 0; next < members->count; next++)
        if (is_patch_gate(finder, members->items[next])) {
            finder->comparison->is_new[members->items[next]] = true;
            add_fanins(finder, &finder->patch, members->items[next]);
        }
}

// By node: the outputs of a netlist's gates that nothing reads.
static bool *find_dead_ends(const Comparison *comparison) {
    const Pair *pair = &comparison->pair;
    const Logic *logic = pair->logics[SIDE_NEW];
    bool *is_dead = NEW(bool, pair->nodes.count);
    for (const Pin *pin = logic->circuit->pins.items;
         pin < logic->circuit->pins.items + logic->circuit->pins.count; pin++)
        if (pin->is_output && pin->node)
            is_dead[comparison_node(comparison, *logic_bits(logic, pin->node))] = true;
    for (uint32_t node = pair->first[SIDE_NEW]; node < pair->nodes.count; node++) {
        uint32_t count = 0;
        const Literal *inputs = pair_inputs(pair, node, &count);
        for (uint32_t i = 0; i < count; i++)
            is_dead[literal_node(inputs[i])] = false;
    }
    return is_dead;
}

// A lost gate that feeds a kept one was only the inside of a cell, and explains nothing.
static void note_lost_readers(Finder *finder) {
    const Pair *pair = finder->pair;
    bool *feeds_kept_gate = NEW(bool, pair->first[SIDE_NEW]);
    for (uint32_t node = pair->first[SIDE_NEW]; node-- > 0;) {
        const LogicNode *gate = &pair->nodes.items[node];
        for (uint32_t i = 0; i < logic_fanin_count(gate); i++)
            if (!is_patch_gate(finder, node))
                feeds_kept_gate[literal_node(gate->fanins[i])] = true;
            else if (!feeds_kept_gate[node] || finder->images[node] != UNMATCHED)
                finder->has_lost_reader[old_node_of(finder, literal_node(gate->fanins[i]))] = true;
    }
    free(feeds_kept_gate);
}

void comparison_mark_idle_logic(Comparison *comparison) {
    const Pair *pair = &comparison->pair;
    uint32_t count = (uint32_t)pair->nodes.count;
    Finder finder = {comparison, pair, comparison->proof.images, NEW(bool, count),
                     .foreign_taps = NEW(uint64_t, count)};
    vertex_set_init(&finder.patch, count);
    vertex_set_init(&finder.near, count);
    note_lost_readers(&finder);
    bool *is_dead = find_dead_ends(comparison);
    for (uint32_t node = pair->first[SIDE_NEW]; node < count; node++)
        if (pair_is_gate(pair, node) && (!is_patch_gate(&finder, node) || is_dead[node]))
            examine(&finder, node);
    free(is_dead);
    free(finder.has_lost_reader);
    free(finder.foreign_taps);
    vertex_set_free(&finder.patch);
    vertex_set_free(&finder.near);
}
