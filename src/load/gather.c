// From the paths that the user named to the files of the design.
#include "load/loader.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "base/file.h"
#include "cells/formats.h"

typedef struct {
    Loader *loader;
    Map added; // the texts that are units already, and the folders that were walked
} Gathering;

static void list_unread(Loader *loader, const char *kind, const char *path, const char *remedy) {
    diagnostics_add_unread(
        &loader->workspace->diagnostics,
        (Unread){.kind = kind, .name = path_file_name(path), .file = path, .remedy = remedy});
}

static bool is_new(Gathering *gathering, uint64_t key) {
    uint32_t fresh = (uint32_t)gathering->added.count;
    return map_intern(&gathering->added, key, fresh) == fresh;
}

// macOS writes a "._name" beside each file that it archives.
static bool is_apple_double(const Source *source) {
    return memcmp(source->text, "\0\5\26\7", 4) == 0;
}

static void add_file(Gathering *gathering, const char *path, Unit unit) {
    Loader *loader = gathering->loader;
    unit.kind = file_kind(path);
    if (unit.kind == FILE_FOREIGN || unit.kind == FILE_ENCRYPTED) {
        list_unread(loader, unit.kind == FILE_FOREIGN ? "other-language" : "encrypted", path, NULL);
        return;
    }
    if (unit.kind == FILE_LIST && unit.is_named)
        workspace_error(loader->workspace, "file", NO_LOCATION,
                        "%s looks like a file list; give it with -f or -F", path);
    if (unit.kind == FILE_LIST || (!unit.is_named && (unit.kind == FILE_OTHER || unit.kind == FILE_DATA)))
        return;
    unit.source = access_read(loader, path, (Span){0});
    if (!unit.source || !is_new(gathering, (uintptr_t)unit.source->text) || is_apple_double(unit.source))
        return;
    CellFormat format = unit.kind == FILE_HEADER ? FORMAT_OTHER : cell_format_of(unit.source);
    if (format == FORMAT_LIBERTY)
        cell_library_read_liberty(loader->design->cells, unit.source);
    else if (format != FORMAT_OTHER || unit.kind == FILE_NETLIST)
        array_push(&loader->netlists, unit);
    else if (unit.kind != FILE_LIBERTY || unit.is_named) // other tools have .lib files too
        array_push(&loader->sources, unit);
}

static int is_worth_a_look(const struct dirent *entry) {
    static const char *const PASSED_OVER[] = {".", "..", ".git", ".svn", ".hg"};
    for (size_t i = 0; i < COUNT_OF(PASSED_OVER); i++)
        if (strcmp(entry->d_name, PASSED_OVER[i]) == 0)
            return false;
    return true;
}

static int compare_entries(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static void visit_entry(Gathering *gathering, const char *path, unsigned char type, StringArray *folders) {
    Loader *loader = gathering->loader;
    bool is_plain = type == DT_REG || type == DT_DIR;
    bool leads_to_folder = is_plain ? type == DT_DIR : path_is_folder(path);
    if (!is_plain && !access_allows(loader, path)) {
        if (leads_to_folder || file_kind(path) != FILE_OTHER)
            list_unread(loader, "outside-link", path, "--allow-read DIR");
    } else if (leads_to_folder) {
        array_push(folders, path);
    } else {
        access_note_file(loader, path);
        add_file(gathering, path, (Unit){0});
    }
}

static void walk_folder(Gathering *gathering, const char *top) {
    Workspace *workspace = gathering->loader->workspace;
    StringArray folders = {0};
    array_push(&folders, top);
    for (size_t next = 0; next < folders.count; next++) {
        const char *folder = folders.items[next];
        struct stat status;
        if (stat(folder, &status) == 0 && !is_new(gathering, hash_mix(status.st_dev, status.st_ino)))
            continue;
        struct dirent **entries = NULL;
        int count = scandir(folder, &entries, is_worth_a_look, compare_entries);
        if (count < 0)
            workspace_error(workspace, "file", NO_LOCATION, "cannot read %s: %s", folder,
                            file_error_text(errno));
        for (int i = 0; i < count; i++) {
            visit_entry(gathering, path_join(&workspace->arena, folder, entries[i]->d_name),
                        entries[i]->d_type, &folders);
            free(entries[i]);
        }
        free((void *)entries);
    }
    array_free(&folders);
}

static void allow_folders(Loader *loader, const StringArray *folders) {
    for (size_t i = 0; i < folders->count; i++)
        if (!access_allow(loader, folders->items[i], false))
            workspace_warning(loader->workspace, "file", NO_LOCATION, "there is no folder %s",
                              folders->items[i]);
}

static void allow_around(Loader *loader, const StringArray *paths) {
    for (size_t i = 0; i < paths->count; i++)
        access_allow(loader,
                     path_is_folder(paths->items[i])
                         ? paths->items[i]
                         : path_folder(&loader->workspace->arena, paths->items[i]),
                     false);
}

static void add_named(Gathering *gathering, const StringArray *paths, bool is_library) {
    for (size_t i = 0; i < paths->count; i++)
        if (path_is_folder(paths->items[i])) {
            walk_folder(gathering, paths->items[i]);
        } else {
            access_note_file(gathering->loader, paths->items[i]);
            add_file(gathering, paths->items[i], (Unit){.is_named = true, .is_library = is_library});
        }
}

void gather_inputs(Loader *loader) {
    const LoadOptions *given = loader->given;
    allow_around(loader, &given->inputs);
    allow_around(loader, &given->library_files);
    allow_folders(loader, &given->include_folders);
    allow_folders(loader, &given->library_folders);
    allow_folders(loader, &given->allowed_folders);
    file_lists_open(loader);

    Gathering gathering = {.loader = loader};
    for (size_t i = 0; i < loader->options.liberty_files.count; i++) {
        const Source *source = access_read(loader, loader->options.liberty_files.items[i], (Span){0});
        if (source && is_new(&gathering, (uintptr_t)source->text))
            cell_library_read_liberty(loader->design->cells, source);
    }
    add_named(&gathering, &loader->options.inputs, false);
    add_named(&gathering, &loader->options.library_files, true);
    for (size_t i = 0; i < given->replacement_count; i++) {
        const char *path = given->replacements[i].path;
        if (!path_exists(path))
            add_file(&gathering, path, (Unit){.is_named = true});
    }
    map_free(&gathering.added);
}
