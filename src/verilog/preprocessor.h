// Turns a file into the tokens that synthesis would see, and notes the code that it leaves out.
#pragma once

#include "verilog/macro.h"

// Past this many errors a file is taken not to be Verilog, and reading stops.
enum { MOST_ERRORS = 50 };

// Makes every `ifdef of a macro go one way, whatever is defined. With NO_NAME for the macro and
// `is_defined`, translate_off regions are read.
typedef struct {
    Name macro;
    bool is_defined;
} MacroSetting;

// An `ifdef branch or translate_off region with code in it, which was left out.
typedef struct {
    uint64_t key; // the same in each build of a design
    Location location;
    MacroSetting settings[2]; // that would take it in
    uint32_t setting_count;
    bool needs_edit;  // no option can do that: it undoes a `define, or contradicts an outer `ifdef
    bool holds_logic; // and not just words and values, as the branches that set or check a configuration do
} Omission;

// The file of an `include, or NULL after saying why not.
typedef const Source *IncludeOpener(void *context, const char *name, Span directive);

typedef struct {
    Cursor cursor;
    uint32_t include_depth, macro_depth;
    uint32_t directives; // met so far
} Frame;

typedef struct {
    Location location;
    Name macro;          // of its first test
    uint32_t definition; // that the macro had then
    bool is_edited;      // it, or one around it, goes against a `define of the sources
    bool is_outer_active, is_taken, has_else;
    MacroSetting against_taken; // what would pass over the branch that was taken
} Conditional;

// Zeroed, but for the first group of fields and `lexer.names`. Macros carry over from file to file.
typedef struct {
    Workspace *workspace;
    IncludeOpener *open_include;
    void *include_context;
    Map settings; // Name -> is_defined. With any, a macro that nothing defines is guessed and no error.

    ARRAY(Omission) omissions;
    WordArray read_regions;  // the keys of the branches and regions that were taken in
    Map defined_when_tested; // of the macros that a conditional found defined
    uint64_t expansion_bytes, file_bytes;
    bool is_stopped; // by a limit, or by too many errors

    Macros macros;
    Macros inactive_macros;  // what branches that were passed over define: the best guess for a missing macro
    size_t first_live_macro; // in the history; `undefineall has dealt with those before it

    ARRAY(Frame) frames;
    ARRAY(Conditional) conditionals;
    bool is_inactive, is_translate_off;
    Omission omission, translate_off; // the regions being passed over
    uint8_t previous_kind;            // of the last token that was passed on
    ARRAY(bool) outer_dialects;       // for `end_keywords
    Map included_texts;
    MacroArguments arguments;
    Text expansion;
    Lexer lexer;
} Preprocessor;

// As -D does: NAME or NAME=VALUE. False if it is malformed.
bool preprocessor_define(Preprocessor *preprocessor, const char *definition);
void preprocessor_start(Preprocessor *preprocessor, const Source *file);
// Appends one token or more. The last of a file is TOKEN_END, which then repeats.
void preprocessor_read(Preprocessor *preprocessor, TokenArray *tokens);
void preprocessor_free(Preprocessor *preprocessor);
