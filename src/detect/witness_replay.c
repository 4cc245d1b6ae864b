// The last word on every witness: the search's models are not trusted, the simulator is.
#include "detect/witness_evidence.h"

enum {
    WAVE_CYCLES = 16,
    CYCLES_AFTER_FIRING = 5,
    MOST_WAVES = 5, // of each role
    MOST_DUMPED_STATES = 32,
    HELD_LANE = LANE_COUNT / 2,
};

typedef struct {
    Wave wave;
    uint32_t port;
    bool matters; // an input that the trigger watches, an output that changed, or any other signal
} Track;

typedef struct {
    Evidence *evidence;
    const Logic *logic;
    ARRAY(VcdSignal) signals;
    ARRAY(Track) tracks; // one for each signal
    Text digits;
} Replay;

const char *evidence_signal_name(const Evidence *evidence, uint32_t signal) {
    const Circuit *circuit = evidence->goal.logic->circuit;
    Text path = {0};
    circuit_append_path(&path, circuit, evidence->probes.names, circuit->signals.items[signal].scope,
                        circuit->signals.items[signal].name, '.');
    const char *name = arena_string(evidence->arena, path.items, path.count);
    array_free(&path);
    return name;
}

static Track *add_track(Replay *replay, WaveRole role, const char *name, const Literal *bits,
                        uint32_t width) {
    static const char *const SCOPES[] = {"inputs", "suspect", "suspect", "outputs",
                                         "outputs_with_trigger_held_off"};
    Arena *arena = replay->evidence->arena;
    name = arena_string(arena, name, strlen(name));
    array_push(&replay->signals, (VcdSignal){SCOPES[role], name, bits, width,
                                             .lane = role == WAVE_OUTPUT_HELD_OFF ? HELD_LANE : 0});
    array_push(&replay->tracks, (Track){{name, role, width, ARENA_NEW(arena, const char *, WAVE_CYCLES)},
                                        .matters = role == WAVE_STATE || role == WAVE_TRIGGER});
    return &array_last(&replay->tracks);
}

static void add_ports(Replay *replay, WaveRole role, const bool *watched) {
    const Logic *logic = replay->logic;
    for (uint32_t index = 0; index < logic->circuit->ports.count; index++) {
        const Port *port = &logic->circuit->ports.items[index];
        if ((port->direction == PORT_INPUT) != (role == WAVE_INPUT))
            continue;
        const Literal *bits = logic_bits(logic, port->node);
        uint32_t width = circuit_width(logic->circuit, port->node);
        Track *track =
            add_track(replay, role, names_text(replay->evidence->probes.names, port->name), bits, width);
        bool is_clock =
            role == WAVE_INPUT && width == 1 &&
            controls_role(replay->evidence->goal.controls, logic, literal_node(bits[0])) == INPUT_CLOCK;
        array_last(&replay->signals).is_clock = is_clock;
        track->port = index;
        for (uint32_t bit = 0; role == WAVE_INPUT && !is_clock && bit < width; bit++)
            track->matters |= watched[literal_node(bits[bit])];
    }
}

static void add_suspect_signals(Replay *replay) {
    const Evidence *evidence = replay->evidence;
    const Logic *logic = replay->logic;
    size_t end = replay->tracks.count + MOST_DUMPED_STATES;
    for (size_t index = 0; index < evidence->finding->trigger_node_count && replay->tracks.count < end;
         index++) {
        NodeId node = evidence->finding->trigger_nodes[index];
        uint32_t signal = evidence->probes.signals[node];
        if (signal != NO_SIGNAL && circuit_op(logic->circuit, node) != OP_MEMORY &&
            logic->nodes[literal_node(*logic_bits(logic, node))].kind == LOGIC_STATE)
            add_track(replay, WAVE_STATE, evidence_signal_name(evidence, signal), logic_bits(logic, node),
                      circuit_width(logic->circuit, node));
    }
    for (size_t index = 0; index < evidence->goal.trigger_count; index++) {
        const char *name = evidence->goal.trigger_count > 1
                               ? arena_format(evidence->arena, "trigger_%zu", index)
                               : "trigger";
        add_track(replay, WAVE_TRIGGER, name, &evidence->goal.trigger[index], 1);
    }
}

static void add_tracks(Replay *replay) {
    const FiringGoal *goal = &replay->evidence->goal;
    bool *watched = NEW(bool, replay->logic->node_count);
    IndexArray cone = {0};
    logic_cone(replay->logic, goal->trigger, goal->trigger_count, CONE_SEQUENTIAL, watched, &cone);
    add_ports(replay, WAVE_INPUT, watched);
    add_suspect_signals(replay);
    add_ports(replay, WAVE_OUTPUT, watched);
    add_ports(replay, WAVE_OUTPUT_HELD_OFF, watched);
    array_free(&cone);
    free(watched);
}

static const char *hex_of(Replay *replay, const Lanes *values, const Literal *bits, uint32_t width,
                          uint32_t lane) {
    replay->digits.count = 0;
    lane_append_hex(&replay->digits, values, bits, width, lane);
    return arena_string(replay->evidence->arena, replay->digits.items, replay->digits.count);
}

// A netlist's counter is named after its cells.
static void note_preloaded_cells(Replay *replay, const Lanes *values) {
    Evidence *evidence = replay->evidence;
    const Trace *trace = &evidence->trace;
    IndexArray states = {0};
    Text name = {0};
    for (size_t index = 0; index < trace->preload.count; index++) {
        Literal literal = trace->preload.items[index];
        const Gate *cell = probe_cell(&evidence->probes, literal_node(literal));
        if (!cell)
            break;
        array_push(&states, literal & ~1U);
        array_push(&evidence->testbench.deposits, (Deposit){NO_SIGNAL, trace->preload_cycle,
                                                            literal_is_inverted(literal) ? "0" : "1", cell});
        if (index == 0 || index + 1 == trace->preload.count) {
            text_add(&name, index ? " to " : "");
            circuit_append_path(&name, replay->logic->circuit, evidence->probes.names, cell->scope,
                                cell->name, '/');
        }
    }
    if (states.count == trace->preload.count) {
        evidence->witness->preloaded = arena_string(evidence->arena, name.items, name.count);
        evidence->witness->preload_value = hex_of(replay, values, states.items, (uint32_t)states.count, 0);
    }
    array_free(&states);
    array_free(&name);
}

// The testbench sets whole variables, so the bits beside the counter keep the values that they have now.
static void note_preload(Replay *replay, const Lanes *values) {
    Evidence *evidence = replay->evidence;
    const Trace *trace = &evidence->trace;
    const Logic *logic = replay->logic;
    bool *is_preloaded = NEW(bool, logic->node_count);
    for (size_t index = 0; index < trace->preload.count; index++)
        is_preloaded[literal_node(trace->preload.items[index])] = true;
    IndexArray variables = probe_variables(&evidence->probes, is_preloaded);
    for (size_t index = 0; index < variables.count; index++) {
        NodeId node = logic->circuit->signals.items[variables.items[index]].node;
        const char *value =
            hex_of(replay, values, logic_bits(logic, node), circuit_width(logic->circuit, node), 0);
        array_push(&evidence->testbench.deposits,
                   (Deposit){variables.items[index], trace->preload_cycle, value, NULL});
        if (!index) {
            evidence->witness->preloaded = evidence_signal_name(evidence, variables.items[index]);
            evidence->witness->preload_value = value;
        }
    }
    if (!variables.count)
        note_preloaded_cells(replay, values);
    array_free(&variables);
    free(is_preloaded);
}

static void compare_outputs(Replay *replay, const Lanes *values, uint32_t cycle) {
    Evidence *evidence = replay->evidence;
    for (size_t index = 0; index < replay->tracks.count; index++) {
        Track *track = &replay->tracks.items[index];
        const VcdSignal *signal = &replay->signals.items[index];
        if (track->wave.role < WAVE_OUTPUT || track->matters)
            continue;
        for (uint32_t bit = 0; bit < signal->width; bit++)
            track->matters |= literal_in_lane(values, signal->bits[bit], 0) !=
                              literal_in_lane(values, signal->bits[bit], HELD_LANE);
        if (track->matters && track->wave.role == WAVE_OUTPUT)
            array_push(&evidence->testbench.outputs,
                       (ShownOutput){track->port, cycle,
                                     hex_of(replay, values, signal->bits, signal->width, HELD_LANE)});
    }
}

static void keep_results(Replay *replay) {
    Evidence *evidence = replay->evidence;
    Witness *witness = evidence->witness;
    witness->waves = ARENA_NEW(evidence->arena, Wave, replay->tracks.count);
    witness->changed_outputs = ARENA_NEW(evidence->arena, const char *, evidence->testbench.outputs.count);
    size_t shown[WAVE_OUTPUT_HELD_OFF + 1] = {0};
    for (size_t index = 0; index < replay->tracks.count; index++) {
        const Track *track = &replay->tracks.items[index];
        if (track->matters && shown[track->wave.role]++ < MOST_WAVES)
            witness->waves[witness->wave_count++] = track->wave;
        if (track->matters && track->wave.role == WAVE_OUTPUT)
            witness->changed_outputs[witness->changed_output_count++] = track->wave.name;
    }
    if (evidence->testbench.outputs.count)
        witness->changed_cycle = evidence->testbench.outputs.items[0].cycle;
}

bool evidence_replay(Evidence *evidence) {
    const Trace *trace = &evidence->trace;
    Witness *witness = evidence->witness;
    Replay replay = {.evidence = evidence, .logic = evidence->goal.logic};
    add_tracks(&replay);
    vcd_begin(&evidence->vcd, replay.signals.items, replay.signals.count);
    uint32_t wave_end =
        (uint32_t)MIN_OF(trace->cycles.count, (size_t)witness->cycles + 1 + CYCLES_AFTER_FIRING);
    witness->wave_cycles = MIN_OF(wave_end, WAVE_CYCLES);
    witness->first_wave_cycle = wave_end - witness->wave_cycles;
    Simulator *pair = firing_new_pair(&evidence->goal, true);
    bool fires = false;
    for (uint32_t cycle = 0; cycle < trace->cycles.count; cycle++) {
        trace_apply(trace, cycle, replay.logic, simulator_leaves(pair));
        const Lanes *values = simulator_sample(pair, NULL);
        vcd_add_cycle(&evidence->vcd, cycle, values);
        if (trace->preload.count && cycle == trace->preload_cycle)
            note_preload(&replay, values);
        if (cycle == witness->cycles) {
            Lanes fired;
            firing_lanes(&fired, &evidence->goal, values);
            fires = lanes_get(&fired, 0);
        }
        if (fires)
            compare_outputs(&replay, values, cycle);
        for (size_t index = 0;
             cycle >= witness->first_wave_cycle && cycle < wave_end && index < replay.tracks.count; index++) {
            const VcdSignal *signal = &replay.signals.items[index];
            replay.tracks.items[index].wave.values[cycle - witness->first_wave_cycle] =
                hex_of(&replay, values, signal->bits, signal->width, signal->lane);
        }
        simulator_tick(pair);
    }
    evidence->testbench.oscillates = simulator_has_oscillated(pair);
    keep_results(&replay);
    simulator_free(pair);
    array_free(&replay.signals);
    array_free(&replay.tracks);
    array_free(&replay.digits);
    return fires;
}
