// Shapley ensemble boosting as published: trees vote on the 55 features of a whole design. A random forest
// over the same features is read the same way.
#pragma once

#include "detect/design_features.h"
#include "learn/ensemble_file.h"

#define SEB_COMPONENT "design"

// Returns NULL, or why the model cannot be used.
const char *seb_open(Ensemble *ensemble, const ModelFile *model);
double seb_score(const Ensemble *ensemble, const DesignFeatures *features);
