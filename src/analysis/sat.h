// Satisfiability questions about a logic graph, answered by CaDiCaL.
//
// A node is encoded when a question first needs it, and the graph may grow between questions. All leaves
// are free, states too: for questions over time, ask about the graph of unroll.h.
#pragma once

#include "circuit/logic_graph.h"

typedef enum { SAT_UNKNOWN, SAT_POSSIBLE, SAT_IMPOSSIBLE } SatAnswer;

typedef struct Sat Sat;

Sat *sat_new(const LogicGraph *graph);
void sat_free(Sat *sat);

// Makes the literal true in all later questions.
void sat_require(Sat *sat, Literal literal);
// Likewise for at least one of the literals.
void sat_require_any(Sat *sat, const Literal *literals, size_t count);
// Makes at least one of them false in the next question only.
void sat_exclude_once(Sat *sat, const Literal *literals, size_t count);
// Can all the literals be true at once? SAT_UNKNOWN after `conflicts` conflicts.
SatAnswer sat_solve(Sat *sat, const Literal *literals, size_t count, uint32_t conflicts);

// Makes the answer SAT_UNKNOWN too once sat_work() has grown by this much more.
void sat_allow_work(Sat *sat, uint64_t work);

// Whether some question so far depends on the node.
bool sat_knows(const Sat *sat, uint32_t node);
// After SAT_POSSIBLE and before the next call above. A node that no question depends on is 0.
bool sat_value(const Sat *sat, Literal literal);
// After SAT_IMPOSSIBLE, for a literal of the question: false if the answer stands without it.
bool sat_needed(const Sat *sat, Literal literal);
// The effort so far, in the unit of simulator_work().
uint64_t sat_work(const Sat *sat);
