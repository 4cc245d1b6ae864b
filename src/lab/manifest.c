// Columns are found by name, in any order and case. Others, such as a user's notes, are passed over.
#include "lab/manifest.h"

#include <ctype.h>
#include <strings.h>

#include "base/file.h"
#include "lab/sheet.h"

typedef enum {
    COLUMN_ID,
    COLUMN_LABEL,
    COLUMN_FAMILY,
    COLUMN_SET,
    COLUMN_PATH,
    COLUMN_TOP,
    COLUMN_TWIN,
    COLUMN_LINES,
    COLUMN_GATES,
    COLUMN_KIND,
    COLUMN_ORIGIN,
    COLUMN_DEFINES,
    COLUMN_INCLUDES,
    COLUMN_LIBERTY,
    COLUMN_COUNT
} Column;

static const char *const COLUMN_NAMES[COLUMN_COUNT] = {
    "id",           "label",        "family", "set",    "path",    "top",      "twin",
    "trojan_lines", "trojan_gates", "kind",   "origin", "defines", "includes", "liberty"};

typedef struct {
    Workspace *workspace;
    const char *folder;
    size_t places[COLUMN_COUNT]; // in a row, plus one
    const SheetRow *row;
} Reader;

static bool has_suffix(const char *string, size_t length, const char *suffix) {
    return length >= strlen(suffix) &&
           strncasecmp(string + length - strlen(suffix), suffix, strlen(suffix)) == 0;
}

bool manifest_is_named(const char *path) {
    size_t length = strlen(path);
    length -= has_suffix(path, length, ".gz") ? strlen(".gz") : 0;
    return has_suffix(path, length, ".tsv") || has_suffix(path, length, ".csv");
}

// "Trojan lines" names the column trojan_lines.
static bool names_column(const char *heading, const char *name) {
    for (; *heading && *name; heading++, name++)
        if (tolower((unsigned char)*heading) != *name && !(*name == '_' && strchr(" -", *heading)))
            return false;
    return *heading == *name;
}

static void read_header(Reader *reader, const SheetRow *header) {
    for (size_t place = 0; place < header->count; place++) {
        for (size_t column = 0; column < COLUMN_COUNT; column++) {
            if (!names_column(header->cells[place], COLUMN_NAMES[column]))
                continue;
            if (reader->places[column])
                workspace_error(reader->workspace, "manifest", header->location, "two columns are named '%s'",
                                COLUMN_NAMES[column]);
            reader->places[column] = place + 1;
        }
    }
}

// NULL if the cell is missing, empty or "-".
static const char *cell_of(const Reader *reader, Column column) {
    size_t place = reader->places[column];
    const char *cell = place && place <= reader->row->count ? reader->row->cells[place - 1] : "";
    return *cell && strcmp(cell, "-") != 0 ? cell : NULL;
}

// Backslashes, as Windows writes them, separate folders too.
static char *with_slashes(Arena *arena, const char *path, size_t length) {
    char *copy = arena_string(arena, path, length);
    for (char *at = copy; (at = strchr(at, '\\'));)
        *at = '/';
    return copy;
}

static const char *resolve(const Reader *reader, const char *path) {
    Arena *arena = &reader->workspace->arena;
    return path ? path_join(arena, reader->folder, with_slashes(arena, path, strlen(path))) : NULL;
}

Strings strings_keep(Arena *arena, StringArray *list) {
    Strings strings = {
        (const char **)arena_copy(arena, (const void *)list->items, list->count, sizeof(char *)),
        list->count};
    array_free(list);
    return strings;
}

static Strings split(Arena *arena, const char *list, const char *separators) {
    StringArray parts = {0};
    while (list && *(list += strspn(list, " \r\n;"))) {
        size_t length = strcspn(list, separators);
        size_t kept = length;
        while (kept && list[kept - 1] == ' ')
            kept--;
        array_push(&parts, arena_string(arena, list, kept));
        list += length + (list[length] != '\0');
    }
    return strings_keep(arena, &parts);
}

static Strings read_paths(const Reader *reader, Column column) {
    Strings paths = split(&reader->workspace->arena, cell_of(reader, column), ";\r\n");
    for (size_t index = 0; index < paths.count; index++)
        paths.items[index] = resolve(reader, paths.items[index]);
    return paths;
}

// 0 if there is none.
static uint32_t read_line_number(const char **text) {
    char *end = NULL;
    *text += strspn(*text, " ");
    unsigned long number = isdigit((unsigned char)**text) ? strtoul(*text, &end, 10) : 0;
    *text = end ? end + strspn(end, " ") : *text;
    return number <= UINT32_MAX ? (uint32_t)number : 0;
}

// FILE:FIRST-LAST or FILE:LINE
static bool read_range(Arena *arena, const char *text, LineRange *range) {
    const char *colon = strrchr(text, ':');
    if (!colon || colon == text)
        return false;
    range->file = with_slashes(arena, text, (size_t)(colon - text));
    const char *rest = colon + 1;
    range->first = range->last = read_line_number(&rest);
    if (*rest == '-') {
        rest++;
        range->last = read_line_number(&rest);
    }
    return !*rest && range->first && range->first <= range->last;
}

static void read_lines(const Reader *reader, ManifestEntry *entry) {
    Arena *arena = &reader->workspace->arena;
    Strings parts = split(arena, cell_of(reader, COLUMN_LINES), ";\r\n");
    LineRange *ranges = ARENA_NEW(arena, LineRange, parts.count);
    for (size_t index = 0; index < parts.count; index++)
        if (!read_range(arena, parts.items[index], &ranges[index]))
            workspace_error(reader->workspace, "manifest", entry->location,
                            "cannot read '%s' in trojan_lines; write ranges as in rx.v:41-48;top.v:7",
                            parts.items[index]);
    entry->lines = ranges;
    entry->line_count = parts.count;
}

static bool is_one_of(const char *word, const char *const *words) {
    while (*words && strcasecmp(word, *words) != 0)
        words++;
    return *words;
}

static Label read_label(const Reader *reader) {
    const char *word = cell_of(reader, COLUMN_LABEL);
    if (word && is_one_of(word, (const char *[]){"trojan", "infected", "1", "true", "yes", NULL}))
        return LABEL_TROJAN;
    if (word && is_one_of(word, (const char *[]){"clean", "0", "false", "no", NULL}))
        return LABEL_CLEAN;
    if (word)
        workspace_error(reader->workspace, "manifest", reader->row->location,
                        "the label is '%s'; write 'trojan' or 'clean'", word);
    return LABEL_NONE;
}

static bool read_origin(const Reader *reader) {
    const char *word = cell_of(reader, COLUMN_ORIGIN);
    if (word && !is_one_of(word, (const char *[]){"published", "generated", NULL}))
        workspace_error(reader->workspace, "manifest", reader->row->location,
                        "the origin is '%s'; write 'published' or 'generated'", word);
    return word && strcasecmp(word, "generated") == 0;
}

static ManifestEntry read_entry(const Reader *reader) {
    const char *id = cell_of(reader, COLUMN_ID);
    const char *family = cell_of(reader, COLUMN_FAMILY);
    const char *set = cell_of(reader, COLUMN_SET);
    ManifestEntry entry = {.id = id ? id : cell_of(reader, COLUMN_PATH),
                           .path = resolve(reader, cell_of(reader, COLUMN_PATH)),
                           .top = cell_of(reader, COLUMN_TOP),
                           .defines =
                               split(&reader->workspace->arena, cell_of(reader, COLUMN_DEFINES), " ;\r\n"),
                           .set = set ? set : "-",
                           .kind = cell_of(reader, COLUMN_KIND),
                           .twin = cell_of(reader, COLUMN_TWIN),
                           .gates_path = resolve(reader, cell_of(reader, COLUMN_GATES)),
                           .location = reader->row->location};
    entry.family = family ? family : entry.id;
    entry.includes = read_paths(reader, COLUMN_INCLUDES);
    entry.liberty = read_paths(reader, COLUMN_LIBERTY);
    entry.label = read_label(reader);
    entry.is_generated = read_origin(reader);
    read_lines(reader, &entry);
    return entry;
}

// Text beyond the header's last column means that a separator has slipped into a cell.
static bool fits_header(const Reader *reader, const SheetRow *header) {
    for (size_t place = header->count; place < reader->row->count; place++) {
        if (*reader->row->cells[place]) {
            workspace_error(reader->workspace, "manifest", reader->row->location,
                            "this row has more cells than the header; put a cell that holds the separator "
                            "in quotes");
            return false;
        }
    }
    return true;
}

// "#12" is an id.
static bool is_comment(const SheetRow *row) {
    return row->cells[0][0] == '#' && !isdigit((unsigned char)row->cells[0][1]);
}

static void add_entry(Manifest *manifest, Workspace *workspace, const ManifestEntry *entry) {
    uint32_t index = (uint32_t)manifest->entries.count;
    if (!entry->path)
        workspace_error(workspace, "manifest", entry->location, "this row has no path");
    else if (map_intern(&manifest->by_id, hash_string(entry->id), index) != index)
        workspace_error(workspace, "manifest", entry->location,
                        "'%s' is listed twice; give each row its own id", entry->id);
    else
        array_push(&manifest->entries, *entry);
}

bool manifest_read(Manifest *manifest, Workspace *workspace, const char *path) {
    size_t errors = workspace->diagnostics.counts[SEVERITY_ERROR];
    Sheet sheet = {0};
    if (sheet_read(&sheet, workspace, path, COLUMN_NAMES[COLUMN_PATH])) {
        Reader reader = {.workspace = workspace, .folder = path_folder(&workspace->arena, path)};
        read_header(&reader, &sheet.items[0]);
        size_t comments = 0;
        for (size_t index = 1; index < sheet.count; index++) {
            reader.row = &sheet.items[index];
            comments += is_comment(reader.row);
            if (is_comment(reader.row) || !fits_header(&reader, &sheet.items[0]))
                continue;
            ManifestEntry entry = read_entry(&reader);
            add_entry(manifest, workspace, &entry);
        }
        if (sheet.count == 1 + comments)
            workspace_error(workspace, "manifest", sheet.items[0].location, "no design follows the header");
    }
    array_free(&sheet);
    return workspace->diagnostics.counts[SEVERITY_ERROR] == errors;
}

// Families

static uint32_t find_root(uint32_t *parents, uint32_t index) {
    while (parents[index] != index)
        index = parents[index] = parents[parents[index]];
    return index;
}

// A name that the user gave to a family wins over the id that stands in for a missing one.
static void join(const Manifest *manifest, uint32_t *parents, uint32_t member, uint32_t host) {
    member = find_root(parents, member);
    host = find_root(parents, host);
    const ManifestEntry *entries = manifest->entries.items;
    if (entries[host].family == entries[host].id && entries[member].family != entries[member].id)
        parents[host] = member;
    else
        parents[member] = host;
}

static void join_families(Manifest *manifest, uint32_t *parents) {
    Map first_of_family = {0};
    for (uint32_t index = 0; index < manifest->entries.count; index++)
        parents[index] =
            map_intern(&first_of_family, hash_string(manifest->entries.items[index].family), index);
    map_free(&first_of_family);
    for (uint32_t index = 0; index < manifest->entries.count; index++) {
        const char *twin = manifest->entries.items[index].twin;
        uint32_t host = twin ? map_get(&manifest->by_id, hash_string(twin)) : MAP_ABSENT;
        if (host != MAP_ABSENT)
            join(manifest, parents, index, host);
    }
}

bool manifest_link(Manifest *manifest, Workspace *workspace) {
    size_t count = manifest->entries.count;
    ManifestEntry *entries = manifest->entries.items;
    uint32_t *parents = NEW(uint32_t, count);
    bool *is_infected = NEW(bool, count);
    bool all_labelled = true;
    join_families(manifest, parents);
    for (uint32_t index = 0; index < count; index++) {
        is_infected[find_root(parents, index)] |=
            entries[index].label == LABEL_TROJAN && !entries[index].is_generated;
        if (entries[index].label == LABEL_NONE)
            workspace_error(workspace, "manifest", entries[index].location,
                            "'%s' needs a label: 'trojan' or 'clean', in a column named 'label'",
                            entries[index].id);
        all_labelled &= entries[index].label != LABEL_NONE;
    }
    for (uint32_t index = 0; index < count; index++) {
        uint32_t root = find_root(parents, index);
        entries[index].family = entries[root].family;
        entries[index].is_twin = entries[index].label == LABEL_CLEAN && is_infected[root];
    }
    free(is_infected);
    free(parents);
    return all_labelled;
}

void manifest_free(Manifest *manifest) {
    array_free(&manifest->entries);
    map_free(&manifest->by_id);
}

bool manifest_read_gates(const ManifestEntry *entry, Workspace *workspace, StringArray *gates) {
    if (!entry->gates_path)
        return true;
    const Source *source =
        workspace_read(workspace, entry->gates_path, (Span){entry->location, entry->location});
    for (const char *at = source ? source->text : ""; *(at += strspn(at, " \t\r\n"));) {
        at += *at == '\\';
        size_t length = strcspn(at, " \t\r\n");
        array_push(gates, arena_string(&workspace->arena, at, length));
        at += length;
    }
    return source;
}

// Writing

void manifest_append_header(Text *text) {
    for (size_t column = 0; column < COLUMN_COUNT; column++)
        text_format(text, "%s%c", COLUMN_NAMES[column], column + 1 < COLUMN_COUNT ? '\t' : '\n');
}

static const char *joined(Arena *arena, Strings parts) {
    Text text = {0};
    for (size_t index = 0; index < parts.count; index++)
        text_format(&text, "%s%s", index ? ";" : "", parts.items[index]);
    const char *list = arena_string(arena, text_string(&text), text.count);
    array_free(&text);
    return list;
}

void manifest_append_row(Text *text, const ManifestEntry *entry) {
    static const char *const LABELS[] = {[LABEL_CLEAN] = "clean", [LABEL_TROJAN] = "trojan"};
    Arena arena = {0};
    Strings ranges = {ARENA_NEW(&arena, const char *, entry->line_count), entry->line_count};
    for (size_t index = 0; index < ranges.count; index++)
        ranges.items[index] = arena_format(&arena, "%s:%u-%u", entry->lines[index].file,
                                           entry->lines[index].first, entry->lines[index].last);
    const char *cells[COLUMN_COUNT] = {[COLUMN_ID] = entry->id,
                                       [COLUMN_LABEL] = LABELS[entry->label],
                                       [COLUMN_FAMILY] = entry->family,
                                       [COLUMN_SET] = entry->set,
                                       [COLUMN_PATH] = entry->path,
                                       [COLUMN_TOP] = entry->top,
                                       [COLUMN_TWIN] = entry->twin,
                                       [COLUMN_LINES] = joined(&arena, ranges),
                                       [COLUMN_GATES] = entry->gates_path,
                                       [COLUMN_KIND] = entry->kind,
                                       [COLUMN_ORIGIN] = entry->is_generated ? "generated" : "published",
                                       [COLUMN_DEFINES] = joined(&arena, entry->defines),
                                       [COLUMN_INCLUDES] = joined(&arena, entry->includes),
                                       [COLUMN_LIBERTY] = joined(&arena, entry->liberty)};
    for (size_t column = 0; column < COLUMN_COUNT; column++) {
        sheet_append_cell(text, cells[column] && *cells[column] ? cells[column] : "-");
        text_add(text, column + 1 < COLUMN_COUNT ? "\t" : "\n");
    }
    arena_free(&arena);
}
