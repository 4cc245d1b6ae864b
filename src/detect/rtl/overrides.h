// What the candidate in focus does, when it acts, at each place where it meets the rest of the design.
#pragma once

#include "detect/rtl/survey.h"

typedef enum {
    EFFECT_FORCE,  // a constant
    EFFECT_FLIP,   // a function of the ordinary value
    EFFECT_FREEZE, // the victim's old value
    EFFECT_SWAP,   // another signal of the design
    EFFECT_OWN,    // a value of the candidate's own making
} Effect;

typedef struct {
    NodeId node;
    Effect effect;
    NodeId ordinary;    // what the node gives while the candidate is idle
    NodeId replacement; // what it gives or mixes in otherwise
    NodeId victim;      // the one register that it is an arm of, or NO_NODE
} Override;

typedef struct {
    ARRAY(Override) list;
    IndexArray victims; // all registers of the remaining design whose choices change
} Overrides;

Overrides overrides_find(Survey *survey);
void overrides_free(Overrides *overrides);
