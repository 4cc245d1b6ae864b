// An Ensemble as sections of a model file. `component` tells several in one file apart; keep it under 20
// bytes.
#pragma once

#include "learn/ensemble.h"
#include "learn/model_file.h"

void ensemble_write(const Ensemble *ensemble, ModelWriter *writer, const char *component);
// Checks every number, and that the trees expect `columns` features. Returns NULL, or the reason for which
// the model cannot be used, and then leaves `ensemble` zeroed.
const char *ensemble_read(Ensemble *ensemble, const ModelFile *model, const char *component,
                          uint32_t columns);
