// A directed graph over any numbered things (word nodes, gates, bits), and the walks that detectors share.
#pragma once

#include "base/array.h"

typedef struct {
    uint32_t from, to; // `from` feeds `to`
} Edge;

typedef ARRAY(Edge) EdgeArray;

typedef enum { FANIN, FANOUT } Direction;

typedef struct {
    uint32_t count;
    uint32_t *starts[2], *neighbours[2]; // by Direction
} Graph;

typedef struct {
    const uint32_t *items;
    uint32_t count;
} Neighbours;

// Neighbours keep the order of the edges, repeats included.
void graph_init(Graph *graph, uint32_t count, const Edge *edges, size_t edge_count);
void graph_free(Graph *graph);

static inline Neighbours graph_neighbours(const Graph *graph, uint32_t vertex, Direction direction) {
    const uint32_t *starts = graph->starts[direction];
    return (Neighbours){graph->neighbours[direction] + starts[vertex], starts[vertex + 1] - starts[vertex]};
}

// Sets `reached` for all that the vertices already set in it lead to.
void graph_reach(const Graph *graph, Direction direction, bool *reached);

// Numbers the strongly connected groups so that edges never lead to a lower number; returns how many there
// are.
uint32_t graph_groups(const Graph *graph, uint32_t *group_of);

// A set of vertices that can be emptied at no cost, for many small walks over one large graph.
typedef struct {
    IndexArray members;  // in the order in which they were added
    uint32_t *positions; // by vertex; valid only where `members` agrees
} VertexSet;

void vertex_set_init(VertexSet *set, uint32_t vertex_count);
void vertex_set_free(VertexSet *set);

static inline bool vertex_set_has(const VertexSet *set, uint32_t vertex) {
    return set->positions[vertex] < set->members.count &&
           set->members.items[set->positions[vertex]] == vertex;
}

// False if it was there already.
static inline bool vertex_set_add(VertexSet *set, uint32_t vertex) {
    if (vertex_set_has(set, vertex))
        return false;
    set->positions[vertex] = (uint32_t)set->members.count;
    array_push(&set->members, vertex);
    return true;
}

static inline void vertex_set_clear(VertexSet *set) {
    set->members.count = 0;
}

// Who needs whom: a vertex is owned by the nearest one through which all its paths to the sinks pass (its
// post-dominator). What a vertex owns, directly or not, is the logic that would be dead without it, feedback
// loops such as counters included. Vertices that reach no sink are rooted at the ends of their own paths.
typedef struct {
    uint32_t *owner;    // NO_OWNER if there is no such vertex
    uint32_t *order;    // all vertices, each followed at once by all that it owns
    uint32_t *position; // in `order`
    uint32_t *size;     // of that run, the vertex itself included
} Ownership;

#define NO_OWNER UINT32_MAX

void ownership_init(Ownership *ownership, const Graph *graph, const bool *is_sink);
void ownership_free(Ownership *ownership);

static inline bool ownership_holds(const Ownership *ownership, uint32_t owner, uint32_t vertex) {
    return ownership->position[vertex] - ownership->position[owner] < ownership->size[owner];
}
