#include "detect/seb_detector.h"

#include "detect/inspection.h"
#include "detect/waterfall.h"

const char *seb_open(Ensemble *ensemble, const ModelFile *model) {
    const char *problem = ensemble_read(ensemble, model, SEB_COMPONENT, DESIGN_FEATURE_COUNT);
    if (problem || (ensemble->kind == ENSEMBLE_VOTE && ensemble->trees.count))
        return problem;
    ensemble_free(ensemble);
    return "it holds no trees that vote";
}

double seb_score(const Ensemble *ensemble, const DesignFeatures *features) {
    return fmin(fmax(ensemble_output(ensemble, features->values), 0), 1);
}

static void name_feature(size_t column, Reason *reason) {
    reason->feature = DESIGN_FEATURE_NAMES[column];
    reason->meaning = design_feature_meaning(column);
}

// Node numbers are canonical, so this survives renaming and shuffling, and changes with any of the logic.
static uint64_t fingerprint_of(const Logic *logic) {
    uint64_t hash = hash_bytes(logic->nodes, logic->node_count * sizeof *logic->nodes);
    for (size_t i = 0; i < logic->states.count; i++) {
        const LogicState *state = &logic->states.items[i];
        hash = hash_mix(hash_mix(hash, map_pair(state->next, state->clock)),
                        map_pair(state->reset, state->reset_value));
    }
    return hash_mix(hash, hash_bytes(logic->outputs.items, logic->outputs.count * sizeof(Literal)));
}

static Finding judge_design(Inspection *inspection, const Ensemble *ensemble) {
    Arena *arena = &inspection->result->arena;
    DesignFeatures features;
    design_features(&inspection->logic, &inspection->controls, inspection->options->seed, &features, 1);
    Finding finding = {.fingerprint = fingerprint_of(&inspection->logic),
                       .score = seb_score(ensemble, &features),
                       .kind = "whole-design",
                       .waterfall = waterfall_explain(arena, ensemble, features.values, name_feature)};
    bool is_suspect = finding.score >= SUSPECT_SCORE;
    const Reason *strongest = finding.waterfall.reasons;
    while (strongest + 1 < finding.waterfall.reasons + finding.waterfall.count &&
           (strongest->contribution > 0) != is_suspect)
        strongest++;
    finding.summary =
        arena_format(arena,
                     "As a whole, the design resembles the model's %s examples, above all in %s. "
                     "This method names no gates.",
                     is_suspect ? "infected" : "clean", strongest->feature);
    return finding;
}

const char *seb_detect(Inspection *inspection) {
    Ensemble ensemble;
    const char *problem = seb_open(&ensemble, inspection->model);
    if (!problem && inspection_derive(inspection)) {
        array_push(&inspection->result->findings, judge_design(inspection, &ensemble));
        inspection->result->candidates_judged++;
    }
    ensemble_free(&ensemble);
    return problem;
}
