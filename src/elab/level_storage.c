// Makes logic and latches from a level-sensitive process.
//
// A block that computes a variable from itself, such as `always @(data) count <= count + 1`, would be a
// combinational loop after synthesis, yet counts events in simulation. It becomes a register clocked by them.
#include "circuit/build.h"
#include "elab/lowering.h"

// Multiplexers that are searched for an arm that only keeps the old value.
enum { HOLD_SEARCH = 256 };

typedef struct {
    NodeId value, when;
} Update;

// Bits of a signal that the process assigns under one condition.
typedef struct {
    uint32_t net;
    Range range;
    Update update;
    bool is_temporary;
} Output;

typedef ARRAY(Output) Outputs;

// Rewrites `q = enable ? d : q` as an assignment of `d` under `enable`.
static Update without_holding(Circuit *circuit, NodeId value, NodeId held, uint32_t *budget) {
    NodeId always = circuit_number(circuit, 1, 1);
    if (value == held)
        return (Update){NO_NODE, circuit_not(circuit, always)};
    if (circuit_op(circuit, value) != OP_MUX || !*budget)
        return (Update){value, always};
    --*budget;
    NodeId select = circuit_operand(circuit, value, MUX_SELECT);
    Update zero = without_holding(circuit, circuit_operand(circuit, value, MUX_ZERO), held, budget);
    Update one = without_holding(circuit, circuit_operand(circuit, value, MUX_ONE), held, budget);
    if (zero.when == always && one.when == always)
        return (Update){value, always};
    value = zero.value && one.value ? circuit_mux(circuit, select, zero.value, one.value)
                                    : zero.value | one.value;
    return (Update){value, circuit_mux(circuit, select, zero.when, one.when)};
}

static void collect_outputs(Frame *frame, uint32_t index, Outputs *outputs) {
    Circuit *circuit = frame->circuit;
    Variable variable = frame->variables.items[index];
    for (Run run = {0}; run.offset + run.width < variable.width;) {
        run = frame_run(frame, index, run.offset + run.width, variable.width);
        if (!run.state.node)
            continue;
        uint32_t budget = variable.was_read_stale ? HOLD_SEARCH : 0;
        Update update =
            without_holding(circuit, frame_run_value(frame, run),
                            circuit_slice(circuit, variable.held, run.offset, run.width), &budget);
        update.when = circuit_binary(circuit, OP_AND, update.when, run.state.when);
        if (update.value)
            array_push(outputs, {variable.symbol->net, {run.offset, run.width}, update, variable.was_read});
    }
}

enum { ON_PATH = 1, NEEDS_OLD_VALUE = 2 };

typedef struct {
    NodeId node;
    size_t first_successor;
} Step;

// A walk from the outputs back to the signals that the process reads, and on through those that it drives.
typedef struct {
    const Circuit *circuit;
    const Outputs *outputs;
    Map first_output; // by the wire of a signal that the process drives
    Map marks;
    ARRAY(Step) path;
    IndexArray successors, inputs;
    bool has_cycle;
} Walk;

static NodeId wire_behind(const Circuit *circuit, NodeId node) {
    NodeId source = circuit_op(circuit, node) == OP_SLICE ? circuit_operand(circuit, node, 0) : node;
    return circuit_op(circuit, source) == OP_WIRE ? source : NO_NODE;
}

// False if the process drives none of these bits.
static bool follow_wire(Walk *walk, NodeId node, NodeId wire) {
    uint32_t first = map_get(&walk->first_output, wire);
    uint32_t offset = node == wire ? 0 : circuit_node(walk->circuit, node)->data;
    size_t known = walk->successors.count;
    const Output *outputs = walk->outputs->items;
    for (size_t i = first; i < walk->outputs->count && outputs[i].net == outputs[first].net; i++) {
        Range range = outputs[i].range;
        if (range.offset < offset + circuit_width(walk->circuit, node) && offset < range.offset + range.width)
            array_append(&walk->successors, ((NodeId[]){outputs[i].update.value, outputs[i].update.when}), 2);
    }
    return walk->successors.count > known;
}

static void enter(Walk *walk, NodeId node) {
    array_push(&walk->path, {node, walk->successors.count});
    NodeId wire = wire_behind(walk->circuit, node);
    bool is_own = wire && follow_wire(walk, node, wire);
    if (wire && !is_own)
        array_push(&walk->inputs, node);
    if (!wire && op_is_pure(circuit_op(walk->circuit, node)))
        array_append(&walk->successors, circuit_operands(walk->circuit, node),
                     circuit_node(walk->circuit, node)->operand_count);
    map_put(&walk->marks, node, ON_PATH | (is_own ? NEEDS_OLD_VALUE : 0));
}

// Whether the node depends on a value from before the process ran of something that it drives.
static bool needs_old_value(Walk *walk, NodeId root) {
    if (map_get(&walk->marks, root) == MAP_ABSENT)
        enter(walk, root);
    while (walk->path.count) {
        Step step = array_last(&walk->path);
        uint32_t own = map_get(&walk->marks, step.node);
        if (walk->successors.count == step.first_successor) {
            map_put(&walk->marks, array_pop(&walk->path).node, own & NEEDS_OLD_VALUE);
            continue;
        }
        uint32_t marks = map_get(&walk->marks, array_last(&walk->successors));
        if (marks == MAP_ABSENT) {
            enter(walk, array_last(&walk->successors));
            continue;
        }
        walk->has_cycle |= marks & ON_PATH;
        map_put(&walk->marks, step.node, own | (marks ? NEEDS_OLD_VALUE : 0));
        walk->successors.count--;
    }
    return map_get(&walk->marks, root) & NEEDS_OLD_VALUE;
}

static bool output_needs_old_value(Walk *walk, Output output) {
    bool value_does = needs_old_value(walk, output.update.value);
    return needs_old_value(walk, output.update.when) || value_does;
}

// What wakes the process, without what it drives itself. NO_NODE unless it updates a variable from itself.
static NodeId self_updating_events(Evaluator *evaluator, Walk *walk, const SyntaxNode *events) {
    const Outputs *outputs = walk->outputs;
    for (uint32_t i = 0; i < outputs->count; i++)
        map_intern(&walk->first_output, evaluator->lowering->nets.items[outputs->items[i].net].wire, i);
    for (size_t i = 0; i < outputs->count; i++)
        output_needs_old_value(walk, outputs->items[i]);
    if (!walk->has_cycle)
        return NO_NODE;
    if (events) {
        walk->inputs.count = 0;
        frame_clear(evaluator->frame);
    }
    for (uint32_t i = 1; i < syntax_count(events); i++) {
        NodeId event = evaluate_self(evaluator, events->children[i]->children[0]).node;
        if (!elab_take_failure(evaluator->elab).kind &&
            map_get(&walk->first_output, wire_behind(evaluator->circuit, event)) == MAP_ABSENT)
            array_push(&walk->inputs, event);
    }
    return circuit_concat(evaluator->circuit, walk->inputs.items, walk->inputs.count);
}

static void drive_output(Lowering *lowering, Output output, NodeId events) {
    Circuit *circuit = lowering->circuit;
    Net *net = &lowering->nets.items[output.net];
    Drive drive = {.offset = output.range.offset,
                   .value = output.update.value,
                   .temporary = output.is_temporary ? output.update.value : NO_NODE};
    if (events || !circuit_is_ones(circuit, output.update.when)) {
        NodeId operands[STATE_OPERANDS] = {output.update.value, events ? events : output.update.when};
        if (events)
            operands[STATE_NEXT] =
                circuit_mux(circuit, output.update.when,
                            circuit_slice(circuit, net->wire, output.range.offset, output.range.width),
                            output.update.value);
        operands[STATE_INITIAL] = net_initial(lowering, net, output.range);
        drive.value = circuit_fresh(circuit, events ? OP_EVENT_REGISTER : OP_LATCH, output.range.width, 0,
                                    operands, STATE_OPERANDS);
    }
    net_drive(lowering, net, drive);
}

void commit_level(Evaluator *evaluator, const SyntaxNode *process, const SyntaxNode *events) {
    Frame *frame = evaluator->frame;
    Outputs outputs = {0};
    bool reads_own_output = false;
    for (uint32_t index = 0; index < frame->variables.count; index++) {
        if (frame->variables.items[index].symbol) {
            collect_outputs(frame, index, &outputs);
            reads_own_output |= frame->variables.items[index].was_read_stale;
        }
    }
    Walk walk = {.circuit = evaluator->circuit, .outputs = &outputs};
    NodeId wakes = reads_own_output && process->tag == PROCESS_ALWAYS
                       ? self_updating_events(evaluator, &walk, events)
                       : NO_NODE;
    if (wakes)
        workspace_warning(
            evaluator->elab->workspace, "self-updating-block", process->span.begin,
            "this level-sensitive block updates a variable from itself, so simulation and synthesis differ; "
            "it is read as simulated, a register clocked by its events");
    for (size_t i = 0; i < outputs.count; i++)
        drive_output(evaluator->lowering, outputs.items[i],
                     wakes && output_needs_old_value(&walk, outputs.items[i]) ? wakes : NO_NODE);
    map_free(&walk.first_output);
    map_free(&walk.marks);
    array_free(&walk.path);
    array_free(&walk.successors);
    array_free(&walk.inputs);
    array_free(&outputs);
}
