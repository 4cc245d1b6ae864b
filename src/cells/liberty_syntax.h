// The statements of a Liberty file that bear on what cells compute. Timing and power groups, which are nearly
// all of such a file, are only skipped.
#pragma once

#include "base/workspace.h"

// `name : value;`, `name (value);` or `name (value) { children }`. Statement 0 stands for none.
typedef struct {
    SourceText name, value; // a simple attribute's value is without its quotes
    Location location;
    uint32_t first_child, next;
} LibertyStatement;

typedef ARRAY(LibertyStatement) LibertyStatements;

// Returns a statement whose children are the file's libraries, or 0 after recording an error.
uint32_t liberty_parse(Workspace *workspace, const Source *source, LibertyStatements *statements);
