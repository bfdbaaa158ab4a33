"""Where data, the cache, results and leaderboards lie."""

import os
import secrets
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from benchmark.files import locked, private_folder
from benchmark.sealed import read_sealed, write_sealed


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

    def signing_key(self) -> bytes:
        """Signs the steps computed here. It lies outside the working folder, whose cache may be another person's."""
        path = self.cache("keys") / "steps"
        if not read_sealed(path):
            with locked(path.with_suffix(".lock")):
                write_sealed(path, read_sealed(path) or secrets.token_bytes(32))
        return read_sealed(path) or b""
