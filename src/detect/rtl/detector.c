// The default detector for RTL: scores every candidate, and reports the best one of each suspect.
#include "detect/inspection.h"
#include "detect/rtl/contexts.h"
#include "detect/rtl/finding.h"

enum { USUAL_TOP_K = 5, NEAREST_KEPT = 3, MOST_FINDINGS = 200, LARGE_CANDIDATES = 4096 };

// Below this a candidate is not worth its contexts, even if attention gave it the highest score.
static const double HOPELESS_SCORE = 1e-3;

typedef struct {
    Candidate candidate;
    MeasureRow measures;
    double score;
    uint64_t fingerprint;
} Judged;

typedef ARRAY(Judged) JudgedArray;

static double score_of(const RtlModel *model, const MeasureRow *measures) {
    return ensemble_probability(&model->trees, ensemble_output(&model->trees, measures->row));
}

static JudgedArray judge_candidates(Survey *survey, const RtlModel *model) {
    JudgedArray judged = {0};
    OperatorPaths paths = {0};
    TripleArray triples = {0};
    for (size_t i = 0; i < survey->candidates.count; i++) {
        survey_focus(survey, survey->candidates.items[i]);
        MeasureRow measures = measures_take(survey);
        measures.named.attention = ATTENTION_LIMIT;
        triples.count = 0;
        if (score_of(model, &measures) >= HOPELESS_SCORE) {
            contexts_collect(survey, &paths);
            contexts_append_triples(&paths, &triples);
        }
        measures.named.attention =
            rtl_attention_measure(&model->attention, triples.items, triples.count, NULL);
        array_push(&judged,
                   {survey->candidate, measures, score_of(model, &measures), survey_fingerprint(survey)});
    }
    array_free(&paths);
    array_free(&triples);
    return judged;
}

static int compare_judged(const void *left, const void *right) {
    const Judged *a = left;
    const Judged *b = right;
    return a->score != b->score ? COMPARE(b->score, a->score) : COMPARE(a->fingerprint, b->fingerprint);
}

// False if the candidate in focus shares logic with a better one, or is the same text in another instance.
static bool claim(const Survey *survey, bool *is_claimed, Map *claimed_texts) {
    const IndexArray *changed = &survey->holding.changed.members;
    uint64_t text = 0;
    for (size_t i = 0; i < changed->count; i++) {
        NodeId node = changed->items[i];
        Op op = circuit_op(&survey->running.circuit, node);
        if (is_claimed[node] && !op_is_wiring(op) && op != OP_INPUT)
            return false;
        text += hash_scramble(extent_span(&survey->running, node).begin);
    }
    for (size_t i = 0; i < changed->count; i++)
        is_claimed[changed->items[i]] = true;
    uint32_t fresh = (uint32_t)claimed_texts->count;
    return map_intern(claimed_texts, text, fresh) == fresh;
}

static bool is_wanted(const ScanOptions *options, double score, size_t *weaker) {
    if (score >= SUSPECT_SCORE || options->lists_all ||
        (options->min_score > 0 && score >= options->min_score))
        return true;
    return (*weaker)++ < NEAREST_KEPT;
}

static void report(Inspection *inspection, Survey *survey, const RtlModel *model, const JudgedArray *judged) {
    const ScanOptions *options = inspection->options;
    FindingMaker maker = {.workspace = &inspection->design->workspace,
                          .model = model,
                          .arena = &inspection->result->arena,
                          .top_k = options->top_k ? options->top_k : USUAL_TOP_K};
    extent_init(&maker.extent, survey);
    bool *is_claimed = NEW(bool, survey->running.graph.count);
    Map claimed_texts = {0};
    size_t weaker = 0;
    for (size_t i = 0, made = 0; i < judged->count; i++) {
        const Judged *one = &judged->items[i];
        survey_focus(survey, one->candidate);
        if (!claim(survey, is_claimed, &claimed_texts))
            continue;
        if (!is_wanted(options, one->score, &weaker))
            break;
        if (made++ == MOST_FINDINGS) {
            if (one->score >= SUSPECT_SCORE)
                diagnostics_add_unread(
                    &inspection->design->workspace.diagnostics,
                    (Unread){.kind = "budget", .name = "suspects after the 200 strongest"});
            break;
        }
        array_push(&inspection->result->findings, finding_of_candidate(&maker, &one->measures, one->score));
    }
    map_free(&claimed_texts);
    free(is_claimed);
    extent_free(&maker.extent);
}

const char *rtl_detect(Inspection *inspection) {
    RtlModel model;
    const char *problem = rtl_model_open(&model, inspection->model);
    if (problem)
        return problem;
    Survey survey;
    survey_init(&survey, &inspection->design->circuit);
    for (NodeId node = 1; node < survey.running.graph.count; node++)
        survey_try(&survey, node);
    if (!survey_try_postponed(&survey, LARGE_CANDIDATES))
        diagnostics_add_unread(
            &inspection->design->workspace.diagnostics,
            (Unread){.kind = "budget",
                     .name = "conditions that each control much logic, of which there are thousands"});
    JudgedArray judged = judge_candidates(&survey, &model);
    array_sort(&judged, compare_judged);
    report(inspection, &survey, &model, &judged);
    inspection->result->candidates_judged += judged.count;
    array_free(&judged);
    survey_free(&survey);
    rtl_model_close(&model);
    return NULL;
}
