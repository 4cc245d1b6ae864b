// One breadth-first search from all sources at once. Each vertex belongs to the source that reached it first,
// and where two territories touch, their sources are united.
#include "analysis/spread.h"

enum {
    HUB_DEGREE = 16, // paths do not pass through a vertex with more neighbours
    HUB_RADIUS = 3,
    VERTICES_PER_SOURCE = 96,
};

typedef struct {
    uint8_t parents[SPREAD_MOST_SOURCES];
    uint32_t count;
} Clusters;

static uint8_t cluster_of(Clusters *clusters, uint8_t source) {
    while (clusters->parents[source] != source)
        source = clusters->parents[source] = clusters->parents[clusters->parents[source]];
    return source;
}

static void unite(Clusters *clusters, uint8_t a, uint8_t b) {
    a = cluster_of(clusters, a);
    b = cluster_of(clusters, b);
    clusters->parents[a] = b;
    clusters->count -= a != b;
}

void spread_search_init(SpreadSearch *search, uint32_t vertex_count) {
    *search = (SpreadSearch){0};
    vertex_set_init(&search->reached, vertex_count);
}

void spread_search_free(SpreadSearch *search) {
    vertex_set_free(&search->reached);
    array_free(&search->sources);
    array_free(&search->distances);
}

static bool is_hub(const Graph *graph, uint32_t vertex) {
    return graph_neighbours(graph, vertex, FANIN).count + graph_neighbours(graph, vertex, FANOUT).count >
           HUB_DEGREE;
}

static bool reach(SpreadSearch *search, uint32_t vertex, uint8_t source, uint32_t distance) {
    if (!vertex_set_add(&search->reached, vertex))
        return false;
    array_push(&search->sources, source);
    array_push(&search->distances, (uint8_t)distance);
    return true;
}

static void count_members(Clusters *clusters, Spread *spread) {
    uint32_t sizes[SPREAD_MOST_SOURCES] = {0};
    for (uint32_t source = 0; source < spread->sources; source++)
        sizes[cluster_of(clusters, (uint8_t)source)]++;
    for (uint32_t source = 0; source < spread->sources; source++) {
        spread->largest = MAX_OF(spread->largest, sizes[source]);
        spread->alone += sizes[source] == 1;
    }
}

// A source that is a hub is left by its first few edges only.
static void expand(SpreadSearch *search, const Graph *graph, const VertexSet *barred, size_t position,
                   Clusters *plain, Clusters *with_hubs) {
    uint32_t vertex = search->reached.members.items[position], distance = search->distances.items[position];
    uint8_t source = search->sources.items[position];
    if (distance && is_hub(graph, vertex))
        return;
    for (Direction direction = FANIN; direction <= FANOUT; direction++) {
        Neighbours near = graph_neighbours(graph, vertex, direction);
        for (uint32_t i = 0; i < MIN_OF(near.count, 2 * HUB_DEGREE); i++) {
            uint32_t next = near.items[i];
            if (vertex_set_has(barred, next) || reach(search, next, source, distance + 1))
                continue;
            uint32_t met = search->reached.positions[next];
            if (search->sources.items[met] == source)
                continue;
            if (!search->distances.items[met] || !is_hub(graph, next))
                unite(plain, source, search->sources.items[met]);
            if (distance < HUB_RADIUS)
                unite(with_hubs, source, search->sources.items[met]);
        }
    }
}

Spread spread_measure(SpreadSearch *search, const Graph *graph, Neighbours sources, const VertexSet *barred,
                      uint32_t radius) {
    vertex_set_clear(&search->reached);
    search->sources.count = search->distances.count = 0;
    Clusters plain = {0};
    for (uint32_t i = 0; i < sources.count && plain.count < SPREAD_MOST_SOURCES; i++) {
        plain.parents[plain.count] = (uint8_t)plain.count;
        plain.count += reach(search, sources.items[i], (uint8_t)plain.count, 0);
    }
    Clusters with_hubs = plain;
    Spread spread = {.sources = plain.count};
    size_t position = 0, budget = (size_t)spread.sources * VERTICES_PER_SOURCE;
    for (uint32_t distance = 0; distance < SPREAD_MOST_RADIUS; distance++) {
        for (size_t end = MIN_OF(search->reached.members.count, budget); distance < radius && position < end;
             position++)
            expand(search, graph, barred, position, &plain, &with_hubs);
        spread.clusters[distance] = plain.count;
    }
    spread.hub_clusters = with_hubs.count;
    count_members(&plain, &spread);
    return spread;
}

uint8_t spread_distance(const SpreadSearch *search, uint32_t vertex) {
    return vertex_set_has(&search->reached, vertex)
               ? search->distances.items[search->reached.positions[vertex]]
               : UINT8_MAX;
}
