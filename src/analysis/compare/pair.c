#include "analysis/compare/pair.h"

// Memories are compared at one address, which is free and the same for both designs.
enum { FIRST_PROBE_NODE = UNKNOWN_NODE + 1, PROBE_BITS = 32, SHARED_NODES = FIRST_PROBE_NODE + PROBE_BITS };

typedef struct {
    Pair *pair;
    Side side;
    const Logic *logic;
    bool has_words[SIDES]; // some port has several bits, so they were not split
    bool has_initial_values;
} Builder;

static Literal moved(const Builder *builder, Literal literal) {
    uint32_t node = literal_node(literal);
    const Logic *logic = builder->logic;
    Op op = logic->nodes[node].kind == LOGIC_FREE ? circuit_op(logic->circuit, logic->sources[node].node)
                                                  : OP_NONE;
    if (op == OP_UNKNOWN && !builder->pair->is_synthesized)
        return literal_is_inverted(literal); // 0, as in simulation and in tables
    if (op == OP_UNKNOWN || op == OP_UNDRIVEN)
        return literal_of(UNKNOWN_NODE) ^ literal_is_inverted(literal);
    return node ? literal + literal_of(builder->pair->first[builder->side]) : literal;
}

static uint32_t add_node(Pair *pair, LogicNode node) {
    array_push(&pair->nodes, node);
    array_push(&pair->parts, {0});
    return (uint32_t)pair->nodes.count - 1;
}

static Literal add_and(Pair *pair, Literal a, Literal b) {
    if (a <= LITERAL_TRUE || b <= LITERAL_TRUE)
        return MIN_OF(a, b) == LITERAL_FALSE ? LITERAL_FALSE : MAX_OF(a, b);
    return literal_of(add_node(pair, (LogicNode){LOGIC_AND, {a, b}}));
}

static Literal add_or(Pair *pair, Literal a, Literal b) {
    return literal_not(add_and(pair, literal_not(a), literal_not(b)));
}

static uint32_t small_hash(uint64_t a, uint64_t b) {
    return (uint32_t)hash_mix(hash_scramble(a + 1), b);
}

static PairPart *open_part(Pair *pair, uint32_t node, PartKind kind, uint64_t label, WordBit source) {
    pair->parts.items[node] =
        (PairPart){kind, small_hash(kind, label), .first_pin = (uint32_t)pair->pins.count, .source = source};
    return &pair->parts.items[node];
}

static void add_pin(Pair *pair, uint32_t node, Literal literal) {
    array_push(&pair->pins, literal);
    pair->parts.items[node].pin_count++;
}

static uint32_t add_part(Pair *pair, PartKind kind, uint64_t label, WordBit source) {
    uint32_t node = add_node(pair, (LogicNode){.kind = LOGIC_FREE});
    open_part(pair, node, kind, label, source);
    return node;
}

static void add_ports(const Builder *builder) {
    Pair *pair = builder->pair;
    const Circuit *circuit = builder->logic->circuit;
    for (uint32_t index = 0; index < circuit->ports.count; index++) {
        const Port *port = &circuit->ports.items[index];
        uint32_t width = circuit_width(circuit, port->node);
        for (uint32_t bit = 0; bit < width; bit++) {
            Literal literal = moved(builder, logic_bits(builder->logic, port->node)[bit]);
            bool is_input = port->direction == PORT_INPUT;
            uint32_t node =
                is_input ? literal_node(literal) : add_node(pair, (LogicNode){.kind = LOGIC_FREE});
            PairPart *part =
                open_part(pair, node, is_input ? PART_INPUT : PART_OUTPUT, 0, (WordBit){port->node, bit});
            part->detail =
                builder->has_words[SIDE_OLD] && builder->has_words[SIDE_NEW] ? small_hash(width, bit) : 0;
            part->port = index;
            if (!is_input)
                add_pin(pair, node, literal);
            array_push(&pair->ports, node);
        }
    }
}

static void add_states(const Builder *builder) {
    Pair *pair = builder->pair;
    const Logic *logic = builder->logic;
    for (uint32_t own = logic->first_state; own < logic->first_read; own++) {
        const LogicState *state = logic_state(logic, own);
        uint32_t node = pair->first[builder->side] + own;
        Literal reset = moved(builder, state->reset);
        Literal value = moved(builder, state->reset_value);
        Literal pins[] = {moved(builder, state->next),
                          state->kind == STORAGE_LATCH ? LITERAL_TRUE : moved(builder, state->clock),
                          add_and(pair, reset, literal_not(value)), add_and(pair, reset, value)};
        bool starts_high = builder->has_initial_values && state->has_initial && state->initial;
        WordBit source = logic->sources[own];
        PairPart *part = open_part(pair, node, PART_STATE, map_pair(state->kind, starts_high), source);
        part->detail =
            pair->is_synthesized ? 0 : small_hash(circuit_width(logic->circuit, source.node), source.bit);
        for (size_t pin = 0; pin < COUNT_OF(pins); pin++)
            add_pin(pair, node, pins[pin]);
    }
}

static Literal address_is_probed(const Builder *builder, PinRange address) {
    Pair *pair = builder->pair;
    Literal is_probed = LITERAL_TRUE;
    for (uint32_t bit = 0; bit < MAX_OF(address.count, PROBE_BITS); bit++) {
        Literal own =
            bit < address.count ? moved(builder, logic_pins(builder->logic, address)[bit]) : LITERAL_FALSE;
        Literal probe = bit < PROBE_BITS ? literal_of(FIRST_PROBE_NODE + bit) : LITERAL_FALSE;
        is_probed = add_and(pair, is_probed,
                            literal_not(literal_of(add_node(pair, (LogicNode){LOGIC_XOR, {own, probe}}))));
    }
    return is_probed;
}

// Its pins say which bits at the probed address are cleared and set, and by what clock. That is the same
// however the writes are spread over ports.
static uint32_t add_memory(const Builder *builder, uint32_t index) {
    Pair *pair = builder->pair;
    const Logic *logic = builder->logic;
    const LogicMemory *memory = &logic->memories.items[index];
    size_t pin_count = 2 * (size_t)memory->width + 1;
    Literal *pins = NEW(Literal, pin_count);
    for (const LogicWrite *write = logic->writes.items; write < logic->writes.items + logic->writes.count;
         write++) {
        Literal is_probed =
            write->memory == index ? address_is_probed(builder, write->address) : LITERAL_FALSE;
        for (uint32_t bit = 0; bit < memory->width && is_probed != LITERAL_FALSE; bit++) {
            Literal is_written =
                add_and(pair, is_probed, moved(builder, logic_pins(logic, write->mask)[bit]));
            Literal data = moved(builder, logic_pins(logic, write->data)[bit]);
            for (uint32_t value = 0; value < 2; value++) {
                Literal *pin = &pins[2 * bit + value];
                *pin = literal_of(
                    add_node(pair, (LogicNode){LOGIC_MUX, {is_written, *pin, literal_when(data, value)}}));
            }
        }
        if (write->memory == index && write->is_clocked)
            pins[pin_count - 1] =
                add_or(pair, pins[pin_count - 1], moved(builder, *logic_pins(logic, write->clock)));
    }
    size_t bytes = bits_words((uint64_t)memory->width * memory->depth) * sizeof(uint64_t);
    uint64_t contents = memory->contents ? hash_bytes(memory->contents, bytes) : 0;
    uint32_t node = add_part(pair, PART_MEMORY, hash_mix(contents, map_pair(memory->width, memory->depth)),
                             (WordBit){memory->node, 0});
    for (size_t pin = 0; pin < pin_count; pin++)
        add_pin(pair, node, pins[pin]);
    free(pins);
    return node;
}

static void add_memories(const Builder *builder) {
    Pair *pair = builder->pair;
    const Logic *logic = builder->logic;
    uint32_t *memory_nodes = NEW(uint32_t, logic->memories.count);
    for (uint32_t index = 0; index < logic->memories.count; index++)
        memory_nodes[index] = add_memory(builder, index);
    for (const LogicRead *read = logic->reads.items; read < logic->reads.items + logic->reads.count; read++)
        for (uint32_t bit = 0; bit < read->data.count; bit++) {
            uint32_t own = literal_node(logic_pins(logic, read->data)[bit]);
            uint32_t node = pair->first[builder->side] + own;
            open_part(pair, node, PART_READ, bit, logic->sources[own]);
            add_pin(pair, node, literal_of(memory_nodes[read->memory]));
            for (uint32_t pin = 0; pin < read->address.count; pin++)
                add_pin(pair, node, moved(builder, logic_pins(logic, read->address)[pin]));
        }
    free(memory_nodes);
}

static void add_box(const Builder *builder, NodeId box) {
    Pair *pair = builder->pair;
    const Circuit *circuit = builder->logic->circuit;
    uint32_t node = add_part(pair, PART_BOX, circuit_width(circuit, box), (WordBit){box, 0});
    for (uint32_t i = 0; i < circuit_node(circuit, box)->operand_count; i++) {
        NodeId operand = circuit_operand(circuit, box, i);
        for (uint32_t bit = 0; bit < circuit_width(circuit, operand); bit++)
            add_pin(pair, node, moved(builder, logic_bits(builder->logic, operand)[bit]));
    }
    for (uint32_t bit = 0; bit < circuit_width(circuit, box); bit++) {
        uint32_t output = literal_node(moved(builder, logic_bits(builder->logic, box)[bit]));
        open_part(pair, output, PART_BOX_BIT, bit, (WordBit){box, bit});
        add_pin(pair, output, literal_of(node));
    }
}

static void add_side(Builder *builder, Side side) {
    Pair *pair = builder->pair;
    const Logic *logic = builder->logic = pair->logics[side];
    builder->side = side;
    pair->first[side] = (uint32_t)pair->nodes.count;
    for (uint32_t own = 0; own < logic->node_count; own++) {
        LogicNode node = logic->nodes[own];
        for (uint32_t i = 0; i < logic_fanin_count(&node); i++)
            node.fanins[i] = moved(builder, node.fanins[i]);
        add_node(pair, node);
    }
    add_ports(builder);
    add_states(builder);
    add_memories(builder);
    for (NodeId node = 1; node < logic->circuit->nodes.count; node++)
        if (circuit_op(logic->circuit, node) == OP_BOX)
            add_box(builder, node);
}

void pair_init(Pair *pair, const Logic *old_logic, const Logic *new_logic, bool is_synthesized) {
    *pair = (Pair){{old_logic, new_logic}, .is_synthesized = is_synthesized};
    Builder builder = {pair, .has_initial_values = !is_synthesized};
    for (Side side = SIDE_OLD; side < SIDES; side++) {
        const Circuit *circuit = pair->logics[side]->circuit;
        for (size_t i = 0; i < circuit->ports.count; i++)
            builder.has_words[side] |= circuit_width(circuit, circuit->ports.items[i].node) > 1;
    }
    for (size_t i = 0; i < new_logic->states.count; i++)
        builder.has_initial_values |= new_logic->states.items[i].has_initial;
    add_node(pair, (LogicNode){.kind = LOGIC_CONSTANT});
    while (pair->nodes.count < SHARED_NODES)
        add_part(pair, PART_SHARED, 0, (WordBit){0});
    add_side(&builder, SIDE_OLD);
    add_side(&builder, SIDE_NEW);
    for (uint32_t node = SHARED_NODES; node < pair->nodes.count; node++)
        if (pair->parts.items[node].kind)
            array_push(&pair->members, node);
}

void pair_free(Pair *pair) {
    array_free(&pair->nodes);
    array_free(&pair->parts);
    array_free(&pair->pins);
    array_free(&pair->members);
    array_free(&pair->ports);
}

uint64_t random_patterns(uint64_t key, uint64_t word) {
    uint64_t even = hash_mix(key, word);
    if (word % 4 < 2)
        return even;
    uint64_t sparse = even & hash_scramble(even + 1) & hash_scramble(even + 2);
    return word % 2 ? ~sparse : sparse;
}

void pair_draw_values(const Pair *pair, const Literal *images, uint64_t *values, uint64_t word) {
    for (uint32_t node = 1; node < pair->nodes.count; node++)
        if (pair->parts.items[node].kind)
            values[node] =
                images[node] <= LITERAL_TRUE
                    ? -(uint64_t)images[node]
                    : random_patterns(images[node] == UNMATCHED ? node : literal_node(images[node]), word);
}

void pair_simulate(const Pair *pair, uint64_t *values) {
    for (uint32_t node = 1; node < pair->nodes.count; node++)
        if (pair_is_gate(pair, node))
            values[node] = gate_word(&pair->nodes.items[node], values);
}

static void mark_inputs(const Pair *pair, uint32_t node, bool *is_needed) {
    uint32_t count = 0;
    const Literal *inputs = pair_inputs(pair, node, &count);
    for (uint32_t i = 0; i < count; i++)
        is_needed[literal_node(inputs[i])] = true;
}

IndexArray pair_cone(const Pair *pair, const IndexArray *parts) {
    bool *is_needed = NEW(bool, pair->nodes.count);
    for (size_t i = 0; i < parts->count; i++)
        mark_inputs(pair, parts->items[i], is_needed);
    for (uint32_t node = (uint32_t)pair->nodes.count; node-- > 0;)
        if (is_needed[node] && pair_is_gate(pair, node))
            mark_inputs(pair, node, is_needed);
    IndexArray cone = {0};
    for (uint32_t node = 1; node < pair->nodes.count; node++)
        if (is_needed[node])
            array_push(&cone, node);
    free(is_needed);
    return cone;
}

// ---- Matching ----

// Nodes that are neither gates nor parts only keep the numbering, and count as matched.
Literal *images_new(const Pair *pair) {
    Literal *images = NEW(Literal, pair->nodes.count);
    for (uint32_t node = 0; node < pair->nodes.count; node++)
        if (node < SHARED_NODES)
            images[node] = literal_of(node);
        else if (pair_is_gate(pair, node) || pair->parts.items[node].kind)
            images[node] = UNMATCHED;
    return images;
}

size_t match_unique_colours(const Pair *pair, Literal *images, const uint64_t *colours, IndexArray *nodes) {
    typedef struct {
        uint32_t counts[SIDES], old_node;
    } Tally;
    Tally *tallies = NEW(Tally, nodes->count);
    uint32_t *tally_of = NEW(uint32_t, nodes->count);
    Map by_colour = {0};
    map_reserve(&by_colour, nodes->count);
    for (size_t i = 0; i < nodes->count; i++) {
        uint32_t node = nodes->items[i];
        tally_of[i] = map_intern(&by_colour, colours[node], (uint32_t)by_colour.count);
        tallies[tally_of[i]].counts[pair_side(pair, node)]++;
        if (pair_side(pair, node) == SIDE_OLD)
            tallies[tally_of[i]].old_node = node;
    }
    size_t kept = 0;
    for (size_t i = 0; i < nodes->count; i++) {
        Tally tally = tallies[tally_of[i]];
        if (tally.counts[SIDE_OLD] == 1 && tally.counts[SIDE_NEW] == 1)
            images[nodes->items[i]] = literal_of(tally.old_node);
        else if (tally.counts[SIDE_OLD] && tally.counts[SIDE_NEW])
            nodes->items[kept++] = nodes->items[i];
    }
    nodes->count = kept;
    size_t shared = 0;
    for (size_t i = 0; i < by_colour.count; i++)
        shared += tallies[i].counts[SIDE_OLD] && tallies[i].counts[SIDE_NEW] &&
                  tallies[i].counts[SIDE_OLD] + tallies[i].counts[SIDE_NEW] > 2;
    map_free(&by_colour);
    free(tallies);
    free(tally_of);
    return shared;
}

void match_in_order(const Pair *pair, Literal *images, const uint64_t *colours, const IndexArray *nodes) {
    Map last_old = {0};                              // colour -> 1 + its place in `nodes`
    uint32_t *earlier = NEW(uint32_t, nodes->count); // likewise, the old node of that colour before this one
    for (uint32_t step = 0; step < 2 * nodes->count; step++) {
        // The old nodes are stacked from the last to the first, and the new ones take them off.
        bool is_stacking = step < nodes->count;
        uint32_t place = is_stacking ? (uint32_t)nodes->count - 1 - step : step - (uint32_t)nodes->count;
        uint32_t node = nodes->items[place];
        if (images[node] != UNMATCHED || is_stacking != (pair_side(pair, node) == SIDE_OLD))
            continue;
        uint64_t colour =
            colours ? colours[node] : map_pair(pair->parts.items[node].label, pair->parts.items[node].detail);
        uint32_t top = map_intern(&last_old, colour, 0);
        if (is_stacking) {
            earlier[place] = top;
            map_put(&last_old, colour, place + 1);
        } else if (top) {
            images[node] = images[nodes->items[top - 1]] = literal_of(nodes->items[top - 1]);
            map_put(&last_old, colour, earlier[top - 1]);
        }
    }
    map_free(&last_old);
    free(earlier);
}
