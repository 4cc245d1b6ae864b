#include "base/text.h"

#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

enum { USUAL_FORMAT_LENGTH = 128 };

void text_append(Text *text, const char *bytes, size_t length) {
    array_append(text, bytes, length);
}

void text_add(Text *text, const char *string) {
    text_append(text, string, strlen(string));
}

void text_vformat(Text *text, const char *format, va_list arguments) {
    for (size_t needed = USUAL_FORMAT_LENGTH;;) {
        array_reserve(text, text->count + needed + 1);
        size_t room = text->capacity - text->count;
        va_list attempt;
        va_copy(attempt, arguments);
        int length = vsnprintf(text->items + text->count, room, format, attempt);
        va_end(attempt);
        if (length < 0)
            memory_exhausted();
        needed = (size_t)length;
        if (needed < room) {
            text->count += needed;
            return;
        }
    }
}

void text_format(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vformat(text, format, arguments);
    va_end(arguments);
}

static bool is_printable(utf8proc_int32_t character) {
    switch (utf8proc_category(character)) {
    case UTF8PROC_CATEGORY_CC:
        return character == '\t';
    case UTF8PROC_CATEGORY_CF:
    case UTF8PROC_CATEGORY_CN:
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP:
        return false;
    default:
        return true;
    }
}

void text_append_printable(Text *text, const char *bytes, size_t length) {
    for (size_t at = 0; at < length;) {
        const utf8proc_uint8_t *next = (const utf8proc_uint8_t *)bytes + at;
        utf8proc_int32_t character = 0;
        utf8proc_ssize_t used = utf8proc_iterate(next, (utf8proc_ssize_t)(length - at), &character);
        if (used > 0 && is_printable(character))
            text_append(text, bytes + at, (size_t)used);
        else if (used > 1)
            text_format(text, "\\u{%04X}", (unsigned)character);
        else
            text_format(text, "\\x%02X", *next);
        at += used > 0 ? (size_t)used : 1;
    }
}

const char *text_string(Text *text) {
    array_reserve(text, text->count + 1);
    text->items[text->count] = '\0';
    return text->items;
}

char *text_take(Text *text) {
    text_string(text);
    char *string = text->items;
    *text = (Text){0};
    return string;
}

bool string_starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool string_ends_with(const char *string, const char *suffix) {
    size_t length = strlen(string);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(string + length - suffix_length, suffix) == 0;
}
