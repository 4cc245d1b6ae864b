// The network's gradients, against finite differences and against PyTorch on the same weights.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <stdio.h>

#include "learn/kernels.h"
#include "learn/network.h"

// tests/cli/test_code2vec_pytorch.py builds the same network and batch from the same formulas.
enum { DIMENSION = 5, TOKENS = 4, PATHS = 3, TRIPLES = 12, BAGS = 3, ADAM_STEPS = 3 };
static const float RATE = 0.01F;

typedef struct {
    float *value;
    const float *gradient;
} Parameter;

typedef ARRAY(Parameter) Parameters;

static void fill_batch(Batch *batch, size_t triples, size_t tokens, size_t paths) {
    batch->triples.count = batch->bags.count = 0;
    for (size_t index = 0; index < triples; index++)
        array_push(&batch->triples,
                   (Triple){index * 7 % tokens, index * 5 % paths, (index / 2 + 1) % tokens});
    for (size_t bag = 0; bag < BAGS; bag++)
        array_push(&batch->bags, (BatchBag){.first = bag * triples / BAGS,
                                            .count = triples / BAGS,
                                            .positive = bag != 1,
                                            .weight = 1 + 0.5F * (float)bag});
}

static double run(Network *network, Batch *batch, bool with_gradients) {
    fill_batch(batch, batch->triples.count, network->tokens.row_count, network->paths.row_count);
    network_run(network, batch, with_gradients);
    double loss = 0;
    for (size_t bag = 0; bag < BAGS; bag++)
        loss += (double)batch->bags.items[bag].weight * batch->bags.items[bag].loss / BAGS;
    return loss;
}

static void list_vector(Parameters *list, float *values, const float *gradients, size_t count) {
    for (size_t index = 0; index < count; index++)
        array_push(list, (Parameter){values + index, gradients + index});
}

static void list_embedding(Parameters *list, const Embedding *embedding, size_t width, size_t dimension) {
    for (size_t row = 0; row < embedding->row_count; row++)
        list_vector(list, embedding_row(embedding, width, row),
                    embedding->inputs.items + (embedding->slot_of_row[row] - 1) * width, dimension);
    for (size_t place = 0; place < embedding->outputs; place += width)
        for (size_t at = place; at < dimension * embedding->outputs; at += embedding->outputs)
            list_vector(list, embedding->projection + at, embedding->block_gradients.items + at, dimension);
}

// After a run with gradients: tokens, W for `from`, W for `to`, paths, W for paths, a, theta, b.
static Parameters list_parameters(const Network *network, size_t dimension) {
    Parameters list = {0};
    list_embedding(&list, &network->tokens, network->width, dimension);
    list_embedding(&list, &network->paths, network->width, dimension);
    for (size_t part = 0; part < 3; part++)
        list_vector(&list, network->head + part * network->width,
                    network->head_gradients.items + part * network->width, part < 2 ? dimension : 1);
    return list;
}

static Parameters set_up(Network *network, Batch *batch, size_t dimension, size_t tokens, size_t triples) {
    *network = network_create(dimension, tokens, PATHS, &(Random){0});
    fill_batch(batch, triples, tokens, PATHS);
    run(network, batch, true);
    Parameters list = list_parameters(network, dimension);
    for (size_t index = 0; index < list.count; index++)
        *list.items[index].value = (float)(0.8 * sin((double)(index * index + 1)));
    return list;
}

static void tear_down(Network *network, Batch *batch, Parameters *list) {
    network_free(network);
    array_free(&batch->triples);
    array_free(&batch->bags);
    array_free(list);
}

static void check_differences(size_t dimension, size_t tokens, size_t triples, float dropout, size_t stride) {
    const float nudge = 0.01F;
    Network network;
    Batch batch = {.dropout = dropout, .noise = 7};
    Parameters list = set_up(&network, &batch, dimension, tokens, triples);
    double largest = 0;
    for (size_t index = 0; index < list.count; index += stride) {
        run(&network, &batch, true);
        double gradient = *list.items[index].gradient;
        float *value = list.items[index].value;
        float kept = *value;
        *value = kept + nudge;
        double above = run(&network, &batch, false);
        *value = kept - nudge;
        double below = run(&network, &batch, false);
        *value = kept;
        assert_float_equal(gradient, (above - below) / (2 * nudge), 2e-4);
        largest = fmax(largest, fabs(gradient));
    }
    assert_true(largest > 0.02);
    tear_down(&network, &batch, &list);
}

static void gradients_match_finite_differences(void **state) {
    (void)state;
    check_differences(DIMENSION, TOKENS, TRIPLES, 0, 1);
}

static void gradients_hold_with_dropout_and_several_blocks(void **state) {
    (void)state;
    check_differences(19, 200, 300, 0.3F, 11);
}

static void assert_next_number(FILE *file, double actual) {
    char line[64];
    assert_non_null(fgets(line, sizeof line, file));
    assert_float_equal(actual, strtod(line, NULL), 2e-5);
}

static void loss_gradients_and_adam_match_pytorch(void **state) {
    (void)state;
    FILE *expected = fopen(FIXTURES "/code2vec/pytorch.txt", "r");
    assert_non_null(expected);
    Network network;
    Batch batch = {0};
    Parameters list = set_up(&network, &batch, DIMENSION, TOKENS, TRIPLES);
    assert_next_number(expected, run(&network, &batch, true));
    for (size_t index = 0; index < list.count; index++)
        assert_next_number(expected, *list.items[index].gradient);
    for (size_t step = 0; step < ADAM_STEPS; step++) {
        run(&network, &batch, true);
        network_update(&network, RATE);
    }
    for (size_t index = 0; index < list.count; index++)
        assert_next_number(expected, *list.items[index].value);
    assert_int_equal(fclose(expected), 0);
    tear_down(&network, &batch, &list);
}

static void tanh_is_close_everywhere(void **state) {
    (void)state;
    for (int step = -20000; step <= 20000; step++)
        assert_float_equal(fast_tanh((float)step / 1000), tanh(step / 1000.0), 1e-5);
}

static void dropout_drops_its_share_and_keeps_the_mean(void **state) {
    (void)state;
    enum { COUNT = 16000 };
    float values[COUNT];
    for (size_t index = 0; index < COUNT; index++)
        values[index] = 1;
    vector_dropout(values, COUNT, 0.2F, 3);
    size_t dropped = 0;
    for (size_t index = 0; index < COUNT; index++) {
        dropped += values[index] == 0;
        assert_true(values[index] == 0 || values[index] == 1.25F);
    }
    assert_in_range(dropped, 3050, 3350);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gradients_match_finite_differences),
        cmocka_unit_test(gradients_hold_with_dropout_and_several_blocks),
        cmocka_unit_test(loss_gradients_and_adam_match_pytorch),
        cmocka_unit_test(tanh_is_close_everywhere),
        cmocka_unit_test(dropout_drops_its_share_and_keeps_the_mean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
