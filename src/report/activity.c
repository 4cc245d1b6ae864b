#include "report/activity.h"

#include <math.h>

#include "analysis/rarity.h"

typedef struct {
    const char *name;
    Literal literal;
} Row;

typedef struct {
    Arena arena;
    ARRAY(Row) rows;
    size_t bits, rare_bits;
    double switching, power;
    bool has_capacitance;
} Summary;

static const char *const ROLE_NAMES[] = {
    [INPUT_CLOCK] = "clock", [INPUT_RESET] = "reset", [INPUT_SCAN_ENABLE] = "scan-enable"};

static double literal_rarity(const Activity *activity, Literal literal) {
    return MAX_OF(activity->rarity[literal], activity->rarity[literal_not(literal)]);
}

static bool is_rare(const Activity *activity, Literal literal) {
    double probability = profile_probability(activity->profile, literal);
    return literal > LITERAL_TRUE &&
           controls_role(activity->controls, activity->logic, literal_node(literal)) == INPUT_DATA &&
           MIN_OF(probability, 1 - probability) < activity->rare_below;
}

static void add_signal(Summary *summary, const Activity *activity, const Signal *signal, Text *name) {
    const Circuit *circuit = activity->logic->circuit;
    if (!signal->node || circuit_op(circuit, signal->node) == OP_MEMORY)
        return;
    uint32_t width = circuit_width(circuit, signal->node);
    for (uint32_t bit = 0; bit < width; bit++) {
        Literal literal = logic_bits(activity->logic, signal->node)[bit];
        summary->bits++;
        summary->rare_bits += is_rare(activity, literal);
        summary->switching += profile_activity(activity->profile, literal);
        if (!activity->lists_all && !is_rare(activity, literal))
            continue;
        name->count = 0;
        circuit_append_path(name, circuit, activity->names, signal->scope, signal->name, '/');
        if (width > 1)
            text_format(name, "[%lld]",
                        signal->left >= signal->right ? (long long)signal->right + bit
                                                      : (long long)signal->right - bit);
        array_push(&summary->rows, (Row){arena_string(&summary->arena, name->items, name->count), literal});
    }
}

// Switching weighted by load: the pins' capacitance where Liberty gives it, else their number.
static void add_power(Summary *summary, const Activity *activity) {
    const Logic *logic = activity->logic;
    const Circuit *circuit = logic->circuit;
    for (size_t index = 0; index < circuit->pins.count; index++)
        summary->has_capacitance |= circuit->pins.items[index].capacitance > 0;
    for (size_t index = 0; index < circuit->pins.count; index++) {
        const Pin *pin = &circuit->pins.items[index];
        if (!pin->is_output)
            summary->power += profile_activity(activity->profile, *logic_bits(logic, pin->node)) *
                              (summary->has_capacitance ? pin->capacitance : 1);
    }
    for (uint32_t node = 1; !circuit->pins.count && node < logic->node_count; node++) {
        uint32_t fanout = 0;
        logic_fanouts(logic, node, &fanout);
        summary->power += profile_activity(activity->profile, literal_of(node)) * fanout;
    }
}

static Summary summarise(const Activity *activity) {
    Summary summary = {0};
    Text name = {0};
    for (size_t index = 0; index < activity->logic->circuit->signals.count; index++)
        add_signal(&summary, activity, &activity->logic->circuit->signals.items[index], &name);
    array_free(&name);
    add_power(&summary, activity);
    return summary;
}

static void summary_free(Summary *summary) {
    arena_free(&summary->arena);
    array_free(&summary->rows);
}

static const char *input_name(const Activity *activity, uint32_t node, Arena *arena) {
    const Circuit *circuit = activity->logic->circuit;
    WordBit source = activity->logic->sources[node];
    const char *name =
        names_text(activity->names, circuit->ports.items[circuit_node(circuit, source.node)->data].name);
    return circuit_width(circuit, source.node) > 1 ? arena_format(arena, "%s[%u]", name, source.bit) : name;
}

static void add_printable(Text *text, const char *name) {
    text_append_printable(text, name, strlen(name));
    array_push(text, '\n');
}

// A probability or an activity, from 0 to 1. Formatting by hand halves the time of a large report.
static void add_share(Text *text, double share) {
    char digits[] = "     0.000000";
    size_t place = sizeof digits - 1;
    for (long millionths = lround(share * 1e6); millionths; millionths /= 10) {
        place -= digits[place - 1] == '.' ? 2 : 1;
        digits[place] = (char)('0' + millionths % 10);
    }
    text_append(text, digits, sizeof digits - 1);
}

void activity_text(Text *text, const Activity *activity) {
    Summary summary = summarise(activity);
    text_format(text, "%u cycles in each of %u lanes\n", activity->profile->cycles, activity->profile->lanes);
    for (uint32_t node = 1; node < activity->logic->first_free; node++) {
        InputControl input = activity->controls->inputs[node];
        if (input.role == INPUT_DATA)
            continue;
        text_format(text, input.role == INPUT_CLOCK ? "%s: " : "%s, active %s: ", ROLE_NAMES[input.role],
                    input.active ? "high" : "low");
        add_printable(text, input_name(activity, node, &summary.arena));
    }
    text_format(text, "signal bits: %zu, of which rare (below %g): %zu\n", summary.bits, activity->rare_below,
                summary.rare_bits);
    text_format(text, "switching: %.2f bits a cycle\npower: %.4g %s a cycle\n", summary.switching,
                summary.power, summary.has_capacitance ? "pF switched" : "loads switched");
    if (summary.rows.count)
        text_format(text, "\n  probability     activity%s  rarity  signal\n",
                    activity->test_profile ? " in test mode" : "");
    for (size_t index = 0; index < summary.rows.count; index++) {
        Row row = summary.rows.items[index];
        add_share(text, profile_probability(activity->profile, row.literal));
        add_share(text, profile_activity(activity->profile, row.literal));
        if (activity->test_profile)
            add_share(text, profile_probability(activity->test_profile, row.literal));
        double rarity = literal_rarity(activity, row.literal);
        if (rarity >= RARITY_NEVER)
            text_add(text, "   never  ");
        else
            text_format(text, "%8ld  ", lround(rarity));
        add_printable(text, row.name);
    }
    summary_free(&summary);
}

static json_t *ports_json(const Activity *activity) {
    const Circuit *circuit = activity->logic->circuit;
    json_t *ports = json_array();
    for (size_t index = 0; index < circuit->ports.count; index++) {
        const Port *port = &circuit->ports.items[index];
        json_array_append_new(
            ports, json_pack("{so ss so}", "name", json_text(names_text(activity->names, port->name)),
                             "direction", port->direction == PORT_INPUT ? "input" : "output", "width",
                             json_count(circuit_width(circuit, port->node))));
    }
    return ports;
}

json_t *activity_json(const Activity *activity) {
    Summary summary = summarise(activity);
    json_t *controls = json_array();
    for (uint32_t node = 1; node < activity->logic->first_free; node++) {
        InputControl input = activity->controls->inputs[node];
        if (input.role != INPUT_DATA)
            json_array_append_new(controls,
                                  json_pack("{so ss si}", "name",
                                            json_text(input_name(activity, node, &summary.arena)), "role",
                                            ROLE_NAMES[input.role], "active", input.active));
    }
    json_t *signals = json_array();
    for (size_t index = 0; index < summary.rows.count; index++) {
        Row row = summary.rows.items[index];
        double rarity = literal_rarity(activity, row.literal);
        json_t *signal = json_pack("{so sf sf so sb}", "name", json_text(row.name), "probability",
                                   profile_probability(activity->profile, row.literal), "activity",
                                   profile_activity(activity->profile, row.literal), "rarity",
                                   json_number(rarity < RARITY_NEVER ? rarity : INFINITY), "rare",
                                   is_rare(activity, row.literal));
        if (activity->test_profile)
            json_object_set_new(signal, "test_probability",
                                json_real(profile_probability(activity->test_profile, row.literal)));
        json_array_append_new(signals, signal);
    }
    json_t *report = json_pack(
        "{so so so so so sf sf ss so}", "cycles", json_count(activity->profile->cycles), "lanes",
        json_count(activity->profile->lanes), "controls", controls, "signal_bits", json_count(summary.bits),
        "rare_bits", json_count(summary.rare_bits), "switching", summary.switching, "power", summary.power,
        "power_unit", summary.has_capacitance ? "pF" : "loads", "signals", signals);
    json_object_set_new(report, "ports", ports_json(activity));
    summary_free(&summary);
    return report;
}
