"""`mutate` and `inject` for RTL. Icarus Verilog judges whether the function stays the same."""

import csv
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import ERROR, FIXTURES, Htscan

MIXER = FIXTURES / "rewrite"
TROJAN_LINES = "mixer.v:44-46;mixer.v:53-54"

TESTBENCH = """
module bench;
    reg clk = 0, rst_n = 1;
    reg [15:0] word = 0;
    reg [7:0] rising = 0;
    reg [3:0] delta = 0;
    reg [1:0] mode = 0;
    wire [7:0] total, picked, average, widened, overridden, swapped;
    wire [3:0] flags;
    integer cycle;
    TOP dut (clk, rst_n, word, rising, delta, mode,
             total, picked, average, widened, overridden, swapped, flags);
    initial for (cycle = 0; cycle < 1500; cycle = cycle + 1) begin
        #1 {word, rising, delta, mode} = $random;
        rst_n = cycle % 50 != 0;
        case ($random & 7) // the rare values, and their neighbours
            0: word = 16'hbeef ^ 1 << ($random & 31) % 17;
            1: rising = word[11:4] ^ 1 << ($random & 15);
            2: rising = 8'h81 ^ 1 << ($random & 15);
        endcase
        #1 $display(total,, picked,, average,, widened,, overridden,, swapped,, flags);
        clk = 1;
        #1 clk = 0;
    end
endmodule
"""


def rows_of(folder: Path) -> list[dict[str, str]]:
    with (folder / "manifest.tsv").open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def text_of(folder: Path) -> str:
    return "".join(path.read_text() for path in sorted(folder.iterdir()))


def labelled_text(folder: Path, row: dict[str, str]) -> str:
    ranges = re.findall(r"([^;]+):(\d+)-(\d+)", row["trojan_lines"])
    return "\n".join(
        line
        for file, first, last in ranges
        for line in (folder / row["path"] / file).read_text().splitlines()[int(first) - 1 : int(last)]
    )


def simulate(htscan: Htscan, folder: Path, top: str) -> str:
    if not shutil.which("iverilog"):
        pytest.skip("needs Icarus Verilog")
    bench = htscan.write("bench.v", TESTBENCH.replace("TOP", top))
    program = htscan.folder / "bench"
    subprocess.run(
        ["iverilog", "-g2012", "-I", folder, "-o", program, *folder.glob("*.v"), bench], check=True
    )
    return subprocess.run(["vvp", program], check=True, capture_output=True, text=True).stdout


def mutate(htscan: Htscan, *options: object) -> Path:
    htscan("mutate", MIXER, "-o", "out", *options, status=0)
    return htscan.folder / "out" / "mixer-m1"


@pytest.mark.parametrize(
    ("rewrite", "added", "gone"),
    [
        ("split-comparisons", r"rising\[0:\d\] != ", "rising != 8'h81"),
        ("if-to-case", r"case \(mode\)", "else if (armed)"),
        ("if-to-ternary", r"\(armed\) \?", "else if (step)"),
        ("move", r"module \w+ #\(\s+parameter\s+WIDTH", "reg [WIDTH-1:0] count;"),
        ("reorder", r"\n    \.rst_n\(rst_n\)", "(.clk(clk), .rst_n"),
        ("strip-comments", r"translate_off\s+initial .*// ready", "the trigger"),
        ("reformat", r"input clk,\s+rst_n,\s+input", "        if (!rst_n) count <= 0;\n        else if"),
        ("rename", r"module mixer .*\s+input clk, rst_n,", "armed"),
        ("rename-ports", r"low_byte", "rising"),
    ],
)
def test_a_rewrite_changes_the_text_and_not_the_function(
    htscan: Htscan, rewrite: str, added: str, gone: str
) -> None:
    variant = mutate(htscan, "--rewrite", rewrite)
    assert re.search(added, text_of(variant)) and gone in text_of(MIXER) and gone not in text_of(variant)
    top = rows_of(variant.parent)[0]["top"]
    assert simulate(htscan, variant, top) == simulate(htscan, MIXER, "mixer")


@pytest.mark.parametrize("share", [0.5, 1])
def test_all_rewrites_together_keep_the_function(htscan: Htscan, share: float) -> None:
    folder = mutate(htscan, "--count", 4, "--share", share).parent
    expected = simulate(htscan, MIXER, "mixer")
    assert len(set(expected.splitlines())) > 1000
    assert len({text_of(folder / row["path"]) for row in rows_of(folder)}) == 4
    for row in rows_of(folder):
        assert simulate(htscan, folder / row["path"], "mixer") == expected


def test_labels_follow_the_trojan(htscan: Htscan) -> None:
    htscan.write(
        "in.tsv",
        "id\tlabel\tfamily\tpath\ttwin\ttrojan_lines\tkind\n"
        f"host\tclean\tmix\t{MIXER}\t-\t-\t-\nbad\ttrojan\tmix\t{MIXER}\thost\t{TROJAN_LINES}\trare\n",
    )
    rewrites = "split-comparisons,if-to-case,move,reorder,reformat"
    htscan("mutate", "in.tsv", "-o", "out", "--rewrite", rewrites, status=0)
    host, bad = rows_of(htscan.folder / "out")
    assert (host["label"], host["trojan_lines"]) == ("clean", "-")
    assert (bad["label"], bad["family"], bad["kind"], bad["twin"]) == ("trojan", "mix", "rare", host["id"])
    labelled = labelled_text(htscan.folder / "out", bad)
    assert all(part in labelled for part in ("`MAGIC", "armed <= 1'b1", "total <= 8'hff"))
    assert not any(part in labelled for part in ("total + count", "picked", "ns <="))


def test_the_seed_decides_the_bytes(htscan: Htscan) -> None:
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        htscan("mutate", MIXER, "-o", name, "--seed", seed, status=0)
    first, same, other = (text_of(htscan.folder / name / "mixer-m1") for name in "abc")
    assert first == same != other


def test_other_builds_keep_their_meaning(htscan: Htscan) -> None:
    source = """module top (input clk, input [7:0] a, b, output reg [7:0] q, output hit);
`ifdef WIDE
  `define KEY 8'h11
  always @(negedge clk) q <= 0;
`else
  `define KEY 8'h22
  always @(posedge clk) q <= a;
`endif
  assign hit = b == `KEY;
endmodule
"""
    htscan("mutate", htscan.write("top.v", source), "-o", "out", status=0)
    assert "b == `" not in text_of(htscan.folder / "out/top-m1")
    report = htscan.json("scan", "out/top-m1", "-DWIDE", "--against", "top.v")
    assert report["findings"] == []


def test_unknown_modules_keep_their_names(htscan: Htscan) -> None:
    source = "module top (input a, output y); wire mid = ~a; vendor_ram u (.din(mid), .dout(y)); endmodule"
    htscan("mutate", htscan.write("top.v", source), "-o", "out", "--rewrite", "rename-ports", status=0)
    text = text_of(htscan.folder / "out/top-m1")
    assert re.search(r"vendor_ram \w+ \(\.din\(\w+\), \.dout\(", text) and "mid" not in text


def test_injected_variants_are_labelled(htscan: Htscan) -> None:
    htscan("inject", MIXER, "-o", "out", "--count", 3, "--harmless", status=0)
    rows = rows_of(htscan.folder / "out")
    assert [row["label"] for row in rows] == ["trojan", "clean"] * 3
    for row in rows:
        assert bool(labelled_text(htscan.folder / "out", row).strip()) == (row["label"] == "trojan")
        assert text_of(htscan.folder / "out" / row["path"]) != text_of(MIXER)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "-o DIR"),
        (["-o", "out", "--rewrite", "rename,scramble"], "no 'scramble'"),
        (["-o", "."], "not empty"),
        (["-o", "out", "other.tsv"], "not both"),
    ],
)
def test_misuse_is_refused(htscan: Htscan, options: list[str], message: str) -> None:
    kept = htscan.write("kept.v", "// mine")
    assert message in htscan("mutate", MIXER, *options, status=ERROR).stderr
    assert list(htscan.folder.iterdir()) == [kept]
