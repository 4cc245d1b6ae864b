// The programs that the simulator runs, compiled from a circuit's logic.
//
// Slots below the node count hold the values of the last sample. Above them lie the live values, which change
// as the circuit settles. Settling runs only the logic that can make something happen (clocks, resets,
// latches), and an ordinary clock edge stores sampled values, so a plain design is evaluated once a cycle.
#pragma once

#include "analysis/lane_program.h"

// States, or a memory's write port, with one clock and one reset. Literals are over live slots.
typedef struct {
    bool has_edge;
    Literal clock, reset;
    uint32_t before, fires; // slots: the clock in the step before, and the lanes in which it rose
    uint32_t first, count;  // in Schedule.states
    Passage store, load, clear;
} Domain;

typedef struct {
    Program sample;    // every node, into the sampled slots
    Program control;   // clocks, resets, and what latches and unclocked writes take in
    Program data;      // what edges store; empty if the sample always has it
    Program addresses; // of memory reads
    // An instruction for each state.
    Program store; // the sampled next value, straight into the state
    Program load;  // the live next value, into a staging slot
    Program clear; // the reset value, into the staging slot

    ARRAY(Domain) domains;
    IndexArray states;        // their live slots
    uint32_t first_staged;    // the staging slots, in the same order
    IndexArray reads;         // the ports in the cone
    IndexArray writes;        // likewise
    IndexArray write_domains; // for each of those
    IndexArray clocks;        // the live slots of the inputs that tick
    Literal *live_pins;       // Logic.pins over live slots
    uint32_t upper_half;      // a slot that is 1 in the forced lanes
    uint32_t slot_count;
    bool clock_feeds_data; // so the sample is stale when the clock has risen
    bool reads_feed_control, reads_feed_addresses;
} Schedule;

void schedule_compile(Schedule *schedule, const Logic *logic, const Controls *controls,
                      const SimulatorOptions *options);
void schedule_free(Schedule *schedule);
