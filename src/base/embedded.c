#include "base/embedded.h"

#include <string.h>

EmbeddedFile embedded_file(const char *path) {
    for (const EmbeddedEntry *entry = EMBEDDED_ENTRIES; entry->path; entry++)
        if (strcmp(entry->path, path) == 0)
            return (EmbeddedFile){entry->begin, (size_t)(entry->end - entry->begin)};
    return (EmbeddedFile){0};
}
