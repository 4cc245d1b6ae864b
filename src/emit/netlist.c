// Edits a netlist. Every net knows its driver; readers are found by a sweep, as edits are few.
#include "emit/netlist.h"

Netlist netlist_copy(const Netlist *netlist) {
    Netlist copy = {.module = netlist->module, .part = PART_HOST, .origin = NO_GATE};
    array_append(&copy.gates, netlist->gates.items, netlist->gates.count);
    array_append(&copy.ports, netlist->ports.items, netlist->ports.count);
    array_append(&copy.inputs, netlist->inputs.items, netlist->inputs.count);
    array_append(&copy.port_bits, netlist->port_bits.items, netlist->port_bits.count);
    array_append(&copy.drivers, netlist->drivers.items, netlist->drivers.count);
    return copy;
}

void netlist_free(Netlist *netlist) {
    array_free(&netlist->gates);
    array_free(&netlist->ports);
    array_free(&netlist->inputs);
    array_free(&netlist->port_bits);
    array_free(&netlist->drivers);
}

Net netlist_new_net(Netlist *netlist) {
    array_push(&netlist->drivers, NO_GATE);
    return (Net)netlist->drivers.count - 1;
}

void netlist_drive(Netlist *netlist, Net output, Primitive kind, const Net *inputs, size_t count) {
    if (netlist->drivers.items[output] == NO_GATE) {
        netlist->drivers.items[output] = (uint32_t)netlist->gates.count;
        array_push(&netlist->gates,
                   (NetlistGate){.part = netlist->part, .output = output, .origin = netlist->origin});
    }
    NetlistGate *gate = &netlist->gates.items[netlist->drivers.items[output]];
    gate->kind = kind;
    gate->first_input = (uint32_t)netlist->inputs.count;
    gate->input_count = (uint32_t)count;
    array_append(&netlist->inputs, inputs, count);
}

Net netlist_add(Netlist *netlist, Primitive kind, const Net *inputs, size_t count) {
    Net output = netlist_new_net(netlist);
    netlist_drive(netlist, output, kind, inputs, count);
    return output;
}

Net netlist_not(Netlist *netlist, Net a) {
    return a <= NET_ONE ? a ^ 1 : netlist_add(netlist, PRIMITIVE_NOT, &a, 1);
}

Net netlist_binary(Netlist *netlist, Primitive kind, Net a, Net b) {
    return netlist_add(netlist, kind, (Net[]){a, b}, 2);
}

static void replace_all(Net *nets, size_t count, Net net, Net replacement) {
    for (size_t i = 0; i < count; i++)
        if (nets[i] == net)
            nets[i] = replacement;
}

void netlist_divert(Netlist *netlist, Net net, Net replacement, uint32_t gate_limit) {
    for (uint32_t gate = 0; gate < gate_limit; gate++)
        replace_all(netlist_inputs(netlist, gate), netlist->gates.items[gate].input_count, net, replacement);
    for (size_t i = 0; i < netlist->ports.count; i++) {
        const NetlistPort *port = &netlist->ports.items[i];
        if (port->direction == PORT_OUTPUT)
            replace_all(netlist->port_bits.items + port->first_bit, port->width, net, replacement);
    }
}

void netlist_shuffle(Netlist *netlist, Random *random) {
    NetlistGate *gates = netlist->gates.items;
    for (uint32_t place = (uint32_t)netlist->gates.count; place-- > 0;) {
        uint32_t other = random_below(random, (size_t)place + 1);
        NetlistGate gate = gates[other];
        gates[other] = gates[place];
        gates[place] = gate;
        netlist->drivers.items[gate.output] = place;
        if (gate.input_count == 2) // the order of more inputs decides how the gate's logic is grouped
            random_shuffle(random, netlist_inputs(netlist, place), gate.input_count);
    }
}
