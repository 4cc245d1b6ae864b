"""Bombs meet a named limit, and long but ordinary code does not."""

import gzip

import pytest
from conftest import ERROR, Htscan


def module(body: str) -> str:
    return f"module m(input clk, input [31:0] a, output reg [31:0] y);\n{body}\nendmodule\n"


def doubling(leaf: str) -> str:
    lines = [f"`define M{n + 1} `M{n} `M{n}\n" for n in range(60)]
    return f"`define M0 {leaf}\n" + "".join(lines) + module("assign y = a `M60;")


BOMBS: dict[str, tuple[str, str | bytes]] = {
    "macro that calls itself": ("macro-depth", "`define M(x) `M(x)\n`M(1)"),
    "doubling macros": ("expansion-bytes", doubling("+ a")),
    "doubling empty macros": ("expansion-bytes", doubling("")),
    "doubling argument": ("expansion-bytes", "`define M(x) `M(x x x x)\n`M(1)"),
    "file that includes itself": ("include-depth", '`include "bomb.v"\n' + module("")),
    "parentheses": ("nesting", module("assign y = " + "(" * 100_000)),
    "operators": ("nesting", module("assign y = " + "~" * 100_000)),
    "selects": ("nesting", module("assign y = a" + "[0]" * 100_000 + ";")),
    "shifts": ("nesting", module("assign y = a" + " << a" * 100_000 + ";")),
    "blocks": ("nesting", module("always " + "begin " * 100_000)),
    "types": ("nesting", "typedef " + "struct { " * 100_000),
    "modules": ("nesting", "module m; " * 100_000),
    "literal": ("width", module("assign y = 4000000000'd0;")),
    "gzip": ("gzip-ratio", gzip.compress(b" " * (1 << 20)) * 4000),
    "vector": ("width", module("wire [2000000000:0] w = a; assign y = ^w;")),
    "memory": (
        "memory-bits",
        module("reg [31:0] r [0:2000000000]; always @(posedge clk) r[a] <= a; assign y = r[a];"),
    ),
    "generate": ("generate-steps", module("for (genvar i = 0; i >= 0; i = i + 1) begin : g end")),
    "loop": ("loop-steps", module("always @* begin y = 0; while (1) y = y + 1; end")),
    "function": (
        "call-depth",
        module("function automatic int f(int n); f = f(n + 1); endfunction assign y = f(0);"),
    ),
    "hierarchy": ("hierarchy-depth", "module m #(N = 0) (input a); m #(N + 1) u(a); endmodule"),
    "instances": (
        "instances",
        "module m40(input a); endmodule\n"
        + "".join(f"module m{n}(input a); m{n + 1} u(a), v(a); endmodule\n" for n in range(40)),
    ),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_meets_its_limit(htscan: Htscan, name: str) -> None:
    limit, text = BOMBS[name]
    assert f"--limit {limit}=N" in htscan("stats", htscan.write("bomb.v", text), status=ERROR).stderr


def test_doubling_includes_meet_a_limit(htscan: Htscan) -> None:
    for n in range(40):
        htscan.write(f"h{n}.vh", f'`include "h{n + 1}.vh"\n' * 2)
    htscan.write("h40.vh", "")
    assert "expansion-bytes" in htscan("stats", "h0.vh", status=ERROR).stderr


def test_a_limit_can_be_moved(htscan: Htscan) -> None:
    source = htscan.write("m.v", module("assign y = " + "(" * 1200 + "a" + ")" * 1200 + ";"))
    htscan("stats", source, status=ERROR)
    htscan("stats", source, "--limit", "nesting=1500", status=0)


LONG = {
    "else if": "always @* "
    + "".join(f"if (a[11:0] == {n}) y = {n * 7}; else " for n in range(3000))
    + "y = 0;",
    "?:": "assign y = " + "".join(f"a[11:0] == {n} ? {n * 7} : " for n in range(3000)) + "0;",
    "|": "assign y = 0" + "".join(f" | a[11:0] == {n * 2}" for n in range(3000)) + ";",
}


@pytest.mark.parametrize("name", LONG)
def test_long_chains_are_no_bombs(htscan: Htscan, name: str) -> None:
    report = htscan.json("stats", htscan.write("m.v", module(LONG[name])), status=0)
    assert report["gates"] > 1000 and not report["unread"]
