"""`bench check`."""

import tempfile
import traceback
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from benchmark.api.project import Extras, Named, Project
from benchmark.contracts.discovery import KINDS
from benchmark.errors import InputError, Unavailable, unknown
from benchmark.runner import conformance
from benchmark.runner.device import Hardware
from benchmark.runner.graph import Graph, Use
from benchmark.runner.sources import CohortFiles, Identities
from benchmark.setups.audit import Audit
from benchmark.setups.catalog import Layer
from benchmark.setups.specs import parse_spec

_SAMPLES = 96


def check(plugin: Named, *, data: str | Path | None = None, plugins: Extras = ()) -> pd.DataFrame:
    """Try a plugin's contract on synthetic images; a dataset's on its own data. Columns: kind, check, passed, fix."""
    project = Project.open(data, plugins)
    catalog, spec = project.catalog, project.spec(plugin)
    name = parse_spec(spec)[0]
    kinds = [kind for kind in KINDS if name in catalog.names(kind)]
    if not kinds:
        raise unknown("plugin", name, [known for kind in KINDS for known in catalog.names(kind)])
    setup = catalog.registry.default_setup or ""
    layers = (Layer(catalog.setup(setup).overrides),)
    rows = []
    for kind in kinds:
        built = catalog.build(kind, spec, layers)
        try:
            for what, fault in _findings(project, built, setup, layers):
                rows.append((kind, what, fault is None, fault or ""))
        except Unavailable:
            raise
        except Exception as error:
            rows.append((kind, conformance.RUNS, False, _cause(error)))
    return pd.DataFrame(rows, columns=["kind", "check", "passed", "fix"])


def _findings(project: Project, plugin: Any, setup: str, layers: tuple[Layer, ...]) -> Iterator[conformance.Finding]:
    if plugin.kind == "dataset":
        yield from conformance.check_dataset(plugin, project.places)
        return
    whole = project.cohort(setup)
    images = {view: table[:_SAMPLES] for view, table in whole.images.items()}
    audit = Audit(
        replace(whole, samples=whole.samples[:_SAMPLES], images=images, raw=whole.raw[:_SAMPLES]), project.places
    )
    audit.scan()
    graph = Graph(CohortFiles(audit), Identities(project.places, download=True), project.catalog, Hardware())
    with tempfile.TemporaryDirectory() as scratch:
        graph.folder = Path(scratch)  # a cached step would prove nothing
        if plugin.kind == "encoder":
            yield from conformance.check_encoder(plugin, graph, Use(0, layers))
        else:
            yield from conformance.check_scorer(plugin, graph)


def _cause(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    frame = next((f for f in frames if not Path(f.filename).is_relative_to(Path(__file__).parents[1])), frames[-1])
    return f"{type(error).__name__}: {error} (in {frame.name}, {frame.filename}, line {frame.lineno})"
