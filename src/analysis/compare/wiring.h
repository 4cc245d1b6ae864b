// Matching by structure: by who is wired to whom.
#pragma once

#include "analysis/compare/pair.h"

typedef struct {
    Literal literal;
    uint32_t role;
} Wire;

// What each node of a pair reads. A zeroed Wiring may be freed.
typedef struct {
    const Pair *pair;
    uint32_t *first; // by node, and one more
    ARRAY(Wire) wires;
    IndexArray nodes; // those that take part, rising
} Wiring;

// Gate by gate: it tells most apart, but only where the logic was not rewritten.
void wiring_of_gates(Wiring *wiring, const Pair *pair);
// From each part straight to the parts that its pins depend on, which rewriting seldom changes. It has no
// nodes if the design is too large for it.
void wiring_of_parts(Wiring *wiring, const Pair *pair);
void wiring_free(Wiring *wiring);

// Matches nodes, gates too, whose surroundings are unique and the same on both sides. With `breaks_ties`
// it goes on to pair parts that nothing tells apart.
void match_by_wiring(const Wiring *wiring, Literal *images, bool breaks_ties);
// Matches parts that have most of their matched neighbours in common, as when logic was added to one.
void match_by_neighbours(const Wiring *wiring, Literal *images);
