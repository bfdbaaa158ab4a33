"""A setup's board and its pages, from whatever is stored."""

from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from benchmark.api.project import Project
from benchmark.errors import InputError, listing, unknown
from benchmark.report.field import Field, select
from benchmark.report.writing import Pages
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
        raise InputError(f"There are no results in {project.places.results}. Make some with `bench run`.")
    if not setup and len(stored) > 1:
        raise InputError(f"Name one with --setup: {listing(stored, 30)}.")
    return setup or stored[0]


class Boards:
    """Statistics are worked out only if a page is out of date or a caller asks for them."""

    def __init__(self, project: Project, setup: str, split: str = "test") -> None:
        if split not in ("test", "val"):
            raise unknown("split", split, ("test", "val"))
        self.project, self.setup, self.split = project, setup, split
        self.selection = select(setup, project.store, [Store(shipped(REFERENCES) / setup)])
        self.pages = Pages(project.places.leaderboards, project.store)
        self.name = setup if split == "test" else f"{setup}/val"
        self.path = self.pages.folder / f"{self.name}.md"
        datasets = project.catalog.plugins.classes["dataset"]
        self._pretraining = project.catalog.registry.pretraining, {n: d.derived_from for n, d in datasets.items()}  # type: ignore[attr-defined]

    @cached_property
    def board(self) -> "Board":
        from benchmark.report.board import Board, Pretraining

        return Board(self.selection, self.split, Pretraining(*self._pretraining))

    def write(self) -> str:
        """Write the board and the index, and return a summary for the terminal."""
        facts = self.pages.write(self.name, [self.selection.signature(), self._pretraining], self._make)
        self.pages.write_index()
        return facts["summary"]

    def write_suite(self, name: str, ran: Mapping[str, str], skipped: Mapping[str, str]) -> Path:
        suite = self.project.catalog.registry.suites[name]

        def make() -> tuple[list[Any], dict[str, Any]]:
            from benchmark.report.suite_page import suite_page

            return suite_page(name, suite, self.board, ran, skipped), {}

        self.pages.write(f"{self.setup}/{name}", [self.selection.signature(), suite.model_dump(), ran, skipped], make)
        self.pages.write_index()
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

    def _make(self) -> tuple[list[Any], dict[str, Any]]:
        from benchmark.report.page import board_page
        from benchmark.report.verdict import index_line, summary

        facts = {"summary": summary(self.board), "index": index_line(self.board) if self.split == "test" else None}
        return board_page(self.board), facts
