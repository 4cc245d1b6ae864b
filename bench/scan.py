"""The default scan, whole process, beside its budgets; and what a second core gains."""

import csv
import statistics
from collections.abc import Iterator

from harness import HTSCAN, Cost, Row, measure, need_corpus

VERDICTS = (0, 1, 3)


def scan(*arguments: object, runs: int = 3) -> Cost:
    return measure(HTSCAN, "scan", "-q", *arguments, runs=runs, statuses=VERDICTS)


def rows() -> Iterator[Row]:
    manifest = need_corpus("rtl.tsv")
    with manifest.open() as table:
        designs = list(csv.DictReader(table, delimiter="\t"))
    seconds = [
        scan(need_corpus(design["path"]), "--top", design["top"], runs=1).seconds for design in designs
    ]
    yield Row("scan the median RTL design", "budget", statistics.median(seconds), 0.025, goal=1)
    yield Row("scan AES-T800", "budget", scan(need_corpus("rtl/trusthub/AES-T800")).seconds, 0.5, goal=1)
    processor = scan(need_corpus("large/XuanTie-E906"), "--top", "openE906", runs=1)
    yield Row("scan XuanTie-E906", "budget", processor.seconds, 5, goal=1)
    yield Row("scan XuanTie-E906, memory", "budget", processor.megabytes, 1024, "MB", goal=1)
    yield Row("scan s38417", "budget", scan(need_corpus("gate/trusthub/s38417-free.v")).seconds, 0.1, goal=1)

    batch = need_corpus("gate.tsv")
    # One of them is not legal Verilog, so the batch ends with the status of an error.
    two, one = (
        measure(HTSCAN, "scan", "-q", batch, "--jobs", jobs, runs=1, statuses=[2]).seconds for jobs in (2, 1)
    )
    yield Row("scan the 317 netlists on two cores", "one core", two, one, goal=1.7)
