// Statements, and the generate constructs that share their shape.
#include "verilog/parser.h"

static bool closes_members(const Parser *parser) {
    switch (parser->token.kind) {
    case TOKEN_END:
    case TOKEN_END_BLOCK:
    case TOKEN_END_CASE:
    case TOKEN_END_FUNCTION:
    case TOKEN_END_GENERATE:
    case TOKEN_END_MODULE:
        return true;
    default:
        return false;
    }
}

void push_members(Parser *parser, MemberRule *rule) {
    while (!closes_members(parser)) {
        // The `end` before it is missing: leave the rest to the module.
        if (rule == push_statement && at(parser, TOKEN_PROCESS))
            return;
        Location start = parser->token.span.begin;
        rule(parser);
        recover(parser, start);
    }
}

void skip_end_label(Parser *parser) {
    if (accept(parser, TOKEN_COLON) && !accept(parser, TOKEN_NEW))
        expect_name(parser);
}

// One member. If it makes several nodes, a block holds them.
SyntaxNode *parse_body(Parser *parser, MemberRule *rule) {
    Opening opening = open_node(parser);
    rule(parser);
    size_t count = parser->stack.count - opening.base;
    if (count == 1)
        return (SyntaxNode *)array_pop(&parser->stack);
    return close_node(parser, opening, count ? SYNTAX_BLOCK : SYNTAX_EMPTY, NO_NAME);
}

// block: [label :] (begin | fork) [: label] member... (end | join) [: label]
SyntaxNode *parse_block(Parser *parser, MemberRule *rule) {
    Opening opening = open_node(parser);
    Name label = NO_NAME;
    if (at(parser, TOKEN_IDENTIFIER)) {
        label = advance(parser).name;
        advance(parser);
    }
    unsigned fork = advance(parser).tag;
    if (accept(parser, TOKEN_COLON))
        label = expect_name(parser);
    push_members(parser, rule);
    expect_tagged(parser, TOKEN_END_BLOCK, fork);
    skip_end_label(parser);
    return with(close_node(parser, opening, SYNTAX_BLOCK, label), 0, fork);
}

// if: [unique] if ( expression ) body {else if ( expression ) body} [else body]
SyntaxNode *parse_if(Parser *parser, MemberRule *rule) {
    Opening opening = open_node(parser);
    unsigned flags = at(parser, TOKEN_UNIQUE) ? advance(parser).tag : 0;
    expect(parser, TOKEN_IF);
    bool has_else = false;
    do {
        push(parser, parse_parenthesized(parser));
        push(parser, parse_body(parser, rule));
        has_else = accept(parser, TOKEN_ELSE);
    } while (has_else && accept(parser, TOKEN_IF));
    if (has_else)
        push(parser, parse_body(parser, rule));
    return with(close_node(parser, opening, SYNTAX_IF, NO_NAME), 0, flags);
}

// case_item: (value_range, ... : | default [:]) body
static void push_case_item(Parser *parser, MemberRule *rule) {
    Opening opening = open_node(parser);
    push(parser, NULL);
    if (accept(parser, TOKEN_DEFAULT)) {
        accept(parser, TOKEN_COLON);
    } else {
        do
            push(parser, parse_value_or_range(parser));
        while (accept(parser, TOKEN_COMMA));
        expect(parser, TOKEN_COLON);
    }
    const SyntaxNode *body = parse_body(parser, rule);
    parser->stack.items[opening.base] = body;
    push(parser, close_node(parser, opening, SYNTAX_CASE_ITEM, NO_NAME));
}

static SyntaxNode *skip_case(Parser *parser, Opening opening, const char *what) {
    for (size_t depth = 1; depth && !at(parser, TOKEN_END) && !at(parser, TOKEN_END_MODULE);
         advance(parser)) {
        depth += at(parser, TOKEN_CASE) || is_word(parser, &parser->token, "randcase");
        depth -= at(parser, TOKEN_END_CASE);
    }
    return close_unread(parser, opening, SYNTAX_UNSUPPORTED, what);
}

// case: [unique] (case | casez | casex) ( expression ) [inside] case_item... endcase
SyntaxNode *parse_case(Parser *parser, MemberRule *rule) {
    Opening opening = open_node(parser);
    unsigned flags = at(parser, TOKEN_UNIQUE) ? advance(parser).tag : 0;
    CaseKind kind = advance(parser).tag;
    push(parser, parse_parenthesized(parser));
    if (at(parser, TOKEN_MATCHES))
        return skip_case(parser, opening, "pattern matching");
    if (accept(parser, TOKEN_INSIDE))
        kind = CASE_INSIDE;
    while (!closes_members(parser) && !at(parser, TOKEN_PROCESS)) {
        Location start = parser->token.span.begin;
        push_case_item(parser, rule);
        recover(parser, start);
    }
    expect(parser, TOKEN_END_CASE);
    return with(close_node(parser, opening, SYNTAX_CASE, NO_NAME), kind, flags);
}

// An assignment or a call, without its `;`. A task's bare name is a call too.
static SyntaxNode *parse_simple_statement(Parser *parser) {
    if (at(parser, TOKEN_STEP))
        return parse_expression(parser);
    SyntaxNode *first = parse_operand(parser);
    bool is_whole = at(parser, TOKEN_SEMICOLON) || at(parser, TOKEN_COMMA) || at(parser, TOKEN_CLOSE_PAREN);
    if (first->kind == SYNTAX_CAST && first->children[0]->kind == SYNTAX_TYPE &&
        first->children[0]->tag == TYPE_VOID) {
        SyntaxNode *call = (SyntaxNode *)first->children[1];
        call->span = first->span;
        first = call;
    }
    if (first->kind == SYNTAX_CALL || first->kind == SYNTAX_SYSTEM_CALL ||
        (is_whole && first->kind == SYNTAX_UNSUPPORTED))
        return first;
    if (is_whole && first->kind >= SYNTAX_IDENTIFIER && first->kind <= SYNTAX_MEMBER)
        return close_node(parser, open_around(parser, first), SYNTAX_CALL, NO_NAME);
    return parse_assignment(parser, first);
}

static const SyntaxNode *parse_loop_actions(Parser *parser, TokenKind closing) {
    Opening opening = open_node(parser);
    if (closing == TOKEN_SEMICOLON && starts_declaration(parser))
        push_loop_declarations(parser);
    else
        for (bool has_more = !at(parser, closing); has_more; has_more = accept(parser, TOKEN_COMMA))
            push(parser, parse_simple_statement(parser));
    const SyntaxNode *list = close_list(parser, opening);
    expect(parser, closing);
    return list;
}

// for: for ( [start, ...] ; [expression] ; [step, ...] ) body
SyntaxNode *parse_for(Parser *parser, MemberRule *rule) {
    Opening opening = open_node(parser);
    advance(parser);
    expect(parser, TOKEN_OPEN_PAREN);
    push(parser, parse_loop_actions(parser, TOKEN_SEMICOLON));
    push(parser, at(parser, TOKEN_SEMICOLON) ? NULL : parse_expression(parser));
    expect(parser, TOKEN_SEMICOLON);
    push(parser, parse_loop_actions(parser, TOKEN_CLOSE_PAREN));
    push(parser, parse_body(parser, rule));
    return close_node(parser, opening, SYNTAX_FOR, NO_NAME);
}

// The array of a foreach: the last brackets before the `)` are not a select.
static const SyntaxNode *parse_looped_array(Parser *parser) {
    const SyntaxNode *array = parse_identifier(parser);
    for (;;) {
        if (at(parser, TOKEN_DOT) || at(parser, TOKEN_SCOPE)) {
            array = parse_member(parser, array);
        } else if (at(parser, TOKEN_OPEN_BRACKET) && follows(parser, 2, TOKEN_CLOSE_BRACKET) &&
                   !follows(parser, 3, TOKEN_CLOSE_PAREN)) {
            Opening select = open_around(parser, array);
            advance(parser);
            push(parser, parse_expression(parser));
            advance(parser);
            array = close_node(parser, select, SYNTAX_INDEX, NO_NAME);
        } else {
            return array;
        }
    }
}

// foreach: foreach ( array [ [name], ... ] ) statement
static SyntaxNode *parse_foreach(Parser *parser) {
    Opening opening = open_node(parser);
    advance(parser);
    expect(parser, TOKEN_OPEN_PAREN);
    push(parser, parse_looped_array(parser));
    push(parser, NULL);
    expect(parser, TOKEN_OPEN_BRACKET);
    do
        push(parser, at(parser, TOKEN_IDENTIFIER)
                         ? parse_identifier(parser)
                         : close_node(parser, open_node(parser), SYNTAX_IDENTIFIER, NO_NAME));
    while (accept(parser, TOKEN_COMMA));
    expect(parser, TOKEN_CLOSE_BRACKET);
    expect(parser, TOKEN_CLOSE_PAREN);
    const SyntaxNode *body = parse_body(parser, push_statement);
    parser->stack.items[opening.base + 1] = body;
    return close_node(parser, opening, SYNTAX_FOREACH, NO_NAME);
}

// (while | repeat) ( expression ) statement | forever statement
static SyntaxNode *parse_loop(Parser *parser) {
    Opening opening = open_node(parser);
    TokenKind keyword = advance(parser).kind;
    push(parser, keyword == TOKEN_FOREVER ? NULL : parse_parenthesized(parser));
    push(parser, parse_body(parser, push_statement));
    return close_node(parser, opening, keyword == TOKEN_REPEAT ? SYNTAX_REPEAT : SYNTAX_WHILE, NO_NAME);
}

// do statement while ( expression ) ;
static SyntaxNode *parse_do_while(Parser *parser) {
    Opening opening = open_node(parser);
    advance(parser);
    const SyntaxNode *body = parse_body(parser, push_statement);
    expect(parser, TOKEN_WHILE);
    push(parser, parse_parenthesized(parser));
    push(parser, body);
    expect(parser, TOKEN_SEMICOLON);
    return close_node(parser, opening, SYNTAX_DO_WHILE, NO_NAME);
}

// events: event {(or | ,) event};  event: [edge] expression [iff expression] | ( events )
static void push_events(Parser *parser) {
    descend(parser);
    do {
        Opening opening = open_node(parser);
        if (at(parser, TOKEN_OPEN_PAREN) &&
            (follows(parser, 1, TOKEN_EDGE) || follows(parser, 2, TOKEN_OR))) {
            advance(parser);
            push_events(parser);
            expect(parser, TOKEN_CLOSE_PAREN);
            continue;
        }
        SyntaxEdge edge = at(parser, TOKEN_EDGE) ? advance(parser).tag : EDGE_NONE;
        push(parser, parse_expression(parser));
        push(parser, accept(parser, TOKEN_IFF) ? parse_expression(parser) : NULL);
        push(parser, with(close_node(parser, opening, SYNTAX_EVENT, NO_NAME), edge, 0));
    } while (accept(parser, TOKEN_OR) || accept(parser, TOKEN_COMMA));
    ascend(parser);
}

// @* | @(*) | @name | @( events )
static TimingKind push_event_control(Parser *parser) {
    bool has_parentheses = accept(parser, TOKEN_OPEN_PAREN);
    bool is_any = accept_tagged(parser, TOKEN_OPERATOR, OPERATOR_MULTIPLY);
    if (!is_any && has_parentheses) {
        push_events(parser);
    } else if (!is_any) {
        Opening opening = open_node(parser);
        push(parser, parse_operand(parser));
        push(parser, NULL);
        push(parser, close_node(parser, opening, SYNTAX_EVENT, NO_NAME));
    }
    if (has_parentheses)
        expect(parser, TOKEN_CLOSE_PAREN);
    return is_any ? TIMING_ANY_INPUT : TIMING_EVENTS;
}

// timed: (event_control | # delay | wait ( expression )) statement
static SyntaxNode *parse_timed(Parser *parser) {
    Opening opening = open_node(parser);
    push(parser, NULL);
    TimingKind timing = at(parser, TOKEN_WAIT) ? TIMING_WAIT : TIMING_DELAY;
    if (accept(parser, TOKEN_AT))
        timing = push_event_control(parser);
    else if (accept(parser, TOKEN_WAIT))
        push(parser, parse_parenthesized(parser));
    else
        skip_delay(parser);
    const SyntaxNode *body = parse_body(parser, push_statement);
    parser->stack.items[opening.base] = body;
    return with(close_node(parser, opening, SYNTAX_TIMED, NO_NAME), timing, 0);
}

// The statements that end in `;`, which is left to the caller.
static SyntaxNode *parse_phrase(Parser *parser) {
    Opening opening = open_node(parser);
    switch (parser->token.kind) {
    case TOKEN_RETURN:
        advance(parser);
        push(parser, at(parser, TOKEN_SEMICOLON) ? NULL : parse_expression(parser));
        return close_node(parser, opening, SYNTAX_RETURN, NO_NAME);
    case TOKEN_BREAK:
    case TOKEN_CONTINUE:
        return close_node(parser, opening,
                          advance(parser).kind == TOKEN_BREAK ? SYNTAX_BREAK : SYNTAX_CONTINUE, NO_NAME);
    case TOKEN_DISABLE:
        advance(parser);
        return close_node(parser, opening, SYNTAX_DISABLE, parse_operand(parser)->name);
    case TOKEN_RELEASE:
        advance(parser);
        push(parser, parse_operand(parser));
        return close_node(parser, opening, SYNTAX_RELEASE, NO_NAME);
    case TOKEN_ASSIGN:
    case TOKEN_FORCE: {
        advance(parser);
        SyntaxNode *assignment = with(parse_assignment(parser, parse_operand(parser)), 0, SYNTAX_FORCE);
        assignment->span.begin = opening.begin;
        return assignment;
    }
    default:
        return parse_simple_statement(parser);
    }
}

static SyntaxNode *parse_statement(Parser *parser) {
    switch (parser->token.kind) {
    case TOKEN_BEGIN:
        return parse_block(parser, push_statement);
    case TOKEN_UNIQUE:
        return follows(parser, 1, TOKEN_CASE) ? parse_case(parser, push_statement)
                                              : parse_if(parser, push_statement);
    case TOKEN_IF:
        return parse_if(parser, push_statement);
    case TOKEN_CASE:
        return parse_case(parser, push_statement);
    case TOKEN_FOR:
        return parse_for(parser, push_statement);
    case TOKEN_FOREACH:
        return parse_foreach(parser);
    case TOKEN_WHILE:
    case TOKEN_REPEAT:
    case TOKEN_FOREVER:
        return parse_loop(parser);
    case TOKEN_DO:
        return parse_do_while(parser);
    case TOKEN_AT:
    case TOKEN_HASH:
    case TOKEN_WAIT:
        return parse_timed(parser);
    case TOKEN_LET:
        return parse_let(parser);
    default:
        break;
    }
    if (follows(parser, 1, TOKEN_NUMBER) && is_word(parser, &parser->token, "randcase")) {
        Opening opening = open_node(parser);
        advance(parser);
        return skip_case(parser, opening, "randcase");
    }
    SyntaxNode *statement = parse_phrase(parser);
    expect(parser, TOKEN_SEMICOLON);
    statement->span.end = parser->previous_end;
    return statement;
}

void push_statement(Parser *parser) {
    descend(parser);
    bool has_label = at(parser, TOKEN_IDENTIFIER) && follows(parser, 1, TOKEN_COLON);
    if (has_label && !follows(parser, 2, TOKEN_BEGIN)) {
        advance(parser);
        advance(parser);
        has_label = false;
    }
    if (has_label)
        push(parser, parse_block(parser, push_statement));
    else if (starts_skipped(parser))
        push(parser, parse_skipped(parser));
    else if (at(parser, TOKEN_IMPORT))
        push_imports(parser);
    else if (starts_declaration(parser))
        push_declaration(parser);
    else if (!accept(parser, TOKEN_SEMICOLON))
        push(parser, parse_statement(parser));
    ascend(parser);
}
