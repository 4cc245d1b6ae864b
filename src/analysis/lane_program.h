// The simulator's kernel: straight-line programs of bitwise instructions over 512 lanes.
//
// Instructions are sorted into runs of one operation that do not depend on each other, so the inner loops
// have neither branches nor stalls. They are written once, compiled for AVX-512, AVX2 and the baseline (NEON
// on Arm), and chosen by what the processor has.
#pragma once

#include "analysis/simulator.h"

// Places in the value array, counted in words, which is what an x86 address can scale.
typedef struct {
    uint32_t target, operands[3];
} Instruction;

typedef struct {
    uint32_t operation, end;
} InstructionRun;

// A zeroed Program is empty.
typedef struct {
    ARRAY(Instruction) instructions;
    ARRAY(InstructionRun) runs;
    ARRAY(uint8_t) operations; // of the instructions that are in no run yet
} Program;

// Some of a program's runs.
typedef struct {
    uint32_t first, end;
} Passage;

// Gives the slot `target` the value of a multiplexer, whose inputs are literals over slots.
void program_add(Program *program, uint32_t target, Literal select, Literal if_zero, Literal if_one);
// Orders what was added since the last call, and returns it. `levels` is zeroed scratch space with an entry
// for each slot, or NULL if no instruction reads another's result.
Passage program_finish(Program *program, uint16_t *levels);
void program_free(Program *program);

static inline Passage program_whole(const Program *program) {
    return (Passage){0, (uint32_t)program->runs.count};
}

// Returns the instructions that it ran. With `counts`, each instruction's entry grows by the ones in its
// result, plus 2^32 times the lanes in which that differs from what the target held.
uint32_t program_run(const Program *program, Passage passage, Lanes *values, uint64_t *counts);
