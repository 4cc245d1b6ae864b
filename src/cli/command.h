// A command of the program: its help, its options and its code, in one file named NAME_command.c.
#pragma once

#include "base/workspace.h"
#include "cli/options.h"

typedef enum { STATUS_CLEAN, STATUS_TROJAN, STATUS_ERROR, STATUS_INCOMPLETE } Status;
#define STATUS_DONE STATUS_CLEAN

typedef struct {
    const char *name;
    const char *operands;    // "INPUT..."
    const char *summary;     // a few words, for the list of commands
    const char *description; // paragraphs parted by '\n'; help wraps them
    const char *examples;    // lines parted by '\n': "# a remark" or "htscan ..."
    // Every command also has COMMON_OPTIONS. One of its own replaces the common one of the same name.
    const Option *options;
    bool reads_design; // it has INPUT_OPTIONS too; see cli/input.h
    Status (*run)(Arguments *arguments);
} Command;

// --format text|json, -o, --seed, --jobs, --limit, --color, --quiet and --help.
extern const Option COMMON_OPTIONS[];
extern const Option INPUT_OPTIONS[];

// What the common options say. `jobs` is 0 for every core.
unsigned common_jobs(Arguments *arguments);
uint64_t common_seed(Arguments *arguments);
Limits common_limits(Arguments *arguments);

// Adds the options of the command, then those for inputs, then the common ones.
void command_gather_options(const Command *command, OptionArray *options);
// Parses the words after the command's name, and runs it or shows its help.
Status command_run(const Command *command, char *const *words, size_t count);
