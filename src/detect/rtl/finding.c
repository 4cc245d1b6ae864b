#include "detect/rtl/finding.h"

#include "detect/attention.h"
#include "detect/rtl/contexts.h"
#include "detect/rtl/summary.h"
#include "detect/waterfall.h"

typedef struct {
    const OperatorPath *path;
    float share;
} Attended;

static void name_measure(size_t column, Reason *reason) {
    reason->feature = measure_info(column)->name;
    reason->meaning = measure_info(column)->meaning;
}

static int compare_attended(const void *left, const void *right) {
    const Attended *a = left;
    const Attended *b = right;
    return a->share != b->share ? COMPARE(b->share, a->share) : COMPARE(a->path, b->path);
}

static const char *leaf_text(const FindingMaker *maker, NodeId node) {
    Text text = {0};
    contexts_append_leaf(&text, maker->extent.survey, node);
    const char *leaf = arena_string(maker->arena, text.items, text.count);
    array_free(&text);
    return leaf;
}

static AttendedContext describe_context(const FindingMaker *maker, Attended attended) {
    const Survey *survey = maker->extent.survey;
    const OperatorPath *path = attended.path;
    const char *steps = contexts_operator_name(survey, path->path[0]);
    for (uint32_t i = 1; i < path->length; i++)
        steps = arena_format(maker->arena, "%s %s", steps, contexts_operator_name(survey, path->path[i]));
    ContextPlace place = {extent_span(&survey->running, path->path[0]),
                          extent_span(&survey->running, path->path[path->length - 1])};
    place = (ContextPlace){place.from.begin ? place.from : place.to, place.to.begin ? place.to : place.from};
    return (AttendedContext){.from = leaf_text(maker, path->from),
                             .to = leaf_text(maker, path->to),
                             .path = steps,
                             .attention = attended.share,
                             .places = arena_copy(maker->arena, &place, 1, sizeof place),
                             .place_count = place.from.begin != NO_LOCATION};
}

// Gives the share to the first marked span that holds the statement.
static void credit(MarkedSpans *spans, Span statement, float share) {
    for (size_t i = 0; i < spans->count; i++) {
        if (spans->items[i].span.begin <= statement.begin && statement.begin < spans->items[i].span.end) {
            spans->items[i].attention += share;
            return;
        }
    }
}

static const Attention *attend(const FindingMaker *maker, MarkedSpans *spans) {
    const Survey *survey = maker->extent.survey;
    OperatorPaths paths = {0};
    TripleArray triples = {0};
    contexts_collect(survey, &paths);
    contexts_append_triples(&paths, &triples);
    float *shares = NEW(float, paths.count);
    Attended *ranked = NEW(Attended, paths.count);
    rtl_attention_measure(&maker->model->attention, triples.items, triples.count, shares);
    for (size_t i = 0; i < paths.count; i++) {
        ranked[i] = (Attended){&paths.items[i], shares[i]};
        credit(spans, extent_span(&survey->running, paths.items[i].path[paths.items[i].top]), shares[i]);
    }
    qsort(ranked, paths.count, sizeof *ranked, compare_attended);
    size_t count = MIN_OF(paths.count, maker->top_k);
    AttendedContext *contexts = ARENA_NEW(maker->arena, AttendedContext, count);
    for (size_t i = 0; i < count; i++)
        contexts[i] = describe_context(maker, ranked[i]);
    Attention attention = {.contexts = contexts, .context_count = count, .total_contexts = paths.count};
    free(ranked);
    free(shares);
    array_free(&triples);
    array_free(&paths);
    return arena_copy(maker->arena, &attention, 1, sizeof attention);
}

static NodeId *source_nodes(const FindingMaker *maker, const IndexArray *nodes, size_t *count) {
    NodeId *found = ARENA_NEW(maker->arena, NodeId, nodes->count);
    for (size_t i = 0; i < nodes->count; i++) {
        found[*count] = extent_source_node(&maker->extent.survey->running, nodes->items[i]);
        *count += found[*count] != NO_NODE;
    }
    return found;
}

static void list_nodes(const FindingMaker *maker, Finding *finding) {
    const Survey *survey = maker->extent.survey;
    const IndexArray *changed = &survey->holding.changed.members;
    IndexArray by_role[2] = {0};
    for (size_t i = 0; i < changed->count; i++)
        if (circuit_op(&survey->running.circuit, changed->items[i]) != OP_INPUT)
            array_push(&by_role[extent_role(&maker->extent, changed->items[i])], changed->items[i]);
    finding->trigger_nodes = source_nodes(maker, &by_role[ROLE_TRIGGER], &finding->trigger_node_count);
    finding->payload_nodes = source_nodes(maker, &by_role[ROLE_PAYLOAD], &finding->payload_node_count);
    if (survey_is_always_on(survey))
        finding->leaked_nodes = source_nodes(maker, &survey->taps, &finding->leaked_node_count);
    array_free(&by_role[ROLE_TRIGGER]);
    array_free(&by_role[ROLE_PAYLOAD]);
}

// The source may have no node for a condition that nested `if`s spell. The seed's own terms then stand for
// it.
static void set_trigger(const FindingMaker *maker, Finding *finding) {
    const Running *running = &maker->extent.survey->running;
    Candidate candidate = maker->extent.survey->candidate;
    ARRAY(Condition) open = {0};
    ARRAY(Condition) conditions = {0};
    array_push(&open, {candidate.seed, 0, circuit_is_zero(&running->circuit, candidate.idle)});
    while (open.count) {
        Condition term = array_pop(&open);
        Node node = *circuit_node(&running->circuit, term.node);
        NodeId source = extent_source_node(running, term.node);
        bool is_opened = node.op == OP_NOT || node.op == (term.value ? OP_AND : OP_OR);
        if (source)
            array_push(&conditions, {source, 0, term.value});
        for (uint32_t i = 0; !source && is_opened && i < node.operand_count; i++)
            array_push(&open, {circuit_operand(&running->circuit, term.node, i), 0,
                               term.value != (node.op == OP_NOT)});
    }
    finding->trigger = arena_copy(maker->arena, conditions.items, conditions.count, sizeof(Condition));
    finding->trigger_count = conditions.count;
    array_free(&conditions);
    array_free(&open);
}

Finding finding_of_candidate(FindingMaker *maker, const MeasureRow *measures, double score) {
    Survey *survey = maker->extent.survey;
    bool is_always_on = survey_is_always_on(survey);
    Finding finding = {
        .fingerprint = survey_fingerprint(survey),
        .score = score,
        .kind = is_always_on ? "always-on" : "rare-trigger",
        .rarity = is_always_on ? 0 : survey->candidate.rarity,
        .waterfall = waterfall_explain(maker->arena, &maker->model->trees, measures->row, name_measure)};
    extent_focus(&maker->extent);
    Overrides overrides = overrides_find(survey);
    MarkedSpans spans = {0};
    extent_mark(&maker->extent, &overrides, &spans);
    finding.attention = attend(maker, &spans);
    finding_set_places(&finding, maker->arena, &maker->workspace->sources, spans.items, spans.count);
    summary_write(&finding, maker->arena, maker->workspace, &maker->extent, &overrides);
    list_nodes(maker, &finding);
    if (!is_always_on)
        set_trigger(maker, &finding);
    array_free(&spans);
    overrides_free(&overrides);
    return finding;
}
