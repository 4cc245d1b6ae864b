"""Scanning the designs of a manifest."""

import json
import os
import subprocess

import jsonschema
import pytest
from conftest import ERROR, EXAMPLES, PROGRAM, TROJAN, Htscan

VERDICTS = {"../one": "trojan", "broken": "error", "two": "clean", "absent": "error", "boxed": "incomplete"}


@pytest.fixture(autouse=True)
def manifest(htscan: Htscan) -> None:
    htscan.write("broken.v", "module m(;\n")
    htscan.write("boxed.v", "module m(input a, output y); other u(a, y); endmodule\n")
    paths = [EXAMPLES / "infected", "broken.v", EXAMPLES / "clean", "absent.v", "boxed.v"]
    htscan.write("all.csv", "id,path\n" + "".join(f"{name},{path}\n" for name, path in zip(VERDICTS, paths)))


def test_a_bad_design_does_not_stop_the_rest(htscan: Htscan) -> None:
    run = htscan("scan", "all.csv", status=ERROR)
    lines = [json.loads(line) for line in run.stdout.splitlines()]
    assert [(line["id"], line["verdict"]) for line in lines] == list(VERDICTS.items())
    assert lines[1]["error"].startswith("broken.v:1: ")
    assert "5 designs: 1 suspected, 1 clean, 1 incomplete, 2 failed" in run.stderr
    assert lines[0]["findings"] == htscan.json("scan", EXAMPLES / "infected")["findings"]
    schema = json.loads(htscan("help", "schema").stdout)
    for line in lines:
        jsonschema.validate(line, schema)


def test_the_same_bytes_at_any_thread_count(htscan: Htscan) -> None:
    htscan("scan", "all.csv", "--jobs", "4", "-o", "results.jsonl")
    assert (htscan.folder / "results.jsonl").read_text() == htscan("scan", "all.csv", "--jobs", "1").stdout


def test_witnesses_stay_inside_their_folder(htscan: Htscan) -> None:
    line = htscan.json(
        "scan", "all.csv", "--shards", "5", "--shard", "1", "--witness-dir", "out", status=TROJAN
    )
    testbench = htscan.folder / line["findings"][0]["witness"]["testbench"]
    assert testbench.is_file() and testbench.resolve().parents[1] == htscan.folder / "out"


def test_gnu_parallel_spreads_a_batch(htscan: Htscan) -> None:
    command = [
        "parallel",
        "-q",
        str(PROGRAM),
        *"scan all.csv --jobs 1 --shards 3 --shard {} ::: 1 2 3".split(),
    ]
    run = subprocess.run(
        command,
        cwd=htscan.folder,
        env=os.environ | {"HOME": str(htscan.folder)},
        capture_output=True,
        text=True,
    )
    assert sorted(run.stdout.splitlines()) == sorted(htscan("scan", "all.csv").stdout.splitlines())


def test_the_slurm_script_scans_its_share(htscan: Htscan) -> None:
    task = {"SLURM_ARRAY_TASK_ID": "1", "SLURM_ARRAY_TASK_COUNT": "2", "SLURM_CPUS_PER_TASK": "1"}
    env = os.environ | task | {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}
    subprocess.run(
        ["sh", EXAMPLES / "ci" / "slurm-array.sh", "all.csv"], cwd=htscan.folder, env=env, check=True
    )
    lines = (htscan.folder / "results-1.jsonl").read_text().splitlines()
    assert [json.loads(line)["id"] for line in lines] == ["../one", "two", "boxed"]


@pytest.mark.parametrize("words", ["boxed.v", "--format html", "--shards 2", "--shards 2 --shard 3"])
def test_what_a_batch_cannot_do_is_refused(htscan: Htscan, words: str) -> None:
    assert htscan("scan", "all.csv", *words.split(), status=ERROR).stdout == ""
