// Which files the input may reach, and how it finds them.
//
// A delivery must not pull the reviewer's own files into a report. So whatever the input asks for, by
// `include, $readmemh, a nested list or a link, must lie in a folder that the user named once all links are
// resolved.
#include "load/loader.h"

#include <ctype.h>
#include <linux/limits.h>
#include <sys/stat.h>

#include "base/file.h"

static const char *const EXTENSIONS[] = {
    [FILE_SOURCE] = " v sv vg gv vm vo vqm vlog verilog v95 v2k sva ",
    [FILE_HEADER] = " vh svh h inc vi svi vinc def ",
    [FILE_NETLIST] = " bench blif eblif ",
    [FILE_LIBERTY] = " lib liberty ",
    [FILE_DATA] = " hex mem mif dat rom vmem ",
    [FILE_LIST] = " f vc flist ",
    [FILE_FOREIGN] = " vhd vhdl vho vhm edf edif edn ngc dcp qxp il rtlil aig aag fir ",
    [FILE_ENCRYPTED] = " vp svp vhdp ",
};

FileKind file_kind(const char *path) {
    enum { LONGEST_EXTENSION = 8 };
    const char *name = path_file_name(path);
    const char *end = name + strlen(name);
    if (end - name > 3 && strcasecmp(end - 3, ".gz") == 0)
        end -= 3;
    const char *dot = memrchr(name, '.', (size_t)(end - name));
    if (!dot || end - dot > LONGEST_EXTENSION)
        return FILE_OTHER;
    char word[LONGEST_EXTENSION + 2] = {0};
    memcpy(word, dot, (size_t)(end - dot));
    word[0] = word[end - dot] = ' ';
    for (FileKind kind = FILE_SOURCE; kind <= FILE_ENCRYPTED; kind++)
        if (strcasestr(EXTENSIONS[kind], word))
            return kind;
    return FILE_OTHER;
}

static bool lies_in(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (length == 1 || path[length] == '/' || !path[length]);
}

bool access_allow(Loader *loader, const char *folder, bool is_from_list) {
    uint64_t key = hash_mix(hash_string(folder), is_from_list);
    if (map_get(&loader->allowed_folders, key) != MAP_ABSENT)
        return true;
    char real[PATH_MAX];
    if (!realpath(folder, real))
        return false;
    map_put(&loader->allowed_folders, key, true);
    for (size_t i = loader->roots.count; i-- > 0;)
        if (lies_in(real, loader->roots.items[i].real_path) &&
            loader->roots.items[i].is_from_list <= is_from_list)
            return true;
    array_push(&loader->roots, {arena_string(&loader->workspace->arena, real, strlen(real)), is_from_list});
    return true;
}

bool access_allows(const Loader *loader, const char *path) {
    char real[PATH_MAX];
    struct stat status;
    if (!realpath(path, real) || stat(real, &status) != 0)
        return false;
    bool is_design_file = S_ISDIR(status.st_mode) || file_kind(real) != FILE_OTHER;
    for (size_t i = 0; i < loader->roots.count; i++)
        if (lies_in(real, loader->roots.items[i].real_path) &&
            (is_design_file || !loader->roots.items[i].is_from_list))
            return S_ISDIR(status.st_mode) || S_ISREG(status.st_mode);
    return false;
}

void access_refuse(Loader *loader, const char *path, Location location) {
    workspace_error(loader->workspace, "outside", location,
                    "refused to read %s: it lies outside the folders that you named; allow its folder with "
                    "--allow-read DIR",
                    path);
}

// Another build reads what the usual one read, even if the file was a pipe or has changed since.
static SourceText text_in_memory(const Loader *loader, const char *path, uint64_t identity) {
    for (size_t i = 0; i < loader->given->replacement_count; i++)
        if (strcmp(loader->given->replacements[i].path, path) == 0)
            return loader->given->replacements[i].text;
    const Loader *usual = loader->usual ? loader->usual->loader : NULL;
    uint32_t index = usual ? map_get(&usual->files_by_identity, identity) : MAP_ABSENT;
    return index == MAP_ABSENT
               ? (SourceText){0}
               : (SourceText){usual->opened.items[index]->text, usual->opened.items[index]->length};
}

static uint32_t open_file(Loader *loader, const char *path, Span asked_by) {
    struct stat status;
    uint64_t identity = stat(path, &status) == 0 ? hash_mix(status.st_dev, status.st_ino) : hash_string(path);
    uint32_t index = map_get(&loader->files_by_identity, identity);
    if (index != MAP_ABSENT)
        return index;
    SourceText text = text_in_memory(loader, path, identity);
    const Source *source = text.bytes ? workspace_add_text(loader->workspace, path, text.bytes, text.length)
                                      : workspace_read(loader->workspace, path, asked_by);
    if (!source)
        return MAP_ABSENT;
    index = (uint32_t)loader->opened.count;
    array_push(&loader->opened, source);
    map_put(&loader->files_by_identity, identity, index);
    return index;
}

const Source *access_read(Loader *loader, const char *path, Span asked_by) {
    uint32_t index = open_file(loader, path, asked_by);
    return index == MAP_ABSENT ? NULL : loader->opened.items[index];
}

// Deliveries made on Windows spell a name in several cases.
uint64_t file_name_key(const char *path) {
    uint64_t key = 0;
    for (const char *at = path_file_name(path); *at; at++)
        key = hash_mix(key, (uint64_t)tolower((uint8_t)*at));
    return key;
}

void access_note_file(Loader *loader, const char *path) {
    uint64_t key = file_name_key(path);
    array_push(&loader->walked_namesakes, map_get(&loader->walked_by_name, key));
    map_put(&loader->walked_by_name, key, (uint32_t)loader->walked.count);
    array_push(&loader->walked, path);
}

// ---- Searching ----

typedef struct {
    const char *found, *refused;
} Search;

static void try_path(const Loader *loader, const char *path, Search *search) {
    if (search->found || !path_exists(path) || path_is_folder(path))
        return;
    if (access_allows(loader, path))
        search->found = path;
    else if (!search->refused)
        search->refused = path;
}

static size_t common_start(const char *a, const char *b) {
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

// Of the files of that name in the named folders, the one that ends most like it, and then the nearest.
static const char *nearest_namesake(const Loader *loader, const char *name, const char *asker) {
    const char *best = NULL;
    size_t best_score = 0;
    for (uint32_t i = map_get(&loader->walked_by_name, file_name_key(name)); i != MAP_ABSENT;
         i = loader->walked_namesakes.items[i]) {
        const char *path = loader->walked.items[i];
        size_t score = (string_ends_with(path, name) ? PATH_MAX : 0) + common_start(path, asker);
        if (score >= best_score) {
            best = path;
            best_score = score;
        }
    }
    return best;
}

// Beside the file that asks, in the include folders, from the working folder, and anywhere in the delivery.
static Search search_for(Loader *loader, const char *name, const char *asker) {
    Arena *arena = &loader->workspace->arena;
    Search search = {0};
    try_path(loader, path_join(arena, path_folder(arena, asker), name), &search);
    for (size_t i = 0; i < loader->options.include_folders.count && !search.found; i++)
        try_path(loader, path_join(arena, loader->options.include_folders.items[i], name), &search);
    try_path(loader, name, &search);
    const char *namesake = search.found ? NULL : nearest_namesake(loader, name, asker);
    if (namesake)
        try_path(loader, namesake, &search);
    return search;
}

// NULL if it is missing, or after an error.
static const Source *open_by_name(Loader *loader, const char *name, Span asked_by) {
    enum { NOT_FOUND = MAP_ABSENT - 1 };
    const Sources *sources = &loader->workspace->sources;
    const char *asker = sources_find(sources, sources_file_span(sources, asked_by).begin)->name;
    uint64_t key = hash_mix(hash_string(name), hash_string(asker));
    uint32_t index = map_get(&loader->lookups, key);
    if (index == MAP_ABSENT) {
        Search search = search_for(loader, name, asker);
        index = search.found     ? open_file(loader, search.found, asked_by)
                : search.refused ? MAP_ABSENT
                                 : NOT_FOUND;
        if (!search.found && search.refused)
            access_refuse(loader, search.refused, asked_by.begin);
        if (index != MAP_ABSENT)
            map_put(&loader->lookups, key, index);
    }
    return index >= NOT_FOUND ? NULL : loader->opened.items[index];
}

const Source *access_open_include(void *context, const char *name, Span directive) {
    Loader *loader = context;
    Diagnostics *diagnostics = &loader->workspace->diagnostics;
    size_t errors = diagnostics->counts[SEVERITY_ERROR];
    const Source *file = open_by_name(loader, name, directive);
    if (file) {
        map_put(&loader->included_texts, (uintptr_t)file->text, true);
    } else if (errors == diagnostics->counts[SEVERITY_ERROR] &&
               !verilog_preprocessor(loader->reader)->is_translate_off &&
               strcmp(name, "uvm_macros.svh") != 0) {
        workspace_warning(loader->workspace, "missing-include", directive.begin,
                          "cannot find %s; name its folder with -I DIR", name);
        diagnostics_add_unread(diagnostics, (Unread){.kind = "missing-include",
                                                     .name = name,
                                                     .location = directive.begin,
                                                     .remedy = "-I DIR"});
    }
    return file;
}

const Source *access_open_data(void *loader, const char *path, Span call) {
    return open_by_name(loader, path, call);
}
