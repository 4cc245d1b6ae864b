// Spells any name as a Verilog identifier.
#pragma once

#include "base/text.h"

// Escaped, with its closing space, unless it is a plain identifier and no keyword. Bytes that even an escaped
// identifier cannot hold are spelled %NN, so a name never ends early and turns into code.
void verilog_append_name(Text *text, const char *name);
