// Tells RTL from a netlist by what the modules are made of.
//
// A netlist is gates: primitives, library cells, instances of small cell models, or a long run of bitwise
// assignments. RTL is everything else that assigns. The design is a netlist if gates far outnumber the rest.
#include "load/loader.h"

enum {
    MOST_CELL_PORTS = 12,
    LARGEST_CELL = 24,
    FEWEST_ASSIGNED_GATES = 64,
    MOST_STATEMENTS_AMONG_GATES = 4,
    STATEMENTS_PER_PROCESS = 4,
    GATES_PER_STATEMENT = 8,
    FEWEST_GATES_OF_A_PART = 256
};

typedef struct {
    uint64_t gates, statements, bitwise_assignments;
} Tally;

static bool declares_vector(const SyntaxNode *node) {
    if (node->kind != SYNTAX_DECLARATION)
        return false;
    const SyntaxNode *type = node->children[0];
    return type->kind != SYNTAX_TYPE || type->children[0] || type->tag > TYPE_BIT;
}

static bool is_cell_model(const Loader *loader, const Module *module) {
    const SyntaxNode *node = module->node;
    if (node->tag == MODULE_PRIMITIVE || node->flags & SYNTAX_CELL_DEFINE)
        return true;
    const SyntaxNode *ports = node->children[MODULE_PORTS];
    const SyntaxNode *items = node->children[MODULE_ITEMS];
    if (items->count > LARGEST_CELL + 2 * syntax_count(ports) || syntax_count(ports) > MOST_CELL_PORTS ||
        !module->parents)
        return false;
    for (uint32_t i = 0; i < syntax_count(ports); i++)
        if (declares_vector(ports->children[i]))
            return false;
    for (uint32_t i = 0; i < items->count; i++)
        if (declares_vector(items->children[i]))
            return false;
    return modules_size(loader, module) <= LARGEST_CELL + 4 * syntax_count(ports);
}

static bool is_bitwise(const SyntaxNode *node) {
    switch (node->kind) {
    case SYNTAX_UNARY:
        return (node->tag == OPERATOR_INVERT || node->tag == OPERATOR_LOGICAL_NOT) &&
               is_bitwise(node->children[0]);
    case SYNTAX_BINARY:
        return node->tag >= OPERATOR_AND && node->tag <= OPERATOR_XNOR && is_bitwise(node->children[0]) &&
               is_bitwise(node->children[1]);
    case SYNTAX_CONDITIONAL:
        return node->count == 3 && is_bitwise(node->children[0]) && is_bitwise(node->children[1]) &&
               is_bitwise(node->children[2]);
    case SYNTAX_INDEX:
        return node->children[1]->kind == SYNTAX_NUMBER;
    default:
        return node->kind == SYNTAX_IDENTIFIER || node->kind == SYNTAX_NUMBER;
    }
}

static bool is_wiring(const SyntaxNode *node) {
    bool holds = (node->kind >= SYNTAX_IDENTIFIER && node->kind <= SYNTAX_NUMBER) ||
                 node->kind == SYNTAX_CONCATENATION || node->kind == SYNTAX_REPLICATION;
    for (uint32_t i = 0; holds && i < node->count; i++)
        holds = is_wiring(node->children[i]);
    return holds;
}

static bool is_gate(Loader *loader, const SyntaxNode *instance) {
    Name type = instance->children[INSTANCE_TYPE]->name;
    const Module *module = modules_find(loader, type);
    if (instance->flags & SYNTAX_GATE || module)
        return instance->flags & SYNTAX_GATE || is_cell_model(loader, module);
    IndexArray pins = {0};
    for (uint32_t i = INSTANCE_FIRST_PORT; i < instance->count; i++)
        array_push(&pins, instance->children[i]->name);
    bool is_known = cell_library_find(loader->design->cells, type, pins.items, pins.count);
    array_free(&pins);
    return is_known;
}

static void tally_items(Loader *loader, const SyntaxNode *node, Tally *tally) {
    if (!node || node->kind >= SYNTAX_SKIPPED)
        return;
    if (node->kind == SYNTAX_INSTANCE) {
        tally->gates += is_gate(loader, node);
    } else if (node->kind == SYNTAX_CONTINUOUS_ASSIGN || node->kind == SYNTAX_DECLARATOR) {
        const SyntaxNode *value = node->children[1];
        if (value && !is_wiring(value))
            ++*(tally->statements < MOST_STATEMENTS_AMONG_GATES && is_bitwise(value)
                    ? &tally->bitwise_assignments
                    : &tally->statements);
    } else if (node->kind == SYNTAX_PROCESS || node->kind == SYNTAX_FUNCTION) {
        tally->statements += STATEMENTS_PER_PROCESS;
    } else {
        for (uint32_t i = node->kind == SYNTAX_DECLARATION; i < node->count; i++) // not into its type
            tally_items(loader, node->children[i], tally);
    }
}

void level_find(Design *design) {
    Loader *loader = design->loader;
    const SyntaxNodes *modules = &design->modules;
    uint64_t gates = 0;
    uint64_t statements = 0;
    for (size_t i = 0; i < modules->count; i++) {
        const SyntaxNode *module = modules->items[i];
        if (module->tag == MODULE_PACKAGE || (i && is_cell_model(loader, modules_find(loader, module->name))))
            continue;
        Tally tally = {0};
        tally_items(loader, module->children[MODULE_ITEMS], &tally);
        bool are_gates = tally.bitwise_assignments >= FEWEST_ASSIGNED_GATES &&
                         tally.statements < MOST_STATEMENTS_AMONG_GATES;
        gates += tally.gates + (are_gates ? tally.bitwise_assignments : 0);
        statements += tally.statements + (are_gates ? 0 : tally.bitwise_assignments);
        if (module->flags & SYNTAX_FLAT)
            gates += syntax_flat_body(&loader->design->syntax, module)->cells.count;
    }
    design->level = gates > statements * GATES_PER_STATEMENT ? LEVEL_NETLIST : LEVEL_RTL;
    design->is_mixed = design->level == LEVEL_NETLIST ? statements > 0 : gates >= FEWEST_GATES_OF_A_PART;
}
