// The syntax tree of Verilog and SystemVerilog.
//
// There is one kind of node, told apart by `kind`. Each kind lists below what its fields hold:
//   name, tag, FLAG...   the fields it uses; the others are zero
//   [0] a  [1] b?        children at fixed places; `?` marks one that may be NULL
//   [2..] c              any number of further children, never NULL
// Parentheses, attributes, delays on nets and gates, and drive strengths leave no node. No tree is deeper
// than LIMIT_NESTING, so a walk may recurse: `else if` and `?:` chains are flat, and long runs of an
// associative operator are balanced. Nodes never change. After a syntax error the tree is not to be used.
#pragma once

#include "base/workspace.h"

typedef enum {
    SYNTAX_LIST, // [0..] members. An empty list is NULL wherever its place has a `?`.

    // ---- Definitions ----

    // name, tag ModuleKind, LIBRARY, CELL_DEFINE, NO_IMPLICIT_NETS, FLAT, AUTOMATIC
    // [0] LIST? of header IMPORTs  [1] LIST? of parameter DECLARATIONs, from #( )
    // [2] LIST? of ports: all DECLARATIONs (ANSI style) or all PORTs  [3] LIST of items
    // A primitive has the same parts, with a TABLE among its items. A package has only items.
    SYNTAX_MODULE,
    // An entry of a non-ANSI port list. name: its outer name, if any  [0] expression?: what it is inside
    SYNTAX_PORT,
    // [0..] TABLE_ROW
    SYNTAX_TABLE,
    // name: the row in lower case without blanks or `;`, such as "1?(01):?:-"
    SYNTAX_TABLE_ROW,

    // ---- Declarations: items, and statements too ----

    // tag DeclarationKind, INPUT, OUTPUT (both for inout), REF, CONST, AUTOMATIC, STATIC
    // [0] type, never NULL  [1..] DECLARATOR
    // `input [7:0] a, b` is one declaration, in a header too. Every ANSI port and subroutine argument has its
    // direction filled in, except for interface ports. `output reg q` is DECLARE_PLAIN with TYPE_REG.
    // `parameter type T = int` has the type TYPE_TYPE. `typedef T name [4]` has one declarator.
    SYNTAX_DECLARATION,
    // name  [0] LIST? of unpacked dimensions  [1] value?: an expression, or a type for a type parameter
    // Also an enum member, whose dimension is the range in `name[4]` or `name[2:5]`.
    SYNTAX_DECLARATOR,
    // name: the package  [0] IDENTIFIER?, NULL for `*`. One node for each imported name. EXPORT
    SYNTAX_IMPORT,
    // name, AUTOMATIC, STATIC  [0] result type, NULL for a task  [1] LIST? of argument DECLARATIONs
    // [2] LIST of statements. Arguments declared in the body are moved to [1].
    // `let f(a) = e` is a function with LET, TYPE_IMPLICIT where no type is given, and one RETURN.
    SYNTAX_FUNCTION,
    // name  [0..] MODPORT_PORT
    SYNTAX_MODPORT,
    // name, INPUT, OUTPUT, REF  [0] expression?, from `.name(expression)`
    SYNTAX_MODPORT_PORT,

    // ---- Types. [0] is always the LIST? of packed dimensions, leftmost first. ----

    SYNTAX_TYPE,       // tag TypeKeyword, SIGNED, UNSIGNED  [0]
    SYNTAX_NAMED_TYPE, // [0]  [1] IDENTIFIER, SCOPED, or MEMBER (`bus.modport`, `port.type`)
    SYNTAX_ENUM,       // [0]  [1] base type?  [2..] DECLARATOR
    SYNTAX_STRUCT,     // UNION, PACKED, SIGNED  [0]  [1..] DECLARATION
    SYNTAX_TYPE_OF,    // [0]  [1] expression or type, from `type(...)`

    // A dimension is a RANGE, an expression (`[4]`), or UNSIZED (dynamic, queue or associative).
    SYNTAX_RANGE, // [0] left  [1] right; also `[low:high]` after `inside`
    SYNTAX_UNSIZED,

    // ---- Items. IF, CASE, FOR and BLOCK among items are generate constructs, and their bodies are items.
    // `generate` and `endgenerate` leave no node. ----

    // [0] target  [1] value. One node for each assignment of a list; the first span starts at the keyword
    // and the last takes in the `;`. The same holds for DEFPARAM and INSTANCE.
    SYNTAX_CONTINUOUS_ASSIGN,
    SYNTAX_DEFPARAM, // [0] target  [1] value
    SYNTAX_ALIAS,    // [0..] nets
    // tag ProcessKind  [0] statement. `always @(...) s` holds a TIMED.
    SYNTAX_PROCESS,
    // name: of the instance, if it has one; GATE for a built-in primitive such as `nand`
    // [0] IDENTIFIER of the module or gate  [1] LIST? of parameter ARGUMENTs (never a gate's delays)
    // [2] LIST? of array dimensions  [3..] port ARGUMENTs
    SYNTAX_INSTANCE,
    // name: the port, parameter or argument, NO_NAME by position  [0] expression or type?, NULL if left open
    // `.a` has an IDENTIFIER filled in, and SHORTHAND. `.*` has only WILDCARD.
    SYNTAX_ARGUMENT,
    // [0] target: IDENTIFIER, MEMBER or INDEX  [1..] INSTANCE
    SYNTAX_BIND,

    // ---- Statements ----

    SYNTAX_EMPTY, // a lone `;` as a body
    SYNTAX_BLOCK, // name: its label, if any; FORK  [0..] declarations and statements, or items
    // tag Operator: OPERATOR_NONE for `=` and `<=`, else the one in `+=`; NONBLOCKING  [0] target  [1] value
    // `i++` is `i += 1` with POSTFIX, `++i` the same with PREFIX. It can stand in an expression too.
    // Procedural `assign` and `force` have FORCE. A delay before the value is dropped.
    SYNTAX_ASSIGN,
    SYNTAX_RELEASE, // `release` or `deassign`  [0] target
    // UNIQUE, PRIORITY  [0] condition  [1] body, then such a pair for each `else if`;
    // when the count is odd, the last child is the `else` body
    SYNTAX_IF,
    SYNTAX_CASE,      // tag CaseKind, UNIQUE, PRIORITY  [0] selector  [1..] CASE_ITEM
    SYNTAX_CASE_ITEM, // [0] body  [1..] expressions or RANGEs; none for `default`
    // [0] LIST? of DECLARATIONs and ASSIGNs  [1] condition?  [2] LIST? of steps  [3] body
    SYNTAX_FOR,
    SYNTAX_FOREACH,  // [0] array  [1] body  [2..] IDENTIFIER, with NO_NAME for a dimension passed over
    SYNTAX_WHILE,    // [0] condition?, NULL for `forever`  [1] body
    SYNTAX_DO_WHILE, // [0] condition  [1] body
    SYNTAX_REPEAT,   // [0] count  [1] body
    SYNTAX_RETURN,   // [0] value?
    SYNTAX_BREAK,
    SYNTAX_CONTINUE,
    SYNTAX_DISABLE, // name: the block or task
    // tag TimingKind  [0] body  [1..] EVENTs for TIMING_EVENTS, or the condition of a `wait`
    SYNTAX_TIMED,
    SYNTAX_EVENT, // tag SyntaxEdge  [0] expression  [1] `iff` condition?
    // A call of a task or function stands as a statement by itself: CALL or SYSTEM_CALL, which is an item too
    // (`$error`). Its span then takes in the `;`, as that of every statement does.

    // An item or statement that makes no hardware: assertions, classes... name: its keyword
    SYNTAX_SKIPPED,
    // An item, statement, type or expression that could make hardware but is not read. Whoever needs it
    // reports it as unread. name: what it is, such as "tagged union"
    SYNTAX_UNSUPPORTED,

    // ---- Expressions. A type may stand for one in arguments, patterns and casts. A type's bare name cannot
    // be told from a value's, so there it comes as IDENTIFIER or SCOPED, and with dimensions as a select.
    // ----

    SYNTAX_IDENTIFIER, // name, without the backslash of an escaped one; `$root` and `$` too
    SYNTAX_SCOPED,     // `p::name`: name  [0] IDENTIFIER of the package, or `$unit`
    SYNTAX_MEMBER,     // `base.name`, a field or a step in the hierarchy: name  [0] base
    SYNTAX_INDEX,      // [0] base  [1] index
    SYNTAX_SLICE,      // tag SliceKind  [0] base  [1] left or start  [2] right or width
    // name: in lower case without blanks or underscores: "12", "8'shc3", "'b1x", "'1". See number.h.
    SYNTAX_NUMBER,
    SYNTAX_REAL,          // name: text for strtod(); a time such as 10ns keeps its unit
    SYNTAX_STRING,        // name: its bytes, with escapes resolved
    SYNTAX_UNARY,         // tag Operator  [0] operand
    SYNTAX_BINARY,        // tag Operator  [0] left  [1] right
    SYNTAX_CONDITIONAL,   // [0] condition  [1] value, such a pair for each further `?`, then the last value
    SYNTAX_INSIDE,        // [0] value  [1..] expressions or RANGEs
    SYNTAX_CONCATENATION, // [0..] parts, highest first
    SYNTAX_REPLICATION,   // [0] count  [1] CONCATENATION, REPLICATION, or PATTERN in `'{n{a, b}}`
    // tag OPERATOR_SHIFT_LEFT or _RIGHT  [0] slice size or type?  [1..] parts
    SYNTAX_STREAM,
    // `'{...}`: [0..] all expressions, all PATTERN_KEYs, or one REPLICATION with REPEATS on the pattern.
    // `T'{...}` is a CAST of it.
    SYNTAX_PATTERN,
    SYNTAX_PATTERN_KEY, // [0] member IDENTIFIER, index or type?, NULL for `default`  [1] value
    // [0] type or width  [1] operand. `signed'(x)` has TYPE_IMPLICIT with SIGNED.
    SYNTAX_CAST,
    SYNTAX_CALL,        // [0] IDENTIFIER, SCOPED, or MEMBER for a method  [1..] ARGUMENT
    SYNTAX_SYSTEM_CALL, // name, with its `$`  [0..] expressions or types; empty arguments are dropped

    SYNTAX_KIND_COUNT
} SyntaxKind;

typedef enum { MODULE_PLAIN, MODULE_INTERFACE, MODULE_PACKAGE, MODULE_PRIMITIVE } ModuleKind;

typedef enum {
    DECLARE_PLAIN, // no keyword but the type or direction: a variable, or a port that may be a net
    DECLARE_VAR,
    DECLARE_WIRE, // also tri, uwire and interconnect
    DECLARE_TRIREG,
    DECLARE_WAND,
    DECLARE_WOR,
    DECLARE_TRI0,
    DECLARE_TRI1,
    DECLARE_SUPPLY0,
    DECLARE_SUPPLY1,
    DECLARE_PARAMETER,
    DECLARE_LOCALPARAM, // also specparam
    DECLARE_GENVAR,
    DECLARE_TYPEDEF
} DeclarationKind;

typedef enum {
    TYPE_IMPLICIT, // at most a sign and dimensions
    TYPE_LOGIC,
    TYPE_REG,
    TYPE_BIT,
    TYPE_BYTE,
    TYPE_SHORTINT,
    TYPE_INT,
    TYPE_LONGINT,
    TYPE_INTEGER,
    TYPE_TIME,
    TYPE_REAL, // also shortreal and realtime
    TYPE_STRING,
    TYPE_VOID,
    TYPE_HANDLE,    // event, chandle, a virtual interface or a class with parameters: no hardware
    TYPE_INTERFACE, // a port that takes any interface
    TYPE_TYPE       // of a type parameter
} TypeKeyword;

typedef enum {
    PROCESS_ALWAYS,
    PROCESS_ALWAYS_COMB,
    PROCESS_ALWAYS_FF,
    PROCESS_ALWAYS_LATCH,
    PROCESS_INITIAL
} ProcessKind;

typedef enum { CASE_PLAIN, CASE_Z, CASE_X, CASE_INSIDE } CaseKind;
typedef enum { TIMING_EVENTS, TIMING_ANY_INPUT, TIMING_DELAY, TIMING_WAIT } TimingKind;
typedef enum { EDGE_NONE, EDGE_RISING, EDGE_FALLING, EDGE_BOTH } SyntaxEdge;
typedef enum { SLICE_RANGE, SLICE_UP, SLICE_DOWN } SliceKind; // [a:b], [a+:b], [a-:b]

// In a UNARY node, ADD and SUBTRACT are signs, and AND to NOR are reductions.
typedef enum {
    OPERATOR_NONE,
    OPERATOR_ADD,
    OPERATOR_SUBTRACT,
    OPERATOR_MULTIPLY,
    OPERATOR_DIVIDE,
    OPERATOR_MODULO,
    OPERATOR_POWER,
    OPERATOR_AND,
    OPERATOR_OR,
    OPERATOR_XOR,
    OPERATOR_XNOR,
    OPERATOR_NAND,
    OPERATOR_NOR,
    OPERATOR_INVERT,
    OPERATOR_LOGICAL_NOT,
    OPERATOR_LOGICAL_AND,
    OPERATOR_LOGICAL_OR,
    OPERATOR_IMPLIES,
    OPERATOR_EQUIVALENT,
    OPERATOR_SHIFT_LEFT,
    OPERATOR_SHIFT_RIGHT,
    OPERATOR_ARITHMETIC_LEFT,
    OPERATOR_ARITHMETIC_RIGHT,
    OPERATOR_LESS,
    OPERATOR_LESS_EQUAL,
    OPERATOR_GREATER,
    OPERATOR_GREATER_EQUAL,
    OPERATOR_EQUAL,
    OPERATOR_NOT_EQUAL,
    OPERATOR_CASE_EQUAL,
    OPERATOR_CASE_NOT_EQUAL,
    OPERATOR_WILDCARD_EQUAL,
    OPERATOR_WILDCARD_NOT_EQUAL,
    OPERATOR_COUNT
} Operator;

// Flags of unrelated kinds share bits, so test the kind first.
enum {
    // Declarations, functions and modules
    SYNTAX_INPUT = 1 << 0,
    SYNTAX_OUTPUT = 1 << 1,
    SYNTAX_REF = 1 << 2,
    SYNTAX_CONST = 1 << 3,
    SYNTAX_AUTOMATIC = 1 << 4,
    SYNTAX_STATIC = 1 << 5,
    SYNTAX_LET = 1 << 6,
    SYNTAX_EXPORT = 1 << 7,
    SYNTAX_LIBRARY = 1 << 8, // from -v or -y: never a top, and not missed if unused
    SYNTAX_CELL_DEFINE = 1 << 9,
    SYNTAX_NO_IMPLICIT_NETS = 1 << 10,
    SYNTAX_FLAT = 1 << 11, // see FlatBody
    // Types
    SYNTAX_SIGNED = 1 << 0,
    SYNTAX_UNSIGNED = 1 << 1,
    SYNTAX_UNION = 1 << 2,
    SYNTAX_PACKED = 1 << 3,
    // Instances and arguments
    SYNTAX_GATE = 1 << 0,
    SYNTAX_SHORTHAND = 1 << 1,
    SYNTAX_WILDCARD = 1 << 2,
    // Statements and expressions
    SYNTAX_NONBLOCKING = 1 << 0,
    SYNTAX_POSTFIX = 1 << 1,
    SYNTAX_PREFIX = 1 << 2,
    SYNTAX_FORCE = 1 << 3,
    SYNTAX_FORK = 1 << 4,
    SYNTAX_UNIQUE = 1 << 5,
    SYNTAX_PRIORITY = 1 << 6,
    SYNTAX_REPEATS = 1 << 7,
    SYNTAX_PARENTHESIZED = 1 << 8, // the span then takes in the parentheses
    // Any item or statement of a list such as `assign a = b, c = d;`, whose text is not whole by itself
    SYNTAX_IN_LIST = 1 << 15
};

typedef struct SyntaxNode SyntaxNode;
struct SyntaxNode {
    uint8_t kind; // SyntaxKind
    uint8_t tag;
    uint16_t flags;
    Name name;
    Span span;
    uint32_t id; // below Syntax.node_count, for side tables; like a Name, it must never decide a score
    uint32_t count;
    const SyntaxNode *children[];
};

typedef ARRAY(const SyntaxNode *) SyntaxNodes;

// ---- Netlists ----
//
// A module with hundreds of plain instances has SYNTAX_FLAT. Its scalar `wire a, b;` declarations, and its
// instances that have no parameters or dimensions and only the connections below, are not among its items:
// they are records in a FlatBody. All else, generate blocks included, stays in the tree.

enum { PIN_WHOLE_NET = -1 };
typedef enum { PIN_ZERO, PIN_ONE, PIN_OPEN } PinTie;

typedef struct {
    Name port;     // NO_NAME by position
    Name net;      // NO_NAME for 1'b0, 1'b1 or nothing
    int32_t index; // as in `net[3]`, or PIN_WHOLE_NET; without a net, a PinTie
} FlatPin;

typedef struct {
    Name type, name; // the name may be NO_NAME
    Span span;
    uint32_t first_pin;
    uint32_t pin_count : 31;
    uint32_t is_gate : 1;
} FlatCell;

typedef struct {
    Name name;
    Location location;
} FlatWire;

typedef struct {
    const SyntaxNode *module;
    ARRAY(FlatCell) cells;
    ARRAY(FlatPin) pins;
    ARRAY(FlatWire) wires;
} FlatBody;

// All that was read for one design. A zeroed Syntax is empty.
typedef struct {
    Arena arena;
    uint32_t node_count;
    // What stands outside modules, in reading order: MODULEs of all kinds, second definitions included,
    // and the DECLARATIONs, FUNCTIONs and IMPORTs of the one compilation unit that all files share.
    SyntaxNodes items;
    Map definitions, packages; // Name -> index in `items` of the one that counts
    ARRAY(FlatBody) flat_bodies;
} Syntax;

// The module, interface or primitive of that name, or NULL.
const SyntaxNode *syntax_definition(const Syntax *syntax, Name name);
const SyntaxNode *syntax_package(const Syntax *syntax, Name name);
// NULL unless the module has SYNTAX_FLAT.
const FlatBody *syntax_flat_body(const Syntax *syntax, const SyntaxNode *module);
// The record as an ordinary INSTANCE, made in `arena`. All its nodes have the cell's span and the id 0,
// which no other node has.
const SyntaxNode *syntax_cell_instance(Arena *arena, Names *names, const FlatBody *body,
                                       const FlatCell *cell);
// As it is written, such as "<<".
const char *syntax_operator_text(Operator operation);
void flat_body_free(FlatBody *body);
void syntax_free(Syntax *syntax);

enum { MODULE_IMPORTS, MODULE_PARAMETERS, MODULE_PORTS, MODULE_ITEMS };
enum { INSTANCE_TYPE, INSTANCE_PARAMETERS, INSTANCE_DIMENSIONS, INSTANCE_FIRST_PORT };

// Of a node that may be NULL, as an empty LIST is.
static inline uint32_t syntax_count(const SyntaxNode *node) {
    return node ? node->count : 0;
}

static inline bool syntax_is_type(const SyntaxNode *node) {
    return node->kind >= SYNTAX_TYPE && node->kind <= SYNTAX_TYPE_OF;
}
