// Where the candidate in focus stands in the source: its statements, and the names of its signals.
#pragma once

#include "detect/result.h"
#include "detect/rtl/overrides.h"

typedef ARRAY(MarkedSpan) MarkedSpans;

typedef struct {
    Survey *survey;
    uint32_t *signal_of; // by node of the running circuit: 1 + the signal that best names it, or 0
    VertexSet trigger;   // the nodes of the candidate in focus that decide when it acts
} Extent;

void extent_init(Extent *extent, Survey *survey);
void extent_free(Extent *extent);
// Call it after survey_focus().
void extent_focus(Extent *extent);

Role extent_role(const Extent *extent, NodeId node);
// NULL if the node has no name.
const Signal *extent_signal(const Extent *extent, NodeId node);
// The node of the source circuit that has the same value, or NO_NODE.
NodeId extent_source_node(const Running *running, NodeId node);
// Appends the statements that compute a node of the running circuit.
void extent_append_statements(const Running *running, NodeId node, IndexArray *statements);
// The first of those in the source, or an empty span.
Span extent_span(const Running *running, NodeId node);

// Appends the declarations and statements of trigger and payload.
void extent_mark(const Extent *extent, const Overrides *overrides, MarkedSpans *spans);
