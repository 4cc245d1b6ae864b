#include "support/random_design.h"

#include "circuit/build.h"
#include "circuit/rebuild.h"

enum { OUTPUTS = 3 };

RandomDesign random_design(Random *random, DesignStyle style) {
    static const Op GATES[] = {OP_AND, OP_AND, OP_AND, OP_OR, OP_OR, OP_XOR, OP_NOT, OP_MUX};
    static const Op STORAGE[] = {OP_REGISTER, OP_REGISTER, OP_LATCH, OP_EVENT_REGISTER};
    RandomDesign design = {0};
    for (uint32_t net = DESIGN_FIRST_REGISTER; net < DESIGN_FIRST_GATE; net++) {
        RandomNet *state = &design.nets[net];
        *state = (RandomNet){OP_REGISTER,
                             {random_between(random, DESIGN_FIRST_GATE, DESIGN_NETS - 1), DESIGN_CLOCK},
                             .reset = MIN_OF(net % 4, RESET_ASYNCHRONOUS)};
        state->reset_value = random_chance(random, 0.3);
        state->has_initial = random_chance(random, 0.3);
        state->initial = state->has_initial && random_chance(random, 0.3);
        if (style != DESIGN_ONE_CLOCK && random_chance(random, 0.4)) {
            state->op = STORAGE[random_below(random, COUNT_OF(STORAGE))];
            state->operands[1] = random_below(random, DESIGN_NETS);
        }
    }
    for (uint32_t net = DESIGN_FIRST_GATE; net < DESIGN_NETS; net++) {
        design.nets[net].op = GATES[random_below(random, COUNT_OF(GATES))];
        for (int pin = 0; pin < 3; pin++) {
            uint32_t last = style == DESIGN_LOOPS && random_chance(random, 0.2) ? DESIGN_NETS - 1 : net - 1;
            design.nets[net].operands[pin] = random_between(random, DESIGN_FIRST_INPUT, last);
        }
    }
    return design;
}

static NodeId make_storage(Circuit *circuit, const RandomNet *net, const NodeId *wires) {
    NodeId operands[STATE_OPERANDS] = {wires[net->operands[0]], wires[net->operands[1]]};
    NodeId value = circuit_number(circuit, net->reset_value, 1);
    if (net->reset == RESET_SYNCHRONOUS)
        operands[STATE_NEXT] = circuit_mux(circuit, wires[DESIGN_RESET], operands[STATE_NEXT], value);
    if (net->reset == RESET_ASYNCHRONOUS) {
        operands[STATE_RESET] = wires[DESIGN_RESET];
        operands[STATE_RESET_VALUE] = value;
    }
    if (net->has_initial)
        operands[STATE_INITIAL] = circuit_number(circuit, net->initial, 1);
    return circuit_fresh(circuit, net->op, 1, 0, operands, STATE_OPERANDS);
}

static NodeId make_net(Circuit *circuit, const RandomDesign *design, uint32_t index, const NodeId *wires) {
    const RandomNet *net = &design->nets[index];
    if (index < DESIGN_UNKNOWN)
        return circuit_add_input(circuit, NO_NAME, 1, (Span){0});
    if (index == DESIGN_UNKNOWN)
        return circuit_fresh(circuit, OP_UNKNOWN, 1, 0, NULL, 0);
    if (index < DESIGN_FIRST_GATE)
        return make_storage(circuit, net, wires);
    NodeId a = wires[net->operands[0]];
    NodeId b = wires[net->operands[1]];
    NodeId function = NO_NODE;
    if (net->op == OP_NOT)
        function = circuit_not(circuit, a);
    else if (net->op == OP_MUX)
        function = circuit_mux(circuit, a, b, wires[net->operands[2]]);
    else
        function = circuit_binary(circuit, net->op, a, b);
    array_push(&circuit->gates, (Gate){0});
    return circuit_fresh(circuit, OP_GATE, 1, (uint32_t)circuit->gates.count - 1, &function, 1);
}

void bench_from_design(Bench *bench, const RandomDesign *design, Random *order) {
    *bench = (Bench){0};
    Circuit *circuit = &bench->circuit;
    circuit_init(circuit, NO_NAME);
    uint32_t nets[DESIGN_NETS];
    NodeId wires[DESIGN_NETS];
    for (uint32_t net = 0; net < DESIGN_NETS; net++)
        nets[net] = net;
    random_shuffle(order, nets, DESIGN_NETS);
    for (uint32_t index = 0; index < DESIGN_NETS; index++)
        wires[nets[index]] = circuit_wire(circuit, 1);
    random_shuffle(order, nets, DESIGN_NETS);
    for (uint32_t index = 0; index < DESIGN_NETS; index++) {
        uint32_t net = nets[index];
        circuit_drive(circuit, wires[net], make_net(circuit, design, net, wires));
        if (net >= DESIGN_NETS - OUTPUTS)
            circuit_add_output(circuit, NO_NAME, wires[net], (Span){0});
    }
    for (uint32_t net = 0; net < DESIGN_NETS; net++)
        array_push(&circuit->signals, (Signal){.node = wires[net]});
    bench_derive(bench);
}

void bench_derive(Bench *bench) {
    circuit_finish(&bench->circuit);
    if (logic_derive(&bench->logic, &bench->circuit, &bench->workspace))
        controls_find(&bench->controls, &bench->logic);
}

void bench_free(Bench *bench) {
    controls_free(&bench->controls);
    logic_free(&bench->logic);
    circuit_free(&bench->circuit);
    workspace_free(&bench->workspace);
}
