// Arguments go into the body as they are written, and the result is read again like any other text. A call
// in an argument is thus expanded where it lands, and a macro that calls itself meets LIMIT_MACRO_DEPTH.
#include "verilog/macro.h"

enum { NO_DEFINITION = MAP_ABSENT - 1 };

const Macro *macros_find(const Macros *macros, Name name) {
    uint32_t index = map_get(&macros->current, name);
    return index >= NO_DEFINITION || macros->history.items[index].is_undefined
               ? NULL
               : &macros->history.items[index];
}

void macros_define(Macros *macros, Macro macro) {
    macro.previous = map_intern(&macros->current, macro.name, NO_DEFINITION);
    map_put(&macros->current, macro.name, (uint32_t)macros->history.count);
    array_push(&macros->history, macro);
}

void macros_undefine(Macros *macros, Name name) {
    if (macros_find(macros, name))
        macros_define(macros, (Macro){.name = name, .is_undefined = true});
}

void macros_rewind(Macros *macros, size_t count) {
    while (macros->history.count > count) {
        Macro last = array_pop(&macros->history);
        map_put(&macros->current, last.name, last.previous);
    }
}

void macros_free(Macros *macros) {
    arena_free(&macros->arena);
    array_free(&macros->history);
    map_free(&macros->current);
}

// As scan_piece(), and the marks `", `\`" and `` are pieces too.
static const char *scan_macro_piece(const char *at, const char *end) {
    if (at[0] == '`' && (at[1] == '"' || at[1] == '`'))
        return at + 2;
    return strncmp(at, "`\\`\"", 4) == 0 ? at + 4 : scan_piece(at, end);
}

static bool is_line_end(char character) {
    return character == '\n' || character == '\r';
}

static const char *after_line_end(const char *at) {
    return at + (at[0] == '\r' && at[1] == '\n' ? 2 : 1);
}

static SourceText trimmed(const char *begin, const char *end) {
    while (begin < end && character_is(*begin, CHARACTER_SPACE))
        begin++;
    while (end > begin && character_is(end[-1], CHARACTER_SPACE))
        end--;
    return (SourceText){begin, (size_t)(end - begin)};
}

// Gathers a line with its continuations. A // comment may end in a continuation too.
static void read_logical_line(Cursor *cursor, Text *line) {
    const char *at = cursor->at;
    bool is_quoted = false;
    while (at < cursor->end && !is_line_end(*at)) {
        const char *after = is_quoted ? at : scan_comment(at, cursor->end);
        if (after > at) {
            text_add(line, " ");
            after -= at[1] == '/' && after[-1] == '\\';
        } else if (*at == '\\' && is_line_end(*scan_blanks(at + 1))) {
            text_add(line, "\n");
            after = after_line_end(scan_blanks(at + 1));
        } else {
            after = scan_macro_piece(at, cursor->end);
            is_quoted ^= at[0] == '`' && at[1] == '"';
            text_append(line, at, (size_t)(after - at));
        }
        at = after;
    }
    cursor->at = at;
}

// Copies up to the `,` or `)` that ends an argument, without comments.
static bool read_argument(Cursor *cursor, Text *argument) {
    for (size_t depth = 0; cursor->at < cursor->end;) {
        const char *at = cursor->at;
        if (!depth && (*at == ',' || *at == ')'))
            return true;
        depth += *at == '(' || *at == '[' || *at == '{';
        depth -= depth && (*at == ')' || *at == ']' || *at == '}');
        cursor->at = scan_comment(at, cursor->end);
        if (cursor->at > at) {
            text_add(argument, " ");
        } else {
            cursor->at = scan_macro_piece(at, cursor->end);
            text_append(argument, at, (size_t)(cursor->at - at));
        }
    }
    return false;
}

bool macro_read_arguments(Cursor *cursor, MacroArguments *arguments) {
    arguments->text.count = arguments->ends.count = 0;
    do {
        cursor->at++;
        if (!read_argument(cursor, &arguments->text))
            return false;
        array_push(&arguments->ends, (uint32_t)arguments->text.count);
        array_push(&arguments->text, '\0');
    } while (*cursor->at == ',');
    cursor->at++;
    return true;
}

static SourceText argument_text(const MacroArguments *arguments, size_t index) {
    if (index >= arguments->ends.count)
        return (SourceText){"", 0};
    const char *text = arguments->text.items;
    return trimmed(text + (index ? arguments->ends.items[index - 1] + 1 : 0),
                   text + arguments->ends.items[index]);
}

// A parameter list reads like the arguments of a call, each being `name` or `name = default`.
static bool read_parameters(Macros *macros, Names *names, Cursor *line, Macro *macro) {
    MacroArguments list = {0};
    bool is_valid = macro_read_arguments(line, &list);
    size_t count = list.ends.count == 1 && !argument_text(&list, 0).length ? 0 : list.ends.count;
    MacroParameter *parameters = ARENA_NEW(&macros->arena, MacroParameter, count);
    for (size_t i = 0; is_valid && i < count; i++) {
        SourceText text = argument_text(&list, i);
        const char *name_end = scan_word(text.bytes);
        SourceText rest = trimmed(name_end, text.bytes + text.length);
        parameters[i].name = names_intern(names, text.bytes, (size_t)(name_end - text.bytes));
        is_valid = parameters[i].name && (!rest.length || *rest.bytes == '=');
        if (is_valid && rest.length) {
            rest = trimmed(rest.bytes + 1, rest.bytes + rest.length);
            parameters[i].fallback =
                (SourceText){arena_string(&macros->arena, rest.bytes, rest.length), rest.length};
        }
    }
    macro->parameters = parameters;
    macro->parameter_count = (uint32_t)count;
    array_free(&list.text);
    array_free(&list.ends);
    return is_valid;
}

bool macro_read_definition(Macros *macros, Names *names, Cursor *cursor, Macro *macro) {
    *macro = (Macro){.location = cursor_location(cursor)};
    Text text = {0};
    read_logical_line(cursor, &text);
    const char *kept = arena_string(&macros->arena, text.items, text.count);
    Cursor line = {scan_class(kept, CHARACTER_SPACE), kept + text.count, NULL};
    array_free(&text);

    const char *name = line.at;
    line.at = scan_word(name);
    macro->name = names_intern(names, name, (size_t)(line.at - name));
    macro->takes_arguments = *line.at == '(';
    if (!macro->name || (macro->takes_arguments && !read_parameters(macros, names, &line, macro)))
        return false;
    macro->body = trimmed(line.at, line.end);
    return true;
}

bool macro_accepts(const Macro *macro, const MacroArguments *arguments) {
    if (!macro->parameter_count)
        return arguments->ends.count == 1 && !argument_text(arguments, 0).length;
    for (size_t i = arguments->ends.count; i < macro->parameter_count; i++)
        if (!macro->parameters[i].fallback.bytes)
            return false;
    return arguments->ends.count <= macro->parameter_count;
}

// An argument that is a macro's name pastes as that macro's text: with `define N 4, x``p`` gives x4.
static SourceText pasted_text(const Macros *macros, const Names *names, SourceText text) {
    if (!text.length || *text.bytes != '`')
        return text;
    const Macro *macro = macros_find(macros, names_find(names, text.bytes + 1, text.length - 1));
    return macro && !macro->takes_arguments ? macro->body : text;
}

static void append_argument(Text *expansion, SourceText argument, bool is_pasted) {
    text_append(expansion, argument.bytes, argument.length);
    // Trimming took the blank that ends an escaped name.
    if (!is_pasted && argument.length && memchr(argument.bytes, '\\', argument.length) &&
        argument.bytes[argument.length - 1] != '"')
        text_add(expansion, " ");
}

void macro_substitute(const Macros *macros, const Names *names, const Macro *macro,
                      const MacroArguments *arguments, size_t limit, Text *expansion) {
    Map places = {0};
    for (uint32_t i = 0; i < macro->parameter_count; i++)
        map_put(&places, macro->parameters[i].name, i);
    const char *end = macro->body.bytes + macro->body.length;
    bool follows_paste = false;
    for (const char *at = macro->body.bytes, *after = NULL; at < end && expansion->count <= limit;
         at = after) {
        after = *at == '\\' ? at + 1 : scan_macro_piece(at, end);
        size_t length = (size_t)(after - at);
        bool may_be_parameter = places.count && character_is(*at, CHARACTER_LETTER);
        uint32_t place = may_be_parameter ? map_get(&places, names_find(names, at, length)) : MAP_ABSENT;
        bool is_paste = length == 2 && memcmp(at, "``", 2) == 0;
        if (place != MAP_ABSENT) {
            SourceText argument = argument_text(arguments, place);
            if (!argument.length)
                argument = macro->parameters[place].fallback;
            bool is_pasted = follows_paste || strncmp(after, "``", 2) == 0;
            append_argument(expansion, is_pasted ? pasted_text(macros, names, argument) : argument,
                            is_pasted);
        } else if (!is_paste) {
            text_append(expansion, at, length);
        }
        follows_paste = is_paste;
    }
    map_free(&places);
}
