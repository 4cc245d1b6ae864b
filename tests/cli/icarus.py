"""Icarus Verilog as the reference for simulation and witnesses."""

import random
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pytest

needs_icarus = pytest.mark.skipif(not shutil.which("iverilog"), reason="needs Icarus Verilog")


def run_icarus(folder: Path, top: str, sources: Sequence[object], options: Sequence[str] = ()) -> str:
    program = folder / "icarus.out"
    command = ["iverilog", "-DSYNTHESIS", *options, "-s", top, "-o", str(program), *map(str, sources)]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=300)
    run = subprocess.run(["vvp", "-n", program], cwd=folder, check=True, capture_output=True, timeout=60)
    return run.stdout.decode(errors="replace")


def replay_witness(folder: Path, witness: Any, sources: Sequence[object], options: Sequence[str] = ()) -> str:
    """What the witness's testbench prints."""
    files = [witness[key] for key in ("cell_models", "testbench") if key in witness]
    return run_icarus(folder, "htscan_witness", [*sources, *files], options)


def random_vectors(inputs: dict[str, int], cycles: int, seed: int, resets: dict[str, int]) -> list[list[int]]:
    """Resets, given with their active values, act in the first two cycles and now and then after."""
    generator = random.Random(seed)
    return [
        [
            resets[name] ^ (cycle >= 2 and generator.random() > 0.03)
            if name in resets
            else generator.getrandbits(width)
            for name, width in inputs.items()
        ]
        for cycle in range(cycles)
    ]


def vector_file(inputs: dict[str, int], vectors: list[list[int]]) -> str:
    return "".join(" ".join(line) + "\n" for line in [inputs, *([f"{v:x}" for v in row] for row in vectors)])


def vector_testbench(
    top: str, clocks: Sequence[str], inputs: dict[str, int], outputs: dict[str, int], vectors: list[list[int]]
) -> str:
    """Prints what `htscan sim --vectors` prints, without the line of names."""
    ports = [*clocks, *inputs, *outputs]
    lines = ["module bench;", *(f"reg \\{name} = 0;" for name in clocks)]
    lines += [f"reg [{width - 1}:0] \\{name} ;" for name, width in inputs.items()]
    lines += [f"wire [{width - 1}:0] \\{name} ;" for name, width in outputs.items()]
    lines.append(f"\\{top} dut(" + ", ".join(f".\\{name} (\\{name} )" for name in ports) + ");")
    lines.append('task step; begin #10 $display("' + " ".join(["%h"] * len(outputs)) + '"')
    lines.append("".join(f", \\{name} " for name in outputs) + ");")
    for level in (1, 0):
        lines += [*(f"\\{name} = {level};" for name in clocks), "#10;"]
    lines.append("end endtask initial begin #10;")
    for row in vectors:
        lines += [*(f"\\{name} = {inputs[name]}'h{value:x};" for name, value in zip(inputs, row)), "step;"]
    return "\n".join([*lines, "$finish; end endmodule\n"])
