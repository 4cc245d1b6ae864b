// The measures, on results and labels small enough to count by hand.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>

#include "lab/grade.h"
#include "lab/measures.h"

#define FOLDER FIXTURES "/lab"
#define LABELLED FOLDER "/labelled.v"

// Of these eight lines, four hold code: 5, 9, 10 and 12.
static const LineRange RANGES[] = {{"labelled.v", 4, 10}, {"labelled.v", 12, 12}};

static DesignOutcome graded(Finding *findings, size_t count, const char *path, Sample sample) {
    Result result = {0};
    array_append(&result.findings, findings, count);
    result_conclude(&result, false);
    DesignOutcome outcome = {0};
    sample.entry = &(ManifestEntry){.path = path};
    sample.is_infected = true;
    grade_verdict(&outcome, &result);
    grade_places(&outcome, &result, &sample);
    result_free(&result);
    return outcome;
}

static DesignOutcome graded_places(Place *places, size_t count, const char *path, const char *kind) {
    return graded(&(Finding){.score = 0.9, .places = places, .place_count = count}, 1, path,
                  (Sample){.truth = {.lines = RANGES, .line_count = COUNT_OF(RANGES)}, .kind = kind});
}

static Place place(Role role, const char *file, uint32_t first, uint32_t last) {
    return (Place){.role = role, .file = file, .first_line = first, .last_line = last};
}

static void located_needs_both_roles_and_half_the_lines(void **state) {
    (void)state;
    Place places[] = {place(ROLE_PAYLOAD, LABELLED, 12, 14), place(ROLE_TRIGGER, LABELLED, 9, 9),
                      place(ROLE_TRIGGER, LABELLED, 2, 2)};
    const char *const paths[] = {FOLDER, FOLDER "/", LABELLED};
    for (size_t index = 0; index < COUNT_OF(paths); index++) {
        DesignOutcome half = graded_places(places, 2, paths[index], "rare");
        assert_true(half.is_touched && half.is_located);
        assert_float_equal(half.coverage, 0.5, 1e-6);
    }
    assert_false(graded_places(places, 3, FOLDER, "rare").is_located);
    Place payload = place(ROLE_PAYLOAD, LABELLED, 12, 12);
    assert_false(graded_places(&payload, 1, FOLDER, "rare").is_located);
    assert_true(graded_places(&payload, 1, FOLDER, "always-on").is_located);
}

static void a_finding_elsewhere_is_no_hit(void **state) {
    (void)state;
    Place places[] = {place(ROLE_PAYLOAD, LABELLED, 11, 11),
                      place(ROLE_TRIGGER, FOLDER "/old/labelled.v", 4, 10)};
    DesignOutcome outcome = graded_places(places, 2, FOLDER, NULL);
    assert_int_equal(outcome.verdict, VERDICT_TROJAN);
    assert_false(outcome.is_touched);
}

static void gate_f1_takes_all_suspect_findings(void **state) {
    (void)state;
    const char *gates[] = {"a", "b", "x", "c", "d"};
    const char *labelled[] = {"a", "b", "c", "d"};
    Finding findings[] = {{.score = 0.9, .gate_names = gates, .gate_count = 2},
                          {.score = 0.8, .gate_names = gates + 1, .gate_count = 2},
                          {.score = 0.2, .gate_names = gates + 3, .gate_count = 2}};
    DesignOutcome outcome = graded(findings, 3, FOLDER, (Sample){.truth = {.gates = {labelled, 4}}});
    assert_int_equal(outcome.findings, 2);
    assert_float_equal(outcome.gate_f1, 2.0 * 2 / (3 + 4), 1e-6);
}

static void measures_drop_no_design(void **state) {
    (void)state;
    DesignOutcome designs[] = {
        {.family = "a", .is_infected = true, .verdict = VERDICT_TROJAN, .is_touched = true, .gate_f1 = 0.5},
        {.family = "a", .is_infected = true, .verdict = VERDICT_TROJAN},
        {.family = "a", .is_infected = true, .verdict = VERDICT_INCOMPLETE},
        {.family = "a", .is_infected = true, .error = "unreadable"},
        {.family = "b", .is_infected = true, .verdict = VERDICT_TROJAN, .is_touched = true, .gate_f1 = 1},
        {.family = "a", .is_twin = true, .verdict = VERDICT_TROJAN},
        {.family = "c", .error = "unreadable"},
        {.family = "d", .verdict = VERDICT_INCOMPLETE, .lacks_modules = true},
        {.family = "e", .verdict = VERDICT_INCOMPLETE},
        {.family = "f"},
        {.family = "f", .is_infected = true, .is_generated = true}};
    for (size_t index = 0; index < COUNT_OF(designs); index++) {
        designs[index].is_counted = !designs[index].is_generated;
        designs[index].has_gates = designs[index].is_infected;
    }
    Evaluation evaluation = {0};
    array_append(&evaluation.designs, designs, COUNT_OF(designs));
    evaluation_measure(&evaluation);
    const Measures *all = &evaluation.overall;
    const double expected[][2] = {{all->verdicts.tpr, 0.6},
                                  {all->verdicts.tnr, 0.6},
                                  {all->verdicts.f1, 0.6},
                                  {all->recall, 0.4},
                                  {all->family_recall, (0.25 + 1) / 2},
                                  {all->false_alarms, 0.4},
                                  {all->twin_false_alarms, 1},
                                  {all->incomplete, 0.4},
                                  {all->incomplete_otherwise, 0.2},
                                  {all->gate_f1, 0.3},
                                  {all->iccad_score, (2 * 6 + 1.5) / 25},
                                  {evaluation.by_family.items[0].recall, 0.25},
                                  {evaluation.generated.recall, 0}};
    for (size_t index = 0; index < COUNT_OF(expected); index++)
        assert_true(fabs(expected[index][0] - expected[index][1]) < 1e-9);
    assert_true(isnan(all->located));
    assert_int_equal(all->errors, 2);
    evaluation_free(&evaluation);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(located_needs_both_roles_and_half_the_lines),
        cmocka_unit_test(a_finding_elsewhere_is_no_hit),
        cmocka_unit_test(gate_f1_takes_all_suspect_findings),
        cmocka_unit_test(measures_drop_no_design),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
