#include "learn/ensemble.h"

#include "base/parallel.h"

// Rows walk a tree side by side, so that the processor overlaps their loads; a block of them stays in the
// cache for all trees.
enum { ROWS_ABREAST = 8, BLOCK_ROWS = 128 };
static const double VOTE_CLIP = 1e-4;

void tree_sum_covers(Tree *tree) {
    TreeNode *nodes = tree->nodes.items;
    for (uint32_t node = (uint32_t)tree->nodes.count; node--;)
        if (!tree_is_leaf(tree, node))
            nodes[node].cover = nodes[nodes[node].left].cover + nodes[nodes[node].left + 1].cover;
}

static inline uint32_t step_down(const TreeNode *node, const float *row) {
    return node->left + (row[node->feature] > node->threshold);
}

void tree_add_outputs(const Tree *tree, const float *rows, size_t count, uint32_t columns, double *sums) {
    const TreeNode *nodes = tree->nodes.items;
    size_t row = 0;
    for (; row + ROWS_ABREAST <= count; row += ROWS_ABREAST) {
        uint32_t at[ROWS_ABREAST] = {0};
        const float *first = rows + row * columns;
        for (uint32_t level = 0; level < tree->depth; level++)
#pragma GCC unroll 8
            for (size_t i = 0; i < ROWS_ABREAST; i++)
                at[i] = step_down(&nodes[at[i]], first + i * columns);
        for (size_t i = 0; i < ROWS_ABREAST; i++)
            sums[row + i] += nodes[at[i]].value;
    }
    for (; row < count; row++) {
        uint32_t at = 0;
        while (!tree_is_leaf(tree, at))
            at = step_down(&nodes[at], rows + row * columns);
        sums[row] += nodes[at].value;
    }
}

static void block_outputs(const Ensemble *ensemble, const float *rows, size_t count, double *outputs) {
    for (size_t i = 0; i < ensemble->trees.count; i++)
        tree_add_outputs(&ensemble->trees.items[i], rows, count, ensemble->columns, outputs);
    for (size_t row = 0; row < count; row++)
        outputs[row] = ensemble->base + outputs[row] / ensemble_voters(ensemble);
}

double ensemble_output(const Ensemble *ensemble, const float *row) {
    double output = 0;
    block_outputs(ensemble, row, 1, &output);
    return output;
}

typedef struct {
    const Ensemble *ensemble;
    const float *rows;
    size_t count;
    float *outputs;
} Batch;

static void predict_block(void *context, size_t block, unsigned worker) {
    (void)worker;
    const Batch *batch = context;
    size_t first = block * BLOCK_ROWS;
    size_t count = MIN_OF(batch->count - first, (size_t)BLOCK_ROWS);
    double outputs[BLOCK_ROWS] = {0};
    block_outputs(batch->ensemble, batch->rows + first * batch->ensemble->columns, count, outputs);
    for (size_t row = 0; row < count; row++)
        batch->outputs[first + row] = (float)outputs[row];
}

void ensemble_outputs(const Ensemble *ensemble, const float *rows, size_t count, unsigned jobs,
                      float *outputs) {
    Batch batch = {.ensemble = ensemble, .rows = rows, .count = count};
    batch.outputs = outputs;
    parallel_for((count + BLOCK_ROWS - 1) / BLOCK_ROWS, jobs, predict_block, &batch);
}

static double log_odds_of(const Ensemble *ensemble, double output) {
    if (ensemble->kind == ENSEMBLE_SUM)
        return output;
    double share = fmin(fmax(output, VOTE_CLIP), 1 - VOTE_CLIP);
    return log(share / (1 - share));
}

double ensemble_probability(const Ensemble *ensemble, double output) {
    return calibration_probability(ensemble->calibration, log_odds_of(ensemble, output));
}

void ensemble_calibrate(Ensemble *ensemble, const float *outputs, const uint8_t *labels, const float *weights,
                        size_t count) {
    float *log_odds = NEW(float, count);
    for (size_t i = 0; i < count; i++)
        log_odds[i] = (float)log_odds_of(ensemble, outputs[i]);
    ensemble->calibration = calibration_fit(log_odds, labels, weights, count);
    free(log_odds);
}

Ensemble ensemble_copy(const Ensemble *ensemble) {
    Ensemble copy = {.kind = ensemble->kind,
                     .columns = ensemble->columns,
                     .base = ensemble->base,
                     .calibration = ensemble->calibration};
    for (size_t i = 0; i < ensemble->trees.count; i++) {
        const Tree *tree = &ensemble->trees.items[i];
        array_push(&copy.trees, (Tree){.depth = tree->depth});
        array_append(&array_last(&copy.trees).nodes, tree->nodes.items, tree->nodes.count);
    }
    array_append(&copy.feature_weights, ensemble->feature_weights.items, ensemble->feature_weights.count);
    return copy;
}

void ensemble_free(Ensemble *ensemble) {
    for (size_t i = 0; i < ensemble->trees.count; i++)
        array_free(&ensemble->trees.items[i].nodes);
    array_free(&ensemble->trees);
    array_free(&ensemble->feature_weights);
    *ensemble = (Ensemble){0};
}
