"""Reads every image once: which are missing, which unreadable, and which training images leak."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from benchmark.contracts.dataset import Dataset
from benchmark.contracts.encoder import Form
from benchmark.contracts.source import code_of, library_version
from benchmark.errors import InputError, listing
from benchmark.files import digest, file_digest
from benchmark.images import reader
from benchmark.images.memo import FileMemo
from benchmark.images.pixels import Image, PixelCache
from benchmark.images.scan import scanning
from benchmark.setups.cohort import Cohort
from benchmark.setups.places import Places


@dataclass
class Audit:
    """`contents` holds a digest of each image's pixels, by view; "" for an image not yet read."""

    cohort: Cohort
    places: Places
    unreadable: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        every = pd.concat(self.cohort.images.values(), ignore_index=True)
        self._items = every["path"].where(every["frame"] < 0, every["path"] + "#" + every["frame"].astype(str))
        self._every = every
        self._memos = {
            index: FileMemo(
                self.places.cache("images", self.cohort.private) / f"{_decoder(self.cohort.datasets[index])}.memo",
                self._items[rows.index].tolist(),
                rows["path"].tolist(),
            )
            for index, rows in every.groupby("dataset")
        }
        self.missing = [item for memo in self._memos.values() for item in memo.stamps if not memo.exists(item)]
        self._recall()

    def _recall(self) -> None:
        pairs = zip(self._every["dataset"].tolist(), self._items.tolist(), strict=True)
        known = np.array([self._memos[index].get(item) or "" for index, item in pairs], dtype=object)
        self.complete = bool((known != "").all())
        self.contents = dict(zip(self.cohort.images, np.split(known, len(self.cohort.images)), strict=True))
        split = self.cohort.samples["split"].to_numpy()
        self.leaking = (split == "train") & self._twins(split != "train")
        self.val_in_test = int(((split == "val") & self._twins(split == "test")).sum())

    def _twins(self, among: np.ndarray) -> np.ndarray:
        """The samples with an image that one of `among` has too."""
        others = {content for contents in self.contents.values() for content in contents[among]} - {""}
        return np.any([[content in others for content in contents] for contents in self.contents.values()], axis=0)

    @cached_property
    def pixels(self) -> PixelCache:
        return PixelCache(self.places.cache("pixels", self.cohort.private))

    def scan(self, wanted: Collection[Form] = ()) -> None:
        """Decode what is new. The `wanted` forms go into the pixel cache on the way."""
        where = dict(zip(self._items, self._every[["path", "frame"]].values.tolist(), strict=True))
        for index, memo in self._memos.items():
            dataset, items = self.cohort.datasets[index], memo.unknown()
            reader = dataset if dataset.has_reader() else None
            images = [Image(path, frame, reader) for path, frame in map(where.__getitem__, items)]
            with scanning(images, wanted, self.pixels, self.unreadable) as contents:
                memo.learn(items, contents, f"Reading {dataset.name}")
        self.unreadable.sort()
        self._recall()

    def refuse_faults(self) -> None:
        faults = [f"{path}: no such file" for path in self.missing] + self.unreadable
        if faults:
            raise InputError(
                f"Setup {self.cohort.name}: {len(self.missing):,} images are missing and {len(self.unreadable):,} "
                f"unreadable. `bench data check --setup {self.cohort.name}` lists them all. Restore them, or name them "
                "in the setup's `exclude` file.\n" + listing(faults, separator="\n")
            )

    def digest(self) -> str:
        return digest([contents.tolist() for contents in self.contents.values()])[:16]

    def notes(self) -> list[str]:
        notes = []
        if count := int(self.leaking.sum()):
            notes.append(f"Training images left out for being identical to a val or test image: {count:,}.")
        if self.val_in_test:
            notes.append(f"Val images that are identical to a test image, and stay in val: {self.val_in_test:,}.")
        return notes

    def masks(self, view: str) -> list[list[str]]:
        """A digest of each sample's mask files."""
        files = [names.splitlines() for names in self.cohort.images[view]["mask"].tolist()]
        flat = [name for names in files for name in names]
        memo = FileMemo(self.places.cache("images", self.cohort.private) / "masks.memo", flat, flat)
        memo.fill(file_digest, "Reading masks")
        return [[memo.get(name) for name in names] for names in files]


def _decoder(dataset: Dataset) -> str:
    own = code_of(type(dataset))[0] if dataset.has_reader() else ""
    libraries = [library_version(name) for name in ("PIL", "kornia_rs", "pydicom", "pylibjpeg")]
    return f"{dataset.name}-{digest(file_digest(reader.__file__), libraries, own)}"
