// A transition system that can do all that a design can, and more. For induction.c.
//
// A step of it is one settling step of the simulator, in which any clock that is 1 may have just risen.
#pragma once

#include "analysis/induction.h"

// A guess at an invariant: that it holds now, and after the step.
typedef struct {
    Literal now, next;
} Guess;

// Its states are the nodes from 1 to state_count.
typedef struct {
    LogicGraph graph;
    uint32_t state_count;
    Literal *next;    // by state
    Literal *initial; // by state: its literal that holds at power-up, or LITERAL_TRUE
    Literal goal;
    ARRAY(Guess) guesses;
} StepModel;

void step_model_build(StepModel *model, const Logic *logic, const Controls *controls, const Literal *literals,
                      size_t count, Assumption assumption);
void step_model_free(StepModel *model);
