// How to load a design that a manifest lists.
#pragma once

#include "lab/manifest.h"
#include "load/design.h"

// The entry's own options after those of `shared`, whose inputs are ignored. Release them with
// load_options_free().
LoadOptions entry_load_options(const ManifestEntry *entry, const LoadOptions *shared);
// Where the files of its `lines` are.
const char *entry_folder(Arena *arena, const ManifestEntry *entry);
