#include "lab/rtl_samples.h"

#include "detect/rtl/contexts.h"
#include "detect/rtl/extent.h"

// A design with more than this has them from a loop, and they teach nothing new.
enum { LARGE_CANDIDATES_LEARNED = 2048 };
static const double LEAST_FIT = 0.25;

typedef enum { UNWRITTEN, UNLABELLED, LABELLED } Standing;

typedef struct {
    uint32_t labelled, total;
} Overlap;

static bool *label_statements(const Design *design, Truth truth) {
    const Circuit *circuit = &design->circuit;
    const Sources *sources = &design->workspace.sources;
    bool *is_labelled = NEW(bool, circuit->statements.count);
    for (size_t i = 1; truth.line_count && i < circuit->statements.count; i++) {
        Span span = circuit->statements.items[i].span;
        Position first = sources_position(sources, span.begin);
        Position last = sources_position(sources, span.end);
        for (size_t k = 0; first.file && k < truth.line_count; k++)
            is_labelled[i] |= first.line <= truth.lines[k].last && last.line >= truth.lines[k].first &&
                              string_ends_with(first.file->name, truth.lines[k].file);
    }
    return is_labelled;
}

static uint8_t *label_nodes(const Running *running, const Design *design, Truth truth) {
    bool *is_labelled = label_statements(design, truth);
    uint8_t *standing = NEW(uint8_t, running->graph.count);
    IndexArray statements = {0};
    for (NodeId node = 1; truth.line_count && node < running->graph.count; node++) {
        statements.count = 0;
        extent_append_statements(running, node, &statements);
        for (size_t i = 0; i < statements.count && standing[node] != LABELLED; i++)
            standing[node] = is_labelled[statements.items[i]] ? LABELLED : UNLABELLED;
    }
    array_free(&statements);
    free(is_labelled);
    return standing;
}

static Overlap overlap_of(const Survey *survey, const uint8_t *standing) {
    const IndexArray *changed = &survey->holding.changed.members;
    Overlap overlap = {0};
    for (size_t i = 0; i < changed->count; i++) {
        NodeId node = changed->items[i];
        overlap.labelled += standing[node] == LABELLED;
        // A payload bypasses the host's own `if`s around it too.
        overlap.total +=
            standing[node] == LABELLED || (standing[node] == UNLABELLED && survey_owns(survey, node));
    }
    return overlap;
}

static void add_row(RtlSample *sample, Survey *survey, bool is_trojan, Map *seen) {
    MeasureRow measures = measures_take(survey);
    uint32_t fresh = (uint32_t)seen->count;
    if (map_intern(seen, hash_bytes(measures.row, sizeof measures.row), fresh) != fresh)
        return;
    OperatorPaths paths = {0};
    contexts_collect(survey, &paths);
    array_push(&sample->rows, {measures, (uint32_t)sample->triples.count, (uint32_t)paths.count, is_trojan});
    contexts_append_triples(&paths, &sample->triples);
    array_free(&paths);
}

// A Trojan takes with it the host's logic that only it reads, so one that is covered whole may be diluted.
static bool is_the_labelled_logic(Overlap overlap, uint32_t labelled_in_all) {
    double precision = (double)overlap.labelled / MAX_OF(overlap.total, 1);
    double coverage = (double)overlap.labelled / MAX_OF(labelled_in_all, 1);
    return precision * coverage >= LEAST_FIT;
}

RtlSample *rtl_sample_new(const Design *design, const Sample *labels, bool only_labelled) {
    RtlSample *sample = NEW(RtlSample, 1);
    Survey survey;
    survey_init(&survey, &design->circuit);
    uint8_t *standing = label_nodes(&survey.running, design, labels->truth);
    for (NodeId node = 1; node < survey.running.graph.count; node++)
        if (!only_labelled || !labels->truth.line_count || standing[node] != UNLABELLED ||
            circuit_op(&survey.running.circuit, node) == OP_REGISTER)
            survey_try(&survey, node);
    survey_try_postponed(&survey, LARGE_CANDIDATES_LEARNED);
    Overlap *overlaps = NEW(Overlap, survey.candidates.count);
    uint32_t most = 0;
    for (size_t i = 0; labels->truth.line_count && i < survey.candidates.count; i++) {
        survey_focus(&survey, survey.candidates.items[i]);
        overlaps[i] = overlap_of(&survey, standing);
        most = MAX_OF(most, overlaps[i].labelled);
    }
    Map seen = {0};
    for (size_t i = 0; i < survey.candidates.count; i++) {
        bool is_inside = is_the_labelled_logic(overlaps[i], most);
        // Without labelled lines, any candidate of an infected design may be the Trojan.
        bool is_trojan = labels->is_infected && (!labels->truth.line_count || is_inside);
        bool is_honest = overlaps[i].labelled ? !labels->is_infected && is_inside : !only_labelled;
        if (is_trojan || is_honest) {
            survey_focus(&survey, survey.candidates.items[i]);
            add_row(sample, &survey, is_trojan, &seen);
        }
    }
    map_free(&seen);
    free(overlaps);
    free(standing);
    survey_free(&survey);
    return sample;
}

void rtl_sample_free(void *data) {
    RtlSample *sample = data;
    array_free(&sample->rows);
    array_free(&sample->triples);
    free(sample);
}
