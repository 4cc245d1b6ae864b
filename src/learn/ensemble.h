// A trained set of decision trees, and what it says about a row of features.
//
// The *output* is what the trees add up to and what SHAP values explain. The *probability* is the output
// after calibration; it rises with the output.
#pragma once

#include "base/array.h"
#include "learn/calibration.h"

enum { TREE_DEPTH_LIMIT = 32 };

// A row goes to `left`, or to left + 1 if its feature exceeds the threshold. A leaf is its own `left` and has
// an infinite threshold, so that walking a tree needs no branch.
typedef struct {
    float threshold;
    uint32_t feature;
    uint32_t left; // counted from the tree's root
    float value;   // of a leaf
    float cover;   // the weight of the training rows that came here; positive
} TreeNode;

typedef ARRAY(TreeNode) TreeNodes;

// The root comes first, and children after their parent.
typedef struct {
    TreeNodes nodes;
    uint32_t depth;
} Tree;

typedef enum {
    ENSEMBLE_VOTE, // the output is the mean of the leaves, from 0 to 1
    ENSEMBLE_SUM,  // the output is `base` plus the sum of the leaves, in log-odds
} EnsembleKind;

// A zeroed Ensemble is untrained. A trained one may be shared between threads.
typedef struct {
    EnsembleKind kind;
    uint32_t columns;
    float base;
    Calibration calibration; // of the log-odds
    ARRAY(Tree) trees;
    ARRAY(float) feature_weights; // where Shapley boosting left them, so that it can go on
} Ensemble;

static inline bool tree_is_leaf(const Tree *tree, uint32_t node) {
    return tree->nodes.items[node].left == node;
}

// What the sum of the leaves is divided by.
static inline double ensemble_voters(const Ensemble *ensemble) {
    return ensemble->kind == ENSEMBLE_VOTE && ensemble->trees.count ? (double)ensemble->trees.count : 1;
}

// Gives each inner node the sum of its children's covers.
void tree_sum_covers(Tree *tree);
// Adds each row's leaf value to its entry of `sums`.
void tree_add_outputs(const Tree *tree, const float *rows, size_t count, uint32_t columns, double *sums);

double ensemble_output(const Ensemble *ensemble, const float *row);
// Many rows, lying one after another: several times faster than one at a time.
void ensemble_outputs(const Ensemble *ensemble, const float *rows, size_t count, unsigned jobs,
                      float *outputs);
double ensemble_probability(const Ensemble *ensemble, double output);
// Fits the calibration to outputs for rows that the trees were not trained on. `weights` may be NULL.
void ensemble_calibrate(Ensemble *ensemble, const float *outputs, const uint8_t *labels, const float *weights,
                        size_t count);
Ensemble ensemble_copy(const Ensemble *ensemble);
void ensemble_free(Ensemble *ensemble);
