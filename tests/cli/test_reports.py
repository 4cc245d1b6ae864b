"""Every format of a scan shows the same result, and a design's text stays text."""

import json
import os
import shutil
import subprocess
import xml.etree.ElementTree as xml
import zlib
from pathlib import Path

import jsonschema
import pytest
from conftest import CLEAN, EXAMPLES, INCOMPLETE, TROJAN, Htscan

INFECTED = EXAMPLES / "infected"
WITH_MISSING_MODULE = "module m(input a, output y);\n  sram_1k u(.a(a), .y(y));\nendmodule\n"
MARKUP = "</td></text><script>alert(1)</script><img/src='x'>&amp;"


def line_of(fragment: str) -> int:
    lines = (INFECTED / "motor_drive.v").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if fragment in line)


def write_awkward_design(htscan: Htscan) -> str:
    """The infected example, with markup in names and terminal controls in a comment."""
    source = (INFECTED / "motor_drive.v").read_text().replace("stage", f"\\{MARKUP} ")
    htscan.write(
        "ip/<b>\x1b[31m a#%.v",
        source.replace("2'd1;", "2'd1; // \x1b]0;x\x07\u202e\x9b").encode() + b"//\xff",
    )
    htscan.write("ip/pwm.v", (INFECTED / "pwm.v").read_text())
    return "ip"


def test_text_gives_verdict_then_findings_then_coverage(htscan: Htscan) -> None:
    text = htscan("scan", INFECTED, status=TROJAN).stdout
    assert text.startswith("Trojan suspected: 1 finding in motor_drive")
    order = [
        text.index(part) for part in (": suspect: ", "  trigger ", "  payload ", "  why ", "Covered: 2 files")
    ]
    assert order == sorted(order)
    assert f"{line_of('assign gate')} |     assign gate" in text


def test_what_was_not_read_is_in_every_format(htscan: Htscan) -> None:
    htscan.write("m.v", WITH_MISSING_MODULE)
    for form in ("text", "json", "sarif", "html"):
        report = htscan("scan", "m.v", "--format", form, status=INCOMPLETE).stdout
        assert "unknown-module" in report and "sram_1k" in report and "--blackbox" in report
    htscan("scan", "m.v", "--blackbox", "sram_1k", status=CLEAN)


def test_json_follows_its_schema(htscan: Htscan) -> None:
    validator = jsonschema.Draft202012Validator(json.loads(htscan("help", "schema").stdout))
    calls: list[list[object]] = [
        [INFECTED, "--witness-dir", "out", "--min-score", "0"],
        [INFECTED, "--method", "code2vec", "--min-score", "0"],
        [INFECTED, "--method", "seb", "--min-score", "0"],
        [INFECTED, "--against", EXAMPLES / "clean", "--secret", "limit"],
        [htscan.write("m.v", WITH_MISSING_MODULE)],
    ]
    for call in calls:
        report = htscan.json("scan", *call)
        validator.validate(report)
    assert not validator.is_valid(report | {"verdict": "fine"})


def test_weaker_candidates_leave_the_verdict(htscan: Htscan) -> None:
    usual = htscan.json("scan", EXAMPLES / "clean", status=CLEAN)
    wide = htscan.json("scan", EXAMPLES / "clean", "--min-score", "0", status=CLEAN)
    assert usual["findings"] == [] and usual["nearest"]
    assert wide["findings"][: len(usual["nearest"])] == usual["nearest"]
    assert htscan.json("scan", INFECTED, "--min-score", "1", status=TROJAN)["findings"]


def test_provenance_follows_inputs_and_options_but_not_threads(htscan: Htscan) -> None:
    shutil.copytree(INFECTED, htscan.folder / "ip")
    first = htscan.json("scan", "ip", "-DFAST", "--jobs", "1")
    assert first == htscan.json("scan", "ip", "-DFAST", "--jobs", "3")
    assert first["provenance"]["options"] == ["ip", "-D", "FAST", "--format", "json"]
    htscan.write("ip/pwm.v", (INFECTED / "pwm.v").read_text() + "\n")
    before, after = first["provenance"]["inputs"], htscan.json("scan", "ip")["provenance"]["inputs"]
    assert [old["file"] for old, new in zip(before, after) if old != new] == ["ip/pwm.v"]


def test_provenance_holds_the_reviewers_files(htscan: Htscan) -> None:
    htscan.write("waivers.txt", "# none yet\n")
    call = ["scan", INFECTED, "--waivers", "waivers.txt", "--against", EXAMPLES / "clean"]
    files = htscan.json(*call)["provenance"]["reviewer_inputs"]
    assert [Path(each["file"]).name for each in files] == ["waivers.txt", "motor_drive.v", "pwm.v"]
    page = htscan(*call, "--format", "html").stdout
    assert all(each["xxh3"] in page for each in files)


def test_sarif_fingerprints_survive_moved_lines(htscan: Htscan) -> None:
    shutil.copytree(INFECTED, htscan.folder / "my ip")
    run = json.loads(htscan("scan", "my ip", "--format", "sarif", status=TROJAN).stdout)["runs"][0]
    (result,) = run["results"]
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "my%20ip/motor_drive.v"
    assert {place["message"]["text"] for place in result["relatedLocations"]} == {"trigger", "payload"}
    htscan.write("my ip/motor_drive.v", "\n\n" + (INFECTED / "motor_drive.v").read_text())
    (moved,) = json.loads(htscan("scan", "my ip", "--format", "sarif").stdout)["runs"][0]["results"]
    assert moved["partialFingerprints"] == result["partialFingerprints"]
    assert moved["locations"] != result["locations"]


def test_the_contest_call(htscan: Htscan) -> None:
    htscan.write("d.v", "module top(a, b, y);\ninput a, b;\noutput y;\nand g0(y, a, b);\nendmodule\n")
    htscan("-netlist", "d.v", "-output", "result.txt", status=0)
    assert (htscan.folder / "result.txt").read_text() == "NO_TROJAN\n"
    htscan("inject", EXAMPLES / "netlist", "--count", "6", "-o", "made", status=0)
    reports = [json.loads(line) for line in htscan("scan", "made/manifest.tsv").stdout.splitlines()]
    report = max(reports, key=lambda each: float(each["score"]))
    htscan("-output", "result.txt", "-netlist", report["provenance"]["inputs"][0]["file"], status=0)
    gates = dict.fromkeys(
        gate for each in report["findings"] if each["status"] == "suspect" for gate in each["gates"]
    )
    expected = ["TROJANED", "TROJAN_GATES", *gates, "END_TROJAN_GATES"]
    assert gates and (htscan.folder / "result.txt").read_text().splitlines() == expected


def test_a_finding_in_another_build_is_shown_with_its_source(htscan: Htscan) -> None:
    htscan.write("ip/pwm.v", (INFECTED / "pwm.v").read_text())
    builds = [(EXAMPLES / kind / "motor_drive.v").read_text() for kind in ("infected", "clean")]
    htscan.write("ip/motor_drive.v", "`ifdef FIELD\n{}`else\n{}`endif\n".format(*builds))
    for form in ("text", "html"):
        report = htscan("scan", "ip", "--format", form, status=TROJAN).stdout
        assert "FIELD" in report and "h7a31_c0de" in report


@pytest.mark.parametrize("form", ["text", "json", "sarif", "html"])
def test_no_control_character_passes(htscan: Htscan, form: str) -> None:
    run = htscan("scan", write_awkward_design(htscan), "--format", form, status=TROJAN)
    shown = (
        json.dumps(json.loads(run.stdout), ensure_ascii=False) if form in ("json", "sarif") else run.stdout
    )
    assert "alert(1)" in shown
    assert not set(shown + run.stderr) & set("\x1b\x07\u202e\x9b") and "\\u001b" not in shown.lower()


def test_a_waterfall_file_is_an_svg_image(htscan: Htscan) -> None:
    (finding,) = htscan.json("scan", INFECTED, "--plot-dir", "plots")["findings"]
    image = xml.parse(htscan.folder / "plots" / f"{finding['id']}-waterfall.svg").getroot()
    strongest = finding["explanation"]["shap"]["reasons"][0]
    assert image.tag == "{http://www.w3.org/2000/svg}svg"
    assert f"{strongest['contribution']:+.3f}" in "".join(image.itertext())


def browse(page: Path, *flags: str) -> str:
    quiet = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    quiet += " --disable-component-update --disable-sync" + (" --no-sandbox" if os.geteuid() == 0 else "")
    command = [
        "chromium",
        *quiet.split(),
        f"--user-data-dir={page.parent / 'profile'}",
        *flags,
        page.as_uri(),
    ]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout


def corner_brightness(picture: Path) -> int:
    """No PNG filter changes the first pixel."""
    data = picture.read_bytes()
    return zlib.decompressobj().decompress(data[data.index(b"IDAT") + 4 :], 2)[1]


@pytest.mark.parametrize("is_dark", [False, True])
def test_the_page_in_a_browser(htscan: Htscan, is_dark: bool) -> None:
    page, picture = htscan.folder / "report.html", htscan.folder / "report.png"
    htscan(
        "scan",
        write_awkward_design(htscan),
        "--witness-dir",
        "out",
        "--format",
        "html",
        "-o",
        page,
        status=TROJAN,
    )
    scheme = f"--blink-settings=preferredColorScheme={int(not is_dark)}"
    document = browse(page, "--dump-dom", f"--screenshot={picture}", scheme)
    assert "<script" not in document and "<img" not in document and "&lt;script&gt;alert(1)" in document
    for part in (
        'class="trigger"',
        'class="payload"',
        "Schematic from",
        "Waveform of",
        "SHAP waterfall",
        "AST paths",
    ):
        assert part in document
    assert (corner_brightness(picture) < 128) == is_dark
