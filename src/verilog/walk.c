#include "verilog/walk.h"

static void visit_items(const SyntaxNode *node, UseVisitor *visit, void *context) {
    switch (node ? node->kind : SYNTAX_EMPTY) {
    case SYNTAX_INSTANCE:
        if (!(node->flags & SYNTAX_GATE))
            visit(context, node->children[INSTANCE_TYPE]->name, node);
        break;
    case SYNTAX_LIST:
    case SYNTAX_BLOCK:
    case SYNTAX_IF:
    case SYNTAX_CASE:
    case SYNTAX_CASE_ITEM:
    case SYNTAX_FOR:
        for (uint32_t i = 0; i < node->count; i++)
            visit_items(node->children[i], visit, context);
        break;
    default:
        break;
    }
}

void syntax_visit_uses(const Syntax *syntax, const SyntaxNode *module, UseVisitor *visit, void *context) {
    const SyntaxNode *ports = module->children[MODULE_PORTS];
    for (uint32_t i = 0; i < syntax_count(ports); i++) {
        const SyntaxNode *port = ports->children[i];
        if (port->kind == SYNTAX_DECLARATION && !(port->flags & (SYNTAX_INPUT | SYNTAX_OUTPUT)) &&
            port->children[0]->kind == SYNTAX_NAMED_TYPE) {
            const SyntaxNode *name = port->children[0]->children[1];
            visit(context, name->kind == SYNTAX_MEMBER ? name->children[0]->name : name->name, NULL);
        }
    }
    visit_items(module->children[MODULE_ITEMS], visit, context);
    // A copy, since the visitor may read further modules.
    FlatBody flat = module->flags & SYNTAX_FLAT ? *syntax_flat_body(syntax, module) : (FlatBody){0};
    for (size_t i = 0; i < flat.cells.count; i++)
        if (!flat.cells.items[i].is_gate)
            visit(context, flat.cells.items[i].type, NULL);
}

static uint64_t name_hash(const Names *names, Name name) {
    return name ? hash_bytes(names_text(names, name), names_length(names, name)) : 0;
}

static bool is_body(const SyntaxNode *node, uint32_t child) {
    switch (node->kind) {
    case SYNTAX_IF:
        return child % 2 || child + 1 == node->count;
    case SYNTAX_CASE:
        return child > 0;
    case SYNTAX_CASE_ITEM:
    case SYNTAX_TIMED:
    case SYNTAX_PROCESS:
        return child == 0;
    case SYNTAX_FOR:
    case SYNTAX_WHILE:
    case SYNTAX_REPEAT:
        return child + 1 == node->count;
    default:
        return node->kind == SYNTAX_BLOCK || node->kind == SYNTAX_LIST;
    }
}

// A construct with bodies counts only if one of them does.
static uint64_t tree_hash(const Names *names, const SyntaxNode *node, bool is_statement) {
    if (!node || node->kind == SYNTAX_SKIPPED || node->kind == SYNTAX_EMPTY)
        return 0;
    if (is_statement && node->kind == SYNTAX_SYSTEM_CALL &&
        !string_starts_with(names_text(names, node->name), "$readmem"))
        return 0;
    unsigned flags = node->kind == SYNTAX_MODULE ? 0 : node->flags;
    uint64_t hash = hash_mix(name_hash(names, node->name), map_pair(node->kind << 8 | node->tag, flags));
    bool is_container = node->kind == SYNTAX_BLOCK || node->kind == SYNTAX_LIST;
    bool has_bodies = is_container;
    bool has_effect = false;
    for (uint32_t i = 0; i < node->count; i++) {
        uint64_t child = tree_hash(names, node->children[i], is_body(node, i));
        has_bodies |= is_body(node, i);
        has_effect |= is_body(node, i) && child;
        // An arm of a `case` that does nothing still keeps later arms from running, so its labels count.
        for (uint32_t n = 1; !child && node->kind == SYNTAX_CASE && i && n < node->children[i]->count; n++)
            hash = hash_mix(hash, tree_hash(names, node->children[i]->children[n], false));
        hash = child || !is_container ? hash_mix(hash, child) : hash;
    }
    return has_bodies && !has_effect ? 0 : hash | 1;
}

uint64_t syntax_hardware_hash(const Syntax *syntax, const Names *names, const SyntaxNode *item) {
    uint64_t hash = tree_hash(names, item, false);
    const FlatBody *flat = item->kind == SYNTAX_MODULE ? syntax_flat_body(syntax, item) : NULL;
    for (size_t i = 0; flat && i < flat->cells.count; i++)
        hash = hash_mix(hash + flat->cells.items[i].pin_count, name_hash(names, flat->cells.items[i].type));
    for (size_t i = 0; flat && i < flat->pins.count; i++) {
        FlatPin pin = flat->pins.items[i];
        hash = hash_mix(hash_mix(hash, name_hash(names, pin.port)),
                        name_hash(names, pin.net) + (uint32_t)pin.index);
    }
    return hash;
}
