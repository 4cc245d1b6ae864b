// Weighted draws of the rows and columns that one tree is grown from.
#include "learn/cart.h"

// Draws come sorted as the running sums of exponential gaps, so one sweep over the weights places them all.
void cart_draw_examples(Examples *examples, const Table *table, const float *weights, size_t draws,
                        Random *random) {
    double *marks = NEW(double, draws + 1);
    double reach = 0;
    for (size_t i = 0; i <= draws; i++)
        marks[i] = reach -= logf((float)(1 - random_unit(random)));
    double total = 0;
    for (size_t row = 0; row < table_rows(table); row++)
        total += weights[row];
    double scale = reach / total;
    double passed = 0;
    size_t next = 0;
    examples->count = 0;
    for (uint32_t row = 0; row < table_rows(table); row++) {
        size_t first = next;
        passed += weights[row] * scale;
        while (next < draws && marks[next] < passed)
            next++;
        float times = (float)(next - first);
        if (next > first)
            array_push(examples,
                       (Example){row, times * (table->labels.items[row] ? 0.5F : -0.5F), times, times});
    }
    free(marks);
}

typedef struct {
    double arrival;
    uint32_t column;
} Runner;

static int compare_runners(const void *a, const void *b) {
    const Runner *first = a;
    const Runner *second = b;
    int order = COMPARE(first->arrival, second->arrival);
    return order ? order : COMPARE(first->column, second->column);
}

// A race of exponential clocks: the order of arrival is a weighted draw without replacement.
void cart_draw_features(IndexArray *features, uint32_t columns, const float *weights, float share,
                        Random *random) {
    Runner *runners = NEW(Runner, columns);
    for (uint32_t column = 0; column < columns; column++)
        runners[column] = (Runner){-log(1 - random_unit(random)) / (weights ? weights[column] : 1), column};
    qsort(runners, columns, sizeof *runners, compare_runners);
    features->count = 0;
    for (uint32_t i = 0; i < columns && (i == 0 || (float)i + 0.5F <= share * (float)columns); i++)
        array_push(features, runners[i].column);
    free(runners);
}
