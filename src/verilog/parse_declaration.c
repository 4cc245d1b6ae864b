// Declarations of data, ports, parameters, types and subroutines.
#include "verilog/parser.h"

// All that comes before a declaration's type.
typedef struct {
    Opening opening;
    DeclarationKind kind;
    unsigned flags;
} Heading;

static bool starts_heading(const Parser *parser) {
    return at(parser, TOKEN_DIRECTION) || at(parser, TOKEN_DECLARATION) || at(parser, TOKEN_QUALIFIER);
}

bool starts_declaration(Parser *parser) {
    return starts_heading(parser) || (starts_type_keyword(parser) && !follows(parser, 1, TOKEN_APOSTROPHE)) ||
           peek_past_named_type(parser);
}

// heading: {direction | const | automatic | static} [kind] [strength] [vectored]
static Heading parse_heading(Parser *parser) {
    Heading heading = {open_node(parser), DECLARE_PLAIN, 0};
    while (starts_heading(parser)) {
        Token word = advance(parser);
        if (word.kind == TOKEN_DECLARATION)
            heading.kind = word.tag;
        else
            heading.flags |= word.tag;
    }
    skip_strength(parser);
    accept(parser, TOKEN_VECTORED);
    return heading;
}

static SyntaxNode *close_declaration(Parser *parser, Heading heading) {
    SyntaxNode *node =
        with(close_node(parser, heading.opening, SYNTAX_DECLARATION, NO_NAME), heading.kind, heading.flags);
    const SyntaxNode *type = node->children[0];
    if (heading.kind == DECLARE_TYPEDEF || (type->kind == SYNTAX_TYPE && type->tag == TYPE_TYPE))
        for (uint32_t i = 1; i < node->count; i++)
            map_put(&parser->type_names, node->children[i]->name, true);
    return node;
}

// declarator: name dimensions [= value]
SyntaxNode *parse_declarator(Parser *parser) {
    Opening opening = open_node(parser);
    Name name = expect_name(parser);
    push(parser, parse_dimensions(parser));
    push(parser, accept_tagged(parser, TOKEN_ASSIGN_OPERATOR, OPERATOR_NONE) ? parse_typical(parser) : NULL);
    return close_node(parser, opening, SYNTAX_DECLARATOR, name);
}

// typedef [enum | struct | union | [interface] class] name ;
static bool starts_forward_typedef(Parser *parser) {
    if (!at_tagged(parser, TOKEN_DECLARATION, DECLARE_TYPEDEF))
        return false;
    TokenKind kind = peek(parser, 1)->kind;
    bool has_keyword = kind == TOKEN_ENUM || kind == TOKEN_STRUCT;
    return kind == TOKEN_REGION || kind == TOKEN_MODULE || follows(parser, 2 + has_keyword, TOKEN_SEMICOLON);
}

// declaration: heading [type] [delay] declarator, ... ;
void push_declaration(Parser *parser) {
    if (starts_forward_typedef(parser)) {
        skip_phrase(parser);
        return;
    }
    Heading heading = parse_heading(parser);
    skip_delay(parser);
    push(parser, parse_type_if_any(parser));
    skip_delay(parser);
    do
        push(parser, parse_declarator(parser));
    while (accept(parser, TOKEN_COMMA));
    expect(parser, TOKEN_SEMICOLON);
    push(parser, close_declaration(parser, heading));
}

// Pushes type and declarators from a list in which a bare name continues the declaration before it.
// True if another declaration follows.
static bool push_listed_declaration(Parser *parser, Heading heading) {
    push(parser, parse_type_if_any(parser));
    bool has_more = false;
    Location end = NO_LOCATION;
    do {
        push(parser, parse_declarator(parser));
        end = parser->previous_end;
        has_more = accept(parser, TOKEN_COMMA) && !at(parser, TOKEN_CLOSE_PAREN);
    } while (has_more && at(parser, TOKEN_IDENTIFIER) && !peek_past_named_type(parser));
    SyntaxNode *declaration = close_declaration(parser, heading);
    declaration->span.end = end;
    push(parser, declaration);
    return has_more;
}

void push_loop_declarations(Parser *parser) {
    while (push_listed_declaration(parser, parse_heading(parser)))
        continue;
}

// A name that no typedef has declared is taken for an interface's.
static bool starts_interface_port(Parser *parser) {
    return at(parser, TOKEN_MODULE) || (peek_past_named_type(parser) && !follows(parser, 1, TOKEN_SCOPE) &&
                                        map_get(&parser->type_names, parser->token.name) == MAP_ABSENT);
}

void push_port_declarations(Parser *parser, unsigned first_direction) {
    const unsigned directions = SYNTAX_INPUT | SYNTAX_OUTPUT | SYNTAX_REF;
    bool is_subroutine = first_direction == SYNTAX_INPUT;
    unsigned direction = first_direction;
    for (bool has_more = true; has_more;) {
        bool is_interface = !is_subroutine && starts_interface_port(parser);
        Heading heading = parse_heading(parser);
        if (heading.flags & directions)
            direction = heading.flags & directions;
        if (!is_interface)
            heading.flags |= direction;
        has_more = push_listed_declaration(parser, heading);
    }
}

void push_parameter_ports(Parser *parser) {
    DeclarationKind kind = DECLARE_PARAMETER;
    for (bool has_more = true; has_more;) {
        Heading heading = parse_heading(parser);
        if (heading.kind == DECLARE_PARAMETER || heading.kind == DECLARE_LOCALPARAM)
            kind = heading.kind;
        heading.kind = kind;
        has_more = push_listed_declaration(parser, heading);
    }
}

// import: (import | export) package :: (name | *), ... ;
void push_imports(Parser *parser) {
    Opening opening = open_node(parser);
    unsigned flags = advance(parser).tag;
    for (bool is_first = true;; is_first = false, opening = open_node(parser)) {
        bool is_any = flags && accept_tagged(parser, TOKEN_OPERATOR, OPERATOR_MULTIPLY);
        Name package = is_any ? NO_NAME : expect_name(parser);
        expect(parser, TOKEN_SCOPE);
        push(parser,
             accept_tagged(parser, TOKEN_OPERATOR, OPERATOR_MULTIPLY) ? NULL : parse_identifier(parser));
        if (!push_list_member(parser, with(close_node(parser, opening, SYNTAX_IMPORT, package), 0, flags),
                              is_first))
            return;
    }
}

static void push_subroutine_ports(Parser *parser) {
    if (!accept(parser, TOKEN_OPEN_PAREN))
        return;
    if (!at(parser, TOKEN_CLOSE_PAREN))
        push_port_declarations(parser, SYNTAX_INPUT);
    expect(parser, TOKEN_CLOSE_PAREN);
}

static bool declares_argument(const SyntaxNode *node) {
    return node->kind == SYNTAX_DECLARATION && node->flags & (SYNTAX_INPUT | SYNTAX_OUTPUT | SYNTAX_REF);
}

// The arguments and statements on the stack from `first` on become the two lists of a function.
static void push_subroutine_lists(Parser *parser, Opening first) {
    size_t count = parser->stack.count - first.base;
    const SyntaxNode **members = (const SyntaxNode **)memory_copy(
        (const void *)(parser->stack.items + first.base), count, sizeof(SyntaxNode *));
    parser->stack.count = first.base;
    for (int wants_arguments = 1; wants_arguments >= 0; wants_arguments--) {
        Opening list = {first.begin, parser->stack.count};
        for (size_t i = 0; i < count; i++)
            if (declares_argument(members[i]) == wants_arguments)
                push(parser, members[i]);
        push(parser,
             wants_arguments ? close_list(parser, list) : close_node(parser, list, SYNTAX_LIST, NO_NAME));
    }
    free((void *)members);
}

// function: (function [lifetime] [type] | task [lifetime]) name [( ports )] ; statement... end
SyntaxNode *parse_function(Parser *parser) {
    Opening opening = open_node(parser);
    unsigned is_task = advance(parser).tag;
    unsigned flags = at(parser, TOKEN_QUALIFIER) ? advance(parser).tag : 0;
    push(parser, is_task ? NULL : parse_type_if_any(parser));
    Name name = expect_name(parser);
    if (at(parser, TOKEN_SCOPE) ||
        at(parser, TOKEN_DOT)) { // a method, defined outside its class or interface
        bool is_of_class = at(parser, TOKEN_SCOPE);
        while (!at(parser, TOKEN_END) && !at(parser, TOKEN_END_FUNCTION) && !at(parser, TOKEN_END_MODULE))
            advance(parser);
        expect_tagged(parser, TOKEN_END_FUNCTION, is_task);
        skip_end_label(parser);
        return close_unread(parser, opening, is_of_class ? SYNTAX_SKIPPED : SYNTAX_UNSUPPORTED, "method");
    }
    Opening members = open_node(parser);
    push_subroutine_ports(parser);
    expect(parser, TOKEN_SEMICOLON);
    push_members(parser, push_statement);
    push_subroutine_lists(parser, members);
    expect_tagged(parser, TOKEN_END_FUNCTION, is_task);
    skip_end_label(parser);
    return with(close_node(parser, opening, SYNTAX_FUNCTION, name), 0, flags);
}

// let: let name [( ports )] = expression ;
SyntaxNode *parse_let(Parser *parser) {
    Opening opening = open_node(parser);
    advance(parser);
    push(parser, parse_type_if_any(parser));
    Name name = expect_name(parser);
    Opening members = open_node(parser);
    push_subroutine_ports(parser);
    expect_tagged(parser, TOKEN_ASSIGN_OPERATOR, OPERATOR_NONE);
    Opening result = open_around(parser, parse_expression(parser));
    push(parser, close_node(parser, result, SYNTAX_RETURN, NO_NAME));
    push_subroutine_lists(parser, members);
    expect(parser, TOKEN_SEMICOLON);
    return with(close_node(parser, opening, SYNTAX_FUNCTION, name), 0, SYNTAX_LET | SYNTAX_AUTOMATIC);
}
