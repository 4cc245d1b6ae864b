// Gates for wires: an AND whose inputs are mostly inverted becomes a NOR, and either may invert its output.
#include "lab/splice.h"

enum { WIDEST_GATE = 8 };

void splice_free(Splice *splice) {
    map_free(&splice->inverters);
}

Net splice_net(Splice *splice, Wire wire) {
    if (wire <= LITERAL_TRUE)
        return wire;
    Net net = literal_node(wire);
    if (!literal_is_inverted(wire))
        return net;
    if (map_get(&splice->inverters, net) == MAP_ABSENT)
        map_put(&splice->inverters, net, netlist_not(splice->netlist, net));
    return map_get(&splice->inverters, net);
}

static Wire add_gate(Splice *splice, Primitive kind, const Net *inputs, size_t count) {
    bool inverts = random_chance(splice->random, 0.5);
    return wire_of(netlist_add(splice->netlist, inverts ? primitive_inverse(kind) : kind, inputs, count)) ^
           inverts;
}

static Wire and_gate(Splice *splice, const Wire *wires, size_t count) {
    size_t inverted = 0;
    for (size_t i = 0; i < count; i++)
        inverted += literal_is_inverted(wires[i]);
    bool as_nor = 2 * inverted > count;
    Net inputs[WIDEST_GATE];
    for (size_t i = 0; i < count; i++)
        inputs[i] = splice_net(splice, wires[i] ^ as_nor);
    return add_gate(splice, as_nor ? PRIMITIVE_NOR : PRIMITIVE_AND, inputs, count);
}

Wire splice_all(Splice *splice, Wire *wires, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (wires[i] == LITERAL_FALSE)
            return LITERAL_FALSE;
        if (wires[i] != LITERAL_TRUE)
            wires[kept++] = wires[i];
    }
    while (kept > 1) {
        size_t joined = 0;
        for (size_t first = 0, width; first < kept; first += width) {
            width = random_between(splice->random, 2, MIN_OF(splice->widest, WIDEST_GATE));
            width = MIN_OF(width, kept - first);
            wires[joined++] = width == 1 ? wires[first] : and_gate(splice, wires + first, width);
        }
        kept = joined;
    }
    return kept ? wires[0] : LITERAL_TRUE;
}

Wire splice_and(Splice *splice, Wire a, Wire b) {
    if (literal_node(a) == literal_node(b))
        return a == b ? a : LITERAL_FALSE;
    return splice_all(splice, (Wire[]){a, b}, 2);
}

Wire splice_or(Splice *splice, Wire a, Wire b) {
    return literal_not(splice_and(splice, literal_not(a), literal_not(b)));
}

Wire splice_xor(Splice *splice, Wire a, Wire b) {
    if (a <= LITERAL_TRUE || b <= LITERAL_TRUE || literal_node(a) == literal_node(b))
        return a ^ b;
    return add_gate(splice, PRIMITIVE_XOR, (Net[]){literal_node(a), literal_node(b)}, 2) ^ ((a ^ b) & 1);
}

Wire splice_mux(Splice *splice, Wire select, Wire if_zero, Wire if_one) {
    if (if_zero == if_one)
        return if_one;
    Wire zero_arm = splice_and(splice, literal_not(select), if_zero);
    return splice_or(splice, zero_arm, splice_and(splice, select, if_one));
}

Wire splice_state(Splice *splice) {
    return wire_of(netlist_new_net(splice->netlist));
}

void splice_store(Splice *splice, Wire state, Wire next, Wire clock) {
    Wire running = literal_not(splice->reset);
    Net pins[STORAGE_PINS] = {[STORAGE_PRESET] = NET_ONE};
    pins[STORAGE_DATA] =
        splice_net(splice, splice->resets_at_once ? next : splice_and(splice, next, running));
    pins[STORAGE_CLOCK] = splice_net(splice, clock);
    pins[STORAGE_CLEAR] = splice->resets_at_once ? splice_net(splice, running) : NET_ONE;
    netlist_drive(splice->netlist, literal_node(state), PRIMITIVE_FLIP_FLOP, pins, STORAGE_PINS);
}

void splice_override(Splice *splice, Net victim, Wire value) {
    Netlist *netlist = splice->netlist;
    uint32_t last = (uint32_t)netlist->gates.count - 1;
    // The gate that was just made for the value has no reader yet, so it can take the inversion itself.
    if (literal_is_inverted(value) && last >= splice->first_gate &&
        netlist->gates.items[last].output == literal_node(value) &&
        !primitive_is_storage(netlist->gates.items[last].kind)) {
        netlist->gates.items[last].kind = primitive_inverse(netlist->gates.items[last].kind);
        value = literal_not(value);
    }
    netlist_divert(netlist, victim, splice_net(splice, value), splice->first_gate);
}
