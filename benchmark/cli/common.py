"""Options and output that several commands share."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Option


class Format(StrEnum):
    text = "text"
    json = "json"


def print_json(value: Any) -> None:
    from benchmark.files import json_text

    print(json_text(value), end="")


def completing(section: str) -> Callable[[], list[str]]:
    """Names for the shell's Tab key."""

    def names() -> list[str]:
        from benchmark.setups.catalog import Catalog

        catalog = Catalog.load(Path.cwd())
        return (
            list(getattr(catalog.registry, f"{section}s")) if section in ("setup", "suite") else catalog.names(section)
        )

    return names


def print_columns(rows: Sequence[Sequence[object]], indent: str = "") -> None:
    cells = [["" if cell is None else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print(indent + "  ".join(map(str.ljust, row, widths)).rstrip())


FormatOption = Annotated[Format, Option("--format", help="How to print the result.")]
SetupOption = Annotated[
    str | None, Option("--setup", metavar="NAME", help="The setup.", autocompletion=completing("setup"))
]
DataOption = Annotated[Path | None, Option("--data", help="The folder of the datasets, in place of $BENCH_DATA.")]
DeviceOption = Annotated[str, Option(metavar="auto|cpu|cuda[:N]", help="Where encoders run.")]
PrecisionOption = Annotated[str, Option(metavar="auto|fp32|bf16", help="auto: bf16 where the hardware has it.")]


PluginOption = Annotated[list[Path] | None, Option("--plugin", metavar="FILE.py", help="Load plugins from a file.")]
