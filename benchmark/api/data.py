"""`bench data fetch`, `check` and `export`."""

import os
from pathlib import Path
from typing import Any

from benchmark.api.project import Extras, Project
from benchmark.contracts.dataset import Dataset
from benchmark.errors import Unavailable, unknown
from benchmark.files import csv_text, write_text
from benchmark.setups.audit import Audit
from benchmark.setups.cohort import build_datasets
from benchmark.setups.downloads import fetch_dataset
from benchmark.setups.manifests import how_to_get, read_manifest
from benchmark.setups.places import Places
from benchmark.setups.schema import SPLITS
from benchmark.setups.specs import parse_spec


def fetch(name: str, *, data: str | Path | None = None) -> list[str]:
    """Download a dataset, or those of a setup. Returns a line for each: where it lies, or how to get it."""
    project = Project.open(data)
    catalog = project.catalog
    if parse_spec(name)[0] in catalog.names("dataset"):
        datasets = [catalog.build("dataset", name)]
    elif name in catalog.registry.setups:
        datasets = build_datasets(catalog, catalog.setup(name))
    else:
        raise unknown("dataset or setup", name, [*catalog.names("dataset"), *catalog.registry.setups])
    lines = []
    for dataset in datasets:
        folder = project.places.data / dataset.name
        if dataset.access in ("private", "synthetic"):
            lines.append(f"{dataset.name} needs no download.")
        elif _is_there(dataset, project.places):
            lines.append(f"{dataset.name} is already in {folder}")
        elif dataset.download_size():
            fetch_dataset(dataset, folder)
            lines.append(f"{dataset.name} is in {folder}")
        else:
            lines.append(f"{dataset.name} cannot be fetched for you. {how_to_get(dataset, folder)}")
    return lines


def _is_there(dataset: Dataset, places: Places) -> bool:
    try:
        listed = read_manifest(dataset, places.data / dataset.name, places, [])
    except Unavailable:
        return False
    return all(map(os.path.exists, listed.images["path"].unique()))


def check_data(setup: str | None = None, *, data: str | Path | None = None, plugins: Extras = ()) -> dict[str, Any]:
    """Counts for each split, and every image that is missing or unreadable. Reads each image that is new."""
    project = Project.open(data, plugins)
    cohort = project.cohort(setup or project.default_setup())
    audit = Audit(cohort, project.places)
    audit.scan()
    full = cohort.setup.full_size
    partial = [f"Partial copy: {cohort.listed:,} of {full:,} images."] if full and cohort.listed < full else []
    return {
        "setup": cohort.name,
        "fingerprint": cohort.fingerprint,
        "splits": cohort.counts(),
        "missing_images": len(audit.missing),
        "unreadable_images": len(audit.unreadable),
        "left_out_of_training": int(audit.leaking.sum()),
        "notes": partial + cohort.notes + audit.notes(),
        "warnings": cohort.warnings,
        "missing": audit.missing,
        "unreadable": audit.unreadable,
    }


def export_splits(
    setup: str | None = None, *, out: str | Path | None = None, data: str | Path | None = None
) -> list[Path]:
    """Write train.csv, val.csv and test.csv, with a row for each image. Needs no images."""
    project = Project.open(data)
    cohort = project.cohort(setup or project.default_setup())
    folder = Path(out) if out else project.store.folder("splits") / cohort.name
    paths = []
    for split in SPLITS:
        samples = cohort.samples[cohort.samples["split"] == split]
        rows = [
            row
            for images in cohort.images.values()
            for row in zip(samples["id"], samples["patient"], images["id"][samples.index], strict=True)
        ]
        paths.append(folder / f"{split}.csv")
        write_text(paths[-1], csv_text([("sample_id", "patient_id", "image_id"), *sorted(rows)]))
    return paths
