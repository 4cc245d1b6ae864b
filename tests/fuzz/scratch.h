// What the fuzzers of files share: a folder of their own, and limits that keep each run short.
#pragma once

#include "load/design.h"

// Writes the file in a new temporary folder that lasts as long as the process, and returns its path.
const char *scratch_write(Arena *arena, const char *name, const void *bytes, size_t length);
Limits scratch_limits(void);
// Loads the design and, if it has no errors, scans it and makes every report.
void scratch_scan(const LoadOptions *options);
