#include "detect/path_detector.h"

#include "detect/attention.h"
#include "detect/inspection.h"
#include "detect/path_contexts.h"

typedef struct {
    const PathContexts *contexts;
    Arena *arena;
} Explainer;

const char *path_detector_refusal(const Design *design) {
    return design->hierarchy ? NULL : "path-contexts are taken from Verilog, not from .bench or BLIF";
}

static bool ranks_before(const Triple *triples, const float *attention, uint32_t a, uint32_t b) {
    return attention[a] != attention[b] ? attention[a] > attention[b]
                                        : memcmp(&triples[a], &triples[b], sizeof(Triple)) < 0;
}

// The indices of the highest, by insertion: few get past the first comparison.
static IndexArray choose_top(const TripleArray *triples, const float *attention, size_t wanted) {
    IndexArray top = {0};
    for (uint32_t index = 0; index < triples->count && wanted; index++) {
        if (top.count < wanted)
            array_push(&top, index);
        else if (!ranks_before(triples->items, attention, index, array_last(&top)))
            continue;
        size_t place = top.count - 1;
        for (; place && ranks_before(triples->items, attention, index, top.items[place - 1]); place--)
            top.items[place] = top.items[place - 1];
        top.items[place] = index;
    }
    return top;
}

static const char *token_text(const Explainer *explainer, uint32_t node) {
    const Names *names = explainer->contexts->names;
    Name token = explainer->contexts->ast.items[node].token;
    return arena_string(explainer->arena, names_text(names, token), names_length(names, token));
}

static AttendedContext describe(const Explainer *explainer, const LeafPairs *pairs, float attention) {
    const FlatAst *ast = &explainer->contexts->ast;
    ContextPlace *places = ARENA_NEW(explainer->arena, ContextPlace, pairs->count);
    for (size_t index = 0; index < pairs->count; index++)
        places[index] = (ContextPlace){ast->items[pairs->items[index].from].statement,
                                       ast->items[pairs->items[index].to].statement};
    Text text = {0};
    AstPath path = path_between(ast, pairs->items[0]);
    path_append_text(&text, ast, &path, ' ');
    AttendedContext context = {.from = token_text(explainer, pairs->items[0].from),
                               .to = token_text(explainer, pairs->items[0].to),
                               .path = arena_string(explainer->arena, text.items, text.count),
                               .attention = attention,
                               .places = places,
                               .place_count = pairs->count};
    array_free(&text);
    return context;
}

static bool path_holds(const AstPath *path, uint32_t node) {
    for (size_t index = 0; index < path->count; index++)
        if (path->nodes[index] == node)
            return true;
    return false;
}

// The path, and as much of what hangs from it as a reader can take in: a few nodes after each of its own.
static void draw_subtree(const Explainer *explainer, LeafPair leaves, Attention *attention) {
    enum { BESIDE_EACH = 4, MOST_NODES = 2 * MAX_PATH_NODES * (BESIDE_EACH + 2) };
    const FlatAst *ast = &explainer->contexts->ast;
    AstPath path = path_between(ast, leaves);
    uint32_t root = path.nodes[path.top];
    SubtreeNode *drawn = ARENA_NEW(explainer->arena, SubtreeNode, MOST_NODES);
    size_t count = 0;
    size_t beside = 0;
    for (uint32_t index = root; index < ast->count; index++) {
        const AstNode *node = &ast->items[index];
        if (index != root && (node->parent < root || node->parent == NO_PARENT))
            break;
        bool on_path = path_holds(&path, index);
        beside = on_path ? 0 : beside + 1;
        if (beside > BESIDE_EACH + 1)
            continue;
        uint32_t depth = 0;
        for (uint32_t above = index; above != root; above = ast->items[above].parent)
            depth++;
        drawn[count++] =
            (SubtreeNode){beside > BESIDE_EACH ? "..." : ast_label(node->label)->text, depth, on_path};
        if (node->token && beside <= BESIDE_EACH)
            drawn[count++] = (SubtreeNode){token_text(explainer, index), depth + 1,
                                           index == leaves.from || index == leaves.to};
    }
    attention->subtree = drawn;
    attention->subtree_count = count;
}

// Attention knows no roles. Conditions and events are given as the trigger, and the rest as the payload.
static void mark_statements(Finding *finding, const Explainer *explainer, const Sources *sources,
                            const LeafPairs *places) {
    ARRAY(MarkedSpan) marks = {0};
    for (size_t rank = 0; rank < finding->attention->context_count; rank++) {
        float share = finding->attention->contexts[rank].attention / (float)(2 * places[rank].count);
        for (size_t end = 0; end < 2 * places[rank].count; end++) {
            LeafPair pair = places[rank].items[end / 2];
            const AstNode *node = &explainer->contexts->ast.items[end % 2 ? pair.to : pair.from];
            array_push(&marks,
                       (MarkedSpan){node->is_guard ? ROLE_TRIGGER : ROLE_PAYLOAD, node->statement, share});
        }
    }
    finding_set_places(finding, explainer->arena, sources, marks.items, marks.count);
    array_free(&marks);
}

static void explain(Finding *finding, const Explainer *explainer, const Sources *sources, const float *shares,
                    size_t top_count) {
    const TripleArray *triples = &explainer->contexts->triples;
    IndexArray top = choose_top(triples, shares, top_count);
    Triple *wanted = NEW(Triple, top.count);
    LeafPairs *places = NEW(LeafPairs, top.count);
    for (size_t rank = 0; rank < top.count; rank++)
        wanted[rank] = triples->items[top.items[rank]];
    path_contexts_locate(explainer->contexts, wanted, top.count, SIZE_MAX, places);

    AttendedContext *contexts = ARENA_NEW(explainer->arena, AttendedContext, top.count);
    Attention *attention = ARENA_NEW(explainer->arena, Attention, 1);
    *attention =
        (Attention){.contexts = contexts, .context_count = top.count, .total_contexts = triples->count};
    for (size_t rank = 0; rank < top.count; rank++)
        contexts[rank] = describe(explainer, &places[rank], shares[top.items[rank]]);
    if (top.count)
        draw_subtree(explainer, places[0].items[0], attention);
    finding->attention = attention;
    mark_statements(finding, explainer, sources, places);

    for (size_t rank = 0; rank < top.count; rank++)
        array_free(&places[rank]);
    free(places);
    free(wanted);
    array_free(&top);
}

static const char *summarise(Arena *arena, const Finding *finding) {
    const Attention *attention = finding->attention;
    const char *likeness = finding->score >= SUSPECT_SCORE ? "infected" : "clean";
    if (!attention->context_count)
        return "the design has no path-contexts to judge";
    return arena_format(
        arena,
        "the design reads like the %s ones that the model was trained on; of %zu path-contexts, "
        "the one from `%s` to `%s` draws most attention",
        likeness, attention->total_contexts, attention->contexts[0].from, attention->contexts[0].to);
}

const char *code2vec_detect(Inspection *inspection) {
    enum { USUAL_TOP_COUNT = 5 };
    Design *design = inspection->design;
    Result *result = inspection->result;
    size_t top_count = inspection->options->top_k ? inspection->options->top_k : USUAL_TOP_COUNT;
    Code2vec network;
    const char *problem = path_detector_refusal(design);
    problem = problem ? problem : code2vec_open(&network, inspection->model, PATH_METHOD_NAME);
    if (problem)
        return problem;
    PathContexts contexts = path_contexts_extract(design);
    const TripleArray *triples = &contexts.triples;
    float *shares = memory_resize(NULL, triples->count, sizeof *shares);
    Finding finding = {.kind = "whole-design",
                       .score = code2vec_score(&network, triples->items, triples->count, shares)};
    for (size_t index = 0; index < triples->count; index++)
        finding.fingerprint += hash_scramble(triple_key(triples->items[index]));
    explain(&finding, &(Explainer){&contexts, &result->arena}, &design->workspace.sources, shares, top_count);
    finding.summary = summarise(&result->arena, &finding);
    array_push(&result->findings, finding);
    result->candidates_judged++;
    free(shares);
    path_contexts_free(&contexts);
    return NULL;
}
