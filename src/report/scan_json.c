// The JSON report. scan.schema.json describes it, and the tests hold the two together.
#include "base/embedded.h"
#include "detect/attention.h"
#include "report/scan_report.h"
#include "report/wording.h"

enum { LISTED_CONTEXT_PLACES = 20, EXCERPT_LINES = 100, EXCERPT_LINE_BYTES = 300 };

static json_t *places_json(const Finding *finding) {
    json_t *places = json_array();
    for (size_t i = 0; i < finding->place_count; i++) {
        const Place *place = &finding->places[i];
        json_array_append_new(places,
                              json_pack("{ss so si si so}", "role", role_name(place->role), "file",
                                        json_text(place->file), "first_line", place->first_line, "last_line",
                                        place->last_line, "attention", json_number(place->attention)));
    }
    return places;
}

static json_t *waterfall_json(const Waterfall *waterfall) {
    json_t *reasons = json_array();
    for (size_t i = 0; i < waterfall->count; i++) {
        const Reason *reason = &waterfall->reasons[i];
        json_array_append_new(reasons, json_pack("{ss ss? so so}", "feature", reason->feature, "meaning",
                                                 reason->meaning, "value", json_number(reason->value),
                                                 "contribution", json_number(reason->contribution)));
    }
    return json_pack("{ss so so so}", "unit", waterfall->unit, "base", json_number(waterfall->base), "output",
                     json_number(waterfall->output), "reasons", reasons);
}

static json_t *leaf_place_json(const Sources *sources, Span span) {
    Position position = sources_position(sources, span.begin);
    return json_pack("{so si}", "file", json_text(position.file ? position.file->name : NULL), "line",
                     position.line);
}

static json_t *context_json(const AttendedContext *context, const Sources *sources) {
    json_t *places = json_array();
    for (size_t i = 0; i < MIN_OF(context->place_count, LISTED_CONTEXT_PLACES); i++)
        json_array_append_new(places,
                              json_pack("{so so}", "from", leaf_place_json(sources, context->places[i].from),
                                        "to", leaf_place_json(sources, context->places[i].to)));
    return json_pack("{so so so so so so}", "from", json_text(context->from), "path",
                     json_text(context->path), "to", json_text(context->to), "attention",
                     json_number(context->attention), "occurrences", json_count(context->place_count),
                     "places", places);
}

static json_t *attention_json(const Attention *attention, const Sources *sources) {
    json_t *contexts = json_array();
    for (size_t i = 0; i < attention->context_count; i++)
        json_array_append_new(contexts, context_json(&attention->contexts[i], sources));
    json_t *subtree = json_array();
    for (size_t i = 0; i < attention->subtree_count; i++) {
        const SubtreeNode *node = &attention->subtree[i];
        json_array_append_new(subtree, json_pack("{so si sb}", "label", json_text(node->label), "depth",
                                                 node->depth, "on_path", node->on_path));
    }
    return json_pack("{so so so}", "total_contexts", json_count(attention->total_contexts), "contexts",
                     contexts, "subtree", subtree);
}

static json_t *excerpt_json(const Finding *finding) {
    json_t *lines = json_array();
    Arena arena = {0};
    for (size_t i = 0; i < finding->place_count; i++) {
        const Place *place = &finding->places[i];
        const Source *file = place_position(finding, place).file;
        for (uint32_t line = place->first_line;
             file && line <= place->last_line && json_array_size(lines) < EXCERPT_LINES; line++) {
            SourceText text = source_line(file, line);
            const char *shown = arena_string(&arena, text.bytes, MIN_OF(text.length, EXCERPT_LINE_BYTES));
            json_array_append_new(lines, json_pack("{so si so}", "file", json_text(place->file), "line", line,
                                                   "text", json_text(shown)));
        }
    }
    arena_free(&arena);
    return lines;
}

static json_t *explanation_json(const Finding *finding) {
    const Sources *sources = &finding->design->workspace.sources;
    return json_pack("{so so so so so* so*}", "rarity_bits",
                     finding->trigger_count ? json_number(finding->rarity) : json_null(), "trigger_inputs",
                     json_texts(finding->trigger_inputs, finding->trigger_input_count), "victims",
                     json_texts(finding->victims, finding->victim_count), "excerpt", excerpt_json(finding),
                     "shap", finding->waterfall.count ? waterfall_json(&finding->waterfall) : NULL,
                     "attention", finding->attention ? attention_json(finding->attention, sources) : NULL);
}

static void set_text(json_t *object, const char *key, const char *text) {
    if (text)
        json_object_set_new(object, key, json_text(text));
}

json_t *witness_json(const Witness *witness) {
    if (!witness)
        return json_pack("{ss ss}", "status", witness_status_name(WITNESS_UNKNOWN), "summary",
                         "none was sought");
    json_t *object = json_pack("{ss so}", "status", witness_status_name(witness->status), "summary",
                               json_text(witness->summary));
    if (witness->status == WITNESS_FIRED || witness->status == WITNESS_FIRED_FROM_STATE) {
        json_object_set_new(object, "cycles", json_count(witness->cycles));
        json_object_set_new(object, "needs_zero_power_up", json_boolean(witness->needs_zero_power_up));
        json_object_set_new(object, "needs_zero_unknowns", json_boolean(witness->needs_zero_unknowns));
        json_object_set_new(object, "changed_outputs",
                            json_texts(witness->changed_outputs, witness->changed_output_count));
    }
    if (witness->changed_output_count)
        json_object_set_new(object, "changed_cycle", json_count(witness->changed_cycle));
    if (witness->status == WITNESS_FIRED_FROM_STATE)
        json_object_set_new(object, "real_cycles", json_number(witness->real_cycles));
    if (witness->path_length)
        json_object_set_new(object, "path", json_texts(witness->path, witness->path_length));
    set_text(object, "preloaded", witness->preloaded);
    set_text(object, "preload_value", witness->preload_value);
    set_text(object, "testbench", witness->testbench);
    set_text(object, "vcd", witness->vcd);
    set_text(object, "cell_models", witness->cell_models);
    return object;
}

static json_t *findings_json(const Scan *scan, size_t first, size_t count) {
    json_t *findings = json_array();
    for (size_t i = first; i < first + count; i++) {
        const Finding *finding = &scan->result.findings.items[i];
        json_t *object = json_pack(
            "{so so ss ss so so so so so so}", "id", json_sprintf("%08x", finding_id(finding)), "fingerprint",
            json_hash(finding->fingerprint), "status", finding_status(finding), "kind", finding->kind,
            "score", json_number(finding->score), "summary", json_text(finding->summary), "locations",
            places_json(finding), "gates", json_texts(finding->gate_names, finding->gate_count),
            "explanation", explanation_json(finding), "witness", witness_json(finding->witness));
        set_text(object, "build", finding->build);
        set_text(object, "waiver_reason", finding->waiver_reason);
        json_array_append_new(findings, object);
    }
    return findings;
}

static json_t *unused_waivers_json(const Scan *scan) {
    Arena arena = {0};
    size_t count = 0;
    const Waiver *unused = unused_waivers(&arena, scan, &count);
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array,
                              json_pack("{so so si}", "fingerprint", json_hash(unused[i].fingerprint),
                                        "reason", json_text(unused[i].reason), "line", unused[i].line));
    arena_free(&arena);
    return array;
}

static json_t *files_json(const InputFile *files, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(
            array, json_pack("{so so}", "file", json_text(files[i].path), "xxh3", json_hash(files[i].hash)));
    return array;
}

json_t *scan_provenance_json(const ScanReport *report) {
    const Scan *scan = report->scan;
    const Recorded *recorded = report->recorded;
    json_t *other_model = scan->other_model.method
                              ? json_pack("{ss so}", "method", scan->other_model.method, "checksum",
                                          json_hash(scan->other_model.checksum))
                              : NULL;
    return json_pack("{ss so s{ss so sb} so* so so so}", "version", PROGRAM_VERSION, "options",
                     json_texts(recorded->options.items, recorded->options.count), "model", "method",
                     scan->method, "checksum", json_hash(scan->model.checksum), "default",
                     scan->has_default_model, "other_model", other_model, "inputs_hash",
                     json_hash(inputs_hash(scan->design)), "inputs",
                     files_json(scan->design->files.items, scan->design->files.count), "reviewer_inputs",
                     files_json(recorded->files.items, recorded->files.count));
}

json_t *scan_json(const ScanReport *report) {
    const Scan *scan = report->scan;
    const Design *design = scan->design;
    json_t *coverage = json_pack("{so so so so so}", "files", json_count(design->files.count), "modules",
                                 json_count(design->modules.count), "gates",
                                 json_count(design->circuit.gates.count), "builds", json_count(scan->builds),
                                 "candidates", json_count(scan->result.candidates_judged));
    return json_pack("{ss so ss so ss so so so so so so so}", "verdict", verdict_name(scan->result.verdict),
                     "score", json_number(scan->result.score), "level", level_name(design->level), "top",
                     json_text(names_text(&design->workspace.names, design->top)), "method", scan->method,
                     "findings", findings_json(scan, 0, scan->listed), "nearest",
                     findings_json(scan, scan->listed, nearest_count(scan)), "unread",
                     json_unread(&design->workspace), "unused_waivers", unused_waivers_json(scan),
                     "diagnostics", json_diagnostics(&design->workspace), "coverage", coverage, "provenance",
                     scan_provenance_json(report));
}

json_t *scan_error_json(Workspace *workspace) {
    return json_pack("{ss so so}", "verdict", "error", "error", json_text(workspace_first_error(workspace)),
                     "diagnostics", json_diagnostics(workspace));
}
