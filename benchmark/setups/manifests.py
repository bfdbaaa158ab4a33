"""Asks a dataset for its manifest, checks it and fills in what it leaves out."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmark.contracts.dataset import Dataset, Manifest
from benchmark.errors import InputError, Unavailable, listing
from benchmark.files import writing_into
from benchmark.setups.downloads import UNFINISHED
from benchmark.setups.places import Places
from benchmark.setups.schema import SPLITS
from benchmark.setups.truth import any_of, find_label

_TEXT = ("id", "path", "patient", "study", "view", "source", "sex", "split", "mask")
_CHOICES = {"view": ("", "PA", "AP", "frontal", "lateral"), "sex": ("", "F", "M"), "split": ("", *SPLITS)}


def how_to_get(dataset: Dataset, folder: Path) -> str:
    if dataset.download_size():
        return f"Get it with `bench data fetch {dataset.name}`."
    action = "Register and download it" if dataset.access == "gated" else "Download it"
    return f"{action} at {dataset.homepage} , then unpack {dataset.expects} anywhere under {folder}."


def read_manifest(dataset: Dataset, folder: Path, places: Places, labels: list[str]) -> Manifest:
    scratch = places.cache("datasets", dataset.access == "private") / dataset.name
    with writing_into(scratch.parent):
        scratch.mkdir(exist_ok=True)
    try:
        if dataset.access == "open" and (folder / UNFINISHED).exists():
            raise Unavailable(f"an unfinished download (its {UNFINISHED} folder is still there)")
        manifest = dataset.manifest(folder, scratch, labels)
        if manifest.images.empty:
            raise Unavailable("no images")
    except Unavailable as error:
        hint = "" if dataset.access == "private" else f" {how_to_get(dataset, folder)}"
        raise Unavailable(f"Dataset {dataset.name}: found {error} under {folder}.{hint}") from None
    return manifest


def load_manifest(dataset: Dataset, labels: list[str], registry_folder: Path, places: Places) -> Manifest:
    folder = registry_folder if dataset.access == "private" else places.data / dataset.name
    manifest = read_manifest(dataset, folder, places, labels)
    manifest.images = _completed(manifest.images.reset_index(drop=True), dataset)
    manifest.labels = _named(manifest.labels.reset_index(drop=True).astype(np.float32), dataset, labels)
    if len(manifest.labels) != len(manifest.images) or not manifest.labels.fillna(0).isin([-1, 0, 1]).all(axis=None):
        raise InputError(f"Dataset {dataset.name} must give each image a row of labels that are 1, 0, -1 or NaN.")
    return manifest


def _completed(given: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    images = pd.DataFrame({name: given[name].fillna("").astype(str) if name in given else "" for name in _TEXT})
    images["age"] = given["age"].astype(float) if "age" in given else np.nan
    images["frame"] = given.get("frame", -1)
    images["source"] = images["source"].replace("", dataset.source or dataset.name)
    for name, allowed in _CHOICES.items():
        if wrong := set(images[name].unique()) - set(allowed):
            raise InputError(f"Dataset {dataset.name} gave the {name} {wrong.pop()!r}. Use {listing(allowed[1:])}.")
    if (images[["id", "path"]] == "").any(axis=None):
        raise InputError(f"Dataset {dataset.name} must give each image an id and a path.")
    return images


def _named(labels: pd.DataFrame, dataset: Dataset, scored: list[str]) -> pd.DataFrame:
    """Add the mapped labels, and the setup's labels as it spells them."""
    original = list(labels.columns)
    mapped = {
        name: any_of(labels[[find_label(s, original, dataset.name) for s in np.atleast_1d(sources).tolist()]])
        for name, sources in (dataset.label_map or {}).items()
    }
    spelt = {find_label(name, [*mapped, *original], dataset.name): name for name in scored}
    if len(spelt) < len(scored):
        raise InputError(f"The setup names a label twice: {listing(scored)}.")
    return labels.assign(**mapped).rename(columns=spelt)
