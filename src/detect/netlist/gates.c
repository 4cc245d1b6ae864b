// Most gates compute a vertex. The others follow their readers: an inverter is the Trojan's if only the
// Trojan reads it.
#include "detect/netlist/gates.h"

uint32_t gate_driving(const Circuit *circuit, NodeId node) {
    if (circuit_op(circuit, node) == OP_WIRE)
        node = circuit_operand(circuit, node, 0);
    return circuit_op(circuit, node) == OP_GATE ? circuit_node(circuit, node)->data : NO_VERTEX;
}

static uint32_t node_of(const Logic *logic, const Pin *pin) {
    return pin->node ? literal_node(*logic_bits(logic, pin->node)) : 0;
}

// The node that the gate adds to the skeleton, or 0.
static uint32_t computed_node(const GateMap *map, const Gate *gate) {
    const Pin *pins = map->logic->circuit->pins.items + gate->first_pin;
    for (uint32_t i = 0; i < gate->pin_count && gate->kind != GATE_BUFFER; i++) {
        uint32_t node = node_of(map->logic, &pins[i]);
        bool is_new = pins[i].is_output && map->skeleton->vertex_of[node] != NO_VERTEX;
        for (uint32_t j = 0; j < gate->pin_count && is_new && gate->kind != GATE_STORAGE; j++)
            is_new = pins[j].is_output || node_of(map->logic, &pins[j]) != node;
        if (is_new)
            return node;
    }
    return 0;
}

static void mark_ports(GateMap *map) {
    const Circuit *circuit = map->logic->circuit;
    for (size_t i = 0; i < circuit->ports.count; i++) {
        const NodeId *parts = &circuit->ports.items[i].node;
        bool is_bus = circuit_op(circuit, *parts) == OP_CONCAT;
        uint32_t count = is_bus ? circuit_node(circuit, *parts)->operand_count : 1;
        parts = is_bus ? circuit_operands(circuit, *parts) : parts;
        for (uint32_t part = 0; part < count; part++)
            if (gate_driving(circuit, parts[part]) != NO_VERTEX)
                map->drives_port[gate_driving(circuit, parts[part])] = true;
    }
}

// Where a vertex ends inside a cell, its last gates are those that no other of its gates reads.
static void find_last_gates(GateMap *map, uint32_t vertex) {
    for (uint32_t gate = map->first_of_vertex[vertex]; gate != NO_VERTEX; gate = map->next_of_vertex[gate])
        if (!map->is_inner[gate])
            return;
    for (uint32_t gate = map->first_of_vertex[vertex]; gate != NO_VERTEX; gate = map->next_of_vertex[gate]) {
        Neighbours readers = graph_neighbours(&map->wiring, gate, FANOUT);
        map->is_inner[gate] = false;
        for (uint32_t i = 0; i < readers.count; i++)
            map->is_inner[gate] |= map->vertex_of[readers.items[i]] == vertex;
    }
}

void gate_map_init(GateMap *map, const Logic *logic, const Skeleton *skeleton) {
    const Circuit *circuit = logic->circuit;
    uint32_t count = (uint32_t)circuit->gates.count;
    *map = (GateMap){.logic = logic,
                     .skeleton = skeleton,
                     .vertex_of = NEW(uint32_t, count),
                     .first_of_vertex = NEW(uint32_t, skeleton->count),
                     .next_of_vertex = NEW(uint32_t, count),
                     .is_inner = NEW(bool, count),
                     .drives_port = NEW(bool, count)};
    memset(map->first_of_vertex, 0xFF, skeleton->count * sizeof(uint32_t));
    EdgeArray edges = {0};
    for (uint32_t gate = 0; gate < count; gate++) {
        const Gate *record = &circuit->gates.items[gate];
        for (uint32_t i = 0; i < record->pin_count; i++) {
            const Pin *pin = &circuit->pins.items[record->first_pin + i];
            if (!pin->is_output && gate_driving(circuit, pin->node) != NO_VERTEX)
                array_push(&edges, (Edge){gate_driving(circuit, pin->node), gate});
        }
        uint32_t node = computed_node(map, record), vertex = map->vertex_of[gate] = skeleton->vertex_of[node];
        if (vertex != NO_VERTEX) {
            map->is_inner[gate] = node != literal_node(skeleton->vertices[vertex].literal);
            map->next_of_vertex[gate] = map->first_of_vertex[vertex];
            map->first_of_vertex[vertex] = gate;
        }
    }
    graph_init(&map->wiring, count, edges.items, edges.count);
    array_free(&edges);
    mark_ports(map);
    for (uint32_t vertex = 0; vertex < skeleton->count; vertex++)
        find_last_gates(map, vertex);
}

void gate_map_free(GateMap *map) {
    graph_free(&map->wiring);
    free(map->vertex_of);
    free(map->first_of_vertex);
    free(map->next_of_vertex);
    free(map->is_inner);
    free(map->drives_port);
}

static GateKind kind_of(const GateMap *map, uint32_t gate) {
    return map->logic->circuit->gates.items[gate].kind;
}

bool gate_serves_only(const GateMap *map, uint32_t gate, const VertexSet *gates) {
    Neighbours readers = graph_neighbours(&map->wiring, gate, FANOUT);
    for (uint32_t i = 0; i < readers.count; i++)
        if (!vertex_set_has(gates, readers.items[i]))
            return false;
    return !map->drives_port[gate];
}

// Adds the gates that only the set reads: those without a vertex of their own, and in a cone, any.
static void add_followers(const GateMap *map, VertexSet *gates, bool is_cone) {
    for (size_t next = 0; next < gates->members.count; next++) {
        Neighbours drivers = graph_neighbours(&map->wiring, gates->members.items[next], FANIN);
        for (uint32_t i = 0; i < drivers.count; i++) {
            uint32_t gate = drivers.items[i];
            bool follows = map->vertex_of[gate] == NO_VERTEX || map->is_inner[gate] ||
                           (is_cone && kind_of(map, gate) != GATE_STORAGE);
            if (follows && !vertex_set_has(gates, gate) && gate_serves_only(map, gate, gates))
                vertex_set_add(gates, gate);
        }
    }
}

// The trigger reaches its payload through gates without a vertex, which are added as they are passed.
static void add_payload(const GateMap *map, const NetlistFacts *facts, const Regions *regions,
                        const Region *region, VertexSet *gates) {
    size_t cone_size = gates->members.count;
    bool is_narrow = region->features[REGION_readers] <= MOST_PAYLOADS;
    for (size_t next = 0; next < gates->members.count; next++) {
        uint32_t carrier = gates->members.items[next];
        if (next >= cone_size && map->vertex_of[carrier] != NO_VERTEX)
            continue;
        Neighbours readers = graph_neighbours(&map->wiring, carrier, FANOUT);
        for (uint32_t i = 0; i < readers.count; i++) {
            uint32_t vertex = map->vertex_of[readers.items[i]];
            if (vertex == NO_VERTEX ? is_narrow || next < cone_size
                                    : region_has_payload(regions, facts, region, vertex))
                vertex_set_add(gates, readers.items[i]);
        }
    }
}

size_t gate_map_region(const GateMap *map, const NetlistFacts *facts, const Regions *regions,
                       const Region *region, VertexSet *gates) {
    Neighbours members = region_members(regions, region);
    bool is_cone = region->root != NO_VERTEX;
    // A cone may hold what the host's gates still need, such as the inside of its XOR, so its gates are found
    // from its root and its flip-flops backwards.
    bool is_exclusive = is_cone && !region->features[REGION_dead_share] && !region->features[REGION_loops] &&
                        map->first_of_vertex[region->root] != NO_VERTEX;
    for (uint32_t i = 0; i < members.count; i++) {
        uint32_t vertex = members.items[i];
        if (is_exclusive && vertex != region->root && vertex_is_gate(&map->skeleton->vertices[vertex]))
            continue;
        for (uint32_t gate = map->first_of_vertex[vertex]; gate != NO_VERTEX;
             gate = map->next_of_vertex[gate])
            if (!map->is_inner[gate])
                vertex_set_add(gates, gate);
    }
    add_followers(map, gates, is_exclusive);
    size_t first_payload = gates->members.count;
    if (is_cone)
        add_payload(map, facts, regions, region, gates);
    return first_payload;
}

bool *gate_map_labels(const GateMap *map, const bool *is_labelled) {
    const Skeleton *skeleton = map->skeleton;
    bool *labels = NEW(bool, skeleton->count);
    for (uint32_t vertex = 0; vertex < skeleton->count; vertex++)
        for (uint32_t gate = map->first_of_vertex[vertex]; gate != NO_VERTEX;
             gate = map->next_of_vertex[gate])
            labels[vertex] |= is_labelled[gate];
    // A vertex inside a cell, or the cut in a loop, goes with its reader.
    for (uint32_t vertex = skeleton->count; vertex-- > 0;) {
        Neighbours readers = skeleton_readers(skeleton, vertex);
        if (map->first_of_vertex[vertex] != NO_VERTEX || vertex_is_source(&skeleton->vertices[vertex]))
            continue;
        labels[vertex] = readers.count;
        for (uint32_t i = 0; i < readers.count; i++)
            labels[vertex] &= labels[readers.items[i]];
    }
    return labels;
}
