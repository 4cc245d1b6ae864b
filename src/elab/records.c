// Ties the circuit to the source: scopes, statements, their guards, and what they assign.
#include "circuit/build.h"
#include "elab/lowering.h"

uint32_t scope_of(Lowering *lowering, Namespace *space) {
    while (space && (!space->label.name || space->kind == SPACE_AUTOMATIC))
        space = space->holder;
    if (!space)
        return 0;
    if (space->scope_pass != lowering->pass) {
        Scope scope = space->label;
        scope.parent = scope_of(lowering, space->holder);
        space->scope = (uint32_t)lowering->circuit->scopes.count;
        space->scope_pass = lowering->pass;
        array_push(&lowering->circuit->scopes, scope);
    }
    return space->scope;
}

static bool records(const Evaluator *evaluator) {
    return evaluator->mode > RUN_INITIAL && !evaluator->is_unrecorded;
}

// The turns of a loop share their statements.
uint32_t statement_begin(Evaluator *evaluator, const SyntaxNode *node, Span span, Span whole) {
    if (!records(evaluator))
        return evaluator->head;
    Lowering *lowering = evaluator->lowering;
    Circuit *circuit = evaluator->circuit;
    uint32_t statement = (uint32_t)circuit->statements.count;
    if (evaluator->head)
        statement = map_intern(&lowering->statements, map_pair(node->id, evaluator->head), statement);
    if (statement == circuit->statements.count)
        array_push(&circuit->statements, {span, lowering->scope, evaluator->head, whole});
    circuit->statement = statement;
    return statement;
}

uint32_t branch_add(Evaluator *evaluator, uint32_t parent, NodeId condition, bool taken, uint32_t head) {
    if (!evaluator->lowering || circuit_is_constant(evaluator->circuit, condition))
        return parent;
    if (evaluator->mode == RUN_INITIAL)
        return NO_INDEX;
    array_push(&evaluator->circuit->branches, {parent, condition, taken, head});
    return (uint32_t)evaluator->circuit->branches.count - 1;
}

NodeId branch_condition(Evaluator *evaluator) {
    Circuit *circuit = evaluator->circuit;
    IndexArray *known = &evaluator->lowering->path_of_branch;
    array_resize(known, circuit->branches.count);
    known->items[0] = circuit_number(circuit, 1, 1);
    IndexArray missing = {0};
    for (uint32_t branch = evaluator->branch; !known->items[branch];
         branch = circuit->branches.items[branch].parent)
        array_push(&missing, branch);
    while (missing.count) {
        uint32_t index = array_pop(&missing);
        Branch branch = circuit->branches.items[index];
        NodeId own = branch.taken ? branch.condition : circuit_not(circuit, branch.condition);
        known->items[index] = circuit_binary(circuit, OP_AND, known->items[branch.parent], own);
    }
    array_free(&missing);
    return known->items[evaluator->branch];
}

void assignment_record(Evaluator *evaluator, const Symbol *symbol, NodeId value) {
    Circuit *circuit = evaluator->circuit;
    if (records(evaluator) && circuit->statement)
        array_push(&circuit->assignments, {circuit->statement, evaluator->branch, symbol->signal, value});
}
