// Training: choose the vocabulary, run the epochs on sampled triples, then project and quantise.
#include "base/map.h"
#include "base/parallel.h"
#include "learn/kernels.h"
#include "learn/network.h"

enum { STREAM_WEIGHTS, STREAM_BATCHES };

typedef struct {
    uint32_t word, bags, last_bag;
} WordCount;

// Row 0 is the unknown word, and row n is words[n - 1].
typedef struct {
    ARRAY(WordCount) words;
    Map index; // into words
} Vocabulary;

typedef struct {
    const Code2vecSettings *settings;
    Bags training;
    Vocabulary tokens, paths;
    Network network;
    Batch batch;
    Random random;
} Trainer;

Code2vecSettings code2vec_defaults(void) {
    return (Code2vecSettings){.dimension = 128,
                              .epochs = 100,
                              .batch = 8,
                              .sample = 1000,
                              .rate = 0.001F,
                              .dropout = 0.2F,
                              .unknown_rate = 0.1F,
                              .min_bags = 2,
                              .max_tokens = 4000,
                              .max_paths = 12000};
}

// The vocabulary

static void count_word(Vocabulary *vocabulary, uint32_t word, uint32_t bag) {
    uint32_t index = map_intern(&vocabulary->index, word, (uint32_t)vocabulary->words.count);
    if (index == vocabulary->words.count)
        array_push(&vocabulary->words, (WordCount){word, 1, bag});
    WordCount *count = &vocabulary->words.items[index];
    count->bags += count->last_bag != bag;
    count->last_bag = bag;
}

static int compare_spread(const void *left, const void *right) {
    const WordCount *a = left;
    const WordCount *b = right;
    return a->bags != b->bags ? COMPARE(b->bags, a->bags) : COMPARE(a->word, b->word);
}

static void prune(Vocabulary *vocabulary, uint32_t min_bags, size_t most) {
    array_sort(&vocabulary->words, compare_spread);
    vocabulary->words.count = MIN_OF(vocabulary->words.count, most);
    while (vocabulary->words.count && array_last(&vocabulary->words).bags < min_bags)
        vocabulary->words.count--;
    map_free(&vocabulary->index);
    map_reserve(&vocabulary->index, 2 * vocabulary->words.count);
    for (uint32_t index = 0; index < vocabulary->words.count; index++)
        map_put(&vocabulary->index, vocabulary->words.items[index].word, index);
}

// Task 0 takes the tokens, and task 1 the paths.
static void choose_words(void *context, size_t task, unsigned worker) {
    (void)worker;
    Trainer *trainer = context;
    Vocabulary *vocabulary = task ? &trainer->paths : &trainer->tokens;
    for (uint32_t number = 0; number < trainer->training.count; number++) {
        const Bag *bag = &trainer->training.items[number];
        for (size_t index = 0; index < bag->count; index++) {
            count_word(vocabulary, task ? bag->triples[index].path : bag->triples[index].from, number);
            if (!task)
                count_word(vocabulary, bag->triples[index].to, number);
        }
    }
    const Code2vecSettings *settings = trainer->settings;
    prune(vocabulary, settings->min_bags, task ? settings->max_paths : settings->max_tokens);
}

static void vocabulary_free(Vocabulary *vocabulary) {
    array_free(&vocabulary->words);
    map_free(&vocabulary->index);
}

// Batches

typedef struct {
    Trainer *trainer;
    const Bag *bags;
    const uint32_t *chosen;
    uint32_t hidden_below; // the unknown rate, of 2^32
} Draw;

// A word that hides does so throughout the bag, as a really unknown word would.
static uint32_t row_of(const Vocabulary *vocabulary, uint32_t word, uint64_t noise, uint32_t hidden_below) {
    return (uint32_t)hash_scramble(noise ^ word) < hidden_below ? 0 : map_get(&vocabulary->index, word) + 1;
}

// Cuts the bag into as many runs as the sample has triples, and takes one from each.
static void sample_bag(void *context, size_t index, unsigned worker) {
    (void)worker;
    const Draw *draw = context;
    Trainer *trainer = draw->trainer;
    const Bag *bag = &draw->bags[draw->chosen[index]];
    const BatchBag *sampled = &trainer->batch.bags.items[index];
    Triple *triples = trainer->batch.triples.items;
    Random random = random_stream(trainer->batch.noise, index);
    uint64_t noise = random_word(&random);
    for (size_t run = 0, start = 0; run < sampled->count; run++) {
        size_t end = (run + 1) * bag->count / sampled->count;
        triples[sampled->first + run] = bag->triples[start + random_below(&random, end - start)];
        start = end;
    }
    for (size_t at = sampled->first; at < sampled->first + sampled->count; at++)
        triples[at] = (Triple){row_of(&trainer->tokens, triples[at].from, noise, draw->hidden_below),
                               row_of(&trainer->paths, triples[at].path, noise, draw->hidden_below),
                               row_of(&trainer->tokens, triples[at].to, noise, draw->hidden_below)};
}

static void draw_batch(Draw *draw, size_t count, uint64_t noise) {
    enum { THREADED_TRIPLES = 4096 };
    const Code2vecSettings *settings = draw->trainer->settings;
    Batch *batch = &draw->trainer->batch;
    size_t total = 0;
    batch->bags.count = 0;
    for (size_t index = 0; index < count; index++) {
        const Bag *bag = &draw->bags[draw->chosen[index]];
        array_push(&batch->bags, (BatchBag){.first = total,
                                            .count = MIN_OF(bag->count, settings->sample),
                                            .positive = bag->positive,
                                            .weight = bag->weight > 0 ? bag->weight : 1});
        total += array_last(&batch->bags).count;
    }
    array_resize(&batch->triples, total);
    batch->noise = noise;
    parallel_for(count, total < THREADED_TRIPLES ? 1 : settings->jobs, sample_bag, draw);
}

typedef struct {
    float loss, accuracy;
} EpochResult;

// Measuring draws no number from the trainer, so held-out bags change no weight.
static EpochResult run_epoch(Trainer *trainer, Bags bags, bool learning) {
    const Code2vecSettings *settings = trainer->settings;
    uint32_t *order = NEW(uint32_t, bags.count);
    for (uint32_t index = 0; index < bags.count; index++)
        order[index] = index;
    if (learning)
        random_shuffle(&trainer->random, order, bags.count);
    trainer->batch.dropout = learning ? settings->dropout : 0;
    double loss = 0;
    double right = 0;
    double weight = 0;
    for (size_t first = 0; first < bags.count; first += settings->batch) {
        Draw draw = {trainer, bags.items, order + first,
                     learning ? (uint32_t)(settings->unknown_rate * 0x1p32) : 0};
        draw_batch(&draw, MIN_OF(settings->batch, bags.count - first),
                   learning ? random_word(&trainer->random) : first);
        network_run(&trainer->network, &trainer->batch, learning);
        if (learning)
            network_update(&trainer->network, settings->rate);
        for (size_t index = 0; index < trainer->batch.bags.count; index++) {
            const BatchBag *bag = &trainer->batch.bags.items[index];
            loss += (double)bag->weight * bag->loss;
            right += (bag->probability > 0.5F) == bag->positive ? bag->weight : 0;
            weight += bag->weight;
        }
    }
    free(order);
    return weight > 0 ? (EpochResult){(float)(loss / weight), (float)(right / weight)}
                      : (EpochResult){NAN, NAN};
}

// The model file

// Each word that is pushed out moves to its other slot.
static bool place_word(WordSlot *slots, size_t slot_count, WordSlot moving) {
    enum { MOST_MOVES = 200 };
    size_t slot = word_slot(moving.word, false, slot_count);
    for (size_t move = 0; move < MOST_MOVES && moving.row; move++) {
        WordSlot pushed_out = slots[slot];
        slots[slot] = moving;
        moving = pushed_out;
        slot = word_slot(moving.word, slot == word_slot(moving.word, false, slot_count), slot_count);
    }
    return !moving.row;
}

// The table grows until every word has a place.
static void write_slots(ModelWriter *writer, const char *tag, const Vocabulary *vocabulary) {
    for (size_t slot_count = 2 * vocabulary->words.count + 1;; slot_count += slot_count / 8 + 1) {
        WordSlot *slots = NEW(WordSlot, slot_count);
        uint32_t placed = 0;
        while (placed < vocabulary->words.count &&
               place_word(slots, slot_count, (WordSlot){vocabulary->words.items[placed].word, placed + 1}))
            placed++;
        if (placed == vocabulary->words.count)
            model_writer_add(writer, tag, slots, slot_count * sizeof *slots);
        free(slots);
        if (placed == vocabulary->words.count)
            return;
    }
}

// Returns the scale.
static float quantise(int8_t *bytes, const float *values, size_t count) {
    float largest = 0;
    for (size_t index = 0; index < count; index++)
        largest = MAX_OF(largest, fabsf(values[index]));
    for (size_t index = 0; largest > 0 && index < count; index++)
        bytes[index] = (int8_t)lrintf(values[index] / largest * INT8_MAX);
    return largest / INT8_MAX;
}

static void write_table(ModelWriter *writer, ModelTag tag, const Embedding *embedding, size_t width,
                        const Vocabulary *vocabulary) {
    size_t count = embedding->row_count;
    size_t outputs = embedding->outputs;
    float *projected = memory_aligned(count * outputs, sizeof *projected);
    float *scales = NEW(float, count);
    int8_t *rows = NEW(int8_t, count * outputs);
    matrix_multiply(projected, (MatrixView){embedding->rows, count, width, 3 * width, 1},
                    embedding->projection, outputs);
    for (size_t row = 0; row < count; row++)
        scales[row] = quantise(rows + row * outputs, projected + row * outputs, outputs);
    write_slots(writer, model_tag(tag.text, "slots").text, vocabulary);
    model_writer_add(writer, model_tag(tag.text, "scales").text, scales, count * sizeof *scales);
    model_writer_add(writer, model_tag(tag.text, "rows").text, rows, count * outputs);
    free(rows);
    free(scales);
    free(projected);
}

void code2vec_train(Bags training, Bags held_out, const Code2vecSettings *settings, ModelWriter *writer,
                    const char *component, CurvePoint *curve) {
    Trainer trainer = {
        .settings = settings, .training = training, .random = random_stream(settings->seed, STREAM_BATCHES)};
    parallel_for(2, settings->jobs, choose_words, &trainer);
    Random random = random_stream(settings->seed, STREAM_WEIGHTS);
    Network *network = &trainer.network;
    *network = network_create(settings->dimension, trainer.tokens.words.count + 1,
                              trainer.paths.words.count + 1, &random);
    network->jobs = settings->jobs;
    for (uint32_t epoch = 0; epoch < settings->epochs; epoch++) {
        EpochResult learnt = run_epoch(&trainer, training, true);
        if (curve) {
            EpochResult measured = run_epoch(&trainer, held_out, false);
            curve[epoch] = (CurvePoint){learnt.loss, learnt.accuracy, measured.loss, measured.accuracy};
        }
        if (settings->after_epoch)
            settings->after_epoch(settings->context);
    }
    model_writer_add(writer, model_tag(component, "head").text, network->head,
                     network_head_size(network->width) * sizeof(float));
    write_table(writer, model_tag(component, "tokens"), &network->tokens, network->width, &trainer.tokens);
    write_table(writer, model_tag(component, "paths"), &network->paths, network->width, &trainer.paths);
    network_free(network);
    vocabulary_free(&trainer.tokens);
    vocabulary_free(&trainer.paths);
    array_free(&trainer.batch.triples);
    array_free(&trainer.batch.bags);
}
