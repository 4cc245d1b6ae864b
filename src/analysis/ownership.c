// Post-dominators by Lengauer and Tarjan's algorithm, which stays near linear on deep chains.
//
// The search runs against the edges from one virtual root, which every sink feeds. Inside this file
// vertices go by their number in that search; the root is 0.
#include "analysis/graph.h"

#define UNLINKED UINT32_MAX

typedef struct {
    uint32_t vertex, parent, semi, dominator;
    uint32_t ancestor, best;         // the forest with path compression
    uint32_t bucket, next_in_bucket; // lists that end with 0
} Visited;

typedef struct {
    const Graph *graph;
    bool *is_root;
    uint32_t *number; // by vertex
    Visited *visited; // by number
    uint32_t count;
    IndexArray path;
} Dominators;

// Dead logic hangs from the groups that feed nothing, which do not depend on the order of vertices.
static bool *find_roots(const Graph *graph, const bool *is_sink) {
    bool *is_root = memory_copy(is_sink, graph->count, sizeof *is_sink);
    uint32_t *group_of = NEW(uint32_t, graph->count);
    bool *leads_on = NEW(bool, graph_groups(graph, group_of));
    for (uint32_t vertex = 0; vertex < graph->count; vertex++) {
        Neighbours users = graph_neighbours(graph, vertex, FANOUT);
        leads_on[group_of[vertex]] |= is_sink[vertex];
        for (uint32_t i = 0; i < users.count; i++)
            leads_on[group_of[vertex]] |= group_of[users.items[i]] != group_of[vertex];
    }
    for (uint32_t vertex = 0; vertex < graph->count; vertex++)
        is_root[vertex] |= !leads_on[group_of[vertex]];
    free(leads_on);
    free(group_of);
    return is_root;
}

static void number_vertices(Dominators *search) {
    EdgeArray work = {0}; // a vertex, and the number of the one that it feeds
    for (uint32_t vertex = 0; vertex < search->graph->count; vertex++)
        if (search->is_root[vertex])
            array_push(&work, {vertex, 0});
    search->visited[search->count++].ancestor = UNLINKED;
    while (work.count) {
        Edge step = array_pop(&work);
        if (search->number[step.from])
            continue;
        uint32_t number = search->number[step.from] = search->count++;
        search->visited[number] = (Visited){
            .vertex = step.from, .parent = step.to, .semi = number, .ancestor = UNLINKED, .best = number};
        Neighbours sources = graph_neighbours(search->graph, step.from, FANIN);
        for (uint32_t i = 0; i < sources.count; i++)
            if (!search->number[sources.items[i]])
                array_push(&work, {sources.items[i], number});
    }
    array_free(&work);
}

// The linked ancestor with the lowest semi-dominator.
static uint32_t evaluate(Dominators *search, uint32_t start) {
    Visited *visited = search->visited;
    for (uint32_t at = start; visited[at].ancestor != UNLINKED; at = visited[at].ancestor)
        array_push(&search->path, at);
    while (search->path.count) {
        Visited *below = &visited[array_pop(&search->path)];
        const Visited *above = &visited[below->ancestor];
        if (above->ancestor == UNLINKED)
            continue;
        if (visited[above->best].semi < visited[below->best].semi)
            below->best = above->best;
        below->ancestor = above->ancestor;
    }
    return visited[start].best;
}

static void find_dominators(Dominators *search) {
    Visited *visited = search->visited;
    for (uint32_t number = search->count; --number;) {
        Visited *current = &visited[number];
        Neighbours users = graph_neighbours(search->graph, current->vertex, FANOUT);
        current->semi = search->is_root[current->vertex] ? 0 : current->semi;
        for (uint32_t i = 0; current->semi && i < users.count; i++) {
            uint32_t semi = visited[evaluate(search, search->number[users.items[i]])].semi;
            current->semi = MIN_OF(current->semi, semi);
        }
        current->next_in_bucket = visited[current->semi].bucket;
        visited[current->semi].bucket = number;
        current->ancestor = current->parent;
        for (uint32_t at = visited[current->parent].bucket; at; at = visited[at].next_in_bucket) {
            uint32_t best = evaluate(search, at);
            visited[at].dominator = visited[best].semi < visited[at].semi ? best : current->parent;
        }
        visited[current->parent].bucket = 0;
    }
    for (uint32_t number = 1; number < search->count; number++)
        if (visited[number].dominator != visited[number].semi)
            visited[number].dominator = visited[visited[number].dominator].dominator;
}

// A dominator has a lower number than what it owns, so one pass each way lays the tree out.
static void lay_out(const Dominators *search, Ownership *ownership) {
    for (uint32_t number = search->count; --number;) {
        const Visited *current = &search->visited[number];
        uint32_t owner = current->dominator ? search->visited[current->dominator].vertex : NO_OWNER;
        ownership->owner[current->vertex] = owner;
        ownership->size[current->vertex]++;
        if (owner != NO_OWNER)
            ownership->size[owner] += ownership->size[current->vertex];
    }
    uint32_t *next_free = NEW(uint32_t, search->count);
    for (uint32_t number = 1; number < search->count; number++) {
        const Visited *current = &search->visited[number];
        uint32_t position = next_free[current->dominator];
        next_free[current->dominator] += ownership->size[current->vertex];
        next_free[number] = position + 1;
        ownership->position[current->vertex] = position;
        ownership->order[position] = current->vertex;
    }
    free(next_free);
}

void ownership_init(Ownership *ownership, const Graph *graph, const bool *is_sink) {
    Dominators search = {.graph = graph,
                         .is_root = find_roots(graph, is_sink),
                         .number = NEW(uint32_t, graph->count),
                         .visited = NEW(Visited, (size_t)graph->count + 1)};
    *ownership = (Ownership){NEW(uint32_t, graph->count), NEW(uint32_t, graph->count),
                             NEW(uint32_t, graph->count), NEW(uint32_t, graph->count)};
    number_vertices(&search);
    find_dominators(&search);
    lay_out(&search, ownership);
    free(search.is_root);
    free(search.number);
    free(search.visited);
    array_free(&search.path);
}

void ownership_free(Ownership *ownership) {
    free(ownership->owner);
    free(ownership->order);
    free(ownership->position);
    free(ownership->size);
    *ownership = (Ownership){0};
}
