// Readers of the netlist formats that are not Verilog.
//
// Each initialises `circuit` and leaves it finished; the caller frees it even after an error, which is
// recorded in the workspace and makes the result false. A gate takes the name of the net that it drives.
// Flip-flops that name no clock share a further input port, the last, called "clock" if that name is free.
#pragma once

#include "cells/library.h"

typedef enum { FORMAT_OTHER, FORMAT_BENCH, FORMAT_BLIF, FORMAT_LIBERTY } CellFormat;

// Tells the format from the first words of the text.
CellFormat cell_format_of(const Source *source);

bool bench_read(CellLibrary *library, const Source *source, Circuit *circuit);
// The models of all the files form one design. `top` may be NO_NAME, for the first model. Subcircuits are
// flattened; those that neither the files nor the library define are black boxes, recorded as unread.
bool blif_read(CellLibrary *library, const Source *const *sources, size_t count, Name top, Circuit *circuit);
