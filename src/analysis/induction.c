// Property-directed reachability (IC3) on a model that can do all that the design can, and more.
//
// A step of the model is one settling step: any clock that is 1 may have just risen. Frame k is a set of
// clauses that hold in every state within k steps of power-up. A state that leads to the goal is excluded
// from a frame by showing that the frame before has no way into it. When two frames are equal they are an
// invariant.
#include "analysis/induction.h"

#include "analysis/profile.h"
#include "analysis/sat.h"

enum { QUESTION_CONFLICTS = 2000, QUESTION_WORK = 4000, MODEL_WORK = 20 };

// Its states are the nodes from 1 to state_count.
typedef struct {
    LogicGraph graph;
    uint32_t state_count;
    Literal *next;    // by state
    Literal *initial; // by state: its literal that holds at power-up, or LITERAL_TRUE
    Literal goal;
} Model;

typedef struct {
    IndexArray literals; // over states
    uint32_t frame;      // the last one that it is excluded from, or the one that it must be
} Cube;

typedef struct {
    Model *model;
    Sat *sat;
    IndexArray switches; // by frame: a literal that turns its clauses on
    ARRAY(Cube) lemmas;
    ARRAY(Cube) obligations;
    IndexArray question;
    uint32_t *visits, visit; // by node of the model
    uint64_t work, budget;
} Prover;

typedef struct {
    Model *model;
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
    Model *model = modeller->model;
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

static void build_model(Modeller *modeller, const IndexArray *cone, const Literal *literals, size_t count) {
    const Logic *logic = modeller->logic;
    Model *model = modeller->model;
    uint32_t reset_cycles = 0;
    for (size_t index = 0; index < cone->count; index++)
        if (controls_role(modeller->controls, logic, cone->items[index]) == INPUT_RESET)
            reset_cycles = RESET_CYCLES;
    logic_graph_init(&model->graph);
    for (uint32_t cycle = 0; cycle < reset_cycles; cycle++)
        logic_leaf(&model->graph, LOGIC_STATE);
    for (size_t index = 0; index < cone->count; index++)
        if (logic->nodes[cone->items[index]].kind == LOGIC_STATE)
            modeller->copies[cone->items[index]] = logic_leaf(&model->graph, LOGIC_STATE);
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

static bool is_spent(const Prover *prover) {
    return prover->work + sat_work(prover->sat) > prover->budget;
}

// Asks whether the literals in `question` can hold in the frame.
static SatAnswer ask(Prover *prover, uint32_t frame) {
    prover->work += QUESTION_WORK;
    array_append(&prover->question, prover->switches.items + frame, prover->switches.count - frame);
    return sat_solve(prover->sat, prover->question.items, prover->question.count, QUESTION_CONFLICTS);
}

// Can a state outside the cube, in the frame, step into it?
static SatAnswer ask_entry(Prover *prover, const IndexArray *cube, uint32_t frame) {
    if (is_spent(prover))
        return SAT_UNKNOWN;
    prover->question.count = 0;
    for (size_t index = 0; index < cube->count; index++)
        array_push(&prover->question, literal_mapped(prover->model->next, cube->items[index]));
    sat_exclude_once(prover->sat, cube->items, cube->count);
    return ask(prover, frame);
}

// The states whose values, with the inputs just found, make the first `count` literals of the question true.
static IndexArray justify(Prover *prover, size_t count) {
    IndexArray cube = {0};
    IndexArray *pending = &prover->question;
    pending->count = count;
    prover->visit++;
    while (pending->count) {
        uint32_t index = literal_node(array_pop(pending));
        if (prover->visits[index] == prover->visit)
            continue;
        prover->visits[index] = prover->visit;
        prover->work += MODEL_WORK;
        const LogicNode *node = &prover->model->graph.nodes.items[index];
        if (node->kind == LOGIC_STATE) {
            array_push(&cube, literal_when(literal_of(index), sat_value(prover->sat, literal_of(index))));
        } else if (node->kind == LOGIC_MUX) {
            array_append(
                pending,
                ((Literal[]){node->fanins[0], node->fanins[1 + sat_value(prover->sat, node->fanins[0])]}), 2);
        } else if (node->kind == LOGIC_AND && !sat_value(prover->sat, literal_of(index))) {
            bool second_is_free =
                prover->visits[literal_node(node->fanins[1])] == prover->visit ||
                prover->model->graph.nodes.items[literal_node(node->fanins[1])].kind == LOGIC_INPUT;
            bool takes_second = sat_value(prover->sat, node->fanins[0]) ||
                                (second_is_free && !sat_value(prover->sat, node->fanins[1]));
            array_push(pending, node->fanins[takes_second]);
        } else {
            array_append(pending, node->fanins, logic_fanin_count(node));
        }
    }
    indices_sort_unique(&cube);
    return cube;
}

// A literal of the cube that is false at power-up, or 0.
static Literal initial_conflict(const Model *model, const IndexArray *cube) {
    for (size_t index = 0; index < cube->count; index++)
        if (model->initial[literal_node(cube->items[index])] == literal_not(cube->items[index]))
            return cube->items[index];
    return 0;
}

// After ask_entry() said no: drops the literals that the answer did not need.
static void keep_needed(Prover *prover, IndexArray *cube) {
    Literal conflict = initial_conflict(prover->model, cube);
    size_t kept = 0;
    for (size_t index = 0; index < cube->count; index++)
        if (sat_needed(prover->sat, literal_mapped(prover->model->next, cube->items[index])))
            cube->items[kept++] = cube->items[index];
    cube->count = kept;
    if (!initial_conflict(prover->model, cube))
        array_push(cube, conflict);
}

static void generalise(Prover *prover, Cube *cube) {
    IndexArray *literals = &cube->literals;
    IndexArray smaller = {0};
    keep_needed(prover, literals);
    for (size_t dropped = 0; dropped < literals->count;) {
        smaller.count = 0;
        for (size_t index = 0; index < literals->count; index++)
            if (index != dropped)
                array_push(&smaller, literals->items[index]);
        if (initial_conflict(prover->model, &smaller) &&
            ask_entry(prover, &smaller, cube->frame - 1) == SAT_IMPOSSIBLE) {
            keep_needed(prover, &smaller);
            literals->count = 0;
            array_append(literals, smaller.items, smaller.count);
        } else {
            dropped++;
        }
    }
    array_free(&smaller);
}

static void exclude(Prover *prover, const Cube *cube) {
    prover->question.count = 0;
    array_push(&prover->question, literal_not(prover->switches.items[cube->frame]));
    for (size_t index = 0; index < cube->literals.count; index++)
        array_push(&prover->question, literal_not(cube->literals.items[index]));
    sat_require_any(prover->sat, prover->question.items, prover->question.count);
}

static bool advance_lemma(Prover *prover, Cube *lemma) {
    if (lemma->frame + 1 >= prover->switches.count ||
        ask_entry(prover, &lemma->literals, lemma->frame) != SAT_IMPOSSIBLE)
        return false;
    lemma->frame++;
    return true;
}

// Clears the last frame of the goal. False if the goal can be reached, or the budget is spent.
static bool block_goal(Prover *prover) {
    uint32_t last = (uint32_t)prover->switches.count - 1;
    for (;;) {
        if (!prover->obligations.count) {
            prover->question.count = 0;
            array_push(&prover->question, prover->model->goal);
            SatAnswer answer = ask(prover, last);
            if (answer != SAT_POSSIBLE)
                return answer == SAT_IMPOSSIBLE;
            array_push(&prover->obligations, (Cube){justify(prover, 1), last});
        }
        Cube cube = array_last(&prover->obligations);
        if (!cube.frame || !initial_conflict(prover->model, &cube.literals))
            return false;
        SatAnswer answer = ask_entry(prover, &cube.literals, cube.frame - 1);
        if (answer == SAT_UNKNOWN)
            return false;
        if (answer == SAT_POSSIBLE) {
            array_push(&prover->obligations, (Cube){justify(prover, cube.literals.count), cube.frame - 1});
            continue;
        }
        prover->obligations.count--;
        generalise(prover, &cube);
        while (advance_lemma(prover, &cube)) {
        }
        exclude(prover, &cube);
        array_push(&prover->lemmas, cube);
    }
}

// Moves lemmas on to later frames. True if that leaves a frame with none of its own.
static bool converges(Prover *prover) {
    for (uint32_t frame = 1; frame + 1 < prover->switches.count; frame++) {
        bool is_empty = true;
        for (size_t index = 0; index < prover->lemmas.count; index++) {
            Cube *lemma = &prover->lemmas.items[index];
            if (lemma->frame != frame)
                continue;
            if (advance_lemma(prover, lemma))
                exclude(prover, lemma);
            else
                is_empty = false;
        }
        if (is_empty)
            return true;
    }
    return false;
}

static bool prove(Model *model, uint64_t budget) {
    Prover prover = {.model = model,
                     .sat = sat_new(&model->graph),
                     .visits = NEW(uint32_t, model->graph.nodes.count),
                     .budget = budget};
    array_push(&prover.switches, logic_leaf(&model->graph, LOGIC_INPUT));
    for (uint32_t state = 1; state <= model->state_count; state++)
        if (model->initial[state] != LITERAL_TRUE)
            sat_require_any(prover.sat,
                            (Literal[]){literal_not(prover.switches.items[0]), model->initial[state]}, 2);
    bool is_proven = false;
    while (!is_proven && !is_spent(&prover) && block_goal(&prover)) {
        array_push(&prover.switches, logic_leaf(&model->graph, LOGIC_INPUT));
        is_proven = converges(&prover);
    }
    array_append(&prover.lemmas, prover.obligations.items, prover.obligations.count);
    for (size_t index = 0; index < prover.lemmas.count; index++)
        array_free(&prover.lemmas.items[index].literals);
    array_free(&prover.lemmas);
    array_free(&prover.obligations);
    array_free(&prover.switches);
    array_free(&prover.question);
    free(prover.visits);
    sat_free(prover.sat);
    return is_proven;
}

bool induction_refutes(const Logic *logic, const Controls *controls, const Literal *literals, size_t count,
                       Assumption assumption, uint64_t work) {
    bool *marks = NEW(bool, logic->node_count);
    IndexArray cone = {0};
    logic_cone(logic, literals, count, CONE_SEQUENTIAL, marks, &cone);
    free(marks);
    Model model = {0};
    Modeller modeller = {.model = &model,
                         .logic = logic,
                         .controls = controls,
                         .has_zeros = assumption == ASSUME_SIMULATION,
                         .copies = NEW(Literal, logic->node_count)};
    build_model(&modeller, &cone, literals, count);
    free(modeller.copies);
    map_free(&modeller.edges);
    array_free(&cone);
    bool is_proven = prove(&model, work);
    logic_graph_free(&model.graph);
    free(model.next);
    free(model.initial);
    return is_proven;
}
