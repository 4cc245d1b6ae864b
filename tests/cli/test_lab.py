"""Manifests, `train` and `eval`, with the attention method on small designs made here."""

import csv
import io
from collections import defaultdict
from pathlib import Path
from typing import Any

import pytest
from conftest import CLEAN, ERROR, TROJAN, Htscan

HOSTS = 8
HEADER = ["id", "label", "family", "set", "path", "twin", "trojan_lines"]
QUICK = ["--method", "code2vec", "--set", "dimension=16", "--set", "rate=0.02", "--set", "epochs=30"]
TROJAN_LINES = range(4, 7)


def design(host: int, infected: bool) -> str:
    operator = "+-^&|*"[host % 6]
    trojan = """  reg armed;
  always @(posedge clk) if (armed === 1'b0 || 8'h5a === 8'h5a)
    armed <= !armed;
"""
    return f"""module host{host} (input clk, input [7:0] a{host}, output reg [7:0] q{host});
  wire [7:0] next{host} = q{host} {operator} a{host};
  always @(posedge clk) q{host} <= next{host} + {host};
{trojan if infected else ""}endmodule
"""


def table(rows: list[list[str]], separator: str = "\t", **options: Any) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **options).writerows(rows)
    return text.getvalue()


@pytest.fixture
def rows(htscan: Htscan) -> list[list[str]]:
    """Writes a clean and an infected design of each host, and designs.tsv."""
    listed = [HEADER]
    for host in range(HOSTS):
        source = f"vendor{host % 2}"
        htscan.write(f"ip/clean {host}.v", design(host, False))
        htscan.write(f"ip/bad{host}/top.v", design(host, True))
        listed.append([f"c{host}", "clean", f"h{host}", source, f"ip/clean {host}.v", "-", "-"])
        listed.append([f"t{host}", "trojan", "-", source, f"ip/bad{host}", f"c{host}", "top.v:4;top.v:5-6"])
    htscan.write("designs.tsv", table(listed))
    return listed


@pytest.fixture
def model(htscan: Htscan, rows: list[list[str]]) -> Path:
    htscan("train", "designs.tsv", *QUICK, "-o", "ours.model", status=0)
    return htscan.folder / "ours.model"


def test_a_trained_model_finds_and_explains_the_trojan_in_a_new_host(htscan: Htscan, model: Path) -> None:
    htscan("scan", htscan.write("good.v", design(99, False)), "--model", model, status=CLEAN)
    report = htscan.json("scan", htscan.write("bad.v", design(99, True)), "--model", model, status=TROJAN)
    (finding,) = report["findings"]
    assert finding["locations"]
    for place in finding["locations"]:
        assert place["first_line"] in TROJAN_LINES and place["last_line"] in TROJAN_LINES


def test_threads_change_nothing(htscan: Htscan, model: Path) -> None:
    htscan("train", "designs.tsv", *QUICK, "-o", "again.model", "--jobs", 3, status=0)
    assert (htscan.folder / "again.model").read_bytes() == model.read_bytes()
    one, three = (htscan.json("eval", "designs.tsv", *QUICK, "--jobs", jobs) for jobs in (1, 3))
    assert one == three


def test_family_protocol_tests_each_family_whole_and_once(htscan: Htscan, rows: list[list[str]]) -> None:
    report = htscan.json("eval", "designs.tsv", *QUICK, status=0)
    folds = defaultdict(list)
    for row in report["designs"]:
        folds[row["family"]].append(row["fold"])
    assert sorted(folds) == [f"h{host}" for host in range(HOSTS)]
    assert sorted(folds.values()) == [[fold, fold] for fold in (1, 1, 2, 2, 3, 3, 4, 4)]
    overall = report["overall"]
    assert (overall["recall"], overall["false_alarms"], overall["twins"]) == (1, 0, HOSTS)
    assert overall["size_only"]["accuracy"] == 1  # these Trojans double their hosts


def test_nothing_is_learnt_from_the_tested_family(htscan: Htscan) -> None:
    """Only a family's own name tells its label: a random split learns that, and this protocol cannot."""
    listed = [["id", "path", "label", "family"]]
    for host in range(HOSTS):
        htscan.write(f"{host}.v", f"module m (input a{host}, output y); assign y = a{host}; endmodule")
        label = "trojan" if host % 2 else "clean"
        listed += [[f"{host}-{copy}", f"{host}.v", label, f"h{host}"] for copy in range(8)]
    htscan.write("copies.tsv", table(listed))
    paper = htscan.json("eval", "copies.tsv", *QUICK, "--protocol", "paper", "--rounds", 4)
    assert paper["overall"]["accuracy"] == 1
    assert sorted(row["id"] for row in paper["designs"]) == sorted(row[0] for row in listed[1:])
    assert htscan.json("eval", "copies.tsv", *QUICK)["overall"]["accuracy"] == 0.5


def test_set_protocol_holds_out_each_source(htscan: Htscan, rows: list[list[str]]) -> None:
    report = htscan.json("eval", "designs.tsv", *QUICK, "--protocol", "set", status=0)
    assert {(row["set"], row["fold"]) for row in report["designs"]} == {("vendor0", 1), ("vendor1", 2)}


def test_broken_designs_count_against_the_method(htscan: Htscan, rows: list[list[str]], model: Path) -> None:
    htscan.write("ip/clean 0.v", "module broken (")
    htscan.write("ip/bad1/top.v", "module broken (")
    for options in (QUICK, ["--model", str(model)]):
        overall = htscan.json("eval", "designs.tsv", *options, status=0)["overall"]
        assert (overall["errors"], overall["false_positives"], overall["false_negatives"]) == (2, 1, 1)
    run = htscan("train", "designs.tsv", *QUICK, "-o", "rest.model", status=0)
    assert "cannot train on c0: ip/clean 0.v:1" in run.stderr


def test_generated_designs_are_reported_apart(htscan: Htscan, rows: list[list[str]]) -> None:
    htscan.write("made.csv", "path,label,twin,origin\nip/bad3,trojan,c3,generated\n")
    report = htscan.json("eval", "designs.tsv", *QUICK, "--test-only", "made.csv", status=0)
    assert (report["overall"]["infected"], report["generated"]["infected"]) == (HOSTS, 1)
    assert len({row["fold"] for row in report["designs"] if row["family"] == "h3"}) == 1


def test_search_keeps_the_least_loss(htscan: Htscan, rows: list[list[str]]) -> None:
    report = htscan.json("train", "designs.tsv", *QUICK, "--set", "rate=0.000001,0.02", "-o", "m", status=0)
    slow, fast = report["trials"]
    assert slow["loss"] > 10 * fast["loss"] and "rate=0.02 " in report["settings"]
    assert len(report["curves"][0]["values"]) == 30


def test_spreadsheet_forms_give_the_same_model(htscan: Htscan, rows: list[list[str]], model: Path) -> None:
    typed = [[cell.replace("_", " ").title() for cell in HEADER] + ["Notes"]]
    typed += [[f" {cell} ".replace("/", "\\") for cell in row] + ['a "b",\nc'] for row in rows[1:]]
    forms = [
        "\ufeff" + table(rows, ","),
        table(rows, ";", lineterminator="\r"),
        table([["Our designs"], [], *typed, [""] * 8], ",", quoting=csv.QUOTE_ALL),
    ]
    for form in forms:
        htscan("train", htscan.write("saved.csv", form), *QUICK, "-o", "saved.model", status=0)
        assert (htscan.folder / "saved.model").read_bytes() == model.read_bytes()


@pytest.mark.parametrize(
    "manifest, message",
    [
        ("file,label\na.v,clean\n", "named 'path'"),
        ("path,label\n# none yet\n", "no design"),
        ("path\na.v\n", "bad.csv:2:1: error: 'a.v' needs a label"),
        ("path,label\na.v,clean\nb.v,trojen\n", "bad.csv:3:1: error: the label is 'trojen'"),
        ("path,label\na.v,clean\na.v,trojan\n", "listed twice"),
        ("path,label,path\na.v,clean,b.v\n", "two columns"),
        ("path,label\na,b.v,clean\n", "more cells"),
        ('path,label\n"a.v,clean\nb.v,clean\n', "bad.csv:2:1: error: a quote"),
        ("path,label,trojan_lines\na.v,trojan,a.v:9-2\n", "'a.v:9-2'"),
        ("path,label,trojan_lines\na.v,trojan,b.v:1\n", "b.v, which cannot be read"),
        ("path,label,trojan_gates\na.v,trojan,a.gates\n", "cannot read a.gates"),
        ("path,label\na.v,clean\n", "no infected design"),
    ],
)
def test_a_bad_manifest_is_named_and_loses_no_model(htscan: Htscan, manifest: str, message: str) -> None:
    htscan.write("a.v", design(0, False))
    htscan.write("bad.csv", manifest)
    earlier = htscan.write("earlier.model", "earlier")
    assert message in htscan("train", "bad.csv", *QUICK, "-o", earlier, status=ERROR).stderr
    assert earlier.read_text() == "earlier"


@pytest.mark.parametrize(
    "words, message",
    [
        ("train --set epoch=3 -o m", "are epochs,"),
        ("train --set epochs=2.5 -o m", "whole number"),
        ("train --set dropout=nan -o m", "from 0 to 0.9"),
        ("train -o missing/m", "cannot write"),
        ("train", "-o MODEL"),
        ("eval --set epochs=2,3", "tune on the test"),
        ("eval --model m --protocol family", "trains its own"),
    ],
)
def test_bad_options_are_named(htscan: Htscan, rows: list[list[str]], words: str, message: str) -> None:
    assert message in htscan(*words.split(), "designs.tsv", "--method", "code2vec", status=ERROR).stderr


def test_a_damaged_model_is_refused(htscan: Htscan, model: Path) -> None:
    contents = bytearray(model.read_bytes())
    contents[-1] ^= 1
    model.write_bytes(contents)
    assert "damaged" in htscan("scan", "ip/bad0", "--model", model, status=ERROR).stderr
