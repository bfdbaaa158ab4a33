"""What the MedMNIST sets share."""

import shutil
import zipfile
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np
import pandas as pd

from bench_datasets.layout import required
from benchmark import Dataset, Download, InputError, Manifest, atomic, digest, find_files, stamp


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
                for split in ("train", "val", "test"):
                    # Unpacked into the cache, where single images can be read without the rest.
                    stack = scratch / f"{digest(source, stamp(source))}-{split}.npy"
                    member = archive.getinfo(f"{split}_images.npy")
                    if not stack.exists() or stack.stat().st_size != member.file_size:
                        with atomic(stack) as temporary, open(temporary, "wb") as file:
                            shutil.copyfileobj(archive.open(member), file)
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
