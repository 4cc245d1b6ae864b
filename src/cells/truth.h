// Truth tables of small functions, and the steps that compute them.
#pragma once

#include "cells/cell.h"

enum { TRUTH_VARIABLE_LIMIT = 11, TRUTH_ANY = 2 };

// Bit i of an index is the value of variable i. An entry is 0, 1, or TRUTH_ANY where it does not matter.
typedef struct {
    uint32_t count;
    StepId variables[TRUTH_VARIABLE_LIMIT];
    uint8_t entries[1 << TRUTH_VARIABLE_LIMIT];
} Truth;

// Recovers the AND, OR, XOR and multiplexer structure of the function. Overwrites the table.
StepId truth_synthesize(Cell *cell, Truth *truth);
