#include "cells/expression.h"

#include "cells/cell_build.h"

// Inside a Liberty string, backslashes join lines and quote odd pin names.
static const char BLANKS[] = " \t\r\n\\\"";
static const char DELIMITERS[] = " \t\r\n\\\"!'^&*+|(),";

typedef struct {
    const ExpressionScope *scope;
    SourceText rest;
    unsigned depth;
    bool failed;
} Parser;

static void advance(SourceText *text) {
    text->bytes++;
    text->length--;
}

SourceText word_take(SourceText *rest, const char *separators) {
    while (rest->length && strchr(separators, *rest->bytes))
        advance(rest);
    SourceText word = {rest->bytes, 0};
    for (; rest->length && !strchr(separators, *rest->bytes); word.length++)
        advance(rest);
    return word;
}

static int peek(Parser *parser) {
    while (parser->rest.length && strchr(BLANKS, *parser->rest.bytes))
        advance(&parser->rest);
    return parser->rest.length && !parser->failed ? *parser->rest.bytes : 0;
}

static bool accept(Parser *parser, char wanted) {
    if (peek(parser) != wanted)
        return false;
    advance(&parser->rest);
    return true;
}

static StepId checked(Parser *parser, StepId step) {
    parser->failed |= step == NO_STEP;
    return parser->failed ? STEP_ZERO : step;
}

static StepId sum(Parser *parser);

// call = "@" word "(" sum ("," sum)* ")"
static StepId call(Parser *parser, SourceText function) {
    StepId arguments[EXPRESSION_ARGUMENT_LIMIT] = {STEP_ZERO};
    size_t count = 0;
    while (count < COUNT_OF(arguments) && accept(parser, count ? ',' : '('))
        arguments[count++] = sum(parser);
    if (!accept(parser, ')'))
        return NO_STEP;
    return parser->scope->call(parser->scope->context, function, arguments, count);
}

// primary = "(" sum ")" | "0" | "1" | call | word
static StepId primary(Parser *parser) {
    if (accept(parser, '(')) {
        StepId inner = sum(parser);
        return accept(parser, ')') ? inner : NO_STEP;
    }
    if (strchr(DELIMITERS, peek(parser)))
        return NO_STEP;
    SourceText word = word_take(&parser->rest, DELIMITERS);
    if (word_is(word, "0") || word_is(word, "1"))
        return word_is(word, "1") ? STEP_ONE : STEP_ZERO;
    if (*word.bytes == '@' && parser->scope->call)
        return call(parser, word);
    return parser->scope->word(parser->scope->context, word);
}

// literal = "!"* primary "'"*
static StepId literal(Parser *parser) {
    bool inverted = false;
    while (accept(parser, '!'))
        inverted = !inverted;
    StepId value = checked(parser, primary(parser));
    while (accept(parser, '\''))
        inverted = !inverted;
    return inverted ? cell_not(parser->scope->cell, value) : value;
}

// parity = literal ("^" literal)*
static StepId parity(Parser *parser) {
    StepId value = literal(parser);
    while (accept(parser, '^'))
        value = cell_binary(parser->scope->cell, CELL_XOR, value, literal(parser));
    return value;
}

// product = parity (("&" | "*")? parity)*
static StepId product(Parser *parser) {
    StepId value = parity(parser);
    while (accept(parser, '&') || accept(parser, '*') || !strchr("+|),", peek(parser)))
        value = cell_binary(parser->scope->cell, CELL_AND, value, parity(parser));
    return value;
}

// sum = product (("+" | "|") product)*
static StepId sum(Parser *parser) {
    if (parser->depth == EXPRESSION_DEPTH_LIMIT)
        return checked(parser, NO_STEP);
    parser->depth++;
    StepId value = product(parser);
    while (accept(parser, '+') || accept(parser, '|'))
        value = cell_binary(parser->scope->cell, CELL_OR, value, product(parser));
    parser->depth--;
    return value;
}

StepId expression_parse(const ExpressionScope *scope, SourceText text) {
    Parser parser = {.scope = scope, .rest = text};
    StepId value = sum(&parser);
    return peek(&parser) || parser.failed ? NO_STEP : value;
}
