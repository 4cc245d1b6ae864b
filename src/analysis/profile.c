#include "analysis/profile.h"

#include "base/parallel.h"

enum {
    DEFAULT_WORK = 2000000,
    FEWEST_CYCLES = 16,
    MOST_CYCLES = 2048,
    OBSERVED_CYCLES = 4,
    FLUSH_CYCLES = 1 << 22, // before the 32-bit halves of a count overflow
};

// What one thread needs, and the sums of the batches that it ran.
typedef struct {
    Simulator *simulator;
    uint64_t *counts, *ones, *toggles;
} Worker;

typedef struct {
    Profile *profile;
    const Logic *logic;
    const Controls *controls;
    const ProfileOptions *options;
    Worker *workers;
} Run;

void stimulus_apply(Lanes *leaves, const Logic *logic, const Controls *controls, StimulusMode mode,
                    uint32_t cycle, Random *random) {
    bool is_resetting = cycle < RESET_CYCLES;
    for (uint32_t node = 1; node < logic->first_free; node++) {
        InputControl input = controls->inputs[node];
        if (input.role == INPUT_DATA ||
            (input.role == INPUT_SCAN_ENABLE && mode == STIMULUS_TEST && !is_resetting))
            lanes_randomise(&leaves[node], random);
        else if (input.role != INPUT_CLOCK)
            lanes_fill(&leaves[node], input.active == (input.role == INPUT_RESET && is_resetting));
    }
    for (uint32_t node = logic->first_state; mode == STIMULUS_FULL_SCAN && node < logic->first_read; node++)
        if (logic_state(logic, node)->kind < STORAGE_HISTORY)
            lanes_randomise(&leaves[node], random);
}

static void mark_sinks(const Literal *literals, size_t count, Lanes *seen) {
    for (size_t index = 0; index < count; index++)
        lanes_fill(&seen[literal_node(literals[index])], true);
}

// Traces sensitive paths back from the sinks, in all lanes at once.
static void observe(const Logic *logic, const Lanes *values, Lanes *seen, float *observability, float share) {
    memset(seen, 0, logic->node_count * sizeof *seen);
    mark_sinks(logic->outputs.items, logic->outputs.count, seen);
    mark_sinks(logic->box_inputs.items, logic->box_inputs.count, seen);
    for (const LogicState *state = logic->states.items; state != logic->states.items + logic->states.count;
         state++)
        mark_sinks((Literal[]){state->next, state->clock, state->reset}, 3, seen);
    for (size_t index = 0; index < logic->reads.count; index++)
        mark_sinks(logic_pins(logic, logic->reads.items[index].address),
                   logic->reads.items[index].address.count, seen);
    for (size_t index = 0; index < logic->writes.count; index++) {
        PinRange pins = logic_write_pins(&logic->writes.items[index]);
        mark_sinks(logic_pins(logic, pins), pins.count, seen);
    }
    for (uint32_t node = logic->node_count; node-- > 1;) {
        const LogicNode *gate = &logic->nodes[node];
        Lanes here = seen[node];
        Lanes in[3];
        for (int pin = 0; pin < 3; pin++)
            lanes_load(&in[pin], values, gate->fanins[pin]);
        if (gate->kind == LOGIC_MUX) {
            seen[literal_node(gate->fanins[0])] |= here & (in[1] ^ in[2]);
            seen[literal_node(gate->fanins[1])] |= here & ~in[0];
            seen[literal_node(gate->fanins[2])] |= here & in[0];
        } else if (gate->kind >= LOGIC_AND) {
            uint64_t always = -(uint64_t)(gate->kind == LOGIC_XOR);
            seen[literal_node(gate->fanins[0])] |= here & (in[1] | always);
            seen[literal_node(gate->fanins[1])] |= here & (in[0] | always);
        }
        observability[node] += share * (float)lanes_count(&here);
    }
}

// The first batch also gives the kept values and the observability.
static void inspect(const Run *run, const Lanes *values, uint32_t cycle, Lanes *seen) {
    Profile *profile = run->profile;
    uint32_t remaining = profile->cycles - cycle;
    if (remaining <= profile->kept_cycles)
        memcpy(profile->kept + (size_t)(profile->kept_cycles - remaining) * profile->node_count, values,
               profile->node_count * sizeof *values);
    uint32_t observed = MIN_OF(OBSERVED_CYCLES, profile->cycles);
    uint32_t gap = profile->cycles / observed;
    if (seen && (remaining - 1) % gap == 0 && (remaining - 1) / gap < observed)
        observe(run->logic, values, seen, profile->observability, 1.0F / (float)(observed * LANE_COUNT));
}

static Worker *ready_worker(const Run *run, unsigned index) {
    Worker *worker = &run->workers[index];
    uint32_t count = run->logic->node_count;
    if (worker->simulator)
        simulator_restart(worker->simulator);
    else
        *worker = (Worker){simulator_new(run->logic, run->controls, NULL), NEW(uint64_t, count),
                           NEW(uint64_t, count), NEW(uint64_t, count)};
    return worker;
}

static const Lanes *run_cycle(const Run *run, Simulator *simulator, uint32_t cycle, Random *random,
                              uint64_t *counts) {
    stimulus_apply(simulator_leaves(simulator), run->logic, run->controls, run->options->mode, cycle, random);
    const Lanes *values = simulator_sample(simulator, counts);
    simulator_tick(simulator);
    return values;
}

static void run_batch(void *context, size_t batch, unsigned worker_index) {
    const Run *run = context;
    Worker *worker = ready_worker(run, worker_index);
    Random random = random_stream(run->options->seed, batch);
    for (uint32_t cycle = run->controls->reset_count ? 0 : RESET_CYCLES - 1; cycle < RESET_CYCLES; cycle++)
        run_cycle(run, worker->simulator, cycle, &random, NULL);
    Lanes *seen =
        !batch && run->profile->observability ? memory_aligned(run->logic->node_count, sizeof(Lanes)) : NULL;
    for (uint32_t cycle = 0; cycle < run->profile->cycles; cycle++) {
        const Lanes *values = run_cycle(run, worker->simulator, RESET_CYCLES, &random, worker->counts);
        if (!batch)
            inspect(run, values, cycle, seen);
        if ((cycle + 1) % FLUSH_CYCLES == 0)
            simulator_take_counts(worker->simulator, worker->counts, worker->ones, worker->toggles);
    }
    simulator_take_counts(worker->simulator, worker->counts, worker->ones, worker->toggles);
    free(seen);
}

// What a cycle costs depends on derived clocks and memories, so two are tried.
static uint32_t affordable_cycles(const Run *run, uint32_t batches) {
    enum { INPUT_WORK = 6, CYCLE_WORK = 100 };
    Simulator *simulator = ready_worker(run, 0)->simulator;
    Random random = random_stream(run->options->seed, 0);
    run_cycle(run, simulator, 0, &random, NULL);
    uint64_t before = simulator_work(simulator);
    run_cycle(run, simulator, RESET_CYCLES, &random, NULL);
    uint32_t random_leaves =
        run->options->mode == STIMULUS_FULL_SCAN ? run->logic->first_read : run->logic->first_free;
    uint64_t cost = simulator_work(simulator) - before + (uint64_t)INPUT_WORK * random_leaves + CYCLE_WORK;
    uint64_t cycles = (run->options->work ? run->options->work : DEFAULT_WORK) / cost / batches;
    return (uint32_t)MIN_OF(MAX_OF(cycles, FEWEST_CYCLES), MOST_CYCLES);
}

void profile_run(Profile *profile, const Logic *logic, const Controls *controls,
                 const ProfileOptions *options) {
    uint32_t batches = options->lanes ? (options->lanes - 1) / LANE_COUNT + 1 : 1;
    unsigned worker_count = parallel_workers(options->jobs);
    Run run = {profile, logic, controls, options, NEW(Worker, worker_count)};
    *profile = (Profile){.lanes = batches * LANE_COUNT, .node_count = logic->node_count};
    profile->cycles = options->cycles ? options->cycles : affordable_cycles(&run, batches);
    profile->samples = (uint64_t)profile->cycles * profile->lanes;
    profile->kept_cycles = MIN_OF(options->kept_cycles, profile->cycles);
    if (profile->kept_cycles)
        profile->kept = memory_aligned((size_t)profile->kept_cycles * logic->node_count, sizeof(Lanes));
    if (options->wants_observability)
        profile->observability = NEW(float, logic->node_count);
    parallel_for(batches, options->jobs, run_batch, &run);
    profile->ones = NEW(uint64_t, logic->node_count);
    profile->toggles = NEW(uint64_t, logic->node_count);
    for (Worker *worker = run.workers; worker < run.workers + worker_count; worker++) {
        if (!worker->simulator)
            continue;
        for (uint32_t node = 0; node < logic->node_count; node++) {
            profile->ones[node] += worker->ones[node];
            profile->toggles[node] += worker->toggles[node];
        }
        simulator_free(worker->simulator);
        free(worker->counts);
        free(worker->ones);
        free(worker->toggles);
    }
    free(run.workers);
}

void profile_free(Profile *profile) {
    free(profile->ones);
    free(profile->toggles);
    free(profile->observability);
    free(profile->kept);
    *profile = (Profile){0};
}
