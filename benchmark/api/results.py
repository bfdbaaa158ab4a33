"""`bench leaderboard`, `compare` and `sql`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Literal, get_args

import pandas as pd

from benchmark.api.boards import Boards, choose_setup
from benchmark.api.project import Project
from benchmark.errors import CannotWrite, InputError, unknown
from benchmark.files import write_text
from benchmark.progress import say
from benchmark.report.field import find
from benchmark.report.markdown import to_markdown
from benchmark.setups.places import Places
from benchmark.store.files import Store
from benchmark.store.views import query

BoardFormat = Literal["markdown", "html", "latex", "csv", "json"]


def open_boards(setup: str | None, split: str) -> Boards:
    project = Project.open()
    return Boards(project, choose_setup(project, setup), split)


def leaderboard(setup: str | None = None, *, split: str = "test") -> pd.DataFrame:
    """A row for each entry, best first."""
    from benchmark.report.exports import to_rows

    return pd.DataFrame(to_rows(open_boards(setup, split).board))


def render(
    setup: str | None = None, *, split: str = "test", format: BoardFormat = "markdown", suite: str | None = None
) -> str:
    """A board, or a suite's tables, as text. Markdown and HTML are also saved under ./leaderboards."""
    if format not in get_args(BoardFormat):
        raise unknown("format", format, get_args(BoardFormat))
    if suite and (format, split) != ("markdown", "test"):
        raise InputError("A suite's tables are in markdown, and on test.")
    boards = open_boards(setup, split)
    if suite:
        with _saving():
            return boards.write_suite(suite).read_text(encoding="utf-8")
        return to_markdown(boards.suite_page(suite, *boards.stored_entries(suite)), suite)
    if format == "markdown":
        with _saving():
            boards.write()
            return boards.path.read_text(encoding="utf-8")
        return to_markdown(boards.page(), boards.path.stem)

    from benchmark.report import exports, html

    renderers = {"html": html.to_html, "latex": exports.to_latex, "csv": exports.to_csv, "json": exports.to_json}
    text = renderers[format](boards.board)
    if format == "html":
        with _saving():
            write_text(boards.path.with_suffix(".html"), text)
    return text


@contextmanager
def _saving() -> Iterator[None]:
    """Results can be read in a folder that takes no page."""
    try:
        yield
    except CannotWrite as error:
        say(f"The page is not saved. {error}")


def compare(a: str, b: str, *, setup: str | None = None, split: str = "test") -> dict[str, Any]:
    """DeLong's test of A minus B, for the mean over labels and for each label. p is not adjusted."""
    from benchmark.report.exports import comparison

    boards = open_boards(setup, split)
    selection = boards.selection
    for name in {a, b} & set(selection.outdated):
        raise InputError(f"{name} was scored on other splits or labels than the latest run. Run it again.")
    pair = {
        name: find([*selection.ranked, *selection.apart, *selection.fractions], name, boards.setup) for name in (a, b)
    }
    if len({candidate.run["images_digest"] for candidate in pair.values()} - {""}) > 1:
        raise InputError(f"{a} and {b} saw different copies of the images, so they are not tested against each other.")
    boards.selection = replace(selection, ranked=list(pair.values()), apart=[], fractions=[])
    rows = {row.name: row for row in boards.board.rows}
    for name in pair.keys() - rows.keys():
        raise InputError(f"{name} has no {split} predictions.")
    return comparison(boards.board, rows[a], rows[b])


def sql(text: str) -> pd.DataFrame:
    """Query the views `predictions` and `runs` with DuckDB."""
    return query(Store(Places.find().results), text).to_pandas()
