// Vector files: a line of input port names, then a line of hexadecimal values for each cycle.
#pragma once

#include "analysis/controls.h"

// Called for each cycle with the outputs in port order, each in hexadecimal, parted by spaces.
typedef void OutputVisitor(void *context, const char *values, size_t length);

// Simulates the file. Clocks that it leaves out tick once a line, and `controls` is changed to say so. False
// after recording an error; cycles before a bad line have been visited by then.
bool vectors_simulate(const Source *file, const Logic *logic, Controls *controls, Workspace *workspace,
                      OutputVisitor *visit, void *context);
