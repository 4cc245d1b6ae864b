// The trigger of a region is its last rare signal; the gates up to it are the trigger's, and the rest the
// payload's. A region without a rare signal is always on.
#include "detect/netlist/finding.h"

#include "analysis/rarity.h"

enum { NAMES_SHOWN = 3 };
static const float ROOT_RARITY = 2.5F, INNER_RARITY = 6;

// Of the signals that hold a node, the outermost and then the first by name, whatever the order of the
// source.
static void offer_signal(NetlistFindings *maker, NodeId node, uint32_t index) {
    const Signal *signals = maker->map.logic->circuit->signals.items;
    const Names *names = &maker->workspace->names;
    uint32_t held = map_intern(&maker->signals, node, index);
    if (held == index)
        return;
    int order = COMPARE(signals[index].scope != 0, signals[held].scope != 0);
    if (order ? order < 0
              : strcmp(names_text(names, signals[index].name), names_text(names, signals[held].name)) < 0)
        map_put(&maker->signals, node, index);
}

void netlist_findings_init(NetlistFindings *maker, const Inspection *inspection, const NetlistFacts *facts,
                           const Regions *regions) {
    const Circuit *circuit = &inspection->design->circuit;
    *maker = (NetlistFindings){.workspace = &inspection->design->workspace,
                               .controls = &inspection->controls,
                               .facts = facts,
                               .regions = regions,
                               .arena = &inspection->result->arena};
    gate_map_init(&maker->map, &inspection->logic, &facts->skeleton);
    vertex_set_init(&maker->gates, (uint32_t)circuit->gates.count);
    vertex_set_init(&maker->vertices, facts->skeleton.count);
    map_reserve(&maker->signals, circuit->signals.count);
    for (uint32_t i = 0; i < circuit->signals.count; i++) {
        NodeId node = circuit->signals.items[i].node;
        offer_signal(maker, node, i);
        for (uint32_t part = 0;
             circuit_op(circuit, node) == OP_CONCAT && part < circuit_node(circuit, node)->operand_count;
             part++)
            offer_signal(maker, circuit_operand(circuit, node, part), i);
    }
}

void netlist_findings_free(NetlistFindings *maker) {
    gate_map_free(&maker->map);
    map_free(&maker->signals);
    vertex_set_free(&maker->gates);
    vertex_set_free(&maker->vertices);
}

static const char *path_of(NetlistFindings *maker, uint32_t scope, Name name, const char *suffix) {
    Text text = {0};
    circuit_append_path(&text, maker->map.logic->circuit, &maker->workspace->names, scope, name, '/');
    text_add(&text, suffix);
    const char *path = arena_string(maker->arena, text_string(&text), text.count);
    array_free(&text);
    return path;
}

static const char *gate_name(NetlistFindings *maker, uint32_t gate) {
    const Gate *record = &maker->map.logic->circuit->gates.items[gate];
    return path_of(maker, record->scope, record->name, "");
}

// The name of a one-bit node, or NULL.
static const char *net_name(NetlistFindings *maker, NodeId node) {
    const Circuit *circuit = maker->map.logic->circuit;
    uint32_t index = map_get(&maker->signals, node), bit = 0;
    if (index == MAP_ABSENT && circuit_op(circuit, node) == OP_SLICE) {
        bit = circuit_node(circuit, node)->data;
        node = circuit_operand(circuit, node, 0);
        index = map_get(&maker->signals, node);
    }
    if (index == MAP_ABSENT)
        return NULL;
    const Signal *signal = &circuit->signals.items[index];
    for (uint32_t part = 0; signal->node != node && circuit_operand(circuit, signal->node, part) != node;
         part++)
        bit += circuit_width(circuit, circuit_operand(circuit, signal->node, part));
    if (circuit_width(circuit, signal->node) == 1)
        return path_of(maker, signal->scope, signal->name, "");
    long long position = signal->right + (signal->left >= signal->right ? 1LL : -1LL) * bit;
    return path_of(maker, signal->scope, signal->name, arena_format(maker->arena, "[%lld]", position));
}

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

// Takes the nodes, and gives their names in order.
static const char **names_of(NetlistFindings *maker, IndexArray *nodes, size_t *count) {
    indices_sort_unique(nodes);
    const char **names = ARENA_NEW(maker->arena, const char *, nodes->count);
    for (size_t i = 0; i < nodes->count; i++)
        if ((names[*count] = net_name(maker, nodes->items[i])))
            ++*count;
    qsort((void *)names, *count, sizeof *names, compare_strings);
    array_free(nodes);
    return names;
}

static float rarity_of(const NetlistFacts *facts, uint32_t vertex, bool *value) {
    const VertexFacts *own = &facts->vertices[vertex];
    const float *rarity = rarer(own->scan_rarity) > ROOT_RARITY ? own->scan_rarity : own->run_rarity;
    *value = rarity[1] > rarity[0];
    // A value that a run from reset never seems to reach may still be reached through the scan chain.
    return own->run_rarity[*value] < RARITY_NEVER ? own->run_rarity[*value] : own->scan_rarity[*value];
}

// NO_VERTEX if there is none.
static uint32_t choose_trigger(const NetlistFindings *maker, const Region *region) {
    const NetlistFacts *facts = maker->facts;
    bool value;
    if (region->root != NO_VERTEX && !region->features[REGION_dead_share] &&
        rarity_of(facts, region->root, &value) >= ROOT_RARITY)
        return region->root;
    uint32_t best = NO_VERTEX;
    // Among thousands of gates, some are rare by chance.
    float most = fmaxf(INNER_RARITY, 2 * log2f(region->features[REGION_size]) - INNER_RARITY);
    Neighbours members = region_members(maker->regions, region);
    for (uint32_t i = 0; i < members.count; i++) {
        uint32_t vertex = members.items[i];
        // An AND that selects for several gates is likelier the trigger than a rarer term after it.
        float rarity = fminf(rarity_of(facts, vertex, &value), facts->vertices[vertex].joint_rarity);
        rarity *= skeleton_readers(&facts->skeleton, vertex).count > 1 ? 1.5F : 1;
        if (rarity > most && facts->vertices[vertex].activity < 0.05F) {
            most = rarity;
            best = vertex;
        }
    }
    return best;
}

// Any bit of the circuit that carries the vertex: a gate's output where there is one.
static void set_condition(NetlistFindings *maker, Finding *finding, uint32_t trigger) {
    const Logic *logic = maker->map.logic;
    bool value;
    finding->rarity = rarity_of(maker->facts, trigger, &value);
    Literal active = literal_when(maker->facts->skeleton.vertices[trigger].literal, value);
    for (NodeId node = 1; node < logic->circuit->nodes.count; node++) {
        Op op = circuit_op(logic->circuit, node);
        if (circuit_width(logic->circuit, node) != 1 || op == OP_MEMORY || op == OP_MEMORY_WRITE ||
            literal_node(*logic_bits(logic, node)) != literal_node(active))
            continue;
        Condition condition = {node, 0, *logic_bits(logic, node) == active};
        finding->trigger = arena_copy(maker->arena, &condition, 1, sizeof condition);
        finding->trigger_count = 1;
        if (op == OP_GATE)
            break;
    }
}

// Leaves in `vertices` the region's members that the trigger depends on.
static void mark_trigger_side(NetlistFindings *maker, const Region *region, uint32_t trigger) {
    VertexSet *vertices = &maker->vertices;
    Map is_member = {0};
    Neighbours members = region_members(maker->regions, region);
    for (uint32_t i = 0; i < members.count; i++)
        map_put(&is_member, members.items[i], 0);
    vertex_set_clear(vertices);
    if (trigger != NO_VERTEX)
        vertex_set_add(vertices, trigger);
    for (size_t next = 0; next < vertices->members.count; next++) {
        Neighbours fanins = skeleton_fanins(&maker->facts->skeleton, vertices->members.items[next]);
        for (uint32_t i = 0; i < fanins.count; i++)
            if (map_get(&is_member, fanins.items[i]) != MAP_ABSENT)
                vertex_set_add(vertices, fanins.items[i]);
    }
    map_free(&is_member);
}

typedef struct {
    ARRAY(MarkedSpan) spans;
    IndexArray nodes[2]; // by role
    IndexArray taken[2]; // from the host, by the role of the reader
    IndexArray given;
} Parts;

// A gate without a vertex has the role of its first reader, which was listed before it.
static Role role_of(const NetlistFindings *maker, uint32_t gate, const Role *roles) {
    uint32_t vertex = maker->map.vertex_of[gate];
    if (vertex != NO_VERTEX)
        return vertex_set_has(&maker->vertices, vertex) ? ROLE_TRIGGER : ROLE_PAYLOAD;
    Neighbours readers = graph_neighbours(&maker->map.wiring, gate, FANOUT);
    for (uint32_t i = 0; i < readers.count; i++)
        if (vertex_set_has(&maker->gates, readers.items[i]) &&
            maker->gates.positions[readers.items[i]] < maker->gates.positions[gate])
            return roles[maker->gates.positions[readers.items[i]]];
    return ROLE_PAYLOAD;
}

static bool is_data(const NetlistFindings *maker, NodeId node) {
    uint32_t source = literal_node(*logic_bits(maker->map.logic, node));
    return source && controls_role(maker->controls, maker->map.logic, source) == INPUT_DATA;
}

static void add_gate(const NetlistFindings *maker, uint32_t gate, Role role, Parts *parts) {
    const Circuit *circuit = maker->map.logic->circuit;
    const Gate *record = &circuit->gates.items[gate];
    array_push(&parts->spans, (MarkedSpan){.role = role, .span = record->span});
    for (uint32_t i = 0; i < record->pin_count; i++) {
        const Pin *pin = &circuit->pins.items[record->first_pin + i];
        uint32_t driver = gate_driving(circuit, pin->node);
        if (pin->is_output) {
            array_push(&parts->nodes[role], pin->node);
            if (!gate_serves_only(&maker->map, gate, &maker->gates))
                array_push(&parts->given, pin->node);
        } else if (pin->node && (driver == NO_VERTEX || !vertex_set_has(&maker->gates, driver)) &&
                   is_data(maker, pin->node)) {
            array_push(&parts->taken[role], pin->node);
        }
    }
}

// For a netlist written as `assign` statements, which has no gates to name.
static void add_statements(NetlistFindings *maker, const Region *region, Parts *parts) {
    const Logic *logic = maker->map.logic;
    const Circuit *circuit = logic->circuit;
    size_t trigger_side = maker->vertices.members.count;
    Neighbours members = region_members(maker->regions, region);
    for (uint32_t i = 0; i < members.count; i++)
        vertex_set_add(&maker->vertices, members.items[i]);
    Neighbours readers = region_root_readers(maker->facts, region);
    for (uint32_t i = 0; i < readers.count; i++)
        if (region_has_payload(maker->regions, maker->facts, region, readers.items[i]))
            vertex_set_add(&maker->vertices, readers.items[i]);
    for (size_t i = 0; i < circuit->origins.count; i++) {
        Origin origin = circuit->origins.items[i];
        if (circuit_width(circuit, origin.node) != 1 || !(op_is_pure(circuit_op(circuit, origin.node)) ||
                                                          op_is_storage(circuit_op(circuit, origin.node))))
            continue;
        uint32_t vertex = maker->facts->skeleton.vertex_of[literal_node(*logic_bits(logic, origin.node))];
        if (vertex == NO_VERTEX || !vertex_set_has(&maker->vertices, vertex))
            continue;
        Role role = maker->vertices.positions[vertex] < trigger_side ? ROLE_TRIGGER : ROLE_PAYLOAD;
        array_push(&parts->spans,
                   (MarkedSpan){.role = role, .span = circuit->statements.items[origin.statement].span});
        array_push(&parts->nodes[role], origin.node);
    }
}

static void add_gates(NetlistFindings *maker, const Region *region, Finding *finding, Parts *parts) {
    vertex_set_clear(&maker->gates);
    size_t first_payload = gate_map_region(&maker->map, maker->facts, maker->regions, region, &maker->gates);
    const IndexArray *gates = &maker->gates.members;
    Role *roles = NEW(Role, gates->count);
    finding->gate_names = ARENA_NEW(maker->arena, const char *, gates->count);
    finding->gate_count = gates->count;
    for (size_t i = 0; i < gates->count; i++) {
        roles[i] = i < first_payload ? role_of(maker, gates->items[i], roles) : ROLE_PAYLOAD;
        add_gate(maker, gates->items[i], roles[i], parts);
        finding->gate_names[i] = gate_name(maker, gates->items[i]);
    }
    qsort((void *)finding->gate_names, gates->count, sizeof(const char *), compare_strings);
    free(roles);
    if (!gates->count)
        add_statements(maker, region, parts);
}

static void append_names(Text *text, const char *const *names, size_t count) {
    size_t shown = count <= NAMES_SHOWN + 1 ? count : NAMES_SHOWN;
    for (size_t i = 0; i < shown; i++)
        text_format(text, "%s`%s`", !i ? "" : i + 1 == count ? " and " : ", ", names[i]);
    if (shown < count)
        text_format(text, " and %zu more", count - shown);
    if (!count)
        text_add(text, "signals of the design");
}

static const char *effect_of(const float *features) {
    if (features[REGION_exit_controls])
        return "drives the clock or reset of flip-flops through";
    if (!features[REGION_is_cone] || features[REGION_readers] > MOST_PAYLOADS)
        return "drives";
    if (features[REGION_reader_xors] == 1)
        return "inverts";
    if (features[REGION_reader_selects] == 1)
        return "switches another signal onto";
    return features[REGION_reader_forces] == 1 ? "forces" : "changes";
}

static const char *summarize(NetlistFindings *maker, const Region *region, const Finding *finding) {
    const float *features = region->features;
    Text text = {0};
    text_format(&text, "Logic of %zu gates",
                finding->gate_count ? finding->gate_count : (size_t)features[REGION_size]);
    if (features[REGION_states])
        text_format(&text, ", %.0f of them flip-flops,", (double)features[REGION_states]);
    text_add(&text, finding->trigger_count ? " watches " : " takes ");
    append_names(&text, finding->trigger_inputs, finding->trigger_input_count);
    if (finding->trigger_count && features[REGION_clusters_hubs] >= 3)
        text_format(&text, ", from %.0f unrelated parts of the design",
                    (double)features[REGION_clusters_hubs]);
    if (!finding->trigger_count)
        text_add(&text, "; with no rare trigger, it ");
    else if (finding->rarity >= RARITY_NEVER)
        text_add(&text, "; on a condition that may never hold, it ");
    else
        text_format(&text, "; about once in 2^%.0f cycles it ", finding->rarity);
    if (features[REGION_loops])
        text_add(&text, finding->victim_count ? "runs a ring oscillator and " : "runs a ring oscillator");
    if (finding->victim_count) {
        text_format(&text, "%s ", effect_of(features));
        append_names(&text, finding->victims, finding->victim_count);
    } else if (!features[REGION_loops]) {
        text_add(&text, features[REGION_exits] ? "changes the design's logic"
                                               : "switches logic that reaches no output");
    }
    const char *summary = arena_format(maker->arena, "%s.", text_string(&text));
    array_free(&text);
    return summary;
}

static uint64_t fingerprint_of(const NetlistFindings *maker, const Region *region) {
    uint64_t sum = 0;
    Neighbours members = region_members(maker->regions, region);
    for (uint32_t i = 0; i < members.count; i++) {
        uint64_t inversions = 0;
        for (uint32_t j = 0; j < skeleton_fanins(&maker->facts->skeleton, members.items[i]).count; j++) {
            Literal operand = skeleton_operands(&maker->facts->skeleton, members.items[i])[j];
            inversions += hash_mix(maker->facts->vertices[literal_node(operand)].shape, operand & 1);
        }
        sum += hash_mix(maker->facts->vertices[members.items[i]].shape, inversions);
    }
    return hash_scramble(sum);
}

static NodeId *kept_nodes(Arena *arena, const IndexArray *nodes, size_t *count) {
    *count = nodes->count;
    return arena_copy(arena, nodes->items, nodes->count, sizeof(NodeId));
}

Finding netlist_finding_of(NetlistFindings *maker, const Region *region) {
    Finding finding = {.fingerprint = fingerprint_of(maker, region)};
    uint32_t trigger = choose_trigger(maker, region);
    if (trigger != NO_VERTEX)
        set_condition(maker, &finding, trigger);
    finding.kind = finding.trigger_count ? "rare-trigger" : "always-on";
    mark_trigger_side(maker, region, trigger);
    Parts parts = {0};
    add_gates(maker, region, &finding, &parts);
    finding_set_places(&finding, maker->arena, &maker->workspace->sources, parts.spans.items,
                       parts.spans.count);
    finding.trigger_nodes = kept_nodes(maker->arena, &parts.nodes[ROLE_TRIGGER], &finding.trigger_node_count);
    finding.payload_nodes = kept_nodes(maker->arena, &parts.nodes[ROLE_PAYLOAD], &finding.payload_node_count);
    IndexArray *taken = &parts.taken[finding.trigger_count ? ROLE_TRIGGER : ROLE_PAYLOAD];
    indices_sort_unique(taken);
    if (!finding.trigger_count)
        finding.leaked_nodes = kept_nodes(maker->arena, taken, &finding.leaked_node_count);
    finding.trigger_inputs = names_of(maker, taken, &finding.trigger_input_count);
    finding.victims = names_of(maker, &parts.given, &finding.victim_count);
    finding.summary = summarize(maker, region, &finding);
    array_free(&parts.spans);
    for (Role role = ROLE_TRIGGER; role <= ROLE_PAYLOAD; role++) {
        array_free(&parts.nodes[role]);
        array_free(&parts.taken[role]);
    }
    return finding;
}
