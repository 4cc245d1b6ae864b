// The new logic of a comparison, divided into changes that have nothing to do with each other.
#pragma once

#include "analysis/compare/comparison.h"

// Nodes of the pair, rising: new ones, carriers, and the parts whose pins differ.
typedef IndexArray Change;
typedef ARRAY(Change) Changes;

// The largest first. Past `most`, the last one takes in all the rest.
Changes changes_find(const Comparison *comparison, size_t most);
void changes_free(Changes *changes);

// Whether the node is a part that the old design has too, with other logic in front of it.
bool comparison_is_victim(const Comparison *comparison, uint32_t node);

// Of `candidates`, literals of the pair, the place of the first that holds the change off: while it is false,
// no pin differs in any pattern that is known. Their count if there is none.
size_t change_find_trigger(const Comparison *comparison, const Change *change, const IndexArray *candidates);
// With such a trigger false the change computes the old values. The gates that are then still needed, and
// that the trigger does not steer, belong to the host however they were rewritten: they become carriers.
void change_drop_host_gates(Comparison *comparison, const Change *change, Literal trigger);
