#include "base/diagnostics.h"

enum { LISTED_PER_SEVERITY = 100 };

static bool is_new(Diagnostics *diagnostics, Location location, const char *code, const char *detail) {
    uint64_t key = hash_mix(hash_mix(hash_string(code), hash_string(detail)), location);
    uint32_t fresh = (uint32_t)diagnostics->seen.count;
    return map_intern(&diagnostics->seen, key, fresh) == fresh;
}

static const char *kept(Diagnostics *diagnostics, const char *string) {
    return string ? arena_string(&diagnostics->arena, string, strlen(string)) : NULL;
}

void vdiagnose(Diagnostics *diagnostics, Severity severity, const char *code, Location location,
               const char *format, va_list arguments) {
    Text message = {0};
    text_vformat(&message, format, arguments);
    if (is_new(diagnostics, location, code, text_string(&message)) &&
        ++diagnostics->counts[severity] <= LISTED_PER_SEVERITY)
        array_push(&diagnostics->list, {severity, code, location, kept(diagnostics, text_string(&message))});
    array_free(&message);
}

void diagnose(Diagnostics *diagnostics, Severity severity, const char *code, Location location,
              const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vdiagnose(diagnostics, severity, code, location, format, arguments);
    va_end(arguments);
}

void diagnostics_add_unread(Diagnostics *diagnostics, Unread unread) {
    unread.name = unread.name ? unread.name : "";
    if (!is_new(diagnostics, unread.location, unread.kind, unread.file ? unread.file : unread.name))
        return;
    array_push(&diagnostics->unread,
               {kept(diagnostics, unread.kind), kept(diagnostics, unread.name), unread.location,
                kept(diagnostics, unread.file), kept(diagnostics, unread.remedy)});
}

void diagnostics_absorb(Diagnostics *diagnostics, Diagnostics *other) {
    for (size_t i = 0; i < other->list.count; i++) {
        Diagnostic item = other->list.items[i];
        diagnose(diagnostics, item.severity, item.code, item.location, "%s", item.message);
    }
    for (size_t i = 0; i < other->unread.count; i++)
        diagnostics_add_unread(diagnostics, other->unread.items[i]);
    diagnostics_free(other);
}

bool diagnostics_met_limit(const Diagnostics *diagnostics) {
    for (size_t i = 0; i < diagnostics->list.count; i++)
        if (strcmp(diagnostics->list.items[i].code, "limit") == 0)
            return true;
    return false;
}

void diagnostics_free(Diagnostics *diagnostics) {
    arena_free(&diagnostics->arena);
    array_free(&diagnostics->list);
    array_free(&diagnostics->unread);
    map_free(&diagnostics->seen);
    *diagnostics = (Diagnostics){0};
}
