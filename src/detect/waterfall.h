// Explains one row of features under a tree ensemble, for any detector.
#pragma once

#include "detect/result.h"
#include "learn/ensemble.h"

// Gives a column's name and meaning, which must outlive the result.
typedef void FeatureNamer(size_t column, Reason *reason);

Waterfall waterfall_explain(Arena *arena, const Ensemble *ensemble, const float *row, FeatureNamer *name);
