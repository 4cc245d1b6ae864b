// Synthesis removes registers that never change. They are found by induction: suppose that all open states
// hold one value, and drop from that set each that could then take the other, until none can.
#include "analysis/compare/pair.h"
#include "analysis/sat.h"

enum { RANDOM_WORDS = 4, CONFLICTS = 200, MOST_PASSES = 4, SIMULATION_WORK = 3 };
static const uint64_t WORK_BUDGET = 2000000000;

typedef struct {
    const Pair *pair;
    Literal *images; // a state that is supposed constant has that image
    IndexArray supposed;
    uint64_t *values;
    uint64_t word, work;
} Folder;

static const Literal *pins_of(const Pair *pair, uint32_t state) {
    return pair->pins.items + pair->parts.items[state].first_pin;
}

static void simulate(Folder *folder) {
    pair_draw_values(folder->pair, folder->images, folder->values, folder->word++);
    pair_simulate(folder->pair, folder->values);
    folder->work += SIMULATION_WORK * folder->pair->nodes.count;
}

// The two pins that would give the state the other value.
static void leaving_pins(const Folder *folder, uint32_t state, Literal leaving[2]) {
    const Literal *pins = pins_of(folder->pair, state);
    bool value = folder->images[state] == LITERAL_TRUE;
    leaving[0] = literal_when(pins[STATE_PIN_NEXT], !value);
    leaving[1] = pins[value ? STATE_PIN_CLEAR : STATE_PIN_SET];
}

// Each of these returns whether it dropped any.
static bool drop_by_simulation(Folder *folder) {
    size_t before = folder->supposed.count;
    for (unsigned word = 0; word < RANDOM_WORDS && folder->supposed.count == before; word++) {
        simulate(folder);
        folder->supposed.count = 0;
        for (size_t i = 0; i < before; i++) {
            uint32_t state = folder->supposed.items[i];
            Literal leaving[2];
            leaving_pins(folder, state, leaving);
            if (pattern_word(folder->values, leaving[0]) | pattern_word(folder->values, leaving[1]))
                folder->images[state] = UNMATCHED;
            else
                folder->supposed.items[folder->supposed.count++] = state;
        }
    }
    return folder->supposed.count < before;
}

static bool drop_by_solving(Folder *folder) {
    const Pair *pair = folder->pair;
    LogicGraph graph;
    logic_graph_init(&graph);
    Literal *literals = NEW(Literal, pair->nodes.count);
    IndexArray cone = pair_cone(pair, &folder->supposed);
    for (const uint32_t *node = cone.items; node < cone.items + cone.count; node++)
        if (pair_is_gate(pair, *node))
            literals[*node] = logic_like(&graph, pair->nodes.items[*node], literals);
        else
            literals[*node] = folder->images[*node] <= LITERAL_TRUE ? folder->images[*node]
                                                                    : logic_leaf(&graph, LOGIC_FREE);
    Sat *sat = sat_new(&graph);
    size_t before = folder->supposed.count;
    folder->supposed.count = 0;
    for (size_t i = 0; i < before; i++) {
        uint32_t state = folder->supposed.items[i];
        Literal leaving[2];
        leaving_pins(folder, state, leaving);
        Literal leaves =
            logic_or(&graph, literal_mapped(literals, leaving[0]), literal_mapped(literals, leaving[1]));
        if (folder->work + sat_work(sat) < WORK_BUDGET &&
            sat_solve(sat, &leaves, 1, CONFLICTS) == SAT_IMPOSSIBLE)
            folder->supposed.items[folder->supposed.count++] = state;
        else
            folder->images[state] = UNMATCHED;
    }
    folder->work += sat_work(sat) + SIMULATION_WORK * pair->nodes.count;
    sat_free(sat);
    array_free(&cone);
    free(literals);
    logic_graph_free(&graph);
    return folder->supposed.count < before;
}

// By node: whether the state starts with the value, or random patterns give it that, as a reset does.
static bool *find_settling(Folder *folder, bool value) {
    const Pair *pair = folder->pair;
    bool *settles = NEW(bool, pair->nodes.count);
    for (unsigned word = 0; word < RANDOM_WORDS; word++) {
        simulate(folder);
        for (const uint32_t *node = pair->members.items; node < pair->members.items + pair->members.count;
             node++) {
            const Literal *pins = pins_of(pair, *node);
            if (pair->parts.items[*node].kind == PART_STATE)
                settles[*node] |= (pattern_word(folder->values, literal_when(literal_of(*node), !value)) &
                                   pattern_word(folder->values, literal_when(pins[STATE_PIN_NEXT], value))) ||
                                  pins[value ? STATE_PIN_SET : STATE_PIN_CLEAR] != LITERAL_FALSE;
        }
    }
    return settles;
}

static bool fold_to(Folder *folder, bool value, bool is_lenient) {
    const Pair *pair = folder->pair;
    bool *settles = find_settling(folder, value);
    folder->supposed.count = 0;
    for (const uint32_t *node = pair->members.items; node < pair->members.items + pair->members.count;
         node++) {
        Side side = pair_side(pair, *node);
        if (pair->parts.items[*node].kind != PART_STATE || folder->images[*node] != UNMATCHED ||
            (is_lenient && side == SIDE_NEW))
            continue;
        const LogicState *state = logic_state(pair->logics[side], *node - pair->first[side]);
        if (state->has_initial ? state->initial == value : settles[*node] || is_lenient) {
            folder->images[*node] = value;
            array_push(&folder->supposed, *node);
        }
    }
    free(settles);
    while (folder->supposed.count &&
           ((folder->work < WORK_BUDGET && drop_by_simulation(folder)) || drop_by_solving(folder)))
        continue;
    return folder->supposed.count > 0;
}

void match_constants(const Pair *pair, Literal *images, bool is_lenient) {
    Folder folder = {pair, images, .values = NEW(uint64_t, pair->nodes.count)};
    for (unsigned pass = 0; pass < MOST_PASSES && (fold_to(&folder, pass % 2, is_lenient) || pass == 0);
         pass++)
        continue;
    array_free(&folder.supposed);
    free(folder.values);
}
