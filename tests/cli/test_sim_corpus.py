"""`sim` against Icarus Verilog on the corpus's netlists: a sample, or all with HTSCAN_WHOLE_CORPUS=1."""

import csv
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import CORPUS, Htscan
from icarus import needs_icarus, random_vectors, run_icarus, vector_file, vector_testbench

CYCLES = 100
SAMPLE = ("iccad25.design2", "trusthub.RS232-T1100-90nm", "iscas89.s298", "iscas89.s298.bench")
NOT_COMPILED = {
    "trusthub.RS232-T1600-180nm": "is not legal Verilog",
    "iscas89.s1196": "has flip-flops without a clock",
    "iscas85.c2670.bench": "has an input and an output of one name",
    "iscas85.c7552.bench": "has an input and an output of one name",
}

# ISCAS-89's own flip-flop starts at X, or is made of trireg nets, which Icarus lacks; at 0 those give Q = 1.
FLIP_FLOP = "module dff(input CK, output reg Q = {}, input D); always @(posedge CK) Q <= D; endmodule\n"


def netlists() -> list[object]:
    if not CORPUS.is_dir():
        return [pytest.param(None, marks=pytest.mark.skip(reason="needs the benchmark corpus"))]
    rows = csv.DictReader((CORPUS / "gate.tsv").read_text().splitlines(), delimiter="\t")
    return [
        pytest.param(row, id=row["id"])
        for row in rows
        if os.environ.get("HTSCAN_WHOLE_CORPUS") or row["id"] in SAMPLE
    ]


def as_verilog(htscan: Htscan, path: Path) -> Path:
    if path.suffix == ".v":
        text = path.read_text(errors="replace")
        flip_flop = FLIP_FLOP.format(int("trireg" in text))
        return htscan.write("design.v", re.sub(r"module dff\b.*?endmodule", flip_flop, text, flags=re.S))
    if not shutil.which("berkeley-abc"):
        pytest.skip("needs ABC")
    shutil.copy(path, htscan.folder / f"netlist{path.suffix}")
    script = (
        f"read netlist{path.suffix}; strash; {'init -z; ' * (path.suffix == '.bench')}write_verilog design.v"
    )
    subprocess.run(["berkeley-abc", "-q", script], cwd=htscan.folder, check=True, capture_output=True)
    return htscan.folder / "design.v"


@needs_icarus
@pytest.mark.parametrize("row", netlists())
def test_outputs_equal_those_of_icarus(htscan: Htscan, row: dict[str, str]) -> None:
    if row["id"] in NOT_COMPILED:
        pytest.skip(NOT_COMPILED[row["id"]])
    path = CORPUS / row["path"]
    report = htscan.json(
        "sim", path, "--random", 1, "--only-rare", "--rare", 0, "--cell-models", "cells.v", status=0
    )
    clocks = [control["name"] for control in report["controls"] if control["role"] == "clock"]
    resets = {
        control["name"]: control["active"] for control in report["controls"] if control["role"] == "reset"
    }
    ports = report["ports"]
    inputs = {p["name"]: p["width"] for p in ports if p["direction"] == "input" and p["name"] not in clocks}
    outputs = {p["name"]: p["width"] for p in ports if p["direction"] == "output"}
    vectors = random_vectors(inputs, CYCLES, seed=1, resets=resets)
    ours = htscan(
        "sim", path, "--vectors", htscan.write("in.txt", vector_file(inputs, vectors)), status=0
    ).stdout

    design = as_verilog(htscan, path)
    top = row["top"] if path.suffix == ".v" else re.findall(r"module \\?(\S+)", design.read_text())[0]
    bench = htscan.write("bench.v", vector_testbench(top, clocks, inputs, outputs, vectors))
    theirs = run_icarus(htscan.folder, "bench", [design, "cells.v", bench]).splitlines()[:CYCLES]
    assert len(theirs) == CYCLES
    known = [
        (cycle, mine, other)
        for cycle, lines in enumerate(zip(ours.splitlines()[1:], theirs))
        for mine, other in zip(lines[0].split(), lines[1].split())
        if not re.search("[xXzZ]", other)
    ]
    assert len(known) > CYCLES * len(outputs) / 2
    assert [entry for entry in known if entry[1] != entry[2]][:3] == []
