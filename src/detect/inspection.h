// One build of a design under one detector. To add a detector, list it in detect/scan.c.
#pragma once

#include "detect/scan.h"

typedef struct Inspection {
    Design *design;
    const ModelFile *model;
    const ScanOptions *options;
    Result *result; // add findings and nearest candidates; the scan ranks them and concludes

    // Use inspection_derive().
    Logic logic;
    Controls controls;
    bool has_logic;
} Inspection;

// Fills `logic` and `controls`, once for the detector and the witnesses. False after recording an error.
bool inspection_derive(Inspection *inspection);
void inspection_free(Inspection *inspection);

// Each returns NULL, or why its model cannot be used. Other errors go to the design's workspace.
typedef const char *Detector(Inspection *inspection);
Detector rtl_detect, netlist_detect, code2vec_detect, seb_detect;
