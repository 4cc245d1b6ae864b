// The 55 features by which Pan and Mishra describe a whole design (their Table 1). docs/boosting.md defines
// them.
#pragma once

#include "analysis/controls.h"
#include "analysis/net_features.h"

enum {
    DESIGN_NETS,
    DESIGN_CELLS,
    DESIGN_STRUCTURE, // one for each NetFeature
    DESIGN_RARE_SWITCHES = DESIGN_STRUCTURE + NET_FEATURE_COUNT,
    DESIGN_DYNAMIC_POWER,
    DESIGN_FEATURE_COUNT
};

typedef struct {
    float values[DESIGN_FEATURE_COUNT];
} DesignFeatures;

extern const char *const DESIGN_FEATURE_NAMES[DESIGN_FEATURE_COUNT];
const char *design_feature_meaning(size_t feature);

// Fills `count` rows, which differ only in their test vectors: those of row i come from `seed` + i.
void design_features(const Logic *logic, const Controls *controls, uint64_t seed, DesignFeatures *rows,
                     size_t count);
