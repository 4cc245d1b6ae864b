// Help, the manual page and shell completion, all made from the commands' own tables.
#pragma once

#include "cli/command.h"

// `commands` ends with NULL.
void help_of_program(Text *text, const Command *const *commands);
void help_of_command(Text *text, const Command *command);
void help_of_limits(Text *text);
void help_manual_page(Text *text, const Command *const *commands);
// For bash, and for zsh after `bashcompinit`.
void help_completion(Text *text, const Command *const *commands);
