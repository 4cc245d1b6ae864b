// Passing over what makes no hardware: verification code, timing, delays and strengths.
//
// Skipping must not become a place to hide logic. It ends exactly where the construct does and never runs
// past the end of a module, and an assertion whose action assigns to something is reported, not skipped.
#include "verilog/parser.h"

static bool opens_bracket(const Parser *parser) {
    return at(parser, TOKEN_OPEN_PAREN) || at(parser, TOKEN_OPEN_BRACKET) || at(parser, TOKEN_OPEN_BRACE);
}

static bool closes_bracket(const Parser *parser) {
    return at(parser, TOKEN_CLOSE_PAREN) || at(parser, TOKEN_CLOSE_BRACKET) || at(parser, TOKEN_CLOSE_BRACE);
}

static bool must_stop(const Parser *parser) {
    return at(parser, TOKEN_END) || at(parser, TOKEN_END_MODULE);
}

// One token, with all that it encloses if it is a bracket.
void skip_brackets(Parser *parser) {
    size_t depth = 0;
    do {
        if (must_stop(parser)) {
            fail_expecting(parser, "a closing bracket");
            return;
        }
        depth += opens_bracket(parser);
        depth -= depth && closes_bracket(parser);
        advance(parser);
    } while (depth);
}

void skip_phrase(Parser *parser) {
    while (!must_stop(parser) && !at(parser, TOKEN_SEMICOLON))
        skip_brackets(parser);
    expect(parser, TOKEN_SEMICOLON);
}

void skip_strength(Parser *parser) {
    if (!at(parser, TOKEN_OPEN_PAREN))
        return;
    const Token *first = peek(parser, 1);
    if (first->kind == TOKEN_STRENGTH || first->kind == TOKEN_DECLARATION) // supply0 is both
        skip_brackets(parser);
}

// delay: # (number | name {(:: | .) name} | ( ... )) | ## cycles
void skip_delay(Parser *parser) {
    if (!accept(parser, TOKEN_HASH))
        return;
    accept(parser, TOKEN_HASH);
    if (!at(parser, TOKEN_NUMBER) && !at(parser, TOKEN_REAL) && !at(parser, TOKEN_IDENTIFIER) &&
        !at(parser, TOKEN_OPEN_PAREN))
        fail_expecting(parser, "a delay");
    skip_brackets(parser);
    while (accept(parser, TOKEN_SCOPE) || accept(parser, TOKEN_DOT))
        expect_name(parser);
}

// Words that may stand before a region's keyword: `virtual class`, `default clocking`...
static bool starts_qualified_region(Parser *parser) {
    return (at(parser, TOKEN_VIRTUAL) || at(parser, TOKEN_DEFAULT) ||
            at_tagged(parser, TOKEN_MODULE, MODULE_INTERFACE) || is_word(parser, &parser->token, "global")) &&
           follows(parser, 1, TOKEN_REGION);
}

static bool starts_ignored_phrase(Parser *parser) {
    switch (parser->token.kind) {
    case TOKEN_IGNORED:
        return true;
    case TOKEN_DEFAULT:
        return follows(parser, 1, TOKEN_DISABLE);
    case TOKEN_IMPORT: // of a C function
        return follows(parser, 1, TOKEN_STRING);
    case TOKEN_WAIT:
    case TOKEN_DISABLE:
        return follows(parser, 1, TOKEN_BEGIN);
    case TOKEN_OPERATOR: // triggering an event
        return parser->token.tag == OPERATOR_IMPLIES;
    default:
        return false;
    }
}

bool starts_skipped(Parser *parser) {
    return at(parser, TOKEN_REGION) || at(parser, TOKEN_ASSERTION) || at(parser, TOKEN_FINAL) ||
           starts_ignored_phrase(parser) || starts_qualified_region(parser);
}

// Only classes nest, and `typedef class c;` opens none.
static void skip_region(Parser *parser) {
    Region region = advance(parser).tag;
    if (region == REGION_CLOCKING && follows(parser, 1, TOKEN_SEMICOLON)) {
        skip_phrase(parser);
        return;
    }
    size_t depth = 1;
    for (bool is_forward = false; !must_stop(parser); advance(parser)) {
        is_forward = at_tagged(parser, TOKEN_DECLARATION, DECLARE_TYPEDEF) ||
                     (is_forward && !at(parser, TOKEN_SEMICOLON));
        depth += region == REGION_CLASS && at_tagged(parser, TOKEN_REGION, region) && !is_forward;
        if (at_tagged(parser, TOKEN_END_REGION, region) && !--depth)
            break;
    }
    expect_tagged(parser, TOKEN_END_REGION, region);
    skip_end_label(parser);
}

// $setuphold and $recrem name two signals first. As their eighth and ninth arguments they may name nets that
// follow those signals, and which a cell model's logic then reads.
static void push_delayed_nets(Parser *parser, Map *driven) {
    enum { FIRST_DELAYED = 7, SIGNALS = 2 };
    const SyntaxNode *signals[SIGNALS] = {0};
    advance(parser);
    expect(parser, TOKEN_OPEN_PAREN);
    size_t place = 0;
    do {
        if (accept(parser, TOKEN_EDGE) && at(parser, TOKEN_OPEN_BRACKET))
            skip_brackets(parser);
        size_t signal = place < SIGNALS ? place : place - FIRST_DELAYED;
        const SyntaxNode *net =
            signal < SIGNALS && at(parser, TOKEN_IDENTIFIER) ? parse_operand(parser) : NULL;
        if (place++ < SIGNALS) {
            signals[signal] = net;
        } else if (net && signals[signal] &&
                   (!net->name || map_intern(driven, net->name, net->id) == net->id)) {
            Opening opening = open_around(parser, net);
            push(parser, signals[signal]);
            push(parser,
                 with(close_node(parser, opening, SYNTAX_CONTINUOUS_ASSIGN, NO_NAME), 0, SYNTAX_IN_LIST));
        }
        while (!must_stop(parser) && !at(parser, TOKEN_COMMA) && !at(parser, TOKEN_CLOSE_PAREN))
            skip_brackets(parser);
    } while (accept(parser, TOKEN_COMMA));
}

void push_specify(Parser *parser) {
    Map driven = {0};
    while (!must_stop(parser) && !at(parser, TOKEN_END_REGION)) {
        const char *name =
            at(parser, TOKEN_SYSTEM_NAME) ? names_text(&parser->workspace->names, parser->token.name) : "";
        if (strcmp(name, "$setuphold") == 0 || strcmp(name, "$recrem") == 0)
            push_delayed_nets(parser, &driven);
        else
            advance(parser);
    }
    expect_tagged(parser, TOKEN_END_REGION, REGION_SPECIFY);
    map_free(&driven);
}

static bool assigns(const SyntaxNode *node) {
    for (uint32_t i = 0; i < syntax_count(node); i++)
        if (assigns(node->children[i]))
            return true;
    return node && node->kind == SYNTAX_ASSIGN && node->flags & SYNTAX_NONBLOCKING;
}

// assertion: assert [property | sequence | final | #0] ( ... ) [statement] [else statement]
static bool skip_assertion(Parser *parser) {
    advance(parser);
    if (!accept(parser, TOKEN_REGION) && !accept(parser, TOKEN_FINAL))
        skip_delay(parser);
    if (!at(parser, TOKEN_OPEN_PAREN))
        fail_expecting_token(parser, TOKEN_OPEN_PAREN, 0);
    skip_brackets(parser);
    // After a bare `;` an `else` belongs to an enclosing `if`.
    if (accept(parser, TOKEN_SEMICOLON))
        return false;
    bool has_effect = !at(parser, TOKEN_ELSE) && assigns(parse_body(parser, push_statement));
    return (accept(parser, TOKEN_ELSE) && assigns(parse_body(parser, push_statement))) || has_effect;
}

SyntaxNode *parse_skipped(Parser *parser) {
    Opening opening = open_node(parser);
    if (starts_qualified_region(parser))
        advance(parser);
    const char *keyword = names_text(&parser->workspace->names, parser->token.name);
    if (at(parser, TOKEN_REGION))
        skip_region(parser);
    else if (accept(parser, TOKEN_FINAL))
        parse_body(parser, push_statement);
    else if (!at(parser, TOKEN_ASSERTION))
        skip_phrase(parser);
    else if (skip_assertion(parser))
        return close_unread(parser, opening, SYNTAX_UNSUPPORTED, "assignment in an assertion");
    return close_unread(parser, opening, SYNTAX_SKIPPED, keyword);
}
