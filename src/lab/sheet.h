// A table of text cells, as a spreadsheet saves it: separated by tabs, commas or semicolons.
#pragma once

#include "base/workspace.h"

typedef struct {
    const char **cells; // without the blanks around them
    size_t count;
    Location location;
} SheetRow;

typedef ARRAY(SheetRow) Sheet;

// Keeps the rows from the header on, less empty ones. The header is the first row with a cell that is
// `key_column` in any case; it tells the separator too. The cells live in the workspace. False after
// recording an error.
bool sheet_read(Sheet *sheet, Workspace *workspace, const char *path, const char *key_column);
// Appends a cell of a tab-separated table, in quotes if it needs them.
void sheet_append_cell(Text *text, const char *cell);
