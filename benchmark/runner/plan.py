"""The plan for one setup: which entries run, which are skipped and why, and which steps are still to do."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any

from rich.filesize import decimal

from benchmark.contracts.plugin import describe
from benchmark.errors import Incompatible, Unavailable
from benchmark.files import digest
from benchmark.runner.disk import disk_needed
from benchmark.runner.entries import Entry
from benchmark.runner.graph import Graph, Use
from benchmark.runner.steps import Step
from benchmark.setups.audit import Audit
from benchmark.setups.catalog import Layer
from benchmark.setups.schema import Overrides
from benchmark.store.files import Store


@dataclass
class Run:
    """One entry with one seed."""

    entry: Entry
    name: str
    seed: int
    last: Step
    steps: list[Step]  # with diagnoses
    parameters: dict[str, Any]
    budget: str  # empty if the budget changed nothing here
    overrides: Overrides
    fraction: float
    id: str = ""


@dataclass
class Plan:
    graph: Graph
    store: Store
    exam: dict[str, Any]  # what a board needs to know about the setup
    runs: list[Run] = field(default_factory=list)
    skipped: dict[str, Incompatible | Unavailable] = field(default_factory=dict)

    def pending(self) -> list[Run]:
        return [run for run in self.runs if not self.store.has(run.id)]

    def todo(self) -> list[Step]:
        steps = {step.key: step for run in self.pending() for step in run.steps}
        return [step for step in steps.values() if not step.is_done()]

    @cached_property
    def disk_needed(self) -> int:
        return disk_needed(self.todo(), self.graph.files.audit)

    def lines(self) -> list[str]:
        cohort, hardware, todo = self.graph.cohort, self.graph.hardware, self.todo()
        sizes = ", ".join(f"{counts['samples']:,} {split}" for split, counts in self.exam["splits"].items())
        steps = {step.key for run in self.runs for step in run.steps}
        names = dict.fromkeys(run.name for run in self.runs if not run.entry.baseline)
        lines = [f"Plan for {cohort.name} ({sizes}) on {hardware.device} in {hardware.precision}"]
        lines += [f"  entry  {name}" for name in names]
        lines += [f"  skip   {name}: {reason}" for name, reason in self.skipped.items()]
        for name, values in {k: v for run in self.runs for k, v in run.overrides.items()}.items():
            lines.append(f"  set    {name}: {', '.join(f'{key}={value}' for key, value in values.items())}")
        lines += [f"  step   {step.title}" for step in todo]
        disk = f"; the cache will grow by about {decimal(self.disk_needed)}" * bool(todo)
        return [*lines, f"  {len(todo)} steps to run, {len(steps) - len(todo)} cached{disk}"]


def make_plan(
    graph: Graph,
    store: Store,
    entries: Sequence[Entry],
    seeds: Sequence[int] = (0,),
    budget: str | None = None,
    fractions: Sequence[float] = (1.0,),
) -> Plan:
    plan = Plan(graph, store, describe_exam(graph.files.audit))
    samples = digest([graph.cohort.samples[name].tolist() for name in ("source", "view", "age", "sex")])
    for entry in {entry.name: entry for entry in entries}.values():
        for seed, fraction in [(0, 1.0)] if entry.baseline else dict.fromkeys(product(seeds, fractions)):
            try:
                run = _run(graph, entry, seed, budget, fraction)
            except (Incompatible, Unavailable) as reason:
                plan.skipped[entry.name] = reason
                break
            run.id = digest([step.key for step in run.steps], run.name, entry.key, seed, plan.exam, samples)
            plan.runs.append(run)
    return plan


def _run(graph: Graph, entry: Entry, seed: int, budget: str | None, fraction: float) -> Run:
    catalog, share = graph.catalog, f"@{100 * fraction:g}%" * (fraction < 1)
    layers = (Layer(catalog.registry.budgets[budget] if budget else {}), Layer(graph.cohort.setup.overrides))

    def build(entry: Entry) -> tuple[Step, dict[str, Any]]:
        if entry.ensembler:
            ensembler = catalog.build("ensembler", entry.ensembler, layers)
            steps, members = zip(*map(build, entry.members), strict=True)
            step = graph.ensemble(ensembler, list(steps), seed, f"combine {entry.name}{share}")
            return step, {"ensembler": describe(ensembler), "members": members}
        encoder, head = catalog.build("encoder", entry.encoder, layers), catalog.build("head", entry.head, layers)
        step = graph.head(encoder, head, Use(seed, layers, fraction=fraction), f"fit {entry.name}{share}")
        return step, {"encoder": describe(encoder), "head": describe(head)}

    last, parameters = build(entry)
    steps = last.lineage()
    steps += [graph.diagnoses[step.key] for step in steps if step.key in graph.diagnoses]
    budget = budget if budget and layers[0].used else ""
    overrides = {name: layers[0].used.get(name, {}) | values for layer in layers for name, values in layer.used.items()}
    return Run(
        entry,
        entry.name + f"@{budget}" * bool(budget) + share,
        seed,
        last,
        steps,
        parameters,
        budget,
        overrides,
        fraction,
    )


def describe_exam(audit: Audit) -> dict[str, Any]:
    cohort = audit.cohort
    return {
        "setup": cohort.name,
        "description": cohort.setup.description,
        "labels": cohort.setup.labels,
        "fingerprint": cohort.fingerprint,
        "images_digest": audit.digest() if audit.complete else "",
        "access": sorted({dataset.access for dataset in cohort.datasets}),
        "datasets": sorted({name for d in cohort.datasets for name in (d.name, d.source or d.name, *d.derived_from)}),
        "images": cohort.listed,
        "full_size": cohort.setup.full_size,
        "splits": cohort.counts(),
        "notes": cohort.notes + audit.notes(),
    }
