// From nodes of the bit-level logic back to the source: their names, statements and gates.
#pragma once

#include "detect/inspection.h"

typedef enum { MARK_NONE, MARK_TRIGGER, MARK_PAYLOAD } Mark;

typedef struct {
    uint32_t signal; // 1 + the signal that names the node best, or 0
    WordBit bit;     // of that signal's node, or else of any node that has it
} BitName;

typedef struct {
    Inspection *inspection;
    const Logic *logic;
    const Circuit *circuit;
    Workspace *workspace;
    Diagnostics *unread; // those of the usual build
    Arena *arena;        // the result's
    bool has_usual_top;  // as against a spare one
    BitName *names;      // by node

    // What the next finding is made of; atlas_finish() clears them.
    uint8_t *marks;          // Mark, by node
    bool *is_extra_gate;     // by gate: it belongs to the finding if all its readers do. May be NULL.
    ARRAY(MarkedSpan) spans; // beyond those of the nodes
} Atlas;

// Each finding costs a pass over the design, so there are no more than this many of a kind.
enum { MOST_PRIOR_FINDINGS = 32 };

void atlas_init(Atlas *atlas, Inspection *inspection, Design *usual_build);
void atlas_free(Atlas *atlas);

// A name with its scopes. It lives in the result, like all names below.
const char *atlas_path(const Atlas *atlas, uint32_t scope, Name name);
// The signal that has the node, or NULL.
const char *atlas_name(const Atlas *atlas, uint32_t node);
// The same with the index of the bit, if the signal has several.
const char *atlas_bit_name(const Atlas *atlas, uint32_t node);
// Sets fingerprint, places, gates and nodes from the marks, and adds the finding to the result. The
// fingerprint that it has is mixed in.
Finding *atlas_finish(Atlas *atlas, Finding finding);

// Sorts the names, drops NULL and repeats, and moves the rest to the result.
const char **atlas_keep_names(const Atlas *atlas, StringArray *names, size_t *count);
// "`a`, `b`, `c` and 4 more"
const char *atlas_list(const Atlas *atlas, const char *const *names, size_t count);

void find_new_logic(Atlas *atlas, const Reference *reference, size_t first);
void trace_secret(Atlas *atlas, const char *secret);
void find_extra_pins(Atlas *atlas, const Prior *prior);

// The declared index of a signal's bit.
static inline long long signal_index(const Signal *signal, uint32_t bit) {
    return signal->right + (signal->left >= signal->right ? 1LL : -1LL) * bit;
}
