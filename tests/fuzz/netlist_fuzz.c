// Any bytes as a .bench or BLIF file, through to the scan. The content tells which.
#include "scratch.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    Arena arena = {0};
    LoadOptions options = {.limits = scratch_limits()};
    array_push(&options.inputs,
               scratch_write(&arena, length && *bytes == '.' ? "a.blif" : "a.bench", bytes, length));
    scratch_scan(&options);
    load_options_free(&options);
    arena_free(&arena);
    return 0;
}
