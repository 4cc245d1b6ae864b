#include "detect/rtl/overrides.h"

#include "circuit/build.h"

enum { DERIVATION_DEPTH = 3, MOST_PARTS = 8, LARGEST_FAN = 256 };

// Whether the candidate makes `node` out of `source` in a few steps.
static bool derives_from(const Survey *survey, NodeId node, NodeId source, unsigned depth) {
    const Circuit *circuit = &survey->running.circuit;
    uint32_t count = circuit_node(circuit, node)->operand_count;
    if (running_base(&survey->running, node) == source)
        return true;
    if (!depth || !survey_owns(survey, node) || !op_is_pure(circuit_op(circuit, node)) || count > MOST_PARTS)
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (derives_from(survey, circuit_operand(circuit, node, i), source, depth - 1))
            return true;
    return false;
}

// The registers that the node is an arm of, found by following it up through choices and wiring.
static NodeId find_victims(Survey *survey, NodeId start, IndexArray *victims) {
    const Circuit *circuit = &survey->running.circuit;
    const IndexArray *met = &survey->scratch.members;
    size_t known = victims->count;
    vertex_set_clear(&survey->scratch);
    vertex_set_add(&survey->scratch, start);
    for (size_t at = 0; at < met->count && met->count <= LARGEST_FAN; at++) {
        NodeId node = met->items[at];
        Neighbours users = graph_neighbours(&survey->running.graph, node, FANOUT);
        for (uint32_t i = 0; i < users.count; i++) {
            NodeId user = users.items[i];
            Op op = circuit_op(circuit, user);
            bool is_gate =
                (op == OP_AND || op == OP_OR) && circuit_width(circuit, user) == 1 && users.count == 1;
            if (survey_owns(survey, user))
                continue;
            if (op == OP_REGISTER)
                array_push(victims, user);
            else if (op_is_wiring(op) || is_gate ||
                     (op == OP_MUX && circuit_operand(circuit, user, MUX_SELECT) != node))
                vertex_set_add(&survey->scratch, user);
        }
    }
    if (met->count > LARGEST_FAN)
        victims->count = known;
    return victims->count == known + 1 ? victims->items[known] : NO_NODE;
}

static Effect effect_of_choice(const Survey *survey, Override override) {
    if (circuit_is_constant(&survey->running.circuit, override.replacement))
        return EFFECT_FORCE;
    NodeId replacement = running_base(&survey->running, override.replacement);
    if (replacement == override.victim &&
        circuit_op(&survey->running.circuit, override.replacement) != OP_NOT)
        return EFFECT_FREEZE;
    NodeId ordinary = running_base(&survey->running, override.ordinary);
    if (ordinary != override.victim && !circuit_is_constant(&survey->running.circuit, ordinary) &&
        derives_from(survey, override.replacement, ordinary, DERIVATION_DEPTH))
        return EFFECT_FLIP;
    return survey_owns(survey, replacement) && circuit_op(&survey->running.circuit, replacement) != OP_CONCAT
               ? EFFECT_OWN
               : EFFECT_SWAP;
}

// False if the node only changed because both its arms are now the same.
static bool describe(Survey *survey, Override *override) {
    const Holding *holding = &survey->holding;
    Circuit *circuit = &survey->running.circuit;
    Op op = circuit_op(circuit, override->node);
    NodeId a = circuit_operand(circuit, override->node, 0);
    NodeId b = circuit_operand(circuit, override->node, 1);
    if (op == OP_MUX) {
        bool idles_high = circuit_is_ones(circuit, holding_value(holding, a));
        override->replacement = circuit_operand(circuit, override->node, idles_high ? MUX_ZERO : MUX_ONE);
        override->effect = effect_of_choice(survey, *override);
        return holding_froze(holding, a);
    }
    override->replacement = holding_froze(holding, a) ? a : b;
    override->effect = op == OP_AND || op == OP_OR ? EFFECT_FORCE : EFFECT_FLIP;
    if (!holding_froze(holding, override->replacement))
        return false;
    if (override->effect == EFFECT_FORCE && circuit_width(circuit, override->node) == 1)
        override->replacement = circuit_number(circuit, op == OP_OR, 1);
    return true;
}

Overrides overrides_find(Survey *survey) {
    const Holding *holding = &survey->holding;
    Overrides overrides = {0};
    for (size_t i = 0; i < holding->changed.members.count; i++) {
        NodeId node = holding->changed.members.items[i];
        if (!holding_bypassed(holding, node))
            continue;
        Override override = {.node = node, .ordinary = holding->becomes[node]};
        override.victim = find_victims(survey, node, &overrides.victims);
        if (describe(survey, &override))
            array_push(&overrides.list, override);
    }
    for (size_t i = 0; i < survey->spills.count; i++)
        find_victims(survey, survey->spills.items[i], &overrides.victims);
    indices_sort_unique(&overrides.victims);
    return overrides;
}

void overrides_free(Overrides *overrides) {
    array_free(&overrides->list);
    array_free(&overrides->victims);
}
