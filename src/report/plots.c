#include "report/plots.h"

#include <math.h>

#include "report/chart.h"

enum {
    WATERFALL_ROWS = 10,
    DECISION_ROWS = 14,
    WATERFALL_LABEL_LENGTH = 36,
    DECISION_LABEL_LENGTH = 24,
    DEPENDENCE_PLOTS = 4,
    DRAWN_SAMPLES = 300,
    CALIBRATION_BINS = 10
};

static void draw_waterfall_bar(const Chart *chart, size_t row, double from, double change) {
    double left = chart_x(chart, fmin(from, from + change));
    double right = chart_x(chart, fmax(from, from + change));
    double y = chart_y(chart, (double)row + 0.5);
    bool has_room_after = right + 50 < chart->right;
    markup(chart->text,
           "<rect class='%s' x='%.1f' y='%.1f' width='%.1f' height='14' rx='2'/><text class='%s' x='%.1f' "
           "y='%.1f'>%+.3f</text>\n",
           change > 0 ? "red" : "blue", left, y - 7, fmax(right - left, 1), has_room_after ? "" : "end",
           has_room_after ? right + 4 : left - 4, y + 4, change);
}

// Read from the bottom up: each bar starts where the one below it ended.
void plot_waterfall(Text *text, const Waterfall *waterfall) {
    Arena arena = {0};
    size_t named = MIN_OF(waterfall->count, WATERFALL_ROWS);
    Chart chart = {.text = text,
                   .x = axis_empty(waterfall->unit),
                   .rows = named + (waterfall->count > named),
                   .row_label_length = WATERFALL_LABEL_LENGTH};
    chart.title = arena_format(&arena, "SHAP waterfall: from a base of %.3f to %.3f", waterfall->base,
                               waterfall->output);
    double ends[WATERFALL_ROWS + 2] = {waterfall->output};
    for (size_t row = 0; row < chart.rows; row++)
        ends[row + 1] = row < named ? ends[row] - waterfall->reasons[row].contribution : waterfall->base;
    for (size_t row = 0; row <= chart.rows; row++)
        axis_include(&chart.x, ends[row]);
    chart.x.high += (chart.x.high - chart.x.low) / 6; // room for the first bar's figure
    chart_begin(&chart);
    chart_legend(&chart, 0, "red", "towards Trojan");
    chart_legend(&chart, 1, "blue", "towards clean");
    for (size_t row = 0; row < chart.rows; row++) {
        const Reason *reason = &waterfall->reasons[row];
        chart_row_label(&chart, row,
                        row < named ? arena_format(&arena, "%s = %.4g", reason->feature, reason->value)
                                    : arena_format(&arena, "the other %zu", waterfall->count - named));
        draw_waterfall_bar(&chart, row, ends[row + 1], ends[row] - ends[row + 1]);
    }
    svg_end(text);
    arena_free(&arena);
}

typedef struct {
    double weight;
    size_t index;
} Ranked;

static int compare_ranked(const void *left, const void *right) {
    const Ranked *a = left;
    const Ranked *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->index, b->index);
}

// By the summed size of their SHAP values.
static Ranked *rank_features(Arena *arena, const Attributions *attributions) {
    Ranked *features = ARENA_NEW(arena, Ranked, attributions->columns);
    for (size_t column = 0; column < attributions->columns; column++) {
        features[column].index = column;
        for (size_t row = 0; row < attributions->labels.count; row++)
            features[column].weight +=
                fabs(attributions->contributions.items[row * attributions->columns + column]);
    }
    qsort(features, attributions->columns, sizeof *features, compare_ranked);
    return features;
}

static size_t sample_stride(const Attributions *attributions) {
    return (attributions->labels.count + DRAWN_SAMPLES - 1) / DRAWN_SAMPLES;
}

static void draw_label_legend(const Chart *chart) {
    chart_legend(chart, 0, "red", "infected");
    chart_legend(chart, 1, "blue", "clean");
}

// sums[i] is the sample's output with only the features of rank i and weaker.
static void accumulate(const Attributions *attributions, const Ranked *features, size_t row, double *sums) {
    sums[attributions->columns] = attributions->base;
    for (size_t rank = attributions->columns; rank-- > 0;)
        sums[rank] = sums[rank + 1] +
                     attributions->contributions.items[row * attributions->columns + features[rank].index];
}

static void plot_decision(Text *text, Arena *arena, const Attributions *attributions,
                          const Ranked *features) {
    Chart chart = {.text = text,
                   .title = "Decision plot: each sample's output, summed from the bottom up",
                   .x = axis_empty(attributions->unit),
                   .rows = MIN_OF(attributions->columns, DECISION_ROWS),
                   .row_label_length = DECISION_LABEL_LENGTH};
    double *sums = ARENA_NEW(arena, double, attributions->columns + 1);
    for (size_t row = 0; row < attributions->labels.count; row += sample_stride(attributions)) {
        accumulate(attributions, features, row, sums);
        for (size_t rank = 0; rank <= chart.rows; rank++)
            axis_include(&chart.x, sums[rank]);
    }
    chart_begin(&chart);
    draw_label_legend(&chart);
    for (size_t rank = 0; rank < chart.rows; rank++)
        chart_row_label(&chart, rank, attributions->features[features[rank].index]);
    for (size_t row = 0; row < attributions->labels.count; row += sample_stride(attributions)) {
        accumulate(attributions, features, row, sums);
        chart_line_begin(&chart, attributions->labels.items[row] ? "thin red" : "thin blue");
        for (size_t rank = 0; rank <= chart.rows; rank++)
            chart_line_to(&chart, sums[rank], (double)rank);
        chart_line_end(&chart);
    }
    svg_end(text);
}

static void plot_dependence(Text *text, Arena *arena, const Attributions *attributions, size_t column) {
    const char *feature = attributions->features[column];
    Chart chart = {.text = text,
                   .title = arena_format(arena, "Dependence on %s", feature),
                   .x = axis_empty(feature),
                   .y = axis_empty("SHAP value")};
    for (size_t cell = column; cell < attributions->values.count; cell += attributions->columns) {
        axis_include(&chart.x, attributions->values.items[cell]);
        axis_include(&chart.y, attributions->contributions.items[cell]);
    }
    chart_begin(&chart);
    draw_label_legend(&chart);
    for (size_t row = 0; row < attributions->labels.count; row += sample_stride(attributions)) {
        size_t cell = row * attributions->columns + column;
        chart_dot(&chart, attributions->labels.items[row] ? "dot red" : "dot blue",
                  attributions->values.items[cell], attributions->contributions.items[cell]);
    }
    svg_end(text);
}

static void plot_curve(Text *text, Arena *arena, const Curve *curve) {
    Chart chart = {.text = text,
                   .title = arena_format(arena, "Training curve: %s", curve->name),
                   .x = {curve->step, 0, (double)curve->values.count},
                   .y = axis_empty(curve->name)};
    for (size_t i = 0; i < curve->values.count; i++)
        axis_include(&chart.y, curve->values.items[i]);
    chart_begin(&chart);
    chart_line_begin(&chart, "blue");
    for (size_t i = 0; i < curve->values.count; i++)
        chart_line_to(&chart, (double)i + 1, curve->values.items[i]);
    chart_line_end(&chart);
    chart_dot(&chart, "blue", (double)curve->values.count, array_last(&curve->values));
    svg_end(text);
}

// The counted designs by falling score. An error is as wrong as can be, as in the measures.
static Ranked *rank_designs(Arena *arena, const Evaluation *evaluation, size_t *count) {
    Ranked *designs = ARENA_NEW(arena, Ranked, evaluation->designs.count);
    *count = 0;
    for (size_t i = 0; i < evaluation->designs.count; i++) {
        const DesignOutcome *design = &evaluation->designs.items[i];
        if (design->is_counted)
            designs[(*count)++] = (Ranked){design->error ? !design->is_infected : design->score, i};
    }
    qsort(designs, *count, sizeof *designs, compare_ranked);
    return designs;
}

static void plot_precision_recall(Text *text, const Evaluation *evaluation, const Ranked *designs,
                                  size_t count) {
    Chart chart = {.text = text,
                   .title = "Precision and recall of the verdict, over all thresholds",
                   .x = {"recall", 0, 1},
                   .y = {"precision", 0, 1}};
    double infected = 0;
    for (size_t i = 0; i < count; i++)
        infected += evaluation->designs.items[designs[i].index].is_infected;
    chart_begin(&chart);
    chart_legend(&chart, 0, "red", "at threshold 0.5");
    chart_line_begin(&chart, "blue");
    double found = 0;
    double recall = 0;
    for (size_t i = 0; i < count; i++) {
        found += evaluation->designs.items[designs[i].index].is_infected;
        if (i + 1 < count && designs[i + 1].weight == designs[i].weight)
            continue; // no threshold parts equal scores
        chart_line_to(&chart, recall, found / (double)(i + 1));
        recall = found / infected;
        chart_line_to(&chart, recall, found / (double)(i + 1));
    }
    chart_line_end(&chart);
    chart_dot(&chart, "red", evaluation->overall.verdicts.tpr, evaluation->overall.verdicts.precision);
    svg_end(text);
}

static void plot_calibration(Text *text, const Evaluation *evaluation, const Ranked *designs, size_t count) {
    Chart chart = {.text = text,
                   .title = "Calibration, with the number of designs in each bin",
                   .x = {"mean score", 0, 1},
                   .y = {"share infected", 0, 1}};
    struct {
        double count, scores, infected;
    } bins[CALIBRATION_BINS] = {0};
    for (size_t i = 0; i < count; i++) {
        size_t bin = (size_t)fmin(fmax(designs[i].weight, 0) * CALIBRATION_BINS, CALIBRATION_BINS - 1);
        bins[bin].count++;
        bins[bin].scores += designs[i].weight;
        bins[bin].infected += evaluation->designs.items[designs[i].index].is_infected;
    }
    chart_begin(&chart);
    chart_line_begin(&chart, "grey dashed");
    chart_line_to(&chart, 0, 0);
    chart_line_to(&chart, 1, 1);
    chart_line_end(&chart);
    for (size_t bin = 0; bin < CALIBRATION_BINS; bin++) {
        if (!bins[bin].count)
            continue;
        double x = bins[bin].scores / bins[bin].count;
        double y = bins[bin].infected / bins[bin].count;
        chart_dot(&chart, "blue", x, y);
        markup(text, "<text class='faint middle' x='%.1f' y='%.1f'>%.0f</text>\n", chart_x(&chart, x),
               chart_y(&chart, y) - 8, bins[bin].count);
    }
    svg_end(text);
}

Text *figures_add(Figures *figures, const char *name) {
    array_push(&figures->list, {.name = name});
    return &array_last(&figures->list).svg;
}

void figures_add_model(Figures *figures, const Curves *curves, const Attributions *attributions) {
    Arena *arena = &figures->arena;
    for (size_t i = 0; i < curves->count; i++)
        plot_curve(figures_add(figures, arena_format(arena, "curve-%zu", i + 1)), arena, &curves->items[i]);
    if (!attributions->labels.count || !attributions->columns)
        return;
    const Ranked *features = rank_features(arena, attributions);
    plot_decision(figures_add(figures, "decision"), arena, attributions, features);
    for (size_t rank = 0; rank < MIN_OF(attributions->columns, DEPENDENCE_PLOTS); rank++)
        plot_dependence(figures_add(figures, arena_format(arena, "dependence-%zu", rank + 1)), arena,
                        attributions, features[rank].index);
}

void figures_add_evaluation(Figures *figures, const Evaluation *evaluation) {
    size_t count = 0;
    const Ranked *designs = rank_designs(&figures->arena, evaluation, &count);
    plot_precision_recall(figures_add(figures, "precision-recall"), evaluation, designs, count);
    plot_calibration(figures_add(figures, "calibration"), evaluation, designs, count);
    figures_add_model(figures, &evaluation->curves, &evaluation->attributions);
}

void figures_free(Figures *figures) {
    for (size_t i = 0; i < figures->list.count; i++)
        array_free(&figures->list.items[i].svg);
    array_free(&figures->list);
    arena_free(&figures->arena);
}
