#include "emit/edits.h"

#include <ctype.h>

bool edits_can_reach(const Sources *sources, Span span) {
    const Source *source = sources_find(sources, span.begin);
    return source && !source->is_expansion && span.begin <= span.end &&
           sources_find(sources, span.end) == source;
}

void edits_add(Edits *edits, Span span, bool is_marked, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vformat(&edits->arena, format, arguments);
    va_end(arguments);
    array_push(&edits->list, {span, text, (uint32_t)edits->list.count, is_marked});
}

static int compare_edits(const void *left, const void *right) {
    const Edit *a = left;
    const Edit *b = right;
    int order = COMPARE(map_pair(a->span.begin, a->span.end), map_pair(b->span.begin, b->span.end));
    return order ? order : COMPARE(a->order, b->order);
}

typedef struct {
    Text text;
    uint32_t line;
    uint32_t first_written, last_written; // the lines of the last piece that hold more than blanks
} Output;

static void write_piece(Output *output, const char *bytes, size_t length) {
    text_append(&output->text, bytes, length);
    output->first_written = 0;
    for (size_t i = 0; i < length; i++) {
        output->line += bytes[i] == '\n';
        if (!isspace((unsigned char)bytes[i])) {
            output->first_written = output->first_written ? output->first_written : output->line;
            output->last_written = output->line;
        }
    }
}

// Returns the first edit that lies past the file.
static size_t edit_file(Edits *edits, size_t next, const Source *source, EditedFiles *files) {
    const char *path = arena_string(&edits->arena, source->name, strlen(source->name));
    Output output = {.line = 1};
    uint32_t copied = 0;
    for (; next < edits->list.count && edits->list.items[next].span.begin <= source->start + source->length;
         next++) {
        Edit edit = edits->list.items[next];
        write_piece(&output, source->text + copied, edit.span.begin - source->start - copied);
        write_piece(&output, edit.text, strlen(edit.text));
        if (edit.is_marked && output.first_written)
            array_push(&files->marked, {path, output.first_written, output.last_written});
        copied = edit.span.end - source->start;
    }
    write_piece(&output, source->text + copied, source->length - copied);
    array_push(
        &files->files,
        {path, {arena_string(&edits->arena, output.text.items, output.text.count), output.text.count}});
    array_free(&output.text);
    return next;
}

EditedFiles edits_apply(Edits *edits, const Sources *sources) {
    EditedFiles files = {0};
    array_sort(&edits->list, compare_edits);
    for (size_t next = 0; next < edits->list.count;)
        next = edit_file(edits, next, sources_find(sources, edits->list.items[next].span.begin), &files);
    return files;
}

void edited_files_free(EditedFiles *files) {
    array_free(&files->files);
    array_free(&files->marked);
}

void edits_free(Edits *edits) {
    arena_free(&edits->arena);
    array_free(&edits->list);
}
