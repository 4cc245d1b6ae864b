"""Runs the benchmarks beside their peers and prints one table. Usage: harness.py [NAME...]

Each bench/NAME.py that defines `rows() -> Iterator[Row]` is a benchmark. Peers come from PATH, and the
corpus from HTSCAN_CORPUS. A benchmark that lacks either raises Skip, and the table says so.
"""

import importlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

ROOT = Path(__file__).resolve().parents[1]
HTSCAN = Path(os.environ.get("HTSCAN", ROOT / "build" / "htscan")).resolve()
CORPUS = Path(os.environ.get("HTSCAN_CORPUS", ROOT.parent / "shared" / "corpus")).resolve()


class Skip(Exception):
    """The benchmark cannot run here, for the given reason."""


@dataclass
class Row:
    """What one job costs htscan and a peer, in a unit of which less is better. The peer may be a budget."""

    job: str
    peer: str
    ours: float
    theirs: float
    unit: str = "s"
    goal: float | None = None  # the ratio aimed at


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float  # peak; never below that of the Python which starts the command
    output: str


def need_tool(*names: str) -> str:
    """The first of the programs that is on PATH."""
    for name in names:
        if path := shutil.which(name):
            return path
    raise Skip(f"needs {' or '.join(names)} on PATH")


def need_module(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise Skip(f"needs the Python package {name}") from error


def need_corpus(path: str = "") -> Path:
    if not (CORPUS / path).exists():
        raise Skip(f"needs {CORPUS / path}")
    return CORPUS / path


def run_once(command: Sequence[object], statuses: Sequence[int], cwd: Path | None) -> Cost:
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen([str(word) for word in command], stdout=output, stderr=errors, cwd=cwd)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode not in statuses:
            raise RuntimeError(f"{command} ended with {process.returncode}: {errors.read()[-2000:]!r}")
        text = output.read().decode(errors="replace")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, text)


def measure(*command: object, runs: int = 3, statuses: Sequence[int] = (0,), cwd: Path | None = None) -> Cost:
    """The median run of a whole process. An exit status outside `statuses` is an error."""
    costs = sorted((run_once(command, statuses, cwd) for _ in range(runs)), key=lambda cost: cost.seconds)
    return costs[runs // 2]


def amount(value: float, unit: str) -> str:
    if unit == "s" and value < 1:
        value, unit = value * 1000, "ms"
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def table_lines(name: str) -> Iterator[str]:
    try:
        module = importlib.import_module(name)
        for row in module.rows() if hasattr(module, "rows") else []:
            ratio = row.theirs / row.ours
            goal = "" if row.goal is None else f"{row.goal:g}x{'' if ratio >= row.goal else ', missed'}"
            costs = f"{amount(row.ours, row.unit)} | {row.peer} | {amount(row.theirs, row.unit)}"
            yield f"| {row.job} | {costs} | {ratio:.1f}x | {goal} |"
    except Skip as reason:
        yield f"| {name}: skipped, {reason} | | | | | |"


def main() -> None:
    print("| job | htscan | beside | theirs | ratio | goal |\n| --- | ---: | --- | ---: | ---: | --- |")
    for name in sys.argv[1:] or sorted(path.stem for path in Path(__file__).parent.glob("*.py")):
        for line in table_lines(name):
            print(line, flush=True)


if __name__ == "__main__":
    importlib.import_module("harness").main()  # the benchmarks' Skip is that module's
