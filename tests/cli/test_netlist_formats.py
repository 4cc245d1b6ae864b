"""The .bench, BLIF and Liberty readers, and the built-in cells beside other people's models of them."""

import gzip
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import ERROR, Htscan

BENCH = """# a toggle that adds
INPUT(a)
INPUT(b)
OUTPUT(sum)
OUTPUT(q)
sum = XOR(a, b, q)
q = DFF(carry)
carry = NAND(n1, n2)
n1 = NAND(a, b)
n2 = NAND(q, either)
either = OR(a, b)
"""

BLIF = """.model serial
.inputs a \\
  b
.outputs sum q
.subckt full x=a y=b z=q s=sum c=carry
.latch carry q 0
.end

.model full
.inputs x y z
.outputs s c
.names x y z s  # an OFF-set cover
000 0
011 0
101 0
110 0
.names x y z c
11- 1
1-1 1
-11 1
.end
"""

ADDENDS = [(1, 1), (0, 1), (0, 0), (1, 0)]
SUMS = [[0, 0], [0, 1], [1, 1], [1, 0]]


def simulate(htscan: Htscan, inputs: list[str], rows: list, *design: object) -> list[list[int]]:
    lines = [" ".join(inputs)] + [" ".join(f"{value:x}" for value in row) for row in rows]
    vectors = htscan.write("vectors.txt", "\n".join(lines) + "\n")
    report = htscan.json("sim", *design, "--vectors", vectors, status=0)
    assert report["unread"] == []
    return [[int(value, 16) for value in row] for row in report["cycles"]]


def counting(bits: int) -> list[list[int]]:
    return [[index >> bit & 1 for bit in range(bits)] for index in range(1 << bits)]


@pytest.mark.parametrize("name, text", [("serial.bench", BENCH), ("serial.blif", BLIF)])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_serial_adder(htscan: Htscan, name: str, text: str, ending: str) -> None:
    design = htscan.write(name + ".gz", gzip.compress(("\ufeff" + text.replace("\n", ending)).encode()))
    assert simulate(htscan, ["a", "b"], ADDENDS, design) == SUMS
    stats = htscan.json("stats", design)
    assert (stats["top"], stats["level"], stats["registers"]) == ("serial", "netlist", 1)
    assert stats["clocks"] == ["clock"]


def test_bench_tables_constants_and_multiplexers(htscan: Htscan) -> None:
    text = "INPUT(s)\nINPUT(a)\nINPUT(b)\nOUTPUT(m)\nOUTPUT(t)\nOUTPUT(one)\n"
    text += "m = MUX(s, a, b)\nt = LUT 0x2d ( s, a, b )\none = vdd\n"
    outputs = simulate(htscan, ["s", "a", "b"], counting(3), htscan.write("d.bench", text))
    assert outputs == [[a if s else b, 0x2D >> i & 1, 1] for i, (s, a, b) in enumerate(counting(3))]


def test_blif_latches_and_constants(htscan: Htscan) -> None:
    text = ".model m\n.inputs c d\n.outputs fall open zero one\n.latch d fall fe c 1\n.latch d open ah c 0\n"
    text += ".names zero\n.names one\n1\n.exdc\n.names zero\n1\n.end\n"
    rows = [(0, 0), (1, 0), (1, 1), (1, 0), (0, 0), (0, 1)]
    outputs = simulate(htscan, ["c", "d"], rows, htscan.write("d.blif", text))
    assert [row[:2] for row in outputs] == [[1, 0], [1, 0], [1, 1], [1, 0], [0, 0], [0, 0]]
    assert outputs[0][2:] == [0, 1]


def test_what_blif_does_not_define_is_unread(htscan: Htscan) -> None:
    text = ".model m\n.inputs a\n.outputs y z\n.subckt ram A=a Q=y\n.gate INV_X1 A=a ZN=z\n.end\n"
    text += ".model ram\n.inputs A\n.outputs Q\n.blackbox\n.end\n.model spare\n.inputs a\n.end\n"
    stats = htscan.json("stats", htscan.write("d.blif", text))
    assert [(part["kind"], part["name"], part["line"]) for part in stats["unread"]] == [
        ("unknown-module", "ram", 4),
        ("spare-top", "spare", 12),
    ]
    assert (stats["gates"], stats["black_boxes"]) == (1, 1)


def test_loops_and_undriven_nets_are_kept(htscan: Htscan) -> None:
    text = "INPUT(a)\nOUTPUT(y)\nr = NAND(a, y)\ny = AND(r, open)\n"
    stats = htscan.json("stats", htscan.write("d.bench", text))
    assert (stats["gates"], stats["loops"], stats["undriven"]) == (2, 1, 1)


DOUBLING = "".join(f".model m{i}\n.subckt m{i + 1}\n.subckt m{i + 1}\n.end\n" for i in range(60))


@pytest.mark.parametrize(
    "name, text, line, cause",
    [
        ("d.bench", "# a failed export\n", 1, "no circuit"),
        ("d.bench", "INPUT(a)\ny = FROB(a)\n", 2, "unknown gate"),
        ("d.bench", "INPUT(a)\ny = NOT(a, a)\n", 2, "number of inputs"),
        ("d.bench", "INPUT(a)\ny = AND(a, a\n", 2, "expected"),
        ("d.bench", "INPUT(a)\ny = NOT(a)\ny = BUFF(a)\n", 3, "already has a driver"),
        ("d.blif", ".model m\n.names a b y\n1 1\n", 3, "each input"),
        ("d.blif", ".model m\n.names a y\n1 1\n0 0\n", 4, "all give"),
        ("d.blif", ".model m\n.latch a y up c\n", 2, "type of latch"),
        ("d.blif", ".model m\n.start_kiss\n", 2, "not supported"),
        ("d.blif", ".model m\n.subckt n x=a\n.end\n.model n\n.end\n", 2, "no port"),
        ("d.blif", ".model m\n.subckt m\n.end\n", 1, "instantiates itself"),
        ("d.blif", ".model m\n.end\n.model m\n.end\n", 3, "defined twice"),
        ("d.blif", DOUBLING + ".model m60\n.end\n", 155, "--limit instances"),
        ("d.lib", 'library (l) {\n cell (c) {\n area : "1;\n', 3, "never closed"),
        ("d.lib", "library (l) {\n cell (c) {\n timing () {\n}\n", 2, "never closed"),
        ("d.lib", "library (l) {\n area 3;\n}\n", 2, "expected"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_error_has_its_place(htscan: Htscan, name: str, text: str, line: int, cause: str) -> None:
    message = htscan("stats", htscan.write(name, text), status=ERROR).stderr
    assert f"{name}:{line}:" in message and cause in message


LIBERTY = """library (ours) {
  capacitive_load_unit (1, ff);
  type (pair) { base_type : array; bit_from : 1; bit_to : 0; }
  cell (AND2X1) {  /* not what its name says */
    pg_pin (PWR) { pg_type : primary_power; }
    pin (A, B) { direction : input }
    pin (Y) { direction : output; function : A + B; timing () { values ("{ 1, 2"); } }
  }
  cell ("TWO") {
    ff_bank (IQ, IQN, 2) { next_state : "D"; clocked_on : "CK"; clear : "!RN"; }
    pin (CK, RN) { direction : input; }
    bus (D) { bus_type : pair; direction : input; }
    bus (QN) { bus_type : pair; direction : output; pin (QN[1:0]) { function : "IQN"; } }
  }
  cell (RAM) { pin (A) { direction : input; } pin (Q) { direction : output; } }
}
"""


def test_liberty_wins_over_the_table_and_has_buses(htscan: Htscan) -> None:
    design = """module top (input clk, input [1:0] d, output y, output [1:0] qn);
      AND2X1 g (.A(d[0]), .B(d[1]), .Y(y), .PWR(1'b1));
      TWO r (.CK(clk), .RN(1'b1), .D(d), .QN(qn));
    endmodule"""
    files = htscan.write("top.v", design), "--liberty", htscan.write("ours.lib", LIBERTY)
    assert simulate(htscan, ["d"], [[1], [2], [0]], *files) == [[1, 3], [1, 2], [0, 1]]


def test_a_liberty_cell_without_a_function_is_unread(htscan: Htscan) -> None:
    design = htscan.write("d.blif", ".model m\n.inputs a\n.outputs y\n.gate RAM A=a Q=y\n")
    stats = htscan.json("stats", design, "--liberty", htscan.write("ours.lib", LIBERTY))
    assert [part["name"] for part in stats["unread"]] == ["RAM"]
    assert "liberty-function" in [diagnostic["code"] for diagnostic in stats["diagnostics"]]


Cells = dict[str, tuple[list[str], list[str]]]  # inputs and outputs, by cell
SHARED_INPUTS = [f"i{index}" for index in range(20)]


def netlist_of(cells: Cells) -> str:
    """One instance of each cell, whose n-th input reads the n-th shared one."""
    outputs, instances = [], []
    for number, (cell, (reads, drives)) in enumerate(cells.items()):
        outputs += [f"o{number}_{pin}" for pin in drives]
        pins = [f".{pin}({net})" for pin, net in zip(reads, SHARED_INPUTS)]
        pins += [f".{pin}(o{number}_{pin})" for pin in drives]
        instances.append(f"  {cell} u{number} ({', '.join(pins)});\n")
    ports = f"input {', '.join(SHARED_INPUTS)}, output {', '.join(outputs)}"
    return f"module top ({ports});\n{''.join(instances)}endmodule\n"


def random_walk(steps: int) -> list[list[int]]:
    """One input changes at a time, mostly one of those that all cells read, so there are no races."""
    chance = random.Random(1)
    rows = [[0] * len(SHARED_INPUTS)]
    for _ in range(steps):
        rows.append(rows[-1].copy())
        rows[-1][chance.randrange(chance.choice([4, 7, len(SHARED_INPUTS)]))] ^= 1
    return rows


def differing_cells(cells: Cells, ours: list[list[int]], theirs: list[list[int]]) -> set[str]:
    columns = [cell for cell, (_, drives) in cells.items() for _ in drives]
    assert len(ours) == len(theirs) and len(ours[0]) == len(theirs[0]) == len(columns)
    return {cell for a, b in zip(ours, theirs) for cell, x, y in zip(columns, a, b) if x != y}


def test_the_table_equals_the_sky130_liberty(htscan: Htscan, corpus: Path) -> None:
    liberty = corpus / "liberty" / "sky130hd_tt.lib.gz"
    cells: Cells = {}
    for group in re.split(r'\n\s*cell \("', gzip.decompress(liberty.read_bytes()).decode())[1:]:
        found = re.findall(r'\n\s*pin \("(\w+)"\).*?direction : "(\w+)"', group, re.S)
        pins = dict(found).items()
        cells[group[: group.index('"')]] = (
            [pin for pin, direction in pins if direction == "input"],
            [pin for pin, direction in pins if direction == "output"],
        )
    assert len(cells) > 400
    design, rows = htscan.write("all.v", netlist_of(cells)), random_walk(4000)
    ours = simulate(htscan, SHARED_INPUTS, rows, design)
    assert not differing_cells(
        cells, ours, simulate(htscan, SHARED_INPUTS, rows, design, "--liberty", liberty)
    )


def yosys_models(path: str) -> str:
    yosys = shutil.which("yosys")
    models = Path(yosys).resolve().parents[1] / "share" / "yosys" / path if yosys else None
    if not models or not models.exists():
        pytest.skip("needs Yosys and its cell models")
    return models.read_text()


def test_the_table_equals_yosys_models_of_its_cells(htscan: Htscan) -> None:
    models = yosys_models("simcells.v")
    cells: Cells = {}
    for name, ports in re.findall(r"^module (\\\$_\w+ )\((.*?)\);", models, re.M):
        if (
            name != "\\$_FF_ " and "ALDFF" not in name
        ):  # their models need a global clock, or miss a changing load
            cells[name] = (ports.split(", ")[:-1], ports.split(", ")[-1:])
    assert len(cells) > 130
    design, rows = htscan.write("all.v", netlist_of(cells)), random_walk(2000)
    inputs = "{" + ", ".join(SHARED_INPUTS) + "}"
    outputs = (
        "{"
        + ", ".join(f"top.o{number}_{drives[0]}" for number, (_, drives) in enumerate(cells.values()))
        + "}"
    )
    steps = "".join(
        f'{inputs} = \'b{"".join(map(str, row))}; #1 $display("%b", {outputs});\n' for row in rows
    )
    connections = ", ".join(f".{net}({net})" for net in SHARED_INPUTS)
    bench = f"module tb; reg {inputs[1:-1]}; top top ({connections}); initial begin\n{steps}end endmodule\n"
    sources = htscan.write("tb.v", bench), design, htscan.write("models.v", models)
    subprocess.run(["iverilog", "-s", "tb", "-o", htscan.folder / "tb", *sources], check=True)
    lines = subprocess.run(["vvp", "-n", htscan.folder / "tb"], capture_output=True, text=True).stdout.split()
    theirs = [[int(bit == "1") for bit in line] for line in lines]
    ours = simulate(htscan, SHARED_INPUTS, rows, design)
    differing = differing_cells(cells, ours[500:], theirs[500:])
    # With both set and reset, their models miss the moment when the reset ends while the set lasts.
    assert not {cell for cell in differing if "DFFSR" not in cell}


def test_fpga_primitives(htscan: Htscan) -> None:
    design = """module top (input clk, input [3:0] a, b, output [3:0] sum, output carry, q, odd);
      wire [3:0] p, co;
      LUT2 #(.INIT(4'h6)) l0 (.I0(a[0]), .I1(b[0]), .O(p[0])), l1 (.I0(a[1]), .I1(b[1]), .O(p[1]));
      LUT3 #(.INIT(8'h14)) l2 (.I0(1'b0), .I1(a[2]), .I2(b[2]), .O(p[2]));
      SB_LUT4 #(.LUT_INIT(16'h0006)) l3 (.I0(a[3]), .I1(b[3]), .I2(1'b0), .I3(1'b0), .O(p[3]));
      CARRY4 c (.CI(1'b0), .CYINIT(1'b0), .DI(a), .S(p), .O(sum), .CO(co));
      OBUF o (.I(co[3]), .O(carry));
      FDRE #(.INIT(1'b1)) r (.C(clk), .CE(1'b1), .R(1'b0), .D(co[3]), .Q(q));
      LUT6 #(.INIT(64'h6996966996696996)) x (.I0(a[0]), .I1(a[1]), .I2(a[2]), .I3(a[3]),
        .I4(b[0]), .I5(b[1]), .O(odd));
    endmodule"""
    rows = [(a, b) for a in range(16) for b in range(16)]
    carries = [1] + [a + b >> 4 for a, b in rows]
    expected = [
        [(a + b) % 16, a + b >> 4, carries[i], (a | b % 4 << 4).bit_count() % 2]
        for i, (a, b) in enumerate(rows)
    ]
    assert simulate(htscan, ["a", "b"], rows, htscan.write("top.v", design)) == expected


@pytest.mark.parametrize("circuit", ["b04_opt", "b12_opt"])
def test_bench_and_blif_of_one_circuit_agree(htscan: Htscan, corpus: Path, circuit: str) -> None:
    bench = corpus / "gate" / "itc99" / f"{circuit}.bench"
    inputs = re.findall(r"^INPUT\((\w+)\)", bench.read_text(), re.M)
    chance = random.Random(2)
    rows = [[chance.getrandbits(1) for _ in inputs] for _ in range(500)]
    outputs = simulate(htscan, inputs, rows, bench)
    assert len({tuple(row) for row in outputs}) > 2
    assert outputs == simulate(htscan, inputs, rows, bench.with_suffix(".blif"))
