// Interned strings: equal texts get the same small number. A zeroed Names is ready to use.
//
// Numbers count up from 1 in order of first use, so they can index an array, and must never decide a score.
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/map.h"

typedef uint32_t Name;
#define NO_NAME ((Name)0) // the empty text

typedef struct {
    const char *text;
    uint32_t length;
} NameEntry;

typedef struct {
    Arena texts;
    ARRAY(NameEntry) entries; // of name 1 onwards
    Map by_hash;
} Names;

Name names_intern(Names *names, const char *bytes, size_t length);
Name names_intern_string(Names *names, const char *string);
// NO_NAME if the text was never interned.
Name names_find(const Names *names, const char *bytes, size_t length);
void names_free(Names *names);

// Ends with NUL, and lives as long as `names`.
static inline const char *names_text(const Names *names, Name name) {
    return name ? names->entries.items[name - 1].text : "";
}

static inline size_t names_length(const Names *names, Name name) {
    return name ? names->entries.items[name - 1].length : 0;
}
