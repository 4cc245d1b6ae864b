"""The default RTL detector on Trojans of our own, none of which its model was trained on."""

import pytest
from conftest import CLEAN, FIXTURES, TROJAN

HOST = (FIXTURES / "rtl_detector" / "mailbox.v").read_text()
ADDED_LINE = HOST.splitlines().index("    // ADDED") + 1


def register(width, name, update, start="0"):
    return f"reg [{width - 1}:0] {name}; always @(posedge clk) if (rst) {name} <= {start}; else {update}\n"


def infected(added, ready="", held=""):
    return HOST.replace("// ADDED", added.strip()).replace("/* READY */", ready).replace("/* HELD */", held)


TIME_BOMB = infected(register(24, "age", "age <= age + 1;"), ready="&& age != 24'd9000000")
MAGIC_WORD = infected("wire seen = word == 32'h6d2b_79f5;", held="^ {32{seen}}")
EVENT_COUNT = infected(
    register(20, "hits", "if (put && word[7:0] == 8'h5a) hits <= hits + 1;")
    + register(1, "dead", "if (hits == 20'd700000) dead <= 1;"),
    ready="&& !dead",
)
SEQUENCE = infected(
    register(1, "first", "if (word == 32'h1f83_d9ab) first <= 1;")
    + register(1, "second", "if (first && word == 32'h5be0_cd19) second <= 1;"),
    held="& ~{32{second}}",
)
LEAK = infected(
    register(16, "noise", "noise <= {noise[14:0], noise[15] ^ noise[13] ^ noise[12] ^ noise[10]};", "1")
    + register(32, "spill", "spill <= key ^ {2{noise}};"),
    held="^ spill",
)


def first_finding(htscan, source):
    report = htscan.json("scan", htscan.write("mailbox.v", source), status=TROJAN)
    assert len(report["findings"]) == 1
    return report["findings"][0]


def lines_of(finding, role):
    places = [place for place in finding["locations"] if place["role"] == role]
    return {line for place in places for line in range(place["first_line"], place["last_line"] + 1)}


def line_with(source, text):
    return next(number for number, line in enumerate(source.splitlines(), 1) if text in line)


def test_the_host_is_clean(htscan):
    assert htscan.json("scan", FIXTURES / "rtl_detector" / "mailbox.v", status=CLEAN)["findings"] == []


@pytest.mark.parametrize(
    "source, victim, rarity, phrase",
    [
        (TIME_BOMB, "assign ready", 23, "has counted to 9000000"),
        (MAGIC_WORD, "(word + key)", 32, "`word` is 32'h6d2b79f5"),
        (EVENT_COUNT, "assign ready", 28, "Only a reset clears `dead`"),
        (SEQUENCE, "(word + key)", 64, "32'h1f83d9ab, then `word` is 32'h5be0cd19"),
    ],
    ids=["time-bomb", "magic-word", "event-count", "sequence"],
)
def test_a_trigger_is_found_located_and_measured(htscan, source, victim, rarity, phrase):
    finding = first_finding(htscan, source)
    assert ADDED_LINE in lines_of(finding, "trigger")
    assert line_with(source, victim) in lines_of(finding, "payload")
    assert line_with(source, "sum + held") not in lines_of(finding, "trigger") | lines_of(finding, "payload")
    assert finding["explanation"]["rarity_bits"] == pytest.approx(rarity, abs=2)
    assert phrase in finding["summary"]


def test_a_leak_without_a_trigger_is_found(htscan):
    finding = first_finding(htscan, LEAK)
    assert finding["kind"] == "always-on"
    assert "`key`" in finding["summary"]


@pytest.mark.parametrize(
    "added, port",
    [
        (
            register(32, "setting", "if (put && key[15:0] == 16'h0040) setting <= word;"),
            "[31:0] extra = setting",
        ),
        (register(20, "idle", "idle <= put ? 0 : idle + 1;"), "extra = idle == 20'd750000"),
        (
            register(32, "crc", "if (put) crc <= (crc << 1) ^ (crc[31] ^ word[0] ? 32'h04c11db7 : 0);"),
            "extra = crc == 32'hc704dd7b",
        ),
    ],
    ids=["address-decoder", "watchdog", "crc-residue"],
)
def test_honest_rare_logic_is_judged_and_passes(htscan, added, port):
    declaration, value = port.split(" = ")
    source = infected(f"{added} assign extra = {value};").replace(
        "input             clk,", f"output {declaration}, input clk,"
    )
    report = htscan.json("scan", htscan.write("mailbox.v", source), status=CLEAN)
    assert any(
        ADDED_LINE in lines_of(near, "trigger") | lines_of(near, "payload") for near in report["nearest"]
    )


def test_two_trojans_do_not_vouch_for_each_other(htscan):
    source = infected(
        "wire one = word == 32'h6d2b_79f5, other = word == 32'h9b05_688c;",
        ready="&& !other",
        held="^ {32{one}}",
    )
    assert len(htscan.json("scan", htscan.write("mailbox.v", source), status=TROJAN)["findings"]) == 2


def test_a_comparison_measures_the_same_in_halves(htscan):
    halves = MAGIC_WORD.replace("word == 32'h6d2b_79f5", "word[31:16] == 16'h6d2b && word[15:0] == 16'h79f5")
    whole, split = first_finding(htscan, MAGIC_WORD), first_finding(htscan, halves)
    assert split["explanation"]["rarity_bits"] == whole["explanation"]["rarity_bits"]
    assert split["summary"] == whole["summary"]


def test_names_and_order_change_no_score(htscan):
    original = first_finding(htscan, EVENT_COUNT)
    htscan("mutate", "mailbox.v", "-o", "renamed", "--rewrite", "rename,reorder,strip-comments", status=CLEAN)
    variant = next(path for path in (htscan.folder / "renamed").iterdir() if path.is_dir())
    renamed = htscan.json("scan", variant, status=TROJAN)["findings"][0]
    assert "hits" not in renamed["summary"]
    assert (renamed["score"], renamed["id"]) == (original["score"], original["id"])


def test_injected_trojans_are_labelled(htscan):
    htscan.write("mailbox.v", HOST)
    htscan("inject", "mailbox.v", "-o", "made", "--count", 6, status=CLEAN)
    rows = [row.split("\t") for row in (htscan.folder / "made" / "manifest.tsv").read_text().splitlines()]
    label, lines = rows[0].index("label"), rows[0].index("trojan_lines")
    assert [row[lines] != "-" for row in rows[1:] if row[label] == "trojan"] == [True] * 6


def test_a_model_is_trained_from_a_clean_design_alone(htscan):
    htscan.write("mailbox.v", HOST)
    htscan.write("hosts.tsv", "id\tlabel\tpath\nmailbox\tclean\tmailbox.v\n")
    htscan("train", "hosts.tsv", "--method", "rtl", "--set", "injections=20", "-o", "own.model", status=CLEAN)
    htscan("scan", "mailbox.v", "--model", "own.model", status=CLEAN)
    htscan("scan", htscan.write("bomb.v", TIME_BOMB), "--model", "own.model", status=TROJAN)
