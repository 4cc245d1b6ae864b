// A file's name does not say which language it is in: much SystemVerilog is called .v, and older Verilog
// uses `bit`, `do` or `logic` as names. So a file is read as SystemVerilog, and if that fails, all that it
// added is taken back and it is read as Verilog-2005. If both fail, the reading that got further is reported.
#include "verilog/reader.h"

#include "verilog/parser.h"

struct VerilogReader {
    Parser parser;
    Preprocessor preprocessor;
};

// How much there was of all that reading a file adds to.
typedef struct {
    size_t items, flat_bodies, macros, omissions, read_regions;
} Checkpoint;

typedef struct {
    Diagnostics diagnostics;
    uint64_t progress; // tokens before the first error of grammar
} Attempt;

VerilogReader *verilog_reader_new(Workspace *workspace, Syntax *syntax, IncludeOpener *open_include,
                                  void *context) {
    VerilogReader *reader = NEW(VerilogReader, 1);
    Preprocessor *preprocessor = &reader->preprocessor;
    preprocessor->workspace = workspace;
    preprocessor->open_include = open_include;
    preprocessor->include_context = context;
    preprocessor->lexer.names = &workspace->names;
    preprocessor_define(preprocessor, "SYNTHESIS");
    reader->parser = (Parser){.workspace = workspace,
                              .syntax = syntax,
                              .preprocessor = preprocessor,
                              .nesting_limit = limit_value(&workspace->limits, LIMIT_NESTING)};
    syntax->node_count = MAX_OF(syntax->node_count, 1);
    array_resize(&reader->parser.heights, syntax->node_count);
    return reader;
}

void verilog_reader_free(VerilogReader *reader) {
    if (!reader)
        return;
    array_free(&reader->parser.ahead);
    array_free(&reader->parser.stack);
    array_free(&reader->parser.heights);
    map_free(&reader->parser.type_names);
    preprocessor_free(&reader->preprocessor);
    free(reader);
}

Preprocessor *verilog_preprocessor(VerilogReader *reader) {
    return &reader->preprocessor;
}

static void start(Parser *parser, const Source *file, bool is_plain_verilog) {
    preprocessor_start(parser->preprocessor, file);
    parser->preprocessor->lexer.is_plain_verilog = is_plain_verilog;
    parser->ahead.count = parser->next = parser->stack.count = 0;
    parser->tokens_read = parser->tokens_before_error = 0;
    parser->is_failing = false;
    parser->token = (Token){.kind = TOKEN_SEMICOLON};
    advance(parser);
}

static bool may_stand_outside_modules(const SyntaxNode *item) {
    return (item->kind == SYNTAX_DECLARATION && !(item->flags & (SYNTAX_INPUT | SYNTAX_OUTPUT))) ||
           item->kind == SYNTAX_IMPORT || item->kind == SYNTAX_FUNCTION || item->kind == SYNTAX_BIND ||
           item->kind == SYNTAX_SKIPPED || item->kind == SYNTAX_UNSUPPORTED;
}

static void parse_file(Parser *parser) {
    while (!at(parser, TOKEN_END)) {
        Location begin = parser->token.span.begin;
        push_item(parser);
        for (size_t i = 0; i < parser->stack.count; i++) {
            const SyntaxNode *item = parser->stack.items[i];
            if (!may_stand_outside_modules(item))
                fail_at(parser, item->span.begin, "this must stand inside a module");
            array_push(&parser->syntax->items, item);
        }
        parser->stack.count = 0;
        // What follows an error here is most likely the rest of a module.
        bool has_failed = parser->is_failing;
        recover(parser, begin);
        while (has_failed && !at(parser, TOKEN_END) && !at(parser, TOKEN_MODULE))
            advance(parser);
    }
}

static Attempt attempt(Parser *parser, const Source *file, bool is_plain_verilog) {
    Diagnostics earlier = parser->workspace->diagnostics;
    parser->workspace->diagnostics = (Diagnostics){0};
    start(parser, file, is_plain_verilog);
    parse_file(parser);
    Attempt result = {parser->workspace->diagnostics,
                      parser->tokens_before_error ? parser->tokens_before_error : UINT64_MAX};
    parser->workspace->diagnostics = earlier;
    return result;
}

static void take_back(VerilogReader *reader, Checkpoint checkpoint) {
    Syntax *syntax = reader->parser.syntax;
    syntax->items.count = checkpoint.items;
    while (syntax->flat_bodies.count > checkpoint.flat_bodies)
        flat_body_free(&array_pop(&syntax->flat_bodies));
    macros_rewind(&reader->preprocessor.macros, checkpoint.macros);
    reader->preprocessor.omissions.count = checkpoint.omissions;
    reader->preprocessor.read_regions.count = checkpoint.read_regions;
}

static bool has_new_module(const Syntax *syntax, size_t first) {
    while (first < syntax->items.count && syntax->items.items[first]->kind != SYNTAX_MODULE)
        first++;
    return first < syntax->items.count;
}

static void index_definitions(Syntax *syntax, size_t first) {
    for (size_t i = first; i < syntax->items.count; i++) {
        const SyntaxNode *item = syntax->items.items[i];
        if (item->kind == SYNTAX_MODULE)
            map_intern(item->tag == MODULE_PACKAGE ? &syntax->packages : &syntax->definitions, item->name,
                       (uint32_t)i);
    }
}

static Checkpoint checkpoint_of(const VerilogReader *reader) {
    const Syntax *syntax = reader->parser.syntax;
    const Preprocessor *preprocessor = &reader->preprocessor;
    return (Checkpoint){syntax->items.count, syntax->flat_bodies.count, preprocessor->macros.history.count,
                        preprocessor->omissions.count, preprocessor->read_regions.count};
}

static Diagnostics read_in_either_language(VerilogReader *reader, const Source *file, Checkpoint checkpoint) {
    Preprocessor *preprocessor = &reader->preprocessor;
    preprocessor->lexer.met_system_verilog = false;
    Attempt best = attempt(&reader->parser, file, false);
    if (best.progress != UINT64_MAX && preprocessor->lexer.met_system_verilog &&
        !diagnostics_met_limit(&best.diagnostics)) {
        take_back(reader, checkpoint);
        preprocessor->is_stopped = false;
        Attempt plain = attempt(&reader->parser, file, true);
        diagnostics_free(plain.progress > best.progress ? &best.diagnostics : &plain.diagnostics);
        best = plain.progress > best.progress ? plain : best;
    }
    preprocessor->is_stopped = diagnostics_met_limit(&best.diagnostics);
    return best.diagnostics;
}

static bool read_file(VerilogReader *reader, const Source *file, unsigned module_flags, bool is_trial) {
    if (reader->preprocessor.is_stopped)
        return false;
    Checkpoint checkpoint = checkpoint_of(reader);
    reader->parser.module_flags = (uint16_t)module_flags;
    Diagnostics diagnostics = read_in_either_language(reader, file, checkpoint);
    bool is_read = !diagnostics_failed(&diagnostics);
    if (is_trial && !is_read && !reader->preprocessor.is_stopped &&
        !has_new_module(reader->parser.syntax, checkpoint.items)) {
        take_back(reader, checkpoint);
        array_free(&diagnostics.list);
    }
    diagnostics_absorb(&reader->parser.workspace->diagnostics, &diagnostics);
    index_definitions(reader->parser.syntax, checkpoint.items);
    return is_read;
}

bool verilog_read(VerilogReader *reader, const Source *file, unsigned module_flags) {
    return read_file(reader, file, module_flags, false);
}

bool verilog_try(VerilogReader *reader, const Source *file) {
    return read_file(reader, file, 0, true);
}

const SyntaxNode *verilog_read_expression(VerilogReader *reader, const Source *text) {
    Parser *parser = &reader->parser;
    start(parser, text, false);
    const SyntaxNode *value = parse_expression_or_type(parser);
    if (!at(parser, TOKEN_END))
        fail_expecting_token(parser, TOKEN_END, 0);
    return parser->is_failing ? NULL : value;
}
