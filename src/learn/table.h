// Labelled rows of numbers, which the tree learners train on.
#pragma once

#include "base/array.h"

// Set `columns` in a zeroed Table before adding rows. NaN counts as lower than every number.
typedef struct {
    uint32_t columns;
    ARRAY(float) values;   // row after row
    ARRAY(uint8_t) labels; // 1 or 0
    ARRAY(float) weights;  // positive; 1 is one ordinary row
} Table;

void table_add(Table *table, const float *row, bool label, float weight);
void table_append(Table *table, const Table *other);
// Scales the weights so that the positive rows hold `share` of an unchanged total.
void table_balance(Table *table, double share);
void table_free(Table *table);

static inline size_t table_rows(const Table *table) {
    return table->labels.count;
}

static inline const float *table_row(const Table *table, size_t row) {
    return table->values.items + row * table->columns;
}
