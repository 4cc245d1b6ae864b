"""Lowered random expressions and processes against Icarus Verilog. HTSCAN_SEEDS sets the number of seeds."""

import os
from collections.abc import Callable

import pytest
import random_rtl
from conftest import Htscan
from icarus import needs_icarus, random_vectors, run_icarus, vector_file, vector_testbench

CYCLES = 60
Generator = Callable[[int, int], tuple[str, dict[str, int]]]


@needs_icarus
@pytest.mark.parametrize("seed", range(int(os.environ.get("HTSCAN_SEEDS", 3))))
@pytest.mark.parametrize(("generate", "count"), [(random_rtl.expressions, 100), (random_rtl.processes, 12)])
def test_outputs_equal_those_of_icarus(htscan: Htscan, generate: Generator, count: int, seed: int) -> None:
    text, outputs = generate(seed, count)
    design = htscan.write("top.v", text)
    inputs = {"rst": 1} | random_rtl.INPUTS
    vectors = random_vectors(inputs, CYCLES, seed, resets={"rst": 1})
    ours = htscan("sim", design, "--vectors", htscan.write("in.txt", vector_file(inputs, vectors)), status=0)
    bench = htscan.write("bench.v", vector_testbench("top", ["clk"], inputs, outputs, vectors))
    theirs = run_icarus(htscan.folder, "bench", [design, bench], ["-gstrict-expr-width"]).splitlines()[
        :CYCLES
    ]
    assert len(theirs) == CYCLES
    differences = [
        (cycle, name, mine, other)
        for cycle in range(1, CYCLES)  # a synchronous reset has not acted before the first edge
        for name, mine, other in zip(
            outputs, ours.stdout.splitlines()[cycle + 1].split(), theirs[cycle].split()
        )
        if mine != other
    ]
    assert differences[:5] == []
