"""A setup's board and its pages, from whatever is stored."""

from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from benchmark.api.project import Project
from benchmark.errors import InputError, listing, unknown
from benchmark.report.document import Block
from benchmark.report.field import Field, Selection, select
from benchmark.report.writing import Pages
from benchmark.runner.entries import from_suite
from benchmark.setups.registry import shipped
from benchmark.stats.ranks import within_groups
from benchmark.store.files import Store

if TYPE_CHECKING:
    from benchmark.report.board import Board

REFERENCES = "leaderboards/reference"


def setups_with_results(project: Project) -> list[str]:
    return sorted({run["setup"] for run in project.store.runs() if run["status"] == "complete"})


def choose_setup(project: Project, setup: str | None) -> str:
    """The one named, else the only one with results."""
    stored = setups_with_results(project)
    if setup and setup not in (*stored, *project.catalog.registry.setups):
        raise unknown("setup", setup, [*stored, *project.catalog.registry.setups])
    if not setup and not stored:
        names = listing(sorted(path.parent.name for path in shipped(REFERENCES).glob("*/runs")), 30)
        offer = f", or see reference results with --setup: {names}" * bool(names)
        raise InputError(f"There are no results in {project.places.results}. Make some with `bench run`{offer}.")
    if not setup and len(stored) > 1:
        raise InputError(f"Name one with --setup: {listing(stored, 30)}.")
    return setup or stored[0]


class Boards:
    """Statistics are worked out only if a page is out of date or a caller asks for them."""

    def __init__(self, project: Project, setup: str, split: str = "test") -> None:
        if split not in ("test", "val"):
            raise unknown("split", split, ("test", "val"))
        self.project, self.setup, self.split = project, setup, split
        self.pages = Pages(project.places.leaderboards, project.store)
        self.name = setup if split == "test" else f"{setup}/val"
        self.path = self.pages.folder / f"{self.name}.md"
        datasets = project.catalog.plugins.classes["dataset"]
        self._pretraining = project.catalog.registry.pretraining, {n: d.derived_from for n, d in datasets.items()}  # type: ignore[attr-defined]

    @cached_property
    def selection(self) -> Selection:
        """Read late: under the pages' lock, the later of two runs in one folder sees the entries of both."""
        return select(self.setup, self.project.store, [Store(shipped(REFERENCES) / self.setup, private=False)])

    @cached_property
    def board(self) -> "Board":
        from benchmark.report.board import Board, Pretraining

        return Board(self.selection, self.split, Pretraining(*self._pretraining))

    def page(self) -> list[Block]:
        from benchmark.report.page import board_page

        return board_page(self.board)

    def suite_page(self, name: str, ran: Mapping[str, str], skipped: Mapping[str, str]) -> list[Block]:
        from benchmark.report.suite_page import suite_page

        return suite_page(name, self.project.catalog.suite(name), self.board, ran, skipped)

    def stored_entries(self, suite: str) -> tuple[dict[str, str], dict[str, str]]:
        """The board's name for each of a suite's entries, the user's own and newest if several; and those absent."""
        catalog = self.project.catalog
        ordered = sorted(self.selection.ranked, key=lambda c: (not c.shipped, c.run["finished_utc"]))
        names = {c.run["entry"].removesuffix(f"@{c.run['budget']}"): c.name for c in ordered}
        entries = from_suite(catalog.suite(suite), catalog.setup(self.setup), catalog)
        ran = {entry.key: names[entry.name] for entry in entries if entry.name in names}
        return ran, {entry.name: "No result is stored" for entry in entries if entry.key not in ran}

    def write(self) -> str:
        """Write the board and the index, and return a summary for the terminal."""
        with self.pages.writing():
            return self.pages.write(self.name, [self.selection.signature(), self._pretraining], self._make)["summary"]

    def write_suite(self, name: str, entries: tuple[Mapping[str, str], Mapping[str, str]] | None = None) -> Path:
        """`entries` is what a run made of the suite, in the form of `stored_entries`."""
        with self.pages.writing():
            known = entries or self.stored_entries(name)
            inputs = [self.selection.signature(), self.project.catalog.suite(name).model_dump(), known]
            self.pages.write(f"{self.setup}/{name}", inputs, lambda: (self.suite_page(name, *known), {}))
        return self.pages.folder / self.setup / f"{name}.md"

    def best_on_val(self, names: Collection[str]) -> tuple[str, float] | None:
        """Of these entries, the one with the highest mean AUROC on val. None if val cannot tell."""
        candidates = [candidate for candidate in self.selection.ranked if candidate.name in names]
        try:
            field = Field(self.selection.exam, "val", candidates[0])
        except (InputError, IndexError):
            return None
        worth = {}
        for candidate in candidates:
            scores = field.scores(candidate)
            assert scores
            worth[candidate.name] = within_groups(field.truth, np.zeros(len(field.truth)), scores.values)
        return max(worth.items(), key=lambda item: item[1])

    def _make(self) -> tuple[list[Block], dict[str, Any]]:
        from benchmark.report.verdict import index_line, summary

        facts = {"summary": summary(self.board), "index": index_line(self.board) if self.split == "test" else None}
        return self.page(), facts
