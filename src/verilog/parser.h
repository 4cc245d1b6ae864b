// What the parts of the recursive-descent parser share.
//
// A rule pushes its children on one stack, and close_node() gathers them. After an error the parser sees only
// TOKEN_END, so every rule returns at once without testing for it, until a list of items or statements calls
// recover() and goes on. A rule that returns a node never returns NULL.
//
// The parser needs no table of types: where a name may start a declaration, it looks ahead.
#pragma once

#include "verilog/preprocessor.h"

typedef struct {
    Workspace *workspace;
    Syntax *syntax;
    Preprocessor *preprocessor;
    uint16_t module_flags; // for every module of this file

    Token token;
    Location previous_end;
    TokenArray ahead; // what follows `token`, from `next` on
    size_t next;
    bool is_failing;
    Token failed_at;
    uint64_t tokens_read, tokens_before_error;

    SyntaxNodes stack;
    IndexArray heights; // by node id
    uint64_t depth, nesting_limit;
    Name valid_numbers[256]; // some that were checked before
    Map type_names;          // that a typedef or type parameter has declared
} Parser;

// Where a node starts, in the text and on the stack.
typedef struct {
    Location begin;
    size_t base;
} Opening;

// ---- Tokens ----

const Token *peek_far(Parser *parser, size_t distance);
void read_ahead(Parser *parser);

// `distance` 0 is the current token. The pointer lasts until the next call.
static inline const Token *peek(Parser *parser, size_t distance) {
    if (!distance || parser->token.kind == TOKEN_END)
        return &parser->token;
    size_t index = parser->next + distance - 1;
    return index < parser->ahead.count ? &parser->ahead.items[index] : peek_far(parser, distance);
}

static inline Token advance(Parser *parser) {
    Token token = parser->token;
    if (token.kind == TOKEN_END)
        return token;
    if (parser->next == parser->ahead.count)
        read_ahead(parser);
    parser->previous_end = token.span.end;
    parser->token = parser->ahead.items[parser->next++];
    return token;
}

// Takes two or more tokens that peek() has seen.
static inline void skip_tokens(Parser *parser, size_t count) {
    parser->next += count - 1;
    parser->token = parser->ahead.items[parser->next - 1];
    advance(parser);
}

static inline bool at(const Parser *parser, TokenKind kind) {
    return parser->token.kind == kind;
}

static inline bool at_tagged(const Parser *parser, TokenKind kind, unsigned tag) {
    return parser->token.kind == kind && parser->token.tag == tag;
}

static inline bool accept_tagged(Parser *parser, TokenKind kind, unsigned tag) {
    return at_tagged(parser, kind, tag) && advance(parser).kind;
}

static inline bool accept(Parser *parser, TokenKind kind) {
    return at(parser, kind) && advance(parser).kind;
}

static inline bool follows(Parser *parser, size_t distance, TokenKind kind) {
    return peek(parser, distance)->kind == kind;
}

void fail_expecting_token(Parser *parser, TokenKind kind, unsigned tag);

static inline void expect_tagged(Parser *parser, TokenKind kind, unsigned tag) {
    if (!accept_tagged(parser, kind, tag))
        fail_expecting_token(parser, kind, tag);
}

static inline void expect(Parser *parser, TokenKind kind) {
    expect_tagged(parser, kind, 0);
}

static inline Name expect_name(Parser *parser) {
    Name name = parser->token.name;
    expect(parser, TOKEN_IDENTIFIER);
    return name;
}

// Whether the token is a word that only some places reserve.
bool is_word(const Parser *parser, const Token *token, const char *word);
// The distance just past the brackets that open at `distance`, and those of the same kind that follow.
size_t peek_past_brackets(Parser *parser, size_t distance, TokenKind opening);

// ---- Errors ----

void fail_at(Parser *parser, Location location, const char *message);
// "expected WHAT, not 'token'"
void fail_expecting(Parser *parser, const char *what);
// After a member of a list that began at `start`: if it failed, skips to where the next may begin.
void recover(Parser *parser, Location start);
// Around each rule that can contain itself. Past LIMIT_NESTING parsing stops for good.
void descend(Parser *parser);
void stop_parsing(Parser *parser);

static inline void ascend(Parser *parser) {
    parser->depth--;
}

// ---- Nodes ----

static inline Opening open_node(const Parser *parser) {
    return (Opening){parser->token.span.begin, parser->stack.count};
}

static inline void push(Parser *parser, const SyntaxNode *child) {
    array_push(&parser->stack, child);
}

// Opens a node whose first child is already parsed.
static inline Opening open_around(Parser *parser, const SyntaxNode *first) {
    Opening opening = {first->span.begin, parser->stack.count};
    push(parser, first);
    return opening;
}

// The node ends with the last token that was taken.
SyntaxNode *close_node(Parser *parser, Opening opening, SyntaxKind kind, Name name);
// NULL if it is empty.
const SyntaxNode *close_list(Parser *parser, Opening opening);
// Forgets the children, and closes a SKIPPED or UNSUPPORTED node.
SyntaxNode *close_unread(Parser *parser, Opening opening, SyntaxKind kind, const char *what);
// Makes a node of the current token's name.
SyntaxNode *take_leaf(Parser *parser, SyntaxKind kind);

static inline SyntaxNode *with(SyntaxNode *node, unsigned tag, unsigned flags) {
    node->tag = (uint8_t)tag;
    node->flags |= (uint16_t)flags;
    return node;
}

// Takes the `,` or `;` after a member of a list such as `assign a = b, c = d;`, and pushes the member.
// True if another follows.
bool push_list_member(Parser *parser, SyntaxNode *member, bool is_first);

// ---- Rules. Those named push_* leave any number of nodes on the stack. ----

// parse_expression.c
SyntaxNode *parse_expression(Parser *parser);
SyntaxNode *parse_operand(Parser *parser); // with its selects and calls, but no operator
SyntaxNode *parse_expression_or_type(Parser *parser);
SyntaxNode *parse_parenthesized(Parser *parser); // which does not count as part of the expression
SyntaxNode *parse_value_or_range(Parser *parser);
SyntaxNode *parse_assignment(Parser *parser, SyntaxNode *target); // from its operator on
SyntaxNode *parse_identifier(Parser *parser);
SyntaxNode *parse_member(Parser *parser, const SyntaxNode *base); // from its `.` or `::` on
SyntaxNode *parse_typical(Parser *parser);
void push_arguments(Parser *parser); // with their parentheses

// parse_literal.c
SyntaxNode *parse_number(Parser *parser);
SyntaxNode *number_one(Parser *parser);

// parse_type.c
bool starts_type_keyword(const Parser *parser);
size_t peek_past_named_type(Parser *parser); // 0 unless a type's name, and then another name, come next
SyntaxNode *parse_type(Parser *parser);      // a name that comes first is a type's
SyntaxNode *parse_type_if_any(Parser *parser);
const SyntaxNode *parse_dimensions(Parser *parser);

// parse_declaration.c
bool starts_declaration(Parser *parser);
SyntaxNode *parse_declarator(Parser *parser);
void push_declaration(Parser *parser);
void push_loop_declarations(Parser *parser);
void push_port_declarations(Parser *parser, unsigned first_direction);
void push_parameter_ports(Parser *parser);
void push_imports(Parser *parser);
SyntaxNode *parse_function(Parser *parser);
SyntaxNode *parse_let(Parser *parser);

// parse_statement.c. `if`, `case`, `for` and blocks serve items too, and take the rule for their bodies.
typedef void MemberRule(Parser *parser);
void push_statement(Parser *parser);
void push_members(Parser *parser, MemberRule *rule); // up to a closing keyword
SyntaxNode *parse_body(Parser *parser, MemberRule *rule);
SyntaxNode *parse_block(Parser *parser, MemberRule *rule);
SyntaxNode *parse_if(Parser *parser, MemberRule *rule);
SyntaxNode *parse_case(Parser *parser, MemberRule *rule);
SyntaxNode *parse_for(Parser *parser, MemberRule *rule);
void skip_end_label(Parser *parser);

// parse_item.c
void push_item(Parser *parser);

// parse_module.c
SyntaxNode *parse_module(Parser *parser);

// parse_netlist.c: a module's items. True if there are so many plain ones that they went to `flat`.
bool push_module_items(Parser *parser, FlatBody *flat);

// parse_skipped.c
bool starts_skipped(Parser *parser);
SyntaxNode *parse_skipped(Parser *parser);
void push_specify(Parser *parser);
void skip_brackets(Parser *parser);
void skip_phrase(Parser *parser); // through its `;`
void skip_strength(Parser *parser);
void skip_delay(Parser *parser);
