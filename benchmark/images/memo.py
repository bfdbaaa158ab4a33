"""Remembers what was worked out from each file, until the file changes."""

import time
import warnings
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmark.files import stamp
from benchmark.parallel import cores, map_in_chunks
from benchmark.progress import track
from benchmark.sealed import recall, remember

_SAVE_SECONDS = 30


class FileMemo:
    """Items are paths, or `path#frame` for the images of a stack. Values are JSON."""

    def __init__(self, path: Path, items: Sequence[str], files: Sequence[str]) -> None:
        self.path = path
        stamps = {file: stamp(file) for file in set(files)}
        self.stamps = {item: stamps[file] for item, file in zip(items, files, strict=True)}
        self.known: dict[str, list[Any]] = recall(path) or {}

    def exists(self, item: str) -> bool:
        return self.stamps[item] is not None

    def get(self, item: str) -> Any:
        then, value = self.known.get(item, (None, None))
        return value if then == self.stamps[item] else None

    def unknown(self) -> list[str]:
        return [item for item in self.stamps if self.exists(item) and self.get(item) is None]

    def fill(self, work: Callable[[str], Any], description: str) -> None:
        """Work out what is not yet known, on all cores."""
        todo, pool = self.unknown(), ThreadPoolExecutor(cores())
        try:
            with warnings.catch_warnings(action="ignore"):  # decoders remark on every oddity of a header
                self.learn(todo, map_in_chunks(pool, work, todo, min(64, len(todo) // cores())), description)
        finally:
            pool.shutdown(cancel_futures=True)

    def learn(self, items: Sequence[str], values: Iterable[Any], description: str) -> None:
        """Keep values as they arrive, so that an interrupted run need not start again."""
        if not items:
            return
        saved = time.monotonic()
        try:
            for item, value in track(zip(items, values, strict=True), len(items), description):
                self.known[item] = [self.stamps[item], value]
                if time.monotonic() - saved > _SAVE_SECONDS:
                    remember(self.path, self.known)
                    saved = time.monotonic()
        finally:
            remember(self.path, self.known)
