// Any bytes as a file list. It may name itself, a.v and a.vh.
#include "scratch.h"

static const char SOURCE[] =
    "`include \"a.vh\"\nmodule a #(P = 1) (input i, output o); b u (i ^ P, o); endmodule";
static const char HEADER[] = "`ifdef D\n`define E\n`endif";

// A list may name files anywhere, and the fuzzer is to stay in its own folder.
static bool could_leave_folder(const char *text, size_t length) {
    return memchr(text, '/', length) || memchr(text, '\\', length) || memchr(text, '$', length) ||
           memmem(text, length, "..", 2) || memmem(text, length, ".\"", 2) || memmem(text, length, ".'", 2);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    if (could_leave_folder((const char *)bytes, length) || (length && bytes[0] == 0x1f)) // or is packed
        return 0;
    Arena arena = {0};
    scratch_write(&arena, "a.v", SOURCE, strlen(SOURCE));
    scratch_write(&arena, "a.vh", HEADER, strlen(HEADER));
    LoadOptions options = {.limits = scratch_limits()};
    array_push(&options.local_file_lists, scratch_write(&arena, "a.f", bytes, length));
    scratch_scan(&options);
    load_options_free(&options);
    arena_free(&arena);
    return 0;
}
