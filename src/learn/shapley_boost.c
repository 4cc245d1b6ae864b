// Shapley ensemble boosting (Pan and Mishra, ASP-DAC 2023, Algorithm 1).
//
// A round draws rows and features by weight and grows a shallow tree. Rows that the tree misjudges gain
// α × loss. A feature gains β × Σ ± weight × loss × |SHAP|, with plus where the tree was right; the sum is
// taken over a second weighted draw, on which the tree can really be wrong.
#include "learn/cart.h"
#include "learn/shap.h"

enum { EXPLAINED_ROWS = 128 };
// The updates clip probabilities hard. With the bare loss, one miss would outweigh a hundred hits, and the
// features that a tree relies on most would always lose the most weight.
static const float UPDATE_CLIP = 0.25F;
static const float FIT_CLIP = 0.01F;
static const float FEATURE_FLOOR = 0.1F;    // of the mean weight, so that every feature is tried again
static const double WORTHWHILE_GAIN = 0.01; // of the loss

typedef struct {
    const Table *table;
    const BoostOptions *options;
    Ensemble *ensemble;
    Cart *cart;
    float *weights;
    float *outputs; // of the newest tree
    float *votes;   // the sum of all trees' outputs
    Examples examples;
    IndexArray features;
} Booster;

BoostOptions shapley_boost_defaults(void) {
    return (BoostOptions){.shape = {.depth = 5, .leaf_rows = 1, .l1 = 0.05F, .l2 = 0.1F},
                          .rounds = 1000,
                          .sample_rows = 512,
                          .feature_share = 0.35F,
                          .rate = 0.3F,
                          .feature_rate = 1,
                          .patience = 100};
}

static float cross_entropy(bool label, float probability, float clip) {
    float right = label ? probability : 1 - probability;
    return -logf(MIN_OF(MAX_OF(right, clip), 1 - clip));
}

static bool misjudges(bool label, float probability) {
    return (probability > 0.5F) != label;
}

// Counts the newest tree's votes. Weights stay relative: drawing by them normalises them.
static void weigh_rows(Booster *booster) {
    const Table *table = booster->table;
    for (size_t row = 0; row < table_rows(table); row++) {
        bool label = table->labels.items[row];
        float output = booster->outputs[row];
        booster->votes[row] += output;
        if (misjudges(label, output))
            booster->weights[row] += booster->options->rate * table->weights.items[row] *
                                     cross_entropy(label, output, UPDATE_CLIP);
    }
}

static void normalise_features(Ensemble *ensemble) {
    float *weights = ensemble->feature_weights.items;
    float total = 0;
    for (uint32_t column = 0; column < ensemble->columns; column++)
        total += weights[column] = fmaxf(weights[column], FEATURE_FLOOR / (float)ensemble->columns);
    for (uint32_t column = 0; column < ensemble->columns; column++)
        weights[column] /= total;
}

static void weigh_features(Booster *booster, Random *random) {
    const Table *table = booster->table;
    uint32_t columns = table->columns;
    cart_draw_examples(&booster->examples, table, booster->weights, EXPLAINED_ROWS, random);
    size_t count = booster->examples.count;
    float *rows = memory_resize(NULL, count * columns, sizeof *rows);
    double *shares = NEW(double, count *columns);
    for (size_t i = 0; i < count; i++)
        memcpy(rows + i * columns, table_row(table, booster->examples.items[i].row), columns * sizeof *rows);
    shap_add_tree(&array_last(&booster->ensemble->trees), rows, count, columns, shares);
    for (size_t i = 0; i < count; i++) {
        Example example = booster->examples.items[i];
        bool label = table->labels.items[example.row];
        float output = booster->outputs[example.row];
        // Scaled so that β, like α, counts in mean weights.
        float pull = booster->options->feature_rate / (float)columns * example.weight / EXPLAINED_ROWS *
                     cross_entropy(label, output, UPDATE_CLIP) * (misjudges(label, output) ? -1.0F : 1.0F);
        for (size_t slot = 0; slot < booster->features.count; slot++) {
            uint32_t column = booster->features.items[slot];
            booster->ensemble->feature_weights.items[column] +=
                pull * (float)fabs(shares[i * columns + column]);
        }
    }
    normalise_features(booster->ensemble);
    free(rows);
    free(shares);
}

static void add_tree(Booster *booster) {
    const Table *table = booster->table;
    const BoostOptions *options = booster->options;
    Ensemble *ensemble = booster->ensemble;
    size_t rows = table_rows(table);
    Random random = random_stream(options->seed, ensemble->trees.count);
    cart_draw_examples(&booster->examples, table, booster->weights,
                       options->sample_rows ? options->sample_rows : rows, &random);
    cart_draw_features(&booster->features, table->columns, ensemble->feature_weights.items,
                       options->feature_share, &random);
    TreePlan plan = {.shape = options->shape,
                     .features = &booster->features,
                     .centre = 0.5F,
                     .step = 1,
                     .jobs = options->jobs};
    array_push(&ensemble->trees, cart_grow(booster->cart, &booster->examples, &plan));
    memset(booster->outputs, 0, rows * sizeof *booster->outputs);
    cart_add_outputs(booster->cart, 0, rows, booster->outputs);
    weigh_rows(booster);
    weigh_features(booster, &random);
}

// A resumed ensemble's trees weigh the rows as if they had been grown on them, so new trees aim at the rows
// that the old ones misjudge.
static void replay_trees(Booster *booster) {
    const Table *table = booster->table;
    size_t rows = table_rows(table);
    double *outputs = NEW(double, rows);
    for (size_t i = 0; i < booster->ensemble->trees.count; i++) {
        memset(outputs, 0, rows * sizeof *outputs);
        tree_add_outputs(&booster->ensemble->trees.items[i], table->values.items, rows, table->columns,
                         outputs);
        for (size_t row = 0; row < rows; row++)
            booster->outputs[row] = (float)outputs[row];
        weigh_rows(booster);
    }
    free(outputs);
}

// Weighted means over the table, for the vote so far.
typedef struct {
    double loss, error;
} Fit;

static Fit measure_fit(const Booster *booster) {
    const Table *table = booster->table;
    float share = 1 / (float)booster->ensemble->trees.count;
    Fit fit = {0, 0};
    double total = 0;
    for (size_t row = 0; row < table_rows(table); row++) {
        bool label = table->labels.items[row];
        float weight = table->weights.items[row];
        fit.loss += weight * cross_entropy(label, booster->votes[row] * share, FIT_CLIP);
        fit.error += misjudges(label, booster->votes[row] * share) ? weight : 0;
        total += weight;
    }
    return (Fit){fit.loss / total, fit.error / total};
}

// Converged when neither the loss nor the error has fallen for `patience` rounds.
static void add_trees(Booster *booster) {
    const BoostOptions *options = booster->options;
    Fit best = {INFINITY, INFINITY};
    uint32_t idle = 0;
    for (uint32_t round = 0; round < options->rounds && (!options->patience || idle < options->patience);
         round++) {
        add_tree(booster);
        Fit fit = measure_fit(booster);
        idle++;
        if (fit.loss < best.loss * (1 - WORTHWHILE_GAIN) || fit.error < best.error) {
            best = (Fit){fmin(best.loss, fit.loss), fmin(best.error, fit.error)};
            idle = 0;
        }
        if (options->on_round)
            options->on_round(options->context, (uint32_t)booster->ensemble->trees.count, fit.loss);
    }
}

void shapley_boost(Ensemble *ensemble, const Table *table, const BoostOptions *options) {
    size_t rows = table_rows(table);
    ensemble->kind = ENSEMBLE_VOTE;
    ensemble->columns = table->columns;
    if (!rows)
        return;
    array_resize(&ensemble->feature_weights, table->columns);
    normalise_features(ensemble);
    BinnedTable binned = bins_make(table, options->jobs);
    Booster booster = {.table = table,
                       .options = options,
                       .ensemble = ensemble,
                       .cart = cart_new(&binned),
                       .weights = memory_copy(table->weights.items, rows, sizeof(float)),
                       .outputs = NEW(float, rows),
                       .votes = NEW(float, rows)};
    replay_trees(&booster);
    add_trees(&booster);
    free(booster.weights);
    free(booster.outputs);
    free(booster.votes);
    array_free(&booster.examples);
    array_free(&booster.features);
    cart_free(booster.cart);
    bins_free(&binned);
}
