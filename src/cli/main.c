// The program: picks the command and hands over to it.
#include <signal.h>
#include <stdio.h>

#include "base/embedded.h"
#include "cli/help.h"
#include "cli/output.h"

extern const Command SCAN_COMMAND, STATS_COMMAND, SIM_COMMAND, PATHS_COMMAND, FEATURES_COMMAND, TRAIN_COMMAND,
    EVAL_COMMAND, INJECT_COMMAND, MUTATE_COMMAND;

static const Command *const COMMANDS[] = {
    &SCAN_COMMAND,  &STATS_COMMAND, &SIM_COMMAND,    &PATHS_COMMAND,  &FEATURES_COMMAND,
    &TRAIN_COMMAND, &EVAL_COMMAND,  &INJECT_COMMAND, &MUTATE_COMMAND, NULL};

typedef struct {
    char **words; // after the program's name
    size_t count;
    Status status;
} Invocation;

// NULL after saying that there is none.
static const Command *find_command(const char *name) {
    const char *names[COUNT_OF(COMMANDS)] = {0};
    StringArray known = {names, 0, 0};
    for (const Command *const *command = COMMANDS; *command; command++) {
        if (strcmp((*command)->name, name) == 0)
            return *command;
        names[known.count++] = (*command)->name;
    }
    const char *nearest = nearest_word(name, &known);
    if (nearest)
        fail("unknown command '%s'; did you mean '%s'?", name, nearest);
    else
        fail("unknown command '%s'; to scan a design, run `htscan scan INPUT...`", name);
    say("Try `htscan --help`.");
    return NULL;
}

static Status show_help(const char *topic) {
    Text text = {0};
    if (!topic) {
        help_of_program(&text, COMMANDS);
    } else if (strcmp(topic, "limits") == 0) {
        help_of_limits(&text);
    } else if (strcmp(topic, "man") == 0) {
        help_manual_page(&text, COMMANDS);
    } else if (strcmp(topic, "completion") == 0) {
        help_completion(&text, COMMANDS);
    } else if (strcmp(topic, "schema") == 0) {
        EmbeddedFile schema = embedded_file("src/report/scan.schema.json");
        text_append(&text, schema.bytes, schema.length);
    } else {
        const Command *command = find_command(topic);
        if (!command)
            return STATUS_ERROR;
        help_of_command(&text, command);
    }
    return output_standard(&text);
}

// The ICCAD 2025 contest's call, `-netlist F -output F`. The verdict is in the file, not the status.
static Status run_as_contest_entry(char **words, size_t count) {
    size_t netlist = strcmp(words[0], "-netlist") == 0 ? 0 : 2;
    if (count != 4 || strcmp(words[netlist], "-netlist") != 0 || strcmp(words[2 - netlist], "-output") != 0)
        return fail("the contest's call is `htscan -netlist FILE -output FILE`");
    char *scan[] = {"--format", "iccad", "-o", words[3 - netlist], "--", words[netlist + 1]};
    return command_run(&SCAN_COMMAND, scan, COUNT_OF(scan)) == STATUS_ERROR ? STATUS_ERROR : STATUS_DONE;
}

static Status dispatch(char **words, size_t count) {
    if (!count) {
        show_help(NULL);
        return STATUS_ERROR;
    }
    if (strcmp(words[0], "help") == 0 || strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0)
        return show_help(words[1]);
    if (strcmp(words[0], "--version") == 0) {
        Text version = {0};
        text_format(&version, "htscan %s\n", PROGRAM_VERSION);
        return output_standard(&version);
    }
    if (strcmp(words[0], "-netlist") == 0 || strcmp(words[0], "-output") == 0)
        return run_as_contest_entry(words, count);
    const Command *command = find_command(words[0]);
    return command ? command_run(command, words + 1, count - 1) : STATUS_ERROR;
}

// Jansson would otherwise drop a value that it had no memory for, and leave a report without it.
static void *allocate_json(size_t size) {
    return memory_resize(NULL, size, 1);
}

static void run(void *context) {
    Invocation *invocation = context;
    invocation->status = dispatch(invocation->words, invocation->count);
}

int main(int argc, char **argv) {
    // A closed pipe or a file-size limit is then a failed write, which is reported and cleaned up.
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    json_set_alloc_funcs(allocate_json, free);
    Invocation invocation = {argv + 1, argc > 0 ? (size_t)argc - 1 : 0, STATUS_ERROR};
    if (!memory_guarded(run, &invocation))
        (void)fputs("htscan: error: out of memory\n", stderr);
    return (int)invocation.status;
}
