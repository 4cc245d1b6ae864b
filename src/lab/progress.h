// How far a long run has come. Any thread may advance it.
#pragma once

#include <stdint.h>

typedef struct Progress {
    void (*show)(void *context, const char *stage, double share); // may be NULL; called often, by any thread
    void *context;
    const char *stage;
    double total;
    _Atomic uint64_t millionths;
} Progress;

// Only while no other thread advances it.
void progress_begin(Progress *progress, const char *stage, double total);
void progress_advance(Progress *progress, double amount);
