// Runs functions and tasks in the frame of their caller. Arguments are copied in, and outputs copied back.
#include "circuit/build.h"
#include "elab/lowering.h"

typedef struct {
    Symbol *formal;
    Binding actual;
    NodeId value;
} Argument;

typedef ARRAY(Argument) Arguments;

static const SyntaxNode *callee_of(const SyntaxNode *call) {
    return call->kind == SYNTAX_CALL ? call->children[0] : call;
}

static bool is_enum_method(Evaluator *evaluator, const SyntaxNode *call) {
    const SyntaxNode *callee = callee_of(call);
    if (callee->kind != SYNTAX_MEMBER || elab_failed(evaluator->elab))
        return false;
    const Type *type = declared_type_of(evaluator, callee->children[0]);
    return !elab_take_failure(evaluator->elab).kind && type->members;
}

// Within a function its name is also that of its result, which is passed over here.
static Symbol *function_called(Evaluator *evaluator, const SyntaxNode *call) {
    Elaborator *elab = evaluator->elab;
    const SyntaxNode *callee = callee_of(call);
    Reference reference = {0};
    if (callee->kind == SYNTAX_IDENTIFIER) {
        reference.symbol = symbol_lookup(elab, evaluator->space, callee->name);
        while (reference.symbol && reference.symbol->kind != SYMBOL_FUNCTION)
            reference.symbol = symbol_lookup(elab, reference.symbol->space->parent, callee->name);
    } else {
        reference_resolve(evaluator, callee, false, &reference);
    }
    if (!reference.symbol || reference.symbol->kind != SYMBOL_FUNCTION)
        elab_fail_undeclared(elab, callee, "unknown-function", callee->name);
    return !elab_failed(elab) && symbol_resolve(elab, reference.symbol) ? reference.symbol : NULL;
}

static void list_formals(Elaborator *elab, Namespace *inside, Arguments *arguments) {
    const SyntaxNode *formals = inside->node->children[1];
    for (uint32_t i = 0; i < syntax_count(formals); i++) {
        for (uint32_t j = 1; j < formals->children[i]->count; j++) {
            const SyntaxNode *declarator = formals->children[i]->children[j];
            array_push(arguments, {symbol_find(elab, inside, declarator->name),
                                   {declarator->children[1], inside->parent},
                                   NO_NODE});
        }
    }
}

static void match_actuals(Evaluator *evaluator, const SyntaxNode *call, const Arguments *arguments) {
    for (uint32_t i = 1; call->kind == SYNTAX_CALL && i < call->count; i++) {
        const SyntaxNode *actual = call->children[i];
        size_t position = actual->name ? 0 : i - 1;
        while (actual->name && position < arguments->count &&
               arguments->items[position].formal->name != actual->name)
            position++;
        if (position < arguments->count && actual->children[0])
            arguments->items[position].actual = (Binding){actual->children[0], evaluator->space};
        else if (actual->children[0])
            elab_fail(evaluator->elab, actual, "argument that the function does not take");
    }
}

static bool is_untyped(const SyntaxNode *type) {
    return type->kind == SYNTAX_TYPE && type->tag == TYPE_IMPLICIT && !type->children[0];
}

// A `let` has no types of its own, so each use gets a scope in which its arguments have those of the actuals.
static Namespace *let_scope(Evaluator *evaluator, const Symbol *let, const SyntaxNode *call) {
    Elaborator *elab = evaluator->elab;
    Namespace *inside = space_new(elab, SPACE_AUTOMATIC, let->space, let->declaration);
    elab_spend(elab, 4ULL * WORK_PER_STEP, call->span.begin);
    space_declare(elab, inside, let->declaration->children[1], 0);
    Arguments arguments = {0};
    list_formals(elab, inside, &arguments);
    match_actuals(evaluator, call, &arguments);
    for (size_t i = 0; i < arguments.count; i++) {
        Argument argument = arguments.items[i];
        Evaluator there = *evaluator;
        there.space = argument.actual.space;
        if (argument.actual.node && is_untyped(argument.formal->declaration->children[0])) {
            argument.formal->type = type_of(&there, argument.actual.node);
            argument.formal->resolution = RESOLVED;
        }
    }
    array_free(&arguments);
    return inside;
}

static const SyntaxNode *let_expression(const Symbol *function) {
    const SyntaxNode *node = function->declaration;
    return node->flags & SYNTAX_LET ? node->children[2]->children[0]->children[0] : NULL;
}

const Type *call_type(Evaluator *evaluator, const SyntaxNode *call) {
    if (is_enum_method(evaluator, call))
        return enum_method(evaluator, callee_of(call), NULL, false).type;
    const Symbol *function = function_called(evaluator, call);
    if (!function || !let_expression(function))
        return function ? function->type : type_bit(evaluator->elab);
    Evaluator inside = *evaluator;
    inside.space = let_scope(evaluator, function, call);
    return type_of(&inside, let_expression(function));
}

static void evaluate_actuals(Evaluator *evaluator, const SyntaxNode *call, const Arguments *arguments) {
    Elaborator *elab = evaluator->elab;
    Namespace *space = evaluator->space;
    for (size_t i = 0; i < arguments->count && !elab_failed(elab); i++) {
        Argument *argument = &arguments->items[i];
        Symbol *formal = argument->formal;
        if (!symbol_resolve(elab, formal) ||
            !elab_allows(elab, LIMIT_WIDTH, formal->type->width, call->span.begin))
            break;
        evaluator->space = argument->actual.space;
        if (formal->direction == SYNTAX_OUTPUT)
            argument->value =
                circuit_filled(evaluator->circuit, false, (uint32_t)MAX_OF(formal->type->width, 1));
        else if (argument->actual.node)
            argument->value = evaluate_as(evaluator, argument->actual.node, formal->type);
        else
            elab_fail(elab, call, "call without the argument '%s'", elab_text(elab, formal->name));
    }
    evaluator->space = space;
}

static NodeId local_value(Evaluator *evaluator, Symbol *symbol, const SyntaxNode *at) {
    uint32_t variable = variable_of(evaluator, symbol, false, at);
    return variable == MAP_ABSENT ? NO_NODE
                                  : frame_read(evaluator->frame, variable, 0, (uint32_t)symbol->type->width);
}

static bool is_copied_back(const Argument *argument) {
    const Symbol *formal = argument->formal;
    return formal->direction & (SYNTAX_OUTPUT | SYNTAX_REF) && !(formal->declaration->flags & SYNTAX_CONST) &&
           argument->actual.node;
}

// `inside` stands in the function's scope. Leaves the outputs in `arguments`.
static Value run_body(Evaluator *inside, const Symbol *function, const Arguments *arguments) {
    const SyntaxNode *node = function->declaration;
    for (size_t i = 0; i < arguments->count; i++)
        variable_set(inside, arguments->items[i].formal, arguments->items[i].value, node);
    if (let_expression(function))
        return evaluate_self(inside, let_expression(function));
    JumpTarget end = {.kind = JUMP_RETURN,
                      .name = node->name,
                      .result = function->type->width ? inside->space->first : NULL};
    if (end.result && variable_of(inside, end.result, false, node) != MAP_ABSENT)
        variable_set(inside, end.result,
                     circuit_filled(inside->circuit, false, (uint32_t)function->type->width), node);
    jump_target_push(inside, &end);
    execute_all(inside, node->children[2]);
    jump_target_pop(inside);
    for (size_t i = 0; i < arguments->count; i++)
        if (is_copied_back(&arguments->items[i]))
            arguments->items[i].value = local_value(inside, arguments->items[i].formal, node);
    return (Value){end.result ? local_value(inside, end.result, node) : NO_NODE, function->type};
}

Value call_evaluate(Evaluator *evaluator, const SyntaxNode *call) {
    Elaborator *elab = evaluator->elab;
    if (!evaluator->frame)
        elab_fail(elab, call, "call where a type is needed");
    if (!elab_failed(elab) && is_enum_method(evaluator, call))
        return enum_method(evaluator, callee_of(call),
                           call->count > 1 ? call->children[1]->children[0] : NULL, true);
    Value result = {NO_NODE, type_bit(elab)};
    Symbol *function = function_called(evaluator, call);
    if (!function || !elab_spend(elab, WORK_PER_STEP, call->span.begin) ||
        !elab_allows(elab, LIMIT_CALL_DEPTH, evaluator->frame->call_depth + 1, call->span.begin))
        return result;
    Evaluator inside = *evaluator;
    inside.space = let_expression(function) ? let_scope(evaluator, function, call)
                                            : space_inside(elab, function->space, function->declaration);
    inside.targets = NULL;
    inside.head = evaluator->circuit->statement;
    uint32_t statement = evaluator->circuit->statement;
    Arguments arguments = {0};
    list_formals(elab, inside.space, &arguments);
    match_actuals(evaluator, call, &arguments);
    evaluate_actuals(evaluator, call, &arguments);
    if (!elab_failed(elab)) {
        evaluator->frame->call_depth++;
        result = run_body(&inside, function, &arguments);
        evaluator->frame->call_depth--;
    }
    evaluator->circuit->statement = statement;
    for (size_t i = 0; i < arguments.count && !elab_failed(elab); i++)
        if (is_copied_back(&arguments.items[i]))
            assign_value(evaluator, arguments.items[i].actual.node,
                         (Value){arguments.items[i].value, arguments.items[i].formal->type}, false);
    array_free(&arguments);
    return result;
}
