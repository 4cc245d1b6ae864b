"""The attention method: training beside PyTorch, and whole scans against their budgets."""

import csv
import random
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from harness import HTSCAN, Row, measure, need_corpus, need_module

DIMENSION, BATCH, CONTEXTS, TOKENS, PATHS = 128, 8, 1000, 4000, 12000
EVERY_NTH_DESIGN, OUR_EPOCHS, THEIR_EPOCHS = 4, 40, 3
VERDICTS = (0, 1, 3)

Context = list[str]


def corpus_designs() -> list[dict[str, str]]:
    with need_corpus("rtl.tsv").open() as manifest:
        rows = list(csv.DictReader(manifest, delimiter="\t"))
    return [row | {"path": str(need_corpus(row["path"]))} for row in rows]


def vocabulary(bags: list[list[Context]], places: tuple[int, ...], size: int) -> dict[str, int]:
    """As htscan prunes it: the most widespread words, if they are in two designs."""
    spread = Counter(word for bag in bags for word in {context[at] for context in bag for at in places})
    return {word: row for row, (word, count) in enumerate(spread.most_common(size), 1) if count > 1}


def pytorch_epoch_seconds(bags: list[list[Context]], labels: list[float]) -> float:
    """The usual implementation, helped by sparse updates and by batches without padding."""
    torch = need_module("torch")
    torch.set_num_threads(2)
    tokens, paths = vocabulary(bags, (0, 2), TOKENS), vocabulary(bags, (1,), PATHS)
    rows = [
        torch.tensor([[tokens.get(u, 0), paths.get(s, 0), tokens.get(v, 0)] for u, s, v in bag])
        for bag in bags
    ]
    token_table = torch.nn.Embedding(len(tokens) + 1, DIMENSION, sparse=True)
    path_table = torch.nn.Embedding(len(paths) + 1, DIMENSION, sparse=True)
    combine = torch.nn.Linear(3 * DIMENSION, DIMENSION, bias=False)
    attend, output = torch.nn.Linear(DIMENSION, 1, bias=False), torch.nn.Linear(DIMENSION, 1)
    optimizers = [
        torch.optim.SparseAdam([token_table.weight, path_table.weight]),
        torch.optim.Adam([combine.weight, attend.weight, *output.parameters()]),
    ]

    def step(chosen: list[int]) -> None:
        samples = [rows[bag][torch.randperm(len(rows[bag]))[:CONTEXTS]] for bag in chosen]
        u, s, v = torch.cat(samples).T
        embedded = torch.cat([token_table(u), path_table(s), token_table(v)], 1)
        hidden = torch.tanh(combine(torch.nn.functional.dropout(embedded, 0.2)))
        parts = hidden.split([len(sample) for sample in samples])
        pooled = torch.cat([torch.softmax(attend(part), 0).T @ part for part in parts])
        wanted = torch.tensor([[labels[bag]] for bag in chosen])
        torch.nn.functional.binary_cross_entropy_with_logits(output(pooled), wanted).backward()
        for optimizer in optimizers:
            optimizer.step()
            optimizer.zero_grad()

    def epoch() -> float:
        order = random.sample(range(len(bags)), len(bags))
        start = time.perf_counter()
        for first in range(0, len(order), BATCH):
            step(order[first : first + BATCH])
        return time.perf_counter() - start

    return min(epoch() for _ in range(THEIR_EPOCHS))


def our_epoch_seconds(designs: list[dict[str, str]], jobs: int) -> float:
    """Reading the designs and writing the model cancel out, as they are not timed for PyTorch."""
    with tempfile.TemporaryDirectory() as folder:
        manifest = Path(folder, "designs.tsv")
        lines = [f"{design['path']}\t{design['top']}\t{design['label']}\n" for design in designs]
        manifest.write_text("path\ttop\tlabel\n" + "".join(lines))
        train = [HTSCAN, "train", manifest, "--method", "code2vec", "-o", Path(folder, "model")]
        train += ["--jobs", jobs, "--set"]
        short, long = (measure(*train, f"epochs={epochs}").seconds for epochs in (1, 1 + OUR_EPOCHS))
    return (long - short) / OUR_EPOCHS


def rows() -> Iterator[Row]:
    designs = corpus_designs()
    scan = [HTSCAN, "scan", "--method", "code2vec"]
    times = [measure(*scan, row["path"], "--top", row["top"], statuses=VERDICTS).seconds for row in designs]
    yield Row("code2vec scan, median corpus design", "budget", statistics.median(times), 0.003, goal=1)
    yield Row(f"code2vec scan, {len(designs)} designs, a process each", "budget", sum(times), 1, goal=1)
    batch = measure(*scan, need_corpus("rtl.tsv"), statuses=VERDICTS).seconds
    yield Row(f"code2vec scan, {len(designs)} designs as one batch", "budget", batch, 1, goal=1)

    designs = designs[::EVERY_NTH_DESIGN]
    listings = [measure(HTSCAN, "paths", row["path"], "--top", row["top"], runs=1).output for row in designs]
    bags = [[context.split(",") for context in listing.split()[1:]] for listing in listings]
    millions = sum(min(len(bag), CONTEXTS) for bag in bags) / 1e6
    theirs = pytorch_epoch_seconds(bags, [float(row["label"] == "trojan") for row in designs])
    alone, ours = our_epoch_seconds(designs, 1) / millions, our_epoch_seconds(designs, 2) / millions
    yield Row("code2vec training, a million contexts", "PyTorch", ours, theirs / millions, goal=10)
    yield Row("code2vec training on two threads", "one thread", ours, alone, goal=1.7)
