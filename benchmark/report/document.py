"""A page as plain blocks, which markdown and HTML both render. All text in them is literal."""

from collections.abc import Sequence
from dataclasses import dataclass

from benchmark.stats.intervals import Interval


class Code(str):
    """A name that a user typed."""


class Strong(str):
    pass


@dataclass(frozen=True)
class Link:
    text: str
    target: str


Span = str | Link
Text = Span | Sequence[Span]


@dataclass
class Heading:
    text: str
    level: int = 2


@dataclass
class Paragraph:
    text: Text


@dataclass
class Notice:
    text: Text


@dataclass
class Bullets:
    items: Sequence[Text]


@dataclass
class Table:
    head: Sequence[str]
    rows: Sequence[Sequence[Text]]


@dataclass
class Figure:
    name: str
    caption: str
    png: bytes


@dataclass
class Commands:
    lines: Sequence[str]


@dataclass
class Folded:
    summary: str
    blocks: Sequence["Block"]


Block = Heading | Paragraph | Notice | Bullets | Table | Figure | Commands | Folded
NOTHING = "–"


def spans(text: Text) -> Sequence[Span]:
    return [text] if isinstance(text, str | Link) else text


def plain(text: Text) -> str:
    return "".join(span.text if isinstance(span, Link) else span for span in spans(text))


def figures(blocks: Sequence[Block]) -> list[Figure]:
    nested = (figures(block.blocks) if isinstance(block, Folded) else [block] for block in blocks)
    return [block for inner in nested for block in inner if isinstance(block, Figure)]


def names(items: Sequence[str], most: int = 10) -> list[Span]:
    parts: list[Span] = [span for item in items[:most] for span in (", ", Code(item))]
    return parts[1:] + [f" and {len(items) - most} more"] * (len(items) > most)


def number(value: float | None, signed: bool = False) -> str:
    if value is None or value != value:
        return NOTHING
    text = f"{value:+.3f}" if signed else f"{value:.3f}"
    return "0.000" if float(text) == 0 else text.replace("-", "−")


def estimate(interval: Interval | None, signed: bool = False) -> str:
    if interval is None:
        return NOTHING
    value, low, high = (number(part, signed) for part in interval)
    return f"{value} ({low} to {high})" if signed else f"{value} ({low}–{high})"


def p_value(p: float) -> str:
    # 0.0496 must not read as 0.050 beside "worse".
    return "<0.001" if p < 0.001 else "0.049" if 0.049 < p < 0.05 else f"{p:.3f}"
