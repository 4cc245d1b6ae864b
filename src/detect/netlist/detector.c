// The default detector for netlists. Regions overlap, many of them about one suspect: the best verdict among
// them is the suspect's score, and the one that fits best gives its gates.
#include "detect/netlist/finding.h"
#include "detect/netlist/model.h"
#include "detect/waterfall.h"

enum { NEAREST_KEPT = 3, MOST_FINDINGS = 200 };

// A region whose verdict is this far below the best one's, in log-odds, is not taken for the same suspect.
static const float VERDICT_SLACK = 5;

typedef struct {
    uint32_t region;
    Stage stage; // whose verdict is the higher
    float verdict, fit;
} Judged;

typedef struct {
    Inspection *inspection;
    const NetlistModel *model;
    NetlistFacts facts;
    Regions regions;
    ARRAY(Judged) judged; // the best verdict first
    Graph holders;        // from each vertex to the judged regions that hold it
    bool *is_claimed;     // by vertex
} Detection;

static void name_feature(size_t column, Reason *reason) {
#define AS_TEXT(name, meaning) {#name, meaning},
    static const char *const FEATURES[][2] = {REGION_FEATURE_LIST(AS_TEXT)};
#undef AS_TEXT
    reason->feature = FEATURES[column][0];
    reason->meaning = FEATURES[column][1];
}

static int compare_judged(const void *left, const void *right) {
    const Judged *a = left, *b = right;
    return a->verdict != b->verdict ? COMPARE(b->verdict, a->verdict) : COMPARE(a->region, b->region);
}

static const Region *region_at(const Detection *detection, size_t rank) {
    return &detection->regions.list.items[detection->judged.items[rank].region];
}

static Neighbours members_at(const Detection *detection, size_t rank) {
    return region_members(&detection->regions, region_at(detection, rank));
}

static void judge_regions(Detection *detection) {
    const Ensemble *stages = detection->model->stages;
    for (uint32_t i = 0; i < detection->regions.list.count; i++) {
        const Region *region = &detection->regions.list.items[i];
        float own[REGION_FEATURES];
        region_own_features(region, own);
        float trigger = (float)ensemble_output(&stages[STAGE_TRIGGER], region->features);
        float known = (float)ensemble_output(&stages[STAGE_KNOWN], own);
        array_push(&detection->judged,
                   (Judged){i, known > trigger ? STAGE_KNOWN : STAGE_TRIGGER, fmaxf(known, trigger),
                            (float)ensemble_output(&stages[STAGE_FIT], region->features)});
    }
    array_sort(&detection->judged, compare_judged);
    EdgeArray edges = {0};
    for (uint32_t rank = 0; rank < detection->judged.count; rank++)
        for (uint32_t i = 0; i < members_at(detection, rank).count; i++)
            array_push(&edges, (Edge){members_at(detection, rank).items[i], rank});
    graph_init(&detection->holders,
               MAX_OF(detection->facts.skeleton.count, (uint32_t)detection->judged.count), edges.items,
               edges.count);
    array_free(&edges);
}

static uint32_t count_claimed(const Detection *detection, size_t rank) {
    Neighbours members = members_at(detection, rank);
    uint32_t claimed = 0;
    for (uint32_t i = 0; i < members.count; i++)
        claimed += detection->is_claimed[members.items[i]];
    return claimed;
}

static size_t best_fit(const Detection *detection, size_t leader) {
    const Judged *judged = detection->judged.items;
    Neighbours members = members_at(detection, leader);
    IndexArray rivals = {0};
    for (uint32_t i = 0; i < members.count; i++) {
        Neighbours holders = graph_neighbours(&detection->holders, members.items[i], FANOUT);
        array_append(&rivals, holders.items, holders.count);
    }
    indices_sort_unique(&rivals);
    size_t best = leader;
    for (size_t i = 0; i < rivals.count; i++) {
        uint32_t rank = rivals.items[i];
        if (judged[rank].verdict > judged[leader].verdict - VERDICT_SLACK &&
            judged[rank].fit > judged[best].fit && !count_claimed(detection, rank))
            best = rank;
    }
    array_free(&rivals);
    return best;
}

static void claim(Detection *detection, size_t rank) {
    for (uint32_t i = 0; i < members_at(detection, rank).count; i++)
        detection->is_claimed[members_at(detection, rank).items[i]] = true;
    const Region *region = region_at(detection, rank);
    Neighbours readers = region_root_readers(&detection->facts, region);
    for (uint32_t i = 0; i < readers.count; i++)
        detection->is_claimed[readers.items[i]] |=
            region_has_payload(&detection->regions, &detection->facts, region, readers.items[i]);
}

static void explain(const Detection *detection, size_t rank, Finding *finding) {
    Stage stage = detection->judged.items[rank].stage;
    Arena *arena = &detection->inspection->result->arena;
    float own[REGION_FEATURES];
    region_own_features(region_at(detection, rank), own);
    finding->waterfall =
        waterfall_explain(arena, &detection->model->stages[stage],
                          stage == STAGE_KNOWN ? own : region_at(detection, rank)->features, name_feature);
    finding->waterfall.base -= netlist_size_penalty(&detection->facts);
    finding->waterfall.output -= netlist_size_penalty(&detection->facts);
    if (stage == STAGE_KNOWN && finding->score >= SUSPECT_SCORE)
        finding->summary =
            arena_format(arena, "%s It is built like a Trojan that the model knows.", finding->summary);
}

static void report(Detection *detection) {
    Inspection *inspection = detection->inspection;
    const ScanOptions *options = inspection->options;
    double penalty = netlist_size_penalty(&detection->facts);
    NetlistFindings maker;
    netlist_findings_init(&maker, inspection, &detection->facts, &detection->regions);
    for (size_t rank = 0, made = 0, weaker = 0; rank < detection->judged.count; rank++) {
        if (count_claimed(detection, rank))
            continue;
        double score = logistic(detection->judged.items[rank].verdict - penalty);
        bool is_listed = score >= SUSPECT_SCORE || options->lists_all ||
                         (options->min_score > 0 && score >= options->min_score);
        if (!is_listed && weaker++ == NEAREST_KEPT)
            break;
        if (made++ == MOST_FINDINGS) {
            if (score >= SUSPECT_SCORE)
                diagnostics_add_unread(
                    &inspection->design->workspace.diagnostics,
                    (Unread){.kind = "budget", .name = "suspects after the 200 strongest"});
            break;
        }
        size_t fitting = best_fit(detection, rank);
        claim(detection, rank);
        claim(detection, fitting);
        Finding finding = netlist_finding_of(&maker, region_at(detection, fitting));
        finding.score = score;
        explain(detection, rank, &finding);
        array_push(&inspection->result->findings, finding);
    }
    netlist_findings_free(&maker);
}

const char *netlist_detect(Inspection *inspection) {
    NetlistModel model;
    const char *problem = netlist_model_read(&model, inspection->model);
    if (!problem && inspection_derive(inspection)) {
        const ScanOptions *options = inspection->options;
        Detection detection = {.inspection = inspection, .model = &model};
        netlist_facts_measure(&detection.facts, &inspection->logic, &inspection->controls, options->seed,
                              options->jobs);
        regions_find(&detection.regions, &detection.facts, &model.stages[STAGE_VERTEX], options->jobs);
        detection.is_claimed = NEW(bool, detection.facts.skeleton.count);
        judge_regions(&detection);
        report(&detection);
        inspection->result->candidates_judged += detection.judged.count;
        free(detection.is_claimed);
        graph_free(&detection.holders);
        array_free(&detection.judged);
        regions_free(&detection.regions);
        netlist_facts_free(&detection.facts);
    }
    netlist_model_free(&model);
    return problem;
}
