"""DeLong's test for paired AUROCs, in Obuchowski's (1997) form for several samples a patient."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from benchmark.stats.intervals import LONE_VARIANCE
from benchmark.stats.ranks import placements

ALPHA = 0.05


@dataclass(frozen=True)
class Pairs:
    """Matrices over all pairs of entries: row minus column."""

    diff: np.ndarray
    se: np.ndarray
    freedom: np.ndarray  # degrees of freedom from the seeds: infinite with a single one
    strict_freedom: np.ndarray  # from the seeds and the patients

    @property
    def z(self) -> np.ndarray:
        return np.divide(self.diff, self.se, out=np.zeros_like(self.diff), where=self.se > 0)

    @property
    def p(self) -> np.ndarray:
        return _two_sided(self.z, self.freedom)

    @property
    def adjusted(self) -> np.ndarray:
        """By Holm's method, over every pair.

        That leans on the far tails, where the normal curve is too thin for a few dozen patients: with 15
        positive ones it raised a false alarm on a quarter of boards. So z is read against t here.
        """
        upper = np.triu_indices(len(self.diff), 1)
        adjusted = np.ones_like(self.diff)
        adjusted[upper] = adjusted.T[upper] = holm(_two_sided(self.z[upper], self.strict_freedom[upper]))
        return adjusted

    def ranks(self) -> np.ndarray:
        """The best and worst rank that each entry may have, given who is shown to be above and below it."""
        apart = self.adjusted < ALPHA
        above, below = (apart & (self.diff < 0)).sum(axis=1), (apart & (self.diff > 0)).sum(axis=1)
        return np.column_stack([1 + above, len(self.diff) - below])

    def detectable(self, a: int, b: int) -> float:
        """The true difference that the unadjusted test would find with 80% power."""
        freedom, levels = self.freedom[a, b], np.array([1 - ALPHA / 2, 0.8])
        return float((ndtri(levels) if np.isinf(freedom) else stdtrit(freedom, levels)).sum() * self.se[a, b])


def _two_sided(z: np.ndarray, freedom: np.ndarray) -> np.ndarray:
    return 2 * np.where(np.isinf(freedom), ndtr(-np.abs(z)), stdtr(np.minimum(freedom, 1e12), -np.abs(z)))


def holm(p: np.ndarray) -> np.ndarray:
    order = np.argsort(p, kind="stable")
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return adjusted


def delong(truth: np.ndarray, patients: np.ndarray, entries: Sequence[np.ndarray]) -> tuple[Pairs, list[Pairs]]:
    """Tests of the mean AUROC over labels, and of each label's.

    `truth` is (samples, labels), NaN where ignored, with both classes in every label. `patients`
    are codes from 0. Each entry is (seeds, samples, labels).
    """
    parts = [_Label(truth[:, j], patients, [entry[..., j] for entry in entries]) for j in range(truth.shape[1])]
    return _pairs(parts), [_pairs([part]) for part in parts]


class _Label:
    """How much each patient moves each entry's AUROC on one label."""

    def __init__(self, truth: np.ndarray, patients: np.ndarray, entries: Sequence[np.ndarray]) -> None:
        count, known = patients.max() + 1, ~np.isnan(truth)
        truth, patients = truth[known], patients[known]
        placed = [np.array([placements(truth, seed[known]) for seed in entry]) for entry in entries]
        self.aurocs = [seeds[:, truth == 1].mean(axis=1) for seeds in placed]
        centred = [seeds.mean(axis=0) - aurocs.mean() for seeds, aurocs in zip(placed, self.aurocs, strict=True)]
        sides = [truth == 1, truth == 0]
        a, b = (np.array([np.bincount(patients[s], row[s], count) for row in centred]) / s.sum() for s in sides)
        m, n, total = (len(np.unique(patients[rows])) for rows in (*sides, slice(None)))
        scale_a, scale_b = (np.sqrt(k / max(k - 1, 1)) for k in (m, n))
        self.influence = scale_a * a + scale_b * b
        # A patient with both classes adds a cross term, which Obuchowski scales by all the patients.
        cross = a @ b.T
        self.correction = (total / max(total - 1, 1) - scale_a * scale_b) * (cross + cross.T)
        self.freedom = max(1, min(m, n) - 1)
        self.lone = LONE_VARIANCE * ((m == 1) + (n == 1))
        self.chance = (m + n + 1) / (12 * m * n)  # the variance of an AUROC of random scores


def _pairs(labels: list[_Label]) -> Pairs:
    count = len(labels)
    influence = sum(label.influence for label in labels) / count
    variance = sampling = _of_differences(influence, sum(label.correction for label in labels) / count**2)
    seeds = [np.mean(each, axis=0) for each in zip(*(label.aurocs for label in labels), strict=True)]
    aurocs = np.array([values.mean() for values in seeds])
    diff = aurocs[:, None] - aurocs
    diff[np.abs(diff) < 1e-14] = 0
    flat = variance < 1e-16
    variance = np.where(flat, 0, variance) + 2 * sum(label.lone for label in labels) / count**2
    # A perfect score against a constant one has no variance at all, which would make any sample conclusive.
    variance = np.where(variance == 0, sum(label.chance for label in labels) / count**2, variance)

    between = np.array([values.var(ddof=1) / len(values) if len(values) > 1 else 0 for values in seeds])
    between[between < 1e-24] = 0
    variance = variance + between[:, None] + between
    doubt = between**2 / np.array([max(1, len(values) - 1) for values in seeds])
    doubt = doubt[:, None] + doubt
    # Satterthwaite's rule, with the sampling variance shared out among the labels.
    each = np.array([_of_differences(label.influence, label.correction) for label in labels])
    shares = sampling * each / each.sum(axis=0).clip(min=1e-300)
    strict = doubt + sum(share**2 / label.freedom for share, label in zip(shares, labels, strict=True))
    freedoms = (np.divide(variance**2, d, out=np.full_like(variance, np.inf), where=d > 0) for d in (doubt, strict))
    return Pairs(diff, np.where(flat & (diff == 0), 0, np.sqrt(variance)), *freedoms)


def _of_differences(influence: Any, correction: Any) -> np.ndarray:
    """The variance of each pair's difference."""
    covariance = influence @ influence.T + correction
    own = np.diag(covariance)
    return (own[:, None] + own - 2 * covariance).clip(min=0)
