// Copies the source three ways at once: with the resets free, on and off. Logic that no reset reaches is
// shared by all three. Outputs see the first. A register takes its next value from the last, and keeps what
// it loads during reset as a further operand, so that nothing can hide there.
#include "analysis/running.h"

#include "analysis/resets.h"
#include "circuit/build.h"

typedef enum { RESET_FREE, RESET_ON, RESET_OFF, VIEWS } View;

enum { SHAPE_DEPTH = 4, CLOCK_GATE_DEPTH = 8, MERGE_STEPS = 256 };

typedef struct {
    const Circuit *source;
    Circuit *circuit;
    uint8_t *reset_level;
    bool *is_clock; // an input that clocks something directly, and what is gated from it
    NodeId *copies[VIEWS];
    IndexArray operands;
    EdgeArray links;
} Copier;

static NodeId one_bit_mux(Circuit *circuit, NodeId select, NodeId low, NodeId high) {
    if (circuit_is_constant(circuit, select) || circuit_width(circuit, low) > 1 ||
        circuit_is_constant(circuit, low) == circuit_is_constant(circuit, high))
        return circuit_mux(circuit, select, low, high);
    bool high_is_constant = circuit_is_constant(circuit, high);
    bool forced = circuit_is_ones(circuit, high_is_constant ? high : low);
    NodeId control = high_is_constant == forced ? select : circuit_not(circuit, select);
    return circuit_binary(circuit, forced ? OP_OR : OP_AND, control, high_is_constant ? low : high);
}

// The low bits of a sum or a choice need only the low bits of its operands.
static NodeId low_bits(Circuit *circuit, NodeId id, uint32_t width, unsigned depth) {
    Node node = *circuit_node(circuit, id);
    bool narrows = node.op == OP_ADD || node.op == OP_SUBTRACT || node.op == OP_MUX;
    if (!narrows || !depth || node.width == width)
        return circuit_slice(circuit, id, 0, width);
    NodeId operands[3] = {circuit_operand(circuit, id, 0)};
    for (uint32_t i = node.op == OP_MUX; i < node.operand_count; i++)
        operands[i] = low_bits(circuit, circuit_operand(circuit, id, i), width, depth - 1);
    return circuit_like(circuit, node, operands);
}

static NodeId copy_operator(Copier *copier, NodeId id, View view) {
    Node node = *circuit_node(copier->source, id);
    copier->operands.count = 0;
    for (uint32_t i = 0; i < node.operand_count; i++)
        array_push(&copier->operands, copier->copies[view][circuit_operand(copier->source, id, i)]);
    const NodeId *operands = copier->operands.items;
    Op first = circuit_op(copier->circuit, operands[0]);
    NodeId copy = NO_NODE;
    if (node.op == OP_GATE)
        copy = operands[0];
    else if (node.op == OP_MUX)
        copy = one_bit_mux(copier->circuit, operands[MUX_SELECT], operands[MUX_ZERO], operands[MUX_ONE]);
    else if (node.op == OP_SLICE && !node.data && (first == OP_ADD || first == OP_SUBTRACT))
        copy = low_bits(copier->circuit, operands[0], node.width, 2);
    else
        copy = circuit_like(copier->circuit, node, operands);
    bool is_new = true;
    for (uint32_t i = 0; i < node.operand_count; i++)
        is_new &= operands[i] != copy;
    if (is_new)
        array_push(&copier->links, {id, copy});
    return copy;
}

static NodeId copy_leaf(Copier *copier, NodeId id) {
    Node node = *circuit_node(copier->source, id);
    if (node.op == OP_CONSTANT)
        return circuit_constant(copier->circuit, circuit_constant_bits(copier->source, id), node.width);
    Op op = op_is_storage(node.op) ? OP_REGISTER : node.op;
    NodeId copy = circuit_fresh(copier->circuit, op, node.width, node.data, NULL, node.operand_count);
    array_push(&copier->links, {id, copy});
    return copy;
}

static void copy_node(Copier *copier, NodeId id) {
    Node node = *circuit_node(copier->source, id);
    bool is_operator = op_is_pure(node.op) || node.op == OP_GATE;
    NodeId copy = copier->copies[RESET_FREE][id] =
        is_operator ? copy_operator(copier, id, RESET_FREE) : copy_leaf(copier, id);
    for (View view = RESET_ON; view < VIEWS; view++) {
        bool differs = false;
        for (uint32_t i = 0; is_operator && i < node.operand_count; i++) {
            NodeId operand = circuit_operand(copier->source, id, i);
            differs |= copier->copies[view][operand] != copier->copies[RESET_FREE][operand];
        }
        if (copier->reset_level[id])
            copier->copies[view][id] = circuit_number(
                copier->circuit, (copier->reset_level[id] == RESET_HIGH) == (view == RESET_ON), 1);
        else
            copier->copies[view][id] = differs ? copy_operator(copier, id, view) : copy;
    }
}

static bool *find_clocks(const Circuit *source) {
    bool *is_clock = NEW(bool, source->nodes.count);
    for (NodeId id = 1; id < source->nodes.count; id++) {
        Op op = circuit_op(source, id);
        NodeId clock =
            op == OP_REGISTER || op == OP_MEMORY_WRITE ? circuit_operand(source, id, STATE_CLOCK) : NO_NODE;
        clock = circuit_op(source, clock) == OP_NOT ? circuit_operand(source, clock, 0) : clock;
        NodeId whole = circuit_op(source, clock) == OP_SLICE ? circuit_operand(source, clock, 0) : clock;
        is_clock[clock] |= circuit_op(source, whole) == OP_INPUT || circuit_op(source, whole) == OP_BOX;
    }
    for (NodeId id = 1; id < source->nodes.count; id++) {
        Node node = *circuit_node(source, id);
        bool gates = node.op == OP_NOT || node.op == OP_AND || node.op == OP_OR || node.op == OP_MUX ||
                     node.op == OP_GATE;
        for (uint32_t i = node.op == OP_MUX; gates && node.width == 1 && i < node.operand_count; i++)
            is_clock[id] |= is_clock[circuit_operand(source, id, i)];
    }
    return is_clock;
}

// The condition under which a clock, or a latch's enable, is let through.
static NodeId enable_of(Copier *copier, NodeId clock, View view, unsigned depth) {
    Circuit *circuit = copier->circuit;
    Node node = *circuit_node(copier->source, clock);
    if (clock && !copier->is_clock[clock])
        return copier->copies[view][clock];
    NodeId enable = circuit_number(circuit, 1, 1);
    bool gates = node.op == OP_NOT || node.op == OP_GATE || node.op == OP_AND || node.op == OP_OR;
    for (uint32_t i = 0; gates && depth && i < node.operand_count; i++) {
        NodeId operand = circuit_operand(copier->source, clock, i);
        NodeId part = enable_of(copier, operand, view, depth - 1);
        bool inverts = node.op == OP_OR && !copier->is_clock[operand];
        enable = circuit_binary(circuit, OP_AND, enable, inverts ? circuit_not(circuit, part) : part);
    }
    return enable;
}

typedef struct {
    Copier *copier;
    View view;
    NodeId self;
    unsigned steps_left;
} Merge;

// A level-sensitive block comes as two trees over the same conditions: whether it writes, and what. This
// makes them one tree, with the old value at the leaves where nothing is written.
static NodeId merge_trees(Merge *merge, NodeId written, NodeId value) {
    const Circuit *source = merge->copier->source;
    const NodeId *copies = merge->copier->copies[merge->view];
    if (circuit_op(source, written) != OP_MUX || merge->copier->is_clock[written] || !merge->steps_left)
        return one_bit_mux(merge->copier->circuit,
                           enable_of(merge->copier, written, merge->view, CLOCK_GATE_DEPTH), merge->self,
                           copies[value]);
    merge->steps_left--;
    NodeId select = circuit_operand(source, written, MUX_SELECT);
    bool is_parallel =
        circuit_op(source, value) == OP_MUX && circuit_operand(source, value, MUX_SELECT) == select;
    NodeId arms[MUX_ONE + 1];
    for (MuxOperand arm = MUX_ZERO; arm <= MUX_ONE; arm++)
        arms[arm] = merge_trees(merge, circuit_operand(source, written, arm),
                                is_parallel ? circuit_operand(source, value, arm) : value);
    return one_bit_mux(merge->copier->circuit, copies[select], arms[MUX_ZERO], arms[MUX_ONE]);
}

static NodeId next_value(Copier *copier, NodeId id, View view) {
    const Circuit *source = copier->source;
    const NodeId *operands = circuit_operands(source, id);
    const NodeId *copies = copier->copies[view];
    size_t known = copier->circuit->nodes.count;
    Merge merge = {copier, view, copier->copies[RESET_FREE][id], MERGE_STEPS};
    NodeId value = operands[STATE_NEXT] ? operands[STATE_NEXT] : id;
    NodeId written = circuit_op(source, id) == OP_EVENT_REGISTER ? NO_NODE : operands[STATE_CLOCK];
    if (!written && circuit_op(source, value) == OP_MUX && circuit_operand(source, value, MUX_ZERO) == id) {
        written = circuit_operand(source, value, MUX_SELECT);
        value = circuit_operand(source, value, MUX_ONE);
    }
    NodeId next = merge_trees(&merge, written, value);
    if (operands[STATE_RESET])
        next = one_bit_mux(copier->circuit, copies[operands[STATE_RESET]], next,
                           copies[operands[STATE_RESET_VALUE]]);
    for (; known < copier->circuit->nodes.count; known++)
        array_push(&copier->links, {id, (NodeId)known});
    return next;
}

// Reset may also leave some bits of a register as they are.
static bool loads_data(const Circuit *circuit, NodeId in_reset, NodeId self) {
    bool is_joined = circuit_op(circuit, in_reset) == OP_CONCAT;
    for (uint32_t i = 0; i < (is_joined ? circuit_node(circuit, in_reset)->operand_count : 1); i++) {
        NodeId part = is_joined ? circuit_operand(circuit, in_reset, i) : in_reset;
        part = circuit_op(circuit, part) == OP_SLICE ? circuit_operand(circuit, part, 0) : part;
        if (part != self && !circuit_is_constant(circuit, part))
            return true;
    }
    return false;
}

static void connect_register(Copier *copier, NodeId id) {
    Circuit *circuit = copier->circuit;
    NodeId self = copier->copies[RESET_FREE][id];
    NodeId next = next_value(copier, id, RESET_OFF);
    NodeId in_reset = next_value(copier, id, RESET_ON);
    NodeId start = copier->copies[RESET_FREE][circuit_operand(copier->source, id, STATE_INITIAL)];
    if (circuit_is_constant(circuit, in_reset))
        start = in_reset;
    else if (!circuit_is_constant(circuit, start))
        start = circuit_filled(circuit, false, circuit_width(circuit, self));
    circuit_set_operand(circuit, self, STATE_NEXT, next);
    circuit_set_operand(circuit, self, STATE_INITIAL, start);
    if (in_reset != next && loads_data(circuit, in_reset, self))
        circuit_set_operand(circuit, self, STATE_RESET_VALUE, in_reset);
}

static void connect(Copier *copier, NodeId id) {
    Node node = *circuit_node(copier->source, id);
    if (op_is_storage(node.op)) {
        connect_register(copier, id);
        return;
    }
    for (uint32_t i = 0; !op_is_pure(node.op) && node.op != OP_GATE && i < node.operand_count; i++) {
        NodeId operand = circuit_operand(copier->source, id, i);
        bool is_clock = node.op == OP_MEMORY_WRITE && i == WRITE_CLOCK;
        NodeId copy = is_clock ? enable_of(copier, operand, RESET_FREE, CLOCK_GATE_DEPTH)
                               : copier->copies[RESET_FREE][operand];
        circuit_set_operand(copier->circuit, copier->copies[RESET_FREE][id], i, copy);
    }
}

static void build_graph(Running *running) {
    const Circuit *circuit = &running->circuit;
    uint32_t count = (uint32_t)circuit->nodes.count;
    bool *is_used = NEW(bool, count);
    IndexArray work = {0};
    for (NodeId id = 1; id < count; id++) {
        Op op = circuit_op(circuit, id);
        running->is_sink[id] = (running->is_sink[id] && op != OP_CONSTANT) || op == OP_BOX;
        running->register_bits += op == OP_REGISTER ? circuit_width(circuit, id) : 0;
        is_used[id] = running->is_sink[id] || op == OP_REGISTER || op == OP_MEMORY;
        if (is_used[id])
            array_push(&work, id);
    }
    EdgeArray edges = {0};
    while (work.count) {
        NodeId id = array_pop(&work);
        for (uint32_t i = 0; i < circuit_node(circuit, id)->operand_count; i++) {
            NodeId operand = circuit_operand(circuit, id, i);
            if (!operand || circuit_is_constant(circuit, operand))
                continue;
            array_push(&edges, {operand, id});
            if (!is_used[operand])
                array_push(&work, operand);
            is_used[operand] = true;
        }
    }
    graph_init(&running->graph, count, edges.items, edges.count);
    array_free(&edges);
    array_free(&work);
    free(is_used);
}

// `order` holds the observed nodes, each after the next one on its way.
static void number_ways(Running *running, const IndexArray *order) {
    WayRange *ways = running->ways = NEW(WayRange, running->graph.count);
    for (size_t at = order->count; at--;)
        ways[running->towards_sink[order->items[at]]].count += ++ways[order->items[at]].count;
    uint32_t *next_free = NEW(uint32_t, running->graph.count);
    for (size_t at = 0; at < order->count; at++) {
        NodeId id = order->items[at];
        ways[id].first = next_free[running->towards_sink[id]];
        next_free[running->towards_sink[id]] += ways[id].count;
        next_free[id] = ways[id].first + 1;
    }
    free(next_free);
}

static void count_hops(Running *running) {
    IndexArray queue = {0};
    running->hops = NEW(uint32_t, running->graph.count);
    running->towards_sink = NEW(NodeId, running->graph.count);
    for (NodeId id = 0; id < running->graph.count; id++) {
        running->hops[id] = running->is_sink[id] ? 0 : UNOBSERVED;
        if (running->is_sink[id])
            array_push(&queue, id);
    }
    for (size_t at = 0; at < queue.count; at++) {
        NodeId id = queue.items[at];
        Neighbours sources = graph_neighbours(&running->graph, id, FANIN);
        for (uint32_t i = 0; i < sources.count; i++) {
            if (running->hops[sources.items[i]] == UNOBSERVED) {
                running->hops[sources.items[i]] = running->hops[id] + 1;
                running->towards_sink[sources.items[i]] = id;
                array_push(&queue, sources.items[i]);
            }
        }
    }
    number_ways(running, &queue);
    array_free(&queue);
}

static uint64_t deeper_shape(const Circuit *circuit, NodeId id, const uint64_t *shapes) {
    Node node = *circuit_node(circuit, id);
    uint64_t hash = hash_mix(node.op, map_pair(node.width, node.op == OP_SLICE ? node.data : 0));
    if (node.op == OP_CONSTANT)
        return hash_mix(
            hash, hash_bytes(circuit_constant_bits(circuit, id), bits_words(node.width) * sizeof(uint64_t)));
    bool is_unordered = op_is_commutative(node.op) || node.op == OP_BOX || node.op == OP_MEMORY;
    for (uint32_t i = 0; i < node.operand_count; i++) {
        NodeId operand = circuit_operand(circuit, id, i);
        // Where a loop is cut depends on the order of statements.
        operand = circuit_op(circuit, operand) == OP_WIRE ? circuit_operand(circuit, operand, 0) : operand;
        hash += hash_mix(shapes[operand], is_unordered ? 0 : i);
    }
    return hash;
}

static void hash_shapes(Running *running) {
    uint64_t *earlier = NEW(uint64_t, running->graph.count);
    running->shape = NEW(uint64_t, running->graph.count);
    for (unsigned round = 0; round < SHAPE_DEPTH; round++) {
        uint64_t *later = earlier;
        earlier = running->shape;
        running->shape = later;
        for (NodeId id = 1; id < running->graph.count; id++)
            later[id] = deeper_shape(&running->circuit, id, earlier);
    }
    free(earlier);
}

void running_init(Running *running, const Circuit *source) {
    *running = (Running){.source = source};
    circuit_init(&running->circuit, source->module);
    Copier copier = {source, &running->circuit, resets_find(source), find_clocks(source), {0}, {0}, {0}};
    for (View view = 0; view < VIEWS; view++)
        copier.copies[view] = NEW(NodeId, source->nodes.count);
    for (NodeId id = 1; id < source->nodes.count; id++)
        copy_node(&copier, id);
    for (NodeId id = 1; id < source->nodes.count; id++)
        connect(&copier, id);

    size_t count = running->circuit.nodes.count;
    running->seen_outside = copier.copies[RESET_FREE];
    running->seen_by_storage = copier.copies[RESET_OFF];
    running->is_sink = NEW(bool, count);
    for (size_t i = 0; i < source->ports.count; i++)
        if (source->ports.items[i].direction == PORT_OUTPUT && source->ports.items[i].node)
            running->is_sink[running->seen_outside[source->ports.items[i].node]] = true;
    graph_init(&running->links, (uint32_t)MAX_OF(count, source->nodes.count), copier.links.items,
               copier.links.count);
    build_graph(running);
    count_hops(running);
    hash_shapes(running);

    free(copier.copies[RESET_ON]);
    free(copier.reset_level);
    free(copier.is_clock);
    array_free(&copier.operands);
    array_free(&copier.links);
}

void running_free(Running *running) {
    circuit_free(&running->circuit);
    graph_free(&running->graph);
    graph_free(&running->links);
    free(running->seen_outside);
    free(running->seen_by_storage);
    free(running->is_sink);
    free(running->hops);
    free(running->ways);
    free(running->towards_sink);

    free(running->shape);
}

NodeId running_base(const Running *running, NodeId id) {
    const Circuit *circuit = &running->circuit;
    for (;; id = circuit_operand(circuit, id, 0)) {
        Node node = *circuit_node(circuit, id);
        bool extends = node.op == OP_CONCAT && node.operand_count == 2 &&
                       circuit_is_zero(circuit, circuit_operand(circuit, id, 1));
        if (node.op != OP_SLICE && node.op != OP_NOT && !extends)
            return id;
    }
}
