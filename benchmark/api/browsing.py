"""`bench list` and `bench show`."""

import inspect
import re
from pathlib import Path
from typing import Any

from benchmark.api.project import Extras, Project
from benchmark.contracts.dataset import Dataset
from benchmark.contracts.discovery import KINDS
from benchmark.contracts.plugin import describe, parameter_types
from benchmark.errors import unknown
from benchmark.setups.catalog import Catalog
from benchmark.setups.specs import parse_spec

SECTIONS = (*(f"{kind}s" for kind in KINDS), "setups", "suites")


def list_names(
    section: str | None = None, *, data: str | Path | None = None, plugins: Extras = ()
) -> dict[str, list[dict[str, str]]]:
    if section and section not in SECTIONS:
        raise unknown("list", section, SECTIONS)
    project = Project.open(data, plugins)
    return {name: _items(project, name) for name in SECTIONS if section in (None, name)}


def _items(project: Project, section: str) -> list[dict[str, str]]:
    catalog = project.catalog
    if section == "suites":
        texts = {name: suite.description for name, suite in catalog.registry.suites.items()}
    elif section == "setups":
        texts = {
            n: "(no data) " * (not project.has_data(n)) + s.description for n, s in catalog.registry.setups.items()
        }
    else:
        texts = {name: _summary(catalog, section[:-1], name) for name in catalog.names(section[:-1])}
    return [{"name": name, "description": text} for name, text in texts.items()]


def _summary(catalog: Catalog, kind: str, name: str) -> str:
    plugin = catalog.resolve(kind, name)[0]
    if name in catalog.presets(kind):
        return f"Preset: {catalog.build(kind, name).title() if name in catalog.runnable(kind) else plugin.name}"
    return (inspect.getdoc(plugin) or "").partition("\n")[0]


def show(spec: str, *, plugins: Extras = ()) -> dict[str, Any]:
    """Everything of this name, by kind: a dataset and a setup may share one."""
    catalog = Project.open(None, plugins).catalog
    name = parse_spec(spec)[0]
    found = {kind: _plugin(catalog, kind, spec) for kind in KINDS if name in catalog.names(kind)}
    if name in catalog.registry.setups:
        found["setup"] = catalog.setup(name).model_dump(exclude_none=True)
    if name in catalog.registry.suites:
        found["suite"] = catalog.registry.suites[name].model_dump(exclude_defaults=True, exclude={"tables"})
    if not found:
        known = [*catalog.registry.setups, *catalog.registry.suites, *(n for k in KINDS for n in catalog.names(k))]
        raise unknown("name", name, known)
    return found


def _plugin(catalog: Catalog, kind: str, spec: str) -> dict[str, Any]:
    plugin = catalog.resolve(kind, spec)[0]
    about: dict[str, Any] = {
        "about": re.sub(r"\s+", " ", inspect.getdoc(plugin) or ""),
        "package": catalog.plugins.packages[kind, plugin.name],
    }
    if issubclass(plugin, Dataset) and plugin.homepage:
        about |= {"access": plugin.access, "homepage": plugin.homepage, "expects": plugin.expects}
    if plugin.requires:
        about["needs"] = f"pip install {' '.join(plugin.requires.values())}"
    if ":" in spec or spec in catalog.runnable(kind):
        return about | {"parameters": describe(catalog.build(kind, spec))}
    return about | {"parameters": {name: getattr(plugin, name, "(required)") for name in parameter_types(plugin)}}
