// Instances of gates and library cells: from the syntax tree, and from the records of a large netlist.
#include "circuit/build.h"
#include "elab/lowering.h"

// The cell's terminals, with room for a node and an enable for each.
typedef struct {
    IndexArray names, nodes, enables;
} Pins;

static void pins_free(Pins *pins) {
    array_free(&pins->names);
    array_free(&pins->nodes);
    array_free(&pins->enables);
}

static const CellBinding *find_cell(const Elaborator *elab, Name type, bool is_gate, Pins *pins) {
    array_resize(&pins->nodes, pins->names.count);
    array_resize(&pins->enables, pins->names.count);
    if (is_gate)
        return cell_library_primitive(elab->options.cells, type, pins->names.count);
    if (map_get(&elab->black_boxes, type) != MAP_ABSENT)
        return NULL;
    return cell_library_find(elab->options.cells, type, pins->names.items, pins->names.count);
}

static void instantiate(Lowering *lowering, const CellBinding *binding, CellInstance instance,
                        const Pins *pins) {
    if (binding->cell->needs_clock && !lowering->implicit_clock) {
        lowering->implicit_clock = circuit_wire(lowering->circuit, 1);
        array_push(&lowering->result->probes, {.wire = lowering->implicit_clock});
    }
    instance.clock = lowering->implicit_clock;
    cell_instantiate(lowering->circuit, binding, &instance, pins->nodes.items, pins->enables.items);
}

static Drive output_drive(Circuit *circuit, const CellBinding *binding, const Pins *pins, uint32_t terminal) {
    NodeId enable = pins->enables.items[terminal];
    uint32_t width = binding->terminals[terminal].width;
    return (Drive){.value = pins->nodes.items[terminal],
                   .enable = enable ? circuit_resize(circuit, enable, width, true) : NO_NODE,
                   .strength = binding->cell->is_weak ? DRIVE_PULL : DRIVE_STRONG};
}

typedef ARRAY(CellParameter) CellParameters;

// The first value for a name stays.
static void add_parameter(Elaborator *elab, CellParameters *parameters, const Cell *cell, Name name,
                          Binding value) {
    bool is_wanted = false;
    for (size_t i = 0; i < cell->parameters.count; i++)
        is_wanted |= cell->parameters.items[i].name == name;
    for (size_t i = 0; i < parameters->count; i++)
        is_wanted &= parameters->items[i].name != name;
    if (is_wanted && value.node)
        array_push(
            parameters,
            {name, constant_evaluate(elab, value.space, value.node, type_vector(elab, 64, false)).value[0]});
}

static CellParameters parameters_of(Elaborator *elab, const LiveItem *item, const Cell *cell) {
    CellParameters parameters = {0};
    for (const Defparam *defparam = defparams_of_cell(elab, item->space, item->node->name); defparam;
         defparam = defparam->next)
        add_parameter(elab, &parameters, cell, defparam->steps[1].name, defparam->value);
    const SyntaxNode *arguments = item->node->children[INSTANCE_PARAMETERS];
    for (uint32_t i = 0; i < syntax_count(arguments); i++) {
        const SyntaxNode *argument = arguments->children[i];
        Name name =
            argument->name || i >= cell->parameters.count ? argument->name : cell->parameters.items[i].name;
        add_parameter(elab, &parameters, cell, name, (Binding){argument->children[0], item->space});
    }
    return parameters;
}

static void connect_cell(Evaluator *evaluator, const SyntaxNode *node, const CellBinding *binding,
                         CellInstance instance, const Pins *pins, Share share) {
    Elaborator *elab = evaluator->elab;
    const SyntaxNode *const *arguments = node->children + INSTANCE_FIRST_PORT;
    for (uint32_t i = 0; i < binding->count; i++) {
        const SyntaxNode *given = arguments[i]->children[0];
        uint32_t width = binding->terminals[i].width;
        pins->nodes.items[i] = NO_NODE;
        if (given && binding->terminals[i].kind == TERMINAL_INPUT)
            pins->nodes.items[i] = connection_value(evaluator, given, type_vector(elab, width, false), share);
        if (elab_failed(elab) && given)
            pins->nodes.items[i] = box_failed_value(evaluator, given, width);
    }
    instantiate(evaluator->lowering, binding, instance, pins);
    for (uint32_t i = 0; i < binding->count; i++) {
        const SyntaxNode *given = arguments[i]->children[0];
        if (!given || binding->terminals[i].kind != TERMINAL_OUTPUT || !is_target(evaluator, given))
            continue;
        Drive drive = output_drive(evaluator->circuit, binding, pins, i);
        connection_drive(evaluator, given, type_vector(elab, binding->terminals[i].width, false), share,
                         &drive, 1);
    }
    elab_report_failure(elab);
}

Name indexed_name(Names *names, Name name, int32_t index) {
    Text text = {0};
    text_format(&text, "%s[%d]", names_text(names, name), index);
    name = names_intern(names, text.items, text.count);
    array_free(&text);
    return name;
}

static void connect_cells(Lowering *lowering, const LiveItem *item, const CellBinding *binding,
                          const Pins *pins) {
    Elaborator *elab = lowering->elab;
    const SyntaxNode *node = item->node;
    const Type *array =
        type_with_unpacked(elab, item->space, type_bit(elab), node->children[INSTANCE_DIMENSIONS]);
    CellParameters parameters = parameters_of(elab, item, binding->cell);
    CellInstance instance = {
        node->name, scope_of(lowering, item->space), node->span, parameters.items, parameters.count, NO_NODE};
    elab_report_failure(elab);
    for (uint32_t position = 0;
         position < array->width && elab_spend(elab, position ? 2 * WORK_PER_STEP : 0, node->span.begin);
         position++) {
        Evaluator evaluator = lowering_evaluator(lowering, item->space, RUN_CONTINUOUS);
        if (array->form == FORM_ARRAY)
            instance.name = indexed_name(&elab->workspace->names, node->name, index_at(array, position));
        connect_cell(&evaluator, node, binding, instance, pins, (Share){position, (uint32_t)array->width});
    }
    array_free(&parameters);
}

void lower_cell(Lowering *lowering, const LiveItem *item) {
    const SyntaxNode *node = item->node;
    Name type = node->children[INSTANCE_TYPE]->name;
    Pins pins = {0};
    bool is_plain = node->flags & SYNTAX_GATE || !instance_definition(lowering->elab, type);
    for (uint32_t i = INSTANCE_FIRST_PORT; i < node->count; i++) {
        array_push(&pins.names, node->children[i]->name);
        is_plain &= !(node->children[i]->flags & SYNTAX_WILDCARD);
    }
    const CellBinding *binding =
        is_plain ? find_cell(lowering->elab, type, node->flags & SYNTAX_GATE, &pins) : NULL;
    if (binding)
        connect_cells(lowering, item, binding, &pins);
    else
        array_push(&lowering->boxes, *item);
    pins_free(&pins);
}

// ---- Large netlists ----
//
// A scalar wire that only records name, and that has one plain driver, needs no symbol and no net: it is a
// wire node, found by its name. Whatever else turns up takes the general way.

typedef struct {
    NodeId wire;
    uint32_t signal;
    bool has_symbol;
} FlatNet;

typedef struct {
    Lowering *lowering;
    const FlatBody *flat;
    FlatNet *nets; // by name
    Pins pins;
} FlatLowering;

static FlatNet *flat_net(FlatLowering *state, Name name, Span span) {
    Lowering *lowering = state->lowering;
    FlatNet *net = &state->nets[name];
    if (net->wire || net->has_symbol)
        return net;
    net->has_symbol = symbol_find(lowering->elab, lowering->body->space, name) != NULL;
    if (!net->has_symbol) {
        net->wire = circuit_wire(lowering->circuit, 1);
        net->signal = (uint32_t)lowering->circuit->signals.count;
        array_push(&lowering->circuit->signals, {name, 0, net->wire, 0, 0, span});
    }
    return net;
}

// The net takes over the wire and the signal, so that what was built on them stays right.
static void give_symbol(FlatLowering *state, Name name, Span span) {
    Lowering *lowering = state->lowering;
    FlatNet *flat = flat_net(state, name, span);
    if (flat->has_symbol)
        return;
    flat->has_symbol = true;
    Symbol *symbol = symbol_add_implicit_net(lowering->elab, lowering->body->space, name);
    symbol->net = (uint32_t)lowering->nets.count;
    symbol->signal = flat->signal;
    array_push(&lowering->nets,
               {.symbol = symbol, .wire = flat->wire, .last_drive = NO_INDEX, .is_read = true});
    NodeId driver = circuit_operand(lowering->circuit, flat->wire, 0);
    if (driver)
        net_drive(lowering, &array_last(&lowering->nets), (Drive){.value = driver});
}

// The net and the bit that a pin with a symbol names. NULL if that is not a plain bit of a vector.
static Net *declared_bit(const FlatLowering *state, FlatPin pin, uint32_t *bit) {
    Lowering *lowering = state->lowering;
    Symbol *symbol = symbol_find(lowering->elab, lowering->body->space, pin.net);
    if (symbol->kind != SYMBOL_SIGNAL || !net_found(lowering, symbol))
        return NULL;
    const Type *type = symbol->type;
    int64_t offset =
        type->left < type->right ? (int64_t)type->right - pin.index : (int64_t)pin.index - type->right;
    *bit = pin.index == PIN_WHOLE_NET ? 0 : (uint32_t)offset;
    bool is_plain = pin.index == PIN_WHOLE_NET ? type->width == 1
                                               : type->form == FORM_ARRAY && type->element->width == 1 &&
                                                     (uint64_t)offset < type->width;
    return is_plain && !type->is_unpacked ? &lowering->nets.items[symbol->net] : NULL;
}

// Sets the nodes of the inputs. False if some pin needs the general way.
static bool read_flat_pins(FlatLowering *state, const FlatCell *cell, const CellBinding *binding) {
    Circuit *circuit = state->lowering->circuit;
    for (uint32_t i = 0; i < cell->pin_count; i++) {
        FlatPin pin = state->flat->pins.items[cell->first_pin + i];
        NodeId *node = &state->pins.nodes.items[i];
        if (binding->terminals[i].kind != TERMINAL_IGNORED && binding->terminals[i].width != 1)
            return false;
        if (!pin.net) {
            *node = pin.index == PIN_OPEN ? NO_NODE : circuit_number(circuit, pin.index == PIN_ONE, 1);
            continue;
        }
        const FlatNet *flat = flat_net(state, pin.net, cell->span);
        uint32_t bit = 0;
        Net *net = flat->has_symbol ? declared_bit(state, pin, &bit) : NULL;
        if (flat->has_symbol ? !net : pin.index != PIN_WHOLE_NET)
            return false;
        if (net)
            net->is_read |= binding->terminals[i].kind == TERMINAL_INPUT;
        *node = net ? circuit_slice(circuit, net->wire, bit, 1) : flat->wire;
    }
    return true;
}

static void drive_flat_pins(FlatLowering *state, const FlatCell *cell, const CellBinding *binding) {
    Circuit *circuit = state->lowering->circuit;
    for (uint32_t i = 0; i < cell->pin_count; i++) {
        FlatPin pin = state->flat->pins.items[cell->first_pin + i];
        if (!pin.net || binding->terminals[i].kind != TERMINAL_OUTPUT)
            continue;
        Drive drive = output_drive(circuit, binding, &state->pins, i);
        const FlatNet *flat = &state->nets[pin.net];
        if (!flat->has_symbol && !drive.enable && drive.strength == DRIVE_STRONG &&
            !circuit_operand(circuit, flat->wire, 0)) {
            circuit_drive(circuit, flat->wire, drive.value);
            continue;
        }
        give_symbol(state, pin.net, cell->span);
        Net *net = declared_bit(state, pin, &drive.offset);
        if (net)
            net_drive(state->lowering, net, drive);
    }
}

static void lower_flat_cell(FlatLowering *state, const FlatCell *cell) {
    Lowering *lowering = state->lowering;
    Elaborator *elab = lowering->elab;
    const FlatPin *pins = cell->pin_count ? &state->flat->pins.items[cell->first_pin] : NULL;
    array_resize(&state->pins.names, cell->pin_count);
    for (uint32_t i = 0; i < cell->pin_count; i++)
        state->pins.names.items[i] = pins[i].port;
    const CellBinding *binding = find_cell(elab, cell->type, cell->is_gate, &state->pins);
    if (binding && !defparams_of_cell(elab, lowering->body->space, cell->name) &&
        read_flat_pins(state, cell, binding)) {
        instantiate(lowering, binding, (CellInstance){.name = cell->name, .span = cell->span}, &state->pins);
        drive_flat_pins(state, cell, binding);
        return;
    }
    for (uint32_t i = 0; i < cell->pin_count; i++)
        if (pins[i].net)
            give_symbol(state, pins[i].net, cell->span);
    const SyntaxNode *node = syntax_cell_instance(&elab->arena, &elab->workspace->names, state->flat, cell);

    lower_cell(lowering, &(LiveItem){.node = node, .space = lowering->body->space});
}

void lower_flat_cells(Lowering *lowering, const FlatBody *flat) {
    Elaborator *elab = lowering->elab;
    // Untouched pages of this table cost nothing, so it may span all names.
    FlatLowering state = {
        lowering, flat, NEW(FlatNet, elab->workspace->names.entries.count + 1), {{0}, {0}, {0}}};
    lowering->circuit->statement = 0;
    map_reserve(&lowering->circuit->equal_nodes, 2 * flat->cells.count);
    for (size_t i = 0; i < flat->wires.count; i++) {
        FlatWire wire = flat->wires.items[i];
        flat_net(&state, wire.name,
                 (Span){wire.location,
                        wire.location + (Location)names_length(&elab->workspace->names, wire.name)});
    }
    for (size_t i = 0; i < flat->cells.count && !elab->is_aborted; i++)
        if (flat->cells.items[i].is_gate || !instance_definition(elab, flat->cells.items[i].type))
            lower_flat_cell(&state, &flat->cells.items[i]);
    free(state.nets);
    pins_free(&state.pins);
}
