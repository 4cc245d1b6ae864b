// A netlist model is four ensembles.
#include "detect/netlist/model.h"

#include "learn/ensemble_file.h"

static const char *const COMPONENTS[STAGE_COUNT] = {"vertex", "trigger", "known", "fit"};

const char *netlist_model_read(NetlistModel *model, const ModelFile *file) {
    *model = (NetlistModel){0};
    const char *reason = NULL;
    for (Stage stage = 0; stage < STAGE_COUNT && !reason; stage++)
        reason = ensemble_read(&model->stages[stage], file, COMPONENTS[stage],
                               stage == STAGE_VERTEX ? VERTEX_FEATURES : (uint32_t)REGION_FEATURES);
    return reason;
}

void netlist_model_write(const NetlistModel *model, ModelWriter *writer) {
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        ensemble_write(&model->stages[stage], writer, COMPONENTS[stage]);
}

void netlist_model_free(NetlistModel *model) {
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        ensemble_free(&model->stages[stage]);
}

double netlist_size_penalty(const NetlistFacts *facts) {
    const double usual_vertices = 4000;
    return log(fmax(facts->skeleton.count / usual_vertices, 1));
}
