// Finds the registers in a trigger's cone that may be counters. search_counter.c shows which of them are.
#include "analysis/search.h"

enum { FEWEST_BITS = 4, MOST_COUNTERS = 6, WATCHED_BITS = 16, MOST_EXAMINED_STATES = 300, CONFLICTS = 100 };

static bool is_listed(const Search *search, const IndexArray *bits) {
    for (size_t index = 0; index < search->counters.count; index++)
        if (search->counters.items[index].bits.items[0] == bits->items[0] &&
            search->counters.items[index].bits.count >= bits->count)
            return true;
    return false;
}

// Keeps the counters that are nearest to the trigger, nearest first. Takes over `bits`.
static void add_counter(Search *search, IndexArray bits) {
    if (bits.count < FEWEST_BITS || is_listed(search, &bits)) {
        array_free(&bits);
        return;
    }
    array_push(&search->counters, (Counter){.bits = bits});
    Counter *counters = search->counters.items;
    for (size_t place = search->counters.count - 1; place > 0; place--) {
        Literal later = array_last(&counters[place].bits);
        Literal earlier = array_last(&counters[place - 1].bits);
        if (map_pair(search->distances[literal_node(earlier)], earlier) <
            map_pair(search->distances[literal_node(later)], later))
            break;
        Counter moved = counters[place];
        counters[place] = counters[place - 1];
        counters[place - 1] = moved;
    }
    if (search->counters.count > MOST_COUNTERS) {
        array_free(&array_last(&search->counters).bits);
        search->counters.count--;
    }
}

// In RTL: the stored bits at the low end of an operand of + or -.
static void list_operands(Search *search, bool *is_taken) {
    const Logic *logic = search->logic;
    for (NodeId word = 1; word < logic->circuit->nodes.count; word++) {
        Op op = circuit_op(logic->circuit, word);
        for (uint32_t operand = 0; (op == OP_ADD || op == OP_SUBTRACT) && operand < 2; operand++) {
            const Literal *literals = logic_bits(logic, circuit_operand(logic->circuit, word, operand));
            IndexArray bits = {0};
            for (uint32_t bit = 0; bit < MIN_OF(circuit_width(logic->circuit, word), 64 * COUNTER_WORDS);
                 bit++) {
                uint32_t node = literal_node(literals[bit]);
                if (!search->cone[node] || logic->nodes[node].kind != LOGIC_STATE || is_taken[node])
                    break;
                is_taken[node] = true;
                array_push(&bits, literals[bit]);
            }
            for (size_t bit = 0; bit < bits.count; bit++)
                is_taken[literal_node(bits.items[bit])] = false;
            add_counter(search, bits);
        }
    }
}

// A state that can turn to one value only while certain others have that value, as a carry demands.
typedef struct {
    Literal literal;
    uint64_t needs; // a hash of the set of those others
} CarriedBit;

// False if the state can never turn to the literal.
static bool find_needs(const Search *search, Lookahead *lookahead, const Literal *before, CarriedBit *bit) {
    uint32_t node = literal_node(bit->literal);
    Literal inversion = literal_is_inverted(bit->literal);
    Literal next = unroller_value(&lookahead->unroller, logic_state(search->logic, node)->next) ^ inversion;
    Literal question[] = {next, literal_not(before[node] ^ inversion)};
    IndexArray needs = {0};
    IndexArray values = {0};
    array_append(&needs, search->states.items, search->states.count);
    SatAnswer answer = sat_solve(lookahead->sat, question, COUNT_OF(question), CONFLICTS);
    bool can_turn = answer == SAT_POSSIBLE;
    while (answer == SAT_POSSIBLE) {
        values.count = 0;
        for (size_t index = 0; index < needs.count; index++) {
            Literal value = before[needs.items[index]] ^ inversion;
            if (sat_knows(lookahead->sat, literal_node(value)) && sat_value(lookahead->sat, value)) {
                needs.items[values.count] = needs.items[index];
                array_push(&values, value);
            }
        }
        needs.count = values.count;
        if (!values.count)
            break;
        sat_exclude_once(lookahead->sat, values.items, values.count);
        answer = sat_solve(lookahead->sat, question, COUNT_OF(question), CONFLICTS);
    }
    for (size_t index = 0; index < needs.count; index++)
        bit->needs += hash_scramble(literal_of(needs.items[index]) ^ inversion);
    array_free(&needs);
    array_free(&values);
    return can_turn;
}

// The bit above another needs just what that one needs, and that one too.
static void add_chains(Search *search, const CarriedBit *bits, size_t count) {
    Map by_needs = {0};
    Map completed = {0};
    for (uint32_t index = 0; index < count; index++) {
        map_put(&by_needs, bits[index].needs, index);
        map_put(&completed, bits[index].needs + hash_scramble(bits[index].literal), index);
    }
    for (uint32_t top = 0; top < count; top++) {
        if (map_get(&by_needs, bits[top].needs + hash_scramble(bits[top].literal)) != MAP_ABSENT)
            continue;
        IndexArray downwards = {0};
        for (uint32_t bit = top; bit != MAP_ABSENT; bit = map_get(&completed, bits[bit].needs))
            array_push(&downwards, bits[bit].literal);
        IndexArray chain = {0};
        while (downwards.count && chain.count < (size_t)64 * COUNTER_WORDS)
            array_push(&chain, array_pop(&downwards));
        array_free(&downwards);
        add_counter(search, chain);
    }
    map_free(&by_needs);
    map_free(&completed);
}

// In a netlist: chains of carries, among the states that are nearest to the trigger.
static void list_carry_chains(Search *search) {
    Lookahead lookahead;
    lookahead_begin(&lookahead, search);
    Literal *leaves = lookahead.unroller.leaves;
    for (size_t index = 0; index < search->states.count; index++)
        leaves[search->states.items[index]] = logic_leaf(&lookahead.graph, LOGIC_STATE);
    for (size_t index = 0; index < search->inputs.count; index++)
        if (search->goal->controls->inputs[search->inputs.items[index]].role == INPUT_DATA)
            leaves[search->inputs.items[index]] = logic_leaf(&lookahead.graph, LOGIC_INPUT);
    ARRAY(CarriedBit) bits = {0};
    for (size_t index = 0; index < search->milestones.count && bits.count < MOST_EXAMINED_STATES &&
                           lookahead_work(&lookahead) < search->goal->work / 16;
         index++) {
        uint32_t node = literal_node(search->milestones.items[index]);
        for (int value = 0; node < search->logic->first_read && value < 2; value++) {
            CarriedBit bit = {.literal = literal_when(literal_of(node), value)};
            if (find_needs(search, &lookahead, leaves, &bit))
                array_push(&bits, bit);
        }
    }
    add_chains(search, bits.items, bits.count);
    array_free(&bits);
    lookahead_end(&lookahead, search);
}

void search_list_counters(Search *search) {
    bool *is_taken = NEW(bool, search->logic->first_gate);
    list_operands(search, is_taken);
    free(is_taken);
    if (search->logic->circuit->gates.count)
        list_carry_chains(search);
}

void search_watch_counters(Search *search, const Lanes *values) {
    for (size_t index = 0; index < search->counters.count; index++) {
        Counter *counter = &search->counters.items[index];
        uint64_t low_bits = 0;
        for (size_t bit = 0; bit < MIN_OF(counter->bits.count, WATCHED_BITS); bit++)
            low_bits |= (uint64_t)literal_in_lane(values, counter->bits.items[bit], 0) << bit;
        if (low_bits == counter->low_bits)
            continue;
        counter->low_bits = low_bits;
        memmove(counter->changes + 1, counter->changes, (KEPT_CHANGES - 1) * sizeof *counter->changes);
        counter->changes[0] = (uint32_t)search->trace->cycles.count - 1;
        counter->change_count++;
    }
}
