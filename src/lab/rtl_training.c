// A design is labelled, not its candidates, and a Trojan shows as several overlapping ones. So first trees
// pick the most suspicious candidate of each Trojan, and only that one is learned as positive.
//
// The attention score that the trees learn from, and the threshold, both come from inner folds that keep
// families apart: they are as good as they will be on a stranger's design, and no better.
#include "lab/rtl_training.h"

#include "detect/rtl/model.h"
#include "lab/rtl_samples.h"
#include "learn/boosting.h"
#include "learn/ensemble_file.h"

enum { FOLDS = 3, ALL_FOLDS = FOLDS, PICKING_TREES = 60, EASY_NEGATIVE_STEP = 6 };
static const float TELLING_RARITY = 7, PUBLISHED_WEIGHT = 3, HARD_NEGATIVE_OUTPUT = -5;

typedef struct {
    MeasureRow measures;
    Bag bag;
    uint32_t sample, fold;
    float output; // of the latest trees that scored it
} Example;

typedef struct {
    Training *training;
    ARRAY(Example) examples; // those of one sample follow each other
    bool uses_circuit, uses_attention, uses_shapley;
    int8_t trend[MEASURE_COUNT];
} Trainer;

// An injected trigger can land on signals so narrow that it is no different from honest logic.
static bool stands_out(const CandidateMeasures *measures) {
    return measures->rarity >= TELLING_RARITY || measures->own_sticky > 0 || measures->masked_bits > 0 ||
           (measures->reaches_nothing > 0 && measures->own_generator_bits > 0);
}

static void gather(Trainer *trainer) {
    Samples samples = trainer->training->samples;
    Map families = {0};
    for (size_t i = 0; i < samples.count; i++)
        map_intern(&families, samples.items[i]->family, (uint32_t)families.count);
    for (uint32_t i = 0; i < samples.count; i++) {
        const RtlSample *data = samples.items[i]->data;
        uint32_t fold = (families.count >= FOLDS ? map_get(&families, samples.items[i]->family) : i) % FOLDS;
        size_t rivals = 0;
        for (size_t k = 0; k < data->rows.count; k++)
            rivals += data->rows.items[k].is_trojan;
        for (size_t k = 0; k < data->rows.count; k++) {
            const RtlRow *row = &data->rows.items[k];
            bool is_faint = row->is_trojan && !stands_out(&row->measures.named);
            float weight = samples.items[i]->is_generated || is_faint ? 1 : PUBLISHED_WEIGHT;
            Bag bag = {data->triples.items + row->first_triple, row->triple_count, row->is_trojan,
                       row->is_trojan ? weight / (float)rivals : 1};
            if (row->triple_count && !(is_faint && samples.items[i]->is_generated))
                array_push(&trainer->examples, {row->measures, bag, i, fold, 0});
        }
    }
    map_free(&families);
}

// Trains on all folds but `left_out`, and scores that one; with ALL_FOLDS it trains on all and scores all.
static Ensemble grow_trees(Trainer *trainer, uint32_t left_out, uint32_t trees, bool by_shapley) {
    Table table = {.columns = MEASURE_COUNT};
    for (size_t i = 0; i < trainer->examples.count; i++) {
        const Example *example = &trainer->examples.items[i];
        if (example->fold != left_out)
            table_add(&table, example->measures.row, example->bag.positive, example->bag.weight);
    }
    BoostOptions options = by_shapley ? shapley_boost_defaults() : gradient_boost_defaults();
    options.shape.trend = trainer->trend;
    options.shape.depth = (uint32_t)trainer->training->settings[RTL_DEPTH].number;
    options.rounds = trees;
    options.feature_share = 0.4F;
    options.seed = trainer->training->seed;
    options.jobs = trainer->training->jobs;
    if (by_shapley)
        table_balance(&table, 0.3);
    Ensemble ensemble = {0};
    (by_shapley ? shapley_boost : gradient_boost)(&ensemble, &table, &options);
    table_free(&table);
    for (size_t i = 0; i < trainer->examples.count; i++) {
        Example *example = &trainer->examples.items[i];
        if (left_out == ALL_FOLDS || example->fold == left_out)
            example->output = (float)ensemble_output(&ensemble, example->measures.row);
    }
    return ensemble;
}

static void keep_best_of_each_trojan(Trainer *trainer) {
    Ensemble picker = grow_trees(trainer, ALL_FOLDS, PICKING_TREES, false);
    ensemble_free(&picker);
    Example *examples = trainer->examples.items;
    size_t kept = 0;
    Example *best = NULL;
    for (size_t i = 0; i < trainer->examples.count; i++) {
        Example example = examples[i];
        if (example.bag.positive && best && best->sample == example.sample) {
            float weight = best->bag.weight + example.bag.weight;
            *best = example.output > best->output ? example : *best;
            best->bag.weight = weight;
        } else {
            best = example.bag.positive ? &examples[kept] : best;
            examples[kept++] = example;
        }
    }
    trainer->examples.count = kept;
}

static void train_attention(const Trainer *trainer, uint32_t left_out, ModelWriter *writer) {
    ARRAY(Bag) bags = {0};
    for (size_t i = 0; i < trainer->examples.count; i++) {
        const Example *example = &trainer->examples.items[i];
        bool is_telling =
            example->bag.positive || example->output > HARD_NEGATIVE_OUTPUT || i % EASY_NEGATIVE_STEP == 0;
        if (example->fold != left_out && is_telling)
            array_push(&bags, example->bag);
    }
    Code2vecSettings settings = code2vec_defaults();
    settings.dimension = 32;
    settings.epochs = 8;
    settings.batch = 64;
    settings.rate = 0.005F;
    settings.seed = trainer->training->seed;
    settings.jobs = 1; // the batches are too small to share
    code2vec_train((Bags){bags.items, bags.count}, (Bags){0}, &settings, writer, RTL_ATTENTION, NULL);
    array_free(&bags);
}

static void measure_attention(Trainer *trainer, uint32_t fold) {
    ModelWriter writer = {0};
    train_attention(trainer, fold, &writer);
    ModelFile file = model_writer_finish(&writer, "rtl");
    Code2vec network;
    bool is_usable = !code2vec_open(&network, &file, RTL_ATTENTION);
    for (size_t i = 0; is_usable && i < trainer->examples.count; i++) {
        Example *example = &trainer->examples.items[i];
        if (example->fold == fold)
            example->measures.named.attention =
                rtl_attention_measure(&network, example->bag.triples, example->bag.count, NULL);
    }
    model_file_free(&file);
}

static int compare_falling(const void *a, const void *b) {
    return COMPARE(*(const float *)b, *(const float *)a);
}

// Fits the scores to whole designs, each as suspicious as its worst candidate. It then moves them, as another
// prior would, until the allowed share of clean designs pass one half.
static void calibrate(const Trainer *trainer, Ensemble *ensemble) {
    Samples samples = trainer->training->samples;
    Table designs = {.columns = 1};
    ARRAY(float) clean = {0};
    for (size_t i = 0, next = 0; i < samples.count; i++) {
        float worst = ensemble->kind == ENSEMBLE_VOTE ? 0 : 4 * HARD_NEGATIVE_OUTPUT;
        bool has_trojan = false;
        for (; next < trainer->examples.count && trainer->examples.items[next].sample == i; next++) {
            worst = fmaxf(worst, trainer->examples.items[next].output);
            has_trojan |= trainer->examples.items[next].bag.positive;
        }
        bool is_listed_clean = !samples.items[i]->is_infected && !samples.items[i]->is_generated;
        if (has_trojan || is_listed_clean)
            table_add(&designs, &worst, has_trojan, 1);
        if (is_listed_clean)
            array_push(&clean, worst);
    }
    table_balance(&designs, 0.5);
    ensemble_calibrate(ensemble, designs.values.items, designs.labels.items, designs.weights.items,
                       table_rows(&designs));
    array_sort(&clean, compare_falling);
    size_t allowed = (size_t)(trainer->training->settings[RTL_FALSE_ALARMS].number * (double)clean.count);
    // A handful of clean designs cannot show a rate of a few per cent.
    if (allowed && allowed < clean.count) {
        double border = ensemble_probability(ensemble, (clean.items[allowed - 1] + clean.items[allowed]) / 2);
        ensemble->calibration.offset -= (float)log(fmax(border, 1e-9) / fmax(1 - border, 1e-9));
    }
    array_free(&clean);
    table_free(&designs);
}

static const char *read_settings(Trainer *trainer) {
    const char *parts = trainer->training->settings[RTL_PARTS].text;
    const char *boosting = trainer->training->settings[RTL_BOOSTING].text;
    trainer->uses_circuit = strcmp(parts, "attention") != 0;
    trainer->uses_attention = strcmp(parts, "circuit") != 0;
    trainer->uses_shapley = strcmp(boosting, "shapley") == 0;
    for (size_t column = 0; column < MEASURE_COUNT; column++)
        trainer->trend[column] = measure_info(column)->trend;
    if (trainer->uses_circuit && trainer->uses_attention && strcmp(parts, "both") != 0)
        return "parts must be both, circuit or attention";
    return trainer->uses_shapley || strcmp(boosting, "gradient") == 0
               ? NULL
               : "boosting must be gradient or shapley";
}

static bool has_both_classes(const Trainer *trainer) {
    size_t positives = 0;
    for (size_t i = 0; i < trainer->examples.count; i++)
        positives += trainer->examples.items[i].bag.positive;
    return positives && positives < trainer->examples.count;
}

static void fit(Trainer *trainer) {
    Training *training = trainer->training;
    const double step = 1.0 / (2 * FOLDS + 2);
    keep_best_of_each_trojan(trainer);
    for (uint32_t fold = 0; fold < FOLDS; fold++) {
        if (trainer->uses_attention)
            measure_attention(trainer, fold);
        training_advance(training, step);
    }
    train_attention(trainer, ALL_FOLDS, &training->writer);
    training_advance(training, step);
    for (size_t i = 0; !trainer->uses_circuit && i < trainer->examples.count; i++) {
        CandidateMeasures *measures = &trainer->examples.items[i].measures.named;
        *measures = (CandidateMeasures){.attention = measures->attention};
    }

    uint32_t trees = (uint32_t)training->settings[RTL_TREE_COUNT].number;
    Ensemble ensemble = grow_trees(trainer, ALL_FOLDS, trees, trainer->uses_shapley);
    for (uint32_t fold = 0; fold < FOLDS; fold++) {
        Ensemble inner = grow_trees(trainer, fold, trees, trainer->uses_shapley);
        ensemble_free(&inner);
        training_advance(training, step);
    }
    calibrate(trainer, &ensemble);
    ensemble_write(&ensemble, &training->writer, RTL_TREES);
    ensemble_free(&ensemble);
    training_advance(training, step);
}

const char *rtl_train(Training *training) {
    Trainer trainer = {.training = training};
    const char *problem = read_settings(&trainer);
    gather(&trainer);
    if (!problem && !has_both_classes(&trainer))
        problem = "the designs hold no suspicious logic to learn from, or no honest logic to tell it from";
    if (!problem)
        fit(&trainer);
    array_free(&trainer.examples);
    return problem;
}
