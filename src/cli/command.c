#include "cli/command.h"

#include "cli/help.h"
#include "cli/output.h"

const Option OUTPUT_OPTIONS[] = {
    CHOICE_OPTION("--format", "text|json", "form of the result"),
    TEXT_OPTION("-o --output", "FILE",
                "write the result here, whole or not at all; an ending such as .json picks the format"),
    CHOICE_OPTION("--color", "auto|always|never", "auto uses colour on a terminal, unless NO_COLOR is set"),
    FLAG_OPTION("-q --quiet", "show no progress and no warnings"),
    FLAG_OPTION("-h --help", "show this help"),
    END_OF_OPTIONS,
};

void command_gather_options(const Command *command, OptionArray *options) {
    options_add(options, command->library_options);
    options_add(options, command->options);
    options_add(options, command->reads_design ? INPUT_OPTIONS : NULL);
    options_add(options, RUN_OPTIONS);
    options_add(options, OUTPUT_OPTIONS);
}

// `-o report.html` means HTML, unless --format says otherwise.
static void take_format_from_output(Arguments *arguments) {
    const char *path = option_text(arguments, "--output");
    const char *dot = path ? strrchr(path, '.') : NULL;
    if (dot && !option_given(arguments, "--format"))
        option_suggest(arguments, "--format", dot + 1);
}

static const char *check(const Command *command, Arguments *arguments) {
    bool has_operands = command->reads_design ? input_is_given(arguments) : arguments->operands.count > 0;
    if (!has_operands && !(command->listing_option && option_given(arguments, command->listing_option)))
        return arena_format(&arguments->arena, "%s needs %s", command->name, command->operands);
    for (size_t i = 0; i < arguments->given.count; i++) {
        Argument given = arguments->given.items[i];
        bool may_be_output = given.option && (option_has_name(given.option, "--output") ||
                                              option_has_name(given.option, "--resume"));
        if (!may_be_output && output_replaces(arguments, given.value))
            return arena_format(&arguments->arena, OUTPUT_IS_INPUT, given.value);
    }
    return common_check(arguments);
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
        take_format_from_output(&arguments);
        status = command->run(&arguments);
    }
    arguments_free(&arguments);
    return status;
}
