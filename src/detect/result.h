// What a scan found. Detectors fill it in, and every report is a view of it.
//
// All that it points to lives in its arena. Strings may quote the design, so reports must escape them.
#pragma once

#include "base/arena.h"
#include "circuit/circuit.h"

typedef enum { VERDICT_CLEAN, VERDICT_TROJAN, VERDICT_INCOMPLETE } Verdict;
typedef enum { ROLE_TRIGGER, ROLE_PAYLOAD } Role;

// Scores are scaled so that every detector decides here.
#define SUSPECT_SCORE 0.5

typedef struct {
    Role role;
    const char *file;
    uint32_t first_line, last_line;
    Location location; // within the first line, for the excerpt
    float attention;   // the share, 0 to 1, that fell on these lines
} Place;

// Bits of the circuit, and the value at which they count as active.
typedef struct {
    NodeId node;
    uint32_t bit;
    bool value;
} Condition;

typedef struct {
    const char *feature; // a short name, as in the CSV of `features`
    const char *meaning; // for a reader; may be NULL
    double value;
    double contribution;
} Reason;

// Exact SHAP values, the largest first: `base` and the contributions add up to `output`.
typedef struct {
    double base, output;
    const char *unit; // "score", or "log-odds" where the score is derived from the output
    Reason *reasons;
    size_t count;
} Waterfall;

typedef struct Attention Attention; // detect/attention.h
typedef struct Witness Witness;     // detect/witness.h

typedef struct {
    // Of the logic, so it survives renaming and moved lines, and changes with the logic. Its top 32 bits
    // are the finding's id, and it breaks ties in the ranking.
    uint64_t fingerprint;
    double score;
    const char *kind; // stable: "rare-trigger", "always-on", "whole-design", "secret-leak", "extra-pin",
                      // "new-logic", "secret-path"
    const char *summary;
    bool is_requested; // the user asked to see it, whatever its score

    Place *places; // by role, file and line
    size_t place_count;
    const char **gate_names; // a netlist's instances, hierarchy joined by '/'
    size_t gate_count;

    // The Trojan fires when all conditions hold, and with the opposite values it is held off.
    // There are none if it has no trigger.
    Condition *trigger;
    size_t trigger_count;
    double rarity;               // -log2 of the chance per cycle that the trigger holds
    const char **trigger_inputs; // names of the host's signals that it watches
    size_t trigger_input_count;
    const char **victims; // names of the signals that the payload changes
    size_t victim_count;

    // The suspect logic, for schematics and witnesses: operators and storage, or a netlist's OP_GATE nodes.
    NodeId *trigger_nodes, *payload_nodes;
    size_t trigger_node_count, payload_node_count;
    NodeId *leaked_nodes; // without a trigger: the host's signals that it takes
    size_t leaked_node_count;

    Waterfall waterfall;        // count is 0 without one
    const Attention *attention; // or NULL
    const Witness *witness;     // or NULL

    // Set by the scan.
    const struct Design *design; // the build that its locations and nodes belong to
    const char *build;           // how the design was read, if not the usual way: "with DEBUG defined"
    bool is_dormant;             // proven never to fire
    const char *waiver_reason;   // or NULL
} Finding;

// A zeroed Result is empty. Detectors add their nearest candidates too, with scores below SUSPECT_SCORE.
typedef struct {
    Arena arena;
    Verdict verdict;
    double score;
    ARRAY(Finding) findings;
    size_t candidates_judged;
} Result;

// Whether it counts towards the verdict.
bool finding_is_suspect(const Finding *finding);

// Whether each place of `inner` overlaps one of `outer` that has the same role. False if it has none.
bool findings_share_places(const Finding *outer, const Finding *inner);

// The top half of the fingerprint.
static inline uint32_t finding_id(const Finding *finding) {
    return (uint32_t)(finding->fingerprint >> 32);
}

const char *role_name(Role role);
const char *verdict_name(Verdict verdict);

// Lines that a detector has gathered for one finding, in any order and with repeats.
typedef struct {
    Role role;
    Span span;
    float attention;
} MarkedSpan;

// Sets the finding's places: sorted, and joined where they touch or overlap.
void finding_set_places(Finding *finding, Arena *arena, const Sources *sources, const MarkedSpan *spans,
                        size_t count);

// Ranks the findings, and sets score and verdict. Call it again after witnesses and waivers.
void result_conclude(Result *result, bool has_unread);
void result_free(Result *result);
