// Writes `if` statements as `case` or as `?:`. The branch of an asynchronous reset stays an `if`, which is
// the only form in which synthesis knows it.
#include "lab/rewrite/symbols.h"

enum { MOST_TERNARY_VALUES = 256 };

typedef struct Walk Walk;

// The arms of an `if` from `first` on. True if no statement within them is left to visit.
typedef bool ArmsRewrite(Walk *walk, const SyntaxNode *node, uint32_t first);

struct Walk {
    Rewriter *rewriter;
    const Symbols *symbols;
    ArmsRewrite *rewrite;
    bool may_hold;  // a variable that no arm assigns keeps its value, and `q <= q` says the same
    IndexArray log; // the names that may have been assigned on the way here
    Map assigned;   // Name -> how often it is in the log
};

// The children of an IF come in pairs of condition and body; the `else` body stands alone.
static uint32_t arm_count(const SyntaxNode *node) {
    return (node->count + 1) / 2;
}

static const SyntaxNode *arm_condition(const SyntaxNode *node, uint32_t arm) {
    return 2 * arm + 1 < node->count ? node->children[(size_t)2 * arm] : NULL;
}

static const SyntaxNode *arm_body(const SyntaxNode *node, uint32_t arm) {
    return node->children[MIN_OF(2 * arm + 1, node->count - 1)];
}

static bool open_arms(Rewriter *rewriter, const SyntaxNode *node, uint32_t first) {
    Span span = rewriter_movable(rewriter, node->span);
    for (uint32_t i = 0; i < node->count; i++)
        if (span_is_empty(rewriter_reach(rewriter, node->children[i]->span)))
            return false;
    if (span_is_empty(span) || !rewriter_picks(rewriter))
        return false;
    span.begin = first ? rewriter_reach(rewriter, arm_body(node, first - 1)->span).end : span.begin;
    patch_open(rewriter, span);
    rewriter->anchor = arm_condition(node, first)->span.begin;
    patch_write(rewriter, "%s", first ? "\nelse " : "");
    return true;
}

// ---- case ----

static bool is_one_bit(const SyntaxNode *node) {
    return (node->kind == SYNTAX_UNARY && node->tag == OPERATOR_LOGICAL_NOT) ||
           (node->kind == SYNTAX_BINARY && (node->tag >= OPERATOR_LESS || node->tag == OPERATOR_LOGICAL_AND ||
                                            node->tag == OPERATOR_LOGICAL_OR));
}

// The unsigned vector that each condition compares with a number, or NULL.
static const SyntaxNode *common_selector(const Walk *walk, const SyntaxNode *node, uint32_t first) {
    const SyntaxNode *selector = NULL;
    for (uint32_t arm = first; arm < node->count / 2; arm++) {
        const SyntaxNode *condition = arm_condition(node, arm);
        if (condition->kind != SYNTAX_BINARY || condition->tag != OPERATOR_EQUAL)
            return NULL;
        const SyntaxNode *compared = condition->children[0];
        const SyntaxNode *value = condition->children[1];
        const Symbol *symbol = symbols_resolve(walk->symbols, compared);
        if (!symbol || !symbol_is_vector(symbol) || symbol->is_signed ||
            (selector && selector->name != compared->name) || value->kind != SYNTAX_NUMBER ||
            strpbrk(names_text(walk->symbols->names, value->name), "xz?") ||
            *names_text(walk->symbols->names, value->name) == '\'' ||
            span_is_empty(rewriter_reach(walk->rewriter, value->span)))
            return NULL;
        selector = compared;
    }
    return selector;
}

static bool write_case(Walk *walk, const SyntaxNode *node, uint32_t first) {
    Rewriter *rewriter = walk->rewriter;
    if (!open_arms(rewriter, node, first))
        return false;
    const SyntaxNode *selector = common_selector(walk, node, first);
    patch_write(rewriter, "case (%s)", selector ? rewriter_spelling(rewriter, selector->name) : "1'b1");
    for (uint32_t arm = first; arm < arm_count(node); arm++) {
        const SyntaxNode *condition = arm_condition(node, arm);
        rewriter->anchor = (condition ? condition : arm_body(node, arm))->span.begin;
        bool is_bare = !condition || selector;
        patch_write(rewriter, "\n    %s",
                    !condition              ? "default"
                    : is_bare               ? ""
                    : is_one_bit(condition) ? "("
                                            : "|(");
        if (condition)
            patch_copy(rewriter, (selector ? condition->children[1] : condition)->span);
        patch_write(rewriter, "%s:\n        ", is_bare ? "" : ")");
        patch_copy(rewriter, arm_body(node, arm)->span);
    }
    rewriter->anchor = arm_condition(node, first)->span.begin;
    patch_write(rewriter, "\nendcase ");
    return false;
}

// ---- ?: ----

// Whether the value is the same when its context is made wider or unsigned, as the other arms of `?:` may.
static bool suits_any_context(const Symbols *symbols, const SyntaxNode *node) { // NOLINT(misc-no-recursion)
    switch (node->kind) {
    case SYNTAX_NUMBER:
        return !strchr(names_text(symbols->names, node->name), 's');
    case SYNTAX_IDENTIFIER:
    case SYNTAX_INDEX: {
        const Symbol *symbol = symbols_find(symbols, base_name(node));
        if (!symbol || symbol->is_signed)
            return false;
        const SyntaxNode *value = symbol->declarator->children[1];
        return !symbol_is_parameter(symbol) ||
               (value && value->kind == SYNTAX_NUMBER && suits_any_context(symbols, value));
    }
    case SYNTAX_SLICE:
    case SYNTAX_CONCATENATION:
    case SYNTAX_REPLICATION:
        return true;
    case SYNTAX_UNARY:
        return (node->tag > OPERATOR_SUBTRACT && node->tag != OPERATOR_INVERT) ||
               suits_any_context(symbols, node->children[0]);
    case SYNTAX_BINARY: {
        bool keeps_low_bits = node->tag <= OPERATOR_MULTIPLY ||
                              (node->tag >= OPERATOR_AND && node->tag <= OPERATOR_XNOR) ||
                              node->tag == OPERATOR_SHIFT_LEFT;
        return is_one_bit(node) || (keeps_low_bits && suits_any_context(symbols, node->children[0]) &&
                                    suits_any_context(symbols, node->children[1]));
    }
    case SYNTAX_CONDITIONAL:
        for (uint32_t arm = 0; arm < arm_count(node); arm++)
            if (!suits_any_context(symbols, arm_body(node, arm)))
                return false;
        return true;
    default:
        return false;
    }
}

// The assignments of an `if`, as a table of targets by arms.
typedef struct {
    SyntaxNodes targets; // the first assignment to each
    Map columns;         // hash of the target's text -> its place in `targets`
    Map cells;           // column and arm -> place in `assignments`
    SyntaxNodes assignments;
} Table;

static bool add_assignment(const Walk *walk, Table *table, const SyntaxNode *node, uint32_t arm) {
    if (node->kind != SYNTAX_ASSIGN || node->tag || node->flags & ~SYNTAX_NONBLOCKING ||
        !suits_any_context(walk->symbols, node->children[1]) || mentions(node, SYNTAX_CALL) ||
        span_is_empty(rewriter_reach(walk->rewriter, node->children[0]->span)) ||
        span_is_empty(rewriter_reach(walk->rewriter, node->children[1]->span)))
        return false;
    const Symbol *symbol = symbols_find(walk->symbols, base_name(node->children[0]));
    if (!symbol || (symbol->declarator->children[0] && node->children[0]->kind == SYNTAX_IDENTIFIER))
        return false;
    SourceText text = rewriter_text(walk->rewriter, node->children[0]->span);
    uint32_t column =
        map_intern(&table->columns, hash_bytes(text.bytes, text.length), (uint32_t)table->targets.count);
    if (column == table->targets.count)
        array_push(&table->targets, node);
    array_push(&table->assignments, node);
    uint32_t place = (uint32_t)table->assignments.count - 1;
    return table->targets.items[column]->flags == node->flags &&
           map_intern(&table->cells, map_pair(column, arm), place) == place;
}

static const SyntaxNode *table_cell(const Table *table, uint32_t column, uint32_t arm) {
    uint32_t place = map_get(&table->cells, map_pair(column, arm));
    return place == MAP_ABSENT ? NULL : table->assignments.items[place];
}

static uint32_t times_assigned(const Walk *walk, Name name) {
    uint32_t times = map_get(&walk->assigned, name);
    return times == MAP_ABSENT ? 0 : times;
}

static bool can_hold(const Walk *walk, const SyntaxNode *assignment) {
    const SyntaxNode *target = assignment->children[0];
    const Symbol *symbol = symbols_resolve(walk->symbols, target);
    return walk->may_hold && symbol && symbol->writer_count == 1 && !symbol->is_signed &&
           !times_assigned(walk, target->name);
}

static bool fill_table(const Walk *walk, Table *table, const SyntaxNode *node, uint32_t first) {
    for (uint32_t arm = first; arm < arm_count(node); arm++) {
        const SyntaxNode *body = arm_body(node, arm);
        bool is_block = body->kind == SYNTAX_BLOCK && !body->name;
        if (mentions(arm_condition(node, arm), SYNTAX_CALL))
            return false;
        for (uint32_t i = 0; i < (is_block ? body->count : 1); i++)
            if (!add_assignment(walk, table, is_block ? body->children[i] : body, arm))
                return false;
    }
    size_t columns = table->targets.count;
    if (!columns || columns * arm_count(node) > MOST_TERNARY_VALUES)
        return false;
    for (uint32_t column = 0; column < columns; column++) {
        const SyntaxNode *assignment = table->targets.items[column];
        // Several targets must neither overlap nor see one another's new values.
        if (columns > 1 && (!assignment->flags || assignment->children[0]->kind != SYNTAX_IDENTIFIER))
            return false;
        for (uint32_t arm = first; arm <= node->count / 2; arm++)
            if (!table_cell(table, column, arm) && !can_hold(walk, assignment))
                return false;
    }
    return true;
}

static void write_column(Rewriter *rewriter, const Table *table, uint32_t column, const SyntaxNode *node,
                         uint32_t first) {
    const SyntaxNode *assignment = table->targets.items[column];
    const SyntaxNode *target = assignment->children[0];
    patch_write(rewriter, "\n");
    patch_copy(rewriter,
               (Span){target->span.begin, rewriter_reach(rewriter, assignment->children[1]->span).begin});
    for (uint32_t arm = first; arm <= node->count / 2; arm++) {
        const SyntaxNode *condition = arm_condition(node, arm);
        const SyntaxNode *cell = table_cell(table, column, arm);
        if (condition) {
            rewriter->anchor = condition->span.begin;
            patch_write(rewriter, "\n    (");
            patch_copy(rewriter, condition->span);
            patch_write(rewriter, ") ?");
        }
        rewriter->anchor = cell ? cell->span.begin : rewriter->anchor;
        patch_write(rewriter, "\n        (");
        if (cell)
            patch_copy(rewriter, cell->children[1]->span);
        else
            patch_write(rewriter, "%s", rewriter_spelling(rewriter, target->name));
        patch_write(rewriter, "%s", condition ? ") :" : ");");
    }
}

static bool write_ternary(Walk *walk, const SyntaxNode *node, uint32_t first) {
    Table table = {0};
    bool is_written = fill_table(walk, &table, node, first) && open_arms(walk->rewriter, node, first);
    if (is_written) {
        patch_write(walk->rewriter, "begin");
        for (uint32_t column = 0; column < table.targets.count; column++)
            write_column(walk->rewriter, &table, column, node, first);
        walk->rewriter->anchor = arm_condition(node, first)->span.begin;
        patch_write(walk->rewriter, "\nend ");
    }
    array_free(&table.targets);
    array_free(&table.assignments);
    map_free(&table.columns);
    map_free(&table.cells);
    return is_written;
}

// ---- The walk ----

static void note_targets(Walk *walk, const SyntaxNode *node) {
    size_t next = walk->log.count;
    gather_targets(node, &walk->log);
    for (; next < walk->log.count; next++)
        map_put(&walk->assigned, walk->log.items[next], times_assigned(walk, walk->log.items[next]) + 1);
}

// NOLINTBEGIN(misc-no-recursion): no syntax tree is deeper than LIMIT_NESTING

// `resets` arms of an `if` at the top of the process belong to its event list.
static void walk_statement(Walk *walk, const SyntaxNode *node, uint32_t resets) {
    if (!node || node->kind >= SYNTAX_IDENTIFIER)
        return;
    bool is_choice = node->kind == SYNTAX_IF || node->kind == SYNTAX_CASE;
    bool is_done = node->kind == SYNTAX_IF && !node->flags && resets < node->count / 2 &&
                   walk->rewrite(walk, node, resets);
    if (node->kind >= SYNTAX_FOR && node->kind <= SYNTAX_REPEAT)
        note_targets(walk, node); // an earlier turn may have assigned them
    size_t start = walk->log.count;
    for (uint32_t i = 0; i < node->count && !is_done; i++) {
        uint32_t tested = node->kind == SYNTAX_IF ? MIN_OF(resets, (i + 1) / 2) : 0;
        walk_statement(walk, node->children[i], resets - tested);
        while (is_choice && walk->log.count > start) {
            Name name = array_pop(&walk->log);
            map_put(&walk->assigned, name, times_assigned(walk, name) - 1);
        }
    }
    if (is_choice || node->kind == SYNTAX_ASSIGN)
        note_targets(walk, node);
}

static void walk_items(Walk *walk, const SyntaxNode *node) {
    if (!node || node->kind >= SYNTAX_IDENTIFIER)
        return;
    if (node->kind != SYNTAX_PROCESS) {
        for (uint32_t i = 0; i < node->count; i++)
            walk_items(walk, node->children[i]);
        return;
    }
    const SyntaxNode *body = node->children[0];
    bool is_timed = body->kind == SYNTAX_TIMED && body->tag == TIMING_EVENTS;
    uint32_t edges = 0;
    for (uint32_t i = 1; is_timed && i < body->count; i++)
        edges += body->children[i]->tag != EDGE_NONE;
    walk->may_hold = edges > 0 && !mentions(body, SYNTAX_CALL);
    walk->log.count = 0;
    map_clear(&walk->assigned);
    walk_statement(walk, body, edges ? edges - 1 : 0);
}

// NOLINTEND(misc-no-recursion)

static void walk_module(Walk walk, const SyntaxNode *module) {
    walk_items(&walk, module->children[MODULE_ITEMS]);
    array_free(&walk.log);
    map_free(&walk.assigned);
}

static void write_cases(Rewriter *rewriter, const SyntaxNode *module, const Symbols *symbols) {
    walk_module((Walk){rewriter, symbols, .rewrite = write_case}, module);
}

static void write_ternaries(Rewriter *rewriter, const SyntaxNode *module, const Symbols *symbols) {
    walk_module((Walk){rewriter, symbols, .rewrite = write_ternary}, module);
}

void turn_if_into_case(Rewriter *rewriter) {
    rewrite_each_module(rewriter, write_cases);
}

void turn_if_into_ternary(Rewriter *rewriter) {
    rewrite_each_module(rewriter, write_ternaries);
}
