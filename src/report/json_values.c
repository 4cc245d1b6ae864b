#include "report/json_values.h"

#include <inttypes.h>
#include <math.h>

#include "report/diagnostics_text.h"

enum { SIGNIFICANT_DIGITS = 12 };

json_t *json_text(const char *string) {
    if (!string)
        return json_null();
    Text text = {0};
    text_append_printable(&text, string, strlen(string));
    json_t *value = json_string_nocheck(text_string(&text));
    array_free(&text);
    return value;
}

json_t *json_texts(const char *const *strings, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_text(strings[i]));
    return array;
}

json_t *json_number(double number) {
    return isfinite(number) ? json_real(number) : json_null();
}

json_t *json_hash(uint64_t hash) {
    return json_sprintf("%016" PRIx64, hash);
}

json_t *json_count(size_t count) {
    return json_integer((json_int_t)count);
}

json_t *json_unread(const Workspace *workspace) {
    json_t *array = json_array();
    for (size_t i = 0; i < workspace->diagnostics.unread.count; i++) {
        const Unread *unread = &workspace->diagnostics.unread.items[i];
        Position position = sources_position(&workspace->sources, unread->location);
        json_array_append_new(array, json_pack("{ss so so si so}", "kind", unread->kind, "name",
                                               json_text(unread->name), "file",
                                               json_text(position.file ? position.file->name : unread->file),
                                               "line", position.line, "remedy", json_text(unread->remedy)));
    }
    return array;
}

json_t *json_diagnostics(const Workspace *workspace) {
    json_t *array = json_array();
    for (size_t i = 0; i < workspace->diagnostics.list.count; i++) {
        const Diagnostic *diagnostic = &workspace->diagnostics.list.items[i];
        Position position = sources_position(&workspace->sources, diagnostic->location);
        json_array_append_new(array, json_pack("{ss ss so so si si}", "severity",
                                               severity_name(diagnostic->severity), "code", diagnostic->code,
                                               "message", json_text(diagnostic->message), "file",
                                               json_text(position.file ? position.file->name : NULL), "line",
                                               position.line, "column", position.column));
    }
    return array;
}

static int append_chunk(const char *bytes, size_t length, void *text) {
    text_append(text, bytes, length);
    return 0;
}

void json_finish(Text *text, json_t *value, size_t layout) {
    if (json_dump_callback(value, append_chunk, text, layout | JSON_REAL_PRECISION(SIGNIFICANT_DIGITS)) != 0)
        memory_exhausted();
    text_add(text, "\n");
    json_decref(value);
}
