// The Verilog reader: trees written out as text, the preprocessor, errors, and damaged input.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/random.h"
#include "verilog/number.h"
#include "verilog/reader.h"
#include "verilog/walk.h"

typedef struct {
    Workspace workspace;
    Syntax syntax;
    VerilogReader *reader;
    Text text;
} Fixture;

static const Source *open_nothing(void *context, const char *name, Span directive) {
    (void)context, (void)name, (void)directive;
    return NULL;
}

static Fixture *fixture_new(void) {
    Fixture *fixture = NEW(Fixture, 1);
    fixture->reader = verilog_reader_new(&fixture->workspace, &fixture->syntax, open_nothing, NULL);
    return fixture;
}

static void fixture_free(Fixture *fixture) {
    verilog_reader_free(fixture->reader);
    syntax_free(&fixture->syntax);
    workspace_free(&fixture->workspace);
    array_free(&fixture->text);
    free(fixture);
}

static const Source *source_of(Fixture *fixture, const char *text) {
    return workspace_add_text(&fixture->workspace, "test.v", text, strlen(text));
}

static Fixture *read_text(const char *text) {
    Fixture *fixture = fixture_new();
    verilog_read(fixture->reader, source_of(fixture, text), 0);
    return fixture;
}

static const SyntaxNode *last_items(Fixture *fixture) {
    if (diagnostics_failed(&fixture->workspace.diagnostics))
        fail_msg("%s", workspace_first_error(&fixture->workspace));
    return array_last(&fixture->syntax.items)->children[MODULE_ITEMS];
}

// A leaf is its name, and any other node "(operator children...)".
static void write_tree(Fixture *fixture, const SyntaxNode *node) {
    static const char *const LABELS[SYNTAX_KIND_COUNT] = {
        [SYNTAX_CONDITIONAL] = "?",    [SYNTAX_INDEX] = "[]",         [SYNTAX_SLICE] = "[:]",
        [SYNTAX_CONCATENATION] = "{}", [SYNTAX_REPLICATION] = "{{}}", [SYNTAX_CAST] = "'",
        [SYNTAX_INSIDE] = "inside",    [SYNTAX_PATTERN] = "'{}"};
    const char *name = node ? names_text(&fixture->workspace.names, node->name) : "-";
    if (!syntax_count(node)) {
        text_add(&fixture->text, name);
        return;
    }
    bool has_operator = node->kind == SYNTAX_UNARY || node->kind == SYNTAX_BINARY;
    text_format(&fixture->text, "(%s",
                has_operator         ? syntax_operator_text(node->tag)
                : LABELS[node->kind] ? LABELS[node->kind]
                                     : name);
    for (uint32_t i = 0; i < node->count; i++) {
        text_add(&fixture->text, " ");
        write_tree(fixture, node->children[i]);
    }
    text_add(&fixture->text, ")");
}

static void assert_expressions(const char *const (*cases)[2], size_t count) {
    for (size_t i = 0; i < count; i++) {
        Fixture *fixture = fixture_new();
        const SyntaxNode *tree = verilog_read_expression(fixture->reader, source_of(fixture, cases[i][0]));
        if (diagnostics_failed(&fixture->workspace.diagnostics))
            fail_msg("%s: %s", cases[i][0], workspace_first_error(&fixture->workspace));
        write_tree(fixture, tree);
        assert_string_equal(text_string(&fixture->text), cases[i][1]);
        fixture_free(fixture);
    }
}

static void operators_bind_as_the_standard_says(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"a + b * c ** d", "(+ a (* b (** c d)))"},
        {"a - b - c", "(- (- a b) c)"},
        {"-a ** b", "(** (- a) b)"},
        {"a || b && c | d ^ e & f == g < h << i", "(|| a (&& b (| c (^ d (& e (== f (< g (<< h i))))))))"},
        {"a ^~ ~&b", "(~^ a (~& b))"},
        {"a ? b : c ? d : e", "(? a b c d e)"},
        {"a ? b ? c : d : e", "(? a (? b c d) e)"},
        {"a + b inside {1, [2:3]}", "(inside (+ a b) 1 ( 2 3))"},
        {"{2{a, b[i+:4]}}", "({{}} 2 ({} a ([:] b i 4)))"},
        {"p::t'(x.y[1])", "(' (t p) ([] (y x) 1))"},
        {"8'(a) + (1:2:3)", "(+ (' 8 a) 2)"},
        {"'{default: '0, k: 1}", "('{} ( - '0) ( k 1))"},
        {"a + (* keep = \"*)\" *) b", "(+ a b)"},
        {"\\a//b  & \\c/*d ", "(& a//b c/*d)"},
        {"8 /* bits */ 'H C_3 + 4'd\n5", "(+ 8'hc3 4'd5)"},
        {"a==2'd1?b:c", "(? (== a 2'd1) b c)"},
        {"\"a\\n\\101\\x42\\\"\"", "a\nAB\""},
    };
    assert_expressions(CASES, COUNT_OF(CASES));
}

static void macros_expand_as_the_standard_says(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"`define M(p, q) (p > q)\n`M(`M(1, 2), 3)", "(> (> 1 2) 3)"},
        {"`define M(p = 4, q = 5) p + q\n`M(, 1) * `M()", "(+ (+ 4 (* 1 4)) 5)"},
        {"`define W 8\n`define V c3\n`W'h`V", "8'hc3"},
        {"`define J(a, b) a``_``b\n`define N 4\n`J(x, `N)", "x_4"},
        {"`define S(a) `\"a: `\\`\"`T`\\`\"`\"\n`define T t\n`S(x y)", "x y: \"t\""},
        {"`define M(a) \"a\"\n`M(b)", "a"},
        {"`define M a + \\\r\n b // c \\\n + d\n`M", "(+ (+ a b) d)"},
        {"`define M(a) a\n`M({1, 2} /* , ) */)", "({} 1 2)"},
        {"`define A `B\n`define B(x) x\n`A (7)", "7"},
        {"`define A\n`ifndef A 1 `elsif B 2 `elsif A 3 `else 4 `endif", "3"},
        {"`ifdef B\n`define C `endif\n`ifdef A 1 `else 2 `endif `else 3 `endif", "3"},
        {"`define A\n`undef A\n`ifdef A 1 `elsif SYNTHESIS 2 `endif", "2"},
        {"1 /* synopsys translate_off */ + 2 // pragma translate_on\n + 3", "(+ 1 3)"},
        {"`timescale 1 ns / 10ps 5", "5"},
        {"\n\n`__LINE__", "3"},
    };
    assert_expressions(CASES, COUNT_OF(CASES));
}

static void literals_have_their_width_and_value(void **state) {
    (void)state;
    static const struct {
        const char *text;
        uint32_t width;
        bool is_signed;
        uint64_t value, unknown;
    } CASES[] = {{"12", 32, true, 12, 0},
                 {"4'sb10", 4, true, 2, 0},
                 {"3'o17", 3, false, 7, 0},
                 {"8'hx3", 8, false, 3, 0xf0},
                 {"6'bz1", 6, false, 0x3f, 0x3e},
                 {"'hz", 32, false, UINT32_MAX, UINT32_MAX},
                 {"4'dx", 4, false, 0, 15},
                 {"'1", 1, false, 1, 0},
                 {"4'd18", 4, false, 2, 0},
                 {"4294967296", 34, true, 1ULL << 32, 0},
                 {"64'd18446744073709551615", 64, false, UINT64_MAX, 0}};
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Number number = number_decode(&arena, CASES[i].text);
        assert_int_equal(number.width, CASES[i].width);
        assert_int_equal(number.is_signed, CASES[i].is_signed);
        assert_int_equal(*number.value, CASES[i].value);
        assert_int_equal(number.unknown ? *number.unknown : 0, CASES[i].unknown);
    }
    assert_int_equal(number_decode(&arena, "80'd36893488147419103232").value[1], 2);
    arena_free(&arena);
}

static int64_t sum_of(const Names *names, const SyntaxNode *node) {
    if (node->kind == SYNTAX_NUMBER)
        return strtoll(names_text(names, node->name), NULL, 10);
    int64_t right = sum_of(names, node->children[1]);
    return sum_of(names, node->children[0]) + (node->tag == OPERATOR_ADD ? right : -right);
}

static void a_long_sum_is_balanced_and_keeps_its_value(void **state) {
    (void)state;
    Fixture *fixture = fixture_new();
    Random random = random_stream(1, 0);
    int64_t expected = 0;
    text_add(&fixture->text, "0");
    for (int i = 0; i < 20000; i++) {
        bool is_added = random_chance(&random, 0.5);
        text_format(&fixture->text, " %c %d", is_added ? '+' : '-', i);
        expected += is_added ? i : -i;
    }
    const SyntaxNode *sum =
        verilog_read_expression(fixture->reader, source_of(fixture, text_string(&fixture->text)));
    assert_non_null(sum);
    assert_int_equal(sum_of(&fixture->workspace.names, sum), expected);
    fixture_free(fixture);
}

static const char SAMPLE[] =
    "package p; typedef struct packed { logic [3:0] a, b; } t; typedef enum {A, B[2]} e; endpackage\n"
    "`define ADD(x, y) (x + y)\n"
    "module m import p::*; #(parameter int W = 2, type T = t) (input t a, b, bus.in c, output reg q);\n"
    "  t x [2];\n"
    "  sub #(.W(W)) u1 (.a, .*), u2 [1:0] (a, , b);\n"
    "  always @(*) case (a) inside [1:2], 3: q = `ADD(1, 2); default: ; endcase\n"
    "  check: assert property (@(posedge a) b |-> ##1 c) else $error(\"no\");\n"
    "  class c; typedef class d; class d; endclass endclass\n"
    "  for (genvar i = 0; i < W; i++) begin : g assign x[i] = '0; end\n"
    "  function automatic int f; input a; f = a; endfunction\n"
    "  specify $setuphold(posedge a, b, 0, 0, n, , , da, db); $setuphold(posedge a, q, 0, 0, n, , , da); "
    "endspecify\n"
    "endmodule\n";

static void items_have_their_kinds_and_spans(void **state) {
    (void)state;
    static const SyntaxKind KINDS[] = {
        SYNTAX_DECLARATION,       SYNTAX_INSTANCE,         SYNTAX_INSTANCE, SYNTAX_PROCESS,
        SYNTAX_SKIPPED,           SYNTAX_SKIPPED,          SYNTAX_FOR,      SYNTAX_FUNCTION,
        SYNTAX_CONTINUOUS_ASSIGN, SYNTAX_CONTINUOUS_ASSIGN};
    Fixture *fixture = read_text(SAMPLE);
    const SyntaxNode *items = last_items(fixture);
    assert_int_equal(items->count, COUNT_OF(KINDS));
    for (uint32_t i = 0; i < items->count; i++)
        assert_int_equal(items->children[i]->kind, KINDS[i]);

    const SyntaxNode *ports = array_last(&fixture->syntax.items)->children[MODULE_PORTS];
    assert_int_equal(ports->count, 3);
    assert_int_equal(ports->children[0]->count, 3);
    assert_int_equal(ports->children[1]->flags, 0);

    const SyntaxNode *selection = items->children[3]->children[0]->children[0];
    SourceText text =
        sources_span_text(&fixture->workspace.sources, selection->children[1]->children[0]->span);
    assert_int_equal(text.length, strlen("q = `ADD(1, 2);"));
    assert_memory_equal(text.bytes, "q = `ADD(1, 2);", text.length);
    fixture_free(fixture);
}

static void old_verilog_may_use_newer_keywords_as_names(void **state) {
    (void)state;
    Fixture *fixture = read_text("`ifndef ONCE\n`define ONCE\nmodule m(do, bit); input do; output bit; "
                                 "assign bit = do; endmodule\n`endif");
    assert_int_equal(last_items(fixture)->count, 3);
    assert_int_equal(fixture->syntax.items.count, 1);
    fixture_free(fixture);
}

static void several_errors_are_found_in_one_run(void **state) {
    (void)state;
    static const uint32_t PLACES[][2] = {{2, 9}, {4, 19}, {6, 14}, {9, 14}};
    Fixture *fixture = read_text(
        "module a;\n  wire x\n  assign x = 1;\n  assign y = (1 + ;\n  always begin\n    if (x) y 1;\n  end\n"
        "endmodule module b;\n  assign z = 2'b12;\nendmodule\n");
    const Diagnostics *diagnostics = &fixture->workspace.diagnostics;
    assert_int_equal(diagnostics->list.count, COUNT_OF(PLACES));
    for (size_t i = 0; i < COUNT_OF(PLACES); i++) {
        Position position =
            sources_position(&fixture->workspace.sources, diagnostics->list.items[i].location);
        assert_int_equal(position.line, PLACES[i][0]);
        assert_int_equal(position.column, PLACES[i][1]);
    }
    fixture_free(fixture);
}

static void faults_are_errors_with_their_code(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"module m; /* open", "syntax"},
        {"module m; wire w = \"open\n; endmodule", "syntax"},
        {"`ifdef A", "syntax"},
        {"`endif", "syntax"},
        {"`ifdef A `else `else `endif", "syntax"},
        {"module m; (* open; wire w; (* k *) endmodule", "syntax"},
        {"module m; property p; endmodule module n; endproperty endmodule", "syntax"},
        {"assign a = b;", "syntax"},
        {"module m; wire w = 0'b0; endmodule", "syntax"},
        {"`NOTHING", "undefined-macro"},
        {"`define M(a) a\n`M(1, 2)", "macro"},
        {"`define M(a) a\n`M(1", "macro"},
        {"`define M `M\n`M", "limit"},
        {"module m; wire w = 99999999999'b0; endmodule", "limit"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Fixture *fixture = read_text(CASES[i][0]);
        if (!diagnostics_failed(&fixture->workspace.diagnostics))
            fail_msg("accepted: %s", CASES[i][0]);
        assert_string_equal(fixture->workspace.diagnostics.list.items[0].code, CASES[i][1]);
        fixture_free(fixture);
    }
}

static void a_netlist_becomes_records_that_equal_their_trees(void **state) {
    (void)state;
    enum { CELLS = 300 };
    Text text = {0};
    text_add(&text, "module m; wire a, b; wire [3:0] v;\n");
    for (int i = 0; i < CELLS; i++)
        text_format(&text, "c u%d (.A(a), .B(v[3]), .C(1'b1), .Y());\n", i);
    text_add(&text, "c odd (.A(~a)); endmodule");
    Fixture *fixture = read_text(text_string(&text));
    assert_int_equal(last_items(fixture)->count, 2);
    const FlatBody *flat = syntax_flat_body(&fixture->syntax, array_last(&fixture->syntax.items));
    assert_int_equal(flat->cells.count, CELLS);
    assert_int_equal(flat->wires.count, 2);
    write_tree(fixture, syntax_cell_instance(&fixture->workspace.arena, &fixture->workspace.names, flat,
                                             flat->cells.items));
    assert_string_equal(text_string(&fixture->text), "(u0 c - - (A a) (B ([] v 3)) (C 1'b1) (Y -))");
    array_free(&text);
    fixture_free(fixture);
}

static uint64_t hardware_of(const char *text) {
    Fixture *fixture = read_text(text);
    uint64_t hash = syntax_hardware_hash(&fixture->syntax, &fixture->workspace.names, last_items(fixture));
    fixture_free(fixture);
    return hash;
}

static void messages_are_not_hardware(void **state) {
    (void)state;
    uint64_t plain = hardware_of("module m; always @(c) begin q <= d; end endmodule");
    assert_int_equal(
        plain,
        hardware_of("module m; initial $finish; always @(c) begin if (d) $display(q); q<=d; end endmodule"));
    assert_int_not_equal(plain,
                         hardware_of("module m; always @(c) begin q <= d; if (d) q <= 0; end endmodule"));
}

// Each error has a place, and under the sanitizers no damage reads out of bounds or leaks.
static void damaged_text_is_read_or_refused(void **state) {
    (void)state;
    Random random = random_stream(2, 0);
    size_t refused = 0;
    for (int round = 0; round < 2000; round++) {
        char text[sizeof SAMPLE];
        memcpy(text, SAMPLE, sizeof SAMPLE);
        for (int i = 0; i <= round % 4; i++)
            text[random_below(&random, sizeof text - 1)] = SAMPLE[random_below(&random, sizeof text)];
        Fixture *fixture = read_text(text);
        const Diagnostics *diagnostics = &fixture->workspace.diagnostics;
        refused += diagnostics_failed(diagnostics);
        for (size_t i = 0; i < diagnostics->list.count; i++)
            assert_non_null(
                sources_position(&fixture->workspace.sources, diagnostics->list.items[i].location).file);
        fixture_free(fixture);
    }
    assert_in_range(refused, 1000, 1999);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_bind_as_the_standard_says),
        cmocka_unit_test(macros_expand_as_the_standard_says),
        cmocka_unit_test(literals_have_their_width_and_value),
        cmocka_unit_test(a_long_sum_is_balanced_and_keeps_its_value),
        cmocka_unit_test(items_have_their_kinds_and_spans),
        cmocka_unit_test(old_verilog_may_use_newer_keywords_as_names),
        cmocka_unit_test(several_errors_are_found_in_one_run),
        cmocka_unit_test(faults_are_errors_with_their_code),
        cmocka_unit_test(a_netlist_becomes_records_that_equal_their_trees),
        cmocka_unit_test(messages_are_not_hardware),
        cmocka_unit_test(damaged_text_is_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
