// Training runs and evaluations as JSON. A rate with nothing to count is null.
#include "report/json_values.h"
#include "report/outcome.h"

static json_t *confusion_json(const Confusion *confusion) {
    return json_pack(
        "{so so so so so so so so so so}", "tpr", json_number(confusion->tpr), "tnr",
        json_number(confusion->tnr), "precision", json_number(confusion->precision), "accuracy",
        json_number(confusion->accuracy), "f1", json_number(confusion->f1), "balanced_accuracy",
        json_number(confusion->balanced_accuracy), "true_positives", json_count(confusion->true_positives),
        "false_negatives", json_count(confusion->false_negatives), "false_positives",
        json_count(confusion->false_positives), "true_negatives", json_count(confusion->true_negatives));
}

static json_t *measures_json(const Measures *measures) {
    const struct {
        const char *key;
        json_t *value;
    } fields[] = {
        {"infected", json_count(measures->infected)},
        {"clean", json_count(measures->clean)},
        {"twins", json_count(measures->twins)},
        {"errors", json_count(measures->errors)},
        {"recall", json_number(measures->recall)},
        {"family_recall", json_number(measures->family_recall)},
        {"false_alarms", json_number(measures->false_alarms)},
        {"twin_false_alarms", json_number(measures->twin_false_alarms)},
        {"incomplete", json_number(measures->incomplete)},
        {"incomplete_otherwise", json_number(measures->incomplete_otherwise)},
        {"located", json_number(measures->located)},
        {"coverage", json_number(measures->coverage)},
        {"gate_f1", json_number(measures->gate_f1)},
        {"iccad_score", json_number(measures->iccad_score)},
        {"size_only", confusion_json(&measures->size_only)},
    };
    json_t *object = json_pack("{so}", "name", json_text(measures->name));
    json_object_update_new(object, confusion_json(&measures->verdicts));
    for (size_t index = 0; index < COUNT_OF(fields); index++)
        json_object_set_new(object, fields[index].key, fields[index].value);
    return object;
}

static json_t *table_json(const MeasuresTable *table) {
    json_t *rows = json_array();
    for (size_t index = 0; index < table->count; index++)
        json_array_append_new(rows, measures_json(&table->items[index]));
    return rows;
}

static json_t *design_json(const DesignOutcome *design) {
    json_t *row = json_pack("{so so so so ss sb sb so so ss so so}", "id", json_text(design->id), "family",
                            json_text(design->family), "set", json_text(design->set), "kind",
                            json_text(design->kind), "label", design->is_infected ? "trojan" : "clean",
                            "twin", design->is_twin, "generated", design->is_generated, "round",
                            json_count(design->round + 1), "fold", json_count(design->fold + 1), "verdict",
                            design->error ? "error" : verdict_name(design->verdict), "score",
                            json_number(design->score), "findings", json_count(design->findings));
    if (design->error)
        json_object_set_new(row, "error", json_text(design->error));
    if (design->is_infected)
        json_object_set_new(row, "found", json_boolean(design->is_touched));
    if (design->has_lines) {
        json_object_set_new(row, "located", json_boolean(design->is_located));
        json_object_set_new(row, "coverage", json_number(design->coverage));
    }
    if (design->has_gates)
        json_object_set_new(row, "gate_f1", json_number(design->gate_f1));
    return row;
}

static json_t *curves_json(const Curves *curves) {
    json_t *list = json_array();
    for (const Curve *curve = curves->items; curve < curves->items + curves->count; curve++) {
        json_t *values = json_array();
        for (size_t index = 0; index < curve->values.count; index++)
            json_array_append_new(values, json_number(curve->values.items[index]));
        json_array_append_new(
            list, json_pack("{ss ss so}", "name", curve->name, "step", curve->step, "values", values));
    }
    return list;
}

// Seeds may pass what a JSON reader keeps exact, and are then given as text.
static json_t *run_json(const char *method, const char *settings, uint64_t seed) {
    return json_pack("{so so so}", "method", json_text(method), "settings", json_text(settings), "seed",
                     seed >> 53 ? json_sprintf("%llu", (unsigned long long)seed) : json_count(seed));
}

void evaluation_write_json(Text *text, const Evaluation *evaluation) {
    json_t *designs = json_array();
    for (size_t index = 0; index < evaluation->designs.count; index++)
        json_array_append_new(designs, design_json(&evaluation->designs.items[index]));
    json_t *root = run_json(evaluation->method, evaluation->settings, evaluation->seed);
    json_object_set_new(root, "protocol", json_string(evaluation->protocol));
    json_object_set_new(root, "rounds", json_count(evaluation->rounds));
    json_object_set_new(root, "folds", json_count(evaluation->folds));
    json_object_set_new(root, "overall", measures_json(&evaluation->overall));
    json_object_set_new(root, "round_mean", confusion_json(&evaluation->round_mean));
    json_object_set_new(root, "generated", measures_json(&evaluation->generated));
    json_object_set_new(root, "by_set", table_json(&evaluation->by_set));
    json_object_set_new(root, "by_kind", table_json(&evaluation->by_kind));
    json_object_set_new(root, "by_family", table_json(&evaluation->by_family));
    json_object_set_new(root, "by_round", table_json(&evaluation->by_round));
    json_object_set_new(root, "curves", curves_json(&evaluation->curves));
    json_object_set_new(root, "designs", designs);
    json_finish(text, root, JSON_INDENT(2));
}

void training_outcome_write_json(Text *text, const TrainingOutcome *outcome) {
    json_t *skipped = json_array();
    for (const Skipped *design = outcome->skipped.items;
         design < outcome->skipped.items + outcome->skipped.count; design++)
        json_array_append_new(
            skipped, json_pack("{so so}", "id", json_text(design->id), "error", json_text(design->error)));
    json_t *trials = json_array();
    for (const Trial *trial = outcome->trials.items; trial < outcome->trials.items + outcome->trials.count;
         trial++)
        json_array_append_new(trials,
                              json_pack("{so so so}", "settings", json_text(trial->settings), "loss",
                                        json_number(trial->loss), "accuracy", json_number(trial->accuracy)));
    json_t *root = run_json(outcome->method, outcome->settings, outcome->seed);
    json_object_set_new(root, "model",
                        json_pack("{so so so}", "path", json_text(outcome->model_path), "bytes",
                                  json_count(outcome->model_bytes), "checksum",
                                  json_hash(outcome->model_checksum)));
    json_object_set_new(root, "infected", json_count(outcome->infected));
    json_object_set_new(root, "clean", json_count(outcome->clean));
    json_object_set_new(root, "generated", json_count(outcome->generated));
    json_object_set_new(root, "families", json_count(outcome->families));
    json_object_set_new(root, "skipped", skipped);
    json_object_set_new(root, "trials", trials);
    json_object_set_new(root, "curves", curves_json(&outcome->curves));
    json_finish(text, root, JSON_INDENT(2));
}
