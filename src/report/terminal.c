#include "report/terminal.h"

#include <string.h>
#include <utf8proc.h>

enum { SHOWN_BYTES = 140, BYTES_BEFORE_COLUMN = 60, TAB_WIDTH = 4 };

static const char *const STYLE_CODES[] = {
    [STYLE_BOLD] = "1",     [STYLE_FAINT] = "2",     [STYLE_RED] = "1;31",
    [STYLE_GREEN] = "1;32", [STYLE_YELLOW] = "1;33", [STYLE_CYAN] = "1;36",
};

__attribute__((format(printf, 3, 0))) static void put(Terminal *terminal, Style style, const char *format,
                                                      va_list values) {
    Text raw = {0};
    text_vformat(&raw, format, values);
    bool is_styled = terminal->has_color && style != STYLE_PLAIN;
    if (is_styled)
        text_format(terminal->text, "\033[%sm", STYLE_CODES[style]);
    text_append_printable(terminal->text, raw.items, raw.count);
    if (is_styled)
        text_add(terminal->text, "\033[0m");
    array_free(&raw);
}

void terminal_put(Terminal *terminal, Style style, const char *format, ...) {
    va_list values;
    va_start(values, format);
    put(terminal, style, format, values);
    va_end(values);
}

void terminal_end_line(Terminal *terminal) {
    text_add(terminal->text, "\n");
}

void terminal_line(Terminal *terminal, Style style, const char *format, ...) {
    va_list values;
    va_start(values, format);
    put(terminal, style, format, values);
    va_end(values);
    terminal_end_line(terminal);
}

// Appends the bytes with tabs as spaces, and returns the columns that they take.
static int append_measured(Text *text, const char *bytes, size_t length) {
    Text printable = {0};
    text_append_printable(&printable, bytes, length);
    int columns = 0;
    for (size_t at = 0; at < printable.count;) {
        utf8proc_int32_t character = 0;
        size_t used = (size_t)utf8proc_iterate((const utf8proc_uint8_t *)printable.items + at,
                                               (utf8proc_ssize_t)(printable.count - at), &character);
        if (character == '\t')
            text_format(text, "%*s", TAB_WIDTH, "");
        else
            text_append(text, printable.items + at, used);
        columns += character == '\t' ? TAB_WIDTH : utf8proc_charwidth(character);
        at += used;
    }
    array_free(&printable);
    return columns;
}

void terminal_source_line(Terminal *terminal, Position position, bool has_caret) {
    SourceText line = source_line(position.file, position.line);
    size_t column = MIN_OF(position.column ? position.column - 1 : 0, line.length);
    size_t begin =
        line.length > SHOWN_BYTES && column > BYTES_BEFORE_COLUMN ? column - BYTES_BEFORE_COLUMN : 0;
    size_t end = MIN_OF(line.length, begin + SHOWN_BYTES);
    const char *cut = begin ? "..." : "";
    terminal_put(terminal, STYLE_FAINT, "%7u | %s", position.line, cut);
    int indent = append_measured(terminal->text, line.bytes + begin, column - begin) + (int)strlen(cut);
    append_measured(terminal->text, line.bytes + column, end - column);
    text_add(terminal->text, end < line.length ? "...\n" : "\n");
    if (has_caret) {
        terminal_put(terminal, STYLE_FAINT, "%7s | %*s", "", indent, "");
        terminal_line(terminal, STYLE_GREEN, "^");
    }
}
