// Text for a terminal. All that passes through here is made printable, so the only escape sequences in the
// output are our own colours.
#pragma once

#include "base/source.h"

typedef struct {
    Text *text;
    bool has_color;
} Terminal;

typedef enum { STYLE_PLAIN, STYLE_BOLD, STYLE_FAINT, STYLE_RED, STYLE_GREEN, STYLE_YELLOW, STYLE_CYAN } Style;

// Line ends in the format and the values alike are spelled out: end a line with terminal_end_line().
__attribute__((format(printf, 3, 4))) void terminal_put(Terminal *terminal, Style style, const char *format,
                                                        ...);
void terminal_end_line(Terminal *terminal);
// The same as both together.
__attribute__((format(printf, 3, 4))) void terminal_line(Terminal *terminal, Style style, const char *format,
                                                         ...);

// "   41 | text", cut to a readable length around the byte `column`. With `has_caret`, a line below points
// there.
void terminal_source_line(Terminal *terminal, Position position, bool has_caret);

// The ending of a regular noun.
static inline const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}
