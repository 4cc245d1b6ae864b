// Bit-level logic: operators against constant folding, memories against an array, and canonical numbering.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/profile.h"
#include "circuit/build.h"
#include "support/random_design.h"

enum { WIDE = 70 };

static void lane_bits(uint64_t *bits, const Lanes *values, const Literal *literals, uint32_t width,
                      uint32_t lane) {
    memset(bits, 0, bits_words(width) * sizeof *bits);
    for (uint32_t bit = 0; bit < width; bit++)
        bits_set(bits, bit, literal_in_lane(values, literals[bit], lane));
}

static uint64_t port_number(const Bench *bench, const Lanes *values, uint32_t port, uint32_t lane) {
    uint64_t number = 0;
    lane_bits(&number, values, bench_port(bench, port),
              circuit_width(&bench->circuit, bench->circuit.ports.items[port].node), lane);
    return number;
}

static void check_operator(Op op, uint32_t width) {
    Bench bench = {0};
    circuit_init(&bench.circuit, NO_NAME);
    NodeId a = circuit_add_input(&bench.circuit, NO_NAME, width, (Span){0});
    NodeId b = circuit_add_input(&bench.circuit, NO_NAME, width, (Span){0});
    circuit_add_output(&bench.circuit, NO_NAME, circuit_binary(&bench.circuit, op, a, b), (Span){0});
    bench_derive(&bench);
    Simulator *simulator = simulator_new(&bench.logic, &bench.controls, NULL);
    Random random = random_stream(op, width);
    stimulus_apply(simulator_leaves(simulator), &bench.logic, &bench.controls, STIMULUS_FUNCTIONAL, 0,
                   &random);
    // Small second operands, so that shifts and quotients are not all 0.
    for (uint32_t bit = 6; bit < width; bit++)
        simulator_leaves(simulator)[literal_node(bench_port(&bench, 1)[bit])][0] = 0;
    const Lanes *values = simulator_sample(simulator, NULL);
    Circuit folded;
    circuit_init(&folded, NO_NAME);
    for (uint32_t lane = 0; lane < 128; lane++) {
        uint64_t bits[3][2];
        lane_bits(bits[0], values, bench_port(&bench, 0), width, lane);
        lane_bits(bits[1], values, bench_port(&bench, 1), width, lane);
        NodeId left = circuit_constant(&folded, bits[0], width);
        NodeId result = circuit_binary(&folded, op, left, circuit_constant(&folded, bits[1], width));
        lane_bits(bits[2], values, bench_port(&bench, 2), circuit_width(&folded, result), lane);
        assert_int_equal(circuit_constant(&folded, bits[2], circuit_width(&folded, result)), result);
    }
    circuit_free(&folded);
    simulator_free(simulator);
    bench_free(&bench);
}

static void operators_match_constant_folding(void **state) {
    (void)state;
    static const uint32_t WIDTHS[] = {1, 2, 3, 5, 8, 17, WIDE};
    for (Op op = OP_AND; op <= OP_LESS; op++)
        for (size_t index = 0; index < COUNT_OF(WIDTHS); index++)
            check_operator(op, WIDTHS[index]);
}

enum {
    PORT_CLOCK,
    PORT_WRITTEN,
    PORT_DATA,
    PORT_MASK,
    PORT_READ,
    PORT_RESULT,
    WORD_BITS = 12,
    ADDRESS_BITS = 4
};

static void build_memory(Bench *bench, uint32_t depth, const uint64_t *contents, bool is_rom) {
    static const uint32_t WIDTHS[] = {1, ADDRESS_BITS, WORD_BITS, WORD_BITS, ADDRESS_BITS};
    Circuit *circuit = &bench->circuit;
    circuit_init(circuit, NO_NAME);
    NodeId ports[PORT_RESULT];
    for (int port = 0; port < PORT_RESULT; port++)
        ports[port] = circuit_add_input(circuit, NO_NAME, WIDTHS[port], (Span){0});
    NodeId memory = circuit_memory(circuit, WORD_BITS, (Memory){depth, contents});
    NodeId operands[] = {ports[PORT_DATA], ports[PORT_CLOCK], ports[PORT_WRITTEN], ports[PORT_MASK]};
    NodeId write = circuit_fresh(circuit, OP_MEMORY_WRITE, WORD_BITS, 0, operands, WRITE_OPERANDS);
    circuit_set_writes(circuit, memory, &write, !is_rom);
    circuit_add_output(circuit, NO_NAME, circuit_read(circuit, memory, ports[PORT_READ]), (Span){0});
    bench_derive(bench);
}

static void check_memory(uint32_t depth, bool is_rom, size_t kept) {
    enum { LANE = 333, CYCLES = 200 };
    Random random = random_stream(depth, 0);
    uint64_t *contents = NEW(uint64_t, depth);
    for (uint32_t word = 0; word < depth; word++)
        contents[word] = random_word(&random);
    uint64_t expected[1 << ADDRESS_BITS] = {0};
    for (uint32_t word = 0; word < MIN_OF(depth, COUNT_OF(expected)); word++)
        bits_copy(&expected[word], 0, contents, (uint64_t)word * WORD_BITS, WORD_BITS);
    Bench bench = {0};
    build_memory(&bench, depth, contents, is_rom);
    assert_int_equal(bench.logic.memories.count, kept);
    Simulator *simulator = simulator_new(&bench.logic, &bench.controls, NULL);
    for (uint32_t cycle = 0; cycle < CYCLES; cycle++) {
        stimulus_apply(simulator_leaves(simulator), &bench.logic, &bench.controls, STIMULUS_FUNCTIONAL, cycle,
                       &random);
        const Lanes *values = simulator_sample(simulator, NULL);
        assert_int_equal(port_number(&bench, values, PORT_RESULT, LANE),
                         expected[port_number(&bench, values, PORT_READ, LANE)]);
        uint64_t address = port_number(&bench, values, PORT_WRITTEN, LANE);
        if (!is_rom && address < depth)
            expected[address] ^= (expected[address] ^ port_number(&bench, values, PORT_DATA, LANE)) &
                                 port_number(&bench, values, PORT_MASK, LANE);
        simulator_tick(simulator);
    }
    simulator_free(simulator);
    bench_free(&bench);
    free(contents);
}

static void memories_behave_alike_expanded_or_kept(void **state) {
    (void)state;
    check_memory(11, false, 0);
    check_memory(1000, false, 1);
    check_memory(11, true, 0);
    check_memory(1000, true, 0);
    check_memory(10000, true, 1);
}

static void false_loop_vanishes(void **state) {
    (void)state;
    Bench bench = {0};
    Circuit *circuit = &bench.circuit;
    circuit_init(circuit, NO_NAME);
    NodeId propagate = circuit_add_input(circuit, NO_NAME, 3, (Span){0});
    NodeId carry = circuit_wire(circuit, 4);
    NodeId parts[] = {circuit_add_input(circuit, NO_NAME, 1, (Span){0}),
                      circuit_binary(circuit, OP_AND, circuit_slice(circuit, carry, 0, 3), propagate)};
    circuit_drive(circuit, carry, circuit_concat(circuit, parts, 2));
    circuit_add_output(circuit, NO_NAME, carry, (Span){0});
    bench_derive(&bench);
    assert_int_equal(bench.logic.loop_count, 0);
    assert_int_equal(bench.logic.node_count - bench.logic.first_gate, 3);
    bench_free(&bench);
}

static bool is_same_logic(const Logic *a, const Logic *b) {
    bool is_same = a->node_count == b->node_count && a->outputs.count == b->outputs.count &&
                   !memcmp(a->nodes, b->nodes, a->node_count * sizeof *a->nodes) &&
                   !memcmp(a->outputs.items, b->outputs.items, a->outputs.count * sizeof(Literal));
    for (size_t index = 0; is_same && index < a->states.count; index++)
        is_same =
            !memcmp(&a->states.items[index], &b->states.items[index], offsetof(LogicState, initial) + 1);
    return is_same;
}

// Loops that cancel themselves out, or hold only inverters, are the exception that docs/simulation.md states.
static void numbering_ignores_the_order_of_gates_and_ports(void **state) {
    (void)state;
    uint32_t looped = 0;
    uint32_t exceptions = 0;
    for (uint64_t seed = 0; seed < 1500; seed++) {
        Random random = random_stream(seed, 0);
        RandomDesign design = random_design(&random, seed % 3);
        Bench first;
        Bench second;
        bench_from_design(&first, &design, &random);
        bench_from_design(&second, &design, &random);
        bool is_same = is_same_logic(&first.logic, &second.logic);
        assert_true(is_same || first.logic.loop_count);
        looped += first.logic.loop_count > 0;
        exceptions += !is_same;
        bench_free(&first);
        bench_free(&second);
    }
    assert_true(looped > 200 && exceptions < looped / 100);
}

static void commutative_operators_ignore_the_order_of_operands(void **state) {
    (void)state;
    for (Op op = OP_ADD; op <= OP_MULTIPLY; op++) {
        Bench benches[2] = {0};
        for (int order = 0; order < 2; order++) {
            Circuit *circuit = &benches[order].circuit;
            circuit_init(circuit, NO_NAME);
            NodeId words[2];
            for (int index = 0; index < 2; index++)
                words[index ^ order] = circuit_resize(
                    circuit, circuit_add_input(circuit, NO_NAME, index ^ order ? 5 : 7, (Span){0}), 9, false);
            circuit_add_output(circuit, NO_NAME, circuit_binary(circuit, op, words[0], words[1]), (Span){0});
            bench_derive(&benches[order]);
        }
        assert_true(is_same_logic(&benches[0].logic, &benches[1].logic));
        bench_free(&benches[0]);
        bench_free(&benches[1]);
    }
}

static void huge_multiplier_meets_the_limit(void **state) {
    (void)state;
    Bench bench = {0};
    circuit_init(&bench.circuit, NO_NAME);
    NodeId a = circuit_add_input(&bench.circuit, NO_NAME, 60000, (Span){0});
    circuit_add_output(&bench.circuit, NO_NAME, circuit_binary(&bench.circuit, OP_MULTIPLY, a, a), (Span){0});
    bench_derive(&bench);
    assert_int_equal(bench.workspace.diagnostics.list.count, 1);
    assert_string_equal(bench.workspace.diagnostics.list.items[0].code, "limit");
    bench_free(&bench);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_match_constant_folding),
        cmocka_unit_test(memories_behave_alike_expanded_or_kept),
        cmocka_unit_test(false_loop_vanishes),
        cmocka_unit_test(commutative_operators_ignore_the_order_of_operands),
        cmocka_unit_test(huge_multiplier_meets_the_limit),
        cmocka_unit_test(numbering_ignores_the_order_of_gates_and_ports),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
