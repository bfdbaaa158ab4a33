"""`bench import`: predictions made elsewhere join a board."""

import re
import shlex
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from benchmark.api.boards import Boards
from benchmark.api.project import Project, as_list
from benchmark.errors import InputError
from benchmark.files import digest
from benchmark.runner.device import resolve_hardware
from benchmark.runner.entries import baselines
from benchmark.runner.executor import LocalExecutor
from benchmark.runner.graph import Graph
from benchmark.runner.plan import describe_exam, make_plan
from benchmark.runner.record import carry_out
from benchmark.runner.sources import CohortFiles, Identities, array_digest
from benchmark.setups.audit import Audit
from benchmark.setups.outside import read_scores, read_truth
from benchmark.setups.tables import read_table
from benchmark.store.files import prediction_table


def import_predictions(
    setup: str,
    files: str | Path | Sequence[str | Path],
    *,
    truth: str | Path | None = None,
    id: str | None = None,
    patient: str | None = None,
    data: str | Path | None = None,
) -> str:
    """Each file becomes an entry named by its stem. Nothing is stored unless every file is sound. Returns a summary."""
    project = Project.open(data)
    paths = [Path(file) for file in as_list(files)]
    names = [Path(path.name.removesuffix(".gz")).stem for path in paths]
    for name in {name for name in names if names.count(name) > 1}:
        raise InputError(f"Two files would both be called {name!r}. Rename one.")
    for run in project.store.runs():
        if run["setup"] == setup and run["entry"] in names and run["role"] != "imported":
            raise InputError(f"{setup} already has a trained entry {run['entry']!r}. Rename the file.")
    tables = [read_table(path) for path in paths]

    audit = None
    if truth:
        if not id:
            raise InputError("--truth needs --id, the column that names each sample.")
        if setup in project.catalog.registry.setups or not re.fullmatch(r"\w[\w.-]{0,99}", setup):
            raise InputError(f"With --truth, --setup takes a new name of letters, digits and dashes, not {setup!r}.")
        samples, values, exam = read_truth(setup, Path(truth), id, patient, tables)
    elif patient:
        raise InputError("--patient is a column of the --truth file.")
    else:
        audit = Audit(project.cohort(setup), project.places)
        samples, values, exam = audit.cohort.samples, audit.cohort.truth, describe_exam(audit)
    scored = [read_scores(table, id, samples, exam["labels"], values) for table in tables]

    if audit:
        _run_baselines(project, audit)
    for name, (rows, scores) in zip(names, scored, strict=True):
        run = _provenance(name, exam, scores, bool(truth))
        project.store.write(run, prediction_table(samples.iloc[rows], exam["labels"], values[rows], scores, None))
    boards = Boards(project, setup)
    return f"{boards.write()}\nWrote {boards.path.relative_to(project.places.work)}"


def _run_baselines(project: Project, audit: Audit) -> None:
    """They need no image, so none is read."""
    identities = Identities(project.places, download=False)
    graph = Graph(CohortFiles(audit), identities, project.catalog, resolve_hardware("auto", "auto"))
    with closing(LocalExecutor(None)) as executor:
        carry_out(make_plan(graph, project.store, baselines(project.catalog)), executor, None)


def _provenance(name: str, exam: dict[str, Any], scores: np.ndarray, own_truth: bool) -> dict[str, Any]:
    content = array_digest(scores)
    options = ["--truth", "TRUTH", "--id", "COLUMN"] * own_truth  # the files' own names may be private
    return {
        **dict.fromkeys(("encoder", "head", "ensembler", "budget", "device", "precision", "images_digest"), ""),
        "run_id": digest("import", name, exam, content),
        "setup": exam["setup"],
        "entry": name,
        "entry_key": name,
        "seed": 0,
        "label_fraction": 1.0,
        "role": "imported",
        "recipe": content,
        "fingerprint": exam["fingerprint"],
        "score_kind": "probability" if scores.min() >= 0 and scores.max() <= 1 else "raw",
        "reads_ids": False,
        "pretrained_on": ["?"],
        "command": shlex.join(["bench", "import", "--setup", exam["setup"], *options, f"./{name}.csv"]),
        "exam": exam,
    }
