// The cells that are known without a Liberty file. builtin_cells.txt holds them, and explains its notation.
#pragma once

#include "base/source.h"
#include "cells/cell.h"

typedef struct {
    SourceText text; // what follows the key
    uint32_t next;   // the next line with the same key, or MAP_ABSENT
} BuiltinLine;

// A zeroed BuiltinTable is ready to use: it indexes the table when first asked.
typedef struct {
    ARRAY(BuiltinLine) lines;
    Map first_by_key;
} BuiltinTable;

// Builds the finished cell of this type that fits the pins best; they are all NO_NAME if they go by position.
bool builtin_make(BuiltinTable *table, Names *names, Name type, const Name *pins, size_t count, Cell *cell);
// Whether a pin of this name is a supply or well connection, unless the cell says otherwise.
bool builtin_is_supply(BuiltinTable *table, const char *pin);
void builtin_free(BuiltinTable *table);
