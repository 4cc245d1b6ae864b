#include "learn/bins.h"

#include <float.h>
#include <math.h>

#include "base/parallel.h"
#include "base/random.h"

enum { SAMPLE_PER_CLASS = 12000, BLOCK_ROWS = 512 };

typedef struct {
    float value, mass;
} Point;

typedef struct {
    const Table *table;
    BinnedTable *binned;
    IndexArray sample[2]; // rows, by class
} Binning;

// Reservoir sampling.
static void sample_classes(Binning *binning) {
    Random random = random_stream(0, 0);
    size_t seen[2] = {0, 0};
    for (uint32_t row = 0; row < table_rows(binning->table); row++) {
        uint8_t label = binning->table->labels.items[row];
        uint32_t place = random_below(&random, ++seen[label]);
        if (seen[label] <= SAMPLE_PER_CLASS)
            array_push(&binning->sample[label], row);
        else if (place < SAMPLE_PER_CLASS)
            binning->sample[label].items[place] = row;
    }
}

static int compare_points(const void *a, const void *b) {
    return COMPARE(((const Point *)a)->value, ((const Point *)b)->value);
}

// The column's distinct values in rising order. Each class that occurs has a mass of 1.
static size_t distinct_points(const Binning *binning, size_t column, Point *points) {
    size_t count = 0;
    for (int label = 0; label < 2; label++) {
        const IndexArray *rows = &binning->sample[label];
        for (size_t i = 0; i < rows->count; i++) {
            float value = table_row(binning->table, rows->items[i])[column];
            points[count++] = (Point){fminf(fmaxf(value, -FLT_MAX), FLT_MAX), 1 / (float)rows->count};
        }
    }
    qsort(points, count, sizeof *points, compare_points);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++) {
        if (distinct && points[distinct - 1].value == points[i].value)
            points[distinct - 1].mass += points[i].mass;
        else
            points[distinct++] = points[i];
    }
    return distinct;
}

static float between(float low, float high) {
    float middle = low / 2 + high / 2;
    return middle >= low && middle < high ? middle : low;
}

// Bins get equal mass. A value that would fill a bin alone gets its own, and counts as one bin only.
static void place_edges(void *context, size_t column, unsigned worker) {
    (void)worker;
    const Binning *binning = context;
    Point *points = NEW(Point, binning->sample[0].count + binning->sample[1].count);
    size_t count = distinct_points(binning, column, points);
    double remaining = 0;
    for (size_t i = 0; i < count; i++) {
        points[i].mass = fminf(points[i].mass, 4.0F / BIN_COUNT);
        remaining += points[i].mass;
    }
    float *edges = binning->binned->by_column[column].edges;
    size_t used = 0;
    double held = 0;
    for (size_t i = 0; i + 1 < count && used + 1 < BIN_COUNT; i++) {
        double share = remaining / (double)(BIN_COUNT - used);
        held += points[i].mass;
        if (held >= share || points[i + 1].mass >= share || count - i <= BIN_COUNT - used) {
            edges[used++] = between(points[i].value, points[i + 1].value);
            remaining -= held;
            held = 0;
        }
    }
    while (used < BIN_COUNT)
        edges[used++] = INFINITY;
    free(points);
}

static uint8_t bin_of(const float *edges, float value) {
    unsigned bin = 0;
#pragma GCC unroll 8
    for (unsigned step = BIN_COUNT / 2; step; step /= 2)
        bin += step * (value > edges[bin + step - 1]);
    return (uint8_t)bin;
}

static void bin_block(void *context, size_t block, unsigned worker) {
    (void)worker;
    const Binning *binning = context;
    const BinnedTable *binned = binning->binned;
    const float *values = binning->table->values.items;
    uint8_t *restrict bins = binned->bins;
    size_t columns = binned->columns;
    size_t end = MIN_OF((block + 1) * BLOCK_ROWS, binned->rows) * columns;
    for (size_t column = 0; column < columns; column++) {
        const float *edges = binned->by_column[column].edges;
        for (size_t at = block * BLOCK_ROWS * columns + column; at < end; at += columns)
            bins[at] = bin_of(edges, values[at]);
    }
}

BinnedTable bins_make(const Table *table, unsigned jobs) {
    BinnedTable binned = {table_rows(table), table->columns, NEW(BinEdges, table->columns),
                          NEW(uint8_t, table->values.count)};
    Binning binning = {.table = table, .binned = &binned};
    sample_classes(&binning);
    parallel_for(binned.columns, jobs, place_edges, &binning);
    parallel_for((binned.rows + BLOCK_ROWS - 1) / BLOCK_ROWS, jobs, bin_block, &binning);
    array_free(&binning.sample[0]);
    array_free(&binning.sample[1]);
    return binned;
}

void bins_free(BinnedTable *binned) {
    free(binned->by_column);
    free(binned->bins);
}
