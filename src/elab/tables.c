// Turns a case whose arms only assign constants, such as an S-box, into a ROM for each target.
#include "circuit/build.h"
#include "elab/lowering.h"

enum { FEWEST_ENTRIES = 16, WIDEST_ADDRESS = 20 };

typedef struct {
    const SyntaxNode *const *items;
    uint32_t count;
} Assigns;

typedef struct {
    const SyntaxNode *node;
    Value selector;
    uint32_t depth;
    Assigns first;
    const SyntaxNode *otherwise; // the body of `default`
    const SyntaxNode **arm_at;   // by address
} Table;

bool same_syntax(const SyntaxNode *a, const SyntaxNode *b) {
    if (!a || !b)
        return a == b;
    if (a->kind != b->kind || a->tag != b->tag || a->name != b->name || a->count != b->count)
        return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (!same_syntax(a->children[i], b->children[i]))
            return false;
    return true;
}

static bool is_constant(Evaluator *evaluator, const SyntaxNode *node) {
    if (node->kind == SYNTAX_IDENTIFIER || node->kind == SYNTAX_SCOPED) {
        const Symbol *symbol = symbol_lookup_node(evaluator->elab, evaluator->space, node);
        return symbol && symbol->kind == SYMBOL_CONSTANT;
    }
    for (uint32_t i = 0; i < node->count; i++)
        if (!node->children[i] || !is_constant(evaluator, node->children[i]))
            return false;
    return node->kind >= SYNTAX_IDENTIFIER;
}

// `body` is the place of the statement in its parent.
static Assigns assigns_in(const SyntaxNode *const *body) {
    return (*body)->kind == SYNTAX_BLOCK ? (Assigns){(*body)->children, (*body)->count} : (Assigns){body, 1};
}

static bool is_entry(Evaluator *evaluator, const Table *table, const SyntaxNode *item) {
    Assigns assigns = assigns_in(item->children);
    for (uint32_t i = 0; assigns.count == table->first.count && i < assigns.count; i++) {
        const SyntaxNode *assign = assigns.items[i];
        const SyntaxNode *model = table->first.items[i];
        if (assign->kind != SYNTAX_ASSIGN || model->kind != SYNTAX_ASSIGN || assign->tag != OPERATOR_NONE ||
            assign->flags != model->flags || assign->flags & SYNTAX_FORCE ||
            !same_syntax(assign->children[0], model->children[0]) ||
            !is_constant(evaluator, assign->children[1]))
            return false;
    }
    return assigns.count && assigns.count == table->first.count;
}

// Returns the number of addresses that have a label, or 0 if the case is no table.
static uint32_t place_entries(Evaluator *evaluator, Table *table) {
    Circuit *circuit = evaluator->circuit;
    uint32_t placed = 0;
    for (uint32_t i = 1; i < table->node->count; i++) {
        const SyntaxNode *item = table->node->children[i];
        if (item->count > 1 && !is_entry(evaluator, table, item))
            return 0;
        for (uint32_t j = 1; j < item->count; j++) {
            NodeId label = is_constant(evaluator, item->children[j])
                               ? evaluate_in(evaluator, item->children[j], table->selector.type)
                               : NO_NODE;
            if (!circuit_is_constant(circuit, label))
                return 0;
            int64_t address = node_integer(circuit, label, false);
            if (address < table->depth && !table->arm_at[address]) {
                table->arm_at[address] = item;
                placed++;
            }
        }
    }
    return placed;
}

// NO_NODE if an entry is no plain constant, as one that floats.
static NodeId column_rom(Evaluator *evaluator, const Table *table, uint32_t column) {
    Circuit *circuit = evaluator->circuit;
    const SyntaxNode *target = table->first.items[column]->children[0];
    const Type *type = type_of(evaluator, target);
    if (!type->width || type->form == FORM_REAL || target->kind == SYNTAX_STREAM ||
        !elab_spend(evaluator->elab, table->depth * (1 + type->width / 64), target->span.begin))
        return NO_NODE;
    uint64_t *contents =
        ARENA_NEW(&evaluator->elab->workspace->arena, uint64_t, bits_words(table->depth * type->width));
    for (uint32_t address = 0; address < table->depth; address++) {
        if (!table->arm_at[address])
            continue;
        const SyntaxNode *given = assigns_in(table->arm_at[address]->children).items[column]->children[1];
        NodeId value = node_without_unknowns(circuit, evaluate_as(evaluator, given, type));
        if (!circuit_is_constant(circuit, value))
            return NO_NODE;
        bits_copy(contents, address * type->width, circuit_constant_bits(circuit, value), 0, type->width);
    }
    return circuit_memory(circuit, (uint32_t)type->width, (Memory){table->depth, contents});
}

// Appends a ROM that tells which addresses have an entry, or NO_NODE if all do, and one for each target.
static bool make_roms(Evaluator *evaluator, Table *table, const SyntaxNode *default_item, IndexArray *roms) {
    uint32_t placed = place_entries(evaluator, table);
    if (placed < FEWEST_ENTRIES || 2 * placed < table->depth)
        return false;
    bool is_filled = default_item && is_entry(evaluator, table, default_item);
    uint64_t *hits = ARENA_NEW(&evaluator->elab->workspace->arena, uint64_t, bits_words(table->depth));
    for (uint32_t address = 0; address < table->depth; address++) {
        bits_set(hits, address, table->arm_at[address] != NULL);
        if (is_filled && !table->arm_at[address])
            table->arm_at[address] = default_item;
    }
    array_push(roms, is_filled || placed == table->depth
                         ? NO_NODE
                         : circuit_memory(evaluator->circuit, 1, (Memory){table->depth, hits}));
    for (uint32_t column = 0; column < table->first.count; column++) {
        array_push(roms, column_rom(evaluator, table, column));
        if (!array_last(roms))
            return false;
    }
    return true;
}

static void assign_from_roms(Evaluator *evaluator, const Table *table, uint32_t first_rom, NodeId address) {
    for (uint32_t column = 0; column < table->first.count; column++) {
        const SyntaxNode *assign = table->first.items[column];
        statement_begin(evaluator, assign, table->node->span, table->node->span);
        NodeId word = circuit_read(evaluator->circuit,
                                   evaluator->lowering->table_roms.items[first_rom + 1 + column], address);
        assign_value(evaluator, assign->children[0], (Value){word, type_bit(evaluator->elab)},
                     assign->flags & SYNTAX_NONBLOCKING);
    }
}

static void run_table(Evaluator *evaluator, const Table *table, uint32_t first_rom, NodeId address) {
    NodeId hits = evaluator->lowering->table_roms.items[first_rom];
    if (!hits) {
        assign_from_roms(evaluator, table, first_rom, address);
        return;
    }
    NodeId is_hit = circuit_read(evaluator->circuit, hits, address);
    uint32_t outer = evaluator->branch;
    Choice choice = {0};
    choice_open_arm(evaluator->frame, &choice, is_hit, evaluator->head);
    evaluator->branch = branch_add(evaluator, outer, is_hit, true, evaluator->head);
    assign_from_roms(evaluator, table, first_rom, address);
    evaluator->branch = outer;
    choice_close_arm(evaluator->frame, &choice);
    if (table->otherwise)
        execute_arm(evaluator, &choice, NO_NODE, table->otherwise,
                    branch_add(evaluator, outer, is_hit, false, evaluator->head));
    join_arms(evaluator, &choice);
}

bool execute_table(Evaluator *evaluator, const SyntaxNode *node, Value selector, NodeId address) {
    uint32_t width = circuit_width(evaluator->circuit, address);
    if (evaluator->mode <= RUN_INITIAL || width > WIDEST_ADDRESS ||
        circuit_is_constant(evaluator->circuit, address))
        return false;
    Table table = {.node = node, .selector = selector, .depth = 1U << width};
    const SyntaxNode *default_item = NULL;
    uint64_t label_count = 0;
    for (uint32_t i = 1; i < node->count; i++) {
        const SyntaxNode *item = node->children[i];
        label_count += item->count - 1;
        if (item->count == 1)
            default_item = item;
        else if (!table.first.items)
            table.first = assigns_in(item->children);
    }
    if (label_count < FEWEST_ENTRIES || 2 * label_count < table.depth)
        return false;
    table.otherwise = default_item ? default_item->children[0] : NULL;
    Lowering *lowering = evaluator->lowering;
    uint64_t key = map_pair(evaluator->space->id, node->id);
    uint32_t first_rom = map_get(&lowering->tables, key);
    if (first_rom == MAP_ABSENT) {
        first_rom = (uint32_t)lowering->table_roms.count;
        table.arm_at = NEW(const SyntaxNode *, table.depth);
        bool is_table = make_roms(evaluator, &table, default_item, &lowering->table_roms);
        free((void *)table.arm_at);
        if (!is_table)
            return false;
        map_put(&lowering->tables, key, first_rom);
    }
    run_table(evaluator, &table, first_rom, address);
    return true;
}
