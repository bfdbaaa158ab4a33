"""A step: a picklable description of work that reads and writes only files."""

from __future__ import annotations

import copy
import gc
import hmac
import json
import random
import shutil
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, ClassVar, TypeVar

import numpy as np

from benchmark.contracts.labels import Labels
from benchmark.contracts.live import is_live
from benchmark.contracts.plugin import Plugin, Runtime
from benchmark.contracts.source import code_of
from benchmark.errors import InputError
from benchmark.files import DISK_FULL, digest, file_digest, locked, stamp, writing_into
from benchmark.runner.device import Hardware

P = TypeVar("P", bound=Plugin)

_SIGNATURE = "signature"


@dataclass(frozen=True)
class LabelFile:
    """Labels for the cohort's rows. Those of the test rows are never written to it."""

    path: Path
    names: tuple[str, ...]

    def load(self, rows: np.ndarray) -> Labels:
        return Labels.from_truth(self.names, np.load(self.path)[rows])


@dataclass(kw_only=True, eq=False)
class Step:
    on_device: ClassVar[bool] = False

    folder: Path  # its output; the folder's name is the step's key
    title: str
    needs: list[Step] = field(default_factory=list, repr=False)
    hardware: Hardware = Hardware()
    threads: int = 1
    seed: int = 0
    files: tuple[Path, ...] = ()
    code: tuple[type, str] | None = None  # its plugin's class, and the digest of that code when it was planned
    signing_key: bytes = field(default=b"", repr=False)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"needs": []}  # a worker needs their folders only

    @property
    def key(self) -> str:
        return self.folder.name

    @property
    def scratch(self) -> Path:
        return self.folder.with_suffix(".work")

    def begin(self) -> Runtime:
        """Set this process's threads and seeds for the step."""
        runtime = Runtime(self.hardware.device, self.hardware.precision, self.threads, self.seed, self.files)
        if self.on_device:
            configure_torch(runtime)
        random.seed(self.seed)
        np.random.seed(self.seed)
        return runtime

    def work(self, out: Path, runtime: Runtime) -> dict[str, Any]:
        """Write the outputs into `out`, and return facts to keep with them."""
        raise NotImplementedError

    def facts(self) -> dict[str, Any]:
        return json.loads((self.folder / "step.json").read_bytes())

    def is_done(self) -> bool:
        """Whether its folder is whole, and was written with this user's key. Nothing else is ever unpickled."""
        try:
            return (self.folder / _SIGNATURE).read_bytes() == self.signature(self.folder)
        except OSError:
            return False

    def signature(self, folder: Path) -> bytes:
        files = {path.name: _digest(path, stamp(path)) for path in folder.glob("[!.]*") if path.name != _SIGNATURE}
        return hmac.digest(self.signing_key, digest(self.key, files).encode(), "sha256")

    def share_done(self) -> float:
        try:
            return float((self.scratch / "progress").read_text())
        except (OSError, ValueError):
            return 0.0

    def lineage(self) -> list[Step]:
        """This step and all that it rests on, each once, inputs first."""
        return list({step.key: step for step in self._ancestry()}.values())

    def _ancestry(self) -> Iterator[Step]:
        for step in self.needs:
            yield from step._ancestry()
        yield self


@cache
def _digest(path: Path, version: str | None) -> str:
    return file_digest(path)


def perform(step: Step) -> None:
    """Run a step unless another process has. Its folder appears whole or not at all."""
    with locked(step.folder.with_suffix(".lock")), writing_into(step.folder.parent, DISK_FULL):
        if step.is_done():
            return
        out = step.scratch / "out"
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir(parents=True)
        runtime = step.begin()
        runtime.scratch, runtime.progress = step.scratch, _Reporter(step.scratch / "progress")
        started = time.perf_counter()
        facts = step.work(out, runtime) | {"seconds": time.perf_counter() - started}
        # Workers import late. Code that was edited since planning must not be cached under the old key.
        if step.code and not is_live(step.code[0]) and code_of(step.code[0])[0] != step.code[1]:
            shutil.rmtree(step.scratch)
            raise InputError("The plugin's code was edited during the run. Run the command again.")
        (out / "step.json").write_text(json.dumps(facts))
        (out / _SIGNATURE).write_bytes(step.signature(out))
        shutil.rmtree(step.folder, ignore_errors=True)
        out.rename(step.folder)
        shutil.rmtree(step.scratch)
    gc.collect(1)  # a network holds cycles, and workers seldom collect


def configure_torch(runtime: Runtime) -> None:
    import torch

    torch.set_num_threads(runtime.threads)
    torch.manual_seed(runtime.seed)
    torch.backends.cudnn.deterministic = True
    torch.backends.cudnn.allow_tf32 = False  # fp32 means fp32
    if runtime.device != "cpu":
        torch.cuda.set_device(runtime.device)
        torch.use_deterministic_algorithms(True, warn_only=True)
        torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]


class _Reporter:
    def __init__(self, path: Path) -> None:
        self.path, self.last = path, 0.0

    def __call__(self, share: float) -> None:
        if time.monotonic() - self.last > 0.25:
            self.last = time.monotonic()
            self.path.write_text(str(share))


def started(plugin: P, runtime: Runtime) -> P:
    """A copy to fit or run, so that the step's description stays as it was planned."""
    plugin = copy.deepcopy(plugin)
    plugin.runtime = runtime
    return plugin


def save_array(path: Path, values: np.ndarray) -> None:
    with open(path, "wb") as file:
        np.save(SimpleNamespace(write=file.write), values)  # given the file itself, NumPy hides why a write failed


def save_fitted(plugins: list[Any], folder: Path) -> None:
    import cloudpickle

    for plugin in plugins:
        plugin.runtime = Runtime()
    with open(folder / "fitted.pickle", "wb") as file:
        cloudpickle.dump(plugins, file)


def load_fitted(folder: Path, runtime: Runtime) -> list[Any]:
    """Only for the folder of a step that `is_done`."""
    import cloudpickle

    with open(folder / "fitted.pickle", "rb") as file:
        plugins = cloudpickle.load(file)
    for plugin in plugins:
        plugin.runtime = runtime
    return plugins


def checked(values: Any, rows: int, columns: int | None, what: str, probability: bool = False) -> np.ndarray:
    """A plugin's output as an array, or the reason why it cannot be used."""
    values = np.asarray(values)
    if values.ndim != 2 or len(values) != rows or not values.shape[1] or columns not in (None, values.shape[1]):
        raise InputError(f"{what} returned the shape {values.shape}, where ({rows}, {columns or 'width'}) was due.")
    if not np.isfinite(values).all():
        raise InputError(f"{what} returned NaN or infinite values.")
    if probability and (values.min() < -1e-6 or values.max() > 1 + 1e-6):
        raise InputError(f'{what} returned probabilities outside [0, 1]. If they are not, declare scores = "raw".')
    return values.clip(0, 1) if probability else values
