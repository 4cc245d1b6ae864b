#include "learn/calibration.h"

enum { NEWTON_STEPS = 60, HALVINGS = 30 };
static const double MINIMUM_SLOPE = 0.01;
static const double RIDGE = 1e-6;

typedef struct {
    const float *log_odds;
    const uint8_t *labels;
    const float *weights;
    size_t count;
    double targets[2]; // just short of 0 and 1, which keeps the fit finite when the classes do not overlap
} Observations;

typedef struct {
    double slope, offset;
    double loss;
    double slope_step, offset_step; // to the minimum of the quadratic that fits here
} Fit;

static Fit fit_at(const Observations *seen, double slope, double offset) {
    Fit fit = {.slope = slope, .offset = offset};
    double by_slope = 0;
    double by_offset = 0;
    double curvature[3] = {RIDGE, 0, RIDGE};
    for (size_t i = 0; i < seen->count; i++) {
        double weight = seen->weights ? seen->weights[i] : 1;
        double input = seen->log_odds[i];
        double line = slope * input + offset;
        double probability = logistic(line);
        double target = seen->targets[seen->labels[i]];
        double spread = weight * probability * (1 - probability);
        fit.loss += weight * (fmax(line, 0) + log1p(exp(-fabs(line))) - target * line);
        by_slope += weight * (target - probability) * input;
        by_offset += weight * (target - probability);
        curvature[0] += spread * input * input;
        curvature[1] += spread * input;
        curvature[2] += spread;
    }
    double determinant = curvature[0] * curvature[2] - curvature[1] * curvature[1];
    fit.slope_step = (curvature[2] * by_slope - curvature[1] * by_offset) / determinant;
    fit.offset_step = (curvature[0] * by_offset - curvature[1] * by_slope) / determinant;
    return fit;
}

// Newton's step, halved until it lowers the loss. False if none does.
static bool improve(const Observations *seen, Fit *fit) {
    for (int halving = 0; halving < HALVINGS; halving++) {
        double slope = fmax(fit->slope + ldexp(fit->slope_step, -halving), MINIMUM_SLOPE);
        Fit next = fit_at(seen, slope, fit->offset + ldexp(fit->offset_step, -halving));
        if (next.loss < fit->loss) {
            bool settled = fit->loss - next.loss < 1e-9 * fit->loss;
            *fit = next;
            return !settled;
        }
    }
    return false;
}

Calibration calibration_fit(const float *log_odds, const uint8_t *labels, const float *weights,
                            size_t count) {
    double counts[2] = {0, 0};
    for (size_t i = 0; i < count; i++)
        counts[labels[i]]++;
    if (counts[0] == 0 || counts[1] == 0)
        return (Calibration){0};
    Observations seen = {log_odds, labels, weights, count, {1 / (counts[0] + 2), 1 - 1 / (counts[1] + 2)}};
    Fit fit = fit_at(&seen, MINIMUM_SLOPE, 0);
    for (int step = 0; step < NEWTON_STEPS; step++)
        if (!improve(&seen, &fit))
            break;
    return (Calibration){(float)(fit.slope - 1), (float)fit.offset};
}
