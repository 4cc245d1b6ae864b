// A text stays on the stack until something is asked for past its end, so that a macro which ends in a call
// of itself deepens the stack as any other recursion does. Depth and bytes together bound the work.
#include "verilog/expansion.h"

// A text costs memory even if it is empty. Large designs earn room in proportion to their files.
enum { BYTES_PER_TEXT = 32, FREE_BYTES_PER_FILE_BYTE = 4 };

static bool allows(Preprocessor *preprocessor, Limit limit, uint64_t amount, Location location) {
    preprocessor->is_stopped |= !workspace_allows(preprocessor->workspace, limit, amount, location);
    return !preprocessor->is_stopped;
}

static uint64_t earned_bytes(const Preprocessor *preprocessor) {
    return preprocessor->file_bytes * FREE_BYTES_PER_FILE_BYTE;
}

static bool spend(Preprocessor *preprocessor, uint64_t bytes, Location location) {
    preprocessor->expansion_bytes += bytes + BYTES_PER_TEXT;
    uint64_t earned = MIN_OF(earned_bytes(preprocessor), preprocessor->expansion_bytes);
    return allows(preprocessor, LIMIT_EXPANSION_BYTES, preprocessor->expansion_bytes - earned, location);
}

static void push(Preprocessor *preprocessor, const Source *source, Location location) {
    if (!source) {
        allows(preprocessor, LIMIT_EXPANSION_BYTES, UINT64_MAX, location);
        return;
    }
    Frame frame = array_last(&preprocessor->frames);
    frame.cursor = cursor_start(source);
    frame.directives = 0;
    if (source->is_expansion ? allows(preprocessor, LIMIT_MACRO_DEPTH, ++frame.macro_depth, location)
                             : allows(preprocessor, LIMIT_INCLUDE_DEPTH, ++frame.include_depth, location))
        array_push(&preprocessor->frames, frame);
}

// Leaves the cursor at what follows, which may lie beyond the end of a macro's text.
static Cursor *skip_to_code(Preprocessor *preprocessor) {
    for (;;) {
        Cursor *cursor = expansion_cursor(preprocessor);
        const char *at = scan_class(cursor->at, CHARACTER_SPACE);
        cursor->at = scan_comment(at, cursor->end);
        if (cursor->at == cursor->end && cursor->source->is_expansion)
            preprocessor->frames.count--;
        else if (cursor->at == at)
            return cursor;
    }
}

static bool read_arguments(Preprocessor *preprocessor, const Macro *macro, Span *call) {
    Workspace *workspace = preprocessor->workspace;
    const char *name = names_text(&workspace->names, macro->name);
    Cursor *cursor = skip_to_code(preprocessor);
    bool is_valid = false;
    if (*cursor->at != '(')
        workspace_error(workspace, "macro", call->begin, "`%s needs arguments", name);
    else if (!macro_read_arguments(cursor, &preprocessor->arguments))
        workspace_error(workspace, "macro", call->begin, "the arguments of `%s never end", name);
    else if (!macro_accepts(macro, &preprocessor->arguments))
        workspace_error(workspace, "macro", call->begin, "`%s takes %u arguments, not %zu", name,
                        macro->parameter_count, preprocessor->arguments.ends.count);
    else
        is_valid = true;
    call->end = cursor_location(cursor);
    return is_valid;
}

static bool expand_built_in(Preprocessor *preprocessor, const char *name, Location location) {
    bool is_line = strcmp(name, "__LINE__") == 0;
    if (!is_line && strcmp(name, "__FILE__") != 0)
        return false;
    Position position = sources_position(&preprocessor->workspace->sources, location);
    if (is_line) {
        text_format(&preprocessor->expansion, "%u", position.line);
        return true;
    }
    text_add(&preprocessor->expansion, "\"");
    for (const char *at = position.file->name; *at; at++)
        text_format(&preprocessor->expansion, *at == '"' || *at == '\\' || *at < ' ' ? "\\%03o" : "%c",
                    (uint8_t)*at);
    text_add(&preprocessor->expansion, "\"");
    return true;
}

// So that reading can go on: nothing where a statement or an item may start, and elsewhere a number.
static void guess_undefined(Preprocessor *preprocessor) {
    TokenKind previous = preprocessor->previous_kind;
    Cursor *cursor = expansion_cursor(preprocessor);
    const char *next = scan_class(cursor->at, CHARACTER_SPACE);
    if (*next == '(') {
        cursor->at = next;
        macro_read_arguments(cursor, &preprocessor->arguments);
    }
    bool may_start = (previous == TOKEN_COLON && *next == '(') || previous == TOKEN_SEMICOLON ||
                     previous == TOKEN_CLOSE_PAREN || previous >= TOKEN_BEGIN ||
                     previous == TOKEN_END_MODULE ||
                     (previous >= TOKEN_MODULE && character_is(*next, CHARACTER_LETTER));
    if (!may_start || *next == ':' || *next == ',') // or the label of a case
        text_add(&preprocessor->expansion, "1");
}

void expansion_call_macro(Preprocessor *preprocessor, const Token *token) {
    Workspace *workspace = preprocessor->workspace;
    const char *name = names_text(&workspace->names, token->name);
    const Macro *macro = macros_find(&preprocessor->macros, token->name);
    if (!macro && preprocessor->settings.count)
        macro = macros_find(&preprocessor->inactive_macros, token->name);
    Span call = token->span;
    preprocessor->expansion.count = 0;
    if (macro) {
        if (macro->takes_arguments && !read_arguments(preprocessor, macro, &call))
            return;
        uint64_t limit = limit_value(&workspace->limits, LIMIT_EXPANSION_BYTES) + earned_bytes(preprocessor);
        macro_substitute(&preprocessor->macros, &workspace->names, macro, &preprocessor->arguments, limit,
                         &preprocessor->expansion);
    } else if (!expand_built_in(preprocessor, name, call.begin)) {
        // Simulators bring the macros of UVM with them, so deliveries do not.
        if (!preprocessor->settings.count && !string_starts_with(name, "uvm_"))
            workspace_error(workspace, "undefined-macro", call.begin,
                            "`%s is not defined; give its header too, or use -D %s=VALUE", name, name);
        guess_undefined(preprocessor);
    }
    SourceText text = {preprocessor->expansion.items, preprocessor->expansion.count};
    size_t work = macro ? MAX_OF(text.length, macro->body.length + macro->parameter_count) : text.length;
    if (spend(preprocessor, work, call.begin))
        push(preprocessor,
             sources_add_expansion(&workspace->sources, name, text, call,
                                   macro ? macro->location : NO_LOCATION),
             call.begin);
}

void expansion_stringify(Preprocessor *preprocessor, Token *token) {
    Names *names = &preprocessor->workspace->names;
    size_t depth = preprocessor->frames.count;
    Text text = {0};
    while (!preprocessor->is_stopped && preprocessor->frames.count >= depth) {
        Cursor *cursor = expansion_cursor(preprocessor);
        const char *at = cursor->at;
        if (at == cursor->end) {
            if (preprocessor->frames.count == depth)
                break;
            preprocessor->frames.count--;
        } else if (string_starts_with(at, "`\\`\"")) {
            text_add(&text, "\"");
            cursor->at += 4;
        } else if (string_starts_with(at, "`\"")) {
            cursor->at += 2;
            if (preprocessor->frames.count == depth)
                break;
        } else if (*at == '`' &&
                   macros_find(&preprocessor->macros,
                               names_find(names, at + 1, (size_t)(scan_word(at + 1) - at - 1)))) {
            Token call;
            lexer_next(&preprocessor->lexer, cursor, &call);
            expansion_call_macro(preprocessor, &call);
        } else {
            array_push(&text, *cursor->at++);
        }
    }
    token->kind = TOKEN_STRING;
    token->name = names_intern(names, text.items, text.count);
    token->span.end = cursor_location(expansion_cursor(preprocessor));
    array_free(&text);
}

// A name in quotes or angle brackets, which macros may supply. Backslashes in it are Windows's slashes.
static const char *read_file_name(Preprocessor *preprocessor) {
    Workspace *workspace = preprocessor->workspace;
    while (!preprocessor->is_stopped) {
        Cursor *cursor = skip_to_code(preprocessor);
        if (*cursor->at == '"' || *cursor->at == '<') {
            size_t length = strcspn(cursor->at + 1, *cursor->at == '"' ? "\"\r\n" : ">\r\n");
            char *name = arena_string(&workspace->arena, cursor->at + 1, length);
            cursor->at += length + 1;
            if (*cursor->at != '"' && *cursor->at != '>')
                return NULL;
            cursor->at++;
            for (char *slash = strchr(name, '\\'); slash; slash = strchr(slash, '\\'))
                *slash = '/';
            return name;
        }
        if (*cursor->at != '`')
            return NULL;
        Token token;
        lexer_next(&preprocessor->lexer, cursor, &token);
        if (token.kind == TOKEN_MACRO_QUOTE) {
            expansion_stringify(preprocessor, &token);
            return names_text(&workspace->names, token.name);
        }
        expansion_call_macro(preprocessor, &token);
    }
    return NULL;
}

void expansion_include(Preprocessor *preprocessor, const Token *directive) {
    Workspace *workspace = preprocessor->workspace;
    Location location = directive->span.begin;
    const char *name = read_file_name(preprocessor);
    if (!name) {
        workspace_error(workspace, "syntax", location, "expected a file name in quotes after `include");
        return;
    }
    Span use = {location, cursor_location(expansion_cursor(preprocessor))};
    if (!spend(preprocessor, 0, location))
        return;
    const Source *file = preprocessor->open_include(preprocessor->include_context, name, use);
    if (!file)
        return;
    uint32_t fresh = (uint32_t)preprocessor->included_texts.count;
    if (map_intern(&preprocessor->included_texts, (uintptr_t)file->text, fresh) == fresh)
        preprocessor->file_bytes += file->length;
    else if (!spend(preprocessor, file->length, location))
        return;
    push(preprocessor, sources_include_again(&workspace->sources, file, use), location);
}
