"""`bench publish`."""

import shutil
import tempfile
from pathlib import Path

from benchmark.api.boards import REFERENCES, choose_setup
from benchmark.api.project import Project
from benchmark.errors import InputError
from benchmark.report.field import select
from benchmark.store.files import Store


def publish(setup: str | None = None) -> Path:
    """Copy the ranked entries' predictions to ./leaderboards/reference. Earlier ones of other names stay."""
    project = Project.open()
    setup = choose_setup(project, setup)
    selection = select(setup, project.store, [])
    for access in {"gated", "private"} & set(selection.exam["access"]):
        raise InputError(f"{setup} uses {access} data. Its predictions hold ids and labels, so they are not published.")
    target = Store(project.places.work / REFERENCES / setup, private=False)
    fresh = {candidate.name for candidate in selection.ranked}
    kept = [run for run in target.runs() if run["entry"] not in fresh]
    sources = [(target, run) for run in kept] + [(c.store, run) for c in selection.ranked for run in c.runs]
    target.root.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.root.parent, prefix=".") as scratch:
        staged = Store(Path(scratch, "new"), private=False)
        for store, run in sources:
            staged.write(run | {"pictures": {}}, store.predictions(run["run_id"]))
        shutil.move(target.root, Path(scratch, "old"))
        shutil.move(staged.root, target.root)
    return target.root
