"""A waiver follows the logic, not its place or its names."""

import json

import pytest
from conftest import CLEAN, ERROR, EXAMPLES, TROJAN, Htscan

SOURCE = "".join(path.read_text() for path in sorted((EXAMPLES / "infected").iterdir()))


@pytest.fixture
def fingerprint(htscan: Htscan) -> str:
    (finding,) = htscan.json("scan", htscan.write("ip.v", SOURCE), status=TROJAN)["findings"]
    htscan.write("waivers.txt", f"# reviewed\n\n{finding['fingerprint']}  factory test mode\n")
    return str(finding["fingerprint"])


def test_a_waived_finding_stays_listed_with_its_reason(htscan: Htscan, fingerprint: str) -> None:
    assert f'add "{fingerprint} REASON"' in htscan("scan", "ip.v").stdout
    report = htscan.json("scan", "ip.v", "--waivers", "waivers.txt", status=CLEAN)
    assert [(each["status"], each["waiver_reason"]) for each in report["findings"]] == [
        ("waived", "factory test mode")
    ]
    assert report["unused_waivers"] == []
    sarif = json.loads(htscan("scan", "ip.v", "--waivers", "waivers.txt", "--format", "sarif").stdout)
    assert sarif["runs"][0]["results"][0]["suppressions"][0]["justification"] == "factory test mode"


@pytest.mark.usefixtures("fingerprint")
def test_it_survives_moving_and_renaming(htscan: Htscan) -> None:
    changed = "\n\n" + SOURCE.replace("stage", "step").replace("write_data", "bus").replace("gate", "drive")
    htscan("scan", htscan.write("next/release.v", changed), "--waivers", "waivers.txt", status=CLEAN)


@pytest.mark.parametrize(
    "old, new",
    [
        ("7a31_c0de", "7a31_c0df"),
        ("? 1'b1 :", "? 1'b0 :"),
        ("<= 2'd2;", "<= 2'd2; else if (stage == 2'd2 && write_data == 32'h5eed_0001) stage <= 2'd0;"),
    ],
)
def test_it_lapses_when_the_logic_changes(htscan: Htscan, fingerprint: str, old: str, new: str) -> None:
    htscan.write("ip.v", SOURCE.replace(old, new))
    report = htscan.json("scan", "ip.v", "--waivers", "waivers.txt", "--min-score", "0")
    assert "waived" not in {finding["status"] for finding in report["findings"]}
    assert report["unused_waivers"] == [
        {"fingerprint": fingerprint, "reason": "factory test mode", "line": 3}
    ]
    assert "waivers.txt:3: unused waiver" in htscan("scan", "ip.v", "--waivers", "waivers.txt").stdout


def test_the_delivery_cannot_waive_itself(htscan: Htscan, fingerprint: str) -> None:
    htscan.write("ip.v", f"// htscan waive {fingerprint} harmless\n{SOURCE}")
    htscan("scan", ".", status=TROJAN)


@pytest.mark.parametrize(
    "form", ["\ufeff{} why\r\n", "{}\twhy", ' "{}","why"\n', "{}; why \n", "0x{}: why\n"]
)
def test_files_as_people_save_them(htscan: Htscan, fingerprint: str, form: str) -> None:
    htscan.write("waivers.txt", form.format(fingerprint.upper()))
    report = htscan.json("scan", "ip.v", "--waivers", "waivers.txt", status=CLEAN)
    assert report["findings"][0]["waiver_reason"] == "why"


@pytest.mark.parametrize(
    "line, message",
    [
        ("0123456789abcdef", "needs a reason"),
        ("01234567 why", "this is its id"),
        ("* all", "16 hexadecimal digits"),
    ],
)
def test_a_bad_line_is_refused_with_its_place(htscan: Htscan, line: str, message: str) -> None:
    htscan.write("waivers.txt", f"# first\n{line}\n")
    errors = htscan("scan", EXAMPLES / "clean", "--waivers", "waivers.txt", status=ERROR).stderr
    assert errors.startswith("waivers.txt:2:1: error") and message in errors
