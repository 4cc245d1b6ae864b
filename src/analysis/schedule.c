#include "analysis/schedule.h"

typedef struct {
    Schedule *schedule;
    const Logic *logic;
    const Controls *controls;
    const SimulatorOptions *options;
    Literal *live; // by node: its live slot, if it has one
    Map forced;    // from a node to its value
    IndexArray states;
} Compiler;

typedef struct {
    uint64_t key;
    uint32_t node;
} KeyedState;

static bool in_cone(const Compiler *compiler, uint32_t node) {
    return !compiler->options->cone || compiler->options->cone[node];
}

static uint32_t leaf_slot(const Compiler *compiler, uint32_t node) {
    return compiler->logic->node_count + node;
}

// `slots` is NULL for the sample, where a node's slot is its number.
static void add_node(Compiler *compiler, Program *program, uint32_t node, const Literal *slots) {
    const LogicNode *gate = &compiler->logic->nodes[node];
    uint32_t target = slots ? literal_node(slots[node]) : node;
    Literal in[3];
    for (int pin = 0; pin < 3; pin++)
        in[pin] = slots ? literal_mapped(slots, gate->fanins[pin]) : gate->fanins[pin];
    if (gate->kind == LOGIC_AND)
        program_add(program, target, in[0], LITERAL_FALSE, in[1]);
    else if (gate->kind == LOGIC_XOR)
        program_add(program, target, in[0], in[1], literal_not(in[1]));
    else if (gate->kind == LOGIC_MUX)
        program_add(program, target, in[0], in[1], in[2]);
    else if (target != leaf_slot(compiler, node))
        program_add(program, target, LITERAL_FALSE, literal_of(leaf_slot(compiler, node)), LITERAL_FALSE);
    uint32_t value = compiler->forced.count ? map_get(&compiler->forced, node) : MAP_ABSENT;
    if (value != MAP_ABSENT)
        program_add(program, target, literal_of(compiler->schedule->upper_half), literal_of(target), value);
}

// The combinational cone of the roots, by one sweep, since it may be most of the circuit.
static bool *mark_cone(const Logic *logic, const IndexArray *roots) {
    bool *marks = NEW(bool, logic->node_count);
    uint32_t last = 0;
    for (size_t index = 0; index < roots->count; index++) {
        marks[literal_node(roots->items[index])] = true;
        last = MAX_OF(last, literal_node(roots->items[index]));
    }
    for (uint32_t node = last; node >= logic->first_gate; node--)
        for (int pin = 0; marks[node] && pin < 3; pin++)
            marks[literal_node(logic->nodes[node].fanins[pin])] = true;
    return marks;
}

// Returns whether the program depends on a memory read.
static bool compile_live(Compiler *compiler, Program *program, const IndexArray *roots) {
    if (!roots->count)
        return false;
    bool *marks = mark_cone(compiler->logic, roots);
    bool reads = false;
    for (uint32_t node = 1; node < compiler->logic->node_count; node++) {
        if (!marks[node])
            continue;
        if (!compiler->live[node])
            compiler->live[node] = literal_of(compiler->schedule->slot_count++);
        add_node(compiler, program, node, compiler->live);
        reads |= compiler->logic->nodes[node].kind == LOGIC_READ;
    }
    free(marks);
    return reads;
}

static bool is_plain_clock(const Compiler *compiler, Literal clock) {
    return clock <= LITERAL_TRUE ||
           (!literal_is_inverted(clock) &&
            controls_role(compiler->controls, compiler->logic, literal_node(clock)) == INPUT_CLOCK);
}

static bool depends_on_clock(const Compiler *compiler, const IndexArray *roots) {
    bool *marks = mark_cone(compiler->logic, roots);
    bool depends = false;
    for (uint32_t node = 1; node < compiler->logic->first_free; node++)
        depends |= marks[node] && compiler->controls->inputs[node].role == INPUT_CLOCK;
    free(marks);
    return depends;
}

static void compile_settling(Compiler *compiler) {
    const Logic *logic = compiler->logic;
    Schedule *schedule = compiler->schedule;
    IndexArray control = {0};
    IndexArray data = {0};
    IndexArray addresses = {0};
    bool has_other_edges = false;
    for (size_t index = 0; index < compiler->states.count; index++) {
        const LogicState *state = logic_state(logic, compiler->states.items[index]);
        array_append(&control, ((Literal[]){state->clock, state->reset, state->reset_value}), 3);
        array_push(state->kind == STORAGE_REGISTER ? &data : &control, state->next);
        has_other_edges |= state->kind == STORAGE_REGISTER && !is_plain_clock(compiler, state->clock);
    }
    for (size_t index = 0; index < schedule->writes.count; index++) {
        const LogicWrite *write = &logic->writes.items[schedule->writes.items[index]];
        PinRange inputs = logic_write_pins(write);
        array_append(&control, logic_pins(logic, write->clock), write->clock.count);
        array_append(write->is_clocked ? &data : &control, logic_pins(logic, inputs) + write->clock.count,
                     inputs.count - write->clock.count);
        has_other_edges |= write->is_clocked && !is_plain_clock(compiler, *logic_pins(logic, write->clock));
    }
    for (size_t index = 0; index < schedule->reads.count; index++) {
        PinRange address = logic->reads.items[schedule->reads.items[index]].address;
        array_append(&addresses, logic_pins(logic, address), address.count);
    }
    schedule->reads_feed_control = compile_live(compiler, &schedule->control, &control);
    schedule->reads_feed_addresses = compile_live(compiler, &schedule->addresses, &addresses);
    schedule->clock_feeds_data = depends_on_clock(compiler, &data);
    if (has_other_edges || schedule->clock_feeds_data)
        compile_live(compiler, &schedule->data, &data);
    array_free(&control);
    array_free(&data);
    array_free(&addresses);
}

static void add_domain(Compiler *compiler, bool has_edge, Literal clock, Literal reset) {
    Schedule *schedule = compiler->schedule;
    array_push(&schedule->domains, (Domain){.has_edge = has_edge,
                                            .clock = literal_mapped(compiler->live, clock),
                                            .reset = literal_mapped(compiler->live, reset),
                                            .before = schedule->slot_count,
                                            .fires = schedule->slot_count + 1,
                                            .first = (uint32_t)schedule->states.count});
    schedule->slot_count += 2;
}

static void add_state(Compiler *compiler, uint32_t node) {
    Schedule *schedule = compiler->schedule;
    const LogicState *state = logic_state(compiler->logic, node);
    Domain *domain = &array_last(&schedule->domains);
    Literal fires = literal_of(domain->fires);
    Literal stored = literal_of(leaf_slot(compiler, node));
    uint32_t staged = schedule->first_staged + (uint32_t)schedule->states.count;
    array_push(&schedule->states, literal_node(stored));
    program_add(&schedule->store, literal_node(stored), fires, stored, state->next);
    program_add(&schedule->load, staged, fires, stored, literal_mapped(compiler->live, state->next));
    if (domain->reset)
        program_add(&schedule->clear, staged, domain->reset, literal_of(staged),
                    literal_mapped(compiler->live, state->reset_value));
    domain->count++;
}

static int compare_keys(const void *left, const void *right) {
    const KeyedState *a = left;
    const KeyedState *b = right;
    return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->node, b->node);
}

static void compile_domains(Compiler *compiler) {
    const Logic *logic = compiler->logic;
    Schedule *schedule = compiler->schedule;
    ARRAY(KeyedState) keyed = {0};
    for (size_t index = 0; index < compiler->states.count; index++) {
        uint32_t node = compiler->states.items[index];
        const LogicState *state = logic_state(logic, node);
        array_push(&keyed,
                   (KeyedState){map_pair(state->clock, state->reset) << 1 | (state->kind == STORAGE_REGISTER),
                                node});
    }
    array_sort(&keyed, compare_keys);
    schedule->first_staged = schedule->slot_count;
    schedule->slot_count += (uint32_t)keyed.count;
    for (size_t index = 0; index < keyed.count; index++) {
        const LogicState *state = logic_state(logic, keyed.items[index].node);
        if (!index || keyed.items[index].key != keyed.items[index - 1].key)
            add_domain(compiler, state->kind == STORAGE_REGISTER, state->clock, state->reset);
        add_state(compiler, keyed.items[index].node);
        if (index + 1 == keyed.count || keyed.items[index].key != keyed.items[index + 1].key) {
            Domain *domain = &array_last(&schedule->domains);
            domain->store = program_finish(&schedule->store, NULL);
            domain->load = program_finish(&schedule->load, NULL);
            domain->clear = program_finish(&schedule->clear, NULL);
        }
    }
    for (size_t index = 0; index < schedule->writes.count; index++) {
        const LogicWrite *write = &logic->writes.items[schedule->writes.items[index]];
        array_push(&schedule->write_domains, (uint32_t)schedule->domains.count);
        add_domain(compiler, write->is_clocked,
                   write->is_clocked ? *logic_pins(logic, write->clock) : LITERAL_TRUE, LITERAL_FALSE);
    }
    array_free(&keyed);
}

void schedule_compile(Schedule *schedule, const Logic *logic, const Controls *controls,
                      const SimulatorOptions *options) {
    *schedule = (Schedule){.upper_half = logic->node_count + logic->first_gate};
    schedule->slot_count = schedule->upper_half + 1;
    Compiler compiler = {schedule, logic, controls, options, .live = NEW(Literal, logic->node_count)};
    for (uint32_t node = 1; node < logic->first_gate; node++)
        compiler.live[node] = literal_of(leaf_slot(&compiler, node));
    // A forced leaf is read through a slot of its own, so that a state still holds what it was given.
    for (size_t index = 0; index < options->forced_count; index++) {
        map_put(&compiler.forced, literal_node(options->forced[index]),
                !literal_is_inverted(options->forced[index]));
        compiler.live[literal_node(options->forced[index])] = 0;
    }
    for (uint32_t node = 1; node < logic->node_count; node++) {
        if (!in_cone(&compiler, node))
            continue;
        add_node(&compiler, &schedule->sample, node, NULL);
        if (logic->nodes[node].kind == LOGIC_STATE)
            array_push(&compiler.states, node);
        else if (controls_role(controls, logic, node) == INPUT_CLOCK)
            array_push(&schedule->clocks, leaf_slot(&compiler, node));
    }
    logic_cone_ports(logic, options->cone, &schedule->reads, &schedule->writes);
    compile_settling(&compiler);
    compile_domains(&compiler);
    uint16_t *levels = NEW(uint16_t, schedule->slot_count);
    Program *programs[] = {&schedule->sample, &schedule->control, &schedule->data, &schedule->addresses};
    for (size_t index = 0; index < COUNT_OF(programs); index++)
        program_finish(programs[index], levels);
    free(levels);
    schedule->live_pins = NEW(Literal, logic->pins.count + 1);
    for (size_t pin = 0; pin < logic->pins.count; pin++)
        schedule->live_pins[pin] = literal_mapped(compiler.live, logic->pins.items[pin]);
    for (size_t index = 0; index < logic->reads.count; index++) {
        PinRange data = logic->reads.items[index].data;
        for (uint32_t pin = data.first; pin < data.first + data.count; pin++)
            schedule->live_pins[pin] = literal_of(leaf_slot(&compiler, literal_node(logic->pins.items[pin])));
    }
    free(compiler.live);
    map_free(&compiler.forced);
    array_free(&compiler.states);
}

void schedule_free(Schedule *schedule) {
    Program *programs[] = {&schedule->sample, &schedule->control, &schedule->data, &schedule->addresses,
                           &schedule->store,  &schedule->load,    &schedule->clear};
    for (size_t index = 0; index < COUNT_OF(programs); index++)
        program_free(programs[index]);
    array_free(&schedule->states);
    array_free(&schedule->domains);
    array_free(&schedule->reads);
    array_free(&schedule->writes);
    array_free(&schedule->write_domains);
    array_free(&schedule->clocks);
    free(schedule->live_pins);
}
