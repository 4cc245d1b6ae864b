// Source texts, and places in them.
//
// Every byte of every text has one number, its Location. A text is a file (once for each time it is
// included) or the expansion of a macro, and remembers the place that brought it in, so that a location
// stays four bytes and is decoded only when someone looks.
#pragma once

#include "base/arena.h"
#include "base/text.h"

typedef uint32_t Location;
#define NO_LOCATION ((Location)0)

typedef struct {
    Location begin, end; // `end` is one past the last byte
} Span;

typedef struct {
    const char *name; // the path as the user would write it, or the macro's name
    const char *text; // followed by FILE_PADDING zero bytes
    uint32_t length;
    Location start;      // of text[0]; start + length, the end of the text, is a location too
    Span use;            // the `include or macro call that brought it in, if any
    Location definition; // of the macro; NO_LOCATION for a file
    bool is_expansion;
    IndexArray line_starts; // offsets; filled when first needed
} Source;

// A zeroed Sources is empty. Decoding fills caches, so one thread at a time may use it.
typedef struct {
    Arena arena;
    ARRAY(Source *) texts; // by rising location
    ARRAY(char *) owned;
} Sources;

// Lines and columns count from 1, and columns count bytes. All is zero for NO_LOCATION.
typedef struct {
    const Source *file;
    uint32_t line, column;
} Position;

typedef struct {
    const char *bytes;
    size_t length;
} SourceText;

// The three return NULL when the texts together would pass 4 GB.
// Takes over `contents` and leaves it empty.
const Source *sources_add_file(Sources *sources, const char *path, Text *contents, Span included_by);
// A further inclusion of a file that was read before.
const Source *sources_include_again(Sources *sources, const Source *file, Span included_by);
// Copies the text.
const Source *sources_add_expansion(Sources *sources, const char *macro, SourceText text, Span call,
                                    Location definition);
void sources_free(Sources *sources);

// The text that holds the location, or NULL.
const Source *sources_find(const Sources *sources, Location location);
// Moves each end that lies in a macro expansion out to the call. The result lies within one file.
Span sources_file_span(const Sources *sources, Span span);
// Where in a file the user should look: for a place in an expansion, the outermost call.
Position sources_position(const Sources *sources, Location location);
// The bytes of sources_file_span().
SourceText sources_span_text(const Sources *sources, Span span);

uint32_t source_line_count(const Source *source);
// Without its line ending; empty past the last line.
SourceText source_line(const Source *source, uint32_t line);
