"""Matches a table's rows to image files: by path, or by the accession number or study UID in DICOM headers."""

import os
import posixpath
import re
from functools import cache
from pathlib import Path

import pandas as pd

from benchmark import InputError, Table, dicom_headers, find_files, find_images, parse_id


def by_path(table: Table, column: str, roots: list[Path]) -> pd.DataFrame:
    """An id and a path for each row. The id is the path as typed, with forward slashes."""
    typed = [text.replace("\\", "/").removeprefix("./") for text in table.filled(column).tolist()]
    root = _root(typed, roots)

    @cache
    def lenient() -> dict[str, list[str]]:
        """Windows ignores letter case, and people leave out extensions."""
        index: dict[str, list[str]] = {}
        for path in find_files(root):
            name = path.relative_to(root).as_posix().casefold()
            for key in {name, posixpath.splitext(name)[0]}:
                index.setdefault(key, []).append(str(path))
        return index

    def find(name: str) -> tuple[str, str]:
        path = os.path.normpath(os.path.join(root, name))
        if os.path.isfile(path):
            return name, path
        # A full path from a Windows machine: the longest ending that exists here.
        parts = name.split("/")
        for start in range(len(parts) if re.match(r"[A-Za-z]:/|//", name) else 1):
            ending = "/".join(parts[start:])
            if len(matches := lenient().get(ending.casefold(), [])) == 1:
                return ending, matches[0]
        return name, path

    images = pd.DataFrame(map(find, typed), columns=["id", "path"], index=table.cells.index)
    table.refuse_repeats(images["path"], "the image")
    return images


def _root(typed: list[str], roots: list[Path]) -> Path:
    """Relative paths start from the table's folder or from the registry's: whichever holds the images."""
    tried = [name for name in typed[:: max(1, len(typed) // 50)] if not os.path.isabs(name)]
    hits = {root.resolve(): sum(os.path.isfile(root / name) for name in tried) for root in roots}
    if sum(map(bool, hits.values())) > 1:
        raise InputError(f"Images of these names lie under both {roots[0]} and {roots[1]}. Say which with `images`.")
    return max(hits, key=lambda root: hits[root])


def by_header(table: Table, column: str, field: str, root: Path, scratch: Path) -> tuple[pd.DataFrame, int]:
    """A row for each image, indexed by its table row, and how many images no row names."""
    paths = find_images(root)
    headers = dicom_headers([str(path) for path in paths], scratch)
    files: dict[str, list[Path]] = {}
    for path, key, no_image in zip(paths, headers[field], headers["no_image"], strict=True):
        if not no_image:
            files.setdefault(key, []).append(path)
    unpadded: dict[str, list[str]] = {}
    for key in filter(None, files):
        unpadded.setdefault(key.lstrip("0"), []).append(key)

    def as_in_headers(typed: str) -> str:
        """Spreadsheets drop leading zeros."""
        padded = unpadded.get(typed.lstrip("0"), [])
        return padded[0] if typed not in files and len(padded) == 1 else typed

    keys = table.filled(column, parse_id).map(as_in_headers)
    table.refuse_repeats(keys, f"the {field}")
    rows = [
        (row, path.relative_to(root).as_posix(), str(path))
        for row, key in keys.items()
        for path in files.pop(key, None) or [root / f"(no DICOM file with {field} {key})"]  # shows as missing
    ]
    return pd.DataFrame(rows, columns=["row", "id", "path"]).set_index("row"), sum(map(len, files.values()))
