// Findings that a reviewer has dismissed, each by the fingerprint of its logic and with a reason.
#pragma once

#include "base/workspace.h"

typedef struct {
    uint64_t fingerprint;
    const char *reason;
    uint32_t line;
} Waiver;

// A zeroed Waivers is empty. The strings live in the workspace that it was read with.
typedef struct {
    const char *path;
    ARRAY(Waiver) list;
    Map by_fingerprint; // to a position in `list`
} Waivers;

// False after recording errors.
bool waivers_read(Waivers *waivers, Workspace *workspace, const Source *source);
void waivers_free(Waivers *waivers);
