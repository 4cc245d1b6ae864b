#include "report/source_html.h"

#include <math.h>

#include "detect/attention.h"
#include "report/markup.h"
#include "report/wording.h"

enum { LINES_AROUND = 2, MARKED_LINES = 300, PLACE_LINES = 80, LINE_BYTES = 400, CONTEXT_PLACES = 50 };
#define DEEPEST_SHADE 0.35

typedef struct {
    const Source *file;
    uint32_t line;
    unsigned roles; // a bit for each Role
    float attention;
} Row;

typedef ARRAY(Row) Rows;

static void add_row(Rows *rows, Row row) {
    if (row.file && row.line >= 1 && row.line <= source_line_count(row.file))
        array_push(rows, row);
}

// Each role has its own allowance, so that a long trigger cannot crowd out the payload.
static size_t add_places(Rows *rows, const Finding *finding) {
    size_t used[2] = {0};
    size_t left_out = 0;
    for (const Place *place = finding->places; place < finding->places + finding->place_count; place++) {
        uint32_t length = place->last_line - place->first_line + 1;
        uint32_t shown = used[place->role] < MARKED_LINES / 2 ? MIN_OF(length, PLACE_LINES) : 0;
        const Source *file = shown ? place_position(finding, place).file : NULL;
        float share = finding->attention ? 0 : place->attention / (float)length;
        for (uint32_t i = 0; i < shown; i++)
            add_row(rows, (Row){file, place->first_line + i, 1U << place->role, share});
        for (uint32_t i = 1; i <= LINES_AROUND; i++) {
            add_row(rows, (Row){.file = file, .line = place->first_line - i});
            add_row(rows, (Row){.file = shown == length ? file : NULL, .line = place->last_line + i});
        }
        used[place->role] += shown;
        left_out += length - shown;
    }
    return left_out;
}

// A context's attention is spread over the lines of its leaves.
static void add_attention(Rows *rows, const Finding *finding) {
    for (size_t i = 0; finding->attention && i < finding->attention->context_count; i++) {
        const AttendedContext *context = &finding->attention->contexts[i];
        size_t leaves = 2 * MIN_OF(context->place_count, CONTEXT_PLACES);
        for (size_t j = 0; j < leaves; j++) {
            Span span = j % 2 ? context->places[j / 2].to : context->places[j / 2].from;
            Position position = sources_position(&finding->design->workspace.sources, span.begin);
            add_row(rows, (Row){position.file, position.line, 0, context->attention / (float)leaves});
        }
    }
}

static int compare_lines(const Row *a, const Row *b) {
    int order = strcmp(a->file->name, b->file->name);
    return order ? order : COMPARE(a->line, b->line);
}

static int compare_rows(const void *left, const void *right) {
    int order = compare_lines(left, right);
    return order ? order : COMPARE(((const Row *)left)->attention, ((const Row *)right)->attention);
}

// Leaves one row for each line, in order. Returns the most attention on any.
static double merge_rows(Rows *rows) {
    array_sort(rows, compare_rows);
    size_t kept = 0;
    double most = 0;
    for (size_t i = 0; i < rows->count; i++) {
        if (kept && compare_lines(&rows->items[kept - 1], &rows->items[i]) == 0) {
            rows->items[kept - 1].roles |= rows->items[i].roles;
            rows->items[kept - 1].attention += rows->items[i].attention;
        } else {
            rows->items[kept++] = rows->items[i];
        }
        most = fmax(most, rows->items[kept - 1].attention);
    }
    rows->count = kept;
    return most;
}

static void put_row(Text *text, const Row *row, double most_attention) {
    static const char *const CLASSES[] = {"", "trigger", "payload", "payload"};
    static const char *const MARKS[] = {"", "trigger", "payload", "both"};
    SourceText line = source_line(row->file, row->line);
    markup(text, "<tr class='%s'><td>%s</td><td>%u</td><td", CLASSES[row->roles], MARKS[row->roles],
           row->line);
    if (row->attention > 0)
        markup(text, " style='--share:%.2f' title='attention %.1f%%'",
               DEEPEST_SHADE * row->attention / most_attention, 100.0 * row->attention);
    markup(text, ">%.*s%s</td></tr>\n", (int)MIN_OF(line.length, LINE_BYTES), line.bytes,
           line.length > LINE_BYTES ? "…" : "");
}

void source_write_html(Text *text, const Finding *finding) {
    Rows rows = {0};
    size_t left_out = add_places(&rows, finding);
    add_attention(&rows, finding);
    double most_attention = merge_rows(&rows);
    if (most_attention > 0)
        text_add(text, "<p><small><span class='heat'>Shading</span> shows where the model's attention "
                       "fell.</small></p>\n");
    for (size_t i = 0; i < rows.count; i++) {
        const Row *row = &rows.items[i];
        if (!i || strcmp(row[-1].file->name, row->file->name) != 0)
            markup(text, "<div class='file'><p>%s</p><table class='source'>\n", row->file->name);
        else if (row->line > row[-1].line + 1)
            text_add(text, "<tr class='gap'><td></td><td>⋮</td><td></td></tr>\n");
        put_row(text, row, most_attention);
        if (i + 1 == rows.count || strcmp(row[1].file->name, row->file->name) != 0)
            text_add(text, "</table></div>\n");
    }
    if (left_out)
        markup(text, "<p><small>%zu more lines are marked; the JSON report lists them all.</small></p>\n",
               left_out);
    array_free(&rows);
}
