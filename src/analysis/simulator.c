// Settling goes in steps, like the delta cycles of an event-driven simulator: evaluate the logic, then let
// all states whose clock rose, whose latch is open or whose reset is active change together, and repeat.
#include "analysis/lane_memory.h"
#include "analysis/schedule.h"

enum {
    STEP_LIMIT = 512,       // more than any ripple counter needs
    OSCILLATING_STEPS = 15, // once that was not enough; odd, so that a ring is seen to switch
    MEMORY_PORT_WORK = 3000,
    DOMAIN_WORK = 8,
};

typedef enum { FROM_LIVE, FROM_SAMPLE } DataSource;

struct Simulator {
    const Logic *logic;
    Schedule schedule;
    Lanes *values;
    LaneMemory *memories;
    IndexArray active; // the domains that act in this step
    bool is_replay, has_started;
    uint32_t step_limit;
    uint64_t work;
};

Simulator *simulator_new(const Logic *logic, const Controls *controls, const SimulatorOptions *options) {
    Simulator *simulator = NEW(Simulator, 1);
    simulator->logic = logic;
    simulator->is_replay = options && options->is_replay;
    schedule_compile(&simulator->schedule, logic, controls, options ? options : &(SimulatorOptions){0});
    simulator->values = memory_aligned(simulator->schedule.slot_count, sizeof(Lanes));
    for (int word = LANE_WORDS / 2; word < LANE_WORDS; word++)
        simulator->values[simulator->schedule.upper_half][word] = UINT64_MAX;
    simulator->memories = NEW(LaneMemory, logic->memories.count + 1);
    for (size_t index = 0; index < logic->memories.count; index++)
        simulator->memories[index].shape = logic->memories.items[index];
    simulator_restart(simulator);
    return simulator;
}

void simulator_free(Simulator *simulator) {
    for (size_t index = 0; index < simulator->logic->memories.count; index++)
        lane_memory_clear(&simulator->memories[index]);
    free(simulator->memories);
    free(simulator->values);
    array_free(&simulator->active);
    schedule_free(&simulator->schedule);
    free(simulator);
}

void simulator_restart(Simulator *simulator) {
    const Logic *logic = simulator->logic;
    for (uint32_t node = 1; node < logic->first_gate; node++)
        lanes_fill(&simulator_leaves(simulator)[node],
                   logic->nodes[node].kind == LOGIC_STATE && logic_state(logic, node)->initial);
    for (size_t index = 0; index < logic->memories.count; index++)
        lane_memory_clear(&simulator->memories[index]);
    simulator->has_started = false;
    simulator->step_limit = STEP_LIMIT;
}

Lanes *simulator_leaves(Simulator *simulator) {
    return simulator->values + simulator->logic->node_count;
}

bool simulator_has_oscillated(const Simulator *simulator) {
    return simulator->step_limit < STEP_LIMIT;
}

uint64_t simulator_work(const Simulator *simulator) {
    return simulator->work;
}

static void run(Simulator *simulator, const Program *program, Passage passage) {
    simulator->work += program_run(program, passage, simulator->values, NULL);
}

static LaneBus bus(const Simulator *simulator, PinRange range, DataSource source) {
    const Literal *pins =
        source == FROM_SAMPLE ? simulator->logic->pins.items : simulator->schedule.live_pins;
    return (LaneBus){pins + range.first, range.count};
}

static void keep_memory_lanes(Simulator *simulator, Lanes *lanes) {
    if (simulator->is_replay)
        *lanes &= (Lanes){1, 0, 0, 0, 1};
    simulator->work += MEMORY_PORT_WORK;
}

static void read_memories(Simulator *simulator) {
    const Schedule *schedule = &simulator->schedule;
    bool changed = schedule->reads.count > 0;
    for (uint32_t step = 0; changed && step < OSCILLATING_STEPS; step++) {
        run(simulator, &schedule->addresses, program_whole(&schedule->addresses));
        changed = false;
        for (size_t index = 0; index < schedule->reads.count; index++) {
            const LogicRead *read = &simulator->logic->reads.items[schedule->reads.items[index]];
            Lanes lanes = ~(Lanes){0};
            keep_memory_lanes(simulator, &lanes);
            changed |= lane_memory_read(&simulator->memories[read->memory], simulator->values, &lanes,
                                        bus(simulator, read->address, FROM_LIVE),
                                        bus(simulator, read->data, FROM_LIVE));
        }
        changed &= schedule->reads_feed_addresses;
    }
}

static bool write_memories(Simulator *simulator, DataSource edge_source) {
    const Schedule *schedule = &simulator->schedule;
    bool changed = false;
    for (size_t index = 0; index < schedule->writes.count; index++) {
        const LogicWrite *write = &simulator->logic->writes.items[schedule->writes.items[index]];
        Lanes lanes = simulator->values[schedule->domains.items[schedule->write_domains.items[index]].fires];
        if (!lanes_any(&lanes))
            continue;
        keep_memory_lanes(simulator, &lanes);
        DataSource source = write->is_clocked ? edge_source : FROM_LIVE;
        changed |=
            lane_memory_write(&simulator->memories[write->memory], simulator->values, &lanes,
                              bus(simulator, write->address, source), bus(simulator, write->data, source),
                              bus(simulator, write->mask, source));
    }
    return changed;
}

// Lists the domains that act now, and returns whether a clock edge is among the causes.
static bool find_active(Simulator *simulator) {
    Lanes *values = simulator->values;
    bool has_edge = false;
    simulator->active.count = 0;
    for (uint32_t index = 0; index < simulator->schedule.domains.count; index++) {
        const Domain *domain = &simulator->schedule.domains.items[index];
        Lanes clock;
        Lanes reset;
        lanes_load(&clock, values, domain->clock);
        lanes_load(&reset, values, domain->reset);
        Lanes fires = clock & ~reset;
        if (domain->has_edge) {
            // A clock that starts high has not risen.
            fires &= simulator->has_started ? ~values[domain->before] : ~clock;
            values[domain->before] = clock;
            has_edge |= lanes_any(&fires);
        }
        values[domain->fires] = fires;
        fires |= reset;
        if (lanes_any(&fires))
            array_push(&simulator->active, index);
    }
    simulator->work += DOMAIN_WORK * simulator->schedule.domains.count;
    simulator->has_started = true;
    return has_edge;
}

static bool commit(Simulator *simulator, const Domain *domain) {
    const Schedule *schedule = &simulator->schedule;
    Lanes changed = {0};
    for (uint32_t index = domain->first; index < domain->first + domain->count; index++) {
        Lanes *stored = &simulator->values[schedule->states.items[index]];
        const Lanes *staged = &simulator->values[schedule->first_staged + index];
        changed |= *stored ^ *staged;
        *stored = *staged;
    }
    simulator->work += domain->count;
    return lanes_any(&changed);
}

static bool step(Simulator *simulator, DataSource source) {
    const Schedule *schedule = &simulator->schedule;
    if (schedule->reads_feed_control)
        read_memories(simulator);
    run(simulator, &schedule->control, program_whole(&schedule->control));
    if (find_active(simulator) && source == FROM_LIVE) {
        if (!schedule->reads_feed_control)
            read_memories(simulator);
        run(simulator, &schedule->data, program_whole(&schedule->data));
    }
    bool changed = write_memories(simulator, source);
    for (size_t index = 0; index < simulator->active.count; index++) {
        const Domain *domain = &schedule->domains.items[simulator->active.items[index]];
        if (domain->has_edge && source == FROM_SAMPLE)
            continue;
        run(simulator, &schedule->load, domain->load);
        run(simulator, &schedule->clear, domain->clear);
    }
    for (size_t index = 0; index < simulator->active.count; index++) {
        const Domain *domain = &schedule->domains.items[simulator->active.items[index]];
        if (domain->has_edge && source == FROM_SAMPLE) {
            run(simulator, &schedule->store, domain->store);
            changed = true;
        } else {
            changed |= commit(simulator, domain);
        }
    }
    return changed;
}

static void settle(Simulator *simulator, DataSource first_source) {
    for (uint32_t steps = 0; steps < simulator->step_limit; steps++)
        if (!step(simulator, steps ? FROM_LIVE : first_source))
            return;
    simulator->step_limit = OSCILLATING_STEPS;
}

const Lanes *simulator_sample(Simulator *simulator, uint64_t *counts) {
    settle(simulator, FROM_LIVE);
    read_memories(simulator);
    const Program *sample = &simulator->schedule.sample;
    simulator->work += program_run(sample, program_whole(sample), simulator->values, counts);
    return simulator->values;
}

void simulator_take_counts(const Simulator *simulator, uint64_t *counts, uint64_t *ones, uint64_t *toggles) {
    const Program *sample = &simulator->schedule.sample;
    for (size_t index = 0; index < sample->instructions.count; index++) {
        uint32_t node = sample->instructions.items[index].target / LANE_WORDS;
        ones[node] += (uint32_t)counts[index];
        toggles[node] += counts[index] >> 32;
        counts[index] = 0;
    }
}

static void set_clocks(Simulator *simulator, bool level) {
    for (size_t index = 0; index < simulator->schedule.clocks.count; index++)
        lanes_fill(&simulator->values[simulator->schedule.clocks.items[index]], level);
}

void simulator_tick(Simulator *simulator) {
    if (!simulator->schedule.clocks.count)
        return;
    set_clocks(simulator, true);
    settle(simulator, simulator->schedule.clock_feeds_data ? FROM_LIVE : FROM_SAMPLE);
    set_clocks(simulator, false);
    settle(simulator, FROM_LIVE);
}

static void copy_slot(Simulator *simulator, const Simulator *model, uint32_t slot) {
    lanes_fill(&simulator->values[slot], lanes_get(&model->values[slot], 0));
}

void simulator_copy(Simulator *simulator, const Simulator *model) {
    const Schedule *schedule = &simulator->schedule;
    for (uint32_t node = 1; node < simulator->logic->first_free; node++)
        copy_slot(simulator, model, simulator->logic->node_count + node);
    for (size_t index = 0; index < schedule->states.count; index++)
        copy_slot(simulator, model, schedule->states.items[index]);
    for (size_t index = 0; index < schedule->domains.count; index++)
        copy_slot(simulator, model, schedule->domains.items[index].before);
    for (size_t index = 0; index < simulator->logic->memories.count; index++)
        lane_memory_copy(&simulator->memories[index], &model->memories[index]);
    simulator->has_started = model->has_started;
    simulator->step_limit = model->step_limit;
    simulator->work += simulator->logic->first_free + schedule->states.count;
}

void lane_append_hex(Text *text, const Lanes *values, const Literal *bits, uint32_t width, uint32_t lane) {
    unsigned digit = 0;
    for (uint32_t bit = width; bit-- > 0;) {
        digit = 2 * digit + literal_in_lane(values, bits[bit], lane);
        if (bit % 4 == 0) {
            array_push(text, "0123456789abcdef"[digit]);
            digit = 0;
        }
    }
}
