// A netlist may use one cell name with several spellings of its pins. The module then has the ports of all,
// and each spelling drives those of its outputs that no earlier one drives.
#include "cells/models.h"

#include <inttypes.h>

typedef struct {
    Text *text;
    const Names *names;
    Map ports; // name -> the variant that declared it
    uint32_t variant;
} Writer;

// Every name is escaped, and a byte that would end it is replaced, so it stays one identifier.
static void write_name(Text *text, const Names *names, Name name) {
    text_add(text, "\\");
    for (const char *at = names_text(names, name); *at; at++)
        text_append(text, *at > ' ' && *at <= '~' ? at : "_", 1);
    text_add(text, " ");
}

static void declare_port(Writer *writer, Name name, const char *direction, uint32_t width) {
    if (map_get(&writer->ports, name) != MAP_ABSENT)
        return;
    text_format(writer->text, "%s\n    %s ", writer->ports.count ? "," : "", direction);
    if (width > 1)
        text_format(writer->text, "[%u:0] ", width - 1);
    write_name(writer->text, writer->names, name);
    map_put(&writer->ports, name, writer->variant);
}

static uint32_t port_width(const Cell *cell, size_t pin) {
    while (pin + 1 < cell->pins.count && cell->pins.items[pin + 1].bit)
        pin++;
    return cell->pins.items[pin].bit + 1;
}

static void declare_ports(Writer *writer, const CellBinding *binding) {
    const Cell *cell = binding->cell;
    for (size_t i = 0; i < cell->pins.count; i++)
        if (!cell->pins.items[i].bit)
            declare_port(writer, cell->pins.items[i].port, cell->pins.items[i].is_output ? "output" : "input",
                         port_width(cell, i));
    for (uint32_t i = 0; i < binding->count; i++)
        declare_port(writer, binding->terminals[i].name, "input", 1);
}

static void write_pin(const Writer *writer, const Cell *cell, size_t index) {
    const CellPin *pin = &cell->pins.items[index];
    write_name(writer->text, writer->names, pin->port);
    if (pin->bit || port_width(cell, index) > 1)
        text_format(writer->text, "[%u]", pin->bit);
}

static void write_step(const Writer *writer, const Cell *cell, StepId id) {
    static const char OPERATORS[] = {[CELL_AND] = '&', [CELL_OR] = '|', [CELL_XOR] = '^'};
    Text *text = writer->text;
    uint32_t variant = writer->variant;
    CellOp op = cell->steps.items[id].op;
    const uint32_t *operands = cell->steps.items[id].operands;
    text_format(text, "  wire _%u_%u = ", variant, id);
    if (op == CELL_CONSTANT) {
        text_format(text, "1'b%u", operands[0]);
    } else if (op == CELL_PIN) {
        write_pin(writer, cell, operands[0]);
    } else if (op == CELL_STATE) {
        text_format(text, "_%u_state%u", variant, operands[0]);
    } else if (op == CELL_PARAMETER) {
        write_name(text, writer->names, cell->parameters.items[operands[0]].name);
        text_format(text, "[%u]", operands[1]);
    } else if (op == CELL_NOT) {
        text_format(text, "~_%u_%u", variant, operands[0]);
    } else if (op == CELL_MUX) {
        text_format(text, "_%u_%u ? _%u_%u : _%u_%u", variant, operands[0], variant, operands[2], variant,
                    operands[1]);
    } else {
        text_format(text, "_%u_%u %c _%u_%u", variant, operands[0], OPERATORS[op], variant, operands[1]);
    }
    text_add(text, ";\n");
}

static void declare_state(const Writer *writer, const Cell *cell, uint32_t index) {
    const CellStep *initial = &cell->steps.items[cell->states.items[index].initial];
    text_format(writer->text, "  reg _%u_state%u = ", writer->variant, index);
    if (initial->op == CELL_PARAMETER)
        write_name(writer->text, writer->names, cell->parameters.items[initial->operands[0]].name);
    else
        text_format(writer->text, "%u", initial->operands[0]);
    text_add(writer->text, ";\n");
}

// Clear and preset act for as long as they last, and a clock that starts at x makes no edge.
static void write_state(const Writer *writer, const CellState *state, uint32_t index) {
    Text *text = writer->text;
    uint32_t variant = writer->variant;
    text_format(text, "  reg _%u_clock%u;\n", variant, index);
    text_format(text, "  always begin\n    if (_%u_%u) _%u_state%u <= 0;\n", variant, state->clear, variant,
                index);
    text_format(text, "    else if (_%u_%u) _%u_state%u <= 1;\n    else if (", variant, state->preset,
                variant, index);
    if (state->op == OP_LATCH)
        text_format(text, "_%u_%u", variant, state->clock);
    else
        text_format(text, "_%u_%u %s _%u_clock%u", variant, state->clock,
                    state->op == OP_REGISTER ? ">" : "!=", variant, index);
    text_format(text, ") _%u_state%u <= _%u_%u;\n", variant, index, variant, state->next);
    text_format(text, "    _%u_clock%u = _%u_%u;\n", variant, index, variant, state->clock);
    text_format(text, "    @(_%u_%u, _%u_%u, _%u_%u", variant, state->clock, variant, state->clear, variant,
                state->preset);
    if (state->op == OP_LATCH)
        text_format(text, ", _%u_%u", variant, state->next);
    text_add(text, ");\n  end\n");
}

static void write_logic(const Writer *writer, const Cell *cell) {
    Text *text = writer->text;
    uint32_t variant = writer->variant;
    for (uint32_t i = 0; i < cell->states.count; i++)
        declare_state(writer, cell, i);
    for (StepId id = 0; id < cell->steps.count; id++)
        write_step(writer, cell, id);
    for (uint32_t i = 0; i < cell->states.count; i++)
        write_state(writer, &cell->states.items[i], i);
    for (size_t i = 0; i < cell->pins.count; i++) {
        const CellPin *pin = &cell->pins.items[i];
        if (!pin->is_output || map_get(&writer->ports, pin->port) != variant)
            continue;
        text_add(text, "  assign ");
        write_pin(writer, cell, i);
        if (pin->enable == STEP_ONE)
            text_format(text, " = _%u_%u;\n", variant, pin->value);
        else
            text_format(text, " = _%u_%u ? _%u_%u : 1'bz;\n", variant, pin->enable, variant, pin->value);
    }
}

static bool drives_a_port(const Writer *writer, const Cell *cell) {
    for (size_t i = 0; i < cell->pins.count; i++)
        if (cell->pins.items[i].is_output &&
            map_get(&writer->ports, cell->pins.items[i].port) == writer->variant)
            return true;
    return false;
}

// Lets a testbench set a flip-flop without knowing which spelling holds its state.
static void write_preload(Writer *writer, const Bindings *bindings, uint32_t first, const uint32_t *next) {
    text_add(writer->text, "  task preload(input value);\n    begin\n");
    for (writer->variant = first; writer->variant != MAP_ABSENT; writer->variant = next[writer->variant])
        if (drives_a_port(writer, bindings->items[writer->variant]->cell))
            text_format(writer->text, "      _%u_state0 = value;\n", writer->variant);
    text_add(writer->text, "    end\n  endtask\n");
}

// `next` chains the bindings of one name.
static void write_module(Writer *writer, const Bindings *bindings, uint32_t first, const uint32_t *next) {
    const Cell *cell = bindings->items[first]->cell;
    map_clear(&writer->ports);
    text_add(writer->text, "module ");
    write_name(writer->text, writer->names, cell->name);
    text_add(writer->text, "(");
    for (writer->variant = first; writer->variant != MAP_ABSENT; writer->variant = next[writer->variant])
        declare_ports(writer, bindings->items[writer->variant]);
    text_add(writer->text, ");\n");
    for (size_t i = 0; i < cell->parameters.count; i++) {
        text_add(writer->text, "  parameter [63:0] ");
        write_name(writer->text, writer->names, cell->parameters.items[i].name);
        text_format(writer->text, "= %" PRIu64 ";\n", cell->parameters.items[i].value);
    }
    for (writer->variant = first; writer->variant != MAP_ABSENT; writer->variant = next[writer->variant])
        if (drives_a_port(writer, bindings->items[writer->variant]->cell))
            write_logic(writer, bindings->items[writer->variant]->cell);
    if (cell->states.count == 1)
        write_preload(writer, bindings, first, next);
    text_add(writer->text, "endmodule\n\n");
}

void models_write(Text *text, const Names *names, const Bindings *bindings) {
    Writer writer = {.text = text, .names = names};
    uint32_t *next = NEW(uint32_t, bindings->count);
    Map first = {0};
    for (uint32_t i = (uint32_t)bindings->count; i--;) {
        next[i] = map_get(&first, bindings->items[i]->cell->name);
        map_put(&first, bindings->items[i]->cell->name, i);
    }
    for (uint32_t i = 0; i < bindings->count; i++)
        if (map_get(&first, bindings->items[i]->cell->name) == i)
            write_module(&writer, bindings, i, next);
    map_free(&first);
    map_free(&writer.ports);
    free(next);
}
