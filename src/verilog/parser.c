// The parser's machinery: looking ahead, reporting and recovering, and making nodes.
#include "verilog/parser.h"

enum { LONGEST_QUOTE = 40 };

void read_ahead(Parser *parser) {
    parser->tokens_read += parser->next;
    parser->ahead.count = parser->next = 0;
    preprocessor_read(parser->preprocessor, &parser->ahead);
}

const Token *peek_far(Parser *parser, size_t distance) {
    TokenArray *ahead = &parser->ahead;
    while (parser->next + distance > ahead->count) {
        if (ahead->count && array_last(ahead).kind == TOKEN_END)
            return &array_last(ahead);
        if (parser->next) {
            ahead->count -= parser->next;
            memmove(ahead->items, ahead->items + parser->next, ahead->count * sizeof(Token));
            parser->tokens_read += parser->next;
            parser->next = 0;
        }
        preprocessor_read(parser->preprocessor, ahead);
    }
    return &ahead->items[parser->next + distance - 1];
}

bool is_word(const Parser *parser, const Token *token, const char *word) {
    return token->kind == TOKEN_IDENTIFIER && token->span.end - token->span.begin == strlen(word) &&
           strcmp(names_text(&parser->workspace->names, token->name), word) == 0;
}

size_t peek_past_brackets(Parser *parser, size_t distance, TokenKind opening) {
    for (size_t depth = 0;; distance++) {
        TokenKind kind = peek(parser, distance)->kind;
        if (kind == TOKEN_END || kind == TOKEN_SEMICOLON || (!depth && kind != opening))
            return distance;
        depth += kind == opening;
        depth -= kind == opening + 1; // each closing kind follows its opening one
    }
}

// ---- Errors ----

static void start_failing(Parser *parser) {
    if (!parser->tokens_before_error)
        parser->tokens_before_error = parser->tokens_read + parser->next;
    parser->failed_at = parser->token;
    parser->token.kind = TOKEN_END;
    parser->is_failing = true;
}

void stop_parsing(Parser *parser) {
    parser->preprocessor->is_stopped = true;
    start_failing(parser);
}

void fail_at(Parser *parser, Location location, const char *message) {
    if (parser->is_failing)
        return;
    // Tokens that a limit cut short are no fault of the grammar's.
    if (!parser->preprocessor->is_stopped)
        workspace_error(parser->workspace, "syntax", location, "%s", message);
    parser->preprocessor->is_stopped |= parser->workspace->diagnostics.counts[SEVERITY_ERROR] > MOST_ERRORS;
    start_failing(parser);
}

// Whether an escaped name earlier on the line ends in punctuation, which was probably not meant as part of
// it.
static bool follows_greedy_name(const Source *source, uint32_t offset) {
    const char *end = source->text + offset;
    const char *line = memrchr(source->text, '\n', offset);
    for (const char *at = line ? line : source->text, *after = NULL; at < end; at = after) {
        after = scan_piece(at, end);
        if (*at == '\\' && strchr("),;", after[-1]))
            return true;
    }
    return false;
}

void fail_expecting(Parser *parser, const char *what) {
    if (parser->is_failing)
        return;
    Span span = parser->token.span;
    const Source *source = sources_find(&parser->workspace->sources, span.begin);
    Text message = {0};
    if (at(parser, TOKEN_END)) {
        text_format(&message, "expected %s, but the file ends", what);
    } else {
        uint32_t offset = span.begin - source->start;
        uint32_t length = MIN_OF(MIN_OF(span.end - span.begin, LONGEST_QUOTE), source->length - offset);
        text_format(&message, "expected %s, not '%.*s'", what, (int)length, source->text + offset);
        if (follows_greedy_name(source, offset))
            text_add(&message, "; a name that starts with a backslash must end with a blank");
    }
    bool belongs_before = at(parser, TOKEN_END) || strcmp(what, "';'") == 0;
    fail_at(parser, belongs_before && parser->previous_end ? parser->previous_end : span.begin,
            text_string(&message));
    array_free(&message);
}

void fail_expecting_token(Parser *parser, TokenKind kind, unsigned tag) {
    if (!parser->is_failing)
        fail_expecting(parser, token_description(&parser->workspace->arena, kind, tag));
}

// Keywords that are safe to resume at, since they neither continue a phrase nor occur within one.
static bool is_landmark(const Token *token) {
    switch (token->kind) {
    case TOKEN_MODULE:
    case TOKEN_END_MODULE:
    case TOKEN_PROCESS:
    case TOKEN_ASSIGN:
    case TOKEN_BEGIN:
    case TOKEN_END_BLOCK:
    case TOKEN_END_CASE:
    case TOKEN_FUNCTION:
    case TOKEN_END_FUNCTION:
    case TOKEN_END_GENERATE:
    case TOKEN_END:
        return true;
    default:
        return false;
    }
}

void recover(Parser *parser, Location start) {
    if (!parser->is_failing || parser->preprocessor->is_stopped || parser->failed_at.kind == TOKEN_END)
        return;
    parser->is_failing = false;
    parser->token = parser->failed_at;
    if (parser->token.span.begin == start && advance(parser).kind == TOKEN_SEMICOLON)
        return;
    while (!is_landmark(&parser->token) && advance(parser).kind != TOKEN_SEMICOLON)
        continue;
    accept(parser, TOKEN_ELSE);
}

static void check_nesting(Parser *parser, uint64_t depth) {
    if (depth <= parser->nesting_limit || parser->is_failing)
        return;
    workspace_allows(parser->workspace, LIMIT_NESTING, depth, parser->token.span.begin);
    stop_parsing(parser);
}

void descend(Parser *parser) {
    check_nesting(parser, ++parser->depth);
}

// ---- Nodes ----

SyntaxNode *close_node(Parser *parser, Opening opening, SyntaxKind kind, Name name) {
    size_t count = parser->stack.count - opening.base;
    SyntaxNode *node = arena_zeroed(&parser->syntax->arena, 1, sizeof *node + count * sizeof(SyntaxNode *));
    uint32_t height = 0;
    for (size_t i = 0; i < count; i++) {
        const SyntaxNode *child = node->children[i] = parser->stack.items[opening.base + i];
        if (child)
            height = MAX_OF(height, parser->heights.items[child->id]);
    }
    parser->stack.count = opening.base;
    node->kind = (uint8_t)kind;
    node->name = name;
    // A node of no tokens, such as an implicit type, is empty and stands before the next one.
    bool is_empty = opening.begin == parser->token.span.begin;
    node->span = (Span){opening.begin, is_empty ? opening.begin : parser->previous_end};
    node->id = parser->syntax->node_count++;
    node->count = (uint32_t)count;
    array_push(&parser->heights, height + 1);
    check_nesting(parser, height + 1);
    return node;
}

const SyntaxNode *close_list(Parser *parser, Opening opening) {
    return parser->stack.count > opening.base ? close_node(parser, opening, SYNTAX_LIST, NO_NAME) : NULL;
}

SyntaxNode *close_unread(Parser *parser, Opening opening, SyntaxKind kind, const char *what) {
    parser->stack.count = opening.base;
    return close_node(parser, opening, kind, names_intern_string(&parser->workspace->names, what));
}

SyntaxNode *take_leaf(Parser *parser, SyntaxKind kind) {
    Opening opening = open_node(parser);
    Name name = advance(parser).name;
    return close_node(parser, opening, kind, name);
}

bool push_list_member(Parser *parser, SyntaxNode *member, bool is_first) {
    bool has_more = accept(parser, TOKEN_COMMA);
    if (!has_more) {
        expect(parser, TOKEN_SEMICOLON);
        member->span.end = parser->previous_end;
    }
    if (has_more || !is_first)
        member->flags |= SYNTAX_IN_LIST;
    push(parser, member);
    return has_more;
}
