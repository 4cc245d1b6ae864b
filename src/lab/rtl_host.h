// What an RTL design offers to someone who wants to add logic to it: a module, its signals, clock and
// reset, and the statements that can be tampered with.
#pragma once

#include "base/random.h"
#include "load/design.h"

typedef struct {
    const char *name;
    uint32_t width;
    int32_t lowest;           // the index of bit 0
    bool is_input, is_output; // of the module
} HostSignal;

typedef struct {
    const SyntaxNode *statement; // an ASSIGN or a CONTINUOUS_ASSIGN
    const SyntaxNode *guard;     // the nearest condition above it other than the reset's, or NULL
    const SyntaxNode *body;      // all that its process does out of reset, or NULL
    const SyntaxNode *in_reset;  // and in reset, or NULL
    HostSignal target;           // the width is that of a word if the target is a memory
    bool is_whole;               // the target is a plain name
} HostAssignment;

typedef struct {
    const Design *design;
    const SyntaxNode *module;
    bool is_top;
    const char *clock;
    const char *reset; // or NULL
    bool reset_is_high, reset_is_asynchronous;
    ARRAY(HostSignal) signals;
    ARRAY(HostAssignment) assignments;
} RtlHost;

// Picks a clocked module, large ones and the top more often. False if the design has none that can be edited.
bool rtl_host_pick(RtlHost *host, const Design *design, Random *random);
void rtl_host_free(RtlHost *host);
