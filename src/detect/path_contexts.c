// One pass over the nodes keeps a stack of the leaves under the open ones. A leaf carries polynomial hashes
// of its way up so far, read in both directions, so the hash of a whole path takes two multiplications.
#include "detect/path_contexts.h"

enum { PARTNERS = 2 };

static const uint64_t BASE = 0x9e3779b97f4a7c15ULL;

// A path of labels l0, l1, ... has the hash l0 + l1 BASE + l2 BASE^2 + ...
typedef struct {
    uint64_t up, down;
    uint32_t token, node;
    uint32_t length;
} Leaf;

typedef struct {
    Leaf leaves[PARTNERS];
    uint32_t count;
} Partners;

typedef struct {
    uint32_t node;
    uint32_t groups; // the token and children so far that had leaves within reach
    uint64_t label;
    size_t first_leaf;
    bool has_head;
    Partners head, previous;
} OpenNode;

typedef struct {
    Triple triple;
    LeafPair leaves;
} Occurrence;

// Takes some occurrences, in order. Batches keep the pairing loop apart from the caller's hash table.
typedef void OccurrenceSink(void *context, const Occurrence *occurrences, size_t count);

enum { BATCH = 256 };

typedef struct {
    const PathContexts *contexts;
    OccurrenceSink *sink;
    void *context;
    uint64_t powers[MAX_PATH_NODES + 1];
    uint64_t labels[UINT8_MAX + 1];
    bool has_head[UINT8_MAX + 1];
    ARRAY(Leaf) leaves;
    ARRAY(OpenNode) open;
    Occurrence batch[BATCH];
    size_t batched;
} Walk;

static void walk_start(Walk *walk, const PathContexts *contexts, OccurrenceSink *sink, void *context) {
    *walk = (Walk){.contexts = contexts, .sink = sink, .context = context, .powers = {1}};
    for (size_t power = 1; power <= MAX_PATH_NODES; power++)
        walk->powers[power] = walk->powers[power - 1] * BASE;
    for (size_t index = 0; index < ast_label_count(); index++) {
        const AstLabel *label = ast_label(index);
        walk->labels[index] = label->text ? hash_string(label->text) : 0;
        walk->has_head[index] = label->has_head;
    }
}

static void walk_finish(Walk *walk) {
    walk->sink(walk->context, walk->batch, walk->batched);
    array_free(&walk->leaves);
    array_free(&walk->open);
}

static void pair_with(Walk *walk, const Partners *partners, uint64_t top, size_t first) {
    for (const Leaf *from = partners->leaves; from < partners->leaves + partners->count; from++) {
        uint64_t rising = from->up + top * walk->powers[from->length];
        uint64_t shift = walk->powers[from->length + 1];
        for (const Leaf *to = walk->leaves.items + first; to < walk->leaves.items + walk->leaves.count;
             to++) {
            uint32_t path = (uint32_t)((rising + shift * to->down) >> 32);
            walk->batch[walk->batched] = (Occurrence){{from->token, path, to->token}, {from->node, to->node}};
            walk->batched += from->length + to->length < MAX_PATH_NODES;
            if (walk->batched == BATCH) {
                walk->sink(walk->context, walk->batch, BATCH);
                walk->batched = 0;
            }
        }
    }
}

// The leaves from `first` on are those of the node's latest child. Pairs them, then lifts them to the node.
static void join_group(Walk *walk, OpenNode *node, size_t first) {
    Leaf *leaves = walk->leaves.items;
    size_t end = walk->leaves.count;
    if (first == end)
        return;
    if (node->groups > 1 && node->has_head)
        pair_with(walk, &node->head, node->label, first);
    if (node->groups > 0)
        pair_with(walk, &node->previous, node->label, first);
    if (node->groups++ == 1)
        node->head = node->previous;
    node->previous.count = (uint32_t)MIN_OF(PARTNERS, end - first);
    size_t kept = first;
    for (size_t index = first; index < end; index++) {
        Leaf leaf = leaves[index];
        if (index - first < PARTNERS)
            node->previous.leaves[index - first] = leaf;
        leaf.up += node->label * walk->powers[leaf.length];
        leaf.down = leaf.down * BASE + node->label;
        leaves[kept] = leaf;
        kept += ++leaves[kept].length < MAX_PATH_NODES;
    }
    walk->leaves.count = kept;
}

static void close_nodes_below(Walk *walk, uint32_t parent) {
    while (walk->open.count && array_last(&walk->open).node != parent) {
        size_t first = walk->open.items[--walk->open.count].first_leaf;
        if (walk->open.count)
            join_group(walk, &array_last(&walk->open), first);
        else
            walk->leaves.count = 0;
    }
}

// The nodes are whole items.
static void walk_nodes(Walk *walk, uint32_t begin, uint32_t end) {
    const AstNode *nodes = walk->contexts->ast.items;
    for (uint32_t index = begin; index < end; index++) {
        const AstNode *node = &nodes[index];
        close_nodes_below(walk, node->parent);
        array_reserve(&walk->open, walk->open.count + 1);
        OpenNode *opened = &walk->open.items[walk->open.count++];
        opened->node = index;
        opened->groups = 0;
        opened->label = walk->labels[node->label];
        opened->has_head = walk->has_head[node->label];
        opened->first_leaf = walk->leaves.count;
        if (node->token) {
            array_push(&walk->leaves,
                       (Leaf){.token = walk->contexts->token_hashes[node->token], .node = index});
            join_group(walk, opened, opened->first_leaf);
        }
    }
    close_nodes_below(walk, NO_PARENT);
}

// Extraction

typedef struct {
    Map seen;
    TripleArray triples;
} Distinct;

static void keep_distinct(void *context, const Occurrence *occurrences, size_t count) {
    Distinct *distinct = context;
    for (size_t index = 0; index < count; index++) {
        uint32_t next = (uint32_t)distinct->triples.count;
        if (map_intern(&distinct->seen, triple_key(occurrences[index].triple), next) == next)
            array_push(&distinct->triples, occurrences[index].triple);
    }
}

PathContexts path_contexts_extract(Design *design) {
    const Names *names = &design->workspace.names;
    PathContexts contexts = {.names = names, .ast = flat_ast_build(design)};
    contexts.token_hashes = NEW(uint32_t, names->entries.count + 1);
    for (Name name = 1; name <= names->entries.count; name++)
        contexts.token_hashes[name] =
            (uint32_t)hash_bytes(names_text(names, name), names_length(names, name));
    Distinct distinct = {0};
    map_reserve(&distinct.seen, contexts.ast.count);
    array_reserve(&distinct.triples, 2 * contexts.ast.count);
    Walk walk;
    walk_start(&walk, &contexts, keep_distinct, &distinct);
    walk_nodes(&walk, 0, (uint32_t)contexts.ast.count);
    walk_finish(&walk);
    map_free(&distinct.seen);
    contexts.triples = distinct.triples;
    return contexts;
}

void path_contexts_free(PathContexts *contexts) {
    array_free(&contexts->ast);
    array_free(&contexts->triples);
    free(contexts->token_hashes);
}

// Places. Finding a few again costs less than storing those of all.

typedef struct {
    Map wanted;
    size_t most;
    LeafPairs *places;
} Search;

static void keep_wanted(void *context, const Occurrence *occurrences, size_t count) {
    const Search *search = context;
    for (size_t index = 0; index < count; index++) {
        uint32_t found = map_get(&search->wanted, triple_key(occurrences[index].triple));
        if (found != MAP_ABSENT && search->places[found].count < search->most)
            array_push(&search->places[found], occurrences[index].leaves);
    }
}

static uint64_t filter_bit(uint32_t token, uint32_t word) {
    return 1ULL << (token >> (6 * word) & 63);
}

// An item is walked only if it may hold both tokens of a wanted triple, by a Bloom filter of its tokens.
void path_contexts_locate(const PathContexts *contexts, const Triple *wanted, size_t count, size_t most,
                          LeafPairs *places) {
    enum { FILTER_WORDS = 4, FEW_WANTED = 64 };
    Search search = {.most = most, .places = places};
    for (uint32_t index = 0; index < count; index++)
        map_put(&search.wanted, triple_key(wanted[index]), index);
    Walk walk;
    walk_start(&walk, contexts, keep_wanted, &search);
    const AstNode *nodes = contexts->ast.items;
    for (uint32_t begin = 0, end = 0; begin < contexts->ast.count; begin = end) {
        uint64_t filter[FILTER_WORDS] = {0};
        do {
            for (uint32_t word = 0; word < FILTER_WORDS; word++)
                filter[word] |= filter_bit(contexts->token_hashes[nodes[end].token], word);
        } while (++end < contexts->ast.count && nodes[end].parent != NO_PARENT);
        bool may_hold = count > FEW_WANTED;
        for (size_t index = 0; index < count && !may_hold; index++) {
            uint64_t missing = 0;
            for (uint32_t word = 0; word < FILTER_WORDS; word++)
                missing |= (filter_bit(wanted[index].from, word) | filter_bit(wanted[index].to, word)) &
                           ~filter[word];
            may_hold = !missing;
        }
        if (may_hold)
            walk_nodes(&walk, begin, end);
    }
    walk_finish(&walk);
    map_free(&search.wanted);
}

// In preorder an ancestor has the lower index, so the end with the higher one is the one to climb.
AstPath path_between(const FlatAst *ast, LeafPair leaves) {
    AstPath path = {0};
    size_t falling = MAX_PATH_NODES;
    while (leaves.from != leaves.to) {
        uint32_t *lower = leaves.from > leaves.to ? &leaves.from : &leaves.to;
        path.nodes[lower == &leaves.from ? path.top++ : --falling] = *lower;
        *lower = ast->items[*lower].parent;
    }
    path.count = path.top;
    path.nodes[path.count++] = leaves.from;
    while (falling < MAX_PATH_NODES)
        path.nodes[path.count++] = path.nodes[falling++];
    return path;
}

void path_append_text(Text *text, const FlatAst *ast, const AstPath *path, char separator) {
    for (size_t index = 0; index < path->count; index++) {
        if (index)
            text_append(text, &separator, 1);
        text_add(text, ast_label(ast->items[path->nodes[index]].label)->text);
    }
}
