// The samples of Shapley ensemble boosting and of the forest: the 55 features of listed designs, and of
// variants that are injected in memory.
#pragma once

#include "lab/method.h"

// The first settings of both methods.
enum { SEB_TROJANS, SEB_CLEAN, SEB_PAPER_TROJANS, SEB_PAPER_REPEATS, SEB_PAPER_HOSTS, SEB_SAMPLE_SETTINGS };

// A sample's data are DesignFeatures.
const char *seb_prepare(Preparation *preparation);
void seb_choose_paper_samples(Samples samples, const Setting *settings, bool *chosen);
