"""Carries out a plan, and stores each run's predictions and provenance as soon as it is complete."""

import platform
import re
import shlex
import traceback
from concurrent.futures import BrokenExecutor
from dataclasses import asdict
from typing import Any

import numpy as np

import benchmark
from benchmark.errors import InputError
from benchmark.files import digest
from benchmark.runner.encoder_steps import Diagnose, Encode, EncoderStep
from benchmark.runner.executor import Executor
from benchmark.runner.graph import score_kind
from benchmark.runner.plan import Plan, Run
from benchmark.runner.schedule import execute
from benchmark.runner.score_steps import Combine, FitHead
from benchmark.runner.steps import Step
from benchmark.store.files import prediction_table


def carry_out(plan: Plan, executor: Executor, suite: str | None) -> dict[str, str]:
    """Returns the cause for each entry that failed."""
    pending, todo = plan.pending(), plan.todo()
    plan.store.make_latest([run.id for run in plan.runs if run not in pending])
    unfinished = {step.key for step in todo}
    failures = {}

    def store_complete() -> None:
        for run in [run for run in pending if not any(step.key in unfinished for step in run.steps)]:
            pending.remove(run)
            _store(plan, run, suite)

    store_complete()
    if todo:
        plan.graph.files.write()
    for step, error in execute(todo, executor):
        if error is None:
            unfinished.remove(step.key)
            store_complete()
            continue
        log = plan.store.write_log(step.key, "".join(traceback.format_exception(error)))
        for run in [run for run in pending if step in run.steps]:
            pending.remove(run)
            failures[run.name] = f"{step.title}: {_cause(error)} (log: {log})"
            # The cause may name a patient's file, so a board gets only the step.
            plan.store.write(_provenance(plan, run, suite) | {"failed_step": step.title, "error": _cause(error)})
    return failures


def _cause(error: BaseException) -> str:
    if isinstance(error, BrokenExecutor):
        return "its process crashed or was killed, perhaps for lack of memory"
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def _store(plan: Plan, run: Run, suite: str | None) -> None:
    files, cohort = plan.graph.files, plan.graph.cohort
    rows = np.concatenate([files.val, files.test])
    decided = run.last.folder / "decisions.npy"
    predictions = prediction_table(
        cohort.samples.iloc[rows],
        cohort.setup.labels,
        cohort.truth[rows],
        np.load(run.last.folder / "scores.npy"),
        np.load(decided) if decided.exists() else None,
    )
    facts = {step: step.facts() for step in run.steps}
    originals = [step for step in run.steps if isinstance(step, Encode) and step.rows is files.all]
    pictures = {}
    for step in run.steps:
        if found := sorted(step.folder.glob("*.png")):
            pictures[step.title] = plan.store.keep_pictures(f"{cohort.name}/{_slug(step)}", found)
    outcome = {
        "seconds": sum(fact["seconds"] for step, fact in facts.items() if not isinstance(step, Diagnose)),
        "encoder_parameters": sum(facts[step]["parameters"] for step in originals),
        "diagnostics": [
            {"encoder": step.title.partition(" ")[2], **facts[step]["numbers"]}
            for step in run.steps
            if isinstance(step, Diagnose)
        ],
        "pictures": pictures,
        "remarks": facts[run.last].get("remarks", []),
    }
    plan.store.write(_provenance(plan, run, suite) | outcome, predictions)


def _slug(step: Step) -> str:
    return re.sub(r"\W+", "-", step.title.partition(" ")[2])[:60].strip("-") + f"-{step.key[:8]}"


def _provenance(plan: Plan, run: Run, suite: str | None) -> dict[str, Any]:
    graph, entry = plan.graph, run.entry
    encoders = [step.encoder for step in run.steps if isinstance(step, EncoderStep)]
    plugins = [*encoders, *(step.head for step in run.steps if isinstance(step, FitHead))]
    plugins += [step.ensembler for step in run.steps if isinstance(step, Combine)]
    versions = {name: version for plugin in plugins for name, version in graph.identities.code(plugin)[1].items()}
    corpora = [encoder.pretrained_on() for encoder in encoders]
    return {
        "run_id": run.id,
        "setup": graph.cohort.name,
        "entry": run.name,
        "seed": run.seed,
        "entry_key": entry.key,
        # What must be equal for two seeds to share a row.
        "recipe": digest(
            sorted({graph.identities.of(plugin)[0] for plugin in plugins}),
            run.parameters,
            graph.hardware.family,
            graph.hardware.precision,
        ),
        "role": "baseline" if entry.baseline else "entry",
        "encoder": entry.encoder,
        "head": entry.head,
        "ensembler": entry.ensembler,
        "label_fraction": run.fraction,
        "definition": asdict(entry),
        "steps": [step.key for step in run.steps],
        "budget": run.budget,
        "fingerprint": plan.exam["fingerprint"],
        "images_digest": plan.exam["images_digest"],
        "score_kind": score_kind(run.last),
        "device": graph.hardware.family,
        "precision": graph.hardware.precision,
        "reads_ids": any("ids" in (*encoder.reads, *encoder.fit_reads) for encoder in encoders),
        "pretrained_on": sorted({name for corpus in corpora for name in (("?",) if corpus is None else corpus)}),
        "command": _command(plan, run, suite),
        "parameters": run.parameters,
        "overrides": run.overrides,
        "versions": {"cxr-bench": benchmark.__version__, "python": platform.python_version(), **versions},
        "exam": plan.exam,
    }


def _command(plan: Plan, run: Run, suite: str | None) -> str:
    entry = run.entry
    options = [("suite", suite)]
    if not suite:
        members = entry.members or [entry]
        options = [*(("encoder", member.encoder) for member in members), ("head", members[0].head)]
        options.append(("ensembler", entry.ensembler))
    options += [("setup", plan.graph.cohort.name), ("seed", str(run.seed or "")), ("budget", run.budget)]
    options.append(("label-fraction", f"{run.fraction:g}" * (run.fraction < 1)))
    options += [("plugin", file) for file in plan.graph.catalog.plugins.files]
    options.append(("precision", plan.graph.hardware.precision))
    return shlex.join(["bench", "run", *(word for name, value in options if value for word in (f"--{name}", value))])
