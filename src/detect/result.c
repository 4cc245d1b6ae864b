#include "detect/result.h"

bool finding_is_suspect(const Finding *finding) {
    return finding->score >= SUSPECT_SCORE && !finding->is_dormant && !finding->waiver_reason;
}

const char *role_name(Role role) {
    return role == ROLE_TRIGGER ? "trigger" : "payload";
}

const char *verdict_name(Verdict verdict) {
    static const char *const NAMES[] = {"clean", "trojan", "incomplete"};
    return NAMES[verdict];
}

// In the order of a finding's places.
static bool ends_before(const Place *a, const Place *b) {
    int order = COMPARE(a->role, b->role);
    order = order ? order : strcmp(a->file, b->file);
    return order ? order < 0 : a->last_line < b->first_line;
}

bool findings_share_places(const Finding *outer, const Finding *inner) {
    size_t at = 0;
    for (size_t i = 0; i < inner->place_count; i++) {
        while (at < outer->place_count && ends_before(&outer->places[at], &inner->places[i]))
            at++;
        if (at == outer->place_count || ends_before(&inner->places[i], &outer->places[at]))
            return false;
    }
    return inner->place_count > 0;
}

static int compare_places(const void *left, const void *right) {
    const Place *a = left;
    const Place *b = right;
    int order = COMPARE(a->role, b->role);
    order = order ? order : strcmp(a->file, b->file);
    return order ? order
                 : COMPARE(map_pair(a->first_line, a->location), map_pair(b->first_line, b->location));
}

void finding_set_places(Finding *finding, Arena *arena, const Sources *sources, const MarkedSpan *spans,
                        size_t count) {
    ARRAY(Place) places = {0};
    for (size_t i = 0; i < count; i++) {
        Span span = sources_file_span(sources, spans[i].span);
        Position first = sources_position(sources, span.begin);
        Position last = sources_position(sources, span.end > span.begin ? span.end - 1 : span.begin);
        if (first.file)
            array_push(&places, {spans[i].role, first.file->name, first.line, last.line, span.begin,
                                 spans[i].attention});
    }
    array_sort(&places, compare_places);
    size_t kept = 0;
    for (size_t i = 0; i < places.count; i++) {
        Place place = places.items[i];
        Place *open = kept ? &places.items[kept - 1] : NULL;
        if (open && open->role == place.role && strcmp(open->file, place.file) == 0 &&
            place.first_line <= open->last_line + 1) {
            open->last_line = MAX_OF(open->last_line, place.last_line);
            open->attention += place.attention;
        } else {
            place.file = arena_string(arena, place.file, strlen(place.file));
            places.items[kept++] = place;
        }
    }
    finding->places = arena_copy(arena, places.items, kept, sizeof(Place));
    finding->place_count = kept;
    array_free(&places);
}

static int compare_findings(const void *left, const void *right) {
    const Finding *a = left;
    const Finding *b = right;
    int order = COMPARE(finding_is_suspect(b), finding_is_suspect(a));
    order = order ? order : COMPARE(b->is_requested, a->is_requested);
    order = order ? order : COMPARE(b->score, a->score);
    return order ? order : COMPARE(a->fingerprint, b->fingerprint);
}

void result_conclude(Result *result, bool has_unread) {
    array_sort(&result->findings, compare_findings);
    result->score = 0;
    for (size_t i = 0; i < result->findings.count; i++) {
        const Finding *finding = &result->findings.items[i];
        if (!finding->is_dormant && !finding->waiver_reason)
            result->score = MAX_OF(result->score, finding->score);
    }
    if (result->score >= SUSPECT_SCORE)
        result->verdict = VERDICT_TROJAN;
    else
        result->verdict = has_unread ? VERDICT_INCOMPLETE : VERDICT_CLEAN;
}

void result_free(Result *result) {
    arena_free(&result->arena);
    array_free(&result->findings);
}
