// The simulator's kernel: straight-line programs of one instruction, a multiplexer over 512 lanes.
//
// AND and XOR are multiplexers too, so the loop has no branch. It is written once, compiled for AVX-512,
// AVX2 and the baseline (NEON on Arm), and chosen by what the processor has.
#pragma once

#include "analysis/simulator.h"

// `target` is a slot of the value array. The others are literals over slots, and `select` is never inverted.
typedef struct {
    uint32_t target;
    Literal select, if_zero, if_one;
} Instruction;

typedef ARRAY(Instruction) Program;

static inline void program_add(Program *program, uint32_t target, Literal select, Literal if_zero,
                               Literal if_one) {
    bool swaps = literal_is_inverted(select);
    array_push(program,
               (Instruction){target, select & ~1U, swaps ? if_one : if_zero, swaps ? if_zero : if_one});
}

// With `counts`, by slot, each target's ones and changes are added as simulator_sample() describes.
void program_run(const Instruction *instructions, size_t count, Lanes *values, uint64_t *counts);
