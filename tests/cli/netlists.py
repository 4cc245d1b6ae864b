"""Builds small netlists for the tests: a multiply-accumulate unit, with or without a Trojan."""

import random
import re
from dataclasses import dataclass, field

WIDTH = 8


@dataclass
class Netlist:
    """Gates in the contest's style. `trojan` names those that were added while `is_hostile` was set."""

    lines: list[str] = field(default_factory=list)
    trojan: list[str] = field(default_factory=list)
    is_hostile: bool = False

    def add(self, cell: str, pins: str) -> None:
        name = f"u{len(self.lines)}"
        self.lines.append(f"{cell} {name} ({pins});")
        if self.is_hostile:
            self.trojan.append(name)

    def gate(self, kind: str, *inputs: str, output: str = "") -> str:
        output = output or f"w{len(self.lines)}"
        self.add(kind, ", ".join([output, *inputs]))
        return output

    def store(self, state: str, value: str) -> str:
        self.add("dff", f".Q({state}), .D({value}), .CK(clk), .RN(rst_n), .SN(1'b1)")
        return state

    def mux(self, select: str, zero: str, one: str) -> str:
        return self.gate(
            "nand", self.gate("nand", self.gate("not", select), zero), self.gate("nand", select, one)
        )

    def sum(self, left: list[str], right: list[str]) -> list[str]:
        bits, carry = [self.gate("xor", left[0], right[0])], self.gate("and", left[0], right[0])
        for index in range(1, len(left)):
            differ = self.gate("xor", left[index], right[index])
            bits.append(self.gate("xor", differ, carry))
            if index + 1 < len(left):
                carry = self.gate(
                    "or", self.gate("and", left[index], right[index]), self.gate("and", differ, carry)
                )
        return bits

    def text(self, seed: int | None = None) -> str:
        """With a seed, the gates are shuffled, and they and the inner nets are renamed."""
        lines = list(self.lines)
        if seed is not None:
            random.Random(seed).shuffle(lines)
            lines = [re.sub(r"\b([uw])(\d+)\b", lambda m: f"{m[1]}x{m[2][::-1]}", line) for line in lines]
        head = (
            "module unit (clk, rst_n, load, a, b, op, y, lit);\n"
            f"input clk, rst_n, load; input [{WIDTH - 1}:0] a, b; input [3:0] op;\n"
            f"output [{WIDTH - 1}:0] y; output [15:0] lit;\n"
        )
        return head + "\n".join(lines) + "\nendmodule\n"


def _trigger(unit: Netlist, watched: list[str], timing: str) -> str:
    half = len(watched) // 2
    match = unit.gate("nor", unit.gate("nand", *watched[:half]), unit.gate("nand", *watched[half:]))
    if timing == "combinational":
        return match
    unit.store("c0", unit.gate("xor", "c0", match))
    carry = unit.gate("and", "c0", match)
    unit.store("c1", unit.gate("xor", "c1", carry))
    unit.store("c2", unit.gate("xor", "c2", unit.gate("and", "c1", carry)))
    return unit.gate("and", "c0", "c1", "c2")


def build(timing: str = "") -> Netlist:
    """`timing` is "combinational" or "counter" for a Trojan that inverts y[3]."""
    unit = Netlist()
    a = [unit.store(f"ra{i}", unit.mux("load", f"ra{i}", f"a[{i}]")) for i in range(WIDTH)]
    b = [unit.store(f"rb{i}", f"b[{i}]") for i in range(WIDTH)]
    product = [unit.gate("and", bit, b[0]) for bit in a]
    rows = []
    for row in range(1, WIDTH):
        rows.append([unit.gate("and", bit, b[row]) for bit in a[: WIDTH - row]])
        product[row:] = unit.sum(product[row:], rows[-1])
    total = [f"t{i}" for i in range(WIDTH)]
    for state, value in zip(total, unit.sum(total, product)):
        unit.store(state, value)
    code = [[unit.gate("not", f"op[{i}]"), f"op[{i}]"] for i in range(4)]
    decoded = [unit.gate("and", *(code[i][value >> i & 1] for i in range(4))) for value in range(16)]
    for value, line in enumerate(decoded):
        unit.store(f"lit[{value}]", line)
    for i, bit in enumerate(total):
        unit.is_hostile = bool(timing) and i == 3
        if unit.is_hostile:
            watched = [decoded[11], rows[0][5], rows[2][0], rows[4][2], rows[6][0], rows[1][3]]
            unit.gate("xor", bit, _trigger(unit, watched, timing), output="y[3]")
        else:
            unit.gate("buf", bit, output=f"y[{i}]")
    unit.is_hostile = False
    return unit


def vectors(count: int) -> str:
    draw = random.Random(1).getrandbits
    rows = (f"{int(i > 0)} {draw(1):x} {draw(WIDTH):x} {draw(WIDTH):x} {draw(4):x}\n" for i in range(count))
    return "rst_n load a b op\n" + "".join(rows)
