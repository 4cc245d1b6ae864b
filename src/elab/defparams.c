// Carries each `defparam` down the hierarchy, one instance at a time, to the parameter that it sets.
#include "elab/instances.h"

static void report_lost(Elaborator *elab, Binding value) {
    elab_fail(elab, value.node, "defparam whose target is not below it");
    elab_report_failure(elab);
}

static void aim_at_cell(Elaborator *elab, const Namespace *space, Defparam defparam) {
    uint32_t index = map_intern(&elab->defparams_of_cell, map_pair(space->id, defparam.steps->name),
                                (uint32_t)elab->cell_defparams.count);
    if (index == elab->cell_defparams.count)
        array_push(&elab->cell_defparams, NULL);
    defparam.next = elab->cell_defparams.items[index];
    elab->cell_defparams.items[index] = arena_copy(&elab->arena, &defparam, 1, sizeof defparam);
}

const Defparam *defparams_of_cell(const Elaborator *elab, const Namespace *space, Name instance) {
    uint32_t index = map_get(&elab->defparams_of_cell, map_pair(space->id, instance));
    return index == MAP_ABSENT ? NULL : elab->cell_defparams.items[index];
}

void defparam_route(Elaborator *elab, Namespace *space, Defparam defparam) {
    Symbol *symbol = symbol_lookup(elab, space, defparam.steps->name);
    while (symbol && defparam.step_count > 2 &&
           (symbol->kind == SYMBOL_BLOCK || symbol->kind == SYMBOL_LOOP)) {
        space = symbol_element(elab, symbol, defparam.steps->index);
        if (!space) {
            report_lost(elab, defparam.value);
            return;
        }
        defparam.steps++;
        defparam.step_count--;
        symbol = symbol_find(elab, space, defparam.steps->name);
    }
    if (symbol && symbol->kind == SYMBOL_INSTANCE && symbol->resolution == UNRESOLVED &&
        defparam.step_count > 1) {
        defparam.next = symbol->defparams;
        symbol->defparams = arena_copy(&elab->arena, &defparam, 1, sizeof defparam);
    } else if (!symbol && defparam.step_count == 2 &&
               !syntax_definition(elab->syntax, defparam.steps->name)) {
        aim_at_cell(elab, space, defparam);
    } else {
        report_lost(elab, defparam.value);
    }
}

void defparam_declare(Elaborator *elab, Namespace *space, const SyntaxNode *item) {
    uint32_t count = 1;
    const SyntaxNode *node = item->children[0];
    for (; node->kind == SYNTAX_MEMBER || node->kind == SYNTAX_INDEX; node = node->children[0])
        count += node->kind == SYNTAX_MEMBER;
    PathStep *steps = ARENA_NEW(&elab->arena, PathStep, count);
    uint32_t place = count;
    for (node = item->children[0]; place > 0; node = node->count ? node->children[0] : node) {
        if (node->kind == SYNTAX_INDEX)
            steps[place - 1] = (PathStep){NO_NAME, true, constant_integer(elab, space, node->children[1])};
        else
            steps[--place].name = node->name;
    }
    Defparam defparam = {steps, count, {item->children[1], space}, NULL};
    if (count > 2 && steps->name == space->body->module->name && !symbol_lookup(elab, space, steps->name))
        defparam = (Defparam){steps + 1, count - 1, defparam.value, NULL};
    if (!elab_failed(elab))
        defparam_route(elab, space, defparam);
    elab_report_failure(elab);
}
