// All that the program prints: results to stdout or -o, and messages and progress to stderr.
//
// Messages may quote untrusted bytes, which are made printable here. Results must be printable already.
#pragma once

#include "cli/command.h"
#include "report/json_values.h"
#include "report/plots.h"

// These write and release their argument. They return STATUS_DONE, or STATUS_ERROR after saying why.
Status output_text(Arguments *arguments, Text *text); // to -o if it is given
Status output_json(Arguments *arguments, json_t *value);
Status output_file(const char *path, Text *text);
Status output_standard(Text *text);
// Each as NAME.svg in the folder, which is made if need be.
Status output_figures(const char *folder, Figures *figures);

#define OUTPUT_IS_INPUT "%s is an input; -o must name another file"
// Whether -o names this file, under whatever path. `path` may be NULL.
bool output_replaces(Arguments *arguments, const char *path);
// Whether output_text() may hold colour codes.
bool output_has_color(Arguments *arguments);

// "htscan: error: ...". Returns STATUS_ERROR.
__attribute__((format(printf, 1, 2))) Status fail(const char *format, ...);
// One line on stderr.
__attribute__((format(printf, 1, 2))) void say(const char *format, ...);
// Errors and warnings with their source lines. Returns whether there was no error.
bool show_diagnostics(Arguments *arguments, const Workspace *workspace);

// A line on a terminal that the next one replaces; nothing elsewhere. Any thread may call it, and often.
__attribute__((format(printf, 2, 3))) void progress_show(const Arguments *arguments, const char *format, ...);
// Any other output removes it too.
void progress_clear(void);
