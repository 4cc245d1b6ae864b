// A growing string of any bytes. A zeroed Text is empty; release it with array_free().
#pragma once

#include <stdarg.h>

#include "base/array.h"

typedef ARRAY(char) Text;

void text_append(Text *text, const char *bytes, size_t length);
void text_add(Text *text, const char *string);
__attribute__((format(printf, 2, 3))) void text_format(Text *text, const char *format, ...);
__attribute__((format(printf, 2, 0))) void text_vformat(Text *text, const char *format, va_list arguments);

// Appends untrusted bytes as valid UTF-8 that a terminal or browser only displays. Stray bytes, controls
// other than tab, and invisible or direction-changing characters are spelled \xNN or \u{NNNN}.
void text_append_printable(Text *text, const char *bytes, size_t length);

// The text so far, ended with NUL; valid until the text changes.
const char *text_string(Text *text);
// The same, for the caller to free(); leaves the text empty.
char *text_take(Text *text);

bool string_starts_with(const char *string, const char *prefix);
bool string_ends_with(const char *string, const char *suffix);
