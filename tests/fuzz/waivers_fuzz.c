// Any bytes as a file of waivers, and its diagnostics as the terminal shows them.
#include "detect/waivers.h"
#include "report/diagnostics_text.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    Workspace workspace = {0};
    Waivers waivers = {0};
    Text shown = {0};
    const Source *source = workspace_add_text(&workspace, "waivers.txt", (const char *)bytes, length);
    if (source)
        waivers_read(&waivers, &workspace, source);
    for (size_t i = 0; i < waivers.list.count; i++)
        if (!waivers.list.items[i].reason[0] ||
            map_get(&waivers.by_fingerprint, waivers.list.items[i].fingerprint) != i)
            abort();
    diagnostics_text(&(Terminal){&shown, false}, &workspace, SEVERITY_NOTE);
    if (strchr(text_string(&shown), '\033'))
        abort();
    array_free(&shown);
    waivers_free(&waivers);
    workspace_free(&workspace);
    return 0;
}
