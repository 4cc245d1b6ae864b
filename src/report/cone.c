#include "report/cone.h"

#include "base/file.h"
#include "emit/probe.h"
#include "load/design.h"

enum {
    WALK_STEPS = 512,
    LONGEST_CONSTANT = 256,
    DRAWN_MEMBERS = 32,
    LEAST_DRAWN_PAYLOAD = 8,
    DRAWN_HOST_SIGNALS = 12
};

// An operator, a register, a gate with all its outputs, or a signal of the host.
typedef struct {
    NodeId node;
    PartKind kind;
} Element;

typedef struct {
    const Finding *finding;
    const Circuit *circuit;
    const Workspace *workspace;
    Cone *cone;
    const Signal **signal_of; // by node: its outermost name, or NULL
    ARRAY(Element) elements;
    Map element_of; // by element_key()
    EdgeArray edges;
    VertexSet walk;
} Tracer;

static uint64_t element_key(const Tracer *tracer, NodeId node) {
    const Node *info = circuit_node(tracer->circuit, node);
    return info->op == OP_GATE ? map_pair(1, info->data) : node;
}

static uint32_t add_element(Tracer *tracer, NodeId node, PartKind kind) {
    uint32_t element =
        map_intern(&tracer->element_of, element_key(tracer, node), (uint32_t)tracer->elements.count);
    if (element == tracer->elements.count)
        array_push(&tracer->elements, {node, kind});
    return element;
}

static bool is_wiring(Op op) {
    return op == OP_NONE || op == OP_CONSTANT || op == OP_UNKNOWN || op == OP_SLICE || op == OP_CONCAT ||
           op == OP_WIRE;
}

// A chain of one operator without names in between, as a `case` or `a && b && c` gives, is drawn as its last
// link.
static void add_members(Tracer *tracer, const NodeId *nodes, size_t count, PartKind kind) {
    const Circuit *circuit = tracer->circuit;
    VertexSet *inner_links = &tracer->walk;
    vertex_set_clear(inner_links);
    for (size_t i = 0; i < count; i++) {
        const Node *info = circuit_node(circuit, nodes[i]);
        bool can_chain = info->op == OP_MUX || info->op == OP_AND || info->op == OP_OR || info->op == OP_XOR;
        for (uint32_t j = 0; can_chain && j < info->operand_count; j++) {
            NodeId operand = circuit_operand(circuit, nodes[i], j);
            if (circuit_op(circuit, operand) == info->op && !tracer->signal_of[operand])
                vertex_set_add(inner_links, operand);
        }
    }
    for (size_t i = 0; i < count; i++)
        if (!is_wiring(circuit_op(circuit, nodes[i])) && !vertex_set_has(inner_links, nodes[i]))
            add_element(tracer, nodes[i], kind);
}

static bool is_member(const Tracer *tracer, NodeId node) {
    uint32_t element = map_get(&tracer->element_of, element_key(tracer, node));
    return element != MAP_ABSENT && tracer->elements.items[element].kind != PART_HOST;
}

// The host's clocks and resets would only clutter the picture.
static void walk_to_operands(Tracer *tracer, NodeId node) {
    const Node *info = circuit_node(tracer->circuit, node);
    for (uint32_t i = 0; i < info->operand_count && tracer->walk.members.count < WALK_STEPS; i++) {
        NodeId operand = circuit_operand(tracer->circuit, node, i);
        bool is_data =
            !op_is_storage(info->op) || i == STATE_NEXT || (info->op == OP_LATCH && i == STATE_CLOCK);
        if (is_data || is_member(tracer, operand))
            vertex_set_add(&tracer->walk, operand);
    }
}

// Looks through wiring, the insides of a gate and nameless logic of the host.
static void trace_inputs(Tracer *tracer, uint32_t element) {
    vertex_set_clear(&tracer->walk);
    walk_to_operands(tracer, tracer->elements.items[element].node);
    for (size_t i = 0; i < tracer->walk.members.count; i++) {
        NodeId node = tracer->walk.members.items[i];
        Op op = circuit_op(tracer->circuit, node);
        bool is_element = op == OP_GATE || tracer->signal_of[node] || is_member(tracer, node);
        if (is_element && !is_wiring(op))
            array_push(&tracer->edges, {add_element(tracer, node, PART_HOST), element});
        else
            walk_to_operands(tracer, node);
    }
}

static const char *path_text(const Tracer *tracer, uint32_t scope, Name name) {
    Text text = {0};
    circuit_append_path(&text, tracer->circuit, &tracer->workspace->names, scope, name, '/');
    const char *path = arena_string(&tracer->cone->arena, text_string(&text), text.count);
    array_free(&text);
    return path;
}

static const char *operator_label(const Tracer *tracer, NodeId node) {
    static const char *const LABELS[OP_MEMORY_READ + 1] = {
        [OP_INPUT] = "input",
        [OP_BOX] = "black box",
        [OP_NOT] = "not",
        [OP_AND] = "and",
        [OP_OR] = "or",
        [OP_XOR] = "xor",
        [OP_PARITY] = "parity",
        [OP_MUX] = "select",
        [OP_REGISTER] = "register",
        [OP_LATCH] = "latch",
        [OP_EVENT_REGISTER] = "register",
        [OP_MEMORY] = "memory",
        [OP_MEMORY_WRITE] = "write",
        [OP_MEMORY_READ] = "read",
    };
    const Circuit *circuit = tracer->circuit;
    const Node *info = circuit_node(circuit, node);
    Text text = {0};
    const char *word = LABELS[info->op] ? LABELS[info->op] : probe_operator(info->op);
    text_add(&text, word ? word : "undriven");
    NodeId constant = info->op >= OP_AND && info->op <= OP_LESS ? circuit_operand(circuit, node, 1) : NO_NODE;
    if (circuit_is_constant(circuit, constant) && circuit_width(circuit, constant) <= LONGEST_CONSTANT) {
        uint32_t width = circuit_width(circuit, constant);
        text_format(&text, " %u'h", width);
        const uint64_t *bits = circuit_constant_bits(circuit, constant);
        if (bits_saturated(bits, width) < UINT64_MAX)
            text_format(&text, "%llx", (unsigned long long)bits[0]);
        else
            bits_append_hex(&text, bits, width);
    } else if (info->width > 1) {
        text_format(&text, " [%u]", info->width);
    }
    const char *label = arena_string(&tracer->cone->arena, text.items, text.count);
    array_free(&text);
    return label;
}

static Part part_of(const Tracer *tracer, Element element) {
    const Circuit *circuit = tracer->circuit;
    const Node *info = circuit_node(circuit, element.node);
    const Signal *signal = tracer->signal_of[element.node];
    if (info->op == OP_GATE) {
        const Gate *gate = &circuit->gates.items[info->data];
        return (Part){element.kind, gate->kind == GATE_STORAGE,
                      names_text(&tracer->workspace->names, gate->cell),
                      element.kind == PART_HOST && signal ? path_text(tracer, signal->scope, signal->name)
                                                          : path_text(tracer, gate->scope, gate->name),
                      false};
    }
    Part part = {element.kind, op_is_storage(info->op), operator_label(tracer, element.node), "", false};
    size_t count = 0;
    const Origin *origin = circuit_origins(circuit, element.node, &count);
    Position position =
        sources_position(&tracer->workspace->sources,
                         count ? circuit->statements.items[origin->statement].span.begin : NO_LOCATION);
    if (signal)
        part.detail = path_text(tracer, signal->scope, signal->name);
    else if (position.file)
        part.detail =
            arena_format(&tracer->cone->arena, "%s:%u", path_file_name(position.file->name), position.line);
    return part;
}

// All elements, by their distance from where the trigger meets the payload.
static void order_elements(const Tracer *tracer, const Graph *graph, VertexSet *order) {
    for (size_t i = 0; i < tracer->edges.count; i++) {
        Edge edge = tracer->edges.items[i];
        if (tracer->elements.items[edge.from].kind == PART_TRIGGER &&
            tracer->elements.items[edge.to].kind == PART_PAYLOAD)
            vertex_set_add(order, edge.from);
    }
    uint32_t next_start = 0;
    for (size_t i = 0; i < tracer->elements.count; i++) {
        while (i == order->members.count)
            vertex_set_add(order, next_start++);
        uint32_t element = order->members.items[i];
        if (tracer->elements.items[element].kind == PART_HOST)
            continue;
        for (Direction direction = FANIN; direction <= FANOUT; direction++) {
            Neighbours neighbours = graph_neighbours(graph, element, direction);
            for (uint32_t j = 0; j < neighbours.count; j++)
                vertex_set_add(order, neighbours.items[j]);
        }
    }
}

// Makes the parts, and says for each element which one shows it.
static void choose_parts(const Tracer *tracer, const VertexSet *order, uint32_t *part_numbers) {
    static const char *const FOLDED[PART_KINDS] = {"of the trigger", "of the payload", "host signals"};
    Cone *cone = tracer->cone;
    size_t totals[PART_KINDS] = {0};
    for (size_t i = 0; i < tracer->elements.count; i++)
        totals[tracer->elements.items[i].kind]++;
    size_t triggers =
        MIN_OF(totals[PART_TRIGGER], DRAWN_MEMBERS - MIN_OF(totals[PART_PAYLOAD], LEAST_DRAWN_PAYLOAD));
    const size_t most[PART_KINDS] = {triggers, DRAWN_MEMBERS - triggers, DRAWN_HOST_SIGNALS};
    size_t counts[PART_KINDS] = {0};
    uint32_t last_part[PART_KINDS] = {0};
    for (size_t i = 0; i < order->members.count; i++) {
        Element element = tracer->elements.items[order->members.items[i]];
        PartKind kind = element.kind;
        if (++counts[kind] <= most[kind]) {
            last_part[kind] = (uint32_t)cone->parts.count;
            array_push(&cone->parts, part_of(tracer, element));
        }
        if (counts[kind] == most[kind] + 1)
            cone->parts.items[last_part[kind]] =
                (Part){.kind = kind,
                       .is_folded = true,
                       .label = arena_format(&cone->arena, "%zu more", totals[kind] - most[kind] + 1),
                       .detail = FOLDED[kind]};
        part_numbers[order->members.items[i]] = last_part[kind];
    }
}

// Folded parts stand at the picture's edges: wires both into and out of one would show loops that are not
// there.
static bool is_drawn(const Part *from, const Part *to) {
    return !(from->is_folded && from->kind == PART_PAYLOAD) &&
           !(to->is_folded && to->kind == PART_TRIGGER && from->kind != PART_HOST);
}

static void add_wire(Cone *cone, uint32_t from, uint32_t to) {
    for (size_t i = 0; i < cone->wires.count; i++)
        if (cone->wires.items[i].from == from && cone->wires.items[i].to == to)
            return;
    if (from != to)
        array_push(&cone->wires, {from, to});
}

static void add_victims(const Tracer *tracer, const Graph *graph, const uint32_t *part_numbers) {
    const Finding *finding = tracer->finding;
    Cone *cone = tracer->cone;
    uint32_t victims = (uint32_t)cone->parts.count;
    size_t wire_count = cone->wires.count;
    for (uint32_t i = 0; i < tracer->elements.count && finding->victim_count; i++)
        if (tracer->elements.items[i].kind == PART_PAYLOAD && !graph_neighbours(graph, i, FANOUT).count)
            add_wire(cone, part_numbers[i], victims);
    if (cone->wires.count > wire_count)
        array_push(&cone->parts, {PART_HOST, false,
                                  finding->victim_count > 1
                                      ? arena_format(&cone->arena, "%zu victims", finding->victim_count)
                                      : "victim",
                                  finding->victims[0], false});
}

static void fold(const Tracer *tracer) {
    uint32_t count = (uint32_t)tracer->elements.count;
    uint32_t *part_numbers = ARENA_NEW(&tracer->cone->arena, uint32_t, count);
    Graph graph;
    VertexSet order;
    graph_init(&graph, count, tracer->edges.items, tracer->edges.count);
    vertex_set_init(&order, count);
    order_elements(tracer, &graph, &order);
    choose_parts(tracer, &order, part_numbers);
    for (size_t i = 0; i < tracer->edges.count; i++) {
        uint32_t from = part_numbers[tracer->edges.items[i].from];
        uint32_t to = part_numbers[tracer->edges.items[i].to];
        if (is_drawn(&tracer->cone->parts.items[from], &tracer->cone->parts.items[to]))
            add_wire(tracer->cone, from, to);
    }
    add_victims(tracer, &graph, part_numbers);
    vertex_set_free(&order);
    graph_free(&graph);
}

void cone_init(Cone *cone, const Finding *finding) {
    *cone = (Cone){0};
    if (!finding->trigger_node_count && !finding->payload_node_count)
        return;
    const Circuit *circuit = &finding->design->circuit;
    Tracer tracer = {.finding = finding,
                     .circuit = circuit,
                     .workspace = &finding->design->workspace,
                     .cone = cone,
                     .signal_of = NEW(const Signal *, circuit->nodes.count)};
    for (size_t i = 0; i < circuit->signals.count; i++) {
        const Signal *signal = &circuit->signals.items[i];
        if (!tracer.signal_of[signal->node] || signal->scope < tracer.signal_of[signal->node]->scope)
            tracer.signal_of[signal->node] = signal;
    }
    vertex_set_init(&tracer.walk, (uint32_t)circuit->nodes.count);
    add_members(&tracer, finding->trigger_nodes, finding->trigger_node_count, PART_TRIGGER);
    add_members(&tracer, finding->payload_nodes, finding->payload_node_count, PART_PAYLOAD);
    for (uint32_t i = 0; i < tracer.elements.count && tracer.elements.items[i].kind != PART_HOST; i++)
        trace_inputs(&tracer, i);
    fold(&tracer);
    vertex_set_free(&tracer.walk);
    array_free(&tracer.elements);
    array_free(&tracer.edges);
    map_free(&tracer.element_of);
    free((void *)tracer.signal_of);
}

void cone_free(Cone *cone) {
    arena_free(&cone->arena);
    array_free(&cone->parts);
    array_free(&cone->wires);
}
