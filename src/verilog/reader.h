// Reads Verilog and SystemVerilog files, RTL and netlists alike, into one Syntax.
#pragma once

#include "verilog/preprocessor.h"

typedef struct VerilogReader VerilogReader;

// SYNTHESIS is defined from the start.
VerilogReader *verilog_reader_new(Workspace *workspace, Syntax *syntax, IncludeOpener *open_include,
                                  void *context);
void verilog_reader_free(VerilogReader *reader);
// For its macros and settings, and for what it left out.
Preprocessor *verilog_preprocessor(VerilogReader *reader);

// Appends the file's items to the syntax. The first definition of a name is the one that counts. Every
// module is given `module_flags`. False after errors.
bool verilog_read(VerilogReader *reader, const Source *file, unsigned module_flags);
// The same for a file that may not be meant to stand alone. If it has errors and no module, they are not
// recorded, and nothing is added.
bool verilog_try(VerilogReader *reader, const Source *file);
// A source that holds one expression or type, such as the value of an option. NULL after errors.
const SyntaxNode *verilog_read_expression(VerilogReader *reader, const Source *text);
