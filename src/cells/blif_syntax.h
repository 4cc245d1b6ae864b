// A BLIF file cut into models, directives and words.
#pragma once

#include "cells/nets.h"

typedef enum {
    BLIF_INPUTS,
    BLIF_OUTPUTS,
    BLIF_NAMES,      // inputs..., output
    BLIF_LATCH,      // input, output, and perhaps type and control, and initial value
    BLIF_SUBCIRCUIT, // model or library cell, then pairs of formal and actual
    BLIF_CONNECT,    // from, to
    BLIF_CELL_NAME,  // of the gate before
    BLIF_PARAMETER,  // of the gate before: name, value
} BlifKind;

typedef struct {
    BlifKind kind;
    uint32_t first_word, word_count;
    Span span;
    const CellBinding *cover; // of BLIF_NAMES
} BlifDirective;

typedef struct {
    NetName name;
    uint32_t first_directive, directive_count;
    bool is_black_box;
} BlifModel;

// A zeroed Blif is empty.
typedef struct {
    ARRAY(BlifModel) models;
    ARRAY(BlifDirective) directives;
    NetNames words;
} Blif;

// Adds the file's models. Errors are recorded in the library's workspace.
void blif_parse(Blif *blif, CellLibrary *library, const Source *source);
void blif_free(Blif *blif);
