// Bounded model checking from the anchor's state: one more cycle at a time, on one solver.
#include "analysis/search.h"

enum { LEAST_WORK = 2000000, AIMED_MILESTONES = 48 };

void lookahead_begin(Lookahead *lookahead, const Search *search) {
    *lookahead = (Lookahead){0};
    logic_graph_init(&lookahead->graph);
    unroller_init(&lookahead->unroller, &lookahead->graph, search->logic, search->goal->controls,
                  search->cone, NULL, 0);
    unroller_load(&lookahead->unroller, simulator_leaves(search->anchor), 0);
    lookahead->sat = sat_new(&lookahead->graph);
}

uint64_t lookahead_work(const Lookahead *lookahead) {
    enum { SOLVER_WORK = 100000 };
    return unroller_work(&lookahead->unroller) + sat_work(lookahead->sat) + SOLVER_WORK;
}

void lookahead_end(Lookahead *lookahead, Search *search) {
    search->work += lookahead_work(lookahead);
    sat_free(lookahead->sat);
    unroller_free(&lookahead->unroller);
    logic_graph_free(&lookahead->graph);
    array_free(&lookahead->choices);
}

static Literal settle_cycle(Lookahead *lookahead, const Search *search) {
    const Literal *chosen = lookahead->choices.items + lookahead->choices.count - search->inputs.count;
    unroller_set_inputs(&lookahead->unroller, &search->inputs, chosen);
    return unroller_all(&lookahead->unroller, search->goal->trigger, search->goal->trigger_count);
}

Literal lookahead_choose(Lookahead *lookahead, const Search *search, ControlUse use) {
    array_reserve(&lookahead->choices, 1);
    for (size_t index = 0; index < search->inputs.count; index++) {
        InputControl input = search->goal->controls->inputs[search->inputs.items[index]];
        if (input.role == INPUT_DATA || use == CONTROLS_FREE)
            array_push(&lookahead->choices, logic_leaf(&lookahead->graph, LOGIC_INPUT));
        else
            array_push(&lookahead->choices,
                       input.active == (use == CONTROLS_SHIFT && input.role == INPUT_SCAN_ENABLE));
    }
    return settle_cycle(lookahead, search);
}

Literal lookahead_follow(Lookahead *lookahead, const Search *search, uint32_t row) {
    array_reserve(&lookahead->choices, 1);
    for (size_t index = 0; index < search->inputs.count; index++)
        array_push(&lookahead->choices, bits_get(trace_row(search->trace, row), search->inputs.items[index]));
    return settle_cycle(lookahead, search);
}

static bool is_state_beyond(const Search *search, const Counter *counter, uint32_t node) {
    for (size_t bit = 0; bit < counter->bits.count; bit++)
        if (literal_node(counter->bits.items[bit]) == node)
            return false;
    return node < search->logic->first_gate;
}

Literal lookahead_milestone(Lookahead *lookahead, const Search *search, const Counter *beyond) {
    Literal any = LITERAL_FALSE;
    size_t aimed = 0;
    for (size_t index = 0; index < search->milestones.count && aimed < AIMED_MILESTONES; index++) {
        Literal milestone = search->milestones.items[index];
        if (beyond ? !is_state_beyond(search, beyond, literal_node(milestone)) : index >= WATCHED_MILESTONES)
            continue;
        Literal holds = unroller_value(&lookahead->unroller, milestone);
        any = logic_or(&lookahead->graph, any, holds);
        aimed += holds != LITERAL_FALSE;
    }
    return any;
}

SatAnswer lookahead_ask(Lookahead *lookahead, Literal literal, uint64_t work) {
    if (literal == LITERAL_FALSE)
        return SAT_IMPOSSIBLE;
    Literal question[] = {literal, literal_not(lookahead->unroller.is_unsettled)};
    sat_allow_work(lookahead->sat, work + LEAST_WORK);
    return sat_solve(lookahead->sat, question, COUNT_OF(question), UINT32_MAX);
}

// Inputs that the answer does not depend on keep their values, and controls go back to rest.
static void follow_answer(Search *search, const Lookahead *lookahead, uint32_t cycles) {
    for (size_t cycle = 0; cycle < cycles && !search->has_fired; cycle++) {
        uint32_t row = trace_add_row(search->trace);
        for (size_t index = 0; index < search->inputs.count; index++) {
            Literal choice = lookahead->choices.items[cycle * search->inputs.count + index];
            uint32_t node = search->inputs.items[index];
            InputControl input = search->goal->controls->inputs[node];
            if (sat_knows(lookahead->sat, literal_node(choice)))
                bits_set(trace_row(search->trace, row), node, sat_value(lookahead->sat, choice));
            else if (input.role != INPUT_DATA)
                bits_set(trace_row(search->trace, row), node, !input.active);
        }
        search_advance(search, row);
    }
}

// Shifts until no further state depends on the inputs, and returns the cycles that it took.
static uint32_t load_chains(const Search *search, Lookahead *lookahead, uint64_t work) {
    size_t loaded = 0;
    for (uint32_t cycles = 1;; cycles++) {
        lookahead_choose(lookahead, search, CONTROLS_SHIFT);
        unroller_tick(&lookahead->unroller);
        size_t before = loaded;
        loaded = 0;
        for (size_t index = 0; index < search->states.count; index++)
            loaded += lookahead->unroller.leaves[search->states.items[index]] > LITERAL_TRUE;
        if (loaded <= before || lookahead_work(lookahead) > work)
            return cycles;
    }
}

bool search_bounded(Search *search, Bounds bounds) {
    uint64_t work = MIN_OF(bounds.work, search_budget(search));
    Lookahead lookahead;
    lookahead_begin(&lookahead, search);
    uint32_t cycles = bounds.loads_chains ? load_chains(search, &lookahead, work) : 0;
    bool is_found = false;
    for (uint32_t depth = 0; !is_found && depth < bounds.depth && lookahead_work(&lookahead) < work;
         depth++) {
        uint64_t share = (work - lookahead_work(&lookahead)) / 3;
        Literal fires =
            lookahead_choose(&lookahead, search, bounds.frees_controls ? CONTROLS_FREE : CONTROLS_OFF);
        cycles++;
        is_found = lookahead_ask(&lookahead, fires, share) == SAT_POSSIBLE;
        if (!is_found && bounds.accepts_milestone)
            is_found = lookahead_ask(&lookahead, lookahead_milestone(&lookahead, search, NULL), share) ==
                       SAT_POSSIBLE;
        if (!is_found)
            unroller_tick(&lookahead.unroller);
    }
    if (is_found)
        follow_answer(search, &lookahead, cycles);
    lookahead_end(&lookahead, search);
    return is_found;
}
