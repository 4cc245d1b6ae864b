// The order in which the moves of search.h are tried.
#include "analysis/search.h"

enum {
    FIRST_CYCLES = 64,
    NEAR_DEPTH = 40,
    FIRST_DEPTH = 4,
    MOST_DEPTH = 1024,
    FIRST_SLICES = 128,
    RESTARTS = 4
};

void firing_lanes(Lanes *lanes, const FiringGoal *goal, const Lanes *values) {
    lanes_fill(lanes, true);
    for (size_t index = 0; index < goal->trigger_count; index++) {
        Lanes holds;
        lanes_load(&holds, values, goal->trigger[index]);
        *lanes &= holds;
    }
}

// Without milestones, a move that does not fire leaves the search at the end of the reset.
bool firing_find_near(Trace *trace, const FiringGoal *goal) {
    Search search;
    search_begin(&search, trace, goal);
    search.milestones.count = 0;
    uint64_t affordable = goal->work / 16 / (search.states.count * 8 + FIRST_CYCLES);
    if (!search.has_fired)
        search_explore(&search, (uint32_t)MIN_OF(affordable, FIRST_CYCLES));
    if (!search.has_fired)
        search_bounded(&search, (Bounds){.depth = NEAR_DEPTH, .work = goal->work});
    return search_end(&search);
}

// Scan chains can load any state, at the price of a long trace, so they come second.
static bool check(Search *search, Bounds bounds) {
    if (search_bounded(search, bounds))
        return true;
    bounds.frees_controls = bounds.loads_chains = true;
    bounds.work = search->goal->work / 4;
    return search->goal->controls->scan_enable_count && search_bounded(search, bounds);
}

// Exploration and model checking take turns, whichever has spent less, and each goes deeper when it is stuck.
static void climb(Search *search) {
    uint32_t cycles = FIRST_CYCLES;
    Bounds bounds = {
        .depth = FIRST_DEPTH, .work = search->goal->work / FIRST_SLICES, .accepts_milestone = true};
    uint64_t exploring = 0;
    uint64_t checking = 0;
    search_list_counters(search);
    while (!search->has_fired && search_budget(search) && search->trace->cycles.count < search->longest) {
        bool can_explore = search->trace->cycles.count + cycles <= search->longest;
        bool can_check = bounds.depth <= MOST_DEPTH;
        uint64_t before = search_budget(search);
        if (can_explore && (exploring <= checking || !can_check)) {
            cycles *= search_explore(search, cycles) ? 1 : 4;
            exploring += before - search_budget(search);
        } else if (can_check) {
            size_t milestones = search->milestones.count;
            if (!check(search, bounds) || search->milestones.count == milestones) {
                bounds.depth *= 2;
                bounds.work *= 2;
            }
            checking += before - search_budget(search);
        } else {
            return;
        }
        for (size_t index = 0; index < search->counters.count && !search->has_fired; index++)
            search_run_counter(search, &search->counters.items[index]);
    }
}

// With the resets in play, and through the scan chains if there are any.
static bool find_with_controls(Trace *trace, const FiringGoal *goal) {
    Search search;
    search_begin(&search, trace, goal);
    search_bounded(&search, (Bounds){.depth = NEAR_DEPTH,
                                     .work = goal->work,
                                     .frees_controls = true,
                                     .loads_chains = goal->controls->scan_enable_count > 0});
    return search_end(&search);
}

bool firing_find_far(Trace *trace, const FiringGoal *goal) {
    FiringGoal attempt = *goal;
    attempt.work = goal->work / 4;
    if (goal->controls->scan_enable_count && find_with_controls(trace, &attempt))
        return true;
    attempt.work = goal->work;
    for (int restart = 0; restart < RESTARTS && attempt.work > goal->work / 8; restart++) {
        Search search;
        search_begin(&search, trace, &attempt);
        climb(&search);
        attempt.work = search_budget(&search);
        attempt.seed = random_word(&search.random);
        if (search_end(&search))
            return true;
    }
    attempt.work = goal->work / 8;
    return !goal->controls->scan_enable_count && goal->controls->reset_count &&
           find_with_controls(trace, &attempt);
}

bool firing_is_robust(const Trace *trace, const FiringGoal *goal, LogicKind kind) {
    const Logic *logic = goal->logic;
    if (kind == LOGIC_FREE && logic->first_free == logic->first_state)
        return true;
    bool *marks = NEW(bool, logic->node_count);
    IndexArray cone = {0};
    logic_cone(logic, goal->trigger, goal->trigger_count, CONE_SEQUENTIAL, marks, &cone);
    Simulator *simulator = simulator_new(logic, goal->controls, &(SimulatorOptions){.cone = marks});
    Random random = random_stream(goal->seed, 1);
    for (uint32_t node = logic->first_free; node < logic->first_read; node++)
        if (logic->nodes[node].kind == kind && (kind == LOGIC_FREE || !logic_state(logic, node)->has_initial))
            lanes_randomise(&simulator_leaves(simulator)[node], &random);
    Lanes fired = {0};
    for (uint32_t cycle = 0; cycle < trace->cycles.count; cycle++) {
        trace_apply(trace, cycle, logic, simulator_leaves(simulator));
        firing_lanes(&fired, goal, simulator_sample(simulator, NULL));
        simulator_tick(simulator);
    }
    simulator_free(simulator);
    array_free(&cone);
    free(marks);
    return lanes_count(&fired) == LANE_COUNT;
}
