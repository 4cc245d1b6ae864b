// Any bytes as a Liberty file, whose cell `top` is scanned.
#include "scratch.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    Arena arena = {0};
    LoadOptions options = {.top = "top", .limits = scratch_limits()};
    array_push(&options.inputs, scratch_write(&arena, "a.lib", bytes, length));
    scratch_scan(&options);
    load_options_free(&options);
    arena_free(&arena);
    return 0;
}
