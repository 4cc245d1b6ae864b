// The arithmetic of the code2vec network, as plain loops that the compiler turns into vector code.
//
// Sums run over LANES separate accumulators in a fixed order and nothing is fused, so every instruction
// set gives the same bits. All widths and counts of floats are multiples of LANES.
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>

// Compiles the function once for each vector unit; the loader picks the best that the machine has.
// Clang 14, which builds the fuzzers, cannot call such a function from another file.
#if defined(__x86_64__) && !defined(__clang__)
#define KERNEL __attribute__((target_clones("arch=x86-64-v4", "avx2", "default")))
#else
#define KERNEL
#endif
#define KERNEL_PART static inline __attribute__((always_inline))

enum { LANES = 16 };

// A Padé approximant, within 1e-5 of tanh. Clamping with absolute values leaves no branch.
KERNEL_PART float fast_tanh(float value) {
    const float bound = 6.25F;
    float x = 0.5F * (fabsf(value + bound) - fabsf(value - bound));
    float square = x * x;
    float above = (((square + 990) * square + 135135) * square + 4729725) * square + 34459425.0F;
    float below = (((45 * square + 13860) * square + 945945) * square + 16216200) * square + 34459425.0F;
    return x * above / below;
}

KERNEL_PART float lanes_sum(const float lanes[LANES]) {
    float quarter[4];
#pragma omp simd
    for (size_t lane = 0; lane < 4; lane++)
        quarter[lane] = (lanes[lane] + lanes[lane + 4]) + (lanes[lane + 8] + lanes[lane + 12]);
    return (quarter[0] + quarter[2]) + (quarter[1] + quarter[3]);
}

// Both layers after the tanh are linear in it, so two numbers are all that a triple contributes.
typedef struct {
    float attention; // h . a; its share after pool_votes()
    float logit;     // h . theta
} Vote;

// Replaces `hidden` by its tanh. `head` holds a, then theta.
KERNEL_PART Vote cast_vote(float *restrict hidden, const float *restrict head, size_t width) {
    float attention[LANES] = {0};
    float logit[LANES] = {0};
    for (size_t at = 0; at < width; at += LANES) {
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++) {
            float value = fast_tanh(hidden[at + lane]);
            hidden[at + lane] = value;
            attention[lane] += value * head[at + lane];
            logit[lane] += value * head[width + at + lane];
        }
    }
    return (Vote){lanes_sum(attention), lanes_sum(logit)};
}

// Takes the softmax of the attention, and returns the logits' mean under it.
float pool_votes(Vote *votes, size_t count);

// A matrix, or with the steps swapped its transpose.
typedef struct {
    const float *values;
    size_t rows, columns, row_step, column_step;
} MatrixView;

// `right` and `product` are dense, with `width` columns.
void matrix_multiply(float *product, MatrixView left, const float *right, size_t width);
void vector_add(float *restrict sum, const float *restrict added, size_t count);
// Zeroes a share `dropout` of the values and scales the rest up. The same key drops the same places.
void vector_dropout(float *values, size_t count, float dropout, uint32_t key);

typedef struct {
    float rate, epsilon; // both with the bias correction of this step
} AdamStep;

// Steps count from 1.
AdamStep adam_step(float rate, uint64_t step);
// `state` holds `count` values, then their gradients' running means, then running squares.
void adam_update(float *restrict state, const float *restrict gradient, size_t count, AdamStep step);
