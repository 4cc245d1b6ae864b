// Tells what kind of hardware a process is, and runs it.
//
// A process with asynchronous resets is run once with each of them active and once with none, so the way in
// which it tests them does not matter. An edge is a reset if the process tests its signal, and else a clock.
#include "circuit/build.h"
#include "elab/lowering.h"

typedef struct {
    const SyntaxNode *event;
    NodeId signal;
    bool is_active_high;
    const SyntaxNode *test; // the first condition that mentions it
    uint32_t rank;          // of that mention; UINT32_MAX without one
} Trigger;

typedef ARRAY(Trigger) Triggers;

// The event control that a process starts with, if any.
static const SyntaxNode *leading_wait(const SyntaxNode *statement) {
    while (statement->kind == SYNTAX_BLOCK && statement->count)
        statement = statement->children[0];
    return statement->kind == SYNTAX_TIMED ? statement : NULL;
}

static const SyntaxNode *without_negation(const SyntaxNode *node) {
    while (node->kind == SYNTAX_UNARY && (node->tag == OPERATOR_INVERT || node->tag == OPERATOR_LOGICAL_NOT))
        node = node->children[0];
    return node;
}

static bool is_condition(const SyntaxNode *parent, uint32_t child) {
    if (parent->kind == SYNTAX_IF || parent->kind == SYNTAX_CONDITIONAL)
        return child % 2 == 0 && child + 1 < parent->count;
    return (parent->kind == SYNTAX_CASE && child == 0) || (parent->kind == SYNTAX_CASE_ITEM && child > 0);
}

// `test` is the condition that `node` lies in, if any.
static void rank_triggers(const Triggers *triggers, const SyntaxNode *node, const SyntaxNode *test,
                          uint32_t *next_rank) {
    for (size_t i = 0; test && i < triggers->count; i++) {
        Trigger *trigger = &triggers->items[i];
        if (!trigger->test && same_syntax(node, without_negation(trigger->event->children[0]))) {
            trigger->test = test;
            trigger->rank = (*next_rank)++;
        }
    }
    for (uint32_t i = 0; i < node->count; i++)
        if (node->children[i])
            rank_triggers(triggers, node->children[i],
                          !test && is_condition(node, i) ? node->children[i] : test, next_rank);
}

static int compare_ranks(const void *left, const void *right) {
    const Trigger *a = left;
    const Trigger *b = right;
    return COMPARE(map_pair(a->rank, a->event->id), map_pair(b->rank, b->event->id));
}

static NodeId active_level(Circuit *circuit, Trigger trigger) {
    return trigger.is_active_high ? trigger.signal : circuit_not(circuit, trigger.signal);
}

// In order of priority, with the clocks last.
static Triggers triggers_of(Evaluator *evaluator, const SyntaxNode *process) {
    Circuit *circuit = evaluator->circuit;
    const SyntaxNode *wait = evaluator->wait;
    Triggers triggers = {0};
    for (uint32_t i = 1; i < wait->count; i++) {
        const SyntaxNode *event = wait->children[i];
        Trigger trigger = {event, evaluate_as(evaluator, event->children[0], type_bit(evaluator->elab)),
                           event->tag != EDGE_FALLING, NULL, UINT32_MAX};
        if (circuit_op(circuit, trigger.signal) == OP_NOT) {
            trigger.signal = circuit_operand(circuit, trigger.signal, 0);
            trigger.is_active_high = !trigger.is_active_high;
        }
        array_push(&triggers, trigger);
    }
    uint32_t next_rank = 0;
    if (triggers.count > 1)
        rank_triggers(&triggers, process, NULL, &next_rank);
    array_sort(&triggers, compare_ranks);
    // In `@(posedge clk or rst)`, the test tells which level resets.
    for (size_t i = 0; i < triggers.count; i++)
        if (triggers.items[i].event->tag == EDGE_NONE && triggers.items[i].test)
            triggers.items[i].is_active_high = evaluate_condition(evaluator, triggers.items[i].test) !=
                                               circuit_not(circuit, triggers.items[i].signal);
    return triggers;
}

// Joins the triggers from `first` on into one clock, and tells the kind of storage that it drives.
static Op join_clocks(Evaluator *evaluator, const Triggers *triggers, size_t first, NodeId *clock) {
    Circuit *circuit = evaluator->circuit;
    Trigger lead = triggers->items[first];
    bool is_one_signal = true;
    bool takes_both_edges = false;
    *clock = circuit_number(circuit, 0, 1);
    for (size_t i = first; i < triggers->count; i++) {
        Trigger trigger = triggers->items[i];
        is_one_signal &= trigger.signal == lead.signal;
        takes_both_edges |= trigger.event->tag == EDGE_BOTH || trigger.is_active_high != lead.is_active_high;
        if (trigger.event->tag != EDGE_NONE)
            *clock = circuit_binary(circuit, OP_OR, *clock, active_level(circuit, trigger));
    }
    if (!is_one_signal)
        workspace_warning(evaluator->elab->workspace, "several-clocks", evaluator->wait->span.begin,
                          "this block has several clocks; it is taken to run when their OR rises");
    if (is_one_signal && takes_both_edges)
        *clock = lead.signal;
    return is_one_signal && takes_both_edges ? OP_EVENT_REGISTER : OP_REGISTER;
}

static void run_process(Evaluator *evaluator, const SyntaxNode *process, const SyntaxNode *only_if) {
    Lowering *lowering = evaluator->lowering;
    uint32_t head = evaluator->head;
    lowering->run++;
    lowering->first_visible_write = lowering->writes.count;
    NodeId condition = only_if ? evaluate_condition(evaluator, only_if) : NO_NODE;
    Choice choice = {0};
    execute_arm(evaluator, &choice, condition, process->children[0],
                condition ? branch_add(evaluator, evaluator->branch, condition, true, head)
                          : evaluator->branch);
    join_arms(evaluator, &choice);
    evaluator->circuit->statement = head;
    if (elab_failed(evaluator->elab))
        box_failed(evaluator, process);
    evaluator->circuit->statement = head;
    lowering->first_visible_write = lowering->writes.count;
    frame_settle(evaluator);
}

static void run_clocked(Evaluator *evaluator, const SyntaxNode *process, const Triggers *triggers,
                        size_t reset_count, Op op) {
    Circuit *circuit = evaluator->circuit;
    ClockedRun *runs = NEW(ClockedRun, reset_count + 1);
    Assumption *assumptions = NEW(Assumption, reset_count);
    uint32_t otherwise = 0;
    for (size_t i = 0; i <= reset_count; i++) {
        Trigger trigger = triggers->items[i];
        Evaluator run = *evaluator;
        run.frame = &runs[i].frame;
        run.frame->circuit = circuit;
        run.assumptions = assumptions;
        run.assumption_count = MIN_OF(i + 1, reset_count);
        run.branch = otherwise;
        evaluator->lowering->is_in_reset = i < reset_count;
        if (i < reset_count) {
            runs[i].reset = active_level(circuit, trigger);
            assumptions[i] = (Assumption){trigger.signal, circuit_number(circuit, trigger.is_active_high, 1)};
            run.branch = branch_add(evaluator, otherwise, runs[i].reset, true, evaluator->head);
            otherwise = branch_add(evaluator, otherwise, runs[i].reset, false, evaluator->head);
        }
        run_process(&run, process, i < reset_count ? NULL : trigger.event->children[1]);
        if (i < reset_count)
            assumptions[i].value = circuit_number(circuit, !trigger.is_active_high, 1);
    }
    commit_clocked(evaluator, runs, reset_count + 1, op);
    for (size_t i = 0; i <= reset_count; i++)
        frame_free(&runs[i].frame);
    free(runs);
    free(assumptions);
}

// Each run costs as much as the process, and real blocks have a set and a reset at most.
enum { MOST_EDGES = 16 };

static bool lower_clocked(Evaluator *evaluator, const SyntaxNode *process) {
    if (evaluator->wait->count - 1 > MOST_EDGES) {
        elab_fail(evaluator->elab, evaluator->wait, "block with more than %d edges", MOST_EDGES);
        return false;
    }
    Triggers triggers = triggers_of(evaluator, process);
    bool is_understood = !elab_failed(evaluator->elab) && triggers.count;
    if (is_understood) {
        size_t reset_count = 0;
        while (reset_count + 1 < triggers.count && triggers.items[reset_count].test &&
               triggers.items[reset_count].signal != array_last(&triggers).signal)
            reset_count++;
        Op op = join_clocks(evaluator, &triggers, reset_count, &evaluator->lowering->clock);
        evaluator->mode = RUN_CLOCKED;
        run_clocked(evaluator, process, &triggers, reset_count, op);
        evaluator->lowering->clock = NO_NODE;
    }
    array_free(&triggers);
    return is_understood;
}

static bool has_edge(const SyntaxNode *wait) {
    for (uint32_t i = 1; wait && wait->tag == TIMING_EVENTS && i < wait->count; i++)
        if (wait->children[i]->tag != EDGE_NONE)
            return true;
    return false;
}

void lower_process(Lowering *lowering, const LiveItem *item) {
    const SyntaxNode *process = item->node;

    Evaluator evaluator = lowering_evaluator(lowering, item->space, RUN_LEVEL);
    if (!affects_hardware(&evaluator, process)) // it only prints or checks
        return;
    const SyntaxNode *wait = leading_wait(process->children[0]);
    bool has_events = wait && wait->tag == TIMING_EVENTS && wait->count > 1;
    evaluator.wait = has_events || (wait && wait->tag == TIMING_ANY_INPUT) ? wait : NULL;
    Location head_end = has_events ? wait->children[wait->count - 1]->span.end : process->span.begin + 1;
    evaluator.head =
        statement_begin(&evaluator, process, (Span){process->span.begin, head_end}, process->span);
    if (wait && wait->tag == TIMING_DELAY)
        elab_fail(lowering->elab, wait, "block that is paced by a delay");
    else if (has_edge(wait) && lower_clocked(&evaluator, process))
        return;
    run_process(&evaluator, process, NULL);
    commit_level(&evaluator, process, has_events ? wait : NULL);
}
