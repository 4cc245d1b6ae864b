// The simplifier keeps every function, and the skeleton is the same however the logic is spelled.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/simplify.h"
#include "analysis/skeleton.h"
#include "analysis/spread.h"
#include "lab/netlist_mutate.h"

enum { INPUTS = 6, FIRST_INPUT = 2 };

typedef struct {
    Workspace workspace;
    Netlist netlist;
    Circuit circuit;
    Logic logic;
    Controls controls;
} Bench;

static void add_port(Bench *bench, const char *name, PortDirection direction, const Net *nets,
                     uint32_t width) {
    Netlist *netlist = &bench->netlist;
    array_push(&netlist->ports,
               (NetlistPort){names_intern_string(&bench->workspace.names, name), direction,
                             (int32_t)width - 1, 0, (uint32_t)netlist->port_bits.count, width});
    array_append(&netlist->port_bits, nets, width);
}

static void bench_start(Bench *bench) {
    *bench = (Bench){0};
    Net nets[FIRST_INPUT + INPUTS];
    for (size_t i = 0; i < COUNT_OF(nets); i++)
        nets[i] = netlist_new_net(&bench->netlist);
    add_port(bench, "a", PORT_INPUT, nets + FIRST_INPUT, INPUTS);
}

static void bench_finish(Bench *bench, Net output) {
    add_port(bench, "y", PORT_OUTPUT, &output, 1);
    CellLibrary *library = cell_library_new(&bench->workspace);
    netlist_to_circuit(&bench->netlist, &bench->workspace, library, &bench->circuit);
    cell_library_free(library);
    assert_true(logic_derive(&bench->logic, &bench->circuit, &bench->workspace));
    controls_find(&bench->controls, &bench->logic);
}

static void bench_free(Bench *bench) {
    controls_free(&bench->controls);
    logic_free(&bench->logic);
    circuit_free(&bench->circuit);
    netlist_free(&bench->netlist);
    workspace_free(&bench->workspace);
}

static uint64_t table_of(const uint64_t *tables, Literal literal) {
    return tables[literal_node(literal)] ^ -(uint64_t)literal_is_inverted(literal);
}

static uint64_t evaluate(const uint64_t *tables, const LogicNode *node) {
    uint64_t a = table_of(tables, node->fanins[0]), b = table_of(tables, node->fanins[1]);
    if (node->kind == LOGIC_MUX)
        return (~a & b) | (a & table_of(tables, node->fanins[2]));
    return node->kind == LOGIC_AND ? a & b : a ^ b;
}

// Returns how many nodes got another form.
static size_t check_simplified(const Logic *logic, const Simplified *plain) {
    uint64_t *tables = NEW(uint64_t, logic->node_count);
    size_t changed = 0;
    for (uint32_t node = 1; node < logic->first_free; node++)
        for (uint32_t row = 0; row < 64; row++)
            tables[node] |= (uint64_t)(row >> (node - 1) & 1) << row;
    for (uint32_t node = logic->first_gate; node < logic->node_count; node++) {
        tables[node] = evaluate(tables, &logic->nodes[node]);
        assert_int_equal(table_of(tables, plain->equals[node]), tables[node]);
        assert_int_equal(evaluate(tables, &plain->forms[node]) ^ -(uint64_t)plain->is_inverted[node],
                         tables[node]);
        changed +=
            plain->equals[node] != literal_of(node) || plain->forms[node].kind != logic->nodes[node].kind;
    }
    free(tables);
    return changed;
}

static void forms_keep_their_function(void **state) {
    (void)state;
    size_t changed = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        Random random = random_stream(seed, 0);
        Bench bench;
        bench_start(&bench);
        Net last = FIRST_INPUT + INPUTS - 1;
        for (int i = 0; i < 30; i++) {
            Primitive kind = random_between(&random, PRIMITIVE_AND, PRIMITIVE_XNOR);
            Net a = random_between(&random, FIRST_INPUT, last);
            last = netlist_binary(&bench.netlist, kind, a, random_between(&random, FIRST_INPUT, last));
        }
        netlist_rewrite(&bench.netlist, 30, false, &random);
        bench_finish(&bench, last);
        Simplified plain;
        simplify_logic(&plain, &bench.logic, &bench.controls);
        changed += check_simplified(&bench.logic, &plain);
        simplified_free(&plain);
        bench_free(&bench);
    }
    assert_true(changed > 1000);
}

// y = a5 ^ (a0 & ... & a4), with one gate rewritten
static void spelling_leaves_the_skeleton_alone(void **state) {
    (void)state;
    int same = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        Random random = random_stream(seed, 1);
        Bench bench;
        bench_start(&bench);
        Net match = netlist_add(&bench.netlist, PRIMITIVE_AND, (Net[]){2, 3, 4, 5, 6}, 5);
        Net output = netlist_binary(&bench.netlist, PRIMITIVE_XOR, match, 7);
        netlist_rewrite(&bench.netlist, 1, false, &random);
        bench_finish(&bench, output);
        Skeleton skeleton;
        skeleton_build(&skeleton, &bench.logic, &bench.controls);
        same += skeleton.count == INPUTS + 2 && skeleton_fanins(&skeleton, INPUTS).count == 5 &&
                skeleton.vertices[INPUTS].kind == VERTEX_AND &&
                skeleton.vertices[INPUTS + 1].kind == VERTEX_XOR;
        skeleton_free(&skeleton);
        bench_free(&bench);
    }
    assert_in_range(same, 90, 100);
}

static void spread_counts_clusters_by_distance(void **state) {
    (void)state;
    enum { PATH = 30, JOINT = PATH };
    const uint32_t sources[] = {0, 2, 8, 29};
    EdgeArray edges = {0};
    for (uint32_t vertex = 1; vertex < PATH; vertex++)
        array_push(&edges, (Edge){vertex - 1, vertex});
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        array_push(&edges, (Edge){sources[i], JOINT});
    Graph graph;
    VertexSet barred;
    SpreadSearch search;
    graph_init(&graph, PATH + 1, edges.items, edges.count);
    vertex_set_init(&barred, PATH + 1);
    spread_search_init(&search, PATH + 1);
    assert_int_equal(spread_measure(&search, &graph, (Neighbours){sources, 4}, &barred, 4).clusters[0], 1);
    vertex_set_add(&barred, JOINT);
    Spread spread = spread_measure(&search, &graph, (Neighbours){sources, 4}, &barred, 4);
    assert_memory_equal(spread.clusters, ((uint32_t[]){3, 3, 2, 2}), sizeof spread.clusters);
    assert_int_equal(spread.largest, 3);
    assert_int_equal(spread_distance(&search, 11), 3);
    spread_search_free(&search);
    vertex_set_free(&barred);
    graph_free(&graph);
    array_free(&edges);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(forms_keep_their_function),
                                       cmocka_unit_test(spelling_leaves_the_skeleton_alone),
                                       cmocka_unit_test(spread_counts_clusters_by_distance)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
