// Grows one decision tree (CART) from histograms.
//
// Each example pulls its leaf's value with some force and resists with some stiffness. With force = weight ×
// (label − ½) and stiffness = weight, the best split is Gini's and a leaf holds its share of positives. With
// the loss's first and second derivative, a leaf holds a Newton step.
#pragma once

#include "base/random.h"
#include "learn/bins.h"
#include "learn/boosting.h"

typedef struct {
    uint32_t row;
    float force, stiffness;
    float weight; // adds to the cover of its nodes
} Example;

typedef ARRAY(Example) Examples;

typedef struct {
    TreeShape shape;
    const IndexArray *features; // the columns that it may split on
    uint32_t features_a_split;  // if not 0, each split chooses among so many of them, drawn with `random`
    Random *random;
    float centre, step; // a leaf's value is centre + step × force / stiffness
    unsigned jobs;
} TreePlan;

// Scratch space, kept from one tree to the next.
typedef struct Cart Cart;

Cart *cart_new(const BinnedTable *binned);
Tree cart_grow(Cart *cart, const Examples *examples, const TreePlan *plan);
// Adds the last tree's value for each row from `first` to before `end` to that row's entry of `sums`.
void cart_add_outputs(const Cart *cart, size_t first, size_t end, float *sums);
void cart_free(Cart *cart);

// Replaces `examples` by `draws` rows of the table, drawn with replacement in proportion to `weights`, as
// examples for a classification tree.
void cart_draw_examples(Examples *examples, const Table *table, const float *weights, size_t draws,
                        Random *random);
// Replaces `features` by `share` of the columns, drawn without replacement; evenly if `weights` is NULL.
void cart_draw_features(IndexArray *features, uint32_t columns, const float *weights, float share,
                        Random *random);
