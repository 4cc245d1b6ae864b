// Any bytes as a delivery of Verilog, through to the scan. A form feed parts a source from a header.
#include "scratch.h"

#include "base/file.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    Arena arena = {0};
    const uint8_t *feed = memchr(bytes, '\f', length);
    size_t first = feed ? (size_t)(feed - bytes) : length;
    scratch_write(&arena, "a.vh", bytes + first, length - first);
    LoadOptions options = {.limits = scratch_limits()};
    array_push(&options.inputs, path_folder(&arena, scratch_write(&arena, "a.sv", bytes, first)));
    scratch_scan(&options);
    load_options_free(&options);
    arena_free(&arena);
    return 0;
}
