"""Verilator as a two-state reference: like htscan, it starts at 0 and takes x for 0."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

MAIN = """#include "Vbench.h"
double sc_time_stamp() { return 0; }
int main() {
    Vbench bench;
    for (; !Verilated::gotFinish(); bench.tick = !bench.tick)
        bench.eval();
}
"""
OPTIONS = (
    "--cc --exe --build --no-timing -Wno-fatal -Wno-BLKANDNBLK --x-assign 0 --x-initial 0 -DSYNTHESIS".split()
)


def stepped_testbench(
    top: str, clocks: Sequence[str], inputs: dict[str, int], outputs: dict[str, int], vectors: list[list[int]]
) -> str:
    """Like icarus.vector_testbench, without delays: a cycle is three ticks."""
    lines = ["module bench(input tick); integer step = 0;", *(f"reg \\{name} = 0;" for name in clocks)]
    lines += [
        f"reg [{width - 1}:0] \\{name} = {width}'h{value:x};"
        for (name, width), value in zip(inputs.items(), vectors[0])
    ]
    lines += [f"wire [{width - 1}:0] \\{name} ;" for name, width in outputs.items()]
    lines.append(
        f"{top} dut(" + ", ".join(f".\\{name} (\\{name} )" for name in [*clocks, *inputs, *outputs]) + ");"
    )
    lines.append("always @(posedge tick) begin step <= step + 1;")
    lines += [f"\\{name} <= step % 3 == 1;" for name in clocks]
    lines.append(f'if (step % 3 == 1) $display("{" ".join(["%h"] * len(outputs))}"')
    lines.append("".join(f", \\{name} " for name in outputs) + "); case (step)")
    for cycle, row in enumerate(vectors):
        changes = "".join(f"\\{name} <= {inputs[name]}'h{value:x}; " for name, value in zip(inputs, row))
        lines.append(f"{3 * cycle}: begin {changes}end")
    return "\n".join([*lines, f"{3 * len(vectors)}: $finish; endcase end endmodule\n"])


def run_verilator(folder: Path, sources: Sequence[object], options: Sequence[str]) -> str:
    (folder / "main.cpp").write_text(MAIN)
    make = ["OPT_FAST=-O0", "OPT_GLOBAL=-O0", f"OBJCACHE={shutil.which('ccache') or ''}"]
    command = [
        "verilator",
        *OPTIONS,
        "--top-module",
        "bench",
        "-MAKEFLAGS",
        " ".join(make),
        *options,
        "main.cpp",
    ]
    subprocess.run([*command, *map(str, sources)], cwd=folder, check=True, capture_output=True, timeout=300)
    run = subprocess.run(
        [folder / "obj_dir" / "Vbench"], cwd=folder, check=True, capture_output=True, timeout=60
    )
    return run.stdout.decode(errors="replace")
