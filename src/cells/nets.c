#include "cells/nets.h"

#include "cells/primitives.h"
#include "circuit/build.h"
#include "circuit/rebuild.h"

enum { ERROR_LIMIT = 20 };

NetReader nets_begin(CellLibrary *library, Circuit *circuit, Name module) {
    circuit_init(circuit, module);
    return (NetReader){.workspace = cell_library_workspace(library), .library = library, .circuit = circuit};
}

static Span span_of(const NetReader *reader, NetName net) {
    return (Span){net.location, net.location + (Location)names_length(&reader->workspace->names, net.name)};
}

// A new signal has no node yet.
static Signal *signal_of(NetReader *reader, NetScope *scope, NetName net) {
    Circuit *circuit = reader->circuit;
    uint32_t index = map_intern(&scope->signals, net.name, (uint32_t)circuit->signals.count);
    if (index == circuit->signals.count)
        array_push(&circuit->signals,
                   {.name = net.name, .scope = scope->scope, .span = span_of(reader, net)});
    return &circuit->signals.items[index];
}

static bool lacks_driver(const Circuit *circuit, const Signal *signal) {
    return circuit_op(circuit, signal->node) == OP_WIRE && !circuit_operand(circuit, signal->node, 0);
}

NodeId nets_read(NetReader *reader, NetScope *scope, NetName net) {
    Signal *signal = signal_of(reader, scope, net);
    if (!signal->node)
        signal->node = circuit_wire(reader->circuit, 1);
    return signal->node;
}

void nets_drive(NetReader *reader, NetScope *scope, NetName net, NodeId driver) {
    Signal *signal = signal_of(reader, scope, net);
    // Sharing another net's wire would make the two look alike while that one waits for its driver.
    if (!signal->node && circuit_op(reader->circuit, driver) == OP_WIRE)
        signal->node = circuit_wire(reader->circuit, 1);
    if (!signal->node)
        signal->node = driver;
    else if (lacks_driver(reader->circuit, signal))
        circuit_drive(reader->circuit, signal->node, driver);
    else
        workspace_error(reader->workspace, "multiple-drivers", net.location, "net %s already has a driver",
                        names_text(&reader->workspace->names, net.name));
}

void nets_add_input(NetReader *reader, NetScope *scope, NetName net) {
    nets_drive(reader, scope, net, circuit_add_input(reader->circuit, net.name, 1, span_of(reader, net)));
}

void nets_add_output(NetReader *reader, NetScope *scope, NetName net) {
    circuit_add_output(reader->circuit, net.name, nets_read(reader, scope, net), span_of(reader, net));
}

NodeId nets_clock(NetReader *reader) {
    if (!reader->clock)
        reader->clock = circuit_wire(reader->circuit, 1);
    return reader->clock;
}

void nets_place(NetReader *reader, NetScope *scope, const CellBinding *binding, CellInstance instance,
                const NetName *nets) {
    array_reserve(&reader->nodes, binding->count);
    NodeId *nodes = reader->nodes.items;
    for (uint32_t i = 0; i < binding->count; i++) {
        if (binding->terminals[i].kind == TERMINAL_INPUT)
            nodes[i] = nets_read(reader, scope, nets[i]);
        else if (binding->terminals[i].kind == TERMINAL_OUTPUT && !instance.name)
            instance.name = nets[i].name;
    }
    instance.scope = scope->scope;
    if (binding->cell->needs_clock && !instance.clock)
        instance.clock = nets_clock(reader);
    cell_instantiate(reader->circuit, binding, &instance, nodes, NULL);
    for (uint32_t i = 0; i < binding->count; i++)
        if (binding->terminals[i].kind == TERMINAL_OUTPUT)
            nets_drive(reader, scope, nets[i], nodes[i]);
}

static void add_clock_port(NetReader *reader, NetScope *top) {
    Text text = {0};
    text_add(&text, "clock");
    Name name = NO_NAME;
    for (; map_get(&top->signals, name = names_intern(&reader->workspace->names, text.items, text.count)) !=
           MAP_ABSENT;)
        text_add(&text, "_");
    array_free(&text);
    NodeId input = circuit_add_input(reader->circuit, name, 1, (Span){0});
    array_push(&reader->circuit->signals, {.name = name, .node = input});
    circuit_drive(reader->circuit, reader->clock, input);
}

bool nets_may_go_on(NetReader *reader, Location location) {
    return reader->workspace->diagnostics.counts[SEVERITY_ERROR] < ERROR_LIMIT &&
           workspace_allows(reader->workspace, LIMIT_NODES, reader->circuit->nodes.count, location);
}

bool nets_finish(NetReader *reader, NetScope *top) {
    Circuit *circuit = reader->circuit;
    bool is_whole = !diagnostics_failed(&reader->workspace->diagnostics);
    for (size_t i = 0; is_whole && i < circuit->signals.count; i++)
        if (lacks_driver(circuit, &circuit->signals.items[i]))
            workspace_warning(reader->workspace, "undriven", circuit->signals.items[i].span.begin,
                              "nothing drives net %s",
                              names_text(&reader->workspace->names, circuit->signals.items[i].name));
    if (reader->clock)
        add_clock_port(reader, top);
    map_free(&top->signals);
    array_free(&reader->nodes);
    if (is_whole)
        circuit_finish(circuit);
    return is_whole;
}
