#include "analysis/net_graph.h"

#define NO_NET UINT32_MAX
enum { LOAD_PER_PICOFARAD = 10000, TYPICAL_PIN_LOAD = 20, LARGEST_PIN_PICOFARADS = 100 };

typedef struct {
    uint32_t from, to;
} Link;

typedef ARRAY(Link) Links;

typedef struct {
    NetGraph *graph;
    const Circuit *circuit;
    IndexArray operators; // the nodes of the cells that follow the gates
    Links reads;          // from a net to a cell
    IndexArray pending;
} Builder;

static void add_net(Builder *builder, GraphNet net) {
    if (!net.bit)
        builder->graph->net_of_node[net.node] = (uint32_t)builder->graph->nets.count;
    array_push(&builder->graph->nets, net);
}

// An operator becomes a cell when its value is first needed, so those inside gates never do.
static uint32_t net_of(Builder *builder, NodeId node) {
    NetGraph *graph = builder->graph;
    if (graph->net_of_node[node] == NO_NET) {
        Op op = circuit_op(builder->circuit, node);
        GateKind kind = op == OP_NOT ? GATE_BUFFER : GATE_LOGIC;
        kind = op == OP_MUX ? GATE_MUX : kind;
        kind = op_is_storage(op) || op == OP_MEMORY ? GATE_STORAGE : kind;
        bool is_cell = op != OP_UNDRIVEN && op != OP_UNKNOWN;
        add_net(builder,
                (GraphNet){.node = node, .driver = is_cell ? (uint32_t)graph->cells.count : NO_CELL});
        if (is_cell) {
            array_push(&graph->cells, {.kind = kind});
            array_push(&builder->operators, node);
        }
    }
    return graph->net_of_node[node];
}

// Looks through wires, slices and concatenations. Appends NO_NET for a constant.
static void nets_in(Builder *builder, NodeId root, IndexArray *nets) {
    const Circuit *circuit = builder->circuit;
    nets->count = 0;
    size_t parts =
        circuit_op(circuit, root) == OP_CONCAT ? circuit_node(circuit, root)->operand_count : root != NO_NODE;
    for (uint32_t part = 0; part < parts; part++) {
        NodeId node = parts > 1 ? circuit_operand(circuit, root, part) : root;
        uint32_t width = circuit_width(circuit, node);
        uint32_t offset = 0;
        if (circuit_op(circuit, node) == OP_SLICE) {
            offset = circuit_node(circuit, node)->data;
            node = circuit_operand(circuit, node, 0);
        }
        if (circuit_op(circuit, node) == OP_WIRE &&
            circuit_op(circuit, circuit_operand(circuit, node, 0)) == OP_GATE)
            node = circuit_operand(circuit, node, 0);
        if (circuit_op(circuit, node) != OP_INPUT)
            array_push(nets, circuit_is_constant(circuit, node) ? NO_NET : net_of(builder, node));
        for (uint32_t bit = 0; circuit_op(circuit, node) == OP_INPUT && bit < width; bit++)
            array_push(nets, builder->graph->net_of_node[node] + offset + bit);
    }
}

static void connect(Builder *builder, uint32_t cell, NodeId node, float picofarads) {
    NetGraph *graph = builder->graph;
    nets_in(builder, node, &builder->pending);
    for (size_t i = 0; i < builder->pending.count; i++) {
        uint32_t net = builder->pending.items[i];
        uint32_t driver = net == NO_NET ? NO_CELL : graph->nets.items[net].driver;
        graph->cells.items[cell].pins++;
        graph->cells.items[cell].constants +=
            net == NO_NET || (driver != NO_CELL && graph->cells.items[driver].kind == GATE_CONSTANT);
        if (net == NO_NET)
            continue;
        graph->nets.items[net].load +=
            picofarads > 0 ? (uint32_t)(MIN_OF(picofarads, LARGEST_PIN_PICOFARADS) * LOAD_PER_PICOFARAD)
                           : TYPICAL_PIN_LOAD;
        array_push(&builder->reads, {net, cell});
    }
}

static void add_sources(Builder *builder) {
    const Circuit *circuit = builder->circuit;
    for (uint32_t i = 0; i < circuit->gates.count; i++) {
        const Gate *gate = &circuit->gates.items[i];
        array_push(&builder->graph->cells, {.kind = gate->kind});
        for (uint32_t pin = gate->first_pin; pin < gate->first_pin + gate->pin_count; pin++)
            if (circuit->pins.items[pin].is_output)
                add_net(builder, (GraphNet){.node = circuit->pins.items[pin].node, .driver = i});
    }
    for (NodeId node = 1; node < circuit->nodes.count; node++)
        for (uint32_t bit = 0; circuit_op(circuit, node) == OP_INPUT && bit < circuit_width(circuit, node);
             bit++)
            add_net(builder, (GraphNet){.node = node, .bit = bit, .driver = NO_CELL, .is_input = true});
}

static void add_readers(Builder *builder) {
    const Circuit *circuit = builder->circuit;
    for (uint32_t i = 0; i < circuit->gates.count; i++) {
        const Gate *gate = &circuit->gates.items[i];
        for (uint32_t pin = gate->first_pin; pin < gate->first_pin + gate->pin_count; pin++)
            if (!circuit->pins.items[pin].is_output)
                connect(builder, i, circuit->pins.items[pin].node, circuit->pins.items[pin].capacitance);
    }
    for (size_t i = 0; i < circuit->ports.count; i++) {
        nets_in(builder,
                circuit->ports.items[i].direction == PORT_OUTPUT ? circuit->ports.items[i].node : NO_NODE,
                &builder->pending);
        for (size_t k = 0; k < builder->pending.count; k++)
            if (builder->pending.items[k] != NO_NET)
                builder->graph->nets.items[builder->pending.items[k]].is_output = true;
    }
    for (size_t i = 0; i < circuit->signals.count; i++) // logic that drives nothing counts too
        nets_in(builder, circuit->signals.items[i].node, &builder->pending);
    for (size_t i = 0; i < builder->operators.count; i++) {
        NodeId node = builder->operators.items[i];
        uint32_t count = op_is_storage(circuit_op(circuit, node))
                             ? STATE_RESET_VALUE
                             : circuit_node(circuit, node)->operand_count;
        for (uint32_t k = 0; k < count; k++)
            connect(builder, (uint32_t)(circuit->gates.count + i), circuit_operand(circuit, node, k), 0);
    }
}

static NetLists lists_of(const Links *links, size_t sources, bool reversed) {
    NetLists lists = {NEW(uint32_t, sources + 2), NEW(uint32_t, links->count)};
    for (size_t i = 0; i < links->count; i++)
        lists.first[(reversed ? links->items[i].to : links->items[i].from) + 2]++;
    for (size_t i = 2; i < sources + 2; i++)
        lists.first[i] += lists.first[i - 1];
    for (size_t i = 0; i < links->count; i++) {
        Link link = links->items[i];
        lists.items[lists.first[(reversed ? link.to : link.from) + 1]++] = reversed ? link.from : link.to;
    }
    return lists;
}

void net_graph_build(NetGraph *graph, const Circuit *circuit) {
    *graph = (NetGraph){.net_of_node = memory_resize(NULL, circuit->nodes.count, sizeof(uint32_t))};
    memset(graph->net_of_node, 0xff, circuit->nodes.count * sizeof(uint32_t));
    Builder builder = {.graph = graph, .circuit = circuit};
    add_sources(&builder);
    add_readers(&builder);
    Links *links = &builder.reads;
    graph->readers = lists_of(links, graph->nets.count, false);
    size_t kept = 0;
    for (size_t i = 0; i < links->count; i++)
        if (graph->nets.items[links->items[i].from].driver != NO_CELL)
            links->items[kept++] = (Link){graph->nets.items[links->items[i].from].driver, links->items[i].to};
    links->count = kept;
    graph->after = lists_of(links, graph->cells.count, false);
    graph->before = lists_of(links, graph->cells.count, true);
    array_free(links);
    array_free(&builder.operators);
    array_free(&builder.pending);
}

void net_graph_free(NetGraph *graph) {
    NetLists lists[] = {graph->readers, graph->before, graph->after};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        free(lists[i].first);
        free(lists[i].items);
    }
    array_free(&graph->nets);
    array_free(&graph->cells);
    free(graph->net_of_node);
}
