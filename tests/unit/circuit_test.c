// The builder's simplifications against plain C arithmetic, and the resolution of wires.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/random.h"
#include "circuit/build.h"
#include "circuit/rebuild.h"

enum { ROUNDS = 20000 };

static uint64_t mask_of(uint32_t width) {
    return UINT64_MAX >> (64 - width);
}

static int64_t signed_of(uint64_t value, uint32_t width) {
    return (int64_t)(value << (64 - width)) >> (64 - width);
}

static uint64_t expected(Op op, bool is_signed, uint64_t a, uint64_t b, uint32_t width) {
    int64_t left = signed_of(a, width);
    int64_t right = signed_of(b, width);
    const uint64_t results[] = {
        [OP_AND] = a & b,
        [OP_OR] = a | b,
        [OP_XOR] = a ^ b,
        [OP_ADD] = a + b,
        [OP_MULTIPLY] = a * b,
        [OP_SUBTRACT] = a - b,
        [OP_DIVIDE] = is_signed ? (uint64_t)(left / (b ? right : 1)) : a / MAX_OF(b, 1),
        [OP_REMAINDER] = is_signed ? (uint64_t)(left % (b ? right : 1)) : a % MAX_OF(b, 1),
        [OP_SHIFT_LEFT] = a << MIN_OF(b, 63),
        [OP_SHIFT_RIGHT] = is_signed ? (uint64_t)(left >> MIN_OF(b, 63)) : a >> MIN_OF(b, 63),
        [OP_SHIFT_RIGHT_SIGNED] = (uint64_t)(left >> MIN_OF(b, 63)),
        [OP_EQUAL] = a == b,
        [OP_LESS] = is_signed ? left < right : a < b};
    return results[op] & mask_of(width);
}

// The value as a constant, or as a zero-extended wire whose driver shows only when the circuit is finished.
static NodeId disguised(Circuit *circuit, Random *random, uint64_t value, uint32_t width) {
    if (random_chance(random, 0.4))
        return circuit_number(circuit, value, width);
    uint32_t narrow = random_between(random, 64 - (uint32_t)__builtin_clzll(value | 1), width);
    NodeId wire = circuit_wire(circuit, narrow);
    circuit_drive(circuit, wire, circuit_number(circuit, value, narrow));
    return circuit_resize(circuit, wire, width, false);
}

static uint64_t telling_value(Random *random, uint32_t width) {
    const uint64_t values[] = {
        0, 1, UINT64_MAX, 1ULL << random_below(random, width), random_below(random, 40), random_word(random)};
    return values[random_below(random, COUNT_OF(values))] & mask_of(width);
}

static void simplified_operators_keep_their_value(void **state) {
    (void)state;
    Random random = random_stream(1, 0);
    for (int round = 0; round < ROUNDS; round++) {
        uint32_t width = random_between(&random, 1, 31);
        Op op = random_between(&random, OP_AND, OP_LESS);
        bool is_signed = random_chance(&random, 0.5);
        uint64_t a = telling_value(&random, width);
        uint64_t b = telling_value(&random, width);
        b |= !b && (op == OP_DIVIDE || op == OP_REMAINDER);
        Circuit circuit;
        circuit_init(&circuit, NO_NAME);
        NodeId left = disguised(&circuit, &random, a, width);
        NodeId right = disguised(&circuit, &random, b, width);
        circuit_add_output(&circuit, NO_NAME,
                           (is_signed ? circuit_signed_binary : circuit_binary)(&circuit, op, left, right),
                           (Span){0});
        circuit_finish(&circuit);
        NodeId result = circuit.ports.items[0].node;
        assert_true(circuit_is_constant(&circuit, result));
        assert_int_equal(*circuit_constant_bits(&circuit, result), expected(op, is_signed, a, b, width));
        circuit_free(&circuit);
    }
}

static void wide_division_undoes_multiplication(void **state) {
    (void)state;
    enum { WIDTH = 200, WORDS = 4 };
    Random random = random_stream(2, 0);
    for (int round = 0; round < 100; round++) {
        const uint64_t a[WORDS] = {random_word(&random), random_word(&random), random_word(&random), 0xff};
        const uint64_t b[WORDS] = {random_word(&random), random_word(&random) >> (round % 64)};
        uint64_t quotient[WORDS];
        uint64_t remainder[WORDS];
        uint64_t product[WORDS];
        uint64_t sum[WORDS];
        bits_divide(quotient, remainder, a, b, WIDTH);
        bits_multiply(product, quotient, b, WIDTH);
        bits_add(sum, product, remainder, WIDTH);
        assert_memory_equal(sum, a, sizeof a);
        assert_true(bits_compare(remainder, b, WIDTH) < 0);
    }
}

static size_t count_of_op(const Circuit *circuit, Op op) {
    size_t count = 0;
    for (NodeId node = 0; node < circuit->nodes.count; node++)
        count += circuit_op(circuit, node) == op;
    return count;
}

static void a_long_bus_that_feeds_itself_is_no_loop(void **state) {
    (void)state;
    enum { LENGTH = 100000 };
    Circuit circuit;
    circuit_init(&circuit, NO_NAME);
    NodeId input = circuit_add_input(&circuit, NO_NAME, LENGTH, (Span){0});
    NodeId bus = circuit_wire(&circuit, LENGTH);
    IndexArray bits = {0};
    array_push(&bits, circuit_slice(&circuit, input, 0, 1));
    for (uint32_t i = 1; i < LENGTH; i++)
        array_push(&bits, circuit_binary(&circuit, OP_AND, circuit_slice(&circuit, bus, i - 1, 1),
                                         circuit_slice(&circuit, input, i, 1)));
    circuit_drive(&circuit, bus, circuit_concat(&circuit, bits.items, bits.count));
    circuit_add_output(&circuit, NO_NAME, circuit_slice(&circuit, bus, LENGTH - 1, 1), (Span){0});
    circuit_finish(&circuit);
    assert_int_equal(count_of_op(&circuit, OP_WIRE), 0);
    assert_int_equal(count_of_op(&circuit, OP_AND), LENGTH - 1);
    array_free(&bits);
    circuit_free(&circuit);
}

static void a_ring_is_kept_if_it_holds_logic_and_undriven_if_not(void **state) {
    (void)state;
    Circuit circuit;
    circuit_init(&circuit, NO_NAME);
    NodeId oscillator = circuit_wire(&circuit, 1);
    circuit_drive(&circuit, oscillator, circuit_not(&circuit, oscillator));
    NodeId swapped = circuit_wire(&circuit, 2);
    const NodeId halves[] = {circuit_slice(&circuit, swapped, 1, 1), circuit_slice(&circuit, swapped, 0, 1)};
    circuit_drive(&circuit, swapped, circuit_concat(&circuit, halves, 2));
    circuit_add_output(&circuit, NO_NAME, oscillator, (Span){0});
    circuit_add_output(&circuit, NO_NAME, halves[0], (Span){0});
    circuit_finish(&circuit);
    NodeId inverter = circuit.ports.items[0].node;
    assert_int_equal(circuit_op(&circuit, inverter), OP_NOT);
    assert_int_equal(circuit_operand(&circuit, circuit_operand(&circuit, inverter, 0), 0), inverter);
    assert_int_equal(circuit_op(&circuit, circuit.ports.items[1].node), OP_UNDRIVEN);
    circuit_free(&circuit);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(simplified_operators_keep_their_value),
        cmocka_unit_test(wide_division_undoes_multiplication),
        cmocka_unit_test(a_long_bus_that_feeds_itself_is_no_loop),
        cmocka_unit_test(a_ring_is_kept_if_it_holds_logic_and_undriven_if_not)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
