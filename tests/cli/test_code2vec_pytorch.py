"""PyTorch is the source of tests/fixtures/code2vec/pytorch.txt.

tests/unit/network_test.c compares the C network with that file, so it needs no PyTorch.
Run this module as a script to print the file.
"""

import math
from pathlib import Path

DIMENSION, TOKENS, PATHS, TRIPLES, BAGS, ADAM_STEPS, RATE = 5, 4, 3, 12, 3, 3, 0.01


def reference_numbers() -> list[float]:
    """The loss, every gradient, then every weight after some steps of Adam."""
    import torch

    square, vector = (DIMENSION, DIMENSION), (DIMENSION,)
    shapes: list[tuple[int, ...]] = [(TOKENS, DIMENSION), square, square, (PATHS, DIMENSION), square]
    shapes += [vector, vector, (1,)]
    sizes = [math.prod(shape) for shape in shapes]
    index = torch.arange(sum(sizes), dtype=torch.float64)
    weights = (0.8 * torch.sin(index * index + 1)).requires_grad_()
    triple = torch.arange(TRIPLES).view(BAGS, -1)

    def loss() -> torch.Tensor:
        parts = [part.view(shape) for part, shape in zip(weights.split(sizes), shapes)]
        tokens, w_from, w_to, paths, w_path, attention, theta, bias = parts
        embedded = [
            tokens[triple * 7 % TOKENS],
            paths[triple * 5 % PATHS],
            tokens[(triple // 2 + 1) % TOKENS],
        ]
        hidden = torch.tanh(torch.cat(embedded, 2) @ torch.cat([w_from, w_path, w_to]))
        pooled = (torch.softmax(hidden @ attention, 1).unsqueeze(2) * hidden).sum(1)
        return torch.nn.functional.binary_cross_entropy_with_logits(
            pooled @ theta + bias,
            torch.tensor([1.0, 0.0, 1.0], dtype=torch.float64),
            weight=torch.tensor([1.0, 1.5, 2.0], dtype=torch.float64),
        )

    numbers = [loss().item(), *torch.autograd.grad(loss(), weights)[0].tolist()]
    adam = torch.optim.Adam([weights], lr=RATE)
    for _ in range(ADAM_STEPS):
        adam.zero_grad()
        loss().backward()
        adam.step()
    return numbers + weights.tolist()


def test_fixture_is_what_pytorch_computes() -> None:
    import pytest

    pytest.importorskip("torch")
    fixture = Path(__file__).parent.parent / "fixtures/code2vec/pytorch.txt"
    stored = [float(line) for line in fixture.read_text().split()]
    assert stored == pytest.approx(reference_numbers(), abs=1e-7)


if __name__ == "__main__":
    print("\n".join(f"{number:.8f}" for number in reference_numbers()))
