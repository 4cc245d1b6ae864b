#include "circuit/circuit.h"

#include <inttypes.h>

void circuit_init(Circuit *circuit, Name module) {
    *circuit = (Circuit){.module = module};
    array_resize(&circuit->nodes, 1);
    array_resize(&circuit->operands, 1);
    array_push(&circuit->scopes, {.module = module});
    array_resize(&circuit->statements, 1);
    array_resize(&circuit->branches, 1);
}

void circuit_free(Circuit *circuit) {
    array_free(&circuit->nodes);
    array_free(&circuit->operands);
    array_free(&circuit->constants);
    map_free(&circuit->equal_nodes);
    array_free(&circuit->scopes);
    array_free(&circuit->ports);
    array_free(&circuit->signals);
    array_free(&circuit->gates);
    array_free(&circuit->pins);
    array_free(&circuit->boxes);
    array_free(&circuit->memories);
    array_free(&circuit->statements);
    array_free(&circuit->origins);
    array_free(&circuit->branches);
    array_free(&circuit->assignments);
}

static bool has_ones(const Circuit *circuit, NodeId node, uint32_t ones) {
    return circuit_is_constant(circuit, node) &&
           bits_count_ones(circuit_constant_bits(circuit, node), circuit_width(circuit, node)) == ones;
}

bool circuit_is_zero(const Circuit *circuit, NodeId node) {
    return has_ones(circuit, node, 0);
}

bool circuit_is_ones(const Circuit *circuit, NodeId node) {
    return has_ones(circuit, node, circuit_width(circuit, node));
}

// The offsets of a concatenation's parts are stored right after its operands.
uint32_t circuit_part_offset(const Circuit *circuit, NodeId concat, uint32_t part) {
    return circuit_operands(circuit, concat)[circuit_node(circuit, concat)->operand_count + part];
}

uint32_t circuit_part_at(const Circuit *circuit, NodeId concat, uint32_t bit) {
    uint32_t low = 0;
    for (uint32_t high = circuit_node(circuit, concat)->operand_count; high - low > 1;) {
        uint32_t middle = (low + high) / 2;
        *(circuit_part_offset(circuit, concat, middle) <= bit ? &low : &high) = middle;
    }
    return low;
}

const Origin *circuit_origins(const Circuit *circuit, NodeId node, size_t *count) {
    const Origin *origins = circuit->origins.items;
    size_t first = 0;
    for (size_t end = circuit->origins.count; first < end;) {
        size_t middle = (first + end) / 2;
        if (origins[middle].node < node)
            first = middle + 1;
        else
            end = middle;
    }
    for (*count = 0; first + *count < circuit->origins.count && origins[first + *count].node == node;)
        ++*count;
    return *count ? origins + first : NULL;
}

void circuit_append_path(Text *text, const Circuit *circuit, const Names *names, uint32_t scope, Name name,
                         char separator) {
    IndexArray path = {0};
    for (; scope; scope = circuit->scopes.items[scope].parent)
        array_push(&path, scope);
    while (path.count) {
        const Scope *step = &circuit->scopes.items[array_pop(&path)];
        text_add(text, names_text(names, step->name));
        if (step->has_index)
            text_format(text, "[%" PRId32 "]", step->index);
        if (path.count || name)
            array_push(text, separator);
    }
    text_add(text, names_text(names, name));
    array_free(&path);
}
