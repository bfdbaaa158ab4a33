"""The pixel cache: a small file for each image and size, named by the image's content."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from benchmark.contracts.dataset import Dataset
from benchmark.contracts.encoder import Form
from benchmark.contracts.source import library_version
from benchmark.errors import InputError
from benchmark.files import digest, file_digest, stamp
from benchmark.images.reader import read_image
from benchmark.sealed import read_sealed, write_sealed

Box = tuple[float, ...]  # left, top, right, bottom, as shares of the image


@dataclass(frozen=True)
class Image:
    path: str
    frame: int = -1  # the row of a .npy stack
    dataset: Dataset | None = None
    content: str = ""  # the digest of its decoded pixels

    def decode(self) -> np.ndarray:
        if self.frame >= 0:
            return np.array(_stack(self.path, stamp(self.path))[self.frame])
        own = self.dataset.read(self.path) if self.dataset else None
        return read_image(self.path) if own is None else own


@lru_cache(maxsize=8)
def _stack(path: str, version: str | None) -> np.ndarray:
    return np.load(path, mmap_mode="r")


def content_digest(pixels: np.ndarray) -> str:
    hashed = hashlib.sha256(str(pixels.shape).encode())
    hashed.update(np.ascontiguousarray(pixels).data)
    return hashed.hexdigest()[:32]


def shape(pixels: np.ndarray, form: Form, box: Box | None = None) -> np.ndarray:
    """Equalise, crop and resize to a square."""
    import cv2

    if form.equalize:
        pixels = cv2.equalizeHist(pixels)
    height, width = pixels.shape
    if box is not None:
        left, top, right, bottom = np.rint(np.multiply(box, (width, height, width, height))).astype(int)
        left, top = min(left, width - 1), min(top, height - 1)
        pixels = pixels[top : max(bottom, top + 1), left : max(right, left + 1)]
    height = width = form.size
    if form.short_side:
        height, width = (max(form.size, form.short_side * side // min(pixels.shape)) for side in pixels.shape)
    if form.filter == "area":
        method = cv2.INTER_AREA if max(pixels.shape) >= max(height, width) else cv2.INTER_CUBIC
        pixels = cv2.resize(pixels, (width, height), interpolation=method)
    else:
        from PIL.Image import Resampling, fromarray

        pixels = np.asarray(fromarray(pixels).resize((width, height), Resampling[form.filter.upper()]))
    top, left = (height - form.size) // 2, (width - form.size) // 2
    return pixels[top : top + form.size, left : left + form.size]


class PixelCache:
    """Reads through to the original, so a missing or damaged file is simply made again."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder / digest(file_digest(__file__), *map(library_version, ("cv2", "PIL")))[:12]

    def get(self, image: Image, form: Form, box: Box | None = None) -> np.ndarray:
        path = self._path(image.content if box is None else digest(image.content, box), form)
        cached = _load(path, form.size)
        if cached is not None:
            return cached
        original = image.decode()
        if content_digest(original) != image.content:
            raise InputError(f"{image.path} changed during the run. Run it again; if this repeats, restore the file.")
        return _store(path, original, form, box)

    def fill(self, content: str, original: np.ndarray, wanted: Iterable[Form]) -> None:
        """Keep these forms of an image that is decoded anyway."""
        for form in wanted:
            _store(self._path(content, form), original, form, None)

    def would_keep(self, image: Image, form: Form) -> bool:
        """Whether reading this image uncropped would add a file. A file's size is not known before it is read."""
        if image.frame >= 0 and not _worth_keeping(image.decode(), form):
            return False
        return not (image.content and Path(self._path(image.content, form)).exists())

    def mask(self, files: str, form: Form, box: Box | None) -> np.ndarray:
        """The union of the mask files, 255 inside."""
        names, form = files.splitlines(), form._replace(equalize=False)
        path = self._path(digest([(name, stamp(name)) for name in names], box), form)
        cached = _load(path, form.size)
        if cached is not None:
            return cached
        parts = [read_image(name) for name in names]
        union = np.any([part > part.max() / 2 for part in parts], axis=0)
        return _store(path, union.astype(np.uint8) * 255, form, box)

    def _path(self, name: str, form: Form) -> str:
        """As text: a `Path` would take longer to build than its file takes to read."""
        return f"{self.folder}/{'-'.join(map(str, form))}/{name[:2]}/{name}"


def _load(path: str, size: int) -> np.ndarray | None:
    data = read_sealed(path)
    return None if data is None else np.frombuffer(data, np.uint8).reshape(size, size)


def _worth_keeping(original: np.ndarray, form: Form) -> bool:
    """A thumbnail is quicker to enlarge again than to keep enlarged."""
    return original.size > form.size**2 // 4


def _store(path: str, original: np.ndarray, form: Form, box: Box | None) -> np.ndarray:
    pixels = shape(original, form, box)
    if _worth_keeping(original, form):
        write_sealed(Path(path), pixels.tobytes())
    return pixels
