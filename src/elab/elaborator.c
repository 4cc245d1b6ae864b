#include "elab/elaborator.h"

// A syntax tree's depth is met again for each call or parameter on the way, so some room is left for those.
enum { NESTING_HEADROOM = 3 };
// The work that is allowed grows with the source, so that only loops and calls meet the limit.
enum { WORK_PER_SYNTAX_NODE = 32 };

void elab_init(Elaborator *elab, Workspace *workspace, const Syntax *syntax, const ElabOptions *options) {
    *elab = (Elaborator){.workspace = workspace, .syntax = syntax, .options = *options};
    circuit_init(&elab->scratch, NO_NAME);
    elab->depth_limit = NESTING_HEADROOM * limit_value(&workspace->limits, LIMIT_NESTING);
    uint64_t steps = MIN_OF(limit_value(&workspace->limits, LIMIT_LOOP_STEPS), UINT64_MAX >> 16);
    uint64_t size = syntax->node_count;
    for (size_t i = 0; i < syntax->flat_bodies.count; i++)
        size += syntax->flat_bodies.items[i].pins.count;
    elab->work_limit = WORK_PER_STEP * steps + WORK_PER_SYNTAX_NODE * size;
    for (size_t i = 0; i < options->black_box_count; i++)
        map_put(&elab->black_boxes, options->black_boxes[i], 1);
}

void elab_free(Elaborator *elab) {
    for (size_t i = 0; i < elab->bodies.count; i++)
        array_free(&elab->bodies.items[i]->items);
    array_free(&elab->bodies);
    array_free(&elab->types);
    array_free(&elab->port_lists);
    array_free(&elab->cell_defparams);
    array_free(&elab->literals);
    array_free(&elab->symbols);
    array_free(&elab->spaces);
    Map *maps[] = {&elab->array_types,         &elab->declared_types, &elab->symbol_index,
                   &elab->inner_spaces,        &elab->elements,       &elab->body_of_key,
                   &elab->black_boxes,         &elab->reported_types, &elab->literal_of_text,
                   &elab->port_list_of_module, &elab->port_positions, &elab->defparams_of_cell};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(maps[i]);
    names_free(&elab->keys);
    circuit_free(&elab->scratch);
    arena_free(&elab->arena);
}

void elab_fail(Elaborator *elab, const SyntaxNode *at, const char *format, ...) {
    if (elab_failed(elab))
        return;
    va_list arguments;
    va_start(arguments, format);
    elab->failure = (Failure){"unsupported", arena_vformat(&elab->arena, format, arguments), at->span.begin};
    va_end(arguments);
}

void elab_fail_undeclared(Elaborator *elab, const SyntaxNode *at, const char *kind, Name name) {
    if (!elab_failed(elab))
        elab->failure = (Failure){kind, elab_text(elab, name), at->span.begin};
}

Failure elab_take_failure(Elaborator *elab) {
    Failure failure = elab->failure;
    if (!elab->is_aborted)
        elab->failure = (Failure){0};
    return failure;
}

void elab_report_failure(Elaborator *elab) {
    Failure failure = elab_take_failure(elab);
    if (failure.kind && !elab->is_aborted)
        diagnostics_add_unread(
            &elab->workspace->diagnostics,
            (Unread){.kind = failure.kind, .name = failure.reason, .location = failure.location});
}

bool elab_allows(Elaborator *elab, Limit limit, uint64_t amount, Location location) {
    if (!elab->is_aborted && !workspace_allows(elab->workspace, limit, amount, location)) {
        elab->is_aborted = true;
        elab->failure = (Failure){"limit", limit_info(limit)->name, location};
    }
    return !elab->is_aborted;
}

static bool refuse(Elaborator *elab, Limit limit, Location location) {
    return elab_allows(elab, limit, limit_value(&elab->workspace->limits, limit) + 1, location);
}

bool elab_spend(Elaborator *elab, uint64_t work, Location location) {
    elab->work += work;
    return elab->work <= elab->work_limit || refuse(elab, LIMIT_LOOP_STEPS, location);
}

bool elab_enter(Elaborator *elab, const SyntaxNode *at) {
    if (elab_failed(elab) || !elab_spend(elab, 1, at->span.begin))
        return false;
    if (elab->depth == elab->depth_limit)
        return refuse(elab, LIMIT_NESTING, at->span.begin);
    elab->depth++;
    return true;
}
