// Decides which arrays are memories, and makes their ports.
//
// An array is a memory if some index into it is variable, it is used a word at a time, and only clocked
// processes, outside asynchronous resets, write it. Otherwise it is a row of ordinary signals. That is known
// only once the whole body has been seen, so lowering guesses, and starts again if it was wrong.
#include "circuit/build.h"
#include "elab/lowering.h"

enum { LIKELY_DEPTH = 16 };

static bool is_too_wide(const Lowering *lowering, const Symbol *symbol) {
    return symbol->type->width > limit_value(&lowering->elab->workspace->limits, LIMIT_WIDTH);
}

static bool could_be_memory(const Symbol *symbol) {
    return type_is_unpacked_array(symbol->type) && !symbol->is_port && symbol->space->body &&
           symbol->space->kind != SPACE_PORT && symbol->declaration->tag <= DECLARE_VAR;
}

bool memory_is_likely(const Lowering *lowering, const Symbol *symbol) {
    return could_be_memory(symbol) && (is_too_wide(lowering, symbol) ||
                                       symbol->type->width >= LIKELY_DEPTH * type_word(symbol->type)->width);
}

void memory_rule_out(Lowering *lowering, Net *net) {
    Symbol *symbol = net->symbol;
    if (!type_is_unpacked_array(symbol->type) || is_too_wide(lowering, symbol))
        return;
    if (symbol->is_memory) {
        lowering->must_restart = true;
        net->wire = circuit_wire(lowering->circuit, (uint32_t)symbol->type->width);
    }
    symbol->is_memory = false;
    symbol->is_storage_settled = true;
}

bool memory_takes_index(Evaluator *evaluator, Symbol *symbol, bool is_variable, const SyntaxNode *at) {
    Net *net = evaluator->lowering ? net_of(evaluator->lowering, symbol, at) : NULL;
    if (net)
        net->has_variable_index |= is_variable && evaluator->mode != RUN_INITIAL;
    return net && symbol->is_memory;
}

bool memory_takes_whole(Evaluator *evaluator, Symbol *symbol, const SyntaxNode *at) {
    Net *net = evaluator->lowering ? net_of(evaluator->lowering, symbol, at) : NULL;
    if (net)
        memory_rule_out(evaluator->lowering, net);
    if (net && symbol->is_memory)
        elab_fail(evaluator->elab, at, "use of all of the large memory '%s' at once",
                  elab_text(evaluator->elab, symbol->name));
    return !elab_failed(evaluator->elab);
}

static uint64_t depth_of(const Symbol *symbol) {
    return symbol->type->width / type_word(symbol->type)->width;
}

static NodeId initial_word(Evaluator *evaluator, const Net *net, NodeId address) {
    Circuit *circuit = evaluator->circuit;
    uint32_t width = circuit_width(circuit, net->wire);
    if (!net->contents || !circuit_is_constant(circuit, address) ||
        (uint64_t)node_integer(circuit, address, false) >= depth_of(net->symbol))
        return unknown_node(circuit, UNKNOWN_X, width);
    uint64_t *bits = NEW(uint64_t, bits_words(width));
    bits_copy(bits, 0, net->contents, (uint64_t)node_integer(circuit, address, false) * width, width);
    NodeId word = circuit_constant(circuit, bits, width);
    free(bits);
    return word;
}

// The word at `address` once the write has happened.
static NodeId after_write(Circuit *circuit, NodeId word, NodeId address, NodeId write) {
    NodeId written = circuit_operand(circuit, write, WRITE_ADDRESS);
    NodeId mask = circuit_operand(circuit, write, WRITE_MASK);
    NodeId data = circuit_operand(circuit, write, WRITE_DATA);
    uint32_t width = MAX_OF(circuit_width(circuit, address), circuit_width(circuit, written));
    written = circuit_resize(circuit, written, width, false);
    NodeId is_same =
        circuit_binary(circuit, OP_EQUAL, circuit_resize(circuit, address, width, false), written);
    NodeId kept = circuit_binary(circuit, OP_AND, word, circuit_not(circuit, mask));
    return circuit_mux(circuit, is_same, word,
                       circuit_binary(circuit, OP_OR, kept, circuit_binary(circuit, OP_AND, data, mask)));
}

NodeId memory_read(Evaluator *evaluator, const Reference *reference, const SyntaxNode *at) {
    Lowering *lowering = evaluator->lowering;
    const Symbol *symbol = reference->symbol;
    Net *net = &lowering->nets.items[symbol->net];
    if (!symbol->is_memory || reference->lacks_index) // ruled out just now
        return NO_NODE;
    if (evaluator->mode == RUN_INITIAL)
        return initial_word(evaluator, net, reference->address);
    net->is_read = true;
    NodeId word = circuit_read(evaluator->circuit, net->wire, reference->address);
    elab_spend(evaluator->elab, (lowering->writes.count - lowering->first_visible_write) / 4, at->span.begin);
    for (size_t i = lowering->first_visible_write; i < lowering->writes.count; i++)
        if (lowering->writes.items[i].is_visible && lowering->writes.items[i].net == symbol->net)
            word = after_write(evaluator->circuit, word, reference->address, lowering->writes.items[i].node);
    return word;
}

static void set_contents(Evaluator *evaluator, Net *net, uint64_t address, uint32_t offset, NodeId value) {
    Circuit *circuit = evaluator->circuit;
    value = node_without_unknowns(circuit, value);
    if (!circuit_is_constant(circuit, value) || address >= depth_of(net->symbol))
        return;
    if (!net->contents) {
        evaluator->elab->initialised_bits += net->symbol->type->width;
        if (!elab_allows(evaluator->elab, LIMIT_MEMORY_BITS, evaluator->elab->initialised_bits,
                         symbol_span(net->symbol).begin))
            return;
        net->contents =
            ARENA_NEW(&evaluator->elab->workspace->arena, uint64_t, bits_words(net->symbol->type->width));
        circuit->memories.items[circuit_node(circuit, net->wire)->data].contents = net->contents;
    }
    bits_copy(net->contents, address * circuit_width(circuit, net->wire) + offset,
              circuit_constant_bits(circuit, value), 0, circuit_width(circuit, value));
}

// `value` at `offset` within a word of zeros.
static NodeId placed(Circuit *circuit, NodeId value, uint32_t offset, uint32_t width) {
    NodeId below = offset ? circuit_filled(circuit, false, offset) : NO_NODE;
    return circuit_resize(circuit, circuit_concat(circuit, (NodeId[]){below, value}, 2), width, false);
}

void memory_write(Evaluator *evaluator, const Reference *reference, WordWrite write, const SyntaxNode *at) {
    Lowering *lowering = evaluator->lowering;
    Circuit *circuit = evaluator->circuit;
    Net *net = &lowering->nets.items[reference->symbol->net];
    if (!reference->symbol->is_memory || (write.enable && circuit_is_zero(circuit, write.enable)))
        return;
    if (evaluator->mode == RUN_INITIAL) {
        if (!evaluator->branch && !write.enable && circuit_is_constant(circuit, reference->address))
            set_contents(evaluator, net, (uint64_t)node_integer(circuit, reference->address, false),
                         write.offset, write.value);
        return;
    }
    elab_spend(evaluator->elab, WORK_PER_STEP, at->span.begin);
    uint32_t width = circuit_width(circuit, net->wire);
    NodeId enable = write.enable ? circuit_binary(circuit, OP_AND, branch_condition(evaluator), write.enable)
                                 : branch_condition(evaluator);
    NodeId bits = placed(circuit, circuit_filled(circuit, true, circuit_width(circuit, write.value)),
                         write.offset, width);
    NodeId operands[WRITE_OPERANDS] = {[WRITE_CLOCK] = lowering->clock, [WRITE_ADDRESS] = reference->address};
    operands[WRITE_DATA] = placed(circuit, write.value, write.offset, width);
    operands[WRITE_MASK] = circuit_mux(circuit, enable, circuit_filled(circuit, false, width), bits);
    NodeId node = circuit_fresh(circuit, OP_MEMORY_WRITE, width, 0, operands, WRITE_OPERANDS);
    array_push(&lowering->writes, {reference->symbol->net, node, !write.is_nonblocking});
}

// Where a word lies among the bits of the whole array.
static uint32_t offset_of_word(const Type *type, uint64_t address) {
    uint64_t offset = 0;
    for (uint64_t bit = address * type_word(type)->width; type_is_unpacked_array(type);
         type = type->element) {
        uint64_t stride = type->element->width;
        uint64_t from_lowest = bit / stride * stride;
        offset += type->left < type->right ? type->width - stride - from_lowest : from_lowest;
        bit %= stride;
    }
    return (uint32_t)offset;
}

void array_initialise_word(Evaluator *evaluator, Symbol *symbol, uint64_t address, NodeId word,
                           const SyntaxNode *at) {
    Net *net = net_of(evaluator->lowering, symbol, at);
    if (!net || address >= depth_of(symbol))
        return;
    uint32_t variable = symbol->is_memory ? MAP_ABSENT : variable_of(evaluator, symbol, false, at);
    if (symbol->is_memory)
        set_contents(evaluator, net, address, 0, word);
    else if (variable != MAP_ABSENT)
        frame_write(evaluator->frame, variable, offset_of_word(symbol->type, address), word, NO_NODE);
}

void memory_initialise(Evaluator *evaluator, Symbol *symbol, NodeId value, const SyntaxNode *at) {
    uint32_t width = (uint32_t)type_word(symbol->type)->width;
    for (uint64_t address = 0; address < depth_of(symbol); address++)
        array_initialise_word(
            evaluator, symbol, address,
            circuit_slice(evaluator->circuit, value, offset_of_word(symbol->type, address), width), at);
}

static int compare_writes(const void *left, const void *right) {
    const MemoryWrite *a = left;
    const MemoryWrite *b = right;
    return COMPARE(map_pair(a->net, a->node), map_pair(b->net, b->node));
}

void memories_finish(Lowering *lowering) {
    for (size_t i = 0; i < lowering->nets.count; i++) {
        Net *net = &lowering->nets.items[i];
        Symbol *symbol = net->symbol;
        if (symbol->is_storage_settled || !could_be_memory(symbol) || is_too_wide(lowering, symbol))
            continue;
        lowering->must_restart |= symbol->is_memory != net->has_variable_index;
        symbol->is_memory = net->has_variable_index;
        symbol->is_storage_settled = true;
    }
    array_sort(&lowering->writes, compare_writes);
    IndexArray nodes = {0};
    for (size_t i = 0; i < lowering->writes.count && !lowering->must_restart; i++) {
        MemoryWrite write = lowering->writes.items[i];
        array_push(&nodes, write.node);
        if (i + 1 == lowering->writes.count || lowering->writes.items[i + 1].net != write.net) {
            circuit_set_writes(lowering->circuit, lowering->nets.items[write.net].wire, nodes.items,
                               nodes.count);
            nodes.count = 0;
        }
    }
    array_free(&nodes);
}
