"""scan --against, --secret and --ports."""

import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

import pytest
from conftest import CLEAN, ERROR, FIXTURES, TROJAN, Htscan

CIPHER = (FIXTURES / "prior" / "cipher.v").read_text()
PINS = ["clk", "rst", "load", "key", "plain", "result", "done"]

NETLIST = """module top (a, b, c, d, clk, y, z);
  input a, b, c, d, clk;
  output y, z;
  nand g1 (n1, a, b);
  nor g2 (n2, c, q);
  xor g3 (n3, n1, n2);
  and g4 (y, n3, d);
  or g5 (n5, n3, a);
  dff g6 (.CK(clk), .D(n5), .Q(q), .RN(1'b1), .SN(1'b1));
  and g7 (z, q, b);
endmodule
"""


def cipher(htscan: Htscan, *macros: str) -> Path:
    """The cipher with its conditions resolved, so that it has no other build."""
    branch = re.compile(r"`ifdef (\w+)\n(.*?)(?:`else\n(.*?))?`endif\n", re.DOTALL)
    text = branch.sub(lambda match: (match[2] if match[1] in macros else match[3]) or "", CIPHER)
    return htscan.write("-".join(["cipher", *macros]) + ".v", text)


def rewritten(htscan: Htscan, design: Path, rewrites: str) -> Path:
    htscan("mutate", design, "--rewrite", rewrites, "-o", "variants", status=0)
    return next((htscan.folder / "variants").glob("*-m1*"))


def synthesized(design: Path) -> Path:
    if not shutil.which("yosys"):
        pytest.skip("needs Yosys")
    netlist = design.with_suffix(".gates.v")
    script = f"synth -flatten; abc -g NAND; opt_clean -purge; write_verilog -noattr -noexpr {netlist}"
    subprocess.run(["yosys", "-q", "-p", script, design], check=True)
    return netlist


def of_kind(report: Any, kind: str) -> list[Any]:
    return [finding for finding in report["findings"] if finding["kind"] == kind]


def text_at(finding: Any, role: str) -> str:
    places = [place for place in finding["locations"] if place["role"] == role]
    return "\n".join(
        line
        for place in places
        for line in Path(place["file"]).read_text().splitlines()[place["first_line"] - 1 : place["last_line"]]
    )


# ---- --against ----


def test_a_rewrite_has_no_new_logic(htscan: Htscan) -> None:
    design = cipher(htscan, "BACK_DOOR", "HEATER")
    report = htscan.json(
        "scan", rewritten(htscan, design, "all,rename-ports"), "--against", design, status=CLEAN
    )
    assert report["findings"] == []


def test_new_logic_is_located_and_fired(htscan: Htscan) -> None:
    old = rewritten(htscan, cipher(htscan), "all,rename-ports")
    options = ["--against", old, "--witness-dir", "evidence"]
    (finding,) = htscan.json("scan", cipher(htscan, "BACK_DOOR"), *options, status=TROJAN)["findings"]
    assert finding["kind"] == "new-logic" and finding["explanation"]["victims"] == ["result"]
    assert "16'hc0de" in text_at(finding, "trigger") and "opened ? round_key" in text_at(finding, "payload")
    assert "mixed" not in text_at(finding, "trigger") + text_at(finding, "payload")
    assert finding["witness"]["status"] == "fired"


def test_each_change_is_a_finding_and_the_rare_one_ranks_first(htscan: Htscan) -> None:
    new = cipher(htscan, "BACK_DOOR", "HEATER", "DEBUG_PORT")
    findings = htscan.json("scan", new, "--against", cipher(htscan), status=TROJAN)["findings"]
    added = [re.search(r"adds `(\w+)`", finding["summary"]) for finding in findings]
    names = [match[1] for match in added if match]
    assert names[0] == "opened" and sorted(names) == ["debug", "heater", "opened"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("round == 3'd7;", "round == 3'd6;"),
        ("result = state;", "result = {state[15:2], state[0], state[1]};"),
        ("if (rst) round <= 3'd7;", "if (rst) round <= 3'd5;"),
        ("always @(posedge clk)\n", "always @(negedge clk)\n"),
        ("state <= plain;", "state <= plain ^ (key == 16'h1234 && plain == 16'h5678);"),
    ],
)
def test_the_smallest_change_is_found(htscan: Htscan, old: str, new: str) -> None:
    design = cipher(htscan)
    changed = htscan.write("changed.v", design.read_text().replace(old, new))
    assert of_kind(htscan.json("scan", changed, "--against", design, status=TROJAN), "new-logic")


def test_the_order_of_ports_does_not_matter(htscan: Htscan) -> None:
    design = cipher(htscan)
    text = (
        design.read_text().replace("clk, rst, load", "load, clk, rst").replace("key, plain,", "plain, key,")
    )
    assert (
        htscan.json("scan", htscan.write("other.v", text), "--against", design, status=CLEAN)["findings"]
        == []
    )


def test_a_large_memory_is_compared_by_what_it_stores(htscan: Htscan) -> None:
    source = """module ram (input clk, we, swap, input [13:0] at, input [31:0] a, b, output reg [31:0] q);
  reg [31:0] cells [0:16383];
  always @(posedge clk) begin q <= cells[at]; if (we) WRITE end
endmodule"""
    old = htscan.write("old.v", source.replace("WRITE", "if (swap) cells[at] <= a; else cells[at] <= b;"))
    same = htscan.write("same.v", source.replace("WRITE", "cells[at] <= swap ? a : b;"))
    bad = htscan.write("bad.v", source.replace("WRITE", "if (at != 14'h2bad) cells[at] <= swap ? a : b;"))
    htscan("scan", same, "--against", old, status=CLEAN)
    (finding,) = htscan.json("scan", bad, "--against", old, status=TROJAN)["findings"]
    assert finding["explanation"]["victims"] == ["cells"]


def test_only_the_new_gates_of_a_netlist_are_named(htscan: Htscan) -> None:
    old = rewritten(htscan, htscan.write("old.v", NETLIST), "rename-ports")
    trojan = "not t1 (m1, d); and t2 (m2, m1, q, c); xor t3 (n1, m0, m2); nand g1 (m0, a, b);"
    new = htscan.write("new.v", NETLIST.replace("nand g1 (n1, a, b);", trojan))
    (finding,) = htscan.json("scan", new, "--against", old, status=TROJAN)["findings"]
    assert finding["gates"] == ["t1", "t2", "t3"]


def test_a_rewritten_netlist_has_no_new_logic(htscan: Htscan) -> None:
    design = htscan.write("old.v", NETLIST)
    assert (
        htscan.json("scan", rewritten(htscan, design, "all"), "--against", design, status=CLEAN)["findings"]
        == []
    )


def test_added_gates_are_listed_though_they_change_nothing(htscan: Htscan) -> None:
    host = """module top (input [7:0] i, input a, b, output x, y, z);
  nor g1 (x, i[0], i[1]); xor g2 (y, i[2], i[3], i[4], i[5], i[6], i[7]); and g3 (z, a, b);
endmodule"""
    trojan = "and t1 (m, x, i[2], i[3], i[4], i[5]); and t2 (n, m, i[6], i[0]); xor t3 (z, o, n); and g3 (o,"
    new = htscan.write("new.v", host.replace("and g3 (z,", trojan))
    (finding,) = htscan.json("scan", new, "--against", htscan.write("old.v", host))["findings"]
    assert finding["gates"] == ["t1", "t2", "t3"] and finding["status"] == "dormant"


def test_rtl_is_the_reference_for_its_netlist(htscan: Htscan) -> None:
    design = cipher(htscan)
    assert htscan.json("scan", synthesized(design), "--against", design, status=CLEAN)["findings"] == []
    infected = synthesized(cipher(htscan, "BACK_DOOR"))
    (finding,) = htscan.json("scan", infected, "--against", design, status=TROJAN)["findings"]
    assert "adds `opened`" in finding["summary"]
    assert 0 < len(finding["gates"]) < htscan.json("stats", infected)["gates"] / 2


def test_a_new_ifdef_branch_is_new_logic(htscan: Htscan) -> None:
    report = htscan.json("scan", FIXTURES / "prior" / "cipher.v", "--against", cipher(htscan), status=TROJAN)
    assert all("defined" in finding["build"] for finding in report["findings"])


def test_a_broken_reference_is_an_error(htscan: Htscan) -> None:
    broken = htscan.write("broken.v", "module top (input a);\nassign = ;\nendmodule")
    message = htscan("scan", cipher(htscan), "--against", broken, status=ERROR).stderr
    assert "--against" in message and "broken.v:2" in message


# ---- --secret ----


def victims(findings: list[Any]) -> list[str]:
    return sorted(name for finding in findings for name in finding["explanation"]["victims"])


@pytest.mark.parametrize("is_netlist", [False, True])
@pytest.mark.parametrize(
    ("macro", "leaks"),
    [("NONE", []), ("DEBUG_PORT", ["debug"]), ("ANTENNA", ["antenna"]), ("BACK_DOOR", ["result"])],
)
def test_paths_around_the_cipher_are_flagged(
    htscan: Htscan, macro: str, leaks: list[str], is_netlist: bool
) -> None:
    design = cipher(htscan, macro)
    report = htscan.json("scan", synthesized(design) if is_netlist else design, "--secret", "key")
    assert victims(of_kind(report, "secret-leak")) == leaks
    assert victims(of_kind(report, "secret-path")) == ([] if macro == "BACK_DOOR" else ["result"])


def test_a_leak_names_its_path_and_lines(htscan: Htscan) -> None:
    report = htscan.json("scan", cipher(htscan, "DEBUG_PORT", "HEATER"), "--secret", "key", status=TROJAN)
    copied, burnt = of_kind(report, "secret-leak")
    assert "is copied to the output `debug` by way of `round_key`" in copied["summary"]
    assert "assign debug" in text_at(copied, "payload")
    assert "nothing reads: `heater`" in burnt["summary"]


@pytest.mark.parametrize(
    ("secret", "leaks"), [("key[15:4]", []), ("key[3]", ["antenna"]), ("cipher.key", ["antenna"])]
)
def test_a_secret_may_be_some_bits_or_a_path(htscan: Htscan, secret: str, leaks: list[str]) -> None:
    report = htscan.json("scan", cipher(htscan, "ANTENNA"), "--secret", secret)
    assert victims(of_kind(report, "secret-leak")) == leaks


def test_a_secret_in_an_instance_leaves_by_the_scan_chain(htscan: Htscan) -> None:
    source = """module keeper (input clk, se, si, input [7:0] d, output reg [7:0] key);
  genvar i;
  for (i = 0; i < 8; i = i + 1) always @(posedge clk) key[i] <= se ? (i ? key[i ? i - 1 : 0] : si) : d[i];
endmodule
module top (input clk, se, si, input [7:0] d, plain, output [7:0] result, output so);
  wire [7:0] stored;
  keeper u (clk, se, si, d, stored);
  assign result = plain ^ stored;
  assign so = se & stored[7];
endmodule"""
    report = htscan.json("scan", htscan.write("top.v", source), "--secret", "u.key", status=TROJAN)
    assert victims(of_kind(report, "secret-leak")) == ["so"]


@pytest.mark.parametrize("secret", ["kee", "key[99]"])
def test_a_secret_that_is_not_there_is_an_error(htscan: Htscan, secret: str) -> None:
    assert f"--secret {secret}" in htscan("scan", cipher(htscan), "--secret", secret, status=ERROR).stderr


# ---- --ports ----


@pytest.mark.parametrize(
    ("name", "contents"),
    [
        ("pins.txt", "# data sheet\n" + "\n".join(PINS)),
        ("pins.txt", "\ufeff" + ", ".join(PINS).upper() + "\r\n"),
        (
            "pins.v",
            "input clk, rst, load;\ninput wire [15:0] key, plain; // data\noutput result [15:0], done;",
        ),
        (
            "pins.csv",
            "Cipher pins\n\nPin;Name;Use\n"
            + "".join(f"{n};{pin};peek debug\n" for n, pin in enumerate(PINS)),
        ),
    ],
)
def test_pins_beyond_the_data_sheet_are_flagged(htscan: Htscan, name: str, contents: str) -> None:
    sheet = htscan.write(name, contents)
    run = htscan("scan", cipher(htscan), "--ports", sheet)
    assert "extra-pin" not in run.stdout and not run.stderr
    report = htscan.json("scan", cipher(htscan, "DEBUG_PORT"), "--ports", sheet, status=TROJAN)
    assert sorted(finding["summary"] for finding in of_kind(report, "extra-pin")) == [
        "The data sheet lacks the input `peek`, which controls `debug`.",
        "The data sheet lacks the output `debug`, which shows `peek` and `round_key`.",
    ]


def test_an_extra_pin_of_a_netlist_names_its_gates(htscan: Htscan) -> None:
    sheet = htscan.write("pins.txt", "a b c clk y z")
    (finding,) = of_kind(htscan.json("scan", htscan.write("n.v", NETLIST), "--ports", sheet), "extra-pin")
    assert finding["gates"] == ["g4"] and finding["explanation"]["victims"] == ["y"]


def test_extra_bits_and_missing_pins_are_told(htscan: Htscan) -> None:
    sheet = htscan.write("pins.txt", " ".join(PINS).replace("plain", "plain[7:0] vdd"))
    run = htscan("scan", cipher(htscan), "--ports", sheet, status=TROJAN)
    assert "lacks some bits of the input `plain`" in run.stdout and "lists 'vdd'" in run.stderr


@pytest.mark.parametrize(("name", "contents"), [("pins.txt", "# none"), ("pins.csv", "a,b\n1,2")])
def test_a_data_sheet_without_pins_is_an_error(htscan: Htscan, name: str, contents: str) -> None:
    assert (
        name in htscan("scan", cipher(htscan), "--ports", htscan.write(name, contents), status=ERROR).stderr
    )
