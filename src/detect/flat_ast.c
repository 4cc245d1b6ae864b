// Most syntax nodes only change their name. The functions below handle those that Pyverilog shapes otherwise.
#include "detect/flat_ast.h"

#include "elab/elab.h"

// A label is a SyntaxKind, one of these, or an operator.
enum {
    LABEL_LVALUE = SYNTAX_KIND_COUNT,
    LABEL_RVALUE,
    LABEL_NONBLOCKING,
    LABEL_SENS_LIST,
    LABEL_INITIAL,
    LABEL_CASEZ,
    LABEL_CASEX,
    LABEL_PARAM_ARG,
    LABEL_TASK,
    LABEL_INPUT,
    LABEL_OUTPUT,
    LABEL_INOUT,
    LABEL_WIRE,
    LABEL_REG,
    LABEL_INTEGER,
    LABEL_PARAMETER,
    LABEL_LOCALPARAM,
    LABEL_GENVAR,
    LABEL_TYPEDEF,
    LABEL_BINARY,
    LABEL_UNARY = LABEL_BINARY + OPERATOR_COUNT,
    LABEL_COUNT = LABEL_UNARY + OPERATOR_COUNT
};

// A kind without a name leaves no node. Pyverilog has no names for SystemVerilog, so those are ours.
static const AstLabel LABELS[LABEL_COUNT] = {
    [SYNTAX_TABLE] = {"Table", false},
    [SYNTAX_TABLE_ROW] = {"TableRow", false},
    [SYNTAX_DECLARATION] = {"Decl", false},
    [SYNTAX_DECLARATOR] = {"Enumerator", false},
    [SYNTAX_FUNCTION] = {"Function", true},
    [SYNTAX_ENUM] = {"Enum", false},
    [SYNTAX_STRUCT] = {"Struct", false},
    [SYNTAX_RANGE] = {"Width", false},
    [SYNTAX_CONTINUOUS_ASSIGN] = {"Assign", false},
    [SYNTAX_DEFPARAM] = {"Defparam", false},
    [SYNTAX_ALIAS] = {"Alias", false},
    [SYNTAX_PROCESS] = {"Always", true},
    [SYNTAX_INSTANCE] = {"Instance", true},
    [SYNTAX_ARGUMENT] = {"PortArg", false},
    [SYNTAX_BLOCK] = {"Block", false},
    [SYNTAX_ASSIGN] = {"BlockingSubstitution", false},
    [SYNTAX_RELEASE] = {"Release", false},
    [SYNTAX_IF] = {"IfStatement", true},
    [SYNTAX_CASE] = {"CaseStatement", true},
    [SYNTAX_CASE_ITEM] = {"Case", false},
    [SYNTAX_FOR] = {"ForStatement", true},
    [SYNTAX_FOREACH] = {"ForeachStatement", true},
    [SYNTAX_WHILE] = {"WhileStatement", false},
    [SYNTAX_DO_WHILE] = {"DoWhileStatement", false},
    [SYNTAX_REPEAT] = {"RepeatStatement", false},
    [SYNTAX_RETURN] = {"Return", false},
    [SYNTAX_DISABLE] = {"Disable", false},
    [SYNTAX_TIMED] = {"EventStatement", false},
    [SYNTAX_EVENT] = {"Sens", false},
    [SYNTAX_IDENTIFIER] = {"Identifier", false},
    [SYNTAX_SCOPED] = {"Identifier", false},
    [SYNTAX_MEMBER] = {"IdentifierScope", false},
    [SYNTAX_INDEX] = {"Pointer", false},
    [SYNTAX_SLICE] = {"Partselect", true},
    [SYNTAX_NUMBER] = {"IntConst", false},
    [SYNTAX_REAL] = {"FloatConst", false},
    [SYNTAX_STRING] = {"StringConst", false},
    [SYNTAX_CONDITIONAL] = {"Cond", true},
    [SYNTAX_INSIDE] = {"Inside", true},
    [SYNTAX_CONCATENATION] = {"Concat", false},
    [SYNTAX_REPLICATION] = {"Repeat", false},
    [SYNTAX_STREAM] = {"Stream", false},
    [SYNTAX_PATTERN] = {"Pattern", false},
    [SYNTAX_PATTERN_KEY] = {"PatternKey", false},
    [SYNTAX_CAST] = {"Cast", false},
    [SYNTAX_CALL] = {"FunctionCall", true},
    [SYNTAX_SYSTEM_CALL] = {"SystemCall", true},
    [LABEL_LVALUE] = {"Lvalue", false},
    [LABEL_RVALUE] = {"Rvalue", false},
    [LABEL_NONBLOCKING] = {"NonblockingSubstitution", false},
    [LABEL_SENS_LIST] = {"SensList", false},
    [LABEL_INITIAL] = {"Initial", false},
    [LABEL_CASEZ] = {"CasezStatement", true},
    [LABEL_CASEX] = {"CasexStatement", true},
    [LABEL_PARAM_ARG] = {"ParamArg", false},
    [LABEL_TASK] = {"Task", true},
    [LABEL_INPUT] = {"Input", true},
    [LABEL_OUTPUT] = {"Output", true},
    [LABEL_INOUT] = {"Inout", true},
    [LABEL_WIRE] = {"Wire", true},
    [LABEL_REG] = {"Reg", true},
    [LABEL_INTEGER] = {"Integer", true},
    [LABEL_PARAMETER] = {"Parameter", true},
    [LABEL_LOCALPARAM] = {"Localparam", true},
    [LABEL_GENVAR] = {"Genvar", true},
    [LABEL_TYPEDEF] = {"Typedef", true},
    [LABEL_BINARY + OPERATOR_ADD] = {"Plus", false},
    [LABEL_BINARY + OPERATOR_SUBTRACT] = {"Minus", false},
    [LABEL_BINARY + OPERATOR_MULTIPLY] = {"Times", false},
    [LABEL_BINARY + OPERATOR_DIVIDE] = {"Divide", false},
    [LABEL_BINARY + OPERATOR_MODULO] = {"Mod", false},
    [LABEL_BINARY + OPERATOR_POWER] = {"Power", false},
    [LABEL_BINARY + OPERATOR_AND] = {"And", false},
    [LABEL_BINARY + OPERATOR_OR] = {"Or", false},
    [LABEL_BINARY + OPERATOR_XOR] = {"Xor", false},
    [LABEL_BINARY + OPERATOR_XNOR] = {"Xnor", false},
    [LABEL_BINARY + OPERATOR_LOGICAL_AND] = {"Land", false},
    [LABEL_BINARY + OPERATOR_LOGICAL_OR] = {"Lor", false},
    [LABEL_BINARY + OPERATOR_IMPLIES] = {"Implies", false},
    [LABEL_BINARY + OPERATOR_EQUIVALENT] = {"Equivalent", false},
    [LABEL_BINARY + OPERATOR_SHIFT_LEFT] = {"Sll", false},
    [LABEL_BINARY + OPERATOR_SHIFT_RIGHT] = {"Srl", false},
    [LABEL_BINARY + OPERATOR_ARITHMETIC_LEFT] = {"Sla", false},
    [LABEL_BINARY + OPERATOR_ARITHMETIC_RIGHT] = {"Sra", false},
    [LABEL_BINARY + OPERATOR_LESS] = {"LessThan", false},
    [LABEL_BINARY + OPERATOR_LESS_EQUAL] = {"LessEq", false},
    [LABEL_BINARY + OPERATOR_GREATER] = {"GreaterThan", false},
    [LABEL_BINARY + OPERATOR_GREATER_EQUAL] = {"GreaterEq", false},
    [LABEL_BINARY + OPERATOR_EQUAL] = {"Eq", false},
    [LABEL_BINARY + OPERATOR_NOT_EQUAL] = {"NotEq", false},
    [LABEL_BINARY + OPERATOR_CASE_EQUAL] = {"Eql", false},
    [LABEL_BINARY + OPERATOR_CASE_NOT_EQUAL] = {"NotEql", false},
    [LABEL_BINARY + OPERATOR_WILDCARD_EQUAL] = {"WildcardEq", false},
    [LABEL_BINARY + OPERATOR_WILDCARD_NOT_EQUAL] = {"WildcardNotEq", false},
    [LABEL_UNARY + OPERATOR_ADD] = {"Uplus", false},
    [LABEL_UNARY + OPERATOR_SUBTRACT] = {"Uminus", false},
    [LABEL_UNARY + OPERATOR_AND] = {"Uand", false},
    [LABEL_UNARY + OPERATOR_OR] = {"Uor", false},
    [LABEL_UNARY + OPERATOR_XOR] = {"Uxor", false},
    [LABEL_UNARY + OPERATOR_XNOR] = {"Uxnor", false},
    [LABEL_UNARY + OPERATOR_NAND] = {"Unand", false},
    [LABEL_UNARY + OPERATOR_NOR] = {"Unor", false},
    [LABEL_UNARY + OPERATOR_INVERT] = {"Unot", false},
    [LABEL_UNARY + OPERATOR_LOGICAL_NOT] = {"Ulnot", false},
};

typedef struct {
    FlatAst ast;
    Name edges[EDGE_BOTH + 1], any_input, table_entry;
    bool *is_added; // by the id of an item or module
} Builder;

// Where a new node goes.
typedef struct {
    uint32_t parent;
    Span statement;
    bool is_guard;
} Slot;

size_t ast_label_count(void) {
    return LABEL_COUNT;
}

const AstLabel *ast_label(size_t label) {
    return &LABELS[label];
}

// Returns the slot for its children.
static Slot add_node(Builder *builder, Slot slot, unsigned label, Name token) {
    array_push(&builder->ast, (AstNode){slot.parent, token, slot.statement, (uint8_t)label, slot.is_guard});
    slot.parent = (uint32_t)builder->ast.count - 1;
    return slot;
}

static Slot within(Slot slot, const SyntaxNode *statement, bool is_guard) {
    return (Slot){slot.parent, statement->span, is_guard};
}

static void add_syntax(Builder *builder, Slot slot, const SyntaxNode *node);

static void add_children(Builder *builder, Slot slot, const SyntaxNode *node, uint32_t first) {
    for (uint32_t index = first; index < node->count; index++)
        add_syntax(builder, slot, node->children[index]);
}

static void add_guard(Builder *builder, Slot slot, const SyntaxNode *guard) {
    if (guard)
        add_syntax(builder, within(slot, guard, true), guard);
}

static void add_statement(Builder *builder, Slot slot, const SyntaxNode *statement) {
    if (statement && statement->kind == SYNTAX_LIST) {
        for (uint32_t index = 0; index < statement->count; index++)
            add_statement(builder, slot, statement->children[index]);
    } else if (statement) {
        add_syntax(builder, within(slot, statement, false), statement);
    }
}

// `a += b` becomes `a = a + b`.
static void add_assignment(Builder *builder, Slot slot, const SyntaxNode *node) {
    bool is_procedural = node->kind == SYNTAX_ASSIGN;
    slot =
        add_node(builder, slot,
                 is_procedural && node->flags & SYNTAX_NONBLOCKING ? LABEL_NONBLOCKING : node->kind, NO_NAME);
    add_syntax(builder, add_node(builder, slot, LABEL_LVALUE, NO_NAME), node->children[0]);
    slot = add_node(builder, slot, LABEL_RVALUE, NO_NAME);
    if (is_procedural && node->tag != OPERATOR_NONE) {
        slot = add_node(builder, slot, LABEL_BINARY + node->tag, NO_NAME);
        if (node->children[0]->kind == SYNTAX_IDENTIFIER)
            add_syntax(builder, slot, node->children[0]);
    }
    add_syntax(builder, slot, node->children[1]);
}

// Each `else if`, and each further `?`, nests in the one before.
static void add_chain(Builder *builder, Slot slot, const SyntaxNode *node) {
    bool is_statement = node->kind == SYNTAX_IF;
    for (uint32_t index = 0; index < node->count; index++) {
        bool is_condition = index % 2 == 0 && index + 1 < node->count;
        if (is_condition)
            slot = add_node(builder, slot, node->kind, NO_NAME);
        if (!is_statement)
            add_syntax(builder, slot, node->children[index]);
        else if (is_condition)
            add_guard(builder, slot, node->children[index]);
        else
            add_statement(builder, slot, node->children[index]);
    }
}

// `8'h00: q <= 8'h63;`
static bool is_table_row(const SyntaxNode *item) {
    const SyntaxNode *body = item->children[0];
    if (body->kind == SYNTAX_BLOCK && body->count == 1)
        body = body->children[0];
    return item->count == 2 && item->children[1]->kind == SYNTAX_NUMBER && body->kind == SYNTAX_ASSIGN &&
           body->children[0]->kind == SYNTAX_IDENTIFIER && body->children[1]->kind == SYNTAX_NUMBER;
}

static bool is_table(const SyntaxNode *node) {
    enum { LEAST_ROWS = 32 };
    size_t rows = 0;
    for (uint32_t index = 1; index < node->count; index++)
        rows += is_table_row(node->children[index]);
    return rows >= LEAST_ROWS;
}

// The numbers of a constant table are data, and become one token. Otherwise an S-box would give most of a
// cipher's distinct contexts, and a model would know the cipher by it.
static void add_case(Builder *builder, Slot slot, const SyntaxNode *node) {
    static const uint8_t BY_TAG[] = {[CASE_PLAIN] = SYNTAX_CASE,
                                     [CASE_Z] = LABEL_CASEZ,
                                     [CASE_X] = LABEL_CASEX,
                                     [CASE_INSIDE] = SYNTAX_CASE};
    slot = add_node(builder, slot, BY_TAG[node->tag], NO_NAME);
    add_guard(builder, slot, node->children[0]);
    bool has_entries = is_table(node);
    for (uint32_t index = 1; index < node->count; index++) {
        const SyntaxNode *item = node->children[index];
        Slot inside = add_node(builder, slot, SYNTAX_CASE_ITEM, NO_NAME);
        for (uint32_t value = 1; value < item->count; value++)
            add_guard(builder, inside, item->children[value]);
        add_statement(builder, inside, item->children[0]);
        for (size_t at = inside.parent; has_entries && is_table_row(item) && at < builder->ast.count; at++)
            if (builder->ast.items[at].label == SYNTAX_NUMBER)
                builder->ast.items[at].token = builder->table_entry;
    }
}

// The list of events, then the body.
static void add_timed(Builder *builder, Slot slot, const SyntaxNode *node) {
    if (node->tag == TIMING_ANY_INPUT) {
        Slot star = {slot.parent, {node->span.begin, node->span.begin + 1}, true};
        add_node(builder, add_node(builder, star, LABEL_SENS_LIST, NO_NAME), SYNTAX_EVENT,
                 builder->any_input);
    } else {
        Slot list = node->tag == TIMING_EVENTS ? add_node(builder, slot, LABEL_SENS_LIST, NO_NAME) : slot;
        for (uint32_t index = 1; index < node->count; index++)
            add_guard(builder, list, node->children[index]);
    }
    add_statement(builder, slot, node->children[0]);
}

static void add_process(Builder *builder, Slot slot, const SyntaxNode *node) {
    const SyntaxNode *body = node->children[0];
    slot = add_node(builder, slot, node->tag == PROCESS_INITIAL ? LABEL_INITIAL : SYNTAX_PROCESS, NO_NAME);
    if (body->kind == SYNTAX_TIMED)
        add_timed(builder, slot, body);
    else
        add_statement(builder, slot, body);
}

static unsigned declared_label(const SyntaxNode *declaration) {
    static const uint8_t BY_DIRECTION[] = {0, LABEL_INPUT, LABEL_OUTPUT, LABEL_INOUT};
    static const uint8_t BY_TAG[] = {[DECLARE_PARAMETER] = LABEL_PARAMETER,
                                     [DECLARE_LOCALPARAM] = LABEL_LOCALPARAM,
                                     [DECLARE_GENVAR] = LABEL_GENVAR,
                                     [DECLARE_TYPEDEF] = LABEL_TYPEDEF};
    const SyntaxNode *type = declaration->children[0];
    unsigned direction = declaration->flags & (SYNTAX_INPUT | SYNTAX_OUTPUT);
    if (direction || BY_TAG[declaration->tag])
        return direction ? BY_DIRECTION[direction] : BY_TAG[declaration->tag];
    if (declaration->tag != DECLARE_PLAIN && declaration->tag != DECLARE_VAR)
        return LABEL_WIRE;
    return type->kind == SYNTAX_TYPE && type->tag == TYPE_INTEGER ? LABEL_INTEGER : LABEL_REG;
}

// Every name gets the type's range. A type that is larger than that stands once, or the tree would not be
// linear in the source.
static void add_declaration(Builder *builder, Slot slot, const SyntaxNode *node) {
    enum { SHORT_TYPE_BYTES = 64 };
    const SyntaxNode *type = node->children[0];
    bool is_repeated = type->kind == SYNTAX_TYPE && type->span.end - type->span.begin <= SHORT_TYPE_BYTES;
    slot = add_node(builder, within(slot, node, false), SYNTAX_DECLARATION, NO_NAME);
    for (uint32_t index = 1; index < node->count; index++) {
        const SyntaxNode *declarator = node->children[index];
        Slot inside =
            add_node(builder, within(slot, declarator, false), declared_label(node), declarator->name);
        if (is_repeated || index == 1)
            add_syntax(builder, inside, type);
        add_syntax(builder, inside, declarator->children[0]);
        if (declarator->children[1])
            add_syntax(builder, add_node(builder, inside, LABEL_RVALUE, NO_NAME), declarator->children[1]);
    }
}

static void add_instance(Builder *builder, Slot slot, const SyntaxNode *node) {
    const SyntaxNode *type = node->children[INSTANCE_TYPE];
    const SyntaxNode *parameters = node->children[INSTANCE_PARAMETERS];
    slot = add_node(builder, within(slot, type, false), SYNTAX_INSTANCE, type->name);
    for (uint32_t index = 0; index < syntax_count(parameters); index++) {
        const SyntaxNode *argument = parameters->children[index];
        add_children(builder,
                     add_node(builder, within(slot, argument, false), LABEL_PARAM_ARG, argument->name),
                     argument, 0);
    }
    for (uint32_t index = INSTANCE_FIRST_PORT; index < node->count; index++)
        add_statement(builder, slot, node->children[index]);
}

static void add_function(Builder *builder, Slot slot, const SyntaxNode *node) {
    slot.statement.end = slot.statement.begin + 1;
    slot = add_node(builder, slot, node->children[0] ? SYNTAX_FUNCTION : LABEL_TASK, node->name);
    add_syntax(builder, slot, node->children[0]);
    add_statement(builder, slot, node->children[1]);
    add_statement(builder, slot, node->children[2]);
}

// Blocks and loops: each child is a statement of its own, but for the one at `guard`.
static void add_compound(Builder *builder, Slot slot, const SyntaxNode *node, uint32_t guard) {
    slot = add_node(builder, slot, node->kind, NO_NAME);
    for (uint32_t index = 0; index < node->count; index++)
        (index == guard ? add_guard : add_statement)(builder, slot, node->children[index]);
}

static void add_syntax(Builder *builder, Slot slot, const SyntaxNode *node) {
    if (!node)
        return;
    switch (node->kind) {
    case SYNTAX_IDENTIFIER:
    case SYNTAX_SCOPED:
    case SYNTAX_NUMBER:
        add_node(builder, slot, node->kind, node->name);
        break;
    case SYNTAX_UNARY:
    case SYNTAX_BINARY: {
        unsigned label = (node->kind == SYNTAX_UNARY ? LABEL_UNARY : LABEL_BINARY) + node->tag;
        add_children(builder, add_node(builder, slot, label, NO_NAME), node, 0);
        break;
    }
    case SYNTAX_ASSIGN:
    case SYNTAX_CONTINUOUS_ASSIGN:
        add_assignment(builder, slot, node);
        break;
    case SYNTAX_IF:
    case SYNTAX_CONDITIONAL:
        add_chain(builder, slot, node);
        break;
    case SYNTAX_CASE:
        add_case(builder, slot, node);
        break;
    case SYNTAX_PROCESS:
        add_process(builder, slot, node);
        break;
    case SYNTAX_TIMED:
        add_timed(builder, add_node(builder, slot, node->kind, NO_NAME), node);
        break;
    case SYNTAX_EVENT:
        add_children(builder, add_node(builder, slot, node->kind, builder->edges[node->tag]), node, 0);
        break;
    case SYNTAX_DECLARATION:
        add_declaration(builder, slot, node);
        break;
    case SYNTAX_INSTANCE:
        add_instance(builder, slot, node);
        break;
    case SYNTAX_FUNCTION:
        add_function(builder, slot, node);
        break;
    case SYNTAX_BLOCK:
        add_compound(builder, slot, node, node->count);
        break;
    case SYNTAX_FOR:
        add_compound(builder, slot, node, 1);
        break;
    case SYNTAX_FOREACH:
    case SYNTAX_WHILE:
    case SYNTAX_DO_WHILE:
    case SYNTAX_REPEAT:
        add_compound(builder, slot, node, 0);
        break;
    default:
        add_children(builder,
                     LABELS[node->kind].text ? add_node(builder, slot, node->kind, node->name) : slot, node,
                     0);
    }
}

// The id 0 is shared by the nodes that are made from a netlist's records.
static bool is_new(Builder *builder, const SyntaxNode *node) {
    bool was_added = builder->is_added[node->id];
    builder->is_added[node->id] = node->id != 0;
    return !was_added;
}

static void add_item(Builder *builder, const SyntaxNode *item) {
    add_statement(builder, (Slot){.parent = NO_PARENT}, item);
}

// The names of the module's ports, in order.
static IndexArray port_names(const SyntaxNode *module) {
    IndexArray names = {0};
    const SyntaxNode *ports = module->children[MODULE_PORTS];
    for (uint32_t index = 0; index < syntax_count(ports); index++) {
        const SyntaxNode *port = ports->children[index];
        if (port->kind == SYNTAX_PORT)
            array_push(&names, port->name);
        for (uint32_t name = 1; port->kind == SYNTAX_DECLARATION && name < port->count; name++)
            array_push(&names, port->children[name]->name);
    }
    return names;
}

static void add_connection(Builder *builder, unsigned label, Name inner, const SyntaxNode *argument) {
    const SyntaxNode *outer = argument->count ? argument->children[0] : NULL;
    if (outer && !(outer->kind == SYNTAX_IDENTIFIER && outer->name == inner))
        add_syntax(builder, add_node(builder, (Slot){NO_PARENT, argument->span, false}, label, inner), outer);
}

// Flattening leaves of an instance only its connections, and nothing of one that joins equal names.
static void add_connections(Builder *builder, const SyntaxNode *instance, const SyntaxNode *module) {
    const SyntaxNode *parameters = instance->children[INSTANCE_PARAMETERS];
    for (uint32_t index = 0; index < syntax_count(parameters); index++)
        add_connection(builder, LABEL_PARAM_ARG, parameters->children[index]->name,
                       parameters->children[index]);
    IndexArray ports = {0};
    for (uint32_t place = 0; INSTANCE_FIRST_PORT + place < instance->count; place++) {
        const SyntaxNode *argument = instance->children[INSTANCE_FIRST_PORT + place];
        if (place == 0 && !argument->name)
            ports = port_names(module);
        add_connection(builder, SYNTAX_ARGUMENT, place < ports.count ? ports.items[place] : argument->name,
                       argument);
    }
    array_free(&ports);
}

static void add_netlist_cells(Builder *builder, Design *design, const FlatBody *flat) {
    enum { ARENA_BYTES = 1 << 20 };
    Arena arena = {0};
    for (size_t index = 0; index < flat->cells.count; index++) {
        add_item(builder,
                 syntax_cell_instance(&arena, &design->workspace.names, flat, &flat->cells.items[index]));
        if (arena.held > ARENA_BYTES)
            arena_free(&arena);
    }
    arena_free(&arena);
}

static void add_body(Builder *builder, Design *design, const Body *body) {
    const FlatBody *flat = syntax_flat_body(&design->syntax, body->module);
    if (is_new(builder, body->module)) {
        add_item(builder, body->module->children[MODULE_PARAMETERS]);
        add_item(builder, body->module->children[MODULE_PORTS]);
        if (flat)
            add_netlist_cells(builder, design, flat);
    }
    for (size_t index = 0; index < body->items.count; index++) {
        const LiveItem *item = &body->items.items[index];
        if ((flat && !item->node->id) || !is_new(builder, item->node))
            continue;
        if (item->child)
            add_connections(builder, item->node, item->child->module);
        else
            add_item(builder, item->node);
    }
}

FlatAst flat_ast_build(Design *design) {
    static const char *const EDGES[] = {
        [EDGE_NONE] = "level", [EDGE_RISING] = "posedge", [EDGE_FALLING] = "negedge", [EDGE_BOTH] = "edge"};
    Names *names = &design->workspace.names;
    Builder builder = {.any_input = names_intern_string(names, "all"),
                       .table_entry = names_intern_string(names, "<entry>"),
                       .is_added = NEW(bool, design->syntax.node_count + 1)};
    for (size_t edge = 0; edge < COUNT_OF(EDGES); edge++)
        builder.edges[edge] = names_intern_string(names, EDGES[edge]);
    array_reserve(&builder.ast, 2 * (size_t)design->syntax.node_count);
    for (size_t index = 0; index < design->hierarchy->bodies.count; index++)
        add_body(&builder, design, design->hierarchy->bodies.items[index]);
    // Functions in packages and outside all modules can hold logic too.
    for (size_t index = 0; index < design->modules.count; index++)
        if (design->modules.items[index]->tag == MODULE_PACKAGE)
            add_item(&builder, design->modules.items[index]->children[MODULE_ITEMS]);
    for (size_t index = 0; index < design->syntax.items.count; index++)
        if (design->syntax.items.items[index]->kind != SYNTAX_MODULE)
            add_item(&builder, design->syntax.items.items[index]);
    free(builder.is_added);
    return builder.ast;
}
