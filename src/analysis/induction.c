// Property-directed reachability (IC3).
//
// Frame k is a set of clauses that hold in every state within k steps of power-up. A state that leads to the
// goal is excluded from a frame by showing that the frame before has no way into it. When two frames are
// equal they are an invariant.
#include "analysis/induction_model.h"
#include "analysis/sat.h"

enum { QUESTION_CONFLICTS = 2000, QUESTION_WORK = 4000, MODEL_WORK = 20 };

typedef struct {
    IndexArray literals; // over states
    uint32_t frame;      // the last one that it is excluded from, or the one that it must be
} Cube;

typedef struct {
    StepModel *model;
    Sat *sat;
    IndexArray switches; // by frame: a literal that turns its clauses on
    ARRAY(Cube) lemmas;
    ARRAY(Cube) obligations;
    IndexArray question;
    uint32_t *visits, visit; // by node of the model
    uint64_t work, budget;
} Prover;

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
static Literal initial_conflict(const StepModel *model, const IndexArray *cube) {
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
    indices_sort_unique(cube);
}

static void generalise(Prover *prover, Cube *cube) {
    IndexArray *literals = &cube->literals;
    IndexArray smaller = {0};
    keep_needed(prover, literals);
    for (size_t kept = 0; kept < literals->count;) {
        size_t dropped = literals->count - 1 - kept;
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
            kept++;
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

// Drops the guesses that fail at power-up, or after a step from where all hold. False if that cannot be
// settled.
static bool sift_guesses(Prover *prover, bool is_step) {
    StepModel *model = prover->model;
    IndexArray claims = {0};
    SatAnswer answer = SAT_POSSIBLE;
    while (answer == SAT_POSSIBLE && model->guesses.count && !is_spent(prover)) {
        claims.count = prover->question.count = 0;
        for (const Guess *guess = model->guesses.items; guess < model->guesses.items + model->guesses.count;
             guess++) {
            array_push(&claims, is_step ? guess->next : guess->now);
            array_push(&prover->question, is_step ? guess->now : LITERAL_TRUE);
        }
        sat_exclude_once(prover->sat, claims.items, claims.count);
        answer = ask(prover, is_step);
        size_t kept = 0;
        for (size_t index = 0; index < claims.count; index++)
            if (answer != SAT_POSSIBLE || sat_value(prover->sat, claims.items[index]))
                model->guesses.items[kept++] = model->guesses.items[index];
        model->guesses.count = kept;
    }
    array_free(&claims);
    return answer == SAT_IMPOSSIBLE;
}

static bool prove(StepModel *model, uint64_t budget) {
    Prover prover = {.model = model,
                     .sat = sat_new(&model->graph),
                     .visits = NEW(uint32_t, model->graph.nodes.count),
                     .budget = budget};
    array_push(&prover.switches, logic_leaf(&model->graph, LOGIC_INPUT));
    for (uint32_t state = 1; state <= model->state_count; state++)
        if (model->initial[state] != LITERAL_TRUE)
            sat_require_any(prover.sat,
                            (Literal[]){literal_not(prover.switches.items[0]), model->initial[state]}, 2);
    if (sift_guesses(&prover, false) && sift_guesses(&prover, true))
        for (size_t index = 0; index < model->guesses.count; index++)
            sat_require(prover.sat, model->guesses.items[index].now);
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
    StepModel model;
    step_model_build(&model, logic, controls, literals, count, assumption);
    bool is_proven = prove(&model, work);
    step_model_free(&model);
    return is_proven;
}
