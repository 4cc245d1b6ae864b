// Options as data. One line of a table gives the parser, --help, the manual page and completion all they
// need.
#pragma once

#include "base/arena.h"
#include "base/text.h"

typedef enum { OPTION_FLAG, OPTION_TEXT, OPTION_LIST, OPTION_CHOICE, OPTION_INTEGER, OPTION_REAL } OptionKind;

typedef struct {
    OptionKind kind;
    const char *names;    // spellings, parted by spaces: "-o --output". One like "+incdir+" joins its values.
    const char *value;    // how help calls the value: "N", "FILE", "DIR", or the choices, "text|json"
    const char *fallback; // the default as a user would type it, or NULL
    double low, high;
    const char *help;
} Option;

// The first choice is the default. Only a list may be given more than once.
// clang-format off
#define FLAG_OPTION(names, help) {OPTION_FLAG, names, NULL, NULL, 0, 0, help}
#define TEXT_OPTION(names, value, help) {OPTION_TEXT, names, value, NULL, 0, 0, help}
#define LIST_OPTION(names, value, help) {OPTION_LIST, names, value, NULL, 0, 0, help}
#define CHOICE_OPTION(names, choices, help) {OPTION_CHOICE, names, choices, NULL, 0, 0, help}
#define INTEGER_OPTION(names, value, fallback, low, high, help) {OPTION_INTEGER, names, value, fallback, low, high, help}
#define REAL_OPTION(names, value, fallback, low, high, help) {OPTION_REAL, names, value, fallback, low, high, help}
#define END_OF_OPTIONS {OPTION_FLAG, NULL, NULL, NULL, 0, 0, NULL}
// clang-format on

typedef ARRAY(const Option *) OptionArray;

// Adds those of the table, which may be NULL, whose names are not taken yet.
void options_add(OptionArray *options, const Option *table);

typedef struct {
    const Option *option; // NULL for an operand
    const char *value;
} Argument;

// A parsed command line.
typedef struct {
    Arena arena;
    OptionArray known;
    ARRAY(Argument) given; // options and operands, in order
    StringArray operands;
} Arguments;

// Fills `given` and `operands` from `known`. Returns NULL, or what is wrong with the words.
const char *arguments_parse(Arguments *arguments, char *const *words, size_t count);
void arguments_free(Arguments *arguments);

// These take any spelling of a known option. Without a value or a default they give NULL or 0.
bool option_given(const Arguments *arguments, const char *name);
const char *option_text(Arguments *arguments, const char *name);
bool option_is(Arguments *arguments, const char *name, const char *value);
unsigned option_choice(Arguments *arguments, const char *name); // its position among the choices
uint64_t option_integer(Arguments *arguments, const char *name);
double option_real(Arguments *arguments, const char *name);
// Lives in the arena: do not free it or add to it.
StringArray option_list(Arguments *arguments, const char *name);

// Takes the value as given if the option accepts it.
void option_suggest(Arguments *arguments, const char *name, const char *value);

// Appends the argument as it could be typed, by its option's first spelling.
void argument_append_words(StringArray *words, Arena *arena, Argument argument);

bool option_has_name(const Option *option, const char *name);
// The parts of `text` between separators, in the arena like option_list().
StringArray split_words(Arena *arena, const char *text, char separator);
// The candidate that `word` is most likely a mistyping of, or NULL.
const char *nearest_word(const char *word, const StringArray *candidates);
