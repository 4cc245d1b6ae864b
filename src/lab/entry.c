#include "lab/entry.h"

#include <sys/stat.h>

#include "base/file.h"

static StringArray joined(const StringArray *shared, Strings own) {
    StringArray all = {0};
    array_append(&all, shared->items, shared->count);
    array_append(&all, own.items, own.count);
    return all;
}

LoadOptions entry_load_options(const ManifestEntry *entry, const LoadOptions *shared) {
    const Strings none = {0};
    LoadOptions options = {
        .file_lists = joined(&shared->file_lists, none),
        .local_file_lists = joined(&shared->local_file_lists, none),
        .include_folders = joined(&shared->include_folders, entry->includes),
        .defines = joined(&shared->defines, entry->defines),
        .library_folders = joined(&shared->library_folders, none),
        .library_files = joined(&shared->library_files, none),
        .library_extensions = joined(&shared->library_extensions, none),
        .parameters = joined(&shared->parameters, none),
        .liberty_files = joined(&shared->liberty_files, entry->liberty),
        .blackboxes = joined(&shared->blackboxes, none),
        .allowed_folders = joined(&shared->allowed_folders, none),
        .top = entry->top ? entry->top : shared->top,
        .limits = shared->limits,
        .stage = shared->stage,
    };
    array_push(string_ends_with(entry->path, ".f") ? &options.local_file_lists : &options.inputs,
               entry->path);
    return options;
}

const char *entry_folder(Arena *arena, const ManifestEntry *entry) {
    struct stat status;
    return stat(entry->path, &status) == 0 && S_ISDIR(status.st_mode) ? entry->path
                                                                      : path_folder(arena, entry->path);
}
