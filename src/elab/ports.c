// The two sides of a port: the terminals that a body offers, and what an instance connects to them.
#include "circuit/build.h"
#include "elab/lowering.h"

static const SyntaxNode *first_name_in(const SyntaxNode *node) {
    while (node->kind != SYNTAX_IDENTIFIER && node->count && node->children[0])
        node = node->children[0];
    return node;
}

// A port such as `.pair({a, b})` gets a net of its own, which is tied to the expression.
static Symbol *port_for_expression(Lowering *lowering, ModulePort port, uint32_t position) {
    Elaborator *elab = lowering->elab;
    Namespace *space = lowering->body->space;
    Evaluator evaluator = lowering_evaluator(lowering, space, RUN_CONTINUOUS);
    const Symbol *inner = symbol_find(elab, space, first_name_in(port.inside)->name);
    const Type *type = type_of(&evaluator, port.inside);
    Symbol *symbol =
        symbol_add_implicit_net(elab, space_new(elab, SPACE_GENERATE, space, port.inside), port.name);
    symbol->type = type;
    symbol->direction = inner && inner->direction == SYNTAX_INPUT ? SYNTAX_INPUT : SYNTAX_OUTPUT;
    symbol->port_position = position;
    Net *net = net_of(lowering, symbol, port.inside);
    if (net && symbol->direction == SYNTAX_INPUT) {
        connection_drive(&evaluator, port.inside, type, (Share){0, 1}, &(Drive){.value = net->wire}, 1);
    } else if (net) {
        NodeId value = evaluate_as(&evaluator, port.inside, type);
        net_drive(lowering, &lowering->nets.items[symbol->net], (Drive){.value = value});
    }
    return symbol;
}

void ports_declare(Lowering *lowering) {
    Elaborator *elab = lowering->elab;
    Namespace *space = lowering->body->space;
    const PortList *list = module_ports(elab, lowering->body->module);
    array_resize(&lowering->ports, list->count);
    for (uint32_t i = 0; i < list->count; i++) {
        const SyntaxNode *inside = list->ports[i].inside;
        if (!inside || (inside->kind != SYNTAX_DECLARATOR && inside->kind != SYNTAX_IDENTIFIER))
            continue;
        Symbol *symbol = symbol_find(elab, space, inside->name);
        symbol = symbol ? symbol : symbol_add_implicit_net(elab, space, inside->name);
        symbol->is_port = true;
        symbol->port_position = i;
        if (symbol->kind == SYMBOL_SIGNAL && net_of(lowering, symbol, inside))
            lowering->ports.items[i] = symbol;
        elab_report_failure(elab);
    }
    for (uint32_t i = 0; i < list->count; i++) {
        const SyntaxNode *inside = list->ports[i].inside;
        if (!inside || inside->kind == SYNTAX_DECLARATOR || inside->kind == SYNTAX_IDENTIFIER)
            continue;
        Symbol *symbol = port_for_expression(lowering, list->ports[i], i);
        symbol->is_port = true;
        lowering->ports.items[i] = elab_failed(elab) ? NULL : symbol;
        elab_report_failure(elab);
    }
}

static uint32_t add_output(Circuit *circuit, Name name, NodeId value, const Symbol *symbol) {
    circuit_add_output(circuit, name, value, symbol_span(symbol));
    return (uint32_t)circuit->ports.count - 1;
}

static bool takes_input(const Symbol *symbol) {
    return symbol->space->kind != SPACE_PORT && symbol->direction != SYNTAX_OUTPUT;
}

static void add_terminal(Lowering *lowering, Net *net, Name name, uint32_t position) {
    Circuit *circuit = lowering->circuit;
    const Symbol *symbol = net->symbol;
    Resolved resolved = net_resolve(lowering, net);
    Terminal terminal = {
        symbol, position, NO_INDEX, NO_INDEX, NO_INDEX, resolved.first_range, resolved.range_count};
    if (takes_input(symbol) || (net->is_read && (resolved.has_gaps || resolved.enable))) {
        terminal.input = (uint32_t)circuit->ports.count;
        circuit_drive(
            circuit, net->wire,
            circuit_add_input(circuit, name, circuit_width(circuit, net->wire), symbol_span(symbol)));
    } else {
        net_settle(lowering, net, resolved);
    }
    if (resolved.range_count)
        terminal.value = add_output(circuit, name, resolved.value, symbol);
    if (resolved.enable)
        terminal.enable = add_output(circuit, name, resolved.enable, symbol);
    array_push(&lowering->result->terminals, terminal);
}

// The bits of a pin that the design drives.
static NodeId driven_mask(Lowering *lowering, Resolved resolved, uint32_t width) {
    uint64_t *bits = NEW(uint64_t, bits_words(width));
    for (uint32_t i = 0; i < resolved.range_count; i++) {
        Range range = lowering->result->ranges.items[resolved.first_range + i];
        for (uint32_t bit = 0; bit < range.width; bit++)
            bits_set(bits, range.offset + bit, true);
    }
    NodeId mask = circuit_constant(lowering->circuit, bits, width);
    free(bits);
    return resolved.enable ? circuit_binary(lowering->circuit, OP_AND, mask, resolved.enable) : mask;
}

static void add_pin(Lowering *lowering, Net *net, Name name) {
    Circuit *circuit = lowering->circuit;
    const Symbol *symbol = net->symbol;
    uint32_t width = circuit_width(circuit, net->wire);
    Resolved resolved = net_resolve(lowering, net);
    if (symbol->space->kind == SPACE_PORT ? resolved.range_count > 0 : symbol->direction == SYNTAX_OUTPUT) {
        net_settle(lowering, net, resolved);
        add_output(circuit, name, net->wire, symbol);
        return;
    }
    NodeId outside = circuit_add_input(circuit, name, width, symbol_span(symbol));
    bool is_inout = takes_input(symbol) && symbol->direction != SYNTAX_INPUT;
    if (is_inout)
        outside = circuit_binary(circuit, OP_AND, outside,
                                 circuit_not(circuit, driven_mask(lowering, resolved, width)));
    circuit_drive(circuit, net->wire, circuit_binary(circuit, OP_OR, outside, resolved.value));
    if (is_inout) {
        array_last(&circuit->ports).is_inout = true;
        add_output(circuit, name, net->wire, symbol);
        array_last(&circuit->ports).is_inout = true;
    }
}

static Name member_name(Lowering *lowering, const Symbol *member) {
    Names *names = &lowering->elab->workspace->names;
    Text text = {0};
    circuit_append_path(&text, lowering->circuit, names, scope_of(lowering, member->space), member->name,
                        '.');
    Name name = names_intern(names, text.items, text.count);
    array_free(&text);
    return name;
}

void ports_finish(Lowering *lowering) {
    Elaborator *elab = lowering->elab;
    const PortList *list = module_ports(elab, lowering->body->module);
    bool is_top = lowering->body == elab->top;
    lowering->circuit->statement = 0;
    drives_pass_on_floating(lowering);
    for (uint32_t i = 0; i < list->count; i++) {
        const Symbol *symbol = lowering->ports.items[i];
        if (!symbol || symbol->port_position != i) // listed twice
            continue;
        if (is_top)
            add_pin(lowering, &lowering->nets.items[symbol->net],
                    list->ports[i].name ? list->ports[i].name : first_name_in(list->ports[i].inside)->name);
        else
            add_terminal(lowering, &lowering->nets.items[symbol->net], list->ports[i].name, i);
    }
    for (size_t i = 0; i < lowering->nets.count; i++) {
        Net *net = &lowering->nets.items[i];
        const Symbol *symbol = net->symbol;
        const Symbol *port = symbol->space->port;
        size_t range_count = lowering->result->ranges.count;
        if (port && port->is_port && is_top) {
            add_pin(lowering, net, member_name(lowering, symbol));
        } else if (port && port->is_port) {
            add_terminal(lowering, net, symbol->name, port->port_position);
        } else if (!symbol->is_port && !symbol->is_memory) {
            net_settle(lowering, net, net_resolve(lowering, net));
            lowering->result->ranges.count = range_count;
        }
        if (port && !port->is_port)
            elab_fail(elab, port->declarator, "interface port of an interface");
        elab_report_failure(elab);
    }
    lowering->result->port_count = (uint32_t)lowering->circuit->ports.count;
}
