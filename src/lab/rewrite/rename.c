// Gives each name a random one. A word is replaced wherever it stands, in macros and inactive branches too,
// so scopes need not be resolved: what was equal stays equal. Words that something outside the design
// refers to, or that a macro pastes together, are kept.
#include "lab/rewrite/rewriter.h"

typedef struct {
    Rewriter *rewriter;
    Names *names;
    Map owned, kept; // Name -> true
    Map new_names;   // Name -> Name
    Map pasting_macros;
} Renamer;

static void keep(Renamer *renamer, Name name) {
    map_put(&renamer->kept, name, true);
}

static void keep_words(Renamer *renamer, SourceText text) {
    const char *end = text.bytes + text.length;
    for (const char *at = text.bytes; at < end;) {
        const char *after = MIN_OF(scan_word(at), end);
        keep(renamer, names_intern(renamer->names, at, (size_t)(after - at)));
        at = after + 1;
    }
}

static void keep_argument_names(Renamer *renamer, const SyntaxNode *parent) {
    for (uint32_t i = 0; i < syntax_count(parent); i++)
        if (parent->children[i] && parent->children[i]->kind == SYNTAX_ARGUMENT)
            keep(renamer, parent->children[i]->name);
}

static void gather_names(Renamer *renamer, const SyntaxNode *node) { // NOLINT(misc-no-recursion)
    if (!node)
        return;
    switch (node->kind) {
    case SYNTAX_INSTANCE:
        if (!syntax_definition(&renamer->rewriter->design->syntax, node->children[INSTANCE_TYPE]->name)) {
            keep(renamer, node->children[INSTANCE_TYPE]->name);
            keep_argument_names(renamer, node->children[INSTANCE_PARAMETERS]);
            keep_argument_names(renamer, node);
        }
        __attribute__((fallthrough));
    case SYNTAX_MODULE:
    case SYNTAX_PORT:
    case SYNTAX_DECLARATOR:
    case SYNTAX_FUNCTION:
    case SYNTAX_MODPORT:
    case SYNTAX_BLOCK:
    case SYNTAX_IDENTIFIER:
        map_put(&renamer->owned, node->name, true);
        break;
    case SYNTAX_CALL: // of a method, which may be the language's own
        if (node->children[0]->kind == SYNTAX_MEMBER)
            keep(renamer, node->children[0]->name);
        break;
    default:
        break;
    }
    for (uint32_t i = 0; i < node->count; i++)
        gather_names(renamer, node->children[i]);
}

static void gather_flat_names(Renamer *renamer, const FlatBody *body) {
    for (size_t i = 0; i < body->wires.count; i++)
        map_put(&renamer->owned, body->wires.items[i].name, true);
    Arena arena = {0};
    for (size_t i = 0; i < body->cells.count; i++)
        gather_names(renamer, syntax_cell_instance(&arena, renamer->names, body, &body->cells.items[i]));
    arena_free(&arena);
}

static void keep_declared(Renamer *renamer, const SyntaxNode *declaration) {
    for (uint32_t i = 1; i < declaration->count; i++)
        keep(renamer, declaration->children[i]->name);
}

static void keep_interface(Renamer *renamer) {
    const Design *design = renamer->rewriter->design;
    const SyntaxNode *ports = syntax_definition(&design->syntax, design->top)->children[MODULE_PORTS];
    keep(renamer, design->top);
    for (uint32_t i = 0; i < syntax_count(ports); i++)
        if (ports->children[i]->kind == SYNTAX_DECLARATION)
            keep_declared(renamer, ports->children[i]);
        else
            keep(renamer, ports->children[i]->name);
}

static void keep_options(Renamer *renamer) {
    const LoadOptions *options = renamer->rewriter->options;
    const StringArray *lists[] = {&options->defines, &options->parameters, &options->blackboxes};
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (size_t i = 0; i < lists[list]->count; i++)
            keep_words(renamer, (SourceText){lists[list]->items[i], strlen(lists[list]->items[i])});
    static const char BUILT_IN[] = "SYNTHESIS std first last next prev num name size";
    keep_words(renamer, (SourceText){BUILT_IN, sizeof BUILT_IN - 1});
}

static bool is_directive_named(const Renamer *renamer, const Token *token, const char *word) {
    return token->kind == TOKEN_DIRECTIVE && strcmp(names_text(renamer->names, token->name), word) == 0;
}

static void gather_macros(Renamer *renamer, const Source *source) {
    Cursor cursor = cursor_start(source);
    Token token;
    do {
        lexer_next(renamer->rewriter->lexer, &cursor, &token);
        if (!is_directive_named(renamer, &token, "define"))
            continue;
        lexer_next(renamer->rewriter->lexer, &cursor, &token);
        map_put(&renamer->owned, token.name, true);
        SourceText body = {cursor.at, (size_t)(end_of_directive(cursor.at, cursor.end) - cursor.at)};
        if (memmem(body.bytes, body.length, "``", 2) || memmem(body.bytes, body.length, "`\"", 2)) {
            keep_words(renamer, body);
            map_put(&renamer->pasting_macros, token.name, true);
        }
    } while (token.kind != TOKEN_END);
}

static void keep_pasted_words(Renamer *renamer) {
    const Sources *sources = &renamer->rewriter->design->workspace.sources;
    for (size_t i = 0; i < sources->texts.count; i++) {
        const Source *source = sources->texts.items[i];
        if (!source->is_expansion || map_get(&renamer->pasting_macros,
                                             names_intern_string(renamer->names, source->name)) == MAP_ABSENT)
            continue;
        keep_words(renamer, (SourceText){source->text, source->length});
        const Source *caller = sources_find(sources, source->use.begin);
        if (caller == sources_find(sources, source->use.end))
            keep_words(renamer, (SourceText){caller->text + (source->use.begin - caller->start),
                                             source->use.end - source->use.begin});
    }
}

static Name new_name(Renamer *renamer, Name name) {
    const char *text = names_text(renamer->names, name);
    if (map_get(&renamer->owned, name) == MAP_ABSENT || map_get(&renamer->kept, name) != MAP_ABSENT ||
        !name || keyword_number(text) || is_directive_word(text))
        return name;
    if (map_get(&renamer->new_names, name) == MAP_ABSENT)
        map_put(&renamer->new_names, name,
                names_intern_string(renamer->names, rewriter_fresh_name(renamer->rewriter)));
    return map_get(&renamer->new_names, name);
}

static void rename_in_file(Renamer *renamer, const Source *source) {
    Rewriter *rewriter = renamer->rewriter;
    Cursor cursor = cursor_start(source);
    bool is_in_table = false; // whose letters are values
    Token token;
    do {
        lexer_next(rewriter->lexer, &cursor, &token);
        is_in_table = token.kind == TOKEN_TABLE || (is_in_table && token.kind != TOKEN_END_TABLE);
        if (is_directive_named(renamer, &token, "timescale") || is_directive_named(renamer, &token, "pragma"))
            cursor.at = scan_line(cursor.at, cursor.end);
        bool is_word = (token.kind == TOKEN_IDENTIFIER || token.kind == TOKEN_DIRECTIVE) && !is_in_table;
        if (is_word && new_name(renamer, token.name) != token.name) {
            patch_open(rewriter, token.span);
            patch_write(rewriter, "%s%s", token.kind == TOKEN_DIRECTIVE ? "`" : "",
                        names_text(renamer->names, new_name(renamer, token.name)));
        }
    } while (token.kind != TOKEN_END);
}

static void rename_design(Rewriter *rewriter, bool keeps_interface) {
    Design *design = rewriter->design;
    Renamer renamer = {rewriter, .names = &design->workspace.names};
    for (size_t i = 0; i < design->syntax.items.count; i++)
        gather_names(&renamer, design->syntax.items.items[i]);
    for (size_t i = 0; i < design->syntax.flat_bodies.count; i++)
        gather_flat_names(&renamer, &design->syntax.flat_bodies.items[i]);
    for (size_t file = 0; file < rewriter->files->count; file++)
        if (rewriter->files->items[file].is_verilog)
            gather_macros(&renamer, rewriter->sources[file]);
    keep_pasted_words(&renamer);
    keep_options(&renamer);
    if (keeps_interface)
        keep_interface(&renamer);
    for (size_t file = 0; file < rewriter->files->count; file++)
        if (rewriter->files->items[file].is_verilog)
            rename_in_file(&renamer, rewriter->sources[file]);
    rewriter->top = names_text(renamer.names, new_name(&renamer, design->top));
    map_free(&renamer.owned);
    map_free(&renamer.kept);
    map_free(&renamer.new_names);
    map_free(&renamer.pasting_macros);
}

void rename_inner_names(Rewriter *rewriter) {
    rename_design(rewriter, true);
}

void rename_all_names(Rewriter *rewriter) {
    rename_design(rewriter, false);
}
