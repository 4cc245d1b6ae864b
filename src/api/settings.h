// The options that the program's commands and the C API share, and what they say.
#pragma once

#include "api/options.h"
#include "load/design.h"

extern const Option INPUT_OPTIONS[];
extern const Option RUN_OPTIONS[]; // --seed, --jobs and --limit

// NULL, or what is wrong with a --limit.
const char *common_check(Arguments *arguments);
// 0 for every core.
unsigned common_jobs(Arguments *arguments);
uint64_t common_seed(Arguments *arguments);
Limits common_limits(Arguments *arguments);

// Whether operands or file lists name a design.
bool input_is_given(const Arguments *arguments);
// Release them with load_options_free(). Their strings last as long as the arguments.
LoadOptions input_load_options(Arguments *arguments);
