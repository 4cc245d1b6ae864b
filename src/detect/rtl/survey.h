// Finds the candidates of an RTL design, and looks at one of them at a time.
//
// A candidate is a condition or a register together with all that falls away when it is held idle: the slice
// that only it reads, and the assignments that it controls.
#pragma once

#include "analysis/recipe.h"

// What a signal is used for.
typedef enum { USE_TESTED, USE_CONTROL, USE_DATA, USE_ADDRESS, SIGNAL_USES } SignalUse;

typedef struct {
    NodeId seed, idle; // the node, and the constant that it is held at
    float rarity;
    uint32_t frozen_count;
} Candidate;

typedef struct {
    Running running;
    Updates updates;
    Holding holding;
    RecipeSolver *solver;
    uint32_t (*uses)[SIGNAL_USES]; // by node, counted through slices and inverters
    Map shape_counts;
    VertexSet scratch;
    ARRAY(Candidate) candidates, postponed;
    Map by_extent; // their indices, by a hash of the nodes that they change

    // Of the candidate in focus.
    Candidate candidate;
    IndexArray sites;  // where the remaining design is overridden: bypassed nodes that it still reads
    IndexArray spills; // frozen nodes that it still reads
    IndexArray taps;   // its signals that the fallen logic read
    const Recipe *recipe;
} Survey;

// The circuit must outlive the survey, which must not move.
void survey_init(Survey *survey, const Circuit *circuit);
void survey_free(Survey *survey);

// Adds the candidates that the node is the seed of, if they are new and worth judging.
// Large ones are postponed.
void survey_try(Survey *survey, NodeId node);
// Comes last. Adds all of those or, if they are too many, none, so that the outcome depends on no order.
// `allowance` of them are always few enough; a large design may have more.
bool survey_try_postponed(Survey *survey, size_t allowance);
void survey_focus(Survey *survey, Candidate candidate);

// Whether a comparison is with a plain constant, as a decoder's are. Only those make other tests of the same
// signal look ordinary; otherwise two Trojans would vouch for each other.
bool survey_decodes(const Circuit *circuit, NodeId test);
// Adds `amount`, which may be -1, to the uses that `user` makes of its operands.
void survey_count_uses(Survey *survey, NodeId user, int amount);

// Part of the candidate in focus, and of no use without it.
static inline bool survey_owns(const Survey *survey, NodeId node) {
    return holding_changed(&survey->holding, node) && !holding_bypassed(&survey->holding, node);
}

// Whether the register, once it has left its initial value, never returns to it.
bool survey_is_sticky(const Survey *survey, NodeId node);
// Whether the candidate in focus acts without waiting for anything.
bool survey_is_always_on(const Survey *survey);
// Of the candidate in focus; the same under any names and order.
uint64_t survey_fingerprint(const Survey *survey);
