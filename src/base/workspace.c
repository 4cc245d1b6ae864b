#include "base/workspace.h"

#include <errno.h>
#include <inttypes.h>

#include "base/file.h"

void workspace_error(Workspace *workspace, const char *code, Location location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vdiagnose(&workspace->diagnostics, SEVERITY_ERROR, code, location, format, arguments);
    va_end(arguments);
}

void workspace_warning(Workspace *workspace, const char *code, Location location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vdiagnose(&workspace->diagnostics, SEVERITY_WARNING, code, location, format, arguments);
    va_end(arguments);
}

bool workspace_allows(Workspace *workspace, Limit limit, uint64_t amount, Location location) {
    uint64_t allowed = limit_value(&workspace->limits, limit);
    if (amount > allowed)
        workspace_error(workspace, "limit", location, "more than %" PRIu64 " %s; raise it with --limit %s=N",
                        allowed, limit_info(limit)->meaning, limit_info(limit)->name);
    return amount <= allowed;
}

static bool drop_prefix(Text *text, const char *prefix) {
    size_t length = strlen(prefix);
    if (text->count < length || memcmp(text->items, prefix, length) != 0)
        return false;
    text->count -= length;
    memmove(text->items, text->items + length, text->count);
    return true;
}

static const Source *add_contents(Workspace *workspace, const char *path, Text *contents, Span included_by) {
    if (drop_prefix(contents, "\xFF\xFE") || drop_prefix(contents, "\xFE\xFF")) {
        workspace_error(workspace, "encoding", included_by.begin, "%s is saved as UTF-16; save it as UTF-8",
                        path);
        array_free(contents);
        return NULL;
    }
    drop_prefix(contents, "\xEF\xBB\xBF");
    const Source *source = sources_add_file(&workspace->sources, path, contents, included_by);
    if (!source)
        workspace_error(workspace, "limit", included_by.begin,
                        "cannot read %s: the sources together pass 4 GB", path);
    return source;
}

const Source *workspace_read(Workspace *workspace, const char *path, Span included_by) {
    Text contents = {0};
    int error = file_read_bounded(path, limit_value(&workspace->limits, LIMIT_FILE_BYTES),
                                  limit_value(&workspace->limits, LIMIT_GZIP_RATIO), &contents);
    if (!error)
        return add_contents(workspace, path, &contents, included_by);
    array_free(&contents);
    workspace_error(workspace, "file", included_by.begin, "cannot read %s: %s", path, file_error_text(error));
    if (error == EFBIG || error == EOVERFLOW)
        workspace_allows(workspace, error == EOVERFLOW ? LIMIT_GZIP_RATIO : LIMIT_FILE_BYTES, UINT64_MAX,
                         included_by.begin);
    return NULL;
}

const Source *workspace_add_text(Workspace *workspace, const char *path, const char *bytes, size_t length) {
    Text contents = {0};
    array_reserve(&contents, length + FILE_PADDING);
    text_append(&contents, bytes, length);
    return add_contents(workspace, path, &contents, (Span){0});
}

const char *workspace_first_error(Workspace *workspace) {
    const Diagnostic *error = workspace->diagnostics.list.items;
    while (error->severity != SEVERITY_ERROR)
        error++;
    Position position = sources_position(&workspace->sources, error->location);
    if (!position.file)
        return error->message;
    return arena_format(&workspace->arena, "%s:%u: %s", position.file->name, position.line, error->message);
}

void workspace_free(Workspace *workspace) {
    arena_free(&workspace->arena);
    names_free(&workspace->names);
    sources_free(&workspace->sources);
    diagnostics_free(&workspace->diagnostics);
}
