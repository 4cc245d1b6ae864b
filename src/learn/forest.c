// A random forest: deep trees on bootstrap samples, which know nothing of each other's mistakes.
#include "base/parallel.h"
#include "learn/cart.h"

typedef struct {
    const Table *table;
    const BoostOptions *options;
    BinnedTable binned;
    Tree *trees;
    size_t first;
} Forest;

BoostOptions forest_defaults(void) {
    return (BoostOptions){.shape = {.depth = 20, .leaf_rows = 1}, .rounds = 100, .feature_share = 0.14F};
}

static void grow_tree(void *context, size_t index, unsigned worker) {
    (void)worker;
    const Forest *forest = context;
    const Table *table = forest->table;
    const BoostOptions *options = forest->options;
    Random random = random_stream(options->seed, forest->first + index);
    Examples examples = {0};
    IndexArray features = {0};
    cart_draw_examples(&examples, table, table->weights.items,
                       options->sample_rows ? options->sample_rows : table_rows(table), &random);
    cart_draw_features(&features, table->columns, NULL, 1, &random);
    TreePlan plan = {.shape = options->shape,
                     .features = &features,
                     .features_a_split = (uint32_t)fmaxf(1, options->feature_share * (float)table->columns),
                     .random = &random,
                     .centre = 0.5F,
                     .step = 1};
    Cart *cart = cart_new(&forest->binned);
    forest->trees[forest->first + index] = cart_grow(cart, &examples, &plan);
    cart_free(cart);
    array_free(&examples);
    array_free(&features);
}

void forest_grow(Ensemble *ensemble, const Table *table, const BoostOptions *options) {
    size_t first = ensemble->trees.count;
    ensemble->kind = ENSEMBLE_VOTE;
    ensemble->columns = table->columns;
    array_resize(&ensemble->trees, first + options->rounds);
    Forest forest = {table, options, bins_make(table, options->jobs), ensemble->trees.items, first};
    parallel_for(options->rounds, options->jobs, grow_tree, &forest);
    bins_free(&forest.binned);
}
