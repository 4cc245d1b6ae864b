"""Fixtures for the tests that drive the program. HTSCAN names it; the default is build/htscan."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("HTSCAN", ROOT / "build" / "htscan")).resolve()
FIXTURES = ROOT / "tests" / "fixtures"
EXAMPLES = ROOT / "examples"
CORPUS = Path(os.environ.get("HTSCAN_CORPUS", ROOT.parent / "shared" / "corpus"))

CLEAN, TROJAN, ERROR, INCOMPLETE = range(4)
SANITIZER_STATUS = 99


class Htscan:
    """Runs the program in the test's own folder. A crash or a sanitizer report fails the test."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def __call__(
        self, *arguments: object, status: int | None = None, env: dict[str, str] | None = None
    ) -> subprocess.CompletedProcess[str]:
        sanitizers = {f"{name}_OPTIONS": f"exitcode={SANITIZER_STATUS}" for name in ("ASAN", "UBSAN")}
        run = subprocess.run(
            [PROGRAM, *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | sanitizers | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        assert run.returncode in (range(4) if status is None else [status]), run.stderr + run.stdout[:2000]
        return run

    def json(self, *arguments: object, status: int | None = None) -> Any:
        run = self(*arguments, "--format", "json", status=status)
        assert run.stdout, run.stderr
        return json.loads(run.stdout)

    def write(self, name: str, contents: str | bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path


@pytest.fixture
def htscan(tmp_path: Path) -> Htscan:
    return Htscan(tmp_path)


@pytest.fixture
def corpus() -> Path:
    if not CORPUS.is_dir():
        pytest.skip("needs the benchmark corpus; HTSCAN_CORPUS names its folder")
    return CORPUS
