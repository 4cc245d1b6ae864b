"""The corpus's RTL against simulators: a sample, or all with HTSCAN_WHOLE_CORPUS=1.

Icarus Verilog goes first. Its x can steer a design another way than a start from 0 does, so where it differs,
or refuses the code, Verilator is asked.
"""

import csv
import json
import os
import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest
from conftest import CORPUS, ERROR, Htscan
from icarus import needs_icarus, random_vectors, run_icarus, vector_file, vector_testbench
from verilator import run_verilator, stepped_testbench

CYCLES = 100
SAMPLE = ("trusthub/RS232-T900", "trusthub/RS232-T2100", "ghost/UART-T200")

# Designs on which no simulator agrees, and why; docs/lowering.md has the details.
DIFFERENT = {
    "trusthub/PIC16F84-T100": "incomplete sensitivity list",
    "opencores/fftprocessor": "incomplete sensitivity list",
    "opencores/aemb__edk32": "translate_off",
    "opencores/navre": "translate_off",
    "opencores/oc54x": "race",
    "quip/radar12": "clock that starts high",
    "quip/oc_oc8051": "black boxes",
}


def designs() -> list[object]:
    if not CORPUS.is_dir():
        return [pytest.param(None, marks=pytest.mark.skip(reason="needs the benchmark corpus"))]
    rows = csv.DictReader((CORPUS / "rtl.tsv").read_text().splitlines(), delimiter="\t")
    chosen = [row for row in rows if os.environ.get("HTSCAN_WHOLE_CORPUS") or row["id"] in SAMPLE]
    marks = {name: [pytest.mark.xfail(reason=reason, strict=True)] for name, reason in DIFFERENT.items()}
    return [pytest.param(row, id=row["id"], marks=marks.get(row["id"], [])) for row in chosen]


def differences(ours: str, simulate: Callable[[], str], outputs: dict[str, int]) -> list[object] | None:
    """Among the values that the simulator knows after the reset. None if there are none, or it cannot run."""
    try:
        theirs = [line for line in simulate().splitlines() if re.fullmatch("[0-9a-fxXzZ ]+", line)]
    except subprocess.SubprocessError:
        return None
    known = [
        (cycle, name, mine, other)
        for cycle, lines in enumerate(zip(ours.splitlines()[1:], theirs))
        for name, mine, other in zip(outputs, lines[0].split(), lines[1].split())
        if cycle >= 2 and not re.search("[xXzZ]", other)
    ]
    return [entry for entry in known if entry[2] != entry[3]] if known else None


@needs_icarus
@pytest.mark.parametrize("row", designs())
def test_outputs_equal_those_of_a_simulator(htscan: Htscan, row: dict[str, str]) -> None:
    path = CORPUS / row["path"]
    design = [path, "--top", row["top"]]
    report = htscan.json("sim", *design, "--random", 1, "--only-rare", "--rare", 0)
    roles = {control["name"]: control for control in report["controls"]}
    outputs = {port["name"]: port["width"] for port in report["ports"] if port["direction"] == "output"}
    inputs = {port["name"]: port["width"] for port in report["ports"] if port["name"] not in outputs}
    clocks = [
        name for name, width in inputs.items() if width == 1 and roles.get(name, {}).get("role") == "clock"
    ]
    resets = {name: roles[name]["active"] for name in inputs if roles.get(name, {}).get("role") == "reset"}
    inputs = {name: width for name, width in inputs.items() if name not in clocks}
    if not inputs or not outputs or any(entry["kind"] == "unknown-module" for entry in report["unread"]):
        pytest.skip("has no inputs, no outputs, or modules that are missing")
    vectors = random_vectors(inputs, CYCLES, seed=1, resets=resets)
    ours = htscan("sim", *design, "--vectors", htscan.write("in.txt", vector_file(inputs, vectors))).stdout

    stimulus = (row["top"], clocks, inputs, outputs, vectors)
    sources = sorted(path.rglob("*.*v"), key=lambda file: "def" not in file.name.lower())
    is_new = any(file.suffix == ".sv" for file in sources)

    def icarus() -> str:
        bench = f"`timescale 1us / 1ps\n{vector_testbench(*stimulus)}`timescale 1ns / 1ps\n"
        options = [f"-I{path}", "-g2012" if is_new else "-g2005"]
        return run_icarus(htscan.folder, "bench", [htscan.write("bench.v", bench), *sources], options)

    def verilator() -> str:
        bench = htscan.write("bench.v", stepped_testbench(*stimulus))
        return run_verilator(htscan.folder, [bench, *sources], [f"-I{path}", "+1364-2005ext+v"])

    found = differences(ours, icarus, outputs)
    if found != [] and shutil.which("verilator"):
        second_opinion = differences(ours, verilator, outputs)
        found = found if second_opinion is None else second_opinion
    if found is None:
        pytest.skip("no simulator runs it")
    assert found[:3] == []


def test_language_tests_lower(htscan: Htscan, corpus: Path) -> None:
    """Those of sv-tests that are legal, hold a module, and are not marked as unsynthesizable."""
    results = {}
    for path in sorted((corpus / "sv-tests").rglob("*.sv")):
        text = path.read_text(errors="replace")
        if re.search(":should_fail_because:|:unsynthesizable: 1", text):
            continue
        defines = [f"-D{name}" for line in re.findall("^:defines:(.*)", text, re.M) for name in line.split()]
        run = htscan("stats", path, *defines, "--format", "json")
        if "defines no module" not in run.stderr:
            results[path] = run.returncode != ERROR and json.loads(run.stdout)["unread"] == []
    failed = [path.name for path, is_lowered in results.items() if not is_lowered]
    print(f"{len(results) - len(failed)} of {len(results)} lower; not {failed}")
    assert len(failed) <= 0.02 * len(results)
