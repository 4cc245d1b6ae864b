#include "base/source.h"

#include <string.h>

#include "base/file.h"

static const Source *add(Sources *sources, Source source) {
    const Source *last = sources->texts.count ? array_last(&sources->texts) : NULL;
    uint64_t start = last ? (uint64_t)last->start + last->length + 1 : 1;
    if (start + source.length >= UINT32_MAX)
        return NULL;
    source.start = (Location)start;
    array_push(&sources->texts, arena_copy(&sources->arena, &source, 1, sizeof source));
    return array_last(&sources->texts);
}

const Source *sources_add_file(Sources *sources, const char *path, Text *contents, Span included_by) {
    uint32_t length = (uint32_t)MIN_OF(contents->count, UINT32_MAX);
    array_resize(contents, contents->count + FILE_PADDING);
    array_push(&sources->owned, contents->items);
    *contents = (Text){0};
    return add(sources, (Source){.name = arena_string(&sources->arena, path, strlen(path)),
                                 .text = array_last(&sources->owned),
                                 .length = length,
                                 .use = included_by});
}

const Source *sources_include_again(Sources *sources, const Source *file, Span included_by) {
    return add(sources,
               (Source){.name = file->name, .text = file->text, .length = file->length, .use = included_by});
}

const Source *sources_add_expansion(Sources *sources, const char *macro, SourceText text, Span call,
                                    Location definition) {
    char *copy = ARENA_NEW(&sources->arena, char, text.length + FILE_PADDING);
    if (text.length)
        memcpy(copy, text.bytes, text.length);
    return add(sources, (Source){.name = macro,
                                 .text = copy,
                                 .length = (uint32_t)MIN_OF(text.length, UINT32_MAX),
                                 .use = call,
                                 .definition = definition,
                                 .is_expansion = true});
}

void sources_free(Sources *sources) {
    for (size_t i = 0; i < sources->texts.count; i++)
        array_free(&sources->texts.items[i]->line_starts);
    for (size_t i = 0; i < sources->owned.count; i++)
        free(sources->owned.items[i]);
    array_free(&sources->texts);
    array_free(&sources->owned);
    arena_free(&sources->arena);
}

const Source *sources_find(const Sources *sources, Location location) {
    if (!location || !sources->texts.count)
        return NULL;
    size_t low = 0;
    for (size_t high = sources->texts.count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(sources->texts.items[middle]->start <= location ? &low : &high) = middle;
    }
    const Source *source = sources->texts.items[low];
    return location - source->start <= source->length ? source : NULL;
}

Span sources_file_span(const Sources *sources, Span span) {
    const Source *first = sources_find(sources, span.begin);
    for (; first && first->is_expansion; first = sources_find(sources, span.begin))
        span.begin = first->use.begin;
    if (!first)
        return (Span){0};
    const Source *last = sources_find(sources, span.end);
    for (; last && last != first; last = sources_find(sources, span.end))
        span.end = last->use.end;
    if (!last || span.end < span.begin)
        span.end = span.begin;
    return span;
}

// A line ends with LF, CR LF, or a CR on its own.
static const IndexArray *line_starts(const Source *source) {
    IndexArray *starts = (IndexArray *)&source->line_starts;
    if (starts->count)
        return starts;
    array_push(starts, 0);
    for (uint32_t at = 0; at + 1 < source->length; at++)
        if (source->text[at] == '\n' || (source->text[at] == '\r' && source->text[at + 1] != '\n'))
            array_push(starts, at + 1);
    return starts;
}

Position sources_position(const Sources *sources, Location location) {
    location = sources_file_span(sources, (Span){location, location}).begin;
    const Source *file = sources_find(sources, location);
    if (!file)
        return (Position){0};
    const IndexArray *starts = line_starts(file);
    uint32_t offset = location - file->start;
    size_t low = 0;
    for (size_t high = starts->count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(starts->items[middle] <= offset ? &low : &high) = middle;
    }
    return (Position){file, (uint32_t)low + 1, offset - starts->items[low] + 1};
}

SourceText sources_span_text(const Sources *sources, Span span) {
    span = sources_file_span(sources, span);
    const Source *file = sources_find(sources, span.begin);
    return file ? (SourceText){file->text + (span.begin - file->start), span.end - span.begin}
                : (SourceText){"", 0};
}

uint32_t source_line_count(const Source *source) {
    return (uint32_t)line_starts(source)->count;
}

SourceText source_line(const Source *source, uint32_t line) {
    const IndexArray *starts = line_starts(source);
    if (line < 1 || line > starts->count)
        return (SourceText){"", 0};
    uint32_t begin = starts->items[line - 1];
    uint32_t end = line < starts->count ? starts->items[line] : source->length;
    while (end > begin && (source->text[end - 1] == '\n' || source->text[end - 1] == '\r'))
        end--;
    return (SourceText){source->text + begin, end - begin};
}
