// The part of the preprocessor that obeys `ifdef and translate_off.
#pragma once

#include "verilog/preprocessor.h"

static inline void preprocessor_report(Preprocessor *preprocessor, Location location, const char *message) {
    workspace_error(preprocessor->workspace, "syntax", location, "%s", message);
}

static inline bool preprocessor_is_reading(const Preprocessor *preprocessor) {
    return !preprocessor->is_inactive && !preprocessor->is_translate_off;
}

void conditional_ifdef(Preprocessor *preprocessor, const Token *directive);
void conditional_ifndef(Preprocessor *preprocessor, const Token *directive);
void conditional_elsif(Preprocessor *preprocessor, const Token *directive);
void conditional_else(Preprocessor *preprocessor, const Token *directive);
void conditional_endif(Preprocessor *preprocessor, const Token *directive);
void conditional_translate_off(Preprocessor *preprocessor, Location location);
// Says that the region which is being passed over has code in it.
void conditional_note_omitted(Preprocessor *preprocessor, bool is_logic);
// The macro's name that follows a directive.
Name conditional_read_name(Preprocessor *preprocessor, const Token *directive);
