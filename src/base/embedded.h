// Files that are part of the library: the default models, and every file under src/ that is not C.
#pragma once

#include <stddef.h>

// The bytes are aligned to 64 and followed by 64 zero bytes, so a text is also a string.
typedef struct {
    const char *bytes;
    size_t length;
} EmbeddedFile;

// By its path in the project, such as "models/code2vec.model". `bytes` is NULL if the build had no such file.
EmbeddedFile embedded_file(const char *path);

// The build writes these; the table ends with a NULL path.
typedef struct {
    const char *path, *begin, *end;
} EmbeddedEntry;
extern const EmbeddedEntry EMBEDDED_ENTRIES[];
extern const char PROGRAM_VERSION[];
