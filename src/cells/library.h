// Finds the cell that an instance names: in Liberty files first, then in the built-in table.
//
// Answers are remembered, so asking once for each of a million instances is cheap. Bindings live as long as
// the library.
#pragma once

#include "base/workspace.h"
#include "cells/cell.h"

typedef struct CellLibrary CellLibrary;

// Costs nothing until a cell is looked up.
CellLibrary *cell_library_new(Workspace *workspace);
void cell_library_free(CellLibrary *library);

// Adds a Liberty file's cells, before any look-up; the first definition of a name wins. False after an error.
bool cell_library_read_liberty(CellLibrary *library, const Source *source);

// `pins` names the instance's connections, with NO_NAME for each if they go by position. NULL if no known
// cell has this name and such pins, or if its function is not known: the instance is then a black box.
const CellBinding *cell_library_find(CellLibrary *library, Name type, const Name *pins, size_t count);
// A Liberty cell with all its ports in their order, or NULL.
const CellBinding *cell_library_whole(CellLibrary *library, Name type);
// A Verilog gate or switch such as `nand`, `bufif0`, `nmos` or `pullup`. NULL for a wrong number of terminals
// and for the two-way `tran` switches.
const CellBinding *cell_library_primitive(CellLibrary *library, Name keyword, size_t count);

// A row in lower case, without blanks or semicolon: "0(01)?:?:1".
typedef struct {
    const char *text;
    Location location;
} UdpRow;

typedef struct {
    Name name;
    const Name *ports; // the output first
    size_t port_count;
    char initial; // '0', '1', or anything else for none
    const UdpRow *rows;
    size_t row_count;
} Udp;

// Adds a user-defined primitive, which cell_library_find() then finds before any other cell of its name. A
// malformed row is an error. A table that no register or latch can follow stays a black box.
void cell_library_add_udp(CellLibrary *library, const Udp *udp);

// Appends a Verilog module for each built-in or Liberty cell that was found so far.
void cell_library_write_models(const CellLibrary *library, Text *text);
