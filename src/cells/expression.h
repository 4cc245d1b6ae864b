// Boolean expressions as Liberty writes them. From the tightest: ! and a trailing ', then ^, then & * or a
// blank, then + |. The built-in table adds calls such as @mux(S, A, B).
#pragma once

#include <strings.h>

#include "base/source.h"
#include "cells/cell.h"

// What a callback returns for a word that it does not know.
#define NO_STEP UINT32_MAX

enum { EXPRESSION_DEPTH_LIMIT = 200, EXPRESSION_ARGUMENT_LIMIT = 8 };

typedef struct {
    Cell *cell;
    StepId (*word)(void *context, SourceText word);
    // NULL if there are no calls. Arguments that were left out are STEP_ZERO.
    StepId (*call)(void *context, SourceText function, StepId *arguments, size_t count);
    void *context;
} ExpressionScope;

// NO_STEP for a malformed expression or an unknown word.
StepId expression_parse(const ExpressionScope *scope, SourceText text);

// Both ignore case.
static inline bool words_match(SourceText a, SourceText b) {
    return a.length == b.length && strncasecmp(a.bytes, b.bytes, a.length) == 0;
}

static inline bool word_is(SourceText word, const char *text) {
    return words_match(word, (SourceText){text, strlen(text)});
}

// Cuts the next word off `rest`, passing over separators. Empty at the end.
SourceText word_take(SourceText *rest, const char *separators);
