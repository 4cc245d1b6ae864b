"""`paths`: the contexts of the flat AST."""

from conftest import ERROR, Htscan

COUNTER = """module counter (input rst, input clk, output reg trig);
  reg [7:0] count;
  always @(rst, clk) begin
    if (rst) begin
      trig <= 0;
    end else begin
      count <= count + 1;
    end
  end
endmodule
"""


def contexts(htscan: Htscan, source: str, *options: str) -> list[str]:
    return htscan("paths", htscan.write("a.v", source), *options, status=0).stdout.split()[1:]


def test_contexts_are_spelled_as_in_the_paper(htscan: Htscan) -> None:
    found = contexts(htscan, COUNTER)
    body = "Sens|SensList|Always|Block|IfStatement|Block|NonblockingSubstitution"
    assert f"rst,Identifier|{body}|Lvalue|Identifier,trig" in found
    assert f"rst,Identifier|{body}|Rvalue|Plus|IntConst,1" in found
    assert f"level,{body}|Rvalue|Plus|Identifier,count" in found
    assert len(found) == len(set(found))


def test_one_assignment_gives_exactly_its_pairs(htscan: Htscan) -> None:
    found = contexts(htscan, "module m (input a, b, output y); assign y = a | b; endmodule")
    assert sorted(context for context in found if "Decl" not in context) == [
        "a,Identifier|Or|Identifier,b",
        "y,Identifier|Lvalue|Assign|Rvalue|Or|Identifier,a",
        "y,Identifier|Lvalue|Assign|Rvalue|Or|Identifier,b",
    ]


def test_hierarchy_and_generate_are_resolved(htscan: Htscan) -> None:
    source = """module top #(parameter FAST = 1) (input a, output y);
      if (FAST) quick u (a, y); else slow u (a, y);
    endmodule
    module quick (input quick_in, output y); assign y = quick_in; endmodule
    module slow (input slow_in, output y); assign y = slow_in; endmodule"""
    for options, taken, left in [((), "quick", "slow"), (("-G", "FAST=0"), "slow", "quick")]:
        text = " ".join(contexts(htscan, source, "--top", "top", *options))
        assert f"{taken}_in" in text and left not in text


def test_a_context_keeps_all_its_places(htscan: Htscan) -> None:
    source = "module m (input a, b, output y, z);\nassign y = a & b;\nassign z = a & b;\nendmodule"
    listed = htscan.json("paths", htscan.write("a.v", source))["contexts"]
    (shared,) = [context for context in listed if context["path"] == "Identifier And Identifier"]
    assert [place["to_line"] for place in shared["places"]] == [2, 3]


def test_contexts_are_short_and_linear_in_the_design(htscan: Htscan) -> None:
    def design(size: int) -> str:
        block = "".join(f"q[{index}] <= d + {index};" for index in range(size))
        chain = "".join(f"else if (d == {index}) q[0] <= {index};" for index in range(size))
        return f"""module m (input clk, input [15:0] d, output reg [{size}:0] q);
          always @(posedge clk) if (d[0]) begin {block} end else if (d[1]) begin {block} end {chain}
        endmodule"""

    small, large = contexts(htscan, design(100)), contexts(htscan, design(1000))
    assert 9 < len(large) / len(small) < 11
    assert max(context.count("|") + 1 for context in large) == 12


def test_odd_names_cannot_break_the_format(htscan: Htscan) -> None:
    found = contexts(htscan, 'module m (output [23:0] \\a,b% ); assign \\a,b% = "x y"; endmodule')
    assert "a%2Cb%25,Identifier|Lvalue|Assign|Rvalue|StringConst,x%20y" in found


def test_bench_files_are_refused(htscan: Htscan) -> None:
    bench = htscan.write("a.bench", "INPUT(a)\nOUTPUT(y)\ny = NOT(a)\n")
    assert "Verilog" in htscan("paths", bench, status=ERROR).stderr


def test_a_constant_table_is_one_token_but_its_odd_rows_are_kept(htscan: Htscan) -> None:
    rows = "".join(f"{index}: q = {index * 7 % 64};" for index in range(40))
    source = f"""module m (input [7:0] a, key, output reg [7:0] q);
      always @* case (a) {rows} 8'hc3: q = key; endcase
    endmodule"""
    found = contexts(htscan, source)
    assert "<entry>,IntConst|Case|BlockingSubstitution|Rvalue|IntConst,<entry>" in found
    assert "8'hc3,IntConst|Case|BlockingSubstitution|Rvalue|Identifier,key" in found
    assert len(found) < 60


def test_an_instance_leaves_only_its_connections(htscan: Htscan) -> None:
    source = """module top (input a, b, output y); inner u (a, b, y); endmodule
    module inner (a, enable, y); input a, enable; output y; endmodule"""
    assert [found for found in contexts(htscan, source) if "Decl" not in found] == [
        "enable,PortArg|Identifier,b"
    ]
