// Cells as programs: the built-in table, truth tables, Liberty functions and user-defined primitives.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/embedded.h"
#include "base/random.h"
#include "cells/cell_build.h"
#include "cells/expression.h"
#include "cells/library.h"
#include "cells/truth.h"

typedef struct {
    Workspace workspace;
    CellLibrary *library;
} Fixture;

static int set_up(void **state) {
    Fixture *fixture = NEW(Fixture, 1);
    fixture->library = cell_library_new(&fixture->workspace);
    *state = fixture;
    return 0;
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    cell_library_free(fixture->library);
    workspace_free(&fixture->workspace);
    free(fixture);
    return 0;
}

// In `pins`, "-" stands for a connection by position.
static const CellBinding *find(Fixture *fixture, const char *type, const char *pins) {
    Name names[16];
    size_t count = 0;
    SourceText list = {pins, strlen(pins)};
    for (SourceText pin; (pin = word_take(&list, " ")).length;)
        names[count++] =
            word_is(pin, "-") ? NO_NAME : names_intern(&fixture->workspace.names, pin.bytes, pin.length);
    return cell_library_find(fixture->library, names_intern_string(&fixture->workspace.names, type), names,
                             count);
}

// Bit i of `pins` is the value of pin i.
static bool value_of(const Cell *cell, StepId root, uint64_t pins, bool stored) {
    bool *values = NEW(bool, cell->steps.count);
    for (StepId id = 0; id <= root; id++) {
        CellOp op = cell->steps.items[id].op;
        const uint32_t *in = cell->steps.items[id].operands;
        bool operands[3] = {false};
        for (uint32_t i = 0; i < cell_operand_count(op); i++)
            operands[i] = values[in[i]];
        bool results[] = {[CELL_CONSTANT] = in[0],
                          [CELL_PIN] = pins >> (in[0] % 64) & 1,
                          [CELL_STATE] = stored,
                          [CELL_NOT] = !operands[0],
                          [CELL_AND] = operands[0] && operands[1],
                          [CELL_OR] = operands[0] || operands[1],
                          [CELL_XOR] = operands[0] != operands[1],
                          [CELL_MUX] = operands[1 + operands[0]]};
        values[id] = results[op];
    }
    bool value = values[root];
    free(values);
    return value;
}

// The step's truth table over the input terminals, the first of which is the lowest bit of the index.
static uint64_t table_of(const CellBinding *binding, StepId root, bool stored) {
    uint32_t inputs[6];
    uint32_t count = 0;
    for (uint32_t i = 0; i < binding->count; i++)
        if (binding->terminals[i].kind == TERMINAL_INPUT)
            inputs[count++] = binding->terminals[i].first_pin;
    uint64_t table = 0;
    for (uint64_t index = 0; index < 1U << count; index++) {
        uint64_t pins = 0;
        for (uint32_t i = 0; i < count; i++)
            pins |= (index >> i & 1) << inputs[i];
        table |= (uint64_t)value_of(binding->cell, root, pins, stored) << index;
    }
    return table;
}

// Of the first terminal.
static uint64_t output_table(const CellBinding *binding) {
    assert_non_null(binding);
    assert_int_equal(binding->terminals[0].kind, TERMINAL_OUTPUT);
    return table_of(binding, binding->cell->pins.items[binding->terminals[0].first_pin].value, false);
}

static void libraries_spell_one_gate_in_many_ways(void **state) {
    static const char *const SPELLINGS[][2] = {{"sky130_fd_sc_hs__a21oi_4", "Y A1 A2 B1 VPWR VGND"},
                                               {"a21oi", "Y A1 A2 B1"},
                                               {"AOI21_X2", "ZN B1 B2 A"},
                                               {"AOI21X1", "QN IN1 IN2 IN3"},
                                               {"AOI21XL", "Y A0 A1 B0"},
                                               {"aoi21s3", "Q DIN1 DIN2 DIN3"},
                                               {"AOI21xp5_ASAP7_75t_R", "Y A1 A2 B"},
                                               {"AOI21D1BWP", "ZN A1 A2 B"},
                                               {"AOI21X1_RVT", "Y A1 A2 A3"},
                                               {"gf180mcu_fd_sc_mcu7t5v0__aoi21_1", "ZN A1 A2 B VDD VSS"},
                                               {"sg13g2_a21oi_1", "Y A1 A2 B1"},
                                               {"AOI21X1", "y a b c"},
                                               {"$_AOI3_", "Y A B C"}};
    for (size_t i = 0; i < COUNT_OF(SPELLINGS); i++)
        assert_int_equal(output_table(find(*state, SPELLINGS[i][0], SPELLINGS[i][1])), 0x07);
}

static void doubtful_names_and_pins_are_not_guessed(void **state) {
    static const char *const UNKNOWN[][2] = {{"AND2X1", "Y A B C"},
                                             {"AND2X1", "Y A A B"},
                                             {"AND2X1", "- - -"},
                                             {"AND21", "Y A B"},
                                             {"and2_helper", "Y A B"},
                                             {"buffer", "Y A"},
                                             {"INVX1", "Y A SECRET"},
                                             {"dff", "CK D Q R"},
                                             {"FILL4", "Y"},
                                             {"$_DFF_PNPNP_", "C D Q"},
                                             {"$", "A"},
                                             {"__", ""}};
    for (size_t i = 0; i < COUNT_OF(UNKNOWN); i++)
        assert_null(find(*state, UNKNOWN[i][0], UNKNOWN[i][1]));
}

static void cells_have_kinds(void **state) {
    static const struct {
        const char *type, *pins;
        GateKind kind;
    } CELLS[] = {{"MUX41X1", "Q IN1 IN2 IN3 IN4 S0 S1", GATE_MUX},
                 {"mxi21s2", "Q DIN1 DIN2 SIN", GATE_MUX},
                 {"maj3_1", "X A B C", GATE_LOGIC},
                 {"INVX0", "IN QN", GATE_BUFFER},
                 {"conb_1", "LO", GATE_CONSTANT},
                 {"FILLCELL_X32", "", GATE_PHYSICAL},
                 {"sky130_fd_sc_hd__diode_2", "DIODE VPWR", GATE_PHYSICAL},
                 {"SDFFSRX1", "CK D QN RN SE SI SN", GATE_STORAGE}};
    for (size_t i = 0; i < COUNT_OF(CELLS); i++)
        assert_int_equal(find(*state, CELLS[i].type, CELLS[i].pins)->cell->kind, CELLS[i].kind);
}

static void dff_goes_by_its_terminals(void **state) {
    assert_true(find(*state, "dff", "- -")->cell->needs_clock);
    assert_int_equal(find(*state, "dff", "- -")->terminals[0].kind, TERMINAL_OUTPUT);
    assert_int_equal(find(*state, "dff", "- - -")->terminals[1].kind, TERMINAL_OUTPUT);
    const CellBinding *contest = find(*state, "dff", "RN SN CK D Q");
    const CellState *stored = &contest->cell->states.items[0];
    assert_int_equal(table_of(contest, stored->clear, false), 0x5555);
    assert_int_equal(table_of(contest, stored->preset, false), 0x3333);
    assert_int_equal(table_of(contest, stored->clock, false), 0xf0f0);
    assert_int_equal(table_of(contest, stored->next, false), 0xff00);
}

static void every_name_in_the_table_gives_a_cell(void **state) {
    EmbeddedFile file = embedded_file("src/cells/builtin_cells.txt");
    SourceText rest = {file.bytes, file.length};
    size_t found = 0;
    for (SourceText line; (line = word_take(&rest, "\n")).length;) {
        SourceText names = word_take(&line, ":");
        for (bool is_cell = word_is(word_take(&names, " "), "cell"); is_cell && names.length; found++) {
            SourceText name = word_take(&names, " ");
            char type[64] = {0};
            for (size_t i = 0; i < name.length; i++)
                type[i] = (char)(name.bytes[i] == '?' ? 'P' : name.bytes[i]);
            if (!find(*state, type, ""))
                fail_msg("%s", type);
        }
    }
    assert_true(found > 400);
}

static void synthesis_keeps_the_function(void **state) {
    (void)state;
    Random random = random_stream(1, 0);
    for (int trial = 0; trial < 600; trial++) {
        Cell cell;
        cell_init(&cell, NO_NAME);
        Truth truth = {.count = random_between(&random, 0, 6)};
        double ones = random_unit(&random);
        for (uint32_t i = 0; i < truth.count; i++)
            truth.variables[i] = cell_read_pin(&cell, i);
        for (size_t index = 0; index < 1U << truth.count; index++)
            truth.entries[index] =
                trial % 2 && random_chance(&random, 0.4) ? TRUTH_ANY : random_chance(&random, ones);
        Truth wanted = truth;
        StepId root = truth_synthesize(&cell, &truth);
        for (size_t index = 0; index < 1U << wanted.count; index++)
            assert_int_not_equal(value_of(&cell, root, index, false) + wanted.entries[index], 1);
        cell_free(&cell);
    }
}

// A library with one cell of inputs A, B and C.
static const CellBinding *with_function(Fixture *fixture, const char *function) {
    Text text = {0};
    size_t number = fixture->workspace.sources.texts.count;
    text_format(&text,
                "library(l) { cell(c%zu) { pin(A, B, C) { direction: input } pin(Y) { direction: output\n "
                "function: \"%s\" } } }",
                number, function);
    assert_true(cell_library_read_liberty(
        fixture->library, workspace_add_text(&fixture->workspace, "l.lib", text.items, text.count)));
    text.count = 0;
    text_format(&text, "c%zu", number);
    const CellBinding *binding = find(fixture, text_string(&text), "Y A B C");
    array_free(&text);
    return binding;
}

static void liberty_operators_bind_as_defined(void **state) {
    enum { A = 0xaa, B = 0xcc, C = 0xf0 };
    static const struct {
        const char *function;
        unsigned table;
    } CASES[] = {
        {"A B + C'", (A & B) | ~C}, {"A&B^C", A & (B ^ C)}, {"A|B*C", A | (B & C)}, {"!A B", ~A & B},
        {"(A+B)'C", ~(A | B) & C},  {"!(A)(B)", ~A & B},    {"A'' + 0", A},         {"A \\\n ^ 1", ~A}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_int_equal(output_table(with_function(*state, CASES[i].function)), CASES[i].table & 0xff);
    static const char *const MALFORMED[] = {"", "A +", "(A", "A)", "A + D", "Y", "A,B", "@mux(A,B,C)"};
    for (size_t i = 0; i < COUNT_OF(MALFORMED); i++)
        assert_null(with_function(*state, MALFORMED[i]));
}

static void a_multiplied_out_function_gets_its_structure_back(void **state) {
    assert_int_equal(with_function(*state, "(A&!C) | (B&C)")->cell->kind, GATE_MUX);
    const Cell *parity = with_function(*state, "A B C + A B' C' + A' B C' + A' B' C")->cell;
    assert_int_equal(parity->steps.count, 2 + 3 + 2); // the constants, the pins and two XORs
}

static const CellBinding *udp_of(Fixture *fixture, const char *name, const char *pins,
                                 const char *const *rows, size_t count) {
    Names *names = &fixture->workspace.names;
    Name ports[8];
    UdpRow table[16];
    Udp udp = {.name = names_intern_string(names, name), .ports = ports, .rows = table, .row_count = count};
    SourceText list = {pins, strlen(pins)};
    for (SourceText pin; (pin = word_take(&list, " ")).length;)
        ports[udp.port_count++] = names_intern(names, pin.bytes, pin.length);
    for (size_t i = 0; i < count; i++)
        table[i] = (UdpRow){rows[i], NO_LOCATION};
    cell_library_add_udp(fixture->library, &udp);
    return find(fixture, name, pins);
}

static void an_edge_table_is_a_register(void **state) {
    static const char *const ROWS[] = {"0f1?:?:0", "1(10)1?:?:1", "?r??:?:-", "*???:?:-",
                                       "??0?:?:0", "??p?:?:-",    "???*:?:x", "1(1x)1?:1:1"};
    const CellBinding *binding = udp_of(*state, "flop", "q d ck rn notifier", ROWS, COUNT_OF(ROWS));
    const CellState *stored = &binding->cell->states.items[0];
    assert_int_equal(stored->op, OP_REGISTER);
    assert_int_equal(table_of(binding, stored->clock, false), 0x3333);
    assert_int_equal(table_of(binding, stored->next, false), 0xaaaa);
    assert_int_equal(table_of(binding, stored->clear, false), 0x0f0f);
    assert_int_equal(stored->preset, STEP_ZERO);

    static const char *const TOGGLE[] = {"r:0:1", "r:1:0", "f:?:-"};
    binding = udp_of(*state, "toggle", "q ck", TOGGLE, COUNT_OF(TOGGLE));
    assert_int_equal(table_of(binding, binding->cell->states.items[0].next, false), 0x3);
    assert_int_equal(table_of(binding, binding->cell->states.items[0].next, true), 0x0);
}

static void a_level_table_is_a_latch(void **state) {
    static const char *const ROWS[] = {"00:?:0", "10:?:1", "?1:?:-", "1x:1:1"};
    const CellBinding *binding = udp_of(*state, "hold", "q d gn", ROWS, COUNT_OF(ROWS));
    const CellState *stored = &binding->cell->states.items[0];
    assert_int_equal(stored->op, OP_LATCH);
    assert_int_equal(table_of(binding, stored->clock, false), 0x3);
    assert_int_equal(table_of(binding, stored->next, false), 0xa);
}

static void odd_tables_are_boxes_or_errors(void **state) {
    Fixture *fixture = *state;
    static const char *const TWO_CLOCKS[] = {"r?:?:1", "?r:?:0"};
    assert_null(udp_of(fixture, "two", "q a b", TWO_CLOCKS, COUNT_OF(TWO_CLOCKS)));
    static const char *const MALFORMED[] = {"",     "0:1",    "000:1", "01:",  "01:-",
                                            "r1:1", "rr:?:1", "(0:1",  "0z:1", "01:?:11"};
    for (size_t i = 0; i < COUNT_OF(MALFORMED); i++) {
        diagnostics_free(&fixture->workspace.diagnostics);
        fixture->workspace.diagnostics = (Diagnostics){0};
        assert_null(udp_of(fixture, (char[]){(char)('a' + i), 0}, "q a b", &MALFORMED[i], 1));
        assert_string_equal(fixture->workspace.diagnostics.list.items[0].code, "udp");
    }
}

#define WITH_LIBRARY(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_LIBRARY(libraries_spell_one_gate_in_many_ways),
        WITH_LIBRARY(doubtful_names_and_pins_are_not_guessed),
        WITH_LIBRARY(cells_have_kinds),
        WITH_LIBRARY(dff_goes_by_its_terminals),
        WITH_LIBRARY(every_name_in_the_table_gives_a_cell),
        cmocka_unit_test(synthesis_keeps_the_function),
        WITH_LIBRARY(liberty_operators_bind_as_defined),
        WITH_LIBRARY(a_multiplied_out_function_gets_its_structure_back),
        WITH_LIBRARY(an_edge_table_is_a_register),
        WITH_LIBRARY(a_level_table_is_a_latch),
        WITH_LIBRARY(odd_tables_are_boxes_or_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
