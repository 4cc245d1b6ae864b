#include "cells/primitives.h"

#include "cells/cell_build.h"

typedef enum {
    SHAPE_MANY_INPUTS,  // (output, inputs...)
    SHAPE_MANY_OUTPUTS, // (outputs..., input)
    SHAPE_SWITCH,       // (output, input, control)
    SHAPE_TWO_SWITCHES, // (output, input, control, inverted control)
    SHAPE_PULL,         // (outputs...)
} Shape;

typedef struct {
    const char *keyword;
    Shape shape;
    bool inverts;
    CellOp op;             // of SHAPE_MANY_INPUTS
    bool conducts_at_zero; // of SHAPE_SWITCH
} Primitive;

static const Primitive PRIMITIVES[] = {
    {"and", SHAPE_MANY_INPUTS, .op = CELL_AND},
    {"nand", SHAPE_MANY_INPUTS, .inverts = true, .op = CELL_AND},
    {"or", SHAPE_MANY_INPUTS, .op = CELL_OR},
    {"nor", SHAPE_MANY_INPUTS, .inverts = true, .op = CELL_OR},
    {"xor", SHAPE_MANY_INPUTS, .op = CELL_XOR},
    {"xnor", SHAPE_MANY_INPUTS, .inverts = true, .op = CELL_XOR},
    {"buf", SHAPE_MANY_OUTPUTS, .inverts = false},
    {"not", SHAPE_MANY_OUTPUTS, .inverts = true},
    {"bufif0", SHAPE_SWITCH, .conducts_at_zero = true},
    {"bufif1", SHAPE_SWITCH, .inverts = false},
    {"notif0", SHAPE_SWITCH, .inverts = true, .conducts_at_zero = true},
    {"notif1", SHAPE_SWITCH, .inverts = true},
    {"nmos", SHAPE_SWITCH, .inverts = false},
    {"rnmos", SHAPE_SWITCH, .inverts = false},
    {"pmos", SHAPE_SWITCH, .conducts_at_zero = true},
    {"rpmos", SHAPE_SWITCH, .conducts_at_zero = true},
    {"cmos", SHAPE_TWO_SWITCHES, .inverts = false},
    {"rcmos", SHAPE_TWO_SWITCHES, .inverts = false},
    {"pulldown", SHAPE_PULL, .inverts = false},
    {"pullup", SHAPE_PULL, .inverts = true},
};

// 0 for a wrong number of terminals.
static size_t output_count(Shape shape, size_t terminals) {
    switch (shape) {
    case SHAPE_MANY_INPUTS:
        return terminals >= 2;
    case SHAPE_MANY_OUTPUTS:
        return terminals ? terminals - 1 : 0;
    case SHAPE_SWITCH:
        return terminals == 3;
    case SHAPE_TWO_SWITCHES:
        return terminals == 4;
    default:
        return terminals;
    }
}

// Adds unnamed pins, and returns the steps that read the inputs, followed by STEP_ZERO.
static StepId *add_pins(Cell *cell, size_t outputs, size_t inputs) {
    StepId *steps = NEW(StepId, inputs + 1);
    for (size_t i = 0; i < outputs; i++)
        cell_add_pin(cell, NO_NAME, true);
    for (size_t i = 0; i < inputs; i++)
        steps[i] = cell_read_pin(cell, cell_add_pin(cell, NO_NAME, false));
    return steps;
}

bool primitive_make(const Names *names, Name keyword, size_t terminals, Cell *cell) {
    const Primitive *primitive = NULL;
    for (size_t i = 0; i < COUNT_OF(PRIMITIVES); i++)
        if (strcmp(PRIMITIVES[i].keyword, names_text(names, keyword)) == 0)
            primitive = &PRIMITIVES[i];
    size_t outputs = primitive ? output_count(primitive->shape, terminals) : 0;
    if (!outputs)
        return false;
    cell_init(cell, keyword);
    cell->is_weak = primitive->shape == SHAPE_PULL;
    StepId *inputs = add_pins(cell, outputs, terminals - outputs);
    StepId value = primitive->shape == SHAPE_MANY_INPUTS
                       ? cell_reduce(cell, primitive->op, inputs, terminals - 1)
                       : inputs[0];
    value = primitive->inverts ? cell_not(cell, value) : value;
    for (size_t i = 0; i < outputs; i++)
        cell->pins.items[i].value = value;
    if (primitive->shape == SHAPE_SWITCH)
        cell->pins.items[0].enable = primitive->conducts_at_zero ? cell_not(cell, inputs[1]) : inputs[1];
    if (primitive->shape == SHAPE_TWO_SWITCHES)
        cell->pins.items[0].enable = cell_binary(cell, CELL_OR, inputs[1], cell_not(cell, inputs[2]));
    free(inputs);
    cell_finish(cell);
    return true;
}

void cover_make(const Cover *cover, Name name, Cell *cell) {
    cell_init(cell, name);
    StepId *inputs = add_pins(cell, 1, cover->inputs);
    StepId *literals = NEW(StepId, cover->inputs);
    StepId *products = NEW(StepId, cover->count);
    for (size_t row = 0; row < cover->count; row++) {
        size_t count = 0;
        for (size_t i = 0; i < cover->inputs; i++) {
            char wanted = cover->cubes[row * cover->inputs + i];
            if (wanted != '-')
                literals[count++] = wanted == '1' ? inputs[i] : cell_not(cell, inputs[i]);
        }
        products[row] = cell_reduce(cell, CELL_AND, literals, count);
    }
    StepId sum = cell_reduce(cell, CELL_OR, products, cover->count);
    cell->pins.items[0].value = cover->value ? sum : cell_not(cell, sum);
    free(inputs);
    free(literals);
    free(products);
    cell_finish(cell);
}
