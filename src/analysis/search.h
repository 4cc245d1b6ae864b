// The state of a search for firing inputs. For the files behind firing.h.
//
// The trace only grows. An anchor simulator stands at its end, and three kinds of move start from there:
// random exploration, bounded model checking, and running a counter up. Short of the trigger, a move aims at
// a milestone: a value of the stored state, near the trigger, that no move has seen yet.
#pragma once

#include "analysis/firing.h"
#include "analysis/sat.h"
#include "analysis/unroll.h"
#include "base/random.h"

enum {
    CYCLE_WORK = 200, // of any simulated cycle, beside its logic
    COUNTER_WORDS = 4,
    KEPT_CHANGES = 4,
    WATCHED_MILESTONES = 128, // the nearest ones
};

typedef struct {
    IndexArray bits;                // state literals, the lowest first
    uint32_t changes[KEPT_CHANGES]; // the last cycles in which it changed, the latest first
    uint32_t change_count;
    uint64_t low_bits;
    uint32_t attempts, attempted_changes;
} Counter;

typedef struct {
    const FiringGoal *goal;
    const Logic *logic;
    Trace *trace;
    bool *cone;
    IndexArray inputs, states; // those in the cone, without clocks
    Simulator *anchor, *scout;
    IndexArray milestones; // the nearest to the trigger first
    uint32_t *distances;   // by node: the registers between it and the trigger
    ARRAY(Counter) counters;
    Random random;
    uint64_t work;    // beside that of the simulators
    uint32_t longest; // trace that can still be replayed on the whole design
    bool has_fired;
} Search;

// Leaves the trace at the end of the reset.
void search_begin(Search *search, Trace *trace, const FiringGoal *goal);
// Returns whether it fired; if not, frees the trace too.
bool search_end(Search *search);
// The work that remains.
uint64_t search_budget(const Search *search);
// Adds a cycle, unless the trigger has fired.
void search_advance(Search *search, uint32_t row);

// The moves return whether they added to the trace.
bool search_explore(Search *search, uint32_t cycles);

typedef struct {
    uint32_t depth;
    uint64_t work;
    bool accepts_milestone;
    bool frees_controls; // resets and scan enables may be used
    bool loads_chains;   // it first shifts any values into the scan chains
} Bounds;

bool search_bounded(Search *search, Bounds bounds);

void search_list_counters(Search *search);
// Notes which counters changed in the cycle that was just added.
void search_watch_counters(Search *search, const Lanes *values);
bool search_run_counter(Search *search, Counter *counter);

// A symbolic run from the anchor's state.
typedef struct {
    LogicGraph graph;
    Unroller unroller;
    Sat *sat;
    IndexArray choices; // for each cycle, a literal for each of Search.inputs
} Lookahead;

void lookahead_begin(Lookahead *lookahead, const Search *search);
void lookahead_end(Lookahead *lookahead, Search *search);

typedef enum { CONTROLS_OFF, CONTROLS_FREE, CONTROLS_SHIFT } ControlUse;

// These settle a cycle, with free inputs or those of a row, and return whether the trigger holds in it.
// unroller_tick() ends it.
Literal lookahead_choose(Lookahead *lookahead, const Search *search, ControlUse use);
Literal lookahead_follow(Lookahead *lookahead, const Search *search, uint32_t row);
// Whether any of the nearest milestones holds now. With `beyond`, only states outside that counter count.
Literal lookahead_milestone(Lookahead *lookahead, const Search *search, const Counter *beyond);
uint64_t lookahead_work(const Lookahead *lookahead);
// Can the literal hold, with the circuit settled as the simulator would have it?
SatAnswer lookahead_ask(Lookahead *lookahead, Literal literal, uint64_t work);
