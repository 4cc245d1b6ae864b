#include "api/options.h"

#include <assert.h>
#include <errno.h>
#include <string.h>

enum { LONGEST_SUGGESTION = 40 };

static StringArray moved_to_arena(Arena *arena, StringArray *words) {
    StringArray copy = {arena_copy(arena, words->items, words->count, sizeof(char *)), words->count, 0};
    array_free(words);
    return copy;
}

StringArray split_words(Arena *arena, const char *text, char separator) {
    StringArray words = {0};
    while (*text) {
        const char *end = strchrnul(text, separator);
        if (end > text)
            array_push(&words, arena_string(arena, text, (size_t)(end - text)));
        text = *end ? end + 1 : end;
    }
    return moved_to_arena(arena, &words);
}

// Insertions, deletions, replacements and swaps of neighbours.
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t cost[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1] = {0};
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            size_t best = i + j;
            if (i && j) {
                best = MIN_OF(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = MIN_OF(best, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN_OF(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    return cost[a_length][b_length];
}

const char *nearest_word(const char *word, const StringArray *candidates) {
    word += strspn(word, "-");
    size_t length = strlen(word);
    size_t least = length / 3 + 1;
    const char *nearest = NULL;
    for (size_t i = 0; i < candidates->count && length <= LONGEST_SUGGESTION; i++) {
        const char *bare = candidates->items[i] + strspn(candidates->items[i], "-");
        size_t distance = edit_distance(word, length, bare, strnlen(bare, LONGEST_SUGGESTION));
        if (length > 2 && string_starts_with(bare, word))
            distance = MIN_OF(distance, 1);
        if (distance < least) {
            least = distance;
            nearest = candidates->items[i];
        }
    }
    return nearest;
}

// The position of `word` among the parts of `list`, or -1.
static int position_in(const char *list, char separator, const char *word) {
    size_t length = strlen(word);
    for (int position = 0;; position++) {
        const char *end = strchrnul(list, separator);
        if ((size_t)(end - list) == length && memcmp(list, word, length) == 0)
            return position;
        if (!*end)
            return -1;
        list = end + 1;
    }
}

bool option_has_name(const Option *option, const char *name) {
    return position_in(option->names, ' ', name) >= 0;
}

void options_add(OptionArray *options, const Option *table) {
    for (const Option *option = table; option && option->names; option++) {
        const char *last_name = strrchr(option->names, ' ');
        bool is_taken = false;
        for (size_t i = 0; i < options->count; i++)
            is_taken |= option_has_name(options->items[i], last_name ? last_name + 1 : option->names);
        if (!is_taken)
            array_push(options, option);
    }
}

static const Option *find_option(const Arguments *arguments, const char *name) {
    for (size_t i = 0; i < arguments->known.count; i++)
        if (option_has_name(arguments->known.items[i], name))
            return arguments->known.items[i];
    return NULL;
}

static const char *given_value(const Arguments *arguments, const Option *option) {
    for (size_t i = 0; i < arguments->given.count; i++)
        if (arguments->given.items[i].option == option)
            return arguments->given.items[i].value;
    return NULL;
}

static bool is_number_in_range(const Option *option, const char *value) {
    char *end = NULL;
    errno = 0;
    double number = option->kind == OPTION_REAL ? strtod(value, &end) : (double)strtoull(value, &end, 10);
    bool wrapped = option->kind == OPTION_INTEGER && strchr(value, '-');
    return end != value && !*end && !errno && !wrapped && number >= option->low && number <= option->high;
}

static const char *add_value(Arguments *arguments, const Option *option, const char *name,
                             const char *value) {
    Arena *arena = &arguments->arena;
    const char *earlier = given_value(arguments, option);
    if (option->kind != OPTION_LIST && earlier && strcmp(earlier, value) != 0)
        return arena_format(arena, "%s is given twice, as '%s' and as '%s'", name, earlier, value);
    if (option->kind != OPTION_FLAG && !*value)
        return arena_format(arena, "%s needs a value: %s", name, option->value);
    if (option->kind == OPTION_CHOICE && position_in(option->value, '|', value) < 0)
        return arena_format(arena, "%s takes %s, not '%s'", name, option->value, value);
    if ((option->kind == OPTION_INTEGER || option->kind == OPTION_REAL) && !is_number_in_range(option, value))
        return arena_format(arena, "%s takes a %snumber from %.15g to %.15g, not '%s'", name,
                            option->kind == OPTION_INTEGER ? "whole " : "", option->low, option->high, value);
    array_push(&arguments->given, {option, value});
    return NULL;
}

static const char *unknown_option(Arguments *arguments, const char *name) {
    StringArray spellings = {0};
    for (size_t i = 0; i < arguments->known.count; i++) {
        StringArray names = split_words(&arguments->arena, arguments->known.items[i]->names, ' ');
        array_append(&spellings, names.items, names.count);
    }
    const char *nearest = nearest_word(name, &spellings);
    array_free(&spellings);
    return nearest ? arena_format(&arguments->arena, "unknown option '%s'; did you mean '%s'?", name, nearest)
                   : arena_format(&arguments->arena, "unknown option '%s'", name);
}

// +incdir+first+second
static const char *parse_plus_option(Arguments *arguments, const char *word) {
    size_t length = strcspn(word + 1, "+") + 1;
    length += word[length] == '+';
    const char *name = arena_string(&arguments->arena, word, length);
    const Option *option = find_option(arguments, name);
    if (!option)
        return unknown_option(arguments, name);
    StringArray values = split_words(&arguments->arena, word + length, '+');
    const char *problem = values.count ? NULL : add_value(arguments, option, name, "");
    for (size_t i = 0; i < values.count && !problem; i++)
        problem = add_value(arguments, option, name, values.items[i]);
    return problem;
}

// --name value, --name=value, -N value or -Nvalue. Moves `*at` past a separate value.
static const char *parse_dash_option(Arguments *arguments, char *const *words, size_t count, size_t *at) {
    const char *word = words[*at];
    size_t length = strcspn(word, "=");
    const char *name = arena_string(&arguments->arena, word, length);
    const char *value = word[length] ? word + length + 1 : NULL;
    const Option *option = find_option(arguments, name);
    // "-format" is a mistyped --format, not the file list "ormat".
    if (!option && word[1] != '-' && !find_option(arguments, arena_format(&arguments->arena, "-%s", name))) {
        const char *letter = arena_string(&arguments->arena, word, 2);
        option = find_option(arguments, letter);
        name = option ? letter : name;
        value = word + 2;
    }
    if (!option)
        return unknown_option(arguments, name);
    if (option->kind == OPTION_FLAG && value)
        return arena_format(&arguments->arena, "%s takes no value", name);
    if (option->kind != OPTION_FLAG && !value && *at + 1 < count && !string_starts_with(words[*at + 1], "--"))
        value = words[++*at];
    return add_value(arguments, option, name, value ? value : "");
}

const char *arguments_parse(Arguments *arguments, char *const *words, size_t count) {
    bool only_operands = false;
    const char *problem = NULL;
    for (size_t at = 0; at < count && !problem; at++) {
        const char *word = words[at];
        if (only_operands || (word[0] != '-' && word[0] != '+') || !word[1]) {
            array_push(&arguments->given, {NULL, word});
            array_push(&arguments->operands, word);
        } else if (strcmp(word, "--") == 0) {
            only_operands = true;
        } else if (word[0] == '+') {
            problem = parse_plus_option(arguments, word);
        } else {
            problem = parse_dash_option(arguments, words, count, &at);
        }
    }
    return problem;
}

void arguments_free(Arguments *arguments) {
    arena_free(&arguments->arena);
    array_free(&arguments->known);
    array_free(&arguments->given);
    array_free(&arguments->operands);
}

static const Option *known_option(const Arguments *arguments, const char *name) {
    const Option *option = find_option(arguments, name);
    assert(option && "the command asked for an option that is not in its table");
    return option;
}

void option_suggest(Arguments *arguments, const char *name, const char *value) {
    add_value(arguments, known_option(arguments, name), name, value);
}

bool option_given(const Arguments *arguments, const char *name) {
    return given_value(arguments, known_option(arguments, name)) != NULL;
}

const char *option_text(Arguments *arguments, const char *name) {
    const Option *option = known_option(arguments, name);
    const char *value = given_value(arguments, option);
    if (!value && option->kind == OPTION_CHOICE)
        return arena_string(&arguments->arena, option->value, strcspn(option->value, "|"));
    return value ? value : option->fallback;
}

bool option_is(Arguments *arguments, const char *name, const char *value) {
    const char *text = option_text(arguments, name);
    return text && strcmp(text, value) == 0;
}

unsigned option_choice(Arguments *arguments, const char *name) {
    const Option *option = known_option(arguments, name);
    const char *value = given_value(arguments, option);
    return value ? (unsigned)position_in(option->value, '|', value) : 0;
}

uint64_t option_integer(Arguments *arguments, const char *name) {
    const char *text = option_text(arguments, name);
    return text ? strtoull(text, NULL, 10) : 0;
}

double option_real(Arguments *arguments, const char *name) {
    const char *text = option_text(arguments, name);
    return text ? strtod(text, NULL) : 0;
}

StringArray option_list(Arguments *arguments, const char *name) {
    const Option *option = known_option(arguments, name);
    StringArray values = {0};
    for (size_t i = 0; i < arguments->given.count; i++)
        if (arguments->given.items[i].option == option)
            array_push(&values, arguments->given.items[i].value);
    return moved_to_arena(&arguments->arena, &values);
}

void argument_append_words(StringArray *words, Arena *arena, Argument argument) {
    const char *name = argument.option ? split_words(arena, argument.option->names, ' ').items[0] : NULL;
    if (name && name[0] == '+') {
        array_push(words, arena_format(arena, "%s%s", name, argument.value));
        return;
    }
    if (name)
        array_push(words, name);
    if (!name || argument.option->kind != OPTION_FLAG)
        array_push(words, argument.value);
}
