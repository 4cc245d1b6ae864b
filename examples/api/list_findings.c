// Lists the findings of a scan: list_findings INPUT... [OPTION]...
// Build it with: cc list_findings.c $(pkg-config --cflags --libs htscan) -o list_findings
#include <htscan.h>
#include <stdio.h>

int main(int argc, char **argv) {
    HtscanScan *scan = htscan_scan(argc > 0 ? (const char *const *)argv + 1 : NULL);
    fputs(htscan_messages(scan), stderr);

    const HtscanFinding *finding = NULL;
    for (size_t rank = 0; (finding = htscan_finding(scan, rank)); rank++) {
        printf("%.2f %s\n", finding->score, finding->summary);
        for (size_t i = 0; i < finding->location_count; i++) {
            const HtscanLocation *location = &finding->locations[i];
            printf("     %s at %s:%u\n", location->role, location->file, location->first_line);
        }
    }

    HtscanVerdict verdict = htscan_verdict(scan);
    htscan_free(scan);
    return (int)verdict;
}
