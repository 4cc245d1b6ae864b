// The items of a module, an interface, a package or a file.
#include "verilog/parser.h"

#include <ctype.h>

// (assign [strength] [delay] | defparam) target = expression, ... ;
static void push_assignments(Parser *parser, SyntaxKind kind) {
    Opening opening = open_node(parser);
    advance(parser);
    skip_strength(parser);
    skip_delay(parser);
    for (bool is_first = true;; is_first = false, opening = open_node(parser)) {
        push(parser, parse_operand(parser));
        expect_tagged(parser, TOKEN_ASSIGN_OPERATOR, OPERATOR_NONE);
        skip_delay(parser);
        push(parser, kind == SYNTAX_DEFPARAM ? parse_typical(parser) : parse_expression(parser));
        if (!push_list_member(parser, close_node(parser, opening, kind, NO_NAME), is_first))
            return;
    }
}

// parameters: # ( arguments ) | # number
static const SyntaxNode *parse_instance_parameters(Parser *parser) {
    Opening opening = open_node(parser);
    if (!accept(parser, TOKEN_HASH))
        return NULL;
    if (at(parser, TOKEN_OPEN_PAREN)) {
        push_arguments(parser);
        return close_list(parser, opening);
    }
    Opening argument = open_node(parser);
    push(parser, at(parser, TOKEN_IDENTIFIER) ? parse_identifier(parser) : parse_operand(parser));
    push(parser, close_node(parser, argument, SYNTAX_ARGUMENT, NO_NAME));
    return close_list(parser, opening);
}

// instances: type [strength] [parameters | delay] [name dimensions] ( arguments ), ... ;
static void push_instances(Parser *parser) {
    Opening opening = open_node(parser);
    bool is_gate = at(parser, TOKEN_GATE) || at(parser, TOKEN_OR);
    const SyntaxNode *type = is_gate ? take_leaf(parser, SYNTAX_IDENTIFIER) : parse_identifier(parser);
    skip_strength(parser);
    if (is_gate)
        skip_delay(parser);
    const SyntaxNode *parameters = parse_instance_parameters(parser);
    for (bool is_first = true;; is_first = false, opening = open_node(parser)) {
        push(parser, type);
        push(parser, parameters);
        Name name = at(parser, TOKEN_OPEN_PAREN) ? NO_NAME : expect_name(parser);
        push(parser, parse_dimensions(parser));
        push_arguments(parser);
        SyntaxNode *instance = close_node(parser, opening, SYNTAX_INSTANCE, name);
        if (!push_list_member(parser, with(instance, 0, is_gate ? SYNTAX_GATE : 0), is_first))
            return;
    }
}

// `t x;` declares and `m u(...);` instantiates.
static void push_instances_or_declaration(Parser *parser) {
    size_t name = peek_past_named_type(parser);
    if (name && !follows(parser, peek_past_brackets(parser, name + 1, TOKEN_OPEN_BRACKET), TOKEN_OPEN_PAREN))
        push_declaration(parser);
    else if (name || follows(parser, 1, TOKEN_OPEN_PAREN) || follows(parser, 1, TOKEN_HASH))
        push_instances(parser);
    else if (follows(parser, 1, TOKEN_ASSIGN_OPERATOR))
        fail_at(parser, parser->token.span.begin,
                "an assignment here needs 'assign', or an 'always' block around it");
    else
        fail_expecting(parser, "a declaration, an instance, 'assign' or 'always'");
}

static SyntaxNode *parse_process(Parser *parser) {
    Opening opening = open_node(parser);
    ProcessKind kind = advance(parser).tag;
    push(parser, parse_body(parser, push_statement));
    return with(close_node(parser, opening, SYNTAX_PROCESS, NO_NAME), kind, 0);
}

// alias: alias net = net {= net} ;
static SyntaxNode *parse_alias(Parser *parser) {
    Opening opening = open_node(parser);
    advance(parser);
    do
        push(parser, parse_operand(parser));
    while (accept_tagged(parser, TOKEN_ASSIGN_OPERATOR, OPERATOR_NONE));
    expect(parser, TOKEN_SEMICOLON);
    return close_node(parser, opening, SYNTAX_ALIAS, NO_NAME);
}

// bind: bind target [: instance, ...] instances
static SyntaxNode *parse_bind(Parser *parser) {
    Opening opening = open_node(parser);
    advance(parser);
    push(parser, parse_operand(parser));
    for (bool has_more = accept(parser, TOKEN_COLON); has_more; has_more = accept(parser, TOKEN_COMMA))
        parse_operand(parser);
    push_instances(parser);
    return close_node(parser, opening, SYNTAX_BIND, NO_NAME);
}

// modport_port: [direction] (name | .name ( [expression] )) | (import | export | clocking) ...
// Subroutines and clocking blocks, for which `direction` is 0, leave no node.
static void push_modport_port(Parser *parser, unsigned *direction) {
    Opening opening = open_node(parser);
    if (at(parser, TOKEN_DIRECTION))
        *direction = advance(parser).tag;
    else if (at(parser, TOKEN_IMPORT) || at(parser, TOKEN_REGION))
        *direction = 0;
    if (!*direction) {
        while (!at(parser, TOKEN_COMMA) && !at(parser, TOKEN_CLOSE_PAREN) && !at(parser, TOKEN_END))
            skip_brackets(parser);
        return;
    }
    bool has_expression = accept(parser, TOKEN_DOT);
    Name name = expect_name(parser);
    push(parser, has_expression ? parse_parenthesized(parser) : NULL);
    push(parser, with(close_node(parser, opening, SYNTAX_MODPORT_PORT, name), 0, *direction));
}

// modports: modport name ( modport_port, ... ), ... ;
static void push_modports(Parser *parser) {
    Opening opening = open_node(parser);
    advance(parser);
    for (bool is_first = true;; is_first = false, opening = open_node(parser)) {
        Name name = expect_name(parser);
        expect(parser, TOKEN_OPEN_PAREN);
        unsigned direction = SYNTAX_INPUT | SYNTAX_OUTPUT;
        for (bool has_more = !at(parser, TOKEN_CLOSE_PAREN); has_more; has_more = accept(parser, TOKEN_COMMA))
            push_modport_port(parser, &direction);
        expect(parser, TOKEN_CLOSE_PAREN);
        if (!push_list_member(parser, close_node(parser, opening, SYNTAX_MODPORT, name), is_first))
            return;
    }
}

// The symbols of a row are not tokens of the language, so their text is put together again.
static SyntaxNode *parse_table_row(Parser *parser) {
    Opening opening = open_node(parser);
    Names *names = &parser->workspace->names;
    Text row = {0};
    while (!at(parser, TOKEN_SEMICOLON) && !at(parser, TOKEN_END) && parser->token.kind < TOKEN_MODULE) {
        Span span = advance(parser).span;
        const Source *source = sources_find(&parser->workspace->sources, span.begin);
        for (uint32_t i = span.begin - source->start; i < MIN_OF(span.end - source->start, source->length);
             i++)
            array_push(&row, (char)tolower((uint8_t)source->text[i]));
    }
    expect(parser, TOKEN_SEMICOLON);
    Name text = names_intern(names, row.items, row.count);
    array_free(&row);
    return close_node(parser, opening, SYNTAX_TABLE_ROW, text);
}

static SyntaxNode *parse_table(Parser *parser) {
    Opening opening = open_node(parser);
    advance(parser);
    while (!at(parser, TOKEN_END_TABLE) && !at(parser, TOKEN_END))
        push(parser, parse_table_row(parser));
    expect(parser, TOKEN_END_TABLE);
    return close_node(parser, opening, SYNTAX_TABLE, NO_NAME);
}

// nettype type name; is read as a typedef. A function that resolves its drivers is not read.
static SyntaxNode *parse_nettype(Parser *parser) {
    Opening opening = open_node(parser);
    advance(parser);
    push(parser, parse_type(parser));
    push(parser, parse_declarator(parser));
    if (accept(parser, TOKEN_SEMICOLON))
        return with(close_node(parser, opening, SYNTAX_DECLARATION, NO_NAME), DECLARE_TYPEDEF, 0);
    skip_phrase(parser);
    return close_unread(parser, opening, SYNTAX_UNSUPPORTED, "nettype");
}

// $error(...); and its kin
static SyntaxNode *parse_elaboration_task(Parser *parser) {
    SyntaxNode *call = parse_operand(parser);
    if (call->kind != SYNTAX_SYSTEM_CALL)
        fail_at(parser, call->span.begin, "expected a system task");
    expect(parser, TOKEN_SEMICOLON);
    call->span.end = parser->previous_end;
    return call;
}

// The items that make exactly one node; NULL if none starts here.
static SyntaxNode *parse_single_item(Parser *parser) {
    switch (parser->token.kind) {
    case TOKEN_PROCESS:
        return parse_process(parser);
    case TOKEN_IF:
        return parse_if(parser, push_item);
    case TOKEN_CASE:
        return parse_case(parser, push_item);
    case TOKEN_FOR:
        return parse_for(parser, push_item);
    case TOKEN_BEGIN:
        return parse_block(parser, push_item);
    case TOKEN_IDENTIFIER:
        return follows(parser, 1, TOKEN_COLON) ? parse_block(parser, push_item) : NULL;
    case TOKEN_FUNCTION:
        return parse_function(parser);
    case TOKEN_LET:
        return parse_let(parser);
    case TOKEN_ALIAS:
        return parse_alias(parser);
    case TOKEN_BIND:
        return parse_bind(parser);
    case TOKEN_TABLE:
        return parse_table(parser);
    case TOKEN_NETTYPE:
        return parse_nettype(parser);
    case TOKEN_SYSTEM_NAME:
        return follows(parser, 1, TOKEN_SCOPE) ? NULL : parse_elaboration_task(parser);
    default:
        return NULL;
    }
}

static void push_other_items(Parser *parser) {
    switch (parser->token.kind) {
    case TOKEN_ASSIGN:
        push_assignments(parser, SYNTAX_CONTINUOUS_ASSIGN);
        break;
    case TOKEN_DEFPARAM:
        push_assignments(parser, SYNTAX_DEFPARAM);
        break;
    case TOKEN_GATE:
    case TOKEN_OR:
        push_instances(parser);
        break;
    case TOKEN_IMPORT:
        push_imports(parser);
        break;
    case TOKEN_REGION:
        push_specify(parser);
        break;
    case TOKEN_MODPORT:
        push_modports(parser);
        break;
    case TOKEN_MODULE: // one that stands inside another is read as if it stood outside
        array_push(&parser->syntax->items, parse_module(parser));
        break;
    case TOKEN_GENERATE:
        advance(parser);
        push_members(parser, push_item);
        expect(parser, TOKEN_END_GENERATE);
        break;
    case TOKEN_SEMICOLON:
        advance(parser);
        break;
    default:
        if (!at(parser, TOKEN_IDENTIFIER) && starts_declaration(parser))
            push_declaration(parser);
        else if (at(parser, TOKEN_IDENTIFIER))
            push_instances_or_declaration(parser);
        else
            fail_expecting(parser, "a declaration, an instance, 'assign' or 'always'");
    }
}

void push_item(Parser *parser) {
    descend(parser);
    if (at(parser, TOKEN_IDENTIFIER) && follows(parser, 1, TOKEN_COLON) && !follows(parser, 2, TOKEN_BEGIN)) {
        advance(parser);
        advance(parser);
        if (!at(parser, TOKEN_ASSERTION))
            fail_expecting(parser, "an assertion or 'begin' after the label");
    }
    bool is_skipped = starts_skipped(parser) && !at_tagged(parser, TOKEN_REGION, REGION_SPECIFY);
    const SyntaxNode *item = is_skipped ? parse_skipped(parser) : parse_single_item(parser);
    if (item)
        push(parser, item);
    else
        push_other_items(parser);
    ascend(parser);
}
