// The candidates of a labelled RTL design, as the RTL detector's trainer keeps them.
#pragma once

#include "detect/rtl/measures.h"
#include "lab/method.h"
#include "learn/code2vec.h"
#include "load/design.h"

typedef struct {
    MeasureRow measures;
    uint32_t first_triple, triple_count;
    bool is_trojan; // it is much of the labelled logic and little else; one such candidate is the Trojan
} RtlRow;

// Candidates that are partly labelled are left out, and so are those of a host that is also learned clean.
typedef struct {
    ARRAY(RtlRow) rows;
    TripleArray triples;
} RtlSample;

// `labels` says where the Trojan is. With `only_labelled`, the host's own candidates are left out.
RtlSample *rtl_sample_new(const Design *design, const Sample *labels, bool only_labelled);
void rtl_sample_free(void *data);
