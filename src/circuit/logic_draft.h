// The logic of a circuit before it is put in canonical order. For the files behind logic.h.
//
// logic_blast.c makes the draft, logic_rank.c ranks its nodes by structure, and logic_order.c renumbers them.
#pragma once

#include "circuit/logic.h"

typedef struct {
    WordBit source;
    LogicState state; // of a LOGIC_STATE; a wire keeps its driver in `next`
    bool is_wire;     // a LOGIC_FREE that stands for a bit of an OP_WIRE
} DraftLeaf;

// While wires are being resolved the graph may have cycles.
typedef struct {
    Logic *logic;     // its bits, pins, memories and their ports are filled in, with the draft's literals
    LogicGraph graph; // a leaf keeps its index in `leaves` in fanins[2]
    ARRAY(DraftLeaf) leaves;
    bool has_wires;
} Draft;

static inline DraftLeaf *draft_leaf(const Draft *draft, uint32_t node) {
    return &draft->leaves.items[draft->graph.nodes.items[node].fanins[2]];
}

static inline Literal draft_add_leaf(Draft *draft, LogicKind kind, DraftLeaf leaf) {
    Literal literal = logic_leaf(&draft->graph, kind);
    array_last(&draft->graph.nodes).fanins[2] = (uint32_t)draft->leaves.count;
    array_push(&draft->leaves, leaf);
    return literal;
}

// Of its gate or first statement.
Location logic_word_location(const Circuit *circuit, NodeId node);

// False after recording that a limit was passed.
bool draft_blast(Draft *draft, Workspace *workspace);
// The nodes that are `live`, in an order that depends on the structure alone.
IndexArray draft_rank(const Draft *draft, const bool *live, bool has_loops);
// Resolves wires, cuts loops, drops what nothing refers to, and numbers the nodes as logic.h says.
void draft_order(Draft *draft);

// Memories, for logic_blast.c. A zeroed MemoryBlaster is ready once `draft` is set.
typedef struct {
    Draft *draft;
    Map kept;       // from an OP_MEMORY to its index in Logic.memories
    Map rom_tables; // from contents to their index in `tables`
    ARRAY(struct RomTable) tables;
} MemoryBlaster;

// The bits that the memory expands to, which is none if it is kept or a ROM.
size_t memory_expanded_bits(const Circuit *circuit, NodeId memory);
// Roughly the gates that reading it takes.
size_t memory_read_nodes(const Circuit *circuit, NodeId memory);
void memory_blast_cells(MemoryBlaster *blaster, NodeId memory, Literal *cells);
void memory_blast_read(MemoryBlaster *blaster, NodeId read, Literal *data);
// Once all nodes have their bits.
void memory_blast_writes(MemoryBlaster *blaster, NodeId memory);
void memory_blaster_free(MemoryBlaster *blaster);
