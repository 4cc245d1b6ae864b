#include "lab/rewrite/rewriter.h"

#include "emit/verilog_name.h"

enum { FRESH_NAME_LETTERS = 6 };

bool is_directive_word(const char *word) {
    static const char WORDS[] =
        " define undef undefineall ifdef ifndef elsif else endif include timescale line "
        "default_nettype resetall celldefine endcelldefine pragma begin_keywords "
        "end_keywords unconnected_drive nounconnected_drive protect endprotect "
        "protected endprotected ";
    size_t length = strlen(word);
    for (const char *at = strstr(WORDS, word); length && at; at = strstr(at + 1, word))
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

bool rewriter_picks(Rewriter *rewriter) {
    return random_chance(&rewriter->random, rewriter->share);
}

const char *rewriter_fresh_name(Rewriter *rewriter) {
    Names *names = &rewriter->design->workspace.names;
    char name[FRESH_NAME_LETTERS + 1];
    do {
        for (size_t i = 0; i < FRESH_NAME_LETTERS; i++)
            name[i] = (char)('a' + random_below(&rewriter->random, 'z' - 'a' + 1));
        name[FRESH_NAME_LETTERS] = (char)('2' + random_below(&rewriter->random, '9' - '2' + 1)); // no keyword
    } while (names_find(names, name, sizeof name));
    return names_text(names, names_intern(names, name, sizeof name));
}

const char *rewriter_spelling(Rewriter *rewriter, Name name) {
    Text text = {0};
    verilog_append_name(&text, names_text(&rewriter->design->workspace.names, name));
    const char *spelling = arena_string(&rewriter->arena, text.items, text.count);
    array_free(&text);
    return spelling;
}

// ---- Spans ----

static const Sources *sources_of(const Rewriter *rewriter) {
    return &rewriter->design->workspace.sources;
}

static uint32_t file_of(const Rewriter *rewriter, const Source *source) {
    return map_get(&rewriter->file_of_path, hash_string(source->name));
}

static bool is_blank_between(const Source *source, Location begin, Location end) {
    return scan_class(source->text + (begin - source->start), CHARACTER_SPACE) >=
           source->text + (end - source->start);
}

Span rewriter_reach(const Rewriter *rewriter, Span span) {
    const Source *first = sources_find(sources_of(rewriter), span.begin);
    for (; first && first->is_expansion && is_blank_between(first, first->start, span.begin);
         first = sources_find(sources_of(rewriter), span.begin))
        span.begin = first->use.begin;
    const Source *last = sources_find(sources_of(rewriter), span.end);
    for (; last && last->is_expansion && is_blank_between(last, span.end, last->start + last->length);
         last = sources_find(sources_of(rewriter), span.end))
        span.end = last->use.end;
    if (!first || first != last || first->is_expansion || span.end < span.begin)
        return (Span){0};
    uint32_t file = file_of(rewriter, first);
    return file == MAP_ABSENT || rewriter->is_read_twice[file] ? (Span){0} : span;
}

Token rewriter_next_token(const Rewriter *rewriter, Location location) {
    const Source *source = sources_find(sources_of(rewriter), location);
    Cursor cursor = {source->text + (location - source->start), source->text + source->length, source};
    Token token;
    lexer_next(rewriter->lexer, &cursor, &token);
    return token;
}

bool rewriter_is_directive(const Rewriter *rewriter, const Token *token) {
    return (token->kind >= TOKEN_TRANSLATE_OFF && token->kind <= TOKEN_ENCRYPTED) ||
           (token->kind == TOKEN_DIRECTIVE &&
            is_directive_word(names_text(rewriter->lexer->names, token->name)));
}

bool rewriter_is_from_macro(const Rewriter *rewriter, Span span) {
    return sources_find(sources_of(rewriter), span.begin)->is_expansion ||
           sources_find(sources_of(rewriter), span.end)->is_expansion;
}

// An `else` in an inactive branch may continue what ends just before it.
Span rewriter_movable(const Rewriter *rewriter, Span span) {
    span = rewriter_reach(rewriter, span);
    if (span_is_empty(span))
        return (Span){0};
    Token token = rewriter_next_token(rewriter, span.begin);
    for (; token.span.begin < span.end; token = rewriter_next_token(rewriter, token.span.end))
        if (rewriter_is_directive(rewriter, &token))
            return (Span){0};
    bool opens_branch = rewriter_is_directive(rewriter, &token);
    token = rewriter_next_token(rewriter, token.span.end);
    if (token.kind == TOKEN_IDENTIFIER)
        token = rewriter_next_token(rewriter, token.span.end);
    return opens_branch && token.kind == TOKEN_ELSE ? (Span){0} : span;
}

SourceText rewriter_text(const Rewriter *rewriter, Span span) {
    return sources_span_text(sources_of(rewriter), span);
}

static const char *labels_at(const Rewriter *rewriter, Location location) {
    const Source *source = sources_find(sources_of(rewriter), location);
    return rewriter->files->items[file_of(rewriter, source)].labels.items + (location - source->start);
}

bool rewriter_is_labelled(const Rewriter *rewriter, Location location) {
    return *labels_at(rewriter, location);
}

// ---- Patches ----

void patch_open(Rewriter *rewriter, Span span) {
    array_push(&rewriter->patches,
               {span, (uint32_t)rewriter->patches.count + 1, (uint32_t)rewriter->pieces.count, 0});
    rewriter->anchor = span.begin;
}

static void add_piece(Rewriter *rewriter, Span span, const char *text) {
    array_push(&rewriter->pieces, {sources_file_span(sources_of(rewriter), span), text});
    array_last(&rewriter->patches).piece_count++;
}

void patch_write(Rewriter *rewriter, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_piece(rewriter, (Span){rewriter->anchor, rewriter->anchor},
              arena_vformat(&rewriter->arena, format, arguments));
    va_end(arguments);
}

// An escaped name ends at a blank, which its span leaves out.
static bool ends_in_escaped_name(SourceText text) {
    for (size_t at = text.length; at > 0 && !character_is(text.bytes[at - 1], CHARACTER_SPACE); at--)
        if (text.bytes[at - 1] == '\\')
            return true;
    return false;
}

void patch_copy(Rewriter *rewriter, Span span) {
    add_piece(rewriter, span, NULL);
    if (ends_in_escaped_name(rewriter_text(rewriter, span)))
        patch_write(rewriter, " ");
}

// By place, and the outer one first.
static int compare_patches(const void *left, const void *right) {
    const Patch *a = left;
    const Patch *b = right;
    return a->span.begin != b->span.begin ? COMPARE(a->span.begin, b->span.begin)
                                          : COMPARE(a->order, b->order);
}

static size_t first_patch_from(const Rewriter *rewriter, Location location) {
    size_t low = 0;
    for (size_t high = rewriter->patches.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (rewriter->patches.items[middle].span.begin < location)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void write_unchanged(const Rewriter *rewriter, DraftFile *output, Span span) {
    text_append(&output->text, rewriter_text(rewriter, span).bytes, span.end - span.begin);
    text_append(&output->labels, labels_at(rewriter, span.begin), span.end - span.begin);
}

static void write_new(const Rewriter *rewriter, DraftFile *output, const Piece *piece) {
    text_add(&output->text, piece->text);
    char label = *labels_at(rewriter, piece->copied.begin);
    while (output->labels.count < output->text.count)
        array_push(&output->labels, label);
}

// With the patches that were opened after the one numbered `outer`. They nest no deeper than the syntax.
// NOLINTNEXTLINE(misc-no-recursion)
static void write_patched(const Rewriter *rewriter, DraftFile *output, Span span, uint32_t outer) {
    for (size_t next = first_patch_from(rewriter, span.begin);
         next < rewriter->patches.count && rewriter->patches.items[next].span.begin <= span.end; next++) {
        const Patch *patch = &rewriter->patches.items[next];
        if (patch->order <= outer || patch->span.begin < span.begin || patch->span.end > span.end)
            continue;
        write_unchanged(rewriter, output, (Span){span.begin, patch->span.begin});
        for (uint32_t i = 0; i < patch->piece_count; i++) {
            const Piece *piece = &rewriter->pieces.items[patch->first_piece + i];
            if (piece->text)
                write_new(rewriter, output, piece);
            else
                write_patched(rewriter, output, piece->copied, patch->order);
        }
        span.begin = patch->span.end;
    }
    write_unchanged(rewriter, output, span);
}

// A data file, which only elaboration reads, gets a source too.
static void find_sources(Rewriter *rewriter) {
    size_t count = rewriter->files->count;
    Workspace *workspace = &rewriter->design->workspace;
    rewriter->sources = ARENA_NEW(&rewriter->arena, const Source *, count);
    rewriter->is_read_twice = ARENA_NEW(&rewriter->arena, bool, count);
    for (uint32_t file = 0; file < count; file++)
        map_put(&rewriter->file_of_path, hash_string(rewriter->files->items[file].path), file);
    for (size_t i = 0; i < workspace->sources.texts.count; i++) {
        const Source *source = workspace->sources.texts.items[i];
        uint32_t file = source->is_expansion ? MAP_ABSENT : file_of(rewriter, source);
        if (file == MAP_ABSENT)
            continue;
        rewriter->is_read_twice[file] = rewriter->sources[file] != NULL;
        rewriter->sources[file] = source;
    }
    for (size_t file = 0; file < count; file++) {
        DraftFile *draft = &rewriter->files->items[file];
        if (!rewriter->sources[file])
            rewriter->sources[file] =
                workspace_add_text(workspace, draft->path, text_string(&draft->text), draft->text.count);
        array_resize(&draft->labels, draft->text.count + 1); // the end of the text is a place too
    }
}

void rewriter_run(Rewriter *rewriter, Rewrite *rewrite) {
    rewriter->lexer = ARENA_NEW(&rewriter->arena, Lexer, 1);
    rewriter->lexer->names = &rewriter->design->workspace.names;
    find_sources(rewriter);
    rewrite(rewriter);
    array_sort(&rewriter->patches, compare_patches);
    for (size_t file = 0; file < rewriter->files->count; file++) {
        const Source *source = rewriter->sources[file];
        DraftFile *draft = &rewriter->files->items[file];
        DraftFile output = {draft->path, .is_verilog = draft->is_verilog};
        write_patched(rewriter, &output, (Span){source->start, source->start + source->length}, 0);
        array_free(&draft->text);
        array_free(&draft->labels);
        *draft = output;
    }
    lexer_free(rewriter->lexer);
    map_free(&rewriter->file_of_path);
    array_free(&rewriter->patches);
    array_free(&rewriter->pieces);
    arena_free(&rewriter->arena);
}
