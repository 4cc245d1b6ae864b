// A clock reaches clock pins. A scan enable makes most registers copy a neighbour. A reset gives constant
// values to registers that would otherwise remember, which three-valued simulation shows.
#include "analysis/controls.h"

#include "analysis/graph.h"
#include "base/random.h"

enum {
    MOST_CANDIDATES = 128, // one-bit inputs that are tried as resets, those with most fan-out first
    CANDIDATES_AT_ONCE = 32,
    RESET_ROUNDS = 4, // a reset may pass through a synchroniser
    SCAN_CANDIDATES = 3,
};

// 64 experiments; a bit that is in neither word is X.
typedef struct {
    uint64_t is[2];
} Ternary;

typedef struct {
    uint32_t node, fanout;
    bool active;
    uint32_t cleared; // states whose asynchronous reset it activates
    uint32_t forced;  // states on a feedback loop that it makes constant
} Candidate;

typedef struct {
    const Logic *logic;
    Controls *controls;
    ARRAY(Candidate) candidates;
    bool *remembers; // by node: it lies on a feedback loop
    uint32_t remembering;
} Finder;

static void set_role(Finder *finder, uint32_t node, InputRole role, bool active) {
    finder->controls->inputs[node] = (InputControl){role, active};
    finder->controls->clock_count += role == INPUT_CLOCK;
    finder->controls->reset_count += role == INPUT_RESET;
    finder->controls->scan_enable_count += role == INPUT_SCAN_ENABLE;
}

// Spreads each weight to the fan-ins, keeping the largest.
static void spread_back(const Logic *logic, uint32_t *weights) {
    for (uint32_t node = logic->node_count; node-- > logic->first_gate;)
        for (int pin = 0; weights[node] && pin < 3; pin++) {
            uint32_t *fanin = &weights[literal_node(logic->nodes[node].fanins[pin])];
            *fanin = MAX_OF(*fanin, weights[node]);
        }
}

// By node: whether it is data, which is to say that a register, a memory or a reset takes it in.
static uint32_t *find_data(const Logic *logic) {
    uint32_t *is_data = NEW(uint32_t, logic->node_count);
    for (size_t index = 0; index < logic->states.count; index++) {
        const LogicState *state = &logic->states.items[index];
        is_data[literal_node(state->reset)] = true;
        if (state->kind == STORAGE_REGISTER || state->kind == STORAGE_EVENT)
            is_data[literal_node(state->next)] = true;
    }
    spread_back(logic, is_data);
    return is_data;
}

// The input that a gated clock comes from: of those in its cone that are no data, the one that reaches most
// clock pins. 0 if a known clock feeds it, or no input fits.
static uint32_t clock_source(const Finder *finder, Literal clock, const uint32_t *reach,
                             const uint32_t *is_data, bool *marks) {
    const Logic *logic = finder->logic;
    IndexArray cone = {0};
    logic_cone(logic, &clock, 1, CONE_COMBINATIONAL, marks, &cone);
    uint32_t best = 0;
    for (size_t index = 0; index < cone.count && cone.items[index] < logic->first_free; index++) {
        uint32_t node = cone.items[index];
        if (node && !is_data[node] && reach[node] >= reach[best])
            best = node;
    }
    array_free(&cone);
    return best;
}

static void find_clocks(Finder *finder) {
    const Logic *logic = finder->logic;
    uint32_t *loads = NEW(uint32_t, logic->node_count);
    for (size_t index = 0; index < logic->states.count; index++)
        if (logic->states.items[index].kind == STORAGE_REGISTER)
            loads[literal_node(logic->states.items[index].clock)]++;
    for (size_t index = 0; index < logic->writes.count; index++)
        if (logic->writes.items[index].is_clocked)
            loads[literal_node(*logic_pins(logic, logic->writes.items[index].clock))] +=
                logic->writes.items[index].data.count;
    uint32_t *is_data = find_data(logic);
    uint32_t most = 0;
    for (uint32_t node = 1; node < logic->node_count; node++)
        most = MAX_OF(most, loads[node]);
    // A data input that also clocks a few registers is still data.
    for (uint32_t node = 1; node < logic->first_free; node++)
        if (loads[node] && (!is_data[node] || 2 * loads[node] > most))
            set_role(finder, node, INPUT_CLOCK, true);
    uint32_t *reach = memory_copy(loads, logic->node_count, sizeof *loads);
    spread_back(logic, reach);
    reach[0] = 0;
    bool *is_clocked = NEW(bool, logic->node_count);
    bool *marks = NEW(bool, logic->node_count);
    for (uint32_t node = 1; node < logic->first_free; node++)
        is_clocked[node] = finder->controls->inputs[node].role == INPUT_CLOCK;
    for (uint32_t node = logic->first_gate; node < logic->node_count; node++) {
        for (int pin = 0; reach[node] && pin < 3; pin++)
            is_clocked[node] |= is_clocked[literal_node(logic->nodes[node].fanins[pin])];
        uint32_t source = loads[node] && !is_clocked[node]
                              ? clock_source(finder, literal_of(node), reach, is_data, marks)
                              : 0;
        if (source) {
            set_role(finder, source, INPUT_CLOCK, true);
            is_clocked[source] = is_clocked[node] = true;
        }
    }
    free(marks);
    free(is_clocked);
    free(reach);
    free(is_data);
    free(loads);
}

// Flip-flops may be built from two latches, which are open at opposite values of the clock.
static void find_two_phase_clocks(Finder *finder) {
    const Logic *logic = finder->logic;
    bool *opens = NEW(bool, 2 * (size_t)logic->first_free);
    for (size_t index = 0; index < logic->states.count; index++) {
        const LogicState *state = &logic->states.items[index];
        if (state->kind == STORAGE_LATCH && literal_node(state->clock) < logic->first_free)
            opens[state->clock] = true;
    }
    for (uint32_t node = 1; node < logic->first_free && !finder->controls->clock_count; node++)
        if (opens[literal_of(node)] && opens[literal_not(literal_of(node))])
            set_role(finder, node, INPUT_CLOCK, true);
    free(opens);
}

static int compare_fanouts(const void *left, const void *right) {
    const Candidate *a = left;
    const Candidate *b = right;
    return a->fanout != b->fanout ? COMPARE(b->fanout, a->fanout) : COMPARE(a->node, b->node);
}

static void list_candidates(Finder *finder) {
    const Logic *logic = finder->logic;
    uint32_t *resets = NEW(uint32_t, logic->node_count);
    for (size_t index = 0; index < logic->states.count; index++)
        resets[literal_node(logic->states.items[index].reset)]++;
    spread_back(logic, resets);
    for (uint32_t node = 1; node < logic->first_free; node++) {
        Candidate candidate = {.node = node};
        logic_fanouts(logic, node, &candidate.fanout);
        candidate.fanout += resets[node];
        if (finder->controls->inputs[node].role == INPUT_DATA &&
            (resets[node] || circuit_width(logic->circuit, logic->sources[node].node) == 1))
            array_push(&finder->candidates, candidate);
    }
    array_sort(&finder->candidates, compare_fanouts);
    finder->candidates.count = MIN_OF(finder->candidates.count, MOST_CANDIDATES);
    free(resets);
}

static Ternary ternary_of(const Ternary *values, Literal literal) {
    const Ternary *value = &values[literal_node(literal)];
    return (Ternary){{value->is[literal & 1], value->is[~literal & 1]}};
}

static Ternary ternary_mux(Ternary select, Ternary if_zero, Ternary if_one) {
    Ternary result;
    for (int value = 0; value < 2; value++)
        result.is[value] = (select.is[0] & if_zero.is[value]) | (select.is[1] & if_one.is[value]) |
                           (if_zero.is[value] & if_one.is[value]);
    return result;
}

static void evaluate(const Logic *logic, Ternary *values) {
    values[0] = (Ternary){{UINT64_MAX, 0}};
    for (uint32_t node = logic->first_gate; node < logic->node_count; node++) {
        const LogicNode *gate = &logic->nodes[node];
        Literal if_zero = gate->kind == LOGIC_AND ? LITERAL_FALSE : gate->fanins[1];
        Literal if_one =
            gate->kind == LOGIC_MUX ? gate->fanins[2] : gate->fanins[1] ^ (gate->kind == LOGIC_XOR);
        values[node] = ternary_mux(ternary_of(values, gate->fanins[0]), ternary_of(values, if_zero),
                                   ternary_of(values, if_one));
    }
}

// The registers that copy another register or an input, each a different one, while `enable` has the value.
// Those that then hold their own value, or a constant, go to `holding`.
static uint32_t count_shifting(const Logic *logic, uint32_t enable, bool value, Ternary *values,
                               uint32_t *holding) {
    Map leaves = {0};
    Random random = random_stream(0, 0);
    for (uint32_t node = 1; node < logic->first_gate; node++) {
        uint64_t pattern = node == enable ? -(uint64_t)value : random_word(&random);
        values[node] = (Ternary){{~pattern, pattern}};
        if (node != enable)
            map_put(&leaves, values[node].is[pattern & 1], node);
    }
    evaluate(logic, values);
    uint32_t shifting = 0;
    for (uint32_t node = logic->first_state; node < logic->first_read; node++) {
        Ternary next = ternary_of(values, logic_state(logic, node)->next);
        uint64_t pattern = next.is[next.is[1] & 1];
        uint32_t source = map_get(&leaves, pattern);
        *holding += source == node || !pattern || !~pattern;
        if (source != MAP_ABSENT && source != node && source >= logic->first_state) {
            map_put(&leaves, pattern, 0);
            shifting++;
        }
    }
    map_free(&leaves);
    return shifting;
}

static void find_scan_enables(Finder *finder, Ternary *values) {
    enum { FEWEST_REGISTERS = 3 };
    size_t states = finder->logic->states.count;
    for (size_t index = 0; index < MIN_OF(finder->candidates.count, SCAN_CANDIDATES); index++) {
        uint32_t node = finder->candidates.items[index].node;
        if (states < FEWEST_REGISTERS || 2 * (size_t)finder->candidates.items[index].fanout < states)
            continue;
        uint32_t holding[2] = {0};
        uint32_t shifting[2];
        for (int value = 0; value < 2; value++)
            shifting[value] = count_shifting(finder->logic, node, value, values, &holding[value]);
        bool active = shifting[1] > shifting[0];
        // The enable of a plain shift register holds it when it is off, and its reset clears it.
        if (2 * (size_t)holding[!active] < states && 4 * shifting[!active] < 3 * shifting[active] &&
            8 * (size_t)shifting[active] >= 5 * states)
            set_role(finder, node, INPUT_SCAN_ENABLE, active);
    }
}

static void find_feedback(Finder *finder) {
    const Logic *logic = finder->logic;
    EdgeArray edges = {0};
    for (uint32_t node = logic->first_gate; node < logic->node_count; node++)
        for (uint32_t pin = 0; pin < logic_fanin_count(&logic->nodes[node]); pin++)
            array_push(&edges, (Edge){literal_node(logic->nodes[node].fanins[pin]), node});
    for (uint32_t node = logic->first_state; node < logic->first_read; node++)
        array_push(&edges, (Edge){literal_node(logic_state(logic, node)->next), node});
    Graph graph;
    graph_init(&graph, logic->node_count, edges.items, edges.count);
    array_free(&edges);
    uint32_t *groups = NEW(uint32_t, logic->node_count);
    graph_groups(&graph, groups);
    finder->remembers = NEW(bool, logic->first_gate);
    for (uint32_t node = logic->first_state; node < logic->first_read; node++) {
        const LogicState *state = logic_state(logic, node);
        bool is_array = circuit_op(logic->circuit, logic->sources[node].node) == OP_MEMORY;
        finder->remembers[node] =
            groups[node] == groups[literal_node(state->next)] && !is_array && state->kind < STORAGE_HISTORY;
        finder->remembering += finder->remembers[node];
    }
    free(groups);
    graph_free(&graph);
}

// Holds candidate k at 0 in experiment 2k and at 1 in experiment 2k + 1, and counts what that forces.
static void try_resets(const Finder *finder, Candidate *candidates, size_t count, Ternary *values) {
    const Logic *logic = finder->logic;
    memset(values, 0, logic->first_gate * sizeof *values);
    for (uint32_t node = 1; node < logic->first_free; node++) {
        InputControl input = finder->controls->inputs[node];
        if (input.role == INPUT_SCAN_ENABLE || input.role == INPUT_RESET)
            values[node].is[!input.active] = UINT64_MAX;
    }
    for (size_t index = 0; index < count; index++)
        if (finder->controls->inputs[candidates[index].node].role == INPUT_DATA)
            values[candidates[index].node] = (Ternary){{1ULL << 2 * index, 2ULL << 2 * index}};
    bool changed = true;
    for (int round = 0; changed && round < RESET_ROUNDS; round++) {
        evaluate(logic, values);
        changed = false;
        for (uint32_t node = logic->first_state; node < logic->first_read; node++) {
            const LogicState *state = logic_state(logic, node);
            Ternary next = ternary_mux(ternary_of(values, state->reset), ternary_of(values, state->next),
                                       ternary_of(values, state->reset_value));
            changed |= next.is[0] != values[node].is[0] || next.is[1] != values[node].is[1];
            values[node] = next;
        }
    }
    uint32_t cleared[64] = {0};
    uint32_t forced[64] = {0};
    const uint64_t even = 0x5555555555555555ULL;
    for (uint32_t node = logic->first_state; node < logic->first_read; node++) {
        uint64_t clears = ternary_of(values, logic_state(logic, node)->reset).is[1];
        uint64_t known = finder->remembers[node] ? values[node].is[0] | values[node].is[1] : 0;
        // What both values do is no reset's doing.
        for (clears &= ((clears ^ clears >> 1) & even) * 3; clears; clears &= clears - 1)
            cleared[__builtin_ctzll(clears)]++;
        for (known &= ((known ^ known >> 1) & even) * 3; known; known &= known - 1)
            forced[__builtin_ctzll(known)]++;
    }
    for (size_t index = 0; index < count; index++) {
        const uint32_t *clears = cleared + 2 * index;
        const uint32_t *forces = forced + 2 * index;
        bool active = clears[0] != clears[1] ? clears[1] > clears[0] : forces[1] > forces[0];
        candidates[index].active = active;
        candidates[index].cleared = clears[active] - clears[!active];
        candidates[index].forced = forces[active] > forces[!active] ? forces[active] - forces[!active] : 0;
    }
}

// The best of all candidates.
typedef struct {
    uint32_t cleared, forced, second_forced;
} Strongest;

// An asynchronous reset counts unless a far stronger one exists; then it is more likely a function of the
// design. A synchronous one looks like any clear, so it must be the strongest and reach enough. RTL often
// resets its control alone, so there it is enough to stand out.
static bool is_reset(const Finder *finder, const Candidate *candidate, Strongest most) {
    enum { ASYNCHRONOUS_SHARE = 16, SYNCHRONOUS_SHARE = 12, FEWEST_FORCED = 3 };
    uint64_t forced = candidate->forced;
    uint32_t fanout = 0;
    logic_fanouts(finder->logic, candidate->node, &fanout);
    if (candidate->cleared && (!fanout || (uint64_t)ASYNCHRONOUS_SHARE * candidate->cleared >= most.cleared))
        return true;
    if (!forced)
        return false;
    if (most.cleared)
        return 3 * forced >= 2ULL * most.forced && 3 * forced >= finder->remembering;
    bool stands_out = !finder->logic->circuit->gates.count && forced >= FEWEST_FORCED &&
                      2 * forced >= 3ULL * most.second_forced;
    return forced == most.forced && (stands_out || SYNCHRONOUS_SHARE * forced >= finder->remembering);
}

static void find_resets(Finder *finder, Ternary *values) {
    Candidate *candidates = finder->candidates.items;
    size_t count = finder->candidates.count;
    find_feedback(finder);
    for (size_t first = 0; first < count; first += CANDIDATES_AT_ONCE)
        try_resets(finder, candidates + first, MIN_OF(count - first, CANDIDATES_AT_ONCE), values);
    Strongest most = {0};
    for (size_t index = 0; index < count; index++) {
        most.cleared = MAX_OF(most.cleared, candidates[index].cleared);
        most.second_forced = MAX_OF(most.second_forced, MIN_OF(most.forced, candidates[index].forced));
        most.forced = MAX_OF(most.forced, candidates[index].forced);
    }
    for (size_t index = 0; index < count; index++)
        if (is_reset(finder, &candidates[index], most))
            set_role(finder, candidates[index].node, INPUT_RESET, candidates[index].active);
}

void controls_find(Controls *controls, const Logic *logic) {
    *controls = (Controls){.inputs = NEW(InputControl, logic->first_free)};
    if (!logic->states.count && !logic->writes.count)
        return;
    Finder finder = {.logic = logic, .controls = controls};
    find_clocks(&finder);
    find_two_phase_clocks(&finder);
    list_candidates(&finder);
    if (finder.candidates.count) {
        Ternary *values = NEW(Ternary, logic->node_count);
        find_scan_enables(&finder, values);
        find_resets(&finder, values);
        free(values);
    }
    free(finder.remembers);
    array_free(&finder.candidates);
}

void controls_free(Controls *controls) {
    free(controls->inputs);
    *controls = (Controls){0};
}
