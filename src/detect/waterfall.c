#include "detect/waterfall.h"

#include "learn/shap.h"

static int compare_reasons(const void *left, const void *right) {
    const Reason *a = left;
    const Reason *b = right;
    int order = COMPARE(fabs(b->contribution), fabs(a->contribution));
    return order ? order : strcmp(a->feature, b->feature);
}

Waterfall waterfall_explain(Arena *arena, const Ensemble *ensemble, const float *row, FeatureNamer *name) {
    Waterfall waterfall = {.base = shap_base(ensemble),
                           .output = ensemble_output(ensemble, row),
                           .unit = ensemble->kind == ENSEMBLE_VOTE ? "score" : "log-odds",
                           .reasons = ARENA_NEW(arena, Reason, ensemble->columns),
                           .count = ensemble->columns};
    double *contributions = NEW(double, ensemble->columns);
    shap_values(ensemble, row, 1, 1, contributions);
    for (size_t column = 0; column < ensemble->columns; column++) {
        waterfall.reasons[column] = (Reason){.value = row[column], .contribution = contributions[column]};
        name(column, &waterfall.reasons[column]);
    }
    free(contributions);
    qsort(waterfall.reasons, waterfall.count, sizeof(Reason), compare_reasons);
    return waterfall;
}
