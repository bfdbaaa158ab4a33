"""`bench publish`."""

from pathlib import Path

from benchmark.api.boards import REFERENCES, choose_setup
from benchmark.api.project import Project
from benchmark.errors import InputError
from benchmark.report.field import select
from benchmark.store.files import Store


def publish(setup: str | None = None, *, note: str | None = None) -> Path:
    """Copy the ranked entries' predictions to ./leaderboards/reference. Earlier ones of other names stay.

    `note` tells a board's readers how this copy of the data differs from the publisher's.
    """
    project = Project.open()
    setup = choose_setup(project, setup)
    selection = select(setup, project.store, [])
    for access in {"gated", "private"} & set(selection.exam["access"]):
        raise InputError(f"{setup} uses {access} data. Its predictions hold ids and labels, so they are not published.")
    target = Store(project.places.work / REFERENCES / setup, private=False)
    earlier = {run["run_id"]: run for run in target.runs()}
    same_copy = [run for run in earlier.values() if run["images_digest"] == selection.exam["images_digest"]]
    if note is None:
        note = next((run["exam"]["copy"] for run in same_copy if run["exam"].get("copy")), "")
    fresh = {run["run_id"]: run for candidate in selection.ranked for run in candidate.runs}
    names = {run["entry"] for run in fresh.values()}
    kept = [run for run in same_copy if run["entry"] not in names]
    for store, runs in ((target, kept), (project.store, list(fresh.values()))):
        for run in runs:
            exam = run["exam"] | {"copy": note}
            if not target.has(run["run_id"]) or earlier[run["run_id"]]["exam"] != exam:  # else git would see a change
                target.write(run | {"pictures": {}, "exam": exam}, store.predictions(run["run_id"]))
    # Only now, so that an interruption leaves every entry with its old predictions or its new ones.
    for run_id, run in earlier.items():
        if run["entry"] in names and run_id not in fresh:
            target.delete(run_id)
    return target.root
