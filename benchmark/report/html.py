"""Renders a board as one HTML file that works offline."""

import base64
from pathlib import Path

from benchmark.report import document as doc
from benchmark.report.board import Board
from benchmark.report.page import board_page


def to_html(board: Board) -> str:
    import jinja2

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"kind": lambda item: type(item).__name__, "spans": doc.spans}
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    template = environment.from_string(Path(__file__).with_name("board.html").read_text(encoding="utf-8"))
    p = board.pairs.p
    # Worded here, so that the page's script holds no statistics of its own.
    pairs = [
        [
            [
                "A is better" if board.beats(a, b) else "B is better" if board.beats(b, a) else "Not distinguishable",
                doc.estimate(board.gap(a, b), signed=True),
                doc.p_value(p[a.place, b.place]),
                doc.p_value(board.adjusted[a.place, b.place]),
                doc.number(board.pairs.detectable(a.place, b.place)),
            ]
            for b in board.rows
        ]
        for a in board.rows
    ]
    blocks = board_page(board, fold_ranking=False)
    return template.render(title=board.setup, blocks=blocks, names=[row.name for row in board.rows], pairs=pairs) + "\n"
