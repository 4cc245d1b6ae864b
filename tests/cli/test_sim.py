"""The sim command: vector files, settling, and what random stimulus shows."""

import math
from typing import Any

import pytest
from conftest import ERROR, FIXTURES, Htscan
from icarus import needs_icarus, random_vectors, run_icarus, vector_file, vector_testbench

ACCUMULATOR = """
module accumulator (input tick, input clear, input [7:0] step, output reg [7:0] total, output is_zero);
  always @(posedge tick) total <= clear ? 0 : total + step;
  assign is_zero = total == 0;
endmodule
"""
TOTALS = "total is_zero\n00 1\n00 1\n0a 0\n09 0\n"


def signals(report: Any) -> dict[str, Any]:
    return {signal["name"]: signal for signal in report["signals"]}


def roles(report: Any) -> dict[str, tuple[str, int]]:
    return {control["name"]: (control["role"], control["active"]) for control in report["controls"]}


@pytest.mark.parametrize(
    "vectors",
    [
        b"clear step\n1 0\n0 a\n0 ff\n0 1\n",
        b"\xef\xbb\xbf# by hand\r\nstep\tclear\r\n\r\n00 1\r\n0x0A 0 // ten\r\nF_F 0\r\n1 0",
        b'"clear","step"\n1,0\n0,a\n0,ff\n0,1\n,\n',
    ],
)
def test_outputs_are_taken_before_the_edge(htscan: Htscan, vectors: bytes) -> None:
    design = htscan.write("design.v", ACCUMULATOR)
    assert htscan("sim", design, "--vectors", htscan.write("in.txt", vectors), status=0).stdout == TOTALS


def test_listed_clock_is_an_input_like_any_other(htscan: Htscan) -> None:
    vectors = htscan.write("in.txt", "tick clear step\n0 0 3\n1 0 3\n1 0 3\n0 0 3\n1 0 3\n")
    report = htscan.json("sim", htscan.write("design.v", ACCUMULATOR), "--vectors", vectors, status=0)
    assert [row[0] for row in report["cycles"]] == ["00", "03", "03", "03", "06"]


@pytest.mark.parametrize(
    "vectors, place, cause",
    [
        ("clear stop\n", "in.txt:1:7", "not an input port"),
        ("clear clear\n", "in.txt:1:7", "twice"),
        ("clear step\n0 1\n0\n", "in.txt:3:1", "values on this line: 1"),
        ("clear step\n0 100\n", "in.txt:2:3", "too large"),
        ("clear step\n0 xx\n", "in.txt:2:3", "not a hexadecimal number"),
        ("clear,step\n#N/A,1\n", "in.txt:2:1", "not a hexadecimal number"),
        ("", "in.txt", "empty"),
    ],
)
def test_bad_vectors_are_refused_with_their_place(
    htscan: Htscan, vectors: str, place: str, cause: str
) -> None:
    htscan.write("in.txt", vectors)
    run = htscan("sim", htscan.write("design.v", ACCUMULATOR), "--vectors", "in.txt", status=ERROR)
    assert place in run.stderr and cause in run.stderr and not run.stdout


@needs_icarus
def test_every_style_of_clocking_settles_as_in_icarus(htscan: Htscan) -> None:
    design = FIXTURES / "simulation" / "clocking.v"
    inputs = {"rst": 1, "enable": 1, "data": 4}
    vectors = random_vectors(inputs, 400, seed=1, resets={"rst": 1})
    run = htscan("sim", design, "--vectors", htscan.write("in.txt", vector_file(inputs, vectors)), status=0)
    names, *ours = run.stdout.splitlines()
    outputs = {name: 1 if name == "stored" else 4 for name in names.split()}
    bench = htscan.write("bench.v", vector_testbench("clocking_styles", ["clk"], inputs, outputs, vectors))
    assert ours == run_icarus(htscan.folder, "bench", [design, bench], ["-g2012"]).splitlines()[: len(ours)]
    assert "combinational loop" in run.stderr


def test_ring_oscillator_ends_and_switches(htscan: Htscan) -> None:
    source = "module ring(input go, output a); nand (a, go, c); not (b, a); not (c, b); endmodule"
    report = htscan.json("sim", htscan.write("ring.v", source), "--random", 50, status=0)
    assert signals(report)["a"]["activity"] > 0.2


def test_probabilities_and_computed_rarity(htscan: Htscan) -> None:
    source = """
    module m (input a, input b, input [127:0] key, input [7:0] byte_in, output [4:0] out);
      reg [31:0] count;
      reg [3:0] hits;
      reg seen;
      wire match = key == 128'h0123456789abcdef0123456789abcdef, last = &count, nibble = &byte_in[3:0];
      wire stuck = !b & nibble;
      always @(posedge a)
        if (!b) {count, hits, seen} <= 0;
        else {count, hits, seen} <= {count + 32'd1, hits + match, seen | match};
      assign out = {last, nibble, seen, hits[3], stuck};
    endmodule"""
    report = htscan.json("sim", htscan.write("m.v", source), "--random", 255, "--lanes", 1000, status=0)
    assert roles(report) == {"a": ("clock", 1), "b": ("reset", 0)} and report["lanes"] == 1024
    found = signals(report)
    assert found["nibble"]["probability"] == pytest.approx(1 / 16, rel=0.05) and found["nibble"]["rare"]
    assert found["nibble"]["activity"] == pytest.approx(2 * 15 / 256, rel=0.05)
    assert found["count[0]"]["probability"] == pytest.approx(0.5, abs=0.01)
    assert found["count[1]"]["activity"] == pytest.approx(0.5, abs=0.01)
    for name, bits in {"match": 128, "seen": 128, "last": 32, "hits[3]": 131}.items():
        assert math.isclose(found[name]["rarity"], bits, abs_tol=1.5), name
    assert found["stuck"]["rarity"] is None


def test_scan_enable_and_both_modes(htscan: Htscan) -> None:
    source = """
    module m (input p, input q, input r, input [3:0] s, output reg [7:0] state);
      always @(posedge p) state <= !q ? {state[6:0], r} : {8{&s}} & ~{state[0], state[7:1]};
    endmodule"""
    report = htscan.json("sim", htscan.write("m.v", source), "--random", 200, status=0)
    assert roles(report) == {"p": ("clock", 1), "q": ("scan-enable", 0)}
    first = signals(report)["state[0]"]
    assert first["probability"] < 0.07 and first["test_probability"] > 0.25


def test_gated_clock_and_synchronised_reset(htscan: Htscan) -> None:
    source = """
    module m (input u, input v, input w, input load, output reg [7:0] count);
      reg [1:0] released;
      always @(posedge u or negedge v) if (!v) released <= 0; else released <= {released[0], 1'b1};
      wire gated = u & w;
      always @(posedge gated or negedge released[1])
        if (!released[1]) count <= 0; else if (load) count <= count + 1;
    endmodule"""
    report = htscan.json("sim", htscan.write("m.v", source), "--random", 20, status=0)
    assert roles(report) == {"u": ("clock", 1), "v": ("reset", 0)}


def test_figures_ignore_names_order_and_threads(htscan: Htscan) -> None:
    gates = [
        "and g(N, A, B);",
        "xor h(D, N, Q);",
        "dff f(.CK(C), .D(D), .Q(Q), .RN(1'b1), .SN(1'b1));",
        "or i(Y, Q, A);",
    ]
    figures = []
    for names, order, jobs in (("ABCYNDQ", 1, 1), ("zyxwvut", -1, 2)):
        ports = ["input A", "input B", "input C", "output Y"][::order]
        source = f"module m({', '.join(ports)}); {' '.join(gates[::order])} endmodule"
        for old, new in zip("ABCYNDQ", names):
            for before in (" ", "("):
                for after in ",)":
                    source = source.replace(before + old + after, before + new + after)
        run = htscan.json("sim", htscan.write("m.v", source), "--random", 30, "--lanes", 2048, "--jobs", jobs)
        figures.append(
            [(signals(run)[name]["probability"], signals(run)[name]["activity"]) for name in names]
        )
    assert figures[0] == figures[1]
