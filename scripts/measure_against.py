"""Measures `scan --against` on a manifest. Usage: measure_against.py twins|rewrites MANIFEST [PATTERN]

twins:    each infected design against its clean twin, renamed (ports too) and shuffled.
rewrites: each design's rewrite, with all that `mutate` can do, against the design.

It prints the designs that fall short, then the totals. PATTERN picks designs by id. HTSCAN names the program.
"""

import csv
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

HTSCAN = os.environ.get("HTSCAN", str(Path(__file__).resolve().parents[1] / "build" / "htscan"))
DISGUISE = "rename-ports,reorder,strip-comments"
ERROR = 2

Row = dict[str, str]


def read_rows(manifest: Path) -> dict[str, Row]:
    with manifest.open(newline="") as file:
        rows = [{k: v for k, v in row.items() if v != "-"} for row in csv.DictReader(file, delimiter="\t")]
    for row in rows:
        for column in row.keys() & {"path", "trojan_gates"}:
            row[column] = str(manifest.parent / row[column])
    return {row["id"]: row for row in rows}


def load_options(row: Row) -> list[str]:
    top = ["--top", row["top"]] if "top" in row else []
    return [row["path"], *top, *(f"-D{name}" for name in row.get("defines", "").split())]


def mutate(row: Row, rewrites: str, folder: str) -> Row:
    command = [HTSCAN, "mutate", *load_options(row), "--rewrite", rewrites, "-o", folder]
    subprocess.run(command, check=True, capture_output=True)
    return next(iter(read_rows(Path(folder, "manifest.tsv")).values()))


def scan(new: Row, old: Row) -> Any:
    top = ["--against-top", old["top"]] if "top" in old else []
    command = [HTSCAN, "scan", *load_options(new), "--against", old["path"], *top, "--format", "json"]
    run = subprocess.run(command, capture_output=True, text=True)
    if run.returncode == ERROR or not run.stdout:
        raise subprocess.CalledProcessError(run.returncode, command, stderr=run.stderr.encode())
    return json.loads(run.stdout)


def lines_of(places: list[tuple[str, int, int]]) -> set[tuple[str, int]]:
    return {(Path(file).name, line) for file, first, last in places for line in range(first, last + 1)}


def grade_lines(row: Row, findings: list[Any]) -> dict[str, float]:
    ranges = re.findall(r"([^;]+):(\d+)-(\d+)", row["trojan_lines"])
    labelled = lines_of([(file, int(first), int(last)) for file, first, last in ranges])
    needed = {"payload"} if row.get("kind") == "always-on" else {"trigger", "payload"}
    touches, locates = [], []
    for finding in findings:
        places = finding["locations"]
        lines = lines_of([(place["file"], place["first_line"], place["last_line"]) for place in places])
        touches.append(bool(lines & labelled))
        locates.append(
            2 * len(lines & labelled) >= len(lines) and needed <= {place["role"] for place in places}
        )
    return {"touched": any(touches), "located by any finding": any(locates), "located": any(locates[:1])}


def grade_gates(row: Row, findings: list[Any]) -> dict[str, float]:
    labelled = {name.lstrip("\\") for name in Path(row["trojan_gates"]).read_text().split()}
    named = [set(finding["gates"]) for finding in findings] or [set()]
    every = set().union(*named)
    return {
        "touched": bool(every & labelled),
        "located": 2 * len(named[0] & labelled) >= len(named[0]) > 0,
        "gate F1": 2 * len(every & labelled) / (len(every) + len(labelled)),
    }


def measure(mode: str, row: Row, rows: dict[str, Row], folder: str) -> dict[str, float]:
    if mode == "twins":
        report = scan(row, mutate(rows[row["twin"]], DISGUISE, folder))
        grades = (grade_lines if "trojan_lines" in row else grade_gates)(row, report["findings"])
        return grades | {"suspected": report["verdict"] == "trojan"}
    report = scan(mutate(row, "all,rename-ports", folder), row)
    is_proven = all(part["kind"] != "not-compared" for part in report["unread"])
    return {"no finding": not report["findings"], "proven equal": is_proven and not report["findings"]}


def main(mode: str, manifest: str, pattern: str = "") -> None:
    rows = read_rows(Path(manifest))
    chosen = [
        row for row in rows.values() if re.search(pattern, row["id"]) and (mode != "twins" or "twin" in row)
    ]
    totals: Counter[str] = Counter()
    for row in chosen:
        with tempfile.TemporaryDirectory() as folder:
            try:
                grades = measure(mode, row, rows, folder)
            except subprocess.CalledProcessError as error:
                print(f"{row['id']}: failed with {error.returncode}: {error.stderr[-200:]!r}", flush=True)
                continue
        totals.update(grades)
        if short := [f"{name} {value:.2f}" for name, value in grades.items() if value < 1]:
            print(f"{row['id']}: {', '.join(short)}", flush=True)
    for name, total in totals.items():
        print(f"{name}: {total:g} of {len(chosen)} ({total / len(chosen):.1%})")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4) or sys.argv[1] not in ("twins", "rewrites"):
        sys.exit(__doc__)
    main(*sys.argv[1:])
