// Pictures of a finding, each a whole SVG image.
#pragma once

#include "detect/witness.h"
#include "report/cone.h"

// The cone has parts.
void draw_schematic(Text *text, const Cone *cone);
// The witness has waves.
void draw_waveform(Text *text, const Witness *witness);
