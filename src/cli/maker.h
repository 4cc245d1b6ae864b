// What `inject` and `mutate` share: from one design or a manifest of them to a folder of variants with its
// own manifest.
#pragma once

#include "cli/command.h"
#include "lab/rtl_mutate.h"

// clang-format off
#define MAKER_OPTIONS                                                                                        \
    TEXT_OPTION("-o --output", "DIR", "a new or empty folder for the variants and their manifest.tsv"),      \
    INTEGER_OPTION("--count", "N", "1", 1, 100000, "variants of each design"),                               \
    LIST_OPTION("--rewrite", "NAME,...", "all (for a netlist, its logic too), or some of " RTL_REWRITE_NAMES),                         \
    REAL_OPTION("--share", "X", "1", 0, 1, "the share of the possible places that are rewritten")
// clang-format on

// The work on one host. Several run at once, so read the arguments beforehand.
typedef struct {
    const ManifestEntry *entry; // made up for a design from the command line
    const LoadOptions *options;
    Design *design; // with its circuit
    uint32_t count; // of the variants that are wanted
    RtlMutation mutation;
    Random random; // follows from the seed and the host's id
    Arena arena;

    const char *output, *folder_name;
    Text rows;
    size_t made;
} Host;

// Returns NULL, or why it stopped; the variants that it made before stay.
typedef const char *Maker(Host *host, const void *settings);

typedef struct {
    Maker *make;
    const void *settings;
    const char *usual_rewrite; // without --rewrite; may be NULL
    bool skips_infected;
} MakerPlan;

Status maker_run(Arguments *arguments, const MakerPlan *plan);

// The row of a new variant, with the host's label, family, set and kind. Its `path`, from the manifest, is a
// folder yet to be made; `tag` tells it from the host's other variants.
ManifestEntry maker_new_entry(Host *host, const char *tag, uint32_t number);
// A path from the manifest, ready to open.
const char *maker_path(Host *host, const char *path);
void maker_add_entry(Host *host, const ManifestEntry *entry);
