// The views of one scan. Each appends a whole report.
#pragma once

#include "detect/scan.h"
#include "report/json_values.h"
#include "report/terminal.h"

// What the reviewer brought to the scan.
typedef struct {
    StringArray options;    // the words of the command line that bear on the result
    ARRAY(InputFile) files; // waivers, data sheet and trusted release
} Recorded;

typedef struct {
    const Scan *scan;
    const Recorded *recorded;
} ScanReport;

void scan_write_text(Terminal *terminal, const ScanReport *report);
// As scan.schema.json describes it.
json_t *scan_json(const ScanReport *report);
// Takes NULL too.
json_t *witness_json(const Witness *witness);
json_t *scan_error_json(Workspace *workspace);
json_t *scan_sarif(const ScanReport *report);
void scan_write_html(Text *text, const ScanReport *report);
// The result file of the ICCAD 2025 contest.
void scan_write_iccad(Text *text, const ScanReport *report);

// The version, the options, and the hashes of models and files.
json_t *scan_provenance_json(const ScanReport *report);
