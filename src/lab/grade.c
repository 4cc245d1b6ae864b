// Lines and gates become sets of hashes, and every measure is a count of what two sets share.
#include "lab/grade.h"

#include <ctype.h>

#include "base/file.h"
#include "lab/entry.h"

// No source file is longer, so a mistyped range cannot exhaust memory.
enum { MAX_LINE = 1 << 24 };

void grade_verdict(DesignOutcome *outcome, const Result *result) {
    outcome->verdict = result->verdict;
    outcome->score = result->score;
    outcome->is_touched = result->verdict == VERDICT_TROJAN;
    for (size_t index = 0; index < result->findings.count; index++)
        outcome->findings += finding_is_suspect(&result->findings.items[index]);
}

static size_t count_shared(const Map *a, const Map *b) {
    size_t shared = 0;
    for (size_t slot = 0; slot < a->capacity; slot++)
        shared += a->entries[slot].value != MAP_ABSENT && map_get(b, a->entries[slot].key) != MAP_ABSENT;
    return shared;
}

static void grade_gates(DesignOutcome *outcome, const Result *result, Strings gates) {
    Map labelled = {0};
    Map named = {0};
    for (size_t index = 0; index < gates.count; index++)
        map_put(&labelled, hash_string(gates.items[index]), 0);
    for (size_t rank = 0; rank < outcome->findings; rank++)
        for (size_t index = 0; index < result->findings.items[rank].gate_count; index++)
            map_put(&named, hash_string(result->findings.items[rank].gate_names[index]), 0);
    size_t shared = count_shared(&named, &labelled);
    outcome->gate_f1 = 2 * (double)shared / (double)(named.count + labelled.count);
    outcome->is_touched |= shared > 0;
    map_free(&labelled);
    map_free(&named);
}

static const char *without_dot(const char *path) {
    while (path[0] == '/' || (path[0] == '.' && path[1] == '/'))
        path++;
    return path;
}

// Labels name a file from the design's folder, and findings name it from the working one.
static uint64_t file_key(const char *folder, const char *file) {
    folder = strcmp(folder, ".") == 0 ? "" : without_dot(folder);
    file = without_dot(file);
    size_t length = strlen(folder);
    if (length && string_starts_with(file, folder) && (file[length] == '/' || folder[length - 1] == '/'))
        file = without_dot(file + length);
    return hash_string(file);
}

static void add_lines(Map *lines, uint64_t file, uint32_t first, uint32_t last) {
    for (uint32_t line = first; line <= MIN_OF(last, MAX_LINE); line++)
        map_put(lines, hash_mix(file, line), 0);
}

static void add_places(Map *lines, const char *folder, const Finding *finding) {
    for (const Place *place = finding->places; place < finding->places + finding->place_count; place++)
        add_lines(lines, file_key(folder, place->file), place->first_line, place->last_line);
}

// Adds the lines of the text that hold more than blanks and comments, if they are labelled.
static void add_code_lines(Map *code, const Map *labelled, uint64_t file, const char *text) {
    const char *comment_end = text;
    for (uint32_t line = 1; *text; line += *text == '\n', text++) {
        if (text >= comment_end && text[0] == '/' && text[1] == '/')
            comment_end = text + strcspn(text, "\n");
        if (text >= comment_end && text[0] == '/' && text[1] == '*') {
            const char *close = strstr(text + 2, "*/");
            comment_end = close ? close + 2 : text + strlen(text);
        }
        if (text >= comment_end && !isspace((unsigned char)*text) &&
            map_get(labelled, hash_mix(file, line)) != MAP_ABSENT)
            map_put(code, hash_mix(file, line), 0);
    }
}

static double code_coverage(const Map *named, const Map *labelled, const char *folder, const Sample *sample) {
    Workspace workspace = {0};
    Map code = {0};
    Map files_read = {0};
    // The text of a generated sample is gone by now, so all its labelled lines count as code.
    for (size_t index = 0; sample->number == 0 && index < sample->truth.line_count; index++) {
        const char *file = sample->truth.lines[index].file;
        if (map_intern(&files_read, hash_string(file), (uint32_t)index) != index)
            continue;
        const Source *source =
            workspace_read(&workspace, path_join(&workspace.arena, folder, file), (Span){0});
        add_code_lines(&code, labelled, file_key(".", file), source ? source->text : "");
    }
    const Map *wanted = code.count ? &code : labelled;
    double coverage = wanted->count ? (double)count_shared(named, wanted) / (double)wanted->count : 0;
    map_free(&files_read);
    map_free(&code);
    workspace_free(&workspace);
    return coverage;
}

static bool has_role(const Finding *finding, Role role) {
    for (size_t index = 0; index < finding->place_count; index++)
        if (finding->places[index].role == role)
            return true;
    return false;
}

static void grade_lines(DesignOutcome *outcome, const Result *result, const Sample *sample) {
    Arena arena = {0};
    const char *folder = entry_folder(&arena, sample->entry);
    Map labelled = {0};
    Map named = {0};
    for (const LineRange *range = sample->truth.lines; range < sample->truth.lines + sample->truth.line_count;
         range++)
        add_lines(&labelled, file_key(sample->number ? folder : ".", range->file), range->first, range->last);

    const Finding *first = &result->findings.items[0];
    add_places(&named, folder, first);
    bool has_no_trigger = sample->kind && strcmp(sample->kind, "always-on") == 0;
    outcome->is_located = has_role(first, ROLE_PAYLOAD) &&
                          (has_no_trigger || has_role(first, ROLE_TRIGGER)) &&
                          2 * count_shared(&named, &labelled) >= named.count;
    outcome->coverage = code_coverage(&named, &labelled, folder, sample);

    for (size_t rank = 1; rank < outcome->findings; rank++)
        add_places(&named, folder, &result->findings.items[rank]);
    outcome->is_touched |= count_shared(&named, &labelled) > 0;
    map_free(&labelled);
    map_free(&named);
    arena_free(&arena);
}

void grade_places(DesignOutcome *outcome, const Result *result, const Sample *sample) {
    outcome->has_lines = sample->is_infected && sample->truth.line_count;
    outcome->has_gates = sample->is_infected && sample->truth.gates.count;
    if (outcome->has_lines || outcome->has_gates)
        outcome->is_touched = false;
    if (outcome->has_gates && outcome->findings)
        grade_gates(outcome, result, sample->truth.gates);
    if (outcome->has_lines && outcome->findings)
        grade_lines(outcome, result, sample);
}
