#include "cells/cell_build.h"

void cell_init(Cell *cell, Name name) {
    *cell = (Cell){.name = name};
    cell_step(cell, CELL_CONSTANT, 0, 0, 0);
    cell_step(cell, CELL_CONSTANT, 1, 0, 0);
}

void cell_free(Cell *cell) {
    array_free(&cell->pins);
    array_free(&cell->steps);
    array_free(&cell->states);
    array_free(&cell->parameters);
}

uint32_t cell_add_pin(Cell *cell, Name name, bool is_output) {
    array_push(&cell->pins, {.name = name, .port = name, .is_output = is_output, .enable = STEP_ONE});
    return (uint32_t)cell->pins.count - 1;
}

StepId cell_add_state(Cell *cell, CellState state) {
    array_push(&cell->states, state);
    return cell_step(cell, CELL_STATE, (uint32_t)cell->states.count - 1, 0, 0);
}

StepId cell_step(Cell *cell, CellOp op, uint32_t first, uint32_t second, uint32_t third) {
    array_push(&cell->steps, {op, {first, second, third}});
    return (StepId)cell->steps.count - 1;
}

StepId cell_not(Cell *cell, StepId a) {
    if (a <= STEP_ONE)
        return a == STEP_ZERO ? STEP_ONE : STEP_ZERO;
    const CellStep *step = &cell->steps.items[a];
    return step->op == CELL_NOT ? step->operands[0] : cell_step(cell, CELL_NOT, a, 0, 0);
}

StepId cell_binary(Cell *cell, CellOp op, StepId a, StepId b) {
    StepId constant = MIN_OF(a, b);
    StepId other = MAX_OF(a, b);
    if (constant > STEP_ONE)
        return cell_step(cell, op, a, b, 0);
    if (op == CELL_XOR)
        return constant == STEP_ONE ? cell_not(cell, other) : other;
    return (constant == STEP_ONE) == (op == CELL_AND) ? other : constant;
}

StepId cell_reduce(Cell *cell, CellOp op, StepId *steps, size_t count) {
    if (!count)
        return op == CELL_AND ? STEP_ONE : STEP_ZERO;
    for (; count > 1; count = (count + 1) / 2)
        for (size_t i = 0; i < count; i += 2)
            steps[i / 2] = i + 1 < count ? cell_binary(cell, op, steps[i], steps[i + 1]) : steps[i];
    return steps[0];
}

StepId cell_mux(Cell *cell, StepId select, StepId if_zero, StepId if_one) {
    if (select <= STEP_ONE || if_zero == if_one)
        return select == STEP_ZERO ? if_zero : if_one;
    if (if_zero == STEP_ZERO || if_one == STEP_ONE)
        return if_zero == STEP_ZERO ? cell_binary(cell, CELL_AND, select, if_one)
                                    : cell_binary(cell, CELL_OR, select, if_zero);
    if (if_one == STEP_ZERO)
        return cell_binary(cell, CELL_AND, cell_not(cell, select), if_zero);
    if (if_zero == STEP_ONE)
        return cell_binary(cell, CELL_OR, cell_not(cell, select), if_one);
    return cell_step(cell, CELL_MUX, select, if_zero, if_one);
}
