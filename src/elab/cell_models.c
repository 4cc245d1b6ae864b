// A netlist may bring Verilog models of its cells. Each instance of one is then a single gate, as it would be
// with a Liberty file, and not a scope with gates and statements inside.
#include "circuit/build.h"
#include "elab/lowering.h"

// A module that is not marked as a cell has to be this small to count as one.
enum { MOST_PINS = 24, MOST_NODES_MARKED = 256, MOST_NODES_UNMARKED = 40 };

static bool has_storage(const Circuit *circuit) {
    for (NodeId node = 1; node < circuit->nodes.count; node++)
        if (op_is_storage(circuit_op(circuit, node)))
            return true;
    return false;
}

static bool is_cell_model(const Lowered *lowered, const Body *body, bool is_in_netlist) {
    const Circuit *circuit = &lowered->circuit;
    if (lowered->links.count || lowered->probes.count || circuit->boxes.count || circuit->memories.count ||
        circuit->ports.count > MOST_PINS)
        return false;
    for (size_t i = 0; i < lowered->terminals.count; i++)
        if (lowered->terminals.items[i].symbol->type->width != 1 ||
            lowered->terminals.items[i].symbol->space->port)
            return false;
    if (!is_in_netlist)
        return false;
    if (body->module->flags & (SYNTAX_CELL_DEFINE | SYNTAX_LIBRARY))
        return circuit->nodes.count <= MOST_NODES_MARKED;
    return circuit->nodes.count <= MOST_NODES_UNMARKED && (!circuit->gates.count || has_storage(circuit));
}

static GateKind kind_of(const Circuit *circuit, size_t input_count, size_t output_count) {
    if (has_storage(circuit))
        return GATE_STORAGE;
    if (!output_count)
        return GATE_PHYSICAL;
    if (input_count < 2)
        return input_count ? GATE_BUFFER : GATE_CONSTANT;
    return GATE_LOGIC;
}

void model_as_cell(Lowered *lowered, const Body *body, bool is_in_netlist) {
    if (!is_cell_model(lowered, body, is_in_netlist))
        return;
    Circuit *circuit = &lowered->circuit;
    for (NodeId node = 1; node < circuit->nodes.count; node++)
        if (circuit_op(circuit, node) == OP_GATE)
            circuit->nodes.items[node].op = OP_WIRE;
    circuit->gates.count = circuit->pins.count = circuit->origins.count = circuit->assignments.count = 0;
    circuit->statements.count = circuit->branches.count = 1;
    size_t output_count = 0;
    for (size_t i = 0; i < lowered->terminals.count; i++) {
        Terminal terminal = lowered->terminals.items[i];
        bool is_output = terminal.value != NO_INDEX;
        if (!is_output && terminal.symbol->direction != SYNTAX_INPUT)
            continue;
        Port *port = &circuit->ports.items[is_output ? terminal.value : terminal.input];
        if (is_output)
            port->node = circuit_fresh(circuit, OP_GATE, 1, 0, &port->node, 1);
        output_count += is_output;
        array_push(&circuit->pins, {.name = port->name, .node = port->node, .is_output = is_output});
    }
    array_push(&circuit->gates, {.cell = body->module->name,
                                 .kind = kind_of(circuit, circuit->pins.count - output_count, output_count),
                                 .pin_count = (uint32_t)circuit->pins.count});
    lowered->is_cell = true;
}
