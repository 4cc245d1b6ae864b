// Three ways to train an Ensemble on a Table: Shapley ensemble boosting, gradient boosting, and a random
// forest. Each adds trees to `ensemble`, which is zeroed, or was trained the same way on the same columns
// and is then resumed. The result depends on the seed, and not on `jobs`.
#pragma once

#include "learn/ensemble.h"
#include "learn/table.h"

typedef struct {
    uint32_t depth;      // up to TREE_DEPTH_LIMIT
    uint32_t leaf_rows;  // the fewest rows in a leaf
    float l1, l2;        // soft-threshold and shrink the leaf values; in units of row weight
    const int8_t *trend; // NULL, or by column: 1 if the output may only rise with it, -1 only fall, 0 either
} TreeShape;

typedef struct {
    TreeShape shape;
    uint32_t rounds;      // the most trees to add
    uint32_t sample_rows; // drawn for each tree; 0 for as many as the table has
    float feature_share;  // of the columns, drawn for each tree (in a forest, for each split)
    float rate;           // gradient boosting: the step. Shapley boosting: α, for the rows' weights
    float feature_rate;   // Shapley boosting: β, for the features' weights
    uint32_t patience;    // Shapley boosting stops after this many rounds without gain; 0 for never
    uint64_t seed;
    unsigned jobs;
    // If set, is called after each round with the weighted mean cross-entropy on the table (not by a forest).
    void (*on_round)(void *context, uint32_t trees, double loss);
    void *context;
} BoostOptions;

// Pan and Mishra (ASP-DAC 2023). Each tree sees rows and features drawn by weight; misjudged rows gain
// weight, features gain or lose it by their SHAP values, and the trees vote equally. Balance rare positives
// first.
BoostOptions shapley_boost_defaults(void);
void shapley_boost(Ensemble *ensemble, const Table *table, const BoostOptions *options);

// Newton steps on the cross-entropy. Rows are drawn by the size of their gradient and reweighted, so a
// million easy negatives cost little and bias nothing.
BoostOptions gradient_boost_defaults(void);
void gradient_boost(Ensemble *ensemble, const Table *table, const BoostOptions *options);

BoostOptions forest_defaults(void);
void forest_grow(Ensemble *ensemble, const Table *table, const BoostOptions *options);
