// Path-contexts of a candidate, taken from the circuit and not from the text, so that they hold no name and
// no trace of coding style. A leaf is a kind of signal or constant with its width; a path is the operators
// that join two leaves.
#pragma once

#include "detect/rtl/survey.h"
#include "learn/code2vec.h"

enum { LONGEST_PATH = 3 };

typedef struct {
    Triple triple;
    NodeId from, to;
    NodeId path[LONGEST_PATH];
    uint32_t length, top; // `top` is the index of the operator where the two sides meet
} OperatorPath;

typedef ARRAY(OperatorPath) OperatorPaths;

// The distinct contexts of the candidate in focus, in an order that depends on their content alone.
void contexts_collect(const Survey *survey, OperatorPaths *paths);
void contexts_append_triples(const OperatorPaths *paths, TripleArray *triples);

// Such as "own-counter:32", and "Eq".
void contexts_append_leaf(Text *text, const Survey *survey, NodeId node);
const char *contexts_operator_name(const Survey *survey, NodeId node);
