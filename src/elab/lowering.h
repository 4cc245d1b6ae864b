// Lowers one body to a circuit of its own, which flatten.c then copies for each instance.
//
// Every read of a signal gives that signal's wire, and every driver is only noted. When all items have been
// seen, each wire gets what its drivers make together, so the order of the items does not matter.
#pragma once

#include "elab/instances.h"

#define NO_INDEX UINT32_MAX

typedef struct {
    Symbol *symbol;
    NodeId wire;         // or the OP_MEMORY
    NodeId initial;      // constants and x, or NO_NODE
    NodeId enable;       // a wire for the bits that do not float, if a drive needs it
    uint32_t last_drive; // or NO_INDEX
    uint32_t read_in;    // the last run of a process that read it
    bool is_read, has_variable_index;
    uint64_t *contents; // of a memory
} Net;

typedef enum {
    DRIVE_STRONG,
    DRIVE_PULL, // yields to any other driver
    DRIVE_GUESS // from a black box, whose directions are not known
} Strength;

typedef struct {
    uint32_t offset;
    NodeId value;     // 0 where it floats
    NodeId enable;    // a bit for each of the value's, or NO_NODE if it never floats
    NodeId temporary; // if nothing reads the signal, its storage is not needed and this is its value
    Strength strength;
    uint32_t statement;
    uint32_t previous; // drive of the same net
} Drive;

typedef ARRAY(Drive) Drives;

typedef struct {
    uint32_t offset, width;
} Range;

// A signal that the body shares with its parent: a port, or a member of an interface port. The parent takes
// the driven ranges as drivers of its own net, and hands that net's value back if there is an input.
typedef struct {
    const Symbol *symbol;
    uint32_t position;             // of the module's port
    uint32_t input, value, enable; // ports of the body's circuit, or NO_INDEX
    uint32_t first_range, range_count;
} Terminal;

// For a port of a child's circuit: what goes in, or the wire that waits for what comes out.
typedef struct {
    NodeId node;
    uint32_t statement;
} Connection;

typedef struct {
    const Instance *instance;
    uint32_t scope, first_connection;
} Link;

// A read of a signal in another module, by a hierarchical name.
typedef struct {
    NodeId wire;
    const Symbol *symbol; // NULL for the design's implicit clock
    const Hop *path;
    const SyntaxNode *at;
} Probe;

typedef struct {
    Circuit circuit;
    uint32_t port_count; // any further ports of the circuit only keep connections and probes alive
    ARRAY(Terminal) terminals;
    ARRAY(Range) ranges;
    ARRAY(Link) links;
    ARRAY(Connection) connections;
    ARRAY(Probe) probes;
    bool is_cell; // it holds one Gate, which takes the name of each instance
} Lowered;

typedef struct {
    uint32_t net;
    NodeId node;
    bool is_visible; // a blocking write of the present process, which its later reads see
} MemoryWrite;

// An initial block or value that could not be worked out. That matters only if hardware uses what it names.
typedef struct {
    Failure failure;
    Binding text;
} InitialFailure;

struct Lowering {
    Elaborator *elab;
    const Body *body;
    const Lowered *all; // by body
    Lowered *result;
    Circuit *circuit;
    uint32_t pass;
    bool must_restart; // an array turned out to be, or not to be, a memory

    ARRAY(Symbol *) ports; // by position; NULL for one that is no signal
    ARRAY(Net) nets;
    Drives drives;
    ARRAY(MemoryWrite) writes;
    ARRAY(InitialFailure) initial_failures;
    ARRAY(LiveItem) boxes; // instances of what is not known
    Map statements;        // that are recorded, by syntax node, head and scope
    Map tables;            // (namespace, case) -> index in `table_roms`
    IndexArray table_roms;
    IndexArray path_of_branch;
    Map floating;              // node with z in it -> index in `floating_pairs`
    IndexArray floating_pairs; // its value and its enable
    NodeId floating_scanned;
    NodeId implicit_clock;

    Frame frame;
    uint32_t scope; // of the item being lowered
    uint32_t run;   // counts the runs of processes
    size_t first_visible_write;
    NodeId clock;
    bool is_in_reset;
};

// ---- lower.c ----

// Fills `all[body->index]`, given those of its children.
void lower_body(Elaborator *elab, const Body *body, Lowered *all, uint32_t *pass_count);
void lowered_free(Lowered *lowered);
// With the lowering's own frame, emptied.
Evaluator lowering_evaluator(Lowering *lowering, Namespace *space, RunMode mode);

// ---- records.c: the ties between the circuit and the source. They do nothing for constants. ----

uint32_t scope_of(Lowering *lowering, Namespace *space);
// Makes this the statement that new nodes come from. `span` may be a head within `node`.
uint32_t statement_begin(Evaluator *evaluator, const SyntaxNode *node, Span span, Span whole);
// Returns `parent` if the condition is constant.
uint32_t branch_add(Evaluator *evaluator, uint32_t parent, NodeId condition, bool taken, uint32_t head);
// The condition under which the present branch runs.
NodeId branch_condition(Evaluator *evaluator);
void assignment_record(Evaluator *evaluator, const Symbol *symbol, NodeId value);

// ---- nets.c ----

// NULL after a failure. Valid until the next net is made.
Net *net_of(Lowering *lowering, Symbol *symbol, const SyntaxNode *at);
// NULL if it has none yet.
Net *net_found(const Lowering *lowering, const Symbol *symbol);
// These return NO_NODE or false after a failure, as when a constant is wanted.
NodeId net_read(Evaluator *evaluator, Symbol *symbol, const SyntaxNode *at);
// The same without counting as a read.
NodeId net_present_value(Evaluator *evaluator, Symbol *symbol, const SyntaxNode *at);
bool net_note_assignment(Evaluator *evaluator, Symbol *symbol, NodeId value, const SyntaxNode *at);
NodeId probe_add(Evaluator *evaluator, const Reference *reference, const SyntaxNode *at);
// The initial value of some bits: a constant, or NO_NODE if they have none.
NodeId net_initial(Lowering *lowering, const Net *net, Range range);
// Any z in the value makes the drive float there.
void net_drive(Lowering *lowering, Net *net, Drive drive);
// `drive.offset` counts within the target, whose parts must be fixed.
void target_drive(Evaluator *evaluator, const References *parts, Drive drive, const SyntaxNode *at);

// ---- drivers.c ----

typedef struct {
    NodeId value, enable;              // as wide as the net, as in a Drive
    uint32_t first_range, range_count; // the driven bits, in Lowered.ranges
    bool has_gaps, is_temporary;
} Resolved;

// Undriven bits are 0.
Resolved net_resolve(Lowering *lowering, Net *net);
// Drives the net's wire with what its own drivers make.
void net_settle(Lowering *lowering, Net *net, Resolved resolved);

// Before nets are resolved: makes a drive that only passes on a tri-state net float when that net does.
void drives_pass_on_floating(Lowering *lowering);
// shared_storage.c: the value of some bits that several processes assign. NO_NODE unless all are storage.
NodeId shared_storage(Circuit *circuit, const Net *net, const Drives *drives, Range range);

// ---- memories.c ----

typedef struct {
    uint32_t offset;
    NodeId value, enable; // NO_NODE for always
    bool is_nonblocking;
} WordWrite;

bool memory_is_likely(const Lowering *lowering, const Symbol *symbol);
// Notes an index into an array. True if the array is a memory, and so needs an address.
bool memory_takes_index(Evaluator *evaluator, Symbol *symbol, bool is_variable, const SyntaxNode *at);
// Notes a use of more than a word at once. False after a failure.
bool memory_takes_whole(Evaluator *evaluator, Symbol *symbol, const SyntaxNode *at);
// Notes a driver that no memory could have.
void memory_rule_out(Lowering *lowering, Net *net);
NodeId memory_read(Evaluator *evaluator, const Reference *reference, const SyntaxNode *at);
void memory_write(Evaluator *evaluator, const Reference *reference, WordWrite write, const SyntaxNode *at);
// Gives an array, memory or not, the initial value of a word, or of all of them.
void array_initialise_word(Evaluator *evaluator, Symbol *symbol, uint64_t address, NodeId word,
                           const SyntaxNode *at);
void memory_initialise(Evaluator *evaluator, Symbol *symbol, NodeId value, const SyntaxNode *at);
// Attaches the writes, or asks for a restart.
void memories_finish(Lowering *lowering);
// $readmemh or $readmemb (memory_files.c).
void memory_load(Evaluator *evaluator, const SyntaxNode *call, uint32_t digit_bits);

// ---- initials.c ----

// Takes the initial values from an item, if it is a declaration of variables or else an initial block.
void initialise_declared(Lowering *lowering, const LiveItem *item);
void initialise_by_block(Lowering *lowering, const LiveItem *item);
// Once it is known which signals are used.
void initials_report_failures(Lowering *lowering);
// Whether the values in a declaration are continuous assignments, and not initial values.
bool declares_nets(const SyntaxNode *declaration);
// NULL unless the declarator gives a signal a value.
Symbol *signal_with_value(const Lowering *lowering, const LiveItem *item, const SyntaxNode *declarator);

// ---- processes.c, storage.c ----

void lower_process(Lowering *lowering, const LiveItem *item);

// One run of a clocked process: with `reset` active, or, for the last, with none.
typedef struct {
    Frame frame;
    NodeId reset;
} ClockedRun;

// Folds what `<=` scheduled into what `=` assigned, and notes which signals the run read.
void frame_settle(Evaluator *evaluator);
void commit_clocked(Evaluator *evaluator, ClockedRun *runs, size_t count, Op op);
// level_storage.c. `events` is the sensitivity list, or NULL.
void commit_level(Evaluator *evaluator, const SyntaxNode *process, const SyntaxNode *events);

// ---- ports.c, connections.c, gates.c, boxes.c ----

// Marks the module's ports; then, when all drivers are known, settles every net and makes the terminals.
void ports_declare(Lowering *lowering);
void ports_finish(Lowering *lowering);
void lower_instance(Lowering *lowering, const LiveItem *item);
// An element of an array of instances takes its share of a connection that is as wide as all of them.
typedef struct {
    uint32_t position, count;
} Share;

NodeId connection_value(Evaluator *evaluator, const SyntaxNode *node, const Type *port, Share share);
// Each drive covers some bits of the port.
void connection_drive(Evaluator *evaluator, const SyntaxNode *node, const Type *port, Share share,
                      const Drive *drives, size_t count);

// A gate, a cell, or else a black box.
void lower_cell(Lowering *lowering, const LiveItem *item);
void lower_flat_cells(Lowering *lowering, const FlatBody *flat);
// "name[index]"
Name indexed_name(Names *names, Name name, int32_t index);
// cell_models.c: turns the finished circuit of a Verilog model into that of a single gate, if it is small and
// plain enough.
void model_as_cell(Lowered *lowered, const Body *body, bool is_in_netlist);

// Whether a statement or item could change a signal.
bool affects_hardware(Evaluator *evaluator, const SyntaxNode *node);
// Takes the failure, reports it, and lets black boxes give what `node` would have assigned.
void box_failed(Evaluator *evaluator, const SyntaxNode *node);
// The same for an expression: returns what stands for its value.
NodeId box_failed_value(Evaluator *evaluator, const SyntaxNode *node, uint32_t width);
void lower_box_instances(Lowering *lowering);
