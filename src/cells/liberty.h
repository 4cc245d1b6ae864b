// Cells from Liberty files. A cell's functions are only worked out when a design uses it.
#pragma once

#include "cells/cell.h"
#include "cells/liberty_syntax.h"

typedef struct {
    uint32_t group;
    float picofarads; // in one unit of capacitance
} LibertyCell;

// A zeroed Liberty is empty.
typedef struct {
    LibertyStatements statements;
    ARRAY(LibertyCell) cells;
    Map cell_by_name;
    Map type_by_name; // the group that gives a bus type its range
    Map supplies;     // the pairs of a cell's name and the name of one of its pg_pins
} Liberty;

bool liberty_read(Liberty *liberty, Workspace *workspace, const Source *source);

static inline bool liberty_defines(const Liberty *liberty, Name type) {
    return map_get(&liberty->cell_by_name, type) != MAP_ABSENT;
}

// Builds a finished cell that the files define. False, with a warning that says why, if its function is not
// known.
bool liberty_make(Liberty *liberty, Workspace *workspace, Name type, Cell *cell);
void liberty_free(Liberty *liberty);
