#include "cli/help.h"

#include <inttypes.h>

#include "base/embedded.h"

enum { PAGE_WIDTH = 100, HELP_COLUMN = 30 };

static const char PURPOSE[] =
    "htscan tells whether third-party RTL or a netlist holds a hardware Trojan, where, why, and which inputs "
    "fire it. It works offline and needs no trusted copy of the design.";
static const char EXIT_STATUS[] =
    "0 clean or done, 1 Trojan suspected, 2 error, 3 incomplete: a part was not read.";

// Continues a line that has reached `column`, and indents those that follow.
static void append_wrapped(Text *text, const char *words, size_t column, size_t indent) {
    for (bool is_first = true; *words; is_first = false) {
        size_t length = strcspn(words, " \n");
        if (!is_first && words[-1] == '\n') {
            text_format(text, "\n\n%*s", (int)indent, "");
            column = indent;
        } else if (!is_first && column + 1 + length > PAGE_WIDTH) {
            text_format(text, "\n%*s", (int)indent, "");
            column = indent;
        } else if (!is_first) {
            text_add(text, " ");
            column++;
        }
        text_append(text, words, length);
        column += length;
        words += length + (words[length] != '\0');
    }
    text_add(text, "\n");
}

static void append_entry(Text *text, const char *term, const char *meaning) {
    if (strlen(term) + 4 > HELP_COLUMN)
        text_format(text, "  %s\n%*s", term, HELP_COLUMN, "");
    else
        text_format(text, "  %-*s", HELP_COLUMN - 2, term);
    append_wrapped(text, meaning, HELP_COLUMN, HELP_COLUMN);
}

// "-I DIR, +incdir+DIR" or "-o, --output FILE"
static const char *option_term(Arena *arena, const Option *option) {
    StringArray names = split_words(arena, option->names, ' ');
    const char *term = "";
    for (size_t i = 0; i < names.count; i++) {
        bool is_joined = names.items[i][0] == '+';
        bool has_value = option->value && (i + 1 == names.count || names.items[i + 1][0] == '+');
        term = arena_format(arena, "%s%s%s%s%s", term, i ? ", " : "", names.items[i],
                            has_value && !is_joined ? " " : "", has_value ? option->value : "");
    }
    return term;
}

static const char *option_meaning(Arena *arena, const Option *option) {
    if (option->kind == OPTION_CHOICE)
        return arena_format(arena, "%s (default %.*s)", option->help, (int)strcspn(option->value, "|"),
                            option->value);
    if (option->fallback)
        return arena_format(arena, "%s (default %s)", option->help, option->fallback);
    return arena_format(arena, "%s%s", option->help, option->kind == OPTION_LIST ? " (repeatable)" : "");
}

static const char *limit_meaning(Arena *arena, Limit limit) {
    return arena_format(arena, "%s (default %" PRIu64 ")", limit_info(limit)->meaning,
                        limit_info(limit)->default_value);
}

void help_of_program(Text *text, const Command *const *commands) {
    append_wrapped(text, PURPOSE, 0, 0);
    text_add(text, "\nUsage: htscan COMMAND [OPTION]... OPERAND...\n\nCommands:\n");
    for (; *commands; commands++)
        text_format(text, "  %-10s%s\n", (*commands)->name, (*commands)->summary);
    text_format(text,
                "\nExamples:\n"
                "  htscan scan ip/                                  # verdict and findings\n"
                "  htscan scan ip/ --format html -o report.html     # a report to pass on\n"
                "\nMore: htscan COMMAND --help; htscan help limits|man|completion|schema; htscan --version\n"
                "Exit status: %s\n",
                EXIT_STATUS);
}

void help_of_command(Text *text, const Command *command) {
    Arena arena = {0};
    OptionArray options = {0};
    command_gather_options(command, &options);
    text_format(text, "Usage: htscan %s [OPTION]... %s\n\n", command->name, command->operands);
    append_wrapped(text, command->description, 0, 0);
    text_add(text, "\nOptions:\n");
    for (size_t i = 0; i < options.count; i++) {
        if (options.items[i] == INPUT_OPTIONS)
            text_add(text, "\nReading the design:\n");
        else if (options.items[i] == RUN_OPTIONS)
            text_add(text, "\nCommon options:\n");
        append_entry(text, option_term(&arena, options.items[i]), option_meaning(&arena, options.items[i]));
    }
    text_add(text, "\nExamples:\n");
    StringArray examples = split_words(&arena, command->examples, '\n');
    for (size_t i = 0; i < examples.count; i++)
        text_format(text, "  %s\n", examples.items[i]);
    array_free(&options);
    arena_free(&arena);
}

void help_of_limits(Text *text) {
    Arena arena = {0};
    text_add(text, "An input that passes a limit is refused. Move one with --limit NAME=N.\n\n");
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
        append_entry(text, limit_info(limit)->name, limit_meaning(&arena, limit));
    arena_free(&arena);
}

// Each line of `lines` as a line of roff text, after `request`.
static void append_roff(Text *text, const char *request, const char *lines) {
    for (const char *at = lines; *at; at++) {
        if (at == lines || at[-1] == '\n')
            text_format(text, "%s\\&", request);
        if (*at == '-' || *at == '\\')
            text_add(text, "\\");
        text_append(text, at, 1);
    }
    text_add(text, "\n");
}

static void append_roff_options(Text *text, Arena *arena, const Option *option) {
    for (; option && option->names; option++) {
        append_roff(text, ".TP\n.B ", option_term(arena, option));
        append_roff(text, "", option_meaning(arena, option));
    }
}

void help_manual_page(Text *text, const Command *const *commands) {
    Arena arena = {0};
    text_format(
        text,
        ".TH HTSCAN 1 \"\" \"htscan %s\"\n.SH NAME\nhtscan \\- find hardware Trojans in RTL and netlists\n"
        ".SH SYNOPSIS\n.B htscan\nCOMMAND [OPTION]... OPERAND...\n.SH DESCRIPTION\n%s\n.SH COMMANDS\n",
        PROGRAM_VERSION, PURPOSE);
    for (; *commands; commands++) {
        text_format(text, ".SS \"%s %s\"\n", (*commands)->name, (*commands)->operands);
        append_roff(text, ".PP\n", (*commands)->description);
        append_roff_options(text, &arena, (*commands)->library_options);
        append_roff_options(text, &arena, (*commands)->options);
        append_roff(text, ".PP\n.EX\n", "Examples:");
        append_roff(text, "  ", (*commands)->examples);
        text_add(text, ".EE\n");
    }
    text_add(text, ".SH READING A DESIGN\n");
    append_roff_options(text, &arena, INPUT_OPTIONS);
    text_add(text, ".SH COMMON OPTIONS\n");
    append_roff_options(text, &arena, RUN_OPTIONS);
    append_roff_options(text, &arena, OUTPUT_OPTIONS);
    text_add(text, ".SH LIMITS\n");
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++) {
        append_roff(text, ".TP\n.B ", limit_info(limit)->name);
        append_roff(text, "", limit_meaning(&arena, limit));
    }
    text_format(text, ".SH EXIT STATUS\n%s\n", EXIT_STATUS);
    arena_free(&arena);
}

static void append_completions(Text *text, Arena *arena, const Command *command) {
    OptionArray options = {0};
    Text all_names = {0};
    command_gather_options(command, &options);
    for (size_t i = 0; i < options.count; i++) {
        const Option *option = options.items[i];
        text_format(&all_names, " %s", option->names);
        if (option->kind != OPTION_CHOICE)
            continue;
        StringArray choices = split_words(arena, option->value, '|');
        text_format(text, "    %s:%s:*) words='", command->name, option->names);
        for (size_t j = 0; j < choices.count; j++)
            text_format(text, " %s", choices.items[j]);
        text_add(text, "' ;;\n");
    }
    text_format(text, "    %s:*:[-+]*) words='%s' ;;\n", command->name, text_string(&all_names));
    array_free(&all_names);
    array_free(&options);
}

void help_completion(Text *text, const Command *const *commands) {
    Arena arena = {0};
    text_add(text, "_htscan() {\n    local words=''\n    case \"${COMP_WORDS[1]}:$3:$2\" in\n");
    text_add(text, "    *:\"$1\":* | help:help:*) words='help");
    for (const Command *const *command = commands; *command; command++)
        text_format(text, " %s", (*command)->name);
    text_add(text, "' ;;\n");
    for (; *commands; commands++)
        append_completions(text, &arena, *commands);
    text_add(text, "    esac\n    COMPREPLY=($(compgen -W \"$words\" -- \"$2\"))\n}\n"
                   "complete -o default -F _htscan htscan\n");
    arena_free(&arena);
}
