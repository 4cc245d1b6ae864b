// Finds the reset signals of a word-level circuit by what they do: set much of its storage to constants.
#pragma once

#include "circuit/circuit.h"

typedef enum { NO_RESET, RESET_LOW, RESET_HIGH } ResetLevel;

// A ResetLevel for each node, for the caller to free(). Only inputs and their delayed copies can be resets.
uint8_t *resets_find(const Circuit *circuit);
