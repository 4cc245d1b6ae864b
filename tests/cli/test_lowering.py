"""Each construct computes what the standard says. The expected values are worked out here, in Python."""

import random
from collections.abc import Callable, Sequence
from typing import Any

import pytest
from conftest import ERROR, Htscan

Function = Callable[[int, int], int]


def signed(value: int, width: int = 8) -> int:
    return (value & ((1 << width) - 1)) - ((value >> (width - 1) & 1) << width)


def reverse(value: int, width: int = 8) -> int:
    return int(f"{value:0{width}b}"[::-1], 2)


def design(text: str) -> str:
    """What follows `----` is the inside of the top; what precedes it stands outside."""
    outside, _, inside = text.rpartition("----")
    return (
        f"{outside}\nmodule top(input clk, input [7:0] a, b, output logic [15:0] y);\n{inside}\nendmodule\n"
    )


def simulate(htscan: Htscan, text: str, vectors: Sequence[tuple[int, int]]) -> list[int]:
    path = htscan.write("top.sv", design(text))
    assert htscan.json("stats", path, "--top", "top")["unread"] == []
    lines = "a b\n" + "".join(f"{a:x} {b:x}\n" for a, b in vectors)
    run = htscan("sim", path, "--top", "top", "--vectors", htscan.write("in.txt", lines), status=0)
    return [int(line, 16) for line in run.stdout.splitlines()[1:]]


def stats(htscan: Htscan, text: str) -> Any:
    return htscan.json("stats", htscan.write("top.sv", design(text)), "--top", "top")


TABLE = "".join(f"5'd{i}: y = {i * i + 3};" for i in range(20))

COMBINATIONAL: dict[str, tuple[str, Function]] = {
    "package": (
        """package p; typedef logic [3:0] nibble; localparam nibble K = 9;
             function automatic nibble twice(nibble x); return x << 1; endfunction endpackage
           package q; import p::*; export p::*; localparam L = K + 1; endpackage
           ---- import q::L; assign y = {p::twice(a[3:0]), p::nibble'(b), 8'(L)};""",
        lambda a, b: (a * 2 & 15) << 12 | (b & 15) << 8 | 10,
    ),
    "enumeration": (
        """typedef enum logic [2:0] {A = 1, B, C[2] = 5, D} e; e v; assign v = e'(a[0] ? B : C1);
           assign y = {v.next(), v.prev(), v.last(), 3'(v.num()), 1'b0, C0};""",
        lambda a, b: (0b101_001 if a & 1 else 0b111_101) << 10 | 0b111_101_0_101,
    ),
    "structure and union": (
        """typedef struct packed {logic signed [3:0] high; logic [1:0][1:0] low;} s;
           union packed {s fields; logic [7:0] raw;} u; assign u.raw = a;
           assign y = u.fields.high + signed'({1'b0, u.fields.low[b[0]]});""",
        lambda a, b: signed(a >> 4, 4) + (a >> 2 * (b & 1) & 3),
    ),
    "patterns": (
        """typedef struct {logic [3:0] p; logic [3:0] q [2]; int r;} s;
           s v; logic [3:0] w [0:3];
           always_comb begin v = b[0] ? '{p: a[3:0], default: '1} : '{4'd2, '{2{a[7:4]}}, 0};
             w = '{1: 4'd7, default: v.p}; y = {w[0], w[1], v.q[1], v.r[3:0]}; end""",
        lambda a, b: (a & 15) << 12 | 0x7FF if b & 1 else 0x2700 | a & 0xF0,
    ),
    "arrays of either direction": (
        """logic [3:0] up [1:2], down [2:1]; assign up = '{a[7:4], a[3:0]}; assign down = up;
           logic [0:7] big; assign big = b;
             assign y = {down[2], up[a[0] + 1], big[a[1:0] +: 4], big[6:7], big[a[2:0]], 1'b0};""",
        lambda a, b: (a >> 4) << 12
        | (a & 15 if a & 1 else a >> 4) << 8
        | (b >> 4 - (a & 3) & 15) << 4
        | (b & 3) << 2
        | (b >> 7 - (a & 7) & 1) << 1,
    ),
    "write outside a range": (
        "logic [11:4] v; always_comb begin v = 0; v[a[3:0] +: 3] = 2'sb10; y = v; end",
        lambda a, b: 6 << (a & 15) >> 4 & 255,
    ),
    "negative index": (
        "logic [3:-4] v; assign v = b; assign y = v[signed'(a[2:0])];",
        lambda a, b: b >> signed(a, 3) + 4 & 1,
    ),
    "streams": (
        """logic [7:0] p, q; assign p = {<<{a}}; always_comb {<<3{q}} = {<<3{b}};
           assign y = {<<8{p, q}};""",
        lambda a, b: b << 8 | reverse(a),
    ),
    "inside and wildcards": (
        """localparam logic [7:0] SET [2] = '{3, 250}; localparam P = 4'b1?0?;
           always_comb begin y = {a inside {[10:99], 8'b11??_0000, SET}, b ==? 8'b1xxx_xxx0};
             casez (b[3:0]) P: y[2] = 1; endcase
             case (b) inside [0:63], 200: y[3] = 1; endcase end""",
        lambda a, b: (10 <= a <= 99 or a & 0xCF == 0xC0 or a in (3, 250)) << 1
        | (b & 0x81 == 0x80)
        | (b & 10 == 8) << 2
        | (b < 64 or b == 200) << 3,
    ),
    "early exits": (
        """function automatic int lowest(logic [7:0] v); foreach (v[i]) if (v[7 - i]) return 7 - i;
             return 9; endfunction
           always_comb begin y = lowest(a) << 8;
             for (int i = 0; i < 8; i++) begin if (!b[i]) continue; if (a[i]) break; y += 1; end end""",
        lambda a, b: ((a & -a).bit_length() - 1 if a else 9) << 8
        | bin(b & ((a & b & -(a & b)) - 1)).count("1"),
    ),
    "loops": (
        """always_comb begin automatic logic [7:0] rest = a; automatic int n = 0; y = 0;
             while (rest != 0) begin rest >>= 1; y++; end
             repeat (b[1:0]) y += 16;
             do n++; while (n < 3); y[15:8] = n; end""",
        lambda a, b: a.bit_length() + 16 * (b & 3) + 0x300,
    ),
    "recursion, tasks and defaults": (
        """function automatic int factorial(int n); return n < 2 ? 1 : n * factorial(n - 1); endfunction
           task automatic add(input [7:0] p, inout [15:0] sum, input [7:0] q = 5); sum += p + q; endtask
           let half(v) = v >> 1;
           always_comb begin y = factorial(5); add(.sum(y), .p(half(a))); end""",
        lambda a, b: 125 + a // 2,
    ),
    "system functions": (
        """logic [2:5][6:0] m [3];
           assign y = $bits(m) + $size(m, 2) + $left(m[0]) +
             $high(m) + $dimensions(m) + $clog2(a) + $countones(b) +
                      $onehot(a) + $rtoi($ceil(2.5 ** 2)) + int'(1.5);""",
        lambda a, b: 95 + max(a - 1, 0).bit_length() + bin(b).count("1") + (bin(a).count("1") == 1) + 9,
    ),
    "type parameters and wildcard ports": (
        """module pass #(type T = logic, T ADD = '0) (input T a, output T z, input [3:0] k = 2);
             assign z = a + ADD + k; endmodule
           ---- logic signed [7:0] z; pass #(.T(logic signed [7:0]), .ADD('1)) u(.*); assign y = z;""",
        lambda a, b: signed(a + 1),
    ),
    "interfaces": (
        """interface bus #(W = 1) (input logic [7:0] key); logic [W-1:0] request, reply;
             typedef logic [W-1:0] word;
             modport server(input request, key, output reply);
             function automatic word mix(word v); return v ^ key; endfunction endinterface
           module leaf(bus.server port); typedef port.word word; word v;
             assign v = port.mix(port.request); assign port.reply = v + port.W; endmodule
           module pair(bus.server ports [2]); for (genvar i = 0; i < 2; i++) leaf u(ports[i]); endmodule
           ---- bus #(8) buses [2] (b); pair u(buses); assign buses[0].request = a;
             assign buses[1].request = ~a;
           assign y = {buses[0].reply, buses[1].reply};""",
        lambda a, b: ((a ^ b) + 8 & 255) << 8 | (~a ^ b) + 8 & 255,
    ),
    "recursive generate": (
        """module count #(N = 1) (input [N-1:0] v, output [3:0] n);
             if (N == 1) assign n = v;
             else begin wire [3:0] p, q; count #(N / 2) low(v[N/2-1:0], p);
             count #(N - N / 2) high(v[N-1:N/2], q); assign n = p + q; end
           endmodule ---- count #(13) u({a[4:0], b}, y);""",
        lambda a, b: bin(a & 31).count("1") + bin(b).count("1"),
    ),
    "defparam through scopes": (
        """module leaf(output [3:0] v); parameter P = 1; assign v = P; endmodule
           module middle(output [7:0] v); for (genvar i = 0; i < 2;
             i++) begin : g leaf u(v[4 * i +: 4]); end endmodule
           ---- middle m(y[7:0]), n(y[15:8]); defparam m.g[1].u.P = 7, top.n.g[0].u.P = 3;""",
        lambda a, b: 0x1371,
    ),
    "hierarchical names": (
        """module leaf(input [7:0] v); wire [7:0] hidden = v + top.b; endmodule
           module middle(input [7:0] v); if (1) begin : g leaf u(~v); end endmodule
           ---- middle m(a), n(b); assign y = {m.g.u.hidden, n.g.u.hidden};""",
        lambda a, b: (~a + b & 255) << 8 | 255,
    ),
    "arrays of instances and port expressions": (
        """module swap(.v({p, q}), .z({r, s}), k); input p, q, k; output r, s;
             assign {r, s} = {q ^ k, p}; endmodule
           ---- swap u [3:0] (a, y[7:0], b[0]); nand g [7:0] (y[15:8], a, b);""",
        lambda a, b: (~(a & b) & 255) << 8 | ((a & 0x55) << 1 | (a & 0xAA) >> 1) ^ 0xAA * (b & 1),
    ),
    "tri-state across ports": (
        """module pad(inout [7:0] pin, input on, input [7:0] v, output [7:0] seen);
             wire [7:0] inner = on ? v : 'z; assign pin = inner; assign seen = pin; endmodule
           ---- tri1 [7:0] line; pad p(line, b[1:0] == 1, a, y[7:0]), q(line, b[1:0] == 2, ~a, );
           wand [7:0] both; assign both = a; assign both = b; assign y[15:8] = both;""",
        lambda a, b: (a & b) << 8 | {1: a, 2: ~a & 255}.get(b & 3, 255),
    ),
    "table with a variable default": (
        f"always_comb case (a[4:0]) {TABLE} default: y = b; endcase",
        lambda a, b: (a & 31) ** 2 + 3 if a & 31 < 20 else b,
    ),
    "initial contents": (
        """logic [7:0] squares [16:47]; initial for (int i = 16; i < 48; i++) squares[i] = i * i;
           logic [7:0] listed [3:0] = '{1, 2, 3, 4}; assign y = {squares[a[4:0] + 16], listed[b[1:0]]};""",
        lambda a, b: ((a & 31) + 16) ** 2 % 256 << 8 | 4 - (b & 3),
    ),
    "a bus that feeds itself": (
        "wire [8:0] carry = {a & b | (a ^ b) & carry[7:0], 1'b0}; assign y = carry ^ {1'b0, a ^ b};",
        lambda a, b: a + b,
    ),
}


@pytest.mark.parametrize("name", COMBINATIONAL)
def test_combinational(htscan: Htscan, name: str) -> None:
    text, expected = COMBINATIONAL[name]
    generator = random.Random(1)
    vectors = [(a, generator.randrange(256)) for a in range(256)]
    assert simulate(htscan, text, vectors) == [expected(a, b) & 0xFFFF for a, b in vectors]


# The text, the vectors for a and b, and y before each clock edge.
SEQUENTIAL: dict[str, tuple[str, list[tuple[int, int]], list[int]]] = {
    "set wins over reset, and neither waits for the clock": (
        "wire set = b[0], clear_n = !b[1]; always @(posedge clk, negedge clear_n, posedge set)"
        " if (set) y <= 9; else if (!clear_n) y <= 0; else y <= a;",
        [(1, 2), (2, 0), (3, 0), (4, 3), (5, 2), (6, 0), (7, 0)],
        [0, 0, 2, 9, 0, 0, 6],
    ),
    "what a reset does not assign holds": (
        "always @(posedge clk or posedge b[0]) if (b[0]) y[15:8] <= 1; else y <= {a, a};",
        [(2, 0), (3, 1), (4, 0), (5, 0)],
        [0, 0x102, 0x102, 0x404],
    ),
    "blocking and non-blocking": (
        "reg [7:0] p = 5, q = 6; always @(posedge clk) begin p <= q; q = a; y <= {p, q}; end",
        [(1, 0), (2, 0), (3, 0), (4, 0)],
        [0, 0x501, 0x602, 0x103],
    ),
    "latch": ("always @* if (b[0]) y = a; else y = y;", [(1, 1), (2, 0), (3, 1), (4, 0)], [1, 1, 3, 3]),
    "gated clock": (
        "logic open; always_latch if (!clk) open = b[0]; wire gated = clk & open;"
        " always @(posedge gated) y <= a;",
        [(1, 1), (2, 0), (3, 1), (4, 0)],
        [0, 1, 1, 3],
    ),
    "level-sensitive counter": (
        "always @(a, b) if (b[0]) y <= 0; else y <= y + 1;",
        [(1, 1), (2, 0), (2, 0), (3, 0), (3, 1)],
        [0, 1, 1, 2, 0],
    ),
    "a second process overrides a register": (
        "always @(posedge clk) y <= y + 1; always @* if (a == 7) y = 100;",
        [(0, 0), (0, 0), (7, 0), (0, 0), (0, 0)],
        [0, 1, 100, 101, 102],
    ),
    "two clocks write one register": (
        "always @(posedge a[0]) y <= 3; always @(posedge b[0]) y <= 6;",
        [(0, 0), (1, 0), (0, 1), (0, 0), (1, 0)],
        [0, 3, 6, 6, 3],
    ),
    "memory with byte lanes": (
        "logic [15:0] m [2][4:11]; always @(posedge clk) m[b[0]][b[3:1] + 4][b[4] * 8 +: 8] <= a;"
        " assign y = m[1][6];",
        [(1, 5), (2, 4), (3, 21), (4, 7), (0, 0)],
        [0, 1, 1, 0x301, 0x301],
    ),
    "a blocking write to a memory is seen at once": (
        "logic [7:0] m [32]; always @(posedge clk) begin m[b[4:0]] = a; y <= m[3]; end",
        [(1, 3), (2, 4), (5, 3), (0, 0)],
        [0, 1, 1, 5],
    ),
}


@pytest.mark.parametrize("name", SEQUENTIAL)
def test_sequential(htscan: Htscan, name: str) -> None:
    text, vectors, expected = SEQUENTIAL[name]
    assert simulate(htscan, text, vectors) == expected


def test_memory_file(htscan: Htscan) -> None:
    htscan.write("words.hex", "// two runs\r\n1_1 /* and */ 22\r\n@a Ff\r\n")
    text = 'reg [7:0] m [8:39]; initial $readmemh("words.hex", m); assign y = m[a];'
    assert simulate(htscan, text, [(8, 0), (9, 0), (10, 0), (11, 0)]) == [0x11, 0x22, 0xFF, 0]


@pytest.mark.parametrize(
    ("text", "registers", "latches", "memories"),
    [
        ("reg [7:0] m [4]; always @(posedge clk) m[b[1:0]] <= a; assign y = m[a[1:0]];", 0, 0, 1),
        (
            "reg [7:0] m [20]; always @(posedge clk) for (int i = 0; i < 20; i++) m[i] <= a + i;"
            " assign y = m[1];",
            160,
            0,
            0,
        ),
        (f"always_comb case (a[4:0]) {TABLE} default: y = 0; endcase", 0, 0, 1),
        ("reg [7:0] t; always @(posedge clk) begin t = a + b; y <= t * t; end", 16, 0, 0),
        ("reg [7:0] unused; always @(posedge clk) unused <= a; assign y = 0;", 8, 0, 0),
        ("always @* case (a[1:0]) 0, 3: y = b; 1: y = 1; 2: y = a; endcase", 0, 0, 0),
        ("always @* casez (a[1:0]) 2'b1?: y = b; 2'b0?: y = a; endcase", 0, 0, 0),
        ("always @* case (a[1:0]) 0, 3: y = {a, b}; 1: y = {b, a}; endcase", 0, 16, 0),
    ],
)
def test_storage_that_is_inferred(
    htscan: Htscan, text: str, registers: int, latches: int, memories: int
) -> None:
    report = stats(htscan, text)
    assert (report["registers"], report["latches"], report["memories"]) == (registers, latches, memories)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("mystery u(.in(a), .out(y));", "unknown-module"),
        ("assign y = nowhere::value;", "unknown-package"),
        ("assign y = missing(a);", "unknown-function"),
        ("assign y = $random;", "unsupported"),
        ("always @(posedge clk) begin y <= a; @(posedge clk) y <= b; end", "unsupported"),
        ("always @(posedge clk) if (a == 3) force y = b;", "unsupported"),
        ("always @(posedge clk) hidden <= a;", "undeclared"),
        ("initial begin y = 0; #100 y = 1; end", "unsupported"),
        ("always_comb for (y = 0; y != {a, b}; y += b) ;", "unsupported"),
        ('reg [7:0] m [32]; initial $readmemh("absent.hex", m); assign y = m[a];', "missing-data"),
    ],
)
def test_what_is_not_lowered_is_listed_and_the_rest_goes_on(htscan: Htscan, text: str, kind: str) -> None:
    report = stats(htscan, f"{text}\nreg [4:0] kept; always @(posedge clk) kept <= kept + a;")
    assert [(entry["kind"], entry["line"]) for entry in report["unread"]] == [(kind, 3)]
    assert report["registers"] >= 5


def test_code_for_simulation_alone_is_passed_over(htscan: Htscan) -> None:
    text = """integer file; real seen; string names [$];
              initial begin file = $fopen("log"); #5 names.push_back("x"); end
              always @(posedge clk) begin y <= a; seen = $realtime; if ($time > 5) $display(b); end"""
    assert simulate(htscan, text, [(1, 0), (2, 0)]) == [0, 1]


BOMBS = {
    "generate loop": ("for (genvar i = 0; i >= 0; i = i) begin : g end", "generate-steps"),
    "nested generate": (
        "for (genvar i = 0; i < 9999; i++) for (genvar j = 0; j < 9999; j++) wire w;",
        "generate-steps",
    ),
    "loop": ("always_comb while (1) y = y + a;", "loop-steps"),
    "wide loop": ("logic [999999:0] v; always_comb forever v = ~v;", "loop-steps"),
    "recursion": (
        "function automatic int f(int n); return f(n + 1); endfunction assign y = f(0);",
        "call-depth",
    ),
    "branching recursion": (
        "function automatic int f(int n); return n ? f(n - 1) + f(n - 1) : 1; endfunction assign y = f(99);",
        "loop-steps",
    ),
    "width": ("wire [2000000000:0] v;", "width"),
    "replication": ("assign y = {99999{{99999{a}}}};", "width"),
    "wide division": ("localparam [999999:0] K = '1; assign y = K / 3;", "loop-steps"),
    "memory": ("reg [31:0] m [0:2000000000][0:2000000000];", "memory-bits"),
    "depth": ("module m #(N = 0); m #(N + 1) u(); endmodule ---- m u();", "hierarchy-depth"),
    "instances": (
        "module m #(N = 40); if (N) begin m #(N - 1) u(), v(); end endmodule ---- m u();",
        "instances",
    ),
    "bodies": (
        "module m #(N = 40, [63:0] K = 0); if (N) begin m #(N - 1, 2 * K) u();"
        " m #(N - 1, 2 * K + 1) v(); end endmodule ---- m u();",
        "generate-steps",
    ),
    "many long loops": (
        "module m #(N = 0) (output int v); always_comb for (int i = 0; i < 4000; i++) v = i; endmodule"
        " ---- for (genvar i = 0; i < 999; i++) m #(i) u();",
        "loop-steps",
    ),
}


@pytest.mark.parametrize("name", BOMBS)
def test_bomb_meets_a_named_limit(htscan: Htscan, name: str) -> None:
    text, limit = BOMBS[name]
    lowered = ["--limit", "loop-steps=200000", "--limit", "generate-steps=20000"]
    run = htscan("stats", htscan.write("top.sv", design(text)), "--top", "top", *lowered, status=ERROR)
    assert f"--limit {limit}=N" in run.stderr


def test_module_that_contains_itself(htscan: Htscan) -> None:
    run = htscan(
        "stats", htscan.write("top.sv", design("module m; m u(); endmodule ---- m u();")), status=ERROR
    )
    assert "[recursive-module]" in run.stderr


def test_long_chains(htscan: Htscan) -> None:
    length = 20000
    parameters = "".join(f"localparam P{i + 1} = P{i} + 1;\n" for i in range(length))
    wires = "".join(f"wire [7:0] w{i + 1} = w{i};\n" for i in range(length))
    text = f"localparam P0 = 0; wire [7:0] w0 = a;\n{parameters}{wires} assign y = w{length} + P{length};"
    assert simulate(htscan, text, [(1, 0), (200, 0)]) == [length + 1, length + 200]
