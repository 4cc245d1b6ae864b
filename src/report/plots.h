// The plots that explain a model, each a whole SVG image.
#pragma once

#include "report/outcome.h"

void plot_waterfall(Text *text, const Waterfall *waterfall);

typedef struct {
    const char *name; // safe as a file name, without its ending
    Text svg;
} Figure;

// A zeroed Figures is empty.
typedef struct {
    Arena arena;
    ARRAY(Figure) list;
} Figures;

// The text to draw a further figure into; valid until the next is added.
Text *figures_add(Figures *figures, const char *name);
// "curve-N" for each curve; and, if there are attributions, "decision" and "dependence-N" for the strongest
// features.
void figures_add_model(Figures *figures, const Curves *curves, const Attributions *attributions);
// "precision-recall" and "calibration", and those of its first model.
void figures_add_evaluation(Figures *figures, const Evaluation *evaluation);
void figures_free(Figures *figures);
