#include "api/settings.h"

#include <errno.h>

const Option RUN_OPTIONS[] = {
    INTEGER_OPTION("--seed", "N", "1", 0, 0x1p64, "seed of all random choices"),
    INTEGER_OPTION("-j --jobs", "N", NULL, 0, 1024, "threads to use; every core if not given"),
    LIST_OPTION("--limit", "NAME=N", "move a limit on the input; `htscan help limits` lists them"),
    END_OF_OPTIONS,
};

unsigned common_jobs(Arguments *arguments) {
    return (unsigned)option_integer(arguments, "--jobs");
}

uint64_t common_seed(Arguments *arguments) {
    return option_integer(arguments, "--seed");
}

// NAME=N. Returns NULL or what is wrong.
static const char *set_limit(Limits *limits, const char *setting, Arena *arena) {
    size_t length = strcspn(setting, "=");
    const char *name = arena_string(arena, setting, length);
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++) {
        if (strcmp(limit_info(limit)->name, name) != 0)
            continue;
        const char *digits = setting[length] ? setting + length + 1 : "";
        errno = 0;
        limits->values[limit] = strtoull(digits, NULL, 10);
        if (errno || !limits->values[limit] || digits[strspn(digits, "0123456789")])
            return arena_format(arena, "--limit takes %s=N with a whole number above 0, not '%s'", name,
                                setting);
        return NULL;
    }
    return arena_format(arena, "there is no limit '%s'; `htscan help limits` lists them", name);
}

static const char *read_limits(Arguments *arguments, Limits *limits) {
    StringArray settings = option_list(arguments, "--limit");
    const char *problem = NULL;
    for (size_t i = 0; i < settings.count && !problem; i++)
        problem = set_limit(limits, settings.items[i], &arguments->arena);
    return problem;
}

Limits common_limits(Arguments *arguments) {
    Limits limits = {0};
    read_limits(arguments, &limits); // common_check() has passed them
    return limits;
}

const char *common_check(Arguments *arguments) {
    return read_limits(arguments, &(Limits){0});
}

// The first spelling of each is one that load_options_take() knows.
const Option INPUT_OPTIONS[] = {
    TEXT_OPTION("--top", "MODULE", "the top module; found by itself if not given"),
    LIST_OPTION("-f", "FILE", "a file list, with paths from the current folder"),
    LIST_OPTION("-F", "FILE", "a file list, with paths from its own folder"),
    LIST_OPTION("-I +incdir+", "DIR", "a folder to search for `include files"),
    LIST_OPTION("-D +define+", "NAME[=VALUE]", "define a macro"),
    LIST_OPTION("-y", "DIR", "a folder to search for missing modules"),
    LIST_OPTION("-v", "FILE", "a file to search for missing modules"),
    LIST_OPTION("+libext+", "EXT", "a file name ending for -y"),
    LIST_OPTION("-G", "NAME=VALUE", "set a parameter of the top"),
    LIST_OPTION("--liberty", "FILE", "a Liberty file with the netlist's cells"),
    LIST_OPTION("--blackbox", "MODULE", "a module that you vouch for, which is then not read"),
    LIST_OPTION("--allow-read", "DIR", "a further folder that the input may pull files from"),
    END_OF_OPTIONS,
};

static bool is_input_option(const Option *option) {
    for (const Option *input = INPUT_OPTIONS; input->names; input++)
        if (option == input)
            return true;
    return false;
}

LoadOptions input_load_options(Arguments *arguments) {
    Arena *arena = &arguments->arena;
    LoadOptions options = {.limits = common_limits(arguments)};
    array_append(&options.inputs, arguments->operands.items, arguments->operands.count);
    for (size_t i = 0; i < arguments->given.count; i++) {
        Argument given = arguments->given.items[i];
        if (!is_input_option(given.option))
            continue;
        StringArray words = {0};
        argument_append_words(&words, arena, given);
        load_options_take(&options, arena, words.items, words.count);
        array_free(&words);
    }
    return options;
}

bool input_is_given(const Arguments *arguments) {
    return arguments->operands.count || option_given(arguments, "-f") || option_given(arguments, "-F");
}
