// Makes registers from what the runs of a process have left in their frames.
#include "circuit/build.h"
#include "elab/lowering.h"

void frame_settle(Evaluator *evaluator) {
    Frame *frame = evaluator->frame;
    for (uint32_t index = 0; index < frame->variables.count; index++) {
        Variable *variable = &frame->variables.items[index];
        if (!variable_is_signal(variable)) {
            variable->symbol = NULL;
            continue;
        }
        Net *net = &evaluator->lowering->nets.items[variable->symbol->net];
        net->is_read |= variable->was_read_stale;
        variable->was_read_stale |= net->read_in == evaluator->lowering->run;
        uint32_t blocking =
            variable->is_nonblocking ? variable_find(frame, variable->symbol, false) : MAP_ABSENT;
        if (blocking == MAP_ABSENT)
            continue;
        for (Run run = {0}; run.offset + run.width < variable->width;) {
            run = frame_run(frame, index, run.offset + run.width, variable->width);
            if (run.state.node)
                frame_write(frame, blocking, run.offset, frame_run_value(frame, run), run.state.when);
        }
        frame->variables.items[blocking].was_read = false;
        variable->symbol = NULL;
    }
}

// Some bits of a register.
typedef struct {
    NodeId next, clock, reset, reset_value;
} Stage;

// A register that is being put together from neighbouring stages with one clock and one reset.
typedef struct {
    Evaluator *evaluator;
    Symbol *symbol;
    Op op;
    bool is_temporary;
    Stage stage;
    Range range;
    IndexArray next, reset_value;
} Assembly;

static void finish_register(Assembly *assembly) {
    if (!assembly->next.count)
        return;
    Lowering *lowering = assembly->evaluator->lowering;
    Circuit *circuit = lowering->circuit;
    Net *net = &lowering->nets.items[assembly->symbol->net];
    NodeId operands[STATE_OPERANDS] = {
        [STATE_CLOCK] = assembly->stage.clock, [STATE_RESET] = assembly->stage.reset};
    operands[STATE_NEXT] = circuit_concat(circuit, assembly->next.items, assembly->next.count);
    operands[STATE_RESET_VALUE] =
        circuit_concat(circuit, assembly->reset_value.items, assembly->reset_value.count);
    operands[STATE_INITIAL] = net_initial(lowering, net, assembly->range);
    NodeId node = circuit_fresh(circuit, assembly->op, assembly->range.width, 0, operands, STATE_OPERANDS);
    net_drive(lowering, net,
              (Drive){.offset = assembly->range.offset,
                      .value = node,
                      .temporary = assembly->is_temporary ? operands[STATE_NEXT] : NO_NODE});
    assembly->next.count = assembly->reset_value.count = 0;
}

// Each word of an array is a register of its own.
static void add_stage(Assembly *assembly, Stage stage, Range range) {
    if (!stage.next || stage.clock != assembly->stage.clock || stage.reset != assembly->stage.reset ||
        range.offset % type_word(assembly->symbol->type)->width == 0)
        finish_register(assembly);
    if (!stage.next)
        return;
    assembly->range =
        assembly->next.count ? (Range){assembly->range.offset, assembly->range.width + range.width} : range;
    assembly->stage = stage;
    array_push(&assembly->next, stage.next);
    array_push(&assembly->reset_value, stage.reset_value);
}

// Puts a reset, with what its run left, before those that the stage has so far.
static Stage with_reset(Circuit *circuit, Stage stage, ClockedRun *reset, Run run, NodeId held) {
    bool is_assigned = run.state.node && run.state.when != reset->frame.never;
    NodeId value = is_assigned ? frame_run_value(&reset->frame, run) : held;
    bool is_literal = node_is_literal(circuit, value);
    if (value == stage.next && !is_literal && !stage.reset)
        return stage;
    // `if (event) count <= count + 1` uses the edge as a second clock.
    bool is_clocked = is_assigned && !is_literal && reset->frame.variables.items[run.variable].was_read_stale;
    if (!is_assigned || is_clocked || run.state.when != reset->frame.always)
        stage.next = circuit_mux(circuit, reset->reset, stage.next, is_clocked ? value : held);
    if (is_clocked)
        stage.clock = circuit_binary(circuit, OP_OR, stage.clock, reset->reset);
    if (!is_assigned || is_clocked) {
        stage.reset = stage.reset
                          ? circuit_binary(circuit, OP_AND, stage.reset, circuit_not(circuit, reset->reset))
                          : NO_NODE;
        return stage;
    }
    NodeId applies = circuit_binary(circuit, OP_AND, reset->reset, run.state.when);
    stage.reset_value = stage.reset ? circuit_mux(circuit, reset->reset, stage.reset_value, value) : value;
    stage.reset = stage.reset ? circuit_binary(circuit, OP_OR, stage.reset, applies) : applies;
    return stage;
}

// The variable in which a settled frame keeps a signal; MAP_ABSENT if it did not assign it.
static uint32_t settled_variable(const Frame *frame, const Symbol *symbol) {
    uint32_t variable = variable_find(frame, symbol, false);
    return variable != MAP_ABSENT ? variable : variable_find(frame, symbol, true);
}

static Run run_at(ClockedRun *clocked, const Symbol *symbol, Range range) {
    uint32_t variable = settled_variable(&clocked->frame, symbol);
    if (variable == MAP_ABSENT)
        return (Run){.offset = range.offset, .width = range.width};
    return frame_run(&clocked->frame, variable, range.offset, range.offset + range.width);
}

static void commit_signal(Assembly *assembly, ClockedRun *runs, size_t count) {
    Lowering *lowering = assembly->evaluator->lowering;
    const Symbol *symbol = assembly->symbol;
    uint32_t word = (uint32_t)type_word(symbol->type)->width;
    for (Range range = {0}; (range.offset += range.width) < symbol->type->width;) {
        range.width = word - range.offset % word;
        bool is_assigned = false;
        for (size_t i = 0; i < count; i++) {
            Run run = run_at(&runs[i], symbol, range);
            range.width = run.width;
            is_assigned |= run.state.node != NO_NODE;
        }
        Stage stage = {.clock = lowering->clock};
        if (is_assigned) {
            NodeId held = circuit_slice(lowering->circuit, lowering->nets.items[symbol->net].wire,
                                        range.offset, range.width);
            Run clocked = run_at(&runs[count - 1], symbol, range);
            stage.next = clocked.state.node ? frame_run_value(&runs[count - 1].frame, clocked) : held;
            for (size_t i = count - 1; i-- > 0;)
                stage = with_reset(lowering->circuit, stage, &runs[i], run_at(&runs[i], symbol, range), held);
        }
        add_stage(assembly, stage, range);
    }
    finish_register(assembly);
}

void commit_clocked(Evaluator *evaluator, ClockedRun *runs, size_t count, Op op) {
    Assembly assembly = {.evaluator = evaluator, .op = op};
    for (size_t i = count; i-- > 0;) {
        for (size_t index = 0; index < runs[i].frame.variables.count && !evaluator->elab->is_aborted;
             index++) {
            Variable variable = runs[i].frame.variables.items[index];
            bool is_new = variable.symbol != NULL;
            for (size_t later = i + 1; later < count && is_new; later++)
                is_new = settled_variable(&runs[later].frame, variable.symbol) == MAP_ABSENT;
            if (!is_new)
                continue;
            assembly.symbol = variable.symbol;
            assembly.is_temporary = variable.was_read;
            commit_signal(&assembly, runs, count);
        }
    }
    array_free(&assembly.next);
    array_free(&assembly.reset_value);
}
