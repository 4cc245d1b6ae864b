// The preprocessor's stack of texts: included files, and macro calls in the course of being read.
#pragma once

#include "verilog/preprocessor.h"

static inline Cursor *expansion_cursor(Preprocessor *preprocessor) {
    return &array_last(&preprocessor->frames).cursor;
}

// Reads the arguments, if any, and makes the macro's text the next to be read.
void expansion_call_macro(Preprocessor *preprocessor, const Token *token);
// Reads the file's name, and makes the file the next to be read.
void expansion_include(Preprocessor *preprocessor, const Token *directive);
// Turns the token `" and all up to its partner into a string.
void expansion_stringify(Preprocessor *preprocessor, Token *token);
