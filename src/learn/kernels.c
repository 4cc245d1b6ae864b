#include "learn/kernels.h"

#include "base/memory.h"

// Six rows of sixteen sums fill the registers of AVX2, and keep AVX-512 busy.
enum { TILE_ROWS = 6 };

static const float MEAN_DECAY = 0.9F;
static const float SQUARE_DECAY = 0.999F;
static const float ADAM_EPSILON = 1e-8F;
// Added to running values that would otherwise decay into denormal numbers, which are slow.
static const float ABOVE_DENORMAL = 1e-30F;

float pool_votes(Vote *votes, size_t count) {
    float highest = -INFINITY;
    for (size_t index = 0; index < count; index++)
        highest = MAX_OF(highest, votes[index].attention);
    double total = 0;
    double logit = 0;
    for (size_t index = 0; index < count; index++) {
        votes[index].attention = expf(votes[index].attention - highest);
        total += votes[index].attention;
        logit += (double)votes[index].attention * votes[index].logit;
    }
    if (!count)
        return 0;
    float share = (float)(1 / total);
    for (size_t index = 0; index < count; index++)
        votes[index].attention *= share;
    return (float)(logit / total);
}

// A tile that hangs over the last row computes that row again.
KERNEL_PART void multiply_tile(float *product, MatrixView left, size_t first_row, const float *right,
                               size_t width) {
    size_t rows[TILE_ROWS];
    for (size_t row = 0; row < TILE_ROWS; row++)
        rows[row] = MIN_OF(first_row + row, left.rows - 1);
    float sums[TILE_ROWS][LANES] = {{0}};
    for (size_t inner = 0; inner < left.columns; inner++) {
#pragma GCC unroll 6
        for (size_t row = 0; row < TILE_ROWS; row++) {
            float factor = left.values[rows[row] * left.row_step + inner * left.column_step];
#pragma omp simd
            for (size_t lane = 0; lane < LANES; lane++)
                sums[row][lane] += factor * right[inner * width + lane];
        }
    }
#pragma GCC unroll 6
    for (size_t row = 0; row < TILE_ROWS; row++)
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++)
            product[rows[row] * width + lane] = sums[row][lane];
}

KERNEL void matrix_multiply(float *product, MatrixView left, const float *right, size_t width) {
    for (size_t row = 0; row < left.rows; row += TILE_ROWS)
        for (size_t column = 0; column < width; column += LANES)
            multiply_tile(product + column, left, row, right + column, width);
}

KERNEL void vector_add(float *restrict sum, const float *restrict added, size_t count) {
#pragma omp simd
    for (size_t index = 0; index < count; index++)
        sum[index] += added[index];
}

KERNEL void vector_dropout(float *values, size_t count, float dropout, uint32_t key) {
    int32_t threshold = (int32_t)(dropout * 0x1p24F);
    float scale = 1 / (1 - dropout);
#pragma omp simd
    for (uint32_t index = 0; index < (uint32_t)count; index++) {
        uint32_t noise = (key + index) * 0x9e3779b1U;
        noise = (noise ^ noise >> 15) * 0x85ebca6bU;
        noise = (noise ^ noise >> 13) * 0xc2b2ae35U;
        values[index] *= scale * (float)((int32_t)(noise >> 8) >= threshold);
    }
}

AdamStep adam_step(float rate, uint64_t step) {
    double spread = sqrt(1 - pow(SQUARE_DECAY, (double)step));
    return (AdamStep){(float)(rate * spread / (1 - pow(MEAN_DECAY, (double)step))),
                      (float)(ADAM_EPSILON * spread)};
}

KERNEL void adam_update(float *restrict state, const float *restrict gradient, size_t count, AdamStep step) {
#pragma omp simd
    for (size_t index = 0; index < count; index++) {
        float slope = gradient[index];
        float mean = MEAN_DECAY * state[count + index] + (1 - MEAN_DECAY) * slope + ABOVE_DENORMAL;
        float square =
            SQUARE_DECAY * state[2 * count + index] + (1 - SQUARE_DECAY) * slope * slope + ABOVE_DENORMAL;
        state[count + index] = mean;
        state[2 * count + index] = square;
        state[index] -= step.rate * mean / (sqrtf(square) + step.epsilon);
    }
}
