// Studies a host once: which nets carry data, how often each is 1, which form buses, and which can be
// victims.
#include "lab/netlist_host.h"

enum { KEPT_CYCLES = 4, NARROWEST_BUS = 4 };

static void build_graph(Injector *injector) {
    const Netlist *host = &injector->host;
    EdgeArray edges = {0};
    for (uint32_t gate = 0; gate < host->gates.count; gate++) {
        const NetlistGate *record = &host->gates.items[gate];
        for (uint32_t pin = 0; pin < (primitive_is_storage(record->kind) ? 1 : record->input_count); pin++)
            array_push(&edges, (Edge){netlist_inputs(host, gate)[pin], record->output});
        if (record->kind == PRIMITIVE_FLIP_FLOP)
            array_push(&injector->flip_flops, gate);
    }
    graph_init(&injector->graph, (uint32_t)host->drivers.count, edges.items, edges.count);
    array_free(&edges);
}

static void sort_nets(Injector *injector) {
    const Logic *logic = injector->logic;
    const Netlist *host = &injector->host;
    for (Net net = NET_ONE + 1; net < host->drivers.count; net++) {
        uint32_t node = literal_node(injector->literals.items[net]), gate = host->drivers.items[net];
        InputRole role = controls_role(&injector->controls, logic, node);
        if (role == INPUT_RESET && gate == NO_GATE)
            injector->reset = net;
        if (role == INPUT_SCAN_ENABLE && gate == NO_GATE)
            injector->scan_enable = net;
        if (role != INPUT_DATA || !node || (gate == NO_GATE && node >= logic->first_free) ||
            !graph_neighbours(&injector->graph, net, FANOUT).count)
            continue;
        array_push(&injector->signals, net);
        if (gate != NO_GATE && host->gates.items[gate].kind == PRIMITIVE_FLIP_FLOP)
            array_push(&injector->stored, net);
    }
}

static void add_bus(Injector *injector, const Net *net_of_node, NodeId word, bool is_port) {
    const Logic *logic = injector->logic;
    Bus bus = {.first = (uint32_t)injector->bus_nets.count, .is_port = is_port};
    for (uint32_t bit = 0; bit < circuit_width(logic->circuit, word); bit++) {
        uint32_t node = literal_node(logic_bits(logic, word)[bit]);
        if (node < logic->first_gate && (node < logic->first_free) == is_port && net_of_node[node]) {
            array_push(&injector->bus_nets, net_of_node[node]);
            bus.count++;
        }
    }
    if (bus.count >= NARROWEST_BUS)
        array_push(&injector->buses, bus);
}

static void find_buses(Injector *injector) {
    const Circuit *circuit = injector->logic->circuit;
    Net *net_of_node = NEW(Net, injector->logic->node_count);
    for (size_t i = injector->signals.count; i-- > 0;)
        net_of_node[literal_node(injector->literals.items[injector->signals.items[i]])] =
            injector->signals.items[i];
    for (size_t i = 0; i < circuit->ports.count; i++)
        if (circuit->ports.items[i].direction == PORT_INPUT)
            add_bus(injector, net_of_node, circuit->ports.items[i].node, true);
    for (size_t i = 0; i < circuit->signals.count; i++) {
        NodeId word = circuit->signals.items[i].node;
        if (word && circuit_op(circuit, word) != OP_MEMORY)
            add_bus(injector, net_of_node, word, false);
    }
    free(net_of_node);
}

Injector *injector_new(const Logic *logic, uint64_t seed, const char **reason) {
    Injector *injector = NEW(Injector, 1);
    injector->logic = logic;
    *reason = netlist_import(&injector->host, logic, &injector->literals);
    if (*reason) {
        free(injector);
        return NULL;
    }
    controls_find(&injector->controls, logic);
    profile_run(&injector->profile, logic, &injector->controls,
                &(ProfileOptions){.seed = seed,
                                  .mode = STIMULUS_FULL_SCAN,
                                  .cycles = 32,
                                  .jobs = 1,
                                  .kept_cycles = KEPT_CYCLES,
                                  .wants_observability = true});
    injector->sat = sat_new(&logic->graph);
    build_graph(injector);
    sort_nets(injector);
    find_buses(injector);
    return injector;
}

void injector_free(Injector *injector) {
    if (!injector)
        return;
    netlist_free(&injector->host);
    array_free(&injector->literals);
    graph_free(&injector->graph);
    controls_free(&injector->controls);
    profile_free(&injector->profile);
    sat_free(injector->sat);
    array_free(&injector->signals);
    array_free(&injector->stored);
    array_free(&injector->flip_flops);
    array_free(&injector->buses);
    array_free(&injector->bus_nets);
    free(injector);
}

const Netlist *injector_host(const Injector *injector) {
    return &injector->host;
}

Wire host_control(const Injector *injector, Net net) {
    uint32_t node = literal_node(injector->literals.items[net]);
    return literal_when(wire_of(net), injector->controls.inputs[node].active);
}

Splice host_splice(const Injector *injector, Netlist *variant, Random *random) {
    Splice splice = {.netlist = variant,
                     .random = random,
                     .first_gate = (uint32_t)variant->gates.count,
                     .widest = random_between(random, 2, 5),
                     .resets_at_once = true};
    variant->part = PART_TRIGGER;
    variant->origin = NO_GATE;
    if (!injector->flip_flops.count)
        return splice;
    const Net *pins = netlist_inputs(&injector->host, random_item(random, &injector->flip_flops));
    splice.clock = wire_of(pins[STORAGE_CLOCK]);
    splice.reset = literal_not(wire_of(pins[STORAGE_CLEAR]));
    if (splice.reset == LITERAL_FALSE && injector->reset) {
        splice.reset = host_control(injector, injector->reset);
        splice.resets_at_once = random_chance(random, 0.5);
    }
    return splice;
}

// By net: what the sources depend on within a cycle, and what is a victim already.
static bool *find_barred(const Netlist *variant, const IndexArray *sources) {
    bool *barred = NEW(bool, variant->drivers.count);
    IndexArray work = {0};
    for (size_t i = 0; i < sources->count; i++)
        array_push(&work, literal_node(sources->items[i]));
    while (work.count) {
        Net net = array_pop(&work);
        uint32_t gate = variant->drivers.items[net];
        if (!barred[net] && gate != NO_GATE) {
            uint32_t skipped = variant->gates.items[gate].kind == PRIMITIVE_FLIP_FLOP ? STORAGE_CLOCK : 0;
            array_append(&work, netlist_inputs(variant, gate) + skipped,
                         variant->gates.items[gate].input_count - skipped);
        }
        barred[net] = true;
    }
    for (uint32_t gate = 0; gate < variant->gates.count; gate++)
        for (uint32_t pin = 0;
             variant->gates.items[gate].part == PART_PAYLOAD && pin < variant->gates.items[gate].input_count;
             pin++)
            barred[netlist_inputs(variant, gate)[pin]] = true;
    array_free(&work);
    return barred;
}

void host_choose_victims(const Injector *injector, const Netlist *variant, const IndexArray *sources,
                         const IndexArray *preferred, size_t count, Random *random, IndexArray *victims) {
    bool *barred = find_barred(variant, sources);
    size_t offered = preferred ? preferred->count : 0, goal = victims->count + count;
    for (size_t i = 0; i < offered + 50 * count && victims->count < goal && injector->signals.count; i++) {
        Net net = i < offered ? preferred->items[i] : random_item(random, &injector->signals);
        uint32_t node = literal_node(injector->literals.items[net]);
        if (!barred[net] && node && injector->profile.observability[node] > 0)
            array_push(victims, net);
        barred[net] = true;
    }
    if (!victims->count && count) { // in a tiny host only the outputs lie beyond the trigger
        for (size_t i = 0; i < variant->port_bits.count && !victims->count; i++) {
            uint32_t gate = variant->drivers.items[variant->port_bits.items[i]];
            if (gate != NO_GATE && variant->gates.items[gate].part == PART_HOST &&
                !barred[variant->port_bits.items[i]])
                array_push(victims, variant->port_bits.items[i]);
        }
    }
    free(barred);
}
