#include "report/chart.h"

#include <math.h>

enum {
    WIDTH = 520,
    PLOT_HEIGHT = 220,
    ROW_HEIGHT = 22,
    LEFT = 60,
    CHARACTER_WIDTH = 7,
    LEAST_PLOT_WIDTH = 320,
    RIGHT = 24,
    TOP = 50,
    BOTTOM = 44,
    TITLE_LENGTH = 72,
    LEGEND_WIDTH = 130,
    WANTED_TICKS = 5,
};

Axis axis_empty(const char *label) {
    return (Axis){label, INFINITY, -INFINITY};
}

void axis_include(Axis *axis, double value) {
    if (isfinite(value)) {
        axis->low = fmin(axis->low, value);
        axis->high = fmax(axis->high, value);
    }
}

// Widens the axis to whole steps of 1, 2 or 5 times a power of ten, and returns how many there are.
static int round_axis(Axis *axis) {
    if (axis->low > axis->high)
        axis->low = axis->high = 0;
    if (axis->high - axis->low <= 1e-9 * fmax(1, fabs(axis->low)))
        axis->high = axis->low + fmax(1, fabs(axis->low));
    double rough = (axis->high - axis->low) / WANTED_TICKS;
    double step = pow(10, floor(log10(rough)));
    step *= rough > 7 * step ? 10 : rough > 3 * step ? 5 : rough > 1.5 * step ? 2 : 1;
    axis->low = floor(axis->low / step) * step;
    axis->high = ceil(axis->high / step - 1e-9) * step;
    return (int)lround((axis->high - axis->low) / step);
}

static double tick_value(const Axis *axis, int tick, int ticks) {
    double value = axis->low + (axis->high - axis->low) * tick / ticks;
    return fabs(value) < 1e-9 * (axis->high - axis->low) ? 0 : value;
}

double chart_x(const Chart *chart, double value) {
    return chart->left +
           (value - chart->x.low) / (chart->x.high - chart->x.low) * (chart->right - chart->left);
}

double chart_y(const Chart *chart, double value) {
    if (chart->rows)
        return chart->top + value * ROW_HEIGHT;
    return chart->bottom -
           (value - chart->y.low) / (chart->y.high - chart->y.low) * (chart->bottom - chart->top);
}

static void draw_y_scale(Chart *chart) {
    int ticks = round_axis(&chart->y);
    for (int tick = 0; tick <= ticks; tick++) {
        double value = tick_value(&chart->y, tick, ticks);
        double y = chart_y(chart, value);
        markup(
            chart->text,
            "<path class='grid' d='M%.0f %.1fH%.0f'/><text class='faint end' x='%.0f' y='%.1f'>%.6g</text>\n",
            chart->left, y, chart->right, chart->left - 6, y + 4, value);
    }
    markup(chart->text, "<text class='middle' transform='translate(14 %.0f) rotate(-90)'>%s</text>\n",
           (chart->top + chart->bottom) / 2, chart->y.label);
}

void chart_begin(Chart *chart) {
    chart->left = chart->rows ? (double)chart->row_label_length * CHARACTER_WIDTH : LEFT;
    double width = fmax(WIDTH, chart->left + LEAST_PLOT_WIDTH + RIGHT);
    chart->right = width - RIGHT;
    chart->top = TOP;
    chart->bottom = TOP + (chart->rows ? (double)chart->rows * ROW_HEIGHT : PLOT_HEIGHT);
    svg_begin(chart->text, width, chart->bottom + BOTTOM, chart->title);
    svg_label(chart->text, 4, 18, "bold", chart->title, TITLE_LENGTH);
    int ticks = round_axis(&chart->x);
    for (int tick = 0; tick <= ticks; tick++) {
        double value = tick_value(&chart->x, tick, ticks);
        double x = chart_x(chart, value);
        markup(chart->text,
               "<path class='grid' d='M%.1f %.0fV%.0f'/><text class='faint middle' x='%.1f' "
               "y='%.0f'>%.6g</text>\n",
               x, chart->top, chart->bottom, x, chart->bottom + 16, value);
    }
    svg_label(chart->text, (chart->left + chart->right) / 2, chart->bottom + 36, "middle", chart->x.label,
              TITLE_LENGTH);
    if (!chart->rows)
        draw_y_scale(chart);
}

void chart_row_label(const Chart *chart, size_t row, const char *label) {
    svg_label(chart->text, chart->left - 8, chart_y(chart, (double)row + 0.5) + 4, "code end", label,
              chart->row_label_length);
}

void chart_dot(const Chart *chart, const char *classes, double x, double y) {
    if (isfinite(x) && isfinite(y))
        markup(chart->text, "<circle class='%s' cx='%.1f' cy='%.1f' r='3'/>", classes, chart_x(chart, x),
               chart_y(chart, y));
}

void chart_legend(const Chart *chart, unsigned entry, const char *classes, const char *label) {
    markup(chart->text, "<text class='end' x='%.0f' y='%.0f'><tspan class='%s'>■</tspan> %s</text>\n",
           chart->right - entry * LEGEND_WIDTH, chart->top - 10, classes, label);
}

void chart_line_begin(const Chart *chart, const char *classes) {
    markup(chart->text, "<polyline class='line %s' points='", classes);
}

void chart_line_to(const Chart *chart, double x, double y) {
    if (isfinite(x) && isfinite(y))
        markup(chart->text, "%.1f,%.1f ", chart_x(chart, x), chart_y(chart, y));
}

void chart_line_end(const Chart *chart) {
    text_add(chart->text, "'/>\n");
}
