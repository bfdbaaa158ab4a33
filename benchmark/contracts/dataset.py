"""The dataset contract: a folder becomes a manifest."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np

from benchmark.contracts.plugin import Plugin

if TYPE_CHECKING:
    import pandas as pd

# Raw labels. A blank is NaN.
POSITIVE, NEGATIVE, UNCERTAIN = 1.0, 0.0, -1.0


@dataclass
class Manifest:
    """Two tables with the same rows, one for each image.

    `images` needs `id` and `path`. It may have `frame` (the row of a stack in a .npy file),
    `patient`, `study`, `view` (PA, AP, frontal or lateral), `source`, `age` (years), `sex`
    (F or M), `split` (train, val or test) and `mask` (files whose union is the lungs, one a line).
    """

    images: pd.DataFrame
    labels: pd.DataFrame
    notes: list[str] = field(default_factory=list)  # printed on boards: no ids or file names
    warnings: list[str] = field(default_factory=list)  # for the terminal only


@dataclass(frozen=True)
class Download:
    url: str
    path: str  # within the dataset's folder
    checksum: str | None = None  # "sha256:…" or "md5:…"
    size: int | None = None  # bytes


@dataclass
class Guess:
    """A setup that `bench init` proposes. Each value comes with the reason for it."""

    dataset: dict[str, tuple[Any, str]]
    setup: dict[str, tuple[Any, str]]
    remarks: list[str] = field(default_factory=list)


class Dataset(Plugin):
    """Finds a dataset's images and labels. It never writes into the dataset's folder."""

    kind = "dataset"
    access: ClassVar[Literal["open", "gated", "private", "synthetic"]] = "private"
    homepage: ClassVar[str] = ""
    expects: ClassVar[str] = ""  # the files to put in its folder
    parents: ClassVar[dict[str, str]] = {}  # the label hierarchy: each label's parent
    derived_from: ClassVar[tuple[str, ...]] = ()  # datasets whose images this one reuses

    source: str | None = None  # its name on boards
    label_map: dict[str, list[str] | str] | None = None  # new label: the labels of which any makes it positive

    def manifest(self, folder: Path, scratch: Path, labels: list[str]) -> Manifest:
        """List the images under `folder`, or raise `Unavailable`. `scratch` is a cache folder of its own.

        `folder` is `$BENCH_DATA/<name>`, or for a private dataset the folder of its registry file.
        `labels` are those that the setup scores; the manifest may hold more.
        """
        raise NotImplementedError

    @classmethod
    def guess(cls, path: Path, scratch: Path) -> Guess | None:
        """A setup for this file or folder, if it is of the kind that the dataset reads."""
        return None

    def read(self, path: str) -> np.ndarray | None:
        """Decode a format of the dataset's own to grey uint8. None leaves the file to the core's reader."""
        return None

    def has_reader(self) -> bool:
        return type(self).read is not Dataset.read

    def downloads(self) -> list[Download]:
        """The files that `bench data fetch` gets. Archives are unpacked."""
        return []

    def download_size(self) -> int | None:
        """Roughly how many bytes that is. `bench run` fetches a small set by itself."""
        return None
