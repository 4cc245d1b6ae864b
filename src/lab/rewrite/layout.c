// Rewrites of the text between tokens: comments and white space.
#include "lab/rewrite/rewriter.h"

#include <strings.h>

enum { WIDEST_INDENT = 6, DEEPEST_INDENT = 16 };

static Location location_of(const Source *source, const char *at) {
    return source->start + (Location)(at - source->text);
}

// Tools read these as instructions.
static bool is_pragma(const char *comment) {
    static const char *const TOOLS[] = {"synopsys", "synthesis", "pragma",   "cadence",
                                        "exemplar", "ambit",     "verilator"};
    const char *word = scan_blanks(comment + 2);
    size_t length = (size_t)(scan_word(word) - word);
    for (size_t i = 0; i < COUNT_OF(TOOLS); i++)
        if (length == strlen(TOOLS[i]) && strncasecmp(word, TOOLS[i], length) == 0)
            return true;
    return false;
}

static void strip_file(Rewriter *rewriter, const Source *source) {
    const char *end = source->text + source->length;
    for (const char *at = source->text; at < end;) {
        const char *after = scan_comment(at, end);
        if (after > at && !is_pragma(at)) {
            patch_open(rewriter, (Span){location_of(source, at), location_of(source, after)});
            // A block comment parts words, and a backslash at the end of a line continues a macro.
            patch_write(rewriter, "%s", at[1] == '*' ? " " : after[-1] == '\\' ? "\\" : "");
        }
        at = after > at ? after : scan_piece(at, end);
    }
}

void strip_comments(Rewriter *rewriter) {
    for (size_t file = 0; file < rewriter->files->count; file++)
        if (rewriter->files->items[file].is_verilog)
            strip_file(rewriter, rewriter->sources[file]);
}

typedef struct {
    int indent;
    bool breaks_before_begin, breaks_after_comma, breaks_before_choice;
    int blocks, brackets; // that are open
} Layout;

static bool closes_block(TokenKind kind) {
    return kind == TOKEN_END_BLOCK || kind == TOKEN_END_CASE || kind == TOKEN_END_MODULE ||
           kind == TOKEN_END_FUNCTION;
}

static void follow_nesting(Layout *layout, TokenKind passed, TokenKind next) {
    layout->blocks +=
        passed == TOKEN_BEGIN || passed == TOKEN_CASE || passed == TOKEN_MODULE || passed == TOKEN_FUNCTION;
    layout->blocks -= closes_block(next) && layout->blocks > 0;
    layout->brackets += passed == TOKEN_OPEN_PAREN || passed == TOKEN_OPEN_ATTRIBUTE;
    layout->brackets -= next == TOKEN_CLOSE_PAREN && layout->brackets > 0;
}

static bool breaks_line(const Layout *layout, const Token *before, const Token *after) {
    if (before->kind == TOKEN_SEMICOLON)
        return layout->brackets == 0;
    if (before->kind == TOKEN_BEGIN || closes_block(before->kind))
        return after->kind != TOKEN_COLON;
    return (before->kind == TOKEN_COMMA && layout->breaks_after_comma && layout->brackets) ||
           (after->kind == TOKEN_BEGIN && layout->breaks_before_begin) ||
           (after->kind == TOKEN_QUESTION && layout->breaks_before_choice);
}

const char *end_of_directive(const char *at, const char *end) {
    at = scan_line(at, end);
    while (at < end && at[-1] == '\\')
        at = scan_line(at + 1 + (at[0] == '\r' && at[1] == '\n'), end);
    return at;
}

// Directives, comments, and tokens that touch stay as they are. No line joins the Trojan's text to the
// host's, which would blur the labels.
static void reformat_file(Rewriter *rewriter, const Source *source, Layout layout) {
    Cursor cursor = cursor_start(source);
    Token before;
    Token after;
    Location kept_until = source->start;
    for (lexer_next(rewriter->lexer, &cursor, &before); before.kind != TOKEN_END; before = after) {
        if (rewriter_is_directive(rewriter, &before))
            kept_until = location_of(source, end_of_directive(cursor.at, cursor.end));
        const char *blanks_end = scan_class(cursor.at, CHARACTER_SPACE);
        lexer_next(rewriter->lexer, &cursor, &after);
        follow_nesting(&layout, before.kind, after.kind);
        Span gap = {before.span.end, after.span.begin};
        bool is_fixed = gap.begin <= kept_until || after.kind == TOKEN_END ||
                        rewriter_is_directive(rewriter, &after) || before.kind == TOKEN_INVALID;
        if (is_fixed || span_is_empty(gap) || location_of(source, blanks_end) != gap.end)
            continue;
        patch_open(rewriter, gap);
        if (breaks_line(&layout, &before, &after) ||
            rewriter_is_labelled(rewriter, gap.begin - 1) != rewriter_is_labelled(rewriter, gap.end))
            patch_write(rewriter, "\n%*s",
                        layout.indent * MIN_OF(layout.blocks + layout.brackets, DEEPEST_INDENT), "");
        else
            patch_write(rewriter, " ");
    }
}

void reformat_text(Rewriter *rewriter) {
    Random *random = &rewriter->random;
    Layout layout = {.indent = (int)random_between(random, 1, WIDEST_INDENT)};
    layout.breaks_before_begin = random_below(random, 2);
    layout.breaks_after_comma = random_below(random, 2);
    layout.breaks_before_choice = random_below(random, 2);
    for (size_t file = 0; file < rewriter->files->count; file++)
        if (rewriter->files->items[file].is_verilog)
            reformat_file(rewriter, rewriter->sources[file], layout);
}
