// Runs the design beside a twin whose trigger is held off, and looks for inputs that tell them apart: random
// ones first, in 256 pairs of lanes, and then a solver's.
#include "analysis/firing.h"
#include "analysis/sat.h"
#include "analysis/unroll.h"
#include "analysis/wander.h"

enum { QUIET_CYCLES = 2, TAIL_CYCLES = 1024, SOLVED_CYCLES = 12, CONFLICTS = 2000 };

typedef struct {
    Trace *trace;
    const FiringGoal *goal;
    const Logic *logic;
    bool *watched;     // by node: the trigger depends on it
    bool *shown;       // by node: the trigger or an output does
    IndexArray inputs; // those that are shown, without clocks
    IndexArray held;   // the trigger's literals, inverted
    Simulator *pair;
} Contrast;

static IndexArray held_literals(const FiringGoal *goal) {
    IndexArray held = {0};
    for (size_t index = 0; index < goal->trigger_count; index++)
        array_push(&held, literal_not(goal->trigger[index]));
    return held;
}

Simulator *firing_new_pair(const FiringGoal *goal, bool is_replay) {
    IndexArray held = held_literals(goal);
    Simulator *pair = simulator_new(
        goal->logic, goal->controls,
        &(SimulatorOptions){.forced = held.items, .forced_count = held.count, .is_replay = is_replay});
    array_free(&held);
    return pair;
}

// The first of the lower lanes in which an output differs from its twin's, or LANE_COUNT.
static uint32_t differing_lane(const Logic *logic, const Lanes *values) {
    Lanes differs = {0};
    for (size_t index = 0; index < logic->outputs.count; index++) {
        const Lanes *output = &values[literal_node(logic->outputs.items[index])];
        for (int word = 0; word < LANE_WORDS / 2; word++)
            differs[word] |= (*output)[word] ^ (*output)[word + LANE_WORDS / 2];
    }
    return lanes_first(&differs);
}

// Inputs that the trigger does not watch get a value of their own in each lane, until it fires.
static Lanes *choose_spare_inputs(const Contrast *contrast, IndexArray *spare) {
    Lanes *values = memory_aligned(contrast->logic->first_free, sizeof(Lanes));
    Random random = random_stream(contrast->goal->seed, 2);
    for (size_t index = 0; index < contrast->inputs.count; index++) {
        uint32_t node = contrast->inputs.items[index];
        if (contrast->watched[node] || contrast->goal->controls->inputs[node].role != INPUT_DATA)
            continue;
        array_push(spare, node);
        for (int word = 0; word < LANE_WORDS / 2; word++)
            values[node][word] = values[node][word + LANE_WORDS / 2] = random_word(&random) << (word == 0);
    }
    return values;
}

static bool try_random(Contrast *contrast) {
    Trace *trace = contrast->trace;
    const Logic *logic = contrast->logic;
    Lanes *leaves = simulator_leaves(contrast->pair);
    IndexArray spare = {0};
    Lanes *spare_values = choose_spare_inputs(contrast, &spare);
    uint32_t lane = LANE_COUNT;
    for (uint32_t cycle = 0; cycle < trace->cycles.count; cycle++) {
        trace_apply(trace, cycle, logic, leaves);
        for (size_t index = 0; index < spare.count; index++)
            leaves[spare.items[index]] = spare_values[spare.items[index]];
        lane = differing_lane(logic, simulator_sample(contrast->pair, NULL));
        simulator_tick(contrast->pair);
    }
    uint64_t end = simulator_work(contrast->pair) + contrast->goal->work / 2;
    Wander wander = {logic,
                     contrast->goal->controls,
                     &contrast->inputs,
                     contrast->watched,
                     .is_mirrored = true,
                     .seed = contrast->goal->seed};
    // A slow design, or a long scan chain, needs longer to show the effect.
    size_t longest = TAIL_CYCLES + 2 * (trace->cycles.count + logic->states.count);
    uint32_t tail = 0;
    for (uint64_t work = 0;
         lane == LANE_COUNT && tail < longest && work + simulator_work(contrast->pair) < end; tail++) {
        work += wander_apply(&wander, tail, leaves) + 4 * logic->outputs.count;
        lane = differing_lane(logic, simulator_sample(contrast->pair, NULL));
        simulator_tick(contrast->pair);
    }
    if (lane < LANE_COUNT) {
        for (uint32_t row = 0; (size_t)row * trace->row_words < trace->rows.count; row++)
            for (size_t index = 0; index < spare.count; index++)
                bits_set(trace_row(trace, row), spare.items[index],
                         lanes_get(&spare_values[spare.items[index]], lane));
        IndexArray rows = wander_extract(&wander, lane, tail, trace);
        array_append(&trace->cycles, rows.items, rows.count);
        array_free(&rows);
    }
    array_free(&spare);
    free(spare_values);
    return lane < LANE_COUNT;
}

static Literal outputs_differ(const Logic *logic, Unroller *twins) {
    Literal differ = LITERAL_FALSE;
    for (size_t index = 0; index < logic->outputs.count; index++) {
        Literal real = unroller_value(&twins[0], logic->outputs.items[index]);
        Literal held = unroller_value(&twins[1], logic->outputs.items[index]);
        differ = logic_or(twins->graph, differ, logic_xor(twins->graph, real, held));
    }
    return differ;
}

// Replaces the firing cycle's inputs with the answer, and adds those after it.
static void follow_answer(const Contrast *contrast, const Sat *sat, const IndexArray *choices) {
    Trace *trace = contrast->trace;
    uint32_t firing_cycle = (uint32_t)trace->cycles.count - 1;
    for (size_t first = 0; first < choices->count; first += contrast->inputs.count) {
        uint32_t row = trace_add_row(trace);
        for (size_t index = 0; index < contrast->inputs.count; index++)
            if (sat_knows(sat, literal_node(choices->items[first + index])))
                bits_set(trace_row(trace, row), contrast->inputs.items[index],
                         sat_value(sat, choices->items[first + index]));
        if (!first)
            trace_truncate(trace, firing_cycle);
        array_push(&trace->cycles, row);
    }
}

static bool solve_twins(const Contrast *contrast, Unroller *twins, Sat *sat) {
    const FiringGoal *goal = contrast->goal;
    IndexArray choices = {0};
    Literal fires = LITERAL_FALSE;
    bool is_found = false;
    for (uint32_t cycle = 0;
         !is_found && cycle < SOLVED_CYCLES && unroller_work(&twins[0]) + sat_work(sat) < goal->work / 2;
         cycle++) {
        for (size_t index = 0; index < contrast->inputs.count; index++) {
            InputControl input = goal->controls->inputs[contrast->inputs.items[index]];
            array_push(&choices,
                       input.role == INPUT_RESET ? !input.active : logic_leaf(twins->graph, LOGIC_INPUT));
        }
        for (int twin = 0; twin < 2; twin++)
            unroller_set_inputs(&twins[twin], &contrast->inputs,
                                choices.items + cycle * contrast->inputs.count);
        if (!cycle)
            fires = unroller_all(&twins[0], goal->trigger, goal->trigger_count);
        Literal question[] = {outputs_differ(contrast->logic, twins), fires,
                              literal_not(twins[0].is_unsettled)};
        is_found = question[0] && sat_solve(sat, question, COUNT_OF(question), CONFLICTS) == SAT_POSSIBLE;
        for (int twin = 0; twin < 2 && !is_found; twin++)
            unroller_tick(&twins[twin]);
    }
    if (is_found)
        follow_answer(contrast, sat, &choices);
    array_free(&choices);
    return is_found;
}

// Starts from the state in which the trigger fires. Large memories are not modelled exactly, so a trigger
// that reads one keeps the inputs that are known to fire it.
static bool try_solver(Contrast *contrast) {
    const Trace *trace = contrast->trace;
    const Logic *logic = contrast->logic;
    uint32_t firing_cycle = (uint32_t)trace->cycles.count - 1;
    for (uint32_t node = logic->first_read; node < logic->first_gate; node++)
        if (contrast->watched[node])
            return false;
    if (!contrast->inputs.count || (trace->preload.count && trace->preload_cycle == firing_cycle))
        return false;
    simulator_restart(contrast->pair);
    for (uint32_t cycle = 0; cycle < firing_cycle; cycle++) {
        trace_apply(trace, cycle, logic, simulator_leaves(contrast->pair));
        simulator_sample(contrast->pair, NULL);
        simulator_tick(contrast->pair);
    }
    LogicGraph graph;
    logic_graph_init(&graph);
    Unroller twins[2];
    for (uint32_t twin = 0; twin < 2; twin++) {
        unroller_init(&twins[twin], &graph, logic, contrast->goal->controls, contrast->shown,
                      contrast->held.items, twin * contrast->held.count);
        unroller_load(&twins[twin], simulator_leaves(contrast->pair), twin * LANE_COUNT / 2);
    }
    Sat *sat = sat_new(&graph);
    sat_allow_work(sat, contrast->goal->work / 2);
    bool is_found = solve_twins(contrast, twins, sat);
    sat_free(sat);
    unroller_free(&twins[0]);
    unroller_free(&twins[1]);
    logic_graph_free(&graph);
    return is_found;
}

void firing_show_effect(Trace *trace, const FiringGoal *goal) {
    const Logic *logic = goal->logic;
    Contrast contrast = {trace,
                         goal,
                         logic,
                         NEW(bool, logic->node_count),
                         NEW(bool, logic->node_count),
                         .held = held_literals(goal)};
    IndexArray cone = {0};
    logic_cone(logic, goal->trigger, goal->trigger_count, CONE_SEQUENTIAL, contrast.watched, &cone);
    logic_cone(logic, logic->outputs.items, logic->outputs.count, CONE_SEQUENTIAL, contrast.shown, &cone);
    bool reaches_output = false;
    for (size_t index = 0; index < goal->trigger_count; index++)
        reaches_output |= contrast.shown[literal_node(goal->trigger[index])];
    logic_cone(logic, goal->trigger, goal->trigger_count, CONE_SEQUENTIAL, contrast.shown, &cone);
    for (uint32_t node = 1; node < logic->first_free; node++)
        if (contrast.shown[node] && goal->controls->inputs[node].role != INPUT_CLOCK)
            array_push(&contrast.inputs, node);
    if (reaches_output) {
        contrast.pair = firing_new_pair(goal, false);
        if (!try_random(&contrast))
            try_solver(&contrast);
        simulator_free(contrast.pair);
    }
    for (int cycle = 0; cycle < QUIET_CYCLES; cycle++)
        array_push(&trace->cycles, array_last(&trace->cycles));
    array_free(&cone);
    array_free(&contrast.inputs);
    array_free(&contrast.held);
    free(contrast.watched);
    free(contrast.shown);
}
