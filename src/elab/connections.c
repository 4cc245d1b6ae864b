// Connects an instance to the terminals of its body.
#include "circuit/build.h"
#include "elab/lowering.h"

static bool is_shared_out(uint64_t width, const Type *port, Share share) {
    return share.count > 1 && width == port->width * share.count;
}

NodeId connection_value(Evaluator *evaluator, const SyntaxNode *node, const Type *port, Share share) {
    if (share.count == 1 || !is_shared_out(type_of(evaluator, node)->width, port, share))
        return evaluate_as(evaluator, node, port);
    uint32_t width = (uint32_t)port->width;
    return circuit_slice(evaluator->circuit, evaluate_in(evaluator, node, type_of(evaluator, node)),
                         share.position * width, width);
}

void connection_drive(Evaluator *evaluator, const SyntaxNode *node, const Type *port, Share share,
                      const Drive *drives, size_t count) {
    Circuit *circuit = evaluator->circuit;
    References parts = {0};
    uint32_t width = (uint32_t)target_resolve(evaluator, node, &parts)->width;
    bool is_shared = is_shared_out(width, port, share);
    for (size_t i = 0; i < count; i++) {
        Drive drive = drives[i];
        bool is_highest = drive.offset + circuit_width(circuit, drive.value) == port->width;
        if (is_shared) {
            drive.offset += share.position * (uint32_t)port->width;
        } else if (is_highest && width > port->width && !drive.enable) {
            drive.value = circuit_resize(circuit, drive.value, width - drive.offset, port->is_signed);
        }
        target_drive(evaluator, &parts, drive, node);
    }
    array_free(&parts);
}

// The parts of one instance that all its terminals need.
typedef struct {
    Evaluator evaluator;
    const Lowered *child;
    Share share;
    uint32_t first_connection;
} Hookup;

static void connect(const Hookup *hookup, uint32_t port, NodeId node) {
    Connection connection = {node, hookup->evaluator.circuit->statement};
    if (port != NO_INDEX)
        hookup->evaluator.lowering->result->connections.items[hookup->first_connection + port] = connection;
}

// Returns the wire for all that the child drives; NO_NODE if it drives nothing.
static NodeId collect_drives(const Hookup *hookup, const Terminal *terminal, Drives *drives) {
    Circuit *circuit = hookup->evaluator.circuit;
    uint32_t width = (uint32_t)terminal->symbol->type->width;
    NodeId value = terminal->value == NO_INDEX ? NO_NODE : circuit_wire(circuit, width);
    NodeId enable = terminal->enable == NO_INDEX ? NO_NODE : circuit_wire(circuit, width);
    connect(hookup, terminal->value, value);
    connect(hookup, terminal->enable, enable);
    for (uint32_t i = 0; i < terminal->range_count; i++) {
        Range range = hookup->child->ranges.items[terminal->first_range + i];
        Drive drive = {.offset = range.offset,
                       .value = circuit_slice(circuit, value, range.offset, range.width)};
        drive.enable = enable ? circuit_slice(circuit, enable, range.offset, range.width) : NO_NODE;
        array_push(drives, drive);
    }
    return value;
}

static const SyntaxNode *default_value(const Symbol *port) {
    return port->direction == SYNTAX_INPUT && port->declarator ? port->declarator->children[1] : NULL;
}

static void connect_signal(Hookup *hookup, const Terminal *terminal, const SyntaxNode *node) {
    Evaluator *evaluator = &hookup->evaluator;
    const Symbol *port = terminal->symbol;
    Drives drives = {0};
    NodeId own = collect_drives(hookup, terminal, &drives);
    bool is_tied = node && own && is_target(evaluator, node);
    if (is_tied)
        connection_drive(evaluator, node, port->type, hookup->share, drives.items, drives.count);
    array_free(&drives);
    if (terminal->input == NO_INDEX)
        return;
    NodeId value = node ? connection_value(evaluator, node, port->type, hookup->share) : NO_NODE;
    if (!node && default_value(port))
        value = constant_node(evaluator->circuit, constant_evaluate(evaluator->elab, port->space,
                                                                    default_value(port), port->type));
    if (own && !is_tied)
        value = value ? circuit_binary(evaluator->circuit, OP_OR, value, own) : own;
    connect(hookup, terminal->input, value);
}

// The signal on this side that a member of the child's interface port stands for.
static Symbol *actual_member(Hookup *hookup, const Symbol *member, const SyntaxNode *node) {
    Evaluator *evaluator = &hookup->evaluator;
    const Namespace *element = member->space;
    Reference actual;
    if (!reference_resolve(evaluator, node, false, &actual))
        return NULL;
    Symbol *found = NULL;
    if (actual.symbol && symbol_is_scope(actual.symbol) && !actual.path) {
        if (is_shared_out(actual.type->width, element->port->type, hookup->share))
            actual.element += (int64_t)(hookup->share.position * element->port->type->width);
        actual.element += element->position;
        const Namespace *space = reference_scope(evaluator, &actual, node);
        found =
            space && space->node == element->node ? symbol_find(evaluator->elab, space, member->name) : NULL;
    }
    if (!found || !symbol_resolve(evaluator->elab, found) || found->type->width != member->type->width)
        elab_fail(evaluator->elab, node, "connection that does not fit the interface port '%s'",
                  elab_text(evaluator->elab, element->port->name));
    return elab_failed(evaluator->elab) ? NULL : found;
}

static void connect_member(Hookup *hookup, const Terminal *terminal, const SyntaxNode *node) {
    Evaluator *evaluator = &hookup->evaluator;
    Drives drives = {0};
    NodeId own = collect_drives(hookup, terminal, &drives);
    Symbol *member = node ? actual_member(hookup, terminal->symbol, node) : NULL;
    for (size_t i = 0; member && i < drives.count; i++) {
        Reference whole = {.symbol = member, .type = member->type};
        target_drive(evaluator, &(References){&whole, 1, 1}, drives.items[i], node);
    }
    array_free(&drives);
    if (terminal->input != NO_INDEX)
        connect(hookup, terminal->input, member ? net_read(evaluator, member, node) : own);
}

// The ports of an interface instance are signals of this body, so each connection is an assignment.
static void connect_interface(Lowering *lowering, const LiveItem *item, const SyntaxNode **connections) {
    Elaborator *elab = lowering->elab;
    Namespace *interface = item->instance->interface;
    const PortList *list = module_ports(elab, interface->node);
    Share share = {item->instance->position, item->instance->count};
    for (uint32_t i = 0; i < list->count; i++) {
        Symbol *port = symbol_find(elab, interface, list->ports[i].name);
        const SyntaxNode *node = connections[i];
        if (!node || !port || port->kind != SYMBOL_SIGNAL)
            continue;
        Evaluator evaluator = lowering_evaluator(lowering, item->space, RUN_CONTINUOUS);
        statement_begin(&evaluator, node, node->span, node->span);
        if (net_of(lowering, port, node) && port->direction == SYNTAX_OUTPUT) {
            connection_drive(&evaluator, node, port->type, share,
                             &(Drive){.value = net_read(&evaluator, port, node)}, 1);
        } else if (!elab_failed(elab)) {
            Reference whole = {.symbol = port, .type = port->type};
            target_drive(&evaluator, &(References){&whole, 1, 1},
                         (Drive){.value = connection_value(&evaluator, node, port->type, share)}, node);
        }
        elab_report_failure(elab);
    }
}

static void connect_module(Lowering *lowering, const LiveItem *item, const SyntaxNode **connections) {
    Lowered *lowered = lowering->result;
    Hookup hookup = {.child = &lowering->all[item->child->index],
                     .share = {item->instance->position, item->instance->count},
                     .first_connection = (uint32_t)lowered->connections.count};
    item->instance->link = (uint32_t)lowered->links.count;
    array_push(&lowered->links, {item->instance, lowering->scope, hookup.first_connection});
    array_resize(&lowered->connections, lowered->connections.count + hookup.child->port_count);
    elab_spend(lowering->elab, hookup.child->port_count, item->node->span.begin);
    for (size_t i = 0; i < hookup.child->terminals.count && !lowering->elab->is_aborted; i++) {
        const Terminal *terminal = &hookup.child->terminals.items[i];
        const SyntaxNode *node = connections[terminal->position];
        hookup.evaluator = lowering_evaluator(lowering, item->space, RUN_CONTINUOUS);
        if (node && !hookup.child->is_cell)
            statement_begin(&hookup.evaluator, node, node->span, node->span);
        (terminal->symbol->space->port ? connect_member : connect_signal)(&hookup, terminal, node);
        if (elab_failed(lowering->elab) && node)
            connect(&hookup, terminal->input,
                    box_failed_value(&hookup.evaluator, node, (uint32_t)terminal->symbol->type->width));
        elab_report_failure(lowering->elab);
    }
}

void lower_instance(Lowering *lowering, const LiveItem *item) {
    const SyntaxNode *definition = item->child ? item->child->module : item->instance->interface->node;
    const SyntaxNode **connections =
        instance_connections(lowering->elab, item->space, item->node, definition);
    (item->child ? connect_module : connect_interface)(lowering, item, connections);
    free((void *)connections);
}
