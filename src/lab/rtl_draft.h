// Verilog that is being written into a host module: names, constants, registers and conditions, each in one
// of several styles. Strings live in the edits' arena.
#pragma once

#include "emit/edits.h"
#include "lab/rtl_host.h"

// Kinds of trigger and payload are drawn by weights up to this.
enum { HEAVIEST_WEIGHT = 8 };

typedef struct {
    const RtlHost *host;
    Random *random;
    Edits *edits;
    Text declarations, logic;
    ARRAY(HostSignal) read; // the host's signals that `logic` uses
    StringArray names;      // made so far
    bool omits_reset;       // its registers have initial values in place of one
    uint32_t widest_word;   // that it takes from the host; 0 for any
} Draft;

__attribute__((format(printf, 2, 3))) const char *draft_text(Draft *draft, const char *format, ...);
bool draft_chance(Draft *draft, double probability);
uint32_t draft_between(Draft *draft, uint32_t low, uint32_t high);
// One of the numbers, which end with 0.
uint32_t draft_one_of(Draft *draft, const uint32_t *numbers);

// A new name that looks like the host's own.
const char *draft_name(Draft *draft);
// Declares a register and returns its name. It needs one draft_update().
const char *draft_register(Draft *draft, uint32_t width, const char *start);
// A clocked block that sets the register to `start` in reset, and otherwise runs `statements`.
void draft_update(Draft *draft, const char *name, const char *start, const char *statements);
const char *draft_wire(Draft *draft, uint32_t width, const char *value);
// Adds an output port that carries the value.
void draft_output(Draft *draft, uint32_t width, const char *value);

// A constant of the kinds that people choose: random, patterned, or all ones.
const char *draft_constant(Draft *draft, uint32_t width);
// Some of a host signal's bits, `least` or more if there is such a signal, and at most `most`.
HostSignal draft_word(Draft *draft, uint32_t least, uint32_t most);
// A one-bit condition on the host that often holds.
const char *draft_flag(Draft *draft);
// That the word has some value.
const char *draft_test(Draft *draft, HostSignal word);
// A free-running LFSR, which steps while `enable` holds; NULL for always.
const char *draft_lfsr(Draft *draft, uint32_t width, const char *enable);

// Each returns a name for its kind.
const char *draft_trigger(Draft *draft, const char **condition);
// With NULL for `condition` it is always on.
const char *draft_payload(Draft *draft, const char *condition);
const char *draft_harmless(Draft *draft);

// Moves all that was written so far into a module of its own, whose one output is `result`.
void draft_enclose(Draft *draft, const char *result);
// Turns the rest into edits, and releases the draft.
void draft_finish(Draft *draft);
