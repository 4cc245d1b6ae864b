// Lowers each body once, children first, and copies them into one circuit from the top down.
#include "circuit/build.h"
#include "circuit/rebuild.h"
#include "elab/lowering.h"

// An instance in the flat circuit. Its children stand together, in the order of its body's links.
typedef struct {
    const Body *body;
    const Instance *instance;
    uint32_t parent_scope, first_connection;
    uint32_t first_signal, first_child;
} Placement;

typedef struct {
    Probe probe;
    uint32_t placement;
} PlacedProbe;

typedef struct {
    Elaborator *elab;
    Lowered *lowered; // by body
    Circuit *flat;
    ARRAY(Placement) placements;
    ARRAY(Connection) connections;
    ARRAY(PlacedProbe) probes;
    Inlined inlined;
    IndexArray inputs;
} Flattener;

// What is known of a body from those above it.
typedef struct {
    uint64_t copies;
    bool is_in_rtl;
} Use;

// A module with this many instances and no behaviour of its own is a netlist even without a known cell.
enum { MANY_INSTANCES = 64 };

static bool is_netlist(const Body *body) {
    size_t instances = 0;
    bool has_cells = body->module->flags & SYNTAX_FLAT;
    for (size_t i = 0; i < body->items.count; i++) {
        const LiveItem *item = &body->items.items[i];
        const SyntaxNode *node = item->node;
        if (node->kind == SYNTAX_PROCESS ||
            (node->kind == SYNTAX_CONTINUOUS_ASSIGN && node->children[1]->kind >= SYNTAX_UNARY &&
             node->children[1]->kind <= SYNTAX_INSIDE))
            return false;
        instances += node->kind == SYNTAX_INSTANCE;
        if (node->kind == SYNTAX_INSTANCE)
            has_cells |= node->flags & SYNTAX_GATE ||
                         (item->child && item->child->module->flags & (SYNTAX_CELL_DEFINE | SYNTAX_LIBRARY));
    }
    return has_cells || instances >= MANY_INSTANCES;
}

static Use *count_uses(const Hierarchy *hierarchy) {
    Use *uses = NEW(Use, hierarchy->bodies.count);
    uses[hierarchy->top->index] = (Use){1, true};
    for (size_t index = hierarchy->bodies.count; index-- > 0;) {
        const Body *body = hierarchy->bodies.items[index];
        bool is_rtl = !is_netlist(body);
        for (size_t i = 0; i < body->items.count; i++) {
            const Body *child = body->items.items[i].child;
            if (child)
                uses[child->index] = (Use){uses[child->index].copies + uses[index].copies,
                                           uses[child->index].is_in_rtl || is_rtl};
        }
    }
    return uses;
}

// Finishing drops and renumbers nodes, so one that is still needed goes through it as a port.
static void keep_as_port(Circuit *circuit, NodeId node, bool awaits_driver) {
    if (awaits_driver)
        circuit_drive(circuit, node,
                      circuit_add_input(circuit, NO_NAME, circuit_width(circuit, node), (Span){0}));
    else
        circuit_add_output(circuit, NO_NAME, node, (Span){0});
}

// Finishes a body that will be copied several times, so that its wires and leftovers are not.
static void compact(Lowered *lowered, const Lowered *all) {
    Circuit *circuit = &lowered->circuit;
    for (size_t i = 0; i < lowered->links.count; i++) {
        Link link = lowered->links.items[i];
        const Lowered *child = &all[link.instance->child->index];
        for (uint32_t port = 0; port < child->port_count; port++) {
            NodeId node = lowered->connections.items[link.first_connection + port].node;
            keep_as_port(circuit, node, node && child->circuit.ports.items[port].direction == PORT_OUTPUT);
        }
    }
    for (size_t i = 0; i < lowered->probes.count; i++)
        keep_as_port(circuit, lowered->probes.items[i].wire, true);
    circuit_finish(circuit);
    uint32_t kept = lowered->port_count;
    for (size_t i = 0; i < lowered->connections.count; i++)
        lowered->connections.items[i].node = circuit->ports.items[kept++].node;
    for (size_t i = 0; i < lowered->probes.count; i++)
        lowered->probes.items[i].wire = circuit->ports.items[kept++].node;
    map_free(&circuit->equal_nodes);
}

static uint64_t size_of(const Circuit *circuit) {
    return circuit->nodes.count + circuit->operands.count / 4 + circuit->signals.count +
           circuit->statements.count + circuit->assignments.count + circuit->branches.count +
           circuit->origins.count / 4 + circuit->scopes.count;
}

static void lower_bodies(const Hierarchy *hierarchy, Lowered *all) {
    Elaborator *elab = hierarchy->elaborator;
    Use *uses = count_uses(hierarchy);
    uint64_t size = 0;
    uint32_t pass_count = 0;
    for (size_t index = 0; index < hierarchy->bodies.count && !elab->is_aborted; index++) {
        const Body *body = hierarchy->bodies.items[index];
        lower_body(elab, body, all, &pass_count);
        if (!elab->is_aborted && (uses[index].copies > 1 || !uses[index].is_in_rtl)) {
            compact(&all[index], all);
            model_as_cell(&all[index], body, !uses[index].is_in_rtl);
        }
        size += uses[index].copies * size_of(&all[index].circuit);
        elab_allows(elab, LIMIT_NODES, size, body->module->span.begin);
    }
    free(uses);
}

// Queues the children and probes of an instance. `inlined` is NULL for the top, which is not copied.
static void queue_children(Flattener *flattener, uint32_t placement, const Inlined *inlined) {
    const Lowered *lowered = &flattener->lowered[flattener->placements.items[placement].body->index];
    uint32_t first_connection = (uint32_t)flattener->connections.count;
    flattener->placements.items[placement].first_child = (uint32_t)flattener->placements.count;
    for (size_t i = 0; i < lowered->links.count; i++) {
        Link link = lowered->links.items[i];
        array_push(&flattener->placements,
                   {.body = link.instance->child,
                    .instance = link.instance,
                    .parent_scope = inlined ? inlined->scopes.items[link.scope] : link.scope,
                    .first_connection = first_connection + link.first_connection});
    }
    for (size_t i = 0; i < lowered->connections.count; i++) {
        Connection connection = lowered->connections.items[i];
        if (inlined)
            connection =
                (Connection){inlined->nodes.items[connection.node],
                             connection.statement ? inlined->first_statement + connection.statement : 0};
        array_push(&flattener->connections, connection);
    }
    for (size_t i = 0; i < lowered->probes.count; i++) {
        Probe probe = lowered->probes.items[i];
        probe.wire = inlined ? inlined->nodes.items[probe.wire] : probe.wire;
        array_push(&flattener->probes, {probe, placement});
    }
}

static void name_gate(Flattener *flattener, Scope label) {
    Gate *gate = &array_last(&flattener->flat->gates);
    gate->name = label.has_index ? indexed_name(&flattener->elab->workspace->names, label.name, label.index)
                                 : label.name;
    gate->scope = label.parent;
    gate->span = label.span;
}

static void place(Flattener *flattener, uint32_t index) {
    Circuit *flat = flattener->flat;
    Placement placement = flattener->placements.items[index];
    const Lowered *lowered = &flattener->lowered[placement.body->index];
    const Connection *connections = flattener->connections.items + placement.first_connection;
    const Port *ports = lowered->circuit.ports.items;
    Scope label = placement.instance->label;
    label.parent = placement.parent_scope;
    array_push(&flat->scopes, label);
    flattener->inputs.count = 0;
    for (uint32_t port = 0; port < lowered->circuit.ports.count; port++)
        array_push(&flattener->inputs, port < lowered->port_count ? connections[port].node : NO_NODE);
    Inlined *inlined = &flattener->inlined;
    circuit_inline(flat, &lowered->circuit, (uint32_t)flat->scopes.count - 1, flattener->inputs.items,
                   inlined);
    flattener->placements.items[index].first_signal = inlined->first_signal;
    for (uint32_t port = 0; port < lowered->port_count; port++)
        if (ports[port].direction == PORT_OUTPUT && connections[port].node)
            circuit_drive(flat, connections[port].node, inlined->nodes.items[ports[port].node]);
    for (size_t i = 0; i < lowered->terminals.count; i++) {
        Terminal terminal = lowered->terminals.items[i];
        Connection input = terminal.input == NO_INDEX ? (Connection){0} : connections[terminal.input];
        if (input.node && input.statement)
            array_push(&flat->assignments,
                       {input.statement, 0, inlined->first_signal + terminal.symbol->signal, input.node});
    }
    if (lowered->is_cell)
        name_gate(flattener, label);
    queue_children(flattener, index, inlined);
}

// A path is no longer than the expression that spells it.
static uint32_t follow(const Flattener *flattener, const Hop *hop, uint32_t start) {
    if (!hop || !hop->instance)
        return hop ? 0 : start;
    return flattener->placements.items[follow(flattener, hop->previous, start)].first_child +
           hop->instance->link;
}

static NodeId add_clock(Flattener *flattener) {
    Names *names = &flattener->elab->workspace->names;
    Name name = names_intern_string(names, "clock");
    for (size_t i = 0; i < flattener->flat->ports.count; i++)
        if (flattener->flat->ports.items[i].name == name)
            name = names_intern_string(names, "implicit clock");
    return circuit_add_input(flattener->flat, name, 1, (Span){0});
}

static void connect_probes(Flattener *flattener) {
    Circuit *flat = flattener->flat;
    NodeId clock = NO_NODE;
    for (size_t i = 0; i < flattener->probes.count; i++) {
        Probe probe = flattener->probes.items[i].probe;
        if (!probe.symbol) {
            clock = clock ? clock : add_clock(flattener);
            circuit_drive(flat, probe.wire, clock);
            continue;
        }
        Placement placement =
            flattener->placements.items[follow(flattener, probe.path, flattener->probes.items[i].placement)];
        size_t signal = (size_t)placement.first_signal + probe.symbol->signal;
        NodeId node = signal < flat->signals.count && flat->signals.items[signal].name == probe.symbol->name
                          ? flat->signals.items[signal].node
                          : NO_NODE;
        if (node && !probe.symbol->is_memory && circuit_width(flat, node) == circuit_width(flat, probe.wire))
            circuit_drive(flat, probe.wire, node);
        else
            elab_fail(flattener->elab, probe.at, "hierarchical name of the memory '%s'",
                      elab_text(flattener->elab, probe.symbol->name));
        elab_report_failure(flattener->elab);
    }
}

static void flatten(const Hierarchy *hierarchy, Lowered *all, Circuit *flat) {
    Flattener flattener = {.elab = hierarchy->elaborator, .lowered = all, .flat = flat};
    array_reserve(&flattener.connections, 1);
    array_push(&flattener.placements, {.body = hierarchy->top});
    queue_children(&flattener, 0, NULL);
    for (uint32_t index = 1; index < flattener.placements.count; index++)
        place(&flattener, index);
    connect_probes(&flattener);
    array_free(&flattener.placements);
    array_free(&flattener.connections);
    array_free(&flattener.probes);
    array_free(&flattener.inputs);
    inlined_free(&flattener.inlined);
}

bool hierarchy_lower(Hierarchy *hierarchy, Circuit *circuit) {
    Elaborator *elab = hierarchy->elaborator;
    Lowered *all = NEW(Lowered, hierarchy->bodies.count);
    lower_bodies(hierarchy, all);
    *circuit = all[hierarchy->top->index].circuit;
    all[hierarchy->top->index].circuit = (Circuit){0};
    bool is_lowered = !diagnostics_failed(&elab->workspace->diagnostics);
    if (is_lowered)
        flatten(hierarchy, all, circuit);
    for (size_t i = 0; i < hierarchy->bodies.count; i++)
        lowered_free(&all[i]);
    free(all);
    if (is_lowered)
        circuit_finish(circuit);
    return is_lowered;
}
