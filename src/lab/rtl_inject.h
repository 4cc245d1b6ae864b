// Makes labelled variants of an RTL design: with a Trojan, or with a harmless addition of the same shape.
#pragma once

#include "base/random.h"
#include "emit/edits.h"
#include "lab/manifest.h"

typedef struct {
    Edits edits;
    EditedFiles files;   // the new texts, and the lines that were written
    const char *kind;    // "rare", "always-on" or "harmless"
    const char *recipe;  // such as "time-bomb stall"
    Design *design;      // the variant, read again
    LoadOptions options; // that it was read with; shares the host's arrays
} RtlVariant;

// `options` are those that `host` was read with. The variant must not move. False if the host offers no
// place, as when it has no clock.
bool rtl_inject(RtlVariant *variant, const Design *host, const LoadOptions *options, bool is_infected,
                Random *random);
void rtl_variant_free(RtlVariant *variant);
