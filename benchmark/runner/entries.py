"""From a command or a suite to the entries that it asks for."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from benchmark.errors import InputError, unknown
from benchmark.setups.catalog import Catalog, Incomplete
from benchmark.setups.schema import Grid, Setup, Suite
from benchmark.setups.specs import format_spec, parse_spec


@dataclass(frozen=True)
class Entry:
    """An encoder with a head, or an ensembler with members."""

    key: str  # its name before a suite or a budget adapts it; a suite's tables go by this
    encoder: str = ""
    head: str = ""
    ensembler: str = ""
    members: tuple["Entry", ...] = ()
    alias: str = ""
    baseline: bool = False
    sweep: str = ""  # what was typed, if that made several entries

    @classmethod
    def restore(cls, stored: dict[str, Any]) -> "Entry":
        return replace(cls(**stored), members=tuple(map(cls.restore, stored["members"])))

    @property
    def name(self) -> str:
        members = ",".join(member.name for member in self.members)
        return self.alias or (f"{self.ensembler}({members})" if self.ensembler else f"{self.encoder}+{self.head}")


def single(text: str) -> Entry:
    """From "encoder+head"."""
    parts = re.split(r"\+(?=[A-Za-z][\w.-]*(?::|$))", text)
    if len(parts) != 2:
        raise InputError(f"{text!r} is not of the form encoder+head.")
    encoder, head = (format_spec(*parse_spec(part)) for part in parts)
    return Entry(f"{encoder}+{head}", encoder, head)


def ensemble(ensembler: str, members: Sequence[Entry], alias: str = "") -> Entry:
    entry = Entry("", ensembler=ensembler, members=tuple(members), alias=alias)
    return replace(entry, key=entry.name)


def from_grid(grid: Grid, catalog: Catalog) -> list[Entry]:
    encoders = _variants("encoder", grid.encoders, catalog)
    heads = _variants("head", grid.heads or catalog.runnable("head"), catalog)
    ensemblers = _variants("ensembler", grid.ensemblers, catalog)
    if ensemblers and len(encoders) < 2:
        raise InputError("An ensembler combines the command's encoders. Give --encoder at least twice.")
    typed = Counter(f"{encoders[e]}+{heads[h]}" for e in encoders for h in heads)
    pairs = {}
    for e, h in itertools.product(encoders, heads):
        origin = f"{encoders[e]}+{heads[h]}"
        pairs[e, h] = Entry(f"{e}+{h}", e, h, sweep=origin if typed[origin] > 1 else "")
    return [*pairs.values(), *(ensemble(x, [pairs[e, h] for e in encoders]) for x in ensemblers for h in heads)]


def from_suite(suite: Suite, setup: Setup, catalog: Catalog) -> list[Entry]:
    entries = [entry for grid in suite.grids for entry in from_grid(grid, catalog)]
    named: dict[str, Entry] = {}
    for alias, listed in suite.ensembles.items():
        for text in listed.members:
            if "+" not in text and text not in named:
                raise unknown("earlier ensemble", text, named, f" among the members of {alias}")
        members = [named.get(text) or single(text) for text in listed.members]
        named[alias] = ensemble(format_spec(*parse_spec(listed.ensembler)), members, alias)
        entries += [*members, named[alias]]
    parts = {str(role): part for role, part in suite.fit_on.items() if part in setup.split.parts}
    return [_on_parts(entry, parts) for entry in entries]


def baselines(catalog: Catalog) -> list[Entry]:
    return [
        replace(single(text), key=name, alias=name, baseline=True) for name, text in catalog.registry.baselines.items()
    ]


def _on_parts(entry: Entry, parts: dict[str, str]) -> Entry:
    if entry.ensembler:
        return replace(entry, members=tuple(_on_parts(member, parts) for member in entry.members))
    specs = {}
    for role, part in parts.items():
        name, given = parse_spec(getattr(entry, role))
        specs[role] = format_spec(name, given | {"fit_on": part})
    return replace(entry, **specs)  # type: ignore[arg-type]


def _variants(kind: str, specs: Sequence[str], catalog: Catalog) -> dict[str, str]:
    """Check each name and parameter. A list given for a parameter that takes one value is a sweep.

    Returns each variant, with what was typed for it.
    """
    variants = {}
    for spec in specs:
        name, given = parse_spec(spec)
        choices = [value if _is_sweep(kind, name, key, given, catalog) else [value] for key, value in given.items()]
        for values in itertools.product(*choices):
            variant = format_spec(name, dict(zip(given, values, strict=True)))
            catalog.build(kind, variant)
            variants[variant] = spec
    return variants


def _is_sweep(kind: str, name: str, key: str, given: dict, catalog: Catalog) -> bool:
    if not isinstance(given[key], list) or not given[key]:
        return False
    try:
        catalog.build(kind, {"plugin": name, **{k: v for k, v in given.items() if k == key or not isinstance(v, list)}})
    except InputError as error:
        return not isinstance(error, Incomplete)  # what is missing is another sweep's, left out above
    return False
