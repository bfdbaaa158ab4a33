"""Turns names and parameters into plugin objects, through presets and overrides."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, get_args

from pydantic import ConfigDict, TypeAdapter, ValidationError

from benchmark.contracts.discovery import KINDS, Plugins, discover
from benchmark.contracts.encoder import Encoder
from benchmark.contracts.plugin import Plugin, parameter_types
from benchmark.errors import InputError, unknown
from benchmark.setups.registry import load_registries
from benchmark.setups.schema import Overrides, Registry, Setup, Spec, Suite
from benchmark.setups.specs import parse_spec

_DEEPEST = 20


class Incomplete(InputError):
    """A parameter with no default was not given."""


@dataclass
class Layer:
    """Overrides that lie between a preset's parameters and the user's, and which of them were used."""

    overrides: Overrides
    used: Overrides = field(default_factory=dict)


@dataclass
class Catalog:
    plugins: Plugins
    registry: Registry
    own_setups: list[str]

    @classmethod
    def load(cls, folder: Path, extras: Sequence[Any] = ()) -> "Catalog":
        plugins = discover(extras)
        catalog = cls(plugins, *load_registries(plugins.registries, folder))
        for kind in KINDS:
            for name in catalog.presets(kind).keys() & plugins.classes[kind].keys():
                raise InputError(f"The preset {name!r} has the name of a plugin of {plugins.packages[kind, name]}.")
        return catalog

    def presets(self, kind: str) -> dict[str, Spec]:
        return getattr(self.registry, f"{kind}s", {})

    def names(self, kind: str) -> list[str]:
        return sorted([*self.plugins.classes[kind], *self.presets(kind)])

    def runnable(self, kind: str) -> list[str]:
        """The names that need no parameter."""
        return [name for name in self.names(kind) if not _missing(*self.resolve(kind, name))]

    def setup(self, name: str) -> Setup:
        if name not in self.registry.setups:
            raise unknown("setup", name, self.registry.setups)
        return self.registry.setups[name]

    def suite(self, name: str) -> Suite:
        if name not in self.registry.suites:
            raise unknown("suite", name, self.registry.suites)
        return self.registry.suites[name]

    def build(self, kind: str, spec: Spec, layers: tuple[Layer, ...] = (), depth: int = 0) -> Any:
        name = parse_spec(spec)[0]
        plugin, given = self.resolve(kind, spec, layers, depth)
        types = parameter_types(plugin)
        nested = _nested(plugin, given)
        passed: dict[str, dict[str, Any]] = {slot: {} for slot in nested}
        values = {}
        for key, value in given.items():
            slot, _, rest = key.partition(".")
            if rest and slot in nested:
                passed[slot][rest] = value
            elif key in types:
                values[key] = value if _holds_encoder(types[key]) else _checked(name, key, types[key], value)
            else:
                offered = {s: self._accepted(inner, depth + 1) for s, inner in nested.items() if s != "crop"}
                takers = [s for s, names in offered.items() if key in names]
                if not takers:
                    raise unknown("parameter", key, self._accepted(spec, depth, kind), f" of {name}")
                for taker in takers:
                    passed[taker][key] = value
        for slot, inner in nested.items():
            inner_name, inner_given = parse_spec(inner)
            values[slot] = self.build(
                "encoder", {"plugin": inner_name, **inner_given, **passed[slot]}, layers, depth + 1
            )
        for key in _missing(plugin, values):
            raise Incomplete(f"{name} needs the parameter {key!r}, as in {name}:{key}=…")
        return plugin(**values)

    def resolve(
        self, kind: str, spec: Spec, layers: tuple[Layer, ...] = (), depth: int = 0
    ) -> tuple[type[Plugin], dict[str, Any]]:
        """The class behind a name, and its parameters so far: the preset's, then overrides, then those typed."""
        name, typed = parse_spec(spec)
        if depth > _DEEPEST:
            raise InputError(f"The {kind} {name!r} is built from itself.")
        if name in self.presets(kind):
            plugin, given = self.resolve(kind, self.presets(kind)[name], depth=depth + 1)
        elif name in self.plugins.classes[kind]:
            plugin, given = self.plugins.classes[kind][name], {}
        else:
            raise unknown(kind, name, self.names(kind))
        for layer in layers:
            if override := {k: v for k, v in layer.overrides.get(name, {}).items() if k not in typed}:
                layer.used[name] = override
                given = _merged(given, override)
        return plugin, _merged(given, typed)

    def _accepted(self, spec: Spec, depth: int, kind: str = "encoder") -> set[str]:
        """Every parameter that may follow this name, its inputs' too."""
        plugin, given = self.resolve(kind, spec, depth=depth)
        names = set(parameter_types(plugin))
        for slot, inner in _nested(plugin, given).items():
            below = self._accepted(inner, depth + 1)
            names |= {f"{slot}.{name}" for name in below} | (below if slot != "crop" else set())
        return names


def _merged(earlier: dict[str, Any], later: dict[str, Any]) -> dict[str, Any]:
    """Later values win, also where two keys reach one parameter by different routes. So they come last."""
    # What was set on an input does not carry over to the input that replaces it.
    kept = {key: value for key, value in earlier.items() if key not in later and key.partition(".")[0] not in later}
    return kept | later


def _holds_encoder(annotation: Any) -> bool:
    return any(isinstance(part, type) and issubclass(part, Encoder) for part in (annotation, *get_args(annotation)))


def _nested(plugin: type[Plugin], given: dict[str, Any]) -> dict[str, Spec]:
    slots = [name for name, annotation in parameter_types(plugin).items() if _holds_encoder(annotation)]
    specs = {slot: given.get(slot, getattr(plugin, slot, None)) for slot in slots}
    return {slot: spec for slot, spec in specs.items() if spec is not None}


def _missing(plugin: type[Plugin], given: dict[str, Any]) -> list[str]:
    fields = dataclasses.fields(plugin)  # type: ignore[arg-type]
    return [f.name for f in fields if f.default is f.default_factory and given.get(f.name) is None]


@cache
def _adapter(annotation: Any) -> TypeAdapter:
    return TypeAdapter(annotation, config=ConfigDict(coerce_numbers_to_str=True))


def _checked(name: str, key: str, annotation: Any, value: Any) -> Any:
    try:
        return _adapter(annotation).validate_python(value)
    except ValidationError as error:
        raise InputError(f"{name}: {key}={value!r} will not do. {error.errors()[0]['msg']}.") from None
