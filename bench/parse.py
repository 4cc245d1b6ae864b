"""Parsing beside slang: htscan's whole process against the time that slang's driver spends reading."""

import sys
from collections.abc import Iterator
from pathlib import Path

from harness import HTSCAN, Row, measure, need_corpus, need_module

# Run in a new process each time, as htscan is. The start of Python is not counted.
SLANG = """
import sys, time, pyslang
driver = pyslang.driver.Driver()
driver.addStandardArgs()
assert driver.parseCommandLine("slang --single-unit -j 1 " + " ".join(sys.argv[1:]))
start = time.perf_counter()
assert driver.processOptions() and driver.parseAllSources()
print(time.perf_counter() - start)
"""
RUNS = 5


def compare(name: str, files: list[Path]) -> Row:
    ours = measure(HTSCAN, "stats", "--parse-only", *files, runs=RUNS)
    times = sorted(float(measure(sys.executable, "-c", SLANG, *files, runs=1).output) for _ in range(RUNS))
    return Row(f"parse {name}", "slang", ours.seconds, times[RUNS // 2], goal=2)


def rows() -> Iterator[Row]:
    need_module("pyslang")
    e906 = need_corpus("large/XuanTie-E906")
    yield compare(e906.name, sorted(e906.glob("*.h")) + sorted(e906.glob("*.v")))
    veer = need_corpus("large/VeeR-EH1")
    yield compare(veer.name, [veer / "common_defines.vh", *sorted(veer.glob("*v"))])
    yield compare("AES-T800", sorted(need_corpus("rtl/trusthub/AES-T800").glob("*.v")))
    netlist = max(need_corpus("gate").glob("datc*/*.v"), key=lambda path: path.stat().st_size)
    yield compare(f"the netlist {netlist.name}", [netlist])
