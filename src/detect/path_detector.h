// The attention method of Tian, Hu, Wu, You, Su and Zhu: code2vec over the path-contexts of a whole design.
// Its code2vec_detect() adds one finding, whatever the score, explained by the contexts with most attention.
#pragma once

#include "load/design.h"

// The name of the method, and of the network within its model files.
#define PATH_METHOD_NAME "code2vec"

// NULL, or why the design has no path-contexts. It needs LOAD_HIERARCHY.
const char *path_detector_refusal(const Design *design);
