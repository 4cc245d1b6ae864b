// Unfolds generate constructs into the list of a body's live items.
#include "circuit/build.h"
#include "elab/instances.h"

static void generate_construct(Elaborator *elab, Namespace *space, const SyntaxNode *node, uint32_t number);

static bool is_construct(const SyntaxNode *item) {
    return item->kind == SYNTAX_IF || item->kind == SYNTAX_CASE || item->kind == SYNTAX_FOR ||
           item->kind == SYNTAX_BLOCK;
}

static void generate_item(Elaborator *elab, Namespace *space, const SyntaxNode *item) {
    if (is_construct(item))
        generate_construct(elab, space, item, item->kind == SYNTAX_BLOCK ? 0 : ++space->generate_count);
    else if (item->kind != SYNTAX_EMPTY)
        array_push(&space->body->items, {.node = item, .space = space});
}

void generate_items(Elaborator *elab, Namespace *space, const SyntaxNode *list) {
    for (uint32_t i = 0; i < syntax_count(list) && !elab->is_aborted; i++)
        generate_item(elab, space, list->children[i]);
}

// A block without a label is named after the place of its construct (IEEE 1800-2017, 27.6).
static Name block_name(Elaborator *elab, const SyntaxNode *body, uint32_t number) {
    if (body->kind == SYNTAX_BLOCK && body->name)
        return body->name;
    Text text = {0};
    text_format(&text, "genblk%u", number);
    Name name = names_intern(&elab->workspace->names, text.items, text.count);
    array_free(&text);
    return name;
}

static Symbol *add_scope_symbol(Elaborator *elab, Namespace *space, SymbolKind kind, Name name) {
    Symbol *symbol = symbol_add(elab, space, kind, symbol_find(elab, space, name) ? NO_NAME : name);
    symbol->type = type_bit(elab);
    symbol->resolution = RESOLVED;
    return symbol;
}

static void fill_block(Elaborator *elab, Namespace *block, const SyntaxNode *body) {
    elab_spend(elab, (uint64_t)body->count * WORK_PER_STEP / 4, body->span.begin);
    if (body->kind == SYNTAX_BLOCK) {
        space_declare(elab, block, body, 0);
        generate_items(elab, block, body);
    } else {
        space_declare_item(elab, block, body);
        generate_item(elab, block, body);
    }
}

static void generate_block(Elaborator *elab, Namespace *space, const SyntaxNode *body, uint32_t number) {
    if (body->kind == SYNTAX_IF || body->kind == SYNTAX_CASE) {
        generate_construct(elab, space, body, number);
    } else if (!number && !body->name) { // a bare `begin` is not standard, and tools give it no scope
        fill_block(elab, space, body);
    } else {
        Namespace *block = space_new(elab, SPACE_GENERATE, space, body);
        block->label.name = block_name(elab, body, number);
        symbol_add_element(elab, add_scope_symbol(elab, space, SYMBOL_BLOCK, block->label.name), 0, block);
        fill_block(elab, block, body);
    }
}

static bool holds(Evaluator *evaluator, NodeId condition, const SyntaxNode *at) {
    if (!circuit_is_constant(evaluator->circuit, condition))
        elab_fail(evaluator->elab, at, "generate condition that is x");
    return !elab_failed(evaluator->elab) && circuit_is_ones(evaluator->circuit, condition);
}

static const SyntaxNode *chosen_by_if(Evaluator *evaluator, const SyntaxNode *node) {
    for (uint32_t i = 0; i + 1 < node->count; i += 2)
        if (holds(evaluator, evaluate_condition(evaluator, node->children[i]), node->children[i]))
            return node->children[i + 1];
    return node->count % 2 ? node->children[node->count - 1] : NULL;
}

static const SyntaxNode *chosen_by_case(Evaluator *evaluator, const SyntaxNode *node) {
    const Type *type = type_of(evaluator, node->children[0]);
    for (uint32_t i = 1; i < node->count; i++)
        type = type_with_labels(evaluator, type, node->children[i]);
    Value selector = {evaluate_in(evaluator, node->children[0], type), type};
    const SyntaxNode *otherwise = NULL;
    for (uint32_t i = 1; i < node->count; i++) {
        const SyntaxNode *item = node->children[i];
        if (item->count == 1)
            otherwise = item->children[0];
        else if (holds(evaluator, evaluate_labels(evaluator, selector, item, WILDCARD_NONE), item))
            return item->children[0];
    }
    return otherwise;
}

// Gives the genvar its first value, in a scope of its own. NULL after a failure.
static Symbol *start_loop(Elaborator *elab, Namespace *space, const SyntaxNode *node) {
    const SyntaxNode *start = syntax_count(node->children[0]) == 1 ? node->children[0]->children[0] : NULL;
    const SyntaxNode *step = syntax_count(node->children[2]) == 1 ? node->children[2]->children[0] : NULL;
    const SyntaxNode *named = start ? start->children[start->kind == SYNTAX_DECLARATION] : NULL;
    const SyntaxNode *value = start && start->kind == SYNTAX_DECLARATION ? named->children[1]
                              : start                                    ? start->children[1]
                                                                         : NULL;
    if (!value || !node->children[1] || !step || step->kind != SYNTAX_ASSIGN) {
        elab_fail(elab, node, "generate loop without one genvar, a condition and a step");
        return NULL;
    }
    Symbol *genvar =
        symbol_add(elab, space_new(elab, SPACE_GENERATE, space, node), SYMBOL_CONSTANT, named->name);
    symbol_set_constant(genvar, constant_evaluate(elab, space, value, type_integer(elab)));
    return genvar;
}

static void generate_loop(Evaluator *evaluator, const SyntaxNode *node, uint32_t number) {
    Elaborator *elab = evaluator->elab;
    Namespace *space = evaluator->space;
    Symbol *genvar = start_loop(elab, space, node);
    if (!genvar)
        return;
    const SyntaxNode *body = node->children[3];
    Name name = block_name(elab, body, number);
    Symbol *loop = add_scope_symbol(elab, space, SYMBOL_LOOP, name);
    evaluator->space = genvar->space;
    while (holds(evaluator, evaluate_condition(evaluator, node->children[1]), node) &&
           elab_allows(elab, LIMIT_GENERATE_STEPS, ++elab->generate_steps, node->span.begin)) {
        Namespace *block = space_new(elab, SPACE_GENERATE, space, body);
        block->label = (Scope){
            .name = name, .has_index = true, .index = (int32_t)genvar->constant.value[0], .span = body->span};
        symbol_add_element(elab, loop, block->label.index, block);
        symbol_set_constant(symbol_add(elab, block, SYMBOL_CONSTANT, genvar->name), genvar->constant);
        fill_block(elab, block, body);
        NodeId next = evaluate_assigned(evaluator, node->children[2]->children[0], genvar->type);
        symbol_set_constant(genvar, constant_from_node(elab, next, genvar->type));
    }
}

// `number` counts the constructs of the scope, and is 0 for a block that stands by itself.
static void generate_construct(Elaborator *elab, Namespace *space, const SyntaxNode *node, uint32_t number) {
    if (!elab_enter(elab, node))
        return;
    Frame frame = {0};
    Evaluator evaluator = constant_evaluator(elab, space, &frame);
    const SyntaxNode *body = node->kind == SYNTAX_BLOCK ? node : NULL;
    if (node->kind == SYNTAX_FOR)
        generate_loop(&evaluator, node, number);
    else if (!body)
        body = (node->kind == SYNTAX_IF ? chosen_by_if : chosen_by_case)(&evaluator, node);
    if (body && !elab_failed(elab))
        generate_block(elab, space, body, number);
    frame_free(&frame);
    elab_leave(elab);
    elab_report_failure(elab);
}
