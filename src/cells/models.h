// Verilog models of cells, so that a netlist can be simulated elsewhere without its library.
#pragma once

#include "cells/cell.h"

typedef ARRAY(const CellBinding *) Bindings;

// One module for each name. Storage starts at 0 unless the cell says otherwise, as in our own simulation.
void models_write(Text *text, const Names *names, const Bindings *bindings);
