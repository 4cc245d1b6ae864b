#include "analysis/net_features.h"

enum { LEVEL_CONNECTION_LIMIT = 4096 };

const char *net_feature_name(NetFeature feature) {
    static const char *const NAMES[NET_FEATURE_COUNT] = {
        BY_LEVEL("fan_in"),         BY_LEVEL("in_flipflop"),     BY_LEVEL("out_flipflop"),
        BY_LEVEL("in_multiplexer"), BY_LEVEL("out_multiplexer"), BY_LEVEL("in_loop"),
        BY_LEVEL("out_loop"),       BY_LEVEL("in_const"),        BY_LEVEL("out_const"),
        "in_nearest_pin",           "out_nearest_pout",          "in_nearest_flipflop",
        "out_nearest_flipflop",     "in_nearest_multiplexer",    "out_nearest_multiplexer"};
    return NAMES[feature];
}

// ---- Walks of a few levels ----

// What one level adds. `returns` are the connections from it back to where the walk began.
typedef struct {
    uint32_t pins, flip_flops, multiplexers, constants, returns;
} LevelCounts;

// Fills NET_LEVELS counts, from the given cells along `links`. Whether a level is within the limit does not
// depend on the order of its cells.
static void walk_levels(const NetGraph *graph, const NetLists *links, const uint32_t *start, size_t count,
                        NetWalk *walk, LevelCounts *levels) {
    if (!walk->stamp) {
        array_resize(&walk->marks, graph->cells.count);
        array_resize(&walk->queue, graph->cells.count + 1);
    }
    uint32_t stamp = ++walk->stamp;
    uint32_t *marks = walk->marks.items;
    uint32_t *queue = walk->queue.items;
    size_t end = 0;
    for (size_t i = 0; i < count; i++) {
        queue[end] = start[i];
        end += marks[start[i]] != stamp;
        marks[start[i]] = stamp;
    }
    for (size_t level = 0, begin = 0; level < NET_LEVELS && begin < end; level++) {
        size_t connections = 0;
        LevelCounts counts = {0};
        for (size_t i = begin; i < end; i++) {
            const GraphCell *cell = &graph->cells.items[queue[i]];
            counts.pins += cell->pins;
            counts.constants += cell->constants;
            counts.flip_flops += cell->kind == GATE_STORAGE;
            counts.multiplexers += cell->kind == GATE_MUX;
            connections += links->first[queue[i] + 1] - links->first[queue[i]];
        }
        size_t level_end = end;
        for (; begin < level_end && connections <= LEVEL_CONNECTION_LIMIT; begin++) {
            for (uint32_t link = links->first[queue[begin]], last = links->first[queue[begin] + 1];
                 link < last; link++) {
                uint32_t next = links->items[link];
                counts.returns += next == start[0];
                queue[end] = next;
                end += marks[next] != stamp;
                marks[next] = stamp;
            }
        }
        begin = level_end;
        levels[level] = counts;
    }
}

void net_walk_free(NetWalk *walk) {
    array_free(&walk->marks);
    array_free(&walk->queue);
}

// ---- What all nets share ----

static void reach(NetFeatures *features, size_t slot, uint32_t cell, unsigned distance, IndexArray *queue) {
    if (distance < features->surroundings[cell].distances[slot]) {
        features->surroundings[cell].distances[slot] = (uint8_t)distance;
        array_push(queue, cell);
    }
}

static void measure_distance(NetFeatures *features, NetFeature feature) {
    const NetGraph *graph = &features->graph;
    size_t slot = feature - NET_TO_INPUT;
    IndexArray queue = {0};
    GateKind wanted = feature >= NET_IN_TO_MULTIPLEXER ? GATE_MUX : GATE_STORAGE;
    for (uint32_t cell = 0; cell < graph->cells.count; cell++) {
        features->surroundings[cell].distances[slot] = NET_FAR;
        if (feature > NET_TO_OUTPUT && graph->cells.items[cell].kind == wanted)
            reach(features, slot, cell, 1, &queue);
    }
    for (uint32_t net = 0; feature <= NET_TO_OUTPUT && net < graph->nets.count; net++) {
        const GraphNet *port = &graph->nets.items[net];
        if (feature == NET_TO_OUTPUT && port->is_output && port->driver != NO_CELL)
            reach(features, slot, port->driver, 1, &queue);
        for (uint32_t i = graph->readers.first[net];
             feature == NET_TO_INPUT && port->is_input && i < graph->readers.first[net + 1]; i++)
            reach(features, slot, graph->readers.items[i], 1, &queue);
    }
    const NetLists *links = slot % 2 ? &graph->before : &graph->after;
    for (size_t i = 0; i < queue.count; i++) {
        uint32_t cell = queue.items[i];
        for (uint32_t link = links->first[cell]; link < links->first[cell + 1]; link++)
            reach(features, slot, links->items[link], features->surroundings[cell].distances[slot] + 1U,
                  &queue);
    }
    array_free(&queue);
}

// Loops close at flip-flops, or else at cells that a topological order cannot place.
static bool *cells_on_bare_loops(const NetGraph *graph) {
    uint32_t *waiting = NEW(uint32_t, graph->cells.count);
    bool *unplaced = NEW(bool, graph->cells.count);
    IndexArray ready = {0};
    for (uint32_t cell = 0; cell < graph->cells.count; cell++) {
        waiting[cell] = graph->cells.items[cell].kind == GATE_STORAGE
                            ? 0
                            : graph->before.first[cell + 1] - graph->before.first[cell];
        unplaced[cell] = waiting[cell] > 0;
        if (!unplaced[cell])
            array_push(&ready, cell);
    }
    while (ready.count) {
        uint32_t cell = array_pop(&ready);
        for (uint32_t link = graph->after.first[cell]; link < graph->after.first[cell + 1]; link++) {
            uint32_t next = graph->after.items[link];
            if (unplaced[next] && --waiting[next] == 0) {
                unplaced[next] = false;
                array_push(&ready, next);
            }
        }
    }
    array_free(&ready);
    free(waiting);
    return unplaced;
}

static void count_loops(NetFeatures *features) {
    const NetGraph *graph = &features->graph;
    bool *on_bare_loop = cells_on_bare_loops(graph);
    NetWalk walk = {0};
    for (uint32_t cell = 0; cell < graph->cells.count; cell++) {
        CellSurroundings *around = &features->surroundings[cell];
        unsigned round_trip = around->distances[NET_IN_TO_FLIP_FLOP - NET_TO_INPUT] +
                              around->distances[NET_OUT_TO_FLIP_FLOP - NET_TO_INPUT] - 2U;
        if (round_trip > NET_LEVELS && !on_bare_loop[cell])
            continue;
        LevelCounts levels[NET_LEVELS] = {0};
        walk_levels(graph, &graph->before, &cell, 1, &walk, levels);
        for (size_t level = 0; level < NET_LEVELS; level++)
            around->loops[level] = (uint16_t)(levels[level].returns + (level ? around->loops[level - 1] : 0));
    }
    net_walk_free(&walk);
    free(on_bare_loop);
}

void net_features_prepare(NetFeatures *features, const Circuit *circuit) {
    net_graph_build(&features->graph, circuit);
    features->surroundings = NEW(CellSurroundings, features->graph.cells.count);
    for (NetFeature feature = NET_TO_INPUT; feature < NET_FEATURE_COUNT; feature++)
        measure_distance(features, feature);
    count_loops(features);
}

void net_features_free(NetFeatures *features) {
    net_graph_free(&features->graph);
    free(features->surroundings);
}

// ---- One net ----

// Side 0 is the input side. The features of the two sides lie next to each other.
static void describe_side(const NetFeatures *features, size_t side, const uint32_t *cells, size_t count,
                          NetWalk *walk, float *row) {
    const NetGraph *graph = &features->graph;
    LevelCounts levels[NET_LEVELS] = {0};
    walk_levels(graph, side ? &graph->after : &graph->before, cells, count, walk, levels);
    LevelCounts total = {0};
    for (size_t level = 0; level < NET_LEVELS; level++) {
        float *at = row + side * NET_LEVELS + level;
        if (!side)
            at[NET_FAN_IN] = (float)(total.pins += levels[level].pins);
        at[NET_IN_FLIP_FLOPS] = (float)(total.flip_flops += levels[level].flip_flops);
        at[NET_IN_MULTIPLEXERS] = (float)(total.multiplexers += levels[level].multiplexers);
        at[NET_IN_CONSTANTS] = (float)(total.constants += levels[level].constants);
        uint32_t loops = 0;
        for (size_t i = 0; i < count; i++)
            loops += features->surroundings[cells[i]].loops[level];
        at[NET_IN_LOOPS] = (float)loops;
    }
    for (size_t slot = side; slot < NET_FEATURE_COUNT - NET_TO_INPUT; slot += 2) {
        unsigned nearest = NET_FAR;
        for (size_t i = 0; i < count; i++)
            nearest = MIN_OF(nearest, features->surroundings[cells[i]].distances[slot]);
        row[NET_TO_INPUT + slot] = (float)nearest;
    }
}

void net_features_of(const NetFeatures *features, uint32_t net, NetWalk *walk, float *row) {
    const GraphNet *subject = &features->graph.nets.items[net];
    const NetLists *readers = &features->graph.readers;
    describe_side(features, 0, &subject->driver, subject->driver != NO_CELL, walk, row);
    describe_side(features, 1, readers->items + readers->first[net],
                  readers->first[net + 1] - readers->first[net], walk, row);
    if (subject->is_input)
        row[NET_TO_INPUT] = 0;
    if (subject->is_output)
        row[NET_TO_OUTPUT] = 0;
}
