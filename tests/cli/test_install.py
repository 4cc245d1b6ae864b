"""The installed program and library work without the checkout."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import CLEAN, EXAMPLES, PROGRAM, ROOT, TROJAN

BUILD = PROGRAM.parent
pytestmark = pytest.mark.skipif(
    not (BUILD / "htscan.1").exists(), reason="needs a whole build, as `make` does"
)


def run(*command: object, status: int = 0, **env: str) -> str:
    done = subprocess.run(
        [str(word) for word in command], env=os.environ | env, capture_output=True, text=True
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def check_scans(prefix: Path) -> None:
    examples = prefix / "share" / "doc" / "htscan" / "examples"
    for design, status in (("infected", TROJAN), ("clean", CLEAN)):
        run(prefix / "bin" / "htscan", "scan", examples / design, status=status)
    netlist = ["scan", examples / "netlist"]
    built = subprocess.run([str(word) for word in (PROGRAM, *netlist)], capture_output=True, text=True)
    assert run(prefix / "bin" / "htscan", *netlist, status=built.returncode) == built.stdout
    assert "default netlist model" in built.stdout


def test_a_c_program_builds_with_pkg_config_and_with_cmake(tmp_path: Path) -> None:
    prefix = tmp_path / "prefix"
    run("cmake", "--install", BUILD, "--prefix", prefix)
    (package,) = prefix.rglob("htscan.pc")
    flags = run("pkg-config", "--cflags", "--libs", package).split()
    run(
        "cc",
        "-std=c99",
        "-Wall",
        "-Werror",
        EXAMPLES / "api" / "list_findings.c",
        *flags,
        "-o",
        tmp_path / "plain",
    )
    run(
        "cmake",
        "-G",
        "Ninja",
        "-S",
        EXAMPLES / "api",
        "-B",
        tmp_path / "build",
        f"-DCMAKE_PREFIX_PATH={prefix}",
    )
    run("cmake", "--build", tmp_path / "build")
    for program in (tmp_path / "plain", tmp_path / "build" / "list_findings"):
        listing = run(program, EXAMPLES / "infected", status=TROJAN, LD_LIBRARY_PATH=str(package.parents[1]))
        assert "trigger at" in listing and "payload at" in listing
    exported = run("nm", "-Dj", "--defined-only", package.parents[1] / "libhtscan.so").split()
    assert exported and all(name.startswith("htscan_") for name in exported)


def test_the_debian_package(tmp_path: Path) -> None:
    run("cpack", "-G", "DEB", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob("htscan_*.deb")
    assert "libjansson" in run("dpkg-deb", "--field", package, "Depends")
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    check_scans(tmp_path / "root" / "usr")
    for path in ("man/man1/htscan.1", "bash-completion/completions/htscan", "htscan/scan.schema.json"):
        assert (tmp_path / "root" / "usr" / "share" / path).stat().st_size > 500


@pytest.mark.skipif("CI" not in os.environ, reason="builds everything again, so it runs only with CI set")
def test_from_a_clone_that_is_then_removed(tmp_path: Path) -> None:
    run("git", "clone", "--quiet", ROOT.as_uri(), tmp_path / "clone")
    run("make", "-C", tmp_path / "clone")
    run("cmake", "--install", tmp_path / "clone" / "build", "--prefix", tmp_path / "prefix")
    shutil.rmtree(tmp_path / "clone")
    check_scans(tmp_path / "prefix")
