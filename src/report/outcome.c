#include "report/outcome.h"

#include <string.h>

void curves_add(Curves *curves, const char *name, const char *step, float value) {
    size_t index = 0;
    while (index < curves->count && strcmp(curves->items[index].name, name) != 0)
        index++;
    if (index == curves->count)
        array_push(curves, (Curve){.name = name, .step = step});
    array_push(&curves->items[index].values, value);
}

void curves_free(Curves *curves) {
    for (size_t index = 0; index < curves->count; index++)
        array_free(&curves->items[index].values);
    array_free(curves);
}

void attributions_free(Attributions *attributions) {
    array_free(&attributions->values);
    array_free(&attributions->contributions);
    array_free(&attributions->labels);
}

void evaluation_free(Evaluation *evaluation) {
    array_free(&evaluation->by_set);
    array_free(&evaluation->by_kind);
    array_free(&evaluation->by_family);
    array_free(&evaluation->by_round);
    array_free(&evaluation->designs);
    curves_free(&evaluation->curves);
    attributions_free(&evaluation->attributions);
    arena_free(&evaluation->arena);
}

void training_outcome_free(TrainingOutcome *outcome) {
    array_free(&outcome->skipped);
    array_free(&outcome->trials);
    curves_free(&outcome->curves);
    attributions_free(&outcome->attributions);
    arena_free(&outcome->arena);
}
