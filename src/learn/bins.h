// A Table with each value cut down to one byte, so that the best split is found by counting and not by
// sorting.
#pragma once

#include "learn/table.h"

enum { BIN_COUNT = 256 };

// A value's bin is the number of edges below it. Unused edges are infinite.
typedef struct {
    float edges[BIN_COUNT];
} BinEdges;

typedef struct {
    size_t rows;
    uint32_t columns;
    BinEdges *by_column;
    uint8_t *bins; // row after row
} BinnedTable;

// Each class places half of the edges, so rare positives are resolved as finely as common negatives.
BinnedTable bins_make(const Table *table, unsigned jobs);
void bins_free(BinnedTable *binned);
