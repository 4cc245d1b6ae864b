// The variables of a process or a call while it is run symbolically.
//
// Each bit knows its value so far and `when`, the condition under which it has been assigned. The arms of a
// choice are run one after the other from the same state, which an undo log restores, and the bits that
// they changed are then joined by multiplexers.
#pragma once

#include "elab/symbols.h"

typedef struct {
    NodeId node; // NO_NODE while it is never assigned
    uint32_t bit;
    NodeId when;
} BitState;

typedef struct {
    Symbol *symbol; // NULL for the flag of a jump
    uint32_t width;
    uint32_t call_depth;
    bool is_nonblocking; // what `<=` has scheduled, kept apart from what reads see
    bool holds;          // `node` is right where `when` is 0 too; otherwise it means nothing there
    bool was_read, was_read_stale;
    NodeId held; // the value before the process ran
    size_t first_bit;
} Variable;

// Neighbouring bits of a variable that share their state.
typedef struct {
    uint32_t variable, offset, width;
    BitState state;
} Run;

typedef ARRAY(Run) Runs;

// A zeroed Frame, given its circuit, is ready to use.
typedef struct {
    Circuit *circuit;
    NodeId never, always;
    ARRAY(Variable) variables;
    Map index;
    ARRAY(BitState) bits;
    Runs log;
    uint32_t open_arms, call_depth;
    uint64_t work; // bits touched since the caller last took it
} Frame;

typedef struct {
    NodeId condition;   // NO_NODE for `else`
    uint32_t statement; // that the multiplexers on this condition come from
    size_t first_change, change_count;
} Arm;

// The first arm whose condition holds is taken. A zeroed Choice is empty.
typedef struct {
    ARRAY(Arm) arms;
    Runs changes;
    size_t mark;
    bool is_exclusive;  // no two conditions hold together
    bool is_exhaustive; // if no other arm is taken, the last is
} Choice;

static inline bool variable_is_signal(const Variable *variable) {
    return variable->symbol && variable->symbol->kind == SYMBOL_SIGNAL && !variable->symbol->is_memory;
}

// Finds the variable that has this key, or adds `model`.
uint32_t frame_variable(Frame *frame, uint64_t key, Variable model);
// The longest run from `offset` that ends by `end`.
Run frame_run(Frame *frame, uint32_t variable, uint32_t offset, uint32_t end);
NodeId frame_run_value(const Frame *frame, Run run);
NodeId frame_read(Frame *frame, uint32_t variable, uint32_t offset, uint32_t width);
// `enable` is one bit, or NO_NODE for always.
void frame_write(Frame *frame, uint32_t variable, uint32_t offset, NodeId value, NodeId enable);
void frame_clear(Frame *frame);
void frame_free(Frame *frame);

void choice_open_arm(Frame *frame, Choice *choice, NodeId condition, uint32_t statement);
void choice_close_arm(Frame *frame, Choice *choice);
// Frees the choice. Gives up, leaving wrong values, once the frame's work passes `most_work`.
void choice_join(Frame *frame, Choice *choice, uint64_t most_work);
