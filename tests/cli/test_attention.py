"""The default code2vec model, on the Trust-Hub designs that it was trained on."""

from pathlib import Path

import pytest
from conftest import CLEAN, TROJAN, Htscan

TROJAN_FILES = {"TSC.v", "Trojan_Trigger.v", "lfsr.v"}


@pytest.mark.parametrize("name", ["AES-T500", "AES-T900"])
def test_the_top_five_contexts_lie_in_the_trojan(htscan: Htscan, corpus: Path, name: str) -> None:
    report = htscan.json("scan", corpus / "rtl/trusthub" / name, "--method", "code2vec", status=TROJAN)
    (finding,) = report["findings"]
    contexts = finding["explanation"]["attention"]["contexts"]
    shares = [context["attention"] for context in contexts]
    assert len(shares) == 5 and shares == sorted(shares, reverse=True)
    files = {Path(end["file"]).name for c in contexts for place in c["places"] for end in place.values()}
    assert files and files <= TROJAN_FILES


@pytest.mark.parametrize("name", ["AES-TjFree", "RS232-TjFree", "PIC16F84-TjFree"])
def test_clean_twins_are_not_flagged(htscan: Htscan, corpus: Path, name: str) -> None:
    htscan("scan", corpus / "rtl/trusthub" / name, "--method", "code2vec", status=CLEAN)
