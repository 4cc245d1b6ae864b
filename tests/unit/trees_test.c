// The tree learners, SHAP, calibration and the file form of an ensemble.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/random.h"
#include "learn/boosting.h"
#include "learn/ensemble_file.h"
#include "learn/shap.h"

enum { COLUMNS = 7, SUBSETS = 1 << COLUMNS };

typedef void Learner(Ensemble *ensemble, const Table *table, const BoostOptions *options);
typedef bool Rule(const float *row, Random *random);

static bool corner(const float *row, Random *random) {
    (void)random;
    return row[0] > 0.6F ? row[1] < 0.7F : row[2] > 0.8F;
}

static bool slope(const float *row, Random *random) {
    return random_chance(random, row[0] * row[1]);
}

static bool needle(const float *row, Random *random) {
    (void)random;
    return row[0] > 0.9F && row[1] > 0.9F && row[2] > 0.7F;
}

static Table table_of(Rule *rule, size_t rows, uint64_t seed) {
    Table table = {.columns = COLUMNS};
    Random random = random_stream(seed, 0);
    for (size_t i = 0; i < rows; i++) {
        float row[COLUMNS];
        for (size_t column = 0; column < COLUMNS; column++)
            row[column] = (float)random_unit(&random);
        table_add(&table, row, rule(row, &random), 1);
    }
    return table;
}

static Ensemble trained(Learner *learner, BoostOptions options, uint32_t rounds, const Table *table) {
    Ensemble ensemble = {0};
    options.rounds = rounds;
    learner(&ensemble, table, &options);
    return ensemble;
}

// The mean of the two classes' accuracies.
static double accuracy(const Ensemble *ensemble, const Table *table) {
    double right[2] = {0, 0};
    double all[2] = {0, 0};
    for (size_t i = 0; i < table_rows(table); i++) {
        uint8_t label = table->labels.items[i];
        right[label] +=
            (ensemble_probability(ensemble, ensemble_output(ensemble, table_row(table, i))) > 0.5) == label;
        all[label]++;
    }
    return (right[0] / all[0] + right[1] / all[1]) / 2;
}

static ModelFile file_of(const Ensemble *ensemble) {
    ModelWriter writer = {0};
    ensemble_write(ensemble, &writer, "trees");
    return model_writer_finish(&writer, "test");
}

static const struct {
    Learner *learn;
    BoostOptions (*defaults)(void);
} LEARNERS[] = {{shapley_boost, shapley_boost_defaults},
                {gradient_boost, gradient_boost_defaults},
                {forest_grow, forest_defaults}};

static void each_learner_generalises(void **state) {
    (void)state;
    Table training = table_of(corner, 2000, 1);
    Table testing = table_of(corner, 2000, 2);
    for (size_t i = 0; i < COUNT_OF(LEARNERS); i++) {
        BoostOptions options = LEARNERS[i].defaults();
        options.feature_share = 0.8F;
        Ensemble ensemble = trained(LEARNERS[i].learn, options, 60, &training);
        assert_true(accuracy(&ensemble, &testing) > 0.98);
        ensemble_free(&ensemble);
    }
    table_free(&training);
    table_free(&testing);
}

static void threads_change_no_byte(void **state) {
    (void)state;
    Table table = table_of(slope, 25000, 3);
    for (size_t i = 0; i < COUNT_OF(LEARNERS); i++) {
        uint64_t checksums[2];
        for (unsigned run = 0; run < 2; run++) {
            BoostOptions options = LEARNERS[i].defaults();
            options.jobs = 1 + 2 * run;
            options.sample_rows = 0;
            options.shape.depth = 5;
            Ensemble ensemble = trained(LEARNERS[i].learn, options, 3, &table);
            ModelFile file = file_of(&ensemble);
            checksums[run] = hash_bytes(file.bytes, file.length);
            model_file_free(&file);
            ensemble_free(&ensemble);
        }
        assert_int_equal(checksums[0], checksums[1]);
    }
    table_free(&table);
}

static void a_stump_holds_weighted_shares(void **state) {
    (void)state;
    Table table = {.columns = 1};
    table_add(&table, (float[]){1}, false, 3);
    table_add(&table, (float[]){1}, true, 1);
    table_add(&table, (float[]){5}, true, 3);
    table_add(&table, (float[]){5}, false, 1);
    BoostOptions options = {.shape = {.depth = 1}, .feature_share = 1, .rate = 1};
    Ensemble ensemble = trained(gradient_boost, options, 1, &table);
    assert_float_equal(ensemble.trees.items[0].nodes.items[0].threshold, 3, 0);
    assert_float_equal(ensemble_output(&ensemble, (float[]){2}), -1, 1e-5); // (¼ − ½) / ¼
    assert_float_equal(ensemble_output(&ensemble, (float[]){NAN}), -1, 1e-5);
    assert_float_equal(ensemble_output(&ensemble, (float[]){INFINITY}), 1, 1e-5);
    ensemble_free(&ensemble);
    options.shape = (TreeShape){.depth = 1, .l1 = 0.5F, .l2 = 1};
    ensemble = trained(gradient_boost, options, 1, &table);
    assert_float_equal(ensemble_output(&ensemble, (float[]){9}), 0.25, 1e-5); // (1 − l1) / (1 + l2)
    ensemble_free(&ensemble);
    table_free(&table);
}

// The tree's expected output when only the features in `known` are.
static double expectation(const Tree *tree, const float *row, unsigned known) {
    double *values = NEW(double, tree->nodes.count);
    for (uint32_t index = (uint32_t)tree->nodes.count; index--;) {
        const TreeNode *node = &tree->nodes.items[index];
        const TreeNode *left = &tree->nodes.items[node->left];
        if (tree_is_leaf(tree, index))
            values[index] = node->value;
        else if (known >> node->feature & 1)
            values[index] = values[node->left + (row[node->feature] > node->threshold)];
        else
            values[index] =
                (values[node->left] * left[0].cover + values[node->left + 1] * left[1].cover) / node->cover;
    }
    double value = values[0];
    free(values);
    return value;
}

// Shapley's definition, subset by subset.
static void add_shapley_values(const Tree *tree, const float *row, double share, double *values) {
    double worth[SUBSETS];
    for (unsigned known = 0; known < SUBSETS; known++)
        worth[known] = expectation(tree, row, known);
    for (unsigned known = 0; known < SUBSETS - 1; known++) {
        int size = __builtin_popcount(known);
        double weight = tgamma(size + 1) * tgamma(COLUMNS - size) / tgamma(COLUMNS + 1);
        for (unsigned column = 0; column < COLUMNS; column++)
            values[column] += share * weight * (worth[known | 1U << column] - worth[known]);
    }
}

static void check_explanation(const Ensemble *ensemble, const float *row) {
    double values[COLUMNS];
    double expected[COLUMNS] = {0};
    shap_values(ensemble, row, 1, 1, values);
    for (size_t tree = 0; tree < ensemble->trees.count; tree++)
        add_shapley_values(&ensemble->trees.items[tree], row, 1 / ensemble_voters(ensemble), expected);
    double sum = shap_base(ensemble);
    for (size_t column = 0; column < COLUMNS; column++) {
        assert_true(fabs(values[column] - expected[column]) < 1e-7);
        sum += values[column];
    }
    assert_true(fabs(sum - ensemble_output(ensemble, row)) < 1e-7);
}

static void shap_equals_brute_force(void **state) {
    (void)state;
    Table table = table_of(slope, 500, 4);
    for (size_t i = 0; i < COUNT_OF(LEARNERS); i++) {
        BoostOptions options = LEARNERS[i].defaults();
        options.feature_share = 1;
        Ensemble ensemble = trained(LEARNERS[i].learn, options, 3, &table);
        assert_true(ensemble.trees.items[0].depth >= 5);
        for (size_t row = 0; row < 8; row++)
            check_explanation(&ensemble, table_row(&table, row));
        ensemble_free(&ensemble);
    }
    table_free(&table);
}

static void a_batch_equals_single_rows(void **state) {
    (void)state;
    Table table = table_of(slope, 301, 5);
    Ensemble ensemble = trained(gradient_boost, gradient_boost_defaults(), 10, &table);
    float outputs[301];
    ensemble_outputs(&ensemble, table.values.items, COUNT_OF(outputs), 2, outputs);
    for (size_t row = 0; row < COUNT_OF(outputs); row++)
        assert_true(outputs[row] == (float)ensemble_output(&ensemble, table_row(&table, row)));
    ensemble_free(&ensemble);
    table_free(&table);
}

static void trends_hold_on_noisy_data(void **state) {
    (void)state;
    Table table = table_of(slope, 1500, 6);
    BoostOptions options = gradient_boost_defaults();
    options.shape.trend = (int8_t[COLUMNS]){1, 0, -1};
    Ensemble ensemble = trained(gradient_boost, options, 30, &table);
    size_t rises = 0;
    for (size_t i = 0; i < table_rows(&table); i++) {
        float row[COLUMNS];
        memcpy(row, table_row(&table, i), sizeof row);
        double before = ensemble_output(&ensemble, row);
        row[0] += 0.05F;
        row[2] -= 0.05F;
        assert_true(ensemble_output(&ensemble, row) >= before);
        rises += ensemble_output(&ensemble, row) > before;
    }
    assert_true(rises > 500);
    ensemble_free(&ensemble);
    table_free(&table);
}

static void sampling_finds_rare_positives(void **state) {
    (void)state;
    Table training = table_of(needle, 40000, 7);
    Table testing = table_of(needle, 40000, 8);
    BoostOptions options = gradient_boost_defaults();
    options.sample_rows = 2000;
    options.feature_share = 1;
    Ensemble ensemble = trained(gradient_boost, options, 40, &training);
    assert_true(accuracy(&ensemble, &testing) > 0.95);
    ensemble_free(&ensemble);
    table_free(&training);
    table_free(&testing);
}

static void shap_moves_weight_to_useful_features(void **state) {
    (void)state;
    Table table = table_of(corner, 1000, 9);
    BoostOptions options = shapley_boost_defaults();
    options.feature_share = 0.6F;
    options.patience = 0;
    Ensemble ensemble = trained(shapley_boost, options, 300, &table);
    for (size_t useful = 0; useful < 3; useful++)
        for (size_t noise = 3; noise < COLUMNS; noise++)
            assert_true(ensemble.feature_weights.items[useful] > ensemble.feature_weights.items[noise]);
    ensemble_free(&ensemble);
    table_free(&table);
}

static void resuming_keeps_trees_and_learns_new_rows(void **state) {
    (void)state;
    Table table = table_of(corner, 1000, 10);
    Table fresh = table_of(corner, 300, 11);
    for (size_t i = 0; i < table_rows(&fresh); i++) {
        fresh.values.items[i * COLUMNS + 5] = 2;
        fresh.labels.items[i] = table_row(&fresh, i)[4] > 0.5F;
    }
    BoostOptions options = shapley_boost_defaults();
    options.feature_share = 0.9F;
    Ensemble before = trained(shapley_boost, options, 30, &table);
    Ensemble after = ensemble_copy(&before);
    table_append(&table, &fresh);
    options.rounds = 150;
    shapley_boost(&after, &table, &options);
    assert_true(accuracy(&before, &fresh) < 0.65);
    assert_true(accuracy(&after, &fresh) > 0.95);
    assert_true(accuracy(&after, &table) > 0.97);
    const TreeNodes *last = &before.trees.items[29].nodes;
    assert_memory_equal(last->items, after.trees.items[29].nodes.items, last->count * sizeof(TreeNode));
    ensemble_free(&before);
    ensemble_free(&after);
    table_free(&table);
    table_free(&fresh);
}

static void calibration_recovers_the_line(void **state) {
    (void)state;
    enum { COUNT = 20000 };
    float *log_odds = NEW(float, COUNT);
    uint8_t *labels = NEW(uint8_t, COUNT);
    Random random = random_stream(12, 0);
    for (size_t i = 0; i < COUNT; i++) {
        log_odds[i] = (float)(16 * random_unit(&random) - 8);
        labels[i] = random_chance(&random, logistic(0.5 * log_odds[i] - 1));
    }
    Calibration calibration = calibration_fit(log_odds, labels, NULL, COUNT);
    assert_float_equal(1 + calibration.extra_slope, 0.5, 0.03);
    assert_float_equal(calibration.offset, -1, 0.08);
    free(log_odds);
    free(labels);
}

static void a_file_gives_the_same_trees_or_a_refusal(void **state) {
    (void)state;
    Table table = table_of(slope, 300, 13);
    Ensemble ensemble = trained(shapley_boost, shapley_boost_defaults(), 3, &table);
    ModelFile file = file_of(&ensemble);
    Ensemble read;
    assert_non_null(ensemble_read(&read, &file, "trees", COLUMNS + 1));
    assert_non_null(ensemble_read(&read, &file, "other", COLUMNS));
    assert_null(ensemble_read(&read, &file, "trees", COLUMNS));
    const TreeNodes *nodes = &ensemble.trees.items[2].nodes;
    assert_memory_equal(nodes->items, read.trees.items[2].nodes.items, nodes->count * sizeof(TreeNode));
    ensemble_free(&read);

    size_t count = 0;
    uint16_t *marks =
        (uint16_t *)model_file_array(&file, model_tag("trees", "nodes").text, sizeof *marks, &count);
    for (size_t i = 0; i < count; i++) {
        uint16_t kept = marks[i];
        marks[i] = i % 2 ? COLUMNS : (uint16_t)(kept < COLUMNS ? UINT16_MAX : 0);
        assert_non_null(ensemble_read(&read, &file, "trees", COLUMNS));
        marks[i] = kept;
    }
    model_file_free(&file);
    ensemble_free(&ensemble);
    table_free(&table);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_learner_generalises),
        cmocka_unit_test(threads_change_no_byte),
        cmocka_unit_test(a_stump_holds_weighted_shares),
        cmocka_unit_test(shap_equals_brute_force),
        cmocka_unit_test(a_batch_equals_single_rows),
        cmocka_unit_test(trends_hold_on_noisy_data),
        cmocka_unit_test(sampling_finds_rare_positives),
        cmocka_unit_test(shap_moves_weight_to_useful_features),
        cmocka_unit_test(resuming_keeps_trees_and_learns_new_rows),
        cmocka_unit_test(calibration_recovers_the_line),
        cmocka_unit_test(a_file_gives_the_same_trees_or_a_refusal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
