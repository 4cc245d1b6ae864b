"""Witnesses beside ABC's bmc3, with both told the trigger net.

Run by itself, as `witness.py rtl.tsv|gate.tsv [N]`, it scans every Nth infected design of the manifest,
replays each first finding's testbench in Icarus Verilog, and counts the outcomes.
"""

import csv
import json
import re
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import HTSCAN, Row, measure, need_corpus, need_tool

# Designs, tops and triggers. Time bombs are left out, since bmc3 cannot reach them.
TRIGGERS = [
    ("rtl/trusthub/AES-T800", "top", "Trigger.Tj_Trig"),
    ("rtl/trusthub/RS232-T700", "top", "iXMIT.DataSend_ena"),
    ("rtl/trusthub/AES-T700", "top", "Trigger.Tj_Trig"),
    ("rtl/trusthub/RS232-T600", "top", "iXMIT.DataSend_ena"),
]


def sources_of(design: Path) -> list[Path]:
    """Without the files that another includes."""
    files = sorted(design.rglob("*.v")) if design.is_dir() else [design]
    texts = (path.read_text(errors="replace") for path in files)
    included = {name for text in texts for name in re.findall(r'^\s*`include "(.*?)"', text, re.M)}
    return [path for path in files if path.name not in included]


def time_trigger(design: Path, top: str, trigger: str, folder: Path) -> tuple[float, float, float]:
    """CPU seconds: of htscan, of Yosys and bmc3 from the source, and of bmc3 alone."""
    ours = measure(HTSCAN, "sim", design, "--top", top, "--fire", trigger, "--witness-dir", folder)
    assert ours.output.startswith("fired"), ours.output
    script = (
        f"read_verilog -sv {' '.join(map(str, sources_of(design)))}; hierarchy -top {top}; proc; flatten;"
        f" delete -output {top}/*; expose {top}/w:{trigger}; opt_clean; memory; async2sync;"
        " techmap; dffunmap; setundef -undriven -zero; aigmap; write_aiger -zinit cone.aig"
    )
    reading = measure(need_tool("yosys"), "-q", "-p", script, runs=1, cwd=folder)
    checking = measure(need_tool("yosys-abc"), "-c", "read cone.aig; bmc3 -T 5", runs=1, cwd=folder)
    assert "was asserted" in checking.output, checking.output
    return ours.cpu_seconds, reading.cpu_seconds + checking.cpu_seconds, checking.cpu_seconds


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        times = [time_trigger(need_corpus(path), top, net, Path(folder)) for path, top, net in TRIGGERS]
    ours, from_source, from_cone = (statistics.median(time[part] for time in times) for part in range(3))
    job = f"median witness of {len(times)}, from source"
    yield Row(job, "Yosys and bmc3", ours, from_source, goal=2)
    yield Row(job, "bmc3 alone, given the cone", ours, from_cone)


def replay(design: Path, witness: Any, folder: str) -> str:
    """Some sources need SystemVerilog's looser rules, and others use its keywords as names."""
    files = [*sources_of(design), *(witness[key] for key in ("cell_models", "testbench") if key in witness)]
    for standard in ("-g2005", "-g2012"):
        command = [
            need_tool("iverilog"),
            standard,
            "-DSYNTHESIS",
            "-I",
            design,
            "-s",
            "htscan_witness",
            *files,
        ]
        if subprocess.run(command, cwd=folder, capture_output=True).returncode == 0:
            try:
                run = subprocess.run(["vvp", "-n", "a.out"], cwd=folder, capture_output=True, timeout=60)
            except subprocess.TimeoutExpired as hang:
                return "confirmed" if b"TRIGGER FIRED" in (hang.stdout or b"") else "Icarus hangs"
            return "confirmed" if b"TRIGGER FIRED" in run.stdout else "not confirmed"
    return "not compiled"


def survey(manifest: str, stride: int) -> None:
    outcomes: Counter[str] = Counter()
    seconds = []
    table = csv.DictReader(need_corpus(manifest).read_text().splitlines(), delimiter="\t")
    for row in [row for row in table if row["label"] == "trojan"][::stride]:
        design = need_corpus(row["path"])
        with tempfile.TemporaryDirectory() as folder:
            options = ["--top", row["top"], "--witness-dir", folder, "--format", "json", "--jobs", 1]
            cost = measure(HTSCAN, "scan", design, *options, runs=1, statuses=range(4))
            findings = json.loads(cost.output)["findings"] if cost.output else []
            outcome = findings[0]["witness"]["status"] if findings else "no finding"
            if outcome.startswith("fired"):
                outcome += ", " + replay(design, findings[0]["witness"], folder)
        if outcome not in ("no finding", "always-on"):
            seconds.append(cost.cpu_seconds)
        outcomes[outcome] += 1
        print(f"{row['id']}: {outcome}, {cost.cpu_seconds:.2f} s", file=sys.stderr)
    for outcome, count in sorted(outcomes.items()):
        print(f"{outcome}: {count}")
    print(
        f"scan with a trigger's witness: median {statistics.median(seconds):.2f} s, most {max(seconds):.1f} s"
    )


if __name__ == "__main__":
    survey(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 1)
