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

// Trees give no region odds of more than a few hundred to one, so past some 20,000 vertices the penalty grows
// slowly: at the full rate, no Trojan in a million gates could be found.
double netlist_size_penalty(const NetlistFacts *facts) {
    const double usual_vertices = 4000, knee = 1.6, slope_beyond = 0.2;
    double excess = log(fmax(facts->skeleton.count / usual_vertices, 1));
    return fmin(excess, knee + slope_beyond * (excess - knee));
}
