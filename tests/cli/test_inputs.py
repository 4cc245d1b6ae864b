"""From paths and options to a design: what is read, in which order, and what is refused."""

import csv
import gzip
import os
from pathlib import Path
from typing import Any

import pytest
from conftest import ERROR, Htscan

LEAF = "module leaf(input [3:0] a, output [3:0] y); assign y = a + 4'd1; endmodule\n"
TOP = "module top(input [3:0] a, output [3:0] y); leaf u(a, y); endmodule\n"
SIZED = "module top(input [`W-1:0] a, output y); assign y = ^a; endmodule\n"


def stats(htscan: Htscan, files: dict[str, Any], *arguments: object) -> Any:
    for name, text in files.items():
        htscan.write(name, text)
    return htscan.json("stats", *(arguments or ["ip"]))


def kinds(report: Any) -> list[str]:
    return sorted(item["kind"] for item in report["unread"])


def codes(report: Any) -> list[str]:
    return sorted(item["code"] for item in report["diagnostics"])


@pytest.mark.parametrize(
    "name, contents",
    [
        ("ip/sub dir/LEAF.V", LEAF.encode()),
        ("ip/leaf.v.gz", gzip.compress(LEAF.encode())),
        ("ip/leaf.v", b"\xef\xbb\xbf" + LEAF.replace("; ", ";\r\n").encode() + b"\x1a"),
        ("ip/leaf.v", b"// old Mac\r" + LEAF.encode()),
        ("ip/leaf.v", "// 加法器\n".encode("gbk") + b"/* \xe9 \0 */" + LEAF.encode()),
    ],
)
def test_files_as_people_save_them(htscan: Htscan, name: str, contents: bytes) -> None:
    report = stats(htscan, {"ip/top.v": TOP, name: contents, "ip/README.txt": "module notes;"})
    assert (report["top"], report["instances"], report["unread"]) == ("top", 1, [])


def test_utf16_is_named_as_the_cause(htscan: Htscan) -> None:
    assert "UTF-16" in htscan("stats", htscan.write("top.v", TOP.encode("utf-16")), status=ERROR).stderr


@pytest.mark.parametrize("header", ["a.vh", "z.h", "z/defines.v"])
def test_a_header_that_nothing_includes_is_read_first(htscan: Htscan, header: str) -> None:
    report = stats(htscan, {"ip/m.v": SIZED, f"ip/{header}": "`define W 5\n", "ip/driver.h": "#define W 9\n"})
    assert (report["inputs"], report["unread"]) == (5, [])


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_a_macro_from_another_files_include(htscan: Htscan, names: str) -> None:
    files = {f"{names[0]}.v": SIZED, f"{names[1]}.v": '`include "w.vh"\n' + LEAF, "w.vh": "`define W 6"}
    assert stats(htscan, files, "a.v", "b.v", "w.vh", "--top", "top")["inputs"] == 6


def test_an_include_is_found_anywhere_in_the_folder(htscan: Htscan) -> None:
    files = {
        "ip/rtl/m.v": 'module top(input [6:0] a, output y);\n`include "..\\old\\Body.inc"\nendmodule',
        "ip/include/body.inc": "assign y = &a;",
    }
    report = stats(htscan, files)
    assert (report["undriven"], report["unread"]) == (0, [])


def test_a_file_list_with_the_usual_options(htscan: Htscan) -> None:
    htscan.write("rtl dir/top.v", '`include "w.vh"\n' + TOP.replace("3:0", "`W+`X:0"))
    htscan.write("inc/w.vh", "`define W 2")
    htscan.write("lib/leaf.vlog", LEAF)
    htscan.write("sim/more.f", "+define+X=1+UNUSED // a comment\r\n")
    htscan.write(
        "sim/all.f", '# all\n+incdir+$ROOT/inc\n-y ../lib +libext+.vlog\n-F more.f\n"${ROOT}/rtl dir/top.v"'
    )
    run = htscan("stats", "-F", "sim/all.f", env={"ROOT": str(htscan.folder)}, status=0)
    assert "Everything in this build was read" in run.stdout
    assert "ROOT is not set" in htscan("stats", "-F", "sim/all.f", status=ERROR).stderr


def test_parameters_of_the_top(htscan: Htscan) -> None:
    files = {"ip/m.v": SIZED.replace("(input [`W", " #(parameter W = 2) (input [W")}
    assert stats(htscan, files, "ip", "-G", "W=3*'h4")["inputs"] == 12
    htscan("stats", "ip", "-G", "W=3*", status=ERROR)


def test_the_top_is_neither_a_testbench_nor_a_small_spare(htscan: Htscan) -> None:
    bench = "module tb; reg [3:0] a; top dut(a, ); initial begin #5 a = $random; $finish; end endmodule"
    report = stats(htscan, {"ip/a.v": bench, "ip/b.v": LEAF.replace("leaf", "a_spare"), "ip/c.v": TOP + LEAF})
    assert (report["top"], codes(report)) == ("top", ["spare-top", "testbench"])
    assert "a_spare, top" in htscan("stats", "ip", "--top", "tpo", status=ERROR).stderr.replace("tb, ", "")


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_a_stub_gives_way_to_the_full_definition(htscan: Htscan, names: str) -> None:
    stub = "module leaf(input [3:0] a, output [3:0] y); endmodule"
    report = stats(htscan, {f"ip/{names[0]}.v": stub, f"ip/{names[1]}.v": LEAF, "ip/c.v": TOP + LEAF})
    assert (report["undriven"], codes(report)) == (0, ["second-definition"])


def test_what_cannot_be_read_is_listed(htscan: Htscan) -> None:
    sealed = "`pragma protect begin_protected\nAb+/ '\"\n`pragma protect end_protected\n"
    files = {
        "ip/a.v": TOP + LEAF + sealed + '`include "gone.vh"',
        "ip/b.vhd": "entity",
        "ip/c.v": b"\0\1\2\3",
    }
    assert kinds(stats(htscan, files)) == ["encrypted", "missing-include", "not-text", "other-language"]


def test_the_level_comes_from_the_content(htscan: Htscan) -> None:
    gates = "module top(input a, b, output y); nand (n, a, b); not (y, n); endmodule"
    assert stats(htscan, {"a.sv": gates}, "a.sv")["level"] == "netlist"
    assert stats(htscan, {"a.vg": LEAF}, "a.vg")["level"] == "rtl"
    assert stats(htscan, {"a.v": "INPUT(a)\nOUTPUT(y)\ny = NOT(a)\n"}, "a.v")["gates"] == 1


def test_an_error_in_a_macro_in_an_include_has_its_place(htscan: Htscan) -> None:
    htscan.write("body.vh", "`define BAD(x) (x +)\n  assign y = `BAD(a);\n")
    htscan.write("m.v", 'module m(input a, output y);\n`include "body.vh"\nendmodule')
    errors = htscan("stats", "m.v", status=ERROR).stderr
    assert "body.vh:2:14: error" in errors and "^" in errors and "m.v:2" in errors


OUTSIDE = {
    "include": '`include "../private/key.vh"',
    "absolute": '`include "{folder}/private/key.vh"',
    "link": '`include "link.txt"',
    "readmem": 'module r(input a, output y); reg m [0:1]; initial $readmemh("../private/key.vh", m);\n'
    "assign y = m[a]; endmodule",
}


@pytest.mark.parametrize("way", OUTSIDE)
def test_a_delivery_cannot_pull_in_other_files(htscan: Htscan, way: str) -> None:
    htscan.write("private/key.vh", "// SECRET\n")
    htscan.write(
        "ip/a.v", OUTSIDE[way].format(folder=htscan.folder) + ("" if way == "readmem" else "\n" + LEAF)
    )
    (htscan.folder / "ip/link.txt").symlink_to("../private/key.vh")
    run = htscan("stats", "ip", status=ERROR)
    assert "outside the folders" in run.stderr and "SECRET" not in run.stderr + run.stdout
    htscan("stats", "ip", "--allow-read", "private", status=0)


@pytest.mark.parametrize(
    "entry", ["-F ../private/more.f", "../private/notes", "../private", "--blackbox leaf"]
)
def test_a_file_list_cannot_either(htscan: Htscan, entry: str) -> None:
    htscan.write("private/more.f", "SECRET")
    htscan.write("private/notes", "SECRET")
    htscan.write("ip/a.v", LEAF)
    run = htscan("stats", "-F", htscan.write("ip/all.f", f"a.v\n{entry}\n"), status=ERROR)
    assert "all.f:2" in run.stderr and "SECRET" not in run.stderr + run.stdout


def test_links_and_pipes_in_a_folder(htscan: Htscan) -> None:
    htscan.write("private/b.v", LEAF)
    htscan.write("ip/a.v", LEAF)
    (htscan.folder / "ip/b.v").symlink_to("../private/b.v")
    (htscan.folder / "ip/loop").symlink_to(".")
    os.mkfifo(htscan.folder / "ip/pipe.v")
    report = htscan.json("stats", "ip")
    assert (report["files"], kinds(report)) == (1, ["outside-link", "outside-link"])


def test_every_corpus_design_parses_and_its_top_is_found(htscan: Htscan, corpus: Path) -> None:
    with open(corpus / "rtl.tsv") as manifest:
        for row in csv.DictReader(manifest, delimiter="\t"):
            assert (
                htscan("stats", "--parse-only", corpus / row["path"], status=0).stdout.split()[0]
                == row["top"]
            )
