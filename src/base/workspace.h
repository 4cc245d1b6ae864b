// What every stage shares while it works on one design. A zeroed Workspace is ready to use, by one thread
// at a time; designs that are read in parallel each have their own.
#pragma once

#include "base/diagnostics.h"
#include "base/limits.h"
#include "base/names.h"
#include "base/source.h"

typedef struct {
    Arena arena; // for whatever lives as long as the design
    Names names;
    Sources sources;
    Diagnostics diagnostics;
    Limits limits;
} Workspace;

__attribute__((format(printf, 4, 5))) void workspace_error(Workspace *workspace, const char *code,
                                                           Location location, const char *format, ...);
__attribute__((format(printf, 4, 5))) void workspace_warning(Workspace *workspace, const char *code,
                                                             Location location, const char *format, ...);

// Whether `amount` is within the limit. If not, records an error that names the option to raise it.
bool workspace_allows(Workspace *workspace, Limit limit, uint64_t amount, Location location);

// Reads a text file, plain or gzipped, without its byte-order mark. NULL after recording an error.
const Source *workspace_read(Workspace *workspace, const char *path, Span included_by);
// The same for text that is already in memory. Copies it.
const Source *workspace_add_text(Workspace *workspace, const char *path, const char *bytes, size_t length);

// "file:line: message", in the workspace's arena. There is an error.
const char *workspace_first_error(Workspace *workspace);

void workspace_free(Workspace *workspace);
