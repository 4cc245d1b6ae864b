// Runs expressions and statements symbolically: values are nodes of a circuit, which folds constants. One
// evaluator therefore serves parameters, constant functions and hardware alike.
#pragma once

#include "elab/frame.h"

typedef struct Lowering Lowering;
typedef struct JumpTarget JumpTarget;

typedef enum {
    RUN_CONSTANT, // no signal may be read
    RUN_INITIAL,  // what comes out constant is an initial value
    RUN_CONTINUOUS,
    RUN_LEVEL,
    RUN_CLOCKED
} RunMode;

// Says that a one-bit node, an asynchronous reset, has a constant value.
typedef struct {
    NodeId node, value;
} Assumption;

typedef struct {
    Elaborator *elab;
    Circuit *circuit;
    Namespace *space;
    Frame *frame;       // NULL if only types are asked for
    Lowering *lowering; // NULL in RUN_CONSTANT
    RunMode mode;
    uint32_t branch, head; // the Branch and Statement that enclose what is being run
    const Assumption *assumptions;
    size_t assumption_count;
    const SyntaxNode *wait; // the one event control that the process may hold
    JumpTarget *targets;    // innermost first
    uint32_t loop_depth;
    bool is_unrecorded; // within the head of a loop, whose counting is not hardware
} Evaluator;

typedef struct {
    NodeId node;
    const Type *type;
} Value;

// The width and signedness that an operand takes from the expression around it. Only the lowest `kept` bits
// are wanted, which keeps `count + 1` as narrow as the counter.
typedef struct {
    uint32_t width, kept;
    bool is_signed;
} Context;

// ---- constants.c ----

struct Literal {
    Constant constant;
    bool fills; // its highest bit fills any wider context, as in '1 and 'bz
};

// Of a SYNTAX_NUMBER.
const Literal *literal_of(Elaborator *elab, const SyntaxNode *number);
Evaluator constant_evaluator(Elaborator *elab, Namespace *space, Frame *frame);
// With NULL for `type`, the expression keeps its own.
Constant constant_evaluate(Elaborator *elab, Namespace *space, const SyntaxNode *node, const Type *type);
int32_t constant_integer(Elaborator *elab, Namespace *space, const SyntaxNode *node);
// In a circuit, x and z are OP_UNKNOWN nodes that `data` tells apart.
typedef enum { UNKNOWN_X, UNKNOWN_Z } UnknownKind;
NodeId unknown_node(Circuit *circuit, UnknownKind kind, uint32_t width);
NodeId constant_node(Circuit *circuit, Constant constant);
// Of a node in the scratch circuit. Whatever did not fold is x.
Constant constant_from_node(Elaborator *elab, NodeId node, const Type *type);
// Whether the node consists of constants, x and z alone.
bool node_is_literal(const Circuit *circuit, NodeId node);
// The node with 0 for each x and z among its parts.
NodeId node_without_unknowns(Circuit *circuit, NodeId node);
// Clamped to what any index can reach.
int64_t node_integer(const Circuit *circuit, NodeId constant, bool is_signed);
// Which bits a comparison passes over: none, z as in casez, or x and z.
typedef enum { WILDCARD_NONE, WILDCARD_Z, WILDCARD_XZ } Wildcards;
// Case equality: x and z equal nothing but themselves, unless they are wildcards.
NodeId node_matches(Circuit *circuit, NodeId a, NodeId b, Wildcards wildcards);

// ---- typing.c ----

// The self-determined type, which is never NULL.
const Type *type_of(Evaluator *evaluator, const SyntaxNode *node);
// The same, also for an array that is too large to be a value.
const Type *declared_type_of(Evaluator *evaluator, const SyntaxNode *node);
const Type *type_common(Elaborator *elab, const Type *a, const Type *b);
const Type *cast_type(Evaluator *evaluator, const SyntaxNode *cast);

// ---- expression.c. Results have the width asked for, even after a failure. ----

NodeId evaluate(Evaluator *evaluator, const SyntaxNode *node, Context context);
// As an operand whose context has this type.
NodeId evaluate_in(Evaluator *evaluator, const SyntaxNode *node, const Type *type);
Value evaluate_self(Evaluator *evaluator, const SyntaxNode *node);
// As the value of an assignment to this type.
NodeId evaluate_as(Evaluator *evaluator, const SyntaxNode *node, const Type *type);
NodeId evaluate_condition(Evaluator *evaluator, const SyntaxNode *node);
// Fails unless the value is constant, as that of an unrolled loop's counter is.
int32_t evaluate_integer(Evaluator *evaluator, const SyntaxNode *node);
// What an ASSIGN node, such as `a += b`, gives its target.
NodeId evaluate_assigned(Evaluator *evaluator, const SyntaxNode *assign, const Type *type);
// The type in which a case's selector is compared with these labels too.
const Type *type_with_labels(Evaluator *evaluator, const Type *type, const SyntaxNode *holder);
// Whether the selector, of that type, matches any child of `holder` after the first.
NodeId evaluate_labels(Evaluator *evaluator, Value selector, const SyntaxNode *holder, Wildcards wildcards);
NodeId apply_assumptions(const Evaluator *evaluator, NodeId node);

// ---- aggregates.c ----

NodeId evaluate_concatenation(Evaluator *evaluator, const SyntaxNode *node);
// A PATTERN, or a CONCATENATION that makes an unpacked array.
NodeId evaluate_pattern(Evaluator *evaluator, const SyntaxNode *node, const Type *type);
// Puts the bits in the order of a STREAM, or with `unpacks` takes them out of it.
NodeId stream_reorder(Evaluator *evaluator, const SyntaxNode *stream, NodeId bits, bool unpacks);

// ---- reals.c ----

double evaluate_real(Evaluator *evaluator, const SyntaxNode *node);
NodeId compare_reals(Evaluator *evaluator, const SyntaxNode *comparison);
NodeId real_node(Circuit *circuit, double value);
// Rounded to the nearest integer.
NodeId real_to_bits(Circuit *circuit, double value, uint32_t width);
bool is_real_function(const char *name);

// ---- builtins.c: system functions, and the methods of enumerations ----

const Type *builtin_type(Evaluator *evaluator, const SyntaxNode *call);
Value builtin_evaluate(Evaluator *evaluator, const SyntaxNode *call);
// `method` is a MEMBER of a value whose type is an enumeration. With `wants_value` unset, the node is not
// made.
Value enum_method(Evaluator *evaluator, const SyntaxNode *method, const SyntaxNode *step, bool wants_value);

// ---- calls.c ----

const Type *call_type(Evaluator *evaluator, const SyntaxNode *call);
// Of a CALL, or of the bare name of a function or task.
Value call_evaluate(Evaluator *evaluator, const SyntaxNode *call);

// ---- statements.c ----

typedef enum { JUMP_BREAK, JUMP_CONTINUE, JUMP_RETURN, JUMP_BLOCK } JumpKind;

// A place that `break`, `continue`, `return` or `disable` can leave for. A flag in the frame says when one
// did.
struct JumpTarget {
    JumpKind kind;
    Name name;
    Symbol *result; // of a function
    uint32_t depth, flag;
    JumpTarget *outer;
};

void jump_target_push(Evaluator *evaluator, JumpTarget *target);
void jump_target_pop(Evaluator *evaluator);
void execute(Evaluator *evaluator, const SyntaxNode *statement);
// The children of a block or list, in the present scope.
void execute_all(Evaluator *evaluator, const SyntaxNode *list);
// Runs `body` as the next arm of the choice, within the branch given.
void execute_arm(Evaluator *evaluator, Choice *choice, NodeId condition, const SyntaxNode *body,
                 uint32_t branch);

void join_arms(Evaluator *evaluator, Choice *choice);

// ---- cases.c, tables.c ----

void execute_case(Evaluator *evaluator, const SyntaxNode *node);
// Makes ROMs of a case that is a dense table of constants. False if it is not one.
bool execute_table(Evaluator *evaluator, const SyntaxNode *node, Value selector, NodeId address);
bool same_syntax(const SyntaxNode *a, const SyntaxNode *b);

// ---- select.c ----

// What a name, perhaps with a path, stands for, resolved. NULL for anything else.
Symbol *symbol_named_by(Elaborator *elab, Namespace *space, const SyntaxNode *node);
