"""What the MedMNIST sets share."""

import shutil
import zipfile
from functools import partial
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np
import pandas as pd

from bench_datasets.derived import make_once
from bench_datasets.layout import required
from benchmark import Dataset, Download, InputError, Manifest, atomic, digest, find_files, stamp

_SPLITS = ("train", "val", "test")


class MedMNIST(Dataset):
    access = "open"
    homepage = "https://zenodo.org/records/10519652"
    expects = "its .npz file"
    findings: ClassVar[tuple[str, ...]]
    published: ClassVar[dict[int, tuple[str, int]]]  # by size: MD5, and roughly how many bytes

    size: Literal[28, 224] = 28

    @property
    def file_name(self) -> str:
        return f"{self.name}.npz" if self.size == 28 else f"{self.name}_{self.size}.npz"

    def manifest(self, folder: Path, scratch: Path, labels: list[str]) -> Manifest:
        source = required(find_files(folder, (".npz",)), self.file_name)
        images, truth = [], []
        try:
            with zipfile.ZipFile(source) as archive:
                home = scratch / digest(source, stamp(source))
                make_once(home, partial(_unpack, archive))
                for split in _SPLITS:
                    stack = home / f"{split}.npy"
                    values = np.load(archive.open(f"{split}_labels.npy"))
                    truth.append(pd.DataFrame(values, columns=self.findings))
                    frames = range(len(values))
                    ids = [f"{self.name}/{split}/{frame}" for frame in frames]
                    images.append(pd.DataFrame({"id": ids, "path": str(stack), "frame": frames, "split": split}))
        except (zipfile.BadZipFile, KeyError, ValueError) as error:
            raise InputError(f"{source} is not the MedMNIST file ({error}). Delete it and fetch it again.") from None
        return Manifest(pd.concat(images).assign(view="frontal"), pd.concat(truth))

    def downloads(self) -> list[Download]:
        checksum = f"md5:{self.published[self.size][0]}"
        return [Download(f"{self.homepage}/files/{self.file_name}?download=1", self.file_name, checksum)]

    def download_size(self) -> int:
        return self.published[self.size][1]


def _unpack(archive: zipfile.ZipFile, home: Path) -> None:
    """Into the cache, where single images can be read without the rest."""
    for split in _SPLITS:
        with atomic(home / f"{split}.npy") as temporary, open(temporary, "wb") as file:
            shutil.copyfileobj(archive.open(f"{split}_images.npy"), file)
