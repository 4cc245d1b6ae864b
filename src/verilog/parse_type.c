// Data types and dimensions.
#include "verilog/parser.h"

bool starts_type_keyword(const Parser *parser) {
    return at(parser, TOKEN_TYPE) || at(parser, TOKEN_SIGNING) || at(parser, TOKEN_STRUCT) ||
           at(parser, TOKEN_ENUM) || at(parser, TOKEN_VIRTUAL);
}

size_t peek_past_named_type(Parser *parser) {
    if (!at(parser, TOKEN_IDENTIFIER) && !(at(parser, TOKEN_SYSTEM_NAME) && follows(parser, 1, TOKEN_SCOPE)))
        return 0;
    size_t distance = 1;
    for (;;) {
        TokenKind kind = peek(parser, distance)->kind;
        if ((kind == TOKEN_SCOPE || kind == TOKEN_DOT) && follows(parser, distance + 1, TOKEN_IDENTIFIER))
            distance += 2;
        else if (kind == TOKEN_HASH && follows(parser, distance + 1, TOKEN_OPEN_PAREN))
            distance = peek_past_brackets(parser, distance + 1, TOKEN_OPEN_PAREN);
        else
            break;
    }
    distance = peek_past_brackets(parser, distance, TOKEN_OPEN_BRACKET);
    return follows(parser, distance, TOKEN_IDENTIFIER) ? distance : 0;
}

// [], [*], [$], [$:n] or [type]
static bool starts_unsized_dimension(Parser *parser) {
    Token first = *peek(parser, 1);
    if (first.kind == TOKEN_SYSTEM_NAME)
        return names_length(&parser->workspace->names, first.name) == 1;
    return first.kind == TOKEN_CLOSE_BRACKET ||
           (first.kind == TOKEN_OPERATOR && first.tag == OPERATOR_MULTIPLY) ||
           (first.kind == TOKEN_TYPE && !follows(parser, 2, TOKEN_APOSTROPHE));
}

// dimension: [ expression [: expression] ]
static SyntaxNode *parse_dimension(Parser *parser) {
    Opening opening = open_node(parser);
    if (starts_unsized_dimension(parser)) {
        skip_brackets(parser);
        return close_node(parser, opening, SYNTAX_UNSIZED, NO_NAME);
    }
    advance(parser);
    SyntaxNode *left = parse_expression(parser);
    if (accept(parser, TOKEN_CLOSE_BRACKET))
        return left;
    push(parser, left);
    expect(parser, TOKEN_COLON);
    push(parser, parse_expression(parser));
    expect(parser, TOKEN_CLOSE_BRACKET);
    return close_node(parser, opening, SYNTAX_RANGE, NO_NAME);
}

const SyntaxNode *parse_dimensions(Parser *parser) {
    Opening opening = open_node(parser);
    while (at(parser, TOKEN_OPEN_BRACKET))
        push(parser, parse_dimension(parser));
    return close_list(parser, opening);
}

// Packed dimensions are a type's first child, but come last in the text.
static Opening open_type(Parser *parser) {
    Opening opening = open_node(parser);
    push(parser, NULL);
    return opening;
}

static SyntaxNode *close_type(Parser *parser, Opening opening, SyntaxKind kind) {
    const SyntaxNode *dimensions = parse_dimensions(parser);
    parser->stack.items[opening.base] = dimensions;
    return close_node(parser, opening, kind, NO_NAME);
}

static unsigned parse_signing(Parser *parser) {
    return at(parser, TOKEN_SIGNING) ? advance(parser).tag : 0;
}

// built_in: [keyword] [signed | unsigned] dimensions
static SyntaxNode *parse_built_in_type(Parser *parser) {
    Opening opening = open_type(parser);
    TypeKeyword keyword = at(parser, TOKEN_TYPE) ? advance(parser).tag : TYPE_IMPLICIT;
    unsigned signing = parse_signing(parser);
    if (!keyword && at(parser, TOKEN_TYPE)) // `signed reg`, as some write it
        keyword = advance(parser).tag;
    return with(close_type(parser, opening, SYNTAX_TYPE), keyword, signing);
}

// enum: enum [type] { name [range] [= value], ... } dimensions
static SyntaxNode *parse_enum(Parser *parser) {
    Opening opening = open_type(parser);
    advance(parser);
    push(parser, at(parser, TOKEN_OPEN_BRACE) ? NULL : parse_type(parser));
    expect(parser, TOKEN_OPEN_BRACE);
    do
        push(parser, parse_declarator(parser));
    while (accept(parser, TOKEN_COMMA));
    expect(parser, TOKEN_CLOSE_BRACE);
    return close_type(parser, opening, SYNTAX_ENUM);
}

// struct: (struct | union [tagged]) [packed [signing]] { declaration... } dimensions
static SyntaxNode *parse_struct(Parser *parser) {
    Opening opening = open_type(parser);
    unsigned flags = advance(parser).tag;
    bool is_tagged = accept(parser, TOKEN_TAGGED);
    if (accept(parser, TOKEN_PACKED))
        flags |= SYNTAX_PACKED | (parse_signing(parser) & SYNTAX_SIGNED);
    expect(parser, TOKEN_OPEN_BRACE);
    do {
        if (at(parser, TOKEN_DECLARATION) || at(parser, TOKEN_DIRECTION))
            fail_expecting(parser, "a member's type");
        push_declaration(parser);
    } while (!at(parser, TOKEN_CLOSE_BRACE) && !at(parser, TOKEN_END));
    expect(parser, TOKEN_CLOSE_BRACE);
    SyntaxNode *type = with(close_type(parser, opening, SYNTAX_STRUCT), 0, flags);
    return is_tagged ? close_unread(parser, opening, SYNTAX_UNSUPPORTED, "tagged union") : type;
}

// named: [virtual [interface]] name {(:: | .) name | #( ... )} dimensions
static SyntaxNode *parse_named_type(Parser *parser) {
    Opening opening = open_type(parser);
    bool is_handle = accept(parser, TOKEN_VIRTUAL);
    accept_tagged(parser, TOKEN_MODULE, MODULE_INTERFACE);
    const SyntaxNode *name =
        at(parser, TOKEN_SYSTEM_NAME) ? take_leaf(parser, SYNTAX_IDENTIFIER) : parse_identifier(parser);
    for (;;) {
        if (accept(parser, TOKEN_HASH)) {
            skip_brackets(parser);
            is_handle = true;
        } else if (at(parser, TOKEN_SCOPE) || at(parser, TOKEN_DOT)) {
            name = parse_member(parser, name);
        } else {
            break;
        }
    }
    if (is_handle)
        return with(close_type(parser, opening, SYNTAX_TYPE), TYPE_HANDLE, 0);
    push(parser, name);
    return close_type(parser, opening, SYNTAX_NAMED_TYPE);
}

// type ( expression | type )
static SyntaxNode *parse_type_reference(Parser *parser) {
    Opening opening = open_type(parser);
    advance(parser);
    push(parser, parse_parenthesized(parser));
    return close_type(parser, opening, SYNTAX_TYPE_OF);
}

// interface [. modport]
static SyntaxNode *parse_any_interface(Parser *parser) {
    Opening opening = open_type(parser);
    advance(parser);
    if (accept(parser, TOKEN_DOT))
        expect_name(parser);
    return with(close_type(parser, opening, SYNTAX_TYPE), TYPE_INTERFACE, 0);
}

SyntaxNode *parse_type(Parser *parser) {
    descend(parser);
    SyntaxNode *type = NULL;
    if (at(parser, TOKEN_ENUM))
        type = parse_enum(parser);
    else if (at(parser, TOKEN_STRUCT))
        type = parse_struct(parser);
    else if (at(parser, TOKEN_IDENTIFIER) || at(parser, TOKEN_SYSTEM_NAME) || at(parser, TOKEN_VIRTUAL))
        type = parse_named_type(parser);
    else if (at_tagged(parser, TOKEN_MODULE, MODULE_INTERFACE))
        type = parse_any_interface(parser);
    else if (at_tagged(parser, TOKEN_TYPE, TYPE_TYPE) && follows(parser, 1, TOKEN_OPEN_PAREN))
        type = parse_type_reference(parser);
    else
        type = parse_built_in_type(parser);
    ascend(parser);
    return type;
}

SyntaxNode *parse_type_if_any(Parser *parser) {
    bool is_declared_name = at(parser, TOKEN_IDENTIFIER) && !peek_past_named_type(parser);
    return is_declared_name ? parse_built_in_type(parser) : parse_type(parser);
}
