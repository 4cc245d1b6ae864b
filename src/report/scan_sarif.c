// SARIF 2.1.0. Findings, unread parts and unused waivers are all results, so that no viewer shows an
// incomplete scan as a clean one.
#include <ctype.h>

#include "base/embedded.h"
#include "report/scan_report.h"
#include "report/wording.h"

enum { RELATED_PLACES = 100 };

typedef struct {
    Arena arena;
    json_t *rules, *results;
    Names rule_ids; // a rule's index is its name less one
} Run;

static const char *rule_description(const char *id) {
    static const char *const DESCRIPTIONS[][2] = {
        {"rare-trigger", "A rare condition changes what the design does"},
        {"always-on", "Logic without a trigger leaks state or wastes power"},
        {"whole-design", "The design as a whole resembles infected ones"},
        {"secret-leak", "A secret leaves the design outside its main computation"},
        {"secret-path", "A path that a secret takes, listed for review"},
        {"extra-pin", "A pin that the data sheet lacks controls logic"},
        {"new-logic", "Logic that the trusted release lacks"},
        {"unread", "A part of the delivery was not analysed"},
        {"unused-waiver", "A waiver matches no finding"},
    };
    for (size_t i = 0; i < COUNT_OF(DESCRIPTIONS); i++)
        if (strcmp(DESCRIPTIONS[i][0], id) == 0)
            return DESCRIPTIONS[i][1];
    return "Logic that may be a hardware Trojan";
}

static json_t *uri_json(const char *path) {
    Text uri = {0};
    text_add(&uri, path[0] == '/' ? "file://" : "");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        text_format(&uri, (*at < 0x80 && isalnum(*at)) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);
    json_t *value = json_string(text_string(&uri));
    array_free(&uri);
    return value;
}

// Brackets would make a link of a name like `data[7](x)`, and braces a placeholder.
static json_t *message_json(const char *sentence) {
    Text text = {0};
    for (const char *at = sentence; *at; at++) {
        if (*at == '{' || *at == '}')
            text_append(&text, at, 1);
        else if (*at == '[' || *at == ']')
            text_add(&text, "\\");
        text_append(&text, at, 1);
    }
    json_t *message = json_pack("{so}", "text", json_text(text_string(&text)));
    array_free(&text);
    return message;
}

// Line 0 stands for the whole file.
static json_t *location_json(const char *path, uint32_t first_line, uint32_t last_line) {
    json_t *region = first_line ? json_pack("{si si}", "startLine", first_line, "endLine", last_line) : NULL;
    return json_pack("{s{s{so} so*}}", "physicalLocation", "artifactLocation", "uri", uri_json(path),
                     "region", region);
}

static json_t *add_result(Run *run, const char *rule, const char *level, const char *message,
                          json_t *location, uint64_t fingerprint) {
    size_t index = names_intern_string(&run->rule_ids, rule) - 1;
    if (index == json_array_size(run->rules))
        json_array_append_new(run->rules,
                              json_pack("{ss s{ss} s{s[s]}}", "id", rule, "shortDescription", "text",
                                        rule_description(rule), "properties", "tags", "security"));
    json_t *result = json_pack("{ss so ss so s[o*] s{so}}", "ruleId", rule, "ruleIndex", json_count(index),
                               "level", level, "message", message_json(message), "locations", location,
                               "partialFingerprints", "logic/v1", json_hash(fingerprint));
    json_array_append_new(run->results, result);
    return result;
}

// Code hosts drop a result without a location, so one that has none is put on the first file.
static json_t *design_location_json(const Design *design) {
    return design->files.count ? location_json(design->files.items[0].path, 1, 1) : NULL;
}

static json_t *related_places_json(const Finding *finding) {
    json_t *related = json_array();
    for (size_t i = 0; i < MIN_OF(finding->place_count, RELATED_PLACES); i++) {
        const Place *place = &finding->places[i];
        json_t *location = location_json(place->file, place->first_line, place->last_line);
        json_object_set_new(location, "id", json_count(i + 1));
        json_object_set_new(location, "message", message_json(role_name(place->role)));
        json_array_append_new(related, location);
    }
    return related;
}

static void add_finding(Run *run, const Finding *finding) {
    const Place *place = finding->places;
    json_t *location = finding->place_count ? location_json(place->file, place->first_line, place->last_line)
                                            : design_location_json(finding->design);
    const char *level = finding->score >= SUSPECT_SCORE && !finding->is_dormant ? "error" : "note";
    json_t *result = add_result(run, finding->kind, level, finding->summary, location, finding->fingerprint);
    json_object_set_new(result, "rank", json_number(100 * finding->score));
    json_object_set_new(result, "relatedLocations", related_places_json(finding));
    json_t *suppression = finding->waiver_reason
                              ? json_pack("{ss ss so}", "kind", "external", "status", "accepted",
                                          "justification", json_text(finding->waiver_reason))
                              : NULL;
    json_object_set_new(result, "suppressions", json_pack("[o*]", suppression));
    json_object_set_new(result, "properties",
                        json_pack("{ss so ss*}", "status", finding_status(finding), "gates",
                                  json_texts(finding->gate_names, finding->gate_count), "witness",
                                  finding->witness ? witness_status_name(finding->witness->status) : NULL));
}

static void add_unread(Run *run, const Design *design, const Unread *unread) {
    Position position = sources_position(&design->workspace.sources, unread->location);
    const char *path = position.file ? position.file->name : unread->file;
    const char *what =
        arena_format(&run->arena, "Not read: %s: %s", unread->kind, unread->name ? unread->name : "");
    add_result(run, "unread", "warning",
               unread->remedy ? arena_format(&run->arena, "%s. To mend: %s", what, unread->remedy) : what,
               path ? location_json(path, position.line, position.line) : design_location_json(design),
               hash_string(what));
}

json_t *scan_sarif(const ScanReport *report) {
    const Scan *scan = report->scan;
    const Diagnostics *diagnostics = &scan->design->workspace.diagnostics;
    Run run = {.rules = json_array(), .results = json_array()};
    for (size_t i = 0; i < scan->listed; i++)
        add_finding(&run, &scan->result.findings.items[i]);
    for (size_t i = 0; i < diagnostics->unread.count; i++)
        add_unread(&run, scan->design, &diagnostics->unread.items[i]);
    size_t unused_count = 0;
    const Waiver *unused = unused_waivers(&run.arena, scan, &unused_count);
    for (size_t i = 0; i < unused_count; i++)
        add_result(&run, "unused-waiver", "note", unused_waiver_sentence(&run.arena, &unused[i]),
                   location_json(scan->options->waivers->path, unused[i].line, unused[i].line),
                   unused[i].fingerprint);
    json_t *tool = json_pack("{s{ss ss so}}", "driver", "name", "htscan", "version", PROGRAM_VERSION, "rules",
                             run.rules);
    json_t *properties =
        json_pack("{ss so so}", "verdict", verdict_name(scan->result.verdict), "score",
                  json_number(scan->result.score), "provenance", scan_provenance_json(report));
    names_free(&run.rule_ids);
    arena_free(&run.arena);
    return json_pack("{ss ss s[{so s[{sb}] so so}]}", "$schema",
                     "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0", "runs", "tool",
                     tool, "invocations", "executionSuccessful", true, "results", run.results, "properties",
                     properties);
}
