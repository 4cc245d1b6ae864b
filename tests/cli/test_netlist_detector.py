"""The default scan of a netlist, and training its model."""

import math
import re

import netlists
import pytest
from conftest import CLEAN, ERROR, TROJAN, Htscan


def test_a_clean_netlist_is_clean(htscan: Htscan) -> None:
    report = htscan.json("scan", htscan.write("unit.v", netlists.build().text()), status=CLEAN)
    assert (report["level"], report["findings"]) == ("netlist", [])


@pytest.mark.parametrize("timing", ["combinational", "counter"])
def test_a_finding_names_exactly_the_trojan(htscan: Htscan, timing: str) -> None:
    unit = netlists.build(timing)
    [finding] = htscan.json("scan", htscan.write("unit.v", unit.text()), status=TROJAN)["findings"]
    assert sorted(finding["gates"]) == sorted(unit.trojan)
    assert {place["role"] for place in finding["locations"]} == {"trigger", "payload"}
    assert "inverts `y[3]`" in finding["summary"]


def test_shap_values_add_up_to_the_score(htscan: Htscan) -> None:
    path = htscan.write("unit.v", netlists.build("counter").text())
    [finding] = htscan.json("scan", path, status=TROJAN)["findings"]
    shap = finding["explanation"]["shap"]
    output = shap["base"] + sum(reason["contribution"] for reason in shap["reasons"])
    assert 1 / (1 + math.exp(-output)) == pytest.approx(finding["score"], abs=1e-3)


def test_names_order_and_threads_change_no_score(htscan: Htscan) -> None:
    unit = netlists.build("counter")
    results = []
    for seed, jobs in [(None, 1), (1, 2), (2, 1)]:
        path = htscan.write("unit.v", unit.text(seed))
        findings = htscan.json("scan", path, "--min-score", 0, "--jobs", jobs, status=TROJAN)["findings"]
        results.append([(finding["id"], finding["score"], len(finding["gates"])) for finding in findings])
    assert results[0] == results[1] == results[2]


def test_a_payload_spelled_with_nands_is_found_whole(htscan: Htscan) -> None:
    unit = netlists.build("combinational")
    spelled = re.sub(
        r"xor (\w+) \(y\[3\], (\w+), (\w+)\);",
        r"nand x1 (m, \2, \3); nand x2 (l, \2, m); nand x3 (r, \3, m); nand \1 (y[3], l, r);",
        unit.text(),
    )
    [finding] = htscan.json("scan", htscan.write("unit.v", spelled), status=TROJAN)["findings"]
    assert sorted(finding["gates"]) == sorted([*unit.trojan, "x1", "x2", "x3"])


@pytest.mark.parametrize(
    "body", ["", "buf g (y, a);", "not g (y, y);", "and g (y, a, open);", "xor g (y, a, a);"]
)
def test_degenerate_netlists_are_scanned(htscan: Htscan, body: str) -> None:
    path = htscan.write("m.v", f"module m (a, y, z); input a; output y, z; not n (z, a); {body} endmodule")
    assert htscan.json("scan", path)["findings"] == []


def test_a_model_learns_a_known_trojan(htscan: Htscan) -> None:
    """The Trojan has no trigger, so only the library can teach it."""
    htscan.write("unit.v", netlists.build().text())
    htscan.write(
        "known/mask.v",
        "module mask (input clk, input [7:0] key, output reg [7:0] leak); reg [10:0] noise;\n"
        "always @(posedge clk) begin noise <= {noise[9:0], ~noise[10] ^ noise[8]};\n"
        "leak <= key ^ noise[7:0]; end endmodule\n",
    )
    htscan("inject", "unit.v", "--known-trojan", "known/mask.v", "--count", 2, "-o", "made", status=0)
    rows = [f"host{i}\tclean\tfamily{i}\tunit.v\t-\n" for i in range(4)]
    rows.append("seen\ttrojan\tfamily0\tmade/unit-t1.v\tmade/unit-t1.gates\n")
    htscan.write("designs.tsv", "id\tlabel\tfamily\tpath\ttrojan_gates\n" + "".join(rows))
    settings = [
        "--set",
        "known-trojans=known",
        "--set",
        "injections=0",
        "--set",
        "grafts=1",
        "--set",
        "trees=30",
    ]
    htscan("train", "designs.tsv", "--method", "netlist", *settings, "-o", "own.model", status=0)

    htscan("scan", "unit.v", "--model", "own.model", status=CLEAN)
    [finding] = htscan.json("scan", "made/unit-t2.v", "--model", "own.model", status=TROJAN)["findings"]
    found, labelled = set(finding["gates"]), set((htscan.folder / "made/unit-t2.gates").read_text().split())
    assert 2 * len(found & labelled) / (len(found) + len(labelled)) > 0.8

    settings[1] = "known-trojans=missing"
    run = htscan("train", "designs.tsv", "--method", "netlist", *settings, "-o", "own.model", status=ERROR)
    assert "no .v or .sv file in missing" in run.stderr
