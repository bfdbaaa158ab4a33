"""A setup made concrete: its samples, their images, splits and truth."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmark.contracts.dataset import UNCERTAIN, Dataset
from benchmark.errors import InputError, Unavailable, listing
from benchmark.progress import say
from benchmark.setups import splits, truth
from benchmark.setups.catalog import Catalog
from benchmark.setups.manifests import load_manifest
from benchmark.setups.places import Places
from benchmark.setups.schema import SPLITS, Setup
from benchmark.setups.selection import excluded, select
from benchmark.setups.tables import fold

INDEPENDENT = "were taken as independent. If a patient has several, scores may be too high and intervals too narrow."


@dataclass
class Cohort:
    """All tables have a row a sample, in the order of the ids."""

    name: str
    setup: Setup
    datasets: list[Dataset]
    samples: pd.DataFrame  # id, patient, split, part, source, view, age, sex
    images: dict[str, pd.DataFrame]  # "image", or "frontal" and "lateral"
    raw: pd.DataFrame  # every label of the datasets, by sample id
    listed: int  # the images in the datasets, before any selection
    notes: list[str]
    warnings: list[str]

    @property
    def private(self) -> bool:
        return any(dataset.access == "private" for dataset in self.datasets)

    @property
    def parents(self) -> dict[str, str]:
        spelt = {fold(label): label for label in self.raw.columns}
        links = [(fold(child), fold(parent)) for dataset in self.datasets for child, parent in dataset.parents.items()]
        return {spelt[child]: spelt[parent] for child, parent in links if child in spelt and parent in spelt}

    @cached_property
    def truth(self) -> np.ndarray:
        return truth.resolve(self.raw[self.setup.labels], self.setup.uncertain, self.setup.blank)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.samples, self.setup.labels, self.truth)

    def counts(self) -> dict[str, dict[str, Any]]:
        counts = {}
        for split in SPLITS:
            rows = (self.samples["split"] == split).to_numpy()
            positives = dict(zip(self.setup.labels, (self.truth[rows] == 1).sum(axis=0).tolist(), strict=True))
            patients = self.samples["patient"][rows].nunique()
            counts[str(split)] = {"samples": int(rows.sum()), "patients": patients, "positives": positives}
        return counts


def fingerprint(samples: pd.DataFrame, labels: list[str], values: np.ndarray) -> str:
    """Names an exam: who is in which split, and the truth. The order and spelling of the labels do not count."""
    labels = list(map(fold, labels))
    hashed = hashlib.sha256()
    for texts in (*(samples[name].tolist() for name in ("id", "patient", "split")), sorted(labels)):
        hashed.update("\0".join(texts).encode() + b"\1")
    hashed.update(np.nan_to_num(values[:, np.argsort(labels)], nan=-1).astype(np.int8).tobytes())
    return hashed.hexdigest()[:16]


def build_datasets(catalog: Catalog, setup: Setup) -> list[Dataset]:
    return [catalog.build("dataset", spec) for spec in (*setup.dataset, *setup.test_dataset)]


def load_cohort(name: str, catalog: Catalog, places: Places) -> Cohort:
    setup = catalog.setup(name)
    datasets = build_datasets(catalog, setup)
    manifests, absent = [], []
    for dataset in datasets:
        try:
            manifests.append(load_manifest(dataset, setup.labels, setup._folder, places))
        except Unavailable as error:
            absent.append(str(error))
    if absent:
        raise Unavailable("\n".join(absent))
    notes = [note for manifest in manifests for note in manifest.notes]
    warnings = [warning for manifest in manifests for warning in manifest.warnings]
    for index, manifest in enumerate(manifests):
        manifest.images["dataset"] = index
        notes += _split(manifest.images, setup, tested=index >= len(setup.dataset))
    images = pd.concat([manifest.images for manifest in manifests], ignore_index=True)
    # Only labels that all the datasets have: one that a dataset lacks is unknown there, not blank.
    raw = pd.concat([manifest.labels for manifest in manifests], ignore_index=True, join="inner")
    if len(repeated := images["id"][images["id"].duplicated()]):
        raise InputError(f"Setup {name}: more than one image has the id {listing(repeated.unique())}.")

    keep = images["split"] != ""
    if setup.exclude:
        out = excluded(images, setup._folder / Path(setup.exclude).expanduser())
        notes.append(f"The setup's exclusion list leaves out {out.sum():,} images.")
        keep &= ~out
    splits.refuse_shared_patients(images["patient"][keep], images["split"][keep])
    if setup.blank == "drop":
        keep &= raw[setup.labels].notna().any(axis=1)
    for warning in warnings:
        say(f"Warning: {warning}")
    views = select(images[keep].sort_values("id"), setup)
    first = next(iter(views.values()))
    if setup.view != "any" and (viewless := int((keep & (images["view"] == "")).sum())):
        notes.append(f"{viewless:,} images of unknown view are left out.")
    if first.empty:
        raise InputError(f"Setup {name}: none of its {len(images):,} images has both a label and the wanted view.")
    samples = first[["id", "patient", "split", "source", "view", "age", "sex"]].reset_index(drop=True)
    samples["part"] = splits.assign_parts(samples["patient"], setup.split)
    scored = raw.loc[first.index].set_axis(samples["id"])
    unlabelled = (images["split"] != "") & raw[setup.labels].isna().all(axis=1)
    notes += _label_notes(scored[setup.labels], setup, int(unlabelled.sum()))
    if not (samples["split"] == "val").any():
        notes.append("No patient fell into val, so nothing is tuned, stopped early or given a threshold.")
    views = {view: table.reset_index(drop=True) for view, table in views.items()}
    return Cohort(name, setup, datasets, samples, views, scored, len(images), list(dict.fromkeys(notes)), warnings)


def _split(images: pd.DataFrame, setup: Setup, tested: bool) -> list[str]:
    """Set each image's patient and split, and return what the board should say about it."""
    notes = []
    nameless = images["patient"] == ""
    if nameless.any():
        images["patient"] = images["patient"].mask(nameless, images["study"].mask(images["study"] == "", images["id"]))
        unit = "studies" if (images["study"] != "").all() else "images"
        notes.append(
            f"{'There are no patient ids' if nameless.all() else 'Some patient ids are missing'}, "
            f"so {unit} {INDEPENDENT}"
        )
    if tested:
        images["split"] = "test"
    else:
        stated = set(images["split"].unique()) - {""}
        if stated and "test" not in stated and not setup.split.official and not setup.test_dataset:
            notes.append("The data's own split has no test set, so one was drawn from its training patients.")
        images["split"] = splits.assign(images["patient"], images["split"], setup.split, not setup.test_dataset)
        if setup.test_dataset:  # the publisher's test set of a training dataset is no part of this exam
            images["split"] = images["split"].replace("test", "")
    return notes


def _label_notes(raw: pd.DataFrame, setup: Setup, unlabelled: int) -> list[str]:
    notes = []
    if uncertain := int((raw == UNCERTAIN).sum(axis=0).sum()):
        fate = "are ignored" if setup.uncertain == "ignore" else f"count as {setup.uncertain}"
        notes.append(f"{uncertain:,} uncertain labels {fate}.")
    if blank := int(raw.isna().sum(axis=0).sum()):
        notes.append(f"{blank:,} blank labels {'are ignored' if setup.blank == 'drop' else 'count as negative'}.")
    if unlabelled and setup.blank == "drop":
        notes.append(f"{unlabelled:,} images with only blank labels are left out.")
    return notes
