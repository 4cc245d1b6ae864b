// Initial values, from declarations and initial blocks: whatever comes out constant when they are run.
#include "circuit/build.h"
#include "elab/lowering.h"

static void commit_initial(Evaluator *evaluator) {
    Frame *frame = evaluator->frame;
    Circuit *circuit = evaluator->circuit;
    IndexArray parts = {0};
    for (uint32_t index = 0; index < frame->variables.count; index++) {
        Variable variable = frame->variables.items[index];
        if (!variable_is_signal(&variable))
            continue;
        parts.count = 0;
        for (Run run = {0}; run.offset + run.width < variable.width;) {
            run = frame_run(frame, index, run.offset + run.width, variable.width);
            NodeId value = frame_run_value(frame, run);
            array_push(&parts,
                       node_is_literal(circuit, value) ? value : unknown_node(circuit, UNKNOWN_X, run.width));
        }
        evaluator->lowering->nets.items[variable.symbol->net].initial =
            circuit_concat(circuit, parts.items, parts.count);
    }
    array_free(&parts);
}

static void put_off_failure(Lowering *lowering, Namespace *space, const SyntaxNode *text) {
    if (elab_failed(lowering->elab))
        array_push(&lowering->initial_failures, {elab_take_failure(lowering->elab), {text, space}});
}

bool declares_nets(const SyntaxNode *declaration) {
    const SyntaxNode *type = declaration->children[0];
    return declaration->tag == DECLARE_PLAIN ? type->kind == SYNTAX_TYPE && type->tag == TYPE_IMPLICIT
                                             : declaration->tag != DECLARE_VAR;
}

Symbol *signal_with_value(const Lowering *lowering, const LiveItem *item, const SyntaxNode *declarator) {
    Symbol *symbol =
        declarator->children[1] ? symbol_find(lowering->elab, item->space, declarator->name) : NULL;
    return symbol && symbol->kind == SYMBOL_SIGNAL && symbol->direction != SYNTAX_INPUT ? symbol : NULL;
}

void initialise_declared(Lowering *lowering, const LiveItem *item) {
    const SyntaxNode *node = item->node;
    for (uint32_t i = 1; node->kind == SYNTAX_DECLARATION && !declares_nets(node) && i < node->count; i++) {
        Symbol *symbol = signal_with_value(lowering, item, node->children[i]);
        if (!symbol || !net_of(lowering, symbol, node)) {
            elab_take_failure(lowering->elab);
            continue;
        }
        Evaluator evaluator = lowering_evaluator(lowering, item->space, RUN_INITIAL);
        if (!elab_allows(lowering->elab, LIMIT_WIDTH, symbol->type->width, node->span.begin))
            return;
        NodeId value = evaluate_as(&evaluator, node->children[i]->children[1], symbol->type);
        if (!node_is_literal(evaluator.circuit, value))
            elab_fail(lowering->elab, node->children[i], "initial value that is not constant");
        if (symbol->is_memory)
            memory_initialise(&evaluator, symbol, value, node);
        else
            variable_set(&evaluator, symbol, value, node);
        put_off_failure(lowering, item->space, node->children[i]);
        commit_initial(&evaluator);
    }
}

void initialise_by_block(Lowering *lowering, const LiveItem *item) {
    if (item->node->kind != SYNTAX_PROCESS || item->node->tag != PROCESS_INITIAL)
        return;
    Evaluator evaluator = lowering_evaluator(lowering, item->space, RUN_INITIAL);
    if (!affects_hardware(&evaluator, item->node))
        return;
    execute(&evaluator, item->node->children[0]);
    put_off_failure(lowering, item->space, item->node);
    commit_initial(&evaluator);
}

// A task or a path to another scope might reach any signal.
static bool reaches_hardware(Lowering *lowering, Namespace *space, const SyntaxNode *node) {
    bool is_name = node->kind == SYNTAX_IDENTIFIER || node->kind == SYNTAX_DECLARATOR;
    const Symbol *symbol = is_name ? symbol_lookup(lowering->elab, space, node->name) : NULL;
    if (node->kind == SYNTAX_IDENTIFIER &&
        (symbol ? symbol_is_scope(symbol) : node->name == lowering->elab->options.top))
        return true;
    if (symbol && symbol->kind == SYMBOL_FUNCTION && !symbol->declaration->children[0])
        return true;
    const Net *net = symbol && symbol->kind == SYMBOL_SIGNAL ? net_found(lowering, symbol) : NULL;
    if (net && (net->is_read || net->last_drive != NO_INDEX || symbol->is_port))
        return true;
    for (uint32_t i = 0; i < node->count; i++)
        if (node->children[i] && reaches_hardware(lowering, space, node->children[i]))
            return true;
    return false;
}

void initials_report_failures(Lowering *lowering) {
    for (size_t i = 0; i < lowering->initial_failures.count; i++) {
        InitialFailure failed = lowering->initial_failures.items[i];
        if (reaches_hardware(lowering, failed.text.space, failed.text.node))
            lowering->elab->failure = failed.failure;
        elab_report_failure(lowering->elab);
    }
}
