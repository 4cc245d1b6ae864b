"""Shapley ensemble boosting beside the same loop on scikit-learn and shap, on one table and one thread.

htscan's time is that of a whole `train` less that of one with a single tree, which leaves out reading the
designs and computing their features. Both sides end by explaining 300 designs under all trees.
"""

import csv
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import HTSCAN, Row, measure, need_corpus, need_module

TROJANS, ROUNDS, SAMPLE, EXPLAINED_A_ROUND, EXPLAINED_AT_THE_END = 500, 1000, 512, 128, 300
FEATURES_A_TREE, DEPTH, ALPHA, BETA, CLIP = 19, 5, 0.3, 1.0, 0.25


def table_of(manifest: Path) -> tuple[list[list[float]], list[bool]]:
    features, labels = [], []
    for design in csv.DictReader(manifest.read_text().splitlines(), delimiter="\t"):
        text = subprocess.check_output(
            [HTSCAN, "features", "-q", manifest.parent / design["path"]], text=True
        )
        features.append([float(value) for value in text.splitlines()[1].split(",")[1:]])
        labels.append(design["label"] == "trojan")
    return features, labels


def peer_seconds(features: Any, labels: Any) -> float:
    numpy, shap, trees = need_module("numpy"), need_module("shap"), need_module("sklearn.tree")
    features, labels = numpy.array(features, dtype="float32"), numpy.array(labels)
    count, columns = features.shape
    chance = numpy.random.default_rng(1)
    start = time.perf_counter()
    row_weights, feature_weights = numpy.ones(count), numpy.full(columns, 1 / columns)
    explainers = []
    for _ in range(ROUNDS):
        sample = chance.choice(count, SAMPLE, p=row_weights / row_weights.sum())
        chosen = chance.choice(columns, FEATURES_A_TREE, replace=False, p=feature_weights)
        seen = features[:, chosen]
        tree = trees.DecisionTreeRegressor(max_depth=DEPTH).fit(seen[sample], labels[sample])
        outputs = tree.predict(seen)
        wrong = (outputs > 0.5) != labels
        loss = -numpy.log(numpy.clip(numpy.where(labels, outputs, 1 - outputs), CLIP, 1 - CLIP))
        row_weights += ALPHA * loss * wrong
        tested = chance.choice(count, EXPLAINED_A_ROUND, p=row_weights / row_weights.sum())
        explainers.append((shap.TreeExplainer(tree), chosen))
        values = explainers[-1][0].shap_values(seen[tested], check_additivity=False)
        pulls = numpy.where(wrong, -loss, loss)[tested]
        feature_weights[chosen] += BETA / columns * (pulls @ numpy.abs(values)) / EXPLAINED_A_ROUND
        feature_weights = numpy.maximum(feature_weights, 0.1 / columns)
        feature_weights /= feature_weights.sum()
    shown = features[:EXPLAINED_AT_THE_END]
    contributions = numpy.zeros(shown.shape)
    for explainer, chosen in explainers:
        contributions[:, chosen] += explainer.shap_values(shown[:, chosen], check_additivity=False)
    return time.perf_counter() - start


def rows() -> Iterator[Row]:
    need_module("shap")
    host = need_corpus("gate/iscas85/c432.bench")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        measure(HTSCAN, "inject", host, "--count", TROJANS, "--harmless", "-o", folder / "designs", runs=1)
        manifest = folder / "designs" / "manifest.tsv"
        train = (
            HTSCAN,
            "train",
            manifest,
            "--method",
            "seb",
            "--set",
            "patience=0",
            "--jobs",
            1,
            "-o",
            folder / "m",
        )
        whole, reading = (measure(*train, "--set", f"trees={trees}", runs=5).seconds for trees in (ROUNDS, 1))
        theirs = peer_seconds(*table_of(manifest))
    yield Row("boost and explain 1,000 trees", "scikit-learn and shap", whole - reading, theirs, goal=10)
