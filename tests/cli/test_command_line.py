"""Options, help, diagnostics, colour, and output that fails safely."""

import os
import pty
import resource
import subprocess

import pytest
from conftest import CLEAN, ERROR, EXAMPLES, PROGRAM, TROJAN, Htscan

COMMANDS = "scan stats sim paths features train eval inject mutate".split()


@pytest.mark.parametrize(
    "words, message",
    [
        ("scna x.v", "did you mean 'scan'?"),
        ("scan x.v --fromat json", "did you mean '--format'?"),
        ("scan x.v -format json", "did you mean '--format'?"),
        ("scan x.v --witness out", "did you mean '--witness-"),
        ("scan x.v +incdri+a", "did you mean '+incdir+'?"),
        ("scan x.v --format xml", "takes text|json|sarif|html|iccad, not 'xml'"),
        ("scan x.v --jobs -1", "whole number from 0"),
        ("scan x.v --min-score nan", "number from 0 to 1"),
        ("scan x.v --top", "--top needs a value"),
        ("scan x.v --top --quiet", "--top needs a value"),
        ("scan x.v --top a --top b", "given twice"),
        ("scan x.v --quiet=yes", "takes no value"),
        ("scan x.v --limit wdith=3", "no limit 'wdith'"),
        ("scan x.v --limit width=3k", "whole number above 0"),
        ("scan", "needs INPUT"),
        ("scan missing.v", "missing.v"),
        ("-netlist x.v", "-netlist FILE -output FILE"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(htscan: Htscan, words: str, message: str) -> None:
    run = htscan(*words.split(), status=ERROR)
    assert message in run.stderr
    assert run.stdout == ""


@pytest.mark.parametrize("words", ["-DW=4 -Iinc", "-D W=4 -I inc", "+define+X+W=4 +incdir+.+inc"])
def test_spellings_of_input_options(htscan: Htscan, words: str) -> None:
    htscan.write("inc/body.vh", "always @(posedge clk) q <= d;\n")
    htscan.write(
        "m.v",
        'module m(input clk, input [`W-1:0] d, output reg [`W-1:0] q);\n`include "body.vh"\nendmodule\n',
    )
    assert htscan.json("scan", "m.v", *words.split(), status=CLEAN)["coverage"]["files"] == 2


def test_a_limit_can_be_moved(htscan: Htscan) -> None:
    assert "--limit width=" in htscan("scan", EXAMPLES / "clean", "--limit", "width=8", status=ERROR).stderr
    assert "width" in htscan("help", "limits", status=0).stdout


def test_help_and_manual_cover_every_command(htscan: Htscan) -> None:
    overview = htscan("--help", status=0).stdout
    page = htscan.write("htscan.1", htscan("help", "man", status=0).stdout)
    manual = subprocess.run(["man", "--warnings", "-l", page], capture_output=True, text=True, check=True)
    assert manual.stderr == ""
    for command in COMMANDS:
        assert f"\n  {command} " in overview
        assert f"htscan {command} " in htscan(command, "--help", status=0).stdout.split("Examples:")[1]
        assert f"htscan {command} " in manual.stdout


@pytest.mark.parametrize(
    "line, offered",
    [("htscan sc", "scan"), ("htscan scan --waiv", "--waivers"), ("htscan scan --format sa", "sarif")],
)
def test_completion(htscan: Htscan, line: str, offered: str) -> None:
    words = line.split()
    script = htscan("help", "completion").stdout
    script += f'COMP_WORDS=({line}); _htscan htscan {words[-1]} {words[-2]}; echo "${{COMPREPLY[@]}}"'
    assert subprocess.check_output(["bash", "-c", script], text=True).strip() == offered


def test_an_error_is_traced_through_macro_and_include(htscan: Htscan) -> None:
    htscan.write(
        "top.v", '`define BAD(x) x + ;\nmodule m(input a, output y);\n`include "body.vh"\nendmodule\n'
    )
    htscan.write("body.vh", "\tassign y = `BAD(a)\n")
    lines = htscan("scan", "top.v", status=ERROR).stderr.splitlines()
    assert lines[0].startswith("body.vh:1:13: error: ")
    assert lines[2].index("^") == lines[1].index("`BAD")
    assert any(line.startswith("top.v:1:") and "expansion of `BAD" in line for line in lines)
    assert any(line.startswith("top.v:3:") and "included here" in line for line in lines)


def on_terminal(*words: object, **env: str) -> bytes:
    reader, writer = pty.openpty()
    settings = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | env
    subprocess.run([PROGRAM, *map(str, words)], stdout=writer, stderr=writer, env=settings, timeout=60)
    shown = os.read(reader, 1 << 16)
    os.close(reader)
    os.close(writer)
    return shown


def test_colour_and_progress_only_on_a_terminal(htscan: Htscan) -> None:
    shown = on_terminal("scan", EXAMPLES / "clean")
    assert b"\x1b[1;32mClean" in shown and b"reading the design" in shown
    assert b"\x1b" not in on_terminal("scan", EXAMPLES / "clean", "--quiet", NO_COLOR="1")
    piped = htscan("scan", EXAMPLES / "clean", status=CLEAN)
    assert "\x1b" not in piped.stdout and piped.stderr == ""


def test_a_failed_write_leaves_the_earlier_report(htscan: Htscan) -> None:
    report = htscan.write("report.html", "earlier")
    run = subprocess.run(
        [PROGRAM, "scan", EXAMPLES / "infected", "--format", "html", "-o", report],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        capture_output=True,
    )
    assert run.returncode == ERROR and b"cannot write" in run.stderr
    assert list(htscan.folder.iterdir()) == [report] and report.read_text() == "earlier"
    htscan("scan", EXAMPLES / "infected", "-o", report, status=TROJAN)
    assert report.read_text().startswith("<!DOCTYPE html>")


@pytest.mark.parametrize(
    "words, start", [("r.sarif", '{\n  "$schema"'), ("r.txt", "Clean"), ("r.json --format text", "Clean")]
)
def test_the_ending_of_the_output_picks_the_format(htscan: Htscan, words: str, start: str) -> None:
    htscan("scan", EXAMPLES / "clean", "-o", *words.split(), status=CLEAN)
    assert (htscan.folder / words.split()[0]).read_text().startswith(start)


def test_a_lost_result_is_an_error() -> None:
    with open("/dev/full", "w") as full:
        run = subprocess.run([PROGRAM, "scan", EXAMPLES / "clean"], stdout=full, stderr=subprocess.PIPE)
    assert run.returncode == ERROR and b"No space left" in run.stderr
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run([PROGRAM, "scan", EXAMPLES / "clean"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert run.returncode == ERROR and run.stderr == b""


def test_a_report_never_replaces_an_input(htscan: Htscan) -> None:
    text = (EXAMPLES / "clean" / "pwm.v").read_text()
    source = htscan.write("pwm.v", text)
    assert "is an input" in htscan("scan", ".", "-o", source, status=ERROR).stderr
    assert source.read_text() == text
