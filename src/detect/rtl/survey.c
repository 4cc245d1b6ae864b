#include "detect/rtl/survey.h"

#include "circuit/build.h"

// A candidate that takes more nodes with it is the design, not an addition to it.
enum {
    LARGEST_CANDIDATE = 1500,
    SMALL_CANDIDATE = 150,

    NODES_PER_LARGE_CANDIDATE = 64,
    STICKY_DEPTH = 6,
    LEAST_RARITY = 3,
    ALWAYS_ON_RARITY = 2,
    PLAIN_CONSTANT_BITS = 6
};

static bool only_feeds(const Running *running, NodeId node, Op op) {
    Neighbours users = graph_neighbours(&running->graph, node, FANOUT);
    for (uint32_t i = 0; i < users.count; i++)
        if (circuit_op(&running->circuit, users.items[i]) != op)
            return false;
    return users.count > 0;
}

bool survey_decodes(const Circuit *circuit, NodeId test) {
    for (uint32_t i = 0; i < 2; i++) {
        NodeId operand = circuit_operand(circuit, test, i);
        uint32_t width = circuit_width(circuit, operand);
        if (circuit_is_constant(circuit, operand)) {
            uint32_t ones = bits_count_ones(circuit_constant_bits(circuit, operand), width);
            return MIN_OF(ones, width - ones) <= PLAIN_CONSTANT_BITS;
        }
    }
    return false;
}

static SignalUse use_by(const Running *running, NodeId user, uint32_t operand) {
    const Circuit *circuit = &running->circuit;
    switch (circuit_op(circuit, user)) {
    case OP_EQUAL:
    case OP_LESS:
        return survey_decodes(circuit, user) ? USE_TESTED : USE_CONTROL;
    case OP_CONCAT:
        return only_feeds(running, user, OP_EQUAL) ? USE_TESTED : USE_DATA;
    case OP_AND:
    case OP_OR:
        return circuit_width(circuit, user) == 1 ? USE_CONTROL : USE_DATA;
    case OP_MUX:
        return operand == MUX_SELECT ? USE_CONTROL : USE_DATA;
    case OP_MEMORY_READ:
        return USE_ADDRESS;
    case OP_MEMORY_WRITE:
        return operand == WRITE_ADDRESS ? USE_ADDRESS : USE_DATA;
    default:
        return USE_DATA;
    }
}

void survey_count_uses(Survey *survey, NodeId user, int amount) {
    const Running *running = &survey->running;
    if (running_base(running, user) != user)
        return;
    for (uint32_t i = 0; i < circuit_node(&running->circuit, user)->operand_count; i++) {
        NodeId base = running_base(running, circuit_operand(&running->circuit, user, i));
        survey->uses[base][use_by(running, user, i)] += (uint32_t)amount;
    }
}

// Whether `node` is sure to be `value` whenever the one-bit register `self` is.
static bool follows(const Circuit *circuit, NodeId node, NodeId self, bool value, unsigned depth) {
    Op op = circuit_op(circuit, node);
    if (node == self || !depth || (op != OP_AND && op != OP_OR && op != OP_MUX))
        return node == self;
    bool first = follows(circuit, circuit_operand(circuit, node, op == OP_MUX), self, value, depth - 1);
    bool second =
        follows(circuit, circuit_operand(circuit, node, 1 + (op == OP_MUX)), self, value, depth - 1);
    return op == (value ? OP_OR : OP_AND) ? first || second : first && second;
}

bool survey_is_sticky(const Survey *survey, NodeId node) {
    const Circuit *circuit = &survey->running.circuit;
    Arms arms = survey->updates.arms[node];
    if (circuit_width(circuit, node) > 1)
        return arms.holds && arms.constants <= 1 && !arms.loads && !arms.counts && !arms.shifts &&
               !arms.computes;
    bool is_set_to = circuit_is_zero(circuit, circuit_operand(circuit, node, STATE_INITIAL));
    return follows(circuit, circuit_operand(circuit, node, STATE_NEXT), node, is_set_to, STICKY_DEPTH);
}

static bool is_read_by_the_rest(const Survey *survey, NodeId node) {
    Neighbours users = graph_neighbours(&survey->running.graph, node, FANOUT);
    for (uint32_t i = 0; i < users.count; i++)
        if (!holding_changed(&survey->holding, users.items[i]))
            return true;
    return survey->running.is_sink[node];
}

static void find_borders(Survey *survey) {
    const Holding *holding = &survey->holding;
    survey->sites.count = survey->spills.count = survey->taps.count = 0;
    survey->candidate.frozen_count = 0;
    vertex_set_clear(&survey->scratch);
    for (size_t i = 0; i < holding->changed.members.count; i++) {
        NodeId node = holding->changed.members.items[i];
        bool is_frozen = holding_froze(holding, node);
        survey->candidate.frozen_count +=
            is_frozen && !op_is_wiring(circuit_op(&survey->running.circuit, node));
        IndexArray *border = is_frozen ? &survey->spills : &survey->sites;
        if (!holding->is_unused[node] && is_read_by_the_rest(survey, node))
            array_push(border, node);
        Neighbours operands = graph_neighbours(&survey->running.graph, node, FANIN);
        for (uint32_t k = 0; survey_owns(survey, node) && k < operands.count; k++)
            if (!survey_owns(survey, operands.items[k]) &&
                vertex_set_add(&survey->scratch, operands.items[k]))
                array_push(&survey->taps, operands.items[k]);
    }
}

static bool try_focus(Survey *survey, Candidate candidate, size_t most) {
    survey->candidate = candidate;
    if (!holding_apply(&survey->holding, candidate.seed, candidate.idle, most))
        return false;
    find_borders(survey);
    // What it takes to act is asked where it acts, so that conditions around the seed count too.
    const IndexArray *targets = survey->sites.count ? &survey->sites : &survey->spills;
    survey->recipe = targets->count ? recipe_solve(survey->solver, targets->items, targets->count) : NULL;
    if (!survey->recipe || !survey->recipe->is_possible)
        survey->recipe = recipe_solve(survey->solver, &candidate.seed, 1);
    survey->candidate.rarity = survey->recipe->bits;
    return true;
}

void survey_focus(Survey *survey, Candidate candidate) {
    try_focus(survey, candidate, LARGEST_CANDIDATE);
}

typedef struct {
    bool remembers; // a flag, a counter or a state machine
    bool generates;
    bool stores;
} OwnState;

static OwnState own_state(const Survey *survey) {
    OwnState state = {0};
    const IndexArray *changed = &survey->holding.changed.members;
    for (size_t i = 0; i < changed->count; i++) {
        NodeId node = changed->items[i];
        if (circuit_op(&survey->running.circuit, node) != OP_REGISTER)
            continue;
        Arms arms = survey->updates.arms[node];
        state.remembers |= arms.counts || arms_are_state_machine(arms) || survey_is_sticky(survey, node);
        state.generates |= arms.shifts || arms.stirs;
        state.stores = true;
    }
    return state;
}

bool survey_is_always_on(const Survey *survey) {
    return circuit_width(&survey->running.circuit, survey->candidate.seed) > 1 ||
           (survey->candidate.rarity < ALWAYS_ON_RARITY && !own_state(survey).remembers);
}

static bool is_worth_judging(const Survey *survey) {
    OwnState state = own_state(survey);
    bool is_dead_end = survey->running.hops[survey->candidate.seed] == UNOBSERVED;
    bool may_leak = survey->taps.count && (state.generates || (is_dead_end && state.stores));
    if (circuit_width(&survey->running.circuit, survey->candidate.seed) > 1)
        return may_leak && survey->candidate.rarity < 2 * LEAST_RARITY;
    return may_leak || state.remembers || survey->candidate.rarity >= LEAST_RARITY;
}

// Several seeds often lead to one candidate. The condition that waits longest and stands last speaks for it.
static bool speaks_better(const Survey *survey, Candidate a, Candidate b) {
    const Running *running = &survey->running;
    int order = COMPARE(a.rarity >= LEAST_RARITY && circuit_width(&running->circuit, a.seed) == 1,
                        b.rarity >= LEAST_RARITY && circuit_width(&running->circuit, b.seed) == 1);
    order = order ? order : COMPARE(a.rarity, b.rarity);
    order = order ? order : COMPARE(b.frozen_count, a.frozen_count);
    order = order ? order : COMPARE(running->shape[a.seed], running->shape[b.seed]);
    return (order ? order
                  : COMPARE(circuit_is_zero(&running->circuit, a.idle),
                            circuit_is_zero(&running->circuit, b.idle))) > 0;
}

static void keep_focused(Survey *survey) {
    if (!is_worth_judging(survey))
        return;
    uint64_t extent = 0;
    const IndexArray *changed = &survey->holding.changed.members;
    for (size_t i = 0; i < changed->count; i++)
        extent += hash_mix(changed->items[i], holding_bypassed(&survey->holding, changed->items[i]));
    uint32_t index = map_intern(&survey->by_extent, extent, (uint32_t)survey->candidates.count);
    if (index == survey->candidates.count)
        array_push(&survey->candidates, survey->candidate);
    else if (speaks_better(survey, survey->candidate, survey->candidates.items[index]))
        survey->candidates.items[index] = survey->candidate;
}

static void try_seed(Survey *survey, NodeId seed, NodeId idle) {
    Candidate candidate = {.seed = seed, .idle = idle};
    if (try_focus(survey, candidate, SMALL_CANDIDATE))
        keep_focused(survey);
    else
        array_push(&survey->postponed, candidate);
}

bool survey_try_postponed(Survey *survey, size_t allowance) {
    size_t small_ones = survey->candidates.count;
    size_t room = allowance + survey->running.graph.count / NODES_PER_LARGE_CANDIDATE;
    for (size_t i = 0; i < survey->postponed.count; i++) {
        if (!try_focus(survey, survey->postponed.items[i], LARGEST_CANDIDATE))
            continue;
        if (!room--) {
            survey->candidates.count = small_ones;
            return false;
        }
        keep_focused(survey);
    }
    return true;
}

// Whether the one-bit node could be a trigger that idles at `idle`.
static bool may_idle_at(const Survey *survey, NodeId node, bool idle) {
    const Circuit *circuit = &survey->running.circuit;
    switch (circuit_op(circuit, node)) {
    case OP_EQUAL:
        return !idle;
    case OP_REGISTER:
        return idle == circuit_is_ones(circuit, circuit_operand(circuit, node, STATE_INITIAL));
    case OP_SLICE: {
        NodeId whole = circuit_operand(circuit, node, 0);
        if (circuit_op(circuit, whole) != OP_REGISTER)
            return !idle && circuit_op(circuit, whole) != OP_INPUT;
        if (arms_are_generator(survey->updates.arms[whole]))
            return false;
        NodeId start = circuit_operand(circuit, whole, STATE_INITIAL);
        return idle == bits_get(circuit_constant_bits(circuit, start), circuit_node(circuit, node)->data);
    }
    case OP_AND:
    case OP_OR:
        return idle == (circuit_op(circuit, node) == OP_OR);
    case OP_LESS:
    case OP_MUX:
        return true;
    default:
        return false;
    }
}

void survey_try(Survey *survey, NodeId node) {
    Running *running = &survey->running;
    Circuit *circuit = &running->circuit;
    if (!running_is_used(running, node) ||
        (survey->holding.is_always_stuck[node] && !survey->updates.arms[node].shifts))
        return;
    uint32_t width = circuit_width(circuit, node);
    for (unsigned idle = 0; width == 1 && idle < 2; idle++)
        if (may_idle_at(survey, node, idle))
            try_seed(survey, node, circuit_number(circuit, idle, 1));
    if (width > 1 && circuit_op(circuit, node) == OP_REGISTER)
        try_seed(survey, node, circuit_operand(circuit, node, STATE_INITIAL));
    else if (circuit_op(circuit, node) == OP_XOR &&
             (running->is_sink[node] || !only_feeds(running, node, OP_XOR)))
        try_seed(survey, node, circuit_filled(circuit, false, width));
}

void survey_init(Survey *survey, const Circuit *circuit) {
    *survey = (Survey){0};
    Running *running = &survey->running;
    running_init(running, circuit);
    updates_init(&survey->updates, running);
    holding_init(&survey->holding, running, &survey->updates);
    survey->solver = recipe_solver_new(&survey->holding);
    vertex_set_init(&survey->scratch, running->graph.count);
    survey->uses = memory_zeroed(running->graph.count, sizeof *survey->uses);
    for (NodeId node = 1; node < running->graph.count; node++) {
        if (!running_is_used(running, node))
            continue;
        survey_count_uses(survey, node, 1);
        survey->uses[running_base(running, node)][USE_DATA] += running->is_sink[node];
        map_put(&survey->shape_counts, running->shape[node],
                map_intern(&survey->shape_counts, running->shape[node], 0) + 1);
    }
}

void survey_free(Survey *survey) {
    recipe_solver_free(survey->solver);
    holding_free(&survey->holding);
    updates_free(&survey->updates);
    running_free(&survey->running);
    free((void *)survey->uses);
    map_free(&survey->shape_counts);
    map_free(&survey->by_extent);
    vertex_set_free(&survey->scratch);
    array_free(&survey->candidates);
    array_free(&survey->postponed);
    array_free(&survey->sites);
    array_free(&survey->spills);
    array_free(&survey->taps);
}

uint64_t survey_fingerprint(const Survey *survey) {
    uint64_t fingerprint = 0;
    const IndexArray *changed = &survey->holding.changed.members;
    for (size_t i = 0; i < changed->count; i++)
        if (!op_is_wiring(circuit_op(&survey->running.circuit, changed->items[i])))
            fingerprint += hash_scramble(survey->running.shape[changed->items[i]]);
    return fingerprint;
}
