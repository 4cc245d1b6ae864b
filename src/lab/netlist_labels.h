// Finds the gates that a list of instance names labels.
#pragma once

#include "circuit/circuit.h"
#include "lab/manifest.h"

// By gate, for the caller to free(). Hierarchy is joined by '/', as in a finding.
bool *gates_named(const Circuit *circuit, const Names *names, Strings listed);
