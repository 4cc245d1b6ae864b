// Any bytes as a manifest. What is read must also survive being written and read again.
#include <sys/mman.h>
#include <unistd.h>

#include "lab/manifest.h"

static bool read_bytes(Manifest *manifest, Workspace *workspace, const void *bytes, size_t length) {
    int file = memfd_create("manifest", 0);
    if (write(file, bytes, length) != (ssize_t)length)
        abort();
    bool is_read = manifest_read(manifest, workspace, arena_format(&workspace->arena, "/dev/fd/%d", file));
    close(file);
    return is_read;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    Workspace workspace = {.limits.values[LIMIT_FILE_BYTES] = 1 << 20};
    Manifest manifest = {0};
    Manifest again = {0};
    Text text = {0};
    if (read_bytes(&manifest, &workspace, bytes, length) && manifest_link(&manifest, &workspace)) {
        manifest_append_header(&text);
        for (size_t index = 0; index < manifest.entries.count; index++) {
            ManifestEntry entry = manifest.entries.items[index];
            entry.id = arena_format(&workspace.arena, "%zu", index);
            manifest_append_row(&text, &entry);
        }
        if (!read_bytes(&again, &workspace, text.items, text.count) ||
            again.entries.count != manifest.entries.count)
            abort();
    }
    array_free(&text);
    manifest_free(&again);
    manifest_free(&manifest);
    workspace_free(&workspace);
    return 0;
}
