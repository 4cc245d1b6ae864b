#include "learn/network.h"

#include "base/parallel.h"
#include "learn/calibration.h"
#include "learn/kernels.h"

enum {
    BLOCK_SLOTS = 192,
    THREADED_FLOATS = 1 << 16, // with fewer hidden values in a batch, waking threads costs more than it saves
};

// A smaller pull on a triple moves no weight, and its products would be slow denormal numbers.
static const float NEGLIGIBLE = 1e-14F;

typedef struct {
    Network *network;
    Batch *batch;
    bool with_gradients;
    AdamStep step;
} Pass;

// A run of slots of one embedding.
typedef struct {
    Embedding *embedding;
    size_t index, first, count;
    float *inputs, *projected;
} Block;

size_t network_head_size(size_t width) {
    return 2 * width + LANES;
}

static void randomise(float *values, size_t count, double variance, Random *random) {
    for (size_t index = 0; index < count; index++)
        values[index] = (float)((2 * random_unit(random) - 1) * sqrt(3 * variance));
}

static Embedding embedding_create(size_t dimension, size_t width, size_t row_count, size_t places,
                                  Random *random) {
    Embedding embedding = {.row_count = row_count,
                           .outputs = places * width,
                           .rows = memory_aligned(row_count * 3 * width, sizeof(float)),
                           .projection = memory_aligned(3 * width * places * width, sizeof(float)),
                           .transposed = memory_aligned(width * places * width, sizeof(float)),
                           .slot_of_row = NEW(uint32_t, row_count)};
    for (size_t row = 0; row < row_count; row++)
        randomise(embedding_row(&embedding, width, row), dimension, 1 / (double)dimension, random);
    for (size_t part = 0; part < dimension * places; part++)
        randomise(embedding.projection + part * width, dimension, 0.5 / (double)dimension, random);
    return embedding;
}

Network network_create(size_t dimension, size_t token_rows, size_t path_rows, Random *random) {
    size_t width = (dimension + LANES - 1) / LANES * LANES;
    Network network = {.width = width, .head = memory_aligned(3 * network_head_size(width), sizeof(float))};
    network.tokens = embedding_create(dimension, width, token_rows, 2, random);
    network.paths = embedding_create(dimension, width, path_rows, 1, random);
    randomise(network.head, dimension, 1 / (double)dimension, random);
    randomise(network.head + width, dimension, 1 / (double)dimension, random);
    return network;
}

static void embedding_free(Embedding *embedding) {
    free(embedding->rows);
    free(embedding->projection);
    free(embedding->transposed);
    free(embedding->slot_of_row);
    array_free(&embedding->row_of_slot);
    array_free(&embedding->use_starts);
    array_free(&embedding->uses);
    array_free(&embedding->inputs);
    array_free(&embedding->projected);
    array_free(&embedding->block_gradients);
}

void network_free(Network *network) {
    embedding_free(&network->tokens);
    embedding_free(&network->paths);
    free(network->head);
    array_free(&network->hidden);
    array_free(&network->votes);
    array_free(&network->head_gradients);
}

// Room for `count` floats that start on a cache line. What was there is lost.
static void make_room(FloatArray *array, size_t count) {
    if (count > array->capacity) {
        array_free(array);
        array->items = memory_aligned(2 * count, sizeof(float));
        array->capacity = 2 * count;
    }
    array->count = count;
}

// Slots and blocks

static uint32_t slot_for(Embedding *embedding, uint32_t row) {
    if (!embedding->slot_of_row[row]) {
        array_push(&embedding->row_of_slot, row);
        embedding->slot_of_row[row] = (uint32_t)embedding->row_of_slot.count;
    }
    return embedding->slot_of_row[row] - 1;
}

static void forget_slots(Embedding *embedding) {
    while (embedding->row_of_slot.count)
        embedding->slot_of_row[array_pop(&embedding->row_of_slot)] = 0;
}

static size_t block_count(const Embedding *embedding) {
    return (embedding->row_of_slot.count + BLOCK_SLOTS - 1) / BLOCK_SLOTS;
}

static void make_room_for_slots(Embedding *embedding, size_t width) {
    make_room(&embedding->inputs, embedding->row_of_slot.count * width);
    make_room(&embedding->projected, embedding->row_of_slot.count * embedding->outputs);
    make_room(&embedding->block_gradients, block_count(embedding) * width * embedding->outputs);
}

static void assign_slots(Network *network, Batch *batch) {
    forget_slots(&network->tokens);
    forget_slots(&network->paths);
    for (size_t index = 0; index < batch->triples.count; index++) {
        Triple *triple = &batch->triples.items[index];
        triple->from = slot_for(&network->tokens, triple->from);
        triple->path = slot_for(&network->paths, triple->path);
        triple->to = slot_for(&network->tokens, triple->to);
    }
    make_room_for_slots(&network->tokens, network->width);
    make_room_for_slots(&network->paths, network->width);
}

// A counting sort of the triples by the vectors of `projected` that they add up.
static void list_uses(Embedding *embedding, const TripleArray *triples, size_t places) {
    size_t vectors = embedding->row_of_slot.count * places;
    embedding->use_starts.count = 0;
    array_resize(&embedding->use_starts, vectors + 1);
    array_resize(&embedding->uses, triples->count * places);
    uint32_t *starts = embedding->use_starts.items;
    for (size_t index = 0; index < triples->count; index++) {
        Triple triple = triples->items[index];
        starts[places == 1 ? triple.path : 2 * triple.from]++;
        if (places == 2)
            starts[2 * triple.to + 1]++;
    }
    for (size_t vector = 0; vector < vectors; vector++)
        starts[vector + 1] += starts[vector];
    for (uint32_t index = (uint32_t)triples->count; index--;) {
        Triple triple = triples->items[index];
        embedding->uses.items[--starts[places == 1 ? triple.path : 2 * triple.from]] = index;
        if (places == 2)
            embedding->uses.items[--starts[2 * triple.to + 1]] = index;
    }
}

// The blocks of the tokens come first, because they take twice as long.
static Block block_at(Network *network, size_t index) {
    size_t token_blocks = block_count(&network->tokens);
    Embedding *embedding = index < token_blocks ? &network->tokens : &network->paths;
    index -= index < token_blocks ? 0 : token_blocks;
    size_t first = index * BLOCK_SLOTS;
    return (Block){.embedding = embedding,
                   .index = index,
                   .first = first,
                   .count = MIN_OF(BLOCK_SLOTS, embedding->row_of_slot.count - first),
                   .inputs = embedding->inputs.items + first * network->width,
                   .projected = embedding->projected.items + first * embedding->outputs};
}

static void run_tasks(Pass *pass, size_t count, ParallelTask *task) {
    parallel_for(count, pass->network->hidden.count < THREADED_FLOATS ? 1 : pass->network->jobs, task, pass);
}

static size_t all_blocks(const Network *network) {
    return block_count(&network->tokens) + block_count(&network->paths);
}

static void drop_out(const Pass *pass, const Block *block, size_t index) {
    vector_dropout(block->inputs, block->count * pass->network->width, pass->batch->dropout,
                   (uint32_t)hash_mix(pass->batch->noise, index));
}

// Forward

static void project_block(void *context, size_t index, unsigned worker) {
    (void)worker;
    const Pass *pass = context;
    size_t width = pass->network->width;
    Block block = block_at(pass->network, index);
    const uint32_t *rows = block.embedding->row_of_slot.items + block.first;
    for (size_t slot = 0; slot < block.count; slot++)
        memcpy(block.inputs + slot * width, embedding_row(block.embedding, width, rows[slot]),
               width * sizeof(float));
    drop_out(pass, &block, index);
    matrix_multiply(block.projected, (MatrixView){block.inputs, block.count, width, width, 1},
                    block.embedding->projection, block.embedding->outputs);
}

KERNEL static void cast_votes(const Network *network, const Triple *triples, size_t count,
                              float *restrict hidden, Vote *votes) {
    size_t width = network->width;
    for (size_t index = 0; index < count; index++, hidden += width) {
        const float *from = network->tokens.projected.items + 2 * width * triples[index].from;
        const float *path = network->paths.projected.items + width * triples[index].path;
        const float *to = network->tokens.projected.items + 2 * width * triples[index].to + width;
#pragma omp simd
        for (size_t at = 0; at < width; at++)
            hidden[at] = from[at] + path[at] + to[at];
        votes[index] = cast_vote(hidden, network->head, width);
    }
}

// Backward

// Replaces each hidden vector by the gradient before its tanh. `slope` is that of the loss by the logit.
KERNEL static void differentiate_votes(const Network *network, const Vote *votes, size_t count, float pooled,
                                       float slope, float *restrict hidden, float *restrict head_gradient) {
    size_t width = network->width;
    const float *head = network->head;
    for (size_t index = 0; index < count; index++, hidden += width) {
        float by_logit = slope * votes[index].attention;
        by_logit = fabsf(by_logit) < NEGLIGIBLE ? 0 : by_logit;
        float by_attention = by_logit * (votes[index].logit - pooled);
#pragma omp simd
        for (size_t at = 0; at < width; at++) {
            float value = hidden[at];
            head_gradient[at] += by_attention * value;
            head_gradient[width + at] += by_logit * value;
            hidden[at] = (by_attention * head[at] + by_logit * head[width + at]) * (1 - value * value);
        }
    }
    head_gradient[2 * width] = slope;
}

static void run_bag(void *context, size_t index, unsigned worker) {
    (void)worker;
    const Pass *pass = context;
    const Network *network = pass->network;
    BatchBag *bag = &pass->batch->bags.items[index];
    float *hidden = network->hidden.items + bag->first * network->width;
    Vote *votes = (Vote *)network->votes.items + bag->first;
    if (bag->count)
        cast_votes(network, pass->batch->triples.items + bag->first, bag->count, hidden, votes);
    float pooled = pool_votes(votes, bag->count);
    float logit = pooled + network->head[2 * network->width];
    float margin = bag->positive ? logit : -logit;
    bag->probability = (float)logistic(logit);
    bag->loss = MAX_OF(-margin, 0) + log1pf(expf(-fabsf(margin)));
    if (!pass->with_gradients)
        return;
    size_t head_size = network_head_size(network->width);
    float *head_gradient =
        memset(network->head_gradients.items + index * head_size, 0, head_size * sizeof(float));
    float slope = (bag->positive ? -1.0F : 1.0F) * (float)logistic(-margin) * bag->weight /
                  (float)pass->batch->bags.count;
    differentiate_votes(network, votes, bag->count, pooled, slope, hidden, head_gradient);
}

KERNEL static void gather_gradients(const Network *network, const Block *block) {
    size_t width = network->width;
    size_t places = block->embedding->outputs / width;
    const uint32_t *starts = block->embedding->use_starts.items + block->first * places;
    for (size_t vector = 0; vector < block->count * places; vector++) {
        float *restrict sum = memset(block->projected + vector * width, 0, width * sizeof(float));
        for (size_t use = starts[vector]; use < starts[vector + 1]; use++) {
            const float *added = network->hidden.items + block->embedding->uses.items[use] * width;
#pragma omp simd
            for (size_t at = 0; at < width; at++)
                sum[at] += added[at];
        }
    }
}

static void differentiate_block(void *context, size_t index, unsigned worker) {
    (void)worker;
    const Pass *pass = context;
    size_t width = pass->network->width;
    Block block = block_at(pass->network, index);
    size_t outputs = block.embedding->outputs;
    gather_gradients(pass->network, &block);
    matrix_multiply(block.embedding->block_gradients.items + block.index * width * outputs,
                    (MatrixView){block.inputs, width, block.count, 1, width}, block.projected, outputs);
    matrix_multiply(block.inputs, (MatrixView){block.projected, block.count, outputs, outputs, 1},
                    block.embedding->transposed, width);
    drop_out(pass, &block, index);
}

static void sum_into_first(FloatArray *parts, size_t size) {
    for (size_t start = size; start < parts->count; start += size)
        vector_add(parts->items, parts->items + start, size);
}

static Embedding *embedding_at(Network *network, size_t index) {
    return index ? &network->paths : &network->tokens;
}

static void prepare_backward(void *context, size_t index, unsigned worker) {
    (void)worker;
    const Pass *pass = context;
    size_t width = pass->network->width;
    Embedding *embedding = embedding_at(pass->network, index);
    list_uses(embedding, &pass->batch->triples, embedding->outputs / width);
    for (size_t band = 0; band < width; band += LANES)
        for (size_t output = 0; output < embedding->outputs; output++)
            for (size_t input = band; input < band + LANES; input++)
                embedding->transposed[output * width + input] =
                    embedding->projection[input * embedding->outputs + output];
}

static void finish_backward(void *context, size_t index, unsigned worker) {
    (void)worker;
    Network *network = ((const Pass *)context)->network;
    Embedding *embedding = embedding_at(network, index);
    sum_into_first(&embedding->block_gradients, network->width * embedding->outputs);
}

void network_run(Network *network, Batch *batch, bool with_gradients) {
    Pass pass = {.network = network, .batch = batch, .with_gradients = with_gradients};
    size_t head_size = network_head_size(network->width);
    assign_slots(network, batch);
    make_room(&network->hidden, (batch->triples.count + 1) * network->width);
    make_room(&network->votes, (batch->triples.count + 1) * sizeof(Vote) / sizeof(float));
    make_room(&network->head_gradients, batch->bags.count * head_size);
    run_tasks(&pass, all_blocks(network), project_block);
    run_tasks(&pass, batch->bags.count, run_bag);
    if (!with_gradients)
        return;
    run_tasks(&pass, 2, prepare_backward);
    run_tasks(&pass, all_blocks(network), differentiate_block);
    run_tasks(&pass, 2, finish_backward);
    sum_into_first(&network->head_gradients, head_size);
}

static void update_block(void *context, size_t index, unsigned worker) {
    (void)worker;
    const Pass *pass = context;
    size_t width = pass->network->width;
    Block block = block_at(pass->network, index);
    Embedding *embedding = block.embedding;
    if (block.index == 0)
        adam_update(embedding->projection, embedding->block_gradients.items, width * embedding->outputs,
                    pass->step);
    for (size_t slot = 0; slot < block.count; slot++)
        adam_update(embedding_row(embedding, width, embedding->row_of_slot.items[block.first + slot]),
                    block.inputs + slot * width, width, pass->step);
}

void network_update(Network *network, float rate) {
    Pass pass = {.network = network, .step = adam_step(rate, ++network->steps)};
    run_tasks(&pass, all_blocks(network), update_block);
    adam_update(network->head, network->head_gradients.items, network_head_size(network->width), pass.step);
}
