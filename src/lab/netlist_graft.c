// Wires a known Trojan into a host as an integrator would, and as synthesis then leaves it.
//
// Its clock and reset join the host's, its other inputs take the host's buses, and its outputs are mixed into
// the host's registers and outputs. Often only the low bits of a port are used: the constants that this
// brings are folded, and logic that no used output needs is left out.
#include "lab/netlist_host.h"

typedef struct {
    const Injector *injector;
    const Logic *trojan;
    Splice splice;
    Random *random;
    Wire *wires;        // by node of the Trojan
    IndexArray sources; // the host's wires that it reads
} Graft;

// A run of a bus, topped up from further buses, or where there are none, from flip-flops and any nets.
static void choose_nets(const Graft *graft, uint32_t width, IndexArray *nets) {
    const Injector *injector = graft->injector;
    bool wants_port = random_chance(graft->random, 0.5);
    for (uint32_t draws = 0; draws < 12 && width > 1 && injector->buses.count && nets->count < width;
         draws++) {
        Bus bus = injector->buses.items[random_below(graft->random, injector->buses.count)];
        if (draws < 8 && (bus.is_port != wants_port || (draws < 4 && bus.count < width)))
            continue;
        array_append(nets, injector->bus_nets.items + bus.first, MIN_OF(bus.count, width - nets->count));
    }
    const IndexArray *pool = injector->stored.count >= width ? &injector->stored : &injector->signals;
    for (size_t next = random_below(graft->random, pool->count); nets->count < width; next++)
        array_push(nets, pool->items[next % pool->count]);
}

// Puts a register of the host's before a port: one that loads the nets on an enable, or shifts one of them
// in.
static void stage_nets(Graft *graft, IndexArray *nets) {
    Splice *splice = &graft->splice;
    Wire enable = random_chance(graft->random, 0.7)
                      ? wire_of(random_item(graft->random, &graft->injector->signals))
                      : LITERAL_TRUE;
    bool shifts = random_chance(graft->random, 0.6);
    for (size_t bit = 0; bit < nets->count; bit++) {
        Wire state = splice_state(splice), source = wire_of(nets->items[shifts && bit ? bit - 1 : bit]);
        splice_store(splice, state, splice_mux(splice, enable, state, source), splice->clock);
        nets->items[bit] = literal_node(state);
    }
}

static void add_port(Netlist *netlist, IndexArray *nets) {
    array_push(&netlist->ports, (NetlistPort){.direction = PORT_INPUT,
                                              .left = (int32_t)nets->count - 1,
                                              .first_bit = (uint32_t)netlist->port_bits.count,
                                              .width = (uint32_t)nets->count});
    for (size_t bit = 0; bit < nets->count; bit++)
        array_push(&netlist->port_bits, nets->items[bit] = netlist_new_net(netlist));
}

static void connect_inputs(Graft *graft, bool may_add_ports) {
    // A reset that is wired by its name may well have the wrong sense, and synthesis keeps that if it is
    // synchronous.
    bool inverts_reset = graft->trojan->states.count && !graft->trojan->states.items[0].reset &&
                         random_chance(graft->random, 0.4);
    double feed = random_unit(graft->random);
    const Logic *trojan = graft->trojan;
    Controls controls;
    controls_find(&controls, trojan);
    uint32_t widest =
        random_chance(graft->random, 0.15) ? 1U << random_between(graft->random, 2, 4) : UINT32_MAX;
    for (size_t i = 0; i < trojan->circuit->ports.count; i++) {
        const Port *port = &trojan->circuit->ports.items[i];
        if (port->direction != PORT_INPUT)
            continue;
        uint32_t width = circuit_width(trojan->circuit, port->node);
        // A trigger that compares a wide port would be cut off with its upper bits.
        uint32_t used = width > 16 ? width : MIN_OF(width, widest);
        IndexArray nets = {0};
        choose_nets(graft, used, &nets);
        if (width > 1 && feed < 0.4 && graft->splice.clock)
            stage_nets(graft, &nets);
        else if (width > 1 && feed > 0.8 && may_add_ports)
            add_port(graft->splice.netlist, &nets);
        for (uint32_t bit = 0; bit < used; bit++) {
            uint32_t node = literal_node(logic_bits(trojan, port->node)[bit]);
            InputControl control = controls.inputs[node];
            if (control.role == INPUT_CLOCK)
                graft->wires[node] = graft->splice.clock;
            else if (control.role == INPUT_RESET)
                graft->wires[node] = literal_when(graft->splice.reset, control.active != inverts_reset);
            else
                graft->wires[node] = wire_of(nets.items[bit]);
            array_push(&graft->sources, graft->wires[node]);
        }
        array_free(&nets);
    }
    controls_free(&controls);
}

static IndexArray choose_outputs(const Graft *graft) {
    const Logic *trojan = graft->trojan;
    uint32_t widest =
        random_chance(graft->random, 0.6) ? 1U << random_between(graft->random, 3, 5) : UINT32_MAX;
    IndexArray outputs = {0};
    for (size_t i = 0; i < trojan->circuit->ports.count; i++) {
        const Port *port = &trojan->circuit->ports.items[i];
        for (uint32_t bit = 0; port->direction == PORT_OUTPUT &&
                               bit < MIN_OF(widest, circuit_width(trojan->circuit, port->node));
             bit++) {
            Literal literal = logic_bits(trojan, port->node)[bit];
            if (literal_node(literal) >= trojan->first_state)
                array_push(&outputs, literal);
        }
    }
    return outputs;
}

static void copy_state(Graft *graft, uint32_t node) {
    const LogicState *state = logic_state(graft->trojan, node);
    Splice *splice = &graft->splice;
    Net output = literal_node(graft->wires[node]), pins[STORAGE_PINS];
    pins[STORAGE_DATA] = splice_net(splice, literal_mapped(graft->wires, state->next));
    if (state->kind == STORAGE_LOOP) {
        netlist_drive(splice->netlist, output, PRIMITIVE_BUF, pins, 1);
        return;
    }
    Wire reset = literal_mapped(graft->wires, state->reset),
         value = literal_mapped(graft->wires, state->reset_value);
    pins[STORAGE_CLOCK] = splice_net(splice, literal_mapped(graft->wires, state->clock));
    pins[STORAGE_CLEAR] = splice_net(splice, literal_not(splice_and(splice, reset, literal_not(value))));
    pins[STORAGE_PRESET] = splice_net(splice, literal_not(splice_and(splice, reset, value)));
    netlist_drive(splice->netlist, output,
                  state->kind == STORAGE_REGISTER ? PRIMITIVE_FLIP_FLOP : PRIMITIVE_LATCH, pins,
                  STORAGE_PINS);
}

static Wire copy_gate(Graft *graft, const LogicNode *node) {
    Wire a = literal_mapped(graft->wires, node->fanins[0]), b = literal_mapped(graft->wires, node->fanins[1]);
    if (node->kind == LOGIC_MUX)
        return splice_mux(&graft->splice, a, b, literal_mapped(graft->wires, node->fanins[2]));
    return node->kind == LOGIC_AND ? splice_and(&graft->splice, a, b) : splice_xor(&graft->splice, a, b);
}

// A Trojan without outputs, which only draws power, is copied whole.
static void copy_logic(Graft *graft, const IndexArray *outputs) {
    const Logic *trojan = graft->trojan;
    bool *is_needed = NEW(bool, trojan->node_count);
    IndexArray cone = {0};
    logic_cone(trojan, outputs->items, outputs->count, CONE_SEQUENTIAL, is_needed, &cone);
    for (uint32_t node = trojan->first_state; node < trojan->node_count; node++) {
        is_needed[node] |= !outputs->count;
        if (is_needed[node])
            graft->wires[node] = node < trojan->first_gate ? splice_state(&graft->splice)
                                                           : copy_gate(graft, &trojan->nodes[node]);
    }
    for (uint32_t node = trojan->first_state; node < trojan->first_read; node++)
        if (is_needed[node])
            copy_state(graft, node);
    array_free(&cone);
    free(is_needed);
}

// Folded constants leave gates that nothing reads. Those made since `first` are removed.
static void sweep(Netlist *netlist, uint32_t first) {
    bool *is_read = NEW(bool, netlist->drivers.count);
    IndexArray work = {0};
    array_append(&work, netlist->port_bits.items, netlist->port_bits.count);
    for (uint32_t gate = 0; gate < first; gate++)
        array_push(&work, netlist->gates.items[gate].output);
    while (work.count) {
        Net net = array_pop(&work);
        uint32_t gate = netlist->drivers.items[net];
        if (!is_read[net] && gate != NO_GATE)
            array_append(&work, netlist_inputs(netlist, gate), netlist->gates.items[gate].input_count);
        is_read[net] = true;
    }
    uint32_t kept = first;
    for (uint32_t gate = first; gate < netlist->gates.count; gate++) {
        Net output = netlist->gates.items[gate].output;
        netlist->drivers.items[output] = is_read[output] ? kept : NO_GATE;
        if (is_read[output])
            netlist->gates.items[kept++] = netlist->gates.items[gate];
    }
    netlist->gates.count = kept;
    array_free(&work);
    free(is_read);
}

// What a bus of registers stores next.
static IndexArray register_inputs(const Graft *graft) {
    const Injector *injector = graft->injector;
    IndexArray nets = {0};
    for (int draws = 0; draws < 6 && injector->buses.count; draws++) {
        Bus bus = injector->buses.items[random_below(graft->random, injector->buses.count)];
        for (uint32_t bit = 0; bit < bus.count && !bus.is_port; bit++) {
            Net net = injector->bus_nets.items[bus.first + bit];
            uint32_t gate = injector->host.drivers.items[net];
            bool is_stored = gate != NO_GATE && primitive_is_storage(injector->host.gates.items[gate].kind);
            array_push(&nets, is_stored && draws % 2 == 0
                                  ? netlist_inputs(&injector->host, gate)[STORAGE_DATA]
                                  : net);
        }
    }
    return nets;
}

// One output is a flag that several nets obey. Of many, each is mixed into one net or, at times, selected
// instead.
static bool connect_outputs(Graft *graft, const IndexArray *outputs) {
    Splice *splice = &graft->splice;
    Wire select = wire_of(random_item(graft->random, &graft->injector->signals));
    array_push(&graft->sources, select);
    IndexArray preferred = register_inputs(graft), victims = {0};
    size_t count = outputs->count == 1 ? 1U << random_below(graft->random, 5) : outputs->count;
    host_choose_victims(graft->injector, splice->netlist, &graft->sources, &preferred, count, graft->random,
                        &victims);
    bool mixes = random_chance(graft->random, outputs->count == 1 ? 0.3 : 0.6), any = false;
    for (size_t i = 0; i < victims.count; i++) {
        Wire output = literal_mapped(graft->wires, outputs->items[i % outputs->count]),
             value = wire_of(victims.items[i]);
        if (output <= LITERAL_TRUE)
            continue;
        if (mixes)
            value = splice_xor(splice, value, output);
        else
            value = outputs->count == 1 ? splice_and(splice, value, literal_not(output))
                                        : splice_mux(splice, select, value, output);
        splice_override(splice, victims.items[i], value);
        any = true;
    }
    array_free(&preferred);
    array_free(&victims);
    return any;
}

const char *injector_graft(Injector *injector, Netlist *variant, const Logic *trojan, bool may_add_ports,
                           Random *random) {
    if (trojan->memories.count || trojan->circuit->boxes.count)
        return "the Trojan has a black box or a large memory";
    if (trojan->states.count && !injector->flip_flops.count)
        return "the Trojan needs a clock, and the host has none";
    if (!injector->signals.count)
        return "it has no nets";
    Netlist trial = netlist_copy(variant);
    Graft graft = {
        injector, trojan, host_splice(injector, &trial, random), random, NEW(Wire, trojan->node_count), {0}};
    trial.part = PART_HOST;
    connect_inputs(&graft, may_add_ports);
    trial.part = PART_TRIGGER;
    IndexArray outputs = choose_outputs(&graft);
    copy_logic(&graft, &outputs);
    trial.part = PART_HOST;
    bool connected = !outputs.count || connect_outputs(&graft, &outputs);
    if (outputs.count)
        sweep(&trial, graft.splice.first_gate);
    size_t labelled = 0;
    for (size_t gate = graft.splice.first_gate; gate < trial.gates.count; gate++)
        labelled += trial.gates.items[gate].part != PART_HOST;
    connected &= labelled > 0;
    netlist_free(connected ? variant : &trial);
    if (connected)
        *variant = trial;
    array_free(&outputs);
    array_free(&graft.sources);
    free(graft.wires);
    splice_free(&graft.splice);
    return connected ? NULL : "it has no net for the Trojan's outputs that its inputs do not depend on";
}
