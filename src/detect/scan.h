// A whole scan: picks the detector, runs it on every build of the design, applies waivers, looks for
// witnesses and gives the verdict.
#pragma once

#include "detect/prior/prior.h"
#include "detect/waivers.h"
#include "detect/witness.h"
#include "learn/model_file.h"
#include "load/design.h"

// A zeroed ScanOptions gives the default scan. Threads may share one.
typedef struct {
    const char *method; // NULL or "auto" takes that of a given model, or else "rtl" or "netlist" by level
    const ModelFile *models; // in place of the default one; the first that suits the design is used
    size_t model_count;
    double min_score; // candidates from here up are listed too; 0 lists none below SUSPECT_SCORE
    bool lists_all;   // whatever their score
    size_t top_k;     // contexts in an explanation; 0 stands for the usual five
    uint64_t seed;
    unsigned jobs;
    WitnessOptions witness;
    const Waivers *waivers; // or NULL
    Prior prior;
} ScanOptions;

// A zeroed Scan may be freed. It points into the design, which must outlive it.
typedef struct {
    Design *design;
    const ScanOptions *options;
    const char *method;
    ModelFile model;       // not owned
    ModelFile other_model; // for parts of the other level; zeroed if there were none
    bool has_default_model;
    Result result;
    size_t builds;      // that were scanned, the usual one included
    size_t listed;      // the first so many of the result's findings; the rest are weaker candidates
    bool *used_waivers; // by waiver
} Scan;

// How far to load a design for these options.
LoadStage scan_load_stage(const ScanOptions *options);
// The design has no errors. False after recording one in its workspace.
bool scan_design(Scan *scan, Design *design, const ScanOptions *options);
void scan_free(Scan *scan);
