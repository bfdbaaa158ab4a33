from collections import defaultdict
from functools import cached_property
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from benchmark import Batch, Encoder, InputError, fold, listing

_KEYS = ("sample id", "id", "image id", "path")


class Precomputed(Encoder):
    """Embeddings that you already have in Parquet: an id or path, and a list column or a column a feature."""

    name = "precomputed"
    reads = ("ids",)

    file: str
    id: str | None = None  # the column; by default sample_id, id, image_id or path
    embedding: str = "embedding"  # the list column; if there is none, every column of decimal numbers
    pretraining: list[str] | None = None

    def pretrained_on(self) -> tuple[str, ...] | None:
        return None if self.pretraining is None else tuple(self.pretraining)

    def prepare(self, download: bool) -> list[Path]:
        if not Path(self.file).expanduser().is_file():
            raise InputError(f"There is no file {self.file}.")
        return [Path(self.file).expanduser()]

    @cached_property
    def table(self) -> tuple[dict[str, list[int]], np.ndarray]:
        """The rows that each name may mean, and the features."""
        try:
            frame = pd.read_parquet(self.runtime.files[0])
            frame = frame.reset_index(drop=frame.index.name is None).rename(columns=lambda name: fold(str(name)))
            key = next((name for name in ([fold(self.id)] if self.id else _KEYS) if name in frame), None)
            if key is None:
                raise ValueError(f"none of its columns is the id. Name one with id=: {listing(frame.columns)}")
            listed = fold(self.embedding) in frame
            features = (
                np.stack(frame[fold(self.embedding)]) if listed else frame.drop(columns=key).select_dtypes("floating")
            )
            features = np.asarray(features, np.float32)
        except (OSError, ValueError) as error:
            raise InputError(f"{self.file} is not a table of embeddings: {error}") from None
        rows = defaultdict(list)
        for row, name in enumerate(frame[key].astype(str)):
            for spelling in _spellings(name):
                rows[spelling].append(row)
        return dict(rows), features

    def encode(self, batch: Batch) -> np.ndarray:
        rows, features = self.table
        # The whole id, as a name or a path's ending. A built-in id, dataset/name, also finds a file of that name.
        found = [rows.get(f"={name}") or rows.get(name) or rows.get(_bare(name), []) for name in batch.ids]
        if faults := [
            f"{name} ({len(each)} rows)" for name, each in zip(batch.ids, found, strict=True) if len(each) != 1
        ]:
            raise InputError(f"{self.file} must have one row for each image: {listing(faults)}.")
        return features[[each[0] for each in found]]


def _spellings(name: str) -> set[str]:
    path = PurePosixPath(name.strip().replace("\\", "/"))
    return {f"={path}", f"stem:{path.stem}", *("/".join(path.parts[start:]) for start in range(len(path.parts)))}


def _bare(name: str) -> str:
    return f"stem:{name.partition('/')[2]}" if name.count("/") == 1 and "." not in name else ""
