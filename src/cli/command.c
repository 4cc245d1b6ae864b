#include "cli/command.h"

#include <errno.h>

#include "cli/help.h"
#include "cli/output.h"

const Option COMMON_OPTIONS[] = {
    CHOICE_OPTION("--format", "text|json", "form of the result"),
    TEXT_OPTION("-o --output", "FILE", "write the result here, whole or not at all"),
    INTEGER_OPTION("--seed", "N", "1", 0, 0x1p64, "seed of all random choices"),
    INTEGER_OPTION("-j --jobs", "N", NULL, 0, 1024, "threads to use; every core if not given"),
    LIST_OPTION("--limit", "NAME=N", "move a limit on the input; `htscan help limits` lists them"),
    CHOICE_OPTION("--color", "auto|always|never", "auto uses colour on a terminal, unless NO_COLOR is set"),
    FLAG_OPTION("-q --quiet", "show no progress and no warnings"),
    FLAG_OPTION("-h --help", "show this help"),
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
    read_limits(arguments, &limits); // command_run() has checked them
    return limits;
}

static bool is_replaced(const Option *option, const OptionArray *earlier) {
    const char *last_name = strrchr(option->names, ' ');
    for (size_t i = 0; i < earlier->count; i++)
        if (option_has_name(earlier->items[i], last_name ? last_name + 1 : option->names))
            return true;
    return false;
}

void command_gather_options(const Command *command, OptionArray *options) {
    const Option *tables[] = {command->options, command->reads_design ? INPUT_OPTIONS : NULL, COMMON_OPTIONS};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const Option *option = tables[i]; option && option->names; option++)
            if (!is_replaced(option, options))
                array_push(options, option);
}

static const char *check(const Command *command, Arguments *arguments) {
    bool has_list = command->reads_design && (option_given(arguments, "-f") || option_given(arguments, "-F"));
    if (!arguments->operands.count && !has_list && command->operands[0] != '[')
        return arena_format(&arguments->arena, "%s needs %s", command->name, command->operands);
    Limits limits = {0};
    return read_limits(arguments, &limits);
}

Status command_run(const Command *command, char *const *words, size_t count) {
    Arguments arguments = {0};
    command_gather_options(command, &arguments.known);
    const char *problem = arguments_parse(&arguments, words, count);
    Status status = STATUS_ERROR;
    if (option_given(&arguments, "--help")) {
        Text help = {0};
        help_of_command(&help, command);
        status = output_standard(&help);
    } else if (problem || (problem = check(command, &arguments))) {
        fail("%s", problem);
        say("Try `htscan %s --help`.", command->name);
    } else {
        status = command->run(&arguments);
    }
    arguments_free(&arguments);
    return status;
}
