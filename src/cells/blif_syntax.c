#include "cells/blif_syntax.h"

#include "base/file.h"
#include "cells/expression.h"
#include "cells/primitives.h"

enum { ANY_NUMBER = UINT32_MAX };

static const struct {
    const char *keyword;
    BlifKind kind;
    uint32_t fewest, most; // words
} DIRECTIVES[] = {
    {".names", BLIF_NAMES, 1, ANY_NUMBER},
    {".latch", BLIF_LATCH, 2, 5},
    {".subckt", BLIF_SUBCIRCUIT, 1, ANY_NUMBER},
    {".gate", BLIF_SUBCIRCUIT, 1, ANY_NUMBER},
    {".inputs", BLIF_INPUTS, 0, ANY_NUMBER},
    {".outputs", BLIF_OUTPUTS, 0, ANY_NUMBER},
    {".clock", BLIF_INPUTS, 0, ANY_NUMBER},
    {".conn", BLIF_CONNECT, 2, 2},
    {".barbuf", BLIF_CONNECT, 2, 2},
    {".cname", BLIF_CELL_NAME, 1, 1},
    {".param", BLIF_PARAMETER, 2, ANY_NUMBER},
};

// They say nothing about function.
static const char IGNORED[] =
    ".attr .area .delay .wire .wire_load_slope .input_arrival .default_input_arrival "
    ".output_required .default_output_required .input_drive .default_input_drive .output_load "
    ".default_output_load .max_input_load .default_max_input_load .cycle .clock_event "
    ".latch_order .no_merge";

typedef struct {
    Blif *blif;
    CellLibrary *library;
    Workspace *workspace;
    const Source *source;
    const char *at, *end;
    bool in_model, failed;
    Text cubes;
} Parser;

static Location location_of(const Parser *parser, const char *at) {
    return parser->source->start + (Location)(at - parser->source->text);
}

static void fail(Parser *parser, const char *at, const char *message) {
    workspace_error(parser->workspace, "blif", location_of(parser, at), "%s", message);
    parser->failed = true;
}

static bool ends_line(char byte) {
    return byte == '\n' || byte == '\r';
}

// The length of a backslash that joins this line to the next, with the line's ending; else 0.
static size_t continuation_at(const char *at) {
    if (*at != '\\')
        return 0;
    size_t length = 1 + strspn(at + 1, " \t");
    return ends_line(at[length]) ? length + 1 + (at[length] == '\r' && at[length + 1] == '\n') : 0;
}

// Empty at the end of the line.
static SourceText take_word(Parser *parser) {
    const char *at = parser->at;
    while (at < parser->end && !ends_line(*at) && ((unsigned char)*at <= ' ' || continuation_at(at)))
        at += *at == '\\' ? continuation_at(at) : 1;
    for (bool is_comment = *at == '#'; is_comment && at < parser->end && !ends_line(*at);)
        at++;
    parser->at = at;
    while ((unsigned char)*parser->at > ' ' && *parser->at != '#' && !continuation_at(parser->at))
        parser->at++;
    return (SourceText){at, (size_t)(parser->at - at)};
}

// The first word of the next line that has one; empty at the end of the file.
static SourceText start_line(Parser *parser) {
    for (;; parser->at++) {
        SourceText word = take_word(parser);
        if (word.length || parser->at >= parser->end)
            return word;
    }
}

static void skip_line(Parser *parser) {
    while (take_word(parser).length)
        continue;
}

static NetName net_name(Parser *parser, const char *bytes, size_t length) {
    return (NetName){names_intern(&parser->workspace->names, bytes, length), location_of(parser, bytes)};
}

static BlifModel *current_model(Parser *parser) {
    if (!parser->in_model) {
        const char *file = path_file_name(parser->source->name);
        NetName name = {names_intern(&parser->workspace->names, file, strcspn(file, ".")),
                        location_of(parser, parser->at)};
        array_push(&parser->blif->models,
                   {.name = name, .first_directive = (uint32_t)parser->blif->directives.count});
    }
    parser->in_model = true;
    return &array_last(&parser->blif->models);
}

// Reads the rows of a cover, which all give 1 or all give 0.
static void read_cover(Parser *parser, BlifDirective *directive) {
    Cover cover = {.inputs = directive->word_count - 1, .value = true};
    parser->cubes.count = 0;
    for (SourceText word; (word = start_line(parser)).length; cover.count++) {
        if (*word.bytes == '.') {
            parser->at = word.bytes;
            break;
        }
        const char *start = word.bytes;
        size_t end = parser->cubes.count + cover.inputs;
        for (; word.length && parser->cubes.count < end && strspn(word.bytes, "01-") == word.length;
             word = take_word(parser))
            text_append(&parser->cubes, word.bytes, word.length);
        if (parser->cubes.count != end || word.length != 1 || !strchr("01", *word.bytes) ||
            take_word(parser).length)
            fail(parser, start, "a row of a cover has 0, 1 or - for each input, then a blank and 0 or 1");
        else if (cover.count && cover.value != (*word.bytes == '1'))
            fail(parser, word.bytes, "the rows of a cover must all give 1, or all give 0");
        if (parser->failed)
            return;
        cover.value = *word.bytes == '1';
        directive->span.end = location_of(parser, word.bytes + 1);
    }
    cover.cubes = parser->cubes.items;
    directive->cover = cell_library_cover(parser->library, &cover);
}

static void read_words(Parser *parser, BlifDirective *directive) {
    NetNames *words = &parser->blif->words;
    for (SourceText word; !parser->failed && (word = take_word(parser)).length;) {
        const char *end = word.bytes + word.length;
        const char *equals = memchr(word.bytes, '=', word.length);
        if (directive->kind != BLIF_SUBCIRCUIT || words->count == directive->first_word) {
            array_push(words, net_name(parser, word.bytes, word.length));
        } else if (equals && equals > word.bytes && equals + 1 < end) {
            array_push(words, net_name(parser, word.bytes, (size_t)(equals - word.bytes)));
            array_push(words, net_name(parser, equals + 1, (size_t)(end - equals - 1)));
        } else {
            fail(parser, word.bytes, "expected a connection, written formal=actual");
        }
        directive->span.end = location_of(parser, end);
    }
    directive->word_count = (uint32_t)words->count - directive->first_word;
}

static bool read_logic(Parser *parser, SourceText keyword) {
    size_t row = 0;
    while (row < COUNT_OF(DIRECTIVES) && !word_is(keyword, DIRECTIVES[row].keyword))
        row++;
    if (row == COUNT_OF(DIRECTIVES))
        return false;
    current_model(parser)->directive_count++;
    BlifDirective directive = {.kind = DIRECTIVES[row].kind,
                               .first_word = (uint32_t)parser->blif->words.count,
                               .span = {location_of(parser, keyword.bytes), location_of(parser, parser->at)}};
    read_words(parser, &directive);
    if (directive.word_count < DIRECTIVES[row].fewest || directive.word_count > DIRECTIVES[row].most)
        fail(parser, keyword.bytes, "this directive has too few or too many words");
    else if (directive.kind == BLIF_NAMES)
        read_cover(parser, &directive);
    array_push(&parser->blif->directives, directive);
    return true;
}

static bool is_ignored(SourceText keyword) {
    SourceText list = {IGNORED, sizeof IGNORED - 1};
    for (SourceText word; (word = word_take(&list, " ")).length;)
        if (words_match(word, keyword))
            return true;
    return false;
}

static void read_directive(Parser *parser, SourceText keyword) {
    if (read_logic(parser, keyword))
        return;
    if (word_is(keyword, ".model")) {
        parser->in_model = false;
        BlifModel *model = current_model(parser);
        SourceText name = take_word(parser);
        model->name = name.length ? net_name(parser, name.bytes, name.length) : model->name;
    } else if (word_is(keyword, ".end") || word_is(keyword, ".exdc")) {
        // The external don't-care network, which ends its model, is no part of the circuit.
        for (; keyword.length && !word_is(keyword, ".end") && !word_is(keyword, ".model");
             keyword = start_line(parser))
            skip_line(parser);
        parser->in_model = false;
        if (word_is(keyword, ".model")) {
            parser->at = keyword.bytes;
            return;
        }
    } else if (word_is(keyword, ".blackbox")) {
        current_model(parser)->is_black_box = true;
    } else if (word_is(keyword, ".search")) {
        workspace_warning(parser->workspace, "blif", location_of(parser, keyword.bytes),
                          ".search is not followed; give that file as an input too");
    } else if (!is_ignored(keyword)) {
        fail(parser, keyword.bytes,
             *keyword.bytes == '.' ? "this BLIF directive is not supported"
                                   : "expected a directive, such as .names");
    }
    skip_line(parser);
}

void blif_parse(Blif *blif, CellLibrary *library, const Source *source) {
    Parser parser = {.blif = blif,
                     .library = library,
                     .workspace = cell_library_workspace(library),
                     .source = source,
                     .at = source->text,
                     .end = source->text + source->length};
    array_reserve(&blif->directives, 1); // so that even an empty model or directive has a place in them
    array_reserve(&blif->words, 1);
    for (SourceText keyword; !parser.failed && (keyword = start_line(&parser)).length;)
        read_directive(&parser, keyword);
    array_free(&parser.cubes);
}

void blif_free(Blif *blif) {
    array_free(&blif->models);
    array_free(&blif->directives);
    array_free(&blif->words);
}
