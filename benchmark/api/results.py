"""`bench leaderboard`, `compare` and `sql`."""

from dataclasses import replace
from typing import Any

import pandas as pd

from benchmark.api.boards import Boards, choose_setup
from benchmark.api.project import Project
from benchmark.errors import InputError
from benchmark.report.field import find
from benchmark.setups.places import Places
from benchmark.store.files import Store
from benchmark.store.views import query


def open_boards(setup: str | None, split: str) -> Boards:
    project = Project.open()
    return Boards(project, choose_setup(project, setup), split)


def leaderboard(setup: str | None = None, *, split: str = "test") -> pd.DataFrame:
    """A row for each entry, best first."""
    from benchmark.report.exports import to_rows

    return pd.DataFrame(to_rows(open_boards(setup, split).board))


def compare(a: str, b: str, *, setup: str | None = None, split: str = "test") -> dict[str, Any]:
    """DeLong's test of A minus B, for the mean over labels and for each label. p is not adjusted."""
    from benchmark.report.exports import comparison

    boards = open_boards(setup, split)
    selection = boards.selection
    for name in {a, b} & set(selection.outdated):
        raise InputError(f"{name} was scored on other splits or labels than the latest run. Run it again.")
    pair = {name: find([*selection.ranked, *selection.apart], name, boards.setup) for name in (a, b)}
    if len({candidate.run["images_digest"] for candidate in pair.values()} - {""}) > 1:
        raise InputError(f"{a} and {b} saw different copies of the images, so they are not tested against each other.")
    boards.selection = replace(selection, ranked=list(pair.values()), apart=[])
    rows = {row.name: row for row in boards.board.rows}
    for name in pair.keys() - rows.keys():
        raise InputError(f"{name} has no {split} predictions.")
    return comparison(boards.board, rows[a], rows[b])


def sql(text: str) -> pd.DataFrame:
    """Query the views `predictions` and `runs` with DuckDB."""
    return query(Store(Places.find().results), text).to_pandas()
