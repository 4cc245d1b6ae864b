// Gradient boosting with minimal-variance sampling: a row is kept with a probability proportional to its
// gradient, and weighs more by the same factor, so every tree's sums are right on average.
#include "base/parallel.h"
#include "learn/cart.h"

enum { BLOCK_ROWS = 8192 };
static const float SMALLEST_CURVATURE = 1e-9F;

typedef struct {
    double loss, need, weight;
    Examples examples;
} Block;

typedef struct {
    const Table *table;
    const BoostOptions *options;
    Cart *cart; // holds a tree that is not yet in `log_odds`, if `pending`
    bool pending;
    float *log_odds, *errors; // errors are label − probability
    Block *blocks;
    size_t block_count;
    float mean_need;     // of one unit of weight
    float keep_per_need; // a row's chance to be drawn, per unit of need
    uint64_t round_seed;
} Booster;

BoostOptions gradient_boost_defaults(void) {
    return (BoostOptions){.shape = {.depth = 6, .leaf_rows = 10, .l2 = 5},
                          .rounds = 300,
                          .sample_rows = 40000,
                          .feature_share = 0.5F,
                          .rate = 0.1F};
}

static size_t block_end(const Booster *booster, size_t block) {
    return MIN_OF((block + 1) * BLOCK_ROWS, table_rows(booster->table));
}

static void score_block(void *context, size_t index, unsigned worker) {
    (void)worker;
    Booster *booster = context;
    const Table *table = booster->table;
    if (booster->pending)
        cart_add_outputs(booster->cart, index * BLOCK_ROWS, block_end(booster, index), booster->log_odds);
    Block sums = {.examples = booster->blocks[index].examples};
    for (size_t row = index * BLOCK_ROWS; row < block_end(booster, index); row++) {
        float sign = table->labels.items[row] ? 1 : -1;
        float margin = sign * booster->log_odds[row];
        float miss = 1 / (1 + expf(MIN_OF(margin, 30)));
        float weight = table->weights.items[row];
        booster->errors[row] = sign * miss;
        sums.need += weight * miss;
        sums.weight += weight;
        if (booster->options->on_round)
            sums.loss += weight * (MAX_OF(-margin, 0) + log1pf(expf(-fabsf(margin))));
    }
    booster->blocks[index] = sums;
}

// Brings every row up to date, and returns the mean loss.
static double score_rows(Booster *booster) {
    parallel_for(booster->block_count, booster->options->jobs, score_block, booster);
    Block total = {0};
    for (size_t i = 0; i < booster->block_count; i++) {
        total.loss += booster->blocks[i].loss;
        total.need += booster->blocks[i].need;
        total.weight += booster->blocks[i].weight;
    }
    // Half of the draws go by gradient and half by weight alone, which keeps the covers representative.
    size_t wanted = booster->options->sample_rows;
    booster->mean_need = (float)(total.need / total.weight);
    booster->keep_per_need =
        wanted && wanted < table_rows(booster->table) ? (float)((double)wanted / (2 * total.need)) : INFINITY;
    return total.loss / total.weight;
}

static void draw_block(void *context, size_t index, unsigned worker) {
    (void)worker;
    const Booster *booster = context;
    Random random = random_stream(booster->round_seed, index);
    Examples *examples = &booster->blocks[index].examples;
    examples->count = 0;
    for (size_t row = index * BLOCK_ROWS; row < block_end(booster, index); row++) {
        float miss = fabsf(booster->errors[row]);
        float weight = booster->table->weights.items[row];
        float chance = weight * (miss + booster->mean_need) * booster->keep_per_need;
        if (!random_chance(&random, chance))
            continue;
        weight /= MIN_OF(chance, 1);
        float curvature = MAX_OF(miss * (1 - miss), SMALLEST_CURVATURE);
        array_push(examples,
                   (Example){(uint32_t)row, weight * booster->errors[row], weight * curvature, weight});
    }
}

static void draw_examples(Booster *booster, Examples *examples) {
    parallel_for(booster->block_count, booster->options->jobs, draw_block, booster);
    examples->count = 0;
    for (size_t i = 0; i < booster->block_count; i++)
        array_append(examples, booster->blocks[i].examples.items, booster->blocks[i].examples.count);
}

static float prior_log_odds(const Table *table) {
    double totals[2] = {1e-3, 1e-3};
    for (size_t row = 0; row < table_rows(table); row++)
        totals[table->labels.items[row]] += table->weights.items[row];
    return (float)log(totals[1] / totals[0]);
}

static void add_trees(Booster *booster, Ensemble *ensemble) {
    const BoostOptions *options = booster->options;
    Examples examples = {0};
    IndexArray features = {0};
    TreePlan plan = {
        .shape = options->shape, .features = &features, .step = options->rate, .jobs = options->jobs};
    score_rows(booster);
    for (uint32_t round = 0; round < options->rounds; round++) {
        Random random = random_stream(options->seed, ensemble->trees.count);
        booster->round_seed = random_word(&random);
        draw_examples(booster, &examples);
        cart_draw_features(&features, ensemble->columns, NULL, options->feature_share, &random);
        array_push(&ensemble->trees, cart_grow(booster->cart, &examples, &plan));
        booster->pending = true;
        double loss = score_rows(booster);
        if (options->on_round)
            options->on_round(options->context, (uint32_t)ensemble->trees.count, loss);
    }
    array_free(&examples);
    array_free(&features);
}

void gradient_boost(Ensemble *ensemble, const Table *table, const BoostOptions *options) {
    size_t rows = table_rows(table);
    ensemble->kind = ENSEMBLE_SUM;
    ensemble->columns = table->columns;
    if (!ensemble->trees.count)
        ensemble->base = prior_log_odds(table);
    if (!rows)
        return;
    BinnedTable binned = bins_make(table, options->jobs);
    Booster booster = {.table = table,
                       .options = options,
                       .cart = cart_new(&binned),
                       .log_odds = NEW(float, rows),
                       .errors = NEW(float, rows),
                       .block_count = (rows + BLOCK_ROWS - 1) / BLOCK_ROWS};
    booster.blocks = NEW(Block, booster.block_count);
    ensemble_outputs(ensemble, table->values.items, rows, options->jobs, booster.log_odds);
    add_trees(&booster, ensemble);
    for (size_t i = 0; i < booster.block_count; i++)
        array_free(&booster.blocks[i].examples);
    free(booster.blocks);
    free(booster.log_odds);
    free(booster.errors);
    cart_free(booster.cart);
    bins_free(&binned);
}
