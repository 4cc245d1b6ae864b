// Turns the candidate in focus into a finding.
#pragma once

#include "base/workspace.h"
#include "detect/rtl/extent.h"
#include "detect/rtl/model.h"

typedef struct {
    const Workspace *workspace;
    const RtlModel *model;
    Extent extent;
    Arena *arena;
    size_t top_k; // contexts in the explanation
} FindingMaker;

Finding finding_of_candidate(FindingMaker *maker, const MeasureRow *measures, double score);
