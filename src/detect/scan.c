#include "detect/scan.h"

#include "base/embedded.h"
#include "detect/inspection.h"

typedef struct {
    const char *name;
    Detector *detect;
    LoadStage stage;
    bool suits_rtl, suits_netlist;
} ScanMethod;

// The first that suits a level is its default.
static const ScanMethod METHODS[] = {
    {"rtl", rtl_detect, LOAD_CIRCUIT, true, false},
    {"netlist", netlist_detect, LOAD_CIRCUIT, false, true},
    {"code2vec", code2vec_detect, LOAD_HIERARCHY, true, true},
    {"seb", seb_detect, LOAD_CIRCUIT, true, true},
    {"forest", seb_detect, LOAD_CIRCUIT, true, true},
};

static const ScanMethod *scan_method_named(const char *name) {
    for (size_t i = 0; name && i < COUNT_OF(METHODS); i++)
        if (strcmp(METHODS[i].name, name) == 0)
            return &METHODS[i];
    return NULL;
}

LoadStage scan_load_stage(const ScanOptions *options) {
    const ScanMethod *method = scan_method_named(options->method);
    if (!method && options->model_count == 1)
        method = scan_method_named(options->models[0].method);
    return method && !prior_is_given(&options->prior) ? method->stage : LOAD_CIRCUIT;
}

static bool is_wanted(const ScanMethod *method, const ScanMethod *asked, Level level) {
    if (asked || !method)
        return method && method == asked;
    return level == LEVEL_RTL ? method->suits_rtl : method->suits_netlist;
}

// NULL if none was given for it.
static const ModelFile *given_model(const ScanOptions *options, const ScanMethod *asked, Level level) {
    for (size_t i = 0; i < options->model_count; i++)
        if (is_wanted(scan_method_named(options->models[i].method), asked, level))
            return &options->models[i];
    return NULL;
}

static bool open_model(ModelFile *model, const Scan *scan, const ScanMethod *asked, Level level) {
    const ModelFile *given = given_model(scan->options, asked, level);
    if (given) {
        *model = *given;
        return true;
    }
    Workspace *workspace = &scan->design->workspace;
    const ScanMethod *method = METHODS;
    while (!is_wanted(method, asked, level))
        method++;
    EmbeddedFile file = embedded_file(arena_format(&workspace->arena, "models/%s.model", method->name));
    const char *problem = file.bytes ? model_file_embedded(model, file.bytes, file.length)
                                     : "there is none, so name one with --model";
    if (problem)
        workspace_error(workspace, "model", NO_LOCATION, "cannot use the default %s model: %s", method->name,
                        problem);
    return !problem;
}

static bool choose_model(Scan *scan) {
    const ScanOptions *options = scan->options;
    Design *design = scan->design;
    const ScanMethod *asked = scan_method_named(options->method);
    scan->has_default_model = !given_model(options, asked, design->level);
    if (!asked && options->method && strcmp(options->method, "auto") != 0)
        workspace_error(&design->workspace, "method", NO_LOCATION, "there is no method '%s'",
                        options->method);
    else if (scan->has_default_model && options->model_count && asked)
        workspace_error(&design->workspace, "model", NO_LOCATION,
                        "the model is for the method '%s', but --method is %s", options->models[0].method,
                        asked->name);
    else if (scan->has_default_model && options->model_count)
        workspace_error(&design->workspace, "model", NO_LOCATION,
                        "the model is for the method '%s', but the design is %s", options->models[0].method,
                        design->level == LEVEL_RTL ? "RTL" : "a netlist");
    else if (open_model(&scan->model, scan, asked, design->level))
        scan->method = scan->model.method;
    return scan->method != NULL;
}

// A delivery may hold both levels, in one build or in several. NULL if no further detector is needed for this
// one.
static const ModelFile *other_level_model(Scan *scan, const Design *build) {
    Level other = scan->design->level == LEVEL_RTL ? LEVEL_NETLIST : LEVEL_RTL;
    bool is_chosen_by_level =
        !scan_method_named(scan->options->method) && !is_wanted(scan_method_named(scan->method), NULL, other);
    if (!is_chosen_by_level || (build->level != other && !build->is_mixed))
        return NULL;
    return scan->other_model.method || open_model(&scan->other_model, scan, NULL, other) ? &scan->other_model
                                                                                         : NULL;
}

static void apply_waiver(Scan *scan, Finding *finding) {
    const Waivers *waivers = scan->options->waivers;
    uint32_t position = waivers ? map_get(&waivers->by_fingerprint, finding->fingerprint) : MAP_ABSENT;
    if (waivers && position != MAP_ABSENT) {
        finding->waiver_reason = waivers->list.items[position].reason;
        scan->used_waivers[position] = true;
    }
}

// Another build or detector finds much of what the first found; only what is new, or newly suspect, is kept.
static bool is_known(const Result *result, size_t known_count, const Finding *finding) {
    for (size_t i = 0; i < known_count; i++) {
        const Finding *known = &result->findings.items[i];
        if (known->fingerprint == finding->fingerprint && known->score >= SUSPECT_SCORE && !known->is_dormant)
            return true;
        if (finding_is_suspect(known) && findings_share_places(known, finding))
            return true;
    }
    return false;
}

static void drop_known(Result *result, size_t known_count) {
    size_t kept = known_count;
    for (size_t i = known_count; i < result->findings.count; i++) {
        const Finding *finding = &result->findings.items[i];
        if (finding->score >= SUSPECT_SCORE && !is_known(result, known_count, finding))
            result->findings.items[kept++] = *finding;
    }
    result->findings.count = kept;
}

static void seek_witness(Inspection *inspection, Finding *finding) {
    const WitnessOptions *options = &inspection->options->witness;
    bool has_logic = finding->trigger_count || finding->leaked_node_count || finding->payload_node_count;
    if (finding_is_suspect(finding) && has_logic && inspection_derive(inspection))
        witness_find(finding, &inspection->result->arena, &inspection->logic, &inspection->controls,
                     inspection->design, options);
}

static void inspect(Scan *scan, Inspection *inspection, const ModelFile *model) {
    Result *result = &scan->result;
    Design *build = inspection->design;
    size_t first = result->findings.count;
    inspection->model = model;
    const char *problem = scan_method_named(model->method)->detect(inspection);
    if (problem)
        workspace_error(&build->workspace, "model", NO_LOCATION, "cannot use the %s model: %s", model->method,
                        problem);
    if (model != &scan->model)
        drop_known(result, first);
}

static void settle_findings(Scan *scan, Inspection *inspection, size_t first) {
    for (size_t i = first; i < scan->result.findings.count; i++) {
        Finding *finding = &scan->result.findings.items[i];
        finding->design = inspection->design;
        finding->build = inspection->design->build;
        apply_waiver(scan, finding);
        seek_witness(inspection, finding);
    }
}

// Returns whether the build added findings.
static bool scan_build(Scan *scan, Design *build) {
    size_t first = scan->result.findings.count;
    Inspection inspection = {.design = build, .options = scan->options, .result = &scan->result};
    const ModelFile *other_model = other_level_model(scan, build);
    if (!other_model || build->is_mixed)
        inspect(scan, &inspection, &scan->model);
    if (other_model && !design_failed(build))
        inspect(scan, &inspection, other_model);
    prior_inspect(&inspection, scan->design, first);
    if (build != scan->design)
        drop_known(&scan->result, first);
    settle_findings(scan, &inspection, first);
    inspection_free(&inspection);
    scan->builds++;
    return scan->result.findings.count > first;
}

static bool scan_other_build(void *context, Design *build) {
    Scan *scan = context;
    bool has_findings = scan_build(scan, build);
    if (design_failed(build))
        diagnostics_add_unread(&scan->design->workspace.diagnostics,
                               (Unread){.kind = "unscanned-build", .name = build->build});
    return has_findings;
}

static size_t count_listed(const Scan *scan) {
    const ScanOptions *options = scan->options;
    double least = options->min_score > 0 ? MIN_OF(options->min_score, SUSPECT_SCORE) : SUSPECT_SCORE;
    size_t count = 0;
    while (count < scan->result.findings.count &&
           (options->lists_all || scan->result.findings.items[count].is_requested ||
            scan->result.findings.items[count].score >= least))
        count++;
    return count;
}

bool scan_design(Scan *scan, Design *design, const ScanOptions *options) {
    *scan = (Scan){.design = design, .options = options};
    if (!choose_model(scan))
        return false;
    if (options->waivers)
        scan->used_waivers = ARENA_NEW(&scan->result.arena, bool, options->waivers->list.count);
    scan_build(scan, design);
    if (!design_failed(design))
        design_visit_other_builds(design, scan_other_build, scan);
    result_conclude(&scan->result, design->workspace.diagnostics.unread.count > 0);
    scan->listed = count_listed(scan);
    return !design_failed(design);
}

void scan_free(Scan *scan) {
    result_free(&scan->result);
}
