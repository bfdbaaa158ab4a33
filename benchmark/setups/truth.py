"""From raw labels (positive, negative, uncertain, blank) to numbers in [0, 1], NaN where ignored."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from benchmark.contracts.dataset import NEGATIVE, POSITIVE, UNCERTAIN
from benchmark.errors import unknown
from benchmark.setups.splits import draws
from benchmark.setups.tables import fold

SMOOTHED = (0.55, 0.85)
_UNCERTAIN_AS = {"positive": 1.0, "negative": 0.0, "ignore": np.nan}


def resolve(raw: pd.DataFrame, uncertain: str, blank: str, seed: int = 0) -> np.ndarray:
    """`raw` is indexed by sample id, from which smoothed labels are drawn."""
    values = raw.to_numpy(dtype=np.float32, copy=True)
    doubtful = values == UNCERTAIN
    if blank == "negative":
        values[np.isnan(values)] = NEGATIVE
    if uncertain == "smooth":
        cells = (f"{raw.index[row]}:{raw.columns[column]}" for row, column in zip(*doubtful.nonzero(), strict=True))
        values[doubtful] = np.interp(draws(seed, cells, "smooth:"), (0, 1), SMOOTHED)
    else:
        values[doubtful] = _UNCERTAIN_AS[uncertain]
    return values


def apply_hierarchy(raw: pd.DataFrame, parents: dict[str, str]) -> pd.DataFrame:
    """A positive makes all above it positive. Then an uncertain label under a negative or blank parent is negative."""

    def ancestors(label: str) -> list[str]:
        return [parents[label], *ancestors(parents[label])] if label in parents else []

    raw = raw.copy()
    for label in parents:
        raw.loc[raw[label] == POSITIVE, ancestors(label)] = POSITIVE
    for label in sorted(parents, key=lambda name: len(ancestors(name))):
        raw.loc[(raw[label] == UNCERTAIN) & (raw[parents[label]].fillna(NEGATIVE) == NEGATIVE), label] = NEGATIVE
    return raw


def find_label(name: str, labels: Sequence[str], dataset: str) -> str:
    """The dataset's spelling of a label."""
    for label in labels:
        if fold(label) == fold(name):
            return label
    raise unknown("label", name, labels, f" in dataset {dataset}")


def any_of(raw: pd.DataFrame) -> pd.Series:
    """Positive if any label is; else uncertain if any is; negative only if all are."""
    cases = [(raw == POSITIVE).any(axis=1), (raw == UNCERTAIN).any(axis=1), (raw == NEGATIVE).all(axis=1)]
    return pd.Series(np.select(cases, [POSITIVE, UNCERTAIN, NEGATIVE], np.nan), index=raw.index)
