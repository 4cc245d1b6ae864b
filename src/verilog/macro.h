// Text macros: their definitions, and the text that a call stands for.
#pragma once

#include "verilog/lexer.h"

typedef struct {
    Name name;
    SourceText fallback; // its bytes are NULL if there is no default
} MacroParameter;

typedef struct {
    Name name;
    Location location;
    SourceText body; // without comments or line continuations
    bool takes_arguments;
    uint32_t parameter_count;
    const MacroParameter *parameters;
    uint32_t previous; // the definition that this one hides
    bool is_undefined; // the record of an `undef
} Macro;

// Definitions are only ever added, so that those of a file can be taken back. A zeroed Macros is empty.
typedef struct {
    Arena arena;
    ARRAY(Macro) history;
    Map current; // Name -> index in `history`
} Macros;

// The arguments of a call, one after another and each followed by NUL.
typedef struct {
    Text text;
    IndexArray ends;
} MacroArguments;

// NULL if it is not defined. The pointer lasts until the next definition.
const Macro *macros_find(const Macros *macros, Name name);
void macros_define(Macros *macros, Macro macro);
void macros_undefine(Macros *macros, Name name);
// Takes back all but the first `count` entries of the history.
void macros_rewind(Macros *macros, size_t count);
void macros_free(Macros *macros);

// Reads what follows `define, to the end of its line. False if it is malformed.
bool macro_read_definition(Macros *macros, Names *names, Cursor *cursor, Macro *macro);
// Reads from the opening parenthesis to the closing one. False if the text ends first.
bool macro_read_arguments(Cursor *cursor, MacroArguments *arguments);
bool macro_accepts(const Macro *macro, const MacroArguments *arguments);
// Appends the body with its parameters replaced, but stops soon after `limit` bytes.
void macro_substitute(const Macros *macros, const Names *names, const Macro *macro,
                      const MacroArguments *arguments, size_t limit, Text *expansion);
