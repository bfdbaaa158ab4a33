"""`bench leaderboard`, `compare`, `sql`, `import` and `publish`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from benchmark.cli.common import DataOption, Format, FormatOption, SetupOption, print_columns, print_json

SplitOption = Annotated[str, Option(metavar="test|val", help="Choose on val; report on test.")]


class BoardFormat(StrEnum):
    markdown = "markdown"
    html = "html"
    latex = "latex"
    csv = "csv"
    json = "json"


def leaderboard(
    setup: SetupOption = None,
    split: SplitOption = "test",
    format: Annotated[BoardFormat, Option("--format", help="What to print.")] = BoardFormat.markdown,
    suite: Annotated[str | None, Option(metavar="NAME", help="Print this suite's tables instead.")] = None,
) -> None:
    """Print a setup's board. Markdown and HTML are also saved under ./leaderboards.

    Example: bench leaderboard --setup nlm-tb --format html > board.html
    """
    from benchmark.api.boards import setups_with_results
    from benchmark.api.project import Project
    from benchmark.api.results import render

    every = setups_with_results(Project.open()) if not setup and format == BoardFormat.markdown else []
    names: list[str | None] = [*every] or [setup]
    print("\n".join(render(name, split=split, format=format.value, suite=suite) for name in names), end="")  # type: ignore[arg-type]


def compare(
    a: Annotated[str, Argument(help="An entry, as the board names it.")],
    b: Annotated[str, Argument(help="Another entry.")],
    setup: SetupOption = None,
    split: SplitOption = "test",
    format: FormatOption = Format.text,
) -> None:
    """Test A against B.

    Example: bench compare --setup nlm-tb densenet121+logreg resnet18+logreg
    """
    from benchmark.api import results

    found = results.compare(a, b, setup=setup, split=split)
    if format == Format.json:
        print_json(found)
    else:
        _print_comparison(found)


def _print_comparison(found: dict[str, Any]) -> None:
    from benchmark.report.document import estimate, number, p_value
    from benchmark.stats.delong import ALPHA
    from benchmark.stats.intervals import Interval
    from benchmark.stats.metrics import NAMES

    def gap(item: dict[str, Any]) -> str:
        return estimate(item["ci"] and Interval(item["diff"], *item["ci"]), signed=True)

    a, b, mean = found["a"], found["b"], found["mean"]
    winner, loser = (a, b) if mean["diff"] > 0 else (b, a)
    lines = [*found["warnings"], f"A: {a['name']}, AUROC {a['auroc']:.3f}", f"B: {b['name']}, AUROC {b['auroc']:.3f}"]
    lines.append(
        f"{winner['name']} is better than {loser['name']}." if mean["p"] < ALPHA else "They are not distinguishable."
    )
    if mean["detectable"]:
        lines.append(f"This {found['split']} set could detect a difference of {mean['detectable']:.3f} with 80% power.")
    lines += ["With a single seed, this holds for these fitted models."] * (min(a["seeds"], b["seeds"]) == 1)
    lines += [
        f"{side['name']} was pretrained on overlapping data." for side in (a, b) if side["pretraining"] == "overlapping"
    ]
    lines += [f"{label} has one class, and is left out of the mean." for label in found["one_class_labels"]]
    print("\n".join(lines), end="\n\n")
    tests = [("mean AUROC", mean), *found["labels"].items()]
    rows = [
        [name, gap(test), f"{test['z']:.2f}", p_value(test["p"]), number(test["detectable"])] for name, test in tests
    ]
    rows += [[NAMES[name], gap(item), "", "", ""] for name, item in found["metrics"].items()]
    print_columns([["", "A − B (95% CI)", "z", "p, unadjusted", "detectable"], *rows])


def sql(query: Annotated[str, Argument(help="DuckDB SQL.")], format: FormatOption = Format.text) -> None:
    """Query the views `predictions` and `runs`.

    Example: bench sql "SELECT entry, count(*) FROM predictions GROUP BY entry"
    """
    from benchmark.setups.places import Places
    from benchmark.store import files, views

    table = views.query(files.Store(Places.find().results), query)
    if format == Format.json:
        print_json(table.to_pylist())
    else:
        print_columns([table.column_names, *zip(*(column.to_pylist() for column in table.columns), strict=True)])


def import_predictions(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="CSV or Parquet: a sample id and a column a label.")],
    setup: Annotated[str, Option(metavar="NAME", help="A setup; with --truth, a new name.")],
    truth: Annotated[Path | None, Option(metavar="FILE", help="The true labels, in place of a dataset.")] = None,
    id: Annotated[str | None, Option(metavar="COLUMN", help="The column of sample ids.")] = None,
    patient: Annotated[str | None, Option(metavar="COLUMN", help="The truth's column of patient ids.")] = None,
    data: DataOption = None,
) -> None:
    """Put predictions made elsewhere on a board.

    Example: bench import --setup my-study --truth labels.csv --id image ours.csv theirs.csv
    """
    from benchmark.api import importing

    print(importing.import_predictions(setup, files, truth=truth, id=id, patient=patient, data=data))


def publish(
    setup: SetupOption = None,
    note: Annotated[str | None, Option(metavar="TEXT", help="How your data differ from the publisher's.")] = None,
) -> None:
    """Copy an open setup's predictions to ./leaderboards/reference. Nothing is uploaded.

    Example: bench publish --setup nlm-tb
    """
    from benchmark.api import publishing

    print(f"Wrote {publishing.publish(setup, note=note).relative_to(Path.cwd())}")
