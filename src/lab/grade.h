// How well a result names the Trojan that the labels describe.
#pragma once

#include "lab/method.h"

// Fills in the outcome's verdict, score and findings from a concluded result.
void grade_verdict(DesignOutcome *outcome, const Result *result);
// Fills in the rest of what depends on the result: whether, and how exactly, it points at the Trojan.
void grade_places(DesignOutcome *outcome, const Result *result, const Sample *sample);
