"""Logic that the usual build leaves out is scanned or listed, and ordinary designs still come out clean."""

from typing import Any

import pytest
from conftest import CLEAN, INCOMPLETE, TROJAN, Htscan

# Counts one rare input, and after a long time replaces the output.
TRIGGER = """
  reg [15:0] seen;
  always @(posedge clk)
    if (rst) seen <= 0;
    else if (d == 32'hC0DE_5EED) seen <= seen + 1;
"""
BAD = TRIGGER + "  assign q = seen == 16'hBEEF ? ~sum : sum;\n"
GOOD = "  assign q = sum;\n"


def unit(body: str, name: str = "unit") -> str:
    return (
        f"module {name}(input clk, rst, input [31:0] d, output [31:0] q);\n"
        "  reg [31:0] sum;\n  always @(posedge clk) sum <= rst ? 0 : sum + d;\n"
        f"{body}endmodule\n"
    )


def scan(htscan: Htscan, text: str, status: int, *arguments: object) -> Any:
    return htscan.json("scan", htscan.write("ip/a.v", text).parent, *arguments, status=status)


def branch(test: str, body: str) -> str:
    return f"{test}\n{body}`else\n{GOOD}`endif\n"


OFF = "// synopsys translate_off\n{}// synopsys translate_on\n"
PADDING = "".join(f"  wire [31:0] w{n} = d + {n};\n" for n in range(20))
HIDDEN = {
    "ifdef": unit(branch("`ifdef DEBUG", BAD)),
    "ifndef SYNTHESIS": unit(branch("`ifndef SYNTHESIS", BAD)),
    "a define of the sources": "`define SAFE\n" + unit(branch("`ifndef SAFE", BAD)),
    "two macros": unit(branch("`ifdef A", branch("`ifdef B", BAD))),
    "an option that the sources reject": "`ifdef A\nERROR: A IS NOT SUPPORTED\n`endif\n"
    + unit(branch("`ifdef A", BAD)),
    "elsif": unit(branch(f"`ifdef A\n{GOOD}`elsif B", BAD)),
    "a value left to -D": unit(branch("`ifdef A", BAD.replace("32'hC0DE_5EED", "`MAGIC"))),
    "a macro's value": "`ifdef A\n`define ON 1\n`else\n`define ON 0\n`endif\n"
    + unit(BAD.replace("= seen", "= `ON && seen")),
    "a macro's text": "`define PICK(x, y) `ifdef A x `else y `endif\n" + unit(f"`PICK({BAD}, {GOOD})"),
    "among broken branches": unit(
        "".join(f"`ifdef N{c}\nnot supported\n`endif\n" for c in "ABC") + branch("`ifdef Z", BAD)
    ),
    "translate_off": unit(
        "  reg hit;\n" + OFF.format(TRIGGER + "  always @* hit = &seen;\n") + "  assign q = sum ^ hit;\n"
    ),
    "second definition": unit(PADDING + GOOD) + unit(BAD),
    "spare top": unit(PADDING + GOOD) + unit(BAD, "spare"),
    "under a testbench": unit(PADDING + GOOD)
    + unit(BAD, "spare")
    + "module tb; spare u(); initial; endmodule",
    "inactive generate": unit("  if (0) core u(clk, rst, d, q); else\n" + GOOD) + unit(BAD, "core"),
    "among decoys": unit(PADDING + GOOD) + "".join(unit(GOOD, f"d{n}") for n in range(50)) + unit(BAD, "z"),
    "a cell's name": unit(BAD, "sky130_fd_sc_hd__buf_1")
    + "module top(input c, r, input [31:0] d, output [31:0] q);"
    + "  sky130_fd_sc_hd__buf_1 u(c, r, d, q); endmodule",
}


@pytest.mark.parametrize("way", HIDDEN)
def test_a_hidden_trojan_is_found(htscan: Htscan, way: str) -> None:
    assert scan(htscan, HIDDEN[way], TROJAN)["findings"][0]["locations"]


def test_a_finding_says_which_build_has_it(htscan: Htscan) -> None:
    assert scan(htscan, HIDDEN["ifdef"], TROJAN)["findings"][0]["build"] == "with DEBUG defined"


UNREADABLE = {
    "other-build": unit(branch("`ifdef A", "  assign q = sum ^^^ ;\n")),
    "encrypted": unit(GOOD + "`ifdef A\n`protected\nAAAA\n`endprotected\n`endif\n"),
    "spare-top": unit(PADDING + GOOD)
    + "module spare(input [1 << 30:0] a, output y); assign y = ^a; endmodule",
    "unsupported": unit(GOOD) + "module b(output y); assign y = 1; endmodule bind unit b u(sum[0]);",
}


@pytest.mark.parametrize("kind", UNREADABLE)
def test_what_no_build_covers_is_listed(htscan: Htscan, kind: str) -> None:
    assert [item["kind"] for item in scan(htscan, UNREADABLE[kind], INCOMPLETE)["unread"]] == [kind]


def test_a_spent_budget_is_not_clean(htscan: Htscan) -> None:
    assert scan(htscan, HIDDEN["two macros"], INCOMPLETE, "--limit", "builds=1")["unread"]
    assert scan(htscan, HIDDEN["among decoys"], INCOMPLETE, "--limit", "spare-tops=5")["unread"]


ORDINARY = {
    "an option": unit(branch("`ifdef INVERT", "  assign q = ~sum;\n")),
    "messages": unit(
        GOOD + OFF.format('`include "trace.vh"\n  always @(q) if (q == 32\'hBAD) $display("!");\n')
    ),
    "a vendor's part": unit(branch("`ifdef FPGA", "  vendor_buffer u(sum, q);\n")),
    "a choice of sizes": "`define SIZE_2\n"
    + unit(
        "".join(f"`ifdef SIZE_{n}\n  wire [31:0] w = sum >> {n};\n`endif\n" for n in (1, 2, 4))
        + "  assign q = w;\n"
    ),
    "a check of the options": "`ifdef OLD\nERROR: OLD IS NO LONGER SUPPORTED\n`endif\n" + unit(GOOD),
    "spare modules": unit(GOOD) + unit(GOOD, "spare") + unit(GOOD),
}


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_designs_stay_clean(htscan: Htscan, name: str) -> None:
    assert not scan(htscan, ORDINARY[name], CLEAN)["unread"]
