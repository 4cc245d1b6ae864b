// Turns a region into a finding: its gates, what it watches and changes, and a sentence that says so.
#pragma once

#include "detect/inspection.h"
#include "detect/netlist/gates.h"

typedef struct {
    const Workspace *workspace;
    const Controls *controls;
    const NetlistFacts *facts;
    const Regions *regions;
    Arena *arena;
    GateMap map;
    Map signals; // by word node: a signal that holds it
    VertexSet gates, vertices;
} NetlistFindings;

void netlist_findings_init(NetlistFindings *maker, const Inspection *inspection, const NetlistFacts *facts,
                           const Regions *regions);
void netlist_findings_free(NetlistFindings *maker);
// All but its score and its waterfall.
Finding netlist_finding_of(NetlistFindings *maker, const Region *region);
