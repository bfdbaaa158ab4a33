"""What follows from the order of one column of scores. Ties count a half."""

import numpy as np


def placements(truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For a positive, the share of negatives below it; for a negative, the share of positives above it."""
    level = np.unique(scores, return_inverse=True)[1]
    positives = np.bincount(level, weights=truth == 1)
    negatives = np.bincount(level) - positives
    below = (np.cumsum(negatives) - negatives / 2) / negatives.sum()
    above = 1 - (np.cumsum(positives) - positives / 2) / positives.sum()
    return np.where(truth == 1, below[level], above[level])


def has_both(truth: np.ndarray) -> bool:
    return bool((truth == 1).any() and (truth == 0).any())


def auroc(truth: np.ndarray, scores: np.ndarray) -> float:
    """NaN if there is only one class."""
    return float(placements(truth, scores)[truth == 1].mean()) if has_both(truth) else float("nan")


def best_threshold(truth: np.ndarray, scores: np.ndarray) -> float:
    """The cut with the highest balanced accuracy, midway between two scores; the lowest if several tie.

    A score at or above it is a positive call. NaN if there is only one class.
    """
    if not has_both(truth):
        return float("nan")
    values, level = np.unique(scores, return_inverse=True)
    if len(values) == 1:  # constant scores call everything the more common class
        return float("-inf" if truth.mean() > 0.5 else "inf")
    positives = np.bincount(level, weights=truth == 1)
    negatives = np.bincount(level) - positives
    # In whole numbers, so that ties are exact.
    gain = np.cumsum(negatives) * positives.sum() - np.cumsum(positives) * negatives.sum()
    best = int(np.argmax(gain[:-1]))
    middle = values[best] / 2 + values[best + 1] / 2
    return float(middle if middle > values[best] else values[best + 1])


def within_groups(truth: np.ndarray, groups: np.ndarray, scores: np.ndarray) -> float:
    """The mean AUROC over labels and seeds, counting only pairs from one group. NaN if some label has none."""
    means = []
    for label, column in enumerate(truth.T):
        members = [rows for name in np.unique(groups) if has_both(column[rows := (groups == name) & ~np.isnan(column)])]
        pairs = [(column[rows] == 1).sum() * (column[rows] == 0).sum() for rows in members]
        aurocs = [np.mean([auroc(column[rows], seed[rows, label]) for seed in scores]) for rows in members]
        means.append(np.average(aurocs, weights=pairs) if members else np.nan)
    return float(np.mean(means))
