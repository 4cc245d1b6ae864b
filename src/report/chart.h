// A pair of axes in an SVG image, and marks placed by their values.
#pragma once

#include "report/markup.h"

typedef struct {
    const char *label;
    double low, high;
} Axis;

typedef struct {
    Text *text;
    const char *title;
    Axis x, y;
    size_t rows; // if not 0, y counts labelled rows from the top, and has no scale
    size_t row_label_length;
    double left, right, top, bottom; // set by chart_begin()
} Chart;

// A range that holds nothing yet.
Axis axis_empty(const char *label);
// Passes over values that are not finite.
void axis_include(Axis *axis, double value);

// Widens the axes to round numbers and draws them. End with svg_end().
void chart_begin(Chart *chart);
double chart_x(const Chart *chart, double value);
double chart_y(const Chart *chart, double value);

void chart_row_label(const Chart *chart, size_t row, const char *label);
void chart_dot(const Chart *chart, const char *classes, double x, double y);
// The entries count from the right.
void chart_legend(const Chart *chart, unsigned entry, const char *classes, const char *label);

void chart_line_begin(const Chart *chart, const char *classes);
void chart_line_to(const Chart *chart, double x, double y);
void chart_line_end(const Chart *chart);
