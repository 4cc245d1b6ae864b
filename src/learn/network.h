// The code2vec network while it learns: one batch forward, backward, and a step of Adam.
//
// W [u; s; v] is a sum of three products, so a word is projected once for a batch however many triples
// hold it, and its gradients are added up before they go back through W. Only the rows that a batch uses
// are updated. Work is cut into blocks that depend on the batch alone, so threads change no bit.
#pragma once

#include "base/random.h"
#include "learn/code2vec.h"

typedef ARRAY(float) FloatArray;

// The embeddings of the tokens or of the paths, with their part of W.
typedef struct {
    size_t row_count;
    size_t outputs;    // the network's width for paths; twice that for tokens, which have two places
    float *rows;       // each is a state of adam_update()
    float *projection; // width x outputs, a state too
    float *transposed;

    // Of the last batch. Each row that it uses has a slot.
    uint32_t *slot_of_row; // plus one
    IndexArray row_of_slot;
    IndexArray use_starts, uses; // for each slot and place, the triples that have it there
    FloatArray inputs;           // slots x width: after dropout; then the rows' gradients
    FloatArray projected;        // slots x outputs; then their gradients
    FloatArray block_gradients;  // of the projection, for each block; their sum ends in the first
} Embedding;

typedef struct {
    size_t first, count; // its triples
    bool positive;
    float weight;
    float loss, probability; // results
} BatchBag;

typedef struct {
    TripleArray triples; // of rows, not hashes; turned into slots by network_run()
    ARRAY(BatchBag) bags;
    float dropout;
    uint64_t noise; // decides what drops out
} Batch;

typedef struct {
    size_t width;
    Embedding tokens, paths;
    float *head; // a state of network_head_size() values: a, theta, b
    uint64_t steps;
    unsigned jobs;

    FloatArray hidden, votes;  // for each triple
    FloatArray head_gradients; // for each bag; their sum ends in the first
} Network;

// Weights beyond `dimension` are zero, and stay so.
Network network_create(size_t dimension, size_t token_rows, size_t path_rows, Random *random);
void network_free(Network *network);
size_t network_head_size(size_t width);

static inline float *embedding_row(const Embedding *embedding, size_t width, size_t row) {
    return embedding->rows + row * 3 * width;
}

// A WordTable is a cuckoo table: a word lies in one of two slots, so looking it up needs no branch.
static inline size_t word_slot(uint32_t word, bool is_second, size_t slot_count) {
    uint64_t mixed = hash_scramble(word);
    return (is_second ? mixed >> 32 : (uint32_t)mixed) * slot_count >> 32;
}

// Fills in the results of the bags, of which there is at least one. With `with_gradients`, also finds the
// gradients of their mean weighted loss.
void network_run(Network *network, Batch *batch, bool with_gradients);
// Follows those gradients.
void network_update(Network *network, float rate);
