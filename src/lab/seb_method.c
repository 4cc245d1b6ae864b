// Shapley ensemble boosting in the lab, and the random forest that the paper compares it with.
#include "detect/seb_detector.h"
#include "lab/seb_samples.h"
#include "learn/boosting.h"
#include "learn/shap.h"

enum { TREES = SEB_SAMPLE_SETTINGS, DEPTH, FEATURE_SHARE, FOREST_SETTING_COUNT };
enum { SAMPLE = FOREST_SETTING_COUNT, ALPHA, BETA, L1, L2, PATIENCE };
enum { ATTRIBUTED_SAMPLES = 300 };

// clang-format off
#define SAMPLE_SETTINGS \
    [SEB_TROJANS] = {"trojans", "0", 0, 1e5, "Trojans to inject into each clean netlist", NULL, true, true}, \
    [SEB_CLEAN] = {"clean", "bare", 0, 0, "beside each injected Trojan: the bare host, or a matched edit", NULL, false, true}, \
    [SEB_PAPER_TROJANS] = {"paper-trojans", "143", 4, 1e5, "Trojans injected into each host of the paper's protocol", NULL, true, true}, \
    [SEB_PAPER_REPEATS] = {"paper-repeats", "8", 1, 1e4, "sets of test vectors for each listed design there", NULL, true, true}, \
    [SEB_PAPER_HOSTS] = {"paper-hosts", "c2670+c5315+c6288+c7552+s13207+s15850+s35932", 0, 0, "the families that it injects into", NULL, false, true}
// clang-format on

static const SettingInfo SEB_SETTINGS[] = {
    SAMPLE_SETTINGS,
    [TREES] = {"trees", "1000", 1, 1e5, "the most trees to add", NULL, true, false},
    [DEPTH] = {"depth", "5", 1, TREE_DEPTH_LIMIT, "levels of a tree", "3,5", true, false},
    [FEATURE_SHARE] = {"features", "0.35", 0.01, 1, "share of the features that a tree sees", "0.2,0.35,0.6",
                       false, false},
    [SAMPLE] = {"sample", "512", 2, 1e7, "designs drawn for a tree", NULL, true, false},
    [ALPHA] = {"alpha", "0.3", 0, 100, "how fast misjudged designs gain weight", "0.03,0.3,3", false, false},
    [BETA] = {"beta", "1", 0, 100, "how fast SHAP values move the features' weights", "0.1,1,10", false,
              false},
    [L1] = {"l1", "0.05", 0, 1e6, "soft threshold on a leaf's value", NULL, false, false},
    [L2] = {"l2", "0.1", 0, 1e6, "shrinkage of a leaf's value", NULL, false, false},
    [PATIENCE] = {"patience", "100", 0, 1e5, "stop after so many trees without gain; 0 for never", NULL, true,
                  false},
};

static const SettingInfo FOREST_SETTINGS[FOREST_SETTING_COUNT] = {
    SAMPLE_SETTINGS,
    [TREES] = {"trees", "100", 1, 1e5, "trees to add", NULL, true, false},
    [DEPTH] = {"depth", "20", 1, TREE_DEPTH_LIMIT, "levels of a tree", "5,10,20", true, false},
    [FEATURE_SHARE] = {"features", "0.14", 0.01, 1, "share of the features that a split sees", "0.14,0.35",
                       false, false},
};

static void add_rows(Table *table, Samples samples, size_t most) {
    size_t count = MIN_OF(samples.count, most);
    for (size_t i = 0; i < count; i++) {
        const Sample *sample = samples.items[i * samples.count / count];
        table_add(table, ((const DesignFeatures *)sample->data)->values, sample->is_infected, 1);
    }
}

static void after_round(void *context, uint32_t trees, double loss) {
    (void)trees;
    Training *training = context;
    curves_add(&training->curves, "loss", "tree", (float)loss);
    training_advance(training, 1 / training->settings[TREES].number);
}

static const char *train_with(Training *training, BoostOptions options,
                              void (*learn)(Ensemble *, const Table *, const BoostOptions *)) {
    Ensemble ensemble = {0};
    const char *problem = training->resumed ? seb_open(&ensemble, training->resumed) : NULL;
    if (problem)
        return problem;
    options.rounds = (uint32_t)training->settings[TREES].number;
    options.shape.depth = (uint32_t)training->settings[DEPTH].number;
    options.feature_share = (float)training->settings[FEATURE_SHARE].number;
    options.seed = training->seed;
    options.jobs = training->jobs;
    options.on_round = after_round;
    options.context = training;
    Table table = {.columns = DESIGN_FEATURE_COUNT};
    add_rows(&table, training->samples, SIZE_MAX);
    table_balance(&table, 0.5);
    learn(&ensemble, &table, &options);
    ensemble_write(&ensemble, &training->writer, SEB_COMPONENT);
    table_free(&table);
    ensemble_free(&ensemble);
    return NULL;
}

static const char *train_boosted(Training *training) {
    const Setting *given = training->settings;
    BoostOptions options = shapley_boost_defaults();
    options.sample_rows = (uint32_t)given[SAMPLE].number;
    options.rate = (float)given[ALPHA].number;
    options.feature_rate = (float)given[BETA].number;
    options.shape.l1 = (float)given[L1].number;
    options.shape.l2 = (float)given[L2].number;
    options.patience = (uint32_t)given[PATIENCE].number;
    return train_with(training, options, shapley_boost);
}

static const char *train_forest(Training *training) {
    return train_with(training, forest_defaults(), forest_grow);
}

static const char *open_trees(const ModelFile *model, void **opened) {
    Ensemble ensemble;
    const char *problem = seb_open(&ensemble, model);
    *opened = problem ? NULL : memory_copy(&ensemble, 1, sizeof ensemble);
    return problem;
}

static void close_trees(void *opened) {
    ensemble_free(opened);
    free(opened);
}

static void judge(const void *opened, const Sample *sample, Result *result) {
    array_push(&result->findings, (Finding){.score = seb_score(opened, sample->data)});
}

static void attribute(const void *opened, Samples samples, Attributions *attributions) {
    Table table = {.columns = DESIGN_FEATURE_COUNT};
    add_rows(&table, samples, ATTRIBUTED_SAMPLES);
    *attributions = (Attributions){.features = DESIGN_FEATURE_NAMES,
                                   .columns = table.columns,
                                   .base = shap_base(opened),
                                   .unit = "score"};
    array_append(&attributions->values, table.values.items, table.values.count);
    array_append(&attributions->labels, table.labels.items, table.labels.count);
    array_resize(&attributions->contributions, table.values.count);
    shap_values(opened, table.values.items, table_rows(&table), 1, attributions->contributions.items);
    table_free(&table);
}

#define DESIGN_METHOD(method_name, method_settings, trainer)                                                 \
    {                                                                                                        \
        .name = (method_name), .settings = (method_settings), .setting_count = COUNT_OF(method_settings),    \
        .paper = {.folds = 4, .rounds = 4, .by_row = true, .choose = seb_choose_paper_samples},              \
        .can_resume = true, .prepare = seb_prepare, .train = (trainer), .open = open_trees, .judge = judge,  \
        .close = close_trees, .attribute = attribute                                                         \
    }

const Method SEB_METHOD = DESIGN_METHOD("seb", SEB_SETTINGS, train_boosted);
const Method FOREST_METHOD = DESIGN_METHOD("forest", FOREST_SETTINGS, train_forest);
