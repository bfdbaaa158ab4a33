"""`bench data …` and `bench init`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from benchmark.cli.common import DataOption, Format, FormatOption, PluginOption, SetupOption, print_columns, print_json

app = Typer(help="Fetch, check and export data.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def fetch(
    name: Annotated[str, Argument(help="A dataset, or a setup for all of its datasets.")], data: DataOption = None
) -> None:
    """Download an open dataset, or say how to get a gated one.

    Example: bench data fetch pneumoniamnist
    """
    from benchmark.api.data import fetch as fetch_data

    for line in fetch_data(name, data=data):
        print(line)


@app.command()
def check(
    setup: SetupOption = None, data: DataOption = None, format: FormatOption = Format.text, plugin: PluginOption = None
) -> None:
    """Count each split, and list every missing or unreadable image.

    Example: bench data check --setup nlm-tb
    """
    from benchmark.api.data import check_data

    report = check_data(setup, data=data, plugins=plugin or ())
    if format == Format.json:
        print_json(report)
    else:
        splits = report["splits"]
        print(f"Setup {report['setup']}, fingerprint {report['fingerprint']}\n")
        rows = [
            ["", *splits],
            *([what, *(f"{s[what]:,}" for s in splits.values())] for what in ("samples", "patients")),
        ]
        for label in splits["train"]["positives"]:
            rows.append([f"{label} positives", *(f"{split['positives'][label]:,}" for split in splits.values())])
        print_columns(rows)
        print(f"\nMissing images: {report['missing_images']:,}. Unreadable: {report['unreadable_images']:,}.")
        for line in (*report["notes"], *(f"missing: {path}" for path in report["missing"])):
            print(line)
        for fault in report["unreadable"]:
            print(f"unreadable: {fault}")
    if report["missing"] or report["unreadable"]:
        raise Exit(2)


@app.command()
def export(
    setup: SetupOption = None,
    out: Annotated[Path | None, Option(help="The folder to write to. Default: results/splits/SETUP.")] = None,
    data: DataOption = None,
) -> None:
    """Write each split's ids, so that test patients can be kept out of pretraining.

    Example: bench data export --setup nih-5
    """
    from benchmark.api.data import export_splits

    for path in export_splits(setup, out=out, data=data):
        print(f"Wrote {path}")


def init(
    path: Annotated[Path, Argument(metavar="TABLE_OR_FOLDER", help="A table of labels, or a folder a class.")],
    name: Annotated[str | None, Option(help="The setup's name. Default: the file's or folder's.")] = None,
) -> None:
    """Add a setup for your own data to ./registry.yaml.

    Example: bench init labels.csv
    """
    from benchmark.api import starter

    name, text = starter.init(path, name=name)
    print(f"Added to registry.yaml:\n\n{text}\nCheck the guesses, then: bench data check --setup {name}")
