// Memories at the bit level. Small ones become states and gates, so that every analysis sees through them;
// the rest keep their ports. A ROM's decision diagram is built once and copied for each read.
#include "circuit/logic_draft.h"
#include "circuit/logic_words.h"

// Beyond these, looking words up is faster than simulating gates.
enum { EXPANDED_MEMORY_BITS = 2048, EXPANDED_MEMORY_DEPTH = 128, EXPANDED_ROM_BITS = 1 << 16 };

// Nodes 1 onwards of the graph are the address.
typedef struct RomTable {
    LogicGraph graph;
    Literal *data;
} RomTable;

static Memory memory_of(const Circuit *circuit, NodeId memory) {
    return circuit->memories.items[circuit_node(circuit, memory)->data];
}

static size_t memory_bits(const Circuit *circuit, NodeId memory) {
    return (size_t)memory_of(circuit, memory).depth * circuit_width(circuit, memory);
}

static LiteralWord operand_word(const Logic *logic, NodeId node, uint32_t operand) {
    NodeId value = circuit_operand(logic->circuit, node, operand);
    return (LiteralWord){logic_bits(logic, value), value ? circuit_width(logic->circuit, value) : 0};
}

static bool is_small_rom(const Circuit *circuit, NodeId memory) {
    return !circuit_node(circuit, memory)->operand_count && memory_of(circuit, memory).contents &&
           memory_bits(circuit, memory) <= EXPANDED_ROM_BITS;
}

// One clock may reach the write ports through different buffers.
static NodeId write_clock(const Circuit *circuit, NodeId memory, uint32_t write) {
    NodeId clock = circuit_operand(circuit, circuit_operand(circuit, memory, write), WRITE_CLOCK);
    while (circuit_op(circuit, clock) == OP_GATE)
        clock = circuit_operand(circuit, clock, 0);
    return clock;
}

size_t memory_expanded_bits(const Circuit *circuit, NodeId memory) {
    uint32_t writes = circuit_node(circuit, memory)->operand_count;
    if (!writes || memory_bits(circuit, memory) > EXPANDED_MEMORY_BITS ||
        memory_of(circuit, memory).depth > EXPANDED_MEMORY_DEPTH)
        return 0;
    for (uint32_t write = 1; write < writes; write++)
        if (write_clock(circuit, memory, write) != write_clock(circuit, memory, 0))
            return 0;
    return memory_bits(circuit, memory);
}

size_t memory_read_nodes(const Circuit *circuit, NodeId memory) {
    return is_small_rom(circuit, memory) ? memory_bits(circuit, memory) / 4
                                         : memory_expanded_bits(circuit, memory);
}

void memory_blast_cells(MemoryBlaster *blaster, NodeId memory, Literal *cells) {
    Logic *logic = blaster->draft->logic;
    const Circuit *circuit = logic->circuit;
    Memory table = memory_of(circuit, memory);
    size_t count = memory_expanded_bits(circuit, memory);
    for (uint32_t bit = 0; bit < count; bit++) {
        LogicState state = {.has_initial = table.contents != NULL,
                            .initial = table.contents && bits_get(table.contents, bit)};
        cells[bit] =
            draft_add_leaf(blaster->draft, LOGIC_STATE, (DraftLeaf){.source = {memory, bit}, .state = state});
    }
    if (count || is_small_rom(circuit, memory))
        return;
    map_put(&blaster->kept, memory, (uint32_t)logic->memories.count);
    array_push(&logic->memories,
               (LogicMemory){memory, circuit_width(circuit, memory), table.depth, table.contents});
}

static const RomTable *rom_table(MemoryBlaster *blaster, Memory rom, uint32_t width) {
    uint64_t key = hash_mix(hash_mix((uintptr_t)rom.contents, rom.depth), width);
    uint32_t index = map_intern(&blaster->rom_tables, key, (uint32_t)blaster->tables.count);
    if (index < blaster->tables.count)
        return &blaster->tables.items[index];
    RomTable table = {.data = NEW(Literal, width)};
    logic_graph_init(&table.graph);
    Literal address[32];
    uint32_t address_width = words_address_width(rom.depth);
    for (uint32_t bit = 0; bit < address_width; bit++)
        address[bit] = logic_leaf(&table.graph, LOGIC_INPUT);
    Literal *contents = NEW(Literal, (size_t)rom.depth * width);
    for (size_t bit = 0; bit < (size_t)rom.depth * width; bit++)
        contents[bit] = bits_get(rom.contents, bit);
    words_select(&table.graph, table.data, contents, width, rom.depth, (LiteralWord){address, address_width});
    free(contents);
    array_push(&blaster->tables, table);
    return &array_last(&blaster->tables);
}

static void read_rom(MemoryBlaster *blaster, Memory rom, uint32_t width, LiteralWord address, Literal *data) {
    LogicGraph *graph = &blaster->draft->graph;
    const RomTable *table = rom_table(blaster, rom, width);
    Literal *copies = NEW(Literal, table->graph.nodes.count);
    for (uint32_t node = 1; node < table->graph.nodes.count; node++) {
        LogicNode model = table->graph.nodes.items[node];
        if (model.kind != LOGIC_INPUT)
            copies[node] = logic_like(graph, model, copies);
        else if (node <= address.width)
            copies[node] = address.bits[node - 1];
    }
    Literal inside = literal_not(words_any_from(graph, address, words_address_width(rom.depth)));
    for (uint32_t bit = 0; bit < width; bit++)
        data[bit] = logic_and(graph, inside, literal_mapped(copies, table->data[bit]));
    free(copies);
}

static PinRange add_pins(Logic *logic, LiteralWord word) {
    PinRange range = {(uint32_t)logic->pins.count, word.width};
    array_append(&logic->pins, word.bits, word.width);
    return range;
}

void memory_blast_read(MemoryBlaster *blaster, NodeId read, Literal *data) {
    Logic *logic = blaster->draft->logic;
    NodeId memory = circuit_operand(logic->circuit, read, READ_MEMORY);
    Memory table = memory_of(logic->circuit, memory);
    uint32_t width = circuit_width(logic->circuit, read);
    LiteralWord address = operand_word(logic, read, READ_ADDRESS);
    uint32_t kept = map_get(&blaster->kept, memory);
    if (kept != MAP_ABSENT) {
        for (uint32_t bit = 0; bit < width; bit++)
            data[bit] = draft_add_leaf(blaster->draft, LOGIC_READ, (DraftLeaf){.source = {read, bit}});
        LogicRead port = {.memory = kept, .address = add_pins(logic, address)};
        port.data = add_pins(logic, (LiteralWord){data, width});
        array_push(&logic->reads, port);
    } else if (is_small_rom(logic->circuit, memory)) {
        read_rom(blaster, table, width, address, data);
    } else {
        words_select(&blaster->draft->graph, data, logic_bits(logic, memory), width, table.depth, address);
    }
}

static void keep_write(Logic *logic, uint32_t memory, NodeId write) {
    LogicWrite port = {.memory = memory, .clock = add_pins(logic, operand_word(logic, write, WRITE_CLOCK))};
    port.is_clocked = port.clock.count > 0;
    port.address = add_pins(logic, operand_word(logic, write, WRITE_ADDRESS));
    port.data = add_pins(logic, operand_word(logic, write, WRITE_DATA));
    port.mask = add_pins(logic, operand_word(logic, write, WRITE_MASK));
    array_push(&logic->writes, port);
}

static void expand_write(Draft *draft, NodeId memory, NodeId write, bool is_first) {
    const Logic *logic = draft->logic;
    const Literal *cells = logic_bits(logic, memory);
    LiteralWord clock = operand_word(logic, write, WRITE_CLOCK);
    LiteralWord address = operand_word(logic, write, WRITE_ADDRESS);
    LiteralWord data = operand_word(logic, write, WRITE_DATA);
    LiteralWord mask = operand_word(logic, write, WRITE_MASK);
    for (uint32_t word = 0; word < memory_of(logic->circuit, memory).depth; word++) {
        Literal addressed = words_equal_number(&draft->graph, address, word);
        for (uint32_t bit = 0; bit < data.width; bit++) {
            Literal cell = cells[word * data.width + bit];
            LogicState *state = &draft_leaf(draft, literal_node(cell))->state;
            Literal enable = logic_and(&draft->graph, addressed, mask.bits[bit]);
            state->next = logic_mux(&draft->graph, enable, is_first ? cell : state->next, data.bits[bit]);
            state->kind = clock.width ? STORAGE_REGISTER : STORAGE_LATCH;
            state->clock = clock.width ? clock.bits[0] : logic_or(&draft->graph, state->clock, enable);
        }
    }
}

void memory_blast_writes(MemoryBlaster *blaster, NodeId memory) {
    const Circuit *circuit = blaster->draft->logic->circuit;
    uint32_t kept = map_get(&blaster->kept, memory);
    for (uint32_t index = 0; index < circuit_node(circuit, memory)->operand_count; index++) {
        NodeId write = circuit_operand(circuit, memory, index);
        if (kept != MAP_ABSENT)
            keep_write(blaster->draft->logic, kept, write);
        else
            expand_write(blaster->draft, memory, write, index == 0);
    }
}

void memory_blaster_free(MemoryBlaster *blaster) {
    for (size_t index = 0; index < blaster->tables.count; index++) {
        logic_graph_free(&blaster->tables.items[index].graph);
        free(blaster->tables.items[index].data);
    }
    array_free(&blaster->tables);
    map_free(&blaster->kept);
    map_free(&blaster->rom_tables);
}
