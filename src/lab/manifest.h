// Tables that list designs, one a row, with what is known about them. docs/training.md has the columns.
#pragma once

#include "base/workspace.h"

typedef enum { LABEL_NONE, LABEL_CLEAN, LABEL_TROJAN } Label;

typedef struct {
    const char *file; // from the design's folder; where the design is one file, from the folder that holds it
    uint32_t first, last;
} LineRange;

typedef struct {
    const char **items;
    size_t count;
} Strings;

// Moves the list, which is left empty, into the arena.
Strings strings_keep(Arena *arena, StringArray *list);

// Paths are ready to open. Of the strings, `id`, `path`, `family` and `set` are never NULL.
typedef struct {
    const char *id, *path, *top;
    Strings defines, includes, liberty;
    Label label;
    const char *family, *set, *kind;
    const char *twin; // the id of the clean design that this one was made from
    const LineRange *lines;
    size_t line_count;
    const char *gates_path; // a file with one of the Trojan's instance names a line
    bool is_generated;      // by `inject` or `mutate`, so it is reported apart
    bool is_twin;           // clean, in a family that has an infected design which is not generated
    Location location;      // of its row
} ManifestEntry;

// A zeroed Manifest is empty. The strings live in the workspace that it was read with.
typedef struct {
    ARRAY(ManifestEntry) entries;
    Map by_id;
} Manifest;

// Whether the path ends in .tsv or .csv, in any case, perhaps with .gz after it.
bool manifest_is_named(const char *path);
// Appends the rows. False after recording errors.
bool manifest_read(Manifest *manifest, Workspace *workspace, const char *path);
// For training and evaluation, once all manifests are read: demands labels, joins the families of twins,
// and sets `is_twin`. False after recording errors.
bool manifest_link(Manifest *manifest, Workspace *workspace);
void manifest_free(Manifest *manifest);

// The names in the entry's `gates_path`, if it has one, without the backslash of escaped ones.
bool manifest_read_gates(const ManifestEntry *entry, Workspace *workspace, StringArray *gates);

// Writing, with tabs. Paths are written as given: make them relative to the manifest.
void manifest_append_header(Text *text);
void manifest_append_row(Text *text, const ManifestEntry *entry);
