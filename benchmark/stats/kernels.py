"""The inner loops of the bootstrap. `counts[patient, draw]` is how often a draw holds a patient."""

import numpy as np
from numba import njit


@njit(cache=True, nogil=True)
def ranked_sums(scores: np.ndarray, positive: np.ndarray, patients: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """For each draw: twice the pairs out of order, the sum of precisions, the positives and the negatives.

    Rows come from the highest score down, so one sort serves every draw.
    """
    draws = counts.shape[1]
    sums = np.zeros((4, draws))
    positives, negatives = np.zeros(draws, np.int32), np.zeros(draws, np.int32)
    tied_positives, tied_negatives = np.zeros(draws, np.int32), np.zeros(draws, np.int32)
    start = 0
    while start < len(scores):
        end, any_positive = start, False
        while end < len(scores) and scores[end] == scores[start]:
            any_positive |= positive[end]
            end += 1
        for row in range(start, end):
            into = tied_positives if positive[row] else tied_negatives if any_positive else negatives
            weights = counts[patients[row]]
            for draw in range(draws):
                into[draw] += weights[draw]
        if any_positive:
            for draw in range(draws):
                found = float(tied_positives[draw])
                sums[0, draw] += found * (2 * negatives[draw] + tied_negatives[draw])
                positives[draw] += tied_positives[draw]
                negatives[draw] += tied_negatives[draw]
                sums[1, draw] += found * positives[draw] / max(1, positives[draw] + negatives[draw])
                tied_positives[draw] = tied_negatives[draw] = 0
        start = end
    for draw in range(draws):
        sums[2, draw], sums[3, draw] = positives[draw], negatives[draw]
    return sums


@njit(cache=True, nogil=True)
def weighted_sums(totals: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """`totals.T @ counts`, without a copy of the counts as floats, and past the many totals that are zero."""
    sums = np.zeros((totals.shape[1], counts.shape[1]))
    for patient in range(len(totals)):
        for column in range(totals.shape[1]):
            into, weights, total = sums[column], counts[patient], totals[patient, column]
            if total != 0:
                for draw in range(len(into)):
                    into[draw] += total * weights[draw]
    return sums
