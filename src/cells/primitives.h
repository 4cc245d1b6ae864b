// Cells that a design spells out itself: Verilog's gates and user-defined primitives, and sums of products.
// Each builder makes a finished cell whose first pin is an output, and leaves nothing to free if it returns
// false.
#pragma once

#include "cells/library.h"

bool primitive_make(const Names *names, Name keyword, size_t terminals, Cell *cell);
bool udp_make(Workspace *workspace, const Udp *udp, Cell *cell);

// `cubes` holds `count` rows of `inputs` characters, each '0', '1' or '-'. The output is `value` where one
// matches.
typedef struct {
    const char *cubes;
    size_t count, inputs;
    bool value;
} Cover;

void cover_make(const Cover *cover, Name name, Cell *cell);
// The same, remembered by the library, with the output as the first terminal.
const CellBinding *cell_library_cover(CellLibrary *library, const Cover *cover);
Workspace *cell_library_workspace(const CellLibrary *library);
