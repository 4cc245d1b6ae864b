// How rare each literal is, in bits: measured where simulation saw it, and computed where it did not.
//
// A 128-bit comparison gets 128, and so does a flag that it sets. The terminal count of a 32-bit counter gets
// 32, and bit k of a counter of events of rarity r gets r + k.
#pragma once

#include "analysis/profile.h"

// Of a literal that nothing can make true while resets are off, and the most that any literal gets.
#define RARITY_NEVER 4096.0F

// By literal: -log2 of the chance that it is true in a cycle. For the caller to free().
float *rarity_compute(const Logic *logic, const Controls *controls, const Profile *profile);
