// Works backwards from a goal, one operator at a time. A goal of width 0 asks that its node differs from the
// value that it has while the suspect is held off.
#include "analysis/recipe_goals.h"

#include <math.h>

enum { MOST_GOALS = 4096, GOAL_BITS = 64 };

typedef struct {
    Goals *goals;
    const Holding *holding;
    const Circuit *circuit;
    uint32_t current;
} Expander;

static uint64_t all_ones(uint32_t width) {
    return UINT64_MAX >> (GOAL_BITS - width);
}

static uint64_t constant_field(const Circuit *circuit, NodeId constant, uint32_t offset, uint32_t width) {
    uint64_t field = 0;
    bits_copy(&field, 0, circuit_constant_bits(circuit, constant), offset, width);
    return field;
}

static Goal exactly(NodeId node, uint32_t offset, uint32_t width, uint64_t value) {
    return (Goal){node, offset, width, value & all_ones(width), 0};
}

static Goal opposite(Goal goal) {
    uint64_t mask = all_ones(goal.width);
    return (Goal){goal.node, goal.offset, goal.width, (goal.low + goal.span + 1) & mask,
                  (mask - goal.span - 1) & mask};
}

static Goal on(Goal goal, NodeId node) {
    goal.node = node;
    return goal;
}

static bool meets(Goal goal, uint64_t value) {
    return ((value - goal.low) & all_ones(goal.width)) <= goal.span;
}

static bool constant_meets(const Circuit *circuit, NodeId constant, Goal goal) {
    return meets(goal, constant_field(circuit, constant, goal.offset, goal.width));
}

static double chance_bits(Goal goal) {
    return goal.width - log2((double)goal.span + 1);
}

static void begin_way(Expander *expander) {
    array_push(&expander->goals->ways,
               {.goal = expander->current, .first_part = (uint32_t)expander->goals->parts.count});
}

static void add_part(Expander *expander, Goal goal) {
    Goals *goals = expander->goals;
    uint64_t key =
        hash_mix(hash_mix(map_pair(goal.node, goal.offset), goal.low), hash_mix(goal.width, goal.span));
    uint32_t index = map_intern(&goals->known, key, (uint32_t)goals->goals.count);
    if (index == goals->goals.count)
        array_push(&goals->goals, goal);
    array_push(&goals->parts, index);
    array_last(&goals->ways).part_count++;
}

static void way_through(Expander *expander, Goal goal) {
    begin_way(expander);
    add_part(expander, goal);
}

static void way_by_need(Expander *expander, NeedKind kind, Goal goal, NodeId other, double bits) {
    begin_way(expander);
    Way *way = &array_last(&expander->goals->ways);
    way->cost = (uint32_t)lround(bits * COST_PER_BIT);
    way->has_need = true;
    way->need = (Need){kind, goal, other, (float)way->cost / COST_PER_BIT, 0};
}

static void way_by_chance(Expander *expander, Goal goal) {
    way_by_need(expander, NEED_VALUE, goal, NO_NODE, chance_bits(goal));
}

// That `node` equals the constant or, word by word, that it does not.
static void compare_with(Expander *expander, NodeId node, NodeId constant, bool is_equal) {
    uint32_t width = circuit_width(expander->circuit, node);
    if (is_equal)
        begin_way(expander);
    for (uint32_t offset = 0; offset < width; offset += GOAL_BITS) {
        uint32_t taken = MIN_OF(width - offset, GOAL_BITS);
        Goal goal = exactly(node, offset, taken, constant_field(expander->circuit, constant, offset, taken));
        if (is_equal)
            add_part(expander, goal);
        else
            way_through(expander, opposite(goal));
    }
}

// A frozen word differs when what froze it does. Conditions and state are asked for their values.
static bool follows_from_operands(const Holding *holding, NodeId id) {
    const Circuit *circuit = &holding->running->circuit;
    Node node = *circuit_node(circuit, id);
    if (node.width == 1 || node.op == OP_SLICE)
        return false;
    for (uint32_t i = 0; i < node.operand_count; i++)
        if (holding_froze(holding, circuit_operand(circuit, id, i)))
            return true;
    return false;
}

static void expand_difference(Expander *expander, NodeId id) {
    const Holding *holding = expander->holding;
    const Circuit *circuit = expander->circuit;
    if (holding_froze(holding, id) && !follows_from_operands(holding, id)) {
        compare_with(expander, id, holding->becomes[id], false);
        return;
    }
    bool is_open_choice = circuit_op(circuit, id) == OP_MUX &&
                          !holding_froze(holding, circuit_operand(circuit, id, MUX_SELECT));
    for (uint32_t i = 0; i < circuit_node(circuit, id)->operand_count; i++) {
        NodeId operand = circuit_operand(circuit, id, i);
        bool is_dropped_arm = circuit_op(circuit, id) == OP_MUX && !is_open_choice && i != MUX_SELECT &&
                              holding_value(holding, operand) != holding->becomes[id];
        if (holding_value(holding, operand) == operand || is_dropped_arm ||
            (is_open_choice && i == MUX_SELECT))
            continue;
        way_through(expander, (Goal){.node = operand});
        if (is_open_choice)
            add_part(expander, exactly(circuit_operand(circuit, id, MUX_SELECT), 0, 1, i == MUX_ONE));
    }
}

static void expand_concat(Expander *expander, Goal goal) {
    const Circuit *circuit = expander->circuit;
    uint32_t first = circuit_part_at(circuit, goal.node, goal.offset);
    uint32_t last = circuit_part_at(circuit, goal.node, goal.offset + goal.width - 1);
    if (first == last) {
        goal.offset -= circuit_part_offset(circuit, goal.node, first);
        way_through(expander, on(goal, circuit_operand(circuit, goal.node, first)));
        return;
    }
    bool is_exact = goal.span == 0;
    if (!is_exact && opposite(goal).span != 0) {
        way_by_chance(expander, goal);
        return;
    }
    uint64_t value = is_exact ? goal.low : opposite(goal).low;
    if (is_exact)
        begin_way(expander);
    for (uint32_t part = first, at = goal.offset; part <= last; part++) {
        NodeId operand = circuit_operand(circuit, goal.node, part);
        uint32_t skipped = at - circuit_part_offset(circuit, goal.node, part);
        uint32_t taken = MIN_OF(circuit_width(circuit, operand) - skipped, goal.offset + goal.width - at);
        Goal piece = exactly(operand, skipped, taken, value >> (at - goal.offset));
        if (is_exact)
            add_part(expander, piece);
        else
            way_through(expander, opposite(piece));
        at += taken;
    }
}

static void expand_comparison(Expander *expander, Goal goal, NodeId a, NodeId b) {
    const Circuit *circuit = expander->circuit;
    bool wanted = goal.low;
    uint32_t width = circuit_width(circuit, a);
    uint32_t low_width = MIN_OF(width, GOAL_BITS);
    if (circuit_op(circuit, goal.node) == OP_EQUAL) {
        if (circuit_is_constant(circuit, b))
            compare_with(expander, a, b, wanted);
        else if (wanted)
            way_by_need(expander, NEED_MATCH, exactly(a, 0, low_width, 0), b, width);
        else
            begin_way(expander);
    } else if (circuit_is_constant(circuit, a) || circuit_is_constant(circuit, b)) {
        bool is_upper_bound = circuit_is_constant(circuit, b);
        uint64_t bound = bits_saturated(circuit_constant_bits(circuit, is_upper_bound ? b : a), width);
        Goal up_to = {is_upper_bound ? a : b, 0, low_width, 0,
                      MIN_OF(bound, UINT64_MAX - 1) - is_upper_bound};
        way_through(expander, wanted == is_upper_bound ? up_to : opposite(up_to));
    } else {
        way_by_need(expander, NEED_MATCH, exactly(a, 0, low_width, 0), b, 1);
    }
}

static void expand_bitwise(Expander *expander, Goal goal, Op op, NodeId a, NodeId b) {
    const Circuit *circuit = expander->circuit;
    uint64_t ones = all_ones(goal.width);
    if (op == OP_XOR && circuit_is_constant(circuit, b) && (!goal.span || !opposite(goal).span)) {
        uint64_t flipped =
            (goal.span ? opposite(goal).low : goal.low) ^ constant_field(circuit, b, goal.offset, goal.width);
        Goal inner = exactly(a, goal.offset, goal.width, flipped);
        way_through(expander, goal.span ? opposite(inner) : inner);
    } else if (op == OP_XOR && !goal.span && goal.width > 1) {
        way_by_need(expander, NEED_MATCH, on(goal, a), b, goal.width);
    } else if (op == OP_XOR) {
        way_by_chance(expander, goal);
    } else if (circuit_is_constant(circuit, b) && !goal.span && goal.width > 1) {
        uint64_t mask = constant_field(circuit, b, goal.offset, goal.width) ^ (op == OP_OR ? ones : 0);
        begin_way(expander);
        for (uint32_t bit = 0; bit < goal.width; bit++)
            if (mask >> bit & 1)
                add_part(expander, exactly(a, goal.offset + bit, 1, goal.low >> bit));
    } else if (meets(goal, op == OP_AND ? 0 : ones)) {
        way_through(expander, on(goal, a));
        way_through(expander, on(goal, b));
    } else {
        way_through(expander, on(goal, a));
        add_part(expander, on(goal, b));
    }
}

// Counting goes from the register's initial value to the nearest end of the goal's range.
static void expand_sum(Expander *expander, Goal goal) {
    const Circuit *circuit = expander->circuit;
    NodeId step = NO_NODE;
    NodeId counter = updates_stepped(expander->holding->running, goal.node, &step);
    if (!counter || !holding_changed(expander->holding, counter) ||
        goal.offset + goal.width > circuit_width(circuit, counter)) {
        way_by_chance(expander, goal);
        return;
    }
    bool is_fixed = circuit_is_constant(circuit, step);
    bool falls =
        (circuit_op(circuit, goal.node) == OP_SUBTRACT) != (is_fixed && circuit_is_ones(circuit, step));
    uint64_t start =
        constant_field(circuit, circuit_operand(circuit, counter, STATE_INITIAL), goal.offset, goal.width);
    uint64_t target = falls ? (goal.low + goal.span) & all_ones(goal.width) : goal.low;
    uint64_t distance = (falls ? start - target : target - start) & all_ones(goal.width);
    double bits = meets(goal, start) ? 0 : goal.offset + log2((double)distance + 1);
    way_by_need(expander, NEED_COUNT, exactly(counter, goal.offset, goal.width, target), NO_NODE, bits);
    if (!is_fixed)
        add_part(expander, exactly(step, 0, 1, 1));
}

static void expand_register(Expander *expander, Goal goal) {
    const Circuit *circuit = expander->circuit;
    Arms arms = expander->holding->updates->arms[goal.node];
    bool keeps_state = arms.holds || arms.counts || arms.constants > 1 || (arms.constants && !arms.choices);
    if (keeps_state && (!arms.loads || circuit_width(circuit, goal.node) == 1) &&
        constant_meets(circuit, circuit_operand(circuit, goal.node, STATE_INITIAL), goal))
        begin_way(expander);
    else if ((arms.shifts || arms.stirs) && goal.width > 1 && !goal.span)
        way_by_need(expander, NEED_HISTORY, goal, NO_NODE, chance_bits(goal));
    else
        way_through(expander, on(goal, circuit_operand(circuit, goal.node, STATE_NEXT)));
}

static void expand_operator(Expander *expander, Goal goal, Op op, NodeId a, NodeId b) {
    if (op == OP_AND || op == OP_OR || op == OP_XOR) {
        expand_bitwise(expander, goal, op, a, b);
    } else if (op == OP_ADD || op == OP_SUBTRACT) {
        expand_sum(expander, goal);
    } else if (op == OP_REGISTER) {
        expand_register(expander, goal);
    } else if (op == OP_MUX) {
        for (MuxOperand arm = MUX_ZERO; arm <= MUX_ONE; arm++) {
            way_through(expander, on(goal, circuit_operand(expander->circuit, goal.node, arm)));
            add_part(expander, exactly(a, 0, 1, arm == MUX_ONE));
        }
    } else {
        way_by_chance(expander, goal);
    }
}

static void expand(Expander *expander, Goal goal) {
    const Circuit *circuit = expander->circuit;
    Node node = *circuit_node(circuit, goal.node);
    NodeId a = node.operand_count > 0 ? circuit_operand(circuit, goal.node, 0) : NO_NODE;
    NodeId b = node.operand_count > 1 ? circuit_operand(circuit, goal.node, 1) : NO_NODE;
    if (!goal.width) {
        expand_difference(expander, goal.node);
    } else if (node.op == OP_CONSTANT) {
        if (constant_meets(circuit, goal.node, goal))
            begin_way(expander);
    } else if (node.op == OP_SLICE || node.op == OP_WIRE) {
        goal.offset += node.data;
        way_through(expander, on(goal, a));
    } else if (node.op == OP_NOT) {
        goal.low = ~(goal.low + goal.span) & all_ones(goal.width);
        way_through(expander, on(goal, a));
    } else if (node.op == OP_CONCAT) {
        expand_concat(expander, goal);
    } else if (node.op == OP_EQUAL || node.op == OP_LESS) {
        expand_comparison(expander, goal, a, b);
    } else if (holding_changed(expander->holding, goal.node) &&
               !holding_bypassed(expander->holding, goal.node)) {
        expand_operator(expander, goal, node.op, a, b);
    } else {
        way_by_chance(expander, goal);
    }
}

bool goals_expand(Goals *goals, const NodeId *targets, size_t count) {
    Expander expander = {goals, goals->holding, &goals->holding->running->circuit, 0};
    goals->goals.count = goals->ways.count = goals->parts.count = 0;
    map_clear(&goals->known);
    array_push(&goals->goals, {0});
    for (size_t i = 0; i < count; i++)
        way_through(&expander, (Goal){.node = targets[i]});
    while (++expander.current < goals->goals.count && goals->goals.count <= MOST_GOALS)
        expand(&expander, goals->goals.items[expander.current]);
    return goals->goals.count <= MOST_GOALS;
}

void goals_free(Goals *goals) {
    array_free(&goals->goals);
    array_free(&goals->ways);
    array_free(&goals->parts);
    map_free(&goals->known);
}
