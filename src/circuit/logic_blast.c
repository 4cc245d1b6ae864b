// Turns each word node into bits, in two passes: values first, then what storage and wires take in.
#include "circuit/logic_draft.h"
#include "circuit/logic_words.h"

typedef struct {
    Draft *draft;
    Logic *logic;
    const Circuit *circuit;
    LogicGraph *graph;
    MemoryBlaster memories;
    Map pulses; // from the events of an OP_EVENT_REGISTER to the literal that says they changed
} Blaster;

static const Literal *operand_bits(const Blaster *blaster, NodeId node, uint32_t operand) {
    return logic_bits(blaster->logic, circuit_operand(blaster->circuit, node, operand));
}

static LiteralWord operand_word(const Blaster *blaster, NodeId node, uint32_t operand) {
    NodeId value = circuit_operand(blaster->circuit, node, operand);
    return (LiteralWord){logic_bits(blaster->logic, value), circuit_width(blaster->circuit, value)};
}

static void blast_leaves(Blaster *blaster, NodeId node, LogicKind kind, Literal *bits) {
    bool is_wire = circuit_op(blaster->circuit, node) == OP_WIRE;
    blaster->draft->has_wires |= is_wire;
    for (uint32_t bit = 0; bit < circuit_width(blaster->circuit, node); bit++)
        bits[bit] =
            draft_add_leaf(blaster->draft, kind, (DraftLeaf){.source = {node, bit}, .is_wire = is_wire});
}

static void blast_bitwise(Blaster *blaster, NodeId node, Literal *bits) {
    Op op = circuit_op(blaster->circuit, node);
    const Literal *a = operand_bits(blaster, node, 0);
    const Literal *b = op == OP_NOT ? a : operand_bits(blaster, node, 1);
    const Literal *c = op == OP_MUX ? operand_bits(blaster, node, MUX_ONE) : a;
    for (uint32_t bit = 0; bit < circuit_width(blaster->circuit, node); bit++) {
        if (op == OP_NOT)
            bits[bit] = literal_not(a[bit]);
        else if (op == OP_AND)
            bits[bit] = logic_and(blaster->graph, a[bit], b[bit]);
        else if (op == OP_OR)
            bits[bit] = logic_or(blaster->graph, a[bit], b[bit]);
        else if (op == OP_XOR)
            bits[bit] = logic_xor(blaster->graph, a[bit], b[bit]);
        else
            bits[bit] = logic_mux(blaster->graph, a[0], b[bit], c[bit]);
    }
}

static void blast_arithmetic(Blaster *blaster, NodeId node, Literal *bits) {
    Op op = circuit_op(blaster->circuit, node);
    LiteralWord a = operand_word(blaster, node, 0);
    LiteralWord b = operand_word(blaster, node, 1);
    if (op == OP_ADD || op == OP_SUBTRACT) {
        words_add(blaster->graph, bits, a.bits, b.bits, a.width, op == OP_SUBTRACT);
    } else if (op == OP_MULTIPLY) {
        words_multiply(blaster->graph, bits, a.bits, b.bits, a.width);
    } else if (op == OP_EQUAL) {
        bits[0] = words_equal(blaster->graph, a, b);
    } else if (op == OP_LESS) {
        bits[0] = words_less(blaster->graph, a.bits, b.bits, a.width);
    } else if (op == OP_DIVIDE || op == OP_REMAINDER) {
        Literal *other = NEW(Literal, a.width);
        words_divide(blaster->graph, op == OP_DIVIDE ? bits : other, op == OP_DIVIDE ? other : bits, a.bits,
                     b.bits, a.width);
        free(other);
    } else {
        Literal fill = op == OP_SHIFT_RIGHT_SIGNED ? a.bits[a.width - 1] : LITERAL_FALSE;
        words_shift(blaster->graph, bits, a, b, op == OP_SHIFT_LEFT, fill);
    }
}

static void blast_concat(Blaster *blaster, NodeId node, Literal *bits) {
    for (uint32_t part = 0; part < circuit_node(blaster->circuit, node)->operand_count; part++) {
        LiteralWord word = operand_word(blaster, node, part);
        memcpy(bits, word.bits, word.width * sizeof *bits);
        bits += word.width;
    }
}

static void blast_value(Blaster *blaster, NodeId node, Literal *bits) {
    const Circuit *circuit = blaster->circuit;
    Op op = circuit_op(circuit, node);
    if ((op >= OP_NOT && op <= OP_XOR) || op == OP_MUX) {
        blast_bitwise(blaster, node, bits);
    } else if (op >= OP_ADD && op <= OP_LESS) {
        blast_arithmetic(blaster, node, bits);
    } else if (op == OP_CONSTANT) {
        for (uint32_t bit = 0; bit < circuit_width(circuit, node); bit++)
            bits[bit] = bits_get(circuit_constant_bits(circuit, node), bit);
    } else if (op == OP_PARITY) {
        LiteralWord word = operand_word(blaster, node, 0);
        for (uint32_t bit = 0; bit < word.width; bit++)
            bits[0] = logic_xor(blaster->graph, bits[0], word.bits[bit]);
    } else if (op == OP_CONCAT) {
        blast_concat(blaster, node, bits);
    } else if (op == OP_MEMORY) {
        memory_blast_cells(&blaster->memories, node, bits);
    } else if (op == OP_MEMORY_READ) {
        memory_blast_read(&blaster->memories, node, bits);
    } else if (op_is_storage(op)) {
        blast_leaves(blaster, node, LOGIC_STATE, bits);
    } else if (op != OP_MEMORY_WRITE) {
        blast_leaves(blaster, node, op == OP_INPUT ? LOGIC_INPUT : LOGIC_FREE, bits);
    }
}

static Literal event_pulse(Blaster *blaster, NodeId storage) {
    NodeId events = circuit_operand(blaster->circuit, storage, STATE_CLOCK);
    Literal pulse = map_get(&blaster->pulses, events);
    if (pulse != MAP_ABSENT)
        return pulse;
    pulse = LITERAL_FALSE;
    for (uint32_t bit = 0; bit < circuit_width(blaster->circuit, events); bit++) {
        Literal now = logic_bits(blaster->logic, events)[bit];
        LogicState history = {.kind = STORAGE_HISTORY, .next = now, .clock = LITERAL_TRUE};
        Literal before = draft_add_leaf(blaster->draft, LOGIC_STATE,
                                        (DraftLeaf){.source = {events, bit}, .state = history});
        pulse = logic_or(blaster->graph, pulse, logic_xor(blaster->graph, now, before));
    }
    map_put(&blaster->pulses, events, pulse);
    return pulse;
}

static void connect_storage(Blaster *blaster, NodeId node) {
    const Circuit *circuit = blaster->circuit;
    const NodeId *operands = circuit_operands(circuit, node);
    Op op = circuit_op(circuit, node);
    LogicState state = {.kind = op == OP_LATCH ? STORAGE_LATCH : STORAGE_REGISTER,
                        .clock = operand_bits(blaster, node, STATE_CLOCK)[0],
                        .reset = operand_bits(blaster, node, STATE_RESET)[0],
                        .has_initial = circuit_is_constant(circuit, operands[STATE_INITIAL])};
    if (op == OP_EVENT_REGISTER) {
        state.kind = STORAGE_EVENT;
        state.clock = event_pulse(blaster, node);
    }
    for (uint32_t bit = 0; bit < circuit_width(circuit, node); bit++) {
        Literal stored = logic_bits(blaster->logic, node)[bit];
        state.next = operands[STATE_NEXT] ? operand_bits(blaster, node, STATE_NEXT)[bit] : stored;
        if (op == OP_LATCH)
            state.next = logic_mux(blaster->graph, state.clock, stored, state.next);
        if (operands[STATE_RESET_VALUE])
            state.reset_value = operand_bits(blaster, node, STATE_RESET_VALUE)[bit];
        state.initial =
            state.has_initial && bits_get(circuit_constant_bits(circuit, operands[STATE_INITIAL]), bit);
        draft_leaf(blaster->draft, literal_node(stored))->state = state;
    }
}

static void connect(Blaster *blaster, NodeId node) {
    Op op = circuit_op(blaster->circuit, node);
    if (op_is_storage(op))
        connect_storage(blaster, node);
    else if (op == OP_MEMORY)
        memory_blast_writes(&blaster->memories, node);
    else if (op == OP_WIRE)
        for (uint32_t bit = 0; bit < circuit_width(blaster->circuit, node); bit++)
            draft_leaf(blaster->draft, literal_node(logic_bits(blaster->logic, node)[bit]))->state.next =
                operand_bits(blaster, node, 0)[bit];
}

// Roughly the nodes that it may add. Wiring adds none, but a literal takes a quarter of the room of one.
static uint64_t expected_nodes(const Circuit *circuit, NodeId node) {
    uint64_t width = circuit_width(circuit, node);
    Op op = circuit_op(circuit, node);
    if (op == OP_GATE || op == OP_SLICE)
        return 0;
    if (op == OP_CONSTANT || op == OP_NOT || op == OP_CONCAT)
        return width / 4;
    if (op == OP_MULTIPLY || op == OP_DIVIDE || op == OP_REMAINDER)
        return 2 * width * width;
    if (op >= OP_SHIFT_LEFT && op <= OP_SHIFT_RIGHT_SIGNED)
        return width * words_address_width((uint32_t)width);
    if (op == OP_ADD || op == OP_SUBTRACT || op == OP_EQUAL || op == OP_LESS || op == OP_PARITY)
        return 3ULL * circuit_width(circuit, circuit_operand(circuit, node, 0));
    if (op == OP_MEMORY)
        return memory_expanded_bits(circuit, node) * circuit_node(circuit, node)->operand_count;
    if (op == OP_MEMORY_READ)
        return width + memory_read_nodes(circuit, circuit_operand(circuit, node, READ_MEMORY));
    return width;
}

// Refuses a design before any of it is built, and points at its largest operator.
static bool is_within_limit(const Circuit *circuit, Workspace *workspace) {
    uint64_t total = 0;
    uint64_t most = 0;
    NodeId largest = NO_NODE;
    for (NodeId node = 1; node < circuit->nodes.count && total < UINT64_MAX / 2; node++) {
        uint64_t nodes = expected_nodes(circuit, node);
        total += nodes;
        largest = nodes > most ? node : largest;
        most = MAX_OF(most, nodes);
    }
    if (!workspace_allows(workspace, LIMIT_LOGIC_NODES, total, logic_word_location(circuit, largest)))
        return false;
    if (total > UINT32_MAX / 32) // the simulator's places would not fit 32 bits
        memory_exhausted();
    return true;
}

static void blast_values(Blaster *blaster) {
    const Circuit *circuit = blaster->circuit;
    Logic *logic = blaster->logic;
    array_resize(&logic->bits, 1); // NO_NODE reads as one bit of 0
    for (NodeId node = 1; node < circuit->nodes.count; node++) {
        const Node *word = circuit_node(circuit, node);
        if (word->op == OP_GATE || word->op == OP_SLICE) {
            logic->first_bit[node] =
                logic->first_bit[circuit_operand(circuit, node, 0)] + (word->op == OP_SLICE ? word->data : 0);
            continue;
        }
        logic->first_bit[node] = (uint32_t)logic->bits.count;
        size_t width = word->op == OP_MEMORY ? memory_expanded_bits(circuit, node) : word->width;
        array_resize(&logic->bits, logic->bits.count + width);
        blast_value(blaster, node, logic->bits.items + logic->first_bit[node]);
    }
}

bool draft_blast(Draft *draft, Workspace *workspace) {
    Logic *logic = draft->logic;
    if (!is_within_limit(logic->circuit, workspace))
        return false;
    Blaster blaster = {.draft = draft,
                       .logic = logic,
                       .circuit = logic->circuit,
                       .graph = &draft->graph,
                       .memories.draft = draft};
    logic->first_bit = NEW(uint32_t, logic->circuit->nodes.count);
    blast_values(&blaster);
    for (NodeId node = 1; node < logic->circuit->nodes.count; node++)
        connect(&blaster, node);
    memory_blaster_free(&blaster.memories);
    map_free(&blaster.pulses);
    return true;
}
