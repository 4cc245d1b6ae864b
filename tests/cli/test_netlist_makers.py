"""`inject` and `mutate` on netlists."""

import csv
import random
import re
import shutil
import subprocess
from pathlib import Path

import netlists
import pytest
from conftest import ERROR, Htscan

GATE = re.compile(r"^  (?:buf|not|n?and|n?or|xn?or|dff) (\w+) ", re.MULTILINE)


def make(htscan: Htscan, *arguments: object, folder: str = "out") -> list[dict[str, str]]:
    htscan(*arguments, "-o", folder, status=0)
    with open(htscan.folder / folder / "manifest.tsv", encoding="utf-8") as manifest:
        return list(csv.DictReader(manifest, delimiter="\t"))


def read(htscan: Htscan, name: str) -> str:
    return (htscan.folder / "out" / name).read_text()


def outputs(htscan: Htscan, design: Path | str) -> list[str]:
    vectors = htscan.write("vectors.txt", netlists.vectors(300))
    return htscan("sim", design, "--vectors", vectors, status=0).stdout.splitlines()


@pytest.mark.parametrize(
    "option, choices",
    [
        ("--watch", "rare ordinary nearby bus"),
        ("--trigger", "combinational sticky delayed counter sequence"),
        ("--payload", "flip force leak lfsr ring clock reset"),
    ],
)
def test_every_kind_adds_its_labelled_gates_and_lies_low(htscan: Htscan, option: str, choices: str) -> None:
    unit = netlists.build()
    expected = outputs(htscan, htscan.write("unit.v", unit.text()))
    for choice in choices.split():
        [row] = make(
            htscan, "inject", "unit.v", option, choice, "--taps", 16, "--rare-below", 0.3, folder=choice
        )
        assert choice in row["kind"].split("/")
        gates = GATE.findall((htscan.folder / choice / row["path"]).read_text())
        labelled = (htscan.folder / choice / row["trojan_gates"]).read_text().split()
        assert set(labelled) <= set(gates) and len(gates) - len(labelled) == len(unit.lines)
        assert gates[-len(labelled) :] != labelled
        assert outputs(htscan, f"{choice}/{row['path']}")[:20] == expected[:20]


def test_an_easy_trigger_fires_and_changes_an_output(htscan: Htscan) -> None:
    expected = outputs(htscan, htscan.write("unit.v", netlists.build().text()))
    plan = ["--watch", "bus", "--taps", 2, "--trigger", "sticky", "--payload", "flip"]
    for row in make(htscan, "inject", "unit.v", *plan, "--count", 3):
        assert outputs(htscan, f"out/{row['path']}") != expected


def test_a_harmless_twin_has_the_trojans_size_and_the_hosts_function(htscan: Htscan) -> None:
    expected = outputs(htscan, htscan.write("unit.v", netlists.build().text()))
    rows = make(htscan, "inject", "unit.v", "--harmless", "--count", 5)
    for infected, twin in zip(rows[::2], rows[1::2]):
        assert (infected["label"], twin["label"]) == ("trojan", "clean")
        texts = [read(htscan, row["path"]) for row in (infected, twin)]
        assert len({(len(GATE.findall(text)), text.count("dff")) for text in texts}) == 1
        assert outputs(htscan, f"out/{twin['path']}") == expected


def test_the_seed_decides_the_variant(htscan: Htscan) -> None:
    htscan.write("unit.v", netlists.build().text())
    texts = []
    for folder, seed in [("a", 5), ("b", 5), ("c", 6)]:
        [row] = make(htscan, "inject", "unit.v", "--seed", seed, folder=folder)
        texts.append((htscan.folder / folder / row["path"]).read_text())
    assert texts[0] == texts[1] != texts[2]


def test_a_payload_that_the_host_has_no_place_for_is_refused(htscan: Htscan) -> None:
    htscan.write("unit.v", netlists.build().text())
    run = htscan("inject", "unit.v", "--payload", "scan-enable", "-o", "out", status=ERROR)
    assert "no scan enable" in run.stderr


def test_mutants_keep_function_and_labels(htscan: Htscan) -> None:
    unit = netlists.build("counter")
    expected = outputs(htscan, htscan.write("unit.v", unit.text()))
    htscan.write("unit.gates", "\n".join(unit.trojan))
    htscan.write("in.tsv", "id\tlabel\tpath\ttrojan_gates\nunit\ttrojan\tunit.v\tunit.gates\n")
    for row in make(htscan, "mutate", "in.tsv", "--count", 3):
        assert len(GATE.findall(read(htscan, row["path"]))) > 2 * len(unit.lines)
        assert len(read(htscan, row["trojan_gates"]).split()) > len(unit.trojan)
        assert outputs(htscan, f"out/{row['path']}") == expected


def test_renaming_alone_keeps_the_score(htscan: Htscan) -> None:
    path = htscan.write("unit.v", netlists.build("counter").text())
    [row] = make(htscan, "mutate", path, "--rewrite", "rename,reorder")
    assert htscan.json("scan", f"out/{row['path']}")["score"] == htscan.json("scan", path)["score"]


def test_aimed_rewrites_lower_the_score(htscan: Htscan) -> None:
    path = htscan.write("unit.v", netlists.build("combinational").text())
    [row] = make(htscan, "mutate", path, "--against", "netlist", "--tries", 15)
    assert htscan.json("scan", f"out/{row['path']}")["score"] < htscan.json("scan", path)["score"]
    assert outputs(htscan, f"out/{row['path']}") == outputs(htscan, path)


def test_cells_latches_and_odd_names_survive(htscan: Htscan) -> None:
    design = htscan.write(
        "cells.v",
        "module cells (clk, n1, \\wire , g0, y, z); input clk, n1, \\wire ;\n"
        "input [0:2] g0; output [5:2] y; output z;\n"
        "AOI21_X1 a (.A(n1), .B1(g0[0]), .B2(g0[1]), .ZN(p));\n"
        "MUX2_X1 m (.A(p), .B(q), .S(\\wire ), .Z(y[2]));\n"
        "DFFR_X1 f (.D(y[2]), .RN(g0[2]), .CK(clk), .Q(q), .QN(y[3])); DLH_X1 l (.D(p), .G(n1), .Q(y[4]));\n"
        "assign y[5] = n1; assign z = 1'b1; endmodule\n",
    )
    draw = random.Random(1).getrandbits
    rows = "".join(f"{draw(1)} {draw(1)} {draw(3)}\n" for _ in range(200))
    htscan.write("vectors.txt", "n1 wire g0\n" + rows)
    [row] = make(htscan, "mutate", design)
    before, after = (
        htscan("sim", path, "--vectors", "vectors.txt", status=0).stdout
        for path in (design, f"out/{row['path']}")
    )
    assert before == after and len(set(before.splitlines())) > 6


def test_abc_proves_mutants_equivalent(htscan: Htscan) -> None:
    if not (abc := shutil.which("berkeley-abc")):
        pytest.skip("needs ABC")
    unit = netlists.Netlist()
    total = unit.sum([f"a{i}" for i in range(12)], [f"a{i}" for i in range(12, 24)])
    unit.gate("nor", *total[:5], output="y0")
    unit.gate("nand", *total[5:], output="y1")
    inputs = ", ".join(f"a{i}" for i in range(24))
    wires = ", ".join(f"w{i}" for i in range(len(unit.lines) - 2))
    head = f"module m ({inputs}, y0, y1);\ninput {inputs};\noutput y0, y1;\nwire {wires};\n"
    htscan.write("m.v", head + "\n".join(unit.lines) + "\nendmodule\n")
    for row in make(htscan, "mutate", "m.v", "--count", 4):
        for name, path in [("a.v", "m.v"), ("b.v", f"out/{row['path']}")]:  # ABC takes no instance names
            htscan.write(name, re.sub(r" [ug]\d+ \(", " (", (htscan.folder / path).read_text()))
        command = [abc, "-q", "cec a.v b.v"]
        run = subprocess.run(command, cwd=htscan.folder, capture_output=True, text=True, check=True)
        assert "Networks are equivalent" in run.stdout
