"""Reads predictions and truth that were made outside the harness."""

import math
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmark.errors import InputError, listing
from benchmark.progress import say
from benchmark.setups import truth
from benchmark.setups.cells import NOTHING, parse_id, parse_label
from benchmark.setups.cohort import INDEPENDENT, fingerprint
from benchmark.setups.tables import Table, fold, read_table

_ID_HEADINGS = ("sample id", "id", "image id", "image", "path")
_PATIENT_HEADING = r"(patient|subject)( ?id)?"
_NOT_LABELS = ("", "split", "fold", "index", "unnamed: 0", "source", "site", "view", "age", "sex", *_ID_HEADINGS)


def read_truth(
    setup: str, path: Path, id: str, patient: str | None, predictions: list[Table]
) -> tuple[pd.DataFrame, np.ndarray, dict[str, Any]]:
    """Samples, truth and exam for the labels that the truth and every file share. Every row is a test row."""
    table = read_table(path, [id, *filter(None, [patient])])
    ids = table.filled(id, parse_id)
    table.refuse_repeats(ids, "the id")
    likely = [name for name in table.cells if re.fullmatch(_PATIENT_HEADING, fold(name))]
    if not patient and likely:  # passing it over would make intervals too narrow
        patient = likely[0]
        say(f"Column {patient!r} of {path} is taken as the patient. Say so with --patient.")
    others = {*_NOT_LABELS, *map(fold, (id, patient or "", *likely))}
    offered = [name for name in table.cells if fold(name) not in others]
    labels = [name for name in offered if all(name in file for file in predictions)]
    if not labels:
        raise InputError(f"No label of {path} ({listing(offered)}) is a column of every file of predictions.")
    order = ids.sort_values().index
    raw = pd.DataFrame({name: table.parse(name, parse_label) for name in labels}).loc[order]
    values = truth.resolve(raw, "ignore", "drop")
    if not ((values == 1).any(axis=0) & (values == 0).any(axis=0)).any():
        raise InputError(f"No label of {path} has both positives and negatives. Empty cells do not count as negative.")
    samples = pd.DataFrame(
        {"id": ids, "patient": table.filled(patient or id, parse_id), "split": "test", "age": np.nan}
    )
    samples = samples.assign(source="", view="", sex="").loc[order].reset_index(drop=True)

    notes = [] if patient else [f"There are no patient ids, so samples {INDEPENDENT}"]
    if ignored := int(np.isnan(values).sum()):
        notes.append(f"{ignored:,} blank or uncertain labels are ignored.")
    if partly := [name for name in offered if name not in labels and any(name in file for file in predictions)]:
        notes.append(f"Not scored, since some files lack them: {listing(partly)}.")
    exam = {
        "setup": setup,
        "description": "Imported predictions.",
        "labels": labels,
        "notes": notes,
        "datasets": [setup],
    }
    exam |= {"fingerprint": fingerprint(samples, labels, values), "images_digest": "", "access": ["private"]}
    return samples, values, exam | {"images": len(samples), "full_size": None}


def read_scores(
    table: Table, id: str | None, samples: pd.DataFrame, labels: list[str], values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The samples that a file scores, and its scores. It must hold all of test, and all or none of val."""
    column = next((name for name in (id, *_ID_HEADINGS) if name and name in table), table.cells.columns[0])
    ids, known = table.filled(column, parse_id).astype(object), samples["id"].astype(object)  # Arrow's `isin` is slow
    given, split = known.isin(ids).to_numpy(), samples["split"].to_numpy()
    rows = np.flatnonzero((split == "test") | ((split == "val") & given[split == "val"].any()))
    wanted = known.iloc[rows]
    faults = {
        "missing": wanted[~given[rows]].tolist(),
        "extra": [f"{name} (row {row})" for row, name in ids[~ids.isin(wanted)].items()],
        "repeated": [f"{name} (row {row})" for row, name in ids[ids.duplicated()].items()],
    }
    if lines := [f"{len(found):,} {what}: {listing(found, 20)}" for what, found in faults.items() if found]:
        raise InputError("\n".join([f"{table.path}: the ids in column {column!r} are not those to be scored.", *lines]))

    order = pd.Series(ids.index, index=ids.to_numpy()).loc[wanted.to_numpy()].to_numpy()
    scores = np.column_stack([_numbers(table, label).loc[order] for label in labels])
    blank = np.isnan(scores)
    needed = zip(*(blank & ~np.isnan(values[rows])).nonzero(), strict=True)
    table.refuse((order[row], f"column {labels[label]!r} has no score") for row, label in needed)
    return rows, np.where(blank, 0, scores)  # those cells are ignored


def _numbers(table: Table, label: str) -> pd.Series:
    cells = table[label]
    with suppress(ValueError):  # plain numbers, all at once
        if np.isfinite(numbers := pa.array(cells).cast(pa.float64()).to_numpy()).all():
            return pd.Series(numbers, index=cells.index)
    commas = cells[cells.str.contains(",", regex=False)]
    # A decimal comma, unless the column could as well be whole numbers in groups of three.
    grouped = commas.str.fullmatch(r"-?[1-9]\d{0,2},\d{3}").all() and len(commas) < (cells != "").sum()
    ambiguous = grouped or cells.str.contains(".", regex=False).any()

    def parse(text: str) -> float:
        if text.casefold() in NOTHING:
            return math.nan
        if "," in text and ambiguous:
            raise ValueError("has a comma that may mark decimals or thousands. Use a decimal point, and no grouping")
        try:
            number = float(text.replace(",", ".").replace("−", "-").removesuffix("%"))
        except ValueError:
            raise ValueError("is not a number") from None
        if not math.isfinite(number):
            raise ValueError("is not a finite number")
        return number / 100 if text.endswith("%") else number

    return table.parse(label, parse)
