// The measures of a candidate's own logic, and of the damage that its absence does.
#include "detect/rtl/measures.h"

#include <math.h>

#include "detect/rtl/extent.h"

#define MEASURE_INFO(name, trend, meaning) {#name, meaning, trend},
static const MeasureInfo MEASURES[MEASURE_COUNT] = {RTL_MEASURES(MEASURE_INFO)};

const MeasureInfo *measure_info(size_t column) {
    return &MEASURES[column];
}

static void measure_register(const Survey *survey, NodeId node, CandidateMeasures *measures) {
    Arms arms = survey->updates.arms[node];
    float width = (float)circuit_width(&survey->running.circuit, node);
    bool is_data = arms.loads && width > 1;
    measures->own_registers++;
    measures->halted_bits +=
        holding_froze(&survey->holding, node) && node != survey->candidate.seed ? width : 0;
    measures->own_share += width;

    measures->own_sticky += (float)survey_is_sticky(survey, node);
    if (arms.counts) {
        measures->own_counter_bits = MAX_OF(measures->own_counter_bits, width);
        measures->own_cleared_counters += (float)(arms.constants > 0);
        measures->own_loaded_counters += (float)is_data;
    } else if (arms_are_generator(arms)) {
        measures->own_generator_bits += width;
    } else if (arms.shifts) {
        measures->own_shift_bits += width;
    } else if (is_data) {
        measures->own_data_bits += width;
    } else if (arms_are_state_machine(arms)) {
        measures->own_states += (float)arms.constants;
    }
    if (is_data && holding_froze(&survey->holding, node) && node != survey->candidate.seed &&
        survey->running.hops[node] != UNOBSERVED)
        measures->stuck_data_bits += width;
}

static bool is_reset(const Running *running, NodeId node) {
    return running->seen_by_storage[extent_source_node(running, node)] != node;
}

static bool comes_from_generator(const Survey *survey, NodeId node) {
    node = running_base(&survey->running, node);
    if (circuit_op(&survey->running.circuit, node) == OP_CONCAT)
        node = running_base(&survey->running, circuit_operand(&survey->running.circuit, node, 0));
    return survey_owns(survey, node) && arms_are_generator(survey->updates.arms[node]);
}

// Whether an XOR hides a signal under the candidate's own pseudo-random bits.
static bool is_masking(const Survey *survey, NodeId node) {
    const Circuit *circuit = &survey->running.circuit;
    NodeId a = circuit_operand(circuit, node, 0);
    NodeId b = circuit_operand(circuit, node, 1);
    NodeId other = running_base(&survey->running, comes_from_generator(survey, a) ? b : a);
    return comes_from_generator(survey, a) != comes_from_generator(survey, b) &&
           circuit_width(circuit, other) > 1 && !circuit_is_constant(circuit, other);
}

static void measure_own_node(const Survey *survey, NodeId node, CandidateMeasures *measures) {
    const Circuit *circuit = &survey->running.circuit;
    Op op = circuit_op(circuit, node);
    float width = (float)circuit_width(circuit, node);
    NodeId step = NO_NODE;
    // How many tests and choices a condition takes is a matter of style.
    bool decides =
        op == OP_EQUAL || op == OP_LESS || op == OP_MUX || (width == 1 && (op == OP_AND || op == OP_OR));
    measures->own_nodes += (float)(!op_is_wiring(op) && op != OP_NOT && !decides);
    if (survey->running.is_sink[node]) {
        measures->dead_outputs++;
        measures->dead_output_bits += width;
    }
    if (op == OP_REGISTER)
        measure_register(survey, node, measures);
    else if (op == OP_INPUT)
        measures->idle_input_bits += is_reset(&survey->running, node) ? 0 : width;
    else if (op == OP_MEMORY || op == OP_MEMORY_WRITE)
        measures->dead_memories++;
    else if (op == OP_XOR && is_masking(survey, node))
        measures->masked_bits += width;
    else if (op == OP_XOR || op == OP_PARITY)
        measures->own_xor_bits += width;

    else if (op >= OP_ADD && op <= OP_SHIFT_RIGHT_SIGNED && !updates_stepped(&survey->running, node, &step))
        measures->own_arithmetic++;
}

static void measure_taps(Survey *survey, CandidateMeasures *measures, const IndexArray *watched) {
    const Circuit *circuit = &survey->running.circuit;
    vertex_set_clear(&survey->scratch);
    for (size_t i = 0; i < survey->taps.count; i++) {
        NodeId tap = survey->taps.items[i];
        NodeId base = running_base(&survey->running, tap);
        float width = (float)circuit_width(circuit, base);
        if (!vertex_set_add(&survey->scratch, base))
            continue;
        *(width > 1 ? &measures->tapped_words : &measures->tapped_flags) += 1;
        if (width > 1 && !indices_hold(watched, base)) {
            measures->tapped_data_bits += width;
            measures->widest_tapped = MAX_OF(measures->widest_tapped, width);
        }
    }
}

static void count_own_uses(Survey *survey, int amount) {
    const IndexArray *changed = &survey->holding.changed.members;
    for (size_t i = 0; i < changed->count; i++)
        if (survey_owns(survey, changed->items[i]))
            survey_count_uses(survey, changed->items[i], amount);
}

MeasureRow measures_take(Survey *survey) {
    const Running *running = &survey->running;
    CandidateMeasures measures = {0};
    IndexArray watched = {0};
    count_own_uses(survey, -1);
    measure_trigger(survey, &measures, &watched);
    count_own_uses(survey, 1);
    const IndexArray *changed = &survey->holding.changed.members;
    for (size_t i = 0; i < changed->count; i++)
        if (survey_owns(survey, changed->items[i]))
            measure_own_node(survey, changed->items[i], &measures);
    measure_taps(survey, &measures, &watched);
    measure_payload(survey, &measures, &watched);
    array_free(&watched);

    NodeId seed = survey->candidate.seed;
    measures.own_share /= (float)MAX_OF(running->register_bits, 1);
    measures.secrecy = fmaxf(measures.rarity - measures.zero_bits - measures.checksum_bits -
                                 measures.state_bits - measures.host_counter_bits - measures.flag_bits,
                             0);
    measures.damage =
        (float)((measures.dead_outputs > 0) + (measures.idle_input_bits > 0) + (measures.dead_memories > 0) +
                (measures.stuck_data_bits > 0) + (measures.lost_values + measures.lost_states > 0) +
                (measures.lost_sources > 0));
    measures.reaches_nothing = running->hops[seed] == UNOBSERVED;
    measures.always_on = survey_is_always_on(survey);
    measures.repeats = (float)map_get(&survey->shape_counts, running->shape[seed]) - 1;
    return (MeasureRow){measures};
}
