// A finding's source in a page: trigger and payload marked, shaded by attention, with some lines around.
#pragma once

#include "detect/result.h"

void source_write_html(Text *text, const Finding *finding);
