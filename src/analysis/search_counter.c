// Runs a counter up to where it matters.
//
// A piece of the trace that made the counter move is tried as a loop. If each turn adds the same step, the
// solver finds the fewest turns after which the trigger fires. Few enough are simulated. For more, the
// counter is preloaded, but only after a proof that every turn on the way adds that step.
#include <math.h>

#include "analysis/search.h"
#include "circuit/logic_words.h"

enum {
    WARMING_CYCLES = 32, // for the loop to fill a pipeline in front of the counter
    CHECKED_TURNS = 3,
    LONGEST_DELAY = 4, // from an input to the change that it causes
    MOST_ATTEMPTS = 8,
    FREE_CYCLES = 8,
    PROOF_ROUNDS = 24,
    MOST_LOOP_NODES = 50000, // beyond them the counter is steering the loop, not just counting its turns
    NEVER_PRELOADED_CYCLES = 2048,
    MOST_SIMULATED_CYCLES = 1 << 17, // where a preload is possible
};

typedef struct {
    uint64_t words[COUNTER_WORDS];
} Number;

typedef struct {
    Search *search;
    const Counter *counter;
    uint32_t width;
    IndexArray rows; // one turn
    Number step;
    uint64_t work; // for each question
} Loop;

static Number counter_value(const Loop *loop, Simulator *simulator) {
    Number value = {0};
    for (uint32_t bit = 0; bit < loop->width; bit++)
        bits_set(value.words, bit,
                 literal_in_lane(simulator_leaves(simulator), loop->counter->bits.items[bit], 0));
    return value;
}

static uint32_t warming_turns(const Loop *loop) {
    return WARMING_CYCLES / (uint32_t)loop->rows.count + 1;
}

// Whether each turn of the loop adds the same, which then is `step`.
static bool try_loop(Loop *loop, uint32_t first, uint32_t period) {
    Search *search = loop->search;
    Simulator *scout = search->scout;
    if (first < search->goal->reset_cycles || (size_t)first + period > search->trace->cycles.count ||
        !search_budget(search))
        return false;
    loop->rows.count = 0;
    array_append(&loop->rows, search->trace->cycles.items + first, period);
    simulator_copy(scout, search->anchor);
    for (uint32_t turn = 0; turn < warming_turns(loop) + CHECKED_TURNS; turn++) {
        Number before = counter_value(loop, scout);
        for (uint32_t cycle = 0; cycle < period; cycle++) {
            trace_apply_row(search->trace, loop->rows.items[cycle], search->logic, simulator_leaves(scout));
            simulator_sample(scout, NULL);
            simulator_tick(scout);
            search->work += CYCLE_WORK + search->logic->first_free;
        }
        Number step = {0};
        bits_subtract(step.words, counter_value(loop, scout).words, before.words, loop->width);
        if (turn == warming_turns(loop))
            loop->step = step;
        if (turn >= warming_turns(loop) && (!bits_count_ones(step.words, loop->width) ||
                                            bits_compare(step.words, loop->step.words, loop->width)))
            return false;
    }
    return true;
}

// Short loops from just before the last changes come first, then the stretches between them.
static bool find_loop(Loop *loop) {
    const Counter *counter = loop->counter;
    for (uint32_t delay = 0; delay <= LONGEST_DELAY && delay < counter->changes[0]; delay++)
        for (uint32_t period = 1; period <= 2; period++)
            if (try_loop(loop, counter->changes[0] - delay - 1, period))
                return true;
    for (uint32_t change = 1; change < MIN_OF(counter->change_count, KEPT_CHANGES); change++) {
        uint32_t first = counter->changes[change];
        if (try_loop(loop, first, counter->changes[change - 1] - first) ||
            (change > 1 && try_loop(loop, first, counter->changes[0] - first)))
            return true;
    }
    return false;
}

static void run_turns(const Loop *loop, uint32_t turns) {
    Trace *trace = loop->search->trace;
    uint32_t first = (uint32_t)trace->cycles.count;
    uint32_t period = (uint32_t)loop->rows.count;
    for (uint64_t cycle = 0; cycle < (uint64_t)turns * period && !loop->search->has_fired; cycle++)
        search_advance(loop->search, loop->rows.items[cycle % period]);
    array_push(&trace->loops, (TraceLoop){first, period, ((uint32_t)trace->cycles.count - first) / period});
}

static void spell_number(Literal *literals, Number number, uint32_t width) {
    for (uint32_t bit = 0; bit < width; bit++)
        literals[bit] = bits_get(number.words, bit);
}

// Makes the counter what it would be after any number of turns, and `turns` that number.
static void free_counter(const Loop *loop, Lookahead *lookahead, Literal *turns, Literal *value) {
    Literal constant[64 * COUNTER_WORDS];
    for (uint32_t bit = 0; bit < loop->width; bit++)
        turns[bit] = logic_leaf(&lookahead->graph, LOGIC_INPUT);
    // A step down is a small number to subtract, not a large one to multiply by.
    bool is_down = bits_get(loop->step.words, loop->width - 1);
    Number size = loop->step;
    if (is_down)
        bits_subtract(size.words, (Number){0}.words, loop->step.words, loop->width);
    spell_number(constant, size, loop->width);
    Literal distance[64 * COUNTER_WORDS];
    words_multiply(&lookahead->graph, distance, turns, constant, loop->width);
    spell_number(constant, counter_value(loop, loop->search->anchor), loop->width);
    words_add(&lookahead->graph, value, constant, distance, loop->width, is_down);
    for (uint32_t bit = 0; bit < loop->width; bit++) {
        Literal state = loop->counter->bits.items[bit];
        lookahead->unroller.leaves[literal_node(state)] = value[bit] ^ literal_is_inverted(state);
    }
}

// After the goal was found possible: settles the bits of `turns` from the top, each to 0 if it can be.
static Number fewest_turns(const Loop *loop, Lookahead *lookahead, Literal goal, const Literal *turns) {
    Number fewest = {0};
    bool has_answer = true;
    for (uint32_t bit = loop->width; bit-- > 0;) {
        for (uint32_t lower = 0; has_answer && lower <= bit; lower++)
            bits_set(fewest.words, lower, sat_value(lookahead->sat, turns[lower]));
        has_answer = false;
        if (bits_get(fewest.words, bit)) {
            Literal smaller = logic_and(&lookahead->graph, goal, literal_not(turns[bit]));
            has_answer = lookahead_ask(lookahead, smaller, loop->work / loop->width) == SAT_POSSIBLE;
            bits_set(fewest.words, bit, !has_answer);
        }
        goal = logic_and(&lookahead->graph, goal, literal_when(turns[bit], bits_get(fewest.words, bit)));
    }
    return fewest;
}

// The trigger may need the loop to go on a little, or other inputs, or only be armed by the counter.
static bool find_turns(const Loop *loop, Number *fewest) {
    Search *search = loop->search;
    Lookahead lookahead;
    lookahead_begin(&lookahead, search);
    Literal turns[64 * COUNTER_WORDS];
    Literal value[64 * COUNTER_WORDS];
    free_counter(loop, &lookahead, turns, value);
    Literal goal = LITERAL_FALSE;
    Literal milestone = LITERAL_FALSE;
    size_t looped = 2 * loop->rows.count + 2;
    bool is_found = false;
    for (size_t cycle = 0;
         !is_found && cycle < looped + FREE_CYCLES && lookahead_work(&lookahead) < loop->work; cycle++) {
        Literal fires = cycle < looped
                            ? lookahead_follow(&lookahead, search, loop->rows.items[cycle % loop->rows.count])
                            : lookahead_choose(&lookahead, search, CONTROLS_OFF);
        goal = logic_or(&lookahead.graph, goal, fires);
        if (cycle < looped && lookahead.graph.nodes.count > MOST_LOOP_NODES)
            break;
        if (cycle + 1 == looped && loop->counter->attempts > 1)
            milestone = lookahead_milestone(&lookahead, search, loop->counter);
        is_found = cycle + 1 >= looped && lookahead_ask(&lookahead, goal, loop->work) == SAT_POSSIBLE;
        unroller_tick(&lookahead.unroller);
    }
    if (!is_found) {
        goal = milestone;
        is_found = lookahead_ask(&lookahead, goal, loop->work) == SAT_POSSIBLE;
    }
    if (is_found)
        *fewest = fewest_turns(loop, &lookahead, goal, turns);
    lookahead_end(&lookahead, search);
    return is_found;
}

typedef enum { TURN_PROVEN, TURN_LOOSENED, TURN_FAILED } TurnProof;

// Frees the states that came out of the turn changed, with the rest of their words.
static bool loosen(const Search *search, const Lookahead *lookahead, const Literal *changes, bool *is_loose) {
    const WordBit *sources = search->logic->sources;
    Map words = {0};
    for (size_t index = 0; index < search->states.count; index++)
        if (sat_value(lookahead->sat, changes[index]))
            map_put(&words, sources[search->states.items[index]].node, 1);
    for (size_t index = 0; index < search->states.count; index++)
        is_loose[index] |= map_get(&words, sources[search->states.items[index]].node) != MAP_ABSENT;
    bool is_loosened = words.count > 0;
    map_free(&words);
    return is_loosened;
}

// The induction step: for every count of turns below `limit`, one more adds the step and restores all other
// states, but for the loose ones, which may be anything before and after.
static TurnProof prove_turn(const Loop *loop, Number limit, bool *is_loose) {
    Search *search = loop->search;
    Lookahead lookahead;
    lookahead_begin(&lookahead, search);
    LogicGraph *graph = &lookahead.graph;
    Literal *leaves = lookahead.unroller.leaves;
    lookahead.unroller.frees_memories = true;
    for (size_t index = 0; index < search->states.count; index++)
        if (is_loose[index])
            leaves[search->states.items[index]] = logic_leaf(graph, LOGIC_FREE);
    Literal turns[64 * COUNTER_WORDS];
    Literal value[64 * COUNTER_WORDS];
    Literal constant[64 * COUNTER_WORDS];
    free_counter(loop, &lookahead, turns, value);
    Literal *expected = memory_copy(leaves, search->logic->first_gate, sizeof *leaves);
    spell_number(constant, loop->step, loop->width);
    words_add(graph, value, value, constant, loop->width, false);
    size_t cycle = 0;
    for (; cycle < loop->rows.count && lookahead_work(&lookahead) < loop->work; cycle++) {
        lookahead_follow(&lookahead, search, loop->rows.items[cycle]);
        unroller_tick(&lookahead.unroller);
    }
    Literal fails = lookahead.unroller.is_unsettled;
    for (uint32_t bit = 0; bit < loop->width; bit++) {
        Literal state = loop->counter->bits.items[bit];
        fails = logic_or(graph, fails, logic_xor(graph, literal_mapped(leaves, state), value[bit]));
        expected[literal_node(state)] = leaves[literal_node(state)];
    }
    Literal *changes = NEW(Literal, search->states.count);
    for (size_t index = 0; index < search->states.count; index++) {
        uint32_t node = search->states.items[index];
        changes[index] = is_loose[index] ? LITERAL_FALSE : logic_xor(graph, leaves[node], expected[node]);
        fails = logic_or(graph, fails, changes[index]);
    }
    spell_number(constant, limit, loop->width);
    lookahead.unroller.is_unsettled = LITERAL_FALSE;
    SatAnswer answer =
        cycle < loop->rows.count
            ? SAT_UNKNOWN
            : lookahead_ask(&lookahead,
                            logic_and(graph, fails, words_less(graph, turns, constant, loop->width)),
                            loop->work);
    TurnProof proof = answer == SAT_IMPOSSIBLE ? TURN_PROVEN : TURN_FAILED;
    if (answer == SAT_POSSIBLE && loosen(search, &lookahead, changes, is_loose))
        proof = TURN_LOOSENED;
    free(changes);
    free(expected);
    lookahead_end(&lookahead, search);
    return proof;
}

static bool prove_turns(const Loop *loop, Number turns) {
    bool *is_loose = NEW(bool, loop->search->states.count);
    TurnProof proof = TURN_LOOSENED;
    for (int round = 0; proof == TURN_LOOSENED && round < PROOF_ROUNDS && search_budget(loop->search);
         round++)
        proof = prove_turn(loop, turns, is_loose);
    free(is_loose);
    return proof == TURN_PROVEN;
}

static void preload(const Loop *loop, Number turns, double cycles) {
    Trace *trace = loop->search->trace;
    Number distance = {0};
    Number value = {0};
    bits_multiply(distance.words, turns.words, loop->step.words, loop->width);
    bits_add(value.words, counter_value(loop, loop->search->anchor).words, distance.words, loop->width);
    for (uint32_t bit = 0; bit < loop->width; bit++)
        array_push(&trace->preload, literal_when(loop->counter->bits.items[bit], bits_get(value.words, bit)));
    trace->preload_cycle = (uint32_t)trace->cycles.count;
    trace->skipped_cycles = cycles;
}

static void run_loop(const Loop *loop) {
    Search *search = loop->search;
    Number turns;
    run_turns(loop, warming_turns(loop));
    if (search->has_fired || !find_turns(loop, &turns))
        return;
    double cycles = 0;
    for (int word = 0; word < COUNTER_WORDS; word++)
        cycles += ldexp((double)turns.words[word], 64 * word) * (double)loop->rows.count;
    double room = (double)search->longest - (double)search->trace->cycles.count;
    bool is_far = cycles > NEVER_PRELOADED_CYCLES && cycles > MIN_OF(room / 4, MOST_SIMULATED_CYCLES);
    if (is_far && !search->trace->preload.count && prove_turns(loop, turns)) {
        preload(loop, turns, cycles);
        turns.words[0] = 0;
    } else if (cycles > room) {
        return;
    }
    // As many more as find_turns() followed.
    run_turns(loop, (uint32_t)turns.words[0] + 2 + (loop->rows.count == 1 ? 2 : 1));
}

bool search_run_counter(Search *search, Counter *counter) {
    if (counter->change_count == counter->attempted_changes || counter->attempts == MOST_ATTEMPTS)
        return false;
    Loop loop = {search, counter, (uint32_t)counter->bits.count, .work = search_budget(search) / 4};
    bool has_loop = find_loop(&loop);
    counter->attempts++;
    if (has_loop)
        run_loop(&loop);
    counter->attempted_changes = counter->change_count;
    array_free(&loop.rows);
    return has_loop;
}
