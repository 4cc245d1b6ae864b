// Errors as a compiler shows them, and the list of what was not read.
#pragma once

#include "base/workspace.h"
#include "report/terminal.h"

const char *severity_name(Severity severity);

// Those of severity `least` and above, each with a caret and its way through macros and includes.
void diagnostics_text(Terminal *terminal, const Workspace *workspace, Severity least);
// Each part with its place and the option that would mend it. Nothing if all was read.
void unread_text(Terminal *terminal, const Workspace *workspace);
