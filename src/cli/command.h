// A command of the program: its help, its options and its code, in one file named NAME_command.c.
#pragma once

#include "api/settings.h"

typedef enum { STATUS_CLEAN, STATUS_TROJAN, STATUS_ERROR, STATUS_INCOMPLETE } Status;
#define STATUS_DONE STATUS_CLEAN

typedef struct {
    const char *name;
    const char *operands;    // "INPUT..."
    const char *summary;     // a few words, for the list of commands
    const char *description; // paragraphs parted by '\n'; help wraps them
    const char *examples;    // lines parted by '\n': "# a remark" or "htscan ..."
    // Every command also has RUN_OPTIONS and OUTPUT_OPTIONS. Its own replace those of the same name.
    const Option *options;
    const Option *library_options; // those that the C API has too, or NULL
    const char *listing_option;    // one with which it needs no operands, or NULL
    bool reads_design;             // it has INPUT_OPTIONS too; see cli/input.h
    Status (*run)(Arguments *arguments);
} Command;

// --format text|json, -o, --color, --quiet and --help.
extern const Option OUTPUT_OPTIONS[];

// Adds the options of the command, then those for inputs, then the common ones.
void command_gather_options(const Command *command, OptionArray *options);
// Parses the words after the command's name, and runs it or shows its help.
Status command_run(const Command *command, char *const *words, size_t count);
