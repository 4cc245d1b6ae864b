// What went wrong and what was not read, kept as data for the caller to show.
#pragma once

#include "base/map.h"
#include "base/source.h"

typedef enum { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

typedef struct {
    Severity severity;
    const char *code; // stable, such as "syntax" or "limit"; tests check it, not the wording
    Location location;
    const char *message; // may quote untrusted bytes
} Diagnostic;

// A part of the delivery that the analysis does not cover, which rules out the verdict "clean".
typedef struct {
    const char *kind; // stable, such as "unknown-module"
    const char *name;
    Location location;
    const char *file;   // for a whole file that has no location, else NULL
    const char *remedy; // the option that would mend it, or NULL
} Unread;

// A zeroed Diagnostics is empty. Repeats, as from a module with many parameter sets, are kept once.
typedef struct {
    Arena arena;
    ARRAY(Diagnostic) list;
    ARRAY(Unread) unread;
    size_t counts[SEVERITY_ERROR + 1]; // by severity, with those that the list had no room for
    Map seen;
} Diagnostics;

__attribute__((format(printf, 5, 6))) void diagnose(Diagnostics *diagnostics, Severity severity,
                                                    const char *code, Location location, const char *format,
                                                    ...);
__attribute__((format(printf, 5, 0))) void vdiagnose(Diagnostics *diagnostics, Severity severity,
                                                     const char *code, Location location, const char *format,
                                                     va_list arguments);
// Copies the strings.
void diagnostics_add_unread(Diagnostics *diagnostics, Unread unread);
bool diagnostics_met_limit(const Diagnostics *diagnostics);
// Adds all that `other` holds, and releases it.
void diagnostics_absorb(Diagnostics *diagnostics, Diagnostics *other);
void diagnostics_free(Diagnostics *diagnostics);

static inline bool diagnostics_failed(const Diagnostics *diagnostics) {
    return diagnostics->counts[SEVERITY_ERROR] > 0;
}
