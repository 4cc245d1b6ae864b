// `scan` of the designs in manifests: one line each, in the manifests' order, on all cores.
#pragma once

#include "api/scan_request.h"
#include "cli/command.h"

// Returns the worst status: error, Trojan, incomplete, clean.
Status scan_batch(Arguments *arguments, const ScanRequest *request);

static inline Status verdict_status(Verdict verdict) {
    return verdict == VERDICT_TROJAN  ? STATUS_TROJAN
           : verdict == VERDICT_CLEAN ? STATUS_CLEAN
                                      : STATUS_INCOMPLETE;
}
