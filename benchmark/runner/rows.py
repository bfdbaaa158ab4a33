"""A set of images as an encoder meets it: streamed in batches that hold only what it declared."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from benchmark.contracts.dataset import Dataset
from benchmark.contracts.encoder import Batch, Input
from benchmark.contracts.labels import Labels
from benchmark.contracts.plugin import Runtime
from benchmark.files import seed_from
from benchmark.images.augment import Augmentation
from benchmark.images.pixels import Image, PixelCache
from benchmark.parallel import map_in_chunks

if TYPE_CHECKING:
    from torch import Tensor

METADATA = ["source", "view", "age", "sex"]


def load_features(folder: Path, rows: np.ndarray) -> np.ndarray:
    """An encoding step's output for these rows of the cohort."""
    return np.load(folder / "features.npy", mmap_mode="r")[np.searchsorted(np.load(folder / "rows.npy"), rows)]


@cache
def _readers(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads)


@dataclass(frozen=True)
class Rows:
    """What `fit` and `diagnose` are given. The fields are the core's own."""

    _table: pd.DataFrame
    _fields: frozenset[str]
    _input: Input
    _runtime: Runtime
    _datasets: list[Dataset]
    _pixels: PixelCache
    _inputs: list[np.ndarray]
    _boxes: np.ndarray | None
    _labels: Labels | None
    _augmentation: Augmentation | None = None

    def __len__(self) -> int:
        return len(self._table)

    @property
    def labels(self) -> Labels:
        if self._labels is None:
            raise AttributeError("These rows have no labels: an encoder gets them in `fit`, if `fit_reads` lists them")
        return self._labels

    @property
    def inputs(self) -> list[np.ndarray]:
        """Each input encoder's features, whole."""
        return self._inputs

    def spread(self, most: int) -> Rows:
        """At most this many rows, evenly spaced."""
        return self.where(np.linspace(0, len(self) - 1, min(most, len(self))).astype(int))

    def where(self, keep: np.ndarray) -> Rows:
        """The rows that a boolean or index array picks."""
        return replace(
            self,
            _table=self._table.iloc[keep],
            _inputs=[features[keep] for features in self._inputs],
            _boxes=None if self._boxes is None else self._boxes[keep],
            _labels=None if self._labels is None else self._labels[keep],
        )

    def augmented(
        self, copy: int, rotate: float = 10, shift: float = 0.1, zoom: float = 0, contrast: float = 0
    ) -> Rows:
        """The same rows, with pixels and masks changed at random. Pass the epoch as `copy`."""
        # Negative numbers keep these draws apart from the copies that heads ask for.
        return replace(self, _augmentation=Augmentation(self._runtime.seed, -1 - copy, rotate, shift, zoom, contrast))

    def batches(self, size: int = 32) -> Iterator[Batch]:
        for start in range(0, len(self), size):
            yield self.take(np.arange(start, min(start + size, len(self))))

    def take(self, index: np.ndarray) -> Batch:
        rows = self.where(index)
        fields: dict[str, Any] = {name: getattr(rows, f"_get_{name}")() for name in self._fields}
        if "labels" in fields:
            fields["known"] = self._tensor(rows.labels.known)
        return Batch(**fields)

    def _get_pixels(self) -> Tensor:
        import torch

        wanted, table = self._input, self._table
        paths, frames, datasets, contents = (table[name].tolist() for name in ("path", "frame", "dataset", "content"))
        images = map(Image, paths, frames, [self._datasets[index] for index in datasets], contents)
        pixels = self._stack(lambda image, box: self._pixels.get(image, wanted.form, box), images)
        if (wanted.mean, wanted.std) != ((0,), (1,)):
            mean, std = (self._tensor(np.array(v, np.float32)).view(1, -1, 1, 1) for v in (wanted.mean, wanted.std))
            pixels = (pixels - mean) / std
        return pixels.contiguous(memory_format=torch.channels_last)

    def _get_masks(self) -> Tensor:
        return self._stack(
            lambda files, box: self._pixels.mask(files, self._input.form, box), self._table["mask"], masks=True
        )

    def _get_inputs(self) -> list[Tensor]:
        return [self._tensor(features) for features in self._inputs]

    def _get_labels(self) -> Tensor:
        return self._tensor(self.labels.soft)

    def _get_metadata(self) -> pd.DataFrame:
        return self._table[METADATA].reset_index(drop=True)

    def _get_ids(self) -> list[str]:
        return self._table["id"].tolist()

    def _get_seeds(self) -> list[int]:
        copy = self._augmentation.copy if self._augmentation else 0
        return [seed_from("draw", self._runtime.seed, content, copy) for content in self._table["content"]]

    def _stack(self, load: Any, items: Any, masks: bool = False) -> Tensor:
        boxes = [None] * len(self) if self._boxes is None else map(tuple, self._boxes.tolist())
        pairs, threads = list(zip(items, boxes, strict=True)), self._runtime.threads
        planes = np.stack(
            list(map_in_chunks(_readers(threads), lambda pair: load(*pair), pairs, len(pairs) // threads))
        )
        values = self._tensor(planes).unsqueeze(1) / 255  # bytes travel to the device, not floats
        return (
            self._augmentation.apply(values, self._table["content"].tolist(), masks) if self._augmentation else values
        )

    def _tensor(self, array: np.ndarray) -> Tensor:
        import torch

        tensor = torch.from_numpy(np.ascontiguousarray(array))
        return (
            tensor if self._runtime.device == "cpu" else tensor.pin_memory().to(self._runtime.device, non_blocking=True)
        )
