// Reads the pins of a data sheet: a list of names, or a table with a column of them.
#pragma once

#include "detect/prior/prior.h"

// Sets `data_sheet` and `pins`, whose names live in the workspace. False after recording an error.
bool data_sheet_read(Prior *prior, Workspace *workspace, const char *path);
