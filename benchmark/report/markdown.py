"""Renders a page as GitHub's markdown."""

import html
import re
from collections.abc import Sequence
from urllib.parse import quote

from benchmark.report import document as doc


def to_markdown(blocks: Sequence[doc.Block], pictures: str = "") -> str:
    """`pictures` is the folder of the figures, seen from the page."""
    return "\n\n".join(_block(block, pictures) for block in blocks) + "\n"


def _block(block: doc.Block, pictures: str) -> str:
    match block:
        case doc.Heading(text, level):
            return f"{'#' * level} {_text(text)}"
        case doc.Paragraph(text):
            return _text(text)
        case doc.Notice(text):
            return f"> {_text(text)}"
        case doc.Bullets(items):
            return "\n".join(f"- {_text(item)}" for item in items)
        case doc.Table(head, rows):
            lines = [[_text(cell, in_table=True) for cell in row] for row in (head, *rows)]
            return "\n".join(f"| {' | '.join(cells)} |" for cells in (lines[0], ["---"] * len(head), *lines[1:]))
        case doc.Figure(name, caption, _):
            return f"![{_text(caption)}]({quote(f'{pictures}/{name}.png')})"
        case doc.Commands(commands):
            fence = "``" + _ticks("\n".join(commands))
            return "\n".join([f"{fence}sh", *commands, fence])
        case doc.Folded(summary, inner):
            return f"<details>\n<summary>{html.escape(summary)}</summary>\n\n{to_markdown(inner, pictures)}\n</details>"


def _text(text: doc.Text, in_table: bool = False) -> str:
    return "".join(_span(span, in_table) for span in doc.spans(text))


def _span(span: doc.Span, in_table: bool) -> str:
    if isinstance(span, doc.Link):
        return f"[{_span(span.text, in_table)}]({quote(span.target)})"
    line = re.sub(r"\s+", " ", span)
    # A renderer that splits a row before it finds code spans would read markup in one, so those are escaped too.
    if isinstance(span, doc.Code) and not re.search(r"[`|<>\\]|\]\(", line):
        return f"`{line}`"
    escaped = re.sub(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|(?<=\w):(?=//)|(?<=www)\.", r"\\\g<0>", line)
    escaped = re.sub(r"<(?!0\.\d)", "&lt;", escaped.replace("&", "&amp;"))
    return f"**{escaped}**" if isinstance(span, doc.Strong) else escaped


def _ticks(text: str) -> str:
    return "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
