// Training and scoring through the model file, on bags whose label is one planted triple.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>

#include "base/random.h"
#include "learn/code2vec.h"

enum { BAG_COUNT = 96, HELD_OUT = 32, BAG_SIZE = 60, WORDS = 40, PLANTED_AT = 17, EPOCHS = 40 };
static const Triple PLANTED = {1000, 2000, 1001};

typedef struct {
    Triple triples[BAG_COUNT][BAG_SIZE];
    Bag bags[BAG_COUNT];
} Data;

static Data *make_data(void) {
    Data *data = NEW(Data, 1);
    Random random = random_stream(1, 0);
    for (size_t bag = 0; bag < BAG_COUNT; bag++) {
        for (size_t index = 0; index < BAG_SIZE; index++) {
            uint64_t word = random_word(&random);
            data->triples[bag][index] = (Triple){word % WORDS, (word >> 20) % WORDS, (word >> 40) % WORDS};
        }
        if (bag % 2)
            data->triples[bag][PLANTED_AT] = PLANTED;
        data->bags[bag] = (Bag){.triples = data->triples[bag], .count = BAG_SIZE, .positive = bag % 2};
    }
    return data;
}

static Code2vecSettings small_settings(void) {
    Code2vecSettings settings = code2vec_defaults();
    settings.dimension = 10;
    settings.epochs = EPOCHS;
    settings.rate = 0.02F;
    settings.unknown_rate = 0.02F;
    return settings;
}

static ModelFile train(const Data *data, const Code2vecSettings *settings, CurvePoint *curve) {
    ModelWriter writer = {0};
    code2vec_train((Bags){data->bags + HELD_OUT, BAG_COUNT - HELD_OUT}, (Bags){data->bags, HELD_OUT},
                   settings, &writer, "net", curve);
    return model_writer_finish(&writer, "test");
}

static void finds_the_planted_triple_in_unseen_bags(void **state) {
    Data *data = *state;
    Code2vecSettings settings = small_settings();
    CurvePoint curve[EPOCHS];
    ModelFile model = train(data, &settings, curve);
    Code2vec network;
    assert_null(code2vec_open(&network, &model, "net"));
    double loss = 0;
    for (size_t bag = 0; bag < HELD_OUT; bag++) {
        float attention[BAG_SIZE];
        float score = code2vec_score(&network, data->triples[bag], BAG_SIZE, attention);
        assert_int_equal(score > 0.5F, bag % 2);
        loss -= logf(bag % 2 ? score : 1 - score) / HELD_OUT;
        float total = 0;
        for (size_t index = 0; index < BAG_SIZE; index++) {
            total += attention[index];
            assert_true(bag % 2 == 0 || attention[index] <= attention[PLANTED_AT]);
        }
        assert_float_equal(total, 1, 1e-5);
    }
    assert_true(curve[EPOCHS - 1].held_out_loss < curve[0].held_out_loss / 10);
    // The file, with its bytes for weights, scores as the network that was trained.
    assert_float_equal(loss / curve[EPOCHS - 1].held_out_loss, 1, 0.05);
    model_file_free(&model);
}

static uint64_t checksum_with(const Data *data, Code2vecSettings settings, CurvePoint *curve) {
    ModelFile model = train(data, &settings, curve);
    uint64_t checksum = model.checksum;
    model_file_free(&model);
    return checksum;
}

static void only_the_seed_changes_the_file(void **state) {
    Code2vecSettings settings = code2vec_defaults();
    settings.epochs = 2;
    settings.batch = 32; // enough for the threads to be used
    settings.jobs = 1;
    uint64_t alone = checksum_with(*state, settings, NULL);
    settings.jobs = 3;
    CurvePoint curve[2];
    assert_int_equal(checksum_with(*state, settings, curve), alone);
    settings.seed = 1;
    assert_int_not_equal(checksum_with(*state, settings, NULL), alone);
}

static void pruned_and_unseen_words_are_the_unknown_word(void **state) {
    Code2vecSettings settings = small_settings();
    settings.epochs = 2;
    settings.max_tokens = settings.max_paths = WORDS; // the planted words are the least widespread
    ModelFile model = train(*state, &settings, NULL);
    Code2vec network;
    assert_null(code2vec_open(&network, &model, "net"));
    assert_int_equal(network.tokens.row_count, WORDS + 1);
    float unseen = code2vec_score(&network, &(Triple){5555, 6666, 7777}, 1, NULL);
    assert_true(code2vec_score(&network, &PLANTED, 1, NULL) == unseen);
    assert_true(code2vec_score(&network, &(Triple){0, 0, 0}, 1, NULL) != unseen);
    model_file_free(&model);
}

static void empty_bags_teach_the_bias(void **state) {
    (void)state;
    Code2vecSettings settings = small_settings();
    settings.epochs = 400;
    const Bag bags[] = {{.positive = true, .weight = 3}, {.positive = false}};
    ModelWriter writer = {0};
    code2vec_train((Bags){bags, COUNT_OF(bags)}, (Bags){0}, &settings, &writer, "net", NULL);
    ModelFile model = model_writer_finish(&writer, "test");
    Code2vec network;
    assert_null(code2vec_open(&network, &model, "net"));
    assert_float_equal(code2vec_score(&network, NULL, 0, NULL), 0.75, 0.01);
    assert_non_null(code2vec_open(&network, &model, "other"));
    model_file_free(&model);
}

// As if the checksum had been forged: the model is refused, or gives a probability.
static void forged_bytes_do_no_harm(void **state) {
    Data *data = *state;
    Code2vecSettings settings = small_settings();
    settings.epochs = 1;
    ModelFile model = train(data, &settings, NULL);
    size_t refused = 0;
    for (size_t at = 0; at < model.length; at++) {
        model.owned[at] ^= 0x7f;
        ModelFile forged;
        Code2vec network;
        if (model_file_embedded(&forged, model.owned, model.length) ||
            code2vec_open(&network, &forged, "net")) {
            refused++;
        } else {
            float score = code2vec_score(&network, data->triples[1], BAG_SIZE, NULL);
            assert_true(score >= 0 && score <= 1);
        }
        model.owned[at] ^= 0x7f;
    }
    assert_in_range(refused, 100, model.length / 2);
    model_file_free(&model);
}

static int set_up(void **state) {
    *state = make_data();
    return 0;
}

static int tear_down(void **state) {
    free(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_planted_triple_in_unseen_bags),
        cmocka_unit_test(only_the_seed_changes_the_file),
        cmocka_unit_test(pruned_and_unseen_words_are_the_unknown_word),
        cmocka_unit_test(empty_bags_teach_the_bias),
        cmocka_unit_test(forged_bytes_do_no_harm),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
