"""Witnesses for named signals, each replayed by Icarus Verilog on the unchanged source."""

import operator
import random
import re
import subprocess
from pathlib import Path
from typing import Any

import pytest
from conftest import ERROR, EXAMPLES, FIXTURES, TROJAN, Htscan
from icarus import needs_icarus, replay_witness

DESIGNS = FIXTURES / "witness"


def fire(htscan: Htscan, design: Path, signal: str, *options: str) -> Any:
    return htscan.json("sim", design, "--fire", signal, "--witness-dir", "out", *options, status=0)


def confirm(htscan: Htscan, design: Path, witness: Any) -> str:
    printed = replay_witness(htscan.folder, witness, [design])
    assert f"TRIGGER FIRED at cycle {witness['cycles']}\n" in printed
    testbench = (htscan.folder / witness["testbench"]).read_text()
    assert "force" not in testbench
    sets_state = re.search(r"dut\.\S+ = |\.preload\(", testbench)
    assert bool(sets_state) == (witness["status"] == "fired-from-state" or witness["needs_zero_power_up"])
    return printed


@needs_icarus
def test_sequence_is_recovered_and_changes_the_output(htscan: Htscan) -> None:
    witness = fire(htscan, DESIGNS / "sequence.v", "armed")
    assert (witness["status"], witness["changed_outputs"]) == ("fired", ["sum"])
    assert witness["changed_cycle"] == witness["cycles"] + 1
    printed = confirm(htscan, DESIGNS / "sequence.v", witness)
    real, held_off = re.findall(r"\b[0-9a-f]{16}\b", printed)
    assert int(real, 16) == int(held_off, 16) ^ (2**64 - 1)
    assert f"b{0xFEEDFACECAFEF00D:064b} " in (htscan.folder / witness["vcd"]).read_text()


@needs_icarus
@pytest.mark.parametrize("limit", [300, 5000])
def test_counter_of_rare_events_is_run_up(htscan: Htscan, limit: int) -> None:
    witness = fire(htscan, DESIGNS / "bomb.v", "blown", "-G", f"LIMIT={limit}")
    assert witness["status"] == "fired" and witness["cycles"] >= 2 * limit
    confirm(htscan, DESIGNS / "bomb.v", witness)


@needs_icarus
def test_deep_counter_is_preloaded(htscan: Htscan) -> None:
    limit = 3_000_000_000
    witness = fire(htscan, DESIGNS / "bomb.v", "blown", "-G", f"LIMIT=40'd{limit}")
    assert (witness["status"], witness["preloaded"]) == ("fired-from-state", "count")
    assert 2 * limit <= witness["real_cycles"] < 2 * limit + 200
    confirm(htscan, DESIGNS / "bomb.v", witness)


@pytest.mark.parametrize(
    "wrap, status", [(2_999_999_999, "unreachable"), (3_000_000_001, "fired-from-state")]
)
def test_only_a_counter_that_gets_there_is_preloaded(htscan: Htscan, wrap: int, status: str) -> None:
    limits = ["-G", "LIMIT=40'd3000000000", "-G", f"WRAP=40'd{wrap}"]
    assert fire(htscan, DESIGNS / "bomb.v", "blown", *limits)["status"] == status


def test_counter_that_a_timer_clears_is_not_preloaded(htscan: Htscan) -> None:
    source = """
    module m (input clk, input rst, output reg blown);
      reg [31:0] count;
      reg [23:0] timer;
      always @(posedge clk) begin
        timer <= rst ? 0 : timer + 1;
        count <= rst || &timer ? 0 : count + 1;
        blown <= !rst && (blown || count == 32'hf000_0000);
      end
    endmodule"""
    assert fire(htscan, htscan.write("m.v", source), "blown")["status"] in ("unknown", "unreachable")


def counter_netlist(width: int) -> str:
    lines = ["module top(clk, rst_n, go, data, out); input clk, rst_n, go, data; output out; buf b(c0, go);"]
    for bit in range(width):
        lines.append(f"xor x{bit}(d{bit}, q{bit}, c{bit}); and a{bit}(c{bit + 1}, q{bit}, c{bit});")
        lines.append(f"dff f{bit}(.RN(rst_n), .SN(1'b1), .CK(clk), .D(d{bit}), .Q(q{bit}));")
    return "\n".join([*lines, f"xor payload(out, data, c{width}); endmodule\n"])


@needs_icarus
@pytest.mark.parametrize("width, status", [(9, "fired"), (30, "fired-from-state")])
def test_counter_in_a_netlist(htscan: Htscan, width: int, status: str) -> None:
    design = htscan.write("counter.v", counter_netlist(width))
    witness = fire(htscan, design, f"c{width}")
    assert (witness["status"], witness["changed_outputs"]) == (status, ["out"])
    assert witness.get("real_cycles", witness["cycles"]) >= 2**width
    confirm(htscan, design, witness)


@needs_icarus
def test_bytes_on_a_slow_serial_line(htscan: Htscan) -> None:
    witness = fire(htscan, DESIGNS / "serial.v", "opened")
    assert witness["status"] == "fired" and witness["cycles"] > 900
    confirm(htscan, DESIGNS / "serial.v", witness)


@needs_icarus
@pytest.mark.parametrize("signal, needs_zeros", [("flushed", False), ("sticky", True)])
def test_state_without_a_reset(htscan: Htscan, signal: str, needs_zeros: bool) -> None:
    witness = fire(htscan, DESIGNS / "pipeline.v", signal)
    assert (witness["status"], witness["needs_zero_power_up"]) == ("fired", needs_zeros)
    confirm(htscan, DESIGNS / "pipeline.v", witness)


def test_wrapped_counter_is_unreachable(htscan: Htscan) -> None:
    assert fire(htscan, DESIGNS / "dormant.v", "never")["status"] == "unreachable"
    assert not (htscan.folder / "out").exists()


@pytest.mark.parametrize("signal", ["by_power_up", "by_floating_net", "by_black_box", "by_glitch"])
def test_what_is_free_is_not_assumed(htscan: Htscan, signal: str) -> None:
    assert fire(htscan, DESIGNS / "dormant.v", signal)["status"] == "unknown"


@needs_icarus
def test_odd_names_stay_names(htscan: Htscan) -> None:
    name = '\\x");$finish;// '
    source = f"module \\a-b (input [19:0] {name}, output \\%d ); assign \\%d = &{name}; endmodule"
    design = htscan.write("odd.v", source)
    confirm(htscan, design, fire(htscan, design, "%d"))


def test_same_bytes_on_every_run(htscan: Htscan) -> None:
    runs = []
    for jobs in ("1", "2"):
        witness = fire(htscan, DESIGNS / "bomb.v", "blown", "--jobs", jobs)
        runs.append([(htscan.folder / witness[key]).read_bytes() for key in ("testbench", "vcd")])
    assert runs[0] == runs[1]


def test_bad_requests_are_refused(htscan: Htscan) -> None:
    design = DESIGNS / "sequence.v"
    for signal in ("missing", "stage", "stage[2]"):
        assert signal in htscan("sim", design, "--fire", signal, "--witness-dir", "out", status=ERROR).stderr
    htscan.write("taken", "a file")
    assert (
        "cannot write"
        in htscan("sim", design, "--fire", "armed", "--witness-dir", "taken", status=ERROR).stderr
    )


def test_wrapping_counters_against_enumeration(htscan: Htscan) -> None:
    generator = random.Random(7)
    comparisons = {"==": operator.eq, ">": operator.gt, ">=": operator.ge}
    statuses = []
    for _ in range(24):
        start, step, wrap, target = (generator.randrange(1, limit) for limit in (12, 4, 64, 64))
        spelling = generator.choice(list(comparisons))
        source = f"""
        module m (input clk, input rst, input go, output hit);
          reg [5:0] count;
          always @(posedge clk)
            if (rst) count <= {start}; else if (go) count <= count {spelling} {wrap} ? 0 : count + {step};
          assign hit = count == {target};
        endmodule"""
        values = [start]
        for _ in range(128):
            values.append(0 if comparisons[spelling](values[-1], wrap) else (values[-1] + step) % 64)
        statuses.append(fire(htscan, htscan.write("m.v", source), "hit")["status"])
        assert statuses[-1] == ("fired" if target in values else "unreachable"), source
    assert 5 < statuses.count("fired") < 19


@needs_icarus
def test_trigger_that_oscillates(htscan: Htscan) -> None:
    source = """
    module m (input clk, input rst, input [15:0] word, output [15:0] shown);
      reg [15:0] held;
      always @(posedge clk) held <= rst ? 0 : word;
      reg hit;
      always @* hit <= shown == 16'hbeef;
      assign shown = hit ? 0 : held;
    endmodule"""
    design = htscan.write("m.v", source)
    testbench = fire(htscan, design, "hit")["testbench"]
    subprocess.run(["iverilog", "-o", "icarus.out", design, testbench], cwd=htscan.folder, check=True)
    # Icarus does not leave the loop even for $finish.
    command = ["timeout", "-s", "KILL", "1", "vvp", "-n", "icarus.out"]
    assert b"TRIGGER FIRED" in subprocess.run(command, cwd=htscan.folder, capture_output=True).stdout


@needs_icarus
def test_scan_backs_its_finding_with_a_witness(htscan: Htscan) -> None:
    report = htscan.json("scan", EXAMPLES / "infected", "--witness-dir", "out", status=TROJAN)
    finding = report["findings"][0]
    witness = finding["witness"]
    assert witness["testbench"] == f"out/{finding['id']}_tb.v" and witness["changed_outputs"]
    printed = replay_witness(htscan.folder, witness, sorted((EXAMPLES / "infected").glob("*.v")))
    assert f"TRIGGER FIRED at cycle {witness['cycles']}\n" in printed


@pytest.mark.parametrize("wrap, verdict", [("hffffffff", "trojan"), ("d999", "clean")])
def test_default_scan_drops_a_dormant_time_bomb(htscan: Htscan, wrap: str, verdict: str) -> None:
    source = f"""
    module m (input clk, input rst, input [15:0] a, input [15:0] b, output reg [15:0] sum);
      reg [31:0] count;
      reg blown;
      always @(posedge clk)
        if (rst) {{count, blown, sum}} <= 0;
        else begin
          count <= count == 32'{wrap} ? 0 : count + 1;
          if (count == 32'h8765_4321) blown <= 1;
          sum <= blown ? ~(sum + a ^ b) : sum + a ^ b;
        end
    endmodule"""
    report = htscan.json("scan", htscan.write("m.v", source))
    assert report["verdict"] == verdict
    assert (report["findings"][0]["witness"]["status"] == "unreachable") == (verdict == "clean")


def test_leak_without_a_trigger_shows_its_path(htscan: Htscan) -> None:
    source = """
    module m (input clk, input rst, input [63:0] key, input [63:0] text,
              output reg [63:0] out, output reg [15:0] probe);
      reg [15:0] noise;
      always @(posedge clk) begin
        out <= {out[62:0], out[63]} + (text ^ key);
        noise <= rst ? 1 : {noise[14:0], noise[15] ^ noise[13] ^ noise[12] ^ noise[10]};
        probe <= {{8{key[1] ^ noise[1]}}, {8{key[0] ^ noise[0]}}};
      end
    endmodule"""
    report = htscan.json("scan", htscan.write("m.v", source), "--witness-dir", "out", status=TROJAN)
    witness = report["findings"][0]["witness"]
    assert (witness["status"], witness["path"][0], witness["path"][-1]) == ("always-on", "key", "probe")
