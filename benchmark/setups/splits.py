"""Fixed, patient-disjoint splits."""

import hashlib
from collections.abc import Iterable

import numpy as np
import pandas as pd

from benchmark.errors import InputError, listing
from benchmark.setups.schema import SplitRule


def draws(seed: int, names: Iterable[str], purpose: str = "") -> np.ndarray:
    """A number in [0, 1) for each name: the first 53 bits of SHA-256 of "seed:name"."""
    prefix = f"{seed}:{purpose}"
    starts = b"".join(hashlib.sha256((prefix + name).encode()).digest()[:8] for name in names)
    return (np.frombuffer(starts, ">u8") >> 11) / 2**53


def assign(patients: pd.Series, official: pd.Series, rule: SplitRule, draw_test: bool = True) -> np.ndarray:
    """A split for each image of one dataset, or "" to leave it out.

    Whichever of test and val the publisher does not name is drawn from its training patients.
    """
    named = official.replace("", "train")
    if rule.official is not None:
        for split in rule.official.keys() - set(named):
            raise InputError(f"The setup uses the publisher's {split} split, and this copy of the data has none.")
        named = named.map(lambda split: rule.official.get(split, ""))  # type: ignore[union-attr]
    splits = named.to_numpy(dtype=object, copy=True)
    test = rule.test if draw_test and "test" not in splits else 0
    val = rule.val if "val" not in splits else 0
    codes, names = pd.factorize(patients)
    drawn = draws(rule.seed, names.tolist())[codes]
    train = splits == "train"
    splits[train & (drawn < test + val)] = "val"
    splits[train & (drawn < test)] = "test"
    return splits


def assign_parts(patients: pd.Series, rule: SplitRule) -> np.ndarray:
    if not rule.parts:
        return np.full(len(patients), "", dtype=object)
    names = sorted(rule.parts)
    edges = np.cumsum([rule.parts[name] for name in names])[:-1]
    codes, distinct = pd.factorize(patients)
    return np.array(names, dtype=object)[np.searchsorted(edges, draws(rule.seed, distinct.tolist(), "part:"))][codes]


def refuse_shared_patients(patients: pd.Series, splits: pd.Series) -> None:
    pairs = pd.DataFrame({"patient": patients, "split": splits}).drop_duplicates()
    shared = pairs[pairs["patient"].duplicated(keep=False)].sort_values(["patient", "split"])
    if len(shared):
        named = [f"{patient} ({' and '.join(where)})" for patient, where in shared.groupby("patient")["split"]]
        raise InputError(
            f"Patients in more than one split would leak into the test: {listing(named, 20)}. "
            "Give each patient one split, or drop the `split` column to have splits drawn by patient."
        )
