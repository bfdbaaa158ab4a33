"""Checks intervals and tests on data whose truth is known. For the full form: python tests/simulation.py 2000

A patient has one to three images and one diagnosis. Scores are normal, and half of their
variance belongs to the patient, so the images of one patient are far from independent.
"""

import sys

import numpy as np
from scipy.special import ndtri

from benchmark.stats.bootstrap import DRAWS, Column, draw_counts
from benchmark.stats.delong import ALPHA, delong
from benchmark.stats.intervals import Sampled

# (patients, of whom positive): about 30, 60 and 180 positive images
SIZES = ((100, 15), (150, 30), (300, 90))
AUROCS = (0.7, 0.85, 0.97)


def sample(random, size, auroc, entries=1):
    """Entries are equally good, and share half of their noise."""
    patients = np.repeat(np.arange(size[0]), random.integers(1, 4, size[0]))
    truth = patients < size[1]

    def noise(count):
        return (random.normal(size=(count, size[0]))[:, patients] + random.normal(size=(count, len(truth)))) / 2

    return truth, patients, np.sqrt(2) * ndtri(auroc) * truth + noise(1) + noise(entries)


def coverage(size, auroc, repeats, draws=DRAWS):
    """The share of intervals that hold the true AUROC: ours, plain percentile ones, and ours blind to patients."""
    random = np.random.default_rng([1, *size, int(100 * auroc)])
    counts, hits = {}, []
    for _ in range(repeats):
        truth, patients, scores = sample(random, size, auroc)
        found = []
        for units in (patients, np.arange(len(truth))):
            total = units[-1] + 1
            if total not in counts:
                counts[total] = draw_counts(total, draws)
            values = Column(truth, units, counts[total]).ranking(scores[0])["auroc"]
            found.append(Sampled.of(values[None, None], [len(set(units[truth]))]))
        bounds = [found[0].interval()[1:], np.quantile(found[0].draws[0, 1:], [0.025, 0.975]), found[1].interval()[1:]]
        hits.append([low <= auroc <= high for low, high in bounds])
    return np.mean(hits, axis=0)


def false_alarms(size, auroc, repeats, entries=2):
    """How often any of some equally good entries is declared worse: ours, and blind to patients.

    Two entries get the plain test of `bench compare`, more get the adjusted one of a board.
    """
    random = np.random.default_rng([entries, *size, int(100 * auroc)])
    alarms = []
    for _ in range(repeats):
        truth, patients, scores = sample(random, size, auroc, entries)
        tests = [
            delong(truth[:, None].astype(float), units, list(scores[:, None, :, None]))[0]
            for units in (patients, np.arange(len(truth)))
        ]
        alarms.append([((pairs.p if entries == 2 else pairs.adjusted) < ALPHA).any() for pairs in tests])
    return np.mean(alarms, axis=0)


if __name__ == "__main__":
    repeats = int(sys.argv[1])
    print("positive patients | AUROC | coverage, percentile, blind | false positives, blind | any of 50, blind")
    for size in SIZES:
        for auroc in AUROCS:
            shares = [*coverage(size, auroc, repeats), *false_alarms(size, auroc, repeats)]
            shares += [*false_alarms(size, auroc, repeats, 50)]
            print(f"| {size[1]} of {size[0]} | {auroc} |", " | ".join(f"{100 * s:.1f}" for s in shares), "|")
