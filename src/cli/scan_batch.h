// `scan` of the designs in manifests: one line each, in the manifests' order, on all cores.
#pragma once

#include "cli/command.h"
#include "report/scan_report.h"

// `options` and `recorded` are as for a single scan. The worst status: error, Trojan, incomplete, clean.
Status scan_batch(Arguments *arguments, const ScanOptions *options, StringArray recorded);

static inline Status verdict_status(Verdict verdict) {
    return verdict == VERDICT_TROJAN  ? STATUS_TROJAN
           : verdict == VERDICT_CLEAN ? STATUS_CLEAN
                                      : STATUS_INCOMPLETE;
}
