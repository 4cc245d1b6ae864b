// Runs a case statement as a choice among comparisons.
#include "circuit/build.h"
#include "elab/lowering.h"

// Labels with wildcards are checked for covering a selector by trying all its values, up to this width.
enum { ENUMERATED_WIDTH = 8 };

typedef struct {
    const SyntaxNode *item;
    NodeId condition;
    uint32_t head;
    uint64_t lowest_label;
} CaseArm;

typedef struct {
    Value selector;
    uint32_t own_width; // of the selector, before labels widened it; 0 if that may have changed its value
    Wildcards wildcards;
    ARRAY(CaseArm) arms;
    const SyntaxNode *otherwise;
    IndexArray labels; // those that are literals and can match
    bool has_other_labels, has_wildcards;
} Case;

static void note_labels(Evaluator *evaluator, Case *state, CaseArm *arm) {
    Circuit *circuit = evaluator->circuit;
    for (uint32_t i = 1; i < arm->item->count && !state->has_other_labels; i++) {
        const SyntaxNode *node = arm->item->children[i];
        NodeId label =
            node->kind == SYNTAX_RANGE ? NO_NODE : evaluate_in(evaluator, node, state->selector.type);
        if (!label || !node_is_literal(circuit, label)) {
            state->has_other_labels = true;
        } else if (!circuit_is_zero(circuit,
                                    node_matches(circuit, state->selector.node, label, state->wildcards))) {
            array_push(&state->labels, label);
            state->has_wildcards |= !circuit_is_constant(circuit, label);
            if (!state->has_wildcards)
                arm->lowest_label =
                    MIN_OF(arm->lowest_label, bits_saturated(circuit_constant_bits(circuit, label),
                                                             circuit_width(circuit, label)));
        }
    }
}

static uint32_t begin_item(Evaluator *evaluator, const SyntaxNode *item) {
    Location end = item->count > 1 ? item->children[item->count - 1]->span.end : item->span.begin + 1;
    return statement_begin(evaluator, item, (Span){item->span.begin, end}, item->span);
}

static void collect_arms(Evaluator *evaluator, const SyntaxNode *node, Case *state) {
    for (uint32_t i = 1; i < node->count; i++) {
        const SyntaxNode *item = node->children[i];
        if (item->count == 1) {
            state->otherwise = item;
            continue;
        }
        CaseArm arm = {item, NO_NODE, begin_item(evaluator, item), UINT64_MAX};
        arm.condition =
            apply_assumptions(evaluator, evaluate_labels(evaluator, state->selector, item, state->wildcards));
        if (circuit_is_ones(evaluator->circuit, arm.condition)) {
            state->otherwise = item;
            return;
        }
        if (!circuit_is_zero(evaluator->circuit, arm.condition)) {
            note_labels(evaluator, state, &arm);
            array_push(&state->arms, arm);
        }
    }
}

// `labels` has no repeats.
static bool covers_selector(Circuit *circuit, const Case *state) {
    if (!state->own_width || state->own_width >= 32)
        return false;
    if (!state->has_wildcards)
        return state->labels.count == 1U << state->own_width;
    for (uint32_t value = 0; value < 1U << state->own_width; value++) {
        NodeId selector = circuit_number(circuit, value, (uint32_t)state->selector.type->width);
        bool is_covered = false;
        for (size_t i = 0; i < state->labels.count && !is_covered && state->own_width <= ENUMERATED_WIDTH;
             i++)
            is_covered = circuit_is_ones(
                circuit, node_matches(circuit, selector, state->labels.items[i], state->wildcards));
        if (!is_covered)
            return false;
    }
    return true;
}

static int compare_arms(const void *left, const void *right) {
    const CaseArm *a = left;
    const CaseArm *b = right;
    return a->lowest_label != b->lowest_label ? COMPARE(a->lowest_label, b->lowest_label)
                                              : COMPARE(a->item->id, b->item->id);
}

static void run_arms(Evaluator *evaluator, Case *state) {
    size_t label_count = state->labels.count;
    indices_sort_unique(&state->labels);
    Choice choice = {.is_exclusive = !state->has_other_labels && !state->has_wildcards &&
                                     state->labels.count == label_count};
    if (choice.is_exclusive) // then their order in the source means nothing
        array_sort(&state->arms, compare_arms);
    bool is_covered =
        (!state->otherwise || !state->has_wildcards) && covers_selector(evaluator->circuit, state);
    bool runs_default = state->otherwise && !(is_covered && state->otherwise->count == 1);
    uint32_t case_head = evaluator->head;
    uint32_t rest = evaluator->branch;
    for (size_t i = 0; i < state->arms.count && !elab_failed(evaluator->elab); i++) {
        CaseArm arm = state->arms.items[i];
        evaluator->head = arm.head;
        execute_arm(evaluator, &choice, arm.condition, arm.item->children[0],
                    branch_add(evaluator, choice.is_exclusive ? evaluator->branch : rest, arm.condition, true,
                               arm.head));
        if (runs_default || (!choice.is_exclusive && i + 1 < state->arms.count))
            rest = branch_add(evaluator, rest, arm.condition, false, arm.head);
    }
    evaluator->head = case_head;
    choice.is_exhaustive = is_covered;
    if (runs_default) {
        evaluator->head = begin_item(evaluator, state->otherwise);
        execute_arm(evaluator, &choice, NO_NODE, state->otherwise->children[0], rest);
    }
    join_arms(evaluator, &choice);
}

void execute_case(Evaluator *evaluator, const SyntaxNode *node) {
    static const Wildcards WILDCARDS[] = {[CASE_PLAIN] = WILDCARD_NONE,
                                          [CASE_Z] = WILDCARD_Z,
                                          [CASE_X] = WILDCARD_XZ,
                                          [CASE_INSIDE] = WILDCARD_XZ};
    const SyntaxNode *selector = node->children[0];
    evaluator->head =
        statement_begin(evaluator, node, (Span){node->span.begin, selector->span.end}, node->span);
    const Type *own = type_of(evaluator, selector);
    const Type *type = own;
    for (uint32_t i = 1; i < node->count; i++)
        type = type_with_labels(evaluator, type, node->children[i]);
    Case state = {.selector = {evaluate_in(evaluator, selector, type), type},
                  .wildcards = WILDCARDS[node->tag]};
    NodeId low = circuit_slice(evaluator->circuit, state.selector.node, 0, (uint32_t)own->width);
    if (low && circuit_resize(evaluator->circuit, low, (uint32_t)type->width, false) == state.selector.node)
        state.own_width = (uint32_t)own->width;
    if (elab_failed(evaluator->elab) ||
        (state.own_width && execute_table(evaluator, node, state.selector, low)))
        return;
    collect_arms(evaluator, node, &state);
    run_arms(evaluator, &state);
    array_free(&state.arms);
    array_free(&state.labels);
}
