"""What every command starts from: the working folder's catalog, places and store."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmark.contracts.plugin import Plugin, parameters
from benchmark.errors import InputError, Unavailable, listing
from benchmark.progress import say
from benchmark.setups.catalog import Catalog
from benchmark.setups.cohort import Cohort, build_datasets, load_cohort
from benchmark.setups.downloads import fetch_dataset, is_present
from benchmark.setups.places import Places
from benchmark.setups.specs import format_spec
from benchmark.store.files import Store

SMALL_DOWNLOAD = 100 * 2**20

Named = str | Plugin | type[Plugin]  # "timm:size=160", or a plugin of your own
Extras = str | Path | Sequence[str | Path | type[Plugin]]  # plugin files and classes that are not installed


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Sequence) and not isinstance(value, str) else [value]


@dataclass
class Project:
    places: Places
    catalog: Catalog

    @classmethod
    def open(cls, data: str | Path | None = None, extras: Extras = ()) -> "Project":
        places = Places.find(data)
        catalog = Catalog.load(places.work, as_list(extras))
        for message in catalog.plugins.broken:
            say(message)
        return cls(places, catalog)

    @property
    def store(self) -> Store:
        return Store(self.places.results)

    def spec(self, given: Named) -> str:
        """The command-line form of a plugin object or class, which joins the catalog."""
        if isinstance(given, str):
            return given
        kind = given if isinstance(given, type) else type(given)
        self.catalog.plugins.add(kind, kind.__module__)
        values = {} if isinstance(given, type) else parameters(given)
        changed = {name: value for name, value in values.items() if value != getattr(kind, name, None)}
        return format_spec(kind.name, {k: self.spec(v) if isinstance(v, Plugin) else v for k, v in changed.items()})

    def has_data(self, setup: str) -> bool:
        """A quick look: whether the folders of its public datasets hold anything."""
        datasets = build_datasets(self.catalog, self.catalog.setup(setup))
        return all(is_present(self.places.data / d.name) for d in datasets if d.access in ("open", "gated"))

    def default_setup(self) -> str:
        own, fallback = self.catalog.own_setups, self.catalog.registry.default_setup
        if len(own) == 1:
            return own[0]
        if fallback is None:
            raise InputError("Name a setup with --setup.")
        real = [name for name in self.catalog.registry.setups if name in own or self._is_real_and_present(name)]
        offer = f"Setups with data here: {listing(real, 20)}." if real else f"No real data lies in {self.places.data}."
        say(f"No --setup given, so this is the synthetic {fallback}. {offer}")
        return fallback

    def _is_real_and_present(self, setup: str) -> bool:
        datasets = build_datasets(self.catalog, self.catalog.setup(setup))
        return all(dataset.access != "synthetic" for dataset in datasets) and self.has_data(setup)

    def cohort(self, setup: str, fetch_small: bool = False) -> Cohort:
        try:
            cohort = load_cohort(setup, self.catalog, self.places)
        except Unavailable:
            datasets = build_datasets(self.catalog, self.catalog.setup(setup))
            if not fetch_small or not all(0 < (d.download_size() or 0) <= SMALL_DOWNLOAD for d in datasets):
                raise
            for dataset in datasets:
                fetch_dataset(dataset, self.places.data / dataset.name)
            cohort = load_cohort(setup, self.catalog, self.places)
        return cohort
