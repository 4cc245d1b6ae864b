#include "analysis/induction_model.h"

#include "analysis/profile.h"
#include "circuit/logic_words.h"

enum { FEWEST_BOUNDED_BITS = 3, MOST_BOUNDED_BITS = 128, MOST_GUESSES = 24 };

typedef struct {
    StepModel *model;
    const Logic *logic;
    const Controls *controls;
    bool has_zeros;
    Literal *copies;       // by node of the logic
    Literal is_running;    // the reset is over
    Literal ticks;         // all clocks rise in this step, which counts as a cycle of the reset
    Literal keeps_initial; // declared initial values outlast the reset, as they would without one
    Map edges;             // from a clock to "it has just risen"
} Modeller;

static Literal edge_of(Modeller *modeller, Literal clock) {
    LogicGraph *graph = &modeller->model->graph;
    if (clock <= LITERAL_TRUE)
        return LITERAL_FALSE;
    if (map_get(&modeller->edges, clock) == MAP_ABSENT) {
        Literal edge =
            logic_and(graph, literal_mapped(modeller->copies, clock), logic_leaf(graph, LOGIC_INPUT));
        if (!literal_is_inverted(clock) &&
            controls_role(modeller->controls, modeller->logic, literal_node(clock)) == INPUT_CLOCK)
            edge = logic_or(graph, edge, modeller->ticks);
        map_put(&modeller->edges, clock, edge);
    }
    return map_get(&modeller->edges, clock);
}

static void model_state(Modeller *modeller, uint32_t node) {
    LogicGraph *graph = &modeller->model->graph;
    const LogicState *state = logic_state(modeller->logic, node);
    const Literal *copies = modeller->copies;
    Literal fires = state->kind == STORAGE_REGISTER ? edge_of(modeller, state->clock)
                                                    : literal_mapped(copies, state->clock);
    Literal next = logic_mux(graph, fires, copies[node], literal_mapped(copies, state->next));
    next = logic_mux(graph, literal_mapped(copies, state->reset), next,
                     literal_mapped(copies, state->reset_value));
    if (state->has_initial)
        next = logic_mux(graph, modeller->keeps_initial, next, copies[node]);
    if (state->has_initial || modeller->has_zeros)
        modeller->model->initial[literal_node(copies[node])] = literal_when(copies[node], state->initial);
    modeller->model->next[literal_node(copies[node])] = next;
}

static Literal model_leaf(Modeller *modeller, uint32_t node) {
    LogicGraph *graph = &modeller->model->graph;
    if (modeller->has_zeros && modeller->logic->nodes[node].kind == LOGIC_FREE)
        return LITERAL_FALSE;
    Literal any = logic_leaf(graph, LOGIC_INPUT);
    if (controls_role(modeller->controls, modeller->logic, node) != INPUT_RESET)
        return any;
    return logic_mux(graph, modeller->is_running, modeller->controls->inputs[node].active, any);
}

// The first states count the cycles of the reset.
static void model_reset(Modeller *modeller, uint32_t cycles) {
    StepModel *model = modeller->model;
    modeller->is_running = cycles ? literal_of(cycles) : LITERAL_TRUE;
    Literal is_resetting = literal_not(modeller->is_running);
    modeller->ticks = logic_and(&model->graph, is_resetting, logic_leaf(&model->graph, LOGIC_INPUT));
    modeller->keeps_initial = logic_and(&model->graph, is_resetting, logic_leaf(&model->graph, LOGIC_INPUT));
    for (uint32_t state = 1; state <= cycles; state++) {
        Literal earlier = state > 1 ? literal_of(state - 1) : LITERAL_TRUE;
        model->next[state] =
            logic_or(&model->graph, literal_of(state), logic_and(&model->graph, earlier, modeller->ticks));
        model->initial[state] = literal_not(literal_of(state));
    }
}

static int compare_words(const void *left, const void *right) {
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

// The high bits of words come first, and lemmas keep their first literals by preference. One about a
// counter's high bits may hold for good, while one about its low bits only says that it has not got there
// yet.
static void number_states(Modeller *modeller, const IndexArray *cone) {
    WordArray states = {0};
    for (size_t index = 0; index < cone->count; index++)
        if (modeller->logic->nodes[cone->items[index]].kind == LOGIC_STATE)
            array_push(&states,
                       map_pair(~modeller->logic->sources[cone->items[index]].bit, cone->items[index]));
    array_sort(&states, compare_words);
    for (size_t index = 0; index < states.count; index++)
        modeller->copies[(uint32_t)states.items[index]] = logic_leaf(&modeller->model->graph, LOGIC_STATE);
    array_free(&states);
}

static void build_model(Modeller *modeller, const IndexArray *cone, const Literal *literals, size_t count) {
    const Logic *logic = modeller->logic;
    StepModel *model = modeller->model;
    uint32_t reset_cycles = 0;
    for (size_t index = 0; index < cone->count; index++)
        if (controls_role(modeller->controls, logic, cone->items[index]) == INPUT_RESET)
            reset_cycles = RESET_CYCLES;
    logic_graph_init(&model->graph);
    for (uint32_t cycle = 0; cycle < reset_cycles; cycle++)
        logic_leaf(&model->graph, LOGIC_STATE);
    number_states(modeller, cone);
    model->state_count = (uint32_t)model->graph.nodes.count - 1;
    model->next = NEW(Literal, (size_t)model->state_count + 1);
    model->initial = NEW(Literal, (size_t)model->state_count + 1);
    for (uint32_t state = 1; state <= model->state_count; state++)
        model->initial[state] = LITERAL_TRUE;
    model_reset(modeller, reset_cycles);
    for (size_t index = 0; index < cone->count; index++) {
        uint32_t node = cone->items[index];
        if (node >= logic->first_gate)
            modeller->copies[node] = logic_like(&model->graph, logic->nodes[node], modeller->copies);
        else if (node && logic->nodes[node].kind != LOGIC_STATE)
            modeller->copies[node] = model_leaf(modeller, node);
    }
    for (size_t index = 0; index < cone->count; index++)
        if (logic->nodes[cone->items[index]].kind == LOGIC_STATE)
            model_state(modeller, cone->items[index]);
    model->goal = modeller->is_running;
    for (uint32_t node = 1; modeller->has_zeros && node < logic->first_free; node++)
        if (modeller->controls->inputs[node].role == INPUT_CLOCK)
            model->goal = logic_and(&model->graph, model->goal, literal_not(modeller->copies[node]));
    for (size_t index = 0; index < count; index++)
        model->goal =
            logic_and(&model->graph, model->goal, literal_mapped(modeller->copies, literals[index]));
}

// The stored bits at the low end of a word, looking through a sum or an extension. Returns how many.
static uint32_t stored_bits(const Modeller *modeller, NodeId word, Literal *bits, bool *has_initial) {
    const Logic *logic = modeller->logic;
    while (circuit_op(logic->circuit, word) == OP_ADD || circuit_op(logic->circuit, word) == OP_SLICE)
        word = circuit_operand(logic->circuit, word, 0);
    uint32_t width = 0;
    for (; width < MIN_OF(circuit_width(logic->circuit, word), MOST_BOUNDED_BITS); width++) {
        Literal literal = logic_bits(logic, word)[width];
        if (logic->nodes[literal_node(literal)].kind != LOGIC_STATE ||
            !modeller->copies[literal_node(literal)])
            break;
        bits[width] = literal_mapped(modeller->copies, literal);
        *has_initial = logic_state(logic, literal_node(literal))->has_initial;
    }
    return width;
}

// A counter that is compared with a constant may well stay below it, which is hard to learn bit by bit.
static void guess_bounds(const Modeller *modeller, NodeId word, NodeId constant) {
    StepModel *model = modeller->model;
    LogicGraph *graph = &model->graph;
    const Circuit *circuit = modeller->logic->circuit;
    Literal now[MOST_BOUNDED_BITS];
    bool has_initial = false;
    uint32_t width =
        circuit_is_constant(circuit, constant) ? stored_bits(modeller, word, now, &has_initial) : 0;
    if (width < FEWEST_BOUNDED_BITS)
        return;
    Literal next[MOST_BOUNDED_BITS];
    Literal bound[MOST_BOUNDED_BITS] = {0};
    for (uint32_t bit = 0; bit < width; bit++) {
        next[bit] = literal_mapped(model->next, now[bit]);
        bound[bit] =
            bit < circuit_width(circuit, constant) && bits_get(circuit_constant_bits(circuit, constant), bit);
    }
    Literal is_exempt = has_initial ? LITERAL_FALSE : literal_not(modeller->is_running);
    for (int slack = 0; slack < 3; slack++) {
        array_push(&model->guesses, (Guess){logic_or(graph, is_exempt, words_less(graph, now, bound, width)),
                                            logic_or(graph, literal_mapped(model->next, is_exempt),
                                                     words_less(graph, next, bound, width))});
        words_add(graph, bound, bound, (const Literal[MOST_BOUNDED_BITS]){LITERAL_TRUE}, width, false);
    }
}

// Comparisons are taken in the order of their literals, which does not follow the source.
static void list_guesses(const Modeller *modeller, const bool *cone) {
    const Circuit *circuit = modeller->logic->circuit;
    WordArray comparisons = {0};
    for (NodeId word = 1; word < circuit->nodes.count; word++)
        if ((circuit_op(circuit, word) == OP_EQUAL || circuit_op(circuit, word) == OP_LESS) &&
            cone[literal_node(*logic_bits(modeller->logic, word))])
            array_push(&comparisons, map_pair(*logic_bits(modeller->logic, word), word));
    array_sort(&comparisons, compare_words);
    for (size_t index = 0; index < comparisons.count && modeller->model->guesses.count < MOST_GUESSES;
         index++) {
        const NodeId *operands = circuit_operands(circuit, (NodeId)comparisons.items[index]);
        guess_bounds(modeller, operands[0], operands[1]);
        guess_bounds(modeller, operands[1], operands[0]);
    }
    array_free(&comparisons);
}

void step_model_build(StepModel *model, const Logic *logic, const Controls *controls, const Literal *literals,
                      size_t count, Assumption assumption) {
    bool *marks = NEW(bool, logic->node_count);
    IndexArray cone = {0};
    logic_cone(logic, literals, count, CONE_SEQUENTIAL, marks, &cone);
    *model = (StepModel){0};
    Modeller modeller = {.model = model,
                         .logic = logic,
                         .controls = controls,
                         .has_zeros = assumption == ASSUME_SIMULATION,
                         .copies = NEW(Literal, logic->node_count)};
    build_model(&modeller, &cone, literals, count);
    list_guesses(&modeller, marks);
    free(modeller.copies);
    map_free(&modeller.edges);
    array_free(&cone);
    free(marks);
}

void step_model_free(StepModel *model) {
    logic_graph_free(&model->graph);
    free(model->next);
    free(model->initial);
    array_free(&model->guesses);
}
