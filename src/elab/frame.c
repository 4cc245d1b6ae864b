#include "elab/frame.h"

#include "circuit/build.h"

// In bits touched.
enum { WORK_PER_RUN = 32, WORK_PER_NODE = 256 };

// What a stretch of bits is worth, as a whole.
typedef struct {
    NodeId value, when;
} Outcome;

// An arm's outcome for one of the stretches that a variable is cut into.
typedef struct {
    uint32_t stretch, arm;
    Outcome outcome;
} Entry;

typedef struct {
    Run run;
    uint32_t arm;
} Change;

static BitState *bits_of(const Frame *frame, uint32_t variable) {
    return frame->bits.items + frame->variables.items[variable].first_bit;
}

uint32_t frame_variable(Frame *frame, uint64_t key, Variable model) {
    uint32_t fresh = (uint32_t)frame->variables.count;
    uint32_t variable = map_intern(&frame->index, key, fresh);
    if (variable != fresh)
        return variable;
    if (!frame->always) {
        frame->never = circuit_number(frame->circuit, 0, 1);
        frame->always = circuit_number(frame->circuit, 1, 1);
    }
    model.first_bit = frame->bits.count;
    array_push(&frame->variables, model);
    array_resize(&frame->bits, frame->bits.count + model.width);
    for (uint32_t i = 0; i < model.width; i++)
        bits_of(frame, variable)[i] = (BitState){NO_NODE, i, frame->never};
    frame->work += 4ULL * model.width;
    return variable;
}

Run frame_run(Frame *frame, uint32_t variable, uint32_t offset, uint32_t end) {
    const BitState *bits = bits_of(frame, variable) + offset;
    uint32_t width = 1;
    while (offset + width < end && bits[width].node == bits->node && bits[width].when == bits->when &&
           (!bits->node || bits[width].bit == bits->bit + width))
        width++;
    frame->work += width + WORK_PER_RUN;
    return (Run){variable, offset, width, *bits};
}

static NodeId held_value(const Frame *frame, uint32_t variable, uint32_t offset, uint32_t width) {
    return circuit_slice(frame->circuit, frame->variables.items[variable].held, offset, width);
}

NodeId frame_run_value(const Frame *frame, Run run) {
    if (!run.state.node)
        return held_value(frame, run.variable, run.offset, run.width);
    return circuit_slice(frame->circuit, run.state.node, run.state.bit, run.width);
}

static NodeId read_run(Frame *frame, Run run) {
    Variable *variable = &frame->variables.items[run.variable];
    NodeId value = frame_run_value(frame, run);
    variable->was_read = true;
    if (run.state.when == frame->always)
        return value;
    variable->was_read_stale = true;
    if (variable->holds || !run.state.node)
        return value;
    return circuit_mux(frame->circuit, run.state.when, held_value(frame, run.variable, run.offset, run.width),
                       value);
}

NodeId frame_read(Frame *frame, uint32_t variable, uint32_t offset, uint32_t width) {
    Run run = frame_run(frame, variable, offset, offset + width);
    if (run.width == width)
        return read_run(frame, run);
    IndexArray parts = {0};
    for (uint32_t end = offset + width; offset < end; offset += run.width) {
        run = frame_run(frame, variable, offset, end);
        array_push(&parts, read_run(frame, run));
    }
    NodeId value = circuit_concat(frame->circuit, parts.items, parts.count);
    array_free(&parts);
    return value;
}

static void set_run(Frame *frame, Run run) {
    BitState *bits = bits_of(frame, run.variable) + run.offset;
    for (uint32_t i = 0; i < run.width; i++)
        bits[i] = (BitState){run.state.node, run.state.bit + i, run.state.when};
    frame->work += run.width;
}

static void append_runs(Frame *frame, Runs *runs, uint32_t variable, uint32_t offset, uint32_t end) {
    for (; offset < end; offset += array_last(runs).width)
        array_push(runs, frame_run(frame, variable, offset, end));
}

static void set_outcome(Frame *frame, uint32_t variable, uint32_t offset, uint32_t width, Outcome outcome) {
    if (frame->open_arms)
        append_runs(frame, &frame->log, variable, offset, offset + width);
    set_run(frame, (Run){variable, offset, width, {outcome.value, 0, outcome.when}});
}

// Of bits that share their `when`.
static Outcome present_outcome(Frame *frame, uint32_t variable, uint32_t offset, uint32_t width) {
    Run run = frame_run(frame, variable, offset, offset + width);
    Outcome outcome = {NO_NODE, run.state.when};
    if (!run.state.node && !frame->variables.items[variable].holds)
        return outcome;
    if (run.width == width)
        return (Outcome){frame_run_value(frame, run), run.state.when};
    IndexArray parts = {0};
    for (uint32_t end = offset + width; offset < end; offset += run.width) {
        run = frame_run(frame, variable, offset, end);
        array_push(&parts, frame_run_value(frame, run));
    }
    outcome.value = circuit_concat(frame->circuit, parts.items, parts.count);
    array_free(&parts);
    return outcome;
}

static uint32_t end_of_same_when(const Frame *frame, uint32_t variable, uint32_t offset, uint32_t end) {
    const BitState *bits = bits_of(frame, variable);
    uint32_t next = offset + 1;
    while (next < end && bits[next].when == bits[offset].when)
        next++;
    return next;
}

static NodeId given_select(const Frame *frame, NodeId when, NodeId select, bool is_selected) {
    const Circuit *circuit = frame->circuit;
    bool is_opposite = (circuit_op(circuit, when) == OP_NOT && circuit_operand(circuit, when, 0) == select) ||
                       (circuit_op(circuit, select) == OP_NOT && circuit_operand(circuit, select, 0) == when);
    if (when != select && !is_opposite)
        return when;
    return is_selected != is_opposite ? frame->always : frame->never;
}

static Outcome choose(Frame *frame, NodeId select, Outcome zero, Outcome one) {
    Circuit *circuit = frame->circuit;
    Outcome outcome = {zero.value ? zero.value : one.value, zero.when};
    if (zero.value && one.value)
        outcome.value = circuit_mux(circuit, select, zero.value, one.value);
    if (zero.when != one.when)
        outcome.when = circuit_mux(circuit, select, given_select(frame, zero.when, select, false),
                                   given_select(frame, one.when, select, true));
    frame->work += WORK_PER_NODE;
    return outcome;
}

void frame_write(Frame *frame, uint32_t variable, uint32_t offset, NodeId value, NodeId enable) {
    uint32_t width = circuit_width(frame->circuit, value);
    if (!enable || enable == frame->always) {
        set_outcome(frame, variable, offset, width, (Outcome){value, frame->always});
        return;
    }
    for (uint32_t from = offset, to = 0; enable != frame->never && from < offset + width; from = to) {
        to = end_of_same_when(frame, variable, from, offset + width);
        Outcome written = {circuit_slice(frame->circuit, value, from - offset, to - from), frame->always};
        set_outcome(frame, variable, from, to - from,
                    choose(frame, enable, present_outcome(frame, variable, from, to - from), written));
    }
}

void frame_clear(Frame *frame) {
    frame->variables.count = frame->bits.count = frame->log.count = 0;
    map_clear(&frame->index);
}

void frame_free(Frame *frame) {
    array_free(&frame->variables);
    array_free(&frame->bits);
    array_free(&frame->log);
    map_free(&frame->index);
}

void choice_open_arm(Frame *frame, Choice *choice, NodeId condition, uint32_t statement) {
    array_push(&choice->arms, {condition, statement, choice->changes.count, 0});
    choice->mark = frame->log.count;
    frame->open_arms++;
}

static int compare_runs(const void *left, const void *right) {
    const Run *a = left;
    const Run *b = right;
    return COMPARE(map_pair(a->variable, a->offset), map_pair(b->variable, b->offset));
}

void choice_close_arm(Frame *frame, Choice *choice) {
    Runs touched = {0};
    for (size_t i = choice->mark; i < frame->log.count; i++)
        if (frame->variables.items[frame->log.items[i].variable].call_depth <= frame->call_depth)
            array_push(&touched, frame->log.items[i]);
    array_sort(&touched, compare_runs);
    for (size_t i = 0; i < touched.count;) {
        Run first = touched.items[i];
        uint32_t end = first.offset;
        for (; i < touched.count && touched.items[i].variable == first.variable &&
               touched.items[i].offset <= end;
             i++)
            end = MAX_OF(end, touched.items[i].offset + touched.items[i].width);
        append_runs(frame, &choice->changes, first.variable, first.offset, end);
    }
    array_free(&touched);
    array_last(&choice->arms).change_count = choice->changes.count - array_last(&choice->arms).first_change;
    while (frame->log.count > choice->mark)
        set_run(frame, array_pop(&frame->log));
    frame->open_arms--;
}

static int compare_entries(const void *left, const void *right) {
    const Entry *a = left;
    const Entry *b = right;
    return COMPARE(map_pair(a->stretch, a->arm), map_pair(b->stretch, b->arm));
}

static int compare_indices(const void *left, const void *right) {
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static Outcome choose_arm(Frame *frame, Arm arm, Outcome otherwise, Outcome taken) {
    frame->circuit->statement = arm.statement;
    return choose(frame, arm.condition, otherwise, taken);
}

// `entries` are by rising arm. Arms without one leave the stretch as it was `before`.
static Outcome join_stretch(Frame *frame, const Choice *choice, const Entry *entries, size_t count,
                            Outcome before) {
    const Arm *arms = choice->arms.items;
    uint32_t arm = entries[count - 1].arm;
    bool ends_in_last = arm + 1 == choice->arms.count && choice->is_exhaustive;
    Outcome outcome = before;
    if (choice->is_exclusive && arms[arm].condition && !(ends_in_last && count == choice->arms.count)) {
        while (count-- > 0)
            outcome = choose_arm(frame, arms[entries[count].arm], outcome, entries[count].outcome);
        return outcome;
    }
    if (ends_in_last)
        outcome = entries[--count].outcome;
    else
        arm++;
    while (arm-- > 0) {
        bool has_entry = count && entries[count - 1].arm == arm;
        outcome = choose_arm(frame, arms[arm], outcome, has_entry ? entries[--count].outcome : before);
    }
    return outcome;
}

// Cuts the variable wherever an arm's run, or the `when` from before, begins or ends.
static IndexArray cuts_of(const Frame *frame, const Change *changes, size_t count) {
    IndexArray cuts = {0};
    for (size_t i = 0; i < count; i++) {
        Run run = changes[i].run;
        uint32_t end = run.offset + run.width;
        for (uint32_t cut = run.offset; cut < end; cut = end_of_same_when(frame, run.variable, cut, end))
            array_push(&cuts, cut);
        array_push(&cuts, end);
    }
    indices_sort_unique(&cuts);
    return cuts;
}

static void join_variable(Frame *frame, const Choice *choice, const Change *changes, size_t count,
                          uint64_t most_work) {
    uint32_t variable = changes->run.variable;
    bool holds = frame->variables.items[variable].holds;
    IndexArray cuts = cuts_of(frame, changes, count);
    ARRAY(Entry) entries = {0};
    for (size_t i = 0; i < count && frame->work <= most_work; i++) {
        Run run = changes[i].run;
        NodeId value = run.state.node || holds ? frame_run_value(frame, run) : NO_NODE;
        const uint32_t *cut = bsearch(&run.offset, cuts.items, cuts.count, sizeof *cut, compare_indices);
        for (; *cut < run.offset + run.width; cut++) {
            NodeId part =
                value ? circuit_slice(frame->circuit, value, *cut - run.offset, cut[1] - *cut) : NO_NODE;
            array_push(&entries, {(uint32_t)(cut - cuts.items), changes[i].arm, {part, run.state.when}});
            frame->work += WORK_PER_NODE;
        }
    }
    array_sort(&entries, compare_entries);
    for (size_t first = 0, end = 0; first < entries.count && frame->work <= most_work; first = end) {
        uint32_t stretch = entries.items[first].stretch;
        while (end < entries.count && entries.items[end].stretch == stretch)
            end++;
        uint32_t offset = cuts.items[stretch];
        uint32_t width = cuts.items[stretch + 1] - offset;
        Outcome before = present_outcome(frame, variable, offset, width);
        set_outcome(frame, variable, offset, width,
                    join_stretch(frame, choice, entries.items + first, end - first, before));
    }
    array_free(&entries);
    array_free(&cuts);
}

void choice_join(Frame *frame, Choice *choice, uint64_t most_work) {
    ARRAY(Change) changes = {0};
    for (uint32_t arm = 0; arm < choice->arms.count; arm++)
        for (size_t i = 0; i < choice->arms.items[arm].change_count; i++)
            array_push(&changes, {choice->changes.items[choice->arms.items[arm].first_change + i], arm});
    array_sort(&changes, compare_runs);
    for (size_t first = 0, end = 0; first < changes.count; first = end) {
        while (end < changes.count && changes.items[end].run.variable == changes.items[first].run.variable)
            end++;
        join_variable(frame, choice, changes.items + first, end - first, most_work);
    }
    array_free(&changes);
    array_free(&choice->arms);
    array_free(&choice->changes);
}
