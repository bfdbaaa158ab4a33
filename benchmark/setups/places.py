"""Where data, the cache, results and leaderboards lie."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from benchmark.files import private_folder


@dataclass(frozen=True)
class Places:
    work: Path
    data: Path
    shared_cache: Path

    @classmethod
    def find(cls, data: str | Path | None = None) -> "Places":
        data = data or os.environ.get("BENCH_DATA") or platformdirs.user_data_dir("cxr-bench")
        cache = os.environ.get("BENCH_CACHE") or platformdirs.user_cache_dir("cxr-bench")
        return cls(Path.cwd(), Path(data).expanduser().resolve(), Path(cache).expanduser().resolve())

    @property
    def results(self) -> Path:
        return self.work / "results"

    @property
    def leaderboards(self) -> Path:
        return self.work / "leaderboards"

    @property
    def private_cache(self) -> Path:
        return self.work / ".bench-cache"

    def cache(self, part: str, private: bool = False) -> Path:
        """What derives from a user's own data stays beside their results, not in the shared cache."""
        root = self.private_cache if private else self.shared_cache
        return private_folder(private_folder(root) / part)
