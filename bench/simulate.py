"""Random simulation beside ABC's &sim: the same cycles and lanes, one thread, whole processes.

htscan also counts the ones and the changes of every signal, and prints them; &sim only simulates.
"""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import HTSCAN, Row, measure, need_corpus, need_tool

PATTERNS = 2**23


def copies_of(bench: str, count: int) -> str:
    """Independent copies of a .bench netlist, to make a larger one."""
    body = re.sub(r"#.*", "", bench)
    return "".join(re.sub(r"\b(\w+)\b(?!\s*\()", rf"\1_{copy}", body) for copy in range(count))


def rows() -> Iterator[Row]:
    abc = need_tool("yosys-abc")
    small = need_corpus("gate/iscas89/s38417.bench")
    with tempfile.TemporaryDirectory() as folder:
        large = Path(folder) / "large.bench"
        large.write_text(copies_of(small.read_text(), 8))
        # 512 lanes is htscan's default; ABC gains from more.
        for name, path, patterns, lanes in (
            ("s38417", small, PATTERNS, 512),
            ("s38417", small, PATTERNS, 4096),
            ("8 x s38417", large, PATTERNS // 4, 512),
        ):
            cycles = patterns // lanes
            ours = measure(HTSCAN, "sim", path, "--random", cycles, "--lanes", lanes, "--jobs", 1)
            theirs = measure(abc, "-q", f"read {path}; strash; zero; &get; &sim -W {lanes // 32} -F {cycles}")
            job = f"simulate {name}, {cycles:,} cycles in {lanes:,} lanes"
            yield Row(job, "ABC &sim", ours.cpu_seconds, theirs.cpu_seconds, goal=4)
