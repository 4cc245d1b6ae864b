// Expressions, by precedence climbing.
#include "verilog/parser.h"

typedef enum {
    NOT_BINARY,
    LEVEL_IMPLICATION, // below ?:
    LEVEL_LOGICAL_OR,
    LEVEL_LOGICAL_AND,
    LEVEL_OR,
    LEVEL_XOR,
    LEVEL_AND,
    LEVEL_EQUALITY,
    LEVEL_RELATION,
    LEVEL_SHIFT,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_POWER
} Precedence;

static const uint8_t PRECEDENCES[OPERATOR_COUNT] = {
    [OPERATOR_IMPLIES... OPERATOR_EQUIVALENT] = LEVEL_IMPLICATION,
    [OPERATOR_LOGICAL_OR] = LEVEL_LOGICAL_OR,
    [OPERATOR_LOGICAL_AND] = LEVEL_LOGICAL_AND,
    [OPERATOR_OR] = LEVEL_OR,
    [OPERATOR_NOR] = LEVEL_OR,
    [OPERATOR_XOR... OPERATOR_XNOR] = LEVEL_XOR,
    [OPERATOR_AND] = LEVEL_AND,
    [OPERATOR_NAND] = LEVEL_AND,
    [OPERATOR_EQUAL... OPERATOR_WILDCARD_NOT_EQUAL] = LEVEL_EQUALITY,
    [OPERATOR_LESS... OPERATOR_GREATER_EQUAL] = LEVEL_RELATION,
    [OPERATOR_SHIFT_LEFT... OPERATOR_ARITHMETIC_RIGHT] = LEVEL_SHIFT,
    [OPERATOR_ADD... OPERATOR_SUBTRACT] = LEVEL_SUM,
    [OPERATOR_MULTIPLY... OPERATOR_MODULO] = LEVEL_PRODUCT,
    [OPERATOR_POWER] = LEVEL_POWER,
};

// A run of one operator leans left as written for this many terms, and is balanced from there on.
enum { LONGEST_LEANING_RUN = 64 };

SyntaxNode *parse_identifier(Parser *parser) {
    Opening opening = open_node(parser);
    Name name = expect_name(parser);
    return close_node(parser, opening, SYNTAX_IDENTIFIER, name);
}

SyntaxNode *parse_parenthesized(Parser *parser) {
    expect(parser, TOKEN_OPEN_PAREN);
    SyntaxNode *inner = parse_expression_or_type(parser);
    expect(parser, TOKEN_CLOSE_PAREN);
    return inner;
}

// min_typ_max: expression [: expression : expression]
SyntaxNode *parse_typical(Parser *parser) {
    SyntaxNode *minimum = parse_expression_or_type(parser);
    if (!accept(parser, TOKEN_COLON))
        return minimum;
    SyntaxNode *typical = parse_expression(parser);
    expect(parser, TOKEN_COLON);
    parse_expression(parser);
    return typical;
}

// argument: [expression] | .name [( [expression] )] | .*
static SyntaxNode *parse_argument(Parser *parser) {
    Opening opening = open_node(parser);
    Name name = NO_NAME;
    unsigned flags = 0;
    if (!accept(parser, TOKEN_DOT)) {
        bool is_open = at(parser, TOKEN_COMMA) || at(parser, TOKEN_CLOSE_PAREN);
        push(parser, is_open ? NULL : parse_typical(parser));
    } else if (accept_tagged(parser, TOKEN_OPERATOR, OPERATOR_MULTIPLY)) {
        flags = SYNTAX_WILDCARD;
        push(parser, NULL);
    } else if (at(parser, TOKEN_IDENTIFIER) && !follows(parser, 1, TOKEN_OPEN_PAREN)) {
        name = parser->token.name;
        flags = SYNTAX_SHORTHAND;
        push(parser, parse_identifier(parser));
    } else {
        name = expect_name(parser);
        expect(parser, TOKEN_OPEN_PAREN);
        push(parser, at(parser, TOKEN_CLOSE_PAREN) ? NULL : parse_typical(parser));
        expect(parser, TOKEN_CLOSE_PAREN);
    }
    return with(close_node(parser, opening, SYNTAX_ARGUMENT, name), 0, flags);
}

// A comma after the last named argument is let pass, as most tools do.
void push_arguments(Parser *parser) {
    expect(parser, TOKEN_OPEN_PAREN);
    for (bool has_more = !at(parser, TOKEN_CLOSE_PAREN); has_more;) {
        const SyntaxNode *argument = parse_argument(parser);
        push(parser, argument);
        has_more = accept(parser, TOKEN_COMMA) && !(argument->name && at(parser, TOKEN_CLOSE_PAREN));
    }
    expect(parser, TOKEN_CLOSE_PAREN);
}

// value_range: expression | [ expression : expression ]
SyntaxNode *parse_value_or_range(Parser *parser) {
    Opening opening = open_node(parser);
    if (!accept(parser, TOKEN_OPEN_BRACKET))
        return parse_expression_or_type(parser);
    push(parser, parse_expression(parser));
    expect(parser, TOKEN_COLON);
    push(parser, parse_expression(parser));
    expect(parser, TOKEN_CLOSE_BRACKET);
    return close_node(parser, opening, SYNTAX_RANGE, NO_NAME);
}

// ---- Braces ----

// stream: { (<< | >>) [size] { expression [with [range]], ... } }
static SyntaxNode *parse_stream(Parser *parser, Opening opening) {
    Operator direction = advance(parser).tag;
    bool has_range = false;
    push(parser, at(parser, TOKEN_OPEN_BRACE) ? NULL : parse_expression_or_type(parser));
    expect(parser, TOKEN_OPEN_BRACE);
    do {
        push(parser, parse_expression(parser));
        if (accept(parser, TOKEN_WITH)) {
            skip_brackets(parser);
            has_range = true;
        }
    } while (accept(parser, TOKEN_COMMA));
    expect(parser, TOKEN_CLOSE_BRACE);
    expect(parser, TOKEN_CLOSE_BRACE);
    return has_range ? close_unread(parser, opening, SYNTAX_UNSUPPORTED, "stream with a range")
                     : with(close_node(parser, opening, SYNTAX_STREAM, NO_NAME), direction, 0);
}

// braces: { expression, ... } | { count braces } | stream
static SyntaxNode *parse_braces(Parser *parser) {
    Opening opening = open_node(parser);
    advance(parser);
    if (at_tagged(parser, TOKEN_OPERATOR, OPERATOR_SHIFT_LEFT) ||
        at_tagged(parser, TOKEN_OPERATOR, OPERATOR_SHIFT_RIGHT))
        return parse_stream(parser, opening);
    if (accept(parser, TOKEN_CLOSE_BRACE))
        return close_unread(parser, opening, SYNTAX_UNSUPPORTED, "empty queue");
    push(parser, parse_expression(parser));
    bool is_replication = at(parser, TOKEN_OPEN_BRACE);
    if (is_replication) {
        descend(parser);
        push(parser, parse_braces(parser));
        ascend(parser);
    }
    while (!is_replication && accept(parser, TOKEN_COMMA))
        push(parser, parse_expression(parser));
    expect(parser, TOKEN_CLOSE_BRACE);
    return close_node(parser, opening, is_replication ? SYNTAX_REPLICATION : SYNTAX_CONCATENATION, NO_NAME);
}

// member: [(key | default) :] expression
static SyntaxNode *parse_pattern_member(Parser *parser) {
    Opening opening = open_node(parser);
    SyntaxNode *first = accept(parser, TOKEN_DEFAULT) ? NULL : parse_expression_or_type(parser);
    if (first && !at(parser, TOKEN_COLON))
        return first;
    push(parser, first);
    expect(parser, TOKEN_COLON);
    push(parser, parse_expression(parser));
    return close_node(parser, opening, SYNTAX_PATTERN_KEY, NO_NAME);
}

static SyntaxNode *parse_repeated_members(Parser *parser, const SyntaxNode *count) {
    Opening replication = open_around(parser, count);
    Opening members = open_node(parser);
    advance(parser);
    do
        push(parser, parse_expression(parser));
    while (accept(parser, TOKEN_COMMA));
    expect(parser, TOKEN_CLOSE_BRACE);
    push(parser, close_node(parser, members, SYNTAX_PATTERN, NO_NAME));
    return close_node(parser, replication, SYNTAX_REPLICATION, NO_NAME);
}

// pattern: '{ member, ... } | '{ count { expression, ... } }
static SyntaxNode *parse_pattern(Parser *parser) {
    Opening opening = open_node(parser);
    advance(parser);
    expect(parser, TOKEN_OPEN_BRACE);
    if (accept(parser, TOKEN_CLOSE_BRACE))
        return close_unread(parser, opening, SYNTAX_UNSUPPORTED, "empty queue");
    const SyntaxNode *first = parse_pattern_member(parser);
    bool repeats = at(parser, TOKEN_OPEN_BRACE) && first->kind != SYNTAX_PATTERN_KEY;
    push(parser, repeats ? parse_repeated_members(parser, first) : first);
    while (!repeats && accept(parser, TOKEN_COMMA)) {
        const SyntaxNode *member = parse_pattern_member(parser);
        if ((member->kind == SYNTAX_PATTERN_KEY) != (first->kind == SYNTAX_PATTERN_KEY))
            fail_at(parser, member->span.begin, "a pattern cannot mix members with and without keys");
        push(parser, member);
    }
    expect(parser, TOKEN_CLOSE_BRACE);
    return with(close_node(parser, opening, SYNTAX_PATTERN, NO_NAME), 0, repeats ? SYNTAX_REPEATS : 0);
}

// ---- Operands ----

static SyntaxNode *parse_group(Parser *parser) {
    Location begin = advance(parser).span.begin;
    SyntaxNode *inner = parse_typical(parser);
    if (at(parser, TOKEN_ASSIGN_OPERATOR))
        inner = parse_assignment(parser, inner);
    expect(parser, TOKEN_CLOSE_PAREN);
    inner->span = (Span){begin, parser->previous_end};
    inner->flags |= SYNTAX_PARENTHESIZED;
    return inner;
}

static SyntaxNode *parse_system_call(Parser *parser) {
    const char *name = names_text(&parser->workspace->names, parser->token.name);
    if (strcmp(name, "$") == 0 || strcmp(name, "$root") == 0 || strcmp(name, "$unit") == 0)
        return take_leaf(parser, SYNTAX_IDENTIFIER);
    Opening opening = open_node(parser);
    Token token = advance(parser);
    if (accept(parser, TOKEN_OPEN_PAREN)) {
        do
            if (accept(parser, TOKEN_AT)) // the clock of $past and its kin
                skip_brackets(parser);
            else if (!at(parser, TOKEN_COMMA) && !at(parser, TOKEN_CLOSE_PAREN))
                push(parser, parse_expression_or_type(parser));
        while (accept(parser, TOKEN_COMMA));
        expect(parser, TOKEN_CLOSE_PAREN);
    }
    return close_node(parser, opening, SYNTAX_SYSTEM_CALL, token.name);
}

// Objects and tagged unions: the text is followed so that the rest of the module can be read.
static SyntaxNode *parse_unsupported_operand(Parser *parser) {
    Opening opening = open_node(parser);
    TokenKind kind = advance(parser).kind;
    if (kind == TOKEN_TAGGED)
        expect_name(parser);
    if (kind != TOKEN_NULL &&
        (at(parser, TOKEN_IDENTIFIER) || at(parser, TOKEN_NUMBER) || at(parser, TOKEN_APOSTROPHE)))
        parse_expression(parser);
    while (at(parser, TOKEN_OPEN_BRACKET) || at(parser, TOKEN_OPEN_PAREN))
        skip_brackets(parser);
    return close_unread(parser, opening, SYNTAX_UNSUPPORTED,
                        kind == TOKEN_TAGGED ? "tagged union" : "object");
}

static SyntaxNode *parse_primary(Parser *parser) {
    switch (parser->token.kind) {
    case TOKEN_IDENTIFIER:
        return take_leaf(parser, SYNTAX_IDENTIFIER);
    case TOKEN_NUMBER:
    case TOKEN_BASE:
        return parse_number(parser);
    case TOKEN_REAL:
        return take_leaf(parser, SYNTAX_REAL);
    case TOKEN_STRING:
        return take_leaf(parser, SYNTAX_STRING);
    case TOKEN_OPEN_PAREN:
        return parse_group(parser);
    case TOKEN_OPEN_BRACE:
        return parse_braces(parser);
    case TOKEN_APOSTROPHE:
        return parse_pattern(parser);
    case TOKEN_SYSTEM_NAME:
        return parse_system_call(parser);
    case TOKEN_QUALIFIER: // const'(x)
        advance(parser);
        expect(parser, TOKEN_APOSTROPHE);
        return parse_parenthesized(parser);
    case TOKEN_NEW:
    case TOKEN_NULL:
    case TOKEN_TAGGED:
        return parse_unsupported_operand(parser);
    default:
        if (starts_type_keyword(parser) &&
            (follows(parser, 1, TOKEN_APOSTROPHE) || at_tagged(parser, TOKEN_TYPE, TYPE_TYPE)))
            return parse_type(parser);
        fail_expecting(parser, "an expression");
        return close_node(parser, open_node(parser), SYNTAX_UNSUPPORTED, NO_NAME);
    }
}

// select: [ expression [(: | +: | -:) expression] ]
static SyntaxNode *parse_select(Parser *parser, const SyntaxNode *base) {
    Opening opening = open_around(parser, base);
    advance(parser);
    push(parser, parse_expression(parser));
    bool is_slice = at(parser, TOKEN_COLON);
    SliceKind slice = is_slice ? advance(parser).tag : 0;
    if (is_slice)
        push(parser, parse_expression(parser));
    expect(parser, TOKEN_CLOSE_BRACKET);
    return with(close_node(parser, opening, is_slice ? SYNTAX_SLICE : SYNTAX_INDEX, NO_NAME), slice, 0);
}

// Methods such as `and`, `unique` and `new` are spelled like keywords.
SyntaxNode *parse_member(Parser *parser, const SyntaxNode *base) {
    Opening opening = open_around(parser, base);
    SyntaxKind kind = advance(parser).kind == TOKEN_DOT ? SYNTAX_MEMBER : SYNTAX_SCOPED;
    Name name = parser->token.kind >= TOKEN_MODULE ? advance(parser).name : expect_name(parser);
    return close_node(parser, opening, kind, name);
}

static SyntaxNode *parse_call(Parser *parser, const SyntaxNode *callee) {
    Opening opening = open_around(parser, callee);
    push_arguments(parser);
    return close_node(parser, opening, SYNTAX_CALL, NO_NAME);
}

// cast: type ' ( expression ) | type pattern
static SyntaxNode *parse_cast(Parser *parser, const SyntaxNode *type) {
    Opening opening = open_around(parser, type);
    if (follows(parser, 1, TOKEN_OPEN_BRACE)) {
        push(parser, parse_pattern(parser));
    } else {
        advance(parser);
        push(parser, parse_parenthesized(parser));
    }
    return close_node(parser, opening, SYNTAX_CAST, NO_NAME);
}

static SyntaxNode *parse_with_clause(Parser *parser, const SyntaxNode *method) {
    Opening opening = open_around(parser, method);
    advance(parser);
    do
        skip_brackets(parser);
    while (at(parser, TOKEN_OPEN_BRACE));
    return close_unread(parser, opening, SYNTAX_UNSUPPORTED, "with clause");
}

static bool is_name(const SyntaxNode *node) {
    return node->kind >= SYNTAX_IDENTIFIER && node->kind <= SYNTAX_MEMBER &&
           !(node->flags & SYNTAX_PARENTHESIZED);
}

// The class in C#(8)::f, which only verification code has.
static SyntaxNode *parse_class_scope(Parser *parser, const SyntaxNode *name) {
    Opening opening = open_around(parser, name);
    advance(parser);
    skip_brackets(parser);
    advance(parser);
    advance(parser);
    if (at(parser, TOKEN_OPEN_PAREN))
        skip_brackets(parser);
    return close_unread(parser, opening, SYNTAX_UNSUPPORTED, "class");
}

SyntaxNode *parse_operand(Parser *parser) {
    SyntaxNode *node = parse_primary(parser);
    for (;;) {
        TokenKind kind = parser->token.kind;
        if (kind == TOKEN_OPEN_BRACKET)
            node = parse_select(parser, node);
        else if (kind == TOKEN_DOT || (kind == TOKEN_SCOPE && is_name(node)))
            node = parse_member(parser, node);
        else if (kind == TOKEN_OPEN_PAREN && is_name(node))
            node = parse_call(parser, node);
        else if (kind == TOKEN_APOSTROPHE)
            node = parse_cast(parser, node);
        else if (kind == TOKEN_WITH && !follows(parser, 1, TOKEN_OPEN_BRACKET))
            node = parse_with_clause(parser, node);
        else if (kind == TOKEN_HASH && is_name(node) &&
                 follows(parser, peek_past_brackets(parser, 1, TOKEN_OPEN_PAREN), TOKEN_SCOPE))
            node = parse_class_scope(parser, node);
        else
            return node;
    }
}

// ---- Operators ----

static SyntaxNode *close_step(Parser *parser, Opening opening, Operator operation, unsigned flags) {
    push(parser, number_one(parser));
    return with(close_node(parser, opening, SYNTAX_ASSIGN, NO_NAME), operation, flags);
}

// timing: # delay | [repeat ( count )] @ event
static void skip_assignment_timing(Parser *parser) {
    if (accept(parser, TOKEN_REPEAT))
        parse_parenthesized(parser);
    if (!accept(parser, TOKEN_AT))
        skip_delay(parser);
    else if (at(parser, TOKEN_OPEN_PAREN))
        skip_brackets(parser);
    else
        advance(parser);
}

// assignment: target (= | <= | += ...) [timing] expression | target (++ | --)
SyntaxNode *parse_assignment(Parser *parser, SyntaxNode *target) {
    Opening opening = open_around(parser, target);
    if (at(parser, TOKEN_STEP))
        return close_step(parser, opening, advance(parser).tag, SYNTAX_POSTFIX);
    Operator operation = OPERATOR_NONE;
    bool is_nonblocking = accept_tagged(parser, TOKEN_OPERATOR, OPERATOR_LESS_EQUAL);
    if (!is_nonblocking && at(parser, TOKEN_ASSIGN_OPERATOR))
        operation = advance(parser).tag;
    else if (!is_nonblocking)
        fail_expecting(parser, "'=' or '<='");
    skip_assignment_timing(parser);
    push(parser, parse_expression(parser));
    return with(close_node(parser, opening, SYNTAX_ASSIGN, NO_NAME), operation,
                is_nonblocking ? SYNTAX_NONBLOCKING : 0);
}

static bool is_unary(Operator operation) {
    return operation <= OPERATOR_SUBTRACT || (operation >= OPERATOR_AND && operation <= OPERATOR_LOGICAL_NOT);
}

static bool starts_operand(const Token *token) {
    return token->kind == TOKEN_IDENTIFIER || token->kind == TOKEN_NUMBER || token->kind == TOKEN_OPEN_PAREN;
}

static SyntaxNode *parse_unary(Parser *parser) {
    bool is_step = at(parser, TOKEN_STEP);
    if (!is_step && !(at(parser, TOKEN_OPERATOR) && is_unary(parser->token.tag))) {
        SyntaxNode *operand = parse_operand(parser);
        if (at(parser, TOKEN_STEP) && starts_operand(peek(parser, 1))) // Verilog's a--b, which is a + b
            parser->token = (Token){.kind = TOKEN_OPERATOR, .tag = OPERATOR_ADD, .span = parser->token.span};
        return at(parser, TOKEN_STEP) ? parse_assignment(parser, operand) : operand;
    }
    Opening opening = open_node(parser);
    Operator operation = advance(parser).tag;
    descend(parser);
    push(parser, parse_unary(parser));
    ascend(parser);
    return is_step ? close_step(parser, opening, operation, SYNTAX_PREFIX)
                   : with(close_node(parser, opening, SYNTAX_UNARY, NO_NAME), operation, 0);
}

static Precedence next_precedence(const Parser *parser) {
    return at(parser, TOKEN_OPERATOR) ? PRECEDENCES[parser->token.tag]
           : at(parser, TOKEN_INSIDE) ? LEVEL_RELATION
                                      : NOT_BINARY;
}

static SyntaxNode *join(Parser *parser, const SyntaxNode *left, Operator operation, const SyntaxNode *right) {
    Opening opening = open_around(parser, left);
    push(parser, right);
    SyntaxNode *node = with(close_node(parser, opening, SYNTAX_BINARY, NO_NAME), operation, 0);
    node->span.end = right->span.end;
    return node;
}

static bool is_associative(Operator operation) {
    return (operation >= OPERATOR_ADD && operation <= OPERATOR_MULTIPLY) ||
           (operation >= OPERATOR_AND && operation <= OPERATOR_XNOR) || operation == OPERATOR_LOGICAL_AND ||
           operation == OPERATOR_LOGICAL_OR;
}

typedef struct {
    Operator operation; // before the operand
    SyntaxNode *operand;
} Term;

// Within the right half of a difference the signs change.
static SyntaxNode *balance(Parser *parser, const Term *terms, size_t count) {
    if (count == 1)
        return terms->operand;
    size_t half = count / 2;
    Operator operation = terms[half].operation;
    if (terms->operation == OPERATOR_SUBTRACT)
        operation = operation == OPERATOR_ADD ? OPERATOR_SUBTRACT : OPERATOR_ADD;
    const SyntaxNode *left = balance(parser, terms, half);
    return join(parser, left, operation, balance(parser, terms + half, count - half));
}

static SyntaxNode *parse_binary(Parser *parser, Precedence lowest);

static SyntaxNode *parse_long_run(Parser *parser, SyntaxNode *first, Precedence level) {
    ARRAY(Term) terms = {0};
    array_push(&terms, {OPERATOR_NONE, first});
    while (next_precedence(parser) == level && is_associative(parser->token.tag)) {
        Operator operation = advance(parser).tag;
        array_push(&terms, {operation, parse_binary(parser, level + 1)});
    }
    SyntaxNode *run = balance(parser, terms.items, terms.count);
    array_free(&terms);
    return run;
}

// inside: expression inside { value_range, ... }
static SyntaxNode *parse_inside(Parser *parser, const SyntaxNode *value) {
    Opening opening = open_around(parser, value);
    advance(parser);
    expect(parser, TOKEN_OPEN_BRACE);
    do
        push(parser, parse_value_or_range(parser));
    while (accept(parser, TOKEN_COMMA));
    expect(parser, TOKEN_CLOSE_BRACE);
    return close_node(parser, opening, SYNTAX_INSIDE, NO_NAME);
}

// `a ~& b` and `a ~| b` are not in the standard; the tools that take them read ~(a & b) and ~(a | b).
static SyntaxNode *join_any(Parser *parser, const SyntaxNode *left, Operator operation,
                            const SyntaxNode *right) {
    if (operation != OPERATOR_NAND && operation != OPERATOR_NOR)
        return join(parser, left, operation, right);
    Opening opening = open_around(
        parser, join(parser, left, operation == OPERATOR_NAND ? OPERATOR_AND : OPERATOR_OR, right));
    return with(close_node(parser, opening, SYNTAX_UNARY, NO_NAME), OPERATOR_INVERT, 0);
}

static SyntaxNode *parse_binary(Parser *parser, Precedence lowest) {
    SyntaxNode *left = parse_unary(parser);
    for (size_t terms = 1;; terms++) {
        Precedence level = next_precedence(parser);
        if (level < lowest)
            return left;
        if (at(parser, TOKEN_INSIDE)) {
            left = parse_inside(parser, left);
        } else if (terms >= LONGEST_LEANING_RUN && is_associative(parser->token.tag)) {
            left = parse_long_run(parser, left, level);
        } else {
            Operator operation = advance(parser).tag;
            left = join_any(parser, left, operation, parse_binary(parser, level + 1));
        }
    }
}

// The pattern after `matches`, with any further conditions.
static SyntaxNode *parse_match(Parser *parser, const SyntaxNode *value) {
    Opening opening = open_around(parser, value);
    while (!at(parser, TOKEN_END) && !at(parser, TOKEN_CLOSE_PAREN) && !at(parser, TOKEN_QUESTION) &&
           !at(parser, TOKEN_SEMICOLON))
        skip_brackets(parser);
    return close_unread(parser, opening, SYNTAX_UNSUPPORTED, "pattern matching");
}

// conditional: binary [? expression : conditional]
static SyntaxNode *parse_conditional(Parser *parser) {
    SyntaxNode *first = parse_binary(parser, LEVEL_LOGICAL_OR);
    if (at(parser, TOKEN_MATCHES))
        first = parse_match(parser, first);
    if (!at(parser, TOKEN_QUESTION))
        return first;
    Opening opening = open_around(parser, first);
    while (accept(parser, TOKEN_QUESTION)) {
        push(parser, parse_expression(parser));
        expect(parser, TOKEN_COLON);
        push(parser, parse_binary(parser, LEVEL_LOGICAL_OR));
    }
    return close_node(parser, opening, SYNTAX_CONDITIONAL, NO_NAME);
}

// expression: conditional [(-> | <->) expression]
SyntaxNode *parse_expression(Parser *parser) {
    descend(parser);
    SyntaxNode *node = parse_conditional(parser);
    if (next_precedence(parser) == LEVEL_IMPLICATION) {
        Operator operation = advance(parser).tag;
        node = join(parser, node, operation, parse_expression(parser));
    }
    ascend(parser);
    return node;
}

SyntaxNode *parse_expression_or_type(Parser *parser) {
    bool is_type = starts_type_keyword(parser) && !follows(parser, 1, TOKEN_APOSTROPHE) &&
                   !at_tagged(parser, TOKEN_TYPE, TYPE_TYPE);
    return is_type ? parse_type(parser) : parse_expression(parser);
}
