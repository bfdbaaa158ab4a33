"""What steps read besides each other: the cohort's tables and labels, code and weights. Each with its digest."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import benchmark
from benchmark.contracts.labels import LabelOptions
from benchmark.contracts.plugin import Plugin, Runtime, parameters
from benchmark.contracts.source import code_of, library_version
from benchmark.errors import Incompatible, InputError, Unavailable, unknown
from benchmark.files import atomic, digest, file_digest
from benchmark.images.memo import FileMemo
from benchmark.runner.rows import METADATA
from benchmark.runner.steps import LabelFile, save_array
from benchmark.sealed import recall, remember
from benchmark.setups import truth
from benchmark.setups.audit import Audit
from benchmark.setups.places import Places
from benchmark.setups.splits import draws

_COMPUTING = (
    "contracts/*.py",
    "images/*.py",
    "runner/*steps.py",
    "runner/replay.py",
    "runner/rows.py",
    "runner/training.py",
    "stats/ranks.py",
)
# These choose rows and views. A key holds the rows themselves, so entries that differ only here share steps.
_SELECTORS = ("views", "fit_on")


@cache
def core_version() -> str:
    """The release, and the code that computes, since a checkout changes between releases."""
    files = sorted(path for pattern in _COMPUTING for path in Path(benchmark.__file__).parent.glob(pattern))
    return digest(benchmark.__version__, library_version("numpy"), [file_digest(path) for path in files])


def array_digest(values: np.ndarray) -> str:
    return hashlib.sha256(np.ascontiguousarray(values).tobytes()).hexdigest()[:32]


@dataclass
class Identities:
    """A plugin's code, parameters and weights, as a digest."""

    places: Places
    download: bool
    _codes: dict[type, tuple[str, dict[str, str]]] = field(default_factory=dict)
    _known: dict[str, tuple[str, tuple[Path, ...]] | Unavailable] = field(default_factory=dict)

    def code(self, plugin: Plugin) -> tuple[str, dict[str, str]]:
        if type(plugin) not in self._codes:
            self._codes[type(plugin)] = code_of(type(plugin))
        return self._codes[type(plugin)]

    def libraries(self, encoders: Iterable[Plugin]) -> list[str]:
        """What running them will import."""
        return ["torch", *sorted({name for encoder in encoders for name in self.code(encoder)[1]})]

    def of(self, plugin: Plugin) -> tuple[str, tuple[Path, ...]]:
        for module, package in plugin.requires.items():
            if not find_spec(module):
                raise Unavailable(f"{plugin.name} needs a package that is not installed. Run: pip install {package}")
        own = {k: v for k, v in parameters(plugin).items() if k not in _SELECTORS and not isinstance(v, Plugin)}
        borrowed = [code_of(kind) for kind in plugin.borrows()]
        name = digest(core_version(), type(plugin).__qualname__, plugin.name, self.code(plugin)[0], own, borrowed)
        if name not in self._known:
            try:
                files = self._prepared(plugin, name)
                self._known[name] = digest(name, self._contents(files)), tuple(files or ())
            except Unavailable as error:
                self._known[name] = error
        if isinstance(known := self._known[name], Unavailable):
            raise known
        plugin.runtime = Runtime(files=known[1])  # its `input` may depend on them
        return known

    def _prepared(self, plugin: Plugin, name: str) -> list[Path] | None:
        if type(plugin).prepare is Plugin.prepare:
            return []
        # Paths are kept as the plugin gave them, so a relative one follows the working folder.
        memo = self.places.cache("prepared") / f"{name}.memo"
        files = None if (names := recall(memo)) is None else [Path(path) for path in names]
        if files is None or not all(path.is_file() for path in files):
            files = plugin.prepare(self.download)
            if files is not None:
                remember(memo, [str(path) for path in files])
        return files and [path.absolute() for path in files]

    def _contents(self, files: list[Path] | None) -> list[str] | None:
        if not files:
            return None if files is None else []
        names = [str(path) for path in files]
        memo = FileMemo(self.places.cache("prepared") / "files.memo", names, names)
        memo.fill(file_digest, "Reading weights")
        return [memo.get(name) for name in names]


class CohortFiles:
    """The cohort as steps read it. Files are named by content and written only if some step is to run."""

    def __init__(self, audit: Audit) -> None:
        self.audit, self.cohort = audit, audit.cohort
        self.folder = audit.places.cache("cohorts", self.cohort.private)
        split = self.cohort.samples["split"].to_numpy()
        self.all = np.arange(len(split))
        self.train = self.all[(split == "train") & ~audit.leaking]
        self.val, self.test = self.all[split == "val"], self.all[split == "test"]
        self._writers: dict[Path, Callable[[Path], object]] = {}
        self.table, self._labels, self._read = cache(self._table), cache(self._label_file), cache(self._field_digest)

    def part(self, name: str) -> np.ndarray:
        parts = self.cohort.setup.split.parts
        if name == "train":
            return self.train
        if name not in parts:
            raise Incompatible(str(unknown("part", name, ["train", *parts], f" of setup {self.cohort.name}")))
        rows = self.train[self.cohort.samples["part"].to_numpy()[self.train] == name]
        if not len(rows):
            raise Incompatible(f"no training patient falls into the part {name}")
        return rows

    def fraction(self, rows: np.ndarray, share: float, seed: int) -> np.ndarray:
        """The rows of that share of the patients. They come in one order for a seed, so smaller sets nest in larger."""
        if share == 1:
            return rows
        codes, patients = self.cohort.samples["patient"].iloc[rows].factorize()
        places = np.argsort(np.argsort(draws(seed, patients.tolist(), "fraction:")))
        return rows[places[codes] < max(1, round(share * len(patients)))]

    def masked(self, view: str, rows: np.ndarray) -> np.ndarray:
        return rows[(self.cohort.images[view]["mask"] != "").to_numpy()[rows]]

    def read(self, view: str, fields: set[str], rows: np.ndarray) -> list[str]:
        """A digest of these batch fields over these rows."""
        return [array_digest(rows), *(self._read(view, name, rows.tobytes()) for name in sorted(fields))]

    def labels(self, plugin: Plugin) -> LabelFile:
        options = plugin if isinstance(plugin, LabelOptions) else LabelOptions()
        return self._labels(options.uncertain, options.hierarchy, getattr(plugin, "labels", "") == "all")

    def write(self) -> None:
        for path, writer in self._writers.items():
            with atomic(path) as temporary:
                writer(temporary)

    def refuse_empty_splits(self) -> None:
        for name, rows in (("train", self.train), ("test", self.test)):
            if not len(rows):
                raise InputError(
                    f"Setup {self.cohort.name} has no {name} samples among its {len(self.all):,}. "
                    "Add patients, or change the shares under `split`."
                )
            values = self.cohort.truth[rows]
            if not ((values == 1).any(axis=0) & (values == 0).any(axis=0)).any():
                hint = " If an empty cell means no, set `blank: negative`." * (self.cohort.setup.blank == "drop")
                raise InputError(
                    f"Setup {self.cohort.name}: no label has both positives and negatives in {name}.{hint}"
                )

    def _table(self, view: str) -> Path:
        columns = ["id", "path", "frame", "dataset", "mask", *METADATA]
        table = self.cohort.images[view][columns].assign(content=self.audit.contents[view])
        path = self.folder / f"{digest([table[name].tolist() for name in table])}.parquet"
        self._writers[path] = lambda file: table.to_parquet(file, index=False)
        return path

    def _label_file(self, uncertain: str, hierarchy: bool, everything: bool) -> LabelFile:
        setup, raw = self.cohort.setup, self.cohort.raw
        names = [*setup.labels, *(name for name in raw.columns if everything and name not in setup.labels)]
        shaped = truth.apply_hierarchy(raw, self.cohort.parents) if hierarchy else raw
        policy = setup.uncertain if uncertain == "setup" else uncertain
        values = np.full((len(raw), len(names)), np.nan, dtype=np.float32)
        values[self.train] = truth.resolve(shaped[names].iloc[self.train], policy, setup.blank, setup.split.seed)
        values[self.val] = truth.resolve(raw[names].iloc[self.val], setup.uncertain, setup.blank)
        path = self.folder / f"{digest(names, array_digest(values))}.npy"
        self._writers[path] = lambda file: save_array(file, values)
        return LabelFile(path, tuple(names))

    def _field_digest(self, view: str, name: str, packed: bytes) -> str:
        rows, table = np.frombuffer(packed, self.all.dtype), self.cohort.images[view]
        if name in ("pixels", "seeds"):
            return digest(self.audit.contents[view][rows].tolist())
        if name == "masks":
            masks = self.audit.masks(view)
            return digest([masks[row] for row in rows])
        columns = {"metadata": METADATA, "ids": ["id"]}.get(name, [])  # inputs and labels have keys of their own
        return digest([table[column].iloc[rows].tolist() for column in columns])
