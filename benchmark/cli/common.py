"""Options and output that several commands share."""

import json
import math
from collections.abc import Sequence
from decimal import Decimal
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Option


class Format(StrEnum):
    text = "text"
    json = "json"


FormatOption = Annotated[Format, Option("--format", help="How to print the result.")]
SetupOption = Annotated[str | None, Option("--setup", metavar="NAME", help="The setup.")]
DataOption = Annotated[Path | None, Option("--data", help="The folder of the datasets, in place of $BENCH_DATA.")]
DeviceOption = Annotated[str, Option(metavar="auto|cpu|cuda[:N]", help="Where encoders run.")]
PrecisionOption = Annotated[str, Option(metavar="auto|fp32|bf16", help="auto: bf16 where the hardware has it.")]


def print_json(value: Any) -> None:
    print(json.dumps(_finite(value), indent=2, default=str, ensure_ascii=False))


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    if isinstance(value, Decimal):  # DuckDB's sums of whole numbers
        return int(value) if value == int(value) else float(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_columns(rows: Sequence[Sequence[object]], indent: str = "") -> None:
    cells = [["" if cell is None else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print(indent + "  ".join(map(str.ljust, row, widths)).rstrip())
