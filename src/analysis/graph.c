#include "analysis/graph.h"

#include <string.h>

static void index_edges(Graph *graph, Direction direction, const Edge *edges, size_t edge_count) {
    uint32_t *starts = NEW(uint32_t, (size_t)graph->count + 2);
    uint32_t *neighbours = NEW(uint32_t, edge_count);
    for (size_t i = 0; i < edge_count; i++)
        starts[(direction == FANOUT ? edges[i].from : edges[i].to) + 2]++;
    for (uint32_t vertex = 0; vertex < graph->count; vertex++)
        starts[vertex + 2] += starts[vertex + 1];
    for (size_t i = 0; i < edge_count; i++) {
        Edge edge = direction == FANOUT ? edges[i] : (Edge){edges[i].to, edges[i].from};
        neighbours[starts[edge.from + 1]++] = edge.to;
    }
    graph->starts[direction] = starts;
    graph->neighbours[direction] = neighbours;
}

void graph_init(Graph *graph, uint32_t count, const Edge *edges, size_t edge_count) {
    graph->count = count;
    index_edges(graph, FANIN, edges, edge_count);
    index_edges(graph, FANOUT, edges, edge_count);
}

void graph_free(Graph *graph) {
    for (Direction direction = FANIN; direction <= FANOUT; direction++) {
        free(graph->starts[direction]);
        free(graph->neighbours[direction]);
    }
    *graph = (Graph){0};
}

void graph_reach(const Graph *graph, Direction direction, bool *reached) {
    IndexArray work = {0};
    for (uint32_t vertex = 0; vertex < graph->count; vertex++)
        if (reached[vertex])
            array_push(&work, vertex);
    while (work.count) {
        Neighbours next = graph_neighbours(graph, array_pop(&work), direction);
        for (uint32_t i = 0; i < next.count; i++) {
            if (!reached[next.items[i]])
                array_push(&work, next.items[i]);
            reached[next.items[i]] = true;
        }
    }
    array_free(&work);
}

// Tarjan's algorithm, walking against the edges so that sources are numbered first.
typedef struct {
    uint32_t vertex, next, entered;
} GroupVisit;

typedef struct {
    const Graph *graph;
    uint32_t *group_of;
    uint32_t *lowest; // 0 before the visit, UINT32_MAX once the group is known
    uint32_t entered, groups;
    IndexArray waiting;
    ARRAY(GroupVisit) path;
} GroupSearch;

static void enter(GroupSearch *search, uint32_t vertex) {
    search->lowest[vertex] = ++search->entered;
    array_push(&search->waiting, vertex);
    array_push(&search->path, {vertex, 0, search->entered});
}

static void leave(GroupSearch *search, GroupVisit visit) {
    if (search->lowest[visit.vertex] != visit.entered)
        return;
    while (search->lowest[visit.vertex] != UINT32_MAX) {
        uint32_t member = array_pop(&search->waiting);
        search->lowest[member] = UINT32_MAX;
        search->group_of[member] = search->groups;
    }
    search->groups++;
}

uint32_t graph_groups(const Graph *graph, uint32_t *group_of) {
    GroupSearch search = {.graph = graph, .lowest = NEW(uint32_t, graph->count)};
    search.group_of = group_of;
    for (uint32_t root = 0; root < graph->count; root++) {
        if (!search.lowest[root])
            enter(&search, root);
        while (search.path.count) {
            GroupVisit *visit = &array_last(&search.path);
            Neighbours sources = graph_neighbours(graph, visit->vertex, FANIN);
            if (visit->next == sources.count) {
                leave(&search, array_pop(&search.path));
            } else if (!search.lowest[sources.items[visit->next]]) {
                enter(&search, sources.items[visit->next]);
            } else {
                uint32_t lowest = search.lowest[sources.items[visit->next++]];
                search.lowest[visit->vertex] = MIN_OF(search.lowest[visit->vertex], lowest);
            }
        }
    }
    free(search.lowest);
    array_free(&search.waiting);
    array_free(&search.path);
    return search.groups;
}

void vertex_set_init(VertexSet *set, uint32_t vertex_count) {
    *set = (VertexSet){.positions = NEW(uint32_t, vertex_count)};
}

void vertex_set_free(VertexSet *set) {
    array_free(&set->members);
    free(set->positions);
    set->positions = NULL;
}
