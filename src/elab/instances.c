#include "elab/instances.h"

// A new body or interface counts as this many turns of a generate loop, which bounds recursion through
// parameters.
enum { BODY_STEPS = 4 };

static void add_port(Elaborator *elab, const SyntaxNode *module, PortList *list, ModulePort port) {
    if (port.name)
        map_intern(&elab->port_positions, map_pair(module->id, port.name), list->count);
    list->ports[list->count++] = port;
}

const PortList *module_ports(Elaborator *elab, const SyntaxNode *module) {
    uint32_t index = map_intern(&elab->port_list_of_module, module->id, (uint32_t)elab->port_lists.count);
    if (index < elab->port_lists.count)
        return elab->port_lists.items[index];
    const SyntaxNode *header = module->children[MODULE_PORTS];
    size_t room = 0;
    for (uint32_t i = 0; i < syntax_count(header); i++)
        room += MAX_OF(header->children[i]->count, 1);
    PortList *list = arena_zeroed(&elab->arena, 1, sizeof *list + room * sizeof *list->ports);
    for (uint32_t i = 0; i < syntax_count(header); i++) {
        const SyntaxNode *entry = header->children[i];
        if (entry->kind == SYNTAX_PORT)
            add_port(elab, module, list, (ModulePort){entry->name, entry->children[0]});
        for (uint32_t j = 1; entry->kind == SYNTAX_DECLARATION && j < entry->count; j++)
            add_port(elab, module, list, (ModulePort){entry->children[j]->name, entry->children[j]});
    }
    array_push(&elab->port_lists, list);
    return list;
}

static void connect_by_wildcard(Elaborator *elab, Namespace *space, const PortList *list, Span span,
                                const SyntaxNode **connections, const bool *is_named) {
    for (uint32_t i = 0; i < list->count; i++) {
        SyntaxNode name = {.kind = SYNTAX_IDENTIFIER, .name = list->ports[i].name, .span = span};
        if (!is_named[i] && symbol_lookup(elab, space, name.name))
            connections[i] = arena_copy(&elab->arena, &name, 1, sizeof name);
    }
}

const SyntaxNode **instance_connections(Elaborator *elab, Namespace *space, const SyntaxNode *instance,
                                        const SyntaxNode *module) {
    const PortList *list = module_ports(elab, module);
    const SyntaxNode **connections = NEW(const SyntaxNode *, list->count);
    bool *is_named = NEW(bool, list->count);
    const SyntaxNode *wildcard = NULL;
    for (uint32_t i = INSTANCE_FIRST_PORT; i < instance->count; i++) {
        const SyntaxNode *argument = instance->children[i];
        uint32_t position = argument->name
                                ? map_get(&elab->port_positions, map_pair(module->id, argument->name))
                                : i - INSTANCE_FIRST_PORT;
        if (argument->flags & SYNTAX_WILDCARD) {
            wildcard = argument;
        } else if (position < list->count) {
            connections[position] = argument->children[0];
            is_named[position] = true;
        } else if (argument->children[0]) {
            workspace_warning(elab->workspace, "no-such-port", argument->span.begin,
                              "module '%s' has no port %s%s", elab_text(elab, module->name),
                              argument->name ? "named " : "in this place", elab_text(elab, argument->name));
        }
    }
    if (wildcard)
        connect_by_wildcard(elab, space, list, wildcard->span, connections, is_named);
    free(is_named);
    return connections;
}

const SyntaxNode *instance_definition(const Elaborator *elab, Name type) {
    const SyntaxNode *definition = syntax_definition(elab->syntax, type);
    if (!definition || definition->tag == MODULE_PRIMITIVE || map_get(&elab->black_boxes, type) != MAP_ABSENT)
        return NULL;
    return definition;
}

static void override_by_name(Elaborator *elab, Namespace *space, Name name, Binding value) {
    Symbol *parameter = symbol_find(elab, space, name);
    if (parameter && parameter->is_parameter && parameter->resolution == UNRESOLVED)
        parameter->override = value;
    else
        workspace_warning(elab->workspace, "no-such-parameter", value.node->span.begin,
                          "'%s' has no parameter '%s' to set", elab_text(elab, space->node->name),
                          elab_text(elab, name));
}

static void override_parameters(Elaborator *elab, Namespace *space, const Symbol *instance) {
    const SyntaxNode *arguments = instance->declarator->children[INSTANCE_PARAMETERS];
    Symbol *next = space->first;
    for (uint32_t i = 0; i < syntax_count(arguments); i++) {
        const SyntaxNode *argument = arguments->children[i];
        Binding value = {argument->children[0], instance->space};
        while (!argument->name && next && !next->is_parameter)
            next = next->next;
        if (argument->name && value.node)
            override_by_name(elab, space, argument->name, value);
        if (!argument->name && next) {
            if (next->resolution == UNRESOLVED)
                next->override = value;
            next = next->next;
        }
    }
}

// Defparams are listed from the last written, which wins.
static void apply_defparams(Elaborator *elab, Namespace *space, const Defparam *defparams, Scope label) {
    ARRAY(Defparam) chosen = {0};
    for (const Defparam *defparam = defparams; defparam; defparam = defparam->next)
        if (!defparam->steps->has_index || defparam->steps->index == label.index)
            array_push(&chosen, {defparam->steps + 1, defparam->step_count - 1, defparam->value, NULL});
    while (chosen.count) {
        Defparam defparam = array_pop(&chosen);
        if (defparam.step_count == 1) {
            override_by_name(elab, space, defparam.steps->name, defparam.value);
        } else {
            defparam.next = space->defparams;
            space->defparams = arena_copy(&elab->arena, &defparam, 1, sizeof defparam);
        }
    }
    array_free(&chosen);
}

static void connect_interfaces(Elaborator *elab, Namespace *space, const Symbol *instance) {
    const PortList *list = module_ports(elab, space->node);
    const SyntaxNode **connections = NULL;
    Frame frame = {0};
    Evaluator evaluator = constant_evaluator(elab, instance->space, &frame);
    for (uint32_t i = 0; i < list->count; i++) {
        Symbol *port = symbol_find(elab, space, list->ports[i].name);
        if (!port || port->kind != SYMBOL_INTERFACE)
            continue;
        if (!connections)
            connections = instance_connections(elab, instance->space, instance->declarator, space->node);
        Reference actual;
        if (connections[i] && reference_resolve(&evaluator, connections[i], false, &actual) &&
            actual.symbol && symbol_is_scope(actual.symbol)) {
            const Namespace *model = reference_scope(&evaluator, &actual, connections[i]);
            port->model =
                model && (model->kind == SPACE_INTERFACE || model->kind == SPACE_PORT) ? model : NULL;
        }
        elab_report_failure(elab);
    }
    frame_free(&frame);
    free((void *)connections);
}

static void add_to_key(Text *key, uint32_t number) {
    text_append(key, (const char *)&number, sizeof number);
}

static void add_parameter_to_key(Elaborator *elab, Text *key, Symbol *parameter, Binding value) {
    add_to_key(key, parameter->name);
    add_to_key(key, symbol_resolve(elab, parameter) ? parameter->type->id : UINT32_MAX);
    if (elab_take_failure(elab).kind) { // reported where the parameter is used
        add_to_key(key, value.node->id);
    } else if (parameter->kind == SYMBOL_CONSTANT) {
        size_t bytes = bits_words(parameter->type->width) * sizeof(uint64_t);
        text_append(key, (const char *)parameter->constant.value, bytes);
        add_to_key(key, parameter->constant.unknown != NULL);
        if (parameter->constant.unknown)
            text_append(key, (const char *)parameter->constant.unknown, bytes);
    }
}

// All that the outside has set, spelled out: equal keys mean equal bodies.
static Name key_of(Elaborator *elab, const Namespace *space) {
    typedef struct {
        Symbol *parameter;
        Binding value;
    } Override;
    ARRAY(Override) overrides = {0};
    Text key = {0};
    add_to_key(&key, space->node->id);
    for (Symbol *symbol = space->first; symbol; symbol = symbol->next) {
        if (symbol->is_parameter && symbol->resolution == UNRESOLVED && symbol->override.node)
            array_push(&overrides, {symbol, symbol->override});
        if (symbol->kind == SYMBOL_INTERFACE)
            add_to_key(&key, symbol->model ? symbol->model->key : NO_NAME);
    }
    for (size_t i = 0; i < overrides.count; i++)
        add_parameter_to_key(elab, &key, overrides.items[i].parameter, overrides.items[i].value);
    for (const Defparam *defparam = space->defparams; defparam; defparam = defparam->next) {
        add_to_key(&key, defparam->value.node->id);
        add_to_key(&key, defparam->value.space->id);
    }
    Name name = names_intern(&elab->keys, key.items, key.count);
    array_free(&overrides);
    array_free(&key);
    return name;
}

static Body *body_with_key(const Elaborator *elab, Name key) {
    uint32_t index = map_get(&elab->body_of_key, key);
    return index == MAP_ABSENT ? NULL : elab->bodies.items[index];
}

// `body` is the scope's own from the start, since working out the key may need it.
static Body *shared_body(Elaborator *elab, Namespace *space) {
    Body *body = ARENA_NEW(&elab->arena, Body, 1);
    *body = (Body){.module = space->node, .space = space};
    space->body = body;
    space->key = key_of(elab, space);
    Body *known = body_with_key(elab, space->key);
    if (known) {
        array_free(&body->items);
        return known;
    }
    map_put(&elab->body_of_key, space->key, (uint32_t)elab->bodies.count);
    array_push(&elab->bodies, body);
    elab->generate_steps += BODY_STEPS;
    elab_allows(elab, LIMIT_GENERATE_STEPS, elab->generate_steps, space->node->span.begin);
    return body;
}

Body *top_body(Elaborator *elab, const SyntaxNode *module) {
    Namespace *space = space_of_definition(elab, SPACE_MODULE, module);
    for (size_t i = 0; i < elab->options.parameter_count; i++) {
        TopParameter given = elab->options.parameters[i];
        Symbol *parameter = symbol_find(elab, space, given.name);
        if (parameter && parameter->is_parameter)
            override_by_name(elab, space, given.name, (Binding){given.value, elab->unit});
        else
            workspace_error(elab->workspace, "no-such-parameter", NO_LOCATION,
                            "-G: the top, '%s', has no parameter '%s'", elab_text(elab, module->name),
                            elab_text(elab, given.name));
    }
    return shared_body(elab, space);
}

static Namespace *configured_space(Elaborator *elab, const SyntaxNode *definition, const Symbol *instance,
                                   Scope label) {
    Namespace *space = space_of_definition(
        elab, definition->tag == MODULE_INTERFACE ? SPACE_INTERFACE : SPACE_MODULE, definition);
    override_parameters(elab, space, instance);
    apply_defparams(elab, space, instance->defparams, label);
    connect_interfaces(elab, space, instance);
    return space;
}

static Body *module_body(Elaborator *elab, const SyntaxNode *module, const Symbol *instance, Scope label) {
    Body *body = NULL;
    if (!instance->defparams && !instance->declarator->children[INSTANCE_PARAMETERS])
        body = body_with_key(elab, names_find(&elab->keys, (const char *)&module->id, sizeof module->id));
    return body ? body : shared_body(elab, configured_space(elab, module, instance, label));
}

// An interface has no body of its own: its signals and items join those of the module that holds it.
static Namespace *interface_space(Elaborator *elab, const SyntaxNode *interface, const Symbol *instance,
                                  Scope label) {
    Namespace *space = configured_space(elab, interface, instance, label);
    space->holder = instance->space;
    space->body = instance->space->body;
    space->label = label;
    space->key = key_of(elab, space);
    uint64_t depth = 0;
    for (const Namespace *above = space; above; above = above->holder)
        depth++;
    elab->generate_steps += BODY_STEPS;
    elab_allows(elab, LIMIT_HIERARCHY_DEPTH, depth, label.span.begin);
    generate_items(elab, space, interface->children[MODULE_ITEMS]);
    return space;
}

int32_t index_at(const Type *array, uint32_t position) {
    if (array->element->width > 1)
        return (int32_t)(array->width - 1 - position);
    return array->left < array->right ? array->right - (int32_t)position : array->right + (int32_t)position;
}

void instance_resolve(Elaborator *elab, Symbol *symbol) {
    const SyntaxNode *node = symbol->declarator;
    const SyntaxNode *definition = instance_definition(elab, node->children[INSTANCE_TYPE]->name);
    const Type *type =
        type_with_unpacked(elab, symbol->space, type_bit(elab), node->children[INSTANCE_DIMENSIONS]);
    symbol->type = type;
    if (symbol->space->kind == SPACE_PORT || !symbol->space->body)
        elab_fail(elab, node, "instance inside an interface port");
    bool is_array = type->form == FORM_ARRAY;
    elab->generate_steps += is_array ? type->width : 0;
    if (!definition || elab_failed(elab) ||
        !elab_allows(elab, LIMIT_GENERATE_STEPS, elab->generate_steps, node->span.begin))
        return;
    Body *child = NULL;
    for (uint32_t position = 0; position < type->width && !elab_failed(elab); position++) {
        Instance *instance = ARENA_NEW(&elab->arena, Instance, 1);
        *instance = (Instance){.position = position, .count = (uint32_t)type->width};
        instance->label = (Scope){.name = node->name,
                                  .module = definition->name,
                                  .has_index = is_array,
                                  .index = is_array ? index_at(type, position) : 0,
                                  .span = node->span};
        if (definition->tag == MODULE_INTERFACE)
            instance->interface = interface_space(elab, definition, symbol, instance->label);
        else if (!child || symbol->defparams)
            child = module_body(elab, definition, symbol, instance->label);
        instance->child = child;
        Namespace *element =
            child ? space_new(elab, SPACE_INSTANCE, symbol->space, node) : instance->interface;
        element->instance = instance;
        symbol_add_element(elab, symbol, position, element);
    }
}

static void copy_parameters(Elaborator *elab, Namespace *space, const Namespace *model) {
    for (Symbol *parameter = space->first; parameter && !elab_failed(elab); parameter = parameter->next) {
        Symbol *actual = parameter->is_parameter ? symbol_find(elab, model, parameter->name) : NULL;
        if (!actual)
            continue;
        if (symbol_resolve(elab, actual)) {
            symbol_set_constant(parameter, actual->constant);
            parameter->type = actual->type;
        } else {
            parameter->resolution = UNRESOLVABLE;
            parameter->failure = elab_take_failure(elab);
        }
    }
}

Namespace *interface_port_element(Elaborator *elab, Symbol *port, uint32_t position) {
    const SyntaxNode *interface = port->model ? port->model->node : NULL;
    const SyntaxNode *type = port->declaration->children[0];
    if (!interface && type->kind == SYNTAX_NAMED_TYPE) {
        const SyntaxNode *name = type->children[1];
        interface = syntax_definition(elab->syntax,
                                      name->kind == SYNTAX_MEMBER ? name->children[0]->name : name->name);
    }
    if (!interface || !port->space->body ||
        !elab_allows(elab, LIMIT_GENERATE_STEPS, ++elab->generate_steps, type->span.begin))
        return NULL;
    Namespace *space = space_of_definition(elab, SPACE_PORT, interface);
    bool is_array = port->type->form == FORM_ARRAY;
    space->holder = port->space;
    space->body = port->space->body;
    space->label = (Scope){.name = port->name,
                           .has_index = is_array,
                           .index = is_array ? index_at(port->type, position) : 0,
                           .span = symbol_span(port)};
    space->port = port;
    space->position = position;
    space->key = port->model ? port->model->key : key_of(elab, space);
    if (port->model)
        copy_parameters(elab, space, port->model);
    symbol_add_element(elab, port, position, space);
    return space;
}
