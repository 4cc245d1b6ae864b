// Writes a variant of an RTL design: the same function in other words, with the Trojan's lines labelled as
// before. docs/rtl-rewrites.md describes each rewrite.
#pragma once

#include "base/random.h"
#include "lab/manifest.h"
#include "load/design.h"

#define RTL_REWRITE_NAMES                                                                                    \
    "split-comparisons, if-to-ternary, if-to-case, move, reorder, strip-comments, reformat, rename, "        \
    "rename-ports"

typedef struct {
    unsigned rewrites; // a bit for each of RTL_REWRITE_NAMES, which is also the order in which they run
    double share;      // of the places that allow a rewrite of the logic or the order
} RtlMutation;

typedef struct {
    const Design *design;
    const LoadOptions *options; // that it was read with
    const LineRange *lines;     // the Trojan's
    size_t line_count;
    const char *line_folder; // where the paths of `lines` start; NULL if they are ready to open
} RtlOriginal;

// Takes a word of RTL_REWRITE_NAMES, or "all", which leaves the ports' names alone.
bool rtl_mutation_add(RtlMutation *mutation, const char *rewrite);

// Fills `folder` with the variant's files, and sets `top`, `defines` and `lines` of the entry. Returns NULL,
// or what went wrong. All strings live in `arena`.
const char *rtl_mutate(const RtlOriginal *original, const RtlMutation *mutation, Random *random,
                       const char *folder, Arena *arena, ManifestEntry *entry);
