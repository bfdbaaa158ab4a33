"""Runs encoders, and whole fitted entries, on image files that belong to no setup."""

import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmark.contracts.dataset import Dataset
from benchmark.contracts.encoder import Encoder, Form
from benchmark.contracts.ensembler import Members
from benchmark.errors import InputError, listing
from benchmark.images.augment import Augmentation
from benchmark.images.pixels import Image, PixelCache
from benchmark.images.reader import find_images
from benchmark.images.scan import scanning
from benchmark.progress import bars, track
from benchmark.runner.encoder_steps import Encode, encode_rows
from benchmark.runner.executor import load_libraries
from benchmark.runner.rows import Rows
from benchmark.runner.score_steps import Combine, FitHead, combine
from benchmark.runner.steps import Step, load_fitted
from benchmark.setups.headers import dicom_headers
from benchmark.setups.places import Places


@dataclass
class Loose:
    table: pd.DataFrame  # a row an image, with what its DICOM header says
    pixels: PixelCache
    reader: Any  # the dataset whose own format they may be in

    def encode(
        self,
        encoder: Encoder,
        inputs: list[np.ndarray],
        boxes: np.ndarray | None,
        augmentation: Augmentation | None = None,
    ) -> np.ndarray:
        fields, runtime = frozenset(encoder.reads), encoder.runtime
        rows = Rows(
            self.table, fields, encoder.input(), runtime, [self.reader], self.pixels, inputs, boxes, None, augmentation
        )
        with bars() as progress:
            bar = progress.add_task(encoder.title(), total=len(rows))
            reporting = replace(runtime, progress=lambda done: progress.update(bar, completed=done))
            return encode_rows(encoder, rows, reporting)


@contextmanager
def loose_images(
    given: Sequence[str | Path],
    forms: Collection[Form],
    places: Places,
    libraries: Iterable[str],
    reader: Dataset | None = None,
) -> Iterator[Loose]:
    """Decode each image once, while `libraries` load, and name all that cannot be read.

    They may be patients', so no copy outlives the call.
    """
    paths = [str(path) for item in given for path in (find_images(item) if Path(item).is_dir() else [item])]
    if missing := [path for path in paths if not Path(path).is_file()]:
        raise InputError(f"No such file: {listing(missing)}.")
    with tempfile.TemporaryDirectory(dir=places.cache("loose", private=True)) as scratch:
        table = dicom_headers(paths, Path(scratch)).assign(id=paths, path=paths, frame=-1, dataset=0, source="")
        table = table[~table["no_image"] | table["path"].isin(map(str, given))].reset_index(drop=True)
        if table.empty:
            raise InputError(f"There are no images in {listing(given)}.")
        pixels, images = PixelCache(Path(scratch)), [Image(path, dataset=reader) for path in table["path"].tolist()]
        faults: list[str] = []
        with scanning(images, forms, pixels, faults) as contents:
            load_libraries(libraries)
            table["content"] = list(track(contents, len(table), "Reading images"))
        if faults:
            raise InputError(listing(sorted(faults), 50, "\n"))
        yield Loose(table, pixels, reader)


def apply_entry(last: Step, views: dict[str, Loose]) -> tuple[np.ndarray, np.ndarray | None]:
    """Scores and decisions from the fitted steps behind `last`."""
    steps = {step.folder: step for step in last.lineage()}

    @cache
    def features(folder: Path) -> np.ndarray:
        step = steps[folder]
        assert isinstance(step, Encode)
        inputs, boxes = list(map(features, step.inputs)), features(step.crop) if step.crop else None
        return views[step.view].encode(step.load(step.begin()), inputs, boxes, step.augmentation)

    @cache
    def scores(folder: Path) -> tuple[np.ndarray, np.ndarray | None]:
        step = steps[folder]
        fitted = load_fitted(folder, step.begin())
        if isinstance(step, FitHead):
            return step.apply(fitted, features), None
        assert isinstance(step, Combine)
        members = np.stack([scores(member)[0] for member in step.members])
        return combine(fitted[0], Members(members, np.load(folder / "thresholds.npy")))

    return scores(last.folder)
