#include "detect/rtl/extent.h"

// Under one condition; the reader finds the rest below them.
enum { SHOWN_ASSIGNMENTS = 2 };

// A signal that is assigned names a node better than a port through which it is merely passed.
static unsigned naming_rank(const Circuit *source, const Signal *signal, bool is_assigned) {
    Op op = circuit_op(source, signal->node);
    if (op == OP_INPUT)
        return signal->scope ? 1 : 2;
    size_t count = 0;
    const Origin *origins = circuit_origins(source, signal->node, &count);
    bool is_made_here = count && source->statements.items[origins[0].statement].scope == signal->scope;
    return 1U + is_assigned + 2U * is_made_here;
}

void extent_init(Extent *extent, Survey *survey) {
    const Running *running = &survey->running;
    const Circuit *source = running->source;
    *extent = (Extent){.survey = survey, .signal_of = NEW(uint32_t, running->graph.count)};
    vertex_set_init(&extent->trigger, running->graph.count);
    bool *is_assigned = NEW(bool, source->signals.count);
    for (size_t i = 0; i < source->assignments.count; i++) {
        Assignment assignment = source->assignments.items[i];
        is_assigned[assignment.signal] |= assignment.value != source->signals.items[assignment.signal].node;
    }
    uint8_t *ranks = NEW(uint8_t, running->graph.count);
    for (uint32_t i = 0; i < source->signals.count; i++) {
        const Signal *signal = &source->signals.items[i];
        unsigned rank = naming_rank(source, signal, is_assigned[i]);
        const NodeId nodes[] = {running->seen_outside[signal->node], running->seen_by_storage[signal->node]};
        for (size_t k = 0; signal->node && k < COUNT_OF(nodes); k++) {
            if (rank > ranks[nodes[k]]) {
                ranks[nodes[k]] = (uint8_t)rank;
                extent->signal_of[nodes[k]] = i + 1;
            }
        }
    }
    free(ranks);
    free(is_assigned);
}

void extent_free(Extent *extent) {
    free(extent->signal_of);
    vertex_set_free(&extent->trigger);
}

void extent_focus(Extent *extent) {
    const Survey *survey = extent->survey;
    const IndexArray *changed = &survey->holding.changed.members;
    vertex_set_clear(&extent->trigger);
    if (survey_is_always_on(survey))
        return;
    vertex_set_add(&extent->trigger, survey->candidate.seed);
    for (size_t at = 0; at < extent->trigger.members.count; at++) {
        Neighbours operands =
            graph_neighbours(&survey->running.graph, extent->trigger.members.items[at], FANIN);
        for (uint32_t i = 0; i < operands.count; i++)
            if (survey_owns(survey, operands.items[i]))
                vertex_set_add(&extent->trigger, operands.items[i]);
    }
    for (size_t i = 0; survey->sites.count && i < changed->count; i++)
        if (holding_froze(&survey->holding, changed->items[i]) &&
            circuit_width(&survey->running.circuit, changed->items[i]) == 1)
            vertex_set_add(&extent->trigger, changed->items[i]);
}

const Signal *extent_signal(const Extent *extent, NodeId node) {
    const Running *running = &extent->survey->running;
    bool is_named = node < running->graph.count && extent->signal_of[node] &&
                    !circuit_is_constant(&running->circuit, node);
    return is_named ? &running->source->signals.items[extent->signal_of[node] - 1] : NULL;
}

NodeId extent_source_node(const Running *running, NodeId node) {
    Neighbours makers = graph_neighbours(&running->links, node, FANIN);
    for (uint32_t i = 0; i < makers.count; i++)
        if (running->seen_outside[makers.items[i]] == node ||
            running->seen_by_storage[makers.items[i]] == node)
            return makers.items[i];
    return NO_NODE;
}

void extent_append_statements(const Running *running, NodeId node, IndexArray *statements) {
    Neighbours makers = graph_neighbours(&running->links, node, FANIN);
    for (uint32_t i = 0; i < makers.count; i++) {
        size_t count = 0;
        const Origin *origins = circuit_origins(running->source, makers.items[i], &count);
        for (size_t k = 0; k < count; k++)
            array_push(statements, origins[k].statement);
    }
}

Span extent_span(const Running *running, NodeId node) {
    IndexArray statements = {0};
    extent_append_statements(running, node, &statements);
    Span first = {0};
    for (size_t i = 0; i < statements.count; i++) {
        Span span = running->source->statements.items[statements.items[i]].span;
        first = !first.begin || span.begin < first.begin ? span : first;
    }
    array_free(&statements);
    return first;
}

typedef struct {
    const Extent *extent;
    const Circuit *source;
    MarkedSpans *spans;
    bool *is_shared; // by statement: it also assigns a signal of the remaining design
    bool *is_marked; // by statement
} Marker;

static void mark(Marker *marker, uint32_t statement, Role role) {
    if (statement && !marker->is_marked[statement])
        array_push(marker->spans, {role, marker->source->statements.items[statement].span, 0});
    marker->is_marked[statement] = true;
}

Role extent_role(const Extent *extent, NodeId node) {
    return vertex_set_has(&extent->trigger, node) ? ROLE_TRIGGER : ROLE_PAYLOAD;
}

// The node of the candidate that a source node stands for, or NO_NODE.
static NodeId owned_copy(const Survey *survey, NodeId source_node) {
    const NodeId copies[] = {survey->running.seen_outside[source_node],
                             survey->running.seen_by_storage[source_node]};
    for (size_t i = 0; i < COUNT_OF(copies); i++) {
        NodeId base = running_base(&survey->running, copies[i]);
        if (survey_owns(survey, copies[i]) || survey_owns(survey, base))
            return base;
    }
    return NO_NODE;
}

static bool is_never_taken(const Survey *survey, Branch branch) {
    const Circuit *circuit = &survey->running.circuit;
    NodeId condition = survey->running.seen_by_storage[branch.condition];
    bool is_inverted = circuit_op(circuit, condition) == OP_NOT;
    condition = is_inverted ? circuit_operand(circuit, condition, 0) : condition;
    return holding_froze(&survey->holding, condition) &&
           (circuit_is_ones(circuit, survey->holding.becomes[condition]) != is_inverted) != branch.taken;
}

// Marks what only happens once the trigger fires, and notes which blocks hold the rest of the design.
static void mark_overriding_assignments(Marker *marker) {
    const Survey *survey = marker->extent->survey;
    const Circuit *source = marker->source;
    uint32_t *cut_at =
        NEW(uint32_t, source->branches.count); // the statement whose condition rules a branch out
    uint32_t *shown = NEW(uint32_t, source->statements.count);
    for (size_t i = 1; i < source->branches.count; i++) {
        Branch branch = source->branches.items[i];
        cut_at[i] = !cut_at[branch.parent] && is_never_taken(survey, branch) ? branch.statement
                                                                             : cut_at[branch.parent];
    }
    for (size_t i = 0; i < source->assignments.count; i++) {
        Assignment assignment = source->assignments.items[i];
        if (owned_copy(survey, source->signals.items[assignment.signal].node))
            continue;
        if (cut_at[assignment.branch]) {
            if (shown[cut_at[assignment.branch]]++ < SHOWN_ASSIGNMENTS)
                mark(marker, assignment.statement, ROLE_PAYLOAD);
            mark(marker, cut_at[assignment.branch], ROLE_PAYLOAD);
        }
        for (uint32_t at = assignment.statement; at && !marker->is_shared[at];
             at = source->statements.items[at].parent)
            marker->is_shared[at] = true;
    }
    free(cut_at);
    free(shown);
}

// Marks its signals' declarations, and the largest blocks that assign nothing but them.
static void mark_own_signals(Marker *marker) {
    const Survey *survey = marker->extent->survey;
    const Circuit *source = marker->source;
    for (size_t i = 0; i < source->assignments.count; i++) {
        Assignment assignment = source->assignments.items[i];
        const Signal *signal = &source->signals.items[assignment.signal];
        NodeId node = owned_copy(survey, signal->node);
        uint32_t block = assignment.statement;
        if (!node || marker->is_shared[block])
            continue;
        while (source->statements.items[block].parent &&
               !marker->is_shared[source->statements.items[block].parent])
            block = source->statements.items[block].parent;
        Statement statement = source->statements.items[block];
        Role role = extent_role(marker->extent, node);
        array_push(marker->spans, {role, statement.whole.begin ? statement.whole : statement.span, 0});
        if (extent_signal(marker->extent, node) == signal)
            array_push(marker->spans, {role, signal->span, 0});
        for (uint32_t at = assignment.statement; at != statement.parent;
             at = source->statements.items[at].parent)
            marker->is_marked[at] = true;
    }
}

static void mark_node(Marker *marker, NodeId node, Role role) {
    IndexArray statements = {0};
    extent_append_statements(&marker->extent->survey->running, node, &statements);
    for (size_t i = 0; i < statements.count; i++)
        mark(marker, statements.items[i], role);
    array_free(&statements);
}

void extent_mark(const Extent *extent, const Overrides *overrides, MarkedSpans *spans) {
    const Survey *survey = extent->survey;
    const Circuit *source = survey->running.source;
    Marker marker = {extent, source, spans, NEW(bool, source->statements.count),
                     NEW(bool, source->statements.count)};
    mark_overriding_assignments(&marker);
    for (size_t i = 0; i < overrides->list.count; i++)
        mark_node(&marker, overrides->list.items[i].node, ROLE_PAYLOAD);
    mark_own_signals(&marker);
    const IndexArray *changed = &survey->holding.changed.members;
    for (size_t i = 0; i < changed->count; i++)
        if (survey_owns(survey, changed->items[i]) &&
            circuit_op(&survey->running.circuit, changed->items[i]) != OP_REGISTER)
            mark_node(&marker, changed->items[i], extent_role(extent, changed->items[i]));
    // One statement may be both: `out = key == MAGIC ? secret : out`.
    Span seed = extent_span(&survey->running, survey->candidate.seed);
    if (extent->trigger.members.count)
        array_push(spans, {ROLE_TRIGGER, seed, 0});
    if (!overrides->list.count && indices_hold(&survey->spills, survey->candidate.seed))
        array_push(spans, {ROLE_PAYLOAD, seed, 0});
    for (size_t i = 0; i < survey->spills.count && !overrides->list.count; i++) {
        Neighbours users = graph_neighbours(&survey->running.graph, survey->spills.items[i], FANOUT);
        for (uint32_t k = 0; k < users.count; k++)
            if (!survey_owns(survey, users.items[k]))
                mark_node(&marker, users.items[k], ROLE_PAYLOAD);
    }
    free(marker.is_shared);
    free(marker.is_marked);
}
