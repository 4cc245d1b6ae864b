// Shuffles what has no order: modules, processes, continuous assignments, instances, named connections,
// plain declarations, and nonblocking assignments to different variables. Declarations stay ahead of their
// uses, and nothing crosses a directive.
#include "lab/rewrite/symbols.h"

typedef enum {
    CHUNK_FIXED,     // keeps its place among those of its kind and the declarations
    CHUNK_DECLARING, // changes places with its neighbours of this kind
    CHUNK_FREE       // goes anywhere after the others
} ChunkKind;

// A member of a list with the comments that go with it.
typedef struct {
    Span span;
    ChunkKind kind;
} Chunk;

typedef ARRAY(Chunk) Chunks;

static IndexArray shuffled_order(Rewriter *rewriter, const Chunks *run) {
    IndexArray order = {0};
    size_t first = 0;
    for (uint32_t i = 0; i <= run->count; i++) {
        ChunkKind kind = i < run->count ? run->items[i].kind : CHUNK_FIXED;
        if (kind == CHUNK_FIXED && order.count > first)
            random_shuffle(&rewriter->random, order.items + first, order.count - first);
        if (kind != CHUNK_FREE && i < run->count)
            array_push(&order, i);
        first = kind == CHUNK_FIXED ? order.count : first;
    }
    first = order.count;
    for (uint32_t i = 0; i < run->count; i++)
        if (run->items[i].kind == CHUNK_FREE)
            array_push(&order, i);
    random_shuffle(&rewriter->random, order.items + first, order.count - first);
    return order;
}

static bool starts_line(const Rewriter *rewriter, Location location) {
    char first = *rewriter_text(rewriter, (Span){location, location}).bytes;
    return first == '\n' || first == '\r';
}

// The chunks of a run follow one another without a gap. Empties it.
static void shuffle_run(Rewriter *rewriter, Chunks *run) {
    if (run->count > 1 && rewriter_picks(rewriter)) {
        IndexArray order = shuffled_order(rewriter, run);
        patch_open(rewriter, (Span){run->items[0].span.begin, array_last(run).span.end});
        for (size_t i = 0; i < order.count; i++) {
            Span span = run->items[order.items[i]].span;
            patch_write(rewriter, "%s", starts_line(rewriter, span.begin) ? "" : "\n");
            patch_copy(rewriter, span);
        }
        patch_write(rewriter, "%s", starts_line(rewriter, array_last(run).span.end) ? "" : "\n");
        array_free(&order);
    }
    run->count = 0;
}

static void add_chunk(Rewriter *rewriter, Chunks *run, Span span, ChunkKind kind) {
    span = rewriter_movable(rewriter, span);
    if (span_is_empty(span) ||
        (run->count && rewriter_next_token(rewriter, array_last(run).span.end).span.begin != span.begin))
        shuffle_run(rewriter, run);
    if (span_is_empty(span))
        return;
    const char *end = rewriter_text(rewriter, span).bytes + (span.end - span.begin);
    const char *rest = scan_blanks(end);
    if (rest[0] == '/' && rest[1] == '/') {
        Span with_comment = {span.begin, span.end + (Location)(rest - end) + (Location)strcspn(rest, "\r\n")};
        span = span_is_empty(rewriter_movable(rewriter, with_comment)) ? span : with_comment;
    }
    array_push(run, {{run->count ? array_last(run).span.end : span.begin, span.end}, kind});
}

static bool is_plain_declaration(const SyntaxNode *item) {
    if (item->tag > DECLARE_WIRE || item->flags || item->children[0]->kind != SYNTAX_TYPE)
        return false;
    for (uint32_t i = 1; i < item->count; i++)
        if (item->children[i]->children[1])
            return false;
    return !mentions(item, SYNTAX_SYSTEM_CALL); // such as $bits(other)
}

static ChunkKind chunk_kind(const SyntaxNode *item, const Symbols *symbols, const Syntax *syntax) {
    switch (item->kind) {
    case SYNTAX_DECLARATION:
        return is_plain_declaration(item) ? CHUNK_DECLARING : CHUNK_FIXED;
    case SYNTAX_MODULE:
        return item->tag == MODULE_PLAIN && syntax_definition(syntax, item->name) == item ? CHUNK_DECLARING
                                                                                          : CHUNK_FIXED;
    case SYNTAX_PROCESS:
    case SYNTAX_CONTINUOUS_ASSIGN:
    case SYNTAX_INSTANCE:
        return symbols && symbols_allow_moving(symbols, item) ? CHUNK_FREE : CHUNK_FIXED;
    default:
        return CHUNK_FIXED;
    }
}

static void shuffle_items(Rewriter *rewriter, const SyntaxNode *const *items, size_t count,
                          const Symbols *symbols) {
    Chunks run = {0};
    for (size_t i = 0; i < count; i++) {
        Span span = items[i]->span;
        ChunkKind kind = chunk_kind(items[i], symbols, &rewriter->design->syntax);
        while (items[i]->flags & SYNTAX_IN_LIST && i + 1 < count && !ends_with_semicolon(rewriter, span)) {
            span.end = items[++i]->span.end;
            kind = MIN_OF(kind, chunk_kind(items[i], symbols, &rewriter->design->syntax));
        }
        add_chunk(rewriter, &run, span, kind);
    }
    shuffle_run(rewriter, &run);
    array_free(&run);
}

static void shuffle_statements(Rewriter *rewriter, const SyntaxNode *block) {
    Chunks run = {0};
    Map targets = {0};
    for (uint32_t i = 0; i < block->count; i++) {
        const SyntaxNode *statement = block->children[i];
        bool is_free = statement->kind == SYNTAX_ASSIGN && statement->flags == SYNTAX_NONBLOCKING &&
                       !mentions(statement, SYNTAX_CALL);
        Name target = is_free ? base_name(statement->children[0]) : NO_NAME;
        if (!target || map_get(&targets, target) != MAP_ABSENT) {
            shuffle_run(rewriter, &run);
            map_clear(&targets);
        }
        if (target) {
            map_put(&targets, target, true);
            add_chunk(rewriter, &run, statement->span, CHUNK_FREE);
        }
    }
    shuffle_run(rewriter, &run);
    array_free(&run);
    map_free(&targets);
}

static void shuffle_connections(Rewriter *rewriter, const SyntaxNode *instance) {
    const SyntaxNode *const *ports = instance->children + INSTANCE_FIRST_PORT;
    uint32_t count = instance->count - INSTANCE_FIRST_PORT;
    for (uint32_t i = 0; i < count; i++)
        if (!ports[i]->name || span_is_empty(rewriter_reach(rewriter, ports[i]->span)))
            return;
    Span whole = count > 1
                     ? rewriter_movable(rewriter, (Span){ports[0]->span.begin, ports[count - 1]->span.end})
                     : (Span){0};
    if (span_is_empty(whole) || !rewriter_picks(rewriter))
        return;
    uint32_t *order = ARENA_NEW(&rewriter->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    random_shuffle(&rewriter->random, order, count);
    patch_open(rewriter, whole);
    for (uint32_t i = 0; i < count; i++) {
        rewriter->anchor = ports[order[i]]->span.begin;
        patch_write(rewriter, "\n    ");
        patch_copy(rewriter, ports[order[i]]->span);
        patch_write(rewriter, "%s", i + 1 < count ? "," : "");
    }
}

// NOLINTNEXTLINE(misc-no-recursion)
static void shuffle_within(Rewriter *rewriter, const SyntaxNode *node, const Symbols *symbols,
                           bool is_statement) {
    if (!node || node->kind >= SYNTAX_IDENTIFIER)
        return;
    if (node->kind == SYNTAX_BLOCK && is_statement)
        shuffle_statements(rewriter, node);
    else if (node->kind == SYNTAX_BLOCK)
        shuffle_items(rewriter, node->children, node->count, symbols);
    else if (node->kind == SYNTAX_INSTANCE)
        shuffle_connections(rewriter, node);
    is_statement |= node->kind == SYNTAX_PROCESS || node->kind == SYNTAX_FUNCTION;
    for (uint32_t i = 0; i < node->count; i++)
        shuffle_within(rewriter, node->children[i], symbols, is_statement);
}

static void reorder_module(Rewriter *rewriter, const SyntaxNode *module, const Symbols *symbols) {
    const SyntaxNode *items = module->children[MODULE_ITEMS];
    shuffle_items(rewriter, items->children, items->count, symbols);
    shuffle_within(rewriter, items, symbols, false);
}

void reorder_items(Rewriter *rewriter) {
    const SyntaxNodes *items = &rewriter->design->syntax.items;
    shuffle_items(rewriter, items->items, items->count, NULL);
    rewrite_each_module(rewriter, reorder_module);
}
