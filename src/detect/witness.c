// Shallow searches come first, then the proof, then the deep search: each is likelier to end early than the
// next.
#include "analysis/induction.h"
#include "analysis/profile.h"
#include "base/file.h"
#include "cells/library.h"
#include "detect/witness_evidence.h"

// In the unit of simulator_work().
enum {
    CHEAP_PROOF_WORK = 2000000,
    NEAR_WORK = 60000000,
    PROOF_WORK = 20000000,
    LONG_PROOF_WORK = 800000000,
    FAR_WORK = 1200000000,
    EFFECT_WORK = 100000000,
};
enum { FIRST_FAR_SHARE = 10 }; // the deep search and the long proof first try with a tenth of their budgets
enum { FLUSHING_RESET_CYCLES = 48 }; // a reset long enough for known inputs to fill a pipeline

typedef enum { OUTCOME_SPENT, OUTCOME_BEYOND_SIMULATION, OUTCOME_REFUTED, OUTCOME_FIRED } Outcome;

static const Witness WITHOUT_TRACE[] = {
    [OUTCOME_SPENT] =
        {WITNESS_UNKNOWN,
         .summary = "the budget ran out before inputs or a proof were found; --witness-effort raises it"},
    [OUTCOME_BEYOND_SIMULATION] = {WITNESS_UNKNOWN,
                                   .summary = "inputs alone cannot fire the trigger, but the power-up state, "
                                              "X, an undriven net, a black box or a clock pulse may"},
    [OUTCOME_REFUTED] = {WITNESS_UNREACHABLE,
                         .summary =
                             "induction proves that no inputs can fire the trigger once the design is reset"},
};

const char *witness_status_name(WitnessStatus status) {
    static const char *const NAMES[] = {"unknown", "fired", "fired-from-state", "unreachable", "always-on"};
    return NAMES[status];
}

static bool is_refuted(const FiringGoal *goal, Assumption assumption, uint64_t work) {
    return induction_refutes(goal->logic, goal->controls, goal->trigger, goal->trigger_count, assumption,
                             work);
}

static Outcome search(Trace *trace, FiringGoal *goal, uint64_t effort) {
    goal->work = effort * NEAR_WORK;
    if (firing_find_near(trace, goal))
        return OUTCOME_FIRED;
    if (is_refuted(goal, ASSUME_RESET, effort * PROOF_WORK))
        return OUTCOME_REFUTED;
    if (is_refuted(goal, ASSUME_SIMULATION, effort * PROOF_WORK / 2))
        return OUTCOME_BEYOND_SIMULATION;
    for (uint64_t share = FIRST_FAR_SHARE; share; share /= FIRST_FAR_SHARE) {
        goal->work = effort * FAR_WORK / share;
        if (firing_find_far(trace, goal))
            return OUTCOME_FIRED;
        if (is_refuted(goal, ASSUME_RESET, effort * LONG_PROOF_WORK / share))
            return OUTCOME_REFUTED;
    }
    return OUTCOME_SPENT;
}

// The variables that the trigger depends on and that another simulator would start at X.
static IndexArray list_unset_variables(const Evidence *evidence) {
    const Logic *logic = evidence->goal.logic;
    bool *marks = NEW(bool, logic->node_count);
    IndexArray cone = {0};
    logic_cone(logic, evidence->goal.trigger, evidence->goal.trigger_count, CONE_SEQUENTIAL, marks, &cone);
    for (size_t index = 0; index < cone.count; index++) {
        uint32_t node = cone.items[index];
        marks[node] = logic->nodes[node].kind == LOGIC_STATE && !logic_state(logic, node)->has_initial &&
                      !logic_state(logic, node)->reset;
    }
    IndexArray variables = probe_variables(&evidence->probes, marks);
    array_free(&cone);
    free(marks);
    return variables;
}

// Prefers a trace that needs nothing of the power-up state. Failing that, the testbench has to provide zeros.
static void settle_power_up(Evidence *evidence, uint64_t effort) {
    IndexArray variables = list_unset_variables(evidence);
    if (variables.count && !firing_is_robust(&evidence->trace, &evidence->goal, LOGIC_STATE)) {
        FiringGoal goal = evidence->goal;
        goal.reset_cycles = FLUSHING_RESET_CYCLES;
        goal.flushes = true;
        Trace flushed = {0};
        if (search(&flushed, &goal, effort) == OUTCOME_FIRED &&
            firing_is_robust(&flushed, &goal, LOGIC_STATE)) {
            trace_free(&evidence->trace);
            evidence->trace = flushed;
            evidence->goal = goal;
        } else {
            trace_free(&flushed);
            evidence->witness->needs_zero_power_up = true;
            for (size_t index = 0; index < variables.count; index++)
                array_push(&evidence->testbench.deposits, (Deposit){variables.items[index], 0, "0", NULL});
        }
    }
    array_free(&variables);
}

static void summarise(Evidence *evidence) {
    enum { NAMED_OUTPUTS = 3 };
    Witness *witness = evidence->witness;
    Text text = {0};
    text_format(&text, "the trigger fires in cycle %u", witness->cycles);
    if (witness->status == WITNESS_FIRED_FROM_STATE)
        text_format(&text,
                    witness->real_cycles < 1e15
                        ? " with `%s` preloaded to 'h%s; from reset it needs %.0f cycles"
                        : " with `%s` preloaded to 'h%s; from reset it needs %.3g cycles",
                    witness->preloaded, witness->preload_value, witness->real_cycles);
    if (witness->needs_zero_power_up)
        text_add(&text, " if registers without a reset start at 0");
    if (witness->needs_zero_unknowns)
        text_format(&text, " %s X, undriven nets and black boxes give 0",
                    witness->needs_zero_power_up ? "and" : "if");
    for (size_t index = 0; index < MIN_OF(witness->changed_output_count, NAMED_OUTPUTS); index++)
        text_format(&text, "%s`%s`", index ? ", " : "; ", witness->changed_outputs[index]);
    if (witness->changed_output_count > NAMED_OUTPUTS)
        text_format(&text, " and %zu more", witness->changed_output_count - NAMED_OUTPUTS);
    if (witness->changed_output_count)
        text_format(&text, " change%s from cycle %u", witness->changed_output_count == 1 ? "s" : "",
                    witness->changed_cycle);
    else
        text_add(&text, "; no output changed");
    witness->summary = arena_string(evidence->arena, text.items, text.count);
    array_free(&text);
}

// The path, or NULL after recording an error.
static const char *save(const Evidence *evidence, Workspace *workspace, const char *folder,
                        const char *ending, const Text *text) {
    const char *name = arena_format(evidence->arena, "%08x%s", finding_id(evidence->finding), ending);
    const char *path = path_join(evidence->arena, folder, name);
    int error = file_make_folder(folder);
    if (!error)
        error = file_write(path, text->items, text->count);
    if (error)
        workspace_error(workspace, "write", NO_LOCATION, "cannot write '%s': %s", path,
                        file_error_text(error));
    return error ? NULL : path;
}

static const char *testbench_heading(const Evidence *evidence) {
    const Witness *witness = evidence->witness;
    uint32_t id = finding_id(evidence->finding);
    const char *cells = witness->cell_models ? arena_format(evidence->arena, " %08x_cells.v", id) : "";
    return arena_format(
        evidence->arena,
        "// Inputs that fire the trigger of htscan's finding %08x, in cycle %u.\n%s%s"
        "// With the design's own sources and macros:\n"
        "//   iverilog -DSYNTHESIS -s htscan_witness -o witness SOURCES%s %08x_tb.v && vvp witness\n",
        id, witness->cycles,
        witness->preloaded
            ? "// FIRED FROM STATE: a counter is preloaded with a value that it is proven to reach.\n"
            : "",
        witness->needs_zero_power_up
            ? "// Registers without a reset are set to 0 in cycle 0, since X would hide the trigger.\n"
            : "",
        cells, id);
}

static bool save_files(Evidence *evidence, Design *design, const WitnessOptions *options) {
    Witness *witness = evidence->witness;
    Workspace *workspace = &design->workspace;
    witness->vcd = save(evidence, workspace, options->folder, ".vcd", &evidence->vcd.text);
    Text text = {0};
    if (design->cells)
        cell_library_write_models(design->cells, &text);
    if (text.count && witness->vcd)
        witness->cell_models = save(evidence, workspace, options->folder, "_cells.v", &text);
    Testbench *bench = &evidence->testbench;
    bench->heading = testbench_heading(evidence);
    bench->reset_cycles = evidence->goal.reset_cycles;
    bench->parameters = options->parameters;
    for (size_t index = 0; index < evidence->finding->trigger_count; index++) {
        Condition condition = evidence->finding->trigger[index];
        array_push(&bench->trigger, (WatchedBit){{condition.node, condition.bit}, condition.value});
    }
    text.count = 0;
    if (!testbench_write(&text, bench))
        witness->summary = arena_format(
            evidence->arena, "%s; there is no testbench, as the trigger reads a value that has no name",
            witness->summary);
    else if (witness->vcd)
        witness->testbench = save(evidence, workspace, options->folder, "_tb.v", &text);
    array_free(&text);
    return !diagnostics_failed(&workspace->diagnostics);
}

static void seek_firing(Evidence *evidence, uint64_t effort) {
    Witness *witness = evidence->witness;
    Outcome outcome = search(&evidence->trace, &evidence->goal, effort);
    if (outcome == OUTCOME_FIRED) {
        settle_power_up(evidence, effort);
        witness->needs_zero_unknowns = !firing_is_robust(&evidence->trace, &evidence->goal, LOGIC_FREE);
        witness->cycles = (uint32_t)evidence->trace.cycles.count - 1;
        evidence->goal.work = effort * EFFECT_WORK;
        firing_show_effect(&evidence->trace, &evidence->goal);
        if (evidence_replay(evidence) && (witness->preloaded || !evidence->trace.preload.count)) {
            witness->status = witness->preloaded ? WITNESS_FIRED_FROM_STATE : WITNESS_FIRED;
            witness->real_cycles = witness->cycles + evidence->trace.skipped_cycles;
            summarise(evidence);
            return;
        }
    }
    *witness = WITHOUT_TRACE[outcome == OUTCOME_FIRED ? OUTCOME_SPENT : outcome];
}

static bool gather_evidence(Evidence *evidence, Design *design, const WitnessOptions *options) {
    probes_init(&evidence->probes, evidence->goal.logic, &design->workspace.names);
    evidence->testbench = (Testbench){
        .probes = &evidence->probes, .controls = evidence->goal.controls, .trace = &evidence->trace};
    if (evidence->goal.trigger_count) {
        seek_firing(evidence, options->effort ? options->effort : 1);
    } else {
        evidence->witness->status = WITNESS_ALWAYS_ON;
        evidence_trace_leak(evidence);
    }
    WitnessStatus status = evidence->witness->status;
    bool is_saved = (status != WITNESS_FIRED && status != WITNESS_FIRED_FROM_STATE) ||
                    save_files(evidence, design, options);
    array_free(&evidence->testbench.trigger);
    array_free(&evidence->testbench.deposits);
    array_free(&evidence->testbench.outputs);
    vcd_free(&evidence->vcd);
    trace_free(&evidence->trace);
    probes_free(&evidence->probes);
    return is_saved;
}

// Synthesis removes logic that can never act, so a netlist that holds a clear but dormant Trojan has still
// been tampered with. Without being asked for witnesses, a scan lets such a finding stand.
static bool is_worth_a_cheap_proof(const Finding *finding, const Design *design) {
    static const double CLEAR_SCORE = 0.8;
    return finding->trigger_count && (design->level != LEVEL_NETLIST || finding->score < CLEAR_SCORE);
}

bool witness_find(Finding *finding, Arena *arena, const Logic *logic, const Controls *controls,
                  Design *design, const WitnessOptions *options) {
    Literal *trigger = ARENA_NEW(arena, Literal, finding->trigger_count);
    for (size_t index = 0; index < finding->trigger_count; index++) {
        Condition condition = finding->trigger[index];
        trigger[index] = literal_when(logic_bits(logic, condition.node)[condition.bit], condition.value);
    }
    Evidence evidence = {.finding = finding,
                         .witness = ARENA_NEW(arena, Witness, 1),
                         .arena = arena,
                         .goal = {logic, controls, trigger, finding->trigger_count,
                                  controls->reset_count ? RESET_CYCLES : 0, .seed = options->seed}};
    bool is_saved = true;
    if (options->folder)
        is_saved = gather_evidence(&evidence, design, options);
    else if (is_worth_a_cheap_proof(finding, design) &&
             is_refuted(&evidence.goal, ASSUME_RESET, CHEAP_PROOF_WORK))
        *evidence.witness = WITHOUT_TRACE[OUTCOME_REFUTED];
    else
        return true;
    finding->witness = evidence.witness;
    finding->is_dormant = evidence.witness->status == WITNESS_UNREACHABLE;
    return is_saved;
}
