"""The steps that give scores: a head on features, and an ensembler on other scores.

Both write `scores.npy`, with a row for each val sample and then for each test sample.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmark.contracts.ensembler import Ensembler, Members
from benchmark.contracts.head import Head, Samples
from benchmark.contracts.labels import Labels
from benchmark.contracts.plugin import Runtime
from benchmark.errors import InputError
from benchmark.runner.rows import load_features
from benchmark.runner.steps import LabelFile, Step, checked, save_array, save_fitted, started
from benchmark.stats.ranks import best_threshold

Views = list[Path]  # an encoding step's folder for each view


@dataclass(kw_only=True, eq=False)
class FitHead(Step):
    head: Head
    features: Views
    train_copies: list[Views]
    test_copies: list[Views]
    labels: LabelFile
    train: np.ndarray
    val: np.ndarray
    test: np.ndarray

    def work(self, out: Path, runtime: Runtime) -> dict[str, Any]:
        train = self._training_samples()
        val = Samples(_joined(self.features, self.val), self.labels.load(self.val))
        if self.head.resample == "none":
            tasks = [(train, val)]
        else:  # synthetic rows are made for one label, so each label gets a head of its own
            columns = range(len(self.labels.names))
            tasks = [
                (_resampled(_for_label(train, j), self.head.resample, self.seed), _for_label(val, j)) for j in columns
            ]
        heads = [started(self.head, runtime) for _ in tasks]
        for head, task in zip(heads, tasks, strict=True):
            head.fit(*task)

        scored = np.concatenate([self.val, self.test])
        save_array(out / "scores.npy", self.apply(heads, lambda folder: load_features(folder, scored)))
        save_fitted(heads, out)
        return {}

    def apply(self, heads: list[Head], features_of: Callable[[Path], np.ndarray]) -> np.ndarray:
        """Scores, averaged over the original and its augmented copies."""
        width, what = len(self.labels.names) // len(heads), f"Head {self.head.name}"
        scores = []
        for views in (self.features, *self.test_copies):
            rows = np.hstack([features_of(folder) for folder in views])
            scores.append(
                np.hstack([checked(h.predict(rows), len(rows), width, what, h.scores == "probability") for h in heads])
            )
        return np.array(scores, np.float64).sum(axis=0) / len(scores)

    def _training_samples(self) -> Samples:
        labels = self.labels.load(self.train)
        copied = self.train[labels.hard.any(axis=1)] if self.head.augment == "positives" else self.train
        features = [_joined(self.features, self.train), *(_joined(views, copied) for views in self.train_copies)]
        rows = np.concatenate([self.train, *[copied] * len(self.train_copies)])
        samples = Samples(np.concatenate(features), self.labels.load(rows))
        return samples.take(np.flatnonzero(samples.labels.known.any(axis=1)))


@dataclass(kw_only=True, eq=False)
class Combine(Step):
    ensembler: Ensembler
    members: list[Path]
    labels: LabelFile
    val: np.ndarray

    def work(self, out: Path, runtime: Runtime) -> dict[str, Any]:
        scores = np.stack([np.load(folder / "scores.npy") for folder in self.members])
        labels = self.labels.load(self.val)
        on_val = scores[:, : len(self.val)]
        thresholds = [
            [best_threshold(labels.hard[known, j], member[known, j]) for j, known in enumerate(labels.known.T)]
            for member in on_val
        ]
        members = Members(scores, np.array(thresholds))
        ensembler = started(self.ensembler, runtime)
        ensembler.fit(replace(members, scores=on_val), labels)
        combined, decisions = combine(ensembler, members)
        save_array(out / "scores.npy", combined)
        if decisions is not None:
            save_array(out / "decisions.npy", decisions)
        save_array(out / "thresholds.npy", members.thresholds)
        save_fitted([ensembler], out)
        return {"remarks": ensembler.remarks()}


def combine(ensembler: Ensembler, members: Members) -> tuple[np.ndarray, np.ndarray | None]:
    """Its scores and its decisions, checked."""
    what, (_, rows, labels) = f"Ensembler {ensembler.name}", members.scores.shape
    scores = checked(ensembler.predict(members), rows, labels, what, ensembler.scores == "probability").astype(
        np.float64
    )
    decisions = ensembler.decide(members)
    if decisions is not None and (np.shape(decisions) != scores.shape or not np.isin(decisions, (-1, 0, 1)).all()):
        raise InputError(f"{what} must decide 1, 0 or -1 for each score.")
    return scores, None if decisions is None else np.asarray(decisions, dtype=np.int8)


def _joined(views: Views, rows: np.ndarray) -> np.ndarray:
    return np.hstack([load_features(folder, rows) for folder in views])


def _for_label(samples: Samples, column: int) -> Samples:
    return Samples(samples.features, samples.labels.column(column)).take(samples.labels.known[:, column])


def _resampled(samples: Samples, method: str, seed: int) -> Samples:
    from imblearn.combine import SMOTEENN, SMOTETomek
    from imblearn.over_sampling import SMOTE

    classes = samples.labels.hard[:, 0]
    rarer = np.bincount(classes, minlength=2).min()
    if rarer < 2:
        raise InputError(f"SMOTE needs two training rows of each class, and {samples.labels.names[0]} has {rarer}.")
    smote = SMOTE(k_neighbors=min(5, int(rarer) - 1), random_state=seed)
    sampler = smote if method == "smote" else {"smote-tomek": SMOTETomek, "smote-enn": SMOTEENN}[method](smote=smote)
    features, classes = sampler.fit_resample(samples.features, classes)
    return Samples(features, Labels.from_truth(samples.labels.names, classes[:, None].astype(float)))
