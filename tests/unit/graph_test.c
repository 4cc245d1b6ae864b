// Groups and ownership, against their definitions, on seeded random graphs.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/graph.h"
#include "base/random.h"

enum { VERTICES = 24, ROUNDS = 200 };

// Whether `from` reaches a vertex of `targets` without passing `avoided`.
static bool reaches(const EdgeArray *edges, uint32_t from, const bool *targets, uint32_t avoided) {
    bool seen[VERTICES] = {0};
    seen[from] = true;
    for (int pass = 0; pass < VERTICES; pass++)
        for (size_t i = 0; i < edges->count; i++)
            seen[edges->items[i].to] |= seen[edges->items[i].from] && edges->items[i].to != avoided;
    for (uint32_t vertex = 0; vertex < VERTICES; vertex++)
        if (seen[vertex] && targets[vertex])
            return true;
    return false;
}

static bool leads_to(const EdgeArray *edges, uint32_t from, uint32_t to) {
    bool targets[VERTICES] = {0};
    targets[to] = true;
    return reaches(edges, from, targets, VERTICES);
}

static EdgeArray random_edges(uint64_t seed, Graph *graph) {
    Random random = random_stream(seed, 0);
    EdgeArray edges = {0};
    for (uint32_t left = random_between(&random, VERTICES, 2 * VERTICES); left; left--) {
        uint32_t from = random_below(&random, VERTICES);
        array_push(&edges, {from, random_below(&random, VERTICES)});
    }
    graph_init(graph, VERTICES, edges.items, edges.count);
    return edges;
}

static void groups_are_mutually_reachable_and_ordered(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < ROUNDS / 4; seed++) {
        Graph graph;
        EdgeArray edges = random_edges(seed, &graph);
        uint32_t group_of[VERTICES];
        graph_groups(&graph, group_of);
        for (uint32_t a = 0; a < VERTICES; a++)
            for (uint32_t b = 0; b < a; b++)
                assert_int_equal(group_of[a] == group_of[b],
                                 leads_to(&edges, a, b) && leads_to(&edges, b, a));
        for (size_t i = 0; i < edges.count; i++)
            assert_true(group_of[edges.items[i].from] <= group_of[edges.items[i].to]);
        graph_free(&graph);
        array_free(&edges);
    }
}

// The sinks, and the vertices from which every path can come back and none meets a sink.
static void find_ends(const EdgeArray *edges, const bool *is_sink, bool *is_end) {
    for (uint32_t a = 0; a < VERTICES; a++) {
        is_end[a] = !reaches(edges, a, is_sink, VERTICES);
        for (uint32_t b = 0; is_end[a] && b < VERTICES; b++)
            is_end[a] = !leads_to(edges, a, b) || leads_to(edges, b, a);
        is_end[a] |= is_sink[a];
    }
}

static void a_vertex_owns_what_is_dead_without_it(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        Graph graph;
        EdgeArray edges = random_edges(seed, &graph);
        const bool is_sink[VERTICES] = {true, true};
        bool is_end[VERTICES];
        find_ends(&edges, is_sink, is_end);
        Ownership ownership;
        ownership_init(&ownership, &graph, is_sink);
        for (uint32_t owner = 0; owner < VERTICES; owner++)
            for (uint32_t vertex = 0; vertex < VERTICES; vertex++)
                assert_int_equal(ownership_holds(&ownership, owner, vertex),
                                 vertex == owner || !reaches(&edges, vertex, is_end, owner));
        ownership_free(&ownership);
        graph_free(&graph);
        array_free(&edges);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(groups_are_mutually_reachable_and_ordered),
                                       cmocka_unit_test(a_vertex_owns_what_is_dead_without_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
