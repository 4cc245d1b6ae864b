// Says in a sentence or two what the candidate in focus waits for, and what it then does.
#pragma once

#include "base/workspace.h"
#include "detect/rtl/extent.h"

// Sets the finding's summary, trigger inputs and victims.
void summary_write(Finding *finding, Arena *arena, const Workspace *workspace, const Extent *extent,
                   const Overrides *overrides);
