// The public interface, as a program that links the library uses it.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "htscan.h"

static const char INFECTED[] = FIXTURES "/../../examples/infected";
static const char CLEAN[] = FIXTURES "/../../examples/clean";

static void findings_and_reports_agree(void **state) {
    (void)state;
    HtscanScan *scan = htscan_scan((const char *[]){INFECTED, "--top", "motor_drive", NULL});
    assert_int_equal(htscan_verdict(scan), HTSCAN_TROJAN);
    assert_string_equal(htscan_messages(scan), "");
    const HtscanFinding *finding = htscan_finding(scan, 0);
    assert_string_equal(finding->status, "suspect");
    assert_true(finding->score == htscan_score(scan));
    assert_string_equal(finding->locations[0].role, "trigger");
    assert_string_equal(finding->locations[finding->location_count - 1].role, "payload");
    assert_null(htscan_finding(scan, 1));
    assert_non_null(strstr(htscan_report(scan, HTSCAN_TEXT), finding->summary));
    assert_non_null(strstr(htscan_report(scan, HTSCAN_SARIF), "\"version\": \"2.1.0\""));
    assert_non_null(strstr(htscan_report(scan, HTSCAN_HTML), "<h1>Trojan suspected</h1>"));
    assert_null(htscan_report(scan, (HtscanFormat)99));
    htscan_free(scan);
}

static void failures_are_values(void **state) {
    (void)state;
    const struct {
        const char *words[4], *message;
    } cases[] = {
        {{NULL}, "no input"},
        {{"absent.v"}, "absent.v"},
        {{CLEAN, "--tpo", "x"}, "did you mean '--top'"},
        {{CLEAN, "-o", "report"}, "unknown option"},
        {{CLEAN, "--model", "absent.model"}, "absent.model"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        HtscanScan *scan = htscan_scan(cases[i].words);
        assert_int_equal(htscan_verdict(scan), HTSCAN_ERROR);
        assert_non_null(strstr(htscan_messages(scan), cases[i].message));
        assert_null(htscan_finding(scan, 0));
        assert_null(htscan_report(scan, HTSCAN_JSON));
        htscan_free(scan);
    }
    assert_int_equal(htscan_verdict(NULL), HTSCAN_ERROR);
}

static void scan_one(void *context, size_t index, unsigned worker) {
    (void)worker;
    ((HtscanScan **)context)[index] = htscan_scan((const char *[]){index % 2 ? INFECTED : CLEAN, NULL});
}

static void threads_scan_at_the_same_time(void **state) {
    (void)state;
    HtscanScan *scans[8];
    parallel_for(COUNT_OF(scans), 4, scan_one, (void *)scans);
    for (size_t i = COUNT_OF(scans); i-- > 0;) {
        assert_int_equal(htscan_verdict(scans[i]), i % 2 ? HTSCAN_TROJAN : HTSCAN_CLEAN);
        assert_string_equal(htscan_report(scans[i], HTSCAN_JSON), htscan_report(scans[i % 2], HTSCAN_JSON));
        htscan_free(scans[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(findings_and_reports_agree),
        cmocka_unit_test(failures_are_values),
        cmocka_unit_test(threads_scan_at_the_same_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
