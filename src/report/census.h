// What was read of a design, and what was not: the result of `stats`.
#pragma once

#include "analysis/controls.h"
#include "load/design.h"
#include "report/json_values.h"
#include "report/terminal.h"

json_t *census_json(const Design *design, const Logic *logic, const Controls *controls);
// A view of the same numbers.
void census_text(Terminal *terminal, const Design *design, const json_t *census);
