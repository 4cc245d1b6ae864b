#include "cli/command.h"

const Option INPUT_OPTIONS[] = {
    TEXT_OPTION("--top", "MODULE", "the top module; found by itself if not given"),
    LIST_OPTION("-f", "FILE", "a file list, with paths from the current folder"),
    LIST_OPTION("-F", "FILE", "a file list, with paths from its own folder"),
    END_OF_OPTIONS,
};
