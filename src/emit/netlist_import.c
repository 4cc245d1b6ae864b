// Makes a netlist of primitives from any circuit, by reading each gate's function off the bit-level logic.
//
// A gate's logic is rebuilt from its outputs back to its own input pins, so buffers and twin gates, which
// the logic does not know, stay as they were. What lies between the gates (`assign`, behavioural registers)
// is rebuilt the same way afterwards, back to any gate's output.
#include "emit/netlist.h"

typedef struct {
    Literal literal;
    Net net;
} Promise;

// A stretch of logic to rebuild: the inside of one gate, or all that is outside the gates.
typedef struct {
    Map nets; // by literal
    ARRAY(Promise) promises;
    bool joins_ands; // into one wide gate; inside a cell nothing else can read the parts
} Stretch;

typedef struct {
    Netlist *netlist;
    const Logic *logic;
    IndexArray literals; // by net
    Net *gate_nets;      // by word node, for OP_GATE
    Map stored;          // by state node: a net that holds it, times two, plus 1 if inverted
    Stretch inside, outside;
    IndexArray leaves, work;
} Importer;

static Net new_net(Importer *importer, Literal literal) {
    array_push(&importer->literals, literal);
    return netlist_new_net(importer->netlist);
}

static bool has_net(const Stretch *stretch, Literal literal) {
    return map_get(&stretch->nets, literal) != MAP_ABSENT;
}

// A net with this value. If it is new, its gate is made later.
static Net net_of(Importer *importer, Stretch *stretch, Literal literal) {
    if (literal <= LITERAL_TRUE)
        return literal;
    if (!has_net(stretch, literal)) {
        Net net = new_net(importer, literal);
        map_put(&stretch->nets, literal, net);
        array_push(&stretch->promises, (Promise){literal, net});
    }
    return map_get(&stretch->nets, literal);
}

// A gate for a part of a cell, which has no literal of its own.
static Net helper(Importer *importer, Primitive kind, Net a, Net b) {
    Net net = new_net(importer, LITERAL_FALSE);
    netlist_drive(importer->netlist, net, kind, (Net[]){a, b}, kind == PRIMITIVE_NOT ? 1 : 2);
    return net;
}

static void pass_on(Importer *importer, Net output, Net input, bool inverts) {
    netlist_drive(importer->netlist, output, inverts ? PRIMITIVE_NOT : PRIMITIVE_BUF, &input, 1);
}

// Whether the literal is more easily had as its inverse.
static bool comes_inverted(const Stretch *stretch, Literal literal) {
    if (has_net(stretch, literal))
        return false;
    return has_net(stretch, literal_not(literal)) || literal_is_inverted(literal);
}

static bool is_joined(const Stretch *stretch, const LogicNode *nodes, Literal literal) {
    return stretch->joins_ands && nodes[literal_node(literal)].kind == LOGIC_AND &&
           !literal_is_inverted(literal) && !has_net(stretch, literal) &&
           !has_net(stretch, literal_not(literal));
}

// The inner AND is listed first, so that the wide gate is grouped as before when it is read again.
static void push_fanins(const Stretch *stretch, const LogicNode *nodes, uint32_t node, IndexArray *work) {
    bool swaps = is_joined(stretch, nodes, nodes[node].fanins[0]);
    array_push(work, nodes[node].fanins[swaps]);
    array_push(work, nodes[node].fanins[!swaps]);
}

static void build_and(Importer *importer, Stretch *stretch, Promise promise) {
    const LogicNode *nodes = importer->logic->nodes;
    IndexArray *leaves = &importer->leaves, *work = &importer->work;
    leaves->count = 0;
    push_fanins(stretch, nodes, literal_node(promise.literal), work);
    size_t inverted = 0;
    while (work->count) {
        Literal literal = array_pop(work);
        if (is_joined(stretch, nodes, literal)) {
            push_fanins(stretch, nodes, literal_node(literal), work);
        } else {
            array_push(leaves, literal);
            inverted += comes_inverted(stretch, literal);
        }
    }
    bool as_nor = 2 * inverted > leaves->count;
    for (size_t i = 0; i < leaves->count; i++)
        leaves->items[i] = net_of(importer, stretch, leaves->items[i] ^ as_nor);
    Primitive kind = as_nor ? PRIMITIVE_NOR : PRIMITIVE_AND;
    netlist_drive(importer->netlist, promise.net,
                  literal_is_inverted(promise.literal) ? primitive_inverse(kind) : kind, leaves->items,
                  leaves->count);
}

static void build_xor(Importer *importer, Stretch *stretch, Promise promise, const LogicNode *node) {
    bool inverts = literal_is_inverted(promise.literal);
    Net inputs[2];
    for (int i = 0; i < 2; i++) {
        bool flipped = comes_inverted(stretch, node->fanins[i]);
        inputs[i] = net_of(importer, stretch, node->fanins[i] ^ flipped);
        inverts ^= flipped;
    }
    netlist_drive(importer->netlist, promise.net, inverts ? PRIMITIVE_XNOR : PRIMITIVE_XOR, inputs, 2);
}

static void build_mux(Importer *importer, Stretch *stretch, Promise promise, const LogicNode *node) {
    bool flipped = comes_inverted(stretch, node->fanins[1]);
    Net arms[2];
    for (uint32_t value = 0; value < 2; value++) {
        Net select = net_of(importer, stretch, literal_when(node->fanins[0], value));
        Net data = net_of(importer, stretch, node->fanins[1 + value] ^ flipped);
        arms[value] = helper(importer, PRIMITIVE_NAND, select, data);
    }
    bool inverts = literal_is_inverted(promise.literal) != flipped;
    netlist_drive(importer->netlist, promise.net, inverts ? PRIMITIVE_AND : PRIMITIVE_NAND, arms, 2);
}

// The net that is 0 while the state is reset and `value` holds.
static Net reset_pin(Importer *importer, Stretch *stretch, Literal reset, Literal value) {
    if (reset == LITERAL_FALSE || value == LITERAL_FALSE)
        return NET_ONE;
    if (value == LITERAL_TRUE)
        return net_of(importer, stretch, literal_not(reset));
    Net active = net_of(importer, stretch, reset);
    return helper(importer, PRIMITIVE_NAND, active, net_of(importer, stretch, value));
}

// Flip-flops start at 0, so one that should start at 1 stores its inverse.
static void build_storage(Importer *importer, Stretch *stretch, Promise promise) {
    uint32_t node = literal_node(promise.literal);
    const LogicState *state = logic_state(importer->logic, node);
    if (state->kind == STORAGE_LOOP) {
        pass_on(importer, promise.net, net_of(importer, stretch, state->next),
                literal_is_inverted(promise.literal));
        return;
    }
    uint32_t stored = map_get(&importer->stored, node);
    if (stored == MAP_ABSENT) {
        bool flipped = state->has_initial && state->initial;
        Literal held = literal_of(node) ^ flipped, reset_value = state->reset_value ^ flipped;
        Net output = held == promise.literal ? promise.net : new_net(importer, held);
        stored = 2 * output + flipped;
        map_put(&importer->stored, node, stored);
        map_intern(&stretch->nets, held, output);
        Net pins[STORAGE_PINS];
        pins[STORAGE_DATA] = net_of(importer, stretch, state->next ^ flipped);
        pins[STORAGE_CLOCK] = net_of(importer, stretch, state->clock);
        pins[STORAGE_CLEAR] = reset_pin(importer, stretch, state->reset, literal_not(reset_value));
        pins[STORAGE_PRESET] = reset_pin(importer, stretch, state->reset, reset_value);
        netlist_drive(importer->netlist, output,
                      state->kind == STORAGE_LATCH ? PRIMITIVE_LATCH : PRIMITIVE_FLIP_FLOP, pins,
                      STORAGE_PINS);
    }
    if (stored / 2 != promise.net)
        pass_on(importer, promise.net, stored / 2, literal_is_inverted(promise.literal) != (stored & 1));
}

static void keep_promises(Importer *importer, Stretch *stretch) {
    while (stretch->promises.count) {
        Promise promise = array_pop(&stretch->promises);
        const LogicNode *node = &importer->logic->nodes[literal_node(promise.literal)];
        uint32_t inverse = map_get(&stretch->nets, literal_not(promise.literal));
        if (node->kind == LOGIC_STATE && (inverse == MAP_ABSENT || inverse > promise.net))
            build_storage(importer, stretch, promise);
        else if (inverse < promise.net) // the older net gets the logic
            pass_on(importer, promise.net, inverse, true);
        else if (node->kind == LOGIC_AND)
            build_and(importer, stretch, promise);
        else if (node->kind == LOGIC_XOR)
            build_xor(importer, stretch, promise, node);
        else if (node->kind == LOGIC_MUX)
            build_mux(importer, stretch, promise, node);
        else if (node->kind == LOGIC_INPUT)
            pass_on(importer, promise.net, net_of(importer, &importer->outside, literal_not(promise.literal)),
                    true);
    }
}

// The net of one bit of a word node: a gate's own output if that is what drives it.
static Net net_of_bit(Importer *importer, NodeId node, uint32_t bit) {
    const Circuit *circuit = importer->logic->circuit;
    Literal literal = logic_bits(importer->logic, node)[bit];
    for (size_t steps = 0; steps < circuit->nodes.count; steps++) {
        Op op = circuit_op(circuit, node);
        if (op == OP_GATE)
            return importer->gate_nets[node];
        if (op != OP_CONCAT && op != OP_SLICE && op != OP_WIRE)
            break;
        uint32_t part = op == OP_CONCAT ? circuit_part_at(circuit, node, bit) : 0;
        bit += op == OP_SLICE ? circuit_node(circuit, node)->data : 0;
        bit -= op == OP_CONCAT ? circuit_part_offset(circuit, node, part) : 0;
        node = circuit_operand(circuit, node, part);
    }
    return net_of(importer, &importer->outside, literal);
}

static void import_gate(Importer *importer, const Gate *gate, const bool *is_read) {
    const Pin *pins = importer->logic->circuit->pins.items + gate->first_pin;
    Stretch *inside = &importer->inside;
    map_clear(&inside->nets);
    for (uint32_t i = 0; i < gate->pin_count; i++)
        if (!pins[i].is_output && pins[i].node)
            map_put(&inside->nets, *logic_bits(importer->logic, pins[i].node),
                    net_of_bit(importer, pins[i].node, 0));
    bool any_read = false;
    for (uint32_t i = 0; i < gate->pin_count; i++)
        any_read |= pins[i].is_output && is_read[pins[i].node];
    for (uint32_t i = 0; i < gate->pin_count; i++) {
        if (!pins[i].is_output || (any_read && !is_read[pins[i].node]))
            continue;
        Net net = importer->gate_nets[pins[i].node];
        Literal literal = importer->literals.items[net];
        if (gate->kind == GATE_STORAGE && importer->logic->nodes[literal_node(literal)].kind == LOGIC_STATE) {
            build_storage(importer, inside, (Promise){literal, net}); // even if a pin feeds the value back
            keep_promises(importer, inside);
        } else if (literal <= LITERAL_TRUE || has_net(inside, literal)) {
            pass_on(importer, net, net_of(importer, inside, literal), false);
        } else if (has_net(inside, literal_not(literal))) {
            pass_on(importer, net, net_of(importer, inside, literal_not(literal)), true);
            map_put(&inside->nets, literal, net);
        } else {
            map_put(&inside->nets, literal, net);
            array_push(&inside->promises, (Promise){literal, net});
            keep_promises(importer, inside);
        }
    }
}

// Whether an output of the gate only repeats an input pin, so that the logic outside should not rely on it.
static bool repeats_input(const Logic *logic, const Gate *gate, Literal literal) {
    const Pin *pins = logic->circuit->pins.items + gate->first_pin;
    for (uint32_t i = 0; i < gate->pin_count; i++)
        if (!pins[i].is_output && pins[i].node &&
            literal_node(*logic_bits(logic, pins[i].node)) == literal_node(literal))
            return true;
    return false;
}

// By word node. Cells have outputs that are left open, such as most QN pins.
static bool *find_read_nodes(const Circuit *circuit) {
    bool *is_read = NEW(bool, circuit->nodes.count);
    for (NodeId node = 1; node < circuit->nodes.count; node++)
        for (uint32_t i = 0; i < circuit_node(circuit, node)->operand_count; i++)
            is_read[circuit_operand(circuit, node, i)] = true;
    for (size_t i = 0; i < circuit->pins.count; i++)
        is_read[circuit->pins.items[i].node] |= !circuit->pins.items[i].is_output;
    for (size_t i = 0; i < circuit->ports.count; i++)
        is_read[circuit->ports.items[i].node] = true;
    return is_read;
}

static void import_gates(Importer *importer) {
    const Logic *logic = importer->logic;
    const Circuit *circuit = logic->circuit;
    bool *is_read = find_read_nodes(circuit);
    for (NodeId node = 1; node < circuit->nodes.count; node++) {
        if (circuit_op(circuit, node) != OP_GATE)
            continue;
        Literal literal = *logic_bits(logic, node);
        importer->gate_nets[node] = new_net(importer, literal);
        if (is_read[node] &&
            !repeats_input(logic, &circuit->gates.items[circuit_node(circuit, node)->data], literal))
            map_intern(&importer->outside.nets, literal, importer->gate_nets[node]);
    }
    for (uint32_t gate = 0; gate < circuit->gates.count; gate++) {
        importer->netlist->origin = gate;
        import_gate(importer, &circuit->gates.items[gate], is_read);
    }
    importer->netlist->origin = NO_GATE;
    free(is_read);
}

static void declare_ports(Importer *importer) {
    const Circuit *circuit = importer->logic->circuit;
    Netlist *netlist = importer->netlist;
    Map signals = {0};
    for (uint32_t i = 0; i < circuit->signals.count; i++)
        if (circuit->signals.items[i].scope == 0)
            map_put(&signals, circuit->signals.items[i].name, i);
    for (size_t i = 0; i < circuit->ports.count; i++) {
        const Port *port = &circuit->ports.items[i];
        if (port->is_inout && port->direction == PORT_OUTPUT)
            continue;
        uint32_t width = circuit_width(circuit, port->node), signal = map_get(&signals, port->name);
        NetlistPort declared = {
            port->name, port->direction, (int32_t)width - 1, 0, (uint32_t)netlist->port_bits.count, width};
        if (signal != MAP_ABSENT) {
            declared.left = circuit->signals.items[signal].left;
            declared.right = circuit->signals.items[signal].right;
        }
        array_push(&netlist->ports, declared);
        for (uint32_t bit = 0; bit < width; bit++) {
            Literal literal = logic_bits(importer->logic, port->node)[bit];
            array_push(&netlist->port_bits,
                       port->direction == PORT_INPUT ? new_net(importer, literal) : NET_ZERO);
            if (port->direction == PORT_INPUT)
                map_put(&importer->outside.nets, literal, array_last(&netlist->port_bits));
        }
    }
    map_free(&signals);
}

static void connect_outputs(Importer *importer) {
    const Circuit *circuit = importer->logic->circuit;
    const NetlistPort *declared = importer->netlist->ports.items;
    for (size_t i = 0; i < circuit->ports.count; i++) {
        const Port *port = &circuit->ports.items[i];
        if (port->is_inout && port->direction == PORT_OUTPUT)
            continue;
        for (uint32_t bit = 0; port->direction == PORT_OUTPUT && bit < declared->width; bit++)
            importer->netlist->port_bits.items[declared->first_bit + bit] =
                net_of_bit(importer, port->node, bit);
        declared++;
    }
}

static const char *obstacle(const Logic *logic) {
    const Circuit *circuit = logic->circuit;
    if (circuit->boxes.count)
        return "it has black boxes: give their Liberty or Verilog models";
    if (logic->memories.count)
        return "it has a large memory";
    for (size_t i = 0; i < logic->states.count; i++)
        if (logic->states.items[i].kind == STORAGE_EVENT)
            return "it stores a value without a clock edge or an enable";
    for (size_t i = 0; i < circuit->ports.count; i++) {
        const Port *port = &circuit->ports.items[i];
        if (port->is_inout && port->direction == PORT_OUTPUT && circuit_op(circuit, port->node) != OP_INPUT)
            return "it drives an inout port";
    }
    return NULL;
}

const char *netlist_import(Netlist *netlist, const Logic *logic, IndexArray *literals) {
    *netlist = (Netlist){.module = logic->circuit->module, .origin = NO_GATE};
    const char *reason = obstacle(logic);
    if (reason)
        return reason;
    Importer importer = {.netlist = netlist,
                         .logic = logic,
                         .gate_nets = NEW(Net, logic->circuit->nodes.count),
                         .inside.joins_ands = true};
    new_net(&importer, LITERAL_FALSE);
    new_net(&importer, LITERAL_TRUE);
    declare_ports(&importer);
    import_gates(&importer);
    connect_outputs(&importer);
    for (uint32_t node = logic->first_state; node < logic->first_read; node++)
        if (logic_state(logic, node)->kind != STORAGE_LOOP && map_get(&importer.stored, node) == MAP_ABSENT)
            net_of(&importer, &importer.outside, literal_of(node));
    keep_promises(&importer, &importer.outside);

    if (literals)
        array_append(literals, importer.literals.items, importer.literals.count);
    array_free(&importer.literals);
    array_free(&importer.leaves);
    array_free(&importer.work);
    free(importer.gate_nets);
    map_free(&importer.stored);
    Stretch *stretches[] = {&importer.inside, &importer.outside};
    for (size_t i = 0; i < COUNT_OF(stretches); i++) {
        map_free(&stretches[i]->nets);
        array_free(&stretches[i]->promises);
    }
    return NULL;
}
