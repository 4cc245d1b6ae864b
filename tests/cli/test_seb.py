"""Shapley ensemble boosting from the command line: features, training, resuming, explanations and plots."""

import csv
import io
import math
import random
import struct
from pathlib import Path
from typing import Any

import pytest
from conftest import CLEAN, ERROR, TROJAN, Htscan

SMALL = """INPUT(a)
INPUT(s)
OUTPUT(y)
one = vdd
n = NAND(a, q, one)
m = MUX(s, n, a)
q = DFF(m)
y = NOT(q)
"""


def host(seed: int, gates: int = 120) -> list[str]:
    """The lines of a random .bench netlist."""
    chance = random.Random(seed)
    nets = [f"i{index}" for index in range(16)]
    lines = [f"INPUT({net})" for net in nets]
    for index in range(gates):
        kind = chance.choice(["AND", "AND", "NOR", "NAND", "XOR"])
        lines.append(f"g{index} = {kind}({', '.join(chance.sample(nets, 2))})")
        nets.append(f"g{index}")
    return lines + [f"OUTPUT({net})" for net in nets[-20:]]


def with_counter(lines: list[str], bits: int) -> list[str]:
    added = ["c0 = AND(i0, i1, i2, i3, i4)"]
    for bit in range(bits):
        added += [
            f"q{bit} = DFF(d{bit})",
            f"d{bit} = XOR(q{bit}, c{bit})",
            f"c{bit + 1} = AND(q{bit}, c{bit})",
        ]
    return lines + added + [f"z = XOR(g50, c{bits})", "OUTPUT(z)"]


def with_comparator(lines: list[str], bits: int) -> list[str]:
    taps = ", ".join(f"i{bit}" for bit in range(16))
    return lines + [f"w{bit} = AND({taps})" for bit in range(8 + bits)] + ["z = XOR(g50, w0)", "OUTPUT(z)"]


def write(htscan: Htscan, name: str, lines: list[str]) -> Path:
    return htscan.write(f"{name}.bench", "\n".join(lines) + "\n")


def manifest(htscan: Htscan, name: str, infect: Any, seeds: range) -> Path:
    rows = ["path,label,family"]
    for seed in seeds:
        rows.append(f"{write(htscan, f'{name}{seed}', host(seed)).name},clean,h{seed}")
        rows.append(
            f"{write(htscan, f'{name}{seed}t', infect(host(seed), 2 + seed % 4)).name},trojan,h{seed}"
        )
    return htscan.write(f"{name}.csv", "\n".join(rows) + "\n")


def table(htscan: Htscan, *arguments: object) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(htscan("features", *arguments, status=0).stdout)))


def levels(row: dict[str, str], feature: str) -> list[int]:
    return [int(row[f"{feature}_{level}"]) for level in range(1, 6)]


def test_net_features_of_a_small_loop(htscan: Htscan) -> None:
    nets = {row["net"]: row for row in table(htscan, htscan.write("small.bench", SMALL), "--nets")}
    assert set(nets) == {"a", "s", "clock", "one", "n", "m", "q", "y"} and len(nets["y"]) == 1 + 51
    assert levels(nets["y"], "fan_in") == [1, 3, 6, 9, 9]
    assert levels(nets["y"], "in_flipflop") == [0, 1, 1, 1, 1]
    assert levels(nets["y"], "in_multiplexer") == [0, 0, 1, 1, 1]
    assert levels(nets["y"], "in_const") == [0, 0, 0, 1, 1]
    assert levels(nets["y"], "in_loop") == [0] * 5
    assert levels(nets["m"], "in_loop") == levels(nets["s"], "out_loop") == [0, 0, 1, 1, 1]
    assert levels(nets["s"], "out_flipflop") == [0, 1, 1, 1, 1]
    assert levels(nets["s"], "out_const") == [0, 0, 1, 1, 1]
    distances = [f"{side}_nearest_{what}" for what in ("flipflop", "multiplexer") for side in ("in", "out")]
    assert [nets["n"][name] for name in ["in_nearest_pin", "out_nearest_pout", *distances]] == list("132231")
    assert nets["y"]["out_nearest_flipflop"] == "100"


def test_design_features_derive_from_the_nets(htscan: Htscan) -> None:
    design = htscan.write("small.bench", SMALL)
    (row,) = table(htscan, design)
    assert len(row) == 1 + 55 and (row["design"], row["nets"], row["cells"]) == ("small", "8", "5")
    assert levels(row, "in_ff") == [1, 3, 3, 3, 3]  # from the clock, then from both other inputs
    assert levels(row, "out_mux") == [0, 0, 1, 1, 1]
    assert int(row["fan_in_3"]) == sum(int(net["fan_in_3"]) for net in table(htscan, design, "--nets"))
    assert htscan.json("features", design)["rows"][0]["fan_in_3"] == int(row["fan_in_3"])


def test_rare_switches_are_counted_and_topped_up(htscan: Htscan) -> None:
    def rare_switches(bits: int, seed: int = 1) -> float:
        inputs = [f"i{bit}" for bit in range(bits)]
        lines = [f"INPUT({net})" for net in inputs] + ["OUTPUT(y)", f"y = AND({', '.join(inputs)})"]
        return float(table(htscan, write(htscan, "and", lines), "--seed", seed)[0]["rare_switches"])

    assert rare_switches(3) == 0
    assert rare_switches(5) == pytest.approx(4096 / 32 * 31 / 32, rel=0.25)
    assert all(rare_switches(10, seed) >= 5 for seed in range(8))  # 4,096 random vectors give about four


def test_names_and_order_change_no_feature(htscan: Htscan) -> None:
    lines = with_counter(host(1), 4)
    shuffled = [
        line.replace("g", "net_").replace("q", "r") for line in random.Random(1).sample(lines, len(lines))
    ]
    assert table(htscan, write(htscan, "a/d", lines)) == table(htscan, write(htscan, "b/d", shuffled))


def test_a_name_is_no_formula(htscan: Htscan) -> None:
    design = htscan.write("d.blif", '.model m\n.inputs =1+1 a,"b\n.outputs y\n.names =1+1 a,"b y\n11 1\n')
    assert {row["net"] for row in table(htscan, design, "--nets")} == {"'=1+1", 'a,"b', "y"}


@pytest.mark.parametrize("method", ["seb", "forest"])
def test_train_scan_and_explain(htscan: Htscan, method: str) -> None:
    designs = manifest(htscan, "counter", with_counter, range(12))
    htscan("train", designs, "--method", method, "-o", "m.model", "--plot-dir", "plots", status=0)
    scan = "--method", method, "--model", "m.model"
    htscan("scan", write(htscan, "clean", host(99)), *scan, status=CLEAN)
    infected = write(htscan, "infected", with_counter(host(99), 3))
    (finding,) = htscan.json("scan", infected, *scan, "--plot-dir", "plots", status=TROJAN)["findings"]
    shap = finding["explanation"]["shap"]
    assert len(shap["reasons"]) == 55
    total = shap["base"] + sum(feature["contribution"] for feature in shap["reasons"])
    assert total == pytest.approx(finding["score"], abs=1e-4)
    plots = " ".join(path.name for path in (htscan.folder / "plots").glob("*.svg"))
    assert all(kind in plots for kind in ("waterfall", "decision", "dependence"))


def test_resuming_learns_a_new_kind(htscan: Htscan) -> None:
    old = manifest(htscan, "counter", with_counter, range(12))
    new = manifest(htscan, "wide", with_comparator, range(20, 32))
    htscan("train", old, "--method", "seb", "-o", "old.model", status=0)
    htscan("train", old, new, "--resume", "old.model", "-o", "new.model", status=0)
    wide = write(htscan, "wide", with_comparator(host(99), 3))
    htscan("scan", wide, "--model", "old.model", status=CLEAN)
    htscan("scan", wide, "--model", "new.model", status=TROJAN)
    htscan("scan", write(htscan, "counter", with_counter(host(99), 3)), "--model", "new.model", status=TROJAN)
    htscan("scan", write(htscan, "clean", host(99)), "--model", "new.model", status=CLEAN)
    before, after = (trees_in(htscan.folder / name) for name in ("old.model", "new.model"))
    assert len(after) > len(before) and after[: len(before)] == before
    assert (
        "forest"
        in htscan("train", old, "--method", "forest", "--resume", "old.model", "-o", "x", status=ERROR).stderr
    )


def test_the_papers_protocol_injects_and_shows_the_baseline(htscan: Htscan) -> None:
    hosts = htscan.write("hosts.csv", f"path,label\n{write(htscan, 'host', host(3, 300)).name},clean\n")
    protocol = "eval", hosts, "--method", "seb", "--protocol", "paper", "--set", "paper-trojans=16"
    bare = htscan.json(*protocol, status=0)["overall"]
    assert (bare["infected"], bare["clean"], bare["accuracy"], bare["size_only"]["accuracy"]) == (
        16,
        16,
        1,
        1,
    )
    assert (
        htscan.json(*protocol, "--set", "clean=matched", status=0)["overall"]["size_only"]["accuracy"] < 0.7
    )


def trees_in(model: Path) -> list[dict[str, list]]:
    """The trees of a model file, as the shap package takes them."""
    data = model.read_bytes()
    (count,) = struct.unpack_from("<I", data, 20)
    sections = {}
    for tag, offset, length in struct.iter_unpack("<32sQQ", data[64 : 64 + 48 * count]):
        sections[tag.rstrip(b"\0")[len("design.") :]] = data[64 + 48 * count + offset :][:length]
    marks = [mark for (mark,) in struct.iter_unpack("<H", sections[b"nodes"])][::-1]
    numbers = (number for (number,) in struct.iter_unpack("<f", sections[b"numbers"]))

    def take(nodes: list[list]) -> int:
        index, mark = len(nodes), marks.pop()
        if mark == 0xFFFF:
            nodes.append([-1, -1, -1, 0.0, [next(numbers)], next(numbers)])
            return index
        nodes.append([0, 0, mark, next(numbers), [0.0], 0.0])
        left, right = nodes[index][:2] = take(nodes), take(nodes)
        cover = nodes[index][5] = nodes[left][5] + nodes[right][5]
        nodes[index][4] = [sum(nodes[child][4][0] * nodes[child][5] for child in (left, right)) / cover]
        return index

    trees = []
    while marks:
        nodes: list[list] = []
        take(nodes)
        keys = "children_left", "children_right", "features", "thresholds", "values", "node_sample_weight"
        trees.append(dict(zip(keys, map(list, zip(*nodes)))))
    return trees


def test_shap_values_equal_the_shap_package(htscan: Htscan) -> None:
    shap, numpy = pytest.importorskip("shap"), pytest.importorskip("numpy")
    noise = manifest(htscan, "noise", lambda lines, bits: lines[:-bits], range(40))
    htscan("train", noise, "--method", "seb", "--set", "trees=20", "-o", "m.model", status=0)
    trees = [
        {key: numpy.array(column) for key, column in tree.items()}
        for tree in trees_in(htscan.folder / "m.model")
    ]
    assert max(len(tree["features"]) for tree in trees) > 15
    design = write(htscan, "d", host(77))
    (row,) = table(htscan, design)
    names = list(row)[1:]
    model = {"trees": [tree | {"children_default": tree["children_left"]} for tree in trees]}
    explainer = shap.TreeExplainer(model)
    theirs = explainer.shap_values(numpy.array([[row[name] for name in names]], dtype="float32"))[0] / len(
        trees
    )
    (finding,) = htscan.json("scan", design, "--model", "m.model", "--min-score", "0")["findings"]
    ours = {
        feature["feature"]: feature["contribution"] for feature in finding["explanation"]["shap"]["reasons"]
    }
    assert abs(theirs).max() > 0.01
    assert all(math.isclose(ours[name], value, abs_tol=1e-6) for name, value in zip(names, theirs))
