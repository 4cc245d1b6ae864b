"""The corpus's RTL against Icarus Verilog: a sample, or all with HTSCAN_WHOLE_CORPUS=1."""

import csv
import os
import re
import subprocess

import pytest
from conftest import CORPUS, FIXTURES, Htscan
from icarus import needs_icarus, random_vectors, run_icarus, vector_file, vector_testbench

CYCLES = 100
SAMPLE = ("trusthub/RS232-T900", "trusthub/PIC16F84-T100", "ghost/UART-T200")

# Designs on which the two are known to differ; docs/lowering.md explains each reason.
DIFFERENT: dict[str, str] = {}


def designs() -> list[object]:
    if not CORPUS.is_dir():
        return [pytest.param(None, marks=pytest.mark.skip(reason="needs the benchmark corpus"))]
    rows = csv.DictReader((CORPUS / "rtl.tsv").read_text().splitlines(), delimiter="\t")
    chosen = [row for row in rows if os.environ.get("HTSCAN_WHOLE_CORPUS") or row["id"] in SAMPLE]
    marks = {name: [pytest.mark.xfail(reason=reason, strict=True)] for name, reason in DIFFERENT.items()}
    return [pytest.param(row, id=row["id"], marks=marks.get(row["id"], [])) for row in chosen]


@pytest.fixture(scope="session")
def zero_start(tmp_path_factory: pytest.TempPathFactory) -> list[str]:
    """The options of Icarus that make variables start at 0, as they do in htscan, and not at x."""
    folder = tmp_path_factory.mktemp("vpi")
    subprocess.run(["iverilog-vpi", FIXTURES / "lowering" / "zero_start.c"], cwd=folder, check=True, capture_output=True)
    return ["-L", str(folder), "-m", "zero_start"]


@needs_icarus
@pytest.mark.parametrize("row", designs())
def test_outputs_equal_those_of_icarus(htscan: Htscan, row: dict[str, str], zero_start: list[str]) -> None:
    path = CORPUS / row["path"]
    design = [path, "--top", row["top"]]
    report = htscan.json("sim", *design, "--random", 1, "--only-rare", "--rare", 0)
    clocks = [control["name"] for control in report["controls"] if control["role"] == "clock"]
    resets = {control["name"]: control["active"] for control in report["controls"] if control["role"] == "reset"}
    outputs = {p["name"]: p["width"] for p in report["ports"] if p["direction"] == "output"}
    inputs = {p["name"]: p["width"] for p in report["ports"] if p["name"] not in [*clocks, *outputs]}
    clocks = [p["name"] for p in report["ports"] if p["name"] in clocks and p["width"] == 1]
    resets = {name: level for name, level in resets.items() if inputs.get(name) == 1}
    if not inputs or not outputs:
        pytest.skip("has no data inputs or no outputs")
    vectors = random_vectors(inputs, CYCLES, seed=1, resets=resets)
    ours = htscan("sim", *design, "--vectors", htscan.write("in.txt", vector_file(inputs, vectors))).stdout

    bench = "`timescale 1us / 1ps\n" + vector_testbench(row["top"], clocks, inputs, outputs, vectors)
    sources = sorted(path.rglob("*.*v"), key=lambda file: "def" not in file.name.lower()) if path.is_dir() else [path]
    files = [htscan.write("bench.v", bench + "`timescale 1ns / 1ps\n"), *sources]
    options = [f"-I{path}", "-g2012" if any(file.suffix == ".sv" for file in sources) else "-g2005"]
    try:
        printed = run_icarus(htscan.folder, "bench", files, options + zero_start)
    except subprocess.CalledProcessError as error:
        pytest.skip(f"Icarus refuses it: {error.stderr[:200]!r}")
    except subprocess.TimeoutExpired:
        pytest.skip("Icarus does not finish")
    theirs = [line for line in printed.splitlines() if re.fullmatch("[0-9a-fxXzZ ]+", line)][:CYCLES]
    known = [
        (cycle, name, mine, other)
        for cycle, lines in enumerate(zip(ours.splitlines()[1:], theirs))
        for name, mine, other in zip(outputs, lines[0].split(), lines[1].split())
        if cycle >= 2 and not re.search("[xXzZ]", other)
    ]
    if not known:
        pytest.skip("all outputs stay x in Icarus")
    assert [entry for entry in known if entry[2] != entry[3]][:3] == []
