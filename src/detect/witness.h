// Evidence for a finding: inputs that fire its trigger, or a proof that none can.
#pragma once

#include "analysis/controls.h"
#include "detect/result.h"
#include "load/design.h"

typedef enum {
    WITNESS_UNKNOWN,
    WITNESS_FIRED,
    WITNESS_FIRED_FROM_STATE,
    WITNESS_UNREACHABLE,
    WITNESS_ALWAYS_ON,
} WitnessStatus;

typedef enum { WAVE_INPUT, WAVE_STATE, WAVE_TRIGGER, WAVE_OUTPUT, WAVE_OUTPUT_HELD_OFF } WaveRole;

typedef struct {
    const char *name;
    WaveRole role;
    uint32_t width;
    const char **values; // hexadecimal, one for each cycle shown
} Wave;

// Cycles count from 0, the first cycle of the reset. All lives in the result's arena.
struct Witness {
    WitnessStatus status;
    const char *summary; // one sentence for a reader, whatever the status

    // When it fired.
    uint32_t cycles;              // the cycle in which the trigger first holds
    const char **changed_outputs; // the ports that differ from the design with its trigger held off
    size_t changed_output_count;
    uint32_t changed_cycle;                    // of the first difference
    const char *testbench, *vcd, *cell_models; // paths, or NULL
    Wave *waves;                               // a few signals around the firing; the VCD has all cycles
    size_t wave_count;
    uint32_t first_wave_cycle, wave_cycles;
    bool needs_zero_power_up; // it depends on registers that nothing resets, which the testbench sets to 0
    bool needs_zero_unknowns; // it depends on X, an undriven net or a black box, which no testbench can set

    // For WITNESS_FIRED_FROM_STATE.
    const char *preloaded;     // the counter's name
    const char *preload_value; // hexadecimal
    double real_cycles;        // what these inputs need from reset without the preload

    // For WITNESS_ALWAYS_ON: signals from the leaked one to where it ends.
    const char **path;
    size_t path_length;
};

typedef struct {
    const char *folder; // NULL: write nothing, and only try the cheap proofs that drop false alarms
    uint64_t seed;
    uint32_t effort;        // multiplies the work budgets; 0 stands for 1
    StringArray parameters; // NAME=VALUE, as the top was read with
} WitnessOptions;

// "fired", "fired-from-state", "unreachable", "always-on" or "unknown".
const char *witness_status_name(WitnessStatus status);

// Sets `witness` and `is_dormant` of a finding in the logic's circuit. Without a folder, `witness` stays
// NULL unless the trigger is unreachable. False after recording that a file could not be written.
bool witness_find(Finding *finding, Arena *arena, const Logic *logic, const Controls *controls,
                  Design *design, const WitnessOptions *options);
