"""Finds a dataset's files, however deep its archive unpacked."""

import filecmp
from collections.abc import Callable, Iterable
from pathlib import Path

from benchmark import InputError, Unavailable


def by_name(paths: Iterable[Path], name: Callable[[Path], str] = lambda path: path.stem) -> dict[str, Path]:
    """Some archives hold everything twice, which is harmless. Two different files of one name are not."""
    found: dict[str, Path] = {}
    for path in sorted(paths, key=lambda path: len(path.parts)):
        first = found.setdefault(name(path), path)
        if first is not path and first.stat().st_size != path.stat().st_size:
            raise InputError(f"{first} and {path} are different copies of one file. Keep one copy of the dataset.")
    return found


def optional(paths: Iterable[Path], *names: str) -> Path | None:
    """The file with the first of these names that is there."""
    paths = list(paths)
    for name in names:
        if same := [path for path in paths if path.name.lower() == name.lower()]:
            for other in same[1:]:
                if not filecmp.cmp(same[0], other, shallow=False):
                    raise InputError(f"{same[0]} and {other} differ. Keep one copy of the dataset.")
            return same[0]
    return None


def required(paths: Iterable[Path], *names: str) -> Path:
    if path := optional(paths, *names):
        return path
    raise Unavailable(f"no {names[0]}")
