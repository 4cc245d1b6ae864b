// The measures of what a candidate does to the rest of the design, and of how that relates to what it
// watches.
#include "detect/rtl/measures.h"
#include "detect/rtl/overrides.h"

enum { FAR = 12, WIDEST_SEARCH = 400, FARTHEST_OUTPUT = 40 };

// The operators between the nodes in `survey->scratch` and the nearest watched word, within the remaining
// design. The search goes level by level, so where it gives up does not depend on any order.
static float distance_to_watched(Survey *survey, const IndexArray *watched, Direction direction) {
    const Running *running = &survey->running;
    const IndexArray *met = &survey->scratch.members;
    size_t at = 0;
    for (unsigned distance = 0; distance < FAR && met->count <= WIDEST_SEARCH; distance++) {
        for (size_t end = met->count; at < end; at++) {
            NodeId node = met->items[at];
            if (indices_hold(watched, node) && circuit_width(&running->circuit, node) > 1)
                return (float)distance;
            Neighbours next = graph_neighbours(&running->graph, node, direction);
            for (uint32_t i = 0; next.count <= WIDEST_SEARCH && i < next.count; i++) {
                NodeId other = next.items[i];
                if (circuit_op(&running->circuit, other) == OP_WIRE && direction == FANIN)
                    other = circuit_operand(&running->circuit, other, 0);
                if (!survey_owns(survey, other))
                    vertex_set_add(&survey->scratch, other);
            }
        }
    }
    return FAR;
}

// Conditions in the tree that `updates_walk` has just left, which test a watched word.
static float count_sibling_tests(const Survey *survey, const IndexArray *watched) {
    const Circuit *circuit = &survey->running.circuit;
    const IndexArray *tree = &survey->updates.tree.members;
    float tests = 0;
    for (size_t i = 0; i < tree->count; i++) {
        NodeId node = tree->items[i];
        NodeId test = running_base(&survey->running, circuit_op(circuit, node) == OP_MUX
                                                         ? circuit_operand(circuit, node, MUX_SELECT)
                                                         : node);
        if ((circuit_op(circuit, test) == OP_EQUAL || circuit_op(circuit, test) == OP_LESS) &&
            survey_decodes(circuit, test))
            tests += (float)indices_hold(watched,
                                         running_base(&survey->running, circuit_operand(circuit, test, 0)));
    }
    return tests;
}

static void measure_override(Survey *survey, Override override, const IndexArray *watched,
                             CandidateMeasures *measures) {
    float *effects[] = {[EFFECT_FORCE] = &measures->forces,
                        [EFFECT_FLIP] = &measures->flips,
                        [EFFECT_FREEZE] = &measures->freezes,
                        [EFFECT_SWAP] = &measures->swaps,
                        [EFFECT_OWN] = &measures->adds_own};
    *effects[override.effect] += 1;
    if (circuit_is_constant(&survey->running.circuit, override.ordinary)) {
        measures->over_constant++;
        return;
    }
    Arms arms = updates_walk(&survey->updates, override.ordinary, override.victim, survey->holding.becomes);
    if (arms.loads || arms.counts || arms.shifts || arms.computes || arms.constants > 1 || arms.is_too_large)
        measures->over_data++;
    else
        measures->over_hold++;

    float siblings = count_sibling_tests(survey, watched);
    measures->sibling_tests = MAX_OF(measures->sibling_tests, siblings);
}

static void measure_victim(Survey *survey, NodeId victim, const IndexArray *watched,
                           CandidateMeasures *measures) {
    const Circuit *circuit = &survey->running.circuit;
    Arms before = survey->updates.arms[victim];
    Arms after = updates_walk(&survey->updates, circuit_operand(circuit, victim, STATE_NEXT), victim,
                              survey->holding.becomes);
    uint32_t states = survey->holding.state_counts[victim];
    measures->lost_states +=
        states ? (float)(states - holding_reachable_states(&survey->holding, victim)) : 0;
    measures->victim_registers++;
    measures->victim_states += (float)arms_are_state_machine(before);
    measures->victim_counters += (float)before.counts;
    measures->victim_choices = MAX_OF(measures->victim_choices, (float)after.choices);
    measures->victim_is_watched = MAX_OF(measures->victim_is_watched, (float)indices_hold(watched, victim));
    if (arms_are_state_machine(before) || before.counts)
        measures->lost_values += (float)before.constants - (float)after.constants;
    measures->lost_sources +=
        (float)((before.loads && !after.loads && !after.counts) || (before.counts && !after.counts));
    float siblings = count_sibling_tests(survey, watched);
    measures->sibling_tests = MAX_OF(measures->sibling_tests, siblings);
}

static bool has_last_word(const Survey *survey, NodeId site) {
    const Circuit *circuit = &survey->running.circuit;
    Neighbours users = graph_neighbours(&survey->running.graph, site, FANOUT);
    for (uint32_t i = 0; i < users.count; i++) {
        Op op = circuit_op(circuit, users.items[i]);
        if ((op != OP_MUX || circuit_operand(circuit, users.items[i], MUX_SELECT) == site) && op != OP_AND &&
            op != OP_OR)
            return true;
    }
    return survey->running.is_sink[site];
}

static void measure_sites(Survey *survey, CandidateMeasures *measures, const IndexArray *watched) {
    const Running *running = &survey->running;
    measures->sites = (float)survey->sites.count;
    measures->spills = (float)survey->spills.count;
    uint32_t hops = FARTHEST_OUTPUT;
    vertex_set_clear(&survey->scratch);
    for (size_t i = 0; i < survey->sites.count + survey->spills.count; i++) {
        bool is_site = i < survey->sites.count;
        NodeId node = is_site ? survey->sites.items[i] : survey->spills.items[i - survey->sites.count];
        hops = MIN_OF(hops, running->hops[node]);
        measures->site_bits = MAX_OF(measures->site_bits, (float)circuit_width(&running->circuit, node));
        measures->outermost += (float)(is_site && has_last_word(survey, node));
        vertex_set_add(&survey->scratch, node);
    }
    measures->outermost /= MAX_OF(measures->sites, 1);
    measures->output_distance = (float)hops;
    measures->feedback_distance = distance_to_watched(survey, watched, FANOUT);
}

void measure_payload(Survey *survey, CandidateMeasures *measures, const IndexArray *watched) {
    Overrides overrides = overrides_find(survey);
    for (size_t i = 0; i < overrides.list.count; i++)
        measure_override(survey, overrides.list.items[i], watched, measures);
    for (size_t i = 0; i < overrides.victims.count; i++)
        measure_victim(survey, overrides.victims.items[i], watched, measures);
    float *shares[] = {&measures->forces,    &measures->flips,        &measures->freezes,
                       &measures->swaps,     &measures->adds_own,     &measures->over_data,
                       &measures->over_hold, &measures->over_constant};
    for (size_t i = 0; i < COUNT_OF(shares); i++)
        *shares[i] /= (float)MAX_OF(overrides.list.count, 1);

    vertex_set_clear(&survey->scratch);
    for (size_t i = 0; i < overrides.list.count; i++)
        if (!circuit_is_constant(&survey->running.circuit, overrides.list.items[i].ordinary))
            vertex_set_add(&survey->scratch, overrides.list.items[i].ordinary);
    measures->source_distance = distance_to_watched(survey, watched, FANIN);
    measure_sites(survey, measures, watched);
    overrides_free(&overrides);
}
