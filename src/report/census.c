#include "report/census.h"

#include "report/diagnostics_text.h"
#include "report/wording.h"

enum { LISTED_CELL_TYPES = 12, LISTED_CONTROLS = 8 };

typedef struct {
    size_t inputs, outputs, instances, cells, physical;
    size_t registers, latches, memory_bits, undriven, derived_clocks;
} Counts;

static void count_nodes(const Circuit *circuit, Counts *counts) {
    for (NodeId id = 1; id < circuit->nodes.count; id++) {
        const Node *node = circuit_node(circuit, id);
        if (node->op == OP_LATCH)
            counts->latches += node->width;
        else if (op_is_storage(node->op))
            counts->registers += node->width;
        else if (node->op == OP_MEMORY)
            counts->memory_bits += (size_t)node->width * circuit->memories.items[node->data].depth;
    }
}

// Undriven nets matter only where something reads them.
static size_t count_undriven(const Circuit *circuit) {
    bool *is_read = NEW(bool, circuit->nodes.count);
    for (NodeId id = 1; id < circuit->nodes.count; id++)
        for (uint32_t i = 0; i < circuit_node(circuit, id)->operand_count; i++)
            is_read[circuit_operand(circuit, id, i)] = true;
    for (size_t i = 0; i < circuit->ports.count; i++)
        is_read[circuit->ports.items[i].node] = true;
    size_t bits = 0;
    for (NodeId id = 1; id < circuit->nodes.count; id++)
        bits += is_read[id] && circuit_op(circuit, id) == OP_UNDRIVEN ? circuit_width(circuit, id) : 0;
    free(is_read);
    return bits;
}

static Counts count_parts(const Logic *logic) {
    const Circuit *circuit = logic->circuit;
    Counts counts = {.undriven = count_undriven(circuit)};
    count_nodes(circuit, &counts);
    for (size_t i = 0; i < circuit->ports.count; i++) {
        const Port *port = &circuit->ports.items[i];
        *(port->direction == PORT_INPUT ? &counts.inputs : &counts.outputs) +=
            circuit_width(circuit, port->node);
    }
    for (size_t i = 1; i < circuit->scopes.count; i++)
        counts.instances += circuit->scopes.items[i].module != NO_NAME;
    for (size_t i = 0; i < circuit->gates.count; i++)
        ++*(circuit->gates.items[i].kind == GATE_PHYSICAL ? &counts.physical : &counts.cells);
    for (size_t i = 0; i < logic->states.count; i++)
        counts.derived_clocks += logic->states.items[i].kind == STORAGE_REGISTER &&
                                 literal_node(logic->states.items[i].clock) >= logic->first_state;
    return counts;
}

typedef struct {
    const char *name;
    size_t count;
} CellType;

static int compare_cell_types(const void *left, const void *right) {
    const CellType *a = left;
    const CellType *b = right;
    return a->count != b->count ? COMPARE(b->count, a->count) : strcmp(a->name, b->name);
}

// The commonest first.
static json_t *cell_types(const Design *design) {
    ARRAY(CellType) types = {0};
    Map by_name = {0};
    for (size_t i = 0; i < design->circuit.gates.count; i++) {
        Name name = design->circuit.gates.items[i].cell;
        uint32_t index = map_intern(&by_name, name, (uint32_t)types.count);
        if (index >= types.count)
            array_push(&types, {names_text(&design->workspace.names, name), 1});
        else
            types.items[index].count++;
    }
    array_sort(&types, compare_cell_types);
    json_t *list = json_array();
    for (size_t i = 0; i < types.count; i++)
        json_array_append_new(list, json_pack("{so so}", "name", json_text(types.items[i].name), "count",
                                              json_count(types.items[i].count)));
    array_free(&types);
    map_free(&by_name);
    return list;
}

static json_t *ports_with_role(const Design *design, const Logic *logic, const Controls *controls,
                               InputRole role) {
    json_t *names = json_array();
    for (size_t i = 0; i < design->circuit.ports.count; i++) {
        const Port *port = &design->circuit.ports.items[i];
        bool has_role = false;
        for (uint32_t bit = 0;
             port->direction == PORT_INPUT && bit < circuit_width(&design->circuit, port->node); bit++)
            has_role |=
                controls_role(controls, logic, literal_node(logic_bits(logic, port->node)[bit])) == role;
        if (has_role)
            json_array_append_new(names, json_text(names_text(&design->workspace.names, port->name)));
    }
    return names;
}

json_t *census_json(const Design *design, const Logic *logic, const Controls *controls) {
    Counts counts = count_parts(logic);
    size_t logic_gates = logic->node_count - logic->first_gate;
    size_t lines = 0;
    for (size_t i = 0; i < design->files.count; i++)
        lines += source_line_count(design->files.items[i].source);
    bool has_cells = design->level == LEVEL_NETLIST && design->circuit.gates.count;
    const struct {
        const char *key;
        size_t value;
    } numbers[] = {{"files", design->files.count},
                   {"lines", lines},
                   {"instances", counts.instances},
                   {"inputs", counts.inputs},
                   {"outputs", counts.outputs},
                   {"gates", has_cells ? counts.cells : logic_gates},
                   {"physical_cells", counts.physical},
                   {"logic_nodes", logic_gates},
                   {"registers", counts.registers},
                   {"latches", counts.latches},
                   {"memories", design->circuit.memories.count},
                   {"memory_bits", counts.memory_bits},
                   {"black_boxes", design->circuit.boxes.count},
                   {"loops", logic->loop_count},
                   {"undriven", counts.undriven},
                   {"clocked_from_logic", counts.derived_clocks}};
    json_t *census = json_pack("{so ss}", "top", json_text(names_text(&design->workspace.names, design->top)),
                               "level", level_name(design->level));
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        json_object_set_new(census, numbers[i].key, json_count(numbers[i].value));
    json_object_set_new(census, "clocks", ports_with_role(design, logic, controls, INPUT_CLOCK));
    json_object_set_new(census, "resets", ports_with_role(design, logic, controls, INPUT_RESET));
    json_object_set_new(census, "scan_enables", ports_with_role(design, logic, controls, INPUT_SCAN_ENABLE));
    json_object_set_new(census, "cell_types", cell_types(design));
    json_object_set_new(census, "unread", json_unread(&design->workspace));
    json_object_set_new(census, "diagnostics", json_diagnostics(&design->workspace));
    return census;
}

static void put_list(Terminal *terminal, const json_t *list, size_t most) {
    for (size_t i = 0; i < json_array_size(list) && i < most; i++) {
        const json_t *item = json_array_get(list, i);
        terminal_put(terminal, STYLE_PLAIN, "%s", i ? ", " : "");
        if (json_is_string(item))
            terminal_put(terminal, STYLE_PLAIN, "%s", json_string_value(item));
        else
            terminal_put(terminal, STYLE_PLAIN, "%s %lld", json_string_value(json_object_get(item, "name")),
                         json_integer_value(json_object_get(item, "count")));
    }
    if (json_array_size(list) > most)
        terminal_put(terminal, STYLE_PLAIN, " and %zu more", json_array_size(list) - most);
}

void census_text(Terminal *terminal, const Design *design, const json_t *census) {
    static const struct {
        const char *key, *label;
        bool is_always_shown;
    } LINES[] = {{"top", "top", true},
                 {"level", "level", true},
                 {"files", "files", true},
                 {"lines", "lines", true},
                 {"instances", "module instances", false},
                 {"inputs", "input bits", true},
                 {"outputs", "output bits", true},
                 {"gates", "gates", true},
                 {"physical_cells", "fill and tap cells", false},
                 {"registers", "register bits", true},
                 {"latches", "latch bits", false},
                 {"memories", "memories", false},
                 {"memory_bits", "memory bits", false},
                 {"black_boxes", "black boxes", false},
                 {"loops", "combinational loops", false},
                 {"undriven", "undriven bits", false},
                 {"clocked_from_logic", "clocked from logic", false},
                 {"clocks", "clocks", false},
                 {"resets", "resets", false},
                 {"scan_enables", "scan enables", false},
                 {"cell_types", "cells", false}};
    for (size_t i = 0; i < COUNT_OF(LINES); i++) {
        const json_t *value = json_object_get(census, LINES[i].key);
        if (!LINES[i].is_always_shown && !json_integer_value(value) && !json_array_size(value))
            continue;
        terminal_put(terminal, STYLE_BOLD, "%-21s", LINES[i].label);
        if (json_is_array(value))
            put_list(terminal, value, i + 1 == COUNT_OF(LINES) ? LISTED_CELL_TYPES : LISTED_CONTROLS);
        else if (json_is_string(value))
            terminal_put(terminal, STYLE_PLAIN, "%s", json_string_value(value));
        else
            terminal_put(terminal, STYLE_PLAIN, "%lld", json_integer_value(value));
        terminal_end_line(terminal);
    }
    if (!design->workspace.diagnostics.unread.count)
        terminal_line(terminal, STYLE_GREEN, "Everything in this build was read.");
    unread_text(terminal, &design->workspace);
}
