"""RTL to bit-level logic, whole process, beside Yosys doing the same."""

from collections.abc import Iterator

from harness import HTSCAN, Row, measure, need_corpus, need_tool

DESIGNS = [
    ("trusthub/AES-T800", "top"),
    ("trusthub/PIC16F84-T100", "top"),
    ("opencores/wb_dma", "wb_dma_top"),
]


def rows() -> Iterator[Row]:
    processor = need_corpus("large/XuanTie-E906")
    seconds = measure(HTSCAN, "stats", processor, "--top", "openE906").seconds
    yield Row(f"lower {processor.name}", "budget", seconds, 1, goal=1)

    yosys = need_tool("yosys")
    for name, top in DESIGNS:
        folder = need_corpus(f"rtl/{name}")
        ours = measure(HTSCAN, "stats", folder, "--top", top, "--jobs", 1, runs=7)
        files = " ".join(sorted(file.name for file in folder.glob("*.v")))
        script = f"read_verilog {files}; hierarchy -top {top}; proc; flatten; memory; techmap"
        theirs = measure(yosys, "-q", "-p", script, runs=1, cwd=folder)
        yield Row(f"lower {folder.name}", "Yosys", ours.seconds, theirs.seconds, goal=10)
        if name == DESIGNS[0][0]:  # smaller ones take less than the Python that measures them
            yield Row(f"lower {folder.name}, memory", "Yosys", ours.megabytes, theirs.megabytes, "MB", goal=4)
