// What the user knows beyond the delivery, and the findings that follow from it: an earlier release that
// they trust, the signals that are secret, and the pins of the data sheet.
#pragma once

#include "circuit/logic.h"
#include "load/design.h"

typedef struct {
    Design *design;
    Logic logic;
} TrustedBuild;

// A zeroed Reference is empty. Once loaded, threads may share it.
typedef struct {
    ARRAY(TrustedBuild) builds; // the usual one first
} Reference;

// The options must outlive it. If they name no top, they get `likely_top` where the release has such a
// module. Errors go to `log`; free it in any case.
bool reference_load(Reference *reference, LoadOptions *options, const char *likely_top, Workspace *log);
void reference_free(Reference *reference);

typedef struct {
    const char *name;
    bool has_range;
    int32_t low, high;
} NamedBits;

// "key", "core/key[7:0]" or "key[3]". The name lives in the arena.
NamedBits named_bits_parse(Arena *arena, const char *text);

static inline bool named_bits_hold(NamedBits bits, long long index) {
    return !bits.has_range || (index >= bits.low && index <= bits.high);
}

// A zeroed Prior knows nothing.
typedef struct {
    const Reference *reference;
    StringArray secrets;
    const char *data_sheet; // its path, if there is one
    ARRAY(NamedBits) pins;
} Prior;

static inline bool prior_is_given(const Prior *prior) {
    return prior->reference || prior->secrets.count || prior->data_sheet;
}

typedef struct Inspection Inspection;

// Adds the findings. With a reference, those of the detector, from `first` on, give way to the new logic.
void prior_inspect(Inspection *inspection, Design *usual_build, size_t first);
