"""Every metric of one entry, from its scores and the shared draws."""

from collections import defaultdict

import numpy as np

from benchmark.stats.bootstrap import Column
from benchmark.stats.intervals import Sampled

NAMES = {
    "auroc": "AUROC",
    "average_precision": "Average precision",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "precision": "Precision",
    "f1": "F1",
    "npv": "Precision of negatives",
    "negative_f1": "F1 of negatives",
    "brier": "Brier score",
    "calibration_error": "Calibration error",
    "normal_precision": 'Precision of "normal"',
    "abnormal_precision": 'Precision of "abnormal"',
    "uncertain_share": "Left uncertain",
}
TRIAGE = ("normal_precision", "abnormal_precision", "uncertain_share")


def measure(
    truth: np.ndarray,
    patients: np.ndarray,
    counts: np.ndarray,
    scores: np.ndarray,
    thresholds: np.ndarray | None = None,
    probabilities: bool = False,
    decisions: np.ndarray | None = None,
) -> dict[str, Sampled]:
    """`scores` and `decisions` are (seeds, samples, labels), `thresholds` (seeds, labels), `truth` may hold NaN."""
    values: dict[str, list[np.ndarray]] = defaultdict(list)
    behind: dict[str, list[int]] = defaultdict(list)
    for seed, label in np.ndindex(len(scores), truth.shape[1]):
        known = ~np.isnan(truth[:, label])
        column, own = Column(truth[known, label] == 1, patients[known], counts), scores[seed, known, label]
        everyone, positives, negatives = map(column.patients_in, (np.ones(len(own), bool), column.truth, ~column.truth))
        found = column.ranking(own)
        sizes = dict.fromkeys(("accuracy", "brier", "calibration_error", "uncertain_share"), everyone)
        sizes |= {"sensitivity": positives, "specificity": negatives}
        if thresholds is not None:
            called = own >= thresholds[seed, label]
            blank = np.nan if np.isnan(thresholds[seed, label]) else 0  # val had one class
            found |= {name: draws + blank for name, draws in column.at_threshold(called).items()}
            sizes |= {"precision": column.patients_in(called), "npv": column.patients_in(~called)}
        if probabilities:
            found |= column.calibration(own)
        if decisions is not None:
            said = decisions[seed, known, label]
            found |= column.triage(said)
            sizes |= {
                "normal_precision": column.patients_in(said == 0),
                "abnormal_precision": column.patients_in(said == 1),
            }
        for name, draws in found.items():
            values[name].append(draws)
            behind[name].append(sizes.get(name, min(positives, negatives)))
    shape = (len(scores), truth.shape[1])
    return {
        name: Sampled.of(np.reshape(draws, (*shape, -1)), np.reshape(behind[name], shape).min(axis=0))
        for name, draws in values.items()
    }
