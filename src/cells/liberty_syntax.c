#include "cells/liberty_syntax.h"

#include <ctype.h>

#include "cells/expression.h"

enum { GROUP_DEPTH_LIMIT = 16 };

static const char *const KEPT_GROUPS[] = {"library", "cell", "pin",     "pg_pin", "bus",        "bundle",
                                          "type",    "ff",   "ff_bank", "latch",  "latch_bank", "statetable"};

typedef struct {
    Workspace *workspace;
    const Source *source;
    LibertyStatements *statements;
    const char *at, *end;
    bool failed;
} Parser;

static Location location_of(const Parser *parser, const char *at) {
    return parser->source->start + (Location)(at - parser->source->text);
}

static void fail(Parser *parser, const char *at, const char *message) {
    if (!parser->failed)
        workspace_error(parser->workspace, "liberty", location_of(parser, at), "%s", message);
    parser->failed = true;
    parser->at = parser->end;
}

// Moves past the next `closer`, looking from `skipped` bytes ahead.
static void skip_past(Parser *parser, size_t skipped, const char *closer, const char *complaint) {
    const char *from = parser->at + skipped;
    size_t length = strlen(closer);
    const char *found = length == 1 ? memchr(from, *closer, (size_t)(parser->end - from))
                                    : memmem(from, (size_t)(parser->end - from), closer, length);
    if (!found && complaint)
        fail(parser, parser->at, complaint);
    parser->at = found ? found + length : parser->end;
}

static bool skip_comment(Parser *parser) {
    if (parser->at[0] != '/' || (parser->at[1] != '*' && parser->at[1] != '/'))
        return false;
    if (parser->at[1] == '*')
        skip_past(parser, 2, "*/", "this comment is never closed");
    else
        skip_past(parser, 2, "\n", NULL);
    return true;
}

static void skip_string(Parser *parser) {
    skip_past(parser, 1, "\"", "this string is never closed");
    while (parser->at < parser->end && parser->at[-2] == '\\')
        skip_past(parser, 0, "\"", "this string is never closed");
}

// Backslashes join lines, and stray semicolons do no harm.
static void skip_blanks(Parser *parser) {
    while (parser->at < parser->end) {
        if (isspace((unsigned char)*parser->at) || *parser->at == '\\' || *parser->at == ';')
            parser->at++;
        else if (!skip_comment(parser))
            return;
    }
}

// From an opening bracket to past the one that closes it.
static void skip_bracketed(Parser *parser, char closer) {
    const char *start = parser->at;
    const char stops[] = {*start, closer, '"', '/', 0};
    for (size_t depth = 0; parser->at < parser->end; parser->at += strcspn(parser->at, stops)) {
        if (*parser->at == '"') {
            skip_string(parser);
        } else if (!skip_comment(parser)) {
            char found = *parser->at++;
            depth += found == *start;
            if (found == closer && --depth == 0)
                return;
            if (parser->at == parser->end)
                break;
        }
    }
    fail(parser, start, "this bracket is never closed");
}

// A value without quotes ends with its line, since many files leave out the semicolon.
static SourceText simple_value(Parser *parser) {
    parser->at += 1 + strspn(parser->at + 1, " \t\r\n\\");
    const char *start = parser->at;
    if (*start == '"') {
        skip_string(parser);
        return (SourceText){start + 1, parser->failed ? 0 : (size_t)(parser->at - start - 2)};
    }
    while (!strchr(";\n}", *parser->at) && !(parser->at[0] == '/' && strchr("*/", parser->at[1])))
        parser->at++;
    SourceText value = {start, (size_t)(parser->at - start)};
    while (value.length && isspace((unsigned char)start[value.length - 1]))
        value.length--;
    return value;
}

static bool is_kept(SourceText group) {
    for (size_t i = 0; i < COUNT_OF(KEPT_GROUPS); i++)
        if (word_is(group, KEPT_GROUPS[i]))
            return true;
    return false;
}

static uint32_t statement_list(Parser *parser, unsigned depth);

// statement = name ":" value | name "(" value ")" ("{" statement* "}")?
// False for a group that was skipped.
static bool statement(Parser *parser, unsigned depth, LibertyStatement *made) {
    *made = (LibertyStatement){.name = {parser->at, strcspn(parser->at, " \t\r\n:(){};\"")},
                               .location = location_of(parser, parser->at)};
    parser->at += made->name.length;
    skip_blanks(parser);
    if (!made->name.length || (*parser->at != ':' && *parser->at != '(')) {
        fail(parser, made->name.bytes, "expected a Liberty attribute or group, such as `name : value;`");
        return false;
    }
    if (*parser->at == ':') {
        made->value = simple_value(parser);
        return true;
    }
    const char *opening = parser->at;
    skip_bracketed(parser, ')');
    made->value = (SourceText){opening + 1, parser->failed ? 0 : (size_t)(parser->at - opening - 2)};
    skip_blanks(parser);
    if (*parser->at != '{')
        return true;
    if (!is_kept(made->name) || depth == GROUP_DEPTH_LIMIT) {
        skip_bracketed(parser, '}');
        return false;
    }
    opening = parser->at++;
    made->first_child = statement_list(parser, depth + 1);
    if (parser->at == parser->end)
        fail(parser, opening, "this bracket is never closed");
    else
        parser->at++;
    return true;
}

static uint32_t statement_list(Parser *parser, unsigned depth) {
    uint32_t first = 0;
    uint32_t last = 0;
    for (skip_blanks(parser); parser->at < parser->end && (*parser->at != '}' || !depth);
         skip_blanks(parser)) {
        LibertyStatement made;
        if (!statement(parser, depth, &made))
            continue;
        uint32_t index = (uint32_t)parser->statements->count;
        array_push(parser->statements, made);
        *(last ? &parser->statements->items[last].next : &first) = index;
        last = index;
    }
    return first;
}

uint32_t liberty_parse(Workspace *workspace, const Source *source, LibertyStatements *statements) {
    Parser parser = {workspace, source, statements, source->text, source->text + source->length, false};
    if (!statements->count)
        array_push(statements, {.name = {"", 0}, .value = {"", 0}});
    LibertyStatement file = {.first_child = statement_list(&parser, 0), .location = source->start};
    array_push(statements, file);
    return parser.failed ? 0 : (uint32_t)statements->count - 1;
}
