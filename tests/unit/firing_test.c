// Proofs and searches on seeded random designs, against an exhaustive search by separate, plain code.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/firing.h"
#include "analysis/induction.h"
#include "analysis/profile.h"
#include "analysis/unroll.h"
#include "support/random_design.h"

enum {
    STATES = 1 << DESIGN_REGISTERS,
    CHOICES = 1 << (DESIGN_FIRST_REGISTER - DESIGN_RESET),
    TRIGGER_BITS = 3,
    WORK = 20000000
};

// A choice is the reset, the inputs and the X, from its lowest bit.
enum { CHOICE_RESET = 1, CHOICE_UNKNOWN = CHOICES / 2 };

typedef struct {
    RandomDesign design;
    uint32_t nets[TRIGGER_BITS];
    bool values[TRIGGER_BITS];
} Question;

static void evaluate(const RandomDesign *design, uint32_t state, uint32_t choice, bool *values) {
    uint32_t leaves = (state * CHOICES + choice) << DESIGN_RESET;
    for (uint32_t index = 0; index < DESIGN_NETS; index++) {
        const RandomNet *net = &design->nets[index];
        bool a = values[net->operands[0]];
        bool b = values[net->operands[1]];
        bool results[] = {[OP_NOT] = !a,
                          [OP_AND] = a && b,
                          [OP_OR] = a || b,
                          [OP_XOR] = a != b,
                          [OP_MUX] = a ? values[net->operands[2]] : b};
        values[index] = index < DESIGN_FIRST_GATE ? leaves >> index & 1 : results[net->op];
        if (net->reset == RESET_ASYNCHRONOUS && choice & CHOICE_RESET)
            values[index] = net->reset_value;
    }
}

// Returns the next state, and sets `fires` if the trigger holds.
static uint32_t run_cycle(const Question *question, uint32_t state, uint32_t choice, bool *fires) {
    bool values[DESIGN_NETS] = {0};
    evaluate(&question->design, state, choice, values);
    bool holds = true;
    for (int bit = 0; bit < TRIGGER_BITS; bit++)
        holds &= values[question->nets[bit]] == question->values[bit];
    *fires |= holds;
    uint32_t next = 0;
    for (uint32_t bit = 0; bit < DESIGN_REGISTERS; bit++) {
        const RandomNet *net = &question->design.nets[DESIGN_FIRST_REGISTER + bit];
        next |= (uint32_t)(net->reset && choice & CHOICE_RESET ? net->reset_value : values[net->operands[0]])
                << bit;
    }
    return next;
}

// A set of states is a bit for each. `is_free`: unreset state and X may be anything, as may the inputs during
// reset.
static bool can_fire(const Question *question, bool is_free) {
    uint64_t reached = 0;
    for (uint32_t state = 0; state < STATES; state++) {
        bool is_start = true;
        for (uint32_t bit = 0; bit < DESIGN_REGISTERS; bit++) {
            const RandomNet *net = &question->design.nets[DESIGN_FIRST_REGISTER + bit];
            is_start &= (is_free && !net->has_initial) || (state >> bit & 1) == net->initial;
        }
        reached |= (uint64_t)is_start << state;
    }
    bool fires = false;
    for (uint32_t cycle = 0; !fires || cycle <= RESET_CYCLES; cycle++) {
        bool is_resetting = cycle < RESET_CYCLES;
        uint64_t next = is_resetting ? 0 : reached;
        fires = false;
        for (uint32_t pair = 0; pair < STATES * CHOICES; pair++) {
            uint32_t choice = pair % CHOICES;
            bool is_allowed = is_free ? !is_resetting || choice & CHOICE_RESET
                                      : (is_resetting ? choice == CHOICE_RESET : choice < CHOICE_UNKNOWN);
            if (is_allowed && reached >> (pair / CHOICES) & 1)
                next |= 1ULL << run_cycle(question, pair / CHOICES, choice, &fires);
        }
        if (!is_resetting && next == reached)
            break;
        reached = next;
    }
    return fires;
}

// Follows the trace in the plain evaluator.
static bool trace_fires(const Question *question, const Bench *bench, const Trace *trace) {
    uint32_t state = 0;
    for (uint32_t bit = 0; bit < DESIGN_REGISTERS; bit++)
        state |= (uint32_t)question->design.nets[DESIGN_FIRST_REGISTER + bit].initial << bit;
    bool fires = false;
    for (uint32_t cycle = 0; cycle < trace->cycles.count; cycle++) {
        uint32_t choice = 0;
        for (uint32_t net = DESIGN_RESET; net < DESIGN_UNKNOWN; net++)
            choice |= (uint32_t)trace_input(trace, cycle, literal_node(bench_signal(bench, net)))
                      << (net - DESIGN_RESET);
        fires = false;
        state = run_cycle(question, state, choice, &fires);
    }
    return fires;
}

typedef struct {
    uint32_t unreachable, proven, reachable, fired;
} Tally;

static void check_question(const Question *question, Random *random, Tally *tally) {
    Bench bench;
    bench_from_design(&bench, &question->design, random);
    for (uint32_t net = DESIGN_FIRST_INPUT; net < DESIGN_UNKNOWN; net++)
        bench.controls.inputs[literal_node(bench_signal(&bench, net))].role = INPUT_DATA;
    assert_int_equal(bench.controls.inputs[literal_node(bench_signal(&bench, DESIGN_RESET))].role,
                     INPUT_RESET);
    Literal trigger[TRIGGER_BITS];
    for (int bit = 0; bit < TRIGGER_BITS; bit++)
        trigger[bit] = literal_when(bench_signal(&bench, question->nets[bit]), question->values[bit]);
    bool is_proven =
        induction_refutes(&bench.logic, &bench.controls, trigger, TRIGGER_BITS, ASSUME_RESET, WORK);
    bool is_possible = can_fire(question, true);
    assert_false(is_proven && is_possible);
    tally->unreachable += !is_possible;
    tally->proven += is_proven;
    if (can_fire(question, false)) {
        FiringGoal goal = {&bench.logic, &bench.controls, trigger, TRIGGER_BITS, RESET_CYCLES, .work = WORK};
        Trace trace = {0};
        tally->reachable++;
        if (firing_find_near(&trace, &goal) || firing_find_far(&trace, &goal)) {
            assert_true(trace_fires(question, &bench, &trace));
            tally->fired++;
        }
        trace_free(&trace);
    }
    bench_free(&bench);
}

static void no_proof_is_wrong_and_every_trace_fires(void **state) {
    (void)state;
    Tally tally = {0};
    for (uint64_t seed = 0; seed < 600; seed++) {
        Random random = random_stream(seed, 0);
        Question question = {.design = random_design(&random, DESIGN_ONE_CLOCK)};
        for (int bit = 0; bit < TRIGGER_BITS; bit++) {
            question.nets[bit] =
                random_between(&random, DESIGN_FIRST_REGISTER, bit ? DESIGN_FIRST_GATE - 1 : DESIGN_NETS - 1);
            question.values[bit] = random_chance(&random, 0.6);
        }
        check_question(&question, &random, &tally);
    }
    print_message("%u of %u unreachable proven, %u of %u reachable fired\n", tally.proven, tally.unreachable,
                  tally.fired, tally.reachable);
    assert_true(tally.unreachable > 100 && tally.proven > tally.unreachable * 3 / 4);
    assert_true(tally.reachable > 100 && tally.fired > tally.reachable * 19 / 20);
}

// With latches, events, derived clocks and loops, what random simulation sees must not be refuted.
static void no_proof_contradicts_simulation_under_any_clocking(void **state) {
    (void)state;
    uint32_t proven = 0;
    for (uint64_t seed = 0; seed < 150; seed++) {
        Random random = random_stream(seed, 1);
        RandomDesign design = random_design(&random, seed % 2 ? DESIGN_ANY_CLOCK : DESIGN_LOOPS);
        Bench bench;
        bench_from_design(&bench, &design, &random);
        Profile profile;
        profile_run(&profile, &bench.logic, &bench.controls, &(ProfileOptions){.cycles = 24});
        for (uint32_t net = DESIGN_FIRST_REGISTER; net < DESIGN_FIRST_GATE; net++) {
            Literal literal = literal_when(bench_signal(&bench, net), random_chance(&random, 0.5));
            bool is_proven =
                induction_refutes(&bench.logic, &bench.controls, &literal, 1, ASSUME_RESET, WORK);
            assert_false(is_proven && profile_count(&profile, literal));
            proven += is_proven;
        }
        profile_free(&profile);
        bench_free(&bench);
    }
    assert_true(proven > 10);
}

// With constant inputs, symbolic simulation is a second simulator. Returns the cycles that it settled.
static uint32_t compare_unroller(const Bench *bench, Random *random) {
    const Logic *logic = &bench->logic;
    bool *all = memset(NEW(bool, logic->node_count), true, logic->node_count);
    LogicGraph graph;
    logic_graph_init(&graph);
    Unroller unroller;
    unroller_init(&unroller, &graph, logic, &bench->controls, all, NULL, 0);
    Simulator *simulator = simulator_new(logic, &bench->controls, NULL);
    unroller_load(&unroller, simulator_leaves(simulator), 0);
    simulator_sample(simulator, NULL);
    IndexArray inputs = {0};
    for (uint32_t node = 1; node < logic->first_free; node++)
        array_push(&inputs, node);
    uint32_t cycle = 0;
    for (; cycle < 30; cycle++) {
        stimulus_apply(simulator_leaves(simulator), logic, &bench->controls, STIMULUS_FUNCTIONAL, cycle,
                       random);
        Literal chosen[DESIGN_UNKNOWN];
        for (size_t index = 0; index < inputs.count; index++)
            chosen[index] = lanes_get(&simulator_leaves(simulator)[inputs.items[index]], 0);
        unroller_set_inputs(&unroller, &inputs, chosen);
        const Lanes *values = simulator_sample(simulator, NULL);
        if (unroller.is_unsettled)
            break;
        for (uint32_t node = 0; node < logic->node_count; node++)
            assert_int_equal(unroller_value(&unroller, literal_of(node)), lanes_get(&values[node], 0));
        simulator_tick(simulator);
        unroller_tick(&unroller);
    }
    array_free(&inputs);
    simulator_free(simulator);
    unroller_free(&unroller);
    logic_graph_free(&graph);
    free(all);
    return cycle;
}

static void unroller_agrees_with_the_simulator(void **state) {
    (void)state;
    uint32_t cycles = 0;
    for (uint64_t seed = 0; seed < 300; seed++) {
        Random random = random_stream(seed, 2);
        RandomDesign design = random_design(&random, seed % 3);
        Bench bench;
        bench_from_design(&bench, &design, &random);
        cycles += compare_unroller(&bench, &random);
        bench_free(&bench);
    }
    assert_true(cycles > 6000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_proof_is_wrong_and_every_trace_fires),
        cmocka_unit_test(no_proof_contradicts_simulation_under_any_clocking),
        cmocka_unit_test(unroller_agrees_with_the_simulator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
