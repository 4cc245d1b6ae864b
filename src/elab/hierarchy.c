// Elaborates the bodies that the top leads to, depth first and without recursion.
#include "elab/instances.h"

// Values of Body.instance_count on the way.
static const uint64_t UNEXPANDED = 0;
static const uint64_t BEING_VISITED = UINT64_MAX;

typedef struct {
    Body *body;
    size_t next_item;
    uint64_t instance_count;
} Visit;

static void add_primitive(Elaborator *elab, const SyntaxNode *primitive) {
    const PortList *list = module_ports(elab, primitive);
    Name *ports = ARENA_NEW(&elab->arena, Name, list->count);
    for (uint32_t i = 0; i < list->count; i++)
        ports[i] = list->ports[i].name;
    ARRAY(UdpRow) rows = {0};
    const SyntaxNode *initial =
        list->count && list->ports->inside && list->ports->inside->kind == SYNTAX_DECLARATOR
            ? list->ports->inside->children[1]
            : NULL;
    const SyntaxNode *items = primitive->children[MODULE_ITEMS];
    for (uint32_t i = 0; i < syntax_count(items); i++) {
        const SyntaxNode *item = items->children[i];
        if (item->kind == SYNTAX_PROCESS && item->children[0]->kind == SYNTAX_ASSIGN)
            initial = item->children[0]->children[1];
        for (uint32_t row = 0; item->kind == SYNTAX_TABLE && row < item->count; row++)
            array_push(&rows, {elab_text(elab, item->children[row]->name), item->children[row]->span.begin});
    }
    Udp udp = {primitive->name, ports, list->count, 'x', rows.items, rows.count};
    if (initial && initial->kind == SYNTAX_NUMBER)
        udp.initial =
            elab_text(elab, initial->name)[names_length(&elab->workspace->names, initial->name) - 1];
    cell_library_add_udp(elab->options.cells, &udp);
    array_free(&rows);
}

static void declare_unit(Elaborator *elab) {
    elab->unit = space_new(elab, SPACE_PACKAGE, NULL, NULL);
    for (size_t i = 0; i < elab->syntax->items.count; i++) {
        const SyntaxNode *item = elab->syntax->items.items[i];
        space_declare_item(elab, elab->unit, item);
        if (item->kind == SYNTAX_MODULE && item->tag == MODULE_PRIMITIVE &&
            syntax_definition(elab->syntax, item->name) == item)
            add_primitive(elab, item);
    }
}

// Those records of a large netlist that are modules are treated like any other instance.
static void add_flat_instances(Elaborator *elab, Body *body) {
    const FlatBody *flat = syntax_flat_body(elab->syntax, body->module);
    for (size_t i = 0; flat && i < flat->cells.count; i++) {
        const FlatCell *cell = &flat->cells.items[i];
        if (cell->is_gate || !instance_definition(elab, cell->type))
            continue;
        const SyntaxNode *node = syntax_cell_instance(&elab->arena, &elab->workspace->names, flat, cell);
        space_declare_item(elab, body->space, node);
        array_push(&body->items, {.node = node, .space = body->space});
    }
}

// The item becomes the first element of an array of instances, and the others are added.
static void resolve_instance(Elaborator *elab, Body *body, size_t index) {
    LiveItem item = body->items.items[index];
    if (item.node->flags & SYNTAX_GATE ||
        !instance_definition(elab, item.node->children[INSTANCE_TYPE]->name))
        return;
    Symbol *symbol = symbol_find(elab, item.space, item.node->name);
    if (!symbol || symbol->declarator != item.node) { // it has no name, or one that is taken
        symbol = symbol_add(elab, item.space, SYMBOL_INSTANCE, NO_NAME);
        symbol->declaration = symbol->declarator = item.node;
    }
    if (!symbol_resolve(elab, symbol)) {
        elab_report_failure(elab);
        return;
    }
    for (uint32_t position = 0; position < symbol->type->width; position++) {
        item.instance = symbol_element(elab, symbol, position)->instance;
        item.child = item.instance->child;
        if (position)
            array_push(&body->items, item);
        else
            body->items.items[index] = item;
    }
}

static void check_import(Elaborator *elab, const SyntaxNode *import) {
    if (import->kind == SYNTAX_IMPORT && !syntax_package(elab->syntax, import->name) &&
        strcmp(elab_text(elab, import->name), "std") != 0)
        elab_fail_undeclared(elab, import, "unknown-package", import->name);
    elab_report_failure(elab);
}

static void expand(Elaborator *elab, Body *body) {

    const SyntaxNode *imports = body->module->children[MODULE_IMPORTS];
    for (uint32_t i = 0; i < syntax_count(imports); i++)
        check_import(elab, imports->children[i]);
    generate_items(elab, body->space, body->module->children[MODULE_ITEMS]);
    add_flat_instances(elab, body);
    for (size_t i = 0; i < body->items.count; i++) {
        LiveItem item = body->items.items[i];
        if (item.node->kind == SYNTAX_DEFPARAM)
            defparam_declare(elab, item.space, item.node);
        check_import(elab, item.node);
    }
    for (const Defparam *defparam = body->space->defparams; defparam; defparam = defparam->next)
        defparam_route(elab, body->space, *defparam);
    for (size_t i = 0; i < body->items.count && !elab->is_aborted; i++)
        if (body->items.items[i].node->kind == SYNTAX_INSTANCE && !body->items.items[i].instance)
            resolve_instance(elab, body, i);
    body->instance_count = BEING_VISITED;
}

static void visit_all(Elaborator *elab, Hierarchy *hierarchy, Body *top) {
    ARRAY(Visit) path = {0};
    expand(elab, top);
    array_push(&path, {top, 0, 1});
    while (path.count && !elab->is_aborted) {
        Visit *visit = &array_last(&path);
        if (visit->next_item == visit->body->items.count) {
            visit->body->instance_count = visit->instance_count;
            visit->body->index = (uint32_t)hierarchy->bodies.count;
            array_push(&hierarchy->bodies, array_pop(&path).body);
            continue;
        }
        const LiveItem *item = &visit->body->items.items[visit->next_item];
        Body *child = item->child ? item->instance->child : NULL;
        if (child && child->instance_count == BEING_VISITED) {
            workspace_error(elab->workspace, "recursive-module", item->node->span.begin,
                            "module '%s' contains itself without end", elab_text(elab, child->module->name));
            elab->is_aborted = true;
        } else if (child && child->instance_count == UNEXPANDED) {
            if (elab_allows(elab, LIMIT_HIERARCHY_DEPTH, path.count, item->node->span.begin))
                expand(elab, child);
            array_push(&path, {child, 0, 1});
        } else {
            visit->instance_count += child ? child->instance_count : 0;
            elab_allows(elab, LIMIT_INSTANCES, visit->instance_count, item->node->span.begin);
            visit->next_item++;
        }
    }
    array_free(&path);
}

Hierarchy *hierarchy_elaborate(Workspace *workspace, const Syntax *syntax, const ElabOptions *options) {
    const SyntaxNode *module = syntax_definition(syntax, options->top);
    if (!module) {
        workspace_error(workspace, "no-top", NO_LOCATION, "there is no module '%s'",
                        names_text(&workspace->names, options->top));
        return NULL;
    }
    Hierarchy *hierarchy = NEW(Hierarchy, 1);
    Elaborator *elab = hierarchy->elaborator = NEW(Elaborator, 1);
    elab_init(elab, workspace, syntax, options);
    types_init(elab);
    declare_unit(elab);
    Body *top = top_body(elab, module);
    hierarchy->top = elab->top = top;
    visit_all(elab, hierarchy, top);
    if (!diagnostics_failed(&workspace->diagnostics))
        return hierarchy;
    hierarchy_free(hierarchy);
    return NULL;
}

void hierarchy_free(Hierarchy *hierarchy) {
    if (!hierarchy)
        return;
    elab_free(hierarchy->elaborator);
    free(hierarchy->elaborator);
    array_free(&hierarchy->bodies);
    free(hierarchy);
}
