// The signals of the body that is being lowered: their wires, and the drivers noted for them.
#include "circuit/build.h"
#include "elab/lowering.h"

static void add_builtin_driver(Lowering *lowering, Net *net) {
    const SyntaxNode *declaration = net->symbol->declaration;
    DeclarationKind kind =
        declaration && net->symbol->space->kind != SPACE_PORT ? declaration->tag : DECLARE_WIRE;
    if (kind != DECLARE_TRI0 && kind != DECLARE_TRI1 && kind != DECLARE_SUPPLY0 && kind != DECLARE_SUPPLY1)
        return;
    NodeId level = circuit_filled(lowering->circuit, kind == DECLARE_TRI1 || kind == DECLARE_SUPPLY1,
                                  circuit_width(lowering->circuit, net->wire));
    net_drive(lowering, net,
              (Drive){.value = level,
                      .strength = kind == DECLARE_TRI0 || kind == DECLARE_TRI1 ? DRIVE_PULL : DRIVE_STRONG});
}

static void add_signal(Lowering *lowering, Symbol *symbol, NodeId node) {
    const Type *type = symbol->is_memory ? type_word(symbol->type) : symbol->type;
    Bounds bounds = {(int32_t)type->width - 1, 0};
    if (type->form == FORM_ARRAY && type->element->width == 1 && !type->is_unpacked)
        bounds = type_bounds(type);
    Signal signal = {symbol->name,       scope_of(lowering, symbol->space), node, bounds.left, bounds.right,
                     symbol_span(symbol)};
    symbol->signal = (uint32_t)lowering->circuit->signals.count;
    array_push(&lowering->circuit->signals, signal);
}

Net *net_found(const Lowering *lowering, const Symbol *symbol) {
    bool is_valid = symbol->net < lowering->nets.count && lowering->nets.items[symbol->net].symbol == symbol;
    return is_valid ? &lowering->nets.items[symbol->net] : NULL;
}

Net *net_of(Lowering *lowering, Symbol *symbol, const SyntaxNode *at) {
    if (net_found(lowering, symbol))
        return &lowering->nets.items[symbol->net];
    Elaborator *elab = lowering->elab;
    if (symbol->space->body && symbol->space->body != lowering->body)
        elab_fail(elab, at, "call of a function that uses '%s' of another module",
                  elab_text(elab, symbol->name));
    if (elab_failed(elab) || !symbol_resolve(elab, symbol))
        return NULL;
    const Type *word = type_word(symbol->type);
    if (word->form >= FORM_REAL || !word->width) {
        elab_fail(elab, at, "variable '%s', whose type is not hardware", elab_text(elab, symbol->name));
        return NULL;
    }
    if (!symbol->is_storage_settled)
        symbol->is_memory = memory_is_likely(lowering, symbol);
    if (!elab_allows(elab, LIMIT_WIDTH, symbol->is_memory ? word->width : symbol->type->width,
                     symbol_span(symbol).begin))
        return NULL;
    Circuit *circuit = lowering->circuit;
    uint32_t depth = (uint32_t)MIN_OF(symbol->type->width / word->width, UINT32_MAX);
    NodeId wire = symbol->is_memory ? circuit_memory(circuit, (uint32_t)word->width, (Memory){depth, NULL})
                                    : circuit_wire(circuit, (uint32_t)symbol->type->width);
    symbol->net = (uint32_t)lowering->nets.count;
    array_push(&lowering->nets, {.symbol = symbol, .wire = wire, .last_drive = NO_INDEX});
    add_signal(lowering, symbol, wire);
    Net *net = &array_last(&lowering->nets);
    add_builtin_driver(lowering, net);
    if (!symbol->space->body && symbol->declarator->children[1] && !symbol->is_memory) // a package's variable
        net->initial = constant_node(
            circuit, constant_evaluate(elab, symbol->space, symbol->declarator->children[1], symbol->type));
    return net;
}

static Net *net_in_reach(Evaluator *evaluator, Symbol *symbol, const SyntaxNode *at) {
    if (evaluator->lowering)
        return net_of(evaluator->lowering, symbol, at);
    elab_fail(evaluator->elab, at, "signal '%s' where a constant is needed",
              elab_text(evaluator->elab, symbol->name));
    return NULL;
}

NodeId net_present_value(Evaluator *evaluator, Symbol *symbol, const SyntaxNode *at) {
    Net *net = net_in_reach(evaluator, symbol, at);
    if (net && symbol->is_memory && !memory_takes_whole(evaluator, symbol, at))
        return NO_NODE;
    if (!net || evaluator->mode != RUN_INITIAL)
        return net ? net->wire : NO_NODE;
    return net->initial ? net->initial
                        : unknown_node(evaluator->circuit, UNKNOWN_X, (uint32_t)symbol->type->width);
}

NodeId net_read(Evaluator *evaluator, Symbol *symbol, const SyntaxNode *at) {
    NodeId value = net_present_value(evaluator, symbol, at);
    if (value && evaluator->mode != RUN_INITIAL) {
        Net *net = &evaluator->lowering->nets.items[symbol->net];
        net->is_read = true;
        net->read_in = evaluator->lowering->run;
    }
    return value;
}

bool net_note_assignment(Evaluator *evaluator, Symbol *symbol, NodeId value, const SyntaxNode *at) {
    Net *net = net_in_reach(evaluator, symbol, at);
    if (!net)
        return false;
    if (evaluator->mode == RUN_CONTINUOUS)
        elab_fail(evaluator->elab, at, "function that assigns '%s' from outside a process",
                  elab_text(evaluator->elab, symbol->name));
    if (evaluator->mode == RUN_LEVEL || evaluator->lowering->is_in_reset)
        memory_rule_out(evaluator->lowering, net);
    assignment_record(evaluator, symbol, value);
    return true;
}

NodeId probe_add(Evaluator *evaluator, const Reference *reference, const SyntaxNode *at) {
    const Symbol *symbol = reference->symbol;
    if (!evaluator->lowering || type_word(symbol->type)->form >= FORM_REAL || !symbol->type->width ||
        symbol->space->kind == SPACE_PORT)
        elab_fail(evaluator->elab, at, "hierarchical name '%s' in this place",
                  elab_text(evaluator->elab, symbol->name));
    if (elab_failed(evaluator->elab) ||
        !elab_allows(evaluator->elab, LIMIT_WIDTH, symbol->type->width, at->span.begin))
        return NO_NODE;
    NodeId wire = circuit_wire(evaluator->circuit, (uint32_t)symbol->type->width);
    array_push(&evaluator->lowering->result->probes, {wire, symbol, reference->path, at});
    return wire;
}

NodeId net_initial(Lowering *lowering, const Net *net, Range range) {
    NodeId bits =
        net->initial ? circuit_slice(lowering->circuit, net->initial, range.offset, range.width) : NO_NODE;
    Op op = circuit_op(lowering->circuit, bits);
    return op == OP_CONSTANT || op == OP_CONCAT ? node_without_unknowns(lowering->circuit, bits) : NO_NODE;
}

// A node's value with 0 for z, or else the bits at which it is not z.
typedef enum { DRIVEN_VALUE, DRIVEN_ENABLE } DrivenPart;

static NodeId driven_part(const Lowering *lowering, NodeId node, DrivenPart part) {
    uint32_t index = map_get(&lowering->floating, node);
    if (index != MAP_ABSENT)
        return lowering->floating_pairs.items[index + part];
    return part == DRIVEN_VALUE
               ? node
               : circuit_filled(lowering->circuit, true, circuit_width(lowering->circuit, node));
}

// z passes through slices, concatenations and the arms of multiplexers.
static void note_floating(Lowering *lowering, NodeId id) {
    Circuit *circuit = lowering->circuit;
    Node node = *circuit_node(circuit, id);
    uint32_t first = node.op == OP_MUX;
    bool floats = node.op == OP_UNKNOWN && node.data == UNKNOWN_Z;
    for (uint32_t i = first; node.op >= OP_MUX && node.op <= OP_CONCAT && i < node.operand_count && !floats;
         i++)
        floats = map_get(&lowering->floating, circuit_operand(circuit, id, i)) != MAP_ABSENT;
    if (!floats)
        return;
    NodeId *operands = NEW(NodeId, node.operand_count);
    for (DrivenPart part = DRIVEN_VALUE; part <= DRIVEN_ENABLE; part++) {
        for (uint32_t i = 0; i < node.operand_count; i++)
            operands[i] = i < first ? circuit_operand(circuit, id, i)
                                    : driven_part(lowering, circuit_operand(circuit, id, i), part);
        array_push(&lowering->floating_pairs, node.op == OP_UNKNOWN
                                                  ? circuit_filled(circuit, false, node.width)
                                                  : circuit_like(circuit, node, operands));
    }
    free(operands);
    map_put(&lowering->floating, id, (uint32_t)lowering->floating_pairs.count - 2);
}

void net_drive(Lowering *lowering, Net *net, Drive drive) {
    if (lowering->elab->has_z && !drive.enable) {
        for (; lowering->floating_scanned <= drive.value; lowering->floating_scanned++)
            note_floating(lowering, lowering->floating_scanned);
        if (map_get(&lowering->floating, drive.value) != MAP_ABSENT) {
            drive.enable = driven_part(lowering, drive.value, DRIVEN_ENABLE);
            drive.value = driven_part(lowering, drive.value, DRIVEN_VALUE);
        }
    }
    drive.statement = lowering->circuit->statement;
    drive.previous = net->last_drive;
    net->last_drive = (uint32_t)lowering->drives.count;
    array_push(&lowering->drives, drive);
}

static void drive_part(Evaluator *evaluator, Net *net, Reach reach, Drive drive, int64_t shift) {
    Circuit *circuit = evaluator->circuit;
    int64_t from = MAX_OF(reach.from, reach.offset + shift);
    int64_t to = MIN_OF(reach.to, reach.offset + shift + circuit_width(circuit, drive.value));
    if (from >= to)
        return;
    uint32_t skipped = (uint32_t)(from - reach.offset - shift);
    drive.offset = (uint32_t)from;
    drive.value = circuit_slice(circuit, drive.value, skipped, (uint32_t)(to - from));
    drive.enable =
        drive.enable ? circuit_slice(circuit, drive.enable, skipped, (uint32_t)(to - from)) : NO_NODE;
    net_drive(evaluator->lowering, net, drive);
    assignment_record(evaluator, net->symbol, array_last(&evaluator->lowering->drives).value);
}

void target_drive(Evaluator *evaluator, const References *parts, Drive drive, const SyntaxNode *at) {
    int64_t shift = drive.offset;
    for (size_t i = 0; i < parts->count && !elab_failed(evaluator->elab); i++) {
        const Reference *part = &parts->items[i];
        Net *net = net_of(evaluator->lowering, part->symbol, at);
        if (!net)
            return;
        memory_rule_out(evaluator->lowering, net);
        Reach reach;
        if (reference_reach(part, &reach))
            drive_part(evaluator, net, reach, drive, shift);
        else if (!evaluator->lowering->must_restart)
            elab_fail(evaluator->elab, at, "continuous assignment to a variable place in '%s'",
                      elab_text(evaluator->elab, part->symbol->name));
        shift -= (int64_t)part->type->width;
    }
}
