// Reads and writes what references refer to.
#include "circuit/build.h"
#include "elab/lowering.h"

// The window's bits at one offset, with x for those outside.
static NodeId bits_at(Circuit *circuit, NodeId whole, int64_t offset, uint32_t width) {
    int64_t from = MAX_OF(offset, 0);
    int64_t to = MIN_OF(offset + width, (int64_t)circuit_width(circuit, whole));
    if (from >= to)
        return unknown_node(circuit, UNKNOWN_X, width);
    NodeId inside = circuit_slice(circuit, whole, (uint32_t)from, (uint32_t)(to - from));
    if (to - from == width)
        return inside;
    NodeId below = unknown_node(circuit, UNKNOWN_X, (uint32_t)(from - offset));
    NodeId above = unknown_node(circuit, UNKNOWN_X, (uint32_t)(offset + width - to));
    return circuit_concat(circuit, (NodeId[]){below, inside, above}, 3);
}

// A shifter where the window moves bit by bit, and otherwise a tree of multiplexers over the index.
static NodeId read_window(Evaluator *evaluator, NodeId whole, Window window, const SyntaxNode *at) {
    Circuit *circuit = evaluator->circuit;
    if (!window.index)
        return bits_at(circuit, whole, window.offset, window.width);
    if (window.step == 1) {
        NodeId reached = bits_at(circuit, whole, window.offset, window.count - 1 + window.width);
        reached = node_without_unknowns(circuit, reached);
        return circuit_slice(circuit, circuit_binary(circuit, OP_SHIFT_RIGHT, reached, window.index), 0,
                             window.width);
    }
    if (!elab_spend(evaluator->elab, 4ULL * window.count, at->span.begin))
        return unknown_node(circuit, UNKNOWN_X, window.width);
    NodeId *level = NEW(NodeId, window.count);
    for (uint32_t i = 0; i < window.count; i++)
        level[i] = bits_at(circuit, whole, window.offset + i * window.step, window.width);
    for (uint32_t bit = 0, count = window.count; count > 1; bit++, count = (count + 1) / 2) {
        NodeId select = circuit_slice(circuit, window.index, bit, 1);
        for (uint32_t i = 0; i < count; i += 2)
            level[i / 2] = i + 1 < count ? circuit_mux(circuit, select, level[i], level[i + 1]) : level[i];
    }
    NodeId value = level[0];
    free(level);
    return value;
}

static uint64_t variable_key(const Frame *frame, const Symbol *symbol, bool is_nonblocking) {
    uint32_t depth = symbol->kind == SYMBOL_LOCAL ? frame->call_depth : 0;
    return map_pair(symbol->id, 2 * depth + is_nonblocking);
}

uint32_t variable_find(const Frame *frame, const Symbol *symbol, bool is_nonblocking) {
    return map_get(&frame->index, variable_key(frame, symbol, is_nonblocking));
}

uint32_t variable_of(Evaluator *evaluator, Symbol *symbol, bool is_nonblocking, const SyntaxNode *at) {
    uint64_t key = variable_key(evaluator->frame, symbol, is_nonblocking);
    uint32_t known = map_get(&evaluator->frame->index, key);
    if (known != MAP_ABSENT)
        return known;
    if (!symbol->type->width)
        elab_fail(evaluator->elab, at, "'%s', which has no bits", elab_text(evaluator->elab, symbol->name));
    if (elab_failed(evaluator->elab) ||
        !elab_allows(evaluator->elab, LIMIT_WIDTH, symbol->type->width, at->span.begin))
        return MAP_ABSENT;
    Variable variable = {
        .symbol = symbol, .width = (uint32_t)symbol->type->width, .is_nonblocking = is_nonblocking};
    variable.holds = symbol->kind == SYMBOL_LOCAL || evaluator->mode != RUN_LEVEL;
    if (symbol->kind == SYMBOL_LOCAL) {
        variable.call_depth = evaluator->frame->call_depth;
        variable.held = circuit_filled(evaluator->circuit, false, variable.width);
    } else {
        variable.held = net_present_value(evaluator, symbol, at);
    }
    return variable.held ? frame_variable(evaluator->frame, key, variable) : MAP_ABSENT;
}

void variable_set(Evaluator *evaluator, Symbol *symbol, NodeId value, const SyntaxNode *at) {
    uint32_t variable = variable_of(evaluator, symbol, false, at);
    if (variable != MAP_ABSENT)
        frame_write(evaluator->frame, variable, 0, value, NO_NODE);
}

// Takes the first window too where that saves reading all of a wide variable.
static NodeId read_variable(Evaluator *evaluator, const Reference *reference, uint32_t *windows_taken,
                            const SyntaxNode *at) {
    Symbol *symbol = reference->symbol;
    if (!evaluator->frame) {
        elab_fail(evaluator->elab, at, "'%s' where a constant is needed",
                  elab_text(evaluator->elab, symbol->name));
        return NO_NODE;
    }
    uint32_t variable = symbol->kind == SYMBOL_LOCAL ? variable_of(evaluator, symbol, false, at)
                                                     : variable_find(evaluator->frame, symbol, false);
    if (variable == MAP_ABSENT)
        return symbol->kind == SYMBOL_LOCAL ? NO_NODE : net_read(evaluator, symbol, at);
    Window window = {.width = (uint32_t)symbol->type->width};
    const Window *first = reference->window_count ? reference->windows : NULL;
    if (first && !first->index && first->offset >= 0 && first->offset + first->width <= window.width) {
        window = *first;
        *windows_taken = 1;
    }
    return frame_read(evaluator->frame, variable, (uint32_t)window.offset, window.width);
}

static NodeId read_root(Evaluator *evaluator, const Reference *reference, uint32_t *windows_taken,
                        const SyntaxNode *at) {
    Symbol *symbol = reference->symbol;
    if (!symbol)
        return reference->value;
    if (symbol->kind == SYMBOL_CONSTANT) {
        elab_spend(evaluator->elab, symbol->type->width / (symbol->constant.unknown ? 16 : 1024),
                   at->span.begin);
        return constant_node(evaluator->circuit, symbol->constant);
    }
    if (symbol->kind != SYMBOL_SIGNAL && symbol->kind != SYMBOL_LOCAL) {
        elab_fail(evaluator->elab, at, "'%s' where a value is needed",
                  elab_text(evaluator->elab, symbol->name));
        return NO_NODE;
    }
    if (symbol->is_undeclared)
        workspace_warning(evaluator->elab->workspace, "undeclared", at->span.begin,
                          "'%s' is not declared; it is taken for a net that nothing drives",
                          elab_text(evaluator->elab, symbol->name));
    if (reference->path)
        return probe_add(evaluator, reference, at);
    if (reference->lacks_index && !memory_takes_whole(evaluator, symbol, at))
        return NO_NODE;
    return reference->address ? memory_read(evaluator, reference, at)
                              : read_variable(evaluator, reference, windows_taken, at);
}

Value read_reference(Evaluator *evaluator, const SyntaxNode *node) {
    Reference reference;
    NodeId value = NO_NODE;
    uint32_t window = 0;
    if (reference_resolve(evaluator, node, true, &reference)) {
        if (reference.symbol && reference.symbol->kind == SYMBOL_FUNCTION && !reference.window_count)
            return call_evaluate(evaluator, node);
        value = read_root(evaluator, &reference, &window, node);
    }
    if (!value)
        return (Value){NO_NODE, reference.type};
    for (; window < reference.window_count; window++)
        value = read_window(evaluator, value, reference.windows[window], node);
    return (Value){apply_assumptions(evaluator, value), reference.type};
}

static uint32_t first_part(const SyntaxNode *node) {
    return node->kind == SYNTAX_STREAM;
}

static bool has_parts(const SyntaxNode *node) {
    return node->kind == SYNTAX_CONCATENATION || node->kind == SYNTAX_STREAM || node->kind == SYNTAX_PATTERN;
}

bool is_target(Evaluator *evaluator, const SyntaxNode *node) {
    for (uint32_t i = first_part(node); has_parts(node) && i < node->count; i++)
        if (!is_target(evaluator, node->children[i]))
            return false;
    Reference reference;
    return has_parts(node) || (is_reference(node) && reference_resolve(evaluator, node, false, &reference) &&
                               reference.symbol && reference.symbol->kind == SYMBOL_SIGNAL);
}

const Type *target_resolve(Evaluator *evaluator, const SyntaxNode *node, References *parts) {
    Elaborator *elab = evaluator->elab;
    if (node->kind == SYNTAX_CAST && node->children[1]->kind == SYNTAX_PATTERN)
        node = node->children[1];
    uint64_t width = 0;
    if (has_parts(node)) {
        for (uint32_t i = node->count; i-- > first_part(node);)
            width += target_resolve(evaluator, node->children[i], parts)->width;
        return width && elab_allows(elab, LIMIT_WIDTH, width, node->span.begin)
                   ? type_vector(elab, (uint32_t)width, false)
                   : type_bit(elab);
    }
    Reference part;
    if (!reference_resolve(evaluator, node, true, &part))
        return type_bit(elab);
    if (!part.symbol || (part.symbol->kind != SYMBOL_SIGNAL && part.symbol->kind != SYMBOL_LOCAL) ||
        !part.type->width)
        elab_fail(elab, node, "assignment to something that is not a signal");
    else if (part.path || !(part.symbol->space->body || part.symbol->kind == SYMBOL_LOCAL))
        elab_fail(elab, node, "assignment to '%s', outside the module", elab_text(elab, part.symbol->name));
    else if (part.symbol->is_undeclared) // its width is not known, so logic would be lost
        elab_fail_undeclared(elab, node, "undeclared", part.symbol->name);
    else if (part.lacks_index)
        memory_takes_whole(evaluator, part.symbol, node);
    if (elab_failed(elab) || !elab_allows(elab, LIMIT_WIDTH, part.type->width, node->span.begin))
        return type_bit(elab);
    array_push(parts, part);
    return part.type;
}

// A write on its way through the windows of a reference.
typedef struct {
    Evaluator *evaluator;
    const Reference *reference;
    const SyntaxNode *at;
    NodeId value;
    uint32_t variable; // or MAP_ABSENT for a memory
    bool is_nonblocking;
} Write;

static Reach narrowed(Reach reach, Window window, uint32_t index) {
    int64_t offset = reach.offset + window.offset + index * window.step;
    return (Reach){offset, MAX_OF(reach.from, offset), MIN_OF(reach.to, offset + window.width)};
}

bool reference_reach(const Reference *reference, Reach *reach) {
    *reach = (Reach){0, 0, (int64_t)reference->symbol->type->width};
    for (uint32_t i = 0; i < reference->window_count; i++) {
        if (reference->windows[i].index)
            return false;
        *reach = narrowed(*reach, reference->windows[i], 0);
    }
    return !reference->address;
}

static void write_bits(const Write *write, Reach reach, NodeId enable) {
    Evaluator *evaluator = write->evaluator;
    NodeId bits = circuit_slice(evaluator->circuit, write->value, (uint32_t)(reach.from - reach.offset),
                                (uint32_t)(reach.to - reach.from));
    if (write->variable != MAP_ABSENT)
        frame_write(evaluator->frame, write->variable, (uint32_t)reach.from, bits, enable);
    else
        memory_write(evaluator, write->reference,
                     (WordWrite){(uint32_t)reach.from, bits, enable, write->is_nonblocking}, write->at);
}

static void write_through(const Write *write, uint32_t depth, Reach reach, NodeId enable) {
    Circuit *circuit = write->evaluator->circuit;
    if (depth == write->reference->window_count) {
        write_bits(write, reach, enable);
        return;
    }
    Window window = write->reference->windows[depth];
    for (uint32_t i = 0; i < (window.index ? window.count : 1); i++) {
        Reach inner = narrowed(reach, window, i);
        if (inner.from >= inner.to)
            continue;
        NodeId chosen = enable;
        if (window.index) {
            if (!elab_spend(write->evaluator->elab, WORK_PER_STEP + window.width / 16, write->at->span.begin))
                return;
            chosen = circuit_binary(circuit, OP_EQUAL, window.index,
                                    circuit_number(circuit, i, circuit_width(circuit, window.index)));
            chosen = enable ? circuit_binary(circuit, OP_AND, enable, chosen) : chosen;
        }
        write_through(write, depth + 1, inner, chosen);
    }
}

void target_write(Evaluator *evaluator, const References *parts, NodeId value, bool is_nonblocking,
                  const SyntaxNode *at) {
    uint32_t offset = 0;
    for (size_t i = 0; i < parts->count && !elab_failed(evaluator->elab); i++) {
        const Reference *part = &parts->items[i];
        Symbol *symbol = part->symbol;
        Write write = {
            evaluator,  part,
            at,         circuit_slice(evaluator->circuit, value, offset, (uint32_t)part->type->width),
            MAP_ABSENT, is_nonblocking && symbol->kind == SYMBOL_SIGNAL && evaluator->mode != RUN_INITIAL};
        offset += (uint32_t)part->type->width;
        if (symbol->kind == SYMBOL_SIGNAL && !net_note_assignment(evaluator, symbol, write.value, at))
            return;
        if (!part->address)
            write.variable = variable_of(evaluator, symbol, write.is_nonblocking, at);
        uint64_t width = part->address ? type_word(symbol->type)->width : symbol->type->width;
        if (!elab_failed(evaluator->elab))
            write_through(&write, 0, (Reach){0, 0, (int64_t)width}, NO_NODE);
    }
}

void assign_value(Evaluator *evaluator, const SyntaxNode *target, Value value, bool is_nonblocking) {
    References parts = {0};
    const Type *type = target_resolve(evaluator, target, &parts);
    if (!elab_failed(evaluator->elab))
        target_write(
            evaluator, &parts,
            circuit_resize(evaluator->circuit, value.node, (uint32_t)type->width, value.type->is_signed),
            is_nonblocking, target);
    array_free(&parts);
}

NodeId evaluate_for_target(Evaluator *evaluator, const SyntaxNode *node, const SyntaxNode *target,
                           const Type *type) {
    if (target->kind != SYNTAX_STREAM)
        return evaluate_as(evaluator, node, type);
    NodeId source = evaluate_self(evaluator, node).node;
    uint32_t width = (uint32_t)type->width;
    source = bits_at(evaluator->circuit, source, (int64_t)circuit_width(evaluator->circuit, source) - width,
                     width);
    return stream_reorder(evaluator, target, source, true);
}

Value assign_evaluate(Evaluator *evaluator, const SyntaxNode *assign) {
    References parts = {0};
    const Type *type = target_resolve(evaluator, assign->children[0], &parts);
    NodeId before =
        assign->flags & SYNTAX_POSTFIX ? evaluate_as(evaluator, assign->children[0], type) : NO_NODE;
    NodeId value = assign->tag == OPERATOR_NONE
                       ? evaluate_for_target(evaluator, assign->children[1], assign->children[0], type)
                       : evaluate_assigned(evaluator, assign, type);
    target_write(evaluator, &parts, value, assign->flags & SYNTAX_NONBLOCKING, assign);
    array_free(&parts);
    return (Value){before ? before : value, type};
}
