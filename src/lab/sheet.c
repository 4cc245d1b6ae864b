#include "lab/sheet.h"

#include <csv.h>
#include <strings.h>

#define NO_BREAK_SPACE "\xC2\xA0"

typedef struct {
    Arena *arena;
    Sheet *sheet;
    StringArray cells;
    bool has_text;
    Location row_start;
    bool row_ended;
} SheetParser;

static size_t blank_length(const char *bytes, size_t length, bool at_end) {
    if (length >= 2 && memcmp(at_end ? bytes + length - 2 : bytes, NO_BREAK_SPACE, 2) == 0)
        return 2;
    return length && strchr(" \t\r\n", bytes[at_end ? length - 1 : 0]);
}

static void take_cell(void *cell, size_t length, void *context) {
    SheetParser *parser = context;
    const char *bytes = cell ? cell : "";
    for (size_t blank = 0; (blank = blank_length(bytes, length, false)); length -= blank)
        bytes += blank;
    for (size_t blank = 0; (blank = blank_length(bytes, length, true));)
        length -= blank;
    array_push(&parser->cells, arena_string(parser->arena, bytes, length));
    parser->has_text |= length > 0;
}

static void take_row(int terminator, void *context) {
    (void)terminator;
    SheetParser *parser = context;
    StringArray *cells = &parser->cells;
    if (parser->has_text)
        array_push(parser->sheet,
                   (SheetRow){(const char **)arena_copy(parser->arena, (const void *)cells->items,
                                                        cells->count, sizeof *cells->items),
                              cells->count, parser->row_start});
    cells->count = 0;
    parser->has_text = false;
    parser->row_ended = true;
}

static void *resize_buffer(void *block, size_t size) {
    return memory_resize(block, size, 1);
}

// The text is fed line by line, so that each row knows where it starts. False if it ends inside quotes.
static bool parse_rows(SheetParser *parser, const Source *source, size_t begin, size_t end, char separator) {
    struct csv_parser csv;
    csv_init(&csv, CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&csv, (unsigned char)separator);
    csv_set_realloc_func(&csv, resize_buffer);
    csv_set_blk_size(&csv, end - begin + 1);
    parser->row_ended = true;
    while (begin < end) {
        size_t length = MIN_OF(strcspn(source->text + begin, "\r\n") + 1, end - begin);
        if (parser->row_ended)
            parser->row_start = source->start + (Location)begin;
        parser->row_ended = false;
        csv_parse(&csv, source->text + begin, length, take_cell, take_row, parser);
        begin += length;
    }
    // libcsv reports an open quote only in strict mode, which would also refuse a quote inside a cell.
    csv_set_opts(&csv, CSV_STRICT | CSV_STRICT_FINI);
    bool is_closed = csv_fini(&csv, take_cell, take_row, parser) == 0;
    csv_free(&csv);
    array_free(&parser->cells);
    return is_closed;
}

// The number of cells in the line, or 0 if none of them is `key`.
static size_t header_width(const Source *source, size_t begin, size_t end, char separator, const char *key) {
    Arena arena = {0};
    Sheet sheet = {0};
    parse_rows(&(SheetParser){.arena = &arena, .sheet = &sheet}, source, begin, end, separator);
    size_t width = 0;
    for (size_t cell = 0; sheet.count && cell < sheet.items[0].count; cell++)
        width = strcasecmp(sheet.items[0].cells[cell], key) == 0 ? sheet.items[0].count : width;
    array_free(&sheet);
    arena_free(&arena);
    return width;
}

// Returns the separator, or 0.
static char find_header(const Source *source, const char *key, size_t *begin) {
    enum { MAX_TITLE_LINES = 100 };
    for (size_t line = 0; line < MAX_TITLE_LINES && *begin < source->length; line++) {
        size_t end = *begin + strcspn(source->text + *begin, "\r\n");
        char best = 0;
        size_t widest = 0;
        for (const char *separator = "\t,;|"; *separator; separator++) {
            size_t width = header_width(source, *begin, end, *separator, key);
            if (width > widest)
                best = *separator;
            widest = MAX_OF(widest, width);
        }
        if (best)
            return best;
        *begin = end + 1;
    }
    return 0;
}

bool sheet_read(Sheet *sheet, Workspace *workspace, const char *path, const char *key_column) {
    const Source *source = workspace_read(workspace, path, (Span){0});
    if (!source)
        return false;
    if (strlen(source->text) != source->length) {
        workspace_error(workspace, "manifest", NO_LOCATION, "%s is not text; save it as CSV in UTF-8", path);
        return false;
    }
    size_t begin = 0;
    char separator = find_header(source, key_column, &begin);
    if (!separator) {
        workspace_error(
            workspace, "manifest", source->start,
            "no header row: one column must be named '%s', with tabs, commas or semicolons between "
            "the columns",
            key_column);
        return false;
    }
    SheetParser parser = {.arena = &workspace->arena, .sheet = sheet};
    if (parse_rows(&parser, source, begin, source->length, separator))
        return true;
    workspace_error(workspace, "manifest", parser.row_start, "a quote in this row is never closed");
    return false;
}

void sheet_append_cell(Text *text, const char *cell) {
    size_t length = strlen(cell);
    if (strcspn(cell, "\t\r\n\"") == length) {
        text_add(text, cell);
        return;
    }
    size_t room = 2 * length + 2;
    array_reserve(text, text->count + room);
    text->count += csv_write(text->items + text->count, room, cell, length);
}
