// The state that all of elaboration and lowering share, and how they give up.
//
// There are two ways to stop. A *failure* says that one construct cannot be understood: functions go on
// returning values of the right width until a caller takes the failure and reports that part as unread.
// A passed limit is an error, and a failure that nobody can take.
#pragma once

#include "elab/elab.h"

typedef struct Type Type;
typedef struct Symbol Symbol;
typedef struct Literal Literal;
typedef struct PortList PortList;
typedef struct Defparam Defparam;

typedef struct {
    const char *kind; // as in Unread; NULL if nothing failed
    const char *reason;
    Location location;
} Failure;

// Work is counted in operators evaluated. A turn of a loop, or a call, costs this much more.
enum { WORK_PER_STEP = 16, CACHED_VECTOR_WIDTH = 128 };

struct Elaborator {
    Workspace *workspace;
    const Syntax *syntax;
    ElabOptions options;
    Arena arena;
    Circuit scratch; // where constants are worked out

    ARRAY(Type *) types;
    Map array_types, declared_types;
    const Type *vectors[2][CACHED_VECTOR_WIDTH + 1]; // by signedness and width
    const Type *real_type, *string_type, *void_type;

    ARRAY(Literal *) literals;
    Map literal_of_text;
    bool has_z; // in any literal so far

    ARRAY(Symbol *) symbols;
    ARRAY(Namespace *) spaces;
    Map symbol_index; // (namespace, name) -> symbol
    Map inner_spaces; // (namespace, syntax node) -> namespace
    Map elements;     // (symbol, index) -> namespace
    Namespace *unit;

    ARRAY(Body *) bodies;
    const Body *top;
    Names keys; // what tells one body from another, as bytes
    Map body_of_key;
    Map black_boxes, reported_types;
    ARRAY(PortList *) port_lists;
    Map port_list_of_module, port_positions;
    ARRAY(Defparam *) cell_defparams;
    Map defparams_of_cell; // (namespace, instance name)
    uint64_t generate_steps;
    uint64_t initialised_bits; // of all memories together

    Failure failure;
    bool is_aborted, is_catching_up;
    uint64_t depth, depth_limit;
    uint64_t work, work_limit;
};

void elab_init(Elaborator *elab, Workspace *workspace, const Syntax *syntax, const ElabOptions *options);
void elab_free(Elaborator *elab);

static inline bool elab_failed(const Elaborator *elab) {
    return elab->failure.kind != NULL;
}

static inline const char *elab_text(const Elaborator *elab, Name name) {
    return names_text(&elab->workspace->names, name);
}

// Of several failures the first is kept.
__attribute__((format(printf, 3, 4))) void elab_fail(Elaborator *elab, const SyntaxNode *at,
                                                     const char *format, ...);
void elab_fail_undeclared(Elaborator *elab, const SyntaxNode *at, const char *kind, Name name);
// Returns the failure, if any, and clears it.
Failure elab_take_failure(Elaborator *elab);
// Takes the failure, if any, and records it as unread.
void elab_report_failure(Elaborator *elab);

// These are false, and end all work, once the limit is passed.
bool elab_allows(Elaborator *elab, Limit limit, uint64_t amount, Location location);
bool elab_spend(Elaborator *elab, uint64_t work, Location location);
// Guards recursion, which calls and lazily resolved names make deeper than any one syntax tree. False after
// a failure too. If true, elab_leave() must follow.
bool elab_enter(Elaborator *elab, const SyntaxNode *at);

static inline void elab_leave(Elaborator *elab) {
    elab->depth--;
}
