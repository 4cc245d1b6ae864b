// A finding's logic, cut down to what fits in one picture: its parts nearest to the trigger, the host's
// signals that they read, and the victims. The rest of each kind is folded into one part.
#pragma once

#include "analysis/graph.h"
#include "detect/result.h"

typedef enum { PART_TRIGGER, PART_PAYLOAD, PART_HOST, PART_KINDS } PartKind;

typedef struct {
    PartKind kind;
    bool is_storage;
    const char *label;  // what it is: "== 8'h5a", "NAND2"
    const char *detail; // which it is: a signal, an instance or a line
    bool is_folded;     // it stands for several
} Part;

typedef struct {
    Arena arena;
    ARRAY(Part) parts;
    EdgeArray wires; // between different parts, without repeats
} Cone;

// It has no parts if the finding names no nodes.
void cone_init(Cone *cone, const Finding *finding);
void cone_free(Cone *cone);
