"""How the default scan grows, on made-up designs that nothing was tuned on.

Each size is set beside twelve times the one before. SCALING_GATES=10000000 adds the largest netlist.
"""

import os
import random
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import HTSCAN, Row, measure

Maker = Callable[[int], Iterator[str]]


def netlist(gates: int) -> Iterator[str]:
    """Random logic that reads mostly nearby nets, with a flip-flop for every ten gates."""
    chance = random.Random(1)
    yield "module top(clk, a, y);\ninput clk; input [63:0] a; output [63:0] y;\n"
    for net in range(gates):
        first, second = (f"n{net - chance.randint(1, 60)}" if net >= 64 else f"a[{net}]" for _ in range(2))
        if net % 10 == 9:
            yield f"dff g{net}(.CK(clk), .D({first}), .Q(n{net}), .RN(1'b1), .SN(1'b1));\n"
        else:
            kind = chance.choice(["nand", "nor", "xor", "xnor"])
            yield f"{kind} g{net}(n{net}, {first}, {f'n{net - 1}' if net else second});\n"
    yield from (f"buf o{bit}(y[{bit}], n{gates - 1 - bit * (gates // 64)});\n" for bit in range(64))
    yield "endmodule\n"


def rtl(lines: int, stage: Callable[[int], str]) -> Iterator[str]:
    yield "module top(input clk, input [31:0] a, output [31:0] y);\nwire [31:0] r0 = a;\n"
    for index in range(1, lines // 2 + 1):
        yield f"reg [31:0] r{index};\nalways @(posedge clk) {stage(index)}\n"
    yield f"assign y = r{lines // 2};\nendmodule\n"


def chain(lines: int) -> Iterator[str]:
    return rtl(lines, lambda at: f"r{at} <= r{at - 1}[3:0] == 4'd{at % 16} ? a : r{at - 1} + 32'd{at};")


def fan_out(lines: int) -> Iterator[str]:
    return rtl(lines, lambda at: f"if (a == 32'd{at}) r{at} <= r{at - 1};")


def hierarchy(lines: int) -> Iterator[str]:
    """Stacks of modules 500 deep."""
    count = lines // 4
    ports = "(input clk, input [31:0] a, output reg [31:0] y);\nwire [31:0] w;"
    for index in range(count):
        below = "assign w = a;" if index % 500 == 0 else f"m{index - 1} u(clk, a, w);"
        yield f"module m{index}{ports} {below}\n"
        yield f"always @(posedge clk) y <= w[7:0] == 8'd{index % 256} ? a : ~w;\nendmodule\n"
    tops = [*range(499, count - 1, 500), count - 1]
    yield f"module top(input clk, input [31:0] a, output [{32 * len(tops) - 1}:0] y);\n"
    yield from (f"m{index} u{at}(clk, a, y[{32 * at} +: 32]);\n" for at, index in enumerate(tops))
    yield "endmodule\n"


def series(name: str, make: Maker, largest: int) -> Iterator[Row]:
    size, before = 10_000, None
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "top.v"
        while size <= largest:
            with path.open("w") as file:
                file.writelines(make(size))
            cost = measure(HTSCAN, "scan", "-q", path, runs=3 if size < 10**6 else 1, statuses=(0, 1, 3))
            if before:
                job, peer = f"scan {size:,} {name}", "12 times a tenth"
                yield Row(job, peer, cost.seconds, 12 * before.seconds, goal=1)
                if size == largest:
                    yield Row(f"{job}, memory", peer, cost.megabytes, 12 * before.megabytes, "MB", goal=1)
            size, before = size * 10, cost


def rows() -> Iterator[Row]:
    yield from series("gates", netlist, int(os.environ.get("SCALING_GATES", 10**6)))
    yield from series("lines, deep chain", chain, 10**6)
    yield from series("lines, wide fan-out", fan_out, 10**6)
    yield from series("lines, deep hierarchy", hierarchy, 10**6)
