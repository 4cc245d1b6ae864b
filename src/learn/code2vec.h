// The code2vec network: attention over a bag of (token, path, token) triples gives one probability.
//
//     h = tanh(W [token; path; token])    attention = softmax(h . a)    p = sigmoid(theta . sum + b)
//
// Tokens and paths are 32-bit hashes that the caller makes. Training ends in a model file, and scoring
// reads only that file, so what is evaluated is what ships.
#pragma once

#include "learn/model_file.h"

typedef struct {
    uint32_t from, path, to;
} Triple;

typedef ARRAY(Triple) TripleArray;

typedef struct {
    const Triple *triples;
    size_t count;
    bool positive;
    float weight; // in the loss; 0 stands for 1
} Bag;

typedef struct {
    const Bag *items;
    size_t count;
} Bags;

typedef struct {
    uint32_t dimension; // any; the cost is that of the next multiple of 16
    uint32_t epochs, batch;
    uint32_t sample; // a step sees at most this many triples of each bag
    float rate, dropout;
    float unknown_rate;             // how often a known word plays the unknown one, to train that
    uint32_t min_bags;              // a word in fewer training bags is unknown
    uint32_t max_tokens, max_paths; // only the most widespread are kept
    uint64_t seed;
    unsigned jobs; // changes no result
    void (*after_epoch)(void *context);
    void *context;
} Code2vecSettings;

// The paper's, with a vocabulary that fits 3 MB. A file takes `dimension` + 20 bytes or so for a path, and
// twice that for a token.
Code2vecSettings code2vec_defaults(void);

// Means over the bags, on the triples that were sampled. The held-out pair is NaN without such bags.
typedef struct {
    float loss, accuracy;
    float held_out_loss, held_out_accuracy;
} CurvePoint;

// Adds sections whose tags begin with `component`, of at most 16 bytes. The held-out bags, which may be none,
// are only measured. `curve` is NULL or has room for a point for each epoch.
void code2vec_train(Bags training, Bags held_out, const Code2vecSettings *settings, ModelWriter *writer,
                    const char *component, CurvePoint *curve);

typedef struct {
    uint32_t word, row; // row 0, the unknown word's, marks a free slot
} WordSlot;

// Embeddings that are already multiplied by their part of W, as bytes with a scale for each row.
typedef struct {
    const WordSlot *slots;
    const float *scales;
    const int8_t *rows;
    size_t slot_count, row_count;
} WordTable;

// A view of a model file, which threads may share. There is nothing to free.
typedef struct {
    size_t width;      // the dimension, padded
    const float *head; // a, theta, b
    WordTable tokens;  // a row holds the token as `from`, then as `to`
    WordTable paths;
} Code2vec;

// NULL, or why the model cannot be used.
const char *code2vec_open(Code2vec *network, const ModelFile *model, const char *component);
// The probability that the bag is positive. `attention` is NULL or receives each triple's share.
float code2vec_score(const Code2vec *network, const Triple *triples, size_t count, float *attention);
