/* libhtscan: finds hardware Trojans in RTL and netlists.
 *
 * The library prints nothing, never ends the process and keeps no global state. Threads may scan at the same
 * time; each scan is used by one thread at a time. All that a scan returns lasts until htscan_free().
 * Strings are UTF-8 without control characters. Later versions may add fields at the end of HtscanFinding. */
#ifndef HTSCAN_H
#define HTSCAN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct HtscanScan HtscanScan;

/* The values are the program's exit status. */
typedef enum { HTSCAN_CLEAN, HTSCAN_TROJAN, HTSCAN_ERROR, HTSCAN_INCOMPLETE } HtscanVerdict;
typedef enum { HTSCAN_TEXT, HTSCAN_JSON, HTSCAN_SARIF, HTSCAN_HTML, HTSCAN_ICCAD } HtscanFormat;

typedef struct {
    const char *role; /* "trigger" or "payload" */
    const char *file;
    unsigned first_line, last_line;
} HtscanLocation;

typedef struct {
    uint64_t fingerprint;
    double score;       /* 0 to 1; 0.5 and above is suspect */
    const char *status; /* "suspect", "waived", "dormant" or "candidate" */
    const char *summary;
    const HtscanLocation *locations;
    size_t location_count;
    const char *const *gates; /* of a netlist */
    size_t gate_count;
} HtscanFinding;

const char *htscan_version(void);

/* Scans one design. `arguments` ends with NULL and is what would follow `htscan scan`, without the options
 * for output and batches. Returns NULL only if memory runs out; the functions below take that as a failed
 * scan. */
HtscanScan *htscan_scan(const char *const *arguments);
void htscan_free(HtscanScan *scan);

HtscanVerdict htscan_verdict(const HtscanScan *scan);
double htscan_score(const HtscanScan *scan);
/* Errors and warnings, as a compiler would show them. Empty if there are none. */
const char *htscan_messages(const HtscanScan *scan);
/* By rank, from 0. NULL after the last. */
const HtscanFinding *htscan_finding(const HtscanScan *scan, size_t rank);
/* The whole report. NULL if the scan failed or memory runs out. */
const char *htscan_report(HtscanScan *scan, HtscanFormat format);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
