// Modules, interfaces, packages and primitives.
#include "verilog/parser.h"

// port: [expression] | .name ( [expression] )
static SyntaxNode *parse_port(Parser *parser) {
    Opening opening = open_node(parser);
    bool has_outer_name = accept(parser, TOKEN_DOT);
    Name name = has_outer_name ? expect_name(parser) : NO_NAME;
    if (has_outer_name)
        expect(parser, TOKEN_OPEN_PAREN);
    bool is_empty = at(parser, TOKEN_COMMA) || at(parser, TOKEN_CLOSE_PAREN);
    const SyntaxNode *inside = is_empty ? NULL : parse_operand(parser);
    push(parser, inside);
    if (has_outer_name)
        expect(parser, TOKEN_CLOSE_PAREN);
    else if (inside && inside->kind == SYNTAX_IDENTIFIER)
        name = inside->name;
    return close_node(parser, opening, SYNTAX_PORT, name);
}

static const SyntaxNode *parse_ports(Parser *parser) {
    Opening opening = open_node(parser);
    if (!accept(parser, TOKEN_OPEN_PAREN))
        return NULL;
    if (starts_declaration(parser) || at(parser, TOKEN_MODULE) || at(parser, TOKEN_OPEN_BRACKET))
        push_port_declarations(parser, SYNTAX_INPUT | SYNTAX_OUTPUT);
    else
        for (bool has_more = true; has_more && !at(parser, TOKEN_CLOSE_PAREN);
             has_more = accept(parser, TOKEN_COMMA))
            push(parser, parse_port(parser));
    expect(parser, TOKEN_CLOSE_PAREN);
    return close_list(parser, opening);
}

static const SyntaxNode *parse_parameter_ports(Parser *parser) {
    Opening opening = open_node(parser);
    if (!accept(parser, TOKEN_HASH))
        return NULL;
    expect(parser, TOKEN_OPEN_PAREN);
    if (!at(parser, TOKEN_CLOSE_PAREN))
        push_parameter_ports(parser);
    expect(parser, TOKEN_CLOSE_PAREN);
    return close_list(parser, opening);
}

// module: keyword [lifetime] name import... [#( parameters )] [( ports )] ; item... end_keyword
SyntaxNode *parse_module(Parser *parser) {
    Opening opening = open_node(parser);
    Token keyword = advance(parser);
    unsigned flags = keyword.module_flags | parser->module_flags;
    flags |= at(parser, TOKEN_QUALIFIER) ? advance(parser).tag & SYNTAX_AUTOMATIC : 0;
    Name name = expect_name(parser);
    Opening imports = open_node(parser);
    while (at(parser, TOKEN_IMPORT))
        push_imports(parser);
    push(parser, close_list(parser, imports));
    push(parser, parse_parameter_ports(parser));
    push(parser, parse_ports(parser));
    expect(parser, TOKEN_SEMICOLON);
    recover(parser, opening.begin);

    Opening items = open_node(parser);
    FlatBody flat = {0};
    bool is_flat = push_module_items(parser, &flat);
    push(parser, close_node(parser, items, SYNTAX_LIST, NO_NAME));
    expect_tagged(parser, TOKEN_END_MODULE, keyword.tag);
    skip_end_label(parser);
    SyntaxNode *module = with(close_node(parser, opening, SYNTAX_MODULE, name), keyword.tag,
                              flags | (is_flat ? SYNTAX_FLAT : 0));
    flat.module = module;
    if (is_flat)
        array_push(&parser->syntax->flat_bodies, flat);
    else
        flat_body_free(&flat);
    return module;
}
