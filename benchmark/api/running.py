"""`bench run`."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from benchmark.api.boards import Boards
from benchmark.api.project import Extras, Named, Project, as_list
from benchmark.errors import InputError, Unavailable, listing, unknown
from benchmark.progress import say
from benchmark.runner import entries as asked
from benchmark.runner.cluster import ClusterExecutor
from benchmark.runner.disk import refuse_without_room
from benchmark.runner.encoder_steps import EncoderStep, pixel_forms
from benchmark.runner.executor import LocalExecutor
from benchmark.runner.graph import Graph
from benchmark.runner.plan import Plan, make_plan
from benchmark.runner.record import carry_out
from benchmark.runner.sources import CohortFiles, Identities
from benchmark.setups.audit import Audit
from benchmark.setups.schema import Grid


@dataclass
class Outcome:
    """What `run` did. Entries are named "setup: entry"."""

    plan: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)  # those that had to be computed
    skipped: dict[str, str] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    best: dict[str, str] = field(default_factory=dict)  # of each sweep, on val
    pages: list[Path] = field(default_factory=list)
    summaries: list[str] = field(default_factory=list)


@dataclass
class _Job:
    setup: str
    entries: list[asked.Entry]
    suite: str | None = None
    optional: bool = False  # left out if its data is absent


def run(
    encoder: Named | Sequence[Named] = (),
    head: Named | Sequence[Named] = (),
    ensembler: Named | Sequence[Named] = (),
    *,
    setup: str | Sequence[str] = (),
    seed: int | Sequence[int] = 0,
    label_fraction: float | Sequence[float] = (),
    suite: str | None = None,
    everything: bool = False,
    budget: str | None = None,
    device: str = "auto",
    precision: str = "auto",
    jobs: int | None = None,
    scheduler: str | None = None,
    data: str | Path | None = None,
    plugins: Extras = (),
    dry_run: bool = False,
) -> Outcome:
    """Train and score entries, store their predictions under ./results and write ./leaderboards."""
    project = Project.open(data, plugins)
    encoders, heads, ensemblers = (
        [project.spec(item) for item in as_list(given)] for given in (encoder, head, ensembler)
    )
    grid = Grid(encoders=encoders, heads=heads, ensemblers=ensemblers)
    fractions = [1.0, *as_list(label_fraction)]
    if not all(0 < share <= 1 for share in fractions):
        raise InputError("A label fraction must be above 0 and at most 1.")
    seeds = as_list(seed) or [0]
    if not all(0 <= number < 2**31 for number in seeds):
        raise InputError("A seed must be a whole number from 0 to 2147483647.")
    if budget and budget not in project.catalog.registry.budgets:
        raise unknown("budget", budget, project.catalog.registry.budgets)
    todo = _jobs(project, grid, as_list(setup), suite, everything)
    with closing(ClusterExecutor(scheduler, jobs, project.places) if scheduler else LocalExecutor(jobs)) as executor:
        identities, hardware = Identities(project.places, download=not dry_run), executor.hardware(device, precision)

        def plan_for(job: _Job, audit: Audit) -> Plan:
            graph = Graph(CohortFiles(audit), identities, project.catalog, hardware)
            graph.files.refuse_empty_splits()
            entries = [*job.entries, *asked.baselines(project.catalog)]
            return make_plan(graph, project.store, entries, seeds, budget, fractions)

        outcome = Outcome()
        plans = [(job, plan_for(job, audit)) for job in todo if (audit := _audit(project, job, dry_run, outcome))]
        for job, plan in plans:
            _refuse_hopeless(plan, named=bool(grid.encoders))
            outcome.plan += plan.lines()
            outcome.skipped |= {f"{job.setup}: {name}": str(reason) for name, reason in plan.skipped.items()}
        if dry_run:
            return outcome
        say("\n".join(outcome.plan) or "None of the suites has its data here, so nothing ran.")
        refuse_without_room([plan.disk_needed for _, plan in plans], [plan.graph.folder for _, plan in plans])

        for job, plan in plans:
            audit = plan.graph.files.audit
            if not audit.complete:  # keys rest on the images' contents, which are known only now
                steps = plan.graph.steps.values()
                executor.warm_up(hardware, identities.libraries(s.encoder for s in steps if isinstance(s, EncoderStep)))
                audit.scan(pixel_forms(steps))
                audit.refuse_faults()
                plan = plan_for(job, audit)
            outcome.steps += [step.title for step in plan.todo()]
            failures = carry_out(plan, executor, job.suite)
            outcome.failed |= {f"{job.setup}: {name}": cause for name, cause in failures.items()}
            if any(run.name not in failures and run.fraction == 1 for run in plan.runs):
                _write_pages(project, job, plan, outcome)
    return outcome


def _audit(project: Project, job: _Job, dry_run: bool, outcome: Outcome) -> Audit | None:
    """None for a suite among several whose data is not all there."""
    try:
        audit = Audit(project.cohort(job.setup, fetch_small=not dry_run), project.places)
        audit.refuse_faults()
    except InputError as error:
        trial = job.suite and project.catalog.registry.suites[job.suite].trial
        if trial and isinstance(error, Unavailable):
            error = Unavailable(f"{error}\nTo try it with no data: bench run --suite {job.suite} --setup {trial}")
        if not job.optional:
            raise error from None
        outcome.skipped[f"{job.setup}: suite {job.suite}"] = str(error)
        say(f"Suite {job.suite} is left out. {error}")
        return None
    return audit


def _write_pages(project: Project, job: _Job, plan: Plan, outcome: Outcome) -> None:
    boards = Boards(project, job.setup)
    outcome.summaries.append(boards.write())
    outcome.pages.append(boards.path)
    whole = [run for run in plan.runs if run.fraction == 1 and f"{job.setup}: {run.name}" not in outcome.failed]
    for sweep in dict.fromkeys(run.entry.sweep for run in whole if run.entry.sweep and not job.suite):
        if best := boards.best_on_val({run.name for run in whole if run.entry.sweep == sweep}):
            outcome.best[f"{job.setup}: {sweep}"] = best[0]
            outcome.summaries.append(f"Best of the sweep on val: {best[0]} (AUROC {best[1]:.3f} there)")
    if job.suite:
        ran = {run.entry.key: run.name for run in plan.runs if run.fraction == 1}
        skipped = {name: str(reason) for name, reason in plan.skipped.items()}
        outcome.pages.append(boards.write_suite(job.suite, (ran, skipped)))


def _jobs(project: Project, grid: Grid, setups: list[str], suite: str | None, everything: bool) -> list[_Job]:
    catalog = project.catalog
    if bool(grid.encoders) + bool(suite) + everything != 1:
        raise InputError("Say what to run with one of --encoder, --suite and --all. `bench list` shows the names.")
    for name in setups:
        catalog.setup(name)
    if suite:
        if grid.heads or grid.ensemblers:
            raise InputError("A suite names its own heads and ensemblers.")
        return _suite_jobs(project, suite, setups, optional=False)
    if everything:
        names = [name for name in catalog.runnable("encoder") if catalog.build("encoder", name).output != "box"]
        grid = grid.model_copy(update={"encoders": names})
    entries = asked.from_grid(grid, catalog)
    return [_Job(name, entries) for name in dict.fromkeys(setups or [project.default_setup()])]


def _suite_jobs(project: Project, name: str, setups: list[str], optional: bool) -> list[_Job]:
    catalog = project.catalog
    suite = catalog.suite(name)
    jobs = [job for inner in suite.includes for job in _suite_jobs(project, inner, setups, optional=not setups)]
    if suite.grids or suite.ensembles:
        for setup in setups or [suite.setup or project.default_setup()]:
            jobs.append(_Job(setup, asked.from_suite(suite, catalog.setup(setup), catalog), name, optional))
    return jobs


def _refuse_hopeless(plan: Plan, named: bool) -> None:
    """Weights that the user asked for by name must be had, and something must be left to run."""
    for reason in plan.skipped.values():
        if named and isinstance(reason, Unavailable):
            raise reason
    if all(run.entry.baseline for run in plan.runs):
        reasons = listing((f"{name}: {reason}" for name, reason in plan.skipped.items()), separator="\n")
        raise InputError(f"Nothing can run on {plan.graph.cohort.name}. {reasons}")
