"""Netlist to circuit, whole process, beside Yosys reading the same file."""

import gzip
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import HTSCAN, Row, measure, need_corpus, need_tool


def rows() -> Iterator[Row]:
    yosys = need_tool("yosys")

    def row(job: str, script: str, *inputs: object) -> Row:
        ours = measure(HTSCAN, "stats", *inputs, "--jobs", 1, runs=7)
        return Row(job, "Yosys", ours.seconds, measure(yosys, "-q", "-p", script).seconds, goal=20)

    for job, path in [
        ("read s38417, gate primitives", "gate/iscas89/s38417.v"),
        ("read s38417, SAED 90 nm cells", "gate/trusthub/s38417-free.v"),
        ("read AES, placed in sky130", "gate/datc-sky130hd/aes_cipher_top_1.v"),
    ]:
        netlist = need_corpus(path)
        yield row(job, f'read_verilog "{netlist}"', netlist)

    with tempfile.TemporaryDirectory() as folder:
        liberty = Path(folder) / "sky130.lib"
        liberty.write_bytes(gzip.decompress(need_corpus("liberty/sky130hd_tt.lib.gz").read_bytes()))
        script = f'read_liberty -ignore_miss_func "{liberty}"; read_verilog "{netlist}"'
        yield row("read AES with its Liberty file", script, netlist, "--liberty", liberty)
