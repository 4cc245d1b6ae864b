#include "cells/formats.h"

#include "cells/expression.h"

// Past blanks, and past the comments of all three formats.
static const char *skip_comments(const char *at) {
    for (;;) {
        at += strspn(at, " \t\r\n\f");
        const char *closer = at[0] == '/' && at[1] == '*' ? strstr(at + 2, "*/") : NULL;
        if (closer)
            at = closer + 2;
        else if (at[0] == '#' || (at[0] == '/' && at[1] == '/'))
            at += strcspn(at, "\r\n");
        else
            return at;
    }
}

CellFormat cell_format_of(const Source *source) {
    const char *start = skip_comments(source->text);
    SourceText word = {start, strcspn(start, " \t\r\n(=")};
    const char *after = start + word.length + strspn(start + word.length, " \t\r\n");
    if (word_is(word, ".model") || word_is(word, ".inputs") || word_is(word, ".outputs") ||
        word_is(word, ".search"))
        return FORMAT_BLIF;
    if (*after == '(' && (word_is(word, "INPUT") || word_is(word, "OUTPUT")))
        return FORMAT_BENCH;
    if (*after == '=' && strcasestr(source->name, ".bench"))
        return FORMAT_BENCH;
    return *after == '(' && word_is(word, "library") ? FORMAT_LIBERTY : FORMAT_OTHER;
}
