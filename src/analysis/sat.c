#include "analysis/sat.h"

#include <ccadical.h>
#include <limits.h>

enum { IPASIR_SATISFIABLE = 10, IPASIR_UNSATISFIABLE = 20 };
// Measured against the simulator's nanosecond or two for a node.
enum { ENCODING_WORK = 600, CONFLICT_WORK = 20000, SOLVING_WORK = 40 };

struct Sat {
    const LogicGraph *graph;
    CCaDiCaL *solver;
    ARRAY(int) variables; // by node; 0 until it is encoded
    int variable_count;
    IndexArray pending;
    uint64_t work, work_limit;
};

static int solver_literal(const Sat *sat, Literal literal) {
    int variable = sat->variables.items[literal_node(literal)];
    return literal_is_inverted(literal) ? -variable : variable;
}

// Zeros are left out.
static void add_clause(Sat *sat, int a, int b, int c) {
    int literals[] = {a, b, c};
    for (size_t index = 0; index < COUNT_OF(literals); index++)
        if (literals[index])
            ccadical_add(sat->solver, literals[index]);
    ccadical_add(sat->solver, 0);
}

// The solver shows each clause that it learns, which is the only count of conflicts that its C interface has.
static void count_conflict(void *context, int *clause) { // NOLINT(readability-non-const-parameter)
    (void)clause;
    Sat *sat = context;
    sat->work += CONFLICT_WORK + (uint64_t)sat->variable_count;
}

static int is_spent(void *context) {
    const Sat *sat = context;
    return sat->work > sat->work_limit;
}

Sat *sat_new(const LogicGraph *graph) {
    Sat *sat = NEW(Sat, 1);
    *sat = (Sat){.graph = graph, .solver = ccadical_init(), .variable_count = 1, .work_limit = UINT64_MAX};
    ccadical_set_option(sat->solver, "quiet", 1);
    ccadical_set_option(sat->solver, "lucky", 0);
    ccadical_set_option(sat->solver, "phase", 0);
    ccadical_set_learn(sat->solver, sat, INT_MAX, count_conflict);
    ccadical_set_terminate(sat->solver, sat, is_spent);
    array_push(&sat->variables, 1);
    add_clause(sat, -1, 0, 0);
    return sat;
}

void sat_free(Sat *sat) {
    ccadical_release(sat->solver);
    array_free(&sat->variables);
    array_free(&sat->pending);
    free(sat);
}

static void encode_node(Sat *sat, uint32_t index) {
    const LogicNode *node = &sat->graph->nodes.items[index];
    int out = sat->variables.items[index] = ++sat->variable_count;
    int a = solver_literal(sat, node->fanins[0]);
    int b = solver_literal(sat, node->fanins[1]);
    if (node->kind == LOGIC_AND) {
        add_clause(sat, -out, a, 0);
        add_clause(sat, -out, b, 0);
        add_clause(sat, out, -a, -b);
    } else if (node->kind > LOGIC_AND) {
        int c = node->kind == LOGIC_XOR ? -b : solver_literal(sat, node->fanins[2]);
        add_clause(sat, a, b, -out);
        add_clause(sat, a, -b, out);
        add_clause(sat, -a, c, -out);
        add_clause(sat, -a, -c, out);
    } else {
        add_clause(sat, out, -out, 0); // declares the variable
    }
    sat->work += ENCODING_WORK;
}

// Leaves off once the work passes the limit.
static void encode(Sat *sat, Literal root, uint64_t work_limit) {
    if (sat->variables.count < sat->graph->nodes.count)
        array_resize(&sat->variables, sat->graph->nodes.count);
    sat->pending.count = 0;
    array_push(&sat->pending, literal_node(root));
    while (sat->pending.count && sat->work <= work_limit) {
        uint32_t top = array_last(&sat->pending);
        size_t count = sat->pending.count;
        if (sat->variables.items[top]) {
            sat->pending.count--;
            continue;
        }
        const LogicNode *node = &sat->graph->nodes.items[top];
        for (uint32_t pin = 0; pin < logic_fanin_count(node); pin++)
            if (!sat->variables.items[literal_node(node->fanins[pin])])
                array_push(&sat->pending, literal_node(node->fanins[pin]));
        if (sat->pending.count == count)
            encode_node(sat, top);
    }
}

static void encode_all(Sat *sat, const Literal *literals, size_t count) {
    for (size_t index = 0; index < count; index++)
        encode(sat, literals[index], UINT64_MAX);
}

void sat_require(Sat *sat, Literal literal) {
    sat_require_any(sat, &literal, 1);
}

void sat_require_any(Sat *sat, const Literal *literals, size_t count) {
    encode_all(sat, literals, count);
    for (size_t index = 0; index < count; index++)
        ccadical_add(sat->solver, solver_literal(sat, literals[index]));
    ccadical_add(sat->solver, 0);
}

void sat_exclude_once(Sat *sat, const Literal *literals, size_t count) {
    encode_all(sat, literals, count);
    for (size_t index = 0; index < count; index++)
        ccadical_constrain(sat->solver, -solver_literal(sat, literals[index]));
    ccadical_constrain(sat->solver, 0);
}

SatAnswer sat_solve(Sat *sat, const Literal *literals, size_t count, uint32_t conflicts) {
    for (size_t index = 0; index < count; index++)
        encode(sat, literals[index], sat->work_limit);
    if (is_spent(sat))
        return SAT_UNKNOWN;
    for (size_t index = 0; index < count; index++)
        ccadical_assume(sat->solver, solver_literal(sat, literals[index]));
    ccadical_limit(sat->solver, "conflicts", (int)MIN_OF(conflicts, INT_MAX));
    int answer = ccadical_solve(sat->solver);
    sat->work += (uint64_t)SOLVING_WORK * (uint64_t)sat->variable_count;
    if (answer == IPASIR_SATISFIABLE)
        return SAT_POSSIBLE;
    return answer == IPASIR_UNSATISFIABLE ? SAT_IMPOSSIBLE : SAT_UNKNOWN;
}

void sat_allow_work(Sat *sat, uint64_t work) {
    sat->work_limit = sat->work + work;
}

bool sat_knows(const Sat *sat, uint32_t node) {
    return node < sat->variables.count && sat->variables.items[node];
}

bool sat_value(const Sat *sat, Literal literal) {
    uint32_t node = literal_node(literal);
    bool value = sat_knows(sat, node) && ccadical_val(sat->solver, sat->variables.items[node]) > 0;
    return value != literal_is_inverted(literal);
}

bool sat_needed(const Sat *sat, Literal literal) {
    return ccadical_failed(sat->solver, solver_literal(sat, literal));
}

uint64_t sat_work(const Sat *sat) {
    return sat->work;
}
