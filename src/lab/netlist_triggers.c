// Chooses the nets that a Trojan watches, and builds the logic that turns their match into its trigger.
//
// Rare nets are taken at their rare values. Other nets take the values that they had together in one
// simulated sample, since random values of many nets nearly always contradict each other. SAT then proves the
// match.
#include "lab/netlist_host.h"

enum { ATTEMPTS = 24, CONFLICTS = 300, WIDEST_SHARED_NET = 12 };

typedef struct {
    Injector *injector;
    const TrojanPlan *plan;
    Random *random;
    const IndexArray *earlier;
    IndexArray wires, literals;
    const Lanes *sample; // with `lane`: one simulated state of the host
    uint32_t lane;
} Match;

static double chance(const Match *match, Wire wire) {
    return profile_probability(&match->injector->profile, host_literal(match->injector, wire));
}

// False if the match has this signal already.
static bool watch(Match *match, Wire wire) {
    Literal literal = host_literal(match->injector, wire);
    for (size_t i = 0; i < match->literals.count; i++)
        if (literal_node(match->literals.items[i]) == literal_node(literal))
            return false;
    array_push(&match->wires, wire);
    array_push(&match->literals, literal);
    return true;
}

static Wire as_sampled(const Match *match, Net net) {
    return literal_when(wire_of(net),
                        literal_in_lane(match->sample, match->injector->literals.items[net], match->lane));
}

static bool is_possible(const Match *match) {
    return sat_solve(match->injector->sat, match->literals.items, match->literals.count, CONFLICTS) ==
           SAT_POSSIBLE;
}

static uint32_t tap_count(const Match *match, uint32_t least, uint32_t most) {
    return match->plan->taps ? match->plan->taps : random_between(match->random, least, most);
}

// `warily` asks the solver about each net in turn, for hosts whose rare values mostly exclude each other.
static void watch_rare(Match *match, bool warily) {
    static const double THRESHOLDS[] = {0.01, 0.03, 0.06, 0.1, 0.1, 0.2};
    const IndexArray *signals = &match->injector->signals;
    double below = match->plan->rare_below ? match->plan->rare_below
                                           : THRESHOLDS[random_below(match->random, COUNT_OF(THRESHOLDS))];
    uint32_t taps = tap_count(match, 3, random_chance(match->random, 0.5) ? 8 : 16);
    for (uint32_t draws = 0, questions = 0;
         draws < 400 * taps && questions < 3 * taps && match->wires.count < taps; draws++) {
        Wire wire = wire_of(random_item(match->random, signals));
        wire ^= chance(match, wire) > 0.5;
        if (chance(match, wire) >= below || !watch(match, wire) || !warily)
            continue;
        questions++;
        if (!is_possible(match))
            match->literals.count = --match->wires.count;
    }
}

static void watch_ordinary(Match *match) {
    const Injector *injector = match->injector;
    uint32_t taps = tap_count(match, 10, 32);
    bool only_stored = injector->stored.count >= 2 * (size_t)taps && random_chance(match->random, 0.4);
    for (uint32_t draws = 0; draws < 50 * taps && match->wires.count < taps; draws++) {
        Wire wire = as_sampled(
            match, random_item(match->random, only_stored ? &injector->stored : &injector->signals));
        if (chance(match, wire) < 0.8)
            watch(match, wire);
    }
}

// A random walk, which does not pass through nets that many gates share.
static void watch_nearby(Match *match) {
    const Injector *injector = match->injector;
    uint32_t taps = tap_count(match, 12, 32), places = random_between(match->random, 2, 4);
    for (uint32_t place = 1; place <= places; place++) {
        Net net = random_item(match->random, &injector->signals);
        for (uint32_t steps = 0; steps < 40 * taps && match->wires.count < taps * place / places; steps++) {
            Neighbours near = graph_neighbours(&injector->graph, net, random_below(match->random, 2));
            Net next = near.count ? near.items[random_below(match->random, near.count)] : net;
            if (graph_neighbours(&injector->graph, next, FANOUT).count > WIDEST_SHARED_NET || next <= NET_ONE)
                continue;
            net = next;
            Wire wire = as_sampled(match, net);
            if (steps % 3 == 0 && chance(match, wire) < 0.9)
                watch(match, wire);
        }
    }
}

// The steps of a sequence are words on one bus.
static void watch_bus(Match *match) {
    const Injector *injector = match->injector;
    for (size_t i = 0; match->earlier && i < match->earlier->count; i++)
        watch(match, as_sampled(match, literal_node(match->earlier->items[i])));
    uint32_t taps = match->earlier ? 0
                                   : tap_count(match, match->plan->timing == TIMING_SEQUENCE ? 12 : 20,
                                               match->plan->timing == TIMING_SEQUENCE ? 32 : 64);
    for (uint32_t draws = 0; draws < 8 && injector->buses.count && match->wires.count < taps; draws++) {
        Bus bus = injector->buses.items[random_below(match->random, injector->buses.count)];
        for (uint32_t bit = 0; bit < bus.count && match->wires.count < taps; bit++)
            watch(match, as_sampled(match, injector->bus_nets.items[bus.first + bit]));
    }
}

static double simulated_chance(const Match *match) {
    const Profile *profile = &match->injector->profile;
    uint32_t hits = 0;
    for (uint32_t cycle = 0; cycle < profile->kept_cycles; cycle++)
        for (uint32_t word = 0; word < LANE_WORDS; word++) {
            uint64_t all = UINT64_MAX;
            for (size_t i = 0; i < match->literals.count; i++)
                all &= literal_word(profile_values(profile, cycle), match->literals.items[i], word);
            hits += (uint32_t)__builtin_popcountll(all);
        }
    return hits / ((double)profile->kept_cycles * LANE_COUNT);
}

// The later attempts settle for less, so that a tiny host gets a Trojan too.
static bool is_good(const Match *match, uint32_t attempt) {
    size_t least_taps = match->plan->taps ? match->plan->taps : attempt < ATTEMPTS / 2 ? 3 : 2;
    double most_chance = attempt < ATTEMPTS / 2 ? 0.001 : attempt < ATTEMPTS * 3 / 4 ? 0.02 : 0.5;
    return match->wires.count >= least_taps && simulated_chance(match) <= most_chance && is_possible(match);
}

bool trigger_choose_match(Injector *injector, const TrojanPlan *plan, const IndexArray *earlier,
                          Random *random, IndexArray *wires) {
    Match match = {.earlier = earlier, .injector = injector, .plan = plan, .random = random};
    bool found = false;
    for (uint32_t attempt = 0; attempt < ATTEMPTS && !found && injector->signals.count; attempt++) {
        match.wires.count = match.literals.count = 0;
        match.sample =
            profile_values(&injector->profile, random_below(random, injector->profile.kept_cycles));
        match.lane = random_below(random, LANE_COUNT);
        if (plan->watch == WATCH_RARE)
            watch_rare(&match, attempt >= 2);
        else if (plan->watch == WATCH_ORDINARY)
            watch_ordinary(&match);
        else if (plan->watch == WATCH_NEARBY)
            watch_nearby(&match);
        else
            watch_bus(&match);
        found = is_good(&match, attempt);
    }
    if (found)
        array_append(wires, match.wires.items, match.wires.count);
    array_free(&match.wires);
    array_free(&match.literals);
    return found;
}

static Wire registered(Splice *splice, Wire value) {
    Wire state = splice_state(splice);
    splice_store(splice, state, value, splice->clock);
    return state;
}

// True from the first event on. The event is either the flip-flop's clock, or is fed back through an OR.
static Wire remembered(Splice *splice, Wire event, Wire allowed) {
    Wire state = splice_state(splice);
    if (!splice->clock || (splice->resets_at_once && random_chance(splice->random, 0.3)))
        splice_store(splice, state, allowed, event);
    else
        splice_store(splice, state, splice_or(splice, state, splice_and(splice, event, allowed)),
                     splice->clock);
    return state;
}

// Adds 1 to `bits` on each event.
static void count_events(Splice *splice, const Wire *bits, uint32_t width, Wire event) {
    bool event_is_clock = !splice->clock || (splice->resets_at_once && random_chance(splice->random, 0.15));
    bool has_enable = !event_is_clock && random_chance(splice->random, 0.5);
    Wire carry = event_is_clock || has_enable ? LITERAL_TRUE : event;
    for (uint32_t bit = 0; bit < width; bit++) {
        Wire next = splice_xor(splice, bits[bit], carry);
        if (has_enable)
            next = splice_mux(splice, event, bits[bit], next);
        splice_store(splice, bits[bit], next, event_is_clock ? event : splice->clock);
        if (bit + 1 < width)
            carry = splice_and(splice, carry, bits[bit]);
    }
}

static Wire equals(Splice *splice, const Wire *bits, uint32_t width, uint32_t value) {
    Wire wanted[32];
    for (uint32_t bit = 0; bit < width; bit++)
        wanted[bit] = literal_when(bits[bit], value >> bit & 1);
    return splice_all(splice, wanted, width);
}

static Wire build_counter(Splice *splice, Wire event) {
    Wire bits[16];
    uint32_t width =
        random_between(splice->random, 2, random_chance(splice->random, 0.7) ? 5 : COUNT_OF(bits));
    for (uint32_t bit = 0; bit < width; bit++)
        bits[bit] = splice_state(splice);
    count_events(splice, bits, width, event);
    uint32_t top = 1U << (width - 1);
    if (random_chance(splice->random, 0.2))
        return bits[width - 1];
    return equals(splice, bits, width,
                  top | (random_chance(splice->random, 0.5) ? top - 1 : random_below(splice->random, top)));
}

// Either a flag for each step, or a binary state that advances on the event that it waits for.
static Wire build_sequence(Splice *splice, Wire *events, uint32_t count) {
    if (!splice->clock || random_chance(splice->random, 0.4)) {
        Wire reached = LITERAL_TRUE;
        for (uint32_t step = 0; step < count; step++)
            reached = remembered(splice, events[step], reached);
        return reached;
    }
    Wire bits[4];
    uint32_t width = 32 - (uint32_t)__builtin_clz(count);
    for (uint32_t bit = 0; bit < width; bit++)
        bits[bit] = splice_state(splice);
    for (uint32_t step = 0; step < count; step++)
        events[step] = literal_not(splice_and(splice, events[step], equals(splice, bits, width, step)));
    count_events(splice, bits, width, literal_not(splice_all(splice, events, count)));
    return equals(splice, bits, width, count);
}

Wire trigger_build(Splice *splice, Timing timing, IndexArray *matches, size_t count) {
    if (timing == TIMING_DELAYED) // wires that held together in one cycle can hold in two
        for (size_t i = random_between(splice->random, 1, (uint32_t)MIN_OF(matches->count / 2, 8)); i-- > 0;)
            matches->items[i] = registered(splice, matches->items[i]);
    IndexArray events = {0};
    for (size_t i = 0; i < count; i++)
        array_push(&events, splice_all(splice, matches[i].items, matches[i].count));
    Wire trigger = count ? events.items[0] : LITERAL_TRUE;
    if (timing == TIMING_STICKY)
        trigger = remembered(splice, trigger, LITERAL_TRUE);
    if (timing == TIMING_COUNTER)
        trigger = build_counter(splice, trigger);
    if (timing == TIMING_SEQUENCE && count)
        trigger = build_sequence(splice, events.items, (uint32_t)count);
    if (timing >= TIMING_COUNTER && splice->clock && random_chance(splice->random, 0.5))
        trigger = registered(splice, trigger);
    array_free(&events);
    return trigger;
}
