"""Seeded random Verilog, for comparing the lowering with a simulator."""

import random

INPUTS = {"a": 1, "b": 3, "c": 8, "d": 8, "e": 13, "f": 32, "g": 70, "s": 2}
SIGNED = {"d", "e"}
HEADER = ", ".join(
    f"input {'signed' * (name in SIGNED)} [{width - 1}:0] {name}" for name, width in INPUTS.items()
)

UNARY = "+ - ~ ! & | ^ ~& ~| ~^".split()
BINARY = "+ - * & | ^ ~^ + - && || < <= > >= == != === !==".split()
SHIFTS = "<< >> <<< >>>".split()


class Writer:
    """Writes expressions and statements that are never x: no index leaves its range, no divisor is 0.

    Nor is one 1: in a continuous assignment, Icarus 11 gives 0 for that above 64 bits.
    """

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.readable = dict(INPUTS)
        self.blocks = 0

    def literal(self) -> str:
        width = self.random.choice([1, 2, 4, 8, 9, 32, 65])
        return f"{width}'{self.random.choice(['', 's'])}h{self.random.getrandbits(width):x}"

    def select(self, name: str, width: int) -> str:
        low = self.random.randrange(width)
        high = self.random.randrange(low, width)
        choices = [
            name,
            name,
            f"{name}[{low}]",
            f"{name}[{high}:{low}]",
            f"{name}[{high} -: {high - low + 1}]",
        ]
        if width >= 8:
            choices += [f"{name}[b]", f"{name}[s +: 3]", f"{name}[s * 2 +: 2]", f"{name}[7 - s -: 4]"]
        return self.random.choice(choices)

    def expression(self, depth: int) -> str:
        if depth == 0:
            leaf = self.select(*self.random.choice(list(self.readable.items())))
            return self.literal() if self.random.random() < 0.2 else leaf
        pick = self.random.choice

        def operand() -> str:
            return self.expression(self.random.randrange(depth))

        forms = [
            lambda: f"({pick(UNARY)}({operand()}))",
            *[lambda: f"({operand()} {pick(BINARY)} {operand()})"] * 5,
            lambda: f"({operand()} {pick(SHIFTS)} {pick(['b', 's', '3', '40', 'c'])})",
            lambda: f"({operand()} {pick('/%')} ({pick(['c', 'd', 'e'])} | 3'sd2))",
            lambda: f"({pick(['b', 'd'])} ** {pick(['s', '2', '3'])})",
            lambda: f"({operand()} ? {operand()} : {operand()})",
            lambda: f"{{{operand()}, {operand()}}}",
            lambda: f"{{{pick('123')}{{{operand()}}}}}",
            lambda: f"{pick(['$signed', '$unsigned'])}({operand()})",
        ]
        return pick(forms)()

    def case(self, depth: int, targets: dict[str, int], operator: str) -> str:
        keyword = self.random.choice(["case", "case", "casez", "casex"])
        digits = {"case": "01", "casez": "01?", "casex": "01x"}[keyword]
        labels = ["2'b" + "".join(self.random.choices(digits, k=2)) for _ in range(4)]
        labels = self.random.choice([labels, labels[:2], ["3", "1", "0", "2"], ["0, 3", "b[1:0]", "1"]])
        if self.random.random() < 0.5:
            labels.insert(self.random.randrange(len(labels) + 1), "default")
        arms = "".join(f"{label}: {self.statement(depth - 1, targets, operator)}\n" for label in labels)
        return f"{keyword} ({self.random.choice(['s', 'c[1:0]'])})\n{arms}endcase"

    def loop(self, depth: int, targets: dict[str, int], operator: str) -> str:
        self.blocks += 1
        name, counter = f"loop{self.blocks}", f"i{self.blocks}"
        body = f"if (c[{counter}]) {self.statement(depth - 1, targets, operator)}"
        leave = self.random.choice(
            ["", f"if (f[{counter}] & a) disable {name};", f"if (f[{counter}]) disable {name}_turn;"]
        )
        bound = self.random.choice(["3", "s"])
        turn = f"begin : {name}_turn {leave} {body} end"
        head = f"for ({counter} = 0; {counter} < {bound}; {counter} = {counter} + 1)"
        return f"begin : {name} integer {counter}; {head} {turn} end"

    def statement(self, depth: int, targets: dict[str, int], operator: str) -> str:
        form = self.random.randrange(7) if depth else 0
        if form < 2:
            parts = [self.select(*target) for target in self.random.sample(list(targets.items()), 2)]
            return (
                f"{parts[0] if form == 0 else '{' + ', '.join(parts) + '}'} {operator} {self.expression(2)};"
            )
        if form == 2:
            return self.case(depth, targets, operator)
        if form == 3:
            return self.loop(depth, targets, operator)
        first, second = (self.statement(depth - 1, targets, operator) for _ in range(2))
        if form == 4:
            return f"begin {first}\n{second} end"
        return f"if ({self.expression(1)}) begin {first} end" + f"\nelse {second}" * (form == 5)


def expressions(seed: int, count: int) -> tuple[str, dict[str, int]]:
    """A module `top`, and the widths of its outputs."""
    writer = Writer(seed)
    outputs = {f"y{i}": writer.random.choice([1, 5, 8, 16, 33, 80]) for i in range(count)}
    ports = "".join(f",\noutput [{width - 1}:0] {name}" for name, width in outputs.items())
    body = "".join(f"assign {name} = {writer.expression(3)};\n" for name in outputs)
    return f"module top(input clk, input rst, {HEADER}{ports});\n{body}endmodule\n", outputs


def processes(seed: int, count: int) -> tuple[str, dict[str, int]]:
    """Combinational and clocked processes in turn, each with three outputs."""
    writer = Writer(seed)
    outputs: dict[str, int] = {}
    body = ""
    for index in range(count):
        targets = {f"y{index}_{width}": width for width in (3, 8, 12)}
        outputs |= targets
        writer.readable = INPUTS | targets
        operator = "<=" if index % 3 == 1 else "="
        clear = " ".join(
            f"{name} {operator} {'f' if index % 3 == 0 else writer.literal()};" for name in targets
        )
        statements = "\n".join(writer.statement(3, targets, operator) for _ in range(3))
        if index % 3 == 0:
            body += f"always @* begin {clear}\n{statements} end\n"
        else:
            events = writer.random.choice(
                ["posedge clk", "posedge clk or posedge rst", "posedge rst, posedge clk"]
            )
            body += f"always @({events}) if (rst) begin {clear} end else begin\n{statements} end\n"
    ports = "".join(f",\noutput reg [{width - 1}:0] {name}" for name, width in outputs.items())
    return f"module top(input clk, input rst, {HEADER}{ports});\n{body}endmodule\n", outputs
