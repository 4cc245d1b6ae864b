"""Parsing beside slang, in processor time from the files to the tree. Neither program's start is counted."""

import sys
from collections.abc import Iterator
from pathlib import Path

from harness import HTSCAN, Row, measure, need_corpus, need_module

# Run in a new process each time, as htscan is.
SLANG = """
import sys, time, pyslang
driver = pyslang.driver.Driver()
driver.addStandardArgs()
assert driver.parseCommandLine("slang --single-unit -j 1 " + " ".join(sys.argv[1:]))
start = time.process_time()
assert driver.processOptions() and driver.parseAllSources()
print(time.process_time() - start)
"""
RUNS = 5


def compare(name: str, files: list[Path]) -> Row:
    whole = measure(HTSCAN, "stats", "--parse-only", *files, runs=RUNS).cpu_seconds
    ours = whole - measure(HTSCAN, "--version", runs=RUNS).cpu_seconds
    times = sorted(float(measure(sys.executable, "-c", SLANG, *files, runs=1).output) for _ in range(RUNS))
    return Row(f"parse {name}", "slang", ours, times[RUNS // 2], goal=2)


def rows() -> Iterator[Row]:
    need_module("pyslang")
    e906 = need_corpus("large/XuanTie-E906")
    yield compare(e906.name, sorted(e906.glob("*.h")) + sorted(e906.glob("*.v")))
    veer = need_corpus("large/VeeR-EH1")
    yield compare(veer.name, [veer / "common_defines.vh", *sorted(veer.glob("*v"))])
    yield compare("arm_core", sorted(need_corpus("rtl/vtr/arm_core").glob("*.v")))
    netlist = max(need_corpus("gate").glob("datc*/*.v"), key=lambda path: path.stat().st_size)
    yield compare(f"the netlist {netlist.name}", [netlist])
