#include "analysis/unroll.h"

#include "circuit/logic_words.h"

enum {
    STEP_LIMIT = 40,
    // A latch's literal changes in every step even when its value does not, so such steps are counted.
    LEVEL_STEP_LIMIT = 4,
    EVALUATION_WORK = 8,
    STATE_WORK = 3,
};

#define UNKNOWN UINT32_MAX

typedef enum { CHANGED_NOTHING, CHANGED_LEVELS, CHANGED_BY_EDGE } Change;

void unroller_init(Unroller *unroller, LogicGraph *graph, const Logic *logic, const Controls *controls,
                   const bool *cone, const Literal *forced, size_t forced_count) {
    *unroller = (Unroller){.logic = logic,
                           .controls = controls,
                           .graph = graph,
                           .leaves = NEW(Literal, logic->first_gate),
                           .values = NEW(Literal, logic->node_count),
                           .staged = NEW(Literal, logic->first_gate),
                           .stamps = NEW(uint32_t, logic->node_count),
                           .stamp = 1,
                           .befores = NEW(Literal, logic->first_gate),
                           .write_befores = NEW(Literal, logic->writes.count + 1),
                           .work = logic->first_gate};
    for (uint32_t node = 1; node < logic->first_read; node++) {
        if (cone[node] && node >= logic->first_state)
            array_push(&unroller->states, node);
        else if (cone[node] && controls_role(controls, logic, node) == INPUT_CLOCK)
            array_push(&unroller->clocks, node);
    }
    logic_cone_ports(logic, cone, &unroller->reads, &unroller->writes);
    for (size_t index = 0; index < forced_count; index++)
        map_put(&unroller->forced, literal_node(forced[index]), !literal_is_inverted(forced[index]));
}

void unroller_free(Unroller *unroller) {
    void *blocks[] = {unroller->leaves, unroller->values,  unroller->staged,
                      unroller->stamps, unroller->befores, unroller->write_befores};
    for (size_t index = 0; index < COUNT_OF(blocks); index++)
        free(blocks[index]);
    IndexArray *lists[] = {&unroller->states, &unroller->reads,   &unroller->writes,
                           &unroller->clocks, &unroller->history, &unroller->pending};
    for (size_t index = 0; index < COUNT_OF(lists); index++)
        array_free(lists[index]);
    map_free(&unroller->forced);
}

uint64_t unroller_work(const Unroller *unroller) {
    enum { NEW_NODE_WORK = 80 }; // a large graph misses the cache
    return unroller->work + NEW_NODE_WORK * unroller->graph->nodes.count;
}

void unroller_load(Unroller *unroller, const Lanes *leaves, uint32_t lane) {
    for (uint32_t node = 1; node < unroller->logic->first_read; node++)
        unroller->leaves[node] = lanes_get(&leaves[node], lane);
}

// The literal's value, or UNKNOWN after asking for it to be evaluated first.
static inline Literal demand(Unroller *unroller, Literal literal) {
    if (unroller->stamps[literal_node(literal)] == unroller->stamp)
        return literal_mapped(unroller->values, literal);
    array_push(&unroller->pending, literal_node(literal));
    return UNKNOWN;
}

static Literal evaluate(Unroller *unroller, uint32_t node) {
    Literal forced = unroller->forced.count ? map_get(&unroller->forced, node) : MAP_ABSENT;
    if (forced != MAP_ABSENT)
        return forced;
    if (node < unroller->logic->first_gate)
        return unroller->leaves[node];
    const LogicNode *gate = &unroller->logic->nodes[node];
    Literal first = demand(unroller, gate->fanins[0]);
    if (first == UNKNOWN || (gate->kind == LOGIC_AND && first == LITERAL_FALSE))
        return first;
    if (gate->kind == LOGIC_MUX && first <= LITERAL_TRUE)
        return demand(unroller, gate->fanins[1 + first]);
    if (demand(unroller, gate->fanins[1]) == UNKNOWN ||
        (gate->kind == LOGIC_MUX && demand(unroller, gate->fanins[2]) == UNKNOWN))
        return UNKNOWN;
    return logic_like(unroller->graph, *gate, unroller->values);
}

Literal unroller_value(Unroller *unroller, Literal literal) {
    if (literal <= LITERAL_TRUE)
        return literal;
    demand(unroller, literal);
    while (unroller->pending.count) {
        uint32_t node = array_last(&unroller->pending);
        Literal value = evaluate(unroller, node);
        if (value != UNKNOWN) {
            unroller->values[node] = value;
            unroller->stamps[node] = unroller->stamp;
            unroller->pending.count--;
            unroller->work += EVALUATION_WORK;
        }
    }
    return literal_mapped(unroller->values, literal);
}

Literal unroller_all(Unroller *unroller, const Literal *literals, size_t count) {
    Literal all = LITERAL_TRUE;
    for (size_t index = 0; index < count && all; index++)
        all = logic_and(unroller->graph, all, unroller_value(unroller, literals[index]));
    return all;
}

static void append_pins(Unroller *unroller, IndexArray *values, PinRange range) {
    for (uint32_t bit = 0; bit < range.count; bit++)
        array_push(values, unroller_value(unroller, logic_pins(unroller->logic, range)[bit]));
}

static void read_port(Unroller *unroller, const LogicRead *read, Literal *data) {
    const Logic *logic = unroller->logic;
    IndexArray address = {0};
    append_pins(unroller, &address, read->address);
    bool is_free = unroller->frees_memories || logic->memories.items[read->memory].contents;
    for (uint32_t bit = 0; bit < read->data.count; bit++)
        data[bit] = is_free ? logic_leaf(unroller->graph, LOGIC_FREE) : LITERAL_FALSE;
    for (size_t place = 0; place < unroller->history.count;) {
        const LogicWrite *write = &logic->writes.items[unroller->history.items[place]];
        const Literal *entry = unroller->history.items + place + 1;
        const Literal *written = entry + 1 + write->address.count;
        place += 2 + write->address.count + 2 * (size_t)write->data.count;
        if (write->memory != read->memory)
            continue;
        Literal hits = words_equal(unroller->graph, (LiteralWord){address.items, read->address.count},
                                   (LiteralWord){entry + 1, write->address.count});
        hits = logic_and(unroller->graph, hits, entry[0]);
        for (uint32_t bit = 0; bit < read->data.count; bit++)
            data[bit] =
                logic_mux(unroller->graph, logic_and(unroller->graph, hits, written[read->data.count + bit]),
                          data[bit], written[bit]);
        unroller->work += (uint64_t)EVALUATION_WORK * (read->data.count + read->address.count);
    }
    array_free(&address);
}

// Once a cycle: what is read matters to the sample and to the next edge.
static void read_memories(Unroller *unroller) {
    IndexArray data = {0};
    for (size_t index = 0; index < unroller->reads.count; index++) {
        const LogicRead *read = &unroller->logic->reads.items[unroller->reads.items[index]];
        array_resize(&data, read->data.count);
        read_port(unroller, read, data.items);
        for (uint32_t bit = 0; bit < read->data.count; bit++)
            unroller->leaves[literal_node(logic_pins(unroller->logic, read->data)[bit])] = data.items[bit];
        unroller->stamp++;
    }
    array_free(&data);
}

static Literal rises(Unroller *unroller, Literal clock, Literal *before) {
    Literal rose =
        unroller->has_started ? logic_and(unroller->graph, clock, literal_not(*before)) : LITERAL_FALSE;
    *before = clock;
    return rose;
}

static void record_writes(Unroller *unroller, bool is_first_step) {
    const Logic *logic = unroller->logic;
    for (size_t index = 0; !unroller->frees_memories && index < unroller->writes.count; index++) {
        const LogicWrite *write = &logic->writes.items[unroller->writes.items[index]];
        Literal enable = is_first_step;
        if (write->is_clocked)
            enable = rises(unroller, unroller_value(unroller, *logic_pins(logic, write->clock)),
                           &unroller->write_befores[index]);
        if (enable == LITERAL_FALSE)
            continue;
        array_append(&unroller->history, ((uint32_t[]){unroller->writes.items[index], enable}), 2);
        append_pins(unroller, &unroller->history, write->address);
        append_pins(unroller, &unroller->history, write->data);
        append_pins(unroller, &unroller->history, write->mask);
    }
}

// Finds each state's next value, in `staged`.
static Change stage(Unroller *unroller) {
    Change change = CHANGED_NOTHING;
    for (size_t index = 0; index < unroller->states.count; index++) {
        uint32_t node = unroller->states.items[index];
        const LogicState *state = logic_state(unroller->logic, node);
        Literal fires = unroller_value(unroller, state->clock);
        if (state->kind == STORAGE_REGISTER)
            fires = rises(unroller, fires, &unroller->befores[node]);
        Literal value = unroller->leaves[node];
        if (fires)
            value = logic_mux(unroller->graph, fires, value, unroller_value(unroller, state->next));
        Literal reset = unroller_value(unroller, state->reset);
        if (reset)
            value = logic_mux(unroller->graph, reset, value, unroller_value(unroller, state->reset_value));
        unroller->staged[node] = value;
        if (value != unroller->leaves[node])
            change =
                MAX_OF(change, fires && state->kind == STORAGE_REGISTER ? CHANGED_BY_EDGE : CHANGED_LEVELS);
    }
    unroller->work += STATE_WORK * unroller->states.count;
    return change;
}

static void settle(Unroller *unroller) {
    uint32_t level_steps = 0;
    for (uint32_t step = 0;; step++) {
        unroller->stamp++;
        record_writes(unroller, step == 0);
        Change change = stage(unroller);
        unroller->has_started = true;
        if (change == CHANGED_NOTHING)
            return;
        level_steps = change == CHANGED_LEVELS ? level_steps + 1 : 0;
        bool gives_up = step == STEP_LIMIT || level_steps == LEVEL_STEP_LIMIT;
        for (size_t index = 0; index < unroller->states.count; index++) {
            uint32_t node = unroller->states.items[index];
            if (gives_up)
                unroller->is_unsettled =
                    logic_or(unroller->graph, unroller->is_unsettled,
                             logic_xor(unroller->graph, unroller->leaves[node], unroller->staged[node]));
            else
                unroller->leaves[node] = unroller->staged[node];
        }
        if (gives_up)
            return;
    }
}

void unroller_set_inputs(Unroller *unroller, const IndexArray *inputs, const Literal *values) {
    // The new inputs may make edges, so the clocks must first be known under the old ones.
    if (!unroller->has_started)
        settle(unroller);
    for (size_t index = 0; index < inputs->count; index++)
        unroller->leaves[inputs->items[index]] = values[index];
    settle(unroller);
    read_memories(unroller);
}

void unroller_tick(Unroller *unroller) {
    for (int level = 1; level >= 0 && unroller->clocks.count; level--) {
        for (size_t index = 0; index < unroller->clocks.count; index++)
            unroller->leaves[unroller->clocks.items[index]] = (Literal)level;
        settle(unroller);
    }
}
