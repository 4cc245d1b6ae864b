#include "learn/table.h"

void table_add(Table *table, const float *row, bool label, float weight) {
    array_append(&table->values, row, table->columns);
    array_push(&table->labels, label);
    array_push(&table->weights, weight);
}

void table_append(Table *table, const Table *other) {
    array_append(&table->values, other->values.items, other->values.count);
    array_append(&table->labels, other->labels.items, other->labels.count);
    array_append(&table->weights, other->weights.items, other->weights.count);
}

void table_balance(Table *table, double share) {
    double totals[2] = {0, 0};
    for (size_t row = 0; row < table_rows(table); row++)
        totals[table->labels.items[row]] += table->weights.items[row];
    if (totals[0] == 0 || totals[1] == 0)
        return;
    double total = totals[0] + totals[1];
    float scales[2] = {(float)((1 - share) * total / totals[0]), (float)(share * total / totals[1])};
    for (size_t row = 0; row < table_rows(table); row++)
        table->weights.items[row] *= scales[table->labels.items[row]];
}

void table_free(Table *table) {
    array_free(&table->values);
    array_free(&table->labels);
    array_free(&table->weights);
}
