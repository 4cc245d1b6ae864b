"""Fails if a folder of src/ includes one that comes after it in LAYERS."""

import re
import sys
from pathlib import Path

LAYERS = "base circuit verilog cells elab load analysis learn emit detect report lab api cli".split()
SOURCES = Path(__file__).resolve().parents[1] / "src"


def faults_of(path: Path) -> list[str]:
    layer = path.relative_to(SOURCES).parts[0]
    if layer not in LAYERS:
        return [f"{path}: the folder {layer} has no place in LAYERS"]
    allowed = LAYERS[: LAYERS.index(layer) + 1]
    included = re.findall(r'^#include "([^"/]+)/', path.read_text(), re.MULTILINE)
    return [f"{path}: {layer} may not include {other}" for other in included if other not in allowed]


if __name__ == "__main__":
    sys.exit("\n".join(fault for path in sorted(SOURCES.rglob("*.[ch]")) for fault in faults_of(path)) or 0)
