#include "analysis/search.h"

#include "analysis/wander.h"

enum { MILESTONE_WORK = 2, SHORTEST_LIMIT = 4096, LONGEST_LIMIT = 1 << 22 };

#define NEVER UINT32_MAX

// Walks back from the trigger one layer of registers at a time.
static void measure_distances(Search *search, IndexArray *order) {
    const Logic *logic = search->logic;
    bool *marks = NEW(bool, logic->node_count);
    IndexArray roots = {0};
    array_append(&roots, search->goal->trigger, search->goal->trigger_count);
    for (uint32_t distance = 0; roots.count; distance++) {
        size_t first = order->count;
        logic_cone(logic, roots.items, roots.count, CONE_COMBINATIONAL, marks, order);
        roots.count = 0;
        for (size_t index = first; index < order->count; index++) {
            uint32_t node = order->items[index];
            search->distances[node] = distance;
            if (logic->nodes[node].kind == LOGIC_STATE) {
                const LogicState *state = logic_state(logic, node);
                array_append(&roots, ((Literal[]){state->next, state->clock, state->reset}), 3);
            }
        }
    }
    array_free(&roots);
    free(marks);
}

// A milestone is the other value of a state, or of a gate that depends on states alone.
static void list_milestones(Search *search, const Lanes *values) {
    const Logic *logic = search->logic;
    IndexArray order = {0};
    measure_distances(search, &order);
    bool *is_passing = NEW(bool, logic->node_count);
    for (uint32_t node = 1; node < logic->node_count; node++) {
        const LogicNode *gate = &logic->nodes[node];
        is_passing[node] = gate->kind == LOGIC_INPUT || gate->kind == LOGIC_READ ||
                           (gate->kind == LOGIC_STATE && logic_state(logic, node)->kind >= STORAGE_HISTORY);
        for (uint32_t pin = 0; pin < logic_fanin_count(gate); pin++)
            is_passing[node] |= is_passing[literal_node(gate->fanins[pin])];
    }
    for (size_t index = 0; index < order.count; index++) {
        uint32_t node = order.items[index];
        if (node >= logic->first_state && !is_passing[node])
            array_push(&search->milestones, literal_when(literal_of(node), !lanes_get(&values[node], 0)));
    }
    free(is_passing);
    array_free(&order);
}

static uint32_t add_resting_row(Search *search, bool is_resetting) {
    uint32_t row = trace_add_row(search->trace);
    for (uint32_t node = 1; node < search->logic->first_free; node++) {
        InputControl input = search->goal->controls->inputs[node];
        if (input.role > INPUT_CLOCK)
            bits_set(trace_row(search->trace, row), node,
                     input.active == (is_resetting && input.role == INPUT_RESET));
        else if (input.role == INPUT_DATA && search->goal->flushes && search->cone[node])
            bits_set(trace_row(search->trace, row), node, random_word(&search->random) & 1);
    }
    return row;
}

void search_begin(Search *search, Trace *trace, const FiringGoal *goal) {
    const Logic *logic = goal->logic;
    *trace = (Trace){.row_words = (uint32_t)bits_words(logic->first_free)};
    *search = (Search){.goal = goal,
                       .logic = logic,
                       .trace = trace,
                       .cone = NEW(bool, logic->node_count),
                       .distances = NEW(uint32_t, logic->node_count),
                       .random = random_stream(goal->seed, 0)};
    search->longest =
        (uint32_t)MIN_OF(MAX_OF(2 * goal->work / logic->node_count, SHORTEST_LIMIT), LONGEST_LIMIT);
    IndexArray cone = {0};
    logic_cone(logic, goal->trigger, goal->trigger_count, CONE_SEQUENTIAL, search->cone, &cone);
    for (size_t index = 0; index < cone.count; index++) {
        uint32_t node = cone.items[index];
        if (logic->nodes[node].kind == LOGIC_STATE)
            array_push(&search->states, node);
        else if (logic->nodes[node].kind == LOGIC_INPUT && goal->controls->inputs[node].role != INPUT_CLOCK)
            array_push(&search->inputs, node);
    }
    array_free(&cone);
    search->anchor =
        simulator_new(logic, goal->controls, &(SimulatorOptions){.cone = search->cone, .is_replay = true});
    search->scout = simulator_new(logic, goal->controls, &(SimulatorOptions){.cone = search->cone});
    for (uint32_t cycle = 0; cycle < goal->reset_cycles; cycle++)
        search_advance(search, add_resting_row(search, true));
    search_advance(search, add_resting_row(search, false));
    simulator_copy(search->scout, search->anchor);
    list_milestones(search, simulator_sample(search->scout, NULL));
}

bool search_end(Search *search) {
    simulator_free(search->anchor);
    simulator_free(search->scout);
    free(search->cone);
    free(search->distances);
    array_free(&search->inputs);
    array_free(&search->states);
    array_free(&search->milestones);
    for (size_t index = 0; index < search->counters.count; index++)
        array_free(&search->counters.items[index].bits);
    array_free(&search->counters);
    if (!search->has_fired)
        trace_free(search->trace);
    return search->has_fired;
}

uint64_t search_budget(const Search *search) {
    uint64_t spent = search->work + simulator_work(search->anchor) + simulator_work(search->scout);
    return spent < search->goal->work ? search->goal->work - spent : 0;
}

static size_t watched_count(const Search *search) {
    return MIN_OF(search->milestones.count, WATCHED_MILESTONES);
}

// Removes the watched milestones that were set to LITERAL_FALSE, by moving the others up.
static void close_gaps(Search *search) {
    IndexArray *milestones = &search->milestones;
    size_t kept = 0;
    size_t watched = watched_count(search);
    for (size_t index = 0; index < watched; index++)
        if (milestones->items[index])
            milestones->items[kept++] = milestones->items[index];
    if (kept == watched)
        return;
    memmove(milestones->items + kept, milestones->items + watched,
            (milestones->count - watched) * sizeof(Literal));
    milestones->count -= watched - kept;
}

void search_advance(Search *search, uint32_t row) {
    if (search->has_fired)
        return;
    uint32_t cycle = (uint32_t)search->trace->cycles.count;
    array_push(&search->trace->cycles, row);
    trace_apply(search->trace, cycle, search->logic, simulator_leaves(search->anchor));
    const Lanes *values = simulator_sample(search->anchor, NULL);
    Lanes fired;
    firing_lanes(&fired, search->goal, values);
    search->has_fired = cycle >= search->goal->reset_cycles && lanes_get(&fired, 0);
    for (size_t index = 0; index < watched_count(search); index++)
        if (literal_in_lane(values, search->milestones.items[index], 0))
            search->milestones.items[index] = LITERAL_FALSE;
    close_gaps(search);
    search_watch_counters(search, values);
    simulator_tick(search->anchor);
    search->work += CYCLE_WORK + MILESTONE_WORK * watched_count(search) + search->logic->first_free;
}

// Where the scout first met a milestone, or the trigger.
typedef struct {
    uint32_t cycle, lane, distance;
} Sighting;

static void look_around(const Search *search, const Lanes *values, uint32_t cycle, uint32_t *first_cycles,
                        Sighting *best) {
    for (size_t index = 0; index < watched_count(search); index++) {
        if (first_cycles[index] != NEVER)
            continue;
        Literal milestone = search->milestones.items[index];
        Lanes lanes;
        lanes_load(&lanes, values, milestone);
        if (!lanes_any(&lanes))
            continue;
        first_cycles[index] = cycle;
        if (search->distances[literal_node(milestone)] <= best->distance)
            *best = (Sighting){cycle, lanes_first(&lanes), search->distances[literal_node(milestone)]};
    }
}

// Follows the lane that reached the nearest milestone, and of equally near ones the hardest to reach.
bool search_explore(Search *search, uint32_t cycles) {
    const FiringGoal *goal = search->goal;
    Wander wander = {search->logic, goal->controls, &search->inputs, .cycles = cycles,
                     .seed = random_word(&search->random)};
    uint32_t first_cycles[WATCHED_MILESTONES];
    memset(first_cycles, 0xff, sizeof first_cycles);
    Sighting best = {NEVER, 0, NEVER};
    simulator_copy(search->scout, search->anchor);
    for (uint32_t cycle = 0; cycle < cycles && search_budget(search); cycle++) {
        search->work += wander_apply(&wander, cycle, simulator_leaves(search->scout)) + CYCLE_WORK +
                        MILESTONE_WORK * watched_count(search);
        const Lanes *values = simulator_sample(search->scout, NULL);
        Lanes fired;
        firing_lanes(&fired, goal, values);
        if (lanes_any(&fired)) {
            best = (Sighting){cycle, lanes_first(&fired), 0};
            break;
        }
        look_around(search, values, cycle, first_cycles, &best);
        simulator_tick(search->scout);
    }
    if (best.cycle == NEVER)
        return false;
    for (size_t index = 0; index < watched_count(search); index++)
        if (first_cycles[index] <= best.cycle)
            search->milestones.items[index] = LITERAL_FALSE;
    close_gaps(search);
    IndexArray rows = wander_extract(&wander, best.lane, best.cycle + 1, search->trace);
    for (size_t index = 0; index < rows.count; index++)
        search_advance(search, rows.items[index]);
    array_free(&rows);
    return true;
}
