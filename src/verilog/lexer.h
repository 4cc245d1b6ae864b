// Cuts one text into tokens. It knows nothing of macros: a directive is a token like any other.
#pragma once

#include "verilog/token.h"

// A place in a source, whose padding lets a scan look ahead without testing for the end.
typedef struct {
    const char *at, *end;
    const Source *source;
} Cursor;

// Designs repeat their words, so the short ones that were met last are found without hashing.
enum { WORD_CACHE_BITS = 10, CACHED_WORD_BYTES = 24 };

typedef struct {
    uint64_t bytes[CACHED_WORD_BYTES / sizeof(uint64_t)];
    Name name;
    uint8_t keyword;
} CachedWord;

// Zeroed, but for `names`.
typedef struct {
    Names *names;
    bool is_plain_verilog;   // SystemVerilog's keywords are identifiers
    bool met_system_verilog; // one of them was seen
    bool expects_digits;     // after a TOKEN_BASE
    uint16_t module_flags;   // for each token
    Text spelling;
    CachedWord cache[1 << WORD_CACHE_BITS];
} Lexer;

// Reads up to `most` tokens, and stops after one that is not plain. Returns how many.
size_t lexer_read(Lexer *lexer, Cursor *cursor, Token *tokens, size_t most);

static inline void lexer_next(Lexer *lexer, Cursor *cursor, Token *token) {
    lexer_read(lexer, cursor, token, 1);
}

void lexer_free(Lexer *lexer);

static inline Cursor cursor_start(const Source *source) {
    return (Cursor){source->text, source->text + source->length, source};
}

static inline Location cursor_location(const Cursor *cursor) {
    return cursor->source->start + (Location)(cursor->at - cursor->source->text);
}

// ---- Scanning, for those that work on text and not on tokens. Each returns the end of what it scans. ----

enum { CHARACTER_SPACE = 1, CHARACTER_LETTER = 2, CHARACTER_DIGIT = 4, CHARACTER_DOLLAR = 8 };
extern const uint8_t CHARACTER_CLASSES[256];

static inline bool character_is(char character, unsigned classes) {
    return CHARACTER_CLASSES[(uint8_t)character] & classes;
}

static inline const char *scan_class(const char *at, unsigned classes) {
    while (character_is(*at, classes))
        at++;
    return at;
}

static inline const char *scan_word(const char *at) {
    return scan_class(at, CHARACTER_LETTER | CHARACTER_DIGIT | CHARACTER_DOLLAR);
}

// Spaces and tabs.
const char *scan_blanks(const char *at);
// Stops before the line ending.
const char *scan_line(const char *at, const char *end);
// Stays at `at` if no comment starts there.
const char *scan_comment(const char *at, const char *end);
// A string, an escaped name, a word, or else one byte: the pieces within which nothing else can start.
const char *scan_piece(const char *at, const char *end);
