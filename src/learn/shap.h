// Exact SHAP values of trees: how much each feature moves a row's output away from the average output.
#pragma once

#include "learn/ensemble.h"

// The output expected when no feature is known.
double shap_base(const Ensemble *ensemble);
// Fills `columns` values for each row. With shap_base() they add up to the row's output.
void shap_values(const Ensemble *ensemble, const float *rows, size_t count, unsigned jobs, double *values);
// Adds one tree's share to `values`.
void shap_add_tree(const Tree *tree, const float *rows, size_t count, uint32_t columns, double *values);
