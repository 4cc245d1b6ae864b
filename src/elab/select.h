// Names with selects, such as `lane[2].entry[i].valid`: what they refer to, and how to read and write it.
#pragma once

#include "elab/evaluator.h"

// A window on the bits that the selects before it leave. With an index it moves: its lowest bit is
// `offset + index * step`, for an index below `count`. Bits outside read as x and are not written.
typedef struct {
    int64_t offset, step;
    uint32_t width, count;
    NodeId index;
} Window;

enum { MAX_WINDOWS = 8 };

// A step down into a module instance.
typedef struct Hop {
    const Instance *instance; // NULL for the top, where an absolute path starts
    const struct Hop *previous;
} Hop;

typedef struct {
    Symbol *symbol; // NULL if the selects apply to `value`
    NodeId value;
    const Type *type;
    const Hop *path;
    int64_t element;  // of an array of instances or interfaces: the lowest that is selected
    NodeId address;   // of the word in a memory
    bool lacks_index; // some dimension of a memory is not selected yet
    uint32_t window_count;
    Window windows[MAX_WINDOWS];
} Reference;

typedef ARRAY(Reference) References;

bool is_reference(const SyntaxNode *node);
// Without `wants_bits` only the symbol, the type and the element are found. False after a failure.
bool reference_resolve(Evaluator *evaluator, const SyntaxNode *node, bool wants_bits, Reference *reference);
// The scope that a reference to a block, an instance or an interface port selects. NULL after a failure.
Namespace *reference_scope(Evaluator *evaluator, const Reference *reference, const SyntaxNode *at);

// ---- access.c ----

// Bits `from` up to `to` of a variable, which get a value whose lowest bit would fall at `offset`.
typedef struct {
    int64_t offset, from, to;
} Reach;

// False if the place is not fixed.
bool reference_reach(const Reference *reference, Reach *reach);
Value read_reference(Evaluator *evaluator, const SyntaxNode *node);
// Whether it has the form of an assignment's target, and names signals or variables only.
bool is_target(Evaluator *evaluator, const SyntaxNode *node);
// The parts of a target, the lowest first, for the caller to free. Returns its type.
const Type *target_resolve(Evaluator *evaluator, const SyntaxNode *node, References *parts);
// Assigns in a process or a call.
void target_write(Evaluator *evaluator, const References *parts, NodeId value, bool is_nonblocking,
                  const SyntaxNode *at);
// Resolves and writes a target; the value is extended or cut to it.
void assign_value(Evaluator *evaluator, const SyntaxNode *target, Value value, bool is_nonblocking);
// Runs an ASSIGN node, and returns what it is worth as an expression.
Value assign_evaluate(Evaluator *evaluator, const SyntaxNode *assign);
// The value of `node` for a target, which may be a stream that unpacks it.
NodeId evaluate_for_target(Evaluator *evaluator, const SyntaxNode *node, const SyntaxNode *target,
                           const Type *type);
// The frame's variable for a signal or a local. MAP_ABSENT after a failure.
uint32_t variable_of(Evaluator *evaluator, Symbol *symbol, bool is_nonblocking, const SyntaxNode *at);
// The same, but MAP_ABSENT if the frame has none yet.
uint32_t variable_find(const Frame *frame, const Symbol *symbol, bool is_nonblocking);
void variable_set(Evaluator *evaluator, Symbol *symbol, NodeId value, const SyntaxNode *at);
