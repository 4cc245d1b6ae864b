// Makes cells. Constants are folded, so a result may be an older step.
#pragma once

#include "cells/cell.h"

void cell_init(Cell *cell, Name name);
// Returns the pin's index. A pin that is not part of a bus is its own port.
uint32_t cell_add_pin(Cell *cell, Name name, bool is_output);
// Returns the step that reads the new state, whose first operand is the state's index.
StepId cell_add_state(Cell *cell, CellState state);

StepId cell_step(Cell *cell, CellOp op, uint32_t first, uint32_t second, uint32_t third);
StepId cell_not(Cell *cell, StepId a);
// CELL_AND, CELL_OR or CELL_XOR.
StepId cell_binary(Cell *cell, CellOp op, StepId a, StepId b);
// The same over any number of steps, as a balanced tree. Overwrites them.
StepId cell_reduce(Cell *cell, CellOp op, StepId *steps, size_t count);
StepId cell_mux(Cell *cell, StepId select, StepId if_zero, StepId if_one);

static inline StepId cell_read_pin(Cell *cell, uint32_t pin) {
    return cell_step(cell, CELL_PIN, pin, 0, 0);
}

static inline uint32_t cell_operand_count(CellOp op) {
    static const uint8_t COUNTS[] = {
        [CELL_NOT] = 1, [CELL_AND] = 2, [CELL_OR] = 2, [CELL_XOR] = 2, [CELL_MUX] = 3};
    return COUNTS[op];
}

// Gives small functions one form however they were written, drops unused steps, and sets the cell's kind.
void cell_finish(Cell *cell);
