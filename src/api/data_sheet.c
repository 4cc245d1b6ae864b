#include "api/data_sheet.h"

#include <strings.h>

#include "lab/manifest.h"
#include "lab/sheet.h"
#include "verilog/lexer.h"

// A table's "pin" column may hold numbers, so it is the last choice.
static const char *const NAME_COLUMNS[] = {"name",   "pin name", "port name", "signal name",
                                           "signal", "port",     "pin"};

// Takes `a, b[7:0]` as well as `input wire [7:0] b;`.
static void read_names(Prior *prior, Arena *arena, const char *text) {
    static const char SEPARATORS[] = " \t,;\"";
    NamedBits declared = {0};
    bool follows_name = false;
    for (text += strspn(text, SEPARATORS); *text && *text != '#' && !string_starts_with(text, "//");
         text += strspn(text, SEPARATORS)) {
        size_t length = strcspn(text, SEPARATORS);
        const char *bracket = memchr(text, '[', length);
        length = bracket && strchr(bracket, ']') ? MAX_OF(length, (size_t)(strchr(bracket, ']') + 1 - text))
                                                 : length;
        size_t range_length = *text == '[' ? strcspn(text, "]") + 1 : length;
        NamedBits word = named_bits_parse(arena, arena_string(arena, text, MIN_OF(length, range_length)));
        bool is_range = *text == '[';
        TokenKind kind = KEYWORDS[keyword_number(word.name)].kind;
        text += MIN_OF(length, range_length);
        if (is_range && follows_name && word.has_range) {
            word.name = array_last(&prior->pins).name;
            array_last(&prior->pins) = word;
        } else if (is_range || kind == TOKEN_DIRECTION) {
            declared = word;
        } else if (kind != TOKEN_DECLARATION && kind != TOKEN_TYPE && kind != TOKEN_SIGNING) {
            declared.name = word.name;
            array_push(&prior->pins, word.has_range ? word : declared);
        }
        follows_name = !is_range && kind == TOKEN_IDENTIFIER;
    }
}

static const char *name_column(const char *path) {
    const char *found = NULL;
    for (size_t i = 0; i < COUNT_OF(NAME_COLUMNS) && !found; i++) {
        Workspace trial = {0};
        Sheet sheet = {0};
        found = sheet_read(&sheet, &trial, path, NAME_COLUMNS[i]) ? NAME_COLUMNS[i] : NULL;
        array_free(&sheet);
        workspace_free(&trial);
    }
    return found;
}

static void read_table(Prior *prior, Workspace *workspace, const char *path) {
    const char *heading = name_column(path);
    Sheet sheet = {0};
    if (sheet_read(&sheet, workspace, path, heading ? heading : NAME_COLUMNS[0]) && heading) {
        size_t column = 0;
        while (strcasecmp(sheet.items[0].cells[column], heading) != 0)
            column++;
        for (size_t row = 1; row < sheet.count; row++)
            if (column < sheet.items[row].count)
                read_names(prior, &workspace->arena, sheet.items[row].cells[column]);
    }
    array_free(&sheet);
}

static void read_list(Prior *prior, Workspace *workspace, const char *path) {
    const Source *source = workspace_read(workspace, path, (Span){0});
    if (source && memchr(source->text, '\0', source->length))
        workspace_error(workspace, "ports", NO_LOCATION, "%s is not plain text; save it as UTF-8", path);
    for (uint32_t number = 1; source && number <= source_line_count(source); number++) {
        SourceText line = source_line(source, number);
        read_names(prior, &workspace->arena, arena_string(&workspace->arena, line.bytes, line.length));
    }
}

bool data_sheet_read(Prior *prior, Workspace *workspace, const char *path) {
    prior->data_sheet = path;
    (manifest_is_named(path) ? read_table : read_list)(prior, workspace, path);
    if (!prior->pins.count && !diagnostics_failed(&workspace->diagnostics))
        workspace_error(workspace, "ports", NO_LOCATION, "%s lists no pins", path);
    return !diagnostics_failed(&workspace->diagnostics);
}
