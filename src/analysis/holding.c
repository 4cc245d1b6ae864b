// Constants spread forwards, through registers too: one is stuck if its initial value, once assumed, gives
// that value again. Then the search turns round and collects what no longer reaches a sink.
#include "analysis/holding.h"

#include "circuit/build.h"

enum { MOST_STATES = 64, FEW_CHANGES = 64, LONGEST_WAY = 1500, VISITS_PER_CHANGE = 64 };

static NodeId value_of(const Holding *holding, NodeId node) {
    node = holding_value(holding, node);
    return node < holding->running->graph.count && holding->assumed[node] ? holding->assumed[node] : node;
}

static NodeId stand_in(Holding *holding, uint32_t width) {
    uint32_t node = map_get(&holding->stand_ins, width);
    if (node == MAP_ABSENT) {
        node = circuit_fresh(&holding->running->circuit, OP_UNKNOWN, width, 0, NULL, 0);
        map_put(&holding->stand_ins, width, node);
    }
    return node;
}

// Whether a part of `joined` is known, and differs from the same bits of `constant`.
static bool part_differs(Holding *holding, NodeId joined, NodeId constant) {
    Circuit *circuit = &holding->running->circuit;
    for (uint32_t i = 0;
         circuit_op(circuit, joined) == OP_CONCAT && i < circuit_node(circuit, joined)->operand_count; i++) {
        NodeId part = value_of(holding, circuit_operand(circuit, joined, i));
        if (circuit_is_constant(circuit, part) &&
            part != circuit_slice(circuit, constant, circuit_part_offset(circuit, joined, i),
                                  circuit_width(circuit, part)))
            return true;
    }
    return false;
}

// An operator with one known operand. The builder's own rules decide, given a stand-in for the other.
static NodeId simplify_binary(Holding *holding, Op op, NodeId a, NodeId b) {
    Circuit *circuit = &holding->running->circuit;
    bool a_is_known = circuit_is_constant(circuit, a);
    if (!a_is_known && !circuit_is_constant(circuit, b))
        return a == b && (op == OP_AND || op == OP_OR) ? a : NO_NODE;
    NodeId unknown = a_is_known ? b : a;
    NodeId known = a_is_known ? a : b;
    if (op == OP_EQUAL)
        return part_differs(holding, unknown, known) ? circuit_number(circuit, 0, 1) : NO_NODE;
    NodeId some = stand_in(holding, circuit_width(circuit, unknown));
    NodeId result = circuit_binary(circuit, op, a_is_known ? known : some, a_is_known ? some : known);
    if (result == some)
        return unknown;
    return circuit_is_constant(circuit, result) ? result : NO_NODE;
}

// A constant, the node that it passes on, or NO_NODE.
static NodeId simplify(Holding *holding, NodeId id) {
    Circuit *circuit = &holding->running->circuit;
    Node node = *circuit_node(circuit, id);
    if ((!op_is_pure(node.op) && node.op != OP_WIRE) || node.op == OP_MEMORY_READ)
        return NO_NODE;
    array_resize(&holding->operands, node.operand_count);
    NodeId *operands = holding->operands.items;
    bool all_known = true;
    for (uint32_t i = 0; i < node.operand_count && (all_known || node.op != OP_CONCAT); i++) {
        operands[i] = value_of(holding, circuit_operand(circuit, id, i));
        all_known &= circuit_is_constant(circuit, operands[i]);
    }
    if (all_known)
        return node.op == OP_WIRE ? operands[0] : circuit_like(circuit, node, operands);
    if (node.op == OP_MUX && circuit_is_constant(circuit, operands[MUX_SELECT]))
        return operands[circuit_is_zero(circuit, operands[MUX_SELECT]) ? MUX_ZERO : MUX_ONE];
    if (node.op == OP_MUX)
        return operands[MUX_ZERO] == operands[MUX_ONE] ? operands[MUX_ZERO] : NO_NODE;
    return node.op >= OP_AND && node.op <= OP_LESS
               ? simplify_binary(holding, node.op, operands[0], operands[1])
               : NO_NODE;
}

// Works out what the register's choices come to if it has this value. Undo it with forget().
static void assume(Holding *holding, NodeId id, NodeId value) {
    Neighbours inputs = graph_neighbours(&holding->updates->inputs, id, FANIN);
    holding->assumed[id] = value;
    for (uint32_t i = 0; i < inputs.count; i++) {
        NodeId input = inputs.items[i];
        Neighbours operands = graph_neighbours(&holding->running->graph, input, FANIN);
        bool may_change = circuit_op(&holding->running->circuit, input) == OP_EQUAL;
        for (uint32_t k = 0; !may_change && k < operands.count; k++)
            may_change = value_of(holding, operands.items[k]) != holding_value(holding, operands.items[k]);
        if (may_change && !holding->becomes[input])
            holding->assumed[input] = simplify(holding, input);
    }
}

static void forget(Holding *holding, NodeId id) {
    Neighbours inputs = graph_neighbours(&holding->updates->inputs, id, FANIN);
    holding->assumed[id] = NO_NODE;
    for (uint32_t i = 0; i < inputs.count; i++)
        holding->assumed[inputs.items[i]] = NO_NODE;
}

// The constant that a register keeps for ever, or NO_NODE.
static NodeId stuck_value(Holding *holding, NodeId id) {
    const Circuit *circuit = &holding->running->circuit;
    NodeId next = circuit_operand(circuit, id, STATE_NEXT);
    NodeId start = circuit_operand(circuit, id, STATE_INITIAL);
    if (circuit_is_constant(circuit, holding_value(holding, next)))
        return holding_value(holding, next);
    assume(holding, id, start);
    bool stays = value_of(holding, next) == start;
    forget(holding, id);
    return stays ? start : NO_NODE;
}

// Adds the constants that the tree of choices can still give. False if it can give anything else.
static bool add_next_states(Holding *holding, NodeId next, IndexArray *states) {
    const Circuit *circuit = &holding->running->circuit;
    vertex_set_clear(&holding->searched);
    holding->work.count = 0;
    array_push(&holding->work, next);
    while (holding->work.count) {
        NodeId node = value_of(holding, array_pop(&holding->work));
        if (circuit_is_constant(circuit, node) && !indices_hold(states, node))
            array_push(states, node);
        else if (circuit_op(circuit, node) == OP_MUX && vertex_set_add(&holding->searched, node))
            array_append(&holding->work, circuit_operands(circuit, node) + MUX_ZERO, 2);
        else if (circuit_op(circuit, node) != OP_MUX && !circuit_is_constant(circuit, node))
            return false;
    }
    return true;
}

uint32_t holding_reachable_states(Holding *holding, NodeId id) {
    const Circuit *circuit = &holding->running->circuit;
    IndexArray states = {0};
    array_push(&states, circuit_operand(circuit, id, STATE_INITIAL));
    bool is_known = true;
    for (size_t at = 0; is_known && at < states.count; at++) {
        assume(holding, id, states.items[at]);
        is_known = add_next_states(holding, circuit_operand(circuit, id, STATE_NEXT), &states) &&
                   states.count <= MOST_STATES;
        forget(holding, id);
    }
    uint32_t count = is_known ? (uint32_t)states.count : 0;
    array_free(&states);
    return count;
}

// An LFSR or a ring whose seed is not known seems stuck at zero from the start. It counts once it cannot
// move.
static NodeId halted_value(const Holding *holding, NodeId id) {
    const Circuit *circuit = &holding->running->circuit;
    NodeId next = circuit_operand(circuit, id, STATE_NEXT);
    return next != id && holding_value(holding, next) == id ? circuit_operand(circuit, id, STATE_INITIAL)
                                                            : NO_NODE;
}

static void change(Holding *holding, NodeId id, NodeId value) {
    if (!value || value == id || value == holding->becomes[id])
        return;
    holding->becomes[id] = value;
    vertex_set_add(&holding->changed, id);
    Neighbours users = graph_neighbours(&holding->running->graph, id, FANOUT);
    array_append(&holding->work, users.items, users.count);
}

static void reconsider(Holding *holding, NodeId id) {
    const Running *running = holding->running;
    if (holding_froze(holding, id))
        return;
    if (circuit_op(&running->circuit, id) == OP_REGISTER) {
        vertex_set_add(&holding->touched_registers, id);
        return;
    }
    Neighbours registers = graph_neighbours(&holding->updates->inputs, id, FANOUT);
    for (uint32_t i = 0; i < registers.count; i++)
        vertex_set_add(&holding->touched_registers, registers.items[i]);
    change(holding, id, simplify(holding, id));
    Neighbours users = graph_neighbours(&running->graph, id, FANOUT);
    for (uint32_t i = 0; circuit_op(&running->circuit, id) == OP_CONCAT && i < users.count; i++)
        if (circuit_op(&running->circuit, users.items[i]) == OP_EQUAL)
            array_push(&holding->work, users.items[i]);
}

static bool spread_constants(Holding *holding, size_t most) {
    IndexArray *registers = &holding->touched_registers.members;
    for (size_t visits = 0; holding->work.count || registers->count; visits++) {
        if (holding->changed.members.count > most || visits > most * VISITS_PER_CHANGE)
            return false;
        if (holding->work.count) {
            reconsider(holding, array_pop(&holding->work));
        } else {
            NodeId id = array_pop(registers);
            if (!holding->becomes[id])
                change(holding, id,
                       holding->is_always_stuck[id] ? halted_value(holding, id) : stuck_value(holding, id));
        }
    }
    return true;
}

static bool still_reads(const Holding *holding, NodeId user, NodeId operand) {
    if (holding->is_unused[user] || holding_froze(holding, user))
        return false;
    return !holding->becomes[user] || holding->becomes[user] == holding_value(holding, operand);
}

// Whether the shortest way from an observed node is sure to pass no change. It saves walking a long chain.
static bool is_clear_ahead(const Holding *holding, NodeId id) {
    const IndexArray *changed = &holding->changed.members;
    const WayRange *ways = holding->running->ways;
    for (size_t i = 0; i < changed->count && changed->count <= FEW_CHANGES; i++)
        if (changed->items[i] != id &&
            ways[id].first - ways[changed->items[i]].first < ways[changed->items[i]].count)
            return false;
    return changed->count <= FEW_CHANGES;
}

// Follows the shortest way to a sink, until it is cut or joins one that was tried. Nothing nearer to the
// sinks than `nearest_change` hops can have been cut off.
static bool has_open_way(Holding *holding, NodeId id, uint32_t nearest_change) {
    const Running *running = holding->running;
    const IndexArray *searched = &holding->searched.members;
    for (size_t first = searched->count; vertex_set_add(&holding->searched, id);
         id = running->towards_sink[id]) {
        bool has_way = running->hops[id] != UNOBSERVED;
        bool is_worth_asking = searched->count == first + 1 || holding_changed(holding, id);
        if ((has_way &&
             (running->hops[id] <= nearest_change || (is_worth_asking && is_clear_ahead(holding, id)))) ||
            vertex_set_has(&holding->observed, id) || searched->count > LONGEST_WAY) {
            for (size_t i = first; i < searched->count; i++)
                vertex_set_add(&holding->observed, searched->items[i]);
            return true;
        }
        if (!has_way || !still_reads(holding, running->towards_sink[id], id))
            break;
    }
    return false;
}

// On failure, `searched` holds all that the node leads to.
static bool is_observed(Holding *holding, NodeId start, uint32_t nearest_change) {
    const IndexArray *searched = &holding->searched.members;
    vertex_set_clear(&holding->searched);
    bool is_found = has_open_way(holding, start, nearest_change);
    for (size_t at = 0; !is_found && at < searched->count; at++) {
        NodeId id = searched->items[at];
        Neighbours users = graph_neighbours(&holding->running->graph, id, FANOUT);
        for (uint32_t i = 0; !is_found && i < users.count; i++)
            is_found = still_reads(holding, users.items[i], id) &&
                       has_open_way(holding, users.items[i], nearest_change);
    }
    return is_found;
}

static void queue_neighbours(Holding *holding, NodeId id, bool is_dead_end) {
    for (Direction direction = FANIN; direction <= (is_dead_end ? FANOUT : FANIN); direction++) {
        Neighbours neighbours = graph_neighbours(&holding->running->graph, id, direction);
        array_append(&holding->work, neighbours.items, neighbours.count);
    }
}

// Logic that never reached a sink is taken whole, with all that it drives.
static bool collect_unused(Holding *holding, bool is_dead_end, size_t most) {
    const IndexArray *changed = &holding->changed.members;
    uint32_t nearest_change = UNOBSERVED;
    for (size_t i = 0; i < changed->count; i++) {
        nearest_change = MIN_OF(nearest_change, holding->running->hops[changed->items[i]]);
        array_push(&holding->work, changed->items[i]);
        queue_neighbours(holding, changed->items[i], is_dead_end);
    }

    while (holding->work.count && changed->count <= most) {
        NodeId id = array_pop(&holding->work);
        if (holding->is_unused[id] || holding_froze(holding, id) || vertex_set_has(&holding->observed, id))
            continue;
        if (is_observed(holding, id, nearest_change)) {
            vertex_set_add(&holding->observed, id);
            continue;
        }
        for (size_t i = 0; i < holding->searched.members.count; i++) {
            NodeId unused = holding->searched.members.items[i];
            holding->is_unused[unused] = true;
            vertex_set_add(&holding->changed, unused);
            queue_neighbours(holding, unused, false);
        }
    }

    return changed->count <= most;
}

bool holding_apply(Holding *holding, NodeId node, NodeId constant, size_t most) {
    for (size_t i = 0; i < holding->changed.members.count; i++) {
        holding->becomes[holding->changed.members.items[i]] = NO_NODE;
        holding->is_unused[holding->changed.members.items[i]] = false;
    }
    vertex_set_clear(&holding->changed);
    vertex_set_clear(&holding->touched_registers);
    vertex_set_clear(&holding->observed);
    holding->work.count = 0;
    change(holding, node, constant);
    return spread_constants(holding, most) &&
           collect_unused(holding, holding->running->hops[node] == UNOBSERVED, most);
}

void holding_init(Holding *holding, Running *running, const Updates *updates) {
    uint32_t count = running->graph.count;
    *holding = (Holding){.running = running,
                         .updates = updates,
                         .becomes = NEW(NodeId, count),
                         .is_unused = NEW(bool, count),
                         .is_always_stuck = NEW(bool, count),
                         .state_counts = NEW(uint8_t, count),
                         .assumed = NEW(NodeId, count)};
    vertex_set_init(&holding->changed, count);
    vertex_set_init(&holding->touched_registers, count);
    vertex_set_init(&holding->observed, count);
    vertex_set_init(&holding->searched, count);
    for (NodeId id = 1; id < count; id++) {
        if (circuit_op(&running->circuit, id) == OP_REGISTER)
            holding->is_always_stuck[id] = stuck_value(holding, id) != NO_NODE;
        if (arms_are_state_machine(updates->arms[id]))
            holding->state_counts[id] = (uint8_t)holding_reachable_states(holding, id);
    }
}

void holding_free(Holding *holding) {
    vertex_set_free(&holding->changed);
    vertex_set_free(&holding->touched_registers);
    vertex_set_free(&holding->observed);
    vertex_set_free(&holding->searched);
    free(holding->becomes);
    free(holding->is_unused);
    free(holding->is_always_stuck);
    free(holding->assumed);
    free(holding->state_counts);
    array_free(&holding->work);
    array_free(&holding->operands);
    map_free(&holding->stand_ins);
}
