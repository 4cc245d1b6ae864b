// Scoring with a trained network, straight from the bytes of its model file.
#include "learn/code2vec.h"

#include "learn/calibration.h"
#include "learn/kernels.h"
#include "learn/network.h"

// Far beyond any trained weight, and small enough that no sum overflows.
static const float MAX_WEIGHT = 1e6F;

static bool all_moderate(const float *values, size_t count) {
    unsigned wild = 0;
    for (size_t index = 0; index < count; index++)
        wild |= !(fabsf(values[index]) < MAX_WEIGHT);
    return !wild;
}

static bool open_table(WordTable *table, const ModelFile *model, const char *component, const char *name,
                       size_t outputs) {
    ModelTag tag = model_tag(component, name);
    size_t scale_count = 0;
    table->slots =
        model_file_array(model, model_tag(tag.text, "slots").text, sizeof(WordSlot), &table->slot_count);
    table->scales = model_file_array(model, model_tag(tag.text, "scales").text, sizeof(float), &scale_count);
    table->rows = model_file_array(model, model_tag(tag.text, "rows").text, outputs, &table->row_count);
    return table->slot_count && table->row_count && scale_count == table->row_count &&
           all_moderate(table->scales, scale_count);
}

const char *code2vec_open(Code2vec *network, const ModelFile *model, const char *component) {
    size_t head_size = 0;
    network->head = model_file_array(model, model_tag(component, "head").text, sizeof(float), &head_size);
    network->width = head_size / 2 / LANES * LANES;
    if (!network->head)
        return "it holds no attention network";
    if (!network->width || network_head_size(network->width) != head_size ||
        !all_moderate(network->head, head_size) ||
        !open_table(&network->tokens, model, component, "tokens", 2 * network->width) ||
        !open_table(&network->paths, model, component, "paths", network->width))
        return "it is damaged: its attention network is not whole";
    return NULL;
}

KERNEL_PART uint32_t row_of(const WordTable *table, uint32_t word) {
    WordSlot first = table->slots[word_slot(word, false, table->slot_count)];
    WordSlot second = table->slots[word_slot(word, true, table->slot_count)];
    uint32_t row =
        (first.row & -(uint32_t)(first.word == word)) | (second.row & -(uint32_t)(second.word == word));
    return row < table->row_count ? row : 0;
}

// A triple of rows, and the number of the triple whose vote it gives.
typedef struct {
    Triple rows;
    uint32_t voter;
} Ballot;

KERNEL static void cast_votes(const Code2vec *network, const Ballot *ballots, size_t count,
                              float *restrict hidden, Vote *votes) {
    enum { LOOK_AHEAD = 4 };
    size_t width = network->width;
    for (size_t index = 0; index < count; index++) {
        Triple row = ballots[index].rows;
        Triple soon = ballots[MIN_OF(index + LOOK_AHEAD, count - 1)].rows;
        __builtin_prefetch(network->paths.rows + width * soon.path);
        __builtin_prefetch(network->tokens.rows + 2 * width * soon.to + width);
        const int8_t *from = network->tokens.rows + 2 * width * row.from;
        const int8_t *path = network->paths.rows + width * row.path;
        const int8_t *to = network->tokens.rows + 2 * width * row.to + width;
        float from_scale = network->tokens.scales[row.from];
        float path_scale = network->paths.scales[row.path];
        float to_scale = network->tokens.scales[row.to];
#pragma omp simd
        for (size_t at = 0; at < width; at++)
            hidden[at] =
                from_scale * (float)from[at] + path_scale * (float)path[at] + to_scale * (float)to[at];
        votes[ballots[index].voter] = cast_vote(hidden, network->head, width);
    }
}

// Most names in a design are unknown, so many triples come to the same rows. A small cache of recent rows
// lets them copy an earlier vote.
static void collect_votes(const Code2vec *network, const Triple *triples, size_t count, Vote *votes) {
    enum { CHUNK = 256, MOST_RECENT = 2048 };
    size_t recent_count = MIN_OF(count, MOST_RECENT);
    Ballot *recent =
        memset(memory_resize(NULL, recent_count, sizeof *recent), 0xff, recent_count * sizeof *recent);
    float *hidden = memory_aligned(network->width, sizeof *hidden);
    for (uint32_t first = 0; first < count; first += CHUNK) {
        Ballot fresh[CHUNK];
        uint32_t voters[CHUNK];
        size_t fresh_count = 0;
        size_t taken = MIN_OF(CHUNK, count - first);
        for (uint32_t index = 0; index < taken; index++) {
            Triple triple = triples[first + index];
            fresh[index].rows =
                (Triple){row_of(&network->tokens, triple.from), row_of(&network->paths, triple.path),
                         row_of(&network->tokens, triple.to)};
        }
        for (uint32_t index = 0; index < taken; index++) {
            Triple rows = fresh[index].rows;
            Ballot *cached =
                &recent[word_slot(rows.path ^ rows.from << 11 ^ rows.to << 21, false, recent_count)];
            bool is_new = (cached->rows.from ^ rows.from) | (cached->rows.path ^ rows.path) |
                          (cached->rows.to ^ rows.to);
            voters[index] = is_new ? first + index : cached->voter;
            fresh[fresh_count] = *cached = (Ballot){rows, voters[index]};
            fresh_count += is_new;
        }
        cast_votes(network, fresh, fresh_count, hidden, votes);
        for (size_t index = 0; index < taken; index++)
            votes[first + index] = votes[voters[index]];
    }
    free(hidden);
    free(recent);
}

float code2vec_score(const Code2vec *network, const Triple *triples, size_t count, float *attention) {
    Vote *votes = memory_resize(NULL, count, sizeof *votes);
    collect_votes(network, triples, count, votes);
    float logit = pool_votes(votes, count) + network->head[2 * network->width];
    for (size_t index = 0; attention && index < count; index++)
        attention[index] = votes[index].attention;
    free(votes);
    return (float)logistic(logit);
}
