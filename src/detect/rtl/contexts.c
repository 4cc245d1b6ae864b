#include "detect/rtl/contexts.h"

enum { MOST_OPERANDS = 4, MOST_DESCENTS = 16, MOST_CONTEXTS = 160 };

typedef struct {
    NodeId leaf, through; // `through` is the operator between the leaf and the top, or NO_NODE
    uint32_t side;        // the top's operand
} Descent;

static const char *constant_kind(const Circuit *circuit, NodeId node) {
    uint32_t width = circuit_width(circuit, node);
    uint32_t ones = bits_count_ones(circuit_constant_bits(circuit, node), width);
    if (!ones || ones == width)
        return ones ? "ones" : "zero";
    if (ones == 1)
        return bits_get(circuit_constant_bits(circuit, node), 0) ? "one" : "power-of-two";
    return ones > 2 && width - ones > 2 ? "arbitrary" : "sparse";
}

static const char *register_kind(const Survey *survey, NodeId node) {
    Arms arms = survey->updates.arms[node];
    if (arms.counts)
        return "counter";
    if (survey_is_sticky(survey, node))
        return "sticky";
    if (arms_are_state_machine(arms))
        return "state";
    if (arms_are_generator(arms))
        return "generator";
    return arms.shifts ? "shifter" : "register";
}

static const char *leaf_kind(const Survey *survey, NodeId node) {
    const Circuit *circuit = &survey->running.circuit;
    switch (circuit_op(circuit, node)) {
    case OP_CONSTANT:
        return constant_kind(circuit, node);
    case OP_REGISTER:
        return register_kind(survey, node);
    case OP_INPUT:
        return "input";
    case OP_EQUAL:
    case OP_LESS:
        return "test";
    case OP_MUX:
        return "choice";
    case OP_MEMORY_READ:
        return "memory";
    default:
        return survey->running.is_sink[node] ? "output" : "logic";
    }
}

static uint32_t rounded_width(const Survey *survey, NodeId node) {
    uint32_t width = 1;
    while (width < circuit_width(&survey->running.circuit, node) && width < 64)
        width *= 2;
    return width;
}

void contexts_append_leaf(Text *text, const Survey *survey, NodeId node) {
    text_format(text, "%s%s:%u", survey_owns(survey, node) ? "own-" : "", leaf_kind(survey, node),
                rounded_width(survey, node));
}

static uint32_t leaf_hash(const Survey *survey, NodeId node) {
    return (uint32_t)hash_mix(hash_string(leaf_kind(survey, node)),
                              map_pair(survey_owns(survey, node), rounded_width(survey, node)));
}

const char *contexts_operator_name(const Survey *survey, NodeId node) {
    static const char *const NAMES[OP_MEMORY_READ + 1] = {
        [OP_AND] = "And",        [OP_OR] = "Or",         [OP_XOR] = "Xor",       [OP_ADD] = "Plus",
        [OP_SUBTRACT] = "Minus", [OP_EQUAL] = "Eq",      [OP_LESS] = "Less",     [OP_MUX] = "Choose",
        [OP_PARITY] = "Parity",  [OP_CONCAT] = "Concat", [OP_REGISTER] = "Store"};
    Op op = circuit_op(&survey->running.circuit, node);
    if (holding_bypassed(&survey->holding, node))
        return op == OP_XOR || op == OP_ADD || op == OP_SUBTRACT ? "Corrupt" : "Override";
    return NAMES[op] ? NAMES[op] : "Compute";
}

static NodeId operand_base(const Survey *survey, NodeId node, uint32_t index) {
    const Circuit *circuit = &survey->running.circuit;
    NodeId base = running_base(&survey->running, circuit_operand(circuit, node, index));
    return circuit_op(circuit, base) == OP_WIRE
               ? running_base(&survey->running, circuit_operand(circuit, base, 0))
               : base;
}

static uint32_t operand_count(const Survey *survey, NodeId node) {
    Node found = *circuit_node(&survey->running.circuit, node);
    if (found.op == OP_REGISTER)
        return 1;
    return op_is_pure(found.op) && found.operand_count <= MOST_OPERANDS ? found.operand_count : 0;
}

static size_t descend(const Survey *survey, NodeId top, Descent *descents) {
    size_t count = 0;
    for (uint32_t side = 0; side < operand_count(survey, top); side++) {
        NodeId operand = operand_base(survey, top, side);
        bool goes_on = survey_owns(survey, operand) &&
                       circuit_op(&survey->running.circuit, operand) != OP_REGISTER &&
                       operand_count(survey, operand);
        if (!goes_on)
            descents[count++] = (Descent){operand, NO_NODE, side};
        for (uint32_t i = 0; goes_on && i < operand_count(survey, operand); i++)
            descents[count++] = (Descent){operand_base(survey, operand, i), operand, side};
    }
    return count;
}

static void add_path(const Survey *survey, OperatorPaths *paths, NodeId top, Descent from, Descent to) {
    OperatorPath path = {.from = from.leaf, .to = to.leaf, .top = from.through != NO_NODE};
    const NodeId steps[] = {from.through, top, to.through};
    bool is_choice = circuit_op(&survey->running.circuit, top) == OP_MUX;
    uint64_t hash =
        map_pair(path.top, is_choice ? 1 + (from.side == MUX_SELECT) + 2 * (to.side == MUX_SELECT) : 0);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (steps[i]) {
            path.path[path.length++] = steps[i];
            hash = hash_mix(hash, hash_string(contexts_operator_name(survey, steps[i])));
        }
    }
    path.triple = (Triple){leaf_hash(survey, path.from), (uint32_t)hash, leaf_hash(survey, path.to)};
    array_push(paths, path);
}

static uint64_t triple_hash(Triple triple) {
    return hash_mix(map_pair(triple.from, triple.to), triple.path);
}

static int compare_paths(const void *a, const void *b) {
    return COMPARE(triple_hash(((const OperatorPath *)a)->triple),
                   triple_hash(((const OperatorPath *)b)->triple));
}

// Both directions of each pair are made, and the one with the lower hash is kept.
static void add_pair(const Survey *survey, OperatorPaths *paths, NodeId top, Descent a, Descent b) {
    add_path(survey, paths, top, a, b);
    add_path(survey, paths, top, b, a);
    OperatorPath reversed = array_pop(paths);
    if (compare_paths(&reversed, &array_last(paths)) < 0)
        array_last(paths) = reversed;
}

void contexts_collect(const Survey *survey, OperatorPaths *paths) {
    const IndexArray *changed = &survey->holding.changed.members;
    paths->count = 0;
    for (size_t i = 0; i < changed->count; i++) {
        NodeId top = changed->items[i];
        if (running_base(&survey->running, top) != top)
            continue;
        Descent descents[MOST_DESCENTS];
        size_t count = descend(survey, top, descents);
        bool is_end = circuit_op(&survey->running.circuit, top) == OP_REGISTER || !survey_owns(survey, top) ||
                      survey->running.is_sink[top];
        for (size_t a = 0; a < count; a++) {
            if (is_end)
                add_path(survey, paths, top, descents[a], (Descent){top, NO_NODE, UINT32_MAX});
            for (size_t b = 0; b < a; b++)
                if (descents[a].side != descents[b].side)
                    add_pair(survey, paths, top, descents[a], descents[b]);
        }
    }
    array_sort(paths, compare_paths);
    size_t kept = 0;
    for (size_t i = 0; i < paths->count && kept < MOST_CONTEXTS; i++)
        if (!kept || compare_paths(&paths->items[kept - 1], &paths->items[i]))
            paths->items[kept++] = paths->items[i];
    paths->count = kept;
}

void contexts_append_triples(const OperatorPaths *paths, TripleArray *triples) {
    for (size_t i = 0; i < paths->count; i++)
        array_push(triples, paths->items[i].triple);
}
