#include "lab/rtl_samples.h"

#include "detect/rtl/contexts.h"
#include "detect/rtl/extent.h"

static const double LEAST_PRECISION = 0.6, LEAST_COVERAGE = 0.4;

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

static Overlap overlap_of(const Survey *survey, const bool *is_labelled) {
    const IndexArray *changed = &survey->holding.changed.members;
    IndexArray statements = {0};
    Overlap overlap = {0};
    for (size_t i = 0; i < changed->count; i++) {
        statements.count = 0;
        extent_append_statements(&survey->running, changed->items[i], &statements);
        bool is_inside = false;
        for (size_t k = 0; k < statements.count; k++)
            is_inside |= is_labelled[statements.items[k]];
        overlap.labelled += is_inside;
        // A payload bypasses the host's own `if`s around it too.
        overlap.total += is_inside || (statements.count && survey_owns(survey, changed->items[i]));
    }
    array_free(&statements);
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

RtlSample *rtl_sample_new(const Design *design, const Sample *labels, bool only_labelled) {
    RtlSample *sample = NEW(RtlSample, 1);
    Survey survey;
    survey_init(&survey, &design->circuit);
    bool *is_labelled = label_statements(design, labels->truth);
    Overlap *overlaps = NEW(Overlap, survey.candidates.count);
    uint32_t most = 0;
    for (size_t i = 0; labels->truth.line_count && i < survey.candidates.count; i++) {
        survey_focus(&survey, survey.candidates.items[i]);
        overlaps[i] = overlap_of(&survey, is_labelled);
        if (overlaps[i].labelled >= LEAST_PRECISION * overlaps[i].total)
            most = MAX_OF(most, overlaps[i].labelled);
    }
    Map seen = {0};
    for (size_t i = 0; i < survey.candidates.count; i++) {
        Overlap overlap = overlaps[i];
        bool is_inside = overlap.labelled && overlap.labelled >= LEAST_PRECISION * overlap.total;
        // Without labelled lines, any candidate of an infected design may be the Trojan.
        bool is_trojan = labels->is_infected && (!labels->truth.line_count ||
                                                 (is_inside && overlap.labelled >= LEAST_COVERAGE * most));
        bool is_honest = overlap.labelled ? !labels->is_infected && is_inside : !only_labelled;
        if (is_trojan || is_honest) {
            survey_focus(&survey, survey.candidates.items[i]);
            add_row(sample, &survey, is_trojan, &seen);
        }
    }
    map_free(&seen);
    free(overlaps);
    free(is_labelled);
    survey_free(&survey);
    return sample;
}

void rtl_sample_free(void *data) {
    RtlSample *sample = data;
    array_free(&sample->rows);
    array_free(&sample->triples);
    free(sample);
}
