// Finds the registers in a trigger's cone that may be counters. search_counter.c shows which of them are.
#include "analysis/search.h"

enum { FEWEST_BITS = 4, MOST_COUNTERS = 6, WATCHED_BITS = 16 };

static bool is_listed(const Search *search, Literal lowest) {
    for (size_t index = 0; index < search->counters.count; index++)
        if (search->counters.items[index].bits.items[0] == lowest)
            return true;
    return false;
}

// Keeps the counters that are nearest to the trigger, nearest first. Takes over `bits`.
static void add_counter(Search *search, IndexArray bits) {
    if (bits.count < FEWEST_BITS || is_listed(search, bits.items[0])) {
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

void search_list_counters(Search *search) {
    bool *is_taken = NEW(bool, search->logic->first_gate);
    list_operands(search, is_taken);
    free(is_taken);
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
