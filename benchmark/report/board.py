"""The leaderboard as numbers. Every format renders this."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from benchmark.errors import InputError
from benchmark.report.field import Candidate, Field, Scores, Selection
from benchmark.stats.bootstrap import draw_counts
from benchmark.stats.delong import ALPHA, delong
from benchmark.stats.intervals import Interval, Sampled
from benchmark.stats.metrics import TRIAGE, measure
from benchmark.stats.ranks import within_groups

FEW = 30  # patients of either class under which tests are not shown to keep their level
METADATA_BASELINE = "baseline/metadata"


@dataclass(frozen=True)
class Pretraining:
    """What is known of pretraining besides what runs say: users' declarations, and which dataset reuses which."""

    declared: dict[str, list[str]]
    derived_from: dict[str, tuple[str, ...]]

    def corpora(self, candidate: Candidate) -> list[str]:
        run = candidate.run
        names = (run["entry"], run["encoder"], run["encoder"].partition(":")[0])
        declared = next((self.declared[name] for name in names if name in self.declared), None)
        stated = [name for name in run["pretrained_on"] if declared is None or name != "?"]
        return sorted({name.casefold() for name in (*stated, *(declared or ()))})

    def status(self, candidate: Candidate, datasets: list[str]) -> Literal["clean", "overlapping", "undeclared"]:
        corpora = self.corpora(candidate)
        seen = {origin for name in corpora for origin in (name, *self.derived_from.get(name, ()))}
        if seen & {name.casefold() for name in datasets}:
            return "overlapping"
        return "undeclared" if "?" in corpora else "clean"


@dataclass(eq=False)
class Standing:
    candidate: Candidate
    scores: Scores
    metrics: dict[str, Sampled]
    pretraining: str
    corpora: list[str]
    place: int = -1  # its row, from 0

    @property
    def name(self) -> str:
        return self.candidate.name

    @property
    def auroc(self) -> Interval:
        interval = self.interval("auroc")
        assert interval
        return interval

    def interval(self, metric: str, label: int | None = None) -> Interval | None:
        if metric not in self.metrics:
            return None
        sampled = self.metrics[metric] if label is None else self.metrics[metric].label(label)
        return sampled.share_interval() if metric in TRIAGE and len(sampled.draws) == 1 else sampled.interval()


def foremost(rows: list[Standing], most: int) -> list[Standing]:
    """The top rows, but reference entries do not crowd out the user's own."""
    own = [row for row in rows if not row.candidate.shipped][: most - most // 3]
    return sorted(list(dict.fromkeys([*own, *rows]))[:most], key=lambda row: row.place)


class Board:
    def __init__(self, selection: Selection, split: str, pretraining: Pretraining) -> None:
        self.selection, self.split, self.exam, self._pretraining = selection, split, selection.exam, pretraining
        self.setup: str = self.exam["setup"]
        # An entry that the harness ran has val predictions and metadata, where an imported one may not.
        if not selection.ranked:
            raise InputError(f"No entry trained on all of the labels has a result on {self.setup}.")
        source = min(selection.ranked, key=lambda c: (c.run["role"] == "imported", c.run["exam"] != self.exam))
        self.field = Field(self.exam, split, source)
        self.counts = draw_counts(self.field.patients.max() + 1)
        self.rows, self.apart = self._standings(selection.ranked), self._standings(selection.apart)
        self.fractions = self._standings(selection.fractions)
        self.pairs, self.label_pairs = delong(
            self.field.truth, self.field.patients, [r.scores.values for r in self.rows]
        )
        self.adjusted, self.ranks = self.pairs.adjusted, self.pairs.ranks()
        self.entries = [row for row in self.rows if not row.candidate.baseline]
        self.metadata = next((row for row in self.rows if row.name == METADATA_BASELINE), None)
        eligible = [row for row in self.entries if row.pretraining != "overlapping"]
        self.leader = (eligible or [row for row in self.rows if row.candidate.baseline] or self.rows)[0]

    def _standings(self, candidates: list[Candidate]) -> list[Standing]:
        with ThreadPoolExecutor(4) as pool:
            rows = [row for row in pool.map(self._standing, candidates) if row]
        rows.sort(key=lambda row: (-round(row.auroc.value, 12), row.candidate.baseline, row.name))
        for place, row in enumerate(rows):
            row.place = place
        return rows

    def _standing(self, candidate: Candidate) -> Standing | None:
        field, scores = self.field, self.field.scores(candidate)
        if scores is None:
            return None
        probabilities = candidate.run["score_kind"] == "probability"
        metrics = measure(
            field.truth, field.patients, self.counts, scores.values, scores.thresholds, probabilities, scores.decisions
        )
        status = self._pretraining.status(candidate, self.exam["datasets"])
        return Standing(candidate, scores, metrics, status, self._pretraining.corpora(candidate))

    def rank(self, row: Standing) -> int:
        """Equal AUROCs share a rank."""
        return 1 + int((self.pairs.diff[row.place] < 0).sum())

    def gap(self, row: Standing, other: Standing | None = None) -> Interval:
        gap = row.metrics["auroc"].minus((other or self.leader).metrics["auroc"])
        assert gap
        return gap

    def beats(self, row: Standing, other: Standing) -> bool:
        return bool(self.pairs.diff[row.place, other.place] > 0 and self.adjusted[row.place, other.place] < ALPHA)

    def beats_metadata(self, row: Standing) -> bool | None:
        return None if self.metadata is None or row.candidate.baseline else self.beats(row, self.metadata)

    @cached_property
    def pooled(self) -> bool:
        return self.field.samples["source"].nunique() > 1

    def within_source(self, row: Standing) -> float:
        return within_groups(self.field.truth, self._sources, row.scores.values)

    @cached_property
    def _sources(self) -> np.ndarray:
        return self.field.samples["source"].factorize()[0]

    def too_few(self, label: int) -> bool:
        return bool(self.leader.metrics["auroc"].patients[label] < FEW)

    def label_curves(self) -> dict[str, dict[float, Standing]]:
        """For each entry that was also trained on shares of the labels: its result at each share."""
        curves: dict[str, dict[float, Standing]] = {}
        for row in sorted(self.fractions, key=lambda row: row.name):
            curves.setdefault(row.name.rpartition("@")[0], {})[row.candidate.run["label_fraction"]] = row
        for row in self.entries:
            if row.name in curves:
                curves[row.name][1.0] = row
        return {name: dict(sorted(points.items())) for name, points in curves.items()}

    def class_counts(self, label: int) -> tuple[int, int]:
        return int((self.field.truth[:, label] == 1).sum()), int((self.field.truth[:, label] == 0).sum())

    @property
    def featured(self) -> list[Standing]:
        """The few that curves and subgroups have room for."""
        return list(dict.fromkeys([*foremost(self.entries, 5), self.leader, *filter(None, [self.metadata])]))
