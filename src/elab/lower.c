// Takes a body through its phases: names, initial values, items, and then drivers and ports.
#include "circuit/build.h"
#include "elab/lowering.h"

Evaluator lowering_evaluator(Lowering *lowering, Namespace *space, RunMode mode) {
    frame_clear(&lowering->frame);
    lowering->scope = scope_of(lowering, space);
    lowering->circuit->statement = 0;
    return (Evaluator){.elab = lowering->elab,
                       .circuit = lowering->circuit,
                       .space = space,
                       .frame = &lowering->frame,
                       .lowering = lowering,
                       .mode = mode};
}

static void declare_implicit(Elaborator *elab, Namespace *space, const SyntaxNode *node) {
    if (node->kind == SYNTAX_IDENTIFIER && !symbol_lookup(elab, space, node->name))
        symbol_add_implicit_net(elab, space->body->module->flags & SYNTAX_FLAT ? space->body->space : space,
                                node->name);
    bool holds_nets = node->kind == SYNTAX_CONCATENATION || node->kind == SYNTAX_UNARY ||
                      node->kind == SYNTAX_BINARY || node->kind == SYNTAX_ARGUMENT;
    for (uint32_t i = 0; holds_nets && i < node->count; i++)
        if (node->children[i])
            declare_implicit(elab, space, node->children[i]);
}

// Every signal gets its net, read or not. One that cannot have any is reported only where it is used.
static void declare_nets(Lowering *lowering, Namespace *space, const SyntaxNode *declaration) {
    for (uint32_t i = 1; declaration->kind == SYNTAX_DECLARATION && i < declaration->count; i++) {
        Symbol *symbol = symbol_find(lowering->elab, space, declaration->children[i]->name);
        if (symbol && symbol->kind == SYMBOL_SIGNAL)
            net_of(lowering, symbol, declaration);
        elab_take_failure(lowering->elab);
    }
}

static void declare_item(Lowering *lowering, const LiveItem *item) {
    const SyntaxNode *node = item->node;
    if (node->kind == SYNTAX_CONTINUOUS_ASSIGN)
        declare_implicit(lowering->elab, item->space, node->children[0]);
    for (uint32_t i = INSTANCE_FIRST_PORT; node->kind == SYNTAX_INSTANCE && i < node->count; i++)
        declare_implicit(lowering->elab, item->space, node->children[i]);
    declare_nets(lowering, item->space, node);
}

// `node` is the text that does it: a CONTINUOUS_ASSIGN, or a DECLARATOR with a value.
static void assign_continuously(Lowering *lowering, Namespace *space, const SyntaxNode *node,
                                const SyntaxNode *target) {
    Evaluator evaluator = lowering_evaluator(lowering, space, RUN_CONTINUOUS);
    statement_begin(&evaluator, node, node->span, node->span);
    References parts = {0};
    const Type *type = target_resolve(&evaluator, target, &parts);
    if (!elab_failed(lowering->elab)) {
        NodeId value = evaluate_for_target(&evaluator, node->children[1], target, type);
        if (elab_failed(lowering->elab))
            value = box_failed_value(&evaluator, node->children[1], (uint32_t)type->width);
        target_drive(&evaluator, &parts, (Drive){.value = value}, node);
    }
    array_free(&parts);
    if (elab_failed(lowering->elab) && affects_hardware(&evaluator, node))
        box_failed(&evaluator, node);
    elab_take_failure(lowering->elab);
}

static void assign_declared_nets(Lowering *lowering, const LiveItem *item) {
    for (uint32_t i = 1; declares_nets(item->node) && i < item->node->count; i++) {
        const SyntaxNode *declarator = item->node->children[i];
        SyntaxNode name = {.kind = SYNTAX_IDENTIFIER, .name = declarator->name, .span = declarator->span};
        if (signal_with_value(lowering, item, declarator))
            assign_continuously(lowering, item->space, declarator, &name);
    }
}

static bool has_outputs(const SyntaxNode *list) {
    for (uint32_t i = 0; i < syntax_count(list); i++)
        if (list->children[i]->kind == SYNTAX_DECLARATION &&
            list->children[i]->flags & (SYNTAX_OUTPUT | SYNTAX_REF))
            return true;
    return false;
}

// What is bound is nearly always a checker, which has inputs only.
static bool binds_hardware(const Elaborator *elab, const SyntaxNode *bind) {
    const SyntaxNode *module =
        bind->count > 1 ? syntax_definition(elab->syntax, bind->children[1]->children[INSTANCE_TYPE]->name)
                        : NULL;
    return !module || has_outputs(module->children[MODULE_PORTS]) ||
           has_outputs(module->children[MODULE_ITEMS]);
}

static void lower_item(Lowering *lowering, const LiveItem *item) {
    Elaborator *elab = lowering->elab;
    const SyntaxNode *node = item->node;
    lowering->scope = scope_of(lowering, item->space);
    if (node->kind == SYNTAX_CONTINUOUS_ASSIGN)
        assign_continuously(lowering, item->space, node, node->children[0]);
    else if (node->kind == SYNTAX_DECLARATION)
        assign_declared_nets(lowering, item);
    else if (node->kind == SYNTAX_PROCESS && node->tag != PROCESS_INITIAL)
        lower_process(lowering, item);
    else if (node->kind == SYNTAX_INSTANCE)
        (item->instance ? lower_instance : lower_cell)(lowering, item);
    else if (node->kind == SYNTAX_UNSUPPORTED)
        elab_fail(elab, node, "%s", elab_text(elab, node->name));
    else if (node->kind == SYNTAX_ALIAS || (node->kind == SYNTAX_BIND && binds_hardware(elab, node)))
        elab_fail(elab, node, node->kind == SYNTAX_ALIAS ? "alias" : "bind");
    else if (node->kind == SYNTAX_SYSTEM_CALL && strcmp(elab_text(elab, node->name), "$info") != 0)
        workspace_warning(elab->workspace, "elaboration-task", node->span.begin,
                          "the design reaches %s with these parameters", elab_text(elab, node->name));
    elab_report_failure(elab);
    elab_allows(elab, LIMIT_NODES, lowering->circuit->nodes.count + lowering->circuit->operands.count / 4,
                node->span.begin);
}

static void for_each_item(Lowering *lowering, void (*visit)(Lowering *lowering, const LiveItem *item)) {
    const Body *body = lowering->body;
    const SyntaxNode *header = body->module->children[MODULE_PORTS];
    for (uint32_t i = 0; i < syntax_count(header) && !lowering->elab->is_aborted; i++)
        visit(lowering, &(LiveItem){.node = header->children[i], .space = body->space});
    for (size_t i = 0; i < body->items.count && !lowering->elab->is_aborted; i++)
        visit(lowering, &body->items.items[i]);
}

static void lowering_free(Lowering *lowering) {
    array_free(&lowering->ports);
    array_free(&lowering->nets);
    array_free(&lowering->drives);
    array_free(&lowering->writes);
    array_free(&lowering->initial_failures);
    array_free(&lowering->boxes);
    array_free(&lowering->table_roms);
    array_free(&lowering->path_of_branch);
    array_free(&lowering->floating_pairs);
    map_free(&lowering->statements);
    map_free(&lowering->tables);
    map_free(&lowering->floating);
    frame_free(&lowering->frame);
}

void lowered_free(Lowered *lowered) {
    circuit_free(&lowered->circuit);
    array_free(&lowered->terminals);
    array_free(&lowered->ranges);
    array_free(&lowered->links);
    array_free(&lowered->connections);
    array_free(&lowered->probes);
    *lowered = (Lowered){0};
}

static void lower_once(Lowering *lowering) {
    Elaborator *elab = lowering->elab;

    ports_declare(lowering);
    for_each_item(lowering, declare_item);
    for_each_item(lowering, initialise_declared);
    for_each_item(lowering, initialise_by_block);
    for_each_item(lowering, lower_item);
    const FlatBody *flat = syntax_flat_body(elab->syntax, lowering->body->module);
    if (flat)
        lower_flat_cells(lowering, flat);
    lower_box_instances(lowering);
    memories_finish(lowering);
    if (lowering->must_restart || elab->is_aborted)
        return;
    initials_report_failures(lowering);
    ports_finish(lowering);
}

void lower_body(Elaborator *elab, const Body *body, Lowered *all, uint32_t *pass_count) {
    Lowered *result = &all[body->index];
    for (bool is_done = false; !is_done;) {
        lowered_free(result);
        circuit_init(&result->circuit, body->module->name);
        Lowering lowering = {.elab = elab,
                             .body = body,
                             .all = all,
                             .result = result,
                             .circuit = &result->circuit,
                             .pass = ++*pass_count,
                             .frame.circuit = &result->circuit,
                             .run = 1};
        lower_once(&lowering);
        is_done = !lowering.must_restart || elab->is_aborted;
        lowering_free(&lowering);
    }
}
