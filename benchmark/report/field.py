"""Decides which stored runs stand on a setup's board, and loads their predictions side by side."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from benchmark.errors import InputError, unknown
from benchmark.files import stamp
from benchmark.setups.tables import fold
from benchmark.stats.ranks import best_threshold, has_both
from benchmark.store.files import Store

Run = dict[str, Any]
REFERENCE = "ref/"


@dataclass
class Candidate:
    """An entry with all its seeds."""

    name: str
    runs: list[Run]
    store: Store

    @property
    def run(self) -> Run:
        return self.runs[-1]

    @property
    def baseline(self) -> bool:
        return self.run["role"] == "baseline"

    @property
    def shipped(self) -> bool:
        return not self.store.private


@dataclass
class Selection:
    exam: dict[str, Any]
    ranked: list[Candidate]
    apart: list[Candidate]  # the same exam on another copy of the images
    fractions: list[Candidate]  # trained on a share of the labels
    outdated: list[str]  # entries scored on another version of the exam
    stale_seeds: list[str]  # entries with seeds left out, for having been made by other code or parameters
    failures: list[Run]
    versions: int  # of the user's entries, ever scored on this exam

    def signature(self) -> list[Any]:
        candidates = [
            (c.name, [(r["run_id"], r["finished_utc"], stamp(c.store.predictions_file(r["run_id"]))) for r in c.runs])
            for c in (*self.ranked, *self.apart, *self.fractions)
        ]
        return [self.exam, candidates, self.outdated, self.stale_seeds, self.failures, self.versions]


def select(setup: str, store: Store, references: Sequence[Store]) -> Selection:
    """The latest complete run sets the exam and the copy of the images. Only runs that share both are ranked."""
    runs = [run for run in store.runs() if run["setup"] == setup]
    latest = {(run["entry"], run["seed"]): run for run in runs}
    own = _by_entry(runs, store, "")
    shipped = [candidate for place in references for candidate in _by_entry(place.runs(), place, REFERENCE)]
    names = {candidate.name for candidate in own}
    for candidate in shipped:
        if candidate.name not in names and not (candidate.baseline and candidate.run["entry"] in names):
            names.add(candidate.name)
            own.append(candidate)
    complete = [run for run in runs if run["status"] == "complete"] or [c.run for c in own]
    if not complete:
        raise InputError(
            f"There are no results for {setup} in {store.root}. Try: bench run --setup {setup} --encoder …"
        )
    current = [run for run in complete if run["fingerprint"] == complete[-1]["fingerprint"]]
    lead = next((run for run in reversed(current) if run["images_digest"]), current[-1])
    failures = [run for _, run in sorted(latest.items()) if run["status"] == "failed"]
    versions = len({(run["entry"], run["recipe"]) for run in current if run["role"] != "baseline" and run in runs})
    chosen = Selection(lead["exam"], [], [], [], [], [], failures, versions)

    for candidate in sorted(own, key=lambda candidate: candidate.name):
        newest = candidate.run
        if newest["fingerprint"] != lead["fingerprint"]:
            chosen.outdated += [candidate.name] * (not candidate.baseline)
            continue
        alike = [
            r for r in candidate.runs if all(r[k] == newest[k] for k in ("recipe", "fingerprint", "images_digest"))
        ]
        chosen.stale_seeds += [candidate.name] * (len(alike) < len(candidate.runs))
        candidate.runs = sorted(alike, key=lambda run: run["seed"])
        if newest["images_digest"] in ("", lead["images_digest"]) or not lead["images_digest"]:
            (chosen.ranked if newest["label_fraction"] == 1 else chosen.fractions).append(candidate)
        elif not candidate.baseline:
            chosen.apart.append(candidate)
    return chosen


def _by_entry(runs: list[Run], store: Store, prefix: str) -> list[Candidate]:
    """Each seed's latest complete run, the newest last."""
    entries: dict[str, dict[int, Run]] = defaultdict(dict)
    for run in runs:
        if run["status"] == "complete":
            entries[run["entry"]].pop(run["seed"], None)
            entries[run["entry"]][run["seed"]] = run
    return [
        Candidate(name if name.startswith("baseline/") else prefix + name, list(seeds.values()), store)
        for name, seeds in entries.items()
    ]


def find(candidates: Sequence[Candidate], name: str, setup: str) -> Candidate:
    for candidate in candidates:
        if candidate.name == name:
            return candidate
    raise unknown("entry", name, [candidate.name for candidate in candidates], f" on {setup}")


@dataclass
class Scores:
    values: np.ndarray  # (seeds, samples, labels)
    thresholds: np.ndarray | None  # (seeds, labels), chosen on val
    decisions: np.ndarray | None


class Field:
    """One split of an exam: its samples, and the truth of the labels that have both classes there."""

    def __init__(self, exam: dict[str, Any], split: str, source: Candidate) -> None:
        self.split = split
        table = self._table(source, source.run, None)
        if not (table["split"] == split).any():
            raise InputError(f"{exam['setup']} has no {split} predictions.")
        every = list(exam["labels"])
        rows = table[(table["split"] == split) & (table["label"] == table["label"].iloc[0])]
        self.samples = rows.reset_index(drop=True)
        truth = self._matrix(table, "y_true", split, every)
        usable = [has_both(column) for column in truth.T]
        self.labels = [label for label, keep in zip(every, usable, strict=True) if keep]
        self.one_class = [label for label in every if label not in self.labels]
        if not self.labels:
            raise InputError(f"No label of {exam['setup']} has both positives and negatives in {split}.")
        self.truth = truth[:, usable]

    @cached_property
    def patients(self) -> np.ndarray:
        return pd.factorize(self.samples["patient_id"])[0]

    def scores(self, candidate: Candidate) -> Scores | None:
        """None for imported predictions that do not cover this split."""
        tables = [
            self._table(candidate, run, ["split", "label", "y_true", "score", "decision"]) for run in candidate.runs
        ]
        if not (tables[0]["split"] == self.split).any():
            return None

        def stack(column: str, split: str) -> np.ndarray:
            return np.array([self._matrix(table, column, split, self.labels) for table in tables])

        if not np.array_equal(stack("y_true", self.split)[0], self.truth, equal_nan=True):
            raise InputError(
                f"The stored predictions of {candidate.name} do not match their fingerprint. Run it again."
            )
        thresholds = None
        if (tables[0]["split"] == "val").any():
            truth = stack("y_true", "val")[0].T
            thresholds = np.array(
                [
                    [best_threshold(y[~np.isnan(y)], s[~np.isnan(y)]) for y, s in zip(truth, seed.T, strict=True)]
                    for seed in stack("score", "val")
                ]
            )
        decided = tables[0]["decision"].notna().any()
        return Scores(
            stack("score", self.split), thresholds, stack("decision", self.split).astype(int) if decided else None
        )

    @staticmethod
    def _table(candidate: Candidate, run: Run, columns: list[str] | None) -> pd.DataFrame:
        table = candidate.store.read(candidate.store.predictions_file(run["run_id"]), columns)
        return table.to_pandas(categories=["split", "label"])

    @staticmethod
    def _matrix(table: pd.DataFrame, column: str, split: str, labels: list[str]) -> np.ndarray:
        """Within a split and label, every run keeps its rows in the order of the sample ids."""
        values, in_split = table[column].to_numpy(float, na_value=np.nan), (table["split"] == split).to_numpy()
        spelt = {fold(label): label for label in table["label"].cat.categories}
        return np.column_stack([values[in_split & (table["label"] == spelt[fold(name)]).to_numpy()] for name in labels])
