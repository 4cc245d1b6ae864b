#include "detect/prior/flow.h"

static void add_edge(EdgeArray *edges, Literal from, uint32_t to) {
    if (literal_node(from))
        array_push(edges, {literal_node(from), to});
}

static void add_pins(EdgeArray *edges, const Logic *logic, PinRange pins, uint32_t to) {
    for (uint32_t i = 0; i < pins.count; i++)
        add_edge(edges, logic_pins(logic, pins)[i], to);
}

static void add_gates(EdgeArray *edges, const Logic *logic, const Simplified *plain, bool only_copies) {
    for (uint32_t node = logic->first_gate; node < logic->node_count; node++) {
        const LogicNode *gate = plain ? &plain->forms[node] : &logic->nodes[node];
        if (plain && literal_node(plain->equals[node]) != node)
            add_edge(edges, plain->equals[node], node);
        else
            for (uint32_t i = only_copies && gate->kind == LOGIC_MUX; i < logic_fanin_count(gate); i++)
                add_edge(edges, gate->fanins[i], node);
    }
}

static void add_storage(EdgeArray *edges, const Logic *logic, bool only_copies) {
    for (uint32_t node = logic->first_state; node < logic->first_read; node++) {
        const LogicState *state = logic_state(logic, node);
        add_edge(edges, state->next, node);
        add_edge(edges, state->reset_value, node);
        add_edge(edges, only_copies ? LITERAL_FALSE : state->clock, node);
        add_edge(edges, only_copies ? LITERAL_FALSE : state->reset, node);
    }
    for (const LogicWrite *write = logic->writes.items; write < logic->writes.items + logic->writes.count;
         write++)
        add_pins(edges, logic, only_copies ? write->data : logic_write_pins(write),
                 flow_word_vertex(logic, logic->memories.items[write->memory].node));
    for (const LogicRead *read = logic->reads.items; read < logic->reads.items + logic->reads.count; read++)
        for (uint32_t bit = 0; bit < read->data.count; bit++) {
            uint32_t node = literal_node(logic_pins(logic, read->data)[bit]);
            array_push(edges, {flow_word_vertex(logic, logic->memories.items[read->memory].node), node});
            add_pins(edges, logic, only_copies ? (PinRange){0} : read->address, node);
        }
}

// Any input of a black box may show at any of its outputs.
static void add_box(EdgeArray *edges, const Logic *logic, NodeId box, bool only_copies) {
    const Circuit *circuit = logic->circuit;
    for (uint32_t i = 0; i < circuit_node(circuit, box)->operand_count; i++) {
        NodeId operand = circuit_operand(circuit, box, i);
        for (uint32_t bit = 0; bit < circuit_width(circuit, operand); bit++)
            add_edge(edges, logic_bits(logic, operand)[bit], flow_word_vertex(logic, box));
    }
    for (uint32_t bit = 0; bit < circuit_width(circuit, box) && !only_copies; bit++)
        array_push(edges, {flow_word_vertex(logic, box), literal_node(logic_bits(logic, box)[bit])});
}

void flow_init(Graph *flow, const Logic *logic, const Simplified *plain, bool only_copies) {
    EdgeArray edges = {0};
    add_gates(&edges, logic, plain, only_copies);
    add_storage(&edges, logic, only_copies);
    for (NodeId word = 1; word < logic->circuit->nodes.count; word++)
        if (circuit_op(logic->circuit, word) == OP_BOX)
            add_box(&edges, logic, word, only_copies);
    graph_init(flow, flow_word_vertex(logic, (NodeId)logic->circuit->nodes.count), edges.items, edges.count);
    array_free(&edges);
}
