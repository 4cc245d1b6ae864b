// A canonical order of the nodes, by partition refinement.
//
// The nodes start in one cell, and a cell splits wherever its members differ in what they are or in the cells
// of their neighbours, forwards or backwards. Only what a cell loses to a larger part tells its neighbours
// again (Hopcroft's rule), so all the splitting together takes n log n steps. Nodes that still share a cell
// are symmetric: one is set apart, which gives the same result whichever it is, and the splitting goes on.
#include "circuit/logic_draft.h"

typedef enum {
    LINK_FANIN, // and the two after it
    LINK_NEXT = LINK_FANIN + 3,
    LINK_CLOCK,
    LINK_RESET,
    LINK_RESET_VALUE,
    LINK_MEMORY,
    LINK_PIN, // and upwards
} LinkRole;

typedef struct {
    uint32_t vertex, label;
} Link;

typedef struct {
    uint64_t weight;
    uint32_t vertex;
} Weighted;

typedef struct {
    uint64_t weight;
    uint32_t cell; // the position at which its cell starts
    uint32_t position;
} Vertex;

typedef struct {
    uint32_t size, touched; // the touched members are the last ones
} Cell;

// The vertices are the draft's nodes, then memories and their ports.
typedef struct {
    const Draft *draft;
    const bool *live;
    uint32_t count;
    uint32_t *first_link;
    Link *links; // NULL while they are being counted
    Vertex *vertices;
    uint32_t *order;
    Cell *cells;                  // by the position at which they start
    IndexArray news;              // vertices whose cell has changed
    uint64_t *is_alone, *is_news; // bits by vertex, which stay in the cache when the arrays do not
    IndexArray touched_cells;
    ARRAY(Weighted) sorted;
} Ranker;

static void link_vertices(Ranker *ranker, uint32_t user, Literal used, uint32_t role) {
    uint32_t other = literal_node(used);
    uint32_t label = 4 * role + 2 * literal_is_inverted(used);
    if (!other) {
        ranker->vertices[user].weight += ranker->links ? hash_scramble(label + 1) : 0;
    } else if (ranker->links) {
        ranker->links[--ranker->first_link[user]] = (Link){other, label};
        ranker->links[--ranker->first_link[other]] = (Link){user, label + 1};
    } else {
        ranker->first_link[user]++;
        ranker->first_link[other]++;
    }
}

static void link_pins(Ranker *ranker, uint32_t port, const PinRange *ranges, size_t count) {
    uint32_t role = LINK_PIN;
    for (const PinRange *range = ranges; range < ranges + count; range++)
        for (uint32_t bit = 0; bit < range->count; bit++)
            link_vertices(ranker, port, logic_pins(ranker->draft->logic, *range)[bit], role++);
}

static void link_all(Ranker *ranker) {
    const Logic *logic = ranker->draft->logic;
    uint32_t first_memory = (uint32_t)ranker->draft->graph.nodes.count;
    for (uint32_t index = 1; index < first_memory; index++) {
        const LogicNode *node = &ranker->draft->graph.nodes.items[index];
        if (!ranker->live[index])
            continue;
        for (uint32_t pin = 0; pin < logic_fanin_count(node); pin++)
            link_vertices(ranker, index, node->fanins[pin], LINK_FANIN + (node->kind == LOGIC_MUX ? pin : 0));
        if (node->kind == LOGIC_STATE) {
            const LogicState *state = &draft_leaf(ranker->draft, index)->state;
            link_vertices(ranker, index, state->next, LINK_NEXT);
            link_vertices(ranker, index, state->clock, LINK_CLOCK);
            link_vertices(ranker, index, state->reset, LINK_RESET);
            link_vertices(ranker, index, state->reset_value, LINK_RESET_VALUE);
        }
    }
    uint32_t port = first_memory + (uint32_t)logic->memories.count;
    for (size_t index = 0; index < logic->reads.count; index++, port++) {
        LogicRead read = logic->reads.items[index];
        link_vertices(ranker, port, literal_of(first_memory + read.memory), LINK_MEMORY);
        link_pins(ranker, port, (PinRange[]){read.address, read.data}, 2);
    }
    for (size_t index = 0; index < logic->writes.count; index++, port++) {
        LogicWrite write = logic->writes.items[index];
        link_vertices(ranker, port, literal_of(first_memory + write.memory), LINK_MEMORY);
        link_pins(ranker, port, (PinRange[]){write.clock, write.address, write.data, write.mask}, 4);
    }
}

static void build_links(Ranker *ranker) {
    ranker->first_link = NEW(uint32_t, (size_t)ranker->count + 1);
    link_all(ranker);
    for (uint32_t vertex = 1; vertex <= ranker->count; vertex++)
        ranker->first_link[vertex] += ranker->first_link[vertex - 1];
    ranker->links = memory_resize(NULL, (size_t)ranker->first_link[ranker->count] + 1, sizeof(Link));
    link_all(ranker);
}

static void weigh_word(Ranker *ranker, NodeId word, uint64_t meaning) {
    const Logic *logic = ranker->draft->logic;
    uint32_t width = circuit_width(logic->circuit, word);
    for (uint32_t bit = 0; bit < width; bit++) {
        Literal literal = logic_bits(logic, word)[bit];
        ranker->vertices[literal_node(literal)].weight +=
            hash_mix(meaning, map_pair(width, 2 * bit + literal_is_inverted(literal)));
    }
}

static uint64_t leaf_weight(const Draft *draft, uint32_t node) {
    const DraftLeaf *leaf = draft_leaf(draft, node);
    const LogicState *state = &leaf->state;
    uint64_t weight = hash_mix(state->kind, 2U * state->has_initial + state->initial);
    if (state->kind == STORAGE_LOOP)
        return weight;
    const Node *word = circuit_node(draft->logic->circuit, leaf->source.node);
    return hash_mix(weight + word->op, map_pair(word->width, leaf->source.bit));
}

// What each vertex is by itself.
static void weigh_kinds(Ranker *ranker) {
    const Draft *draft = ranker->draft;
    const Logic *logic = draft->logic;
    for (uint32_t node = 1; node < draft->graph.nodes.count; node++) {
        LogicKind kind = draft->graph.nodes.items[node].kind;
        if (ranker->live[node])
            ranker->vertices[node].weight += hash_mix(kind, kind < LOGIC_AND ? leaf_weight(draft, node) : 0);
    }
    for (size_t index = 0; index < logic->memories.count; index++) {
        LogicMemory memory = logic->memories.items[index];
        size_t bytes = memory.contents ? (size_t)memory.width * memory.depth / 8 : 0;
        ranker->vertices[draft->graph.nodes.count + index].weight +=
            hash_mix(hash_bytes(memory.contents, bytes), map_pair(memory.width, memory.depth));
    }
    for (size_t index = 0; index < logic->circuit->ports.count; index++)
        weigh_word(ranker, logic->circuit->ports.items[index].node,
                   logic->circuit->ports.items[index].direction);
}

// Bits that are symmetric may still differ in the gates and operators that they came from.
static void weigh_origins(Ranker *ranker) {
    const Circuit *circuit = ranker->draft->logic->circuit;
    for (NodeId word = 1; word < circuit->nodes.count; word++) {
        const Node *node = circuit_node(circuit, word);
        if (node->op == OP_GATE) {
            const Gate *gate = &circuit->gates.items[node->data];
            weigh_word(ranker, word, hash_mix(gate->kind, gate->pin_count));
        } else if (!circuit->gates.count && node->op >= OP_NOT && node->op <= OP_MUX) {
            weigh_word(ranker, word, node->op);
        } else if (node->op == OP_BOX) {
            for (uint32_t operand = 0; operand < node->operand_count; operand++)
                weigh_word(ranker, circuit_operand(circuit, word, operand), OP_BOX);
        }
    }
}

// Splits on the highest bit that differs, so the depth is at most 64.
static void sort_by_weight(Weighted *items, size_t count) { // NOLINT(misc-no-recursion)
    enum { FEW = 24 };
    while (count > FEW) {
        uint64_t differing = 0;
        for (size_t index = 1; index < count; index++)
            differing |= items[index].weight ^ items[0].weight;
        if (!differing)
            return;
        uint64_t bit = 1ULL << (63 - __builtin_clzll(differing));
        size_t low = 0;
        for (size_t index = 0; index < count; index++) {
            Weighted item = items[index];
            items[index] = items[low];
            items[low] = item;
            low += !(item.weight & bit);
        }
        sort_by_weight(items, low);
        items += low;
        count -= low;
    }
    for (size_t index = 1; index < count; index++) {
        Weighted item = items[index];
        size_t place = index;
        for (; place > 0 && items[place - 1].weight > item.weight; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

// Splits the cell into its untouched members, and its touched ones by weight.
static void split_cell(Ranker *ranker, uint32_t start) {
    Cell cell = ranker->cells[start];
    uint32_t end = start + cell.size;
    uint32_t first_touched = end - cell.touched;
    array_reserve(&ranker->sorted, cell.touched);
    Weighted *sorted = ranker->sorted.items;
    for (uint32_t index = 0; index < cell.touched; index++) {
        uint32_t vertex = ranker->order[first_touched + index];
        sorted[index] = (Weighted){ranker->vertices[vertex].weight, vertex};
    }
    sort_by_weight(sorted, cell.touched);
    ranker->cells[start] = (Cell){.size = first_touched - start};
    uint32_t part = start;
    uint32_t largest = start;
    for (uint32_t index = 0; index < cell.touched; index++) {
        uint32_t position = first_touched + index;
        if (index == 0 || sorted[index].weight != sorted[index - 1].weight) {
            part = position;
            ranker->cells[part] = (Cell){0};
        }
        if (++ranker->cells[part].size > ranker->cells[largest].size)
            largest = part;
        ranker->order[position] = sorted[index].vertex;
        ranker->vertices[sorted[index].vertex] = (Vertex){.cell = part, .position = position};
    }
    for (part = start; part < end; part += ranker->cells[part].size)
        if (ranker->cells[part].size == 1)
            bits_set(ranker->is_alone, ranker->order[part], true);
    uint32_t after_largest = largest + ranker->cells[largest].size;
    if (largest > start)
        array_append(&ranker->news, ranker->order + start, largest - start);
    if (end > after_largest)
        array_append(&ranker->news, ranker->order + after_largest, end - after_largest);
}

static inline void touch(Ranker *ranker, uint32_t index, uint64_t weight) {
    if (bits_get(ranker->is_alone, index))
        return;
    Vertex *vertex = &ranker->vertices[index];
    Cell *cell = &ranker->cells[vertex->cell];
    vertex->weight += weight;
    uint32_t untouched_end = vertex->cell + cell->size - cell->touched;
    if (vertex->position >= untouched_end)
        return;
    if (!cell->touched++)
        array_push(&ranker->touched_cells, vertex->cell);
    uint32_t displaced = ranker->order[untouched_end - 1];
    ranker->order[vertex->position] = displaced;
    ranker->vertices[displaced].position = vertex->position;
    ranker->order[untouched_end - 1] = index;
    vertex->position = untouched_end - 1;
}

// Many are visited faster in the order of their links.
static void sort_news(Ranker *ranker) {
    if (ranker->news.count < ranker->count / 64)
        return;
    while (ranker->news.count)
        bits_set(ranker->is_news, array_pop(&ranker->news), true);
    for (uint32_t word = 0; word < bits_words(ranker->count); word++)
        for (uint64_t *rest = &ranker->is_news[word]; *rest; *rest &= *rest - 1)
            array_push(&ranker->news, 64 * word + (uint32_t)__builtin_ctzll(*rest));
}

static void refine(Ranker *ranker) {
    while (ranker->touched_cells.count) {
        while (ranker->touched_cells.count)
            split_cell(ranker, array_pop(&ranker->touched_cells));
        sort_news(ranker);
        while (ranker->news.count) {
            uint32_t vertex = array_pop(&ranker->news);
            uint64_t cell = ranker->vertices[vertex].cell;
            for (uint32_t link = ranker->first_link[vertex]; link < ranker->first_link[vertex + 1]; link++)
                touch(ranker, ranker->links[link].vertex,
                      hash_scramble((cell + 1) << 32 | ranker->links[link].label));
        }
    }
}

// Dead nodes have no links and no weight; the constant has none that count.
static bool takes_part(const Ranker *ranker, uint32_t vertex) {
    return vertex >= ranker->draft->graph.nodes.count || (vertex && ranker->live[vertex]);
}

static void refine_by_weights(Ranker *ranker) {
    for (uint32_t vertex = 0; vertex < ranker->count; vertex++)
        if (takes_part(ranker, vertex))
            touch(ranker, vertex, 0);
    refine(ranker);
}

// Hopcroft's rule needs cells whose members agree in their numbers of links.
static void weigh_links(Ranker *ranker) {
    for (uint32_t vertex = 0; vertex < ranker->count; vertex++)
        for (uint32_t link = ranker->first_link[vertex]; link < ranker->first_link[vertex + 1]; link++)
            ranker->vertices[vertex].weight += hash_mix(1, ranker->links[link].label);
}

// Lets a vertex's weight take in those of its fan-ins, or of the gates that read it.
static void absorb_gates(Ranker *ranker, uint32_t vertex, bool is_backward) {
    uint64_t weight = ranker->vertices[vertex].weight;
    for (uint32_t index = ranker->first_link[vertex]; index < ranker->first_link[vertex + 1]; index++) {
        Link link = ranker->links[index];
        if (link.label < 4 * LINK_NEXT && (link.label & 1) == is_backward)
            weight += hash_scramble(ranker->vertices[link.vertex].weight + link.label);
    }
    ranker->vertices[vertex].weight = hash_scramble(weight);
}

// Only a head start: without loops, sweeps in the order of memory tell most gates apart.
static void sweep(Ranker *ranker) {
    uint32_t count = (uint32_t)ranker->draft->graph.nodes.count;
    for (uint32_t vertex = 1; vertex < count; vertex++)
        absorb_gates(ranker, vertex, false);
    for (uint32_t vertex = count; vertex-- > 1;)
        absorb_gates(ranker, vertex, true);
    for (uint32_t vertex = 1; vertex < count; vertex++)
        absorb_gates(ranker, vertex, false);
}

IndexArray draft_rank(const Draft *draft, const bool *live, bool has_loops) {
    const Logic *logic = draft->logic;
    size_t count =
        draft->graph.nodes.count + logic->memories.count + logic->reads.count + logic->writes.count;
    Ranker ranker = {.draft = draft,
                     .live = live,
                     .count = (uint32_t)count,
                     .vertices = NEW(Vertex, count),
                     .order = NEW(uint32_t, count),
                     .cells = NEW(Cell, count),
                     .is_alone = NEW(uint64_t, bits_words(count)),
                     .is_news = NEW(uint64_t, bits_words(count))};
    uint32_t members = 0;
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        if (takes_part(&ranker, vertex)) {
            ranker.vertices[vertex].position = members;
            ranker.order[members++] = vertex;
        }
    }
    ranker.cells[0].size = members;
    build_links(&ranker);
    weigh_kinds(&ranker);
    weigh_links(&ranker);
    if (!has_loops)
        sweep(&ranker);
    refine_by_weights(&ranker);
    weigh_origins(&ranker);
    refine_by_weights(&ranker);
    IndexArray ranked = {.items = ranker.order, .capacity = count};
    for (uint32_t position = 0; position < members; position++) {
        while (ranker.cells[position].size > 1) {
            touch(&ranker, ranker.order[position], 1);
            refine(&ranker);
        }
        if (ranker.order[position] < draft->graph.nodes.count)
            ranked.items[ranked.count++] = ranker.order[position];
    }
    free(ranker.first_link);
    free(ranker.links);
    free(ranker.vertices);
    free(ranker.cells);
    free(ranker.is_alone);
    free(ranker.is_news);
    array_free(&ranker.news);
    array_free(&ranker.touched_cells);
    array_free(&ranker.sorted);
    return ranked;
}
