"""Remembers what was worked out from each file, until the file changes."""

import json
import os
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmark.files import stamp, write_text
from benchmark.progress import track


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class FileMemo:
    """Items are paths, or `path#frame` for the images of a stack. Values are JSON."""

    def __init__(self, path: Path, items: Sequence[str], files: Sequence[str]) -> None:
        self.path = path
        stamps = {file: stamp(file) for file in set(files)}
        self.stamps = {item: stamps[file] for item, file in zip(items, files, strict=True)}
        try:
            self.known: dict[str, list[Any]] = json.loads(path.read_bytes())
        except (FileNotFoundError, ValueError):
            self.known = {}

    def exists(self, item: str) -> bool:
        return self.stamps[item] is not None

    def get(self, item: str) -> Any:
        then, value = self.known.get(item, (None, None))
        return value if then == self.stamps[item] else None

    def fill(self, work: Callable[[str], Any], description: str) -> None:
        """Work out what is not yet known, on all cores. What is done is kept even after Ctrl-C."""
        todo = [item for item in self.stamps if self.exists(item) and self.get(item) is None]
        if not todo:
            return
        pool = ThreadPoolExecutor(cores())
        chunks = (todo[start : start + 1024] for start in range(0, len(todo), 1024))
        done = (pair for chunk in chunks for pair in zip(chunk, pool.map(work, chunk), strict=True))
        try:
            with warnings.catch_warnings(action="ignore"):  # decoders remark on every oddity of a header
                for item, value in track(done, len(todo), description):
                    self.known[item] = [self.stamps[item], value]
        finally:
            pool.shutdown(cancel_futures=True)
            write_text(self.path, json.dumps(self.known))
