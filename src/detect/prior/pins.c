// scan --ports: the pins that the data sheet lacks, with what each controls or shows.
#include <ctype.h>

#include "detect/prior/atlas.h"
#include "detect/prior/flow.h"

static const double USED_PIN_SCORE = 0.9;

typedef struct {
    Atlas *atlas;
    const Prior *prior;
    Graph flow;
    Map last_entry;    // name_key() -> the last of the data sheet's pins with that name
    uint32_t *earlier; // by entry: the one before it with the same key
    bool *is_used;     // by entry
    Map exact_ports;   // hash of a port's name
} Checker;

static uint64_t name_key(const char *name) {
    uint64_t key = 0;
    for (; *name; name++)
        key = hash_mix(key, (uint64_t)tolower((unsigned char)*name));
    return key;
}

// A data sheet may spell a pin in capitals, but one entry does not cover both `clk` and `CLK`.
static bool is_listed(Checker *checker, const char *name, long long index) {
    bool is_found = false;
    for (uint32_t i = map_get(&checker->last_entry, name_key(name)); i != MAP_ABSENT;
         i = checker->earlier[i]) {
        NamedBits entry = checker->prior->pins.items[i];
        if (strcmp(entry.name, name) != 0 &&
            map_get(&checker->exact_ports, hash_string(entry.name)) != MAP_ABSENT)
            continue;
        checker->is_used[i] = true;
        is_found |= named_bits_hold(entry, index);
    }
    return is_found;
}

static NamedBits port_bits(const Checker *checker, const Port *port) {
    Workspace *workspace = checker->atlas->workspace;
    return named_bits_parse(&workspace->arena, names_text(&workspace->names, port->name));
}

// The nodes of the bits that are not listed. `signal` has the port's range, and may be NULL.
static IndexArray unlisted_bits(Checker *checker, const Port *port, const Signal *signal) {
    const Logic *logic = checker->atlas->logic;
    NamedBits own = port_bits(checker, port);
    IndexArray nodes = {0};
    for (uint32_t bit = 0; bit < circuit_width(logic->circuit, port->node); bit++)
        if (!is_listed(checker, own.name, own.has_range ? own.low : signal ? signal_index(signal, bit) : bit))
            array_push(&nodes, literal_node(logic_bits(logic, port->node)[bit]));
    return nodes;
}

// Names the registers and ports that the nodes reach within a cycle, and marks the gates next to the nodes.
static void follow(const Checker *checker, const IndexArray *nodes, Direction direction, StringArray *names) {
    Atlas *atlas = checker->atlas;
    const Logic *logic = atlas->logic;
    VertexSet reached;
    vertex_set_init(&reached, checker->flow.count);
    for (size_t i = 0; i < nodes->count; i++)
        vertex_set_add(&reached, nodes->items[i]);
    size_t own_count = reached.members.count;
    for (size_t next = 0; next < reached.members.count; next++) {
        uint32_t vertex = reached.members.items[next];
        bool is_end = vertex < logic->first_gate && (next >= own_count || direction == FANIN);
        if (is_end && controls_role(&atlas->inspection->controls, logic, vertex) == INPUT_DATA)
            array_push(names, atlas_name(atlas, vertex));
        Neighbours neighbours = is_end && next >= own_count
                                    ? (Neighbours){0}
                                    : graph_neighbours(&checker->flow, vertex, direction);
        for (const uint32_t *other = neighbours.items; other < neighbours.items + neighbours.count; other++)
            if (vertex_set_add(&reached, *other) && next < own_count && direction == FANOUT &&
                *other < logic->node_count)
                atlas->marks[*other] = MARK_PAYLOAD;
        if (next < own_count && direction == FANIN && vertex)
            atlas->marks[vertex] = MARK_PAYLOAD;
    }
    const Circuit *circuit = logic->circuit;
    for (const Port *port = circuit->ports.items;
         direction == FANOUT && port < circuit->ports.items + circuit->ports.count; port++)
        for (uint32_t bit = 0; port->direction == PORT_OUTPUT && bit < circuit_width(circuit, port->node);
             bit++)
            if (vertex_set_has(&reached, literal_node(logic_bits(logic, port->node)[bit])))
                array_push(names, atlas_path(atlas, 0, port->name));
    vertex_set_free(&reached);
}

typedef struct {
    IndexArray nodes;
    StringArray names;
    const Port *port; // the last
    bool is_partial;
} ExtraPins;

static void report(const Checker *checker, ExtraPins *pins) {
    Atlas *atlas = checker->atlas;
    bool is_input = pins->port->direction == PORT_INPUT;
    Finding finding = {.kind = "extra-pin"};
    StringArray reached = {0};
    follow(checker, &pins->nodes, is_input ? FANOUT : FANIN, &reached);
    size_t reached_count = 0;
    size_t count = 0;
    const char **reached_names = atlas_keep_names(atlas, &reached, &reached_count);
    const char **names = atlas_keep_names(atlas, &pins->names, &count);
    for (size_t i = 0; i < count; i++)
        finding.fingerprint = hash_mix(finding.fingerprint, hash_string(names[i]));
    finding.trigger_inputs = is_input ? names : NULL;
    finding.trigger_input_count = is_input ? count : 0;
    finding.victims = is_input ? reached_names : names;
    finding.victim_count = is_input ? reached_count : count;
    bool is_idle =
        is_input ? !graph_neighbours(&checker->flow, pins->nodes.items[0], FANOUT).count && !reached_count
                 : !reached_count;
    finding.score = is_idle ? SUSPECT_SCORE : USED_PIN_SCORE;
    finding.summary = arena_format(atlas->arena, "The data sheet lacks %sthe %s %s, which %s %s.",
                                   pins->is_partial ? "some bits of " : "", is_input ? "input" : "output",
                                   atlas_list(atlas, names, count), is_input ? "controls" : "shows",
                                   is_idle ? "nothing" : atlas_list(atlas, reached_names, reached_count));
    if (is_input && !is_idle && count == 1 && circuit_width(atlas->circuit, pins->port->node) == 1) {
        finding.trigger =
            arena_copy(atlas->arena, &(Condition){pins->port->node, 0, true}, 1, sizeof(Condition));
        finding.trigger_count = 1;
        finding.rarity = 1;
    }
    atlas_finish(atlas, finding);
    array_free(&pins->nodes);
    *pins = (ExtraPins){0};
}

// Past MOST_PRIOR_FINDINGS, the rest share one finding.
static void check_ports(Checker *checker, PortDirection direction, const Map *top_signals) {
    Atlas *atlas = checker->atlas;
    const Circuit *circuit = atlas->circuit;
    ExtraPins pins = {0};
    size_t reported = 0;
    for (const Port *port = circuit->ports.items; port < circuit->ports.items + circuit->ports.count;
         port++) {
        if (port->direction != direction)
            continue;
        uint32_t signal = map_get(top_signals, port->name);
        IndexArray nodes =
            unlisted_bits(checker, port, signal == MAP_ABSENT ? NULL : &circuit->signals.items[signal]);
        if (nodes.count) {
            array_append(&pins.nodes, nodes.items, nodes.count);
            array_push(&pins.names, atlas_path(atlas, 0, port->name));
            array_push(&atlas->spans, {direction == PORT_INPUT ? ROLE_TRIGGER : ROLE_PAYLOAD, port->span, 0});
            pins.port = port;
            pins.is_partial |= nodes.count < circuit_width(circuit, port->node);
        }
        if (nodes.count && ++reported < MOST_PRIOR_FINDINGS)
            report(checker, &pins);
        array_free(&nodes);
    }
    if (pins.port)
        report(checker, &pins);
}

void find_extra_pins(Atlas *atlas, const Prior *prior) {
    const Circuit *circuit = atlas->circuit;
    Checker checker = {atlas, prior, .earlier = NEW(uint32_t, prior->pins.count),
                       .is_used = NEW(bool, prior->pins.count)};
    flow_init(&checker.flow, atlas->logic, NULL, false);
    for (uint32_t i = 0; i < prior->pins.count; i++) {
        checker.earlier[i] = map_get(&checker.last_entry, name_key(prior->pins.items[i].name));
        map_put(&checker.last_entry, name_key(prior->pins.items[i].name), i);
    }
    for (size_t i = 0; i < circuit->ports.count; i++)
        map_put(&checker.exact_ports, hash_string(port_bits(&checker, &circuit->ports.items[i]).name), true);
    Map top_signals = {0};
    for (uint32_t i = 0; i < circuit->signals.count; i++)
        if (!circuit->signals.items[i].scope)
            map_put(&top_signals, circuit->signals.items[i].name, i);
    check_ports(&checker, PORT_INPUT, &top_signals);
    check_ports(&checker, PORT_OUTPUT, &top_signals);
    for (size_t i = 0; i < prior->pins.count; i++)
        if (!checker.is_used[i] && !atlas->inspection->design->build)
            workspace_warning(atlas->workspace, "ports", NO_LOCATION,
                              "%s lists '%s', but the design has no such pin", prior->data_sheet,
                              prior->pins.items[i].name);
    map_free(&top_signals);
    map_free(&checker.exact_ports);
    map_free(&checker.last_entry);
    free(checker.earlier);
    free(checker.is_used);
    graph_free(&checker.flow);
}
