// Puts the sources in an order in which every macro is defined before it is used.
//
// A quick look at each file finds its `define, `include and uses. Files that were named keep their order.
// Those of a folder are sorted by what they hold, not by their names: headers first. Then a file that needs
// a macro which neither it nor its includes define is preceded by one that does.
#include "load/loader.h"

#define NO_UNIT MAP_ABSENT

typedef struct {
    uint64_t macro;
    bool is_only_tested; // by `ifdef
} Need;

typedef struct {
    Unit unit;
    uint32_t place;           // in the given order
    uint64_t directives_hash; // 0 for a file that defines nothing
    bool holds_package;
    WordArray defined, included_names;
    ARRAY(Need) needs;
    IndexArray includes;
    uint32_t includer;
    uint32_t seen_from; // one more than the last file whose includes led here
    enum { WAITING, OPEN, PLACED } state;
    IndexArray providers;
} Outline;

typedef struct {
    uint32_t outline, previous;
} Link;

// A map to several outlines each.
typedef struct {
    Map last;
    ARRAY(Link) links;
} Index;

static void index_add(Index *index, uint64_t key, uint32_t outline) {
    array_push(&index->links, {outline, map_get(&index->last, key)});
    map_put(&index->last, key, (uint32_t)index->links.count - 1);
}

static void index_free(Index *index) {
    map_free(&index->last);
    array_free(&index->links);
}

// ---- Looking at a file ----

static bool spells(const char *at, const char *end, const char *word) {
    return (size_t)(end - at) == strlen(word) && memcmp(at, word, (size_t)(end - at)) == 0;
}

typedef enum { MACRO_TESTED, MACRO_USED, MACRO_UNDEFINED, MACRO_DEFINED } MacroRole;

static const char *note_directive(Outline *outline, Map *roles, const char *at, const char *limit) {
    const char *end = scan_word(at);
    const char *argument = scan_blanks(end);
    uint64_t named = hash_bytes(argument, (size_t)(scan_word(argument) - argument));
    if (spells(at, end, "define")) {
        map_put(roles, named, MACRO_DEFINED);
        const char *line_end = scan_line(argument, limit);
        const char *comment = memchr(argument, '/', (size_t)(line_end - argument));
        for (const char *c = scan_word(argument); c < (comment ? comment : line_end); c++)
            if (!character_is(*c, CHARACTER_SPACE))
                outline->directives_hash = hash_mix(outline->directives_hash, (uint8_t)*c);
    } else if (spells(at, end, "undef")) {
        map_put(roles, named, MACRO_UNDEFINED);
    } else if (spells(at, end, "ifdef") || spells(at, end, "ifndef") || spells(at, end, "elsif")) {
        map_intern(roles, named, MACRO_TESTED);
    } else if (spells(at, end, "include") && (*argument == '"' || *argument == '<')) {
        char *name = strndup(argument + 1, strcspn(argument + 1, "\">\r\n"));
        const char *slash = name ? strrchr(name, '\\') : NULL;
        array_push(&outline->included_names, name ? file_name_key(slash ? slash + 1 : name) : 0);
        free(name);
    } else if (map_intern(roles, hash_bytes(at, (size_t)(end - at)), MACRO_USED) == MACRO_TESTED) {
        map_put(roles, hash_bytes(at, (size_t)(end - at)), MACRO_USED);
    }
    return end;
}

static void note_word(Outline *outline, const char *at, const char *end) {
    outline->holds_package = spells(at, end, "package");
    outline->unit.holds_definitions = outline->holds_package || spells(at, end, "module") ||
                                      spells(at, end, "macromodule") || spells(at, end, "interface") ||
                                      spells(at, end, "primitive");
}

static void draw_outline(Outline *outline) {
    const Source *source = outline->unit.source;
    const char *limit = source->text + source->length;
    const char *last_directive = memrchr(source->text, '`', source->length);
    Map roles = {0};
    for (const char *at = source->text, *end = NULL; at < limit; at = end) {
        if (outline->unit.holds_definitions) {
            if (!last_directive || at > last_directive)
                break;
            at += strcspn(at, "`/\"\\");
        }
        end = *at == '`' ? note_directive(outline, &roles, at + 1, limit) : scan_comment(at, limit);
        if (end == at)
            end = scan_piece(at, limit);
        if (!outline->unit.holds_definitions && character_is(*at, CHARACTER_LETTER))
            note_word(outline, at, end);
    }
    for (size_t i = 0; i < roles.capacity; i++) {
        MapEntry entry = roles.entries[i];
        if (entry.value == MACRO_DEFINED)
            array_push(&outline->defined, entry.key);
        else if (entry.value <= MACRO_USED)
            array_push(&outline->needs, {entry.key, entry.value == MACRO_TESTED});
    }
    map_free(&roles);
}

static int compare_outlines(const void *first, const void *second) {
    const Outline *a = first;
    const Outline *b = second;
    if (a->unit.is_named || b->unit.is_named)
        return a->unit.is_named != b->unit.is_named ? COMPARE(b->unit.is_named, a->unit.is_named)
                                                    : COMPARE(a->place, b->place);
    int a_rank = 2 * a->unit.holds_definitions - a->holds_package;
    int b_rank = 2 * b->unit.holds_definitions - b->holds_package;
    if (a_rank != b_rank)
        return COMPARE(a_rank, b_rank);
    return a->directives_hash != b->directives_hash ? COMPARE(a->directives_hash, b->directives_hash)
                                                    : COMPARE(a->place, b->place);
}

// ---- Who needs whom ----

static void link_includes(Outline *outlines, size_t count) {
    Index by_name = {0};
    for (uint32_t i = 0; i < count; i++)
        index_add(&by_name, file_name_key(outlines[i].unit.source->name), i);
    for (uint32_t i = 0; i < count; i++)
        for (size_t n = 0; n < outlines[i].included_names.count; n++)
            for (uint32_t link = map_get(&by_name.last, outlines[i].included_names.items[n]);
                 link != MAP_ABSENT; link = by_name.links.items[link].previous) {
                Outline *included = &outlines[by_name.links.items[link].outline];
                array_push(&outlines[i].includes, by_name.links.items[link].outline);
                if (!included->unit.is_included)
                    included->includer = i;
                included->unit.is_included = true;
            }
    index_free(&by_name);
}

// The first file that defines the macro, unless one of those seen from `asker` does.
static uint32_t provider_of(const Outline *outlines, const Index *definers, Need need, uint32_t asker) {
    uint32_t provider = NO_UNIT;
    for (uint32_t link = map_get(&definers->last, need.macro); link != MAP_ABSENT;
         link = definers->links.items[link].previous) {
        uint32_t definer = definers->links.items[link].outline;
        if (outlines[definer].seen_from == asker + 1)
            return NO_UNIT;
        // A module's own switches, a testbench's for one, are not meant for other files.
        if (!need.is_only_tested || !outlines[definer].unit.holds_definitions)
            provider = definer;
    }
    return provider;
}

// A header is read by way of a file that includes it, since that may prepare for it or wrap it in a module.
static uint32_t outermost_includer(const Outline *outlines, size_t count, uint32_t file) {
    for (size_t steps = 0; steps < count && outlines[file].unit.is_included; steps++)
        file = outlines[file].includer;
    return file;
}

static void find_providers(Outline *outlines, size_t count, const Index *definers, uint32_t asker) {
    IndexArray seen = {0};
    array_push(&seen, asker);
    outlines[asker].seen_from = asker + 1;
    for (size_t next = 0; next < seen.count; next++)
        for (size_t i = 0; i < outlines[seen.items[next]].includes.count; i++) {
            uint32_t included = outlines[seen.items[next]].includes.items[i];
            if (outlines[included].seen_from != asker + 1)
                array_push(&seen, included);
            outlines[included].seen_from = asker + 1;
        }
    for (size_t i = 0; i < seen.count; i++)
        for (size_t n = 0; n < outlines[seen.items[i]].needs.count; n++) {
            uint32_t provider =
                provider_of(outlines, definers, outlines[seen.items[i]].needs.items[n], asker);
            if (provider != NO_UNIT)
                array_push(&outlines[asker].providers, outermost_includer(outlines, count, provider));
        }
    indices_sort_unique(&outlines[asker].providers);
    array_free(&seen);
}

static void place_after_providers(Outline *outlines, uint32_t first, Units *placed) {
    IndexArray stack = {0};
    array_push(&stack, first);
    while (stack.count) {
        Outline *outline = &outlines[array_last(&stack)];
        if (outline->state == WAITING) {
            outline->state = OPEN;
            for (size_t i = outline->providers.count; i-- > 0;)
                if (outlines[outline->providers.items[i]].state == WAITING)
                    array_push(&stack, outline->providers.items[i]);
            continue;
        }
        if (outline->state == OPEN)
            array_push(placed, outline->unit);
        outline->state = PLACED;
        stack.count--;
    }
    array_free(&stack);
}

void order_sources(Loader *loader) {
    size_t count = loader->sources.count;
    if (count == 1 && loader->sources.items[0].is_named)
        return;
    Outline *outlines = NEW(Outline, count);
    for (uint32_t i = 0; i < count; i++) {
        outlines[i] = (Outline){.unit = loader->sources.items[i], .place = i};
        draw_outline(&outlines[i]);
    }
    qsort(outlines, count, sizeof *outlines, compare_outlines);
    link_includes(outlines, count);

    Index definers = {0};
    for (uint32_t i = 0; i < count; i++)
        for (size_t n = 0; n < outlines[i].defined.count; n++)
            index_add(&definers, outlines[i].defined.items[n], i);
    for (uint32_t i = 0; i < count; i++)
        if (!outlines[i].unit.is_included)
            find_providers(outlines, count, &definers, i);
    index_free(&definers);

    loader->sources.count = 0;
    for (uint32_t i = 0; i < count; i++)
        place_after_providers(outlines, i, &loader->sources);
    for (size_t i = 0; i < count; i++) {
        array_free(&outlines[i].defined);
        array_free(&outlines[i].included_names);
        array_free(&outlines[i].needs);
        array_free(&outlines[i].includes);
        array_free(&outlines[i].providers);
    }
    free(outlines);
}
