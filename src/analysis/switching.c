#include "analysis/switching.h"

#include "analysis/profile.h"

enum {
    RANDOM_CYCLES = 8, // of LANE_COUNT vectors each
    FEWEST_TOP_UP_ROUNDS = 8,
    MOST_TOP_UP_ROUNDS = 64,
    TOP_UP_NODES = 16000, // rounds times nodes, between those bounds
    WANTED_SWITCHES = 5,
    SUM_BITS = 64,
};
static const double RARE_BELOW = 0.1;
static const double MILLIWATTS_PER_LOAD = 0.5e-4; // ½ C V² f

// A logic node that carries one net or more.
typedef struct {
    uint32_t node, nets;
    uint64_t load;
} Probe;

typedef struct {
    Literal literal; // true at the rare value
    uint32_t nets, switches;
} RareNet;

typedef struct {
    const Logic *logic;
    const Controls *controls;
    Simulator *simulator;
    Random random;
    uint32_t cycle;
    ARRAY(Probe) probes;
    ARRAY(RareNet) rare;
} Bench;

static void place_probes(Bench *bench, const NetGraph *graph) {
    const Logic *logic = bench->logic;
    array_resize(&bench->probes, logic->node_count);
    for (size_t i = 0; i < graph->nets.count; i++) {
        const GraphNet *net = &graph->nets.items[i];
        Op op = circuit_op(logic->circuit, net->node);
        uint32_t width = net->is_input ? 1 : circuit_width(logic->circuit, net->node);
        for (uint32_t bit = 0; op != OP_MEMORY && op != OP_MEMORY_WRITE && bit < width; bit++) {
            Probe *probe = &bench->probes.items[literal_node(logic_bits(logic, net->node)[net->bit + bit])];
            probe->nets++;
            probe->load += net->load;
        }
    }
    size_t kept = 0;
    for (uint32_t node = 1; node < logic->node_count; node++) {
        Probe probe = bench->probes.items[node];
        if (probe.nets && controls_role(bench->controls, logic, node) == INPUT_DATA)
            bench->probes.items[kept++] = (Probe){node, probe.nets, probe.load};
    }
    bench->probes.count = kept;
}

static void randomise(Bench *bench) {
    stimulus_apply(simulator_leaves(bench->simulator), bench->logic, bench->controls, STIMULUS_FULL_SCAN,
                   RESET_CYCLES + bench->cycle++, &bench->random);
}

// The load that switched in each of the first 64 lanes. Bit i of sums[b] is bit b of lane i's sum, so one
// ripple of words adds a load to all the lanes in which its net switched.
static void switched_loads(const Bench *bench, const Lanes *values, uint64_t *previous, double *loads) {
    uint64_t sums[SUM_BITS] = {0};
    for (size_t i = 0; i < bench->probes.count; i++) {
        uint64_t switched = previous[i] ^ values[bench->probes.items[i].node][0];
        previous[i] ^= switched;
        for (uint64_t load = bench->probes.items[i].load; load; load &= load - 1) {
            uint64_t carry = switched;
            for (int bit = __builtin_ctzll(load); carry && bit < SUM_BITS; bit++) {
                sums[bit] ^= carry;
                carry &= ~sums[bit];
            }
        }
    }
    for (unsigned lane = 0; lane < 64; lane++) {
        uint64_t sum = 0;
        for (unsigned bit = 0; bit < SUM_BITS; bit++)
            sum |= (sums[bit] >> lane & 1) << bit;
        loads[lane] = (double)sum;
    }
}

static void find_rare_nets(Bench *bench, uint64_t *counts) {
    uint64_t *ones = NEW(uint64_t, bench->logic->node_count);
    uint64_t *toggles = NEW(uint64_t, bench->logic->node_count);
    simulator_take_counts(bench->simulator, counts, ones, toggles);
    for (size_t i = 0; i < bench->probes.count; i++) {
        Probe probe = bench->probes.items[i];
        double probability = (double)ones[probe.node] / (RANDOM_CYCLES * LANE_COUNT);
        if (probability < RARE_BELOW || probability > 1 - RARE_BELOW)
            array_push(&bench->rare, {literal_when(literal_of(probe.node), probability < 0.5), probe.nets,
                                      (uint32_t)toggles[probe.node] / 2});
    }
    free(ones);
    free(toggles);
}

// Finds the rare nets and returns the change in power.
static double run_random_vectors(Bench *bench) {
    uint64_t *counts = NEW(uint64_t, bench->logic->node_count);
    uint64_t *previous = NEW(uint64_t, bench->probes.count);
    double loads[2][64] = {{0}};
    double change = 0;
    for (uint32_t cycle = 0; cycle <= RANDOM_CYCLES; cycle++) {
        randomise(bench);
        switched_loads(bench, simulator_sample(bench->simulator, cycle ? counts : NULL), previous,
                       loads[cycle % 2]);
        simulator_tick(bench->simulator);
        for (size_t lane = 0; cycle > 1 && lane < 64; lane++)
            change += MAX_OF(loads[0][lane], loads[1][lane]) - MIN_OF(loads[0][lane], loads[1][lane]);
    }
    find_rare_nets(bench, counts);
    free(counts);
    free(previous);
    return change * MILLIWATTS_PER_LOAD / (64 * (RANDOM_CYCLES - 1));
}

// Replaces about one bit in eight of the vectors in `parents` by the random ones in the simulator.
static void mutate(Bench *bench, const Lanes *parents) {
    Lanes *leaves = simulator_leaves(bench->simulator);
    for (uint32_t node = 1; node < bench->logic->first_read; node++) {
        for (int word = 0; word < LANE_WORDS; word++) {
            uint64_t fresh = random_word(&bench->random);
            fresh &= random_word(&bench->random);
            fresh &= random_word(&bench->random);
            leaves[node][word] = (leaves[node][word] & fresh) | (parents[node][word] & ~fresh);
        }
    }
}

// A vector is kept if it gives a rare value to a net that needs more switches. It is applied after a usual
// one, so every rare value in it is a switch.
static void keep_useful_vectors(Bench *bench, const Lanes *values, Lanes *kept) {
    lanes_fill(kept, false);
    for (size_t i = 0; i < bench->rare.count; i++) {
        uint32_t switches = bench->rare.items[i].switches;
        for (uint32_t word = 0; word < LANE_WORDS && switches < WANTED_SWITCHES; word++) {
            uint64_t hits = literal_word(values, bench->rare.items[i].literal, word);
            for (; hits && switches < WANTED_SWITCHES; hits &= hits - 1, switches++)
                (*kept)[word] |= hits & -hits;
        }
    }
    for (size_t i = 0; i < bench->rare.count; i++) {
        Lanes hits;
        lanes_load(&hits, values, bench->rare.items[i].literal);
        hits &= *kept;
        bench->rare.items[i].switches += lanes_count(&hits);
    }
}

// Kept vectors become the parents of the lanes that found nothing.
static void breed(Bench *bench, const Lanes *values, const Lanes *kept, Lanes *parents) {
    uint32_t lanes[LANE_COUNT];
    size_t count = 0;
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++)
        if (lanes_get(kept, lane))
            lanes[count++] = lane;
    for (int word = 0; word < LANE_WORDS; word++) {
        uint32_t parent = count ? lanes[random_below(&bench->random, count)] : 0;
        for (uint32_t node = 1; node < bench->logic->first_read; node++)
            parents[node][word] = count ? -(uint64_t)lanes_get(&values[node], parent) : values[node][word];
    }
}

static bool lacks_switches(const Bench *bench) {
    for (size_t i = 0; i < bench->rare.count; i++)
        if (bench->rare.items[i].switches < WANTED_SWITCHES)
            return true;
    return false;
}

static void top_up(Bench *bench) {
    Lanes *parents = memory_aligned(bench->logic->first_read, sizeof *parents);
    uint32_t rounds = MIN_OF(TOP_UP_NODES / bench->logic->node_count, MOST_TOP_UP_ROUNDS);
    rounds = MAX_OF(rounds, FEWEST_TOP_UP_ROUNDS);
    for (uint32_t round = 0; round < rounds && lacks_switches(bench); round++) {
        randomise(bench);
        if (round)
            mutate(bench, parents);
        const Lanes *values = simulator_sample(bench->simulator, NULL);
        Lanes kept;
        keep_useful_vectors(bench, values, &kept);
        breed(bench, values, &kept, parents);
        simulator_tick(bench->simulator);
    }
    free(parents);
}

Switching switching_measure(const NetGraph *graph, const Logic *logic, const Controls *controls,
                            uint64_t seed) {
    Bench bench = {.logic = logic,
                   .controls = controls,
                   .simulator = simulator_new(logic, controls, NULL),
                   .random = random_stream(seed, 0)};
    place_probes(&bench, graph);
    Switching switching = {.power_change = run_random_vectors(&bench)};
    top_up(&bench);
    for (size_t i = 0; i < bench.rare.count; i++)
        switching.rare_switches += (double)bench.rare.items[i].switches * bench.rare.items[i].nets;
    simulator_free(bench.simulator);
    array_free(&bench.probes);
    array_free(&bench.rare);
    return switching;
}
