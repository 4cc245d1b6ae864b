// A line is a fingerprint and a reason, or a comment that starts with '#'.
#include "detect/waivers.h"

#include <ctype.h>
#include <strings.h>

// An id is only the first half: 32 bits would let a vendor fit new logic to a known waiver.
enum { FINGERPRINT_DIGITS = 16, ID_DIGITS = 8 };

static bool is_separator(char character) {
    return character && strchr(" \t,;:\"", character);
}

static void read_line(Waivers *waivers, Workspace *workspace, const Source *source, uint32_t number) {
    SourceText line = source_line(source, number);
    const char *at = line.bytes;
    const char *end = at + line.length;
    while (at < end && is_separator(*at))
        at++;
    if (at == end || *at == '#')
        return;
    Location location = source->start + (Location)(at - source->text);
    if (strncasecmp(at, "0x", 2) == 0)
        at += 2;
    const char *digits = at;
    while (at < end && isxdigit((unsigned char)*at))
        at++;
    if (at - digits != FINGERPRINT_DIGITS || (at < end && !is_separator(*at))) {
        workspace_error(workspace, "waiver", location,
                        "a waiver starts with the finding's fingerprint of 16 hexadecimal digits%s",
                        at - digits == ID_DIGITS ? "; this is its id, the first 8"
                                                 : ", and a comment with '#'");
        return;
    }
    while (at < end && is_separator(*at))
        at++;
    while (end > at && (isspace((unsigned char)end[-1]) || (end[-1] == '"' && at[-1] == '"')))
        end--;
    uint64_t fingerprint = strtoull(digits, NULL, 16);
    uint32_t position = (uint32_t)waivers->list.count;
    if (at == end || !*at)
        workspace_error(workspace, "waiver", location, "a waiver needs a reason after the fingerprint");
    else if (map_intern(&waivers->by_fingerprint, fingerprint, position) != position)
        workspace_warning(workspace, "waiver", location,
                          "this finding is waived twice; the first reason is used");
    else
        array_push(&waivers->list,
                   {fingerprint, arena_string(&workspace->arena, at, (size_t)(end - at)), number});
}

bool waivers_read(Waivers *waivers, Workspace *workspace, const Source *source) {
    waivers->path = source->name;
    for (uint32_t number = 1; number <= source_line_count(source); number++)
        read_line(waivers, workspace, source, number);
    return !diagnostics_failed(&workspace->diagnostics);
}

void waivers_free(Waivers *waivers) {
    array_free(&waivers->list);
    map_free(&waivers->by_fingerprint);
}
