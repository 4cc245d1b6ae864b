// Edits to source files by span, for the benchmark makers. A zeroed Edits is empty.
#pragma once

#include "load/design.h"

typedef struct {
    Span span;        // what is replaced; empty to insert
    const char *text; // lives in the edits' arena
    uint32_t order;
    bool is_marked;
} Edit;

typedef struct {
    Arena arena;
    ARRAY(Edit) list;
} Edits;

// Lines of an edited file that marked edits wrote.
typedef struct {
    const char *path;
    uint32_t first, last;
} EditedLines;

// All that it points to lives in the edits' arena.
typedef struct {
    ARRAY(Replacement) files;
    ARRAY(EditedLines) marked;
} EditedFiles;

// Whether both ends lie in the text of one file, and not in a macro's expansion.
bool edits_can_reach(const Sources *sources, Span span);
// Edits must not overlap. Insertions at one place keep their order, before a replacement that starts there.
__attribute__((format(printf, 4, 5))) void edits_add(Edits *edits, Span span, bool is_marked,
                                                     const char *format, ...);
// The new text of each file that has an edit.
EditedFiles edits_apply(Edits *edits, const Sources *sources);

void edited_files_free(EditedFiles *files);
void edits_free(Edits *edits);
