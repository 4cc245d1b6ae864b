#include "cells/cell.h"

#include "circuit/build.h"

enum { SMALL_CELL_STEPS = 128 };

typedef struct {
    Circuit *circuit;
    const Cell *cell;
    const CellInstance *instance;
    Pin *pins;
    NodeId *values; // by step; constants are made when first needed
} Placement;

static NodeId value_of(const Placement *placement, StepId step) {
    return step <= STEP_ONE ? circuit_filled(placement->circuit, step == STEP_ONE, 1)
                            : placement->values[step];
}

static NodeId parameter_bit(const Placement *placement, uint32_t index, uint32_t bit) {
    CellParameter parameter = placement->cell->parameters.items[index];
    for (size_t i = 0; i < placement->instance->parameter_count; i++)
        if (placement->instance->parameters[i].name == parameter.name)
            parameter = placement->instance->parameters[i];
    return circuit_filled(placement->circuit, parameter.value >> bit & 1, 1);
}

// The constant entries of a look-up table turn most of its multiplexers into plain gates.
static NodeId select_between(Circuit *circuit, NodeId select, NodeId if_zero, NodeId if_one) {
    if (circuit_is_constant(circuit, if_one) && !circuit_is_constant(circuit, if_zero))
        return circuit_is_zero(circuit, if_one)
                   ? circuit_binary(circuit, OP_AND, circuit_not(circuit, select), if_zero)
                   : circuit_binary(circuit, OP_OR, select, if_zero);
    if (circuit_is_constant(circuit, if_zero) && !circuit_is_constant(circuit, if_one))
        return circuit_is_zero(circuit, if_zero)
                   ? circuit_binary(circuit, OP_AND, select, if_one)
                   : circuit_binary(circuit, OP_OR, circuit_not(circuit, select), if_one);
    if (circuit_op(circuit, if_one) == OP_NOT && circuit_operand(circuit, if_one, 0) == if_zero)
        return circuit_binary(circuit, OP_XOR, select, if_zero);
    if (circuit_op(circuit, if_zero) == OP_NOT && circuit_operand(circuit, if_zero, 0) == if_one)
        return circuit_not(circuit, circuit_binary(circuit, OP_XOR, select, if_one));
    return circuit_mux(circuit, select, if_zero, if_one);
}

static NodeId place_step(const Placement *placement, const CellStep *step) {
    static const Op BINARY[] = {[CELL_AND] = OP_AND, [CELL_OR] = OP_OR, [CELL_XOR] = OP_XOR};
    Circuit *circuit = placement->circuit;
    const uint32_t *operands = step->operands;
    const NodeId *values = placement->values;
    switch (step->op) {
    case CELL_PIN:
        return placement->pins[operands[0]].node;
    case CELL_STATE:
        return circuit_fresh(circuit, placement->cell->states.items[operands[0]].op, 1, 0, NULL,
                             STATE_OPERANDS);
    case CELL_PARAMETER:
        return parameter_bit(placement, operands[0], operands[1]);
    case CELL_NOT:
        return circuit_not(circuit, values[operands[0]]);
    case CELL_MUX:
        return select_between(circuit, values[operands[0]], values[operands[1]], values[operands[2]]);
    default:
        return circuit_binary(circuit, BINARY[step->op], values[operands[0]], values[operands[1]]);
    }
}

static void connect_state(const Placement *placement, NodeId storage, const CellState *state) {
    Circuit *circuit = placement->circuit;
    circuit_set_operand(circuit, storage, STATE_NEXT, value_of(placement, state->next));
    circuit_set_operand(circuit, storage, STATE_CLOCK, value_of(placement, state->clock));
    if (state->has_initial)
        circuit_set_operand(circuit, storage, STATE_INITIAL, value_of(placement, state->initial));
    if (state->clear == STEP_ZERO && state->preset == STEP_ZERO)
        return;
    NodeId clear = value_of(placement, state->clear);
    NodeId preset = value_of(placement, state->preset);
    NodeId reset = circuit_binary(circuit, OP_OR, clear, preset);
    if (circuit_is_zero(circuit, reset))
        return;
    circuit_set_operand(circuit, storage, STATE_RESET, reset);
    circuit_set_operand(circuit, storage, STATE_RESET_VALUE,
                        circuit_is_zero(circuit, preset) ? preset : circuit_not(circuit, clear));
}

static void place_logic(const Placement *placement) {
    const Cell *cell = placement->cell;
    for (StepId id = STEP_ONE + 1; id < cell->steps.count; id++)
        placement->values[id] = place_step(placement, &cell->steps.items[id]);
    for (StepId id = STEP_ONE + 1; cell->states.count && id < cell->steps.count; id++)
        if (cell->steps.items[id].op == CELL_STATE)
            connect_state(placement, placement->values[id],
                          &cell->states.items[cell->steps.items[id].operands[0]]);
    for (size_t i = 0; i < cell->pins.count; i++) {
        const CellPin *pin = &cell->pins.items[i];
        if (!pin->is_output)
            continue;
        NodeId value = value_of(placement, pin->value);
        if (pin->enable != STEP_ONE)
            value = circuit_binary(placement->circuit, OP_AND, value, value_of(placement, pin->enable));
        placement->pins[i].node = circuit_fresh(placement->circuit, OP_GATE, 1,
                                                (uint32_t)placement->circuit->gates.count - 1, &value, 1);
    }
}

static void connect_inputs(const Placement *placement, const CellBinding *binding, const NodeId *nodes) {
    const Cell *cell = placement->cell;
    for (size_t i = 0; i < cell->pins.count; i++) {
        const CellPin *pin = &cell->pins.items[i];
        placement->pins[i] = (Pin){pin->name, NO_NODE, pin->capacitance, pin->is_output};
    }
    for (uint32_t i = 0; i < binding->count; i++) {
        const CellTerminal *terminal = &binding->terminals[i];
        for (uint32_t bit = 0; terminal->kind == TERMINAL_INPUT && nodes[i] && bit < terminal->width; bit++)
            placement->pins[terminal->first_pin + bit].node =
                circuit_slice(placement->circuit, nodes[i], bit, 1);
    }
    if (cell->needs_clock)
        placement->pins[cell->pins.count - 1].node = placement->instance->clock;
    for (size_t i = 0; i < cell->pins.count; i++)
        if (!placement->pins[i].is_output && !placement->pins[i].node)
            placement->pins[i].node = circuit_fresh(placement->circuit, OP_UNDRIVEN, 1, 0, NULL, 0);
}

// The terminal's value, or its enable.
static NodeId terminal_node(const Placement *placement, const CellTerminal *terminal, bool wants_enable) {
    const CellPin *pins = placement->cell->pins.items + terminal->first_pin;
    if (terminal->width == 1 && !wants_enable)
        return placement->pins[terminal->first_pin].node;
    bool floats = false;
    for (uint32_t bit = 0; bit < terminal->width; bit++)
        floats |= pins[bit].enable != STEP_ONE;
    if (wants_enable && !floats)
        return NO_NODE;
    NodeId *bits = NEW(NodeId, terminal->width);
    for (uint32_t bit = 0; bit < terminal->width; bit++)
        bits[bit] = wants_enable ? value_of(placement, pins[bit].enable)
                                 : placement->pins[terminal->first_pin + bit].node;
    NodeId joined = circuit_concat(placement->circuit, bits, terminal->width);
    free(bits);
    return joined;
}

void cell_instantiate(Circuit *circuit, const CellBinding *binding, const CellInstance *instance,
                      NodeId *nodes, NodeId *enables) {
    const Cell *cell = binding->cell;
    uint32_t first_pin = (uint32_t)circuit->pins.count;
    array_push(&circuit->gates, {instance->name, cell->name, instance->scope, cell->kind, first_pin,
                                 (uint32_t)cell->pins.count, instance->span});
    array_reserve(&circuit->pins, first_pin + cell->pins.count + 1);
    circuit->pins.count += cell->pins.count;
    NodeId small[SMALL_CELL_STEPS];
    NodeId *large = cell->steps.count > SMALL_CELL_STEPS ? NEW(NodeId, cell->steps.count) : NULL;
    Placement placement = {circuit, cell, instance, circuit->pins.items + first_pin, large ? large : small};
    connect_inputs(&placement, binding, nodes);
    place_logic(&placement);
    for (uint32_t i = 0; i < binding->count; i++) {
        if (binding->terminals[i].kind != TERMINAL_OUTPUT)
            continue;
        nodes[i] = terminal_node(&placement, &binding->terminals[i], false);
        if (enables)
            enables[i] = terminal_node(&placement, &binding->terminals[i], true);
    }
    free(large);
}

void cell_as_circuit(Circuit *circuit, const CellBinding *binding) {
    NodeId *nodes = NEW(NodeId, binding->count);
    for (uint32_t i = 0; i < binding->count; i++)
        if (binding->terminals[i].kind == TERMINAL_INPUT)
            nodes[i] = circuit_add_input(circuit, binding->terminals[i].name, binding->terminals[i].width,
                                         (Span){0});
    cell_instantiate(circuit, binding, &(CellInstance){.name = binding->cell->name}, nodes, NULL);
    for (uint32_t i = 0; i < binding->count; i++)
        if (binding->terminals[i].kind == TERMINAL_OUTPUT)
            circuit_add_output(circuit, binding->terminals[i].name, nodes[i], (Span){0});
    free(nodes);
}
