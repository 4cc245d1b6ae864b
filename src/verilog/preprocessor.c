// Directives are obeyed as the lexer meets them, so there is never a preprocessed copy of a file.
#include "verilog/preprocessor.h"

#include "verilog/conditional.h"
#include "verilog/expansion.h"

enum { TOKENS_PER_READ = 256 };

// ---- Directives ----

static void skip_encrypted(Preprocessor *preprocessor, Location location, const char *closing) {
    Cursor *cursor = expansion_cursor(preprocessor);
    const char *found = memmem(cursor->at, (size_t)(cursor->end - cursor->at), closing, strlen(closing));
    cursor->at = found ? scan_line(found, cursor->end) : cursor->end;
    diagnostics_add_unread(&preprocessor->workspace->diagnostics,
                           (Unread){.kind = "encrypted", .name = "protected region", .location = location});
}

static void obey_define(Preprocessor *preprocessor, const Token *directive) {
    Macro macro;
    bool is_valid = macro_read_definition(&preprocessor->macros, &preprocessor->workspace->names,
                                          expansion_cursor(preprocessor), &macro);
    if (is_valid)
        macros_define(preprocessor->is_inactive ? &preprocessor->inactive_macros : &preprocessor->macros,
                      macro);
    else if (!preprocessor->is_inactive)
        preprocessor_report(preprocessor, directive->span.begin,
                            "expected a name, and parameters if any, after `define");
    // One without text matters only to branches, which are noted themselves.
    if (preprocessor->is_inactive && is_valid && macro.body.length)
        conditional_note_omitted(preprocessor, strpbrk(macro.body.bytes, "=?&|^~!") != NULL);
}

static void obey_undef(Preprocessor *preprocessor, const Token *directive) {
    Name name = conditional_read_name(preprocessor, directive);
    if (!preprocessor->is_inactive)
        macros_undefine(&preprocessor->macros, name);
}

static void obey_undefineall(Preprocessor *preprocessor, const Token *directive) {
    (void)directive;
    Macros *macros = &preprocessor->macros;
    for (size_t i = preprocessor->first_live_macro, count = macros->history.count; i < count; i++)
        if (macros->history.items[i].location) // those of the command line stay
            macros_undefine(macros, macros->history.items[i].name);
    preprocessor->first_live_macro = macros->history.count;
}

static void skip_line(Preprocessor *preprocessor, const Token *directive) {
    (void)directive;
    Cursor *cursor = expansion_cursor(preprocessor);
    cursor->at = scan_line(cursor->at, cursor->end);
}

// Code may follow on the same line, so no more than the values is taken.
static void skip_timescale(Preprocessor *preprocessor, const Token *directive) {
    (void)directive;
    Cursor *cursor = expansion_cursor(preprocessor);
    for (bool has_more = true; has_more;) {
        const char *at = scan_blanks(cursor->at);
        at = *at == '`' ? scan_word(at + 1) : scan_word(scan_blanks(scan_class(at, CHARACTER_DIGIT)));
        at = scan_blanks(at);
        has_more = at[0] == '/' && at[1] != '/' && at[1] != '*';
        cursor->at = at + has_more;
    }
}

static const char *read_value(Preprocessor *preprocessor) {
    Token token;
    lexer_next(&preprocessor->lexer, expansion_cursor(preprocessor), &token);
    return names_text(&preprocessor->workspace->names, token.name);
}

static void skip_value(Preprocessor *preprocessor, const Token *directive) {
    (void)directive;
    read_value(preprocessor);
}

static void obey_default_nettype(Preprocessor *preprocessor, const Token *directive) {
    (void)directive;
    preprocessor->lexer.module_flags &= (uint16_t)~SYNTAX_NO_IMPLICIT_NETS;
    if (strcmp(read_value(preprocessor), "none") == 0)
        preprocessor->lexer.module_flags |= SYNTAX_NO_IMPLICIT_NETS;
}

static void obey_celldefine(Preprocessor *preprocessor, const Token *directive) {
    (void)directive;
    preprocessor->lexer.module_flags |= SYNTAX_CELL_DEFINE;
}

static void obey_endcelldefine(Preprocessor *preprocessor, const Token *directive) {
    (void)directive;
    preprocessor->lexer.module_flags &= (uint16_t)~SYNTAX_CELL_DEFINE;
}

static void obey_resetall(Preprocessor *preprocessor, const Token *directive) {
    (void)directive;
    preprocessor->lexer.module_flags = 0;
}

static void obey_begin_keywords(Preprocessor *preprocessor, const Token *directive) {
    (void)directive;
    array_push(&preprocessor->outer_dialects, preprocessor->lexer.is_plain_verilog);
    preprocessor->lexer.is_plain_verilog = string_starts_with(read_value(preprocessor), "1364");
}

static void obey_end_keywords(Preprocessor *preprocessor, const Token *directive) {
    (void)directive;
    if (preprocessor->outer_dialects.count)
        preprocessor->lexer.is_plain_verilog = array_pop(&preprocessor->outer_dialects);
}

static void obey_pragma(Preprocessor *preprocessor, const Token *directive) {
    Cursor *cursor = expansion_cursor(preprocessor);
    const char *line = cursor->at;
    skip_line(preprocessor, directive);
    size_t length = (size_t)(cursor->at - line);
    if (memmem(line, length, "begin_protected", strlen("begin_protected")) ||
        memmem(line, length, "data_block", strlen("data_block")))
        skip_encrypted(preprocessor, directive->span.begin, "end_protected");
}

static void obey_protected(Preprocessor *preprocessor, const Token *directive) {
    skip_encrypted(preprocessor, directive->span.begin, "`endprotected");
}

static void obey_include(Preprocessor *preprocessor, const Token *directive) {
    if (preprocessor->is_inactive)
        conditional_note_omitted(preprocessor, true);
    else
        expansion_include(preprocessor, directive);
}

typedef struct {
    const char *name;
    void (*obey)(Preprocessor *preprocessor, const Token *directive); // NULL if it changes nothing here
    bool counts_when_inactive;
} Directive;

// In alphabetical order.
static const Directive DIRECTIVES[] = {
    {"accelerate", NULL, false},
    {"autoexpand_vectornets", NULL, false},
    {"begin_keywords", obey_begin_keywords, false},
    {"celldefine", obey_celldefine, false},
    {"default_decay_time", skip_value, true},
    {"default_nettype", obey_default_nettype, false},
    {"default_trireg_strength", skip_value, true},
    {"define", obey_define, true},
    {"delay_mode_distributed", NULL, false},
    {"delay_mode_path", NULL, false},
    {"delay_mode_unit", NULL, false},
    {"delay_mode_zero", NULL, false},
    {"disable_portfaults", NULL, false},
    {"else", conditional_else, true},
    {"elsif", conditional_elsif, true},
    {"enable_portfaults", NULL, false},
    {"end_keywords", obey_end_keywords, false},
    {"endcelldefine", obey_endcelldefine, false},
    {"endif", conditional_endif, true},
    {"endprotect", NULL, false},
    {"expand_vectornets", NULL, false},
    {"ifdef", conditional_ifdef, true},
    {"ifndef", conditional_ifndef, true},
    {"include", obey_include, true},
    {"line", skip_line, true},
    {"noaccelerate", NULL, false},
    {"noexpand_vectornets", NULL, false},
    {"nosuppress_faults", NULL, false},
    {"nounconnected_drive", NULL, false},
    {"pragma", obey_pragma, true},
    {"protect", NULL, false},
    {"protected", obey_protected, true},
    {"protected128", obey_protected, true},
    {"resetall", obey_resetall, false},
    {"suppress_faults", NULL, false},
    {"timescale", skip_timescale, true},
    {"unconnected_drive", skip_value, true},
    {"undef", obey_undef, true},
    {"undefineall", obey_undefineall, false},
    {"uselib", skip_line, true},
};

static int compare_with_directive(const void *name, const void *directive) {
    return strcmp(name, ((const Directive *)directive)->name);
}

static void obey(Preprocessor *preprocessor, const Token *token) {
    array_last(&preprocessor->frames).directives++;
    const char *name = names_text(&preprocessor->workspace->names, token->name);
    const Directive *directive = *name < 'a' ? NULL
                                             : bsearch(name, DIRECTIVES, COUNT_OF(DIRECTIVES),
                                                       sizeof(Directive), compare_with_directive);
    if (!directive && preprocessor_is_reading(preprocessor))
        expansion_call_macro(preprocessor, token);
    else if (!directive)
        conditional_note_omitted(preprocessor, true);
    else if (directive->obey && (directive->counts_when_inactive || !preprocessor->is_inactive))
        directive->obey(preprocessor, token);
}

// ---- Tokens ----

static bool suggests_logic(TokenKind kind) {
    return kind == TOKEN_OPERATOR || kind == TOKEN_ASSIGN_OPERATOR || kind == TOKEN_STEP ||
           kind == TOKEN_QUESTION || kind == TOKEN_OPEN_PAREN;
}

static void report_invalid(Preprocessor *preprocessor, const Token *token) {
    static const char *const MESSAGES[] = {[STRAY_CHARACTER] = "this character has no meaning in Verilog",
                                           [OPEN_COMMENT] = "this comment never ends",
                                           [OPEN_STRING] = "this string does not end on its line"};
    preprocessor_report(preprocessor, token->span.begin, MESSAGES[token->tag]);
    // A file of other bytes would otherwise give an error for each.
    Cursor *cursor = expansion_cursor(preprocessor);
    while (cursor->at < cursor->end && (*cursor->at < '\t' || (uint8_t)*cursor->at > '~'))
        cursor->at++;
}

static void end_file(Preprocessor *preprocessor) {
    if (preprocessor->conditionals.count)
        preprocessor_report(preprocessor, array_last(&preprocessor->conditionals).location,
                            "this `ifdef has no `endif");
    preprocessor->conditionals.count = 0;
}

// Deals with a token that the parser may not see as it is. True if it is to be passed on.
static bool handle(Preprocessor *preprocessor, Token *token) {
    switch (token->kind) {
    case TOKEN_END:
        if (preprocessor->frames.count > 1) {
            preprocessor->frames.count--;
            return false;
        }
        end_file(preprocessor);
        return true;
    case TOKEN_DIRECTIVE:
        obey(preprocessor, token);
        return false;
    case TOKEN_TRANSLATE_OFF:
        conditional_translate_off(preprocessor, token->span.begin);
        return false;
    case TOKEN_TRANSLATE_ON:
        preprocessor->is_translate_off &= preprocessor->is_inactive;
        return false;
    case TOKEN_CODE_IN_COMMENTS:
        diagnostics_add_unread(
            &preprocessor->workspace->diagnostics,
            (Unread){.kind = "unsupported", .name = "read_comments_as_HDL", .location = token->span.begin});
        return false;
    case TOKEN_ENCRYPTED:
        skip_encrypted(preprocessor, token->span.begin, "end_protected");
        return false;
    default:
        break;
    }
    if (!preprocessor_is_reading(preprocessor)) {
        conditional_note_omitted(preprocessor, false);
        return false;
    }
    if (token->kind == TOKEN_MACRO_QUOTE)
        expansion_stringify(preprocessor, token);
    if (token->kind == TOKEN_INVALID)
        report_invalid(preprocessor, token);
    return token->kind != TOKEN_INVALID;
}

// Reads up to `most` tokens, and returns how many of them are to be passed on.
static size_t read_some(Preprocessor *preprocessor, Token *tokens, size_t most) {
    preprocessor->is_stopped |= preprocessor->workspace->diagnostics.counts[SEVERITY_ERROR] > MOST_ERRORS;
    if (preprocessor->is_stopped) {
        *tokens = (Token){.kind = TOKEN_END};
        return 1;
    }
    size_t count = lexer_read(&preprocessor->lexer, expansion_cursor(preprocessor), tokens, most);
    Token last = tokens[count - 1];
    count -= !token_is_plain(&last);
    if (!preprocessor_is_reading(preprocessor)) {
        for (; count; count--)
            conditional_note_omitted(preprocessor, suggests_logic(tokens[count - 1].kind));
        preprocessor->lexer.expects_digits = false;
    }
    if (count)
        preprocessor->previous_kind = tokens[count - 1].kind;
    if (!token_is_plain(&last) && handle(preprocessor, &last))
        tokens[count++] = last;
    return count;
}

static void next_token(Preprocessor *preprocessor, Token *token) {
    while (!read_some(preprocessor, token, 1))
        continue;
}

static bool is_star(const Token *token) {
    return token->kind == TOKEN_OPERATOR && token->tag == OPERATOR_MULTIPLY;
}

// Drops (* ... *), but @(*) is three tokens.
static void skip_attribute(Preprocessor *preprocessor, Token opening, TokenArray *tokens) {
    Token token;
    next_token(preprocessor, &token);
    if (token.kind == TOKEN_CLOSE_PAREN) {
        Location star = opening.span.begin + 1;
        array_push(tokens, {.kind = TOKEN_OPEN_PAREN, .span = {opening.span.begin, star}});
        array_push(tokens, {.kind = TOKEN_OPERATOR, .tag = OPERATOR_MULTIPLY, .span = {star, star + 1}});
        array_push(tokens, token);
        return;
    }
    for (bool follows_star = false; !follows_star || token.kind != TOKEN_CLOSE_PAREN;) {
        if (token.kind == TOKEN_END || token.kind == TOKEN_SEMICOLON) {
            preprocessor_report(preprocessor, opening.span.begin, "this attribute never ends");
            return;
        }
        follows_star = is_star(&token);
        next_token(preprocessor, &token);
    }
}

void preprocessor_read(Preprocessor *preprocessor, TokenArray *tokens) {
    for (size_t first = tokens->count; tokens->count == first;) {
        array_reserve(tokens, first + TOKENS_PER_READ);
        tokens->count += read_some(preprocessor, tokens->items + first, TOKENS_PER_READ);
        if (tokens->count > first && array_last(tokens).kind == TOKEN_OPEN_ATTRIBUTE)
            skip_attribute(preprocessor, array_pop(tokens), tokens);
    }
}

void preprocessor_start(Preprocessor *preprocessor, const Source *file) {
    preprocessor->frames.count = preprocessor->conditionals.count = preprocessor->outer_dialects.count = 0;
    array_push(&preprocessor->frames, {.cursor = cursor_start(file)});
    preprocessor->is_inactive = preprocessor->is_translate_off = preprocessor->lexer.expects_digits = false;
    preprocessor->lexer.module_flags = 0; // so that the order of files does not matter
    preprocessor->first_live_macro = 0;
    preprocessor->previous_kind = TOKEN_SEMICOLON;
    preprocessor->file_bytes += file->length;
}

bool preprocessor_define(Preprocessor *preprocessor, const char *definition) {
    const char *end = scan_word(definition);
    if (end == definition || (*end && *end != '='))
        return false;
    const char *value = *end ? end + 1 : "1";
    Macros *macros = &preprocessor->macros;
    Name name = names_intern(&preprocessor->workspace->names, definition, (size_t)(end - definition));
    macros_define(
        macros,
        (Macro){.name = name, .body = {arena_string(&macros->arena, value, strlen(value)), strlen(value)}});
    return true;
}

void preprocessor_free(Preprocessor *preprocessor) {
    map_free(&preprocessor->settings);
    map_free(&preprocessor->defined_when_tested);
    array_free(&preprocessor->omissions);
    array_free(&preprocessor->read_regions);
    macros_free(&preprocessor->macros);
    macros_free(&preprocessor->inactive_macros);
    array_free(&preprocessor->frames);
    array_free(&preprocessor->conditionals);
    array_free(&preprocessor->outer_dialects);
    map_free(&preprocessor->included_texts);
    array_free(&preprocessor->arguments.text);
    array_free(&preprocessor->arguments.ends);
    array_free(&preprocessor->expansion);
    lexer_free(&preprocessor->lexer);
}
