"""Metrics under a bootstrap over patients. In each result, item 0 is the sample itself and the rest are draws."""

from dataclasses import dataclass

import numpy as np

DRAWS = 2000
CALIBRATION_BINS = 10


def draw_counts(patients: int, draws: int = DRAWS, seed: int = 0) -> np.ndarray:
    # The legacy generator's stream is frozen, so a board is the same under any NumPy.
    random = np.random.RandomState(seed)
    counts = np.ones((1 + draws, patients), np.uint8)
    for row in counts[1:]:
        row[:] = np.bincount(random.randint(patients, size=patients, dtype=np.int32), minlength=patients)
    return np.ascontiguousarray(counts.T)


@dataclass(frozen=True)
class Column:
    """One label's scored rows. A ratio with nothing below the line is NaN."""

    truth: np.ndarray  # bool
    patients: np.ndarray  # rows of `counts`
    counts: np.ndarray

    def ranking(self, scores: np.ndarray) -> dict[str, np.ndarray]:
        from benchmark.stats.kernels import ranked_sums

        order = np.argsort(-scores)  # the order within a tie does not count
        wrong, precisions, positives, negatives = ranked_sums(
            scores[order], self.truth[order], self.patients[order], self.counts
        )
        return {
            "auroc": 1 - _ratio(wrong, 2 * positives * negatives),
            "average_precision": _ratio(precisions, positives),
        }

    def at_threshold(self, called: np.ndarray) -> dict[str, np.ndarray]:
        tn, fp, fn, tp = self._sums(2 * self.truth + called, 4)
        sensitivity, specificity = _ratio(tp, tp + fn), _ratio(tn, tn + fp)
        return {
            "accuracy": _ratio(tp + tn, tp + tn + fp + fn),
            "balanced_accuracy": (sensitivity + specificity) / 2,
            "sensitivity": sensitivity,
            "specificity": specificity,
            "precision": _ratio(tp, tp + fp),
            "f1": _ratio(2 * tp, 2 * tp + fp + fn),
            "npv": _ratio(tn, tn + fn),
            "negative_f1": _ratio(2 * tn, 2 * tn + fp + fn),
        }

    def calibration(self, probabilities: np.ndarray) -> dict[str, np.ndarray]:
        errors, everything = probabilities - self.truth, np.zeros(len(probabilities), int)
        rows = self._sums(everything, 1)[0]
        gaps = self._sums(calibration_bins(probabilities), CALIBRATION_BINS, errors)
        return {
            "brier": _ratio(self._sums(everything, 1, errors**2)[0], rows),
            "calibration_error": _ratio(np.abs(gaps).sum(axis=0), rows),
        }

    def triage(self, decisions: np.ndarray) -> dict[str, np.ndarray]:
        """`decisions` are -1 uncertain, 0 normal, 1 abnormal."""
        uncertain, normal, abnormal = self._sums(2 * (decisions + 1) + self.truth, 6).reshape(3, 2, -1)
        return {
            "normal_precision": _ratio(normal[0], normal.sum(axis=0)),
            "abnormal_precision": _ratio(abnormal[1], abnormal.sum(axis=0)),
            "uncertain_share": _ratio(uncertain.sum(axis=0), (uncertain + normal + abnormal).sum(axis=0)),
        }

    def patients_in(self, rows: np.ndarray) -> int:
        return int(np.count_nonzero(np.bincount(self.patients[rows])))

    def _sums(self, bins: np.ndarray, size: int, values: np.ndarray | None = None) -> np.ndarray:
        from benchmark.stats.kernels import weighted_sums

        # A draw takes a patient's rows together, so they are added up first.
        totals = np.bincount(self.patients * size + bins, values, len(self.counts) * size)
        return weighted_sums(totals.reshape(-1, size).astype(float), self.counts)


def calibration_bins(probabilities: np.ndarray) -> np.ndarray:
    return np.minimum((probabilities * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.divide(above, below, out=np.full(len(above), np.nan), where=below > 0)
