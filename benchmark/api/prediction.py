"""`bench predict`: a stored entry scores new images."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmark.api.boards import choose_setup
from benchmark.api.project import Extras, Project, as_list
from benchmark.errors import InputError, listing, unknown
from benchmark.files import atomic, csv_text
from benchmark.progress import say
from benchmark.runner.device import resolve_hardware
from benchmark.runner.encoder_steps import Encode, pixel_forms
from benchmark.runner.entries import Entry
from benchmark.runner.executor import LocalExecutor
from benchmark.runner.graph import Graph
from benchmark.runner.loose import Loose, apply_entry, loose_images
from benchmark.runner.plan import make_plan
from benchmark.runner.schedule import execute
from benchmark.runner.sources import CohortFiles, Identities
from benchmark.runner.steps import Step
from benchmark.setups.audit import Audit
from benchmark.setups.selection import FRONTAL

_DECISIONS = np.array(["normal", "abnormal", "uncertain"])  # by 0, 1 and -1


def predict(
    entry: str,
    images: str | Path | Sequence[str | Path],
    *,
    setup: str | None = None,
    out: str | Path | None = None,
    seed: int | None = None,
    device: str = "auto",
    data: str | Path | None = None,
    plugins: Extras = (),
) -> pd.DataFrame:
    """A row a sample: its path, a score for each label and, from a triage entry, a decision. Not for diagnosis."""
    if out and Path(out).suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"--out must name a .csv or .parquet file, not {out}.")
    project = Project.open(data, plugins)
    stored = _stored_run(project, choose_setup(project, setup), entry, seed)
    audit = Audit(project.cohort(stored["setup"]), project.places)
    audit.scan()
    audit.refuse_faults()
    hardware = resolve_hardware(device, stored["precision"])
    graph = Graph(CohortFiles(audit), Identities(project.places, download=True), project.catalog, hardware)
    asked = [Entry.restore(stored["definition"])], [stored["seed"]], stored["budget"], [stored["label_fraction"]]
    plan = make_plan(graph, project.store, *asked)
    for reason in plan.skipped.values():
        raise reason
    last, labels = plan.runs[0].last, audit.cohort.setup.labels
    if last.key not in stored["steps"]:
        say(f"Code, libraries, data or device have changed since {entry} was stored, so its scores may differ.")

    reader = next((d for d in audit.cohort.datasets if d.has_reader()), None)
    given = as_list(images)
    encodings = [step for step in last.lineage() if isinstance(step, Encode)]
    libraries = graph.identities.libraries(step.encoder for step in encodings)
    with loose_images(given, pixel_forms(encodings), project.places, libraries, reader) as loose:
        views = _by_view(loose, {step.view for step in encodings}, given)
        _refit(graph, last)
        scores, decisions = apply_entry(last, views)
    table = pd.DataFrame(
        {"lateral_path" if i else "path": v.table["path"].tolist() for i, v in enumerate(views.values())}
    )
    table[labels] = scores
    if decisions is not None:
        table[[f"{label}_decision" for label in labels]] = _DECISIONS[decisions]
    if out:
        with atomic(Path(out)) as temporary:
            if Path(out).suffix.lower() == ".csv":
                temporary.write_text(as_csv(table), encoding="utf-8")
            else:
                table.to_parquet(temporary, index=False)
    return table


def as_csv(table: pd.DataFrame) -> str:
    return csv_text([table.columns, *table.itertuples(index=False)])


def _stored_run(project: Project, setup: str, entry: str, seed: int | None) -> dict[str, Any]:
    runs = [run for run in project.store.runs() if run["setup"] == setup and run["status"] == "complete"]
    seeds = {run["seed"]: run for run in runs if run["entry"] == entry}
    if not seeds:
        raise unknown("entry", entry, {run["entry"] for run in runs}, f" among your runs on {setup}")
    if seed is not None and seed not in seeds:
        raise InputError(f"{entry} has no run with seed {seed}. It has {listing(sorted(seeds))}.")
    run = seeds[min(seeds) if seed is None else seed]
    if run["role"] == "imported":
        raise InputError(f"{entry} was imported, so there is no model behind it here.")
    return run


def _refit(graph: Graph, last: Step) -> None:
    """Compute what the cache no longer holds. Stored results stay as they are."""
    todo = [step for step in last.lineage() if not step.is_done()]
    if todo:
        graph.files.write()
    with closing(LocalExecutor(None)) as executor:
        for step, error in execute(todo, executor):
            if error:
                raise InputError(f"{step.title} failed: {error}")


def _by_view(loose: Loose, wanted: set[str], given: list[Any]) -> dict[str, Loose]:
    """Pairs are matched by DICOM study and view. Other files must be named in turn: frontal, lateral, frontal…"""
    table = loose.table
    if len(wanted) == 1:
        return {wanted.pop(): loose}
    if (table[["study", "view"]] != "").all(axis=None):
        frontal, lateral = (table[table["view"].isin(v)].drop_duplicates("study") for v in (FRONTAL, ["lateral"]))
        if lone := set(frontal["study"]) ^ set(lateral["study"]):
            raise InputError(
                f"These lack their study's other view: {listing(table['path'][table['study'].isin(lone)])}."
            )
        lateral = lateral.set_index("study").loc[frontal["study"]]
    elif len(table) % 2 or any(Path(item).is_dir() for item in given):
        raise InputError(
            "This entry scores pairs. Name the files in turn (frontal, lateral, …), or give DICOM studies."
        )
    else:
        frontal, lateral = table[::2].assign(view="frontal"), table[1::2].assign(view="lateral")
    return {"frontal": replace(loose, table=frontal), "lateral": replace(loose, table=lateral)}
