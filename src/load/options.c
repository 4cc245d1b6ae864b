// The input options that simulators and synthesis tools have made customary.
#include "load/design.h"

typedef struct {
    const char *spelling;
    size_t list; // its offset in LoadOptions
} ListOption;

static const ListOption LIST_OPTIONS[] = {
    {"-f", offsetof(LoadOptions, file_lists)},
    {"-F", offsetof(LoadOptions, local_file_lists)},
    {"-I", offsetof(LoadOptions, include_folders)},
    {"+incdir+", offsetof(LoadOptions, include_folders)},
    {"-incdir", offsetof(LoadOptions, include_folders)},
    {"-D", offsetof(LoadOptions, defines)},
    {"+define+", offsetof(LoadOptions, defines)},
    {"-define", offsetof(LoadOptions, defines)},
    {"-y", offsetof(LoadOptions, library_folders)},
    {"-v", offsetof(LoadOptions, library_files)},
    {"+libext+", offsetof(LoadOptions, library_extensions)},
    {"-G", offsetof(LoadOptions, parameters)},
    {"--liberty", offsetof(LoadOptions, liberty_files)},
    {"--blackbox", offsetof(LoadOptions, blackboxes)},
    {"--allow-read", offsetof(LoadOptions, allowed_folders)},
};

static StringArray *list_of(LoadOptions *options, const ListOption *option) {
    return (StringArray *)((char *)options + option->list);
}

// A `+` in the value of a macro, as in +define+N=2+1, cannot be told from a separator; tools split there too.
static void take_plus_values(StringArray *list, Arena *arena, const char *values) {
    while (*values) {
        size_t length = strcspn(values, "+");
        if (length)
            array_push(list, arena_string(arena, values, length));
        values += length + (values[length] == '+');
    }
}

size_t load_options_take(LoadOptions *options, Arena *arena, const char *const *words, size_t count) {
    const char *word = words[0];
    if (word[0] != '-' && word[0] != '+') {
        array_push(&options->inputs, word);
        return 1;
    }
    if (count > 1 &&
        (strcmp(word, "--top") == 0 || strcmp(word, "-top") == 0 || strcmp(word, "--top-module") == 0)) {
        options->top = words[1];
        return 2;
    }
    for (const ListOption *option = LIST_OPTIONS; option < LIST_OPTIONS + COUNT_OF(LIST_OPTIONS); option++) {
        if (!string_starts_with(word, option->spelling))
            continue;
        const char *rest = word + strlen(option->spelling);
        if (word[0] == '+') {
            take_plus_values(list_of(options, option), arena, rest);
            return 1;
        }
        if (*rest ? strchr("IDG", word[1]) != NULL : count > 1) {
            array_push(list_of(options, option), *rest ? rest : words[1]);
            return *rest ? 1 : 2;
        }
    }
    return 0;
}

void load_options_add(LoadOptions *options, const LoadOptions *more) {
    array_append(&options->inputs, more->inputs.items, more->inputs.count);
    for (size_t i = 0; i < COUNT_OF(LIST_OPTIONS); i++) {
        const StringArray *added = list_of((LoadOptions *)more, &LIST_OPTIONS[i]);
        if (!i || LIST_OPTIONS[i].list != LIST_OPTIONS[i - 1].list)
            array_append(list_of(options, &LIST_OPTIONS[i]), added->items, added->count);
    }
    options->top = options->top ? options->top : more->top;
}

void load_options_free(LoadOptions *options) {
    array_free(&options->inputs);
    for (size_t i = 0; i < COUNT_OF(LIST_OPTIONS); i++)
        array_free(list_of(options, &LIST_OPTIONS[i]));
}
