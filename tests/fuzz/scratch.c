#include "scratch.h"

#include <ftw.h>
#include <stdio.h>

#include "api/scan_request.h"
#include "base/file.h"
#include "detect/scan.h"

static char folder[] = "/tmp/htscan-fuzz-XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void) {
    nftw(folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_write(Arena *arena, const char *name, const void *bytes, size_t length) {
    if (string_ends_with(folder, "XXXXXX") && (!mkdtemp(folder) || atexit(remove_folder) != 0))
        abort();
    const char *path = path_join(arena, folder, name);
    remove(path); // replacing a file in place, or with file_write(), would wait for the disk
    FILE *file = fopen(path, "w");
    if (!file || fwrite(bytes, 1, length, file) != length || fclose(file) != 0)
        abort();
    return path;
}

Limits scratch_limits(void) {
    return (Limits){{[LIMIT_FILE_BYTES] = 1 << 16,
                     [LIMIT_EXPANSION_BYTES] = 1 << 16,
                     [LIMIT_NESTING] = 200,
                     [LIMIT_HIERARCHY_DEPTH] = 16,
                     [LIMIT_INSTANCES] = 256,
                     [LIMIT_GENERATE_STEPS] = 256,
                     [LIMIT_LOOP_STEPS] = 1024,
                     [LIMIT_WIDTH] = 256,
                     [LIMIT_MEMORY_BITS] = 1 << 14,
                     [LIMIT_NODES] = 1 << 14,
                     [LIMIT_LOGIC_NODES] = 1 << 14,
                     [LIMIT_BUILDS] = 8,
                     [LIMIT_SPARE_TOPS] = 8}};
}

void scratch_scan(const LoadOptions *options) {
    Design *design = design_load(options);
    ScanOptions scan_options = {.jobs = 1, .lists_all = true};
    Scan scan = {0};
    bool is_scanned = !design_failed(design) && scan_design(&scan, design, &scan_options);
    for (ScanFormat format = FORMAT_TEXT; is_scanned && format <= FORMAT_ICCAD; format++) {
        Text text = {0};
        scan_request_report(&(ScanRequest){0}, &scan, format, &(Terminal){&text, false});
        array_free(&text);
    }
    const Diagnostics *diagnostics = &design->workspace.diagnostics;
    for (size_t i = 0; i < diagnostics->list.count; i++) {
        Location location = diagnostics->list.items[i].location;
        if (location && !sources_position(&design->workspace.sources, location).file)
            abort();
    }
    scan_free(&scan);
    design_free(design);
}
