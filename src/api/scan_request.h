// From the options of `scan` to a scan, and from a scan to a report: the part of the command that the C API
// shares.
#pragma once

#include "api/settings.h"
#include "report/scan_report.h"

extern const Option SCAN_OPTIONS[];

// What the options name, read once for all designs.
typedef struct {
    Workspace workspace; // for the diagnostics of that reading
    LoadOptions load;
    ScanOptions options;
    Recorded recorded;
    ARRAY(ModelFile) models;
    Waivers waivers;
    LoadOptions reference_load;
    Reference reference;
} ScanRequest;

// The arguments must outlive the request. False after recording errors; free it either way.
bool scan_request_init(ScanRequest *request, Arguments *arguments);
void scan_request_free(ScanRequest *request);

typedef enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_SARIF, FORMAT_HTML, FORMAT_ICCAD } ScanFormat;

void scan_request_report(const ScanRequest *request, const Scan *scan, ScanFormat format, Terminal *terminal);
