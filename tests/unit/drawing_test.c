// Markup, plots and schematics.
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/random.h"
#include "report/drawings.h"
#include "report/markup.h"
#include "report/plots.h"

static void markup_escapes_values_only(void **state) {
    (void)state;
    Text text = {0};
    markup(&text, "<a b='%s'>%.*s %zu %+.1f%% %04x %llu</a>", "'\"&\033", 2, "<>x", (size_t)7, 0.25 + 1, 255,
           1ULL << 40);
    assert_string_equal(text_string(&text),
                        "<a b='&#39;&#34;&#38;\\x1B'>&#60;&#62; 7 +1.2% 00ff 1099511627776</a>");
    array_free(&text);
}

static double attribute(const char *element, const char *name) {
    return strtod(strstr(element, name) + strlen(name), NULL);
}

static void waterfall_bars_join_from_base_to_output(void **state) {
    (void)state;
    Reason reasons[] = {{"a", NULL, 1, 3}, {"b", NULL, 2, -1}};
    Text text = {0};
    plot_waterfall(&text, &(Waterfall){1, 3, "score", reasons, COUNT_OF(reasons)});
    const char *rising = strstr(text_string(&text), "<rect class='red'");
    const char *falling = strstr(text_string(&text), "<rect class='blue'");
    assert_float_equal(attribute(rising, " x='"), attribute(falling, " x='"), 0.1);
    assert_float_equal(attribute(rising, " width='"), 3 * attribute(falling, " width='"), 0.3);
    array_free(&text);
}

static void plots_take_flat_and_missing_values(void **state) {
    (void)state;
    Evaluation evaluation = {
        .attributions = {.features = (const char *[]){"f"}, .columns = 1, .unit = "score"}};
    evaluation.overall.verdicts.precision = NAN;
    array_push(&evaluation.designs, {.is_counted = true, .score = 1});
    curves_add(&evaluation.curves, "loss", "epoch", NAN);
    array_push(&evaluation.attributions.values, INFINITY);
    array_push(&evaluation.attributions.contributions, 0);
    array_push(&evaluation.attributions.labels, 1);
    Figures figures = {0};
    figures_add_evaluation(&figures, &evaluation);
    assert_int_equal(figures.list.count, 5);
    for (size_t i = 0; i < figures.list.count; i++) {
        assert_null(strstr(text_string(&figures.list.items[i].svg), "nan"));
        assert_null(strstr(text_string(&figures.list.items[i].svg), "inf'"));
    }
    figures_free(&figures);
    evaluation_free(&evaluation);
}

enum { MOST_PARTS = 30 };

static void check_boxes(const char *svg, size_t expected) {
    const char *boxes[MOST_PARTS];
    size_t count = 0;
    for (const char *box = strstr(svg, "<rect"); box; box = strstr(box + 1, "<rect")) {
        double y = attribute(box, " y='");
        assert_true(y >= 0 && y + attribute(box, " height='") <= attribute(svg, " height='"));
        assert_true(attribute(box, " x='") + attribute(box, " width='") <= attribute(svg, " width='"));
        for (size_t i = 0; i < count; i++)
            assert_true(attribute(boxes[i], " x='") != attribute(box, " x='") ||
                        fabs(attribute(boxes[i], " y='") - y) >= attribute(box, " height='"));
        boxes[count++] = box;
    }
    assert_int_equal(count, expected);
}

static void boxes_of_any_schematic_stay_apart(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 50; seed++) {
        Random random = random_stream(seed, 0);
        Cone cone = {0};
        uint32_t count = random_between(&random, 1, MOST_PARTS);
        for (uint32_t from = 0; from < count; from++) {
            array_push(&cone.parts, {PART_TRIGGER, random_chance(&random, 0.2), "and", "", false});
            for (uint32_t to = 0; to < count; to++)
                if (from != to && random_chance(&random, 1.5 / count))
                    array_push(&cone.wires, {from, to});
        }
        Text text = {0};
        draw_schematic(&text, &cone);
        check_boxes(text_string(&text), count);
        array_free(&text);
        cone_free(&cone);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(markup_escapes_values_only),
        cmocka_unit_test(waterfall_bars_join_from_base_to_output),
        cmocka_unit_test(plots_take_flat_and_missing_values),
        cmocka_unit_test(boxes_of_any_schematic_stay_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
