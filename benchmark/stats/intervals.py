"""95% intervals from bootstrap draws, with the variance between seeds added where there are several."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, expit, logit, stdtrit

# One patient's variance cannot be estimated. It is taken as that of a rank drawn at random.
LONE_VARIANCE = 1 / 12


class Interval(NamedTuple):
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Sampled:
    """One metric of one entry."""

    draws: np.ndarray  # (labels, 1 + draws): the mean over seeds
    seeds: np.ndarray  # (seeds, labels): each seed's own value
    patients: np.ndarray  # (labels,): how many patients the metric rests on

    @classmethod
    def of(cls, values: np.ndarray, patients: np.ndarray) -> "Sampled":
        """From (seeds, labels, 1 + draws). Where a draw lacks a class, the sample's own value stands in."""
        values = np.where(np.isnan(values), values[..., :1], values)
        return cls(values.mean(axis=0), values[..., 0], np.asarray(patients))

    def label(self, index: int) -> "Sampled":
        return Sampled(self.draws[[index]], self.seeds[:, [index]], self.patients[[index]])

    @property
    def value(self) -> float:
        return float(self.draws[:, 0].mean())

    def seed_variance(self) -> tuple[float, int]:
        """The variance that the choice of seeds adds to the mean, and its degrees of freedom."""
        count = len(self.seeds)
        return (float(self.seeds.mean(axis=1).var(ddof=1)) / count, count - 1) if count > 1 else (0.0, 1)

    def lone_variance(self) -> float:
        return LONE_VARIANCE * int((self.patients == 1).sum()) / len(self.patients) ** 2

    def interval(self) -> Interval | None:
        """For the mean over labels: a t interval on the logit scale. None if some label's value is undefined."""
        value = self.value
        if np.isnan(value):
            return None
        if not 1e-12 < value < 1 - 1e-12:  # every draw agrees, so take the exact bound for no error in n patients
            bound = float(np.mean(0.025 ** (1 / self.patients.clip(min=1))))
            return Interval(value, bound, 1.0) if value > 0.5 else Interval(value, 0.0, 1 - bound)
        half = _half_width(self.draws, self.patients, [self.seed_variance()], self.lone_variance())
        low, high = expit(logit(value) + np.array([-half, half]) / (value * (1 - value)))
        return Interval(value, min(float(low), value), max(float(high), value))

    def share_interval(self) -> Interval | None:
        """For one label's proportion: Clopper–Pearson on the effective number of patients (Korn and Graubard)."""
        value = self.value
        if np.isnan(value):
            return None
        variance = self.draws[0, 1:].var() + self.seed_variance()[0]
        count = value * (1 - value) / variance if variance > 1e-20 else max(1, self.patients[0])
        right, wrong = value * count, (1 - value) * count
        low, high = betaincinv(right, wrong + 1, 0.025), betaincinv(right + 1, wrong, 0.975)
        return Interval(value, float(low) if right else 0.0, float(high) if wrong else 1.0)

    def minus(self, other: "Sampled") -> Interval | None:
        """The paired difference, from the shared draws."""
        draws = self.draws - other.draws
        value = float(draws[:, 0].mean())
        if np.isnan(value):
            return None
        lone = self.lone_variance() + other.lone_variance() if draws.any() else 0
        seeds = [self.seed_variance(), other.seed_variance()] if not np.array_equal(self.seeds, other.seeds) else []
        half = _half_width(draws, np.minimum(self.patients, other.patients), seeds, lone)
        if half == 0 and value:  # as between a perfect and a constant score: all the doubt is in their own bounds
            ours, theirs = self.interval(), other.interval()
            assert ours and theirs
            return Interval(value, ours.low - theirs.high, ours.high - theirs.low)
        return Interval(value, max(-1.0, value - half), min(1.0, value + half))


def _half_width(draws: np.ndarray, patients: np.ndarray, seeds: list[tuple[float, int]], known: float) -> float:
    """t times the standard error, with Satterthwaite's degrees of freedom over labels and seeds."""
    sampling, each = draws[:, 1:].mean(axis=0).var(), draws[:, 1:].var(axis=1)
    total = sampling + known + sum(variance for variance, _ in seeds)
    if total < 1e-20:
        return 0.0
    shares = sampling * each / (each.sum() or 1)
    doubt = (shares**2 / (patients - 1).clip(min=1)).sum() + sum(variance**2 / freedom for variance, freedom in seeds)
    return float(stdtrit(total**2 / max(doubt, total**2 / 1e9), 0.975) * np.sqrt(total))
