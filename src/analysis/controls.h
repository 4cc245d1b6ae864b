// The inputs that are clocks, resets and scan enables, told by what they do and never by their names.
#pragma once

#include "circuit/logic.h"

typedef enum { INPUT_DATA, INPUT_CLOCK, INPUT_RESET, INPUT_SCAN_ENABLE } InputRole;

typedef struct {
    InputRole role;
    bool active; // the value at which it resets or shifts
} InputControl;

typedef struct {
    InputControl *inputs; // by logic node, below first_free
    uint32_t clock_count, reset_count, scan_enable_count;
} Controls;

void controls_find(Controls *controls, const Logic *logic);
void controls_free(Controls *controls);

// INPUT_DATA for any node that is no input.
static inline InputRole controls_role(const Controls *controls, const Logic *logic, uint32_t node) {
    return node < logic->first_free ? controls->inputs[node].role : INPUT_DATA;
}
