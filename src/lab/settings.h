// The values of a method's settings: its defaults and the user's choices. Where a setting has several
// values, they span a grid.
#pragma once

#include "lab/method.h"

typedef struct {
    Setting *values;
    size_t count;
} SettingValues;

typedef struct {
    const Method *method;
    SettingValues *axes; // by setting
    size_t points;
} Grid;

// Takes words such as "epochs=50" and "rate=0.001,0.01". With `wide`, a setting that they leave alone takes
// all the values of its published grid. Returns NULL, or what is wrong.
const char *grid_parse(Grid *grid, Arena *arena, const Method *method, StringArray words, bool wide);
const Setting *grid_point(const Grid *grid, Arena *arena, size_t point);
// As words that grid_parse() takes.
const char *grid_point_text(const Grid *grid, Arena *arena, size_t point, bool only_varied);
