// Platt scaling: a straight line through log-odds, fitted so that a score of 0.9 is right nine times in ten.
#pragma once

#include <math.h>

#include "base/memory.h"

// A zeroed Calibration changes nothing.
typedef struct {
    float extra_slope, offset;
} Calibration;

static inline double logistic(double log_odds) {
    return 1 / (1 + exp(-log_odds));
}

static inline double calibration_probability(Calibration calibration, double log_odds) {
    return logistic((1 + (double)calibration.extra_slope) * log_odds + calibration.offset);
}

// The slope stays positive, so ranks are kept. `weights` may be NULL.
Calibration calibration_fit(const float *log_odds, const uint8_t *labels, const float *weights, size_t count);
