"""`bench cache info` and `prune`. Neither touches results or datasets."""

import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from benchmark.setups.places import Places
from benchmark.store.files import Store

# Only these are the cache's own: $BENCH_CACHE may be a folder that holds other things too.
_PARTS = ("steps", "pixels", "datasets", "cohorts", "images", "prepared", "loose")


def _parts(places: Places) -> Iterator[Path]:
    for root in (places.shared_cache, places.private_cache):
        yield from (root / name for name in _PARTS if (root / name / ".gitignore").is_file())


def _files(folder: Path) -> Iterator[tuple[Path, os.stat_result]]:
    for parent, _, names in os.walk(folder):
        yield from ((path, path.lstat()) for name in names if (path := Path(parent, name)).name != ".gitignore")


def cache_info() -> pd.DataFrame:
    """The files and bytes in each part of the shared cache and of this folder's private one."""
    sizes = {part: [status.st_size for _, status in _files(part)] for part in _parts(Places.find())}
    return pd.DataFrame(
        [(str(part), len(s), sum(s)) for part, s in sizes.items()], columns=["folder", "files", "bytes"]
    )


def prune_cache(*, days: float = 30, everything: bool = False) -> int:
    """Delete superseded steps, and steps and pixels older than `days`. Returns the bytes freed.

    Steps behind this folder's latest runs stay, unless `everything` is set.
    """
    places = Places.find()
    runs = [run for run in Store(places.results).runs() if run["status"] == "complete"]
    latest = {(run["setup"], run["entry"], run["seed"]): run for run in runs}.values()
    known, needed = ({key for run in some for key in run["steps"] or []} for some in (runs, latest))
    freed, cutoff = 0, time.time() - days * 86400
    for part in _parts(places):
        if part.name == "steps":
            for folder in filter(Path.is_dir, list(part.iterdir())):
                key = folder.stem
                if everything or (key not in needed and (key in known or folder.stat().st_mtime < cutoff)):
                    freed += _remove_step(folder)
        elif everything or part.name in ("pixels", "cohorts", "loose"):
            for path, status in list(_files(part)):
                if everything or status.st_mtime < cutoff:
                    path.unlink(missing_ok=True)
                    freed += status.st_size
    return freed


def _remove_step(folder: Path) -> int:
    try:
        with FileLock(folder.with_suffix(".lock"), timeout=0):
            size = sum(status.st_size for _, status in _files(folder))
            shutil.rmtree(folder, ignore_errors=True)
            return size
    except Timeout:  # a run is computing it
        return 0
